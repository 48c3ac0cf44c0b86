//! What Cranelift leaves undone, as passes over its IR. They see the checks, the masks and the inlined calls that bytecode
//! keeps implicit. Cranelift's own optimiser runs afterward, and places each pure instruction where it is first needed.

mod affine;
mod blocks;
mod clamps;
mod dead;
mod exits;
mod graph;
mod linear;
mod loads;
mod low_bits;
mod nans;
mod notes;
mod number;
mod range;
mod sums;
mod twins;
mod vector;
mod widths;

pub use linear::Tables;
pub use notes::{Access, Notes, Part};
pub use range::Range;

use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenResult, Context};
use cranelift_jit::JITModule;
use graph::Graph;
use range::Ranges;
use range::fold::{self, Edit};

/// The passes take time with the square of the number of values that meet at one block, so such a function goes without.
const MAX_PARAMETERS: usize = 160;

/// With a module for `kernels`, loops may be vectorised for AVX-512.
pub fn optimise(
    context: &mut Context,
    notes: Notes,
    tables: &mut Tables,
    isa: &dyn TargetIsa,
    kernels: Option<&mut JITModule>,
) -> CodegenResult<()> {
    let graph = &mut Graph::new(context, notes, isa);
    if graph.func.layout.blocks().any(|block| graph.func.dfg.num_block_params(block) > MAX_PARAMETERS) {
        return Ok(());
    }
    tidy(graph)?;
    twins::merge_parameters(graph);
    let (mut edits, has_loops) = (fold::find_edits(graph, &Ranges::of(graph)), graph.loop_analysis.loops().len() > 0);
    // Vector code runs ahead of its loop, so it needs the checks on counters that the loop itself can do without.
    edits.retain(|edit| !(has_loops && edit.removes_bounds_check(graph)));
    fold::apply(graph, edits);
    tidy(graph)?;
    if blocks::convert_branches(graph) {
        tidy(graph)?;
    }
    if has_loops {
        let ranges = Ranges::of(graph);
        let (checks, others) = fold::find_edits(graph, &ranges).into_iter().partition(|it| matches!(it, Edit::Take(_)));
        fold::apply(graph, others);
        vector::vectorise_loops(graph, &ranges, kernels);
        fold::apply(graph, checks);
        tidy(graph)?;
    }

    linear::tabulate(graph, tables);
    let demands = low_bits::bypass_wraps(graph);
    affine::flatten_chains(graph, &demands);
    dead::remove_dead_code(graph);
    if has_loops {
        sums::reorder_sums(graph);
        clamps::branch_on_saturation(graph);
        graph.compute_cfg();
        graph.analyse_flow();
        graph.func.dfg.resolve_all_aliases();
    }
    widths::choose_forms(graph);
    exits::split_loop_exits(graph);
    nans::check_after_storing(graph);
    graph.flowgraph();
    Ok(())
}

fn tidy(graph: &mut Graph) -> CodegenResult<()> {
    graph.prune()?;
    blocks::join_blocks(graph);
    graph.analyse_flow();
    number::number_values(graph);
    dead::remove_dead_code(graph);
    Ok(())
}
