//! Calls and returns.

use super::convention::{Class, Convention};
use super::native;
use super::translate::Translator;
use crate::bytecode::{FunctionId, Operand, Reg};
use crate::runtime::{Address, Slot, Status, Task};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockArg, Inst, InstBuilder, MemFlagsData, Value, types};
use std::mem::offset_of;

/// Splits a flat list of machine values among the values that they make up.
pub fn split<'a>(mut flat: &'a [Value], classes: &'a [Class]) -> impl Iterator<Item = &'a [Value]> {
    classes.iter().map(move |class| flat.split_off(..class.parts().len()).expect("the signature has them all"))
}

impl Translator<'_> {
    pub fn receive_parameters(&mut self, passed: &[Value]) {
        let classes = self.convention.parameters.clone();
        for ((reg, _), parts) in self.site.function().parameters().zip(split(passed, &classes)) {
            if parts.is_empty() { self.reload(reg) } else { self.write(reg, parts) }
        }
    }

    pub fn return_values(&mut self, values: &[Operand]) {
        let mut returned = vec![self.status(Status::Returned)];
        returned.extend(self.pass_results(values, &self.convention.results.clone()));
        self.ins().return_(&returned);
    }

    /// Puts in the frame the results that travel there, and returns the parts of the others.
    pub fn pass_results(&mut self, values: &[Operand], classes: &[Class]) -> Vec<Value> {
        let mut parts = Vec::new();
        for ((&value, &slot), class) in values.iter().zip(&self.site.frame().results).zip(classes) {
            match class {
                Class::Memory => self.put(slot, value),
                _ => parts.extend(self.read(value)),
            }
        }
        parts
    }

    /// A result with no parts is in its slot.
    pub fn receive_results<'v>(
        &mut self,
        results: &[Reg],
        slots: impl Iterator<Item = Slot>,
        parts: impl Iterator<Item = &'v [Value]>,
    ) {
        for ((&reg, slot), parts) in results.iter().zip(slots).zip(parts) {
            if parts.is_empty() { self.take(reg, slot) } else { self.write(reg, parts) }
        }
    }

    /// Shows the collector what it will need, and returns the callee's frame.
    pub fn prepare_call(&mut self, callee: FunctionId) -> Value {
        if self.site.image.functions[callee].may_collect {
            self.spill_roots();
            self.write_position();
        }
        self.plus(self.frame, self.site.frame().size_bytes.into())
    }

    /// The whole of an adapter: it moves the arguments from the frame into registers, and the results back.
    pub fn adapt(&mut self) {
        let (convention, layout) =
            (Convention::in_registers(self.site.module(), self.site.function()), self.site.frame());
        let mut passed = vec![self.task, self.frame];
        for (&slot, &class) in layout.registers.values().zip(&convention.parameters) {
            passed.extend(self.get(slot, class));
        }
        let (_, body) = self.own_body.expect("an adapter has a body to call");
        let call = self.ins().call(body, &passed);
        let returned = self.builder.inst_results(call).to_vec();
        for (&slot, parts) in layout.results.iter().zip(split(&returned[1..], &convention.results)) {
            self.set(slot, parts);
        }
        self.ins().return_(&returned[..1]);
    }

    pub fn call(&mut self, results: &[Reg], callee: FunctionId, arguments: &[Operand]) {
        let (site, image) = (self.site, &self.site.image.functions[callee]);
        let convention = Convention::in_registers(site.module(), &site.module().functions[callee]);
        let in_callee = |&slot: &Slot| site.frame().in_callee(slot);
        let parameter_slots = || image.frame.registers.values().map(in_callee);
        let result_slots = || image.frame.results.iter().map(in_callee);

        let frame = self.prepare_call(callee);
        let mut passed = vec![self.task, frame];
        for ((&argument, slot), class) in arguments.iter().zip(parameter_slots()).zip(&convention.parameters) {
            match class {
                Class::Memory => self.put(slot, argument),
                _ => passed.extend(self.read(argument)),
            }
        }

        let (slow, done) = (self.cold_block(), self.builder.create_block());
        let finish = |this: &mut Self, returned: &[Value]| {
            this.ins().jump(done, &returned.iter().copied().map(BlockArg::Value).collect::<Vec<_>>());
        };
        self.check_stacks(frame, callee, slow);
        let call = self.call_body(callee, &convention, &passed, slow);
        let returned = self.builder.inst_results(call).to_vec();
        self.unlikely(returned[0], Self::unwind);
        finish(self, &returned[1..]);

        self.continue_in(slow);
        for (slot, parts) in parameter_slots().zip(split(&passed[2..], &convention.parameters)) {
            self.set(slot, parts);
        }
        self.write_position();
        let passed = [self.task, self.frame, frame, self.word(callee.0.into()), self.word(image.extent_bytes.into())];
        let status = self.call_host(native::call_through_tiers as *const (), &passed, &[types::I32])[0];
        self.unlikely(status, Self::unwind);
        self.mark_cold();
        let returned: Vec<_> =
            result_slots().zip(&convention.results).flat_map(|(slot, &class)| self.get(slot, class)).collect();
        finish(self, &returned);

        let parts = convention.results.iter().flat_map(|class| class.parts());
        let returned: Vec<_> = parts.map(|ty| self.builder.append_block_param(done, ty)).collect();
        self.continue_in(done);
        self.receive_results(results, result_slots(), split(&returned, &convention.results));
    }

    pub fn overflows_stack(&mut self, frame: Value, callee: FunctionId) -> Value {
        let end = self.plus(frame, self.site.image.functions[callee].extent_bytes.into());
        let limit = self.task_constant(offset_of!(Task, stack_end));
        self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit)
    }

    /// Leaves for `slow` unless both the task's stack and the machine's have room for the callee.
    fn check_stacks(&mut self, frame: Value, callee: FunctionId, slow: Block) {
        let overflows = self.overflows_stack(frame, callee);
        self.divert_if(overflows, slow);
        let (pointer, limit) =
            (self.ins().get_stack_pointer(types::I64), self.task_constant(offset_of!(Task, native_stack_limit)));
        let is_short = self.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
        self.divert_if(is_short, slow);
    }

    /// Calls the callee's compiled body, or leaves for `slow` while it has none.
    fn call_body(&mut self, callee: FunctionId, convention: &Convention, passed: &[Value], slow: Block) -> Inst {
        if let Some((_, body)) = self.own_body.filter(|&(own, _)| own == callee) {
            return self.ins().call(body, passed);
        }
        let cell = &self.environment.bodies[callee];
        let body = match (cell.get(), Address::of(cell)) {
            (0, cell) => {
                let cell = self.word(cell.to_word());
                let body = self.ins().load(types::I64, MemFlagsData::trusted(), cell, 0);
                let is_missing = self.test(IntCC::Equal, body, 0);
                self.divert_if(is_missing, slow);
                body
            }
            (body, _) => self.word(body as u64),
        };
        let signature = self.builder.import_signature(convention.signature());
        self.ins().call_indirect(signature, body, passed)
    }
}
