//! Calls, returns and `try`.

use super::convention::{Class, Convention};
use super::registers::Memory;
use super::translate::Translator;
use super::{Callee, native};
use crate::bytecode::{FunctionId, Operand, Reg};
use crate::runtime::{Address, FaultKind, FrameLayout, INLINED_STACK_BYTES, Slot, Status, Task};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, BlockArg, Inst, InstBuilder, Value, types};
use std::mem::offset_of;

/// Splits a flat list of machine values among the values that they make up.
fn split<'a>(mut flat: &'a [Value], classes: &'a [Class]) -> impl Iterator<Item = &'a [Value]> {
    classes.iter().map(move |class| flat.split_off(..class.parts().len()).expect("the signature has them all"))
}

/// Whom a call calls.
#[derive(Clone, Copy)]
enum Target {
    Known(FunctionId),
    /// The two words of a function value that is not nil.
    Bound {
        environment: Value,
        word: Value,
    },
}

impl Translator<'_> {
    pub fn receive_parameters(&mut self, passed: &[Value]) {
        let classes = self.convention.parameters.clone();
        for ((reg, _), parts) in self.site.function().parameters().zip(split(passed, &classes)) {
            if parts.is_empty() { self.reload(reg) } else { self.receive(reg, parts) }
        }
    }

    pub fn return_values(&mut self, values: &[Operand]) {
        let mut returned = vec![self.status(Status::Returned)];
        for ((&value, &slot), class) in
            values.iter().zip(&self.site.frame().results).zip(self.convention.results.clone())
        {
            match class {
                Class::Memory => self.put(slot, value),
                _ => returned.extend(self.read(value)),
            }
        }
        self.ins().return_(&returned);
    }

    /// A result with no parts is in its slot.
    pub fn receive_results<'v>(
        &mut self,
        results: &[Reg],
        slots: impl Iterator<Item = Slot>,
        parts: impl Iterator<Item = &'v [Value]>,
    ) {
        for ((&reg, slot), parts) in results.iter().zip(slots).zip(parts) {
            if parts.is_empty() { self.take(reg, slot) } else { self.receive(reg, parts) }
        }
    }

    /// Shows the collector what it will need, and returns the callee's frame.
    pub fn prepare_call(&mut self, may_collect: bool) -> Value {
        let layout = self.site.frame();
        if may_collect {
            self.spill_roots();
            self.write_position();
        }
        // Whatever can reach a `try` counts as able to collect.
        if may_collect && self.site.image.catches {
            let distance = self.word(layout.size_bytes.into());
            self.set(layout.in_callee(Slot::CALLER), &[distance]);
        }
        self.plus(self.frame, layout.size_bytes.into())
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
        let convention = Convention::in_registers(self.site.module(), &self.site.module().functions[callee]);
        self.call_target(
            Target::Known(callee),
            &self.site.image.functions[callee].frame,
            &convention,
            results,
            arguments,
        );
    }

    pub fn invoke(&mut self, results: &[Reg], function: Operand, arguments: &[Operand]) {
        let (module, ty, words) = (self.site.module(), self.site.type_id(function), self.read(function));
        let is_nil = self.test(IntCC::Equal, words[1], 0);
        self.fault_if(is_nil, FaultKind::NilPointer);
        let (layout, convention) =
            (FrameLayout::of_function_type(module, ty), Convention::of_function_type(module, ty));
        self.call_target(
            Target::Bound { environment: words[0], word: words[1] },
            &layout,
            &convention,
            results,
            arguments,
        );
    }

    pub fn try_invoke(&mut self, panicked: Reg, function: Operand) {
        let (catcher, done) = (self.cold_block(), self.builder.create_block());
        let finish = |this: &mut Self, has_panicked: bool| {
            let flag = this.word(has_panicked.into());
            this.write(panicked, &[flag]);
            this.ins().jump(done, &[]);
        };
        let faulted = std::mem::replace(&mut self.faulted, catcher);
        self.invoke(&[], function, &[]);
        self.faulted = faulted;
        finish(self, false);

        self.continue_in(catcher);
        let status = self.call_host(Task::catch as *const (), &[self.task, self.frame], &[types::I32])[0];
        self.propagate(status);
        self.mark_cold();
        finish(self, true);
        self.continue_in(done);
    }

    fn call_target(
        &mut self,
        target: Target,
        layout: &FrameLayout,
        convention: &Convention,
        results: &[Reg],
        arguments: &[Operand],
    ) {
        let site = self.site;
        let in_callee = |&slot: &Slot| site.frame().in_callee(slot);
        let parameter_slots = || layout.registers.values().map(in_callee);
        let result_slots = || layout.results.iter().map(in_callee);

        let (may_collect, bound) = match target {
            Target::Known(callee) => (site.image.functions[callee].may_collect, None),
            Target::Bound { environment, .. } => (true, Some(environment)),
        };
        let frame = self.prepare_call(may_collect);
        let mut passed: Vec<_> = [self.task, frame].into_iter().chain(bound).collect();
        let parameters = parameter_slots().zip(&convention.parameters).skip(bound.iter().len());
        for (&argument, (slot, class)) in arguments.iter().zip(parameters) {
            match class {
                Class::Memory => self.put(slot, argument),
                _ => passed.extend(self.read(argument)),
            }
        }

        let (slow, done) = (self.cold_block(), self.builder.create_block());
        let finish = |this: &mut Self, returned: &[Value]| {
            this.ins().jump(done, &returned.iter().copied().map(BlockArg::Value).collect::<Vec<_>>());
        };
        let extent_bytes = match target {
            Target::Known(callee) => self.word(site.image.functions[callee].extent_bytes.into()),
            Target::Bound { .. } => self.callee_field(target, offset_of!(Callee, extent_bytes)),
        };
        self.check_stacks(frame, extent_bytes, slow);
        let call = self.call_body(target, convention, &passed, slow);
        let returned = self.builder.inst_results(call).to_vec();
        self.unlikely(returned[0], Self::unwind);
        finish(self, &returned[1..]);

        self.continue_in(slow);
        for (slot, parts) in parameter_slots().zip(split(&passed[2..], &convention.parameters)) {
            self.set(slot, parts);
        }
        self.write_position();
        let passed = [self.task, self.frame, frame, self.callee_number(target), extent_bytes];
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

    /// Leaves for `slow` unless both the task's stack and the machine's have room for the callee.
    fn check_stacks(&mut self, frame: Value, extent_bytes: Value, slow: Block) {
        let (needed, limit) =
            (self.plus(extent_bytes, INLINED_STACK_BYTES.into()), self.task_limit(offset_of!(Task, stack_end)));
        let end = self.ins().iadd(frame, needed);
        let overflows = self.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.divert_if(overflows, slow);
        let (pointer, limit) =
            (self.ins().get_stack_pointer(types::I64), self.task_limit(offset_of!(Task, native_stack_limit)));
        let is_short = self.ins().icmp(IntCC::UnsignedLessThan, pointer, limit);
        self.divert_if(is_short, slow);
    }

    /// Loaded afresh, since a register that held it would have to be saved across every call.
    fn task_limit(&mut self, offset: usize) -> Value {
        self.load_at(self.task_field(offset), types::I64)
    }

    fn callee_number(&mut self, target: Target) -> Value {
        match target {
            Target::Known(callee) => self.word(callee.0.into()),
            Target::Bound { word, .. } => self.plus(word, u64::MAX),
        }
    }

    fn callee_field(&mut self, target: Target, offset: usize) -> Value {
        let table = self.word(Address::of(self.environment.callees.values().as_slice()).to_word());
        let number = self.callee_number(target);
        let base = self.advance(table, number, size_of::<Callee>() as u32);
        self.load_at(Memory { base, offset: offset as i32 }, types::I64)
    }

    /// Calls the callee's compiled body, or leaves for `slow` while it has none.
    fn call_body(&mut self, target: Target, convention: &Convention, passed: &[Value], slow: Block) -> Inst {
        let body = match (target, self.own_body) {
            (Target::Known(callee), Some((own, body))) if own == callee => return self.ins().call(body, passed),
            (Target::Known(callee), _) if let body @ 1.. = self.environment.callees[callee].body.get() => {
                self.word(body as u64)
            }
            _ => {
                let body = self.callee_field(target, offset_of!(Callee, body));
                let is_missing = self.test(IntCC::Equal, body, 0);
                self.divert_if(is_missing, slow);
                body
            }
        };
        let signature = self.builder.import_signature(convention.signature());
        self.ins().call_indirect(signature, body, passed)
    }
}
