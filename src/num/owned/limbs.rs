//! Where an owned integer's limbs live. An operator makes a value and soon drops another, and the allocator takes
//! longer over that than a 1,024-bit sum does. So short values are inline, and each thread keeps a few of the buffers
//! that longer ones leave behind.

use std::cell::{Cell, RefCell};
use std::ops::{Deref, DerefMut};

use crate::num::Scratch;

const INLINE_LIMBS: usize = 4;
/// The longest buffer that is kept. With `SPARES_PER_LENGTH` it holds a thread's spares to about 130 KiB.
const SPARE_LIMBS: usize = 64;
const SPARES_PER_LENGTH: usize = 8;

type Spares = Vec<Box<[u64]>>;

thread_local! {
    /// Indexed by length.
    static SPARES: RefCell<[Spares; SPARE_LIMBS + 1]> = const { RefCell::new([const { Vec::new() }; _]) };
    static SCRATCH: Cell<Scratch> = const { Cell::new(Scratch::new()) };
}

/// Lends this thread's working memory, or fresh memory while the thread is being torn down.
#[inline]
pub fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    let mut scratch = SCRATCH.try_with(Cell::take).unwrap_or_default();
    let result = work(&mut scratch);
    _ = SCRATCH.try_with(|home| home.set(scratch));
    result
}

#[inline]
fn with_spares<T>(length: usize, work: impl FnOnce(&mut Spares) -> Option<T>) -> Option<T> {
    SPARES.try_with(|spares| spares.borrow_mut().get_mut(length).and_then(work)).ok().flatten()
}

pub enum Limbs {
    Inline { length: u8, limbs: [u64; INLINE_LIMBS] },
    Heap(Box<[u64]>),
}

impl Limbs {
    /// `length` limbs that may hold anything.
    #[inline]
    pub fn new(length: usize) -> Self {
        if length <= INLINE_LIMBS {
            return Self::Inline { length: length as u8, limbs: [0; _] };
        }
        Self::Heap(with_spares(length, Vec::pop).unwrap_or_else(|| vec![0; length].into()))
    }
}

impl Drop for Limbs {
    #[inline]
    fn drop(&mut self) {
        if let Self::Heap(buffer) = self {
            with_spares(buffer.len(), |spares| {
                (spares.len() < SPARES_PER_LENGTH).then(|| spares.push(std::mem::take(buffer)))
            });
        }
    }
}

impl Clone for Limbs {
    #[inline]
    fn clone(&self) -> Self {
        if let Self::Inline { length, limbs } = *self {
            return Self::Inline { length, limbs };
        }
        let mut copy = Self::new(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Limbs {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Self::Inline { length, limbs } => &limbs[..usize::from(*length)],
            Self::Heap(buffer) => buffer,
        }
    }
}

impl DerefMut for Limbs {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Inline { length, limbs } => &mut limbs[..usize::from(*length)],
            Self::Heap(buffer) => buffer,
        }
    }
}
