//! The sizes past which a program is refused. They keep the compiler's recursion within its stack, and its time short.

/// Levels of expressions, types and statements within each other. Each link of a chain such as `a + b + c` or
/// `else if` is a level, and so is each declaration that must be understood before another can be.
pub const NESTING: u32 = 10_000;
/// Errors in one run.
pub const ERRORS: usize = 20;
/// Bytes in all of a program's files.
pub const SOURCE_BYTES: u64 = 256 << 20;
/// Bits in the numerator or the denominator of a constant: enough for any value of the widest fixed-point type.
pub const CONSTANT_BITS: u64 = (1 << 21) + 64;
/// Bytes in a string constant.
pub const STRING_BYTES: usize = 64 << 20;
/// Instances of generics that each need the next.
pub const INSTANTIATION_DEPTH: u32 = 5_000;
/// Instances of generics in all.
pub const INSTANTIATIONS: usize = 100_000;
/// The compiler's stack, which is enough for those.
pub const STACK_BYTES: usize = 256 << 20;
