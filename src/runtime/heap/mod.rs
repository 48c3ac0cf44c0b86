//! The heap: precise, non-moving, mark and lazy sweep, one to a task.
//!
//! An object is one or more elements of one type, and has no header. A small one is a cell in a block, whose cells
//! all have one size and either one element type or no references; a large one is a region of its own. So any
//! address within an object leads to its start and its type, and interior pointers cost nothing.
//!
//! Between collections a set mark means "survived the last one", and allocation bumps through the runs of unmarked
//! cells, zeroing each run as it claims it. The slack at the end of a cell is therefore nil, and safe to trace.

#![allow(unsafe_code)]

mod block;
mod collect;

use super::Address;
use super::memory::Region;
use crate::bytecode::{Index, Table, TypeId, Verified};
use block::{BLOCK_BYTES, Block, Blocks};
use collect::Shape;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const LARGEST_CELL_BYTES: u64 = 8 << 10;
/// The least that is allocated between two collections.
const NURSERY_BYTES: u64 = 3 << 20;

const SIZE_CLASSES: usize = 40;

pub struct Heap {
    /// Where `runs` is, for compiled code.
    pub runs_address: Address,
    /// By element type and then by size class, like the pools.
    runs: Vec<Run>,
    /// Those of the module's types, and then those of the records.
    shapes: Table<TypeId, Shape>,
    records: FxHashMap<Record, TypeId>,
    /// By element type and then by size class. Types without references all share the pools of `u8`.
    pools: Table<TypeId, Vec<Pool>>,
    blocks: Blocks,
    large_objects: BTreeMap<usize, LargeObject>,
    large_bytes: u64,
    /// What may still be claimed before the next collection.
    budget_bytes: u64,
    limit_bytes: u64,
    collects_at_every_allocation: bool,
}

/// An object that only the runtime sees, and that has no type in the module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Record {
    MapHeader,
    /// An entry of a map of this type.
    MapEntry(TypeId),
}

/// What is left of the free cells that a pool has claimed.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub next: usize,
    pub end: usize,
}

impl Run {
    fn index(traced_as: TypeId, class: usize) -> usize {
        traced_as.index() * SIZE_CLASSES + class
    }

    /// The index of the run that one element of this type comes from, and the size of its cells.
    #[cfg(jit)]
    pub fn for_one(module: &Verified, element: TypeId) -> Option<(usize, usize)> {
        let Shape { size_bytes, traced_as, .. } = Shape::new(module, element);
        let (class, cell_bytes) =
            (1..=LARGEST_CELL_BYTES).contains(&size_bytes.into()).then(|| size_class(size_bytes as usize))?;
        Some((Self::index(traced_as, class), cell_bytes))
    }
}

/// The blocks of one cell size and one element type.
#[derive(Default)]
struct Pool {
    /// Blocks that may have free cells, and the cell at which to go on looking in the last of them.
    unswept: Vec<usize>,
    next_cell: usize,
}

/// Why there is no room.
#[derive(Clone, Copy)]
pub enum Refusal {
    Limit(u64),
    System,
}

struct LargeObject {
    region: Region,
    element: TypeId,
    is_marked: bool,
}

/// The class and the cell size for an object: multiples of 8 up to 128 bytes, then four sizes to each doubling.
#[inline]
fn size_class(bytes: usize) -> (usize, usize) {
    if bytes <= 128 {
        return ((bytes - 1) / 8, bytes.next_multiple_of(8));
    }
    let step_log2 = (bytes - 1).ilog2() as usize - 2;
    let steps = ((bytes - 1) >> step_log2) + 1;
    (16 + (step_log2 - 5) * 4 + (steps - 5), steps << step_log2)
}

impl Heap {
    pub fn new(module: &Verified, limit_bytes: u64, collects_at_every_allocation: bool) -> Self {
        let mut runs = vec![Run::default(); module.types.len() * SIZE_CLASSES];
        Self {
            runs_address: Address(runs.as_mut_ptr().expose_provenance()),
            runs,
            shapes: module.types.ids().map(|ty| Shape::new(module, ty)).collect(),
            records: FxHashMap::default(),
            pools: module.types.map(|_| Vec::new()),
            blocks: Blocks::default(),
            large_objects: BTreeMap::new(),
            large_bytes: 0,
            budget_bytes: NURSERY_BYTES,
            limit_bytes,
            collects_at_every_allocation,
        }
    }

    /// The element type with which to allocate a record that has these fields at these offsets.
    pub fn record_type(
        &mut self,
        module: &Verified,
        record: Record,
        size_bytes: u32,
        fields: &[(u32, TypeId)],
    ) -> TypeId {
        *self.records.entry(record).or_insert_with(|| {
            let ty = self.pools.push(Vec::new());
            self.runs.extend([Run::default(); SIZE_CLASSES]);
            self.runs_address = Address(self.runs.as_mut_ptr().expose_provenance());
            self.shapes.push(Shape::of_fields(module, ty, size_bytes, fields.iter().copied()))
        })
    }

    pub fn size_bytes(&self, element: TypeId) -> u32 {
        self.shapes[element].size_bytes
    }

    pub fn is_due_for_collection(&self) -> bool {
        self.budget_bytes == 0 || self.collects_at_every_allocation
    }

    /// Allocates from a run that is already claimed, if there is one.
    #[inline]
    pub fn allocate_quickly(&mut self, element: TypeId, count: u64) -> Option<Address> {
        let shape = &self.shapes[element];
        let bytes =
            u64::from(shape.size_bytes).checked_mul(count).filter(|bytes| (1..=LARGEST_CELL_BYTES).contains(bytes))?;
        let (class, cell_bytes) = size_class(bytes as usize);
        let run = Some(&mut self.runs[Run::index(shape.traced_as, class)]).filter(|run| run.next < run.end)?;
        run.next += cell_bytes;
        Some(Address(run.next - cell_bytes))
    }

    pub fn allocate(&mut self, element: TypeId, count: u64) -> Result<Address, Refusal> {
        let Shape { size_bytes, traced_as, .. } = self.shapes[element];
        match u64::from(size_bytes).saturating_mul(count) {
            0 => Ok(Address::EMPTY),
            bytes @ ..=LARGEST_CELL_BYTES => {
                self.claim_run(traced_as, bytes as usize)?;
                Ok(self.allocate_quickly(element, count).expect("a run was just claimed"))
            }
            bytes => {
                self.check_room(bytes)?;
                let region = Region::new(bytes).ok_or(Refusal::System)?;
                let start = region.start();
                self.large_objects.insert(start.0, LargeObject { region, element: traced_as, is_marked: false });
                self.large_bytes += bytes;
                self.budget_bytes = self.budget_bytes.saturating_sub(bytes);
                Ok(start)
            }
        }
    }

    fn check_room(&self, bytes: u64) -> Result<(), Refusal> {
        let needed = (self.blocks.used_bytes() + self.large_bytes).saturating_add(bytes);
        if needed <= self.limit_bytes { Ok(()) } else { Err(Refusal::Limit(self.limit_bytes)) }
    }

    /// Gives the pool for objects of this type and size its next run of free cells.
    fn claim_run(&mut self, element: TypeId, bytes: usize) -> Result<(), Refusal> {
        let (class, cell_bytes) = size_class(bytes);
        let room = self.check_room(BLOCK_BYTES as u64);
        let pools = &mut self.pools[element];
        if pools.len() <= class {
            pools.resize_with(class + 1, Pool::default);
        }
        let pool = &mut pools[class];
        let (block, cells): (&Block, _) = loop {
            let Some(&index) = pool.unswept.last() else {
                room?;
                pool.unswept.push(self.blocks.take(element, cell_bytes).ok_or(Refusal::System)?);
                continue;
            };
            match self.blocks[index].free_run(pool.next_cell) {
                Some(cells) => break (&self.blocks[index], cells),
                None => (_, pool.next_cell) = (pool.unswept.pop(), 0),
            }
        };
        let cell_count = if self.collects_at_every_allocation { 1 } else { cells.len() };
        let (start, run_bytes) = (block.cell(cells.start), cell_count * cell_bytes);
        pool.next_cell = cells.start + cell_count;
        self.runs[Run::index(element, class)] = Run { next: start.0, end: start.0 + run_bytes };
        self.budget_bytes = self.budget_bytes.saturating_sub(run_bytes as u64);
        // SAFETY: the cells are within the block, and the last collection found nothing that refers to them.
        unsafe { start.fill(0, run_bytes as u64) };
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn size_classes_are_dense_and_waste_under_a_quarter() {
        let mut previous = size_class(1);
        assert_eq!(previous, (0, 8));
        for bytes in 2..=LARGEST_CELL_BYTES as usize {
            let (class, cell_bytes) = size_class(bytes);
            assert!(cell_bytes >= bytes && cell_bytes % 8 == 0 && cell_bytes < bytes + 8.max(bytes / 4 + 1), "{bytes}");
            assert_eq!(class, previous.0 + usize::from(cell_bytes != previous.1), "{bytes}");
            previous = (class, cell_bytes);
        }
        assert_eq!(previous.0 + 1, SIZE_CLASSES);
    }
}
