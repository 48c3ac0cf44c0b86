//! A loop over narrow floats whose iterations are independent becomes one call, to a [`Plan`] that runs on vectors.
//!
//! The call comes before the loop, and leaves it the last few iterations. If anything could fault, or if a store could
//! reach what another iteration touches, it leaves it all of them.

mod codec;
#[cfg(target_arch = "x86_64")]
mod half;
mod plan;
mod recognise;
#[cfg(test)]
mod tests;

pub use plan::Plan;

use super::registers::Memory;
use super::translate::Translator;
use crate::bytecode::{ArithmeticOp, Hop, Label, Operand, Place, Root};
use crate::runtime::Address;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, StackSlotData, StackSlotKind, Value, types};
use recognise::{Loop, Setup};
use std::rc::Rc;

/// Fewer iterations do not repay the call.
const MIN_ITERATIONS: u64 = codec::LANES as u64;

impl Translator<'_> {
    /// On the way into the loop at `header`, does as many of its iterations as a plan can.
    pub fn try_elementwise(&mut self, header: Label) -> Option<()> {
        let Loop { counter, limit, exit, setup, steps } = recognise::recognise(self.site, header)?;
        let (start, end, scalar) = (self.read_word(counter.into()), self.read_word(limit), self.builder.create_block());
        let is_disordered = self.ins().icmp(IntCC::SignedGreaterThan, start, end);
        self.divert_if(is_disordered, scalar);
        let count = self.ins().isub(end, start);
        let is_short = self.test(IntCC::UnsignedLessThan, count, MIN_ITERATIONS);
        self.divert_if(is_short, scalar);

        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * steps.len() as u32, 3);
        let slot = self.builder.create_sized_stack_slot(slot);
        let addresses = Memory { base: self.ins().stack_addr(types::I64, slot, 0), offset: 0 };
        for setup in setup {
            if let Some((step, memory)) = self.set_up(setup, count, scalar) {
                let address = self.address_of(memory);
                self.store_at(addresses.plus(8 * step as u32), address);
            }
        }
        let plan = Address::of::<Plan>(self.environment.plans.push_mut(Rc::new(Plan::new(steps))));
        let arguments = [self.word(plan.to_word()), addresses.base, count];
        let done =
            self.call_host(plan::runners(self.environment.uses_avx512)[0] as *const (), &arguments, &[types::I64])[0];
        let next = self.ins().iadd(start, done);
        self.write(counter, &[next]);
        let (is_finished, exit) = (self.ins().icmp(IntCC::Equal, done, count), self.block_at(exit));
        self.ins().brif(is_finished, exit, &[], scalar, &[]);
        self.continue_in(scalar);
        Some(())
    }

    /// Gives the step, if any, that needs an address. The registers that this writes, each iteration writes afresh.
    fn set_up(&mut self, setup: Setup, count: Value, scalar: Block) -> Option<(usize, Memory)> {
        match setup {
            Setup::Index { op, dst, lhs, rhs } => {
                let (a, b) = (self.read_word(lhs), self.read_word(rhs));
                let index = match op {
                    ArithmeticOp::Add => self.ins().iadd(a, b),
                    ArithmeticOp::Sub => self.ins().isub(a, b),
                    _ => self.ins().imul(a, b),
                };
                self.write(dst, &[index]);
                None
            }
            Setup::Load { dst, place } => {
                let memory = self.reach_or_divert(place, None, scalar);
                self.load_from(dst, memory);
                None
            }
            Setup::Operand { step, operand } => {
                if let Operand::Register(reg) = operand {
                    self.spill(reg);
                }
                Some((step, self.memory_of(operand)))
            }
            Setup::Place { step, place, moves } => {
                Some((step, self.reach_or_divert(place, moves.then_some(count), scalar)))
            }
        }
    }

    /// Where a place is, with room for a `run` of elements from its last index. What would fault goes to `scalar`.
    fn reach_or_divert(&mut self, place: &Place, run: Option<Value>, scalar: Block) -> Memory {
        let mut memory = match place.root {
            Root::Register(reg) => {
                self.spill(reg);
                self.memory_of(reg.into())
            }
            Root::Global(global) => self.memory_of_global(global),
        };
        let hops = self.site.hops(place).0;
        for (number, &hop) in (1..).zip(&hops) {
            let (index, length, stride_bytes) = match hop {
                Hop::Offset(bytes) => {
                    memory = memory.plus(bytes);
                    continue;
                }
                Hop::Pointer => {
                    memory = Memory { base: self.load_at(memory, types::I64), offset: 0 };
                    let is_nil = self.test(IntCC::Equal, memory.base, 0);
                    self.divert_if(is_nil, scalar);
                    continue;
                }
                Hop::Array { index, length, stride_bytes } => (index, self.word(length.into()), stride_bytes),
                Hop::Slice { index, stride_bytes } => {
                    let [base, length] = [0, 8].map(|offset| self.load_at(memory.plus(offset), types::I64));
                    memory = Memory { base, offset: 0 };
                    (index, length, stride_bytes)
                }
            };
            let index = self.read_word(index);
            let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
            self.divert_if(is_outside, scalar);
            if let Some(run) = run.filter(|_| number == hops.len()) {
                let room = self.ins().isub(length, index);
                let is_too_long = self.ins().icmp(IntCC::UnsignedGreaterThan, run, room);
                self.divert_if(is_too_long, scalar);
            }
            memory.base = self.advance(memory.base, index, stride_bytes);
        }
        memory
    }
}
