//! Inlining short functions, into the loops that call them and into themselves.
//!
//! An inlined call still has its frame on the task's stack, within the room that all compiled code is given. It just does
//! not write to that frame until something looks, so faults, backtraces and roots need nothing new.

use super::convention::Class;
use super::translate::{Translator, Walk};
use crate::bytecode::{FunctionId, Operand, Reg};
use crate::runtime::{INLINED_STACK_BYTES, Site, Slot};
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};
use std::mem::{replace, take};

/// Past this length a call's own cost hardly shows.
const MAX_CALLEE_INSTRUCTIONS: usize = 96;
/// For a call that no loop repeats, and one of a function to itself. They halve at each level, as calls multiply.
const MAX_UNREPEATED_INSTRUCTIONS: usize = 24;
const MAX_RECURSIVE_INSTRUCTIONS: usize = 48;
const MAX_DEPTH: usize = 3;
/// Inlining stops here, so that it never makes a function too large to compile.
const MAX_IR_INSTRUCTIONS: usize = super::MAX_IR_INSTRUCTIONS / 16;

/// An inlined call that is being translated.
pub struct Inlined {
    /// Where it returns to.
    pub done: Block,
    is_repeated: bool,
    /// The size of the frames below its own, from that of the function being compiled.
    offset_bytes: u32,
}

impl Translator<'_> {
    pub fn should_inline(&self, callee: FunctionId) -> bool {
        let (function, depth) = (&self.site.module().functions[callee], self.open_calls.len());
        let is_recursive = || function.callees().any(|next| next == callee);
        let most = match self.own_body {
            _ if depth == MAX_DEPTH || function.code.len() > MAX_CALLEE_INSTRUCTIONS => return false,
            _ if self.is_repeated() && !is_recursive() => MAX_CALLEE_INSTRUCTIONS,
            Some((own, _)) if own == callee => MAX_RECURSIVE_INSTRUCTIONS >> depth,
            // The program's entry runs only once.
            Some((own, _)) if !is_recursive() && self.site.module().functions[own].name != "main" => {
                MAX_UNREPEATED_INSTRUCTIONS >> depth
            }
            _ => return false,
        };
        function.code.len().max(function.registers.len()) <= most
            && self.end_of_frames() + self.site.image.functions[callee].extent_bytes
                <= self.outermost_frame_bytes() + INLINED_STACK_BYTES
            && self.builder.func.dfg.num_insts() < MAX_IR_INSTRUCTIONS
    }

    fn is_repeated(&self) -> bool {
        self.walk.in_loops[self.site.position.label] || self.open_calls.last().is_some_and(|call| call.is_repeated)
    }

    fn end_of_frames(&self) -> u32 {
        self.open_calls.last().map_or(0, |call| call.offset_bytes) + self.site.frame().size_bytes
    }

    fn outermost_frame_bytes(&self) -> u32 {
        self.open_calls.first().map_or(self.site.frame().size_bytes, |call| call.offset_bytes)
    }

    pub fn inline_call(&mut self, results: &[Reg], callee: FunctionId, arguments: &[Operand]) {
        let (caller, site) = (self.site, Site::entry(self.site.image, callee));
        let in_callee = |&slot: &Slot| caller.frame().in_callee(slot);
        let frame = self.prepare_call(site.image.functions[callee].may_collect);
        let slots = site.frame().registers.values().map(in_callee);
        let passed: Vec<_> =
            arguments.iter().zip(slots).map(|(&argument, slot)| self.hand_over(argument, slot)).collect();
        let (faulted, done) = (self.cold_block(), self.builder.create_block());
        let parameters = |&reg| self.variable_types(reg).map(|ty| self.builder.append_block_param(done, ty)).collect();
        let returned: Vec<Vec<_>> = results.iter().map(parameters).collect();

        self.open_calls.push(Inlined { done, is_repeated: self.is_repeated(), offset_bytes: self.end_of_frames() });
        let outer = (
            replace(&mut self.site, site),
            replace(&mut self.frame, frame),
            replace(&mut self.faulted, faulted),
            replace(&mut self.walk, Walk::new(site)),
            take(&mut self.variables),
        );
        self.inlined.push(callee);
        self.declare_variables();
        for (reg, parts) in site.function().registers.ids().zip(&passed) {
            self.write(reg, parts);
        }
        self.start();
        self.translate_blocks();
        self.open_calls.pop();
        (self.site, self.frame, self.faulted, self.walk, self.variables) = outer;

        self.continue_in(faulted);
        self.unwind();
        self.continue_in(done);
        self.receive_results(results, site.frame().results.iter().map(in_callee), returned.iter().map(Vec::as_slice));
    }

    /// The values of an operand's variables. One that has none goes through the slot.
    fn hand_over(&mut self, operand: Operand, slot: Slot) -> Vec<Value> {
        if self.class(operand) == Class::Memory {
            self.put(slot, operand);
        }
        self.read_all(operand)
    }

    pub fn return_inlined(&mut self, values: &[Operand], done: Block) {
        let mut returned = Vec::new();
        for (&value, &slot) in values.iter().zip(&self.site.frame().results) {
            returned.extend(self.hand_over(value, slot).into_iter().map(BlockArg::Value));
        }
        self.ins().jump(done, &returned);
    }
}
