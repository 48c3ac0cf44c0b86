//! Assembles the body of one function: its registers, labels and instructions.

use super::diagnostic::{Error, Result, Span, unknown};
use super::lexer::{Cursor, Kind, Token};

use super::scope::{Scope, Symbol, Written, check_is_name, define};
use super::{count_registers, names};
use crate::bytecode::typing::{self, Hint, Operands};
use crate::bytecode::verify::Part;
use crate::bytecode::*;
use std::collections::HashMap;

/// Reads from the opening brace on, and returns the function's count of registers. `is_generated` says that its
/// lines are those of another file, so an instruction without `@line` belongs with the one before.
pub fn assemble<'a>(scope: &mut Scope<'a>, id: FunctionId, cursor: Cursor<'a>, is_generated: bool) -> Result<u64> {
    let function = scope.module.functions[id].clone();
    let registers = function.registers.iter().map(|(reg, register)| (register.name.clone(), reg)).collect();
    let labels = Labels::default();
    let mut body = Body { scope, id, cursor, function, registers, labels, is_generated, pending: Pending::default() };
    body.statements()?;
    let Body { mut function, registers, .. } = body;

    // Each write to r0 went to a register of its own, which now gets a name that the program does not use.
    let mut spare_names = (1..)
        .map(|number| format!("_{number}"))
        .filter(|name| !registers.contains_key(name) && !scope.symbols.contains_key(&**name));
    for reg in function.registers.ids() {
        if function.registers[reg].name.is_empty() {
            function.registers[reg].name = spare_names.next().expect("the numbers do not run out");
        }
    }
    scope.module.functions[id] = function;
    Ok(count_registers(registers.keys().map(String::as_str)))
}

struct Body<'a, 'scope> {
    scope: &'scope mut Scope<'a>,
    id: FunctionId,
    cursor: Cursor<'a>,
    function: Function,
    registers: HashMap<String, Reg>,
    labels: Labels<'a>,
    is_generated: bool,
    pending: Pending<'a>,
}

#[derive(Default)]
struct Labels<'a> {
    defined: HashMap<&'a str, Label>,
    /// Each instruction that has a target, and the target's name.
    used: Vec<(Label, Token<'a>)>,
}

/// The operands of the instruction being read.
#[derive(Default)]
struct Pending<'a> {
    mnemonic: String,
    spans: Vec<(Operand, Span)>,
    /// Each with its type once it has one. Until then a constant operand is an index into this.
    literals: Vec<(Written<'a>, Option<TypeId>)>,
    /// The registers that stand for r0 as a destination and have no type yet.
    discards: Vec<Reg>,
}

impl<'a> Body<'a, '_> {
    fn statements(&mut self) -> Result<()> {
        self.cursor.expect('{')?;
        loop {
            self.cursor.skip_blank_lines();
            let first = self.cursor.advance();
            if first.is('}') {
                self.finish(first)?;
                return self.cursor.end_line();
            } else if !first.is_name() {
                return Err(first.unexpected("an instruction"));
            } else if self.cursor.eat(':') {
                define(&mut self.labels.defined, first, Label::new(self.function.code.len()))?;
                continue;
            } else if first.is_word("var") {
                self.declaration(first)?;
            } else {
                self.instruction(first)?;
            }
            if !self.at_statement_end() {
                return Err(self.cursor.peek().unexpected("the end of the line"));
            }
        }
    }

    fn at_statement_end(&self) -> bool {
        self.cursor.at_line_end() || self.cursor.peek().is('}')
    }

    /// Resolves the labels, and makes the end of the function return.
    fn finish(&mut self, brace: Token) -> Result<()> {
        let end = Label::new(self.function.code.len());
        let mut reaches_end = self.function.code.values().last().is_none_or(Instruction::falls_through);
        for &(label, name) in &self.labels.used {
            let Some(&resolved) = self.labels.defined.get(name.text) else {
                return Err(name.span.error(unknown("label", name.text, self.labels.defined.keys())));
            };
            *self.function.code[label].target_mut().expect("the instruction named a label") = resolved;
            reaches_end |= resolved == end;
        }
        if reaches_end && !self.function.results.is_empty() {
            return Err(brace
                .span
                .error(format!("`{}` has results, so it needs a `ret` before its end", self.function.name)));
        }
        if reaches_end {
            self.push(Instruction::Return { values: [].into() }, brace, None);
        }
        Ok(())
    }

    /// `var a, b u8`, or `var a u8 = 5`, which is also a `mov`.
    fn declaration(&mut self, keyword: Token<'a>) -> Result<()> {
        let names = self.cursor.names("a register's name")?;
        let ty = self.scope.parse_type(&mut self.cursor)?;
        for &name in &names {
            check_is_name(name)?;
            if let Some(Symbol::Global(_) | Symbol::Literal(_)) = self.scope.symbols.get(name.text) {
                return Err(name.span.error(format!("`{}` is already the name of a global or a constant", name.text)));
            }
            if self.registers.contains_key(name.text) {
                return Err(name
                    .span
                    .error(format!("`{}` is already in use; declare it once, before its first use", name.text)));
            }
            self.add_register(name.text, ty);
        }
        if let [name] = names[..]
            && self.cursor.eat('=')
        {
            self.pending = Pending { mnemonic: "mov".into(), ..Pending::default() };
            let dst = self.registers[name.text];
            let src = self.read("src")?;
            self.emit(Instruction::Move { dst, src }, keyword)?;
        }
        Ok(())
    }

    fn add_register(&mut self, name: &str, ty: TypeId) -> Reg {
        let reg = self.function.registers.push(Register { name: name.into(), ty });
        self.registers.insert(name.into(), reg);
        reg
    }

    fn instruction(&mut self, first: Token<'a>) -> Result<()> {
        let mut mnemonic = first.text.to_owned();
        if self.cursor.eat('.') {
            mnemonic = format!("{mnemonic}.{}", self.cursor.name("a suffix such as `ov`")?.text);
        }
        let span = self.cursor.since(first);
        self.pending = Pending { mnemonic: mnemonic.clone(), ..Pending::default() };
        let Some(instruction) = Instruction::read(&mnemonic, self)? else {
            return Err(span.error(unknown("instruction", &mnemonic, Instruction::all_mnemonics())));
        };
        if self.has_operand() {
            return Err(self.cursor.peek().span.error(format!("too many operands for `{mnemonic}`")));
        }
        self.emit(instruction, first)
    }

    /// Types the literals by the instruction's rules, and reads any `@line` after it.
    fn emit(&mut self, mut instruction: Instruction, first: Token) -> Result<()> {
        let module = &self.scope.module;
        let mut inference = Inference { registers: &mut self.function.registers, pending: &mut self.pending };
        if let Err(error) = typing::check(&instruction, module, &self.function.results, &mut inference) {
            let culprit = self.pending.spans.iter().rfind(|(operand, _)| Some(*operand) == error.culprit);
            return Err(culprit.map_or(self.cursor.since(first), |&(_, span)| span).error(error.message));
        }
        let typed =
            self.pending.literals.iter().map(|(written, ty)| (written, ty.expect("the rules settle every operand")));
        let constants: Table<ConstantId, _> =
            typed.map(|(written, ty)| self.scope.constant(written, ty)).collect::<Result<_>>()?;
        instruction.for_each_constant_mut(|constant| *constant = constants[*constant]);
        let mut line = None;
        if self.cursor.eat('@') {
            let span = self.cursor.peek().span;
            let number = self.scope.parse_count(&mut self.cursor)?;
            line = Some(u32::try_from(number).map_err(|_| span.error("this line number is too large"))?);
        }
        self.push(instruction, first, line);
        Ok(())
    }

    fn push(&mut self, instruction: Instruction, first: Token, line: Option<u32>) {
        let inherited = self.function.source_lines.values().last().copied().filter(|_| self.is_generated);
        self.function.source_lines.push(line.or(inherited).unwrap_or(first.line));
        let label = self.function.code.push(instruction);
        self.scope.spans.insert(Part::Instruction(self.id, label), first.span);
    }

    /// Whether another operand follows. A comma before it is optional.
    fn has_operand(&mut self) -> bool {
        self.cursor.eat(',');
        !self.at_statement_end() && !matches!(self.cursor.peek().kind, Kind::Punctuation('@' | ')' | '='))
    }

    fn require_operand(&mut self, field_name: &str) -> Result<Token<'a>> {
        if self.has_operand() {
            return Ok(self.cursor.peek());
        }
        let field_name = field_name.replace('_', " ");
        Err(self.cursor.peek().span.error(format!("`{}` is missing its operand `{field_name}`", self.pending.mnemonic)))
    }

    /// The register that the next token names. A numbered one exists as soon as it is used.
    fn try_register(&mut self) -> Option<Reg> {
        let token = self.cursor.peek();
        if !token.is_name() || token.kind == Kind::Name && names::is_literal(token.text) {
            return None;
        }
        let reg = match self.registers.get(token.text) {
            Some(&reg) => reg,
            None if self.scope.symbols.contains_key(token.text) => return None,
            None => names::numbered('r', token.text).map(|_| self.add_register(token.text, TypeId::I64))?,
        };
        self.pending.spans.push((reg.into(), self.cursor.advance().span));
        Some(reg)
    }

    fn not_a_register(&self, wanted: &str) -> Error {
        let token = self.cursor.peek();
        match self.scope.symbols.get(token.text) {
            _ if !token.is_name() || names::is_literal(token.text) => token.unexpected(wanted),
            Some(Symbol::Global(_)) => {
                token.span.error(format!("`{}` is a global: use `load` and `store`", token.text))
            }
            Some(_) => token.unexpected(wanted),
            None => {
                let candidates = self.registers.keys().map(String::as_str).chain(self.scope.symbols.keys().copied());
                let message = unknown("name", token.text, candidates);
                let hint = if message.ends_with('?') { "" } else { "; a named register needs a `var` line first" };
                token.span.error(message + hint)
            }
        }
    }

    /// A literal's type. Parentheses keep a function type from taking the next operand for its result.
    fn annotation(&mut self) -> Result<TypeId> {
        let is_parenthesized = self.cursor.eat('(');
        let ty = self.scope.parse_type(&mut self.cursor)?;
        if is_parenthesized {
            self.cursor.expect(')')?;
        }
        Ok(ty)
    }

    fn field(&mut self, ty: TypeId) -> Result<Step> {
        let name = self.cursor.name("a field's name")?;
        let types = &self.scope.module.types;
        let container = Step::container(types, ty);
        let Type::Struct { fields, .. } = &types[container] else {
            return Err(name.span.error(format!("{} has no fields", types.spell(ty))));
        };
        match self.scope.field_numbers.get(&(container, name.text)) {
            Some(&number) => Ok(Step::Field(number)),
            None => Err(name.span.error(unknown("field", name.text, fields.iter().map(|field| &field.name)))),
        }
    }
}

impl Reads<Reg, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Reg> {
        if self.require_operand(field_name)?.is_word("r0") {
            let discard = self.function.registers.push(Register { name: String::new(), ty: TypeId::I64 });
            self.pending.discards.push(discard);
            self.pending.spans.push((discard.into(), self.cursor.advance().span));
            return Ok(discard);
        }
        self.try_register().ok_or_else(|| self.not_a_register("a register to write to"))
    }
}

impl Reads<Operand, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Operand> {
        let first = self.require_operand(field_name)?;
        if let Some(reg) = self.try_register() {
            return Ok(reg.into());
        }
        let literal =
            self.scope.try_literal(&mut self.cursor)?.ok_or_else(|| self.not_a_register("a register or a value"))?;
        let ty = if self.cursor.eat(':') { Some(self.annotation()?) } else { None };
        let operand = Operand::Constant(ConstantId::new(self.pending.literals.len()));
        self.pending.literals.push((literal, ty));
        self.pending.spans.push((operand, self.cursor.since(first)));
        Ok(operand)
    }
}

impl Reads<Option<Operand>, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Option<Operand>> {
        self.has_operand().then(|| self.read(field_name)).transpose()
    }
}

/// The `a b =` of a call.
impl Reads<Box<[Reg]>, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Box<[Reg]>> {
        let mut ahead = self.cursor;
        while ahead.peek().is_name() || ahead.peek().is(',') {
            ahead.advance();
        }
        let mut results = Vec::new();
        if ahead.peek().is('=') {
            while self.has_operand() {
                results.push(self.read(field_name)?);
            }
            self.cursor.expect('=')?;
        }
        Ok(results.into())
    }
}

impl Reads<Box<[Operand]>, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Box<[Operand]>> {
        let parenthesized = self.cursor.eat('(');
        let mut operands = Vec::new();
        while self.has_operand() {
            operands.push(self.read(field_name)?);
        }
        if parenthesized {
            self.cursor.expect(')')?;
        }
        Ok(operands.into())
    }
}

impl Reads<Label, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Label> {
        self.require_operand(field_name)?;
        let here = Label::new(self.function.code.len());
        self.labels.used.push((here, self.cursor.name("a label")?));
        Ok(here)
    }
}

impl Reads<FunctionId, Error> for Body<'_, '_> {
    fn read(&mut self, _: &'static str) -> Result<FunctionId> {
        self.cursor.eat(',');
        let name = self.cursor.name("a function's name")?;
        self.scope.function(name).map_err(|error| {
            let is_register = self.registers.contains_key(name.text) || names::numbered('r', name.text).is_some();
            let is_miswritten = is_register && self.pending.mnemonic == "call";
            if is_miswritten { name.span.error("a call is written `call result = function(arguments)`") } else { error }
        })
    }
}

impl Reads<ClassId, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<ClassId> {
        self.require_operand(field_name)?;
        let (name, classes) = (self.cursor.name("a class")?, &self.scope.classes);
        classes.get(name.text).copied().ok_or_else(|| name.span.error(unknown("class", name.text, classes.keys())))
    }
}

impl Reads<Place, Error> for Body<'_, '_> {
    fn read(&mut self, field_name: &'static str) -> Result<Place> {
        self.require_operand(field_name)?;
        let dereference = self.cursor.eat('*');
        let name = self.cursor.peek();
        let (root, mut ty) = match (self.try_register(), self.scope.symbols.get(name.text)) {
            (Some(reg), _) => (Root::Register(reg), self.function.registers[reg].ty),
            (None, Some(&Symbol::Global(global))) if name.is_name() => {
                self.cursor.advance();
                (Root::Global(global), self.scope.module.globals[global].ty)
            }
            _ => return Err(self.not_a_register("a register or a global")),
        };
        let mut steps = Vec::new();
        loop {
            let step = if self.cursor.eat('.') {
                self.field(ty)?
            } else if self.cursor.eat('[') {
                let index = self.read("index")?;
                self.cursor.expect(']')?;
                Step::Index(index)
            } else {
                return Ok(Place { root, steps: steps.into(), dereference });
            };
            let types = &self.scope.module.types;
            let not_indexable = || self.cursor.since(name).error(format!("{} cannot be indexed", types.spell(ty)));
            ty = step.part(&types[Step::container(types, ty)]).ok_or_else(not_indexable)?;
            steps.push(step);
        }
    }
}

/// Gives literals and discarded results the types that the rules suggest.
struct Inference<'a, 'source> {
    registers: &'a mut Table<Reg, Register>,
    pending: &'a mut Pending<'source>,
}

impl Operands for Inference<'_, '_> {
    fn known(&self, operand: Operand) -> Option<TypeId> {
        match operand {
            Operand::Register(reg) => {
                self.pending.discards.binary_search(&reg).is_err().then(|| self.registers[reg].ty)
            }
            Operand::Constant(id) => self.pending.literals[id.index()].1,
        }
    }

    fn settle(&mut self, operand: Operand, hint: Hint) -> std::result::Result<TypeId, String> {
        match operand {
            Operand::Register(reg) => {
                if let Ok(at) = self.pending.discards.binary_search(&reg) {
                    self.pending.discards.remove(at);
                    self.registers[reg].ty = if let Hint::Type(ty) = hint { ty } else { TypeId::I64 };
                }
                Ok(self.registers[reg].ty)
            }
            Operand::Constant(id) => {
                let (written, settled) = &mut self.pending.literals[id.index()];
                let ty = match (*settled, hint) {
                    (Some(ty), _) | (None, Hint::Type(ty)) => ty,
                    (None, _) => written.literal.default_type(hint == Hint::Exact)?,
                };
                *settled = Some(ty);
                Ok(ty)
            }
        }
    }
}
