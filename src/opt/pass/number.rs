//! Value numbering: an operation that a dominating one has already done becomes a copy of its result.

use super::copies::propagate;
use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::ssa::{BlockId, Ssa};
use rustc_hash::FxHashMap;

/// The table starts afresh at this size, which bounds how many values the pass can keep alive at once.
const MAX_REMEMBERED: usize = 512;

pub fn number_values(ssa: &mut Ssa, context: &Context) {
    // Computing a loop's next `i + 1` early would only trade its `add` for a `mov`.
    let mut is_argument = ssa.locals.map(|_| false);
    let arguments = ssa.blocks.values().flat_map(|block| block.arguments().filter_map(Operand::register));
    arguments.for_each(|reg| is_argument[reg] = true);

    let mut done = FxHashMap::<(Instruction, TypeId), (Reg, BlockId)>::default();
    propagate(ssa, |instruction, locals, flow, block| {
        let (mut dst, mut results) = (Reg(0), 0);
        instruction.for_each_def(|reg| (dst, results) = (reg, results + 1));
        // A reference that lived longer would keep its object from the collector.
        if results != 1
            || locals[dst].is_cell
            || context.module.types[locals[dst].ty].is_reference()
            || matches!(instruction, Instruction::Move { .. })
            || !Effects::of(instruction, locals, context).is_repeatable()
            || locals.reads_cell(instruction)
        {
            return;
        }
        let mut operation = instruction.clone();
        operation.for_each_def_mut(|reg| *reg = Reg(0));
        if done.len() == MAX_REMEMBERED {
            done.clear();
        }
        let (earlier, home) = done.entry((operation, locals[dst].ty)).or_insert((dst, block));
        if *earlier != dst && flow.dominates(*home, block) && !is_argument[dst] {
            *instruction = Instruction::Move { dst, src: (*earlier).into() };
        } else {
            (*earlier, *home) = (dst, block);
        }
    });
}
