//! Branches, faults and polls. Whatever is unlikely goes in a cold block, out of the way of the rest.

use super::registers::Memory;
use super::translate::Translator;
use crate::bytecode::Label;
use crate::runtime::{Address, FaultKind, Slot, Status, Task};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlagsData, Value, types};
use std::mem::offset_of;
use std::sync::atomic::AtomicBool;

impl Translator<'_> {
    pub fn jump(&mut self, target: Label) {
        let block = self.block_at(target);
        self.ins().jump(block, &[]);
    }

    /// Goes to `target` if the truth of `condition` is `when`.
    pub fn branch(&mut self, condition: Value, when: bool, target: Label) {
        self.poll_if_backward(target);
        let (taken, next) = (self.block_at(target), self.builder.create_block());
        let (yes, no) = if when { (taken, next) } else { (next, taken) };
        self.ins().brif(condition, yes, &[], no, &[]);
        self.continue_in(next);
    }

    /// Goes on in a block that has all its predecessors.
    pub fn continue_in(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    pub fn mark_cold(&mut self) {
        self.builder.set_cold_block(self.builder.current_block().expect("a block is open"));
    }

    /// If `condition` holds, the instruction starts again in its routine. It must not have written anything yet.
    pub fn fall_back_if(&mut self, condition: Value) {
        let block = self.fallback.unwrap_or_else(|| self.cold_block());
        self.fallback = Some(block);
        self.divert_if(condition, block);
    }

    /// Leaves for `block` if `condition` holds.
    pub fn divert_if(&mut self, condition: Value, block: Block) {
        let next = self.builder.create_block();
        self.ins().brif(condition, block, &[], next, &[]);
        self.continue_in(next);
    }

    /// If `condition` holds, runs `cold`, which must end its block.
    pub fn unlikely(&mut self, condition: Value, cold: impl FnOnce(&mut Self)) {
        let (block, next) = (self.cold_block(), self.builder.create_block());
        self.ins().brif(condition, block, &[], next, &[]);
        self.continue_in(block);
        cold(self);
        self.continue_in(next);
    }

    pub fn fault_if(&mut self, condition: Value, kind: FaultKind) {
        self.unlikely(condition, |this| this.raise(kind));
    }

    pub fn index_fault_if(&mut self, condition: Value, kind: FaultKind, index: Value, length: Value) {
        self.unlikely(condition, |this| {
            this.store_at(this.task_field(offset_of!(Task, fault.index)), index);
            this.store_at(this.task_field(offset_of!(Task, fault.length)), length);
            this.raise(kind);
        });
    }

    fn raise(&mut self, kind: FaultKind) {
        let kind = self.ins().iconst(types::I32, kind as i64);
        self.store_at(self.task_field(offset_of!(Task, fault.kind)), kind);
        self.store_at(self.task_field(offset_of!(Task, frame)), self.frame);
        self.unwind();
    }

    /// Adds this frame to the backtrace, and returns.
    pub fn unwind(&mut self) {
        self.write_position();
        let faulted = self.faulted;
        self.ins().jump(faulted, &[]);
    }

    /// Returns if the status is that of a fault. The position must be written already.
    pub fn propagate(&mut self, status: Value) {
        self.divert_if(status, self.faulted);
    }

    pub fn finish_faulted_block(&mut self) {
        self.builder.set_cold_block(self.faulted);
        self.builder.switch_to_block(self.faulted);
        let parts: Vec<_> = self.convention.results.iter().flat_map(|class| class.parts()).collect();
        let mut results = vec![self.status(Status::Faulted)];
        results.extend(parts.into_iter().map(|ty| self.constant(ty, 0)));
        self.ins().return_(&results);
    }

    pub fn write_position(&mut self) {
        let position = self.word(self.site.position.to_word());
        self.set(Slot::POSITION, &[position]);
    }

    pub fn poll_if_backward(&mut self, target: Label) {
        if target <= self.site.position.label {
            self.poll();
        }
    }

    pub fn poll(&mut self) {
        if let Some(flag) = self.environment.interrupt.as_deref().map(Address::of::<AtomicBool>) {
            let flag = self.word(flag.to_word());
            let is_set = self.ins().atomic_load(types::I8, MemFlagsData::trusted(), flag);
            self.fault_if(is_set, FaultKind::Interrupted);
        }
    }

    pub fn task_field(&self, offset: usize) -> Memory {
        Memory { base: self.task, offset: offset as i32 }
    }

    /// A field of the task that stays the same for the whole run.
    pub fn task_constant(&mut self, offset: usize) -> Value {
        let Memory { base, offset } = self.task_field(offset);
        self.ins().load(types::I64, MemFlagsData::trusted().with_readonly().with_can_move(), base, offset)
    }
}
