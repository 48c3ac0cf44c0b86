//! Number types, usable as a plain library: nothing here knows of bytecode or the heap.
//!
//! [`ApInt`] and [`ApsInt`] are integers of any width, as values with operators and LLVM's conventions. Under them,
//! [`IntType`] computes on limbs that the caller owns: each operation finds the exact result and fits it once, by the
//! type's [`Rounding`] and then its [`Overflow`] mode.
//!
//! [`ApFloat`] and [`ApFixed`] are the same for floats and fixed point, and [`BigInt`], [`BigRat`] and [`BigFloat`]
//! grow as they need to. [`NumberMut`] applies that one rule to [`NumberRef`] operands of any [`NumberType`].

mod big;
mod elementary;
mod enclosure;
mod error;
mod flags;
mod int_ref;
mod int_type;
pub(crate) mod kernel;
#[cfg(test)]
mod model;
mod modes;
mod owned;
mod rule;
mod scratch;
mod text;
mod theory;
mod types;

pub use big::{BigFloat, BigFloatRef, BigInt, BigIntRef, BigRat, BigRatRef, MAX_BIG_BITS, MAX_PRECISION};
pub use elementary::Elementary;
pub use error::{DivisionByZero, InvalidRadix, NegativeRoot, NumberError, ParseIntError, WidthError};
pub use flags::Flags;
pub use int_ref::IntRef;
pub use int_type::IntType;
pub use modes::{Overflow, Rounding, Tail};
pub use owned::{ApFixed, ApFloat, ApInt, ApsInt, Flagged, Overflowing};
pub use rule::{Context, NumberMut, NumberRef};
pub use scratch::Scratch;
pub use text::Style;
pub use types::{FixedType, FloatFormat, FloatType, NumberType, ParseTypeError, Specials};

/// The greatest width of an integer, in bits.
pub const MAX_WIDTH: u32 = 1 << 20;
