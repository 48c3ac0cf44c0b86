//! The roles that the instruction table gives to operands.

use super::Operand;
use crate::bytecode::{ClassId, FunctionId, Label, Place, Reg};

pub(super) type Def = Reg;
pub(super) type Defs = Box<[Reg]>;
pub(super) type Use = Operand;
pub(super) type Uses = Box<[Operand]>;
pub(super) type Optional = Option<Operand>;
pub(super) type Target = Label;
pub(super) type Callee = FunctionId;
pub(super) type Class = ClassId;
pub(super) type At = Place;

macro_rules! fields {
    ($($role:ident),*) => {
        /// One operand of an instruction, by role.
        #[derive(Clone, Copy)]
        pub enum Field<'a> {
            $($role(&'a $role),)*
        }

        #[expect(dead_code, reason = "nothing rewrites a target, a callee or a class this way")]
        pub enum FieldMut<'a> {
            $($role(&'a mut $role),)*
        }
    };
}

fields!(Def, Defs, Use, Uses, Optional, Target, Callee, Class, At);

/// A source of operands of one role, for [`Instruction::read`].
pub trait Reads<Role, Error> {
    fn read(&mut self, field_name: &'static str) -> Result<Role, Error>;
}
