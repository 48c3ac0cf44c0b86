//! A JIT-compiling virtual machine for bit-exact arithmetic.

pub mod num;
