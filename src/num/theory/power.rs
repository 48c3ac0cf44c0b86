//! Integer powers of any number. The result is the exact power fitted once, but that power is built only for a
//! destination that holds all of it.

use crate::num::enclosure::{Dyadic, Ratio};
use crate::num::{BigInt, BigRat, Context, NumberError, NumberMut, NumberRef};

impl NumberMut<'_> {
    /// `a` to the power of an integer of either sign, fitted once. Anything to the zeroth is one, as in IEEE 754's `pown`.
    ///
    /// A power of a fraction is [`TooLarge`](NumberError::TooLarge) if it is 2,097,152 bits too long for a type that
    /// wraps.
    pub fn pow(self, a: NumberRef, count: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        let count = count.integer()?;
        if count.is_zero() {
            return self.fit_integer(&BigInt::ONE, cx);
        }
        let negative = a.is_sign_negative() && count.is_odd();
        let signed = |magnitude: BigInt| if negative { -magnitude } else { magnitude };
        if a.is_nan() || a.is_infinite() || a.is_zero() {
            // Only the sign and the parity of the count matter.
            let factor = BigInt::from(if a.is_sign_negative() == negative { 1 } else { -1 });
            let factor = NumberRef::BigInt(factor.view());
            return if count.is_negative() { self.div(factor, a, cx) } else { self.mul(factor, a, cx) };
        }

        let base = Ratio::of(a, cx).abs();
        let (base, count) = if count.is_negative() { (base.inverse(), -count) } else { (base, count) };
        let whole = base.dyadic().filter(|base| base.exponent >= 0);
        match (&self, whole) {
            (_, Some(base)) if base.is_unit() => self.fit_integer(&signed(BigInt::ONE), cx),
            (Self::Int(_, ty), Some(base)) => {
                let power = abridged_power(base, &count, ty.width().into());
                self.fit_integer(&signed(power), cx)
            }
            (Self::Fixed(_, ty), Some(base)) => {
                let power = abridged_power(base, &count, (i64::from(ty.width()) - i64::from(ty.scale())).max(1) as u64);
                self.fit_integer(&signed(power), cx)
            }
            (Self::BigInt(..), Some(_)) | (Self::Rat(_), _) => {
                let power = exact_power(base, &count)?;
                self.convert(NumberRef::Rat(if negative { -power } else { power }.view()), cx)
            }
            _ => {
                // Each squaring doubles the relative error. Few powers stay in range for more than 64 of them.
                let lost_bits = count.bit_len().min(64);
                let power =
                    |bits| Some(base.ball(bits + lost_bits)?.power(&count, bits + lost_bits)?.negated_if(negative));
                self.fit_enclosed(&power, &[a], cx)
            }
        }
    }
}

fn exact_power(base: Ratio, count: &BigInt) -> Result<BigRat, NumberError> {
    let Ratio { numerator: Dyadic { significand, exponent }, denominator } = base;
    let base =
        BigRat::new(significand.try_shl(exponent.max(0) as u64)?, denominator.try_shl((-exponent).max(0) as u64)?)?;
    base.pow(count.view().to_i64().ok_or(NumberError::TooLarge)?)
}

/// A power of a positive integer, [`abridged`].
fn abridged_power(base: &Dyadic, count: &BigInt, bits: u64) -> BigInt {
    let base = abridged(abridged(base.significand.clone(), bits) << bits.min(base.exponent as u64), bits);
    // Modulo 2^bits, the powers of an odd number repeat after 2^bits of them, and those of an even one are zero by then.
    let count = abridged(count.clone(), bits);
    (0..count.bit_len()).rev().fold(BigInt::ONE, |power, place| {
        let square = abridged(&power * &power, bits);
        if count.bit(place) { abridged(square * &base, bits) } else { square }
    })
}

/// The low `bits` bits, under a single one if there were any more. That wraps, saturates and traps as the whole does.
fn abridged(natural: BigInt, bits: u64) -> BigInt {
    if natural.bit_len() <= bits {
        return natural;
    }
    let marker = BigInt::ONE << bits;
    (natural & (&marker - 1)) + marker
}
