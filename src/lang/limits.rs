//! The sizes past which a program is refused. They keep the compiler's recursion within its stack, and its time short.

/// Levels of expressions, types and statements within each other. Each link of a chain such as `a + b + c` or
/// `else if` is a level, and so is each declaration that must be understood before another can be.
pub const NESTING: u32 = 10_000;
/// Errors in one run.
pub const ERRORS: usize = 20;
