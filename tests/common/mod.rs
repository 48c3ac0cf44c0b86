//! What the test crates share: running a program, values as bytecode spells them, probes of single instructions,
//! and a model of the one rule.

#![allow(dead_code, reason = "each test crate uses a part")]

pub mod manual;
pub mod probe;
pub mod rule;
pub mod seeds;
pub mod value;

use apvm::{Capture, Console, Engine, FunctionStats, Options, Program, Stop, Tier};
use std::io::{self, Write};
use std::num::NonZero;
use std::sync::Mutex;
use std::{panic, thread};

/// The engines that this build has, each of which runs a program by itself.
pub const ENGINES: &[Engine] = if cfg!(jit) { &[Engine::Interpreter, Engine::Jit] } else { &[Engine::Interpreter] };

/// A finished run, with what it printed.
pub struct Execution {
    pub output: String,
    pub errors: String,
    pub outcome: Result<(), Stop>,
    pub functions: Vec<FunctionStats>,
}

pub fn assemble(source: &str) -> Program {
    Program::assemble("test.apasm", source).unwrap_or_else(|error| panic!("{error}"))
}

/// Runs a program. A JIT that gives up fails the test, because the interpreter would answer in its place.
pub fn execute(program: &Program, options: &Options) -> Execution {
    let (output, errors) = (Capture::default(), Capture::default());
    let run = program.run(options, Console::new(output.clone(), errors.clone())).expect("the program starts");
    if cfg!(jit) {
        assert_eq!(run.jit_unavailable, None);
    }
    for function in &run.functions {
        assert_eq!(function.compile_error, None, "in `{}` of\n{}", function.name, program.disassemble());
    }
    // One character for each byte, so that output which is not UTF-8 loses nothing.
    let [output, errors] = [output, errors].map(|capture| capture.take().into_iter().map(char::from).collect());
    Execution { output, errors, outcome: run.outcome, functions: run.functions }
}

/// Runs a program, all of it in the engine's own tier.
pub fn execute_on(program: &Program, engine: Engine) -> Execution {
    let execution = execute(program, &Options { engine, ..Options::default() });
    let tier = if engine == Engine::Jit { Tier::Compiled } else { Tier::Interpreted };
    for function in &execution.functions {
        assert_eq!(function.tier, tier, "`{}` under {engine:?}", function.name);
    }
    execution
}

/// Writes a line that shows even when the test passes: the harness captures `eprint!`, but not the stream itself.
pub fn report(text: &str) {
    io::stderr().write_all(format!("\n{}\n", text.trim_end()).as_bytes()).unwrap();
}

/// Does the jobs on every core, and returns their results in any order. The first failure cancels the rest.
pub fn in_parallel<Job, Done: Send>(
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Done + Sync,
) -> Vec<Done> {
    let queue = Mutex::new(Some(jobs));
    let next_job = || queue.lock().unwrap().as_mut()?.next();
    let drain_queue = || {
        panic::catch_unwind(panic::AssertUnwindSafe(|| std::iter::from_fn(next_job).map(&work).collect::<Vec<_>>()))
            .inspect_err(|_| *queue.lock().unwrap() = None)
    };
    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(drain_queue)).collect();
        let results = workers.into_iter().map(|worker| worker.join().unwrap());
        results.flat_map(|result| result.unwrap_or_else(|failure| panic::resume_unwind(failure))).collect()
    })
}
