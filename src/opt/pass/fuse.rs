//! Fuses a branch with the comparison or the `not` that only it reads.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::jumps::inverted;
use crate::opt::ssa::Ssa;

pub fn fuse_branches(ssa: &mut Ssa, context: &Context) {
    let (uses, locals, module) = (ssa.count_uses(), &ssa.locals, &*context.module);
    let mut has_swapped = false;
    for block in ssa.blocks.values_mut() {
        let exit = block.code.len() - 1;
        let mut fused = Vec::new();
        for at in (0..exit).rev() {
            let Instruction::BranchOn { op: truth, condition: Operand::Register(condition), target } =
                block.code[exit].instruction
            else {
                break;
            };
            if uses[condition] != 1 || locals[condition].is_cell {
                break;
            }
            let definition = &block.code[at].instruction;
            if definition.destination() != Some(condition) {
                continue;
            }
            let is_pure = Effects::of(definition, locals, context) == Effects::PURE && !locals.reads_cell(definition);
            if !is_pure && at + 1 + fused.len() != exit {
                break;
            }
            let (branch, is_negated) = match *definition {
                Instruction::Permute { src, .. } => (Instruction::BranchOn { op: truth, condition: src, target }, true),
                Instruction::Compare { op, lhs, rhs, .. } => {
                    (Instruction::Branch { op, lhs, rhs, target }, truth == Truth::False)
                }
                _ => break,
            };
            let opposite = || inverted(&branch, |operand| &module.types[locals.type_of(module, operand)]);
            block.code[exit].instruction = match is_negated.then(opposite) {
                None => branch,
                Some(Some(opposite)) => opposite,
                Some(None) => {
                    block.edges.swap(0, 1);
                    has_swapped = true;
                    branch
                }
            };
            block.code[exit].line = block.code[at].line;
            fused.push(at);
        }
        block.remove_nodes(fused.into_iter().rev());
    }
    if has_swapped {
        ssa.analyse_flow();
    }
}
