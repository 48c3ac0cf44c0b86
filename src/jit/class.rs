//! Making function values, and the work on an `any`.

use super::registers::Memory;
use super::translate::{Inline, Translator};
use crate::bytecode::{ClassId, FunctionId, Operand, Reg};
use crate::runtime::MethodTable;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, types};

impl Translator<'_> {
    pub fn closure(&mut self, dst: Reg, callee: FunctionId, environment: Operand) {
        let words = [self.read_word(environment), self.word(callee.to_word())];
        self.write(dst, &words);
    }

    pub fn wrap_in_any(&mut self, dst: Reg, class: ClassId, src: Operand) -> Inline {
        let address = if self.site.ty(src).is_pointer() {
            self.read_word(src)
        } else if let Some(address) = self.site.lasting_box(class, src) {
            self.word(address.to_word())
        } else {
            let base = self.allocate(self.site.type_id(src))?;
            self.store_to(Memory { base, offset: 0 }, src);
            base
        };
        let class = self.word(class.to_word());
        self.write(dst, &[address, class]);
        Ok(())
    }

    pub fn is(&mut self, dst: Reg, class: ClassId, src: Operand) {
        let held = self.identity(src);
        let is_same = self.test(IntCC::Equal, held, class.to_word());
        self.write_flag(dst, is_same);
    }

    pub fn unbox(&mut self, dst: Reg, class: ClassId, src: Operand) {
        let any = self.read(src);
        let is_other = self.test(IntCC::NotEqual, any[1], class.to_word());
        self.unlikely(is_other, Self::failing_routine);
        if self.site.ty(dst).is_pointer() {
            self.write(dst, &any[..1]);
        } else {
            self.load_from(dst, Memory { base: any[0], offset: 0 });
        }
    }

    pub fn method(&mut self, dst: Reg, src: Operand, name: Operand) {
        let (table, any) = (MethodTable::new(self.site, dst, name), self.read(src));
        let (start, index) = (self.word(table.start.to_word()), self.masked(any[1], table.mask));
        let address = self.advance(start, index, 8);
        let entry = self.ins().load(types::I64, MemFlagsData::trusted().with_readonly().with_can_move(), address, 0);
        // What is left is the function if the class is this one, and otherwise has bits above it.
        let class = self.shifted_left(any[1], 32);
        let (function, nil) = (self.ins().bxor(entry, class), self.word(0));
        let is_found = self.test(IntCC::UnsignedLessThanOrEqual, function, u32::MAX.into());
        let function = self.ins().select(is_found, function, nil);
        self.write(dst, &[any[0], function]);
    }
}
