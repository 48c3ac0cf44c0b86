//! Writes a module as text that assembles to the same program, source lines included.

use super::aliases::Aliases;
use super::literal::{spell_string, spell_value};
use super::{COUNT_NAMES, count_registers, counts, spell_name};
use crate::bytecode::typing::{self, Hint, Operands};
use crate::bytecode::*;
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display, Formatter};

pub fn disassemble(module: &Verified) -> impl Display {
    fmt::from_fn(|f| write_module(f, module))
}

/// One well-typed instruction, whose registers are those of `function`.
pub fn spell_instruction(module: &Module, function: &Function, instruction: &Instruction) -> String {
    let mut literals = Literals::new();
    instruction.for_each_use(|operand| {
        if let Operand::Constant(id) = operand {
            let Constant { ty, value } = &module.constants[id];
            literals.insert(id, spell_value(value, &module.types[*ty]));
        }
    });
    let names = Names { literals, types: Aliases::new(&module.types) };
    Speller::new(module, &names, function, instruction).instruction(instruction)
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// A longer literal is written once, as a `const`, however often it is used.
const LONGEST_INLINE_LITERAL: usize = 80;

/// How each constant is written where it is used.
type Literals = HashMap<ConstantId, String>;

/// How the listing refers to what it may have had to name.
struct Names<'a> {
    literals: Literals,
    types: Aliases<'a>,
}

fn write_long_literals(f: &mut Formatter, module: &Module) -> Result<Literals, fmt::Error> {
    let mut used: Vec<_> = module.globals.values().flat_map(|global| global.initial.iter().copied()).collect();
    for instruction in module.functions.values().flat_map(|function| function.code.values()) {
        instruction
            .for_each_use(|operand| used.extend(if let Operand::Constant(id) = operand { Some(id) } else { None }));
    }
    let registers = module.functions.values().flat_map(|function| function.registers.values().map(|it| &it.name));
    let symbols = module.functions.values().map(|it| &it.name).chain(module.globals.values().map(|it| &it.name));
    let taken: BTreeSet<_> = registers.chain(symbols).collect();
    let mut spare_names = (1..).map(|number| format!("c{number}")).filter(|name| !taken.contains(name));
    let mut literals = Literals::new();
    for id in used {
        if let Entry::Vacant(entry) = literals.entry(id) {
            let Constant { ty, value } = &module.constants[id];
            let literal = entry.insert(spell_value(value, &module.types[*ty]));
            if literal.len() > LONGEST_INLINE_LITERAL {
                let name = spare_names.next().expect("the numbers do not run out");
                writeln!(f, "const {name} = {literal}")?;
                *literal = name;
            }
        }
    }
    Ok(literals)
}

fn write_module(f: &mut Formatter, module: &Verified) -> fmt::Result {
    let types = &module.types;
    let defined = module.functions.values().filter(|function| !function.is_external());
    let registers =
        defined.map(|function| count_registers(function.registers.values().map(|register| &*register.name)));
    for (name, count) in COUNT_NAMES.iter().zip(counts(module, registers.max().unwrap_or(0))) {
        writeln!(f, "{name} = {count}")?;
    }
    let names = Names { literals: write_long_literals(f, module)?, types: Aliases::new(types) };
    for ty in types.values() {
        if let Type::Struct { name, fields } = ty {
            writeln!(f, "\ntype {} = struct {{", spell_name(name))?;
            fields
                .iter()
                .try_for_each(|field| writeln!(f, "  {} {}", spell_name(&field.name), names.types.spell(field.ty)))?;
            writeln!(f, "}}")?;
        }
    }

    module.classes.iter().try_for_each(|(id, class)| write_class(f, module, &names, id, class))?;

    writeln!(f, "\ntext")?;
    let mut source_file = None;
    for (id, function) in module.functions.iter() {
        if id.0 > 0 {
            writeln!(f)?;
        }
        let file = (!function.is_external()).then(|| &module.source_files[function.source_file as usize]);
        if let Some(name) = file.filter(|_| file != source_file) {
            source_file = file;
            writeln!(f, "source {}", spell_string(name.as_bytes()))?;
        }
        write_function(f, module, &names, function)?;
    }

    if !module.strings.is_empty() || !module.globals.is_empty() {
        writeln!(f, "\ndata")?;
    }
    for (number, string) in module.strings.iter().enumerate() {
        writeln!(f, "s{number} = {}", spell_string(string))?;
    }
    module.globals.values().try_for_each(|global| write_global(f, module, &names, global))?;
    names.types.declare(f)
}

fn write_class(f: &mut Formatter, module: &Module, names: &Names, id: ClassId, class: &Class) -> fmt::Result {
    write!(f, "\nclass C{} {} {}", id.0, spell_string(class.name.as_bytes()), names.types.spell(class.ty))?;
    if class.methods.is_empty() {
        return writeln!(f);
    }
    writeln!(f, " {{")?;
    for Method { name, function } in &class.methods {
        writeln!(f, "  {} = {}", spell_string(name.as_bytes()), spell_name(&module.functions[*function].name))?;
    }
    writeln!(f, "}}")
}

fn write_global(f: &mut Formatter, module: &Module, names: &Names, global: &Global) -> fmt::Result {
    write!(f, "var {} {}", spell_name(&global.name), names.types.spell(global.ty))?;
    let values: Vec<_> = global.initial.iter().map(|id| names.literals[id].as_str()).collect();
    match &values[..] {
        [] => writeln!(f),
        [value] if !module.types[global.ty].is_aggregate() => writeln!(f, " = {value}"),
        _ => {
            writeln!(f, " = {{")?;
            values.chunks(8).try_for_each(|row| writeln!(f, "  {},", row.join(", ")))?;
            writeln!(f, "}}")
        }
    }
}

fn write_function(f: &mut Formatter, module: &Module, names: &Names, function: &Function) -> fmt::Result {
    let declaration =
        |register: &Register| format!("{} {}", spell_name(&register.name), names.types.spell(register.ty));
    let parameters = joined(function.parameters().map(|(_, register)| declaration(register)));
    let results = joined(function.results.iter().map(|&ty| names.types.spell(ty)));
    let signature = match function.results.len() {
        0 if parameters.is_empty() => String::new(),
        0 => format!("({parameters})"),
        1 => format!("({parameters}) {results}"),
        _ => format!("({parameters}) ({results})"),
    };
    if function.is_external() {
        return writeln!(f, "extern {}{signature}", spell_name(&function.name));
    }
    writeln!(f, "{}{signature} {{", spell_name(&function.name))?;
    for register in function.registers.values().skip(function.parameter_count as usize) {
        writeln!(f, "  var {}", declaration(register))?;
    }
    let targets: BTreeSet<_> = function.code.values().filter_map(Instruction::target).collect();
    for (label, instruction) in function.code.iter() {
        if targets.contains(&label) {
            writeln!(f, "L{}:", label.0)?;
        }
        let text = Speller::new(module, names, function, instruction).instruction(instruction);
        writeln!(f, "  {text:<40} @{}", function.source_lines[label])?;
    }
    writeln!(f, "}}")
}

/// Spells one instruction.
struct Speller<'a> {
    module: &'a Module,
    names: &'a Names<'a>,
    function: &'a Function,
    /// The constants to which the assembler would give another type, or none.
    annotated: BTreeSet<ConstantId>,
}

impl<'a> Speller<'a> {
    fn new(module: &'a Module, names: &'a Names<'a>, function: &'a Function, instruction: &Instruction) -> Self {
        let mut speller = Self { module, names, function, annotated: BTreeSet::new() };
        // An annotation can change what is suggested for the other constants, so go on until none is added.
        loop {
            let before = speller.annotated.len();
            let checked = typing::check(instruction, module, &function.results, &mut speller);
            debug_assert!(checked.is_ok(), "the module is verified");
            if speller.annotated.len() == before {
                return speller;
            }
        }
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let mut text = format!("{:<7}", instruction.mnemonic());
        let is_call = matches!(instruction, Instruction::Call { .. } | Instruction::Invoke { .. });
        instruction.for_each_field(|field| {
            text += &match field {
                Field::Def(&reg) => format!(" {}", self.operand(reg.into())),
                Field::Use(&operand) | Field::Optional(&Some(operand)) => format!(" {}", self.operand(operand)),
                Field::Optional(None) => String::new(),
                Field::Defs(regs) if regs.is_empty() => String::new(),
                Field::Defs(regs) => format!(" {} =", joined(regs.iter().map(|&reg| self.operand(reg.into())))),
                Field::Uses(operands) => {
                    let list = joined(operands.iter().map(|&operand| self.operand(operand)));
                    if is_call { format!("({list})") } else { format!(" {list}") }
                }
                Field::Target(label) => format!(" L{}", label.0),
                Field::Callee(&callee) => format!(" {}", spell_name(&self.module.functions[callee].name)),
                Field::Class(class) => format!(" C{}", class.0),
                Field::At(place) => format!(" {}", self.place(place)),
            }
        });
        text
    }

    fn operand(&self, operand: Operand) -> String {
        let id = match operand {
            Operand::Register(reg) => return spell_name(&self.function.registers[reg].name).into(),
            Operand::Constant(id) => id,
        };
        let (literal, ty) = (&self.names.literals[&id], self.module.constants[id].ty);
        if self.annotated.contains(&id) {
            let ty = self.names.types.spell(ty);
            if ty.contains("func(") { format!("{literal}:({ty})") } else { format!("{literal}:{ty}") }
        } else {
            literal.clone()
        }
    }

    fn place(&self, place: &Place) -> String {
        let types = &self.module.types;
        let (name, mut ty) = match place.root {
            Root::Register(reg) => (&self.function.registers[reg].name, self.function.registers[reg].ty),
            Root::Global(global) => (&self.module.globals[global].name, self.module.globals[global].ty),
        };
        let mut text = format!("{}{}", if place.dereference { "*" } else { "" }, spell_name(name));
        for &step in &place.steps {
            let container = &types[Step::container(types, ty)];
            text += &match (step, container) {
                (Step::Index(index), _) => format!("[{}]", self.operand(index)),
                (Step::Field(field), Type::Struct { fields, .. }) => {
                    format!(".{}", spell_name(&fields[field as usize].name))
                }
                (Step::Field(_), _) => unreachable!("the module is verified"),
            };
            ty = step.part(container).expect("the module is verified");
        }
        text
    }
}

impl Operands for Speller<'_> {
    fn known(&self, operand: Operand) -> Option<TypeId> {
        match operand {
            Operand::Constant(id) if !self.annotated.contains(&id) => None,
            _ => Some(self.module.type_of(self.function, operand)),
        }
    }

    fn settle(&mut self, operand: Operand, hint: Hint) -> Result<TypeId, String> {
        let ty = self.module.type_of(self.function, operand);
        let is_inferred = match hint {
            Hint::Type(suggested) => suggested == ty,
            Hint::None | Hint::Exact => {
                matches!((ty, hint), (TypeId::BOOL | TypeId::I64 | TypeId::STRING, _) | (TypeId::F64, Hint::None))
            }
        };
        if let Operand::Constant(id) = operand
            && !is_inferred
        {
            self.annotated.insert(id);
        }
        Ok(ty)
    }
}
