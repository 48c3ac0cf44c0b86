//! Questions about arrays and structs that several stages ask.

use super::context::Context;
use crate::bytecode::*;

/// The most in an array or a struct that is moved off the heap, or split into registers.
pub const MAX_SCALARS: u64 = 48;
const MAX_SCALAR_BITS: u32 = 256;

/// `None` if there are more than `most`, if one is very wide, or if a part has none.
pub fn count_scalars(types: &Types, ty: &Type, most: u64) -> Option<u64> {
    // Going deeper costs one, so that the depth is bounded too.
    let of_part = |part: TypeId, most: u64| {
        count_scalars(types, &types[part], most.checked_sub(types[part].is_aggregate().into())?)
    };
    let count = match *ty {
        Type::Struct { ref fields, .. } => {
            fields.iter().try_fold(0, |sum, field| Some(sum + of_part(field.ty, most - sum)?))?
        }
        Type::Array { element, length } => of_part(element, most)?.checked_mul(length)?,
        _ if ty.width_bits().is_some_and(|bits| bits > MAX_SCALAR_BITS) => return None,
        _ => 1,
    };
    (1..=most).contains(&count).then_some(count)
}

/// Whether steps from a value of this type follow no reference and cannot fault.
pub fn stays_in_object(context: &Context, ty: &Type, steps: &[Step]) -> bool {
    let types = &context.module.types;
    let part = |ty: &Type, &step: &Step| {
        let is_inside = match (step, ty) {
            (Step::Index(index), &Type::Array { length, .. }) => {
                context.integer(index).is_some_and(|it| (it as u64) < length)
            }
            _ => matches!(ty, Type::Struct { .. }),
        };
        step.part(ty).filter(|_| is_inside).map(|part| &types[part])
    };
    steps.iter().try_fold(ty, part).is_some()
}
