//! Blocks of equal cells, with a mark for each, aligned to their size so that an address names its block.

use crate::bytecode::TypeId;
use crate::runtime::Address;
use crate::runtime::memory::Region;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub const BLOCK_BYTES: usize = 32 << 10;
/// How many blocks are taken from the system at a time.
const CHUNK_BLOCKS: usize = 64;

pub struct Block {
    start: Address,
    pub element: TypeId,
    pub cell_bytes: usize,
    /// Zero while the block is free.
    pub cell_count: usize,
    /// 2^32 / `cell_bytes`, rounded up, which divides exactly within a block.
    reciprocal: u64,
    marks: [u64; BLOCK_BYTES / 8 / 64],
}

impl Block {
    fn free(start: Address) -> Self {
        Self { start, element: TypeId::U8, cell_bytes: 0, cell_count: 0, reciprocal: 0, marks: [0; _] }
    }

    pub fn cell(&self, index: usize) -> Address {
        Address(self.start.0 + index * self.cell_bytes)
    }

    /// Marks the cell that holds `address`, and returns its start unless it was marked already.
    #[inline]
    pub fn mark(&mut self, address: Address) -> Option<Address> {
        let index = (((address.0 - self.start.0) as u64 * self.reciprocal) >> 32) as usize;
        let (word, bit) = (&mut self.marks[index / 64], 1 << (index % 64));
        if index >= self.cell_count || *word & bit != 0 {
            return None;
        }
        *word |= bit;
        Some(self.cell(index))
    }

    pub fn marked_count(&self) -> usize {
        self.marks.iter().map(|word| word.count_ones() as usize).sum::<usize>().min(self.cell_count)
    }

    /// The first run of unmarked cells at or after `from`.
    pub fn free_run(&self, from: usize) -> Option<Range<usize>> {
        let start = self.find(from, false);
        (start < self.cell_count).then(|| start..self.find(start, true))
    }

    /// The first cell at or after `from` with such a mark, or the cell count.
    fn find(&self, mut from: usize, marked: bool) -> usize {
        while from < self.cell_count {
            let word = self.marks[from / 64];
            match (if marked { word } else { !word }) >> (from % 64) {
                0 => from = (from / 64 + 1) * 64,
                bits => return self.cell_count.min(from + bits.trailing_zeros() as usize),
            }
        }
        self.cell_count
    }
}

#[derive(Default)]
pub struct Blocks {
    all: Vec<Block>,
    free: Vec<usize>,
    /// By address over [`BLOCK_BYTES`].
    by_address: FxHashMap<usize, usize>,
    /// The last of those that was asked for. An object's children are mostly its neighbours.
    recent: Option<(usize, usize)>,
    chunks: Vec<Region>,
}

impl Blocks {
    pub fn used_bytes(&self) -> u64 {
        (self.all.len() - self.free.len()) as u64 * BLOCK_BYTES as u64
    }

    /// Puts a free block to use, unless the system has no memory for one.
    pub fn take(&mut self, element: TypeId, cell_bytes: usize) -> Option<usize> {
        if self.free.is_empty() {
            self.grow()?;
        }
        let index = self.free.pop()?;
        let block = &mut self.all[index];
        (block.element, block.cell_bytes, block.cell_count) = (element, cell_bytes, BLOCK_BYTES / cell_bytes);
        block.reciprocal = (1u64 << 32).div_ceil(cell_bytes as u64);
        Some(index)
    }

    fn grow(&mut self) -> Option<()> {
        let chunk = Region::new(((CHUNK_BLOCKS + 1) * BLOCK_BYTES) as u64)?;
        self.all.try_reserve(CHUNK_BLOCKS).ok()?;
        self.by_address.try_reserve(CHUNK_BLOCKS).ok()?;
        // Room to free every block, so that a collection need not allocate for that.
        self.free.try_reserve(self.all.len() + CHUNK_BLOCKS).ok()?;
        for number in (chunk.start().0.div_ceil(BLOCK_BYTES)..).take(CHUNK_BLOCKS) {
            self.by_address.insert(number, self.all.len());
            self.free.push(self.all.len());
            self.all.push(Block::free(Address(number * BLOCK_BYTES)));
        }
        self.chunks.push(chunk);
        Some(())
    }

    pub fn release(&mut self, index: usize) {
        self.all[index].cell_count = 0;
        self.free.push(index);
    }

    #[inline]
    pub fn containing(&mut self, address: Address) -> Option<&mut Block> {
        let number = address.0 / BLOCK_BYTES;
        let (_, index) = match self.recent {
            Some(recent) if recent.0 == number => recent,
            _ => *self.recent.insert((number, *self.by_address.get(&number)?)),
        };
        Some(&mut self.all[index])
    }

    pub fn set_all_marks(&mut self, marked: bool) {
        let word = if marked { u64::MAX } else { 0 };
        self.all.iter_mut().filter(|block| block.cell_count > 0).for_each(|block| block.marks.fill(word));
    }

    /// The indices of all blocks, free ones too.
    pub fn indices(&self) -> Range<usize> {
        0..self.all.len()
    }
}

impl std::ops::Index<usize> for Blocks {
    type Output = Block;

    fn index(&self, index: usize) -> &Block {
        &self.all[index]
    }
}
