//! Where an owned integer's limbs live. An operator makes a value and soon drops another, and the allocator takes
//! longer over that than a 1,024-bit sum does. So short values are inline, and each thread keeps a few of the buffers
//! that longer ones leave behind.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::num::Scratch;

const INLINE_LIMBS: usize = 4;
/// The longest buffer that is kept. With `SPARES_PER_LENGTH` it holds a thread's spares to 65 KiB.
const SPARE_LIMBS: usize = 64;
const SPARES_PER_LENGTH: usize = 4;

type Slots = [Cell<Option<Box<[u64]>>>; SPARES_PER_LENGTH];

thread_local! {
    /// Indexed by length.
    static SPARES: [Slots; SPARE_LIMBS + 1] = const { [const { [const { Cell::new(None) }; _] }; _] };
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

/// Lends this thread's working memory, or fresh memory while the thread is being torn down.
#[inline(always)]
pub fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let result = work(&mut scratch);
    _ = SCRATCH.try_with(|home| home.set(Some(scratch)));
    result
}

#[inline(always)]
fn take_buffer(length: usize) -> Box<[u64]> {
    let spare = SPARES.try_with(|spares| spares.get(length)?.iter().find_map(Cell::take));
    spare.ok().flatten().unwrap_or_else(|| allocate(length))
}

#[cold]
fn allocate(length: usize) -> Box<[u64]> {
    vec![0; length].into()
}

/// Puts `buffer` in the first slot for its length and pushes the others along. One that falls off the end is freed.
#[inline]
fn keep_buffer(buffer: Box<[u64]>) {
    _ = SPARES
        .try_with(|spares| spares.get(buffer.len())?.iter().try_fold(buffer, |next, slot| slot.replace(Some(next))));
}

/// The limbs are in `heap` if it is there, and otherwise at the start of `inline`. Unlike an enum's, these fields never
/// overlap, so the compiler can build a value in registers and store it once.
pub struct Limbs {
    inline: [u64; INLINE_LIMBS],
    heap: Option<Box<[u64]>>,
    length: usize,
}

impl Limbs {
    /// `length` limbs that may hold anything.
    #[inline]
    pub fn new(length: usize) -> Self {
        Self { inline: [0; _], heap: (length > INLINE_LIMBS).then(|| take_buffer(length)), length }
    }

    /// New limbs from two sets of one length. `write` is compiled once for each inline length, so its loops unroll.
    #[inline(always)]
    pub fn zip_with(&self, other: &Self, write: impl Fn(&mut [u64], &[u64], &[u64])) -> Self {
        #[inline(never)]
        fn out_of_line(out: &mut [u64], a: &[u64], b: &[u64], write: impl Fn(&mut [u64], &[u64], &[u64])) {
            write(out, a, b);
        }

        let (mut inline, length) = ([0; INLINE_LIMBS], self.length);
        if let (Some(a), Some(b)) = (&self.heap, &other.heap) {
            let mut buffer = take_buffer(length);
            out_of_line(&mut buffer, a, b, write);
            return Self { inline, heap: Some(buffer), length };
        }
        match length {
            1 => write(&mut inline[..1], &self.inline[..1], &other.inline[..1]),
            2 => write(&mut inline[..2], &self.inline[..2], &other.inline[..2]),
            3 => write(&mut inline[..3], &self.inline[..3], &other.inline[..3]),
            _ => write(&mut inline, &self.inline, &other.inline),
        }
        Self { inline, heap: None, length }
    }
}

impl Drop for Limbs {
    #[inline]
    fn drop(&mut self) {
        if let Some(buffer) = self.heap.take() {
            keep_buffer(buffer);
        }
    }
}

impl Clone for Limbs {
    #[inline]
    fn clone(&self) -> Self {
        let heap = self.heap.as_ref().map(|limbs| {
            let mut copy = take_buffer(self.length);
            copy.copy_from_slice(limbs);
            copy
        });
        Self { heap, ..*self }
    }
}

impl Deref for Limbs {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        self.heap.as_deref().unwrap_or_else(|| &self.inline[..self.length])
    }
}

impl DerefMut for Limbs {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        self.heap.as_deref_mut().unwrap_or_else(|| &mut self.inline[..self.length])
    }
}
