//! Numbers of a fixed size that own their limbs. [`ApsInt`] is a canonical value of an [`IntType`](super::IntType), which does its
//! arithmetic; [`ApInt`] is an unsigned `ApsInt` that each operation reads as it likes. [`ApFloat`] and [`ApFixed`]
//! leave theirs to the one rule.

mod ap_fixed;
mod ap_float;
mod ap_int;
mod aps_int;
mod convert;
mod format;
mod limbs;
mod operators;
#[cfg(test)]
mod real_tests;
#[cfg(test)]
mod tests;
mod text;

pub use ap_fixed::{ApFixed, Overflowing};
pub use ap_float::{ApFloat, Flagged};
pub use ap_int::ApInt;
pub use aps_int::ApsInt;
pub(super) use limbs::with_scratch;
