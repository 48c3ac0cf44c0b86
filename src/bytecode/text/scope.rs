//! What the names of a file stand for, and the parts of the grammar that only look names up: types and literals.

use super::diagnostic::{Result, Span, unknown};
use super::lexer::{Cursor, Kind, Token};
use super::literal::Literal;
use super::names;
use super::number::parse_u64;
use crate::bytecode::verify::Part;
use crate::bytecode::{ClassId, Constant, ConstantId, FunctionId, GlobalId, Module, Type, TypeId, layout, limits};
use crate::num::{FloatFormat, NumberType, Rounding};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

pub enum Symbol {
    Function(FunctionId),
    Global(GlobalId),
    /// A `const`, or a data string.
    Literal(Rc<Literal>),
}

/// A literal where it is used.
pub struct Written<'a> {
    pub literal: Rc<Literal>,
    pub span: Span,
    text: &'a str,
}

/// The module being assembled.
#[derive(Default)]
pub struct Scope<'a> {
    pub module: Module,
    pub symbols: HashMap<&'a str, Symbol>,
    pub type_names: HashMap<&'a str, TypeId>,
    /// The aliases that are declared further down. One that is used meanwhile gets an entry to be filled in.
    pub later_aliases: HashSet<&'a str>,
    pub classes: HashMap<&'a str, ClassId>,
    /// Where each part was written, for the verifier's errors.
    pub spans: HashMap<Part, Span>,
    pub field_numbers: HashMap<(TypeId, &'a str), u32>,
    interned: HashMap<Type, TypeId>,
    big_bytes: u64,
    /// By how it was written, so that each use of a long literal's name costs no more than the name.
    constants: HashMap<(&'a str, TypeId), ConstantId>,
}

pub fn check_is_name(name: Token) -> Result<()> {
    if name.kind == Kind::Name && names::is_literal(name.text) {
        return Err(name.span.error(format!("`{}` is a value, so it cannot be a name", name.text)));
    }
    Ok(())
}

pub fn define<'a, T>(names: &mut HashMap<&'a str, T>, name: Token<'a>, meaning: T) -> Result<()> {
    check_is_name(name)?;
    match names.insert(name.text, meaning) {
        None => Ok(()),
        Some(_) => Err(name.span.error(format!("`{}` is defined twice", name.text))),
    }
}

impl<'a> Scope<'a> {
    pub fn new() -> Self {
        let mut scope = Self::default();
        for ty in Type::PREDECLARED {
            scope.intern(ty, Span::default());
        }
        scope
    }

    fn intern(&mut self, ty: Type, span: Span) -> TypeId {
        *self.interned.entry(ty).or_insert_with_key(|ty| {
            let id = self.module.types.push(ty.clone());
            self.spans.insert(Part::Type(id), span);
            id
        })
    }

    pub fn constant(&mut self, written: &Written<'a>, ty: TypeId) -> Result<ConstantId> {
        if let Some(&id) = self.constants.get(&(written.text, ty)) {
            return Ok(id);
        }
        let value = written.literal.value(&self.module.types, ty).map_err(|message| written.span.error(message))?;
        // A short literal can stand for a long number, so these must not pile up until the verifier sees them.
        self.big_bytes += value.big_bytes();
        if self.big_bytes > limits::CONSTANT_BYTES {
            return Err(written.span.error(format!("the constants take more than {} bytes", limits::CONSTANT_BYTES)));
        }
        let id = self.module.constants.push(Constant { ty, value });
        self.constants.insert((written.text, ty), id);
        self.spans.insert(Part::Constant(id), written.span);
        Ok(id)
    }

    pub fn function(&self, name: Token) -> Result<FunctionId> {
        if let Some(&Symbol::Function(id)) = self.symbols.get(name.text) {
            return Ok(id);
        }
        Err(name.span.error(unknown("function", name.text, self.module.functions.values().map(|it| &it.name))))
    }

    pub fn parse_type(&mut self, cursor: &mut Cursor<'a>) -> Result<TypeId> {
        self.parse_nested_type(cursor, 0)
    }

    /// Reads what an alias stands for, which may mention the alias itself.
    pub fn define_alias(&mut self, name: Token<'a>, cursor: &mut Cursor<'a>) -> Result<()> {
        let first = cursor.peek();
        let composite = self.parse_composite_type(cursor, 0)?;
        let reserved = self.type_names.get(name.text).copied().filter(|_| self.later_aliases.contains(name.text));
        let ty = match composite {
            Some(ty)
                if let Some(reserved) = reserved
                    && !self.interned.contains_key(&ty) =>
            {
                self.interned.insert(ty.clone(), reserved);
                self.module.types[reserved] = ty;
                self.spans.insert(Part::Type(reserved), name.span);
                self.later_aliases.remove(name.text);
                return Ok(());
            }
            Some(ty) => self.intern(ty, cursor.since(first)),
            None => self.parse_named_type(cursor)?,
        };
        if self.later_aliases.remove(name.text) && self.type_names.contains_key(name.text) {
            return Err(name.span.error(format!("`{}` must be declared before its first use", name.text)));
        }
        define(&mut self.type_names, name, ty)
    }

    /// Nothing, one type, or a list in parentheses.
    pub fn parse_results(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Vec<TypeId>> {
        let next = cursor.peek();
        if next.is('(') {
            self.parse_type_list(cursor, depth)
        } else if next.is_name() || next.is('*') || next.is('[') {
            Ok(vec![self.parse_nested_type(cursor, depth)?])
        } else {
            Ok(Vec::new())
        }
    }

    fn parse_type_list(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Vec<TypeId>> {
        let mut types = Vec::new();
        cursor.expect('(')?;
        cursor.list(')', |cursor| self.parse_nested_type(cursor, depth).map(|ty| types.push(ty)))?;
        Ok(types)
    }

    fn parse_nested_type(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<TypeId> {
        let first = cursor.peek();
        layout::check_depth(depth).map_err(|cause| first.span.error(cause))?;
        match self.parse_composite_type(cursor, depth)? {
            Some(ty) => Ok(self.intern(ty, cursor.since(first))),
            None => self.parse_named_type(cursor),
        }
    }

    /// A type that is made of others. `None` leaves the cursor where it was.
    fn parse_composite_type(&mut self, cursor: &mut Cursor<'a>, depth: u32) -> Result<Option<Type>> {
        let depth = depth + 1;
        Ok(Some(if cursor.eat('*') {
            Type::Pointer(self.parse_nested_type(cursor, depth)?)
        } else if cursor.eat_word("func") {
            let parameters = self.parse_type_list(cursor, depth)?;
            Type::Function { parameters, results: self.parse_results(cursor, depth)? }
        } else if cursor.eat_word("map") {
            cursor.expect('[')?;
            let key = self.parse_nested_type(cursor, depth)?;
            cursor.expect(']')?;
            Type::Map { key, value: self.parse_nested_type(cursor, depth)? }
        } else if !cursor.eat('[') {
            return Ok(None);
        } else if cursor.eat(']') {
            Type::Slice(self.parse_nested_type(cursor, depth)?)
        } else {
            let length = self.parse_count(cursor)?;
            cursor.expect(']')?;
            Type::Array { length, element: self.parse_nested_type(cursor, depth)? }
        }))
    }

    fn parse_named_type(&mut self, cursor: &mut Cursor<'a>) -> Result<TypeId> {
        let name = cursor.name("a type")?;
        if self.later_aliases.contains(name.text) && (name.kind != Kind::Name || !names::is_builtin_type(name.text)) {
            self.type_names.entry(name.text).or_insert_with(|| self.module.types.push(Type::Any));
        }
        let mut spelling = match (name.kind, name.text, self.type_names.get(name.text)) {
            (Kind::Name, "bool", _) => return Ok(TypeId::BOOL),
            (Kind::Name, "string", _) => return Ok(TypeId::STRING),
            (Kind::Name, "any", _) => return Ok(self.intern(Type::Any, name.span)),
            (Kind::Name, builtin, _) if NumberType::is_type_name(builtin) => builtin.to_owned(),
            (.., Some(&ty)) if !cursor.peek().is('[') => return Ok(ty),
            (.., Some(&ty)) => {
                let number = self.module.types[ty].as_number();
                number.ok_or_else(|| name.span.error("only a number type takes modes"))?.to_string()
            }
            (.., None) => {
                let builtins =
                    ["bool", "string", "any", "i64", "fixed", "ufixed", "float", "bigint", "rat", "bigfloat"];
                let builtins = builtins.into_iter().chain(FloatFormat::NAMED.map(|(name, _)| name));
                return Err(name.span.error(unknown(
                    "type",
                    name.text,
                    self.type_names.keys().copied().chain(builtins),
                )));
            }
        };
        // The number library reads the arguments, once the names of constants are replaced.
        let mut depth = 0;
        while !cursor.at_line_end() && (depth > 0 || cursor.peek().is('[')) {
            let token = cursor.advance();
            depth += i32::from(token.is('[')) - i32::from(token.is(']'));
            let constant = self.symbols.get(token.text).and_then(|symbol| match symbol {
                Symbol::Literal(literal) => {
                    if let Literal::Number(text) = &**literal {
                        Some(text.as_str())
                    } else {
                        None
                    }
                }
                _ => None,
            });
            spelling.extend([constant.unwrap_or(token.text), " "]);
        }
        let span = cursor.since(name);
        let number = spelling.parse::<NumberType>().map_err(|error| span.error(error.to_string()))?;
        Ok(self.intern(Type::Number(number), span))
    }

    /// A literal, or the name of one. `None` leaves the cursor where it was.
    pub fn try_literal(&self, cursor: &mut Cursor<'a>) -> Result<Option<Written<'a>>> {
        let token = cursor.peek();
        let literal = match Literal::from_token(token).map_err(|message| token.span.error(message))? {
            Some(literal) => literal.into(),
            None => match self.symbols.get(token.text) {
                Some(Symbol::Literal(literal)) if token.is_name() => literal.clone(),
                // A rounding mode's name is its number, as `precision` and `mode` have it.
                _ => match Rounding::from_name(token.text).filter(|_| token.kind == Kind::Name) {
                    Some(mode) => Literal::Number((mode as u8).to_string()).into(),
                    None => return Ok(None),
                },
            },
        };
        cursor.advance();
        Ok(Some(Written { literal, span: cursor.since(token), text: cursor.text_since(token) }))
    }

    pub fn parse_literal(&self, cursor: &mut Cursor<'a>) -> Result<Written<'a>> {
        self.try_literal(cursor)?.ok_or_else(|| cursor.peek().unexpected("a value"))
    }

    pub fn parse_count(&self, cursor: &mut Cursor<'a>) -> Result<u64> {
        let token = cursor.peek();
        match self.try_literal(cursor)?.as_ref().map(|written| &*written.literal) {
            Some(Literal::Number(text)) => parse_u64(text).map_err(|message| token.span.error(message)),
            _ => Err(token.unexpected("a number")),
        }
    }
}
