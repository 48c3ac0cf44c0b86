//! Places, objects and slices, with their checks for nil and for bounds.

use super::convention::Class;
use super::registers::Memory;
use super::translate::Translator;
use crate::bytecode::{Hop, Operand, Place, Reg, Root, TypeId};
use crate::runtime::{FaultKind, Packing, Task};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, Value, types};
use std::mem::offset_of;

/// How far the walk along a place has come.
#[derive(Clone, Copy)]
enum Reached {
    /// A register that is held in variables.
    Register(Reg),
    Memory(Memory),
}

/// One side of a check.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bound {
    Constant(u64),
    Value(Value),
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
            Reached::Memory(memory) => self.load_from(dst, memory),
        }
    }

    pub fn load_from(&mut self, dst: Reg, memory: Memory) {
        let (packing, class) = (Packing::of(self.site.module(), self.site.type_id(dst)), self.class(dst));
        let parts = match narrow_type(packing, class) {
            _ if class == Class::Memory => {
                return self.copy(self.in_frame(self.site.slot(dst)), memory, packing.size_bytes());
            }
            Some((ty, signed)) => {
                let narrow = self.load_at(memory, ty);
                vec![self.extend(narrow, signed, types::I64)]
            }
            None => self.load_parts(memory, class),
        };
        self.write(dst, &parts);
    }

    pub fn store(&mut self, place: &Place, src: Operand) {
        match self.reach(place) {
            Reached::Register(dst) => self.assign(dst, src),
            Reached::Memory(memory) => self.store_to(memory, src),
        }
    }

    pub fn store_to(&mut self, memory: Memory, src: Operand) {
        let (packing, class) = (Packing::of(self.site.module(), self.site.type_id(src)), self.class(src));
        if class == Class::Memory {
            let from = self.memory_of(src);
            return self.copy(memory, from, packing.size_bytes());
        }
        for (index, part) in (0..).zip(self.read(src)) {
            let part = narrow_type(packing, class).map_or(part, |(ty, _)| self.ins().ireduce(ty, part));
            self.store_at(memory.plus(index * 8), part);
        }
    }

    pub fn address(&mut self, dst: Reg, place: &Place) {
        let Reached::Memory(memory) = self.reach(place) else { unreachable!("a register has no address") };
        let address = self.address_of(memory);
        self.write(dst, &[address]);
    }

    fn reach(&mut self, place: &Place) -> Reached {
        let mut reached = match place.root {
            Root::Register(reg) if self.class(reg) != Class::Memory => Reached::Register(reg),
            Root::Register(reg) => Reached::Memory(self.memory_of(reg.into())),
            Root::Global(global) => {
                let globals = Memory { base: self.task_constant(offset_of!(Task, globals)), offset: 0 };
                Reached::Memory(globals.plus(self.site.image.global_offsets[global]))
            }
        };
        for hop in self.site.hops(place).0 {
            reached = Reached::Memory(match (hop, reached) {
                (Hop::Offset(bytes), Reached::Memory(memory)) => memory.plus(bytes),
                (Hop::Array { index, length, stride_bytes }, Reached::Memory(memory)) => {
                    self.element(memory, index, Bound::Constant(length.into()), stride_bytes)
                }
                (Hop::Offset(_) | Hop::Array { .. }, Reached::Register(_)) => unreachable!("aggregates stay in memory"),
                (Hop::Pointer, _) => {
                    let base = self.word_at(reached, 0);
                    self.check_not_nil(base);
                    Memory { base, offset: 0 }
                }
                (Hop::Slice { index, stride_bytes }, _) => {
                    let (base, length) = (self.word_at(reached, 0), self.word_at(reached, 1));
                    self.element(Memory { base, offset: 0 }, index, Bound::Value(length), stride_bytes)
                }
            });
        }
        reached
    }

    fn word_at(&mut self, reached: Reached, index: u32) -> Value {
        match reached {
            Reached::Register(reg) => self.builder.use_var(self.variables[reg][index as usize]),
            Reached::Memory(memory) => self.load_at(memory.plus(index * 8), types::I64),
        }
    }

    fn check_not_nil(&mut self, pointer: Value) {
        if self.proven_below.insert((Bound::Constant(0), Bound::Value(pointer))) {
            let is_nil = self.test(IntCC::Equal, pointer, 0);
            self.fault_if(is_nil, FaultKind::NilPointer);
        }
    }

    fn element(&mut self, first: Memory, index: Operand, bound: Bound, stride_bytes: u32) -> Memory {
        let (ty, index) = (self.site.int_type(index), self.read_word(index));
        let (length, is_always_inside) = match bound {
            Bound::Constant(length) => (self.word(length), !ty.is_signed() && length.unbounded_shr(ty.width()) > 0),
            Bound::Value(length) => (length, false),
        };
        if !is_always_inside && self.proven_below.insert((Bound::Value(index), bound)) {
            let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
            self.index_fault_if(is_outside, FaultKind::for_index(ty.is_signed()), index, length);
        }
        Memory { base: self.advance(first.base, index, stride_bytes), ..first }
    }

    pub fn advance(&mut self, start: Value, count: Value, stride_bytes: u32) -> Value {
        let stride = self.word(stride_bytes.into());
        let bytes = self.ins().imul(count, stride);
        self.ins().iadd(start, bytes)
    }

    /// A zero value from a run of cells that is already claimed. Without one the instruction goes to its routine, so
    /// this never collects.
    pub fn allocate(&mut self, ty: TypeId) -> Value {
        let arguments = [self.task, self.word(ty.0.into())];
        let object = self.call_host(Task::allocate_one as *const (), &arguments, &[types::I64])[0];
        let is_refused = self.test(IntCC::Equal, object, 0);
        self.fall_back_if(is_refused);
        object
    }

    pub fn append(&mut self, dst: Reg, src: Operand, element: Operand) {
        let slice = self.read(src);
        let is_full = self.ins().icmp(IntCC::Equal, slice[1], slice[2]);
        self.fall_back_if(is_full);
        let base = self.advance(slice[0], slice[1], self.site.stride_bytes(src));
        self.store_to(Memory { base, offset: 0 }, element);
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
        self.write(dst, &[start, length, capacity]);
    }
}
