//! Marking what the roots reach, and handing the rest back to the pools.
//!
//! An address outside every object (a global, a constant, an empty object) is simply ignored.

use super::{Heap, NURSERY_BYTES, Pool, Run, size_class};
use crate::bytecode::{Type, TypeId, Verified};
use crate::runtime::Address;
use std::collections::TryReserveError;

/// What a freed cell is filled with when testing, so that a missed root shows at once.
const POISON: u8 = 0xdb;

/// Where the references in a value of some type are.
pub struct Shape {
    pub size_bytes: u32,
    /// The type itself, or `u8` if it holds no references.
    pub traced_as: TypeId,
    reference_offsets: Vec<u32>,
    /// The offset, element type and length of each array or struct within that holds references.
    nested: Vec<(u32, TypeId, u64)>,
}

impl Shape {
    pub fn new(module: &Verified, ty: TypeId) -> Self {
        let layout = module.layout(ty);
        let size_bytes = layout.size_bytes;
        let plain = Self { size_bytes, traced_as: TypeId::U8, reference_offsets: Vec::new(), nested: Vec::new() };
        match &module.types[ty] {
            _ if !layout.holds_references => plain,
            &Type::Array { element, length } => Self { traced_as: ty, nested: vec![(0, element, length)], ..plain },
            Type::Struct { fields, .. } => {
                let fields = layout.field_offsets.iter().copied().zip(fields.iter().map(|field| field.ty));
                Self::of_fields(module, ty, size_bytes, fields)
            }
            _ => Self { traced_as: ty, reference_offsets: vec![0], ..plain },
        }
    }

    pub fn of_fields(
        module: &Verified,
        ty: TypeId,
        size_bytes: u32,
        fields: impl Iterator<Item = (u32, TypeId)>,
    ) -> Self {
        let mut shape = Self { size_bytes, traced_as: TypeId::U8, reference_offsets: Vec::new(), nested: Vec::new() };
        for (offset, field) in fields.filter(|&(_, field)| module.layout(field).holds_references) {
            shape.traced_as = ty;
            if module.types[field].is_reference() {
                shape.reference_offsets.push(offset);
            } else {
                shape.nested.push((offset, field, 1));
            }
        }
        shape
    }
}

/// Elements that have yet to be traced.
struct Unvisited {
    start: Address,
    element: TypeId,
    size_bytes: u64,
}

impl Heap {
    /// Frees every object that the roots do not reach. A deep stack makes collections costly, so `stack_bytes`
    /// spaces them out as live objects do.
    ///
    /// # Safety
    ///
    /// Each root must be the address of a value of its type, and no other reference may be used afterward.
    pub unsafe fn collect(&mut self, roots: impl Iterator<Item = (Address, TypeId)>, stack_bytes: u64) {
        self.blocks.set_all_marks(false);
        let (mut unvisited, mut root_bytes) = (Vec::new(), stack_bytes);
        for (start, element) in roots {
            let Shape { size_bytes, traced_as, .. } = self.shapes[element];
            if traced_as != TypeId::U8 {
                root_bytes += u64::from(size_bytes);
                unvisited.push(Unvisited { start, element, size_bytes: size_bytes.into() });
                // SAFETY: the caller's promise.
                if unsafe { self.trace(&mut unvisited) }.is_err() {
                    // With no memory left to trace in, everything must count as live.
                    self.blocks.set_all_marks(true);
                    self.large_objects.values_mut().for_each(|object| object.is_marked = true);
                    break;
                }
            }
        }
        drop(unvisited);
        self.budget_bytes = NURSERY_BYTES.max((self.sweep() + root_bytes) / 4 * 3);
    }

    /// # Safety
    ///
    /// Each entry must describe readable memory.
    unsafe fn trace(&mut self, unvisited: &mut Vec<Unvisited>) -> Result<(), TryReserveError> {
        while let Some(Unvisited { start, element, size_bytes }) = unvisited.pop() {
            let shape = &self.shapes[element];
            unvisited.try_reserve(1 + shape.nested.len() + shape.reference_offsets.len())?;
            // One element at a time, so that a long array does not put all its children on the list at once.
            let step = u64::from(shape.size_bytes);
            if size_bytes >= 2 * step {
                unvisited.push(Unvisited { start: start.plus(step), element, size_bytes: size_bytes - step });
            }
            for &(offset, element, length) in &shape.nested {
                let size_bytes = u64::from(self.shapes[element].size_bytes) * length;
                unvisited.push(Unvisited { start: start.plus(offset.into()), element, size_bytes });
            }
            for &offset in &shape.reference_offsets {
                // SAFETY: the offset is within an element, which is within a root or a whole object.
                let word = unsafe { start.plus(offset.into()).read() };
                if word == 0 {
                    continue;
                }
                let address = Address::from_word(word);
                let reached = if let Some(block) = self.blocks.containing(address) {
                    block.mark(address).map(|start| (start, block.element, block.cell_bytes as u64))
                } else if let Some((_, object)) = self.large_objects.range_mut(..=address.0).next_back()
                    && address < object.region.end()
                    && !std::mem::replace(&mut object.is_marked, true)
                {
                    Some((object.region.start(), object.element, object.region.size_bytes()))
                } else {
                    None
                };
                if let Some((start, element, size_bytes)) = reached.filter(|&(_, element, _)| element != TypeId::U8) {
                    unvisited.push(Unvisited { start, element, size_bytes });
                }
            }
        }
        Ok(())
    }

    /// Frees dead large objects and empty blocks, restarts the pools on the other blocks, and returns the live bytes.
    fn sweep(&mut self) -> u64 {
        self.large_objects.retain(|_, object| std::mem::take(&mut object.is_marked));
        self.large_bytes = self.large_objects.values().map(|object| object.region.size_bytes()).sum();
        for ty in self.pools.ids() {
            self.pools[ty].fill_with(Pool::default);
            self.runs[Run::index(ty, 0)..][..self.pools[ty].len()].fill(Run::default());
        }
        let mut live_bytes = self.large_bytes;
        for index in self.blocks.indices().rev() {
            let block = &self.blocks[index];
            if block.cell_count == 0 {
                continue;
            }
            if self.collects_at_every_allocation {
                for cells in std::iter::successors(block.free_run(0), |cells| block.free_run(cells.end)) {
                    // SAFETY: the cells are within the block, and nothing refers to them.
                    unsafe { block.cell(cells.start).fill(POISON, (cells.len() * block.cell_bytes) as u64) };
                }
            }
            let marked = block.marked_count();
            live_bytes += (marked * block.cell_bytes) as u64;
            if marked == 0 {
                self.blocks.release(index);
            } else if marked < block.cell_count {
                self.pools[block.element][size_class(block.cell_bytes).0].unswept.push(index);
            }
        }
        live_bytes
    }
}
