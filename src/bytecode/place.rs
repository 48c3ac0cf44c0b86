//! Places: the variables, fields and elements that `load`, `store` and `addr` name, written as in Go.

use super::layout::Layouts;
use super::{GlobalId, Operand, Reg, Type, TypeId, Types};
use serde::{Deserialize, Serialize};

/// `bodies[i].mass` is a root and two steps; `*p` is a root and a dereference.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub root: Root,
    pub steps: Box<[Step]>,
    /// Whether the place is what the pointer at the end of the steps points to.
    pub dereference: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Root {
    Register(Reg),
    Global(GlobalId),
}

/// A step goes through a pointer to a struct or an array by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Field(u32),
    Index(Operand),
}

/// What an engine does to get from one address to the next. Steps become hops once their types are known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hop {
    Offset(u32),
    /// Follow the pointer here, unless it is nil.
    Pointer,
    Array {
        index: Operand,
        length: u32,
        stride_bytes: u32,
    },
    /// Follow the slice or string here.
    Slice {
        index: Operand,
        stride_bytes: u32,
    },
}

impl Place {
    pub fn whole(root: Root) -> Self {
        Self { root, steps: [].into(), dereference: false }
    }

    pub fn indices(&self) -> impl Iterator<Item = Operand> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Index(index) => Some(index),
            Step::Field(_) => None,
        })
    }

    /// The way from a root of type `ty` to the value of this well-typed place, and that value's type.
    pub(super) fn hops(&self, types: &Types, layouts: &Layouts, mut ty: TypeId) -> (Vec<Hop>, TypeId) {
        let mut hops = Vec::new();
        for &step in &self.steps {
            let container = Step::container(types, ty);
            if container != ty {
                hops.push(Hop::Pointer);
            }
            ty = step.part(&types[container]).expect("the place is well typed");
            let stride_bytes = layouts[ty].size_bytes;
            hops.push(match (step, &types[container]) {
                (Step::Field(field), _) => Hop::Offset(layouts[container].field_offsets[field as usize]),
                (Step::Index(index), &Type::Array { length, .. }) => {
                    Hop::Array { index, length: length as u32, stride_bytes }
                }
                (Step::Index(index), _) => Hop::Slice { index, stride_bytes },
            });
        }
        if self.dereference {
            hops.push(Hop::Pointer);
            ty = types[ty].element().expect("the place is well typed");
        }
        (hops, ty)
    }
}

impl Step {
    /// The type that a step from a `ty` looks into: `ty` itself, or the struct or array that it points to.
    pub fn container(types: &Types, ty: TypeId) -> TypeId {
        match types[ty] {
            Type::Pointer(target) if types[target].is_aggregate() => target,
            _ => ty,
        }
    }

    /// The type at the end of this step, if the container has such a part.
    pub fn part(self, container: &Type) -> Option<TypeId> {
        match (self, container) {
            (Self::Field(field), Type::Struct { fields, .. }) => Some(fields.get(field as usize)?.ty),
            (Self::Index(_), Type::Array { element, .. } | Type::Slice(element)) => Some(*element),
            (Self::Index(_), Type::String) => Some(TypeId::U8),
            _ => None,
        }
    }
}
