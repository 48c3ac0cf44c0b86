//! A float that owns its bits. The one rule does its arithmetic; this adds LLVM's conventions for the flags.

use std::cmp::Ordering;

use super::aps_int::checked_type;
use super::limbs::Limbs;
use super::{ApInt, ApsInt};
use crate::num::rule::{Basic, Special, Word};
use crate::num::{
    Context, Flags, FloatFormat, FloatType, IntType, NumberError, NumberMut, NumberRef, Overflow, Rounding, kernel,
};

/// A result and the status flags that it raised, or why there is none.
pub type Flagged<T> = Result<(T, Flags), NumberError>;

/// A float of any [`FloatFormat`], like LLVM's `APFloat`.
///
/// A result is exact, and then rounded once into the format of `self`; the other operands may have any format. The
/// operators round to nearest even and drop the flags, and the methods return them. Comparison goes by value, as in
/// IEEE 754. Arithmetic fails only where the result is a NaN and the format has none.
///
/// The flags are LLVM's, so an overflow that stops at the largest value raises only `INEXACT`.
///
/// ```
/// use apvm::num::{ApFloat, Flags, FloatFormat, Rounding};
///
/// let (x, flags) = ApFloat::from_f64(FloatFormat::F8E4M3FN, 0.3, Rounding::NearestEven)?;
/// assert_eq!((x.to_f64(), flags), (0.3125, Flags::INEXACT));
/// assert_eq!((&x * &x).limbs(), [0x1c]);
/// assert_eq!(x.mul_rounded(&x, Rounding::Up)?.0.limbs(), [0x1d]);
/// # Ok::<(), apvm::num::NumberError>(())
/// ```
///
/// # Panics
/// The operators panic where the methods fail, as on `0 / 0` in `f4e2m1fn`.
#[derive(Clone)]
pub struct ApFloat {
    limbs: Limbs,
    format: FloatFormat,
}

/// Making and converting.
impl ApFloat {
    /// The value with these bits, the least significant limb first. Bits past the format's width are ignored.
    #[inline]
    pub fn from_limbs(format: FloatFormat, limbs: &[u64]) -> Self {
        let bits = IntType::plain(format.width(), false);
        let (limbs, _) = Limbs::build(bits, |out| {
            kernel::assign(out, limbs, 0);
            bits.wrap(out)
        });
        Self { limbs, format }
    }

    /// The value with these bits. Bits past the format's width are ignored.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: impl Into<ApInt>) -> Self {
        Self::from_limbs(format, bits.into().limbs())
    }

    /// Any number, rounded. `value` may be a reference to an `ApFloat`, an [`ApFixed`](super::ApFixed), an [`ApsInt`]
    /// or a big number.
    pub fn from_number<'a>(format: FloatFormat, value: impl Into<NumberRef<'a>>, rounding: Rounding) -> Flagged<Self> {
        let value = value.into();
        let (converted, flags) = Self::compute(format, rounding, |out, cx| out.convert(value, cx))?;
        let lost_sign = !format.has_negative_zero() && converted.is_zero() && value.is_sign_negative();
        Ok((converted, flags | Flags::INEXACT.when(lost_sign)))
    }

    /// An `f64`, rounded.
    pub fn from_f64(format: FloatFormat, value: f64, rounding: Rounding) -> Flagged<Self> {
        Self::from(value).convert(format, rounding)
    }

    /// Positive zero; in `f8e8m0fnu`, which has none, the smallest value.
    pub fn zero(format: FloatFormat) -> Self {
        Self::from_limbs(format, &[])
    }

    /// The least value above zero.
    pub fn smallest(format: FloatFormat) -> Self {
        Self::from_limbs(format, &[format.has_zero().into()])
    }

    /// The least normal value above zero.
    pub fn smallest_normal(format: FloatFormat) -> Self {
        let exponent = format.min_exponent().into();
        Self::infallible(format, |out, cx| out.fit_bits(false, &[1], exponent, false, cx))
    }

    /// The greatest finite value.
    pub fn largest(format: FloatFormat) -> Self {
        let past_the_top = |out: NumberMut, cx: &mut Context| out.fit_bits(false, &[1], i64::MAX, false, cx);
        Self::compute(format, Rounding::Down, past_the_top).expect("the result is finite").0
    }

    /// Positive infinity, if the format has it.
    pub fn infinity(format: FloatFormat) -> Option<Self> {
        format.has_infinity().then(|| Self::infallible(format, |out, cx| out.fit_special(Special::infinity(false), cx)))
    }

    /// The default NaN, if the format has one.
    pub fn nan(format: FloatFormat) -> Option<Self> {
        format.has_nan().then(|| Self::infallible(format, |out, cx| out.fit_special(Special::INVALID, cx)))
    }

    /// The value in another format.
    pub fn convert(&self, format: FloatFormat, rounding: Rounding) -> Flagged<Self> {
        Self::from_number(format, self, rounding)
    }

    /// The value as an integer. One out of range gives the nearest limit, a NaN gives zero, and both raise `INVALID`.
    pub fn to_int(&self, width: u32, signed: bool, rounding: Rounding) -> Flagged<ApsInt> {
        let ty = checked_type(width, signed)?.with_rounding(rounding).with_overflow(Overflow::Sat);
        let (int, flags) = ApsInt::from_number(ty, self.view())?;
        Ok((int, if flags.contains(Flags::OVERFLOW) { Flags::INVALID } else { flags }))
    }

    /// The nearest `f32`, with ties to even.
    pub fn to_f32(&self) -> f32 {
        self.view().to_f32()
    }

    /// The nearest `f64`, with ties to even.
    pub fn to_f64(&self) -> f64 {
        self.view().to_f64()
    }

    /// The encoding, as wide as the format.
    pub fn to_bits(&self) -> ApInt {
        ApInt::from_limbs(self.format.width(), &self.limbs).expect("a format's width is valid")
    }

    /// The encoding, the least significant limb first.
    #[inline]
    pub fn limbs(&self) -> &[u64] {
        &self.limbs
    }

    /// The format.
    #[inline]
    pub fn format(&self) -> FloatFormat {
        self.format
    }

    /// The value, borrowed: an operand of the one rule, and the way to the big types.
    #[inline]
    pub fn view(&self) -> NumberRef<'_> {
        NumberRef::Float(&self.limbs, self.format)
    }
}

macro_rules! rounded_operations {
    ($($(#[$doc:meta])* $method:ident: $operation:ident, $general:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, other: &Self, rounding: Rounding) -> Flagged<Self> {
            // Kept apart, so that the short formats do not pay for the registers that the longer ones need. A shift of
            // two words by a variable is slow, so each named format of two limbs has a copy in which it is constant.
            #[inline(never)]
            fn longer(a: &ApFloat, b: &ApFloat, rounding: Rounding) -> Flagged<ApFloat> {
                let result = match a.format {
                    FloatFormat::F80 => a.on_word::<u128, 2>(Basic::$operation, b, FloatFormat::F80, rounding),
                    FloatFormat::F128 => a.on_word::<u128, 2>(Basic::$operation, b, FloatFormat::F128, rounding),
                    _ => None,
                };
                match result {
                    Some(result) => Ok(result),
                    None => ApFloat::compute(a.format, rounding, |out, cx| out.$general(a.view(), b.view(), cx)),
                }
            }
            // Each format that hardware computes in has a copy too, in which its masks and shifts are constants.
            let result = match self.format {
                FloatFormat::F64 => self.on_word::<u64, 1>(Basic::$operation, other, FloatFormat::F64, rounding),
                FloatFormat::F32 => self.on_word::<u64, 1>(Basic::$operation, other, FloatFormat::F32, rounding),
                FloatFormat::F16 => self.on_word::<u64, 1>(Basic::$operation, other, FloatFormat::F16, rounding),
                FloatFormat::BF16 => self.on_word::<u64, 1>(Basic::$operation, other, FloatFormat::BF16, rounding),
                FloatFormat::F8E4M3FN => self.on_word::<u64, 1>(Basic::$operation, other, FloatFormat::F8E4M3FN, rounding),
                FloatFormat::F8E5M2 => self.on_word::<u64, 1>(Basic::$operation, other, FloatFormat::F8E5M2, rounding),
                other_format if other_format.specials().is_some() => {
                    self.on_word::<u64, 1>(Basic::$operation, other, other_format, rounding)
                }
                _ => None,
            };
            if let Some(result) = result {
                return Ok(result);
            }
            longer(self, other, rounding)
        }
    )*};
}

macro_rules! exact_operations {
    ($($(#[$doc:meta])* $method:ident($($other:ident)?): $operation:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self $(, $other: &Self)?) -> Flagged<Self> {
            Self::compute(self.format, Rounding::NearestEven, |out, cx| out.$operation(self.view(), $($other.view(),)? cx))
        }
    )*};
}

/// Arithmetic.
impl ApFloat {
    rounded_operations! {
        /// `self + other`.
        add_rounded: Add, add;
        /// `self - other`.
        sub_rounded: Sub, sub;
        /// `self * other`.
        mul_rounded: Mul, mul;
        /// `self / other`.
        div_rounded: Div, div;
    }

    /// `self * factor + addend`, rounded once.
    pub fn mul_add(&self, factor: &Self, addend: &Self, rounding: Rounding) -> Flagged<Self> {
        Self::compute(self.format, rounding, |out, cx| out.fma(self.view(), factor.view(), addend.view(), cx))
    }

    /// The square root.
    pub fn sqrt(&self, rounding: Rounding) -> Flagged<Self> {
        Self::compute(self.format, rounding, |out, cx| out.sqrt(self.view(), cx))
    }

    /// `self * 2^count`.
    pub fn scalb(&self, count: i64, rounding: Rounding) -> Flagged<Self> {
        Self::compute(self.format, rounding, |out, cx| out.scalb(self.view(), count, cx))
    }

    /// A whole number in the same format. A change raises `INEXACT`.
    pub fn round_to_integer(&self, rounding: Rounding) -> Flagged<Self> {
        Self::compute(self.format, rounding, |out, cx| out.round_to_integer(self.view(), rounding, cx))
    }

    exact_operations! {
        /// What is left after taking a truncated quotient, as in C. This is the operator `%`.
        fmod(divisor): rem;
        /// What is left after taking the nearest quotient, with ties to even, as in IEEE 754.
        remainder(divisor): remainder;
        /// The least value above this one.
        next_up(): next_up;
        /// The greatest value below this one.
        next_down(): next_down;
        /// The lesser, with -0 below +0. A NaN wins.
        minimum(other): min;
        /// The greater, with +0 above -0. A NaN wins.
        maximum(other): max;
        /// As [`minimum`](Self::minimum), but a quiet NaN loses.
        min_num(other): min_num;
        /// As [`maximum`](Self::maximum), but a quiet NaN loses.
        max_num(other): max_num;
    }

    /// The absolute value. A NaN keeps its payload, as it does under `-`.
    pub fn abs(&self) -> Self {
        Self::infallible(self.format, |out, cx| out.abs(self.view(), cx))
    }

    /// The value with the sign of `other`. A NaN keeps its payload.
    pub fn copysign(&self, other: &Self) -> Self {
        Self::infallible(self.format, |out, cx| out.copysign(self.view(), other.view(), cx))
    }
}

/// Questions.
impl ApFloat {
    /// Whether the value is a NaN.
    pub fn is_nan(&self) -> bool {
        self.view().is_nan()
    }

    /// Whether the value is a signalling NaN.
    pub fn is_signalling(&self) -> bool {
        self.view().is_signalling()
    }

    /// Whether the value is an infinity.
    pub fn is_infinite(&self) -> bool {
        self.view().is_infinite()
    }

    /// Whether the value is neither an infinity nor a NaN.
    pub fn is_finite(&self) -> bool {
        !self.is_nan() && !self.is_infinite()
    }

    /// Whether the value is a zero of either sign.
    pub fn is_zero(&self) -> bool {
        self.view().is_zero()
    }

    /// Whether the value is nearer zero than every normal one, and not zero.
    pub fn is_subnormal(&self) -> bool {
        self.log2().is_some_and(|log2| log2 < self.format.min_exponent().into())
    }

    /// Whether the value is negative, or is -0 or a NaN with a sign.
    pub fn is_sign_negative(&self) -> bool {
        self.view().is_sign_negative()
    }

    /// The floor of the binary logarithm of the magnitude; `None` for zeros, infinities and NaNs.
    pub fn log2(&self) -> Option<i64> {
        self.view().log2(&mut Context::default())
    }

    /// Whether the format and every bit are the same.
    pub fn is_identical(&self, other: &Self) -> bool {
        self.format == other.format && self.limbs() == other.limbs()
    }
}

impl ApFloat {
    /// What `operation` writes, and its flags.
    #[inline(never)]
    pub(super) fn compute(
        format: FloatFormat,
        rounding: Rounding,
        operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
    ) -> Flagged<Self> {
        let (ty, mut cx) = (FloatType::new(format).with_rounding(rounding), Context::default());
        let bits = IntType::plain(format.width(), false);
        let (limbs, outcome) = Limbs::build(bits, |out| operation(NumberMut::Float(out, ty), &mut cx));
        outcome?;
        let result = Self { limbs, format };
        let stopped_short = cx.flags.contains(Flags::OVERFLOW) && result.is_finite();
        Ok((result, cx.flags - Flags::OVERFLOW.when(stopped_short)))
    }

    /// The shortcut past [`compute`](Self::compute) for operands of `N` limbs that both have `format`, as `self` does, and a result in range.
    /// With those known, the engine's route on `W` stays in registers.
    #[inline(always)]
    fn on_word<W: Word, const N: usize>(
        &self,
        operation: Basic,
        other: &Self,
        format: FloatFormat,
        rounding: Rounding,
    ) -> Option<(Self, Flags)> {
        let (mut limbs, mut cx) = ([0; N], Context::default());
        let (a, b) = (self.limbs.exactly::<N>()?, other.limbs.exactly::<N>().filter(|_| other.format == format)?);
        let mut out = NumberMut::Float(&mut limbs, FloatType::new(format).with_rounding(rounding));
        out.basic_on_word::<W>(operation, NumberRef::Float(a, format), NumberRef::Float(b, format), &mut cx)?.ok()?;
        (!cx.flags.contains(Flags::OVERFLOW)).then(|| (Self { limbs: self.limbs.replaced_by(limbs), format }, cx.flags))
    }

    pub(super) fn infallible(
        format: FloatFormat,
        operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
    ) -> Self {
        Self::compute(format, Rounding::NearestEven, operation).expect("a NaN arises only where the format has one").0
    }
}

impl PartialEq for ApFloat {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for ApFloat {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.view().compare(other.view(), &mut Context::default())
    }
}

/// Keeps every bit.
impl From<f32> for ApFloat {
    fn from(value: f32) -> Self {
        Self::from_limbs(FloatFormat::F32, &[value.to_bits().into()])
    }
}

/// Keeps every bit.
impl From<f64> for ApFloat {
    fn from(value: f64) -> Self {
        Self::from_limbs(FloatFormat::F64, &[value.to_bits()])
    }
}
