//! Inlining short functions into the loops that call them.
//!
//! An inlined call still has its frame on the task's stack, and still passes the stack check. It just does not write
//! to that frame until something looks, so faults, backtraces and roots need nothing new.

use super::call::split;
use super::convention::Class;
use super::translate::{Translator, Walk};
use crate::bytecode::{FunctionId, Instruction, Operand, Reg};
use crate::runtime::{FaultKind, Site, Slot};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};
use std::mem::{replace, take};

/// Past this length a call's own cost hardly shows.
const MAX_CALLEE_INSTRUCTIONS: usize = 64;
const MAX_DEPTH: usize = 3;
/// Inlining stops here, so that it never makes a function too large to compile.
const MAX_IR_INSTRUCTIONS: usize = super::MAX_IR_INSTRUCTIONS / 16;

impl Translator<'_> {
    pub fn should_inline(&self, callee: FunctionId) -> bool {
        let function = &self.site.module().functions[callee];
        let is_repeated = !self.inlined_returns.is_empty() || self.walk.in_loops[self.site.position.label];
        is_repeated
            && function.code.len().max(function.registers.len()) <= MAX_CALLEE_INSTRUCTIONS
            && !function.code.values().any(|it| matches!(*it, Instruction::Call { callee: next, .. } if next == callee))
            && self.inlined_returns.len() < MAX_DEPTH
            && self.builder.func.dfg.num_insts() < MAX_IR_INSTRUCTIONS
    }

    pub fn inline_call(&mut self, results: &[Reg], callee: FunctionId, arguments: &[Operand]) {
        let (caller, site) = (self.site, Site::entry(self.site.image, callee));
        let in_callee = |&slot: &Slot| caller.frame().in_callee(slot);
        let image = &site.image.functions[callee];
        let (frame, extent_bytes) = (self.prepare_call(image.may_collect), self.word(image.extent_bytes.into()));
        let overflows = self.overflows_stack(frame, extent_bytes);
        self.fault_if(overflows, FaultKind::StackOverflow);
        let mut passed = Vec::new();
        for (&argument, slot) in arguments.iter().zip(site.frame().registers.values().map(in_callee)) {
            passed.push(self.read_all(argument));
            if self.class(argument) == Class::Memory {
                self.put(slot, argument);
            }
        }
        let (faulted, done) = (self.cold_block(), self.builder.create_block());
        let classes: Vec<_> = results.iter().map(|&reg| self.class(reg)).collect();
        let parts = classes.iter().flat_map(|class| class.parts());
        let returned: Vec<_> = parts.map(|ty| self.builder.append_block_param(done, ty)).collect();

        let outer = (
            replace(&mut self.site, site),
            replace(&mut self.frame, frame),
            replace(&mut self.faulted, faulted),
            replace(&mut self.walk, Walk::new(site.function())),
            take(&mut self.variables),
            take(&mut self.proven_below),
        );
        self.inlined.push(callee);
        self.inlined_returns.push(done);
        self.declare_variables();
        for (reg, parts) in site.function().registers.ids().zip(&passed) {
            self.write(reg, parts);
        }
        self.start();
        self.translate_blocks();
        self.inlined_returns.pop();
        (self.site, self.frame, self.faulted, self.walk, self.variables, self.proven_below) = outer;

        self.continue_in(faulted);
        self.unwind();
        self.continue_in(done);
        self.receive_results(results, site.frame().results.iter().map(in_callee), split(&returned, &classes));
    }

    pub fn return_inlined(&mut self, values: &[Operand], done: Block) {
        let classes: Vec<_> = values.iter().map(|&value| self.class(value)).collect();
        let returned: Vec<_> = self.pass_results(values, &classes).into_iter().map(BlockArg::Value).collect();
        self.ins().jump(done, &returned);
    }
}
