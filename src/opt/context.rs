//! What the stages share across functions: the module, whose constants they may add to.

use crate::bytecode::*;
use rustc_hash::FxHashMap;

pub struct Context<'a> {
    pub module: &'a mut Module,
    pub reads_flags: bool,
    /// Equal constants share an id, so that equal operands look equal.
    interned: FxHashMap<Constant, ConstantId>,
}

impl<'a> Context<'a> {
    pub fn new(module: &'a mut Module) -> Self {
        let computable = |constant: &Constant| matches!(constant.value, Value::Zero | Value::True | Value::Int(_));
        let constants = module.constants.iter().filter(|(_, constant)| computable(constant));
        let interned = constants.map(|(id, constant)| (constant.clone(), id)).collect();
        Self { reads_flags: module.reads_flags(), interned, module }
    }

    pub fn constant(&mut self, ty: TypeId, value: Value) -> Operand {
        let entry = self.interned.entry(Constant { ty, value });
        Operand::Constant(*entry.or_insert_with_key(|constant| self.module.constants.push(constant.clone())))
    }

    pub fn intern_type(&mut self, ty: Type) -> TypeId {
        let known = self.module.types.iter().find(|&(_, other)| *other == ty).map(|(id, _)| id);
        known.unwrap_or_else(|| self.module.types.push(ty))
    }

    pub fn word(&mut self, value: i64) -> Operand {
        self.constant(TypeId::I64, super::evaluate::word(value))
    }

    /// The operand's value, if it is a constant.
    pub fn value_of(&self, operand: Operand) -> Option<&Value> {
        if let Operand::Constant(id) = operand { Some(&self.module.constants[id].value) } else { None }
    }

    /// The operand's value, if it is a constant integer that fits an `i64`.
    pub fn integer(&self, operand: Operand) -> Option<i64> {
        let Operand::Constant(id) = operand else { return None };
        let Constant { ty, value } = &self.module.constants[id];
        self.module.types[*ty].as_int()?;
        match value {
            Value::Zero => Some(0),
            Value::Int(limbs) if limbs.len() == 1 => Some(limbs[0] as i64),
            _ => None,
        }
    }
}
