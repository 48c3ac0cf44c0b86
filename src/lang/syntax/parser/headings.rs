//! `if`, `for` and `switch`. Each clause of a heading is read as a statement, since only what follows it tells
//! whether it is one.

use super::{Context, Parsed, Parser};
use crate::lang::source::Span;
use crate::lang::syntax::ast::{
    Block, Case, Expr, ExprKind, For, If, Range, Statement, StatementKind, Subject, Switch,
};
use crate::lang::syntax::error::SyntaxError;
use crate::lang::syntax::token::Kind;

impl<'a> Parser<'a> {
    /// None if it is empty.
    fn clause(&mut self) -> Parsed<Option<Statement<'a>>> {
        match self.token.kind {
            Kind::Semicolon | Kind::OpenBrace => Ok(None),
            _ => self.child(|parser| {
                let targets = parser.clause_start()?;
                parser.clause_end(targets)
            }),
        }
    }

    fn clause_start(&mut self) -> Parsed<&'a [Expr<'a>]> {
        if self.at(Kind::Var) {
            return self.fail(self.expected("an expression").help("declare a variable here with `name := value`"));
        }
        self.expression_list()
    }

    fn clause_end(&mut self, targets: &'a [Expr<'a>]) -> Parsed<Option<Statement<'a>>> {
        let kind = self.simple_statement(targets)?;
        Ok(Some(Statement { kind, span: self.since(targets[0].span) }))
    }

    fn as_value(&mut self, clause: Statement<'a>) -> Parsed<Expr<'a>> {
        let error = || SyntaxError::new(clause.span, "expected a value, found a statement");
        match clause.kind {
            StatementKind::Expr(value) => Ok(*value),
            StatementKind::Assign([_], [_]) => self.fail(error().help("to compare, use `==`")),
            _ => self.fail(error()),
        }
    }

    /// The semicolon after an opening clause, if there is one. It is more likely a misplaced `{` if that comes next.
    fn clause_separator(&mut self) -> Parsed<bool> {
        if self.is_before_stranded_brace() { self.missing_brace() } else { Ok(self.eat(Kind::Semicolon)) }
    }

    pub(super) fn if_statement(&mut self) -> Parsed<StatementKind<'a>> {
        self.advance();
        let (init, condition) = self.within(Context::Heading, |parser| {
            let first = parser.clause()?;
            let separator = parser.token;
            let (init, last) = if parser.clause_separator()? { (first, parser.clause()?) } else { (None, first) };
            match last {
                _ if separator.is_line_end() && !parser.at(Kind::OpenBrace) => {
                    parser.fail(SyntaxError::new(separator.span, "expected `{` before the end of the line"))
                }
                Some(last) => Ok((init, parser.as_value(last)?)),
                None => parser.fail(parser.expected("a condition")),
            }
        })?;
        let then = self.block()?;
        let otherwise = match self.eat(Kind::Else) {
            false => None,
            true if matches!(self.token.kind, Kind::If | Kind::OpenBrace) => Some(self.statement()?),
            true => return self.fail(self.expected("`if` or `{` after `else`")),
        };
        Ok(StatementKind::If(self.keep(If { init, condition, then, otherwise })))
    }

    pub(super) fn for_statement(&mut self) -> Parsed<StatementKind<'a>> {
        self.advance();
        let targets = match self.token.kind {
            Kind::Range | Kind::Semicolon | Kind::OpenBrace => &[],
            _ => self.child(|parser| parser.within(Context::Heading, Self::clause_start))?,
        };
        let is_range = match self.token.kind {
            Kind::Range => targets.is_empty(),
            Kind::Assign | Kind::Define => self.lexer.peek() == Kind::Range,
            _ => false,
        };
        if is_range {
            return self.range_statement(targets);
        }
        let (init, condition, post) = self.within(Context::Heading, |parser| {
            let first = if targets.is_empty() { None } else { parser.child(|parser| parser.clause_end(targets))? };
            if !parser.clause_separator()? {
                return Ok((None, first, None));
            }
            let condition = parser.clause()?;
            parser.expect(Kind::Semicolon)?;
            Ok((first, condition, parser.clause()?))
        })?;
        let condition = condition.map(|clause| self.as_value(clause)).transpose()?;
        if let Some(Statement { kind: StatementKind::Define(..), span }) = post {
            self.refuse(span, "the last clause of a `for` cannot declare a variable");
        }
        let body = self.block()?;
        Ok(StatementKind::For(self.keep(For { init, condition, post, body })))
    }

    fn range_statement(&mut self, targets: &'a [Expr<'a>]) -> Parsed<StatementKind<'a>> {
        let defines = self.eat(Kind::Define);
        if defines {
            self.defined_names(targets)?;
        }
        if let Some(third) = targets.get(2) {
            self.refuse(third.span, "`range` gives at most two values");
        }
        self.eat(Kind::Assign);
        self.expect(Kind::Range)?;
        let subject = self.within(Context::Heading, Self::expression)?;
        let body = self.block()?;
        Ok(StatementKind::Range(self.keep(Range { targets, defines, subject, body })))
    }

    pub(super) fn switch_statement(&mut self) -> Parsed<StatementKind<'a>> {
        self.advance();
        let (init, last) = self.within(Context::SwitchHeading, |parser| {
            let first = parser.clause()?;
            let is_init = match first.map(|clause| clause.kind) {
                _ if parser.type_guard.is_some() => false,
                Some(StatementKind::Expr(Expr { kind: ExprKind::Name(_), .. })) => parser.clause_separator()?,
                _ => parser.eat(Kind::Semicolon),
            };
            Ok(if is_init { (first, parser.clause()?) } else { (None, first) })
        })?;
        let subject = match (last, self.type_guard.take()) {
            (None, _) => Subject::True,
            (Some(clause), None) => Subject::Value(self.as_value(clause)?),
            (Some(clause), Some(guard)) => self.type_subject(clause, guard)?,
        };
        let cases = self.cases()?;
        Ok(StatementKind::Switch(self.keep(Switch { init, subject, cases })))
    }

    fn type_subject(&mut self, clause: Statement<'a>, guard: Span) -> Parsed<Subject<'a>> {
        let (name, value) = match clause.kind {
            StatementKind::Expr(value) => (None, value),
            StatementKind::Define(&[name], [value]) => (Some(name), value),
            _ => return self.misplaced_type_guard(guard),
        };
        match value.kind {
            ExprKind::Assertion(operand, ty) if ty.span == guard => Ok(Subject::TypeOf(name, *operand)),
            _ => self.misplaced_type_guard(guard),
        }
    }

    fn cases(&mut self) -> Parsed<&'a [Case<'a>]> {
        self.open_brace()?;
        let mut cases = self.list();
        let mut has_default = false;
        while !self.at(Kind::CloseBrace) && !self.at(Kind::End) {
            let start = self.checkpoint();
            let values = self
                .case_heading(&mut has_default)
                .or_else(|_| self.skip_line(start, Kind::CloseBrace).and(Ok(&[])))?;
            let span = self.since(start.token.span);
            cases.push(Case { values, body: Block { statements: self.statements(true)?, span } });
        }
        self.close(Kind::CloseBrace)?;
        Ok(cases.into_bump_slice())
    }

    fn case_heading(&mut self, has_default: &mut bool) -> Parsed<&'a [Expr<'a>]> {
        let first = self.token.span;
        let values = if self.eat(Kind::Case) {
            self.expression_list()?
        } else if self.eat(Kind::Default) {
            if std::mem::replace(has_default, true) {
                self.refuse(first, "this switch already has a `default`");
            }
            &[]
        } else {
            return self.fail(self.expected("`case` or `default`"));
        };
        self.expect(Kind::Colon)?;
        Ok(values)
    }
}
