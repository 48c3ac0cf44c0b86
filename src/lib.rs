//! A JIT-compiling virtual machine for bit-exact arithmetic.
//!
//! [`num`] has the number types, as a plain library. [`Program`] loads and runs bytecode:
//!
//! ```
//! use apvm::{Capture, Console, Options, Program};
//!
//! let source = "
//! main {
//!   var x u7 = 100
//!   add x x x
//!   iout x
//! }";
//! let program = Program::assemble("example.apasm", source)?;
//! let output = Capture::default();
//! program.run(&Options::default(), Console::new(output.clone(), std::io::stderr()))?.outcome?;
//! assert_eq!(output.take(), b"72\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![cfg_attr(not(jit), expect(dead_code, reason = "some of the runtime is there for compiled code alone"))]

mod bytecode;
mod interp;
#[cfg(jit)]
mod jit;
mod lang;
pub mod num;
mod opt;
mod runtime;
mod stack;
mod vm;

pub use bytecode::VerifyError;
pub use bytecode::binary::DecodeError;
pub use bytecode::text::Diagnostic;
pub use lang::Stage;
pub use runtime::{Caller, Capture, Console, Dump, Panic, Stop};
pub use vm::{
    Compilation, Compiler, Diagnostics, Engine, FunctionStats, LoadError, Options, Program, Run, StartError, Tier,
};
