//! Simplifies control flow: branches whose way is known, the code that this leaves unreachable, and needless block
//! boundaries.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::ssa::{BlockId, ENTRY, JUMP, Node, Ssa};

/// Says whether the other passes may now find more to do.
pub fn simplify(ssa: &mut Ssa, context: &Context) -> bool {
    let has_changed = thread_known_conditions(ssa, context) | fold_branches(ssa, context);
    if has_changed {
        ssa.analyse_flow();
    }
    join_blocks(ssa) | has_changed
}

/// Which edge a `bt` or a `bf` takes, if the condition is a constant.
fn known_edge(op: Truth, condition: Operand, context: &Context) -> Option<usize> {
    Some(usize::from((*context.value_of(condition)? == Value::True) != (op == Truth::True)))
}

fn fold_branches(ssa: &mut Ssa, context: &Context) -> bool {
    let mut has_changed = false;
    for block in ssa.blocks.values_mut() {
        if let Instruction::BranchOn { op, condition, .. } = block.exit().instruction
            && let Some(edge) = known_edge(op, condition, context)
        {
            block.edges.remove(1 - edge);
            block.exit_mut().instruction = JUMP;
            has_changed = true;
        }
    }
    has_changed
}

/// An edge that passes a constant to a block that only branches on it goes straight on. `&&` and `||` leave these.
fn thread_known_conditions(ssa: &mut Ssa, context: &Context) -> bool {
    /// Each threaded edge copies them.
    const MAX_ARGUMENTS: usize = 32;
    let (mut uses, mut has_changed) = (None, false);
    for id in ssa.blocks.ids().skip(1) {
        let block = &ssa.blocks[id];
        if let (&[parameter], [only]) = (&block.parameters[..], &block.code[..])
            && let Instruction::BranchOn { op, condition, .. } = only.instruction
            && condition == parameter.into()
            && block.edges.iter().all(|edge| edge.target != id && edge.arguments.len() <= MAX_ARGUMENTS)
            && uses.get_or_insert_with(|| ssa.count_uses())[parameter] == 1
        {
            for &(from, index) in &ssa.flow.predecessors[id] {
                let argument = ssa.blocks[from].edges[usize::from(index)].arguments[0];
                if let Some(edge) = known_edge(op, argument, context) {
                    ssa.blocks[from].edges[usize::from(index)] = ssa.blocks[id].edges[edge].clone();
                    has_changed = true;
                }
            }
        }
    }
    has_changed
}

/// Appends a block to the one before it, if that is the only way in. Says whether that left any `mov`.
fn join_blocks(ssa: &mut Ssa) -> bool {
    let (mut head, mut has_joined, mut has_moves) = (ENTRY, false, false);
    // Joining the entry would gain nothing, and most functions would then need their flow analysed again.
    for id in ssa.blocks.ids().skip(1) {
        if head == ENTRY || !is_only_way_in(ssa, head, id) {
            head = id;
            continue;
        }
        let tail = std::mem::take(&mut ssa.blocks[id]);
        let block = &mut ssa.blocks[head];
        let line = block.code.pop().expect("a block has an exit").line;
        let arguments = std::mem::replace(&mut block.edges, tail.edges).remove(0).arguments;
        (has_joined, has_moves) = (true, has_moves || !arguments.is_empty());
        let moves = tail.parameters.into_iter().zip(arguments).map(|(dst, src)| Instruction::Move { dst, src });
        block.code.extend(moves.map(|instruction| Node { instruction, line }).chain(tail.code));
    }
    if has_joined {
        ssa.analyse_flow();
    }
    has_moves
}

fn is_only_way_in(ssa: &Ssa, from: BlockId, to: BlockId) -> bool {
    matches!(&ssa.blocks[from].edges[..], [edge] if edge.target == to) && ssa.flow.predecessors[to].len() == 1
}
