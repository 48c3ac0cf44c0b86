//! Types, where only a type can be. The arguments of a named type are expressions, since they may be constants.

use bumpalo::collections::Vec;

use super::{Context, Parsed, Parser};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    BinaryOp, Direction, Expr, ExprKind, Field, InterfaceElement, Name, Parameter, Signature, UnaryOp,
};
use crate::lang::syntax::error::SyntaxError;
use crate::lang::syntax::token::Kind;

impl<'a> Parser<'a> {
    pub(super) fn kept_type(&mut self) -> Parsed<&'a Expr<'a>> {
        let ty = self.child(Self::ty)?;
        Ok(self.keep(ty))
    }

    pub(super) fn ty(&mut self) -> Parsed<Expr<'a>> {
        if self.at(Kind::Name) {
            return self.named_type();
        }
        if !self.token.kind.starts_type() {
            return self.fail(self.expected("a type"));
        }
        let opener = self.token.kind;
        let first = self.advance();
        let kind = match opener {
            Kind::OpenBracket => return self.array_or_slice_type(first),
            Kind::STAR => ExprKind::Unary(UnaryOp::Star, self.kept_type()?),
            Kind::OpenParen => {
                let inner = self.kept_type()?;
                self.expect(Kind::CloseParen)?;
                ExprKind::Parenthesized(inner)
            }
            Kind::Map => {
                self.expect(Kind::OpenBracket)?;
                let key = self.kept_type()?;
                self.expect(Kind::CloseBracket)?;
                ExprKind::MapType(key, self.kept_type()?)
            }
            Kind::Func => ExprKind::FunctionType(self.arena.alloc(self.signature()?)),
            Kind::Struct => ExprKind::StructType(self.fields()?),
            Kind::Interface => ExprKind::InterfaceType(self.interface_elements()?),
            Kind::Chan => {
                let direction = if self.eat(Kind::Arrow) { Direction::Send } else { Direction::Both };
                ExprKind::ChannelType(direction, self.kept_type()?)
            }
            _arrow => {
                self.expect(Kind::Chan)?;
                ExprKind::ChannelType(Direction::Receive, self.kept_type()?)
            }
        };
        Ok(self.node(first, kind))
    }

    /// `T` or `p.T`, with any number of lists of arguments.
    fn named_type(&mut self) -> Parsed<Expr<'a>> {
        let mut ty = Expr::from(self.name()?);
        if self.eat(Kind::Dot) {
            self.deepen()?;
            let kind = ExprKind::Selector(self.keep(ty), self.name()?);
            ty = self.node(ty.span, kind);
        }
        while self.eat(Kind::OpenBracket) {
            self.deepen()?;
            if self.at(Kind::CloseBracket) {
                return self.fail(self.expected("a type argument").help("a slice type is written `[]T`"));
            }
            let kind = ExprKind::Index(self.keep(ty), self.arguments_in_brackets(None)?);
            ty = self.node(ty.span, kind);
        }
        Ok(ty)
    }

    /// After the `[`.
    pub(super) fn array_or_slice_type(&mut self, open: Span) -> Parsed<Expr<'a>> {
        if self.eat(Kind::CloseBracket) {
            let element = self.kept_type()?;
            return Ok(self.node(open, ExprKind::SliceType(element)));
        }
        let length =
            if self.eat(Kind::Ellipsis) { None } else { Some(self.within(Context::Plain, Self::kept_expression)?) };
        self.array_type_of_length(open, length)
    }

    pub(super) fn array_type_of_length(&mut self, open: Span, length: Option<&'a Expr<'a>>) -> Parsed<Expr<'a>> {
        self.expect(Kind::CloseBracket)?;
        let element = self.kept_type()?;
        Ok(self.node(open, ExprKind::ArrayType(length, element)))
    }

    /// The start of a parameter or a field, at a name: either a name and its type, or a type alone.
    fn name_and_type(&mut self) -> Parsed<(Option<Name<'a>>, &'a Expr<'a>)> {
        match self.lexer.peek() {
            Kind::OpenBracket => self.child(Self::name_and_brackets),
            next if next.starts_type() => Ok((Some(self.name()?), self.kept_type()?)),
            _ => Ok((None, self.kept_type()?)),
        }
    }

    /// `a [2][3]int` and `f16[Sat][Up]` differ only in whether a type follows the last bracket.
    fn name_and_brackets(&mut self) -> Parsed<(Option<Name<'a>>, &'a Expr<'a>)> {
        let name = self.name()?;
        let mut brackets = std::vec::Vec::new();
        let mut trailing_comma = None;
        while self.at(Kind::OpenBracket) && !matches!(self.lexer.peek(), Kind::CloseBracket | Kind::Ellipsis) {
            let open = self.advance();
            let first = self.within(Context::Plain, Self::expression)?;
            trailing_comma = trailing_comma.or(self.at(Kind::Comma).then_some(self.token.span));
            let arguments = self.arguments_in_brackets(Some(first))?;
            brackets.push((self.since(open), arguments));
        }
        let element = if self.token.kind.starts_type() { Some(self.kept_type()?) } else { None };
        for _ in &brackets {
            self.deepen()?;
        }
        let Some(element) = element else {
            let instance = brackets.iter().fold(Expr::from(name), |ty, &(span, arguments)| Expr {
                kind: ExprKind::Index(self.keep(ty), arguments),
                span: ty.span.to(span),
            });
            return Ok((None, self.keep(instance)));
        };
        if let Some(comma) = trailing_comma {
            self.refuse(comma, "an array has one length, with no comma");
        }
        let array = brackets.iter().rfold(element, |element, &(span, arguments)| {
            self.keep(self.node(span, ExprKind::ArrayType(arguments.first(), element)))
        });
        Ok((Some(name), array))
    }

    pub(super) fn signature(&mut self) -> Parsed<Signature<'a>> {
        let (parameters, is_variadic) = self.parameters(true)?;
        let results = match self.token.kind {
            Kind::OpenParen => self.parameters(false)?.0,
            kind if kind.starts_type() => self.arena.alloc([Parameter { name: None, ty: self.kept_type()? }]),
            _ => &[],
        };
        Ok(Signature { parameters, is_variadic, results })
    }

    /// Also returns whether the last has `...`.
    pub(super) fn parameters(&mut self, may_be_variadic: bool) -> Parsed<(&'a [Parameter<'a>], bool)> {
        self.expect(Kind::OpenParen)?;
        let mut parameters = self.list();
        let mut ellipsis = None;
        self.commas(Kind::CloseParen, |parser| {
            let (name, ty) = if parser.at(Kind::Name) && parser.lexer.peek() != Kind::Ellipsis {
                parser.name_and_type()?
            } else {
                let name = parser.optional_name();
                if parser.at(Kind::Ellipsis) {
                    ellipsis = ellipsis.or(Some((parameters.len(), parser.token.span)));
                    parser.advance();
                }
                (name, parser.kept_type()?)
            };
            parameters.push(Parameter { name, ty });
            Ok(())
        })?;
        if parameters.iter().any(|parameter| parameter.name.is_some()) {
            self.share_types(&mut parameters)?;
        }
        if let Some((index, span)) = ellipsis {
            let is_shared = index > 0 && std::ptr::eq(parameters[index - 1].ty, parameters[index].ty);
            if !may_be_variadic || index + 1 < parameters.len() || is_shared {
                self.refuse(span, "only a function's last parameter can have `...`");
            }
        }
        Ok((parameters.into_bump_slice(), ellipsis.is_some()))
    }

    /// Once any parameter has a name, what looked like a type alone is a name that shares the next type.
    fn share_types(&mut self, parameters: &mut [Parameter<'a>]) -> Parsed<()> {
        let mut next_type = None;
        for parameter in parameters.iter_mut().rev() {
            match (parameter.name, parameter.ty.as_name(), next_type) {
                (Some(_), _, _) => next_type = Some(parameter.ty),
                (None, name @ Some(_), Some(ty)) => *parameter = Parameter { name, ty },
                _ => {
                    let message = "this parameter needs both a name and a type, since others in its list have them";
                    return self.fail(SyntaxError::new(parameter.ty.span, message));
                }
            }
        }
        Ok(())
    }

    fn fields(&mut self) -> Parsed<&'a [Field<'a>]> {
        self.open_brace()?;
        let mut fields = self.list();
        self.lines(Kind::CloseBrace, |parser| parser.field_line(&mut fields))?;
        Ok(fields.into_bump_slice())
    }

    fn field_line(&mut self, fields: &mut Vec<'a, Field<'a>>) -> Parsed<()> {
        let (names, ty): (&[_], _) = match self.token.kind {
            Kind::Name if self.lexer.peek() == Kind::Comma => (self.names()?, self.kept_type()?),
            Kind::Name => {
                let (name, ty) = self.name_and_type()?;
                (self.arena.alloc_slice_copy(name.as_slice()), ty)
            }
            Kind::STAR => (&[], self.kept_type()?),
            _ => return self.fail(self.expected("a field")),
        };
        let tag = if self.at(Kind::String) { self.string() } else { &[] };
        fields.extend(names.iter().map(|&name| Field { name, is_embedded: false, ty, tag }));
        if names.is_empty() {
            let pointee = if let ExprKind::Unary(UnaryOp::Star, pointee) = ty.kind { pointee } else { ty };
            let Some(name) = type_name(pointee) else {
                return self.fail(SyntaxError::new(ty.span, "an embedded field is a type's name, or a pointer to one"));
            };
            fields.push(Field { name, is_embedded: true, ty, tag });
        }
        Ok(())
    }

    fn interface_elements(&mut self) -> Parsed<&'a [InterfaceElement<'a>]> {
        self.open_brace()?;
        let mut elements = self.list();
        self.lines(Kind::CloseBrace, |parser| {
            elements.push(if parser.at(Kind::Name) && parser.lexer.peek() == Kind::OpenParen {
                InterfaceElement::Method(parser.name()?, parser.signature()?)
            } else {
                InterfaceElement::Embedded(parser.union()?)
            });
            Ok(())
        })?;
        Ok(elements.into_bump_slice())
    }

    /// `A | ~B`, or a single term.
    pub(super) fn union(&mut self) -> Parsed<Expr<'a>> {
        self.child(|parser| {
            let mut union = parser.term()?;
            while parser.eat(Kind::Operator(BinaryOp::Or)) {
                parser.deepen()?;
                let term = parser.child(Self::term)?;
                union = parser.node(union.span, ExprKind::Binary(BinaryOp::Or, parser.keep(union), parser.keep(term)));
            }
            Ok(union)
        })
    }

    fn term(&mut self) -> Parsed<Expr<'a>> {
        let first = self.token.span;
        if !self.eat(Kind::Tilde) {
            return self.ty();
        }
        let ty = self.kept_type()?;
        Ok(self.node(first, ExprKind::Unary(UnaryOp::Tilde, ty)))
    }
}

/// The `T` of `T`, `p.T` or `T[A]`.
pub fn type_name<'a>(mut ty: &Expr<'a>) -> Option<Name<'a>> {
    while let ExprKind::Index(generic, _) = ty.kind {
        ty = generic;
    }
    match ty.kind {
        ExprKind::Selector(package, name) => package.as_name().and(Some(name)),
        _ => ty.as_name(),
    }
}
