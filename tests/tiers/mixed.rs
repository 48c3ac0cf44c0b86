//! Short chains of instructions on numbers of any types, on which the JIT and the interpreter must agree with the
//! number library. A module that has `flags` takes no shortcut past the library, so that run is the reference.

use crate::common::seeds::for_each_seed;
use crate::common::value::Type;
use crate::common::{ENGINES, Execution, assemble, execute};
use crate::numbers::operation::{self, Operation, Role};
use crate::numbers::types::{self, Family, Family::*};
use crate::numbers::value::{self, Number};
use crate::programs::first_difference;
use crate::random::Random;
use apvm::num::{NumberType, Rounding};
use apvm::{Engine, Options, Program};
use fastrand::Rng;
use std::fmt::Write;

const CHAINS_PER_SEED: usize = 8;
const ROWS: usize = 48;
const READS_FLAGS: &str = "unused {\nflags r0\n}\n";
const END_OF_ROW: &str = "end of row";

#[test]
fn narrow_floats() {
    check_families(16, &[NamedNarrowFloat, NamedNarrowFloat, CustomNarrowFloat, CustomNarrowFloat, HostFloat]);
}

#[test]
fn fixed_point_and_integers() {
    check_families(16, &[WordFixed, WordFixed, WordFixed, Fixed, Fixed, WordInteger]);
}

#[test]
fn fixed_point_of_several_limbs() {
    check_families(8, &[Fixed]);
}

#[test]
fn floats_with_fixed_point_and_integers() {
    check_families(16, &[NamedNarrowFloat, CustomNarrowFloat, HostFloat, HostFloat, WordFixed, WordInteger, BigInt]);
}

#[test]
fn bigints_with_other_integers() {
    check_families(8, &[BigInt, BigInt, BigInt, WordInteger, Integer, WordFixed]);
}

#[test]
fn wide_and_big_numbers_with_the_rest() {
    check_families(8, &[WideFloat, Rat, BigFloat, BigInt, Integer, Fixed, HostFloat, NamedNarrowFloat]);
}

/// A word has bits that an `f64` lacks, so these are where rounding twice would show.
#[test]
fn conversions_and_quotients_of_words_and_floats() {
    let families = [NamedNarrowFloat, CustomNarrowFloat, HostFloat, WordFixed, WordInteger];
    check_chains(16, &families, |operation| {
        let is_float = |ty| matches!(ty, NumberType::Float(_));
        let crosses = operation
            .result
            .is_some_and(|result| operation.operands.iter().all(|&(ty, _)| is_float(ty) != is_float(result)));
        matches!(operation.mnemonic, "convert" | "div") && crosses
    });
}

type Filter = fn(&Operation) -> bool;

fn check_families(default_seeds: u64, families: &[Family]) {
    check_chains(default_seeds, families, |_| true);
}

fn check_chains(default_seeds: u64, families: &[Family], accepts: Filter) {
    let rows = for_each_seed(default_seeds, |_, rng| {
        (0..CHAINS_PER_SEED).map(|_| check(&Chain::new(rng, families, accepts), rng)).sum::<usize>()
    });
    let (returned, total) = (rows.iter().sum::<usize>(), rows.len() * CHAINS_PER_SEED * ROWS);
    eprintln!("{returned} of {total} rows ran without a panic");
    assert!(2 * returned > total, "most rows panic, and so compare little");
}

/// Compares every row that returns, and then one that panics. Gives how many return.
fn check(chain: &Chain, rng: &mut Rng) -> usize {
    let source = chain.source();
    let (program, reference) = (assemble(&source), assemble(&(source.clone() + READS_FLAGS)));
    let (mut rows, mut panicking, mut next) = (Vec::new(), Vec::new(), 0);
    while next < ROWS {
        let finished = run(&reference, next..ROWS, Engine::Interpreter).output.matches(END_OF_ROW).count();
        rows.extend(next..next + finished);
        panicking.extend(Some(next + finished).filter(|&row| row < ROWS));
        next += finished + 1;
    }
    let returned = rows.len();
    if !panicking.is_empty() {
        rows.push(rng.pick(&panicking));
    }
    let expected = run(&reference, rows.iter().copied(), Engine::Interpreter);
    for &engine in ENGINES {
        if let Some(difference) = first_difference(&expected, &run(&program, rows.iter().copied(), engine)) {
            let differs = |&row: &usize| {
                first_difference(&run(&reference, [row], Engine::Interpreter), &run(&program, [row], engine))
            };
            let alone = rows.iter().find_map(|row| Some((chain.describe(*row), differs(row)?)));
            let (row, difference) = alone.unwrap_or((format!("the rows {rows:?}"), difference));
            panic!("{source}\n{}\nThis differs under {engine:?}, given {row}\n{difference}", chain.code);
        }
    }
    returned
}

fn run(program: &Program, rows: impl IntoIterator<Item = usize>, engine: Engine) -> Execution {
    let arguments = rows.into_iter().map(|row| row.to_string().into_bytes()).collect();
    execute(program, &Options { engine, arguments, stack_bytes: 1 << 14, ..Options::default() })
}

/// A register that is loaded afresh for each row, so that the JIT can fold only what is meant to be a constant.
struct Input {
    register: String,
    ty: String,
    rows: Vec<String>,
}

/// Instructions of which each takes the result of the one before, and prints its own.
#[derive(Default)]
struct Chain {
    registers: Vec<(String, String)>,
    inputs: Vec<Input>,
    code: String,
    draws: bool,
}

impl Chain {
    fn new(rng: &mut Rng, families: &[Family], accepts: Filter) -> Self {
        let (mut chain, mut carried) = (Self::default(), None::<(String, NumberType)>);
        for _ in 0..rng.pick(&[1, 1, 2, 3]) {
            let operation = choose_operation(rng, families, accepts, carried.as_ref().map(|&(_, ty)| ty));
            carried = chain.extend(rng, &operation, carried);
        }
        let rows = (0..ROWS).map(|_| state_before(edge_draw(rng)).to_string()).collect();
        let register = chain.register("u64");
        chain.code.insert_str(0, &format!("seed {register}\n"));
        chain.inputs.push(Input { register, ty: "u64".into(), rows });
        if chain.draws {
            // Each of these shows a bit of the next draw, and so whether the stream is in step.
            chain.code += "var coin u1[Stochastic]\n";
            chain.code += &"convert coin 1/2\nprint coin\n".repeat(2);
        }
        chain
    }

    fn register(&mut self, ty: &str) -> String {
        let name = format!("value{}", self.registers.len());
        self.registers.push((name.clone(), ty.into()));
        name
    }

    /// Adds an instruction, and gives the register with the latest number.
    fn extend(
        &mut self,
        rng: &mut Rng,
        operation: &Operation,
        carried: Option<(String, NumberType)>,
    ) -> Option<(String, NumberType)> {
        let operands = self.operands(rng, operation, carried.clone());
        let mut results: Vec<_> = operation.result_types().iter().map(|ty| self.register(ty)).collect();
        let could_be_result =
            |name: &&String| self.registers.contains(&(name.to_string(), operation.result_types()[0].clone()));
        if let Some(source) = operands.iter().filter(could_be_result).find(|_| rng.one_in(3)) {
            results[0] = source.clone();
        }
        let number = self.registers.len();
        writeln!(self.code, "{}", operation.code(&results, &operands, &format!("taken{number}"))).unwrap();
        if operation.gives_bool {
            writeln!(self.code, "print {}", results[results.len() - 1]).unwrap();
        }
        let Some(ty) = operation.result else { return carried };
        writeln!(self.code, "{}", Type::from(ty).print(&results[0], &format!("bits{number}"))).unwrap();
        self.draws |= types::rounding(ty) == Some(Rounding::Stochastic) || ty == NumberType::BigFloat;
        Some((results.swap_remove(0), ty))
    }

    /// Each is the carried register, a literal, or a new input.
    fn operands(&mut self, rng: &mut Rng, operation: &Operation, carried: Option<(String, NumberType)>) -> Vec<String> {
        let random_row =
            |rng: &mut Rng| (0..operation.operands.len()).map(|index| value::operand(rng, operation, index)).collect();
        let constants: Vec<Number> = random_row(rng);
        let mut rows: Vec<Vec<Number>> = (0..ROWS).map(|_| random_row(rng)).collect();
        let (mut operands, mut loaded, mut is_carried) = (Vec::new(), Vec::new(), false);
        for (index, &(ty, role)) in operation.operands.iter().enumerate() {
            operands.push(match &carried {
                Some((register, own)) if takes(ty, role, *own) && (!is_carried || rng.one_in(4)) => {
                    is_carried = true;
                    register.clone()
                }
                // Only a constant count has inline code for `scalb`.
                _ if rng.one_in(if role == Role::Places { 2 } else { 5 }) => {
                    rows.iter_mut().for_each(|row| row[index] = constants[index].clone());
                    format!("{}:{ty}", constants[index])
                }
                _ => {
                    loaded.push(index);
                    self.register(&ty.to_string())
                }
            });
        }
        for row in rows.iter_mut().skip(ROWS / 3).filter(|_| !loaded.is_empty()) {
            let index = rng.pick(&loaded);
            if let Some(aimed) = value::aimed(rng, operation, row, index) {
                row[index] = aimed;
            }
        }
        for index in loaded {
            let (register, ty) = (operands[index].clone(), operation.operands[index].0.to_string());
            self.inputs.push(Input { register, ty, rows: rows.iter().map(|row| row[index].to_string()).collect() });
        }
        operands
    }

    /// A program that runs the rows which its arguments name.
    fn source(&self) -> String {
        let registers: String = self.registers.iter().map(|(name, ty)| format!("var {name} {ty}\n")).collect();
        let (mut tables, mut loads) = (String::new(), String::new());
        for Input { register, ty, rows } in &self.inputs {
            writeln!(tables, "var {register}_rows [{ROWS}]{ty} = {{{}}}", rows.join(", ")).unwrap();
            writeln!(loads, "load {register} {register}_rows[row]").unwrap();
        }
        format!(
            "{tables}main {{\nvar arguments []string\nvar argument string\nvar index, count, row i64\n{registers}\
             args arguments\nlen count arguments\n\
             next:\nadd index index 1\nbge index count end\nload argument arguments[index]\nparse row r0 argument\n\
             {loads}{}sout \"{END_OF_ROW}\"\njmp next\nend:\n}}\n",
            self.code
        )
    }

    fn describe(&self, row: usize) -> String {
        let inputs =
            self.inputs.iter().map(|Input { register, ty, rows }| format!("\n{register} {ty} = {}", rows[row]));
        format!("row {row}{}", inputs.collect::<String>())
    }
}

/// Whether an operand can be any value of the type `carried`.
fn takes(ty: NumberType, role: Role, carried: NumberType) -> bool {
    ty == carried && matches!(role, Role::Plain | Role::Divisor | Role::Radicand)
}

/// Its types are often one, or differ only in their modes, which is how programs mostly have them.
fn choose_operation(rng: &mut Rng, families: &[Family], accepts: Filter, carried: Option<NumberType>) -> Operation {
    loop {
        let lead = carried.filter(|_| rng.bool()).unwrap_or_else(|| types::any(rng, families));
        let variety = rng.pick(&[2, 3, 8, 8]);
        let mut choices = operation::on_numbers(lead, |is_integer| match rng.u32(..variety) {
            _ if is_integer => types::integer(rng, families),
            0 => lead,
            1 => carried.unwrap_or(lead),
            2 => types::with_any_modes(rng, lead),
            _ => types::any(rng, families),
        });
        choices.retain(|choice| {
            accepts(choice)
                && carried.is_none_or(|carried| choice.operands.iter().any(|&(ty, role)| takes(ty, role, carried)))
        });
        if !choices.is_empty() {
            return rng.pick(&choices);
        }
    }
}

/// A draw that is often at or next to the fractions which landmarks have, where chance would never put it.
fn edge_draw(rng: &mut Rng) -> u64 {
    let (any, offset) = (rng.u64(..), rng.i64(-1 << 40..1 << 40) >> rng.u32(..64));
    let fraction = rng.pick(&[0, 0, 1 << 63, 1 << 63, 1 << 62, u64::MAX / 3, any, any]);
    fraction.wrapping_add_signed(rng.pick(&[0, -1, offset]))
}

/// The state from which SplitMix64 makes this draw: its steps, undone from the last to the first.
fn state_before(draw: u64) -> u64 {
    let unfold = |folded: u64, shift: u32| folded ^ folded >> shift ^ folded.checked_shr(2 * shift).unwrap_or(0);
    // Newton's iteration doubles the good bits of an inverse modulo 2^64.
    let inverse = |odd: u64| (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))));
    let state = unfold(draw, 31).wrapping_mul(inverse(0x94d0_49bb_1331_11eb));
    let state = unfold(state, 27).wrapping_mul(inverse(0xbf58_476d_1ce4_e5b9));
    unfold(state, 30).wrapping_sub(0x9e37_79b9_7f4a_7c15)
}

#[test]
fn a_row_gets_the_draw_that_it_asks_for() {
    for (draw, expected) in [((1 << 63) - 1, "1"), (1 << 63, "0")] {
        let source = format!(
            "main {{\nvar coin u1[Stochastic]\nseed {}:u64\nconvert coin 0.5\nprint coin\n}}",
            state_before(draw)
        );
        for &engine in ENGINES {
            assert_eq!(run(&assemble(&source), [], engine).output, expected, "{draw:#x} under {engine:?}");
        }
    }
}
