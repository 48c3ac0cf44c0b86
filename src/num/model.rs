//! Slow, obvious integers for the tests to compare with. They share no code with the kernel.

use std::cmp::Ordering;
use std::fmt::Debug;

use fastrand::Rng;

use super::{IntRef, IntType, Overflow, Rounding};

/// An integer that does not overflow in the tests that use it.
pub trait Exact: Clone + Ord + Debug {
    /// From two's complement bits, the least significant first. The last is the sign.
    fn from_bits(bits: impl Iterator<Item = bool>) -> Self;
    fn bit(&self, index: u32) -> bool;
    fn plus(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    fn times(&self, other: &Self) -> Self;
    /// The floor of the quotient by a positive number.
    fn floor(&self, divisor: &Self) -> Self;

    fn small(value: i8) -> Self {
        Self::from_bits((0..8).map(|index| value >> index & 1 == 1))
    }

    fn power_of_two(exponent: u32) -> Self {
        Self::from_bits((0..exponent + 2).map(|index| index == exponent))
    }

    fn of(value: IntRef) -> Self {
        let bits = value.limbs.iter().flat_map(|limb| (0..64).map(move |index| limb >> index & 1 == 1));
        Self::from_bits(bits.chain((!value.signed).then_some(false)))
    }

    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    fn magnitude(&self) -> Self {
        self.clone().max(self.negated())
    }

    fn rounded_quotient(&self, divisor: &Self, rounding: Rounding) -> Self {
        if *divisor < Self::small(0) {
            return self.negated().rounded_quotient(&divisor.negated(), rounding);
        }
        let floor = self.floor(divisor);
        let rest = self.minus(&floor.times(divisor));
        if rest == Self::small(0) { floor.clone() } else { floor.round(rest.plus(&rest).cmp(divisor), rounding) }
    }

    fn rounded_root(&self, root_bits: u32, rounding: Rounding) -> Self {
        let floor = (0..root_bits).rev().fold(Self::small(0), |root, index| {
            Some(root.plus(&Self::power_of_two(index))).filter(|next| next.times(next) <= *self).unwrap_or(root)
        });
        let twice_middle = floor.plus(&floor).plus(&Self::small(1));
        let against_middle = self.times(&Self::small(4)).cmp(&twice_middle.times(&twice_middle));
        if floor.times(&floor) == *self { floor } else { floor.round(against_middle, rounding) }
    }

    /// Rounds a number that lies strictly between `self` and the next integer.
    fn round(self, against_middle: Ordering, rounding: Rounding) -> Self {
        let positive = self >= Self::small(0);
        let nearest = |tie_up: bool| against_middle.is_gt() || (against_middle.is_eq() && tie_up);
        let up = match rounding {
            Rounding::TowardZero => !positive,
            Rounding::Down => false,
            Rounding::Up => true,
            Rounding::AwayFromZero => positive,
            Rounding::NearestEven | Rounding::Stochastic => nearest(self.bit(0)),
            Rounding::NearestAway => nearest(positive),
            Rounding::HalfUp => nearest(true),
            Rounding::HalfDown => nearest(false),
            Rounding::HalfZero => nearest(!positive),
            Rounding::ToOdd => !self.bit(0),
        };
        self.plus(&Self::small(up.into()))
    }

    fn gcd(&self, other: &Self) -> Self {
        let (mut a, mut b) = (self.magnitude(), other.magnitude());
        while b != Self::small(0) {
            (a, b) = (b.clone(), a.minus(&a.floor(&b).times(&b)));
        }
        a
    }

    /// The canonical limbs that stand for this in `ty`, and whether it traps.
    fn fitted(&self, ty: IntType) -> (Vec<u64>, bool) {
        let bound = Self::power_of_two(ty.width() - u32::from(ty.is_signed()));
        let min = if ty.is_signed() { bound.negated() } else { Self::small(0) };
        let clamped = self.clone().clamp(min, bound.minus(&Self::small(1)));
        let value = if ty.overflow() == Overflow::Sat { &clamped } else { self };
        (limbs_from_bits(ty, |index| value.bit(index)), ty.overflow() == Overflow::Trap && clamped != *self)
    }
}

impl Exact for i128 {
    fn from_bits(bits: impl Iterator<Item = bool>) -> Self {
        let (value, place, sign) = bits
            .fold((0, 1, 0), |(value, place, _), bit| (value + place * i128::from(bit), place * 2, i128::from(bit)));
        value - place * sign
    }

    fn bit(&self, index: u32) -> bool {
        self >> index.min(127) & 1 == 1
    }

    fn plus(&self, other: &Self) -> Self {
        self + other
    }

    fn negated(&self) -> Self {
        -self
    }

    fn times(&self, other: &Self) -> Self {
        self * other
    }

    fn floor(&self, divisor: &Self) -> Self {
        self.div_euclid(*divisor)
    }
}

/// Two's complement, a bit at a time, with exactly one sign bit at the end.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Bits(Vec<bool>);

impl Bits {
    fn len(&self) -> u32 {
        self.0.len() as u32
    }

    fn is_negative(&self) -> bool {
        self.bit(u32::MAX)
    }

    fn doubled_plus(&self, bit: bool) -> Self {
        Self::from_bits([bit].into_iter().chain(self.0.iter().copied()))
    }
}

impl Exact for Bits {
    fn from_bits(bits: impl Iterator<Item = bool>) -> Self {
        let mut bits: Vec<bool> = bits.collect();
        while matches!(bits[..], [.., below, sign] if below == sign) {
            bits.pop();
        }
        Self(bits)
    }

    fn bit(&self, index: u32) -> bool {
        self.0[index.min(self.len() - 1) as usize]
    }

    fn plus(&self, other: &Self) -> Self {
        let mut carry = false;
        Self::from_bits((0..self.len().max(other.len()) + 1).map(|index| {
            let sum = u8::from(self.bit(index)) + u8::from(other.bit(index)) + u8::from(carry);
            carry = sum >= 2;
            sum % 2 == 1
        }))
    }

    fn negated(&self) -> Self {
        Self::from_bits(self.0.iter().map(|bit| !bit)).plus(&Self::small(1))
    }

    fn times(&self, other: &Self) -> Self {
        let top = if self.is_negative() { other.negated() } else { Self::small(0) };
        self.0
            .iter()
            .rev()
            .skip(1)
            .fold(top, |sum, &bit| if bit { sum.doubled_plus(false).plus(other) } else { sum.doubled_plus(false) })
    }

    fn floor(&self, divisor: &Self) -> Self {
        let minus_divisor = divisor.negated();
        let mut rest = if self.is_negative() { divisor.plus(&Self::small(-1)) } else { Self::small(0) };
        let mut quotient = self.0.clone();
        for bit in quotient.iter_mut().rev().skip(1) {
            rest = rest.doubled_plus(*bit);
            *bit = rest >= *divisor;
            if *bit {
                rest = rest.plus(&minus_divisor);
            }
        }
        Self::from_bits(quotient.into_iter())
    }
}

impl Ord for Bits {
    fn cmp(&self, other: &Self) -> Ordering {
        let places = || (0..self.len().max(other.len())).rev();
        let by_bits = || places().map(|index| self.bit(index)).cmp(places().map(|index| other.bit(index)));
        other.is_negative().cmp(&self.is_negative()).then_with(by_bits)
    }
}

impl PartialOrd for Bits {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The canonical value of `ty` that has the given bits within its width.
pub fn limbs_from_bits(ty: IntType, bit: impl Fn(u32) -> bool) -> Vec<u64> {
    let extended = |index| if index < ty.width() { bit(index) } else { ty.is_signed() && bit(ty.width() - 1) };
    let limb = |low: u32| (0..64).map(|index| u64::from(extended(low + index)) << index).sum();
    (0..ty.width()).step_by(64).map(limb).collect()
}

/// Random limbs, rich in the patterns at which carries and quotient estimates go wrong.
pub fn edgy_limbs(rng: &mut Rng, count: usize) -> Vec<u64> {
    let kinds = rng.choice([2, 7, 14, 100]).unwrap();
    let mut limb = || match rng.u32(..kinds) {
        0 => 0,
        1 => u64::MAX,
        2 => 1 << 63,
        3 => u64::MAX >> 1,
        4 => rng.u64(1..4),
        5 => u64::MAX << rng.u32(..64),
        6 => rng.u64(..) >> rng.u32(..64),
        _ => rng.u64(..),
    };
    (0..count).map(|_| limb()).collect()
}
