//! Random types, values and instructions for every family of number.
//!
//! The number library picks the values here, but never judges a result.

pub mod operation;
pub mod types;
pub mod value;
