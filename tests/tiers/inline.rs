//! What is inline machine code. Work on integers of up to 64 bits calls nothing. Fixed point of up to 128 bits, floats
//! of up to 32 and `bigint`s that fit a word call only from cold blocks, for their rare cases.

use crate::common::seeds::for_each_seed;
use crate::common::value::{Type, int_type};
use crate::common::{assemble, execute};
use crate::instruction::{self, Instruction};
use crate::numbers::operation::{self, Operation};
use crate::numbers::types::{self, Family};
use crate::numbers::value;
use crate::random::{self, Context, Random};
use apvm::num::{FixedType, FloatFormat, FloatType, NumberType, Overflow, Rounding};
use apvm::{Dump, Engine, Options};
use fastrand::Rng;
use std::collections::HashSet;

#[test]
fn instructions_on_words_make_no_calls() {
    for_each_seed(6, |seed, rng| {
        let widths = [1, 7, 8, 32, 33, 63, 64, 64];
        let width = if seed < 3 { 64 } else { rng.pick(&widths) };
        let lead = int_type(width, rng.bool()).with_overflow(Overflow::ALL[(seed % 3) as usize]);
        let lead = lead.with_rounding(rng.pick(&Rounding::DETERMINISTIC));
        let mut instructions = instruction::on_integers(lead, || int_type(rng.pick(&widths), rng.bool()));
        instructions.extend(instruction::between(lead));
        instructions.extend(match seed % 3 {
            0 => instruction::on_bools(),
            1 => instruction::on_floats(Type::F32),
            _ => instruction::on_floats(Type::F64),
        });
        instructions.retain(|instruction| instruction.types().all(|ty| ty != Type::String));
        for (source, listing) in
            compile(instructions.iter().map(|instruction| Subject::of_instruction(rng, instruction)))
        {
            assert!(!has_call(&listing), "this is not inline:\n{source}\n{listing}");
        }
    });
}

#[test]
fn a_wide_division_is_a_call() {
    let wide = int_type(500, false);
    let mut instructions = instruction::on_integers(wide, || wide);
    instructions.retain(|instruction| instruction.mnemonic == "div");
    let (source, listing) = &compile([Subject::of_instruction(&mut Rng::with_seed(0), &instructions[0])])[0];
    assert!(has_hot_call(listing), "{source}\n{listing}");
}

const ARITHMETIC: [&str; 12] = ["add", "sub", "mul", "fma", "neg", "abs", "min", "max", "convert", "eq", "blt", "cmp"];

#[test]
fn fixed_point_makes_no_hot_calls() {
    let widths = [1, 8, 16, 32, 33, 63, 64, 65, 100, 127, 128, 128];
    for_each_seed(widths.len() as u64, |seed, rng| {
        let width = widths[(seed % widths.len() as u64) as usize];
        let [lead, other] = [width, rng.pick(&widths)].map(|width| {
            // The padding bit of 65 has a limb to itself.
            let padded = width == 65 || rng.one_in(6);
            let fixed = FixedType::new(width, rng.i32(0..=width as i32), !padded && rng.bool()).unwrap();
            let fixed = fixed.with_padding(padded).unwrap_or(fixed);
            types::with_any_modes(rng, NumberType::Fixed(fixed))
        });
        assert_no_hot_calls(rng, lead, lead, &[&ARITHMETIC[..], &["shl", "shr", "add.ov", "mul.ov"]].concat());
        assert_no_hot_calls(rng, lead, other, &ARITHMETIC);
    });
}

#[test]
fn named_narrow_floats_make_no_hot_calls() {
    let formats: Vec<_> = FloatFormat::NAMED.into_iter().filter(|(_, format)| format.width() <= 32).collect();
    for_each_seed(formats.len() as u64, |seed, rng| {
        let (_, format) = formats[(seed % formats.len() as u64) as usize];
        let lead = types::with_any_modes(rng, NumberType::Float(FloatType::new(format)));
        assert_no_hot_calls(rng, lead, lead, &[&ARITHMETIC[..], &["div", "sqrt", "floor", "isnan"]].concat());
        let other = types::any(rng, &[Family::NamedNarrowFloat]);
        assert_no_hot_calls(rng, lead, other, &ARITHMETIC);
        let other = types::any(rng, &[Family::HostFloat, Family::WordInteger]);
        assert_no_hot_calls(rng, lead, other, &["convert"]);
    });
}

#[test]
fn f128_makes_hot_calls_only_for_arithmetic() {
    for_each_seed(4, |_, rng| {
        let quad = NumberType::Float(FloatType::new(FloatFormat::F128));
        assert_no_hot_calls(rng, quad, quad, &["neg", "abs", "min", "max", "eq", "blt", "cmp"]);
        let other = types::any(rng, &[Family::NamedNarrowFloat]);
        assert_no_hot_calls(rng, quad, other, &["convert"]);
    });
}

#[test]
fn bigints_make_no_hot_calls() {
    for_each_seed(2, |_, rng| {
        let lead = NumberType::BigInt(rng.pick(&Rounding::DETERMINISTIC));
        let word = types::any(rng, &[Family::WordInteger]);
        let more = ["div", "rem", "mod", "shl", "shr", "and", "or", "xor", "not", "bitlen"];
        assert_no_hot_calls(rng, lead, lead, &[&ARITHMETIC[..], &more].concat());
        assert_no_hot_calls(rng, lead, word, &ARITHMETIC);
    });
}

#[test]
fn function_values_and_classes_make_no_hot_calls() {
    let program = assemble(
        "type Point = struct { x, y i16 }
        class pointer \"*Point\" *Point { \"Move\" = move }
        class value \"Point\" Point
        move(p *Point) {}
        subject(p *Point, points []Point, sizes map[string]u8) (any, any, func(), func(), []Point, bool, bool, i64) {
            var a, b any
            var f, g func()
            var point Point
            var is_pointer, is_origin bool
            box a pointer p
            box b value r0
            is is_pointer pointer a
            unbox p pointer a
            unbox point value b
            eq is_origin point r0
            closure f move p
            method g a \"Move\"
            append points points point
            len r1 sizes
            ret a b f g points is_pointer is_origin r1
        }
        main { call r0 r0 r0 r0 r0 r0 r0 r0 = subject(nil, nil, nil) }",
    );
    let execution = execute(&program, &Options { engine: Engine::Jit, dump: Some(Dump::Clif), ..Options::default() });
    let (_, listing) = execution.errors.split_once("; subject").unwrap();
    assert!(!has_hot_call(listing), "{listing}");
}

/// Checks these instructions on `lead`, with `other` wherever another type may stand.
fn assert_no_hot_calls(rng: &mut Rng, lead: NumberType, other: NumberType, mnemonics: &[&str]) {
    let mut operations = operation::on_numbers(lead, |is_integer| if is_integer { operation::I64 } else { other });
    let mut seen = HashSet::new();
    operations.retain(|it| mnemonics.contains(&it.mnemonic) && seen.insert((it.mnemonic, it.result)));
    for (source, listing) in compile(operations.iter().map(|operation| Subject::of_operation(rng, operation))) {
        assert!(!has_hot_call(&listing), "this is not inline:\n{source}\n{listing}");
    }
}

fn has_call(listing: &str) -> bool {
    listing.split_whitespace().any(|word| matches!(word, "call" | "call_indirect" | "return_call"))
}

fn has_hot_call(listing: &str) -> bool {
    let is_cold = |block: &str| block.lines().next().is_some_and(|header| header.contains(" cold:"));
    listing.split("\nblock").any(|block| !is_cold(block) && has_call(block))
}

/// The source and the Cranelift IR of a function for each subject.
fn compile(subjects: impl IntoIterator<Item = Subject>) -> Vec<(String, String)> {
    let (functions, calls): (Vec<_>, String) = (0..).zip(subjects).map(|(number, it)| it.function(number)).unzip();
    let program = assemble(&format!("{}main {{\n{calls}}}", functions.concat()));
    let execution = execute(&program, &Options { engine: Engine::Jit, dump: Some(Dump::Clif), ..Options::default() });
    let listings = execution.errors.split("; subject").skip(1).map(str::to_owned);
    assert_eq!(listings.clone().count(), functions.len());
    functions.into_iter().zip(listings).collect()
}

/// An instruction, with the types of its results and of its operands.
struct Subject {
    code: String,
    results: Vec<String>,
    parameters: Vec<String>,
}

impl Subject {
    /// Each operand is a type and a literal. Some are passed, and some are that literal.
    fn new(
        rng: &mut Rng,
        results: Vec<String>,
        operands: Vec<(String, String)>,
        code: impl FnOnce(&[String], &[String]) -> String,
    ) -> Self {
        let choose =
            |(index, (ty, literal))| if rng.one_in(4) { format!("{literal}:{ty}") } else { format!("operand{index}") };
        let chosen: Vec<_> = operands.iter().cloned().enumerate().map(choose).collect();
        let code = code(&names("result", results.len()), &chosen);
        Self { code, results, parameters: operands.into_iter().map(|(ty, _)| ty).collect() }
    }

    fn of_instruction(rng: &mut Rng, instruction: &Instruction) -> Self {
        let operand = |&(ty, role): &(Type, _)| {
            (ty.to_string(), random::operand(rng, ty, Context { role, result: ty, neighbour: None }).to_string())
        };
        let operands = instruction.operands.iter().map(operand).collect();
        let results = instruction.results.iter().map(Type::to_string).collect();
        Self::new(rng, results, operands, |results, operands| instruction.snippet("taken").fill(results, operands))
    }

    fn of_operation(rng: &mut Rng, operation: &Operation) -> Self {
        let operand = |(index, (ty, _)): (_, &(NumberType, _))| {
            (ty.to_string(), value::operand(rng, operation, index).to_string())
        };
        let operands = operation.operands.iter().enumerate().map(operand).collect();
        Self::new(rng, operation.result_types(), operands, |results, operands| {
            operation.code(results, operands, "taken")
        })
    }

    /// A function that returns the results, and a call that compiles it but skips the instruction, which might panic.
    fn function(&self, number: u32) -> (String, String) {
        let (results, operands) = (names("result", self.results.len()), names("operand", self.parameters.len()));
        let registers: String =
            results.iter().zip(&self.results).map(|(name, ty)| format!("var {name} {ty}\n")).collect();
        let parameters: String =
            operands.iter().zip(&self.parameters).map(|(name, ty)| format!(", {name} {ty}")).collect();
        let function = format!(
            "subject{number}(runs bool{parameters}) ({}) {{\n{registers}bf runs end\n{}\nend:\nret {}\n}}\n",
            self.results.join(", "),
            self.code,
            results.join(" "),
        );
        let [discards, zeros] = [results.len(), operands.len()].map(|count| " r0".repeat(count));
        (function, format!("call{discards} = subject{number}(false{zeros})\n"))
    }
}

fn names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|index| format!("{prefix}{index}")).collect()
}
