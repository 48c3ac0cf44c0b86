//! Reading and writing bytecode registers, whichever [`Class`] they have, and moving them to and from the frame.
//!
//! A float register is two variables. The second, the loose one, feeds further arithmetic: it may hold any NaN, and for a
//! narrow format it is an `f64`. The first is a narrow float's encoding. For an `f32` or `f64` it matters only when the
//! loose one is a NaN, and then holds the exact NaN. What is not used is dropped, so a chain of operations pays for its
//! exact bits only at its end.

use super::convention::Class;
use super::copying::MAX_INLINE_BYTES;
use super::pass::Access;
use super::translate::Translator;
use super::{narrow, native};
use crate::bytecode::{Operand, Reg};
use crate::num::NumberType;
use crate::runtime::{Address, Slot};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value, types};

#[derive(Clone, Copy)]
pub struct Memory {
    pub base: Value,
    pub offset: i32,
}

impl Memory {
    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes as i32, ..self }
    }
}

/// Nothing here can trap, but a struct's bytes need not be aligned for the pieces in which they are copied.
pub const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

impl Translator<'_> {
    pub fn class(&self, operand: impl Into<Operand>) -> Class {
        Class::of(self.site.module(), self.site.type_id(operand))
    }

    /// The types of a register's variables.
    pub fn variable_types(&self, reg: Reg) -> impl Iterator<Item = ir::Type> + use<> {
        let class = self.class(reg);
        class.parts().chain(if let Class::Float(ty) = class {
            Some(ty)
        } else {
            self.narrow_format(reg).map(|_| types::F64)
        })
    }

    pub fn declare_variables(&mut self) {
        for reg in self.site.function().registers.ids() {
            let variables = self.variable_types(reg).map(|ty| self.builder.declare_var(ty)).collect();
            self.variables.push(variables);
        }
    }

    pub fn constant(&mut self, ty: ir::Type, bits: u64) -> Value {
        match ty {
            types::F32 => self.ins().f32const(Ieee32::with_bits(bits as u32)),
            types::F64 => self.ins().f64const(Ieee64::with_bits(bits)),
            _ => self.word(bits),
        }
    }

    /// The parts of an operand, of which one that stays in memory has none.
    pub fn read(&mut self, operand: Operand) -> Vec<Value> {
        let mut parts = self.read_first_variables(operand);
        if let (Operand::Register(_), Class::Float(_)) = (operand, self.class(operand)) {
            let loose = self.read_loose(operand);
            let is_nan = self.is_nan(loose);
            parts[0] = self.ins().select(is_nan, parts[0], loose);
        }
        parts
    }

    pub fn default_nan(&mut self, ty: ir::Type) -> Value {
        self.constant(ty, if ty == types::F32 { f32::NAN.to_bits().into() } else { f64::NAN.to_bits() })
    }

    fn read_first_variables(&mut self, operand: Operand) -> Vec<Value> {
        let parts = self.class(operand).parts();
        match operand {
            Operand::Register(reg) => {
                (0..parts.len()).map(|part| self.builder.use_var(self.variables[reg][part])).collect()
            }
            Operand::Constant(id) => {
                parts.zip(self.site.image.constant(id)).map(|(ty, &bits)| self.constant(ty, bits)).collect()
            }
        }
    }

    pub fn read_word(&mut self, operand: Operand) -> Value {
        self.read(operand)[0]
    }

    pub fn read_loose(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Register(reg) => self.builder.use_var(self.variables[reg][1]),
            Operand::Constant(id) => match self.narrow_format(operand) {
                Some(format) => self.double(narrow::decoded(format, self.site.image.constant(id)[0])),
                None => self.read_word(operand),
            },
        }
    }

    /// Gives a register its parts. A float may have its loose value as a second, and a small `bigint` only its `i64`.
    pub fn write(&mut self, reg: Reg, parts: &[Value]) {
        let parts: &[Value] = match (parts, self.narrow_format(reg)) {
            (&[bits], Some(format)) => &[bits, self.decode(format, bits)],
            (&[small], _) if self.site.ty(reg).is_bigint() => &[self.word(0), small],
            _ if self.has_padding_limb(reg) => &[parts, &[self.word(0)]].concat(),
            _ => parts,
        };
        for (&variable, &part) in self.variables[reg].iter().zip(parts.iter().cycle()) {
            self.builder.def_var(variable, part);
        }
    }

    /// Whether the top limb of a register holds only a padding bit, so that arithmetic leaves it out.
    fn has_padding_limb(&self, reg: Reg) -> bool {
        matches!(self.site.ty(reg).as_number(), Some(NumberType::Fixed(ty)) if ty.limb_count() > ty.raw().limb_count())
    }

    /// Writes the outcome of a comparison to a bool.
    pub fn write_flag(&mut self, reg: Reg, flag: Value) {
        let word = self.ins().uextend(types::I64, flag);
        self.write(reg, &[word]);
    }

    /// What all the variables of a register would hold for this operand.
    pub fn read_all(&mut self, operand: Operand) -> Vec<Value> {
        let mut parts = self.read_first_variables(operand);
        // A sum that starts from a number then has the same NaN all the way round its loop.
        if let (Operand::Constant(id), Class::Float(ty), Some(float)) =
            (operand, self.class(operand), self.site.ty(operand).as_float())
            && !narrow::decoded(float.format(), self.site.image.constant(id)[0]).is_nan()
        {
            parts[0] = self.default_nan(ty);
        }
        if matches!(self.class(operand), Class::Float(_)) || self.narrow_format(operand).is_some() {
            parts.push(self.read_loose(operand));
        }
        parts
    }

    pub fn assign(&mut self, dst: Reg, src: Operand) {
        if self.class(dst) == Class::Memory {
            return self.put(self.site.slot(dst), src);
        }
        let parts = self.read_all(src);
        self.write(dst, &parts);
    }

    pub fn select(&mut self, dst: Reg, condition: Operand, yes: Operand, no: Operand) {
        let condition = self.read_word(condition);
        if self.class(dst) == Class::Memory {
            let [yes, no] = [yes, no].map(|choice| {
                let memory = self.memory_of(choice);
                self.address_of(memory)
            });
            let chosen = Memory { base: self.ins().select(condition, yes, no), offset: 0 };
            return self.copy(self.in_frame(self.site.slot(dst)), chosen, dst.into(), self.site.words(dst) * 8);
        }
        let (yes, no) = (self.read_all(yes), self.read_all(no));
        let parts = self.select_each(condition, &yes, &no);
        self.write(dst, &parts);
    }

    pub fn zero(&mut self, reg: Reg) {
        if self.class(reg) != Class::Memory {
            let parts: Vec<_> = self.class(reg).parts().map(|ty| self.constant(ty, 0)).collect();
            return self.write(reg, &parts);
        }
        let (slot, words) = (self.site.slot(reg), self.site.words(reg));
        if words * 8 <= MAX_INLINE_BYTES {
            let zero = self.word(0);
            return self.store_parts(self.in_frame(slot), &vec![zero; words as usize]);
        }
        let arguments = [self.address_of(self.in_frame(slot)), self.word(u64::from(words) * 8)];
        self.call_host(native::zero as *const (), &arguments, &[]);
    }

    /// Makes the register's slot hold its value.
    pub fn spill(&mut self, reg: Reg) {
        let parts = self.read(reg.into());
        self.set(self.site.slot(reg), &parts);
    }

    /// Shows the collector the references that must survive this instruction.
    pub fn spill_roots(&mut self) {
        for reg in self.site.image.roots(self.site.position).iter() {
            let parts = self.read(reg.into());
            self.set(self.site.slot(reg), &parts[..parts.len().min(1)]);
        }
    }

    /// Gives the register the value in its slot.
    pub fn reload(&mut self, reg: Reg) {
        let parts = self.get(self.site.slot(reg), self.class(reg));
        self.receive(reg, &parts);
    }

    /// Copies an operand of any class to a slot.
    pub fn put(&mut self, slot: Slot, src: Operand) {
        self.put_at(self.in_frame(slot), src);
    }

    /// Copies an operand of any class, in its register form.
    pub fn put_at(&mut self, to: Memory, src: Operand) {
        if self.class(src) == Class::Memory {
            let from = self.memory_of(src);
            return self.copy(to, from, src, self.site.words(src) * 8);
        }
        let parts = self.read(src);
        self.store_parts(to, &parts);
    }

    /// Copies a slot to a register of any class.
    pub fn take(&mut self, dst: Reg, slot: Slot) {
        if self.class(dst) == Class::Memory {
            return self.copy(
                self.in_frame(self.site.slot(dst)),
                self.in_frame(slot),
                dst.into(),
                self.site.words(dst) * 8,
            );
        }
        let parts = self.get(slot, self.class(dst));
        self.receive(dst, &parts);
    }

    pub fn get(&mut self, slot: Slot, class: Class) -> Vec<Value> {
        self.load_parts(self.in_frame(slot), class)
    }

    /// The slot must not hold an array or a struct.
    pub fn set(&mut self, slot: Slot, parts: &[Value]) {
        self.noting(Some(Access::Private), |this| this.store_parts(this.in_frame(slot), parts));
    }

    fn store_parts(&mut self, memory: Memory, parts: &[Value]) {
        for (index, &part) in (0..).zip(parts) {
            let word = self.bits_of(part);
            self.store_at(memory.plus(index * 8), word);
        }
    }

    /// The target is little-endian, so an `f32` is at the start of its word.
    pub fn load_parts(&mut self, memory: Memory, class: Class) -> Vec<Value> {
        (0..).zip(class.parts()).map(|(index, ty)| self.load_at(memory.plus(index * 8), ty)).collect()
    }

    pub fn in_frame(&self, slot: Slot) -> Memory {
        Memory { base: self.frame, offset: slot.offset_bytes() as i32 }
    }

    /// Where an operand that stays in memory is.
    pub fn memory_of(&mut self, operand: Operand) -> Memory {
        match operand {
            Operand::Register(reg) => self.in_frame(self.site.slot(reg)),
            Operand::Constant(id) => {
                let address = Address::of(self.site.image.constant(id));
                Memory { base: self.word(address.to_word()), offset: 0 }
            }
        }
    }

    pub fn address_of(&mut self, memory: Memory) -> Value {
        self.plus(memory.base, memory.offset as u64)
    }

    pub fn load_at(&mut self, memory: Memory, ty: ir::Type) -> Value {
        self.ins().load(ty, ACCESS, memory.base, memory.offset)
    }

    pub fn store_at(&mut self, memory: Memory, value: Value) {
        let access = (memory.base == self.task).then_some(Access::Private);
        self.noting(access, |this| this.ins().store(ACCESS, value, memory.base, memory.offset));
    }
}
