//! Turns a saturation in a feedback loop into a branch that is expected not to be taken. Two conditional moves would add
//! four cycles to every trip, where a filter that is scaled well almost never saturates.

use super::graph::{Graph, Location, Node};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value, types};
use rustc_hash::{FxHashMap, FxHashSet};

/// Narrower types, such as pixels and path metrics, are meant to saturate.
const MIN_SPAN: i64 = (1 << 13) - 1;
/// How many values are searched for the way back to a clamp.
const MAX_SEARCHED: usize = 128;

pub fn branch_on_saturation(graph: &mut Graph) {
    let instructions = graph.instructions();
    let stores = instructions.iter().filter(|&&inst| graph.writes(inst)).filter_map(|&inst| graph.access(inst));
    let stored: FxHashMap<_, _> = stores.collect();
    let as_clamp = |&inst| {
        let value = graph.result(inst)?;
        let (capped, low) = graph.with_constant(Opcode::Smax, value)?;
        let (source, high) = graph.with_constant(Opcode::Smin, capped)?;
        let span = high.checked_sub(low).filter(|&span| span >= MIN_SPAN)?;
        (!graph.func.layout.is_cold(graph.block_of(inst)) && feeds_back(graph, &stored, value))
            .then_some((inst, source, low, span))
    };
    // From the end, so that splitting a block moves each instruction only once.
    for (inst, source, low, span) in instructions.iter().rev().filter_map(as_clamp).collect::<Vec<_>>() {
        let (block, rest, rare) = (graph.block_of(inst), graph.func.dfg.make_block(), graph.func.dfg.clone_inst(inst));
        let (value, clamped) = (graph.func.dfg.first_result(inst), graph.func.dfg.first_result(rare));
        graph.func.layout.split_block(rest, inst);
        let merged = graph.func.dfg.append_block_param(rest, types::I64);
        graph.replace(value, merged);
        let outside = graph.new_block_after(block);
        graph.func.layout.set_cold(outside);
        graph.func.layout.append_inst(rare, outside);
        graph.at_end_of(outside).ins().jump(rest, &[clamped.into()]);
        let mut cursor = graph.at_end_of(block);
        let [low, span] = [low, span].map(|constant| cursor.ins().iconst(types::I64, constant));
        let height = cursor.ins().isub(source, low);
        let is_outside = cursor.ins().icmp(IntCC::UnsignedGreaterThan, height, span);
        cursor.ins().brif(is_outside, outside, &[], rest, &[source.into()]);
    }
}

/// Whether the value depends on an earlier value of itself.
fn feeds_back(graph: &Graph, stored: &FxHashMap<Location, Value>, value: Value) -> bool {
    let (mut seen, mut queue, mut next) = (FxHashSet::default(), vec![value], 0);
    while let Some(&current) = queue.get(next).filter(|_| next < MAX_SEARCHED) {
        let sources: Vec<_> = match (graph.node(current), graph.func.dfg.value_def(current).inst()) {
            (Node::Parameter(block, index), _) => {
                graph.edges_into(block).map(|edge| graph.argument(edge, index)).collect()
            }
            (_, Some(inst)) if graph.is_pure(inst) => graph.func.dfg.inst_args(inst).into(),
            (_, inst) => inst.and_then(|inst| stored.get(&graph.access(inst)?.0)).copied().into_iter().collect(),
        };
        if sources.contains(&value) {
            return true;
        }
        queue.extend(sources.into_iter().filter(|&source| seen.insert(source)));
        next += 1;
    }
    false
}
