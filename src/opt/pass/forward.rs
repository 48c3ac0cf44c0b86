//! Within a block, a load of what has just been stored or loaded becomes a copy.
//!
//! Memory is typed, so a store can change only scalars of its own type, and never one that is another field. The second
//! access cannot fault where the first did not.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::ssa::Ssa;

/// Each store looks at them all.
const MAX_KNOWN: usize = 16;

struct Known {
    place: Place,
    ty: TypeId,
    value: Operand,
}

/// Leaves its `mov`s for copy propagation.
pub fn forward_memory(ssa: &mut Ssa, context: &Context) {
    let (locals, types) = (&ssa.locals, &context.module.types);
    let mut known = Vec::<Known>::new();
    for block in ssa.blocks.values_mut() {
        known.clear();
        for node in &mut block.code {
            let (place, value) = match node.instruction {
                Instruction::Load { dst, ref place } => (place, dst.into()),
                Instruction::Store { ref place, src } => (place, src),
                ref other => {
                    if !known.is_empty() && Effects::of(other, locals, context).has(Effects::WRITES) {
                        known.clear();
                    }
                    continue;
                }
            };
            let ty = locals.type_of(context.module, value);
            // A number can be on the way to no other place, and holding one keeps nothing from the collector.
            let is_number = types[ty] == Type::Bool || types[ty].width_bits().is_some();
            match node.instruction {
                Instruction::Store { .. } => {
                    known.retain(|it| is_number && (it.ty != ty || are_distinct_fields(&it.place, place)))
                }
                Instruction::Load { dst, .. } if let Some(it) = known.iter().find(|it| it.place == *place) => {
                    node.instruction = Instruction::Move { dst, src: it.value };
                    continue;
                }
                _ => {}
            }
            if is_number && !locals.reads_cell(&node.instruction) && !locals.is_cell(value) {
                known.drain(..(known.len() + 1).saturating_sub(MAX_KNOWN));
                known.push(Known { place: place.clone(), ty, value });
            }
        }
    }
}

/// A scalar is a field of at most one struct, and has one number there.
fn are_distinct_fields(a: &Place, b: &Place) -> bool {
    matches!((a.steps.last(), b.steps.last()), (Some(Step::Field(x)), Some(Step::Field(y))) if x != y)
        && !a.dereference
        && !b.dereference
}
