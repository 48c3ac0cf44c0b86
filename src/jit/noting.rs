//! Telling the passes what the bytecode's types say of values and of memory.

use super::convention::Class;
use super::pass::{Access, Part, Range};
use super::translate::Translator;
use crate::bytecode::{Instruction, Operand, Reg, Type, TypeId};
use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::{Inst, Value};

/// No address space holds more elements than this, unless they are empty.
const MAX_COUNT: i64 = 1 << 57;

impl Translator<'_> {
    /// Says what the loads, stores and calls that `emit` makes can touch.
    pub fn noting<T>(&mut self, access: Option<Access>, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (first, outcome) = (self.builder.func.dfg.num_insts(), emit(self));
        let dfg = &self.builder.func.dfg;
        for inst in (first..dfg.num_insts()).map(Inst::new) {
            let (opcode, flags) = (dfg.insts[inst].opcode(), dfg.insts[inst].memflags_data(dfg));
            if (opcode.can_load() || opcode.can_store() || opcode.is_call()) && !flags.is_some_and(|it| it.readonly()) {
                self.notes.accesses.extend(access.map(|access| (inst, access)));
            }
        }
        outcome
    }

    /// How a value like this one is touched, where it is held so.
    pub fn access_to(&self, operand: impl Into<Operand>, part: Part) -> Option<Access> {
        self.access_of_type(self.site.type_id(operand), part)
    }

    pub fn access_of_type(&self, ty: TypeId, part: Part) -> Option<Access> {
        let module = self.site.module();
        let access = Access::Scalar(Some(ty).filter(|&ty| !module.types[ty].is_reference()), part);
        (Class::of(module, ty) != Class::Memory).then_some(access)
    }

    /// Whether the instruction's routine leaves every array, struct and object as it was.
    pub fn writes_only_registers(&self) -> bool {
        use Instruction as I;
        matches!(
            self.site.instruction(),
            I::Arithmetic { .. }
                | I::Ternary { .. }
                | I::Unary { .. }
                | I::Extreme { .. }
                | I::Compare { .. }
                | I::Branch { .. }
                | I::New { .. }
                | I::Make { .. }
        ) || matches!(*self.site.instruction(), I::Convert { dst, .. } if self.site.ty(dst).as_number().is_some())
    }

    /// Gives a register values that have just been made, and of which the IR alone says little.
    pub fn receive(&mut self, reg: Reg, parts: &[Value]) {
        match (self.site.ty(reg), parts) {
            (Type::Slice(_), [_, counts @ ..]) => {
                counts.iter().for_each(|&count| self.note_count(count, self.site.stride_bytes(reg)))
            }
            (Type::String, &[_, length]) => self.note_count(length, 1),
            (_, &[word]) if let Ok(ty) = self.inline_type(reg) => {
                self.notes.ranges.insert(word, Range::of_width(ty.width(), ty.is_signed()));
            }
            _ => {}
        }
        self.write(reg, parts);
    }

    /// The value is a number of elements of this size.
    pub fn note_count(&mut self, count: Value, stride_bytes: u32) {
        self.notes.ranges.insert(count, Range::new(0, if stride_bytes == 0 { i64::MAX } else { MAX_COUNT }));
    }
}
