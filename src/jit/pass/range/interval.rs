//! Intervals of signed words, and what operations do to them.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::IntCC;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const ALL: Self = Self { low: i64::MIN, high: i64::MAX };
    pub const EMPTY: Self = Self { low: i64::MAX, high: i64::MIN };

    pub fn new(low: i64, high: i64) -> Self {
        if low <= high { Self { low, high } } else { Self::EMPTY }
    }

    pub fn only(value: i64) -> Self {
        Self::new(value, value)
    }

    pub fn of_width(bits: u32, signed: bool) -> Self {
        match bits {
            64.. => Self::ALL,
            _ if signed => Self::new(-1 << (bits - 1), !(-1 << (bits - 1))),
            _ => Self::new(0, !(-1 << bits)),
        }
    }

    /// What holds all these values once they have wrapped.
    fn spanning<const N: usize>(values: [i128; N]) -> Self {
        let ranges = values.into_iter().map(|value| value.try_into().map_or(Self::ALL, Self::only));
        ranges.fold(Self::EMPTY, Self::union)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, other: Self) -> bool {
        self.low >= other.low && self.high <= other.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// Whether adding to it cannot wrap.
    pub fn has_room_for(self, addend: i64) -> bool {
        self.low.checked_add(addend).and(self.high.checked_add(addend)).is_some()
    }

    /// What is left of it, given that it compares so with some value of `other`.
    pub fn given(self, code: IntCC, other: Self) -> Self {
        let (min, max) = (i64::MIN, i64::MAX);
        let is_natural = self.low >= 0 && other.low >= 0;
        self.intersection(match code {
            IntCC::Equal => other,
            IntCC::NotEqual if other.single() == Some(self.low) => Self::new(self.low.saturating_add(1), max),
            IntCC::NotEqual if other.single() == Some(self.high) => Self::new(min, self.high.saturating_sub(1)),
            IntCC::SignedLessThan => Self::new(min, other.high.saturating_sub(1)),
            IntCC::SignedLessThanOrEqual => Self::new(min, other.high),
            IntCC::SignedGreaterThan => Self::new(other.low.saturating_add(1), max),
            IntCC::SignedGreaterThanOrEqual => Self::new(other.low, max),
            IntCC::UnsignedLessThan if other.low >= 0 => Self::new(0, other.high.saturating_sub(1)),
            IntCC::UnsignedLessThanOrEqual if other.low >= 0 => Self::new(0, other.high),
            IntCC::UnsignedGreaterThan if is_natural => Self::new(other.low.saturating_add(1), max),
            IntCC::UnsignedGreaterThanOrEqual if is_natural => Self::new(other.low, max),
            _ => Self::ALL,
        })
    }

    /// The range of the narrowest integer type that holds it.
    fn rounded_out(self) -> Self {
        let ones = (u64::MAX >> 1 >> (self.high.max(!self.low).max(0).leading_zeros() - 1)) as i64;
        Self::new(if self.low < 0 { !ones } else { 0 }, ones)
    }

    pub fn after(opcode: Opcode, a: Self, b: Self) -> Self {
        use Opcode::*;
        let corners = |b: Self, operation: fn(i128, i128) -> i128| {
            let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
            Self::spanning(pairs.map(|(a, b)| operation(a.into(), b.into())))
        };
        let counts = if b.is_within(Self::new(0, 63)) { b } else { Self::new(0, 63) };
        let (both_natural, least_natural) =
            (a.low >= 0 && b.low >= 0, [a, b].into_iter().filter(|it| it.low >= 0).map(|it| it.high).min());
        match opcode {
            _ if a.is_empty() || b.is_empty() => Self::EMPTY,
            Iadd => corners(b, |a, b| a + b),
            Isub => corners(b, |a, b| a - b),
            Imul => corners(b, |a, b| a * b),
            Ishl => corners(counts, |a, count| a << count),
            Ushr if a.low < 0 && counts.low > 0 => Self::of_width(64 - counts.low as u32, false),
            Ushr if a.low < 0 => Self::ALL,
            Sshr | Ushr => corners(counts, |a, count| a >> count),
            Umin | Umax | Udiv if both_natural => match opcode {
                Umin => corners(b, i128::min),
                Umax => corners(b, i128::max),
                _ => Self::new(a.low / b.high.max(1), a.high / b.low.max(1)),
            },
            Smin => corners(b, i128::min),
            Smax => corners(b, i128::max),
            Sdiv if b.low > 0 => corners(b, |a, b| a / b),
            Urem if b.low >= 0 => Self::new(0, b.high.max(1) - 1),
            Band | Umin if let Some(high) = least_natural => Self::new(0, high),
            Band | Bor | Bxor => a.union(b).rounded_out(),
            _ => Self::ALL,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    /// A range and one of its values, both near a power of two as often as not.
    fn sample(rng: &mut Rng) -> (Range, i64) {
        let mut values = [0; 3].map(|_| match rng.u32(..3) {
            0 => rng.i64(-3..70),
            1 => (rng.i64(-1..=1) << rng.u32(..64)).wrapping_add(rng.i64(-2..=2)),
            _ => rng.i64(..) >> rng.u32(..64),
        });
        values.sort();
        (Range::new(values[0], values[2]), values[rng.usize(..3)])
    }

    #[test]
    fn results_lie_in_their_ranges() {
        use Opcode::*;
        let rng = &mut Rng::with_seed(1);
        for _ in 0..100_000 {
            let ((a_range, a), (b_range, b)) = (sample(rng), sample(rng));
            let (x, y) = (a as u64, b as u64);
            for (opcode, result) in [
                (Iadd, Some(a.wrapping_add(b))),
                (Isub, Some(a.wrapping_sub(b))),
                (Imul, Some(a.wrapping_mul(b))),
                (Ishl, Some(a.wrapping_shl(b as u32))),
                (Sshr, Some(a.wrapping_shr(b as u32))),
                (Ushr, Some(x.wrapping_shr(b as u32) as i64)),
                (Smin, Some(a.min(b))),
                (Smax, Some(a.max(b))),
                (Umin, Some(x.min(y) as i64)),
                (Umax, Some(x.max(y) as i64)),
                (Sdiv, a.checked_div(b)),
                (Udiv, x.checked_div(y).map(|it| it as i64)),
                (Urem, x.checked_rem(y).map(|it| it as i64)),
                (Band, Some(a & b)),
                (Bor, Some(a | b)),
                (Bxor, Some(a ^ b)),
            ] {
                let range = Range::after(opcode, a_range, b_range);
                let is_inside = result.is_none_or(|it| Range::only(it).is_within(range));
                assert!(is_inside, "{opcode} of {a} in {a_range:?} and {b} in {b_range:?} is not in {range:?}");
            }
            let truths = [a == b, a != b, a < b, a >= b, a > b, a <= b, x < y, x >= y, x > y, x <= y];
            for (&code, _) in IntCC::all().iter().zip(truths).filter(|&(_, holds)| holds) {
                assert!(
                    Range::only(a).is_within(a_range.given(code, b_range)),
                    "{a} {code} {b}: {a_range:?} {b_range:?}"
                );
            }
        }
    }
}
