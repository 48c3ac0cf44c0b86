//! What a running program needs whichever tier runs it: frames, the heap, faults, output, and a routine for every
//! instruction that a tier may prefer not to do inline.

mod backtrace;
mod big;
mod class;
mod console;
mod equality;
mod fault;
mod frame;
mod heap;
mod image;
pub mod library;
pub mod map;
mod memory;
pub mod random;
mod roots;
mod routine;
mod site;
mod task;
mod tiers;

pub use backtrace::Caller;
pub use class::{MethodTable, Unboxing};
pub use console::{Capture, Console, Stream};
pub use equality::{Leaf, Part, Piece};
pub use fault::{Fault, FaultKind, Panic, Status, Stop};
pub use frame::{Frame, FrameLayout, Location, Position, Slot};
#[cfg(jit)]
pub use heap::Run;
pub use image::Image;
pub use memory::{Address, Packing};
pub use routine::Routine;
pub use site::Site;
pub use task::{Task, TaskOptions};
pub use tiers::{CompileError, Compiled, Compiler, Dump, INLINED_STACK_BYTES, NativeEntry, Plan, Tiers};
