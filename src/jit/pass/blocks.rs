//! Joins blocks, and turns short branches into selects. A branch on data costs more, each time that it is mispredicted,
//! than both of its arms do, and a loop without one may be vectorised.
//!
//! The optimiser does the same to bytecode, but only for what the interpreter gains by too, and not where a check must
//! first be proved needless.

use super::graph::{Edge, Graph, block_arguments};
use cranelift_codegen::ir::{Block, Inst, InstBuilder, Opcode, Value, types};

/// In both arms together, with the selects.
const MAX_INSTRUCTIONS: usize = 32;
/// On x86-64 a select between floats is still a branch, so there is little to gain.
const MAX_FLOAT_INSTRUCTIONS: usize = 4;
/// In one arm, with its constants.
const MAX_ARM_INSTRUCTIONS: usize = 4 * MAX_INSTRUCTIONS;

pub fn join_blocks(graph: &mut Graph) {
    for block in graph.order.clone() {
        if graph.func.layout.is_block_inserted(block) {
            absorb_successors(graph, block, usize::MAX);
        }
    }
}

/// The blocks must be joined. Says whether it converted any.
pub fn convert_branches(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    // Inner branches first.
    for block in graph.order.clone().into_iter().rev() {
        if graph.func.layout.is_block_inserted(block) && convert(graph, block).is_some() {
            // What is longer can be no arm, and moving it each time would take quadratic time.
            absorb_successors(graph, block, MAX_ARM_INSTRUCTIONS);
            has_changed = true;
        }
    }
    has_changed
}

fn is_only_way_in(graph: &Graph, edge: Edge) -> bool {
    graph.edges_into(graph.target(edge)).all(|other| other == edge)
}

fn absorb_successors(graph: &mut Graph, block: Block, most_instructions: usize) {
    loop {
        let edge = Edge { branch: graph.exit(block), index: 0 };
        if graph.opcode(edge.branch) != Opcode::Jump || !is_only_way_in(graph, edge) {
            return;
        }
        let (next, arguments) = (graph.target(edge), graph.arguments(edge).collect::<Vec<_>>());
        if graph.func.layout.block_insts(next).nth(most_instructions).is_some() {
            return;
        }
        let parameters = graph.func.dfg.block_params(next).to_vec();
        graph.func.dfg.detach_block_params(next);
        parameters
            .into_iter()
            .zip(arguments)
            .for_each(|(parameter, argument)| graph.func.dfg.change_to_alias(parameter, argument));
        graph.func.layout.remove_inst(edge.branch);
        graph.update_edges(block);
        while let Some(inst) = graph.func.layout.first_inst(next) {
            graph.func.layout.remove_inst(inst);
            graph.func.layout.append_inst(inst, block);
        }
        if graph.func.layout.is_cold(next) && block != graph.order[0] {
            graph.func.layout.set_cold(block);
        }
        graph.remove_block(next);
        graph.update_edges(block);
    }
}

/// The code that an edge leads through, if that may run in any case, and the edge that follows it.
fn arm(graph: &Graph, edge: Edge) -> (Vec<Inst>, Edge) {
    let block = graph.target(edge);
    let mut code: Vec<_> = graph.func.layout.block_insts(block).take(MAX_ARM_INSTRUCTIONS).collect();
    match code.pop() {
        Some(exit)
            if graph.opcode(exit) == Opcode::Jump
                && is_only_way_in(graph, edge)
                && !graph.func.layout.is_cold(block)
                && graph.func.dfg.block_params(block).is_empty()
                && code.iter().all(|&inst| graph.is_pure(inst)) =>
        {
            (code, Edge { branch: exit, index: 0 })
        }
        _ => (Vec::new(), edge),
    }
}

fn convert(graph: &mut Graph, block: Block) -> Option<()> {
    let branch = graph.exit(block);
    let (condition, _) = graph.condition(Edge { branch, index: 0 })?;
    let [(yes_code, yes), (no_code, no)] = [0, 1].map(|index| arm(graph, Edge { branch, index }));
    let (target, code) = (graph.target(yes), [yes_code, no_code].concat());
    let pairs: Vec<_> = graph.arguments(yes).zip(graph.arguments(no)).collect();
    let results = code.iter().flat_map(|&inst| graph.func.dfg.inst_results(inst).iter().copied());
    let made: Vec<Value> = results.chain(pairs.iter().filter(|(yes, no)| yes != no).map(|&(yes, _)| yes)).collect();
    let work = made.iter().filter(|&&it| graph.constant(it).is_none());
    let most = if made.iter().all(|&it| graph.ty(it).is_int()) { MAX_INSTRUCTIONS } else { MAX_FLOAT_INSTRUCTIONS };
    let is_slow = |&inst: &Inst| matches!(graph.opcode(inst), Opcode::Fdiv | Opcode::Sqrt);
    (target == graph.target(no) && work.count() <= most && !code.iter().any(is_slow)).then_some(())?;

    for inst in code {
        // What was noted of it held only in its arm.
        graph.func.dfg.inst_results(inst).to_vec().iter().for_each(|value| _ = graph.notes.ranges.remove(value));
        graph.func.layout.remove_inst(inst);
        graph.func.layout.insert_inst(inst, branch);
    }
    let choose = |(yes, no)| if yes == no { yes } else { select(graph, branch, condition, yes, no) };
    let arguments = block_arguments(pairs.into_iter().map(choose));
    graph.func.replace(branch).jump(target, &arguments);
    graph.update_edges(block);
    for edge in [yes, no].into_iter().filter(|edge| edge.branch != branch) {
        graph.remove_block(graph.block_of(edge.branch));
    }
    Some(())
}

/// Arms that end by wrapping alike are wrapped once, after the choice.
fn select(graph: &mut Graph, before: Inst, condition: Value, yes: Value, no: Value) -> Value {
    let wraps = graph.as_wrap(yes).zip(graph.as_wrap(no)).filter(|(a, b)| a.signed && b.signed && a.bits == b.bits);
    let mut cursor = graph.before(before);
    let Some((yes, no)) = wraps else { return cursor.ins().select(condition, yes, no) };
    let (chosen, spare_bits) = (
        cursor.ins().select(condition, yes.source, no.source),
        cursor.ins().iconst(types::I64, 64 - i64::from(yes.bits)),
    );
    let raised = cursor.ins().ishl(chosen, spare_bits);
    cursor.ins().sshr(raised, spare_bits)
}
