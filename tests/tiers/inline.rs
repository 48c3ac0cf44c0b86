//! Work on up to 64 bits is inline machine code: its compiled function calls nothing.

use crate::common::seeds::for_each_seed;
use crate::common::value::{Type, int_type};
use crate::common::{assemble, execute};
use crate::instruction::{self, Instruction};
use crate::random::{self, Context, Random};
use apvm::num::{Overflow, Rounding};
use apvm::{Dump, Engine, Options};
use fastrand::Rng;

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
        for (source, listing) in compile(rng, &instructions) {
            assert!(!has_call(&listing), "this is not inline:\n{source}\n{listing}");
        }
    });
}

#[test]
fn a_wide_division_is_a_call() {
    let wide = int_type(500, false);
    let mut instructions = instruction::on_integers(wide, || wide);
    instructions.retain(|instruction| instruction.mnemonic == "div");
    let (source, listing) = &compile(&mut Rng::with_seed(0), &instructions)[0];
    assert!(has_call(listing), "{source}\n{listing}");
}

fn has_call(listing: &str) -> bool {
    listing.split_whitespace().any(|word| matches!(word, "call" | "call_indirect" | "return_call"))
}

/// The source and the Cranelift IR of a function for each instruction.
fn compile(rng: &mut Rng, instructions: &[Instruction]) -> Vec<(String, String)> {
    let (functions, calls): (Vec<_>, String) = instructions.iter().enumerate().map(|it| function(rng, it)).unzip();
    let program = assemble(&format!("{}main {{\n{calls}}}", functions.concat()));
    let execution = execute(&program, &Options { engine: Engine::Jit, dump: Some(Dump::Clif), ..Options::default() });
    let listings = execution.errors.split("; subject").skip(1).map(str::to_owned);
    assert_eq!(listings.clone().count(), functions.len());
    functions.into_iter().zip(listings).collect()
}

/// A function that returns the instruction's results, and a call that compiles it but skips the instruction, which
/// might panic.
fn function(rng: &mut Rng, (number, instruction): (usize, &Instruction)) -> (String, String) {
    let (mut parameters, mut operands) = (String::new(), Vec::new());
    for (index, &(ty, role)) in instruction.operands.iter().enumerate() {
        parameters += &format!(", operand{index} {ty}");
        let constant = random::operand(rng, ty, Context { role, result: ty, neighbour: None });
        operands.push(if rng.one_in(4) { format!("{constant}:{ty}") } else { format!("operand{index}") });
    }
    let types: Vec<_> = instruction.results.iter().map(Type::to_string).collect();
    let results: Vec<_> = (0..types.len()).map(|index| format!("result{index}")).collect();
    let registers: String = results.iter().zip(&types).map(|(name, ty)| format!("var {name} {ty}\n")).collect();
    let code = instruction.snippet("taken").fill(&results, &operands);
    let function = format!(
        "subject{number}(runs bool{parameters}) ({}) {{\n{registers}bf runs end\n{code}\nend:\nret {}\n}}\n",
        types.join(", "),
        results.join(" "),
    );
    let [discards, zeros] = [results.len(), operands.len()].map(|count| " r0".repeat(count));
    (function, format!("call{discards} = subject{number}(false{zeros})\n"))
}
