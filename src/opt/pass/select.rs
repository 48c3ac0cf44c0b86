//! If-conversion: a branch whose arms only compute a few words does both, and selects. A branch on data costs more, each
//! time that it is mispredicted, than several such instructions do.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::ssa::{BlockId, Edge, JUMP, Local, Node, Ssa};

/// In both arms together, with the selects.
const MAX_INSTRUCTIONS: usize = 6;

/// Says whether it converted any.
pub fn convert_branches(ssa: &mut Ssa, context: &Context) -> bool {
    let mut has_changed = false;
    for id in ssa.blocks.ids() {
        has_changed |= convert(ssa, context, id).is_some();
    }
    if has_changed {
        ssa.analyse_flow();
    }
    has_changed
}

/// A type that lives in one of the machine's integer registers.
fn is_word(ty: &Type) -> bool {
    *ty == Type::Bool || ty.as_float().is_none() && ty.width_bits().is_some_and(|width| width <= 64)
}

/// Whether it takes a few cycles and has no effect, so that running it for nothing does no harm.
fn is_cheap(instruction: &Instruction, ssa: &Ssa, context: &Context) -> bool {
    use {ArithmeticOp::*, Instruction as I};
    let mut is_cheap = match *instruction {
        I::Arithmetic { op: Div | Rem, rhs, .. } => {
            context.integer(rhs).is_some_and(|divisor| divisor.count_ones() == 1)
        }
        I::Arithmetic { op, .. } => matches!(op, Add | Sub | Mul | Shl),
        I::Unary { op, .. } => matches!(op, UnaryOp::Neg | UnaryOp::Abs),
        I::Permute { op, .. } => op == PermuteOp::Not,
        I::Bitwise { .. } | I::Shift { .. } | I::Compare { .. } | I::Select { .. } | I::Extreme { .. } => true,
        I::Convert { .. } | I::Bitcast { .. } => true,
        _ => false,
    };
    let is_value = |operand| {
        is_word(&context.module.types[ssa.locals.type_of(context.module, operand)]) && !ssa.locals.is_cell(operand)
    };
    instruction.for_each_def(|reg| is_cheap &= is_value(reg.into()));
    instruction.for_each_use(|operand| is_cheap &= is_value(operand));
    is_cheap && Effects::of(instruction, &ssa.locals, context) == Effects::PURE
}

/// The code that an edge leads through, if that can be done unconditionally, and the edge that follows it.
fn arm<'s>(ssa: &'s Ssa, context: &Context, edge: &'s Edge) -> (&'s [Node], &'s Edge) {
    let block = &ssa.blocks[edge.target];
    match (&block.edges[..], block.code.split_last()) {
        ([onward], Some((_, code)))
            if ssa.flow.predecessors[edge.target].len() == 1
                && block.parameters.is_empty()
                && code.len() < MAX_INSTRUCTIONS
                && code.iter().all(|node| is_cheap(&node.instruction, ssa, context)) =>
        {
            (code, onward)
        }
        _ => (&[], edge),
    }
}

fn convert(ssa: &mut Ssa, context: &Context, id: BlockId) -> Option<()> {
    let block = &ssa.blocks[id];
    let [taken, other] = &block.edges[..] else { return None };
    let [(taken_code, taken), (other_code, other)] = [taken, other].map(|edge| arm(ssa, context, edge));
    let pairs = || taken.arguments.iter().copied().zip(other.arguments.iter().copied());
    let can_select = |(yes, no)| yes == no || is_word(&context.module.types[ssa.locals.type_of(context.module, yes)]);
    let count = taken_code.len() + other_code.len() + pairs().filter(|(yes, no)| yes != no).count();
    // A comparison of anything else may have an effect, and is too slow for the branch to matter.
    let test = match block.exit().instruction {
        Instruction::Branch { lhs, .. } => &context.module.types[ssa.locals.type_of(context.module, lhs)],
        _ => &Type::Bool,
    };
    (taken.target == other.target
        && count <= MAX_INSTRUCTIONS
        && pairs().all(can_select)
        && test.width_bits().map_or(*test == Type::Bool, |bits| bits <= 64))
    .then_some(())?;

    let (mut code, mut pairs, target) = ([taken_code, other_code].concat(), pairs().collect::<Vec<_>>(), taken.target);
    let Node { instruction: exit, line } = block.exit().clone();
    let types: Vec<_> = ssa.blocks[target].parameters.iter().map(|&parameter| ssa.locals[parameter].ty).collect();
    let mut define = |ty, instruction: &dyn Fn(Reg) -> Instruction| {
        let dst = ssa.locals.push(Local { ty, variable: None, is_cell: false });
        code.push(Node { instruction: instruction(dst), line });
        Operand::from(dst)
    };
    let condition = match exit {
        Instruction::Branch { op, lhs, rhs, .. } => {
            define(TypeId::BOOL, &|dst| Instruction::Compare { op, dst, lhs, rhs })
        }
        Instruction::BranchOn { op, condition, .. } => {
            pairs.iter_mut().filter(|_| op == Truth::False).for_each(|(yes, no)| std::mem::swap(yes, no));
            condition
        }
        _ => unreachable!("only a branch has two edges"),
    };
    let choose = |((yes, no), ty)| {
        if yes == no { yes } else { define(ty, &|dst| Instruction::Select { dst, condition, yes, no }) }
    };
    let arguments = pairs.into_iter().zip(types).map(choose).collect();
    let block = &mut ssa.blocks[id];
    block.code.pop();
    block.code.extend(code.into_iter().chain([Node { instruction: JUMP, line }]));
    block.edges = vec![Edge { target, arguments }];
    Some(())
}
