//! `switch`, on values and on types. Either becomes a run of tests that jump, and then the bodies in order.

use super::expression::{Meaning, unparenthesized};
use super::statement::{Flow, Out};
use super::*;
use ast::{BinaryOp, StatementKind, Subject};

/// The constants or the types that have been seen, and where.
#[derive(Default)]
pub struct Distinct(FxHashMap<(Option<Constant>, Ty), Span>);

impl<'a> Checker<'a> {
    /// In generic code two cases can differ for other arguments, so there the first simply wins.
    fn require_new(&mut self, seen: &mut Distinct, key: (Option<Constant>, Ty), span: Span, what: &str) -> Checked {
        match seen.0.insert(key, span) {
            Some(first) if !self.is_generic() => Err(span
                .problem(format!("the {what} {} is repeated", self.quote(span)))
                .note(first, "it is first here")
                .into()),
            _ => Ok(()),
        }
    }

    pub(super) fn require_new_constant(&mut self, seen: &mut Distinct, value: &Expr, what: &str) -> Checked {
        let value = if let Kind::Wrap(_, inner) = &value.kind { inner } else { value };
        match value.constant() {
            Some(Constant::Bool(_)) if what == "case" => Ok(()),
            Some(constant) => self.require_new(seen, (Some(constant.clone()), value.ty), value.span, what),
            None => Ok(()),
        }
    }

    pub(super) fn switch(
        &mut self,
        syntax: &'a ast::Switch<'a>,
        name: Option<&'a str>,
        out: Out<'_, 'a>,
    ) -> Checked<Flow> {
        self.preamble(&syntax.init, out);
        let subject = self.switch_subject(&syntax.subject, out)?;
        let is_on_types = matches!(syntax.subject, Subject::TypeOf(..));
        let (mut bodies, mut seen, mut default) = (Vec::new(), Distinct::default(), None);
        let (mut all_end, mut is_name_used) = (true, false);
        let (end, is_broken) = self.breakable(name, None, |this, end| {
            for (index, case) in syntax.cases.iter().enumerate() {
                let (start, mut types) = (this.new_label(), Vec::new());
                default = default.or(case.values.is_empty().then_some(start));
                for value in case.values {
                    let test = this.attempt(|this| match &subject {
                        Some(subject) if is_on_types => this.type_case(subject, value, &mut seen, &mut types),
                        Some(subject) => this.value_case(subject, value, &mut seen),
                        None => this.expression_as(value, Ty::BOOL),
                    });
                    out.extend(test.map(|test| Statement::when(test, Statement::Goto(start, value.span))));
                }
                bodies.push(Statement::Label(start));
                let may_fall = !is_on_types && index + 1 < syntax.cases.len();
                this.in_new_block(|this| {
                    if let (Subject::TypeOf(Some(name), _), Some(subject)) = (syntax.subject, &subject) {
                        this.bind_case_value(name, subject, case, &types, &mut bodies);
                    }
                    all_end &= this.case_body(case, may_fall, end, &mut bodies) == Flow::Ends;
                    if let Subject::TypeOf(Some(name), _) = syntax.subject {
                        is_name_used |= this.scope.mark_used(name.text);
                    }
                });
            }
        });
        if let (Subject::TypeOf(Some(name), _), false) = (syntax.subject, is_name_used) {
            self.warn_of_unused_variable(name);
        }
        out.push(Statement::Goto(default.unwrap_or(end), Span::NOWHERE));
        out.append(&mut bodies);
        out.push(Statement::Label(end));
        Ok(Flow::ends_if(default.is_some() && all_end && !is_broken))
    }

    fn switch_subject(&mut self, subject: &'a Subject<'a>, out: Out<'_, 'a>) -> Checked<Option<Expr<'a>>> {
        let (Subject::Value(syntax) | Subject::TypeOf(_, syntax)) = subject else { return Ok(None) };
        let value = self.expression_as(syntax, None)?;
        match subject {
            Subject::TypeOf(Some(name), _) if name.text == "_" => {
                return refuse(name.span, "`:=` declares no new variable here");
            }
            Subject::TypeOf(..) => self.require_interface(&value)?,
            _ if self.shape(value.ty)?.has_nil() => {}
            _ => self.require_comparable(&value)?,
        }
        Ok(Some(self.hold(value, out)))
    }

    fn value_case(&mut self, subject: &Expr<'a>, syntax: &'a ast::Expr<'a>, seen: &mut Distinct) -> Checked<Expr<'a>> {
        let value = self.expression(syntax)?;
        let test = self.binary(BinaryOp::Eq, Expr { span: syntax.span, ..subject.clone() }, value, syntax.span)?;
        if let Kind::Instruction(_, operands) = &test.kind {
            self.require_new_constant(seen, &operands[1], "case")?;
        }
        Ok(test)
    }

    fn type_case(
        &mut self,
        subject: &Expr<'a>,
        syntax: &'a ast::Expr<'a>,
        seen: &mut Distinct,
        types: &mut Vec<Ty>,
    ) -> Checked<Expr<'a>> {
        let is_name = matches!(unparenthesized(syntax).kind, ast::ExprKind::Name(_));
        let is_nil = is_name && matches!(self.meaning(syntax)?, Meaning::Value(value) if value.ty == Ty::NIL);
        let ty = if is_nil { Ty::NIL } else { self.ty(syntax)? };
        types.push(ty);
        self.require_new(seen, (None, ty), syntax.span, "case")?;
        if is_nil { Ok(subject.clone().against_nil("eq")) } else { self.has_type(subject, ty, syntax.span) }
    }

    /// The `x` of `switch x := v.(type)` has the case's type, if the case has just one.
    fn bind_case_value(
        &mut self,
        name: ast::Name<'a>,
        subject: &Expr<'a>,
        case: &ast::Case,
        types: &[Ty],
        out: Out<'_, 'a>,
    ) {
        let value = match *types {
            _ if types.len() < case.values.len() => None,
            [ty] if ty != Ty::NIL => self.attempt(|this| this.unwrapped(subject.clone(), ty)),
            _ => Some(subject.clone()),
        };
        match value {
            Some(value) => out.push(Statement::Let(vec![self.declare_variable(name, value.ty).id], value)),
            None => self.declare(name, Entity::Invalid),
        }
    }

    fn case_body(
        &mut self,
        case: &ast::Case<'a>,
        may_fall: bool,
        end: crate::lang::tree::LabelId,
        out: Out<'_, 'a>,
    ) -> Flow {
        let (mut last, mut labels) = (case.body.statements.last(), Vec::new());
        while let Some(&ast::Statement { kind: StatementKind::Labeled(name, inner), .. }) = last {
            labels.push(name);
            last = inner;
        }
        if may_fall && last.is_some_and(|last| matches!(last.kind, StatementKind::Fallthrough)) {
            self.statements(&case.body.statements[..case.body.statements.len() - 1], out);
            out.extend(labels.into_iter().map(|name| Statement::Label(self.named_label(name))));
            return Flow::Ends;
        }
        let flow = self.statements(case.body.statements, out);
        out.push(Statement::Goto(end, Span::NOWHERE));
        flow
    }
}
