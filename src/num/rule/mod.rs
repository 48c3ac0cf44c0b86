//! The one rule: an operation finds the exact result of operands of any types, and fits it once into the destination.
//!
//! "Exact" may mean the leading bits and a sticky bit, as long as they reach below the destination's last place by as
//! much as its rounding mode reads. An operation is tried on one machine word, then on two ([`words`]), and otherwise
//! runs on limbs ([`ratio`], [`exact`]). All three decode and [`fit`] through the same code, which is generic over the
//! [`Magnitude`](magnitude::Magnitude).

mod double_double;
mod dyadic;
mod encoding;
mod exact;
mod fit;
mod magnitude;
mod natural;
mod neighbours;
mod operand;
mod operations;
mod ratio;
mod selection;
#[cfg(test)]
mod tests;
mod words;

pub(super) use magnitude::Word;
pub(super) use operand::Special;
pub(super) use operations::Basic;

use super::{
    BigFloat, BigFloatRef, BigInt, BigIntRef, BigRat, BigRatRef, FixedType, Flags, FloatFormat, FloatType, IntRef,
    IntType, Rounding, Scratch,
};

/// A borrowed number of any type.
#[derive(Clone, Copy, Debug)]
pub enum NumberRef<'a> {
    /// An integer.
    Int(IntRef<'a>),
    /// An integer times 2 to the minus the scale.
    Fixed(IntRef<'a>, i32),
    /// Any pattern of bits, in as many limbs as the format has.
    Float(&'a [u64], FloatFormat),
    /// An integer of any size.
    BigInt(BigIntRef<'a>),
    /// A fraction.
    Rat(BigRatRef<'a>),
    /// A float with its own precision.
    BigFloat(BigFloatRef<'a>),
}

/// Where a result goes, and the type that it is fitted into. A slice has as many limbs as its type, and may hold
/// anything before the operation.
///
/// ```
/// use apvm::num::{Context, Flags, FloatFormat, FloatType, IntRef, NumberMut, NumberRef};
///
/// let three = NumberRef::Int(IntRef { limbs: &[3], signed: false });
/// let half = NumberRef::Fixed(IntRef { limbs: &[1], signed: false }, 1);
/// let (mut sixth, mut cx) = ([0], Context::default());
/// NumberMut::Float(&mut sixth, FloatType::new(FloatFormat::F16)).div(half, three, &mut cx)?;
/// assert_eq!((sixth, cx.flags), ([0x3155], Flags::INEXACT));
/// # Ok::<(), apvm::num::NumberError>(())
/// ```
#[derive(Debug)]
pub enum NumberMut<'a> {
    /// An integer. After a trap it holds the wrapped result.
    Int(&'a mut [u64], IntType),
    /// A fixed-point number. After a trap it holds the wrapped result.
    Fixed(&'a mut [u64], FixedType),
    /// A float.
    Float(&'a mut [u64], FloatType),
    /// An integer of any size, and the mode that rounds into it.
    BigInt(&'a mut BigInt, Rounding),
    /// A fraction, which is never rounded.
    Rat(&'a mut BigRat),
    /// A float that keeps its precision and mode.
    BigFloat(&'a mut BigFloat),
}

/// What a sequence of operations shares.
#[derive(Default, Debug)]
pub struct Context {
    /// Working memory.
    pub scratch: Scratch,
    /// Raised by operations whose destination or operand is a `Float` or a `Fixed`, and never lowered.
    pub flags: Flags,
    /// The random bits with which [`Rounding::Stochastic`] decides: the magnitude grows if they are less than the
    /// first 64 bits that were dropped. Without them it rounds to nearest even.
    pub draw: Option<u64>,
}

impl NumberMut<'_> {
    /// The same destination, for one operation.
    #[inline(always)]
    pub fn reborrow(&mut self) -> NumberMut<'_> {
        match self {
            Self::Int(out, ty) => NumberMut::Int(out, *ty),
            Self::Fixed(out, ty) => NumberMut::Fixed(out, *ty),
            Self::Float(out, ty) => NumberMut::Float(out, *ty),
            Self::BigInt(out, rounding) => NumberMut::BigInt(out, *rounding),
            Self::Rat(out) => NumberMut::Rat(out),
            Self::BigFloat(out) => NumberMut::BigFloat(out),
        }
    }

    /// The destination's rounding mode; for a fraction, which has none, `TowardZero`.
    #[inline]
    pub fn rounding(&self) -> Rounding {
        match self {
            Self::Int(_, ty) => ty.rounding(),
            Self::Fixed(_, ty) => ty.rounding(),
            Self::Float(_, ty) => ty.rounding(),
            Self::BigInt(_, rounding) => *rounding,
            Self::Rat(_) => Rounding::TowardZero,
            Self::BigFloat(out) => out.rounding(),
        }
    }

    /// Runs `operation`, and takes back the flags that it raises unless a `Float` or a `Fixed` is involved.
    #[inline(always)]
    pub(super) fn with_flags<T>(
        self,
        operands: &[NumberRef],
        cx: &mut Context,
        operation: impl FnOnce(Self, &mut Context) -> T,
    ) -> T {
        let raises = matches!(self, Self::Float(..) | Self::Fixed(..))
            || operands.iter().any(|operand| matches!(operand, NumberRef::Float(..) | NumberRef::Fixed(..)));
        let before = cx.flags;
        let result = operation(self, cx);
        if !raises {
            cx.flags = before;
        }
        result
    }
}
