//! Declarations of constants and variables, and the lists of values that they and assignments take.

use super::expression::{Meaning, Operand};
use super::*;

pub fn require_a_value_each(group: ast::ValueGroup) -> Checked {
    let (names, values) = (group.names, group.values.len());
    require(names.len() == values, names[values.min(names.len() - 1)].span, || {
        format!("this declares {}, but has {}", counted(names.len(), "constant"), counted(values, "value"))
    })
}

impl<'a> Checker<'a> {
    pub(super) fn constant_declaration(
        &mut self,
        ty: Option<&'a ast::Expr<'a>>,
        value: &'a ast::Expr<'a>,
        iota: u32,
    ) -> Checked<Entity<'a>> {
        let outer = self.scope.iota.replace(iota);
        let value = self.constant_value(ty, value);
        self.scope.iota = outer;
        value
    }

    fn constant_value(&mut self, ty: Option<&'a ast::Expr<'a>>, syntax: &'a ast::Expr<'a>) -> Checked<Entity<'a>> {
        let mut value = self.expression(syntax)?;
        if let Some(syntax) = ty {
            let ty = self.ty(syntax)?;
            require(self.shape(ty)?.is_basic(), syntax.span, || {
                format!("a constant cannot have the type {}", self.spell(ty))
            })?;
            value = self.assign(value, ty)?;
        }
        match value.kind {
            Kind::Constant(constant) => Ok(Entity::Constant(constant, value.ty)),
            _ => refuse(syntax.span, format!("{} is not a constant", self.describe(&value))),
        }
    }

    pub(super) fn local_declaration(&mut self, declaration: ast::Declaration<'a>, out: &mut Vec<Statement<'a>>) {
        match declaration {
            ast::Declaration::Constants { group, iota } => {
                self.attempt(|_| require_a_value_each(group));
                let mut values = group
                    .values
                    .iter()
                    .map(|value| self.attempt(|this| this.constant_declaration(group.ty, value, iota)));
                let entities: Vec<_> = group.names.iter().map(|_| values.next().flatten()).collect();
                for (&name, entity) in group.names.iter().zip(entities) {
                    self.declare(name, entity.unwrap_or(Entity::Invalid));
                }
            }
            ast::Declaration::Variables(group) => {
                let ty = self.attempt(|this| group.ty.map(|ty| this.ty(ty)).transpose());
                match (ty.and_then(|ty| self.attempt(|this| this.initial_values(group, ty))), ty.flatten()) {
                    (Some(values), _) => self.declare_variables(group.names, values, out),
                    (None, Some(ty)) => group.names.iter().for_each(|&name| _ = self.declare_variable(name, ty)),
                    (None, None) => group.names.iter().for_each(|&name| self.declare(name, Entity::Invalid)),
                }
            }
            ast::Declaration::Type(syntax) => self.local_type(syntax),
        }
    }

    /// A value for each variable of a `var` line.
    pub(super) fn initial_values(&mut self, group: ast::ValueGroup<'a>, ty: Option<Ty>) -> Checked<Vec<Expr<'a>>> {
        if let (Some(ty), []) = (ty, group.values) {
            return Ok(group.names.iter().map(|name| Kind::Zero.at(ty, name.span)).collect());
        }
        let operands = self.values_for(group.values, group.names.len())?;
        self.each(operands, |this, operand| this.operand_as(operand, ty))
    }

    fn declare_variables(&mut self, names: &[ast::Name<'a>], values: Vec<Expr<'a>>, out: &mut Vec<Statement<'a>>) {
        let variables =
            names.iter().zip(&values).map(|(&name, value)| self.declare_variable(name, value.ty).id).collect();
        out.push(Statement::Let(variables, self.tuple(values)));
    }

    /// `a, b := x, y`.
    pub(super) fn define(
        &mut self,
        names: &'a [ast::Name<'a>],
        values: &'a [ast::Expr<'a>],
        out: &mut Vec<Statement<'a>>,
    ) -> Checked {
        let defined = self.try_define(names, values, out);
        for &name in names.iter().filter(|_| defined.is_err()) {
            if self.scope.in_block(name.text).is_none() {
                self.scope.bind(name, Entity::Invalid);
            }
        }
        defined
    }

    fn try_define(
        &mut self,
        names: &'a [ast::Name<'a>],
        values: &'a [ast::Expr<'a>],
        out: &mut Vec<Statement<'a>>,
    ) -> Checked {
        let (mut old, mut seen) = (Vec::new(), FxHashSet::default());
        for &name in names {
            require(names.len() == 1 || name.text == "_" || seen.insert(name.text), name.span, || {
                format!("`{}` is on the left of `:=` twice", name.text)
            })?;
            old.push(match self.scope.in_block(name.text) {
                None => None,
                Some((&Entity::Variable(local), _)) => Some(self.variable(local, name.span)),
                Some((Entity::Invalid, _)) => return Err(Refusal::Reported),
                Some(_) => {
                    return refuse(
                        name.span,
                        format!("`{}` is not a variable, so it cannot be assigned to", name.text),
                    );
                }
            });
        }
        if names.iter().zip(&old).all(|(name, old)| name.text == "_" || old.is_some()) {
            let problem = names[0].span.to(names[names.len() - 1].span).problem("`:=` declares no new variable here");
            return Err(problem.help("use `=` to assign").into());
        }
        let operands = self.values_for(values, names.len())?;
        let typed =
            operands.into_iter().zip(&old).map(|(operand, old)| self.operand_as(operand, old.as_ref().map(|it| it.ty)));
        let values = typed.collect::<Checked<Vec<_>>>()?;
        if old.iter().all(Option::is_none) {
            self.declare_variables(names, values, out);
            return Ok(());
        }
        let values = self.tuple(values);
        for ((&name, old), value) in names.iter().zip(old).zip(self.hold_all(values, out)) {
            match old {
                Some(variable) => {
                    self.mark_reassigned(&variable);
                    out.push(Statement::assign(variable, value));
                }
                None => self.declare_variables(&[name], vec![value], out),
            }
        }
        Ok(())
    }

    pub(super) fn tuple(&mut self, mut values: Vec<Expr<'a>>) -> Expr<'a> {
        if values.len() == 1 {
            return values.remove(0);
        }
        let (types, span): (Vec<_>, _) = (values.iter().map(|value| value.ty).collect(), values[0].span);
        Kind::Tuple(values).at(self.program.types.tuple(&types), span)
    }

    /// The operands of a list, which may be a lone call with several results.
    pub(super) fn operands(&mut self, list: &'a [ast::Expr<'a>]) -> Checked<Vec<Operand<'a>>> {
        let [only] = list else { return self.each(list, Self::operand) };
        match self.operand(only)? {
            Operand { meaning: Meaning::Value(call), .. }
                if matches!(self.program.types[call.ty], Type::Tuple([_, ..])) =>
            {
                let mut before = Vec::new();
                let values = self.hold_all(call, &mut before);
                // The first value brings the call with it.
                Ok(values.into_iter().map(|value| value.after(std::mem::take(&mut before)).into()).collect())
            }
            operand => Ok(vec![operand]),
        }
    }

    /// The right side of an assignment to so many targets.
    pub(super) fn values_for(&mut self, list: &'a [ast::Expr<'a>], count: usize) -> Checked<Vec<Operand<'a>>> {
        if let ([only], 2) = (list, count) {
            self.wants_ok = expression::unparenthesized(only).span;
        }
        let operands = self.operands(list)?;
        require(operands.len() == count, list[0].span.to(list[list.len() - 1].span), || {
            format!("cannot assign {} to {}", counted(operands.len(), "value"), counted(count, "variable"))
        })?;
        Ok(operands)
    }

    /// Whether the expression at `span` is to give a second value, a bool.
    pub(super) fn take_wants_ok(&mut self, span: Span) -> bool {
        let is_wanted = self.wants_ok == span && span != Span::NOWHERE;
        if is_wanted {
            self.wants_ok = Span::NOWHERE;
        }
        is_wanted
    }
}
