//! What an expression means: a value, a type, or something that must still be called or given arguments.

use super::builtin::Builtin;
use super::initialization::Reference;
use super::method::Selection;
use super::*;
use crate::num::{IntType, NumberType, Overflow};
use ast::{ExprKind, NumberKind, UnaryOp};

pub enum Meaning<'a> {
    Value(Expr<'a>),
    Type(Ty),
    GenericType(TypeDeclarationId),
    NumberFamily(&'a str),
    /// A generic function, with those of its arguments that were written.
    GenericFunction(FunctionDeclarationId, Vec<Ty>),
    Method(Expr<'a>, Selection<'a>),
    /// With what was written in brackets after it.
    Builtin(Builtin<'a>, &'a [ast::Expr<'a>]),
    Package(PackageId),
}

/// A value, or a generic function that will be one once its use has said which.
pub struct Operand<'a> {
    pub meaning: Meaning<'a>,
    pub span: Span,
}

impl<'a> From<Expr<'a>> for Operand<'a> {
    fn from(value: Expr<'a>) -> Self {
        Self { span: value.span, meaning: Meaning::Value(value) }
    }
}

pub fn unparenthesized<'t, 'a>(mut syntax: &'t ast::Expr<'a>) -> &'t ast::Expr<'a> {
    while let ExprKind::Parenthesized(inner) = syntax.kind {
        syntax = inner;
    }
    syntax
}

impl<'a> Checker<'a> {
    /// A single value, which may be untyped.
    pub(super) fn expression(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Expr<'a>> {
        let operand = self.operand(syntax)?;
        self.value(operand)
    }

    /// A single value, as it would be assigned to a variable of this type, or to a new one.
    pub(super) fn expression_as(&mut self, syntax: &'a ast::Expr<'a>, ty: impl Into<Option<Ty>>) -> Checked<Expr<'a>> {
        let operand = self.operand(syntax)?;
        self.operand_as(operand, ty.into())
    }

    pub(super) fn operand_as(&mut self, operand: Operand<'a>, ty: Option<Ty>) -> Checked<Expr<'a>> {
        let value = match (&operand.meaning, ty) {
            (Meaning::GenericFunction(id, written), Some(ty)) => self.function_as(*id, written, ty, operand.span)?,
            _ => self.value(operand)?,
        };
        match ty {
            Some(ty) => self.assign(value, ty),
            None => self.with_default_type(value),
        }
    }

    pub(super) fn value(&mut self, Operand { meaning, span }: Operand<'a>) -> Checked<Expr<'a>> {
        match meaning {
            Meaning::Value(value) => match self.program.types[value.ty] {
                Type::Tuple([]) => refuse(span, format!("{} has no value", self.quote(span))),
                Type::Tuple(values) => {
                    refuse(span, format!("{} has {} values, where one is needed", self.quote(span), values.len()))
                }
                _ => Ok(value),
            },
            Meaning::GenericFunction(id, written) => self.function_as(id, &written, Ty::OPAQUE, span),
            _ => unreachable!("it is an operand"),
        }
    }

    pub(super) fn operand(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Operand<'a>> {
        let meaning = self.meaning(syntax)?;
        self.as_operand(meaning, syntax.span)
    }

    pub(super) fn as_operand(&mut self, meaning: Meaning<'a>, span: Span) -> Checked<Operand<'a>> {
        let complaint = match meaning {
            Meaning::Value(_) | Meaning::GenericFunction(..) => return Ok(Operand { meaning, span }),
            Meaning::Method(receiver, selection) => {
                return self.method_value(receiver, &selection, span).map(Operand::from);
            }
            Meaning::Builtin(Builtin::Num(name), brackets) if let Some(id) = self.num_function(name) => {
                let written = self.type_arguments(self.functions.declarations[id].parameters, brackets)?;
                return Ok(Operand { meaning: self.function_meaning(id, written, span)?, span });
            }
            Meaning::Builtin(Builtin::Rounding(text, receiver), _) => {
                let selection = self.require_member(receiver.ty, ast::Name { text, span })?;
                return self.method_value(*receiver, &selection, span).map(Operand::from);
            }
            Meaning::Type(_) | Meaning::GenericType(_) | Meaning::NumberFamily(_) => "is a type, not a value",
            Meaning::Builtin(..) => "is built in, so it must be called",
            Meaning::Package(_) => "is a package, not a value",
        };
        refuse(span, format!("{} {complaint}", self.quote(span)))
    }

    fn as_value(&mut self, meaning: Meaning<'a>, span: Span) -> Checked<Expr<'a>> {
        let operand = self.as_operand(meaning, span)?;
        self.value(operand)
    }

    pub(super) fn meaning(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Meaning<'a>> {
        let span = syntax.span;
        self.nested(span, |this| match syntax.kind {
            ExprKind::Name(text) => {
                let entity = this.lookup(ast::Name { text, span })?;
                if let Entity::Variable(_) = entity {
                    this.scope.mark_used(text);
                }
                this.entity_meaning(entity, span)
            }
            ExprKind::Parenthesized(inner) => this.meaning(inner),
            ExprKind::Unary(UnaryOp::Star, inner) => this.star(inner, span),
            ExprKind::Selector(base, name) => this.selector_expression(base, name, span),
            ExprKind::Index(base, arguments) => this.brackets(base, arguments, span),
            ExprKind::ArrayType(..)
            | ExprKind::SliceType(_)
            | ExprKind::MapType(..)
            | ExprKind::ChannelType(..)
            | ExprKind::FunctionType(_)
            | ExprKind::StructType(_)
            | ExprKind::InterfaceType(_) => this.type_literal(syntax).map(Meaning::Type),
            _ => this.computation(syntax).map(Meaning::Value),
        })
    }

    /// The forms that can only be values.
    fn computation(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Expr<'a>> {
        let span = syntax.span;
        match syntax.kind {
            ExprKind::Number(kind, text) => {
                let constant =
                    Constant::parse_number(kind, text).map_err(|failure| operator::constant_problem(failure, span))?;
                let ty = match kind {
                    NumberKind::Integer => Ty::UNTYPED_INTEGER,
                    NumberKind::Float => Ty::UNTYPED_FLOAT,
                    NumberKind::Imaginary => Ty::UNTYPED_COMPLEX,
                };
                Ok(Kind::Constant(constant).at(ty, span))
            }
            ExprKind::Rune(rune) => Ok(Kind::Constant(Constant::int(rune.into())).at(Ty::UNTYPED_RUNE, span)),
            ExprKind::String(bytes) => Ok(Kind::Constant(Constant::String(bytes.into())).at(Ty::UNTYPED_STRING, span)),
            ExprKind::Unary(UnaryOp::Address, inner) => self.address(inner, span),
            ExprKind::Unary(op, inner) => self.unary(op, inner, span),
            ExprKind::Binary(op, left, right) => {
                let left = self.expression(left);
                if let Ok(Expr { kind: Kind::Constant(Constant::Bool(truth)), .. }) = left
                    && op == if truth { ast::BinaryOp::LogicalOr } else { ast::BinaryOp::LogicalAnd }
                    && self.passes_over_dead_code()
                {
                    return left;
                }
                if left.is_err() {
                    let _ = self.each([right], Self::expression);
                }
                let (left, right) = (left?, self.expression(right)?);
                self.binary(op, left, right, span)
            }
            ExprKind::Slice(base, bounds) => self.slice(base, bounds, span),
            ExprKind::Assertion(value, ty) => self.assertion(value, ty, span),
            ExprKind::Call { callee, arguments, is_spread } => Ok(self.call(callee, arguments, is_spread, span)?.0),
            ExprKind::Composite(ty, elements) => self.composite(ty, elements, span),
            ExprKind::Function(signature, body) => self.function_literal(signature, body, span),
            _ => unreachable!("it may not be a value"),
        }
    }

    pub(super) fn entity_meaning(&mut self, entity: Entity<'a>, span: Span) -> Checked<Meaning<'a>> {
        Ok(Meaning::Value(match entity {
            Entity::Constant(constant, ty) => Kind::Constant(constant).at(ty, span),
            Entity::Variable(local) => self.variable(local, span),
            Entity::Global(global) => {
                self.scope.references.push(Reference::Global(global));
                Kind::Global(global).at(self.program.globals[global].ty, span)
            }
            Entity::Nil => Kind::Zero.at(Ty::NIL, span),
            Entity::Iota => {
                let iota =
                    self.scope.iota.ok_or_else(|| span.problem("`iota` has a value only in a `const` declaration"))?;
                Kind::Constant(Constant::int(iota.into())).at(Ty::UNTYPED_INTEGER, span)
            }
            Entity::Function(id) => return self.function_meaning(id, Vec::new(), span),
            Entity::Type(ty) => return Ok(Meaning::Type(ty)),
            Entity::GenericType(id) => return Ok(Meaning::GenericType(id)),
            Entity::NumberFamily(family) => return Ok(Meaning::NumberFamily(family)),
            Entity::Builtin(builtin) => return Ok(Meaning::Builtin(builtin, &[])),
            Entity::Package(package) => return Ok(Meaning::Package(package)),
            Entity::OpenConstant(_) => return Err(Refusal::Open),
            Entity::Invalid => return Err(Refusal::Reported),
        }))
    }

    fn function_meaning(&mut self, id: FunctionDeclarationId, written: Vec<Ty>, span: Span) -> Checked<Meaning<'a>> {
        if written.len() < self.functions.declarations[id].parameters.len() {
            return Ok(Meaning::GenericFunction(id, written));
        }
        self.function_value(id, self.program.types.list(&written), span).map(Meaning::Value)
    }

    pub(super) fn function_value(
        &mut self,
        id: FunctionDeclarationId,
        arguments: &'a [Ty],
        span: Span,
    ) -> Checked<Expr<'a>> {
        let function = self.instantiate(id, arguments, span)?;
        Ok(Kind::Function(function).at(self.heading(id, arguments, span)?.ty, span))
    }

    fn star(&mut self, inner: &'a ast::Expr<'a>, span: Span) -> Checked<Meaning<'a>> {
        let pointer = match self.meaning(inner)? {
            Meaning::Type(target) => {
                self.later_require_value_type(target, inner.span)?;
                let pointer = self.pointer_to(target);
                return self.within_depth_limit(pointer, span).map(Meaning::Type);
            }
            Meaning::GenericType(_) => {
                return refuse(inner.span, format!("{} needs its type arguments", self.quote(inner.span)));
            }
            other => self.as_value(other, inner.span)?,
        };
        match self.shape(pointer.ty)? {
            Type::Pointer(target) => Ok(Meaning::Value(Kind::Dereference(pointer.into()).at(target, span))),
            _ => refuse(span, format!("`*` needs a pointer, not {}", self.describe(&pointer))),
        }
    }

    /// What a pointer points to, or else the value itself.
    pub(super) fn dereferenced(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        Ok(if let Type::Pointer(target) = self.shape(value.ty)? {
            value.within(Kind::Dereference, target)
        } else {
            value
        })
    }

    /// The array that a pointer points to, or else the value itself.
    pub(super) fn through_array_pointer(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        match self.shape(value.ty)? {
            Type::Pointer(target) if matches!(self.shape(target)?, Type::Array(..)) => self.dereferenced(value),
            _ => Ok(value),
        }
    }

    fn address(&mut self, inner: &'a ast::Expr<'a>, span: Span) -> Checked<Expr<'a>> {
        let value = self.expression(inner)?;
        if let ExprKind::Composite(..) = unparenthesized(inner).kind {
            let pointer = self.pointer_to(value.ty);
            return Ok(Kind::Allocate(value.into()).at(pointer, span));
        }
        self.address_of(value).map(|address| Expr { span, ..address })
    }

    pub(super) fn address_of(&mut self, place: Expr<'a>) -> Checked<Expr<'a>> {
        match self.root_of(&place) {
            Root::Variable(id) => self.program.variables[id].is_addressed = true,
            Root::Memory => {}
            Root::Nowhere => {
                let problem = place.span.problem(format!("{} has no address", self.describe(&place)));
                return Err(problem.help("put it in a variable first").into());
            }
        }
        let pointer = self.pointer_to(place.ty);
        Ok(place.within(Kind::Address, pointer))
    }

    /// What holds the value of an expression.
    pub(super) fn root_of(&self, mut value: &Expr) -> Root {
        loop {
            value = match &value.kind {
                &Kind::Variable(id) => return Root::Variable(id),
                Kind::Global(_) | Kind::Dereference(_) => return Root::Memory,
                Kind::Field(whole, _) => whole,
                Kind::Element(whole, _) => {
                    match self.program.types.known_underlying(whole.ty).map(|ty| self.program.types[ty]) {
                        Some(Type::Slice(_)) => return Root::Memory,
                        Some(Type::Array(..)) => whole,
                        _ => return Root::Nowhere,
                    }
                }
                _ => return Root::Nowhere,
            }
        }
    }

    pub(super) fn mark_reassigned(&mut self, place: &Expr) {
        if let Root::Variable(id) = self.root_of(place) {
            self.program.variables[id].is_reassigned = true;
        }
    }

    fn selector_expression(
        &mut self,
        base: &'a ast::Expr<'a>,
        name: ast::Name<'a>,
        span: Span,
    ) -> Checked<Meaning<'a>> {
        match self.meaning(base)? {
            Meaning::Package(package) => {
                let entity = self.qualified(package, name)?;
                self.entity_meaning(entity, span)
            }
            Meaning::Type(ty) => self.method_expression(ty, name, span).map(Meaning::Value),
            other => {
                let value = self.as_value(other, base.span)?;
                self.field_or_method(value, name, span)
            }
        }
    }

    fn brackets(
        &mut self,
        base: &'a ast::Expr<'a>,
        arguments: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Checked<Meaning<'a>> {
        let wants_ok = self.take_wants_ok(span);
        Ok(match self.meaning(base)? {
            Meaning::Type(ty) => Meaning::Type(self.type_with_arguments((base, ty), arguments, span)?),
            Meaning::NumberFamily(family) => Meaning::Type(self.number_of_family(family, arguments, span)?),
            Meaning::GenericType(id) => {
                let parameters = self.definitions.declarations[id].syntax.parameters;
                let written = self.type_arguments(parameters, arguments)?;
                require(written.len() == parameters.len(), span, || {
                    format!("{} needs {}", self.quote(base.span), counted(parameters.len(), "type argument"))
                })?;
                Meaning::Type(self.instantiate_type(id, self.program.types.list(&written), span)?)
            }
            Meaning::GenericFunction(id, written) if written.is_empty() => {
                let written = self.type_arguments(self.functions.declarations[id].parameters, arguments)?;
                self.function_meaning(id, written, span)?
            }
            Meaning::Builtin(builtin @ (Builtin::Num(_) | Builtin::Meta(_)), []) => {
                Meaning::Builtin(builtin, arguments)
            }
            other => {
                let whole = self.as_value(other, base.span)?;
                Meaning::Value(self.element(whole, arguments, wants_ok, span)?)
            }
        })
    }

    fn element(
        &mut self,
        whole: Expr<'a>,
        indices: &'a [ast::Expr<'a>],
        wants_ok: bool,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let whole = self.sequence(whole)?;
        let (element, length) = match (self.shape(whole.ty)?, indices) {
            (Type::Map(key, value), [index]) => {
                let ty = if wants_ok { self.program.types.tuple(&[value, Ty::UNTYPED_BOOL]) } else { value };
                return Ok(Kind::Lookup(whole.into(), self.expression_as(index, key)?.into()).at(ty, span));
            }
            (Type::Array(element, length), [_]) => (element, Some(length)),
            (Type::Slice(element), [_]) => (element, None),
            (Type::String, [_]) => (self.program.types.spelled(Ty::BYTE, "byte"), constant_length(&whole)),
            (Type::Map(..) | Type::Array(..) | Type::Slice(_) | Type::String, [_, extra, ..]) => {
                return Err(extra.span.problem("there is room for one index").help("write `a[i][j]`").into());
            }
            _ => return refuse(span, format!("{} cannot be indexed", self.describe(&whole))),
        };
        let index = self.index(&indices[0], length)?;
        Ok(Kind::Element(whole.into(), index.into()).at(element, span))
    }

    /// A value made ready to be indexed or sliced.
    fn sequence(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        if value.ty == Ty::UNTYPED_STRING { self.with_default_type(value) } else { self.through_array_pointer(value) }
    }

    /// An index or a size, as an integer of at most 64 bits. If it is a constant it must be below `end`.
    pub(super) fn index(&mut self, syntax: &'a ast::Expr<'a>, end: Option<u64>) -> Checked<Expr<'a>> {
        let index = self.expression(syntax)?;
        let index = self.word(index)?;
        match (index.constant().and_then(Constant::as_real), end) {
            (Some(value), _) if value.is_negative() => {
                refuse(syntax.span, format!("an index or a size cannot be negative, and this is {}", value.brief()))
            }
            (Some(value), _) if value.as_i64().is_none_or(|value| end.is_some_and(|end| value as u64 >= end)) => {
                refuse(syntax.span, format!("the index {} is out of range", value.brief()))
            }
            _ => Ok(index),
        }
    }

    /// An integer of at most 64 bits. A wider one is clamped, so that what is out of range stays so.
    pub(super) fn word(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        let value = self.integer(value)?;
        Ok(match self.shape(value.ty)? {
            Type::Number(NumberType::Int(int), _) if int.width() <= 64 => value,
            _ if value.constant().is_some() => self.convert(value, Ty::INT)?,
            _ => value.through(
                "convert",
                self.program.types.number(NumberType::Int(IntType::I64.with_overflow(Overflow::Sat))),
            ),
        })
    }

    /// A value of any integer type, which is `int` if it had none.
    pub(super) fn integer(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        let value = if value.ty.is_untyped() { self.assign(value, Ty::INT)? } else { value };
        require(self.shape(value.ty)?.is_integer(), value.span, || {
            format!("an integer is needed here, not {}", self.describe(&value))
        })?;
        Ok(value)
    }

    fn slice(
        &mut self,
        base: &'a ast::Expr<'a>,
        bounds: [Option<&'a ast::Expr<'a>>; 3],
        span: Span,
    ) -> Checked<Expr<'a>> {
        let whole = self.expression(base)?;
        let whole = self.sequence(whole)?;
        let (ty, length, mut whole) = match (self.shape(whole.ty)?, bounds[2]) {
            (Type::String, Some(max)) => return refuse(max.span, "a string has no capacity"),
            (Type::String | Type::Slice(_), _) => (whole.ty, constant_length(&whole), whole),
            (Type::Array(element, length), _) => {
                (self.program.types.add(Type::Slice(element)), Some(length), self.address_of(whole)?)
            }
            _ => return refuse(span, format!("{} cannot be sliced", self.describe(&whole))),
        };
        let mut check =
            |bound: Option<_>| bound.map(|bound| self.index(bound, length.map(|length| length + 1))).transpose();
        let [low, high, max] = [check(bounds[0])?, check(bounds[1])?, check(bounds[2])?];
        let constants = [&low, &high, &max].into_iter().filter_map(|bound| bound.as_ref()?.constant()?.as_real());
        require(constants.is_sorted(), span, || "the slice's bounds are in the wrong order".into())?;
        let mut before = Vec::new();
        let high = match (high, length) {
            (Some(high), _) => high,
            (None, Some(length)) => Expr::int(length as i64, span),
            (None, None) => {
                whole = self.hold(whole, &mut before);
                whole.clone().through("len", Ty::INT)
            }
        };
        let operands: Vec<_> = [whole, low.unwrap_or(Expr::int(0, span)), high].into_iter().chain(max).collect();
        Ok(Expr::instruction("slice", operands, ty, span).after(before))
    }
}

#[derive(PartialEq)]
pub enum Root {
    Variable(VariableId),
    Memory,
    Nowhere,
}

pub fn constant_length(string: &Expr) -> Option<u64> {
    if let Some(Constant::String(bytes)) = string.constant() { Some(bytes.len() as u64) } else { None }
}
