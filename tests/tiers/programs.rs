//! Generated programs, which must do the same however they are run or saved.

use crate::common::{Execution, assemble, execute};
use crate::generator;
use crate::random::Random;
use crate::seeds::for_each_seed;
use apvm::{Engine, Options, Program, Stop, Tier};
use fastrand::Rng;
use std::io::{self, Write};
use std::sync::Arc;

/// A check on the generator needs at least this many programs to mean anything.
const FAIR_SAMPLE: usize = 20;

/// How much of the machine one program exercised.
struct Reach {
    returned: bool,
    printed_lines: usize,
    switched_in_a_loop: bool,
}

#[test]
fn generated_programs_do_the_same_every_way() {
    let reaches = for_each_seed(FAIR_SAMPLE as u64, |_, rng| compare_every_way(&generator::program(rng), rng));
    let count = |holds: fn(&Reach) -> bool| reaches.iter().filter(|&reach| holds(reach)).count();
    let (total, returned) = (reaches.len(), count(|reach| reach.returned));
    let (worked, switched) = (count(|reach| reach.printed_lines >= 100), count(|reach| reach.switched_in_a_loop));
    let summary = format!(
        "of {total} programs, {returned} ran to the end, {worked} printed 100 lines or more, \
         and {switched} changed tier in a loop"
    );
    writeln!(io::stderr(), "\n{summary}").unwrap();
    if total >= FAIR_SAMPLE {
        assert!(2 * returned > total && 2 * worked > total, "{summary}");
        assert!(2 * switched > total || !cfg!(jit), "{summary}");
    }
}

fn compare_every_way(source: &str, rng: &mut Rng) -> Reach {
    let program = assemble(source);
    let arguments = vec![b"12345".into(), b"-7".into()];
    // A small stack keeps runaway recursion short, and its depth is part of the message.
    let interpreter = Options { engine: Engine::Interpreter, arguments, stack_bytes: 1 << 17, ..Options::default() };
    let reference = execute(&program, &interpreter);
    let check = |way: &str, program: &Program, options: &Options| {
        let execution = execute(program, options);
        if let Some(difference) = first_difference(&reference, &execution) {
            panic!("{source}\nThe program above differs {way}, with {options:?}\n{difference}");
        }
        execution
    };

    let (bytes, text) = (program.to_bytes(), program.disassemble().to_string());
    let decoded = Program::from_bytes("test.apasm", &bytes).unwrap_or_else(|error| panic!("{source}\n{error}"));
    assert!(decoded.to_bytes() == bytes, "{source}\nThe bytes of the program above change when they are read");
    check("after `from_bytes`", &decoded, &interpreter);
    let reassembled = assemble(&text);
    assert_eq!(reassembled.disassemble().to_string(), text, "the disassembly is not a fixed point");
    check("after disassembly", &reassembled, &interpreter);

    let collecting = |options: &Options| Options { collect_at_every_allocation: true, ..options.clone() };
    let jit = Options { engine: Engine::Jit, ..interpreter.clone() };
    let mut eager = || {
        let (hot_calls, hot_back_edges) = (rng.pick(&[2, 3, 5, 20]), rng.pick(&[1, 1, 2, 2, 3, 7]));
        Options { engine: Engine::Auto, hot_calls, hot_back_edges, ..interpreter.clone() }
    };
    check("when it collects", &program, &collecting(&interpreter));
    let compiled = check("when compiled", &program, &jit);
    assert!(compiled.functions.iter().any(|function| function.tier == Tier::Compiled) || !cfg!(jit));
    check("when compiled code collects", &program, &collecting(&jit));
    let switching = check("when it changes tier", &program, &collecting(&eager()));
    let polling = check("when it is interruptible", &program, &Options { interrupt: Some(Arc::default()), ..eager() });
    let mut tiers = switching.functions.iter().chain(&polling.functions).map(|function| function.tier);

    Reach {
        returned: reference.outcome.is_ok(),
        printed_lines: reference.output.lines().count(),
        switched_in_a_loop: tiers.any(|tier| tier == Tier::CompiledLoop),
    }
}

fn first_difference(expected: &Execution, found: &Execution) -> Option<String> {
    let transcript = |execution: &Execution| {
        let ending = execution.outcome.as_ref().map_or_else(Stop::to_string, |()| "returned".into());
        format!("{}\nstandard error:\n{}\n{ending}\nthe end", execution.output, execution.errors)
    };
    let (expected, found) = (transcript(expected), transcript(found));
    let (number, (expected, found)) =
        (1..).zip(expected.split('\n').zip(found.split('\n'))).find(|(_, (expected, found))| expected != found)?;
    Some(format!("at line {number} of the transcript, the interpreter has\n  {expected}\nbut this has\n  {found}"))
}
