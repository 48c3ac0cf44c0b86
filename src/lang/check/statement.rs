//! Statements, but for loops and switches.

use super::call::Effect;
use super::expression::{Root, unparenthesized};
use super::*;
use crate::lang::tree::{Function, LabelId};
use ast::{BinaryOp, ExprKind, StatementKind};

/// Whether control can reach the end of a statement, by Go's simple rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    GoesOn,
    Ends,
}

impl Flow {
    pub fn ends_if(ends: bool) -> Self {
        if ends { Self::Ends } else { Self::GoesOn }
    }
}

pub type Out<'o, 'a> = &'o mut Vec<Statement<'a>>;

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, list: &'a [ast::Statement<'a>], out: Out<'_, 'a>) -> Flow {
        let mut flow = Flow::GoesOn;
        for statement in list {
            // What follows a constant `if` that returns is as dead as its `else` would be.
            if flow == Flow::Ends && self.passes_over_dead_code() {
                break;
            }
            // A statement with a mistake must not bring a complaint about a missing `return` too.
            let is_last = std::ptr::eq(statement, &list[list.len() - 1]);
            flow = self.attempt(|this| this.statement(statement, None, out)).unwrap_or(Flow::ends_if(is_last));
        }
        flow
    }

    pub(super) fn block(&mut self, block: &ast::Block<'a>, out: Out<'_, 'a>) -> Flow {
        self.in_new_block(|this| this.statements(block.statements, out))
    }

    /// The statement that opens an `if`, a `for` or a `switch`.
    pub(super) fn preamble(&mut self, statement: &'a Option<ast::Statement<'a>>, out: Out<'_, 'a>) {
        self.statements(statement.as_slice(), out);
    }

    /// Whether code that a constant condition rules out goes unchecked. It need make no sense for an instance's types.
    pub(super) fn passes_over_dead_code(&mut self) -> bool {
        let passes_over = self.is_generic() && !self.scope.function().has_labels;
        if passes_over {
            self.scope.is_incomplete = true;
            self.mark_unchecked_code(self.scope.file);
        }
        passes_over
    }

    fn statement(&mut self, syntax: &'a ast::Statement<'a>, label: Option<&'a str>, out: Out<'_, 'a>) -> Checked<Flow> {
        let span = syntax.span;
        self.nested(span, |this| {
            match syntax.kind {
                StatementKind::Declarations(list) => list.iter().for_each(|&it| this.local_declaration(it, out)),
                StatementKind::Define(names, values) => this.define(names, values, out)?,
                StatementKind::Assign(targets, values) => this.assignment(targets, values, out)?,
                StatementKind::Update(op, target, value) => out.push(this.update(op, target, value, span)?),
                StatementKind::Defer(call) => this.defer(call, out)?,
                StatementKind::Expr(call) => {
                    let (call, effect) = this.effectful_call(call)?;
                    out.push(Statement::Evaluate(call));
                    return Ok(Flow::ends_if(effect == Effect::NeverReturns));
                }
                StatementKind::Block(ref block) => return Ok(this.block(block, out)),
                StatementKind::If(syntax) => return Ok(this.in_new_block(|this| this.if_statement(syntax, out))),
                StatementKind::For(syntax) => {
                    return Ok(this.in_new_block(|this| this.for_statement(syntax, label, out)));
                }
                StatementKind::Range(syntax) => this.in_new_block(|this| this.range_statement(syntax, label, out)),
                StatementKind::Switch(syntax) => return this.in_new_block(|this| this.switch(syntax, label, out)),
                StatementKind::Labeled(name, inner) => {
                    out.push(Statement::Label(this.named_label(name)));
                    return inner.map_or(Ok(Flow::GoesOn), |inner| {
                        this.statement(inner, Some(name.text).filter(|&it| it != "_"), out)
                    });
                }
                StatementKind::Break(name) => {
                    out.push(Statement::Goto(this.exit_of(name, loops::Exit::Break, span)?, span))
                }
                StatementKind::Continue(name) => {
                    out.push(Statement::Goto(this.exit_of(name, loops::Exit::Continue, span)?, span))
                }
                StatementKind::Goto(name) => {
                    out.push(Statement::Goto(this.named_label(name), span));
                    return Ok(Flow::Ends);
                }
                StatementKind::Fallthrough => {
                    return refuse(
                        span,
                        "`fallthrough` can only end a case that has another after it, in a switch on values",
                    );
                }
                StatementKind::Return(values) => return this.return_statement(values, span, out).map(|()| Flow::Ends),
            }
            Ok(Flow::GoesOn)
        })
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        self.functions.label_count += 1;
        LabelId(self.functions.label_count)
    }

    pub(super) fn named_label(&mut self, name: ast::Name<'a>) -> LabelId {
        let fresh = self.new_label();
        *self.scope.function().labels.entry(name.text).or_insert(fresh)
    }

    fn effectful_call(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<(Expr<'a>, Effect)> {
        let (value, effect) = match *unparenthesized(syntax) {
            ast::Expr { kind: ExprKind::Call { callee, arguments, is_spread }, span } => {
                self.call(callee, arguments, is_spread, span)?
            }
            _ => (self.expression(syntax)?, Effect::None),
        };
        require(effect != Effect::None, syntax.span, || {
            format!("the value of {} is not used", self.quote(syntax.span))
        })?;
        Ok((value, effect))
    }

    /// What can be assigned to, or `None` for `_`.
    pub(super) fn target(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Option<Expr<'a>>> {
        let place = match unparenthesized(syntax).kind {
            ExprKind::Name("_") => return Ok(None),
            // Assigning to a variable is not a use of it.
            ExprKind::Name(name) if let Some(Entity::Variable(local)) = self.scope.find(name) => {
                self.variable(local, syntax.span)
            }
            _ => self.expression(syntax)?,
        };
        if self.root_of(&place) == Root::Nowhere && !matches!(place.kind, Kind::Lookup(..)) {
            let help = match &place.kind {
                Kind::Field(whole, _) | Kind::Element(whole, _) if matches!(whole.kind, Kind::Lookup(..)) => {
                    Some("a map's value has no address: change a copy of it, and assign that")
                }
                Kind::Element(whole, _) if self.shape(whole.ty)?.is_string() => {
                    Some("a string cannot change, but a `[]byte` can")
                }
                _ => None,
            };
            let problem = syntax.span.problem(format!("cannot assign to {}", self.describe(&place)));
            return Err(problem.maybe_help(help.map(String::from)).into());
        }
        self.mark_reassigned(&place);
        Ok(Some(place))
    }

    fn assignment(&mut self, targets: &'a [ast::Expr<'a>], values: &'a [ast::Expr<'a>], out: Out<'_, 'a>) -> Checked {
        let targets = targets.iter().map(|target| self.target(target)).collect::<Checked<Vec<_>>>()?;
        let operands = self.values_for(values, targets.len())?.into_iter().zip(&targets);
        let values = operands
            .map(|(operand, target)| self.operand_as(operand, target.as_ref().map(|it| it.ty)))
            .collect::<Checked<_>>()?;
        out.push(Statement::Assign(targets, values));
        Ok(())
    }

    fn update(
        &mut self,
        op: BinaryOp,
        target: &'a ast::Expr<'a>,
        value: Option<&'a ast::Expr<'a>>,
        span: Span,
    ) -> Checked<Statement<'a>> {
        let place = self.target(target)?.ok_or_else(|| target.span.problem("`_` has no value to update"))?;
        let operand = match value {
            Some(value) => self.expression(value)?,
            None if self.shape(place.ty)?.is_numeric() => Expr { ty: Ty::UNTYPED_INTEGER, ..Expr::int(1, span) },
            None => return refuse(span, format!("`{0}{0}` is not defined on {1}", op.symbol(), self.describe(&place))),
        };
        let result = self.binary(op, Kind::Current.at(place.ty, place.span), operand, span)?;
        Ok(Statement::Update(place, result))
    }

    pub(super) fn condition(&mut self, syntax: &'a ast::Expr<'a>) -> Expr<'a> {
        let checked = self.attempt(|this| {
            let value = this.expression(syntax)?;
            require(this.shape(value.ty)?.is_boolean(), syntax.span, || {
                format!("a condition must be a bool, not {}", this.describe(&value))
            })?;
            Ok(value)
        });
        checked.unwrap_or(Kind::Zero.at(Ty::BOOL, syntax.span))
    }

    fn if_statement(&mut self, syntax: &'a ast::If<'a>, out: Out<'_, 'a>) -> Flow {
        self.preamble(&syntax.init, out);
        let condition = self.condition(&syntax.condition);
        if let Some(&Constant::Bool(truth)) = condition.constant()
            && self.passes_over_dead_code()
        {
            return if truth {
                self.block(&syntax.then, out)
            } else {
                self.statements(syntax.otherwise.as_slice(), out)
            };
        }
        let (mut then, mut otherwise) = (Vec::new(), Vec::new());
        let flows = [self.block(&syntax.then, &mut then), self.statements(syntax.otherwise.as_slice(), &mut otherwise)];
        out.push(Statement::If(condition, then, otherwise));
        Flow::ends_if(flows == [Flow::Ends; 2])
    }

    fn return_statement(&mut self, list: &'a [ast::Expr<'a>], span: Span, out: Out<'_, 'a>) -> Checked {
        let function = self.scope.function();
        let (results, kept, is_protected) =
            (function.results, function.result_variables.clone(), function.is_protected);
        let is_bare = list.is_empty() && function.has_named_results;
        let operands = self.operands(list)?;
        require(is_bare || operands.len() == results.len(), span, || {
            format!(
                "the function has {}, but this returns {}",
                counted(results.len(), "result"),
                counted(operands.len(), "value")
            )
        })?;
        let mut values = operands
            .into_iter()
            .zip(results)
            .map(|(operand, &ty)| self.operand_as(operand, Some(ty)))
            .collect::<Checked<Vec<_>>>()?;
        for variable in kept.iter().filter(|_| is_bare) {
            let name = self.program.variables[variable.id].name;
            let is_visible =
                name == "_" || matches!(self.scope.find(name), Some(Entity::Variable(it)) if it.id == variable.id);
            require(is_visible, span, || {
                format!("the result `{name}` is hidden here by another `{name}`, so `return` needs its values")
            })?;
        }
        if !kept.is_empty() {
            let variables: Vec<_> = kept.into_iter().map(|variable| self.variable(variable, span)).collect();
            if !is_bare {
                out.push(Statement::Assign(variables.iter().cloned().map(Some).collect(), values));
            }
            values = if is_protected { Vec::new() } else { variables };
        }
        out.push(Statement::Return(values, span));
        Ok(())
    }

    /// The operands are evaluated now, and a function that makes the call with them is put on the runtime's list.
    fn defer(&mut self, syntax: &'a ast::Expr<'a>, out: Out<'_, 'a>) -> Checked {
        if let ExprKind::Call { callee, .. } = syntax.kind {
            self.functions.deferred_literal = unparenthesized(callee).span;
        }
        let (mut call, span) = (self.effectful_call(syntax)?.0, syntax.span);
        let is_dynamic = matches!(call.kind, Kind::Invoke(_));
        let (Kind::Call(_, operands) | Kind::Invoke(operands) | Kind::Instruction(_, operands)) = &mut call.kind else {
            return refuse(span, "this call cannot be deferred");
        };
        if is_dynamic && matches!(operands[0].kind, Kind::Instruction("method", _)) {
            operands[0] = self.non_nil(operands[0].clone(), span)?;
        }
        let function = if is_dynamic && operands.len() == 1 && call.ty == Ty::NOTHING {
            operands.remove(0)
        } else {
            let mut captures = Vec::new();
            for operand in operands.iter_mut() {
                *operand = self.hold(std::mem::replace(operand, Expr::int(0, span)), out);
                captures.extend(if let Kind::Variable(id) = operand.kind { Some(id) } else { None });
            }
            let (name, body) = (
                self.scope.function().name.clone() + ".defer",
                vec![Statement::Evaluate(call), Statement::Return(Vec::new(), span)],
            );
            self.thunk(Function {
                name,
                captures: Some(captures),
                body: Some(body),
                is_glue: true,
                ..Function::default()
            })
        };
        out.push(Statement::Evaluate(self.runtime_call("postpone", vec![function], span)?));
        Ok(())
    }
}
