//! A module as it is stored: tables that refer to each other by index.

use super::{ConstantId, FunctionId, GlobalId, Index, Instruction, Label, Operand, Reg, Table, TypeId, Types, Value};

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
