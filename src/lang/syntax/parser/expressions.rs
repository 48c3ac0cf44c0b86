//! Expressions, by precedence climbing. An operand may be a type, as in a conversion or a composite literal.

use super::types::type_name;
use super::{Context, Parsed, Parser, pop_list};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{Direction, Element, Expr, ExprKind, Name, NumberKind, UnaryOp};
use crate::lang::syntax::error::SyntaxError;
use crate::lang::syntax::literal;
use crate::lang::syntax::token::Kind;

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> Parsed<Expr<'a>> {
        self.binary(0)
    }

    pub(super) fn kept_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        let expr = self.expression()?;
        Ok(self.keep(expr))
    }

    pub(super) fn expression_list(&mut self) -> Parsed<&'a [Expr<'a>]> {
        let base = self.expressions.len();
        loop {
            self.push_expression()?;
            if !self.eat(Kind::Comma) {
                return Ok(pop_list(self.arena, &mut self.expressions, base));
            }
        }
    }

    fn push_expression(&mut self) -> Parsed<()> {
        let expr = self.expression()?;
        self.expressions.push(expr);
        Ok(())
    }

    /// Takes the operators that bind more tightly than `outer_precedence`.
    fn binary(&mut self, outer_precedence: u8) -> Parsed<Expr<'a>> {
        self.child(|parser| {
            let mut left = parser.unary()?;
            while let Kind::Operator(op) = parser.token.kind
                && op.precedence() > outer_precedence
            {
                parser.deepen()?;
                parser.advance();
                let right = parser.binary(op.precedence())?;
                left = parser.node(left.span, ExprKind::Binary(op, parser.keep(left), parser.keep(right)));
            }
            Ok(left)
        })
    }

    fn unary(&mut self) -> Parsed<Expr<'a>> {
        let Some(op) = self.token.kind.as_unary() else { return self.postfix() };
        let first = self.advance();
        let operand = self.child(Self::unary)?;
        let kind = match operand.kind {
            ExprKind::ChannelType(..) if op == UnaryOp::Receive => self.receiving(&operand)?,
            _ => ExprKind::Unary(op, self.keep(operand)),
        };
        Ok(self.node(first, kind))
    }

    /// The type `<-channel`. If that starts `<-chan <-`, the second arrow was taken for a send, and is passed on.
    fn receiving(&mut self, channel: &Expr<'a>) -> Parsed<ExprKind<'a>> {
        let element = match channel.kind {
            ExprKind::ChannelType(Direction::Both, element) => element,
            ExprKind::ChannelType(Direction::Send, element) => {
                self.arena.alloc(Expr { kind: self.receiving(element)?, span: element.span })
            }
            _ => return self.fail(SyntaxError::new(channel.span, "expected `chan` after `<-` in a type")),
        };
        Ok(ExprKind::ChannelType(Direction::Receive, element))
    }

    fn postfix(&mut self) -> Parsed<Expr<'a>> {
        let mut expr = self.operand()?;
        loop {
            let suffix = match self.token.kind {
                Kind::Dot => Self::selector,
                Kind::OpenParen => Self::call,
                Kind::OpenBracket => Self::index,
                Kind::OpenBrace if self.is_literal_type(&expr) => Self::composite,
                _ => return Ok(expr),
            };
            self.deepen()?;
            self.advance();
            let kind = suffix(self, self.keep(expr))?;
            expr = self.node(expr.span, kind);
        }
    }

    fn operand(&mut self) -> Parsed<Expr<'a>> {
        let first = self.token.span;
        let kind = match self.token.kind {
            Kind::Name => return self.name().map(Expr::from),
            Kind::Number => {
                let text = self.lexer.text(first);
                let kind = literal::number(text).map_err(|message| SyntaxError::new(first, message));
                ExprKind::Number(self.take_literal(kind, NumberKind::Integer), text)
            }
            Kind::Rune => ExprKind::Rune(self.take_literal(literal::rune(self.lexer.text(first), first), 0)),
            Kind::String => ExprKind::String(self.string()),
            Kind::OpenParen => {
                self.advance();
                let inner = self.within(Context::Plain, Self::kept_expression)?;
                self.expect(Kind::CloseParen)?;
                ExprKind::Parenthesized(inner)
            }
            Kind::Func => {
                self.advance();
                let signature = &*self.arena.alloc(self.signature()?);
                match self.token.kind {
                    Kind::OpenBrace => ExprKind::Function(signature, self.arena.alloc(self.body()?)),
                    _ => ExprKind::FunctionType(signature),
                }
            }
            kind if kind.starts_type() => return self.ty(),
            _ => return self.fail(self.missing_operand()),
        };
        Ok(self.node(first, kind))
    }

    #[cold]
    fn missing_operand(&self) -> SyntaxError {
        let help = match self.token.kind {
            Kind::Increment | Kind::Decrement => Some("`x++` and `x--` are statements, and have no value"),
            Kind::Dot => Some("to go on over lines, end the line above with the `.`"),
            Kind::OpenBrace if self.context == Context::Plain => Some("a literal starts with its type: `[]int{1, 2}`"),
            _ => None,
        };
        SyntaxError { help: help.map(str::to_owned), ..self.expected("an expression") }
    }

    pub(super) fn string(&mut self) -> &'a [u8] {
        let span = self.token.span;
        self.take_literal(literal::string(self.arena, self.lexer.text(span), span, self.lexer.line_end), &[])
    }

    fn take_literal<T>(&mut self, value: Result<T, SyntaxError>, stand_in: T) -> T {
        let value = value.map_err(|error| self.report(error)).unwrap_or(stand_in);
        self.advance();
        value
    }

    fn selector(&mut self, operand: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        let open = self.token.span;
        if !self.eat(Kind::OpenParen) {
            return Ok(ExprKind::Selector(operand, self.name()?));
        }
        if !self.eat(Kind::Type) {
            let ty = self.kept_type()?;
            self.expect(Kind::CloseParen)?;
            return Ok(ExprKind::Assertion(operand, ty));
        }
        let guard = open.to(self.expect(Kind::CloseParen)?);
        if self.context != Context::SwitchHeading || self.type_guard.replace(guard).is_some() {
            return self.misplaced_type_guard(guard);
        }
        Ok(ExprKind::Assertion(operand, self.keep(Expr::from(Name { text: "type", span: guard }))))
    }

    pub(super) fn misplaced_type_guard<T>(&mut self, guard: Span) -> Parsed<T> {
        let error = SyntaxError::new(guard, "`.(type)` can only be the subject of a switch");
        self.fail(error.help("write `switch x.(type) {` or `switch name := x.(type) {`"))
    }

    fn call(&mut self, callee: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        let base = self.expressions.len();
        let mut ellipsis = None;
        self.commas(Kind::CloseParen, |parser| {
            if let Some(span) = ellipsis {
                parser.refuse(span, "only the last argument can have `...`");
            }
            parser.push_expression()?;
            if parser.at(Kind::Ellipsis) {
                ellipsis = Some(parser.advance());
            }
            Ok(())
        })?;
        let arguments = pop_list(self.arena, &mut self.expressions, base);
        Ok(ExprKind::Call { callee, arguments, is_spread: ellipsis.is_some() })
    }

    fn index(&mut self, operand: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        self.within(Context::Plain, |parser| {
            let first = if parser.at(Kind::Colon) { None } else { Some(parser.expression()?) };
            if !parser.at(Kind::Colon) {
                return Ok(ExprKind::Index(operand, parser.arguments_in_brackets(first)?));
            }
            let mut bounds = [first.map(|low| parser.keep(low)), None, None];
            let mut colons = 0;
            while colons < 2 && parser.eat(Kind::Colon) {
                colons += 1;
                if !parser.at(Kind::Colon) && !parser.at(Kind::CloseBracket) {
                    bounds[colons] = Some(parser.kept_expression()?);
                }
            }
            parser.expect(Kind::CloseBracket)?;
            if colons == 2 && bounds[1..].iter().any(Option::is_none) {
                parser.refuse(parser.since(operand.span), "in `a[low:high:max]`, only `low` can be left out");
            }
            Ok(ExprKind::Slice(operand, bounds))
        })
    }

    /// After the `[`, or after the `first` argument.
    pub(super) fn arguments_in_brackets(&mut self, first: Option<Expr<'a>>) -> Parsed<&'a [Expr<'a>]> {
        let base = self.expressions.len();
        if let Some(first) = first {
            self.expressions.push(first);
            if !self.at(Kind::CloseBracket) && !self.eat(Kind::Comma) {
                self.missing_comma(Kind::CloseBracket)?;
            }
        }
        self.commas(Kind::CloseBracket, Self::push_expression)?;
        Ok(pop_list(self.arena, &mut self.expressions, base))
    }

    /// Whether a `{` after `expr` opens a composite literal.
    fn is_literal_type(&self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::ArrayType(..) | ExprKind::SliceType(_) | ExprKind::MapType(..) | ExprKind::StructType(_) => true,
            _ => self.context == Context::Plain && type_name(expr).is_some(),
        }
    }

    fn composite(&mut self, ty: &'a Expr<'a>) -> Parsed<ExprKind<'a>> {
        Ok(ExprKind::Composite(Some(ty), self.elements()?))
    }

    /// After the `{`.
    fn elements(&mut self) -> Parsed<&'a [Element<'a>]> {
        let mut elements = self.list();
        self.commas(Kind::CloseBrace, |parser| {
            let first = parser.element()?;
            elements.push(match parser.eat(Kind::Colon) {
                true => Element { key: Some(parser.keep(first)), value: parser.element()? },
                false => Element { key: None, value: first },
            });
            Ok(())
        })?;
        Ok(elements.into_bump_slice())
    }

    fn element(&mut self) -> Parsed<Expr<'a>> {
        let first = self.token.span;
        if !self.eat(Kind::OpenBrace) {
            return self.expression();
        }
        let elements = self.child(Self::elements)?;
        Ok(self.node(first, ExprKind::Composite(None, elements)))
    }
}
