//! `for` in all its forms, and the `break` and `continue` that leave it. A `range` becomes a plain loop over hidden
//! variables, which the body cannot disturb.

use super::expression::Operand;
use super::statement::{Flow, Out};
use super::*;
use crate::lang::tree::LabelId;
use crate::num::{NumberType, Rounding};
use ast::{BinaryOp, ExprKind};

/// A statement that is open, and that `break` can leave.
pub struct Breakable<'a> {
    name: Option<&'a str>,
    end: LabelId,
    /// A switch has none.
    next_iteration: Option<LabelId>,
    is_broken: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Break,
    Continue,
}

/// How a `range` goes through its subject.
struct Iteration<'a> {
    goes_on: Expr<'a>,
    /// What must be done before the values can be read.
    fetch: Vec<Statement<'a>>,
    values: Vec<Expr<'a>>,
    advance: Option<Statement<'a>>,
}

impl<'a> Checker<'a> {
    /// Checks what `break` can leave. Returns the label that must follow it, and whether anything goes there.
    pub(super) fn breakable(
        &mut self,
        name: Option<&'a str>,
        next_iteration: Option<LabelId>,
        inside: impl FnOnce(&mut Self, LabelId),
    ) -> (LabelId, bool) {
        let end = self.new_label();
        self.scope.function().breakables.push(Breakable { name, end, next_iteration, is_broken: false });
        inside(self, end);
        (end, self.scope.function().breakables.pop().is_some_and(|it| it.is_broken))
    }

    pub(super) fn exit_of(&mut self, name: Option<ast::Name>, exit: Exit, span: Span) -> Checked<LabelId> {
        let found = self.scope.function().breakables.iter_mut().rev().find_map(|it| {
            let target = if exit == Exit::Break { Some(it.end) } else { it.next_iteration };
            let target = target.filter(|_| name.is_none_or(|name| it.name == Some(name.text)))?;
            it.is_broken |= exit == Exit::Break;
            Some(target)
        });
        let (keyword, what) =
            if exit == Exit::Break { ("break", "a loop or a switch") } else { ("continue", "a loop") };
        Ok(found.ok_or_else(|| match name {
            Some(name) => {
                name.span.problem(format!("`{}` is not the label of {what} around this `{keyword}`", name.text))
            }
            None => span.problem(format!("`{keyword}` must be inside {what}")),
        })?)
    }

    /// Adds a loop's body to `out`. Returns the label that must follow the loop, and whether anything goes there.
    fn loop_body(&mut self, body: &ast::Block<'a>, name: Option<&'a str>, out: Out<'_, 'a>) -> (LabelId, bool) {
        let next_iteration = self.new_label();
        let end = self.breakable(name, Some(next_iteration), |this, _| _ = this.block(body, out));
        out.push(Statement::Label(next_iteration));
        end
    }

    pub(super) fn for_statement(&mut self, syntax: &'a ast::For<'a>, name: Option<&'a str>, out: Out<'_, 'a>) -> Flow {
        let (first, mut body, mut post) = (out.len(), Vec::new(), Vec::new());
        self.preamble(&syntax.init, out);
        let condition = syntax.condition.as_ref().map_or(Expr::bool(true, syntax.body.span), |it| self.condition(it));
        self.preamble(&syntax.post, &mut post);
        let (end, is_broken) = self.loop_body(&syntax.body, name, &mut body);
        for statement in &out[first..] {
            if let Statement::Let(variables, _) = statement {
                body.extend(variables.iter().copied().map(Statement::Renew));
            }
        }
        body.append(&mut post);
        out.extend([Statement::While(condition, body), Statement::Label(end)]);
        Flow::ends_if(syntax.condition.is_none() && !is_broken)
    }

    pub(super) fn range_statement(&mut self, syntax: &'a ast::Range<'a>, name: Option<&'a str>, out: Out<'_, 'a>) {
        let mut body = Vec::new();
        let iteration = self.attempt(|this| this.range_heading(syntax, out, &mut body));
        for target in syntax.targets.iter().filter(|_| iteration.is_none() && syntax.defines) {
            if let ExprKind::Name(text) = target.kind {
                self.scope.bind(ast::Name { text, span: target.span }, Entity::Invalid);
            }
        }
        let (end, _) = self.loop_body(&syntax.body, name, &mut body);
        if let Some((goes_on, advance)) = iteration {
            body.extend(advance);
            out.extend([Statement::While(goes_on, body), Statement::Label(end)]);
        }
    }

    /// Returns the loop's condition and its last statement, having put its first ones in `body`.
    fn range_heading(
        &mut self,
        syntax: &'a ast::Range<'a>,
        out: Out<'_, 'a>,
        body: Out<'_, 'a>,
    ) -> Checked<(Expr<'a>, Option<Statement<'a>>)> {
        let calls = self.scope.function().call_count;
        let subject = self.expression(&syntax.subject)?;
        let makes_calls = self.scope.function().call_count > calls;
        let targets = syntax.targets.iter().filter(|_| !syntax.defines).map(|target| self.target(target));
        let targets = targets.collect::<Checked<Vec<_>>>()?;
        let subject = match targets.first() {
            Some(Some(counter))
                if self.program.types[subject.ty].is_numeric()
                    && subject.ty.is_untyped()
                    && !self.shape(counter.ty)?.is_interface() =>
            {
                self.assign(subject, counter.ty)?
            }
            _ => self.with_default_type(subject)?,
        };
        let wants_element = syntax.targets.get(1).is_some_and(|target| !matches!(target.kind, ExprKind::Name("_")));
        if let Some(extra) = syntax.targets.get(1)
            && self.shape(subject.ty)?.is_integer()
        {
            return refuse(extra.span, "a `range` over an integer has only one value");
        }
        let Iteration { goes_on, mut fetch, values, advance } = match self.array_length(subject.ty)? {
            Some(length) if !wants_element => {
                let length = Expr::int(length as i64, subject.span);
                out.extend(makes_calls.then_some(Statement::Evaluate(subject)));
                self.counting(length, out)?
            }
            _ => self.iteration(subject, out)?,
        };
        body.append(&mut fetch);
        if syntax.defines {
            let mut is_new = false;
            for (target, value) in syntax.targets.iter().zip(values) {
                if let ExprKind::Name(text) = target.kind
                    && text != "_"
                {
                    let variable = self.declare_variable(ast::Name { text, span: target.span }, value.ty);
                    body.push(Statement::Let(vec![variable.id], value));
                    is_new = true;
                }
            }
            require(is_new, syntax.targets[0].span, || "`:=` declares no new variable here".into())?;
        } else {
            let (targets, values): (Vec<_>, Vec<_>) =
                targets.into_iter().zip(values).filter(|(target, _)| target.is_some()).unzip();
            let typed = values
                .into_iter()
                .zip(&targets)
                .map(|(value, target)| self.operand_as(Operand::from(value), target.as_ref().map(|it| it.ty)));
            let values = typed.collect::<Checked<_>>()?;
            body.push(Statement::Assign(targets, values));
        }
        Ok((goes_on, advance))
    }

    /// From zero up to a limit of any integer type.
    fn counting(&mut self, limit: Expr<'a>, out: Out<'_, 'a>) -> Checked<Iteration<'a>> {
        let (ty, span) = (limit.ty, limit.span);
        if let Type::Number(NumberType::Int(int), _) = self.shape(ty)?
            && int.rounding() == Rounding::Stochastic
        {
            // Counting must take no draws.
            let plain = self.program.types.number(NumberType::Int(int.with_rounding(Rounding::TowardZero)));
            let mut iteration = self.counting(limit.through("bitcast", plain), out)?;
            iteration.values = vec![iteration.values.remove(0).through("bitcast", ty)];
            return Ok(iteration);
        }
        let (limit, counter) = (self.share(limit, out), self.hold(Kind::Zero.at(ty, span), out));
        let one =
            intrinsic::exact_operand(Exact::Small(1), self.shape(ty)?.as_number().map(|number| (ty, number)), span);
        let advance = Statement::assign(counter.clone(), Expr::instruction("add", [counter.clone(), one], ty, span));
        let goes_on = self.binary(BinaryOp::Lt, counter.clone(), limit, span)?;
        Ok(Iteration { goes_on, fetch: Vec::new(), values: vec![counter], advance: Some(advance) })
    }

    fn iteration(&mut self, subject: Expr<'a>, out: Out<'_, 'a>) -> Checked<Iteration<'a>> {
        let (shape, span, length) = (self.shape(subject.ty)?, subject.span, self.array_length(subject.ty)?);
        match shape {
            _ if shape.is_integer() => return self.counting(subject, out),
            Type::String | Type::Slice(_) | Type::Map(..) => {}
            _ if length.is_some() => {}
            Type::Function(_) => return refuse(span, "range over a function is left out of the language"),
            _ => return refuse(span, format!("cannot range over {}", self.describe(&subject))),
        }
        let subject = self.hold(subject, out);
        if let Type::Map(key, value) = shape {
            let types = [Ty::BOOL, key, value, self.unsigned(192, span)?];
            let state = types.map(|ty| self.hold(Kind::Zero.at(ty, span), out));
            let next = Expr::instruction("next", [subject, state[3].clone()], self.program.types.tuple(&types), span);
            let mut step = Vec::new();
            let fetched = self.hold_all(next, &mut step);
            step.push(Statement::Assign(state.iter().cloned().map(Some).collect(), fetched));
            let [more, key, value, _] = state;
            return Ok(Iteration {
                goes_on: more.after(step),
                fetch: Vec::new(),
                values: vec![key, value],
                advance: None,
            });
        }
        let limit =
            length.map_or_else(|| subject.clone().through("len", Ty::INT), |length| Expr::int(length as i64, span));
        let mut iteration = self.counting(limit, out)?;
        let (index, whole) = (iteration.values[0].clone(), self.through_array_pointer(subject)?);
        let element = match self.shape(whole.ty)? {
            Type::Slice(element) | Type::Array(element, _) => {
                Kind::Element(whole.into(), index.into()).at(element, span)
            }
            _ => {
                let decoded =
                    self.runtime_call("decodeRune", vec![Expr { ty: Ty::STRING, ..whole }, index.clone()], span)?;
                let mut parts = self.hold_all(decoded, &mut iteration.fetch);
                iteration.advance = parts.pop().map(|next| Statement::assign(index, next));
                parts.remove(0)
            }
        };
        iteration.values.push(element);
        Ok(iteration)
    }
}
