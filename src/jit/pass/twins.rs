//! Finds the parameters of a block that always hold the same value, as a float's two variables do until it is computed
//! with. All start out as equal, and are told apart until nothing more changes.

use super::graph::Graph;
use cranelift_codegen::ir::Value;
use rustc_hash::FxHashMap;

const MAX_ROUNDS: usize = 16;

/// Leaves the needless ones without uses.
pub fn merge_parameters(graph: &mut Graph) {
    let floats_of = |block| {
        graph.func.dfg.block_params(block).iter().copied().enumerate().filter(|&(_, it)| graph.ty(it).is_float())
    };
    let blocks: Vec<_> = graph.order[1..].iter().copied().filter(|&block| floats_of(block).count() > 1).collect();
    // Each maps to the first that it may equal.
    let mut firsts = FxHashMap::<Value, Value>::default();
    let has_settled = (0..MAX_ROUNDS).any(|round| {
        let mut has_changed = false;
        for &block in &blocks {
            let mut seen = FxHashMap::default();
            for (index, parameter) in floats_of(block) {
                let arguments = graph.edges_into(block).filter(|_| round > 0).map(|edge| graph.argument(edge, index));
                let arguments: Vec<_> = arguments.map(|it| firsts.get(&it).copied().unwrap_or(it)).collect();
                let first = *seen.entry((graph.ty(parameter), arguments)).or_insert(parameter);
                has_changed |= firsts.insert(parameter, first) != Some(first);
            }
        }
        !has_changed
    });
    firsts.retain(|parameter, first| parameter != first);
    if has_settled && !firsts.is_empty() {
        for inst in graph.instructions() {
            graph.func.dfg.map_inst_values(inst, |value| firsts.get(&value).copied().unwrap_or(value));
        }
    }
}
