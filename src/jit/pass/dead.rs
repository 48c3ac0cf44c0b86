//! Removes what nothing observable depends on. Cranelift keeps every block parameter, load and division, and so would
//! encode a float on each trip round a loop that never looks at its bits.

use super::graph::Graph;
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Inst, Opcode, Value, ValueDef};

pub fn remove_dead_code(graph: &mut Graph) {
    let (instructions, mut live) = (graph.instructions(), EntitySet::<Value>::new());
    // The translator has checked every address and divisor.
    let has_effect = |graph: &Graph, inst: Inst| {
        !graph.is_pure(inst) && !matches!(graph.opcode(inst), Opcode::Load | Opcode::Udiv | Opcode::Sdiv | Opcode::Urem)
    };
    let dfg = &graph.func.dfg;
    let mut pending = dfg.block_params(graph.order[0]).to_vec();
    pending.extend(instructions.iter().filter(|&&inst| has_effect(graph, inst)).flat_map(|&inst| dfg.inst_args(inst)));
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            match dfg.value_def(value) {
                ValueDef::Param(block, index) => {
                    pending.extend(graph.edges_into(block).map(|edge| graph.argument(edge, index)))
                }
                definition => pending.extend(dfg.inst_args(definition.unwrap_inst())),
            }
        }
    }

    for inst in instructions {
        if !has_effect(graph, inst) && !graph.func.dfg.inst_results(inst).iter().any(|&it| live.contains(it)) {
            graph.func.layout.remove_inst(inst);
        }
    }
    for block in graph.order.clone() {
        let parameters = graph.func.dfg.block_params(block).to_vec();
        if parameters.iter().all(|&it| live.contains(it)) {
            continue;
        }
        for edge in graph.edges_into(block).collect::<Vec<_>>() {
            let pairs = graph.arguments(edge).zip(&parameters);
            let kept: Vec<_> = pairs.filter(|&(_, &it)| live.contains(it)).map(|(argument, _)| argument).collect();
            graph.redirect(edge, block, &kept);
        }
        graph.func.dfg.detach_block_params(block);
        parameters
            .into_iter()
            .filter(|&it| live.contains(it))
            .for_each(|it| graph.func.dfg.attach_block_param(block, it));
    }
}
