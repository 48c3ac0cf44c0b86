//! π and log 2. Each thread remembers the longest it has computed of each.

use std::cell::Cell;
use std::thread::LocalKey;

use super::series::{Term, rational_series};
use crate::num::BigInt;
use crate::num::enclosure::Ball;

/// A constant, and the bits that it was computed to.
type Memory = Cell<Option<(Ball, u64)>>;

thread_local! {
    static PI: Memory = const { Cell::new(None) };
    static LOG_OF_TWO: Memory = const { Cell::new(None) };
}

/// The Chudnovskys' series: 426880 √10005 / π = Σ (-1)ᵏ (6k)! (13591409 + 545140134k) / ((3k)! k!³ 640320³ᵏ).
pub fn pi(bits: u64) -> Option<Ball> {
    const FIRST: i64 = 13_591_409;
    remembered(&PI, bits, |bits| {
        // Each ratio is below 2^-47, and no weight reaches 2^64.
        let sum = sum_from(FIRST, (bits + 64) / 47, bits, |k| Term {
            weight: (FIRST + 545_140_134 * k).into(),
            numerator: BigInt::from(5 - 6 * k) * (2 * k - 1) * (6 * k - 1),
            denominator: BigInt::from(640_320_i64.pow(3) / 24) * k * k * k,
        })?;
        Ball::exact(10_005).square_root(bits)?.times(&Ball::exact(426_880), bits).over(&sum, bits)
    })
}

/// log 2 = 2 atanh(1/3) = (2/3) Σ 9⁻ᵏ / (2k + 1).
pub fn log_of_two(bits: u64) -> Option<Ball> {
    remembered(&LOG_OF_TWO, bits, |bits| {
        let term =
            |k: i64| Term { weight: BigInt::ONE, numerator: (2 * k - 1).into(), denominator: (18 * k + 9).into() };
        // Blocks of terms are exact, so the denominators of very many could pass the size limit.
        (bits <= 3 << 25).then(|| sum_from(1, bits / 3, bits, term))??.scaled(1).over(&Ball::exact(3), bits)
    })
}

/// `first` and the terms after it, where those after the first `count` total under 2^-`bits`.
fn sum_from(first: i64, count: u64, bits: u64, term: impl Fn(i64) -> Term) -> Option<Ball> {
    let (sum, denominator) = rational_series(count as i64, term);
    let [sum, denominator] = [sum + &denominator * first, denominator].map(|part| Ball::exact(part).shortened(bits));
    let left_out = Ball { middle: BigInt::ZERO, radius: BigInt::ONE, exponent: -(bits as i64) };
    Some(sum.over(&denominator, bits)?.plus(&left_out, bits))
}

fn remembered(memory: &'static LocalKey<Memory>, bits: u64, compute: impl FnOnce(u64) -> Option<Ball>) -> Option<Ball> {
    let known = memory.try_with(Cell::take).ok().flatten().filter(|&(_, known_bits)| known_bits >= bits);
    // A few spare bits absorb the error of the last steps, and serve the next request if it is only a little longer.
    let longer = bits + 64;
    let (constant, known_bits) = known.or_else(|| Some((compute(longer)?, longer - 8)))?;
    let wanted = constant.in_units(constant.top() - bits as i64);
    _ = memory.try_with(|memory| memory.set(Some((constant, known_bits))));
    Some(wanted)
}
