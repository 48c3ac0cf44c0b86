//! A module as it is stored: tables that refer to each other by index.

use super::{
    ClassId, ConstantId, FunctionId, GlobalId, Index, Instruction, Label, Operand, Reg, Table, Type, TypeId, Types,
    Value,
};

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
    pub classes: Table<ClassId, Class>,
}

/// A dynamic type of an `any`. The `any` holds a pointer itself, and any other value by the address of a copy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    /// Any text. It is only shown, and need not be unique.
    pub name: String,
    pub ty: TypeId,
    pub methods: Vec<Method>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    /// Its first parameter is the pointer that the `any` holds.
    pub function: FunctionId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// Line 0 marks glue, which backtraces leave out.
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

    /// Whether the program can see the status flags. Nothing needs to raise them otherwise.
    pub fn reads_flags(&self) -> bool {
        let mut instructions = self.functions.values().flat_map(|function| function.code.values());
        instructions.any(|instruction| matches!(instruction, Instruction::Flags { .. }))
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

    /// The type of the first parameter, if binding that leaves a function of the type `bound`.
    pub fn environment(&self, bound: &Type) -> Option<TypeId> {
        let Type::Function { parameters, results } = bound else { return None };
        let mut own = self.parameters().map(|(_, parameter)| parameter.ty);
        own.next().filter(|_| own.eq(parameters.iter().copied()) && self.results == *results)
    }

    /// Whether each instruction lies between a backward branch and its target.
    pub fn in_loops(&self) -> Table<Label, bool> {
        let mut in_loop = self.code.map(|_| false);
        let mut outermost_header = None;
        for (label, instruction) in self.code.iter().rev() {
            outermost_header =
                outermost_header.into_iter().chain(instruction.target()).filter(|&header| header <= label).min();
            in_loop[label] = outermost_header.is_some();
        }
        in_loop
    }

    pub fn is_parameter(&self, reg: Reg) -> bool {
        reg.index() < self.parameter_count as usize
    }
}
