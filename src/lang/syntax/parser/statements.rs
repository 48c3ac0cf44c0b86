//! Blocks, and the statements that have no heading.

use super::{Context, Parsed, Parser, pop_list};
use crate::lang::syntax::ast::{BinaryOp, Block, Body, Expr, ExprKind, Name, Statement, StatementKind};
use crate::lang::syntax::error::SyntaxError;
use crate::lang::syntax::token::Kind;

impl<'a> Parser<'a> {
    pub(super) fn body(&mut self) -> Parsed<Body<'a>> {
        let outer = (self.has_defer, self.has_labels);
        (self.has_defer, self.has_labels) = (false, false);
        let block = self.within(Context::Plain, Self::block)?;
        let body = Body { block, has_defer: self.has_defer, has_labels: self.has_labels };
        (self.has_defer, self.has_labels) = outer;
        Ok(body)
    }

    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        let open = self.open_brace()?;
        let statements = self.statements(false)?;
        self.close(Kind::CloseBrace)?;
        Ok(Block { statements, span: self.since(open) })
    }

    pub(super) fn statements(&mut self, are_in_case: bool) -> Parsed<&'a [Statement<'a>]> {
        let base = self.statements.len();
        loop {
            match self.token.kind {
                Kind::CloseBrace | Kind::End => break,
                Kind::Case | Kind::Default if are_in_case => break,
                Kind::Semicolon => _ = self.advance(),
                _ => self.line(Kind::CloseBrace, |parser| {
                    let statement = parser.statement()?;
                    parser.statements.push(statement);
                    Ok(())
                })?,
            }
        }
        Ok(pop_list(self.arena, &mut self.statements, base))
    }

    pub(super) fn statement(&mut self) -> Parsed<Statement<'a>> {
        let first = self.token.span;
        let kind = self.child(Self::statement_kind)?;
        Ok(Statement { kind, span: self.since(first) })
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind<'a>> {
        let first = self.token.span;
        Ok(match self.token.kind {
            Kind::Const | Kind::Var | Kind::Type => {
                let mut declarations = bumpalo::collections::Vec::with_capacity_in(1, self.arena);
                self.declarations(&mut declarations)?;
                StatementKind::Declarations(declarations.into_bump_slice())
            }
            Kind::OpenBrace => StatementKind::Block(self.block()?),
            Kind::If => self.if_statement()?,
            Kind::For => self.for_statement()?,
            Kind::Switch => self.switch_statement()?,
            Kind::Break => StatementKind::Break(self.optional_label()),
            Kind::Continue => StatementKind::Continue(self.optional_label()),
            Kind::Goto => match self.optional_label() {
                Some(label) => StatementKind::Goto(label),
                None => return self.fail(self.expected("a label")),
            },
            Kind::Fallthrough => {
                self.advance();
                StatementKind::Fallthrough
            }
            Kind::Return => {
                self.advance();
                StatementKind::Return(if self.is_at_statement_end() { &[] } else { self.expression_list()? })
            }
            Kind::Defer => self.defer_statement()?,
            _ => {
                if let Some(error) = self.refused_statement() {
                    return self.fail(error);
                }
                let targets = self.expression_list()?;
                match targets {
                    [Expr { kind: ExprKind::Name(text), .. }] if self.eat(Kind::Colon) => {
                        self.labeled_statement(Name { text, span: first })?
                    }
                    _ => self.simple_statement(targets)?,
                }
            }
        })
    }

    /// The error for a statement that its first tokens rule out.
    fn refused_statement(&mut self) -> Option<SyntaxError> {
        let first = self.token.span;
        let error = |message| SyntaxError::new(first, message);
        Some(match self.token.kind {
            Kind::Name if self.lexer.text(first) == "spawn" && matches!(self.lexer.peek(), Kind::Name | Kind::Func) => {
                error("`spawn` is not supported yet")
            }
            Kind::Select => error("`select` is not supported yet"),
            Kind::Go => error("there is no `go` statement, since tasks share no memory")
                .help("`spawn f(x)` is its counterpart, which gives the call a copy of all that it uses"),
            Kind::Func if self.lexer.peek() == Kind::Name => match self.lexer.is_in_first_column(self.token) {
                true => error("expected `}` before this function"),
                false => error("a named function can only be declared at the top level")
                    .help("write `name := func(...) { ... }`"),
            },
            Kind::Else => error("`else` must follow the `}` of an `if`, on the same line"),
            Kind::Import => error("imports must come before all declarations"),
            Kind::Case | Kind::Default => self.expected("a statement").help("is a `}` missing above?"),
            _ => return None,
        })
    }

    fn is_at_statement_end(&self) -> bool {
        matches!(self.token.kind, Kind::Semicolon | Kind::CloseBrace)
    }

    /// At the keyword before it.
    fn optional_label(&mut self) -> Option<Name<'a>> {
        self.advance();
        let label = self.optional_name();
        self.has_labels |= label.is_some();
        label
    }

    fn labeled_statement(&mut self, label: Name<'a>) -> Parsed<StatementKind<'a>> {
        self.has_labels = true;
        let statement = if self.is_at_statement_end() { None } else { Some(self.statement()?) };
        Ok(StatementKind::Labeled(label, statement.map(|statement| self.keep(statement))))
    }

    fn defer_statement(&mut self) -> Parsed<StatementKind<'a>> {
        self.advance();
        self.has_defer = true;
        let call = self.kept_expression()?;
        match call.kind {
            ExprKind::Call { .. } => {}
            ExprKind::Parenthesized(_) => self.refuse(call.span, "`defer` takes a call, with no parentheses around it"),
            _ => self.report(SyntaxError::new(call.span, "`defer` takes a call").help("to call a function, add `()`")),
        }
        Ok(StatementKind::Defer(call))
    }

    /// The rest of a statement that opens with a list of expressions.
    pub(super) fn simple_statement(&mut self, targets: &'a [Expr<'a>]) -> Parsed<StatementKind<'a>> {
        let operator = self.token;
        Ok(match (operator.kind, targets) {
            (Kind::Define, _) => {
                self.advance();
                StatementKind::Define(self.defined_names(targets)?, self.expression_list()?)
            }
            (Kind::Assign, _) => {
                self.advance();
                StatementKind::Assign(targets, self.expression_list()?)
            }
            (Kind::Update(op), [target]) => {
                self.advance();
                StatementKind::Update(op, target, Some(self.kept_expression()?))
            }
            (Kind::Increment | Kind::Decrement, [target]) => {
                self.advance();
                let op = if operator.kind == Kind::Increment { BinaryOp::Add } else { BinaryOp::Sub };
                StatementKind::Update(op, target, None)
            }
            (Kind::Arrow, [_]) => {
                return self.fail(SyntaxError::new(operator.span, "sending on a channel is not supported yet"));
            }
            (_, [expr]) => StatementKind::Expr(expr),
            _ => return self.fail(self.expected("`=` or `:=`")),
        })
    }

    pub(super) fn defined_names(&mut self, targets: &[Expr<'a>]) -> Parsed<&'a [Name<'a>]> {
        let arena = self.arena;
        match arena.alloc_slice_try_fill_iter(targets.iter().map(|target| target.as_name().ok_or(target.span))) {
            Ok(names) => Ok(names),
            Err(span) => self.fail(SyntaxError::new(span, "only names can be left of `:=`").help("to assign, use `=`")),
        }
    }
}
