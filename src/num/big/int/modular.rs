//! Arithmetic modulo a number, whose sign is ignored. Every result is from zero up to the modulus's magnitude.

use super::BigInt;
use crate::num::NumberError;
use crate::num::big::dashu;

impl BigInt {
    /// `self` modulo `modulus`.
    pub fn modulo(&self, modulus: &Self) -> Result<Self, NumberError> {
        if modulus.is_zero() { Err(NumberError::ZeroModulus) } else { Ok(self.div_rem_euclid(modulus)?.1) }
    }

    /// `self * other` modulo `modulus`.
    pub fn mul_mod(&self, other: &Self, modulus: &Self) -> Result<Self, NumberError> {
        self.try_mul(other)?.modulo(modulus)
    }

    /// `self` to a power, modulo `modulus`. A negative power is one of the inverse.
    pub fn pow_mod(&self, exponent: &Self, modulus: &Self) -> Result<Self, NumberError> {
        let base = if exponent.negative { self.inv_mod(modulus) } else { self.modulo(modulus) }?;
        let mut power = Self::ZERO;
        if modulus.bit_len() > 1 {
            dashu::power_modulo(&mut power.magnitude, &base.magnitude, &exponent.magnitude, &modulus.magnitude);
        }
        Ok(power)
    }

    /// The number whose product with `self` is one, modulo `modulus`.
    pub fn inv_mod(&self, modulus: &Self) -> Result<Self, NumberError> {
        let (residue, mut inverse) = (self.modulo(modulus)?, Self::ZERO);
        let exists = modulus.bit_len() == 1
            || dashu::inverse_modulo(&mut inverse.magnitude, &residue.magnitude, &modulus.magnitude);
        if exists { Ok(inverse) } else { Err(NumberError::NoInverse) }
    }
}
