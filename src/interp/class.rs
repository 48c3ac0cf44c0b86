//! Making function values, and the work on an `any` that allocates nothing.

use super::lower::{Lowering, NoShortcut, Shortcut};
use super::threading::{Ip, Next, Operation, Step};
use crate::bytecode::{ClassId, FunctionId, Operand, Reg};
use crate::runtime::{Location, MethodTable, Slot, Unboxing};

#[derive(Clone, Copy)]
pub struct Method {
    dst: Slot,
    src: Location,
    table: MethodTable,
}

impl Operation for Method {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let [address, class] = step.frame.read(self.src);
        step.frame.write(self.dst, [address, self.table.find(class)]);
        N::proceed(step)
    }
}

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
        let class_word = self.identity(src);
        self.test_range(class_word, (class.to_word(), class.to_word()), self.site.slot(dst));
    }

    pub fn unbox(&mut self, dst: Reg, class: ClassId, src: Operand) {
        // An empty register has no word of its own to pass on.
        let first = if self.site.words(dst) == 0 { Slot::TEMPORARIES[0] } else { self.site.slot(dst) };
        let unboxing = Unboxing::new(self.site, dst, class, src);
        self.attempt_on_task(first, move |frame, _| unboxing.run(frame).map(|()| frame.get(first)));
    }

    pub fn method(&mut self, dst: Reg, src: Operand, name: Operand) {
        let (table, dst, src) = (MethodTable::new(self.site, dst, name), self.site.slot(dst), self.site.location(src));
        self.code.push(Method { dst, src, table });
        self.held.overwrite(dst, 2);
    }
}
