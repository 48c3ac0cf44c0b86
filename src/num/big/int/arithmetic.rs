//! Signs, rounding and the size limit, around the arithmetic of magnitudes.

use super::{BigInt, BigIntRef};
use crate::num::big::{MAX_BIG_BITS, natural};
use crate::num::{NumberError, Rounding, Tail, kernel};

impl BigInt {
    /// `self = a + b`.
    #[inline]
    pub fn set_add(&mut self, a: BigIntRef, b: BigIntRef) -> Result<(), NumberError> {
        if a.negative == b.negative {
            return self.try_write(a.negative, 0, |out| natural::add(out, a.magnitude, b.magnitude));
        }
        let (greater, lesser) = if a.abs() >= b.abs() { (a, b) } else { (b, a) };
        self.write(greater.negative, |out| natural::subtract(out, greater.magnitude, lesser.magnitude));
        Ok(())
    }

    /// `self = a - b`.
    #[inline]
    pub fn set_sub(&mut self, a: BigIntRef, b: BigIntRef) -> Result<(), NumberError> {
        self.set_add(a, b.negated())
    }

    /// `self = a * b`.
    #[inline]
    pub fn set_mul(&mut self, a: BigIntRef, b: BigIntRef) -> Result<(), NumberError> {
        let least_bits = (a.bit_len() + b.bit_len()).saturating_sub(1);
        self.try_write(a.negative != b.negative, least_bits, |out| natural::multiply(out, a.magnitude, b.magnitude))
    }

    /// `self = a / b`, rounded as asked, and `remainder = a - b * self`.
    pub fn set_div_rem(
        &mut self,
        remainder: &mut Self,
        a: BigIntRef,
        b: BigIntRef,
        rounding: Rounding,
    ) -> Result<(), NumberError> {
        if b.is_zero() {
            (*self, *remainder) = (Self::ZERO, Self::ZERO);
            return Err(NumberError::DivisionByZero);
        }
        let negative = a.negative != b.negative;
        remainder.write(a.negative, |rest| natural::divide(&mut self.magnitude, rest, a.magnitude, b.magnitude));
        let tail = Tail::new(remainder.is_zero(), kernel::compare_with_half(&remainder.magnitude, b.magnitude));
        if rounding.increments(tail, negative, self.is_odd()) {
            self.magnitude.increment();
            let short = std::mem::take(&mut remainder.magnitude);
            remainder.write(!a.negative, |out| natural::subtract(out, b.magnitude, &short));
        }
        self.write(negative, |_| ());
        Ok(())
    }

    /// `self = ⌊√a⌋` and `remainder = a - self²`.
    pub fn set_sqrt_rem(&mut self, remainder: &mut Self, a: BigIntRef) -> Result<(), NumberError> {
        if a.negative {
            (*self, *remainder) = (Self::ZERO, Self::ZERO);
            return Err(NumberError::NegativeRoot);
        }
        self.write(false, |root| remainder.write(false, |rest| natural::square_root(root, rest, a.magnitude)));
        Ok(())
    }

    /// `self` = the greatest common divisor of `a` and `b`.
    pub fn set_gcd(&mut self, a: BigIntRef, b: BigIntRef) {
        self.write(false, |out| natural::gcd(out, a.magnitude, b.magnitude));
    }

    /// `self + other`, or an error past the size limit.
    #[inline]
    pub fn try_add(&self, other: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_add(self.view(), other.view()))
    }

    /// `self - other`, or an error past the size limit.
    #[inline]
    pub fn try_sub(&self, other: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_sub(self.view(), other.view()))
    }

    /// `self * other`, or an error past the size limit.
    #[inline]
    pub fn try_mul(&self, other: &Self) -> Result<Self, NumberError> {
        Self::try_build(|out| out.set_mul(self.view(), other.view()))
    }

    /// `self / divisor`, truncated, or an error if the divisor is zero.
    pub fn try_div(&self, divisor: &Self) -> Result<Self, NumberError> {
        Ok(self.div_rem(divisor, Rounding::TowardZero)?.0)
    }

    /// `self % divisor`, with the sign of `self`, or an error if the divisor is zero.
    pub fn try_rem(&self, divisor: &Self) -> Result<Self, NumberError> {
        Ok(self.div_rem(divisor, Rounding::TowardZero)?.1)
    }

    /// The quotient, rounded as asked, and what that leaves over.
    pub fn div_rem(&self, divisor: &Self, rounding: Rounding) -> Result<(Self, Self), NumberError> {
        let mut remainder = Self::ZERO;
        let quotient = Self::try_build(|out| out.set_div_rem(&mut remainder, self.view(), divisor.view(), rounding))?;
        Ok((quotient, remainder))
    }

    /// The quotient and a remainder that is never negative.
    pub fn div_rem_euclid(&self, divisor: &Self) -> Result<(Self, Self), NumberError> {
        self.div_rem(divisor, if divisor.negative { Rounding::Up } else { Rounding::Down })
    }

    /// The square root, rounded down.
    pub fn sqrt(&self) -> Result<Self, NumberError> {
        Ok(self.sqrt_rem()?.0)
    }

    /// The square root, rounded down, and by how much `self` exceeds its square.
    pub fn sqrt_rem(&self) -> Result<(Self, Self), NumberError> {
        let mut remainder = Self::ZERO;
        let root = Self::try_build(|out| out.set_sqrt_rem(&mut remainder, self.view()))?;
        Ok((root, remainder))
    }

    /// The greatest common divisor, which is never negative. That of zero and zero is zero.
    pub fn gcd(&self, other: &Self) -> Self {
        Self::build(|out| out.set_gcd(self.view(), other.view()))
    }

    /// `self` to a power, or an error past the size limit. Zero to the zeroth is one.
    pub fn pow(&self, exponent: u64) -> Result<Self, NumberError> {
        if self.view().log2_at_least() * exponent as f64 >= MAX_BIG_BITS as f64 {
            return Err(NumberError::TooLarge);
        }
        let twos = self.trailing_zeros();
        let odd = self >> twos;
        let mut power = Self::ONE;
        for place in (0..u64::BITS - exponent.leading_zeros()).rev() {
            power = power.try_mul(&power)?;
            if exponent >> place & 1 == 1 {
                power = power.try_mul(&odd)?;
            }
        }
        power.try_shl(twos * exponent)
    }
}

impl BigIntRef<'_> {
    /// A close lower bound on the logarithm of the magnitude. It only ever decides how soon an error is reported, so
    /// the host's last bits do not matter.
    pub(in crate::num) fn log2_at_least(self) -> f64 {
        let dropped = self.bit_len().saturating_sub(f64::MANTISSA_DIGITS.into());
        let leading = kernel::window(self.magnitude, 0, dropped as u32).max(1);
        ((leading as f64).log2() + dropped as f64) * (1.0 - 1e-12)
    }
}
