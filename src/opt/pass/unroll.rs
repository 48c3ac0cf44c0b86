//! Unrolls a loop of one block that runs a few times, by a count that is known. Its counter then folds to constants, and
//! so an array that it indexes can become registers.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::ssa::{Block, BlockId, JUMP, Node, Ssa};
use rustc_hash::FxHashMap;

const MAX_ITERATIONS: usize = 32;
/// In one loop once it is unrolled.
const MAX_INSTRUCTIONS: usize = 512;
/// Likewise. The JIT may inline each.
const MAX_CALLS: usize = 4;

/// Says whether it unrolled any.
pub fn unroll_loops(ssa: &mut Ssa, context: &Context) -> bool {
    let mut has_changed = false;
    for id in ssa.blocks.ids() {
        if let Some(back) = ssa.blocks[id].edges.iter().position(|edge| edge.target == id)
            && let Some(iterations) = count_iterations(ssa, context, id, back)
            && iterations * ssa.blocks[id].code.len() <= MAX_INSTRUCTIONS
            && iterations * count_calls(&ssa.blocks[id]) <= MAX_CALLS
        {
            unroll(ssa, id, back, iterations);
            has_changed = true;
        }
    }
    if has_changed {
        ssa.analyse_flow();
    }
    has_changed
}

fn count_calls(block: &Block) -> usize {
    block
        .code
        .iter()
        .filter(|node| matches!(node.instruction, Instruction::Call { .. } | Instruction::Invoke { .. }))
        .count()
}

/// For a loop that ends by comparing `counter + step` with a constant, and is entered with a constant counter.
fn count_iterations(ssa: &Ssa, context: &Context, id: BlockId, back: usize) -> Option<usize> {
    let block = &ssa.blocks[id];
    let (Instruction::Branch { op, lhs: next, rhs: limit, .. }, [_, _]) =
        (&block.exit().instruction, &ssa.flow.predecessors[id])
    else {
        return None;
    };
    let &(before, _) = ssa.flow.predecessors[id].iter().find(|&&(from, _)| from != id)?;
    // That block may just have been unrolled, and so have lost an edge.
    let entry = ssa.blocks[before].edges.iter().find(|edge| edge.target == id)?;
    let position = block.edges[back].arguments.iter().position(|argument| argument == next)?;
    let counter = block.parameters[position];
    let step = block.code.iter().find_map(|node| match node.instruction {
        Instruction::Arithmetic { op, dst, lhs, rhs } if Operand::from(dst) == *next && lhs == counter.into() => {
            match op {
                ArithmeticOp::Add => context.integer(rhs),
                ArithmeticOp::Sub => context.integer(rhs)?.checked_neg(),
                _ => None,
            }
        }
        _ => None,
    })?;
    let (start, limit) = (context.integer(entry.arguments[position])?, context.integer(*limit)?);
    // A counter that leaves its type's range wraps, clamps or panics, and is not counted here.
    let ty = context.module.types[ssa.locals[counter].ty].as_int()?;
    let fits = |value: &i64| {
        (ty.is_signed() || *value >= 0) && value.unbounded_shr(ty.width() - u32::from(ty.is_signed())) == value >> 63
    };
    let values = std::iter::successors(Some(start), |value| value.checked_add(step).filter(fits));
    values
        .skip(1)
        .take(MAX_ITERATIONS)
        .position(|value| op.holds(value.cmp(&limit)) != (back == 0))
        .map(|last| last + 1)
}

/// The last iteration keeps the loop's own values, which the code after it may read.
fn unroll(ssa: &mut Ssa, id: BlockId, back: usize, iterations: usize) {
    let Block { parameters, code: mut body, mut edges } = std::mem::take(&mut ssa.blocks[id]);
    let (line, carried) = (body.pop().expect("a block has an exit").line, edges.remove(back).arguments);
    let entering: Vec<_> = parameters.iter().map(|&parameter| ssa.locals.push(ssa.locals[parameter])).collect();
    let (mut code, mut arguments) = (Vec::new(), entering.iter().map(|&reg| Operand::from(reg)).collect::<Vec<_>>());
    for iteration in 1..=iterations {
        let mut renamed = FxHashMap::default();
        let mut rename = |renamed: &mut FxHashMap<Reg, Reg>, reg: &mut Reg| {
            if iteration < iterations && !ssa.locals[*reg].is_cell {
                *reg = *renamed.entry(*reg).or_insert(ssa.locals.push(ssa.locals[*reg]));
            }
        };
        let current = |renamed: &FxHashMap<Reg, Reg>, operand: Operand| {
            operand.register().and_then(|reg| renamed.get(&reg)).map_or(operand, |&reg| reg.into())
        };
        for (mut dst, src) in parameters.iter().copied().zip(arguments) {
            rename(&mut renamed, &mut dst);
            code.push(Node { instruction: Instruction::Move { dst, src }, line });
        }
        for mut node in body.iter().cloned() {
            node.instruction.map_uses(|operand| current(&renamed, operand));
            node.instruction.for_each_def_mut(|reg| rename(&mut renamed, reg));
            code.push(node);
        }
        arguments = carried.iter().map(|&argument| current(&renamed, argument)).collect();
    }
    code.push(Node { instruction: JUMP, line });
    ssa.blocks[id] = Block { parameters: entering, code, edges };
}
