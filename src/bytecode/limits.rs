//! The sizes past which a module is refused. They keep every offset within 32 bits and every recursion shallow.

/// Bytes in a `.apasm` or `.apbc` file.
pub const FILE_BYTES: u64 = 256 << 20;
/// Levels of array and struct in one value, and of any nesting in a type as it is written.
pub const TYPE_DEPTH: u32 = 100;
/// Bytes in one value, and in all globals together.
pub const VALUE_BYTES: u64 = 1 << 30;
/// Bytes in the registers and results of one function, or the parameters and results of a function type.
pub const FRAME_BYTES: u64 = 64 << 20;
/// Bytes in all the constants of a module, once widened to their types.
pub const CONSTANT_BYTES: u64 = 256 << 20;
