//! Where an owned integer's limbs live. An operator makes a value and soon drops another, and the allocator takes
//! longer over that than a 1,024-bit sum does. So short values are inline, and longer ones sit in blocks of one size,
//! of which each thread keeps a few for reuse.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use crate::num::{IntType, Scratch, kernel};

const INLINE_LIMBS: usize = 4;
const BLOCK_LIMBS: usize = 16;
/// A block that has held more limbs than this is not kept.
const SPARE_LIMBS: usize = 64;
const SPARE_BLOCKS: usize = 8;

thread_local! {
    static SPARES: [Cell<Option<Box<Block>>>; SPARE_BLOCKS] = const { [const { Cell::new(None) }; _] };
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

/// Writes a result from two operands, all of the given type.
pub trait Binary: Fn(IntType, &mut [u64], &[u64], &[u64]) {}

impl<F: Fn(IntType, &mut [u64], &[u64], &[u64])> Binary for F {}

/// A value's limbs are at the start of `short` if they fit there, and otherwise at the start of `long`.
#[derive(Default)]
struct Block {
    short: [u64; BLOCK_LIMBS],
    long: Box<[u64]>,
}

impl Block {
    #[inline(always)]
    fn take() -> Box<Self> {
        #[cold]
        fn allocate() -> Box<Block> {
            Box::default()
        }
        SPARES.try_with(|spares| spares.iter().find_map(Cell::take)).ok().flatten().unwrap_or_else(allocate)
    }

    /// Goes in the first slot and pushes the others along. One that falls off the end is freed.
    #[inline(always)]
    fn keep(self: Box<Self>) {
        _ = SPARES.try_with(|spares| spares.iter().try_fold(self, |next, slot| slot.replace(Some(next))));
    }

    #[inline]
    fn limbs(&self, length: usize) -> &[u64] {
        self.short.get(..length).unwrap_or_else(|| &self.long[..length])
    }

    /// Makes room, if this is the first write.
    #[inline]
    fn limbs_mut(&mut self, length: usize) -> &mut [u64] {
        self.short.get_mut(..length).unwrap_or_else(|| {
            if self.long.len() < length {
                self.long = vec![0; length].into();
            }
            &mut self.long[..length]
        })
    }

    #[inline(never)]
    fn zip(&mut self, a: &Self, b: &Self, shape: Shape, write: impl Binary) {
        match shape.length() {
            length @ ..=BLOCK_LIMBS => write(shape.ty(), &mut self.short[..length], a.limbs(length), b.limbs(length)),
            _ => self.zip_long(a, b, shape, write),
        }
    }

    /// Kept apart, since a function that may allocate has registers to save.
    #[inline(never)]
    fn zip_long(&mut self, a: &Self, b: &Self, shape: Shape, write: impl Binary) {
        let length = shape.length();
        write(shape.ty(), self.limbs_mut(length), a.limbs(length), b.limbs(length));
    }
}

/// A width and a signedness, packed so that one instruction copies or compares them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape(u32);

impl Shape {
    #[inline]
    pub fn of(ty: IntType) -> Self {
        Self(ty.width() << 1 | u32::from(ty.is_signed()))
    }

    #[inline]
    pub fn ty(self) -> IntType {
        IntType::plain(self.0 >> 1, self.0 & 1 == 1)
    }

    #[inline]
    fn length(self) -> usize {
        self.ty().limb_count()
    }
}

/// The limbs are in `block` if there is one, and otherwise at the start of `inline`. Unlike an enum's, these fields
/// never overlap, so the compiler can build a value in registers and store it once.
pub struct Limbs {
    inline: [u64; INLINE_LIMBS],
    block: Option<Box<Block>>,
    shape: Shape,
}

impl Limbs {
    /// The limbs for a value of `ty`, as `write` leaves them. They may hold anything before that.
    #[inline]
    pub fn build<T>(ty: IntType, write: impl FnOnce(&mut [u64]) -> T) -> (Self, T) {
        let block = (ty.limb_count() > INLINE_LIMBS).then(Block::take);
        let mut limbs = Self { inline: [0; _], block, shape: Shape::of(ty) };
        let returned = write(&mut limbs);
        (limbs, returned)
    }

    /// New limbs from two sets of one shape. `write` is compiled once for each inline length, so its loops unroll.
    #[inline(always)]
    pub fn zip_with(&self, other: &Self, write: impl Binary) -> Self {
        let (mut inline, shape) = ([0; INLINE_LIMBS], self.shape);
        if let (Some(a), Some(b)) = (&self.block, &other.block) {
            let mut block = Block::take();
            block.zip(a, b, shape, write);
            return Self { inline, block: Some(block), shape };
        }
        let (ty, a, b) = (shape.ty(), &self.inline, &other.inline);
        match shape.length() {
            1 => write(ty, &mut inline[..1], &a[..1], &b[..1]),
            2 => write(ty, &mut inline[..2], &a[..2], &b[..2]),
            3 => write(ty, &mut inline[..3], &a[..3], &b[..3]),
            _ => write(ty, &mut inline, a, b),
        }
        Self { inline, block: None, shape }
    }

    /// The limbs, if there are exactly `N`, which is few enough to be inline.
    #[inline(always)]
    pub fn exactly<const N: usize>(&self) -> Option<&[u64; N]> {
        self.inline.first_chunk().filter(|_| (64 * N - 63..=64 * N).contains(&(self.shape.ty().width() as usize)))
    }

    /// Other limbs of the same shape, which has exactly `N`.
    #[inline(always)]
    pub fn replaced_by<const N: usize>(&self, limbs: [u64; N]) -> Self {
        Self { inline: std::array::from_fn(|index| kernel::limb(&limbs, index, 0)), block: None, shape: self.shape }
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Reads the same bits with another signedness.
    #[inline]
    pub fn set_signed(&mut self, signed: bool) {
        let ty = IntType::plain(self.shape.ty().width(), signed);
        self.shape = Shape::of(ty);
        ty.wrap(self);
    }
}

impl Drop for Limbs {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(block) = self.block.take().filter(|block| block.long.len() <= SPARE_LIMBS) {
            block.keep();
        }
    }
}

impl Clone for Limbs {
    #[inline]
    fn clone(&self) -> Self {
        self.zip_with(self, |_, out, limbs, _| out.copy_from_slice(limbs))
    }
}

impl Deref for Limbs {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match &self.block {
            Some(block) => block.limbs(self.shape.length()),
            None => &self.inline[..self.shape.length()],
        }
    }
}

impl DerefMut for Limbs {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match &mut self.block {
            Some(block) => block.limbs_mut(self.shape.length()),
            None => &mut self.inline[..self.shape.length()],
        }
    }
}
