//! Places, objects and slices, with their checks for nil and for bounds.

use super::convention::Class;
use super::pass::{Access, Part, Range};
use super::registers::Memory;
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{GlobalId, Hop, Operand, Place, Reg, Root, Step, TypeId};
use crate::runtime::{FaultKind, Packing, Run, Task};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, Value, types};
use std::mem::offset_of;

/// How far the walk along a place has come.
#[derive(Clone, Copy)]
enum Reached {
    /// A register that is held in variables.
    Register(Reg),
    Memory(Memory, Part),
}

/// The type in which an integer of under a word lies in memory, and whether it is signed.
fn narrow_type(packing: Packing, class: Class) -> Option<(ir::Type, bool)> {
    match (packing, class) {
        (Packing::Scalar { bytes: bytes @ ..8, signed }, Class::Words(_)) => {
            Some((ir::Type::int(bytes as u16 * 8)?, signed))
        }
        _ => None,
    }
}

impl Translator<'_> {
    pub fn load(&mut self, dst: Reg, place: &Place) {
        match self.reach(place) {
            Reached::Register(src) => self.assign(dst, src.into()),
            Reached::Memory(memory, part) => self.noting(self.access_to(dst, part), |this| this.load_from(dst, memory)),
        }
    }

    pub fn load_from(&mut self, dst: Reg, memory: Memory) {
        let (packing, class) = (Packing::of(self.site.module(), self.site.type_id(dst)), self.class(dst));
        let parts = match narrow_type(packing, class) {
            _ if class == Class::Memory => {
                return self.copy(self.in_frame(self.site.slot(dst)), memory, dst.into(), packing.size_bytes());
            }
            Some((ty, signed)) => {
                let narrow = self.load_at(memory, ty);
                vec![self.extend(narrow, signed, types::I64)]
            }
            None => self.load_parts(memory, class),
        };
        self.receive(dst, &parts);
    }

    pub fn store(&mut self, place: &Place, src: Operand) {
        match self.reach(place) {
            Reached::Register(dst) => self.assign(dst, src),
            Reached::Memory(memory, part) => self.noting(self.access_to(src, part), |this| this.store_to(memory, src)),
        }
    }

    pub fn store_to(&mut self, memory: Memory, src: Operand) {
        let (packing, class) = (Packing::of(self.site.module(), self.site.type_id(src)), self.class(src));
        if class == Class::Memory {
            let from = self.memory_of(src);
            return self.copy(memory, from, src, packing.size_bytes());
        }
        for (index, part) in (0..).zip(self.read(src)) {
            let part = narrow_type(packing, class).map_or(part, |(ty, _)| self.ins().ireduce(ty, part));
            self.store_at(memory.plus(index * 8), part);
        }
    }

    pub fn address(&mut self, dst: Reg, place: &Place) {
        let Reached::Memory(memory, _) = self.reach(place) else { unreachable!("a register has no address") };
        let address = self.address_of(memory);
        self.notes.ranges.insert(address, Range::new(1, i64::MAX));
        self.write(dst, &[address]);
    }

    fn reach(&mut self, place: &Place) -> Reached {
        let mut reached = match place.root {
            Root::Register(reg) if self.class(reg) != Class::Memory => Reached::Register(reg),
            Root::Register(reg) => Reached::Memory(self.memory_of(reg.into()), Part::Unknown),
            Root::Global(global) => Reached::Memory(self.memory_of_global(global), Part::Global(global)),
        };
        let mut steps = place.steps.iter();
        for hop in self.site.hops(place).0 {
            let part = match (hop != Hop::Pointer).then(|| steps.next()).flatten() {
                Some(&Step::Field(field)) => Part::Field(field),
                Some(Step::Index(_)) => Part::Element,
                None => Part::Unknown,
            };
            let memory = match (hop, reached) {
                (Hop::Offset(bytes), Reached::Memory(memory, _)) => memory.plus(bytes),
                (Hop::Array { index, length, stride_bytes }, Reached::Memory(memory, _)) => {
                    let length = self.word(length.into());
                    self.element(memory, index, length, stride_bytes)
                }
                (Hop::Offset(_) | Hop::Array { .. }, Reached::Register(_)) => unreachable!("aggregates stay in memory"),
                (Hop::Pointer, _) => {
                    let base = self.word_at(reached, 0);
                    self.check_not_nil(base);
                    Memory { base, offset: 0 }
                }
                (Hop::Slice { index, stride_bytes }, _) => {
                    let (base, length) = (self.word_at(reached, 0), self.word_at(reached, 1));
                    self.note_count(length, stride_bytes);
                    self.element(Memory { base, offset: 0 }, index, length, stride_bytes)
                }
            };
            reached = Reached::Memory(memory, part);
        }
        reached
    }

    pub fn memory_of_global(&mut self, global: GlobalId) -> Memory {
        let globals = Memory { base: self.task_constant(offset_of!(Task, globals)), offset: 0 };
        globals.plus(self.site.image.global_offsets[global])
    }

    fn word_at(&mut self, reached: Reached, index: u32) -> Value {
        match reached {
            Reached::Register(reg) => self.builder.use_var(self.variables[reg][index as usize]),
            Reached::Memory(memory, part) => {
                self.noting(Some(Access::Scalar(None, part)), |this| this.load_at(memory.plus(index * 8), types::I64))
            }
        }
    }

    fn check_not_nil(&mut self, pointer: Value) {
        let is_nil = self.test(IntCC::Equal, pointer, 0);
        self.fault_if(is_nil, FaultKind::NilPointer);
    }

    fn element(&mut self, first: Memory, index: Operand, length: Value, stride_bytes: u32) -> Memory {
        let (ty, index) = (self.site.int_type(index), self.read_word(index));
        let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.index_fault_if(is_outside, FaultKind::for_index(ty.is_signed()), index, length);
        Memory { base: self.advance(first.base, index, stride_bytes), ..first }
    }

    pub fn advance(&mut self, start: Value, count: Value, stride_bytes: u32) -> Value {
        let stride = self.word(stride_bytes.into());
        let bytes = self.ins().imul(count, stride);
        self.ins().iadd(start, bytes)
    }

    /// A zero value from a run of cells that is already claimed. Without one the instruction goes to its routine, so
    /// this never collects.
    pub fn allocate(&mut self, ty: TypeId) -> Inline<Value> {
        let (index, cell_bytes) = Run::for_one(self.site.module(), ty).ok_or(NotInline)?;
        let base = self.load_at(self.task_field(Task::RUNS_OFFSET), types::I64);
        let run = Memory { base, offset: 0 }.plus((index * size_of::<Run>()) as u32);
        let [next, end] = [offset_of!(Run, next), offset_of!(Run, end)].map(|offset| run.plus(offset as u32));
        let (object, end) = (self.load_at(next, types::I64), self.load_at(end, types::I64));
        let is_spent = self.ins().icmp(IntCC::Equal, object, end);
        self.fall_back_if(is_spent);
        let following = self.plus(object, cell_bytes as u64);
        self.noting(Some(Access::Private), |this| this.store_at(next, following));
        // The same address, as a value that is known not to be nil.
        let object = self.plus(following, (cell_bytes as u64).wrapping_neg());
        self.notes.ranges.insert(object, Range::new(1, i64::MAX));
        Ok(object)
    }

    pub fn append(&mut self, dst: Reg, src: Operand, element: Operand) {
        let slice = self.read(src);
        let is_full = self.ins().icmp(IntCC::Equal, slice[1], slice[2]);
        self.fall_back_if(is_full);
        let base = self.advance(slice[0], slice[1], self.site.stride_bytes(src));
        self.noting(self.access_to(element, Part::Element), |this| this.store_to(Memory { base, offset: 0 }, element));
        let length = self.plus(slice[1], 1);
        self.write(dst, &[slice[0], length, slice[2]]);
    }

    pub fn slice_to_array(&mut self, dst: Reg, src: Operand) {
        let (slice, length) = (self.read(src), self.site.array_length(dst.into()).expect("it points to an array"));
        let is_short = self.test(IntCC::UnsignedLessThan, slice[1], length);
        self.unlikely(is_short, Self::failing_routine);
        self.write(dst, &slice[..1]);
    }

    pub fn slice(&mut self, dst: Reg, src: Operand, low: Operand, high: Operand, max: Option<Operand>) {
        let whole = self.read(src);
        let capacity = match self.site.array_length(src) {
            Some(length) => {
                self.check_not_nil(whole[0]);
                self.word(length)
            }
            None => whole[whole.len() - 1],
        };
        let (low, high, end) =
            (self.read_word(low), self.read_word(high), max.map_or(capacity, |max| self.read_word(max)));
        let failed = self.cold_block();
        for (below, above) in [(low, high), (high, end), (end, capacity)] {
            let is_disordered = self.ins().icmp(IntCC::UnsignedGreaterThan, below, above);
            self.divert_if(is_disordered, failed);
        }
        let next = self.builder.create_block();
        self.ins().jump(next, &[]);
        self.continue_in(failed);
        self.failing_routine();
        self.continue_in(next);

        let (length, capacity) = (self.ins().isub(high, low), self.ins().isub(end, low));
        // An address just past the end would keep the next object alive.
        let skipped = self.ins().select(capacity, low, capacity);
        let start = self.advance(whole[0], skipped, self.site.stride_bytes(src));
        self.receive(dst, &[start, length, capacity]);
    }
}
