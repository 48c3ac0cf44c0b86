//! From SSA back to bytecode. Locals that are copied to each other and never live at once join a class, classes that
//! do not overlap share a register, and what is left of the block parameters becomes moves along edges.

mod assign;
mod classes;
mod emit;
mod lifetimes;
mod moves;

use super::ssa::Ssa;
use crate::bytecode::Module;

/// Writes the function back. Its registers then have the names of their variables, which may repeat, or none.
pub fn allocate(ssa: Ssa, module: &mut Module) {
    let positions = lifetimes::Positions::of(&ssa);
    let mut classes = classes::Classes::new(lifetimes::find(&ssa, &positions), ssa.locals.len());
    classes.coalesce(&ssa);
    let moves_early = classes.choose_early_moves(&ssa, &positions);
    let (registers, assignment) = assign::assign(&ssa, &mut classes, &module.functions[ssa.function]);
    emit::emit(ssa, module, registers, &assignment, &moves_early);
}
