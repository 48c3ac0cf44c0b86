//! How each tier reaches the other, without either knowing it.

use super::{Frame, Position, Status, Task};
use crate::bytecode::{FunctionId, Label};
use std::ops::Range;

/// Machine code that takes its registers from the frame, runs to the function's end, and leaves its results there.
pub type NativeEntry = extern "C" fn(&mut Task, Frame) -> Status;

/// Machine code runs only with this much stack beyond its function's extent, so the calls that it has inlined need no
/// check. Nearer the end of the stack, the interpreter finds the very call that overflows.
pub const INLINED_STACK_BYTES: u32 = 4 << 10;

/// What the interpreter should do with code whose counter has run out.
pub enum Plan {
    Enter(NativeEntry),
    /// Carry on, and ask again after this many more counts.
    Interpret(u32),
}

pub trait Tiers {
    /// Runs a function, in whichever tier, on a frame that holds its arguments and has passed the stack check.
    fn call(&self, task: &mut Task, function: FunctionId, frame: Frame) -> Status;

    fn plan_call(&self, task: &mut Task, frame: Frame, function: FunctionId, calls: u64) -> Plan;

    fn plan_loop(&self, task: &mut Task, frame: Frame, header: Position, back_edges: u64) -> Plan;
}

/// A source of machine code, which stays valid for as long as its compiler lives.
pub trait Compiler {
    /// Compiles a function from its entry, or from the header of one of its loops.
    fn compile(&mut self, function: FunctionId, header: Option<Label>) -> Result<Compiled, CompileError>;
}

pub struct Compiled {
    pub entry: NativeEntry,
    /// Where the machine code is.
    pub code: Range<usize>,
    /// The functions of which the code has a copy.
    pub inlined: Vec<FunctionId>,
    pub listing: Option<String>,
}

pub enum CompileError {
    /// This function cannot be compiled, but others may.
    Function(String),
    Unavailable(String),
}

/// A listing of each compilation, printed on the program's standard error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dump {
    /// Cranelift IR, after optimisation.
    Clif,
    /// Machine instructions.
    Asm,
}
