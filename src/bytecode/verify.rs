//! The verifier, which makes any module memory-safe to run, whoever wrote it. It checks that:
//!
//! - every index is within its table, and every name is printable and unique in its scope;
//! - types are distinct, of finite size, and within the limits;
//! - what is compared or hashed is comparable, and a method takes the pointer that an `any` of its class holds;
//! - constants and initial values fit their types;
//! - every instruction is well typed, so no reference can be forged or taken to a register;
//! - control cannot leave a function but by returning, panicking or exiting.
//!
//! The engines do the rest: registers start as zero, and indices, nil pointers and the stack are checked at run time.

use super::layout::{self, Layout, Layouts};
use super::typing::{self, Hint, Operands};
use super::*;

use foldhash::HashSet;

/// A module that has passed [`verify`], with the layout of its types.
#[derive(Debug)]
pub struct Verified {
    module: Module,
    layouts: Layouts,
}

/// Why a module is not safe to run.
#[derive(Debug, thiserror::Error)]
#[error("{context}{cause}")]
pub struct VerifyError {
    pub(crate) part: Part,
    pub(crate) cause: String,
    context: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Type(TypeId),
    Constant(ConstantId),
    Global(GlobalId),
    Function(FunctionId),
    Class(ClassId),
    Instruction(FunctionId, Label),
}

impl VerifyError {
    pub(crate) fn function(&self) -> Option<FunctionId> {
        if let Part::Function(id) | Part::Instruction(id, _) = self.part { Some(id) } else { None }
    }
}

impl Part {
    fn describe(self, module: &Module) -> String {
        match self {
            Part::Type(id) => format!("type {}: ", id.0),
            Part::Constant(id) => format!("constant {}: ", id.0),
            Part::Global(id) => format!("global {:?}: ", module.globals[id].name),
            Part::Function(id) => format!("function {:?}: ", module.functions[id].name),
            Part::Class(id) => format!("class {:?}: ", module.classes[id].name),
            Part::Instruction(id, label) => {
                format!("function {:?}, instruction {}: ", module.functions[id].name, label.0)
            }
        }
    }
}

pub fn verify(module: Module) -> Result<Verified, VerifyError> {
    let error = |module: &Module, part: Part, cause| VerifyError { part, cause, context: part.describe(module) };
    let layouts = check_types(&module.types).map_err(|(ty, cause)| error(&module, Part::Type(ty), cause))?;
    let verified = Verified { module, layouts };
    verified.check().map_err(|(part, cause)| error(&verified, part, cause))?;
    Ok(verified)
}

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.into()) }
}

fn require_at_most(bytes: u64, limit: u64, what: &str) -> Result<(), String> {
    if bytes <= limit { Ok(()) } else { Err(format!("{what} take more than {limit} bytes")) }
}

/// The names of one scope.
#[derive(Default)]
struct Names<'a>(HashSet<&'a str>);

impl<'a> Names<'a> {
    fn add(&mut self, name: &'a str) -> Result<(), String> {
        if name.is_empty() || name.contains(|c: char| c.is_control() || matches!(c, '`' | char::REPLACEMENT_CHARACTER))
        {
            return Err(format!("{name:?} cannot be a name"));
        }
        if self.0.insert(name) { Ok(()) } else { Err(format!("`{name}` is defined twice")) }
    }
}

fn check_types(types: &Types) -> Result<Layouts, (TypeId, String)> {
    let predeclared = types.values().take(Type::PREDECLARED.len()).eq(&Type::PREDECLARED);
    require(predeclared, "the predeclared types are missing").map_err(|cause| (TypeId(0), cause))?;
    let (mut seen, mut struct_names) = (HashSet::default(), Names::default());
    for (id, ty) in types.iter() {
        let mut check = || {
            if let Type::Struct { name, fields } = ty {
                struct_names.add(name)?;
                let mut field_names = Names::default();
                fields.iter().try_for_each(|field| field_names.add(&field.name))?;
            }
            require(ty.parts().into_iter().all(|part| types.contains(part)), "it uses a type that does not exist")?;
            require(seen.insert(ty), "it repeats an earlier type")
        };
        check().map_err(|cause| (id, cause))?;
    }
    layout::lay_out(types)
}

impl Verified {
    fn check(&self) -> Result<(), (Part, String)> {
        for (id, ty) in self.types.iter() {
            self.check_parts(ty).map_err(|cause| (Part::Type(id), cause))?;
        }
        let mut constant_bytes = 0;
        for (id, constant) in self.constants.iter() {
            self.check_constant(constant, &mut constant_bytes).map_err(|cause| (Part::Constant(id), cause))?;
        }
        let string_names: Vec<_> = (0..self.strings.len()).map(|number| format!("s{number}")).collect();
        let mut symbols = Names(string_names.iter().map(String::as_str).collect());
        let mut global_bytes = 0;
        for (id, global) in self.globals.iter() {
            let checked = symbols.add(&global.name).and_then(|()| self.check_global(global, &mut global_bytes));
            checked.map_err(|cause| (Part::Global(id), cause))?;
        }
        let data_names = symbols.0.clone();
        for (id, function) in self.functions.iter() {
            let checked = symbols.add(&function.name).and_then(|()| self.check_declarations(function, &data_names));
            checked.map_err(|cause| (Part::Function(id), cause))?;
        }
        for (id, class) in self.classes.iter() {
            self.check_class(class).map_err(|cause| (Part::Class(id), cause))?;
        }
        for (id, function) in self.functions.iter() {
            for (label, instruction) in function.code.iter() {
                self.check_instruction(function, instruction).map_err(|cause| (Part::Instruction(id, label), cause))?;
            }
        }
        Ok(())
    }

    /// The bytes that a register of the type takes, if the type exists.
    fn register_bytes(&self, ty: TypeId) -> Result<u64, String> {
        require(self.types.contains(ty), "it uses a type that does not exist")?;
        Ok(u64::from(self.layout(ty).words()) * 8)
    }

    fn require_comparable(&self, ty: TypeId) -> Result<(), String> {
        if self.layout(ty).is_comparable { Ok(()) } else { Err(format!("{} is not comparable", self.types.spell(ty))) }
    }

    fn check_parts(&self, ty: &Type) -> Result<(), String> {
        match *ty {
            Type::Map { key, .. } => self.require_comparable(key)?,
            Type::Function { .. } => {}
            _ => return Ok(()),
        }
        let bytes = ty.parts().into_iter().map(|part| self.register_bytes(part)).sum::<Result<u64, _>>()?;
        require_at_most(bytes, limits::FRAME_BYTES, "its parts")
    }

    fn check_class(&self, class: &Class) -> Result<(), String> {
        self.register_bytes(class.ty)?;
        let receiver = if self.types[class.ty].is_pointer() { &self.types[class.ty] } else { &Type::Pointer(class.ty) };
        for Method { name, function } in &class.methods {
            require(self.functions.contains(*function), "a method's function does not exist")?;
            if self.functions[*function].parameters().next().is_none_or(|(_, first)| self.types[first.ty] != *receiver)
            {
                let pointee = self.types.spell(receiver.element().expect("a pointer has one"));
                return Err(format!("the first parameter of the method {name:?} must be a *{pointee}"));
            }
        }
        Ok(())
    }

    fn check_constant(&self, constant: &Constant, total_bytes: &mut u64) -> Result<(), String> {
        *total_bytes += self.register_bytes(constant.ty)? + constant.value.big_bytes();
        require_at_most(*total_bytes, limits::CONSTANT_BYTES, "the constants")?;
        require(constant.value.fits(&self.types[constant.ty]), "it does not fit its type")
    }

    fn check_global(&self, global: &Global, total_bytes: &mut u64) -> Result<(), String> {
        *total_bytes += self.register_bytes(global.ty)?;
        require_at_most(*total_bytes, limits::VALUE_BYTES, "the globals")?;
        let mut scalars = self.scalars(global.ty);
        global.initial.iter().try_for_each(|&value| {
            let (ty, _) = scalars.next().ok_or("it has more initial values than its type holds")?;
            require(
                self.constants.contains(value) && self.constants[value].ty == ty,
                "an initial value has the wrong type",
            )
        })
    }

    fn check_declarations(&self, function: &Function, data_names: &HashSet<&str>) -> Result<(), String> {
        let mut names = Names::default();
        for Register { name, .. } in function.registers.values() {
            names.add(name)?;
            if data_names.contains(name.as_str()) {
                return Err(format!("the register `{name}` has the name of a global or a data string"));
            }
        }
        let types = function.registers.values().map(|register| register.ty).chain(function.results.iter().copied());
        let frame_bytes = types.map(|ty| self.register_bytes(ty)).sum::<Result<u64, _>>()?;
        require_at_most(frame_bytes, limits::FRAME_BYTES, "the registers")?;
        require(function.parameter_count as usize <= function.registers.len(), "a parameter has no register")?;
        require(function.source_lines.len() == function.code.len(), "each instruction needs a source line")?;
        let Some(last) = function.code.values().last() else {
            return require(
                function.parameter_count as usize == function.registers.len(),
                "it has registers but no code",
            );
        };
        require((function.source_file as usize) < self.source_files.len(), "its source file does not exist")?;
        require(!last.falls_through(), "control runs past its last instruction")
    }

    fn check_instruction(&self, function: &Function, instruction: &Instruction) -> Result<(), String> {
        let mut in_bounds = true;
        instruction.for_each_def(|reg| in_bounds &= function.registers.contains(reg));
        instruction.for_each_use(|operand| {
            in_bounds &= match operand {
                Operand::Register(reg) => function.registers.contains(reg),
                Operand::Constant(constant) => self.constants.contains(constant),
            }
        });
        instruction.for_each_field(|field| match field {
            Field::Target(&label) => in_bounds &= function.code.contains(label),
            Field::Callee(&callee) => in_bounds &= self.functions.contains(callee),
            Field::Class(&class) => in_bounds &= self.classes.contains(class),
            Field::At(&Place { root: Root::Global(global), .. }) => in_bounds &= self.globals.contains(global),
            _ => {}
        });
        require(in_bounds, "an operand refers to something that does not exist")?;
        typing::check(instruction, self, &function.results, &mut Declared(self, function))
            .map_err(|error| error.message)?;
        // The typing rules know no layouts, and without them this would take a walk over the whole type.
        match *instruction {
            Instruction::Compare { lhs, .. } | Instruction::Branch { lhs, .. } => {
                let ty = self.type_of(function, lhs);
                if self.types[ty].is_aggregate() { self.require_comparable(ty) } else { Ok(()) }
            }
            _ => Ok(()),
        }
    }

    pub fn layout(&self, ty: TypeId) -> &Layout {
        &self.layouts[ty]
    }

    /// The scalars within a value, with their offsets, in memory order.
    pub fn scalars(&self, ty: TypeId) -> impl Iterator<Item = (TypeId, u32)> {
        layout::scalars(&self.types, &self.layouts, ty)
    }

    /// The way from a place's root to its value, and that value's type.
    pub fn hops(&self, function: &Function, place: &Place) -> (Vec<Hop>, TypeId) {
        let root = match place.root {
            Root::Register(reg) => function.registers[reg].ty,
            Root::Global(global) => self.globals[global].ty,
        };
        place.hops(&self.types, &self.layouts, root)
    }
}

impl std::ops::Deref for Verified {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

/// In a stored module every operand has its type already.
struct Declared<'a>(&'a Module, &'a Function);

impl Operands for Declared<'_> {
    fn known(&self, operand: Operand) -> Option<TypeId> {
        Some(self.0.type_of(self.1, operand))
    }

    fn settle(&mut self, operand: Operand, _: Hint) -> Result<TypeId, String> {
        Ok(self.0.type_of(self.1, operand))
    }
}
