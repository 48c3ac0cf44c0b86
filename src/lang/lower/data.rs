//! Constants and initialised globals.

use super::Lowering;
use crate::bytecode::{self, ConstantId, Global, GlobalId, TypeId, Value};
use crate::lang::constant::{Constant, Exact};
use crate::lang::tree::{Expr, Kind};
use crate::lang::types::Ty;
use crate::num::{IntRef, NumberType};

impl Lowering<'_, '_> {
    pub fn zero(&mut self, ty: TypeId) -> ConstantId {
        *self
            .constants
            .entry((ty, None))
            .or_insert_with(|| self.module.constants.push(bytecode::Constant { ty, value: Value::Zero }))
    }

    /// A constant that its type holds exactly, and that is not complex.
    pub fn constant(&mut self, constant: &Constant, ty: Ty) -> ConstantId {
        let (number, ty) = (self.erasure.shape(ty).as_number(), self.erasure.erase(ty));
        let value = || match (constant, number) {
            (Constant::Bool(true), _) => Value::True,
            (Constant::String(bytes), _) => Value::String(bytes.to_vec()),
            (&Constant::Real(Exact::Small(small)), Some(NumberType::Int(_))) => {
                Value::from_int(IntRef { limbs: &[small as u64], signed: true })
            }
            (Constant::Real(real), Some(number)) => real.encode(number).expect("the checker has fitted it"),
            _ => Value::Zero,
        };
        let add = || self.module.constants.push(bytecode::Constant { ty, value: value() });
        *self.constants.entry((ty, Some(constant.clone()))).or_insert_with(add)
    }

    /// A global that starts with these values, which are static, end to end.
    pub fn add_global(&mut self, name: &str, ty: TypeId, values: &[Expr]) -> GlobalId {
        let mut initial = Vec::new();
        self.add_scalars(values, &mut initial);
        self.module.globals.push(Global { name: self.symbols.unique(name), ty, initial })
    }

    fn add_scalars(&mut self, values: &[Expr], scalars: &mut Vec<ConstantId>) {
        for value in values {
            match &value.kind {
                Kind::Constant(constant) => scalars.push(self.constant(constant, value.ty)),
                Kind::Aggregate(_, parts) => self.add_scalars(parts, scalars),
                _ => unreachable!("the value is static"),
            }
        }
    }
}
