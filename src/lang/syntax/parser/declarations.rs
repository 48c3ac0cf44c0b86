//! Files, and the declarations in them and in blocks.

use bumpalo::collections::Vec;

use super::{Bodies, Failed, Parsed, Parser};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    BinaryOp, Declaration, Expr, ExprKind, File, Function, FunctionBody, Import, Name, Parameter, TypeDeclaration,
    TypeParameter, UnaryOp, ValueGroup,
};
use crate::lang::syntax::error::SyntaxError;
use crate::lang::syntax::token::Kind;

impl<'a> Parser<'a> {
    pub(super) fn file(&mut self, bodies: Bodies) -> File<'a> {
        let (mut imports, mut declarations, mut functions) = (self.list(), self.list(), self.list());
        let mut package = None;
        let opening = self.token.span;
        while !self.at(Kind::End) && !self.lexer.errors.is_closed() {
            let follows_error = self.declaration_has_errors();
            self.errors_before_declaration = self.lexer.errors.count();
            let first = self.token;
            let outcome = match first.kind {
                Kind::Package if first.span == opening => self.package_clause().map(|name| package = Some(name)),
                Kind::Import => {
                    if !declarations.is_empty() || !functions.is_empty() {
                        self.refuse(first.span, "imports must come before all declarations");
                    }
                    self.group(|parser| parser.import().map(|import| imports.push(import)))
                }
                Kind::Const | Kind::Var | Kind::Type => self.declarations(&mut declarations),
                Kind::Func => self.function(bodies).map(|function| functions.push(function)),
                // Most likely the rest of a function that the error cut short.
                _ if follows_error => Err(Failed),
                _ => self.fail(self.missing_declaration()),
            };
            match outcome {
                Ok(()) if self.eat(Kind::Semicolon) || self.at(Kind::End) => continue,
                Ok(()) => self.missing_line_end(first),
                Err(Failed) => {}
            }
            self.skip_declaration();
        }
        File {
            package,
            imports: imports.into_bump_slice(),
            declarations: declarations.into_bump_slice(),
            functions: functions.into_bump_slice(),
        }
    }

    fn missing_declaration(&self) -> SyntaxError {
        self.expected("a declaration").help(match self.token.kind {
            Kind::Package => "the package clause comes first in its file",
            Kind::CloseBrace | Kind::CloseParen | Kind::CloseBracket | Kind::Semicolon => "remove it",
            Kind::Name if self.lexer.text(self.token.span) == "int" => {
                "a name comes before its type, after `var` or `func`"
            }
            _ => self
                .foreign_word(self.token)
                .unwrap_or("statements go inside a function, such as `func main() { ... }`"),
        })
    }

    fn package_clause(&mut self) -> Parsed<Name<'a>> {
        self.advance();
        let name = self.name()?;
        if name.text == "_" {
            self.refuse(name.span, "a package cannot be named `_`");
        }
        Ok(name)
    }

    /// A keyword, and then one item or several in parentheses.
    fn group(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.advance();
        if self.eat(Kind::OpenParen) { self.lines(Kind::CloseParen, item) } else { item(self) }
    }

    fn import(&mut self) -> Parsed<Import<'a>> {
        let alias =
            if self.at(Kind::Dot) { Some(Name { text: ".", span: self.advance() }) } else { self.optional_name() };
        if !self.at(Kind::String) {
            return self.fail(self.expected("a package's path in double quotes"));
        }
        let span = self.token.span;
        let is_allowed = |c: char| !c.is_control() && !c.is_whitespace() && !"!\"#$%&'()*,:;<=>?[\\]^`{|}".contains(c);
        match str::from_utf8(self.string()) {
            Ok(text) if !text.is_empty() && text.chars().all(is_allowed) => {
                Ok(Import { alias, path: Name { text, span } })
            }
            _ => self.fail(SyntaxError::new(span, "this cannot be the path of a package")),
        }
    }

    /// At `const`, `var` or `type`.
    pub(super) fn declarations(&mut self, declarations: &mut Vec<'a, Declaration<'a>>) -> Parsed<()> {
        let keyword = self.token.kind;
        let (mut lines, mut previous) = (0, None);
        self.group(|parser| {
            lines += 1;
            declarations.push(match keyword {
                Kind::Const => {
                    Declaration::Constants { group: parser.constants(lines == 1, &mut previous)?, iota: lines - 1 }
                }
                Kind::Var => Declaration::Variables(parser.variables()?),
                _ => Declaration::Type(parser.type_declaration()?),
            });
            Ok(())
        })
    }

    fn constants(&mut self, is_first: bool, previous: &mut Option<ValueGroup<'a>>) -> Parsed<ValueGroup<'a>> {
        let group = self.value_group()?;
        if !group.values.is_empty() {
            *previous = Some(group);
        } else if is_first || group.ty.is_some() {
            return self.fail(self.expected("`=` and the constant's value"));
        }
        // There is none only if the first line was refused.
        previous.map(|previous| ValueGroup { names: group.names, ..previous }).ok_or(Failed)
    }

    fn variables(&mut self) -> Parsed<ValueGroup<'a>> {
        let group = self.value_group()?;
        if group.ty.is_none() && group.values.is_empty() {
            return self.fail(self.expected("a type or `=`"));
        }
        Ok(group)
    }

    fn value_group(&mut self) -> Parsed<ValueGroup<'a>> {
        let names = self.names()?;
        let ty = if self.token.kind.starts_type() { Some(self.kept_type()?) } else { None };
        if self.at(Kind::Define) {
            return self.fail(self.expected("`=`").help("`:=` declares by itself, without `var` or `const`"));
        }
        let values = if self.eat(Kind::Assign) { self.expression_list()? } else { &[] };
        Ok(ValueGroup { names, ty, values })
    }

    pub(super) fn names(&mut self) -> Parsed<&'a [Name<'a>]> {
        let mut names = Vec::with_capacity_in(1, self.arena);
        loop {
            names.push(self.name()?);
            if !self.eat(Kind::Comma) {
                return Ok(names.into_bump_slice());
            }
        }
    }

    fn type_declaration(&mut self) -> Parsed<TypeDeclaration<'a>> {
        let name = self.name()?;
        let open = self.token.span;
        let mut parameters: &[_] = &[];
        if self.eat(Kind::OpenBracket) {
            match self.child(|parser| parser.parameters_or_array(open))? {
                Bracketed::Parameters(list) => parameters = list,
                Bracketed::Array(ty) => {
                    return Ok(TypeDeclaration { name, parameters, is_alias: false, ty: self.keep(ty) });
                }
            }
        }
        let is_alias = self.eat(Kind::Assign);
        Ok(TypeDeclaration { name, parameters, is_alias, ty: self.kept_type()? })
    }

    /// After `type T[`. Both `[P *C]` and `[P(C)]` could be either, and are lengths unless a comma follows or a part
    /// of them can only be a type.
    fn parameters_or_array(&mut self, open: Span) -> Parsed<Bracketed<'a>> {
        let after_name = if self.at(Kind::Name) { self.lexer.peek() } else { Kind::End };
        if matches!(after_name, Kind::STAR | Kind::OpenParen) {
            let length = self.expression()?;
            let Some((name, constraint)) = self.as_type_parameter(&length, self.at(Kind::Comma)) else {
                return self.array_type_of_length(open, Some(self.keep(length))).map(Bracketed::Array);
            };
            if !self.eat(Kind::Comma) && !self.at(Kind::CloseBracket) {
                self.missing_comma(Kind::CloseBracket)?;
            }
            self.type_parameters(Some(TypeParameter { name, constraint: Some(constraint) })).map(Bracketed::Parameters)
        } else if after_name.starts_type() || matches!(after_name, Kind::Comma | Kind::Const | Kind::Tilde) {
            self.type_parameters(None).map(Bracketed::Parameters)
        } else {
            self.array_or_slice_type(open).map(Bracketed::Array)
        }
    }

    fn as_type_parameter(&self, expr: &Expr<'a>, is_certain: bool) -> Option<(Name<'a>, &'a Expr<'a>)> {
        let (name, start, kind) = match expr.kind {
            ExprKind::Binary(BinaryOp::Or, left, right) => {
                let (name, left) = self.as_type_parameter(left, is_certain || is_surely_type(right))?;
                (name, left.span.start, ExprKind::Binary(BinaryOp::Or, left, right))
            }
            ExprKind::Binary(BinaryOp::Mul, left, right) if is_certain || is_surely_type(right) => {
                (left.as_name()?, left.span.end, ExprKind::Unary(UnaryOp::Star, right))
            }
            ExprKind::Call { callee, arguments: [inner], is_spread: false } if is_certain || is_surely_type(inner) => {
                (callee.as_name()?, callee.span.end, ExprKind::Parenthesized(inner))
            }
            _ => return None,
        };
        Some((name, self.keep(Expr { kind, span: Span { start, end: expr.span.end } })))
    }

    /// After the `[`, or after the `first` parameter.
    fn type_parameters(&mut self, first: Option<TypeParameter<'a>>) -> Parsed<&'a [TypeParameter<'a>]> {
        let mut parameters = Vec::from_iter_in(first, self.arena);
        if parameters.is_empty() && self.at(Kind::CloseBracket) {
            return self.fail(self.expected("a type parameter"));
        }
        self.commas(Kind::CloseBracket, |parser| {
            let names = parser.names()?;
            let constraint = match parser.token.kind {
                Kind::Const => {
                    parser.advance();
                    None
                }
                Kind::CloseBracket => {
                    let help = "write `any` after a type parameter that takes every type, or `const` after a number";
                    return parser.fail(parser.expected("a constraint").help(help));
                }
                _ => Some(&*parser.arena.alloc(parser.union()?)),
            };
            parameters.extend(names.iter().map(|&name| TypeParameter { name, constraint }));
            Ok(())
        })?;
        Ok(parameters.into_bump_slice())
    }

    fn function(&mut self, bodies: Bodies) -> Parsed<Function<'a>> {
        self.advance();
        let receiver = if self.at(Kind::OpenParen) { Some(self.receiver()?) } else { None };
        let name = self.name()?;
        let open = self.token.span;
        let type_parameters = if self.eat(Kind::OpenBracket) { self.type_parameters(None)? } else { &[] };
        if receiver.is_some() && !type_parameters.is_empty() {
            let error = SyntaxError::new(self.since(open), "a method cannot have type parameters");
            self.report(error.help("give them to the receiver's type, or make this a function"));
        }
        let signature = self.signature()?;
        let body = match self.token.kind {
            Kind::OpenBrace if bodies == Bodies::Skip => {
                self.lexer.skip_body();
                FunctionBody::Skipped(self.advance().to(self.expect(Kind::CloseBrace)?))
            }
            Kind::OpenBrace => FunctionBody::Parsed(self.body()?),
            Kind::Semicolon if self.lexer.peek() != Kind::OpenBrace => FunctionBody::Absent,
            _ => return self.missing_brace(),
        };
        Ok(Function { name, receiver, type_parameters, signature, body })
    }

    fn receiver(&mut self) -> Parsed<Parameter<'a>> {
        let open = self.token.span;
        match self.parameters(false)? {
            (&[receiver], _) => Ok(receiver),
            _ => self.fail(SyntaxError::new(self.since(open), "a method has exactly one receiver")),
        }
    }
}

enum Bracketed<'a> {
    Parameters(&'a [TypeParameter<'a>]),
    Array(Expr<'a>),
}

fn is_surely_type(expr: &Expr) -> bool {
    use ExprKind::*;
    match expr.kind {
        ArrayType(..) | SliceType(_) | MapType(..) | ChannelType(..) | FunctionType(_) => true,
        StructType(_) | InterfaceType(_) | Unary(UnaryOp::Tilde, _) => true,
        Unary(_, inner) | Parenthesized(inner) => is_surely_type(inner),
        Binary(_, left, right) => is_surely_type(left) || is_surely_type(right),
        _ => false,
    }
}
