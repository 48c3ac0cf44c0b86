//! Long division: Knuth's Algorithm D (TAOCP 4.3.1), with each quotient limb found by a reciprocal as in Möller and
//! Granlund, "Improved division by invariant integers" (2011).
//!
//! Both rely on a *normalised* divisor, whose top bit is set. The operands are shifted left until it is, which leaves
//! the quotient as it was, and the remainder is shifted back.

use std::cmp::Ordering;

use super::{
    add_assign, assign, carve, funnel_left, join, limb, shift_left, shift_right_in_place, split, subtract_assign,
    subtract_product,
};

#[inline]
pub fn divide_scratch(dividend_len: usize, divisor_len: usize) -> usize {
    dividend_len + 1 + divisor_len
}

/// `quotient = dividend / divisor`. Returns the remainder, in as many limbs of `scratch` as the divisor has.
///
/// The divisor is trimmed and not zero. `quotient` has at least `dividend.len() + 1 - divisor.len()` limbs.
#[inline]
pub fn divide<'s>(quotient: &mut [u64], dividend: &[u64], divisor: &[u64], scratch: &'s mut [u64]) -> &'s mut [u64] {
    match (dividend, divisor) {
        (&[dividend], &[divisor]) => {
            assign(quotient, &[dividend / divisor], 0);
            scratch[0] = dividend % divisor;
        }
        (_, &[divisor]) => {
            assign(quotient, dividend, 0);
            scratch[0] = LimbDivisor::new(divisor).divide_in_place(&mut quotient[..dividend.len()]);
        }
        _ if dividend.len() < divisor.len() => {
            quotient.fill(0);
            assign(&mut scratch[..divisor.len()], dividend, 0);
        }
        _ => long_division(quotient, dividend, divisor, scratch),
    }
    &mut scratch[..divisor.len()]
}

/// Compares `remainder` with half of `divisor`, which is as long.
#[inline]
pub fn compare_with_half(remainder: &[u64], divisor: &[u64]) -> Ordering {
    let doubled = |index: usize| funnel_left(limb(remainder, index, 0), limb(remainder, index.wrapping_sub(1), 0), 1);
    (0..=divisor.len()).rev().map(doubled).cmp((0..=divisor.len()).rev().map(|index| limb(divisor, index, 0)))
}

/// Leaves the remainder at the start of `scratch`.
fn long_division(quotient: &mut [u64], dividend: &[u64], divisor: &[u64], scratch: &mut [u64]) {
    let length = divisor.len();
    let shift = divisor[length - 1].leading_zeros();
    let [remainder, normalised] = carve(scratch, [dividend.len() + 1, length]);
    shift_left(remainder, dividend, shift.into());
    shift_left(normalised, divisor, shift.into());
    let leading = PairDivisor::new(join(normalised[length - 1], normalised[length - 2]));

    let (quotient, above) = quotient.split_at_mut(remainder.len() - length);
    above.fill(0);
    for (place, digit) in quotient.iter_mut().enumerate().rev() {
        *digit = reduce(&mut remainder[place..=place + length], normalised, leading);
    }
    shift_right_in_place(&mut remainder[..length], shift);
}

/// One step of long division. `window` is a limb longer than `divisor`, and less than B times it. Returns their
/// quotient, and leaves their remainder under the window's top limb.
#[inline]
fn reduce(window: &mut [u64], divisor: &[u64], leading: PairDivisor) -> u64 {
    let [lower @ .., low, middle, high] = window else { unreachable!("the divisor has two limbs or more") };
    let top = join(*high, *middle);
    if top == leading.divisor {
        // The estimate would not fit a limb, and then the greatest limb is exactly right.
        std::hint::cold_path();
        subtract_product(window, divisor, u64::MAX);
        return u64::MAX;
    }
    let (digit, rest) = leading.divide(top, *low);
    let (rest, overshot) = rest.overflowing_sub(subtract_product(lower, divisor, digit).into());
    (*middle, *low) = split(rest);
    if overshot {
        std::hint::cold_path();
        add_assign(&mut window[..divisor.len()], divisor);
        return digit - 1;
    }
    digit
}

/// `remainder = divisor - remainder`: what is left over when the quotient is one greater.
#[inline]
pub fn complement_remainder(remainder: &mut [u64], divisor: &[u64]) {
    subtract_assign(remainder, divisor);
    super::negate(remainder);
}

/// ⌊(B² - 1) / `normalised`⌋ - B.
#[inline]
fn reciprocal(normalised: u64) -> u64 {
    (join(!normalised, u64::MAX) / u128::from(normalised)) as u64
}

/// A one-limb divisor, ready to divide by multiplying.
#[derive(Clone, Copy)]
pub struct LimbDivisor {
    normalised: u64,
    shift: u32,
    reciprocal: u64,
}

impl LimbDivisor {
    #[inline]
    pub fn new(divisor: u64) -> Self {
        let shift = divisor.leading_zeros();
        Self { normalised: divisor << shift, shift, reciprocal: reciprocal(divisor << shift) }
    }

    /// `limbs /= self`. Returns the remainder.
    #[inline]
    pub fn divide_in_place(self, limbs: &mut [u64]) -> u64 {
        let mut remainder = funnel_left(0, limbs.last().copied().unwrap_or(0), self.shift);
        for index in (0..limbs.len()).rev() {
            let next = funnel_left(limbs[index], limb(limbs, index.wrapping_sub(1), 0), self.shift);
            (limbs[index], remainder) = self.divide(remainder, next);
        }
        remainder >> self.shift
    }

    /// The quotient and remainder of `high:low` by the normalised divisor, which exceeds `high`.
    #[inline]
    fn divide(self, high: u64, low: u64) -> (u64, u64) {
        let (estimate, fraction) = split(u128::from(self.reciprocal) * u128::from(high) + join(high, low));
        let mut quotient = estimate.wrapping_add(1);
        let mut remainder = low.wrapping_sub(quotient.wrapping_mul(self.normalised));
        let overshot = remainder > fraction;
        quotient = quotient.wrapping_sub(overshot.into());
        remainder = std::hint::select_unpredictable(overshot, remainder.wrapping_add(self.normalised), remainder);
        if remainder >= self.normalised {
            std::hint::cold_path();
            return (quotient + 1, remainder - self.normalised);
        }
        (quotient, remainder)
    }
}

/// A normalised two-limb divisor, with ⌊(B³ - 1) / `divisor`⌋ - B.
#[derive(Clone, Copy)]
struct PairDivisor {
    divisor: u128,
    reciprocal: u64,
}

impl PairDivisor {
    #[inline]
    fn new(divisor: u128) -> Self {
        // This is itself a step of long division, of B³ - 1 - B * divisor. The high limb's reciprocal is an estimate
        // that is never low, and `excess` is how far its product with the divisor overshoots.
        let (high, low) = split(divisor);
        let mut reciprocal = reciprocal(high);
        let rest = !reciprocal.wrapping_mul(high);
        let (owed, carried) = (u128::from(reciprocal) * u128::from(low)).overflowing_add(join(low, 0));
        let (excess, borrowed) = owed.overflowing_sub(join(rest, u64::MAX));
        let mut excess = (i64::from(carried) - i64::from(borrowed), excess);
        for _ in 0..4 {
            reciprocal -= u64::from(excess > (0, 0));
            let (less, borrowed) = excess.1.overflowing_sub(divisor);
            excess = (excess.0 - i64::from(borrowed), less);
        }
        Self { divisor, reciprocal }
    }

    /// The quotient and remainder of the three limbs `top:low`, where `top` is less than the divisor.
    #[inline]
    fn divide(self, top: u128, low: u64) -> (u64, u128) {
        let (high, middle) = split(top);
        let (estimate, fraction) = split(u128::from(self.reciprocal) * u128::from(high) + top);
        let product = self.divisor.wrapping_mul(estimate.into());
        let mut remainder = join(middle, low).wrapping_sub(self.divisor).wrapping_sub(product);
        let overshot = split(remainder).0 >= fraction;
        let quotient = estimate.wrapping_add((!overshot).into());
        remainder = std::hint::select_unpredictable(overshot, remainder.wrapping_add(self.divisor), remainder);
        if remainder >= self.divisor {
            std::hint::cold_path();
            return (quotient + 1, remainder - self.divisor);
        }
        (quotient, remainder)
    }
}
