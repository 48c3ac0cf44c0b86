//! The passes. Each takes valid SSA and leaves valid SSA, so they may run in any order.

pub mod branches;
pub mod cells;
pub mod copies;
pub mod dead;
pub mod fold;
pub mod fuse;
pub mod number;
pub mod parameters;
pub mod places;

use super::context::Context;
use super::ssa::Ssa;

/// A folded branch can make more constants. Going on until none does could take a round for each branch.
const MAX_ROUNDS: usize = 4;

pub fn run_all(ssa: &mut Ssa, context: &mut Context) {
    cells::forward_copies(ssa, context);
    for round in 1..=MAX_ROUNDS {
        parameters::remove_redundant(ssa);
        fold::fold_constants(ssa, context);
        dead::remove_dead_code(ssa, context);
        if round == MAX_ROUNDS || !branches::simplify(ssa, context) {
            break;
        }
    }
    fuse::fuse_branches(ssa, context);
    places::join_places(ssa, context);
    number::number_values(ssa, context);
}
