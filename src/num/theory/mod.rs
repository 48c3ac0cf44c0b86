//! Number theory, on integers of fixed width and big ones alike. Nothing overflows on the way: only the result is fitted.

mod power;
mod prime;
#[cfg(test)]
mod tests;

use super::owned::with_scratch;
use super::{BigInt, Context, IntRef, NumberError, NumberMut, NumberRef, kernel};

impl NumberRef<'_> {
    /// Whether this is an integer that passes the test of [`BigInt::is_probably_prime`].
    pub fn is_probably_prime(self, _cx: &mut Context) -> bool {
        self.integer().is_ok_and(|integer| integer.is_probably_prime())
    }

    /// The value of an operand whose type is an integer.
    fn integer(self) -> Result<BigInt, NumberError> {
        match self {
            Self::Int(int) => Ok(int.into()),
            Self::BigInt(int) => Ok(int.into()),
            _ => Err(NumberError::NotInteger),
        }
    }
}

/// The operands here are of integer types. The sign of a modulus is ignored, and a residue is never negative.
impl NumberMut<'_> {
    /// The greatest common divisor, which is never negative. That of zero and zero is zero.
    pub fn gcd(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        match (self, a, b) {
            (Self::Int(out, ty), NumberRef::Int(a), NumberRef::Int(b)) => {
                if ty.gcd(out, a, b, &mut cx.scratch) {
                    Err(NumberError::Overflow)
                } else {
                    Ok(())
                }
            }
            (destination, ..) => destination.fit_integer(&a.integer()?.gcd(&b.integer()?), cx),
        }
    }

    /// `a * b` modulo `modulus`. With operands of fixed width, repeating it allocates nothing.
    pub fn mul_mod(self, a: NumberRef, b: NumberRef, modulus: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        match (a, b, modulus) {
            (NumberRef::Int(a), NumberRef::Int(b), NumberRef::Int(modulus)) => {
                self.mul_mod_in_kernel(a, b, modulus, cx)
            }
            _ => self.fit_integer(&a.integer()?.mul_mod(&b.integer()?, &modulus.integer()?)?, cx),
        }
    }

    /// `a` to a power, modulo `modulus`. A negative power is one of the inverse.
    pub fn pow_mod(
        self,
        a: NumberRef,
        exponent: NumberRef,
        modulus: NumberRef,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        self.fit_integer(&a.integer()?.pow_mod(&exponent.integer()?, &modulus.integer()?)?, cx)
    }

    /// The number whose product with `a` is one, modulo `modulus`.
    pub fn inv_mod(self, a: NumberRef, modulus: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.fit_integer(&a.integer()?.inv_mod(&modulus.integer()?)?, cx)
    }

    fn mul_mod_in_kernel(self, a: IntRef, b: IntRef, modulus: IntRef, cx: &mut Context) -> Result<(), NumberError> {
        if modulus.is_zero() {
            return Err(NumberError::ZeroModulus);
        }
        let [a_len, b_len, modulus_len] = [a, b, modulus].map(|operand| operand.limbs.len());
        let length = a_len + b_len;
        let work_len = kernel::multiply_scratch(length).max(kernel::divide_scratch(length, modulus_len));
        // The thread's memory holds the residue, since the context is needed to fit it.
        with_scratch(|scratch| {
            let [a_spare, b_spare, modulus_spare, product, quotient, work] =
                scratch.buffers([a_len, b_len, modulus_len, length, length, work_len]);
            let modulus = modulus.magnitude(modulus_spare);
            kernel::multiply(product, a.magnitude(a_spare), b.magnitude(b_spare), work);
            let residue = kernel::divide(quotient, kernel::trim(product), modulus, work);
            if a.is_negative() != b.is_negative() && !kernel::is_zero(residue) {
                kernel::complement_remainder(residue, modulus);
            }
            self.convert(NumberRef::Int(IntRef { limbs: residue, signed: false }), cx)
        })
    }
}
