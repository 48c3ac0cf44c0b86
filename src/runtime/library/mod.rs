//! The built-in library: the `extern` functions that the runtime provides.
//!
//! Each package has a `find` with one line for each function, such as `"upper" => builtin(upper)`. The Rust
//! signature is the bytecode's, so a closure must state its parameters' types:
//!
//! | Bytecode | Parameter | Result |
//! |---|---|---|
//! | `i64`, `u64`, `f64`, `bool` | The same | The same |
//! | `string` | `&[u8]` | `Vec<u8>` or `String`, at most one |
//! | `[]u8` | `&mut [u8]`, at most one | |
//!
//! Several results are a tuple, and a `Result<_, Stop>` may end the program. A first parameter of type [`Host`]
//! reaches the task.

mod binding;
mod math;
mod os;
mod strings;
mod time;
mod unicode;

use super::Console;
pub use binding::Builtin;
use binding::builtin;

/// What a library function can reach of its task.
pub struct Host<'a> {
    pub console: &'a mut Console,
    pub state: &'a mut State,
}

/// What the library keeps for one task.
#[derive(Default)]
pub struct State {
    files: os::Files,
}

pub fn find(name: &str) -> Option<Builtin> {
    match name.split_once('.')? {
        ("math", name) => math::find(name),
        ("os", name) => os::find(name),
        ("strings", name) => strings::find(name),
        ("time", name) => time::find(name),
        ("unicode", name) => unicode::find(name),
        _ => None,
    }
}
