//! Making function values, and the work on an `any` that allocates nothing.

use super::lower::{Lowering, NoShortcut, Shortcut};
use crate::bytecode::{ClassId, FunctionId, Operand, Reg};
use crate::runtime::{MethodTable, Unboxing};

impl Lowering<'_> {
    pub fn closure(&mut self, dst: Reg, callee: FunctionId, environment: Operand) {
        self.pair(dst, environment, callee.to_word());
    }

    pub fn wrap(&mut self, dst: Reg, class: ClassId, src: Operand) -> Shortcut {
        if self.site.ty(src).is_pointer() {
            self.pair(dst, src, class.to_word());
        } else {
            let (dst, address) = (self.site.slot(dst), self.site.lasting_box(class, src).ok_or(NoShortcut)?);
            self.step(move |frame| frame.write(dst, [address.to_word(), class.to_word()]));
        }
        Ok(())
    }

    fn pair(&mut self, dst: Reg, pointer: Operand, word: u64) {
        let (dst, pointer) = (self.site.slot(dst), self.slot(pointer));
        self.step(move |frame| frame.write(dst, [frame.get(pointer), word]));
    }

    pub fn is(&mut self, dst: Reg, class: ClassId, src: Operand) {
        let (dst, src) = (self.site.slot(dst), self.site.location(src));
        self.step(move |frame| frame.set(dst, (frame.read::<2>(src)[1] == class.to_word()).into()));
    }

    pub fn unbox(&mut self, dst: Reg, class: ClassId, src: Operand) {
        let unboxing = Unboxing::new(self.site, dst, class, src);
        self.step_or_routine(move |frame| unboxing.run(frame));
    }

    pub fn method(&mut self, dst: Reg, src: Operand, name: Operand) {
        let (table, dst, src) = (MethodTable::new(self.site, dst, name), self.site.slot(dst), self.site.location(src));
        self.step(move |frame| {
            let [address, class] = frame.read(src);
            frame.write(dst, [address, table.find(class)]);
        });
    }
}
