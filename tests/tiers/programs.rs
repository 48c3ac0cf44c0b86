//! Generated programs, which must do the same however they are run or saved.

use crate::common::seeds::for_each_seed;
use crate::common::{Execution, assemble, execute};
use crate::generator;
use crate::random::Random;
use apvm::num::{FloatFormat, FloatType, Rounding};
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
fn generated_programs_do_the_same_in_every_tier() {
    let reaches = for_each_seed(FAIR_SAMPLE as u64, |_, rng| compare_tiers(rng));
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

/// With no compiling to wait for, this can try many more programs.
#[test]
fn generated_programs_survive_the_collector_and_round_trips() {
    for_each_seed(150, |_, rng| {
        let subject = Subject::new(rng);
        let (source, program, interpreter) = (&subject.source, &subject.program, options(Engine::Interpreter));
        subject.check("when it collects", program, collecting(interpreter.clone()));

        let bytes = program.to_bytes();
        let decoded = Program::from_bytes("test.apasm", &bytes).unwrap_or_else(|error| panic!("{source}\n{error}"));
        assert!(decoded.to_bytes() == bytes, "{source}\nThe bytes of the program above change when they are read");
        subject.check("after `from_bytes`", &decoded, interpreter.clone());

        let text = program.disassemble().to_string();
        let reassembled = assemble(&text);
        assert_eq!(reassembled.disassemble().to_string(), text, "the disassembly is not a fixed point");
        subject.check("after disassembly", &reassembled, interpreter);
    });
}

/// A mode that rounds outward may read the shortest digits of a type's largest value as out of range.
#[test]
fn the_limits_of_floats_are_spelled_in_every_mode() {
    for (_, format) in FloatFormat::NAMED {
        for rounding in Rounding::ALL {
            let ty = FloatType::new(format).with_rounding(rounding);
            let Err(error) = Program::assemble("test.apasm", &format!("var huge {ty} = 1e9999\nmain {{\n}}")) else {
                panic!("{ty} takes a literal that is out of range");
            };
            assert!(error.to_string().contains("which holds"), "{error}");
        }
    }
}

fn compare_tiers(rng: &mut Rng) -> Reach {
    let subject = Subject::new(rng);
    let check = |way, options| subject.check(way, &subject.program, options);
    let mut eager = || {
        let (hot_calls, hot_back_edges) = (rng.pick(&[2, 3, 5, 20]), rng.pick(&[1, 1, 2, 2, 3, 7]));
        Options { hot_calls, hot_back_edges, ..options(Engine::Auto) }
    };
    let compiled = check("when compiled", options(Engine::Jit));
    assert!(compiled.functions.iter().any(|function| function.tier == Tier::Compiled) || !cfg!(jit));
    check("when compiled code collects", collecting(options(Engine::Jit)));
    let switching = check("when it changes tier", collecting(eager()));
    let polling = check("when it is interruptible", Options { interrupt: Some(Arc::default()), ..eager() });
    let mut tiers = switching.functions.iter().chain(&polling.functions).map(|function| function.tier);
    Reach {
        returned: subject.reference.outcome.is_ok(),
        printed_lines: subject.reference.output.lines().count(),
        switched_in_a_loop: tiers.any(|tier| tier == Tier::CompiledLoop),
    }
}

/// A small stack keeps runaway recursion short. Its depth is part of the message, so the tiers must agree on that too.
fn options(engine: Engine) -> Options {
    Options { engine, arguments: vec![b"12345".into(), b"-7".into()], stack_bytes: 1 << 17, ..Options::default() }
}

fn collecting(options: Options) -> Options {
    Options { collect_at_every_allocation: true, ..options }
}

/// A program, and what the interpreter made of it.
struct Subject {
    source: String,
    program: Program,
    reference: Execution,
}

impl Subject {
    fn new(rng: &mut Rng) -> Self {
        let source = generator::program(rng);
        let program = assemble(&source);
        Self { reference: execute(&program, &options(Engine::Interpreter)), source, program }
    }

    fn check(&self, way: &str, program: &Program, options: Options) -> Execution {
        let execution = execute(program, &options);
        if let Some(difference) = first_difference(&self.reference, &execution) {
            panic!("{}\nThe program above differs {way}, with {options:?}\n{difference}", self.source);
        }
        execution
    }
}

pub fn first_difference(expected: &Execution, found: &Execution) -> Option<String> {
    let transcript = |execution: &Execution| {
        let ending = execution.outcome.as_ref().map_or_else(Stop::to_string, |()| "returned".into());
        format!("{}\nstandard error:\n{}\n{ending}\nthe end", execution.output, execution.errors)
    };
    let (expected, found) = (transcript(expected), transcript(found));
    let (number, (expected, found)) =
        (1..).zip(expected.split('\n').zip(found.split('\n'))).find(|(_, (expected, found))| expected != found)?;
    Some(format!("at line {number} of the transcript, the reference has\n  {expected}\nbut this has\n  {found}"))
}
