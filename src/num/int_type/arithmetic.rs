//! Arithmetic under the one rule. Sums work in two's complement; the rest works on magnitudes, and restores the sign.

use super::{Beyond, IntType};
use crate::num::{DivisionByZero, IntRef, NegativeRoot, Overflow, Rounding, Scratch, Tail, kernel};

const ZERO: IntRef = IntRef { limbs: &[0], signed: false };

/// Compiles `$body` twice. In the first copy every length is known to be one, and the loops melt away.
macro_rules! with_one_limb_copy {
    ($out:ident, $a:ident, $b:ident => $body:expr) => {
        if let (1, &[a_limb], &[b_limb]) = ($out.len(), $a.limbs, $b.limbs) {
            let $out = &mut $out[..1];
            let ($a, $b) = (IntRef { limbs: &[a_limb], ..$a }, IntRef { limbs: &[b_limb], ..$b });
            $body
        } else {
            $body
        }
    };
}

impl IntType {
    /// `a + b`.
    pub fn add(self, out: &mut [u64], a: IntRef, b: IntRef, _scratch: &mut Scratch) -> bool {
        with_one_limb_copy!(out, a, b => self.sum(out, a, b, kernel::add, u64::carrying_add))
    }

    /// `a - b`.
    pub fn sub(self, out: &mut [u64], a: IntRef, b: IntRef, _scratch: &mut Scratch) -> bool {
        with_one_limb_copy!(out, a, b => self.sum(out, a, b, kernel::subtract, u64::borrowing_sub))
    }

    /// `-a`.
    pub fn neg(self, out: &mut [u64], a: IntRef, scratch: &mut Scratch) -> bool {
        self.sub(out, ZERO, a, scratch)
    }

    /// `|a|`.
    pub fn abs(self, out: &mut [u64], a: IntRef, scratch: &mut Scratch) -> bool {
        if a.is_negative() { self.neg(out, a, scratch) } else { self.convert(out, a) }
    }

    /// `a * b`.
    #[inline]
    pub fn mul(self, out: &mut [u64], a: IntRef, b: IntRef, scratch: &mut Scratch) -> bool {
        // The low limbs of a product depend only on those of its factors, whatever their signs.
        let shortest = a.limbs.len().min(b.limbs.len()).min(kernel::SHORT_PRODUCT_LIMBS);
        if self.overflow == Overflow::Wrap && out.len() <= shortest {
            kernel::multiply_short(out, a.limbs, b.limbs);
            self.wrap(out);
            return false;
        }
        self.multiply_magnitudes(out, a, b, scratch)
    }

    /// `a / b`, rounded by the type's mode.
    pub fn div(self, out: &mut [u64], a: IntRef, b: IntRef, scratch: &mut Scratch) -> Result<bool, DivisionByZero> {
        with_one_limb_copy!(out, a, b => {
            let plain = self.rounding == Rounding::TowardZero && !a.is_negative() && !b.is_negative();
            if plain && a.limbs.len() <= out.len() {
                // With no sign to restore and nothing to round, the quotient can go straight to its place.
                let (dividend, divisor) = (kernel::trim(a.limbs), nonzero(kernel::trim(b.limbs))?);
                let [work] = scratch.buffers([kernel::divide_scratch(dividend.len(), divisor.len())]);
                kernel::divide(out, dividend, divisor, work);
                return Ok(self.fit_low_magnitude(out, false, false));
            }
            let Division { quotient, negative, increments, .. } = self.divide(a, b, scratch)?;
            if increments {
                kernel::increment(quotient);
            }
            Ok(self.fit_magnitude(out, negative, quotient))
        })
    }

    /// `a - b * q`, where `q` is the quotient, rounded by the type's mode but not fitted.
    pub fn rem(self, out: &mut [u64], a: IntRef, b: IntRef, scratch: &mut Scratch) -> Result<bool, DivisionByZero> {
        with_one_limb_copy!(out, a, b => {
            let Division { remainder, divisor, increments, .. } = self.divide(a, b, scratch)?;
            if increments {
                kernel::complement_remainder(remainder, divisor);
            }
            Ok(self.fit_magnitude(out, a.is_negative() != increments, remainder))
        })
    }

    /// The greatest common divisor of the magnitudes; zero if both are.
    pub fn gcd(self, out: &mut [u64], a: IntRef, b: IntRef, scratch: &mut Scratch) -> bool {
        let (a_len, b_len) = (a.limbs.len(), b.limbs.len());
        let [a_spare, b_spare, work] = scratch.buffers([a_len, b_len, kernel::gcd_scratch(a_len.max(b_len))]);
        self.fit_magnitude(out, false, kernel::gcd(a.magnitude(a_spare), b.magnitude(b_spare), work))
    }

    /// The square root, rounded by the type's mode.
    pub fn sqrt(self, out: &mut [u64], a: IntRef, scratch: &mut Scratch) -> Result<bool, NegativeRoot> {
        if a.is_negative() {
            return Err(NegativeRoot);
        }
        let a = kernel::trim(a.limbs);
        let [root, work] = scratch.buffers([kernel::root_len(a.len()), kernel::square_root_scratch(a.len())]);
        let remainder = kernel::square_root(root, a, work);
        // (root + ½)² = root² + root + ¼, so there are no ties, and a remainder equal to the root is below half.
        let against_half = kernel::compare(remainder, root, 0).then(std::cmp::Ordering::Less);
        if self.rounding.increments(Tail::new(kernel::is_zero(remainder), against_half), false, root[0] & 1 == 1) {
            kernel::increment(root);
        }
        Ok(self.fit_magnitude(out, false, root))
    }

    /// A sum or a difference: `chain` runs over the limbs that all three have, and `step` over the others.
    #[inline(always)]
    fn sum(
        self,
        out: &mut [u64],
        a: IntRef,
        b: IntRef,
        chain: impl Fn(&mut [u64], &[u64], &[u64]) -> bool,
        step: impl Fn(u64, u64, bool) -> (u64, bool),
    ) -> bool {
        let length = out.len();
        let shared = length.min(a.limbs.len()).min(b.limbs.len());
        let mut carry = chain(&mut out[..shared], a.limbs, b.limbs);
        let mut next = |index| {
            let limb;
            (limb, carry) = step(a.limb(index), b.limb(index), carry);
            limb
        };
        (shared..length).for_each(|index| out[index] = next(index));
        self.fit(out, || {
            // One limb past the longer operand holds the exact result's sign.
            let last = length.max(a.limbs.len()).max(b.limbs.len());
            let (any, all) = (length..last).map(&mut next).fold((0, !0), |(any, all), limb| (any | limb, all & limb));
            let top = next(last);
            let negative = top.cast_signed() < 0;
            Beyond { negative, significant: if negative { all & top != !0 } else { any | top != 0 } }
        })
    }

    fn multiply_magnitudes(self, out: &mut [u64], a: IntRef, b: IntRef, scratch: &mut Scratch) -> bool {
        let negative = a.is_negative() != b.is_negative();
        if let (&[a_limb], &[b_limb]) = (a.limbs, b.limbs) {
            let magnitude = |limb: u64, fill: u64| (limb ^ fill).wrapping_sub(fill);
            let (low, high) = magnitude(a_limb, a.fill()).carrying_mul(magnitude(b_limb, b.fill()), 0);
            return self.fit_magnitude(out, negative, &[low, high]);
        }
        let longer = out.len() + 1;
        let [a_spare, b_spare, product, work] =
            scratch.buffers([a.limbs.len(), b.limbs.len(), longer, kernel::multiply_scratch(longer)]);
        let (a, b) = (a.magnitude(a_spare), b.magnitude(b_spare));
        // A product is as long as its factors together, or a limb shorter. Only at this one length must we look.
        let most = if a.is_empty() || b.is_empty() { 0 } else { a.len() + b.len() };
        if most == longer && self.overflow != Overflow::Wrap {
            kernel::multiply(product, a, b, work);
            return self.fit_magnitude(out, negative, product);
        }
        kernel::multiply(out, a, b, work);
        self.fit_low_magnitude(out, negative, most >= longer)
    }

    #[inline(always)]
    fn divide<'s>(
        self,
        a: IntRef<'s>,
        b: IntRef<'s>,
        scratch: &'s mut Scratch,
    ) -> Result<Division<'s>, DivisionByZero> {
        let (a_len, b_len) = (a.limbs.len(), b.limbs.len());
        let [a_spare, b_spare, quotient, work] =
            scratch.buffers([a_len, b_len, a_len, kernel::divide_scratch(a_len, b_len)]);
        let (dividend, divisor) = (a.magnitude(a_spare), nonzero(b.magnitude(b_spare))?);
        // Rounding up may need one limb more than truncating does, but never more than the dividend has.
        let quotient = &mut quotient[..a_len.min(dividend.len().saturating_sub(divisor.len()) + 2)];
        let remainder = kernel::divide(quotient, dividend, divisor, work);
        let negative = a.is_negative() != b.is_negative();
        let increments = self.rounding != Rounding::TowardZero && {
            let tail = Tail::new(kernel::is_zero(remainder), kernel::compare_with_half(remainder, divisor));
            self.rounding.increments(tail, negative, quotient[0] & 1 == 1)
        };
        Ok(Division { quotient, remainder, divisor, negative, increments })
    }
}

#[inline]
fn nonzero(trimmed: &[u64]) -> Result<&[u64], DivisionByZero> {
    if trimmed.is_empty() { Err(DivisionByZero) } else { Ok(trimmed) }
}

/// A truncating division of magnitudes, and the decision on how to round it.
struct Division<'s> {
    quotient: &'s mut [u64],
    remainder: &'s mut [u64],
    divisor: &'s [u64],
    negative: bool,
    increments: bool,
}
