//! The passes. Each takes valid SSA and leaves valid SSA, so they may run in any order.

pub mod branches;
pub mod cells;
pub mod copies;
pub mod dead;
pub mod escape;
pub mod fold;
pub mod forward;
pub mod fuse;
pub mod number;
pub mod parameters;
pub mod places;
pub mod select;
pub mod unroll;

use super::context::Context;
use super::ssa::Ssa;

/// A folded branch can make more constants. Going on until none does could take a round for each branch.
const MAX_ROUNDS: usize = 4;

/// Says whether it unrolled a loop or moved an object to the frame.
pub fn run_all(ssa: &mut Ssa, context: &mut Context) -> bool {
    cells::forward_copies(ssa, context);
    simplify(ssa, context);
    // Selecting can leave a loop with one block, and unrolling that can do the same for the loop around it.
    let mut has_unrolled = false;
    for _ in 0..MAX_ROUNDS {
        let unrolls = unroll::unroll_loops(ssa, context);
        if !(select::convert_branches(ssa, context) | unrolls) {
            break;
        }
        has_unrolled |= unrolls;
        simplify(ssa, context);
    }
    let has_moved = escape::move_to_frame(ssa, context);
    places::join_places(ssa, context);
    forward::forward_memory(ssa, context);
    number::number_values(ssa, context);
    has_unrolled || has_moved
}

fn simplify(ssa: &mut Ssa, context: &mut Context) {
    for round in 1..=MAX_ROUNDS {
        parameters::remove_redundant(ssa);
        fold::fold_constants(ssa, context);
        dead::remove_dead_code(ssa, context);
        if round == MAX_ROUNDS || !branches::simplify(ssa, context) {
            break;
        }
    }
    fuse::fuse_branches(ssa, context);
}
