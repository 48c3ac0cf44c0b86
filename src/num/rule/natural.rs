//! The natural numbers that the general path computes with. They are values, yet an operation that is repeated
//! allocates nothing: a long one borrows the first free buffer of its thread's pool, so the same step of the same
//! operation meets the same buffer again. Only past the sizes of every float format does `dashu-int` take over.

use std::cell::Cell;
use std::cmp::Ordering;
use std::ops::{Add, Deref, Sub};

use super::magnitude::Magnitude;
use crate::num::big::{Buffer, natural};
use crate::num::{BigIntRef, IntRef, kernel};

/// More than any operation holds at once.
const SLOTS: usize = 16;
/// A buffer that was to hold more limbs than this is not kept. No type of a fixed size needs so many.
const KEPT_LIMBS: usize = 1 << 18;
/// The longest radicand that a float format needs: twice the greatest precision, and the guard bits.
const FLOAT_RADICAND_LIMBS: usize = 132;

thread_local! {
    /// A slot is empty while its buffer is lent.
    static POOL: [Cell<Option<Buffer>>; SLOTS] = std::array::from_fn(|_| Cell::new(Some(Buffer::default())));
}

/// Trimmed limbs.
pub struct Natural {
    buffer: Buffer,
    slot: Option<u8>,
}

impl Natural {
    /// Zero, in a buffer that suits `length` limbs.
    #[inline]
    fn with_room(length: usize) -> Self {
        let borrow = |pool: &[Cell<Option<Buffer>>; SLOTS]| {
            (0..).zip(pool).find_map(|(slot, home)| Some(Self { buffer: home.take()?, slot: Some(slot) }))
        };
        let pooled = (Buffer::INLINE_LIMBS < length && length <= KEPT_LIMBS).then(|| POOL.try_with(borrow).ok()?);
        pooled.flatten().unwrap_or_else(|| Self::from(0))
    }

    #[inline]
    fn build(length: usize, write: impl FnOnce(&mut [u64])) -> Self {
        let mut built = Self::with_room(length);
        built.buffer.write(length, write);
        built
    }

    #[inline]
    pub fn new(limbs: &[u64]) -> Self {
        Self::build(limbs.len(), |out| kernel::assign(out, limbs, 0))
    }

    #[inline]
    pub fn signed(&self, negative: bool) -> BigIntRef<'_> {
        BigIntRef::new(negative, self)
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        matches!(**self, [1])
    }

    pub fn times(self, other: &Self) -> Self {
        if other.is_one() {
            return self;
        }
        let mut product = Self::with_room(self.len() + other.len());
        natural::multiply(&mut product.buffer, &self, other);
        product
    }

    /// The quotient and the remainder. The divisor is not zero.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        let (mut quotient, mut remainder) = (Self::with_room(self.len()), Self::with_room(divisor.len()));
        natural::divide(&mut quotient.buffer, &mut remainder.buffer, self, divisor);
        (quotient, remainder)
    }

    /// `⌊√self⌋`, and whether that is inexact.
    pub fn root(&self) -> (Self, bool) {
        let (mut root, mut remainder) = (Self::with_room(self.len()), Self::with_room(self.len() + 1));
        let square_root = if self.len() <= FLOAT_RADICAND_LIMBS {
            natural::square_root_without_allocating
        } else {
            natural::square_root
        };
        square_root(&mut root.buffer, &mut remainder.buffer, self);
        (root, !remainder.is_zero())
    }

    /// `self * 2^count % modulus`, in time and memory that grow with the logarithm of a huge count.
    pub fn raised_modulo(&self, count: u64, modulus: &Self) -> Self {
        if count <= 8 * modulus.bit_len() as u64 + 4096 {
            return self.raised(count).divide(modulus).1;
        }
        let power = (0..=count.ilog2())
            .rev()
            .fold(Self::from(1), |power, bit| power.clone().times(&power).raised(count >> bit & 1).divide(modulus).1);
        power.times(self).divide(modulus).1
    }
}

impl Magnitude for Natural {
    #[inline]
    fn of(value: IntRef) -> Option<Self> {
        Some(match value.is_negative() {
            true => Self::build(value.limbs.len(), |out| kernel::negate_into(out, value.limbs)),
            false => Self::new(value.limbs),
        })
    }

    #[inline]
    fn with_limbs<T>(&self, read: impl FnOnce(&[u64]) -> T) -> T {
        read(self)
    }

    #[inline]
    fn bit_len(&self) -> i64 {
        self.signed(false).bit_len() as i64
    }

    #[inline]
    fn low_limb(&self) -> u64 {
        kernel::limb(self, 0, 0)
    }

    fn raised(&self, count: u64) -> Self {
        let length = if self.is_empty() { 0 } else { (self.bit_len() as u64 + count).div_ceil(64) };
        Self::build(length as usize, |out| kernel::shift_left(out, self, count))
    }

    fn lowered(&self, count: u64) -> Self {
        let length = (self.bit_len() as u64).saturating_sub(count).div_ceil(64);
        Self::build(length as usize, |out| kernel::shift_right(out, self, 0, count))
    }

    fn split(self, count: u32) -> (u64, Self) {
        let high = self.lowered(count.into());
        (high.low_limb(), self - high.raised(count.into()))
    }

    fn has_bits_below(&self, count: u64) -> bool {
        !self.is_empty() && self.signed(false).trailing_zeros() < count
    }
}

impl Drop for Natural {
    #[inline]
    fn drop(&mut self) {
        if let Some(slot) = self.slot {
            _ = POOL.try_with(|pool| pool[usize::from(slot)].set(Some(std::mem::take(&mut self.buffer))));
        }
    }
}

impl Deref for Natural {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.buffer
    }
}

impl Clone for Natural {
    fn clone(&self) -> Self {
        Self::new(self)
    }
}

impl From<u64> for Natural {
    #[inline]
    fn from(value: u64) -> Self {
        Self { buffer: Buffer::from_u128(value.into()), slot: None }
    }
}

impl Add for Natural {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let mut sum = Self::with_room(self.len().max(other.len()) + 1);
        natural::add(&mut sum.buffer, &self, &other);
        sum
    }
}

impl Sub for Natural {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        let mut difference = Self::with_room(self.len());
        natural::subtract(&mut difference.buffer, &self, &other);
        difference
    }
}

impl Ord for Natural {
    fn cmp(&self, other: &Self) -> Ordering {
        kernel::compare(self, other, 0)
    }
}

impl PartialOrd for Natural {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Natural {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Natural {}
