//! The roles that the instruction table gives to operands.

use super::Operand;
use crate::bytecode::{ConstantId, FunctionId, Label, Place, Reg, Step};

pub(super) type Def = Reg;
pub(super) type Defs = Box<[Reg]>;
pub(super) type Use = Operand;
pub(super) type Uses = Box<[Operand]>;
pub(super) type Optional = Option<Operand>;
pub(super) type Target = Label;
pub(super) type Callee = FunctionId;
pub(super) type At = Place;

/// One operand of an instruction, by role.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    Def(&'a Def),
    Defs(&'a Defs),
    Use(&'a Use),
    Uses(&'a Uses),
    Optional(&'a Optional),
    Target(&'a Target),
    Callee(&'a Callee),
    At(&'a At),
}

/// An operand of any role, as a holder of constants.
pub(super) trait Constants {
    fn for_each_constant_mut(&mut self, _visit: &mut dyn FnMut(&mut ConstantId)) {}
}

impl Constants for Def {}
impl Constants for Defs {}
impl Constants for Target {}
impl Constants for Callee {}

impl Constants for Use {
    fn for_each_constant_mut(&mut self, visit: &mut dyn FnMut(&mut ConstantId)) {
        if let Self::Constant(constant) = self {
            visit(constant);
        }
    }
}

impl Constants for Uses {
    fn for_each_constant_mut(&mut self, visit: &mut dyn FnMut(&mut ConstantId)) {
        self.iter_mut().for_each(|operand| operand.for_each_constant_mut(visit));
    }
}

impl Constants for Optional {
    fn for_each_constant_mut(&mut self, visit: &mut dyn FnMut(&mut ConstantId)) {
        self.iter_mut().for_each(|operand| operand.for_each_constant_mut(visit));
    }
}

impl Constants for At {
    fn for_each_constant_mut(&mut self, visit: &mut dyn FnMut(&mut ConstantId)) {
        for step in &mut self.steps {
            if let Step::Index(index) = step {
                index.for_each_constant_mut(visit);
            }
        }
    }
}

/// A source of operands of one role, for [`Instruction::read`].
pub trait Reads<Role, Error> {
    fn read(&mut self, field_name: &'static str) -> Result<Role, Error>;
}
