//! One run of a program, from `main` to its end, and the report on it.

use super::tiering::Tiering;
use super::{Engine, Options, Program};
use crate::bytecode::FunctionId;
use crate::runtime::{Address, Console, Image, Stop, Task, TaskOptions, library};
use crate::stack::with_stack;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// The machine stack on which a program runs. Recursion that outgrows it goes on in the interpreter.
const NATIVE_STACK_BYTES: usize = 64 << 20;
/// The part of that which is kept for one more compiled frame, and for the runtime and the compiler above it.
const NATIVE_RESERVE_BYTES: usize = 8 << 20;

/// What happened in a run.
#[derive(Debug)]
pub struct Run {
    /// `Ok` if `main` returned.
    pub outcome: Result<(), Stop>,
    /// One entry for each function, in the module's order.
    pub functions: Vec<FunctionStats>,
    /// Why nothing could be compiled, if the run found that it could not.
    pub jit_unavailable: Option<String>,
}

/// How one function ran. Compiled code does not count, so the counts are of what the interpreter saw.
#[derive(Clone, Debug)]
pub struct FunctionStats {
    /// The function's name.
    pub name: String,
    /// Calls that went through the interpreter.
    pub calls: u64,
    /// Backward branches taken in the interpreter.
    pub back_edges: u64,
    /// The highest tier that it reached.
    pub tier: Tier,
    /// The time spent compiling it.
    pub compile_time: Duration,
    /// The size of its machine code.
    pub code_bytes: usize,
    /// Why the JIT gave up on it, if it did.
    pub compile_error: Option<String>,
}

/// How far a function has been compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    /// Not at all.
    #[default]
    Interpreted,
    /// As a part of the loops that call it.
    Inlined,
    /// From a hot loop on, which was entered in mid-run.
    CompiledLoop,
    /// From its entry.
    Compiled,
}

/// Why a program could not begin.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// It has no `main`.
    #[error("there is no function `main` to run")]
    NoMain,
    /// Its `main` has parameters or results.
    #[error("`main` must have no parameters and no results")]
    MainSignature,
    /// It declares a function that it does not define.
    #[error("the module needs the function `{0}`, which nothing provides")]
    Undefined(String),
    /// It declares a function of the built-in library with another signature than this one.
    #[error("the built-in function `{0}` must be declared as a {1}")]
    Signature(String, String),
    /// The system refused the memory.
    #[error("there is not enough memory for the program's stack and globals")]
    OutOfMemory,
}

impl Engine {
    /// Why this process cannot compile, if it cannot: the target, the build, or a system that refuses executable
    /// memory. Programs then run in the interpreter. The only sure way to know is to compile something.
    pub fn jit_unavailable() -> Option<String> {
        let options = Options { engine: Self::Jit, stack_bytes: 1 << 16, ..Options::default() };
        let program = Program::assemble("probe", "main {}").expect("the probe is well formed");
        program.run(&options, Console::new(io::sink(), io::sink())).ok()?.jit_unavailable
    }
}

impl Program {
    /// Runs `main` on a fresh heap and fresh globals, and waits for it to end.
    pub fn run(&self, options: &Options, console: Console) -> Result<Run, StartError> {
        let main = self.find_main()?;
        with_stack(NATIVE_STACK_BYTES, || self.run_on_new_stack(main, options, console))
            .ok_or(StartError::OutOfMemory)?
    }

    fn find_main(&self) -> Result<FunctionId, StartError> {
        let functions = &self.module.functions;
        let main = self.module.find_function("main").ok_or(StartError::NoMain)?;
        if functions[main].parameter_count > 0 || !functions[main].results.is_empty() {
            return Err(StartError::MainSignature);
        }
        for needed in functions.values().filter(|function| function.is_external()) {
            let builtin = library::find(&needed.name).ok_or_else(|| StartError::Undefined(needed.name.clone()))?;
            if !builtin.is_declared_by(&self.module, needed) {
                return Err(StartError::Signature(needed.name.clone(), builtin.signature()));
            }
        }
        Ok(main)
    }

    fn run_on_new_stack(&self, main: FunctionId, options: &Options, console: Console) -> Result<Run, StartError> {
        let image = Arc::new(Image::new(self.module.clone()));
        let tiering = Rc::new(Tiering::new(image.clone(), options));
        let task_options = TaskOptions {
            arguments: [self.name.clone().into_bytes()].into_iter().chain(options.arguments.iter().cloned()).collect(),
            console,
            stack_bytes: options.stack_bytes,
            heap_bytes: options.heap_bytes,
            collect_at_every_allocation: options.collect_at_every_allocation,
            interrupt: options.interrupt.clone().unwrap_or_default(),
            native_stack_limit: Address(
                Address::of_stack().0.saturating_sub(NATIVE_STACK_BYTES - NATIVE_RESERVE_BYTES),
            ),
        };
        let outcome = Task::new(image, tiering.clone(), task_options).ok_or(StartError::OutOfMemory)?.run(main);
        let functions = self.module.functions.iter().map(|(id, function)| tiering.stats(id, &function.name)).collect();
        Ok(Run { outcome, functions, jit_unavailable: tiering.jit_unavailable() })
    }
}
