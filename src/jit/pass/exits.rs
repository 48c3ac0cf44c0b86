//! Gives each edge that carries values out of a loop a block of its own. Cranelift computes a value just before the
//! instruction that first needs it, which would otherwise be the branch inside the loop.

use super::graph::{Graph, block_arguments};
use cranelift_codegen::ir::InstBuilder;

pub fn split_loop_exits(graph: &mut Graph) {
    for block in graph.order.clone() {
        let Some(innermost) = graph.loop_analysis.innermost_loop(block) else { continue };
        for edge in graph.edges_from(block) {
            let (target, arguments) = (graph.target(edge), block_arguments(graph.arguments(edge)));
            if !arguments.is_empty() && !graph.loop_analysis.is_in_loop(target, innermost) {
                let landing = graph.new_block_after(block);
                graph.at_end_of(landing).ins().jump(target, &arguments);
                graph.redirect(edge, landing, &[]);
            }
        }
    }
}
