//! Long division: Knuth's Algorithm D (TAOCP 4.3.1), with each quotient limb found by a reciprocal as in Möller and
//! Granlund, "Improved division by invariant integers" (2011).
//!
//! Both rely on a *normalised* divisor, whose top bit is set. The operands are shifted left until it is, which leaves
//! the quotient as it was, and the remainder is shifted back.

use std::cmp::Ordering;

use super::{
    add_assign, assign, carve, clear, funnel_left, join, limb, negate, shift_left_bits, shift_right_in_place, split,
    subtract_assign, subtract_product,
};

#[inline]
pub fn divide_scratch(dividend_len: usize, divisor_len: usize) -> usize {
    dividend_len + divisor_len
}

/// `quotient = dividend / divisor`. Returns the remainder, in as many limbs of `scratch` as the divisor has.
///
/// The divisor is trimmed and not zero. `quotient` has at least `dividend.len() + 1 - divisor.len()` limbs, and any
/// more are zeroed.
#[inline(always)]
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
            clear(quotient);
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
    // With a short divisor, setting up the inner loops costs more than running them. In these copies they unroll.
    match divisor.len() {
        2 => divide_by_steps(quotient, dividend, &divisor[..2], scratch),
        3 => divide_by_steps(quotient, dividend, &divisor[..3], scratch),
        4 => divide_by_steps(quotient, dividend, &divisor[..4], scratch),
        _ => divide_by_steps(quotient, dividend, divisor, scratch),
    }
}

#[inline(always)]
fn divide_by_steps(quotient: &mut [u64], dividend: &[u64], divisor: &[u64], scratch: &mut [u64]) {
    let [lower @ .., low, high] = divisor else { unreachable!("the divisor has two limbs or more") };
    let shift = high.leading_zeros();
    let third = lower.last().copied().unwrap_or(0);
    let leading = PairDivisor::new(join(funnel_left(*high, *low, shift), funnel_left(*low, third, shift)));

    let [remainder, normalised] = carve(scratch, [dividend.len(), lower.len()]);
    let highest = shift_left_bits(remainder, dividend, shift);
    shift_left_bits(normalised, lower, shift);

    // The leading two limbs of the running remainder decide each digit, and stay in registers from one to the next.
    let mut top = join(highest, remainder[dividend.len() - 1]);
    let (quotient, above) = quotient.split_at_mut(dividend.len() + 1 - divisor.len());
    clear(above);
    for (place, digit) in quotient.iter_mut().enumerate().rev() {
        (*digit, top) = reduce(top, &mut remainder[place..place + lower.len() + 1], leading, normalised);
    }
    (remainder[lower.len() + 1], remainder[lower.len()]) = split(top);
    shift_right_in_place(&mut remainder[..divisor.len()], shift);
}

/// One step of long division: `top:window` over `leading:lower`, whose quotient fits a limb. Returns that digit and the
/// top two limbs of the remainder, and leaves the others at the start of `window`.
#[inline(always)]
fn reduce(top: u128, window: &mut [u64], leading: PairDivisor, lower: &[u64]) -> (u64, u128) {
    let (next, window) = (window[lower.len()], &mut window[..lower.len()]);
    if top == leading.divisor {
        // The estimate would not fit a limb, and then the greatest limb is exactly right. Taking B - 1 times the
        // leading limbs from B times them leaves them once.
        std::hint::cold_path();
        let borrow = subtract_product(window, lower, u64::MAX);
        return (u64::MAX, top.wrapping_add(next.into()).wrapping_sub(borrow.into()));
    }
    let (digit, rest) = leading.divide(top, next);
    let (rest, overshot) = rest.overflowing_sub(subtract_product(window, lower, digit).into());
    if overshot {
        std::hint::cold_path();
        let carry = add_assign(window, lower);
        return (digit - 1, rest.wrapping_add(leading.divisor).wrapping_add(carry.into()));
    }
    (digit, rest)
}

/// `remainder = divisor - remainder`: what is left over when the quotient is one greater.
#[inline]
pub fn complement_remainder(remainder: &mut [u64], divisor: &[u64]) {
    subtract_assign(remainder, divisor);
    negate(remainder);
}

/// The quotient and remainder of the four limbs `high:low` by a divisor that exceeds `high` and has its top bit set.
#[inline]
pub fn divide_by_pair(high: u128, low: u128, divisor: u128) -> (u128, u128) {
    let (divisor, (third, fourth)) = (PairDivisor::new(divisor), split(low));
    let (upper, rest) = divisor.divide(high, third);
    let (lower, rest) = divisor.divide(rest, fourth);
    (join(upper, lower), rest)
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
    #[inline(always)]
    fn new(divisor: u128) -> Self {
        // Start from the reciprocal of the high limb, which is never too low, and follow what it leaves of B³ - 1 as
        // the two parts of the low limb's product are taken. Each part can overdraw that by two divisors at most.
        let (high, low) = split(divisor);
        let mut reciprocal = reciprocal(high);
        let (spent, overdrawn) = high.wrapping_mul(reciprocal).overflowing_add(low);
        let twice = overdrawn & (spent >= high);
        let refund = |due: bool| high & u64::from(due).wrapping_neg();
        let spent = spent.wrapping_sub(refund(overdrawn)).wrapping_sub(refund(twice));
        reciprocal -= u64::from(overdrawn) + u64::from(twice);

        let (spent, overdrawn) = (u128::from(reciprocal) * u128::from(low)).overflowing_add(join(spent, 0));
        reciprocal -= u64::from(overdrawn) + u64::from(overdrawn & (spent >= divisor));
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
