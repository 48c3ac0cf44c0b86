//! Fractions in lowest terms, with a positive denominator. Zero is 0/1.
//!
//! Sums and products cancel before they multiply, so that their gcds are of the operands' size and not the result's
//! (Knuth, TAOCP 4.5.1).

use std::cmp::Ordering;
use std::fmt::{self, Formatter};
use std::str::FromStr;

use super::buffer::Buffer;
use super::{BigInt, BigIntRef, natural};
use crate::num::{Context, NumberError, NumberMut, Rounding, kernel};

/// An exact fraction, of two integers of up to [`MAX_BIG_BITS`](super::MAX_BIG_BITS).
///
/// ```
/// use apvm::num::BigRat;
///
/// let harmonic: BigRat = (1..=4).map(|n| BigRat::ONE / n).sum();
/// assert_eq!(harmonic.to_string(), "25/12");
/// ```
///
/// # Panics
/// `/` panics on a zero divisor, and every operator on a result past the limit. Each has a `try_` twin that returns an
/// error. The `set_` methods compute into a value's own memory; after an error it is zero.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BigRat {
    numerator: BigInt,
    denominator: BigInt,
}

/// A borrowed [`BigRat`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BigRatRef<'a> {
    /// It has no factor in common with the denominator.
    pub numerator: BigIntRef<'a>,
    /// Trimmed, and not zero.
    pub denominator: &'a [u64],
}

impl<'a> BigRatRef<'a> {
    /// The value with the other sign.
    #[inline]
    pub fn negated(self) -> Self {
        Self { numerator: self.numerator.negated(), ..self }
    }

    /// One over the value, or an error for zero.
    pub fn recip(self) -> Result<Self, NumberError> {
        let numerator = BigIntRef { negative: self.numerator.negative, magnitude: self.denominator };
        let inverse = Self { numerator, denominator: self.numerator.magnitude };
        if self.numerator.is_zero() { Err(NumberError::DivisionByZero) } else { Ok(inverse) }
    }

    /// The numerator and the denominator.
    #[inline]
    pub fn parts(self) -> (BigIntRef<'a>, BigIntRef<'a>) {
        (self.numerator, BigIntRef { negative: false, magnitude: self.denominator })
    }
}

impl BigRat {
    /// Zero.
    pub const ZERO: Self = Self { numerator: BigInt::ZERO, denominator: BigInt::ONE };
    /// One.
    pub const ONE: Self = Self { numerator: BigInt::ONE, denominator: BigInt::ONE };

    /// The quotient of two integers, or an error if the second is zero.
    pub fn new(numerator: impl Into<BigInt>, denominator: impl Into<BigInt>) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_ratio(numerator.into().view(), denominator.into().view()))
    }

    /// The value, borrowed.
    #[inline]
    pub fn view(&self) -> BigRatRef<'_> {
        BigRatRef { numerator: self.numerator.view(), denominator: self.denominator.view().magnitude }
    }

    /// The numerator, which has the sign.
    pub fn numerator(&self) -> &BigInt {
        &self.numerator
    }

    /// The denominator, which is positive.
    pub fn denominator(&self) -> &BigInt {
        &self.denominator
    }

    /// Whether the value is zero.
    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    /// Whether the value is below zero.
    pub fn is_negative(&self) -> bool {
        self.numerator.is_negative()
    }

    /// Whether the denominator is one.
    pub fn is_integer(&self) -> bool {
        self.denominator == BigInt::ONE
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        Self { numerator: self.numerator.abs(), denominator: self.denominator.clone() }
    }

    /// Changes the sign, in place.
    pub fn negate(&mut self) {
        self.numerator.negate();
    }

    /// One over the value, or an error for zero.
    pub fn recip(&self) -> Result<Self, NumberError> {
        self.view().recip().map(Self::from)
    }

    /// The value rounded to an integer.
    pub fn round(&self, rounding: Rounding) -> BigInt {
        self.numerator.div_rem(&self.denominator, rounding).expect("a denominator is not zero").0
    }

    /// `self` to a power. Zero to a negative one is an error, as is a result past the size limit.
    pub fn pow(&self, exponent: i64) -> Result<Self, NumberError> {
        let (numerator, denominator) = if exponent < 0 { self.view().recip()? } else { self.view() }.parts();
        let power = |base| BigInt::from(base).pow(exponent.unsigned_abs());
        // The greater part goes first, so that no time is spent on a result that is then refused.
        if numerator.abs() > denominator {
            Ok(Self { numerator: power(numerator)?, denominator: power(denominator)? })
        } else {
            Ok(Self { denominator: power(denominator)?, numerator: power(numerator)? })
        }
    }

    /// `self + other`, or an error past the size limit.
    pub fn try_add(&self, other: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_add(self.view(), other.view()))
    }

    /// `self - other`, or an error past the size limit.
    pub fn try_sub(&self, other: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_sub(self.view(), other.view()))
    }

    /// `self * other`, or an error past the size limit.
    pub fn try_mul(&self, other: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_mul(self.view(), other.view()))
    }

    /// `self / divisor`, or an error if that is zero or the result is past the size limit.
    pub fn try_div(&self, divisor: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_div(self.view(), divisor.view()))
    }

    /// `self = a`.
    pub fn set(&mut self, a: BigRatRef) {
        let (numerator, denominator) = a.parts();
        self.numerator.set(numerator);
        self.denominator.set(denominator);
    }

    /// `self = numerator / denominator`, which need not be in lowest terms.
    pub fn set_ratio(&mut self, numerator: BigIntRef, denominator: BigIntRef) -> Result<(), NumberError> {
        self.set_div(numerator.into(), denominator.into())
    }

    /// `self = a + b`.
    pub fn set_add(&mut self, a: BigRatRef, b: BigRatRef) -> Result<(), NumberError> {
        let ((a, a_denominator), (b, b_denominator)) = (a.parts(), b.parts());
        self.write(|numerator, denominator| {
            let shared = Factor::common_to(a_denominator, b_denominator);
            let [mut a_spare, mut b_spare] = [BigInt::ZERO; 2];
            let a_own = shared.remove_from(a_denominator, &mut a_spare);
            let b_own = shared.remove_from(b_denominator, &mut b_spare);
            let a_scaled = BigInt::try_build(|out| out.set_mul(a, b_own))?;
            let sum = a_scaled.try_add(&BigInt::try_build(|out| out.set_mul(b, a_own))?)?;

            // Only a factor that the denominators share can also divide the sum.
            let cancelled = Factor::common_to(sum.view(), shared.0.view());
            numerator.set(cancelled.remove_from(sum.view(), &mut b_spare));
            denominator.set_mul(a_own, cancelled.remove_from(b_denominator, &mut b_spare))
        })
    }

    /// `self = a - b`.
    pub fn set_sub(&mut self, a: BigRatRef, b: BigRatRef) -> Result<(), NumberError> {
        self.set_add(a, b.negated())
    }

    /// `self = a * b`.
    pub fn set_mul(&mut self, a: BigRatRef, b: BigRatRef) -> Result<(), NumberError> {
        let ((a, a_denominator), (b, b_denominator)) = (a.parts(), b.parts());
        self.write(|numerator, denominator| {
            let (in_a, in_b) = (Factor::common_to(a, b_denominator), Factor::common_to(b, a_denominator));
            let [left, right] = &mut [BigInt::ZERO; 2];
            numerator.set_mul(in_a.remove_from(a, left), in_b.remove_from(b, right))?;
            denominator.set_mul(in_b.remove_from(a_denominator, left), in_a.remove_from(b_denominator, right))
        })
    }

    /// `self = a / b`.
    pub fn set_div(&mut self, a: BigRatRef, b: BigRatRef) -> Result<(), NumberError> {
        let inverse = b.recip().inspect_err(|_| *self = Self::ZERO)?;
        self.set_mul(a, inverse)
    }

    fn write(
        &mut self,
        write: impl FnOnce(&mut BigInt, &mut BigInt) -> Result<(), NumberError>,
    ) -> Result<(), NumberError> {
        write(&mut self.numerator, &mut self.denominator).inspect_err(|_| *self = Self::ZERO)
    }

    /// A new value, if `set` succeeds.
    pub(in crate::num) fn try_build(
        set: impl FnOnce(&mut Self) -> Result<(), NumberError>,
    ) -> Result<Self, NumberError> {
        let mut value = Self::ZERO;
        set(&mut value).map(|()| value)
    }
}

/// A positive common divisor. It is usually one, and then costs nothing to remove.
struct Factor(BigInt);

impl Factor {
    fn common_to(a: BigIntRef, denominator: BigIntRef) -> Self {
        let coprime = a.magnitude == [1] || denominator.magnitude == [1];
        Self(if coprime { BigInt::ONE } else { BigInt::build(|out| out.set_gcd(a, denominator)) })
    }

    fn remove_from<'a>(&self, multiple: BigIntRef<'a>, spare: &'a mut BigInt) -> BigIntRef<'a> {
        if self.0 == BigInt::ONE {
            return multiple;
        }
        let divided = spare.set_div_rem(&mut BigInt::default(), multiple, self.0.view(), Rounding::TowardZero);
        divided.expect("a factor is not zero");
        spare.view()
    }
}

impl Default for BigRat {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<'a> From<BigIntRef<'a>> for BigRatRef<'a> {
    #[inline]
    fn from(numerator: BigIntRef<'a>) -> Self {
        Self { numerator, denominator: &[1] }
    }
}

impl From<BigRatRef<'_>> for BigRat {
    fn from(view: BigRatRef) -> Self {
        let (numerator, denominator) = view.parts();
        Self { numerator: numerator.into(), denominator: denominator.into() }
    }
}

impl<T: Into<BigInt>> From<T> for BigRat {
    fn from(integer: T) -> Self {
        Self { numerator: integer.into(), denominator: BigInt::ONE }
    }
}

impl Ord for BigRatRef<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.numerator.negative != other.numerator.negative || self.denominator == other.denominator {
            return self.numerator.cmp(&other.numerator);
        }
        // These products may be past the size limit, which must not stop a comparison.
        let [mut left, mut right] = [Buffer::default(), Buffer::default()];
        natural::multiply(&mut left, self.numerator.magnitude, other.denominator);
        natural::multiply(&mut right, other.numerator.magnitude, self.denominator);
        let order = kernel::compare(&left, &right, 0);
        if self.numerator.negative { order.reverse() } else { order }
    }
}

impl Ord for BigRat {
    fn cmp(&self, other: &Self) -> Ordering {
        self.view().cmp(&other.view())
    }
}

super::operators::partial_order_from_total!(BigRat, BigRatRef<'_>);

/// Exactly, from any finite form that [`NumberMut::parse`] reads.
impl FromStr for BigRat {
    type Err = NumberError;

    fn from_str(text: &str) -> Result<Self, NumberError> {
        let mut value = Self::ZERO;
        NumberMut::Rat(&mut value).parse(text.as_bytes(), &mut Context::default()).map(|()| value)
    }
}

/// Always as a fraction: `3/1`.
impl fmt::Debug for BigRatRef<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (numerator, denominator) = self.parts();
        write!(f, "{numerator}/{denominator}")
    }
}

/// Always as a fraction: `3/1`.
impl fmt::Debug for BigRat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl fmt::Display for BigRat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.is_integer() { self.numerator.fmt(f) } else { write!(f, "{self:?}") }
    }
}
