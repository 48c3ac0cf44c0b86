//! Reorders a sum of words in a loop so that the terms that are ready last are added last. Those are usually the ones that
//! wait for the trip before.

use super::graph::{Graph, Node};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, InstBuilder, Opcode, Value, types};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many cycles late a loop's own variables are taken to be.
const CARRIED_DELAY: u32 = 20;

pub fn reorder_sums(graph: &mut Graph) {
    let (mut uses, mut ready) = (graph.count_uses(), SecondaryMap::<Value, u32>::new());
    for block in graph.order.clone() {
        if graph.loop_analysis.innermost_loop(block).is_none() {
            continue;
        }
        graph.func.dfg.block_params(block).iter().for_each(|&it| ready[it] = CARRIED_DELAY);
        let instructions: Vec<_> = graph.func.layout.block_insts(block).collect();
        // A partial sum that only a larger one uses is marked as having no use of its own.
        for value in instructions.iter().filter_map(|&inst| graph.result(inst)) {
            for operand in operands_of_sum(graph, value).into_iter().flatten().map(|(operand, _)| operand) {
                if uses[operand] == 1 && graph.home(operand) == block && operands_of_sum(graph, operand).is_some() {
                    uses[operand] = 0;
                }
            }
        }
        for inst in instructions {
            let Some(value) = graph.result(inst) else { continue };
            let operands_ready = graph.func.dfg.inst_args(inst).iter().map(|&it| ready[it]).max().unwrap_or(0);
            ready[value] = match graph.opcode(inst) {
                // Addresses come from counters, which run ahead.
                Opcode::Load => 4,
                Opcode::Imul => operands_ready + 3,
                Opcode::Iconst | Opcode::Ireduce => operands_ready,
                _ => operands_ready + 1,
            };
            if uses[value] > 0 && operands_of_sum(graph, value).is_some() {
                reorder(graph, block, value, &uses, &mut ready);
            }
        }
    }
}

/// Each with whether it is subtracted.
fn operands_of_sum(graph: &Graph, value: Value) -> Option<[(Value, bool); 2]> {
    let Node::Binary(opcode @ (Opcode::Iadd | Opcode::Isub), a, b) = graph.node(value) else { return None };
    (graph.ty(value) == types::I64).then_some([(a, false), (b, opcode == Opcode::Isub)])
}

fn reorder(
    graph: &mut Graph,
    block: Block,
    sum: Value,
    uses: &SecondaryMap<Value, u32>,
    ready: &mut SecondaryMap<Value, u32>,
) {
    let (mut pending, mut terms) = (vec![(sum, false)], BinaryHeap::new());
    while let Some((value, is_negative)) = pending.pop() {
        match operands_of_sum(graph, value).filter(|_| value == sum || uses[value] == 0 && graph.home(value) == block) {
            Some(operands) => {
                pending.extend(operands.map(|(operand, is_subtracted)| (operand, is_negative != is_subtracted)))
            }
            None => terms.push(Reverse((ready[value], value, is_negative))),
        }
    }
    let (inst, mut total) = (graph.func.dfg.value_def(sum).unwrap_inst(), sum);
    // The first term is never subtracted, so neither is the whole.
    while let (Some(Reverse((_, a, is_a_negative))), Some(Reverse((time, b, is_b_negative)))) =
        (terms.pop(), terms.pop())
    {
        let mut cursor = graph.before(inst);
        total = match (is_a_negative, is_b_negative) {
            (false, true) => cursor.ins().isub(a, b),
            (true, false) => cursor.ins().isub(b, a),
            _ => cursor.ins().iadd(b, a),
        };
        ready[total] = time + 1;
        terms.push(Reverse((time + 1, total, is_a_negative && is_b_negative)));
    }
    if ready[total] < ready[sum] {
        ready[sum] = ready[total];
        graph.func.dfg.insts[inst] = graph.func.dfg.insts[graph.func.dfg.value_def(total).unwrap_inst()];
    }
}
