//! The embedding API, and the policy that moves code from the interpreter to the JIT.

mod compiler;
mod options;
mod program;
mod run;
mod tiering;

pub use compiler::{Compilation, Compiler, Diagnostics};
pub use options::{Engine, Options};
pub use program::{LoadError, Program};
pub use run::{FunctionStats, Run, StartError, Tier};
