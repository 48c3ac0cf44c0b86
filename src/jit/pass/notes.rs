//! What the translator knows from the bytecode's types, and the IR cannot say.

use super::Range;
use crate::bytecode::{GlobalId, TypeId};
use cranelift_codegen::ir::{Inst, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Notes {
    /// Each holds from where its value is defined.
    pub ranges: FxHashMap<Value, Range>,
    /// For loads, stores and calls. One without a note may touch anything.
    pub accesses: FxHashMap<Inst, Access>,
}

#[derive(Clone, Copy)]
pub enum Access {
    /// Nothing that a place can name: the task, or the slots that stand in for machine registers.
    Private,
    /// A scalar of this type. All references count as one type, `None`.
    Scalar(Option<TypeId>, Part),
}

/// What holds a scalar. It is held in only one way while it lives, though its bytes may hold another afterward.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Field(u32),
    Element,
    Global(GlobalId),
    /// A pointer may lead to any of the others.
    Unknown,
}

impl Notes {
    pub fn is_scalar_access(&self, inst: Inst) -> bool {
        matches!(self.accesses.get(&inst), Some(Access::Scalar(..)))
    }

    /// Whether an instruction that touches memory may touch the scalar that `access` does.
    pub fn may_overlap(&self, inst: Inst, access: Inst) -> bool {
        match (self.accesses.get(&inst), self.accesses.get(&access)) {
            (Some(Access::Private), _) => false,
            (Some(&Access::Scalar(a, a_part)), Some(&Access::Scalar(b, b_part))) => {
                a == b && (a_part == b_part || a_part == Part::Unknown || b_part == Part::Unknown)
            }
            _ => true,
        }
    }
}
