//! Where a big number's limbs live: inline while they are few, and then on the heap. A buffer never gives its heap
//! memory back, so a destination that is used again stops allocating.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};

use crate::num::kernel;

/// Enough for the product of two 128-bit numbers.
const INLINE_LIMBS: usize = 4;

#[derive(Clone)]
pub enum Buffer {
    Inline { length: u8, limbs: [u64; INLINE_LIMBS] },
    Heap(Vec<u64>),
}

impl Buffer {
    pub const INLINE_LIMBS: usize = INLINE_LIMBS;

    pub const fn from_u128(value: u128) -> Self {
        let length = (u128::BITS - value.leading_zeros()).div_ceil(64) as u8;
        Self::Inline { length, limbs: [value as u64, (value >> 64) as u64, 0, 0] }
    }

    /// Replaces the contents by what `write` leaves in `length` limbs, trimmed. They may hold anything before that.
    #[inline]
    pub fn write<T>(&mut self, length: usize, write: impl FnOnce(&mut [u64]) -> T) -> T {
        self.resize(length);
        let returned = write(self);
        self.resize(kernel::significant_len(self, 0));
        returned
    }

    #[inline]
    pub fn assign(&mut self, limbs: &[u64]) {
        self.write(limbs.len(), |out| kernel::assign(out, limbs, 0));
    }

    /// Adds one to the number that the limbs stand for.
    pub fn increment(&mut self) {
        if kernel::increment(self) {
            self.write(self.len() + 1, |limbs| limbs[limbs.len() - 1] = 1);
        }
    }

    /// Keeps the low limbs. Any new ones may hold anything.
    #[inline]
    fn resize(&mut self, new_length: usize) {
        match self {
            Self::Inline { length, .. } if new_length <= INLINE_LIMBS => *length = new_length as u8,
            Self::Inline { limbs, .. } => {
                let mut heap = vec![0; new_length];
                heap[..INLINE_LIMBS].copy_from_slice(limbs);
                *self = Self::Heap(heap);
            }
            Self::Heap(limbs) => limbs.resize(new_length, 0),
        }
    }
}

impl Default for Buffer {
    #[inline]
    fn default() -> Self {
        Self::from_u128(0)
    }
}

impl Deref for Buffer {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Self::Inline { length, limbs } => &limbs[..usize::from(*length)],
            Self::Heap(limbs) => limbs,
        }
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Inline { length, limbs } => &mut limbs[..usize::from(*length)],
            Self::Heap(limbs) => limbs,
        }
    }
}

impl PartialEq for Buffer {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Buffer {}

impl Hash for Buffer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
