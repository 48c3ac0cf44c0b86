//! A module as it is stored: tables that refer to each other by index.

use super::{ConstantId, FunctionId, GlobalId, Index, Instruction, Label, Operand, Reg, Table, Type, TypeId, Types};
use crate::num::IntRef;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub types: Types,
    pub constants: Table<ConstantId, Constant>,
    /// `s0`, `s1` and so on, which `sout` can pick by number at run time.
    pub strings: Vec<Vec<u8>>,
    pub globals: Table<GlobalId, Global>,
    pub functions: Table<FunctionId, Function>,
    pub source_files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Constant {
    pub ty: TypeId,
    pub value: Value,
}

/// The order of the variants is part of the binary format: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// The zero value of any type.
    Zero,
    True,
    /// Two's complement limbs, as few as the value needs however wide its type is.
    Int(Vec<u64>),
    /// The encoding.
    Float(u64),
    String(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Global {
    pub name: String,
    pub ty: TypeId,
    /// The first scalars of the value, in memory order. The rest start as zero.
    pub initial: Vec<ConstantId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    /// The parameters come first. The others start as zero.
    pub registers: Table<Reg, Register>,
    pub parameter_count: u32,
    pub results: Vec<TypeId>,
    /// Empty if another module must provide the function.
    pub code: Table<Label, Instruction>,
    /// An index into [`Module::source_files`].
    pub source_file: u32,
    pub source_lines: Table<Label, u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    pub ty: TypeId,
}

impl Module {
    pub fn type_of(&self, function: &Function, operand: Operand) -> TypeId {
        match operand {
            Operand::Register(reg) => function.registers[reg].ty,
            Operand::Constant(constant) => self.constants[constant].ty,
        }
    }

    pub fn find_function(&self, name: &str) -> Option<FunctionId> {
        self.functions.iter().find(|(_, function)| function.name == name).map(|(id, _)| id)
    }
}

impl Function {
    pub fn is_external(&self) -> bool {
        self.code.is_empty()
    }

    pub fn parameters(&self) -> impl Iterator<Item = (Reg, &Register)> {
        self.registers.iter().take(self.parameter_count as usize)
    }

    /// The function that each call names.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.code.values().filter_map(|instruction| match *instruction {
            Instruction::Call { callee, .. } => Some(callee),
            _ => None,
        })
    }

    pub fn is_parameter(&self, reg: Reg) -> bool {
        reg.index() < self.parameter_count as usize
    }
}

impl Value {
    pub fn from_int(int: IntRef) -> Self {
        if int.is_zero() {
            return Self::Zero;
        }
        let fill = if int.is_negative() { u64::MAX } else { 0 };
        let significant = int.limbs.iter().rposition(|&limb| limb != fill).map_or(0, |top| top + 1);
        let mut limbs = int.limbs[..significant].to_vec();
        if limbs.last().is_none_or(|&top| (top ^ fill) >> 63 == 1) {
            limbs.push(fill);
        }
        Self::Int(limbs)
    }

    /// Whether a constant of the type can have this value.
    pub fn fits(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Zero, _) | (Self::True, Type::Bool) | (Self::String(_), Type::String) => true,
            (Self::Float(bits), Type::Float(float)) => bits.checked_shr(float.width_bits()).unwrap_or(0) == 0,
            (Self::Int(limbs), Type::Int(int)) => {
                let Some(&top) = limbs.last() else { return false };
                let negative = top >> 63 == 1;
                let fill = if negative { u64::MAX } else { 0 };
                let bits_below_sign = limbs
                    .iter()
                    .rposition(|&limb| limb != fill)
                    .map_or(0, |at| at as u64 * 64 + u64::from((limbs[at] ^ fill).ilog2()) + 1);
                (int.is_signed() || !negative) && bits_below_sign + u64::from(int.is_signed()) <= int.width().into()
            }
            _ => false,
        }
    }
}
