//! Descriptions of number types. Each is valid by construction, and two that mean the same are equal.

mod fixed_type;
mod float_format;
mod float_type;
mod parse;
mod spell;
#[cfg(test)]
mod tests;

pub use fixed_type::FixedType;
pub(super) use float_format::Encoding;
pub use float_format::{FloatFormat, Specials};
pub use float_type::FloatType;
pub use parse::ParseTypeError;

use super::{IntType, Overflow, Rounding};

/// Any real number type. `Display` gives its one canonical spelling, and `FromStr` reads every spelling.
///
/// ```
/// use apvm::num::NumberType;
///
/// let ty: NumberType = "float[4, 3, NoInf][TowardZero][Sat]".parse()?;
/// assert_eq!(ty.to_string(), "f8e4m3fn[Sat, TowardZero]");
/// # Ok::<(), apvm::num::ParseTypeError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NumberType {
    /// An integer of a fixed width.
    Int(IntType),
    /// A fixed-point number.
    Fixed(FixedType),
    /// A float of a fixed format.
    Float(FloatType),
    /// An integer of any size, with the mode that rounds into it.
    BigInt(Rounding),
    /// An exact fraction.
    Rat,
    /// A float whose every value carries its own precision and mode.
    BigFloat,
}

impl NumberType {
    /// The rounding mode. A fraction never rounds, and a `bigfloat` has one for each value.
    pub const fn rounding(self) -> Option<Rounding> {
        match self {
            Self::Int(ty) => Some(ty.rounding()),
            Self::Fixed(ty) => Some(ty.rounding()),
            Self::Float(ty) => Some(ty.rounding()),
            Self::BigInt(rounding) => Some(rounding),
            Self::Rat | Self::BigFloat => None,
        }
    }

    /// The overflow mode, which only a type with a width has.
    pub const fn overflow(self) -> Option<Overflow> {
        match self {
            Self::Int(ty) => Some(ty.overflow()),
            Self::Fixed(ty) => Some(ty.overflow()),
            Self::Float(ty) => Some(ty.overflow()),
            Self::BigInt(_) | Self::Rat | Self::BigFloat => None,
        }
    }

    /// The same type with this overflow mode, if it has a width.
    pub const fn with_overflow(self, overflow: Overflow) -> Self {
        match self {
            Self::Int(ty) => Self::Int(ty.with_overflow(overflow)),
            Self::Fixed(ty) => Self::Fixed(ty.with_overflow(overflow)),
            Self::Float(ty) => Self::Float(ty.with_overflow(overflow)),
            Self::BigInt(_) | Self::Rat | Self::BigFloat => self,
        }
    }
}
