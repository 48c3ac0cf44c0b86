//! Copy propagation, which other passes ride on: to replace a value, they turn its definition into a `mov`.

use crate::bytecode::*;
use crate::opt::flow::Flow;
use crate::opt::ssa::{BlockId, Locals, Ssa};

/// Removes every `mov` between values. On the way it shows `simplify` each instruction, after those that dominate it
/// and with its operands already replaced.
pub fn propagate(ssa: &mut Ssa, mut simplify: impl FnMut(&mut Instruction, &Locals, &Flow, BlockId)) {
    let Ssa { locals, blocks, flow, .. } = ssa;
    let mut replacements: Table<Reg, Operand> = locals.ids().map(Operand::from).collect();
    let (mut before, mut has_replacements) = (Vec::new(), false);
    for &id in &flow.order {
        let block = &mut blocks[id];
        block.code.retain_mut(|node| {
            if has_replacements {
                locals.substitute(node, &mut before, |reg| replacements[reg]);
            }
            simplify(&mut node.instruction, locals, flow, id);
            let Instruction::Move { dst, src } = node.instruction else { return true };
            if locals[dst].is_cell || locals.is_cell(src) {
                return true;
            }
            src.register().into_iter().for_each(|src| locals.suggest_name(src, locals[dst].variable));
            (replacements[dst], has_replacements) = (src, true);
            false
        });
        block.prepend(&mut before);
        for argument in block.edges.iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = argument.register().map_or(*argument, |reg| replacements[reg]);
        }
    }
}
