//! What decoding and fitting need of a natural number, so that each is written once for words and for limbs.

use std::ops::{Add, Sub};

use crate::num::{IntRef, kernel};

/// A natural number. Callers see to it that no result is negative or too long.
pub trait Magnitude: Clone + Ord + From<u64> + Add<Output = Self> + Sub<Output = Self> {
    /// The absolute value; `None` if it has more limbs than this type.
    fn of(value: IntRef) -> Option<Self>;

    /// Lends the limbs, which need not be trimmed.
    fn with_limbs<T>(&self, read: impl FnOnce(&[u64]) -> T) -> T;

    fn bit_len(&self) -> i64;

    fn low_limb(&self) -> u64;

    /// `self * 2^count`.
    fn raised(&self, count: u64) -> Self;

    /// `⌊self / 2^count⌋`, for any count.
    fn lowered(&self, count: u64) -> Self;

    /// Whether [`lowered`](Self::lowered) loses anything.
    fn has_bits_below(&self, count: u64) -> bool;

    #[inline(always)]
    fn from_limbs(limbs: &[u64]) -> Option<Self> {
        Self::of(IntRef { limbs, signed: false })
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.bit_len() == 0
    }

    /// `self * 2^count + low`, where `low` may carry into `self`.
    #[inline(always)]
    fn above(&self, low: Self, count: u32) -> Self {
        self.raised(count.into()) + low
    }

    /// The bits from `count` up, of which there are few, and those below.
    fn split(self, count: u32) -> (u64, Self);

    #[inline(always)]
    fn write(&self, out: &mut [u64]) {
        self.with_limbs(
            #[inline(always)]
            |limbs| match out {
                [only] => *only = kernel::limb(limbs, 0, 0),
                _ => kernel::assign(out, limbs, 0),
            },
        );
    }
}

/// A magnitude that the machine computes with.
pub trait Word: Magnitude + Copy {
    const BITS: i64;

    fn checked_add(self, other: Self) -> Option<Self>;

    /// The high and the low half of the product.
    fn full_product(self, other: Self) -> (Self, Self);

    /// `⌊self * 2^(BITS - 1) / divisor⌋`, and whether that is inexact. The divisor's top bit is set.
    fn scaled_quotient(self, divisor: Self) -> (Self, bool);

    /// `⌊√self⌋`, and whether that is inexact.
    fn root(self) -> (Self, bool);
}

macro_rules! word {
    ($word:ty, $full_product:expr, $divide:expr) => {
        impl Magnitude for $word {
            #[inline(always)]
            fn of(value: IntRef) -> Option<Self> {
                let fill = value.fill();
                let bits = match *value.limbs {
                    [] => 0,
                    [low] => kernel::join(fill, low),
                    [low, high] if Self::BITS > 64 => kernel::join(high, low),
                    _ => return None,
                };
                let fill = kernel::join(fill, fill) as Self;
                Some((bits as Self ^ fill).wrapping_sub(fill))
            }

            #[inline(always)]
            fn with_limbs<T>(&self, read: impl FnOnce(&[u64]) -> T) -> T {
                let (high, low) = kernel::split(u128::from(*self));
                read(&[low, high][..Self::BITS as usize / 64])
            }

            #[inline(always)]
            fn bit_len(&self) -> i64 {
                (Self::BITS - self.leading_zeros()).into()
            }

            #[inline(always)]
            fn low_limb(&self) -> u64 {
                kernel::split(u128::from(*self)).1
            }

            #[inline(always)]
            fn raised(&self, count: u64) -> Self {
                self << count
            }

            #[inline(always)]
            fn lowered(&self, count: u64) -> Self {
                if count < Self::BITS.into() { self >> count } else { 0 }
            }

            #[inline(always)]
            fn has_bits_below(&self, count: u64) -> bool {
                (*self != 0) & (u64::from(self.trailing_zeros()) < count)
            }

            #[inline(always)]
            fn is_zero(&self) -> bool {
                *self == 0
            }

            #[inline(always)]
            fn split(self, count: u32) -> (u64, Self) {
                ((self >> count).low_limb(), self & !(Self::MAX << count))
            }
        }

        impl Word for $word {
            const BITS: i64 = <$word>::BITS as i64;

            #[inline(always)]
            fn checked_add(self, other: Self) -> Option<Self> {
                self.checked_add(other)
            }

            #[inline(always)]
            fn full_product(self, other: Self) -> (Self, Self) {
                $full_product(self, other)
            }

            #[inline(always)]
            fn scaled_quotient(self, divisor: Self) -> (Self, bool) {
                let (quotient, remainder) = $divide(self >> 1, self << (<$word>::BITS - 1), divisor);
                (quotient, remainder != 0)
            }

            #[inline(always)]
            fn root(self) -> (Self, bool) {
                let root = self.isqrt();
                (root, root * root != self)
            }
        }
    };
}

word!(u64, |a, b| kernel::split(u128::from(a) * u128::from(b)), divide_by_limb);
word!(u128, multiply_pairs, kernel::divide_by_pair);

#[inline(always)]
fn divide_by_limb(high: u64, low: u64, divisor: u64) -> (u64, u64) {
    let quotient = (kernel::join(high, low) / u128::from(divisor)) as u64;
    (quotient, low.wrapping_sub(quotient.wrapping_mul(divisor)))
}

#[inline(always)]
fn multiply_pairs(a: u128, b: u128) -> (u128, u128) {
    let (low, high) = a.carrying_mul(b, 0);
    (high, low)
}
