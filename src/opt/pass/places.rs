//! Joins an `addr` or a `load` with the one access that goes on from its result: `addr p a[i]; load x p.f` becomes
//! `load x a[i].f`. That saves an instruction, and for a loaded array or struct a copy.
//!
//! Nothing with an effect may come between the two, so the same faults happen in the same order.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::ssa::{Locals, Node, Ssa};

/// Each join copies the steps.
const MAX_STEPS: usize = 8;

pub fn join_places(ssa: &mut Ssa, context: &Context) {
    let (uses, locals) = (ssa.count_uses(), &ssa.locals);
    let mut joined = Vec::new();
    for block in ssa.blocks.values_mut() {
        // The latest `addr` or `load`, while it could still be moved down to here.
        let mut movable = None::<usize>;
        for at in 0..block.code.len() {
            if let Some(first) = movable
                && let Some(place) = join(&block.code[first], &block.code[at], locals, context)
            {
                *block.code[at].instruction.place_mut().expect("it has a place") = place;
                joined.push(first);
            }
            movable = match block.code[at].instruction {
                Instruction::Address { dst, .. } | Instruction::Load { dst, .. } => (uses[dst] == 1).then_some(at),
                Instruction::Store { .. } => None,
                ref other => movable.filter(|_| {
                    let mut writes_cell = false;
                    other.for_each_def(|reg| writes_cell |= locals[reg].is_cell);
                    !writes_cell && Effects::of(other, locals, context) == Effects::PURE
                }),
            };
        }
        block.remove_nodes(joined.drain(..));
    }
}

fn join(first: &Node, second: &Node, locals: &Locals, context: &Context) -> Option<Place> {
    let (link, start, rest) =
        (first.instruction.destination()?, first.instruction.place()?, second.instruction.place()?);
    if rest.root != Root::Register(link) || start.steps.len() + rest.steps.len() > MAX_STEPS {
        return None;
    }
    if first.line != second.line && Effects::of(&first.instruction, locals, context).has(Effects::FAULTS) {
        return None;
    }
    let is_aggregate = context.module.types[locals[link].ty].is_aggregate();
    let is_expressible = match first.instruction {
        _ if rest.steps.is_empty() && !rest.dereference => false,
        Instruction::Address { .. } if rest.steps.is_empty() => return Some(start.clone()),
        Instruction::Address { .. } => true,
        // A store into the copy must not reach the original.
        _ if is_aggregate => matches!(second.instruction, Instruction::Load { .. }),
        // Only the last hop of a place can follow a pointer to anything but an array or a struct.
        _ => !start.dereference,
    };
    let steps = || start.steps.iter().chain(&rest.steps).copied().collect();
    is_expressible.then(|| Place { root: start.root, steps: steps(), dereference: rest.dereference })
}
