//! Numbers that grow as they need to: integers, fractions and floats.
//!
//! Each comes as an owned value and as a borrowed view, whose limbs may live anywhere. Every value has one
//! representation, so that equal values have equal limbs. The layers are [`natural`], which picks an algorithm for
//! magnitudes by their size; [`BigInt`], which adds the sign and the size limit; and the two types built on that.

mod buffer;
mod dashu;
mod float;
mod int;
pub(super) mod natural;
mod operators;
mod rat;

pub(super) use buffer::Buffer;
pub use float::{BigFloat, BigFloatRef};
pub use int::{BigInt, BigIntRef};
pub use rat::{BigRat, BigRatRef};

/// The most bits in a [`BigInt`], a numerator or a denominator.
pub const MAX_BIG_BITS: u64 = 1 << 30;

/// The greatest precision of a [`BigFloat`], in bits.
pub const MAX_PRECISION: u32 = 1 << 26;
