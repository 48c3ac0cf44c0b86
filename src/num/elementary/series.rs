//! Two ways to sum a series in which each term is a small fraction times the one before.

use std::ops::Range;

use crate::num::BigInt;
use crate::num::enclosure::Ball;

/// 1 + r₁x + r₁r₂x² + …, where |x| ≤ 1/2 and `ratio(k)` is rₖ ≤ 1, as a numerator and a denominator.
///
/// This is Horner's rule in blocks (Smith, "Efficient multiple-precision evaluation of elementary functions", 1989).
/// Within a block the powers of x come from a table, so that `n` terms take only 2√n long products.
pub fn power_series(x: &Ball, bits: u64, ratio: impl Fn(i64) -> (i64, i64)) -> Ball {
    debug_assert!(x.top() < 0);
    let (mut terms, mut gained_bits) = (0, 0);
    let bits_per_power = x.top().unsigned_abs();
    while gained_bits < bits {
        terms += 1;
        let (numerator, denominator) = ratio(terms);
        gained_bits += bits_per_power + u64::from((denominator / numerator).ilog2());
    }

    let Ball { middle: x, radius, exponent } = x.in_units(-(bits as i64));
    // At the greatest precisions the table is cut short, to a quarter of a gigabyte.
    let block = terms.isqrt().min((1 << 31) / bits as i64);
    let powers = std::iter::successors(Some(BigInt::ONE << bits), |power| Some((power * &x) >> bits));
    let powers: Vec<_> = powers.take(block as usize + 1).collect();
    let mut sum = BigInt::ZERO;
    for term in (0..terms).rev() {
        let (numerator, denominator) = ratio(term + 1);
        sum = if numerator == 1 { sum } else { sum * numerator } / denominator;
        if (term + 1) % block == 0 {
            sum = (sum * &powers[block as usize]) >> bits;
        }
        sum += &powers[(term % block) as usize];
    }

    // In last places: a power is off by under 2, and the sum stays under 2 in value. So a step adds at most 1 for its
    // quotient, 5 for its product and 2 for its power, and never magnifies the error so far. The terms left out total
    // under 2, and the series has a slope of at most 4.
    Ball { middle: sum, radius: radius * 4 + (8 * terms + 2), exponent }
}

/// Term `k` of a series is `weight` times the product of `numerator / denominator` over terms 1 to `k`.
pub struct Term {
    pub weight: BigInt,
    pub numerator: BigInt,
    pub denominator: BigInt,
}

/// The exact sum of terms 1 to `count`, as a numerator and a denominator, by binary splitting (Haible and Papanikolaou,
/// "Fast multiprecision evaluation of series of rational numbers", 1998).
pub fn rational_series(count: i64, term: impl Fn(i64) -> Term) -> (BigInt, BigInt) {
    let Run { sum, denominator, .. } = Run::of(1..count + 1, &term);
    (sum, denominator)
}

/// Consecutive terms, as if they came first: their ratios' product and their sum, over one denominator.
struct Run {
    numerator: BigInt,
    sum: BigInt,
    denominator: BigInt,
}

impl Run {
    fn of(Range { start, end }: Range<i64>, term: &impl Fn(i64) -> Term) -> Self {
        if end - start == 1 {
            let Term { weight, numerator, denominator } = term(start);
            return Self { sum: weight * &numerator, numerator, denominator };
        }
        let middle = start.midpoint(end);
        let (first, second) = (Self::of(start..middle, term), Self::of(middle..end, term));
        Self {
            sum: first.sum * &second.denominator + &first.numerator * second.sum,
            numerator: first.numerator * second.numerator,
            denominator: first.denominator * second.denominator,
        }
    }
}
