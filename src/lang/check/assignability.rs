//! Implicit conversions: giving an untyped value a type, and a typed one another name or an interface.

use super::*;
use crate::num::{NumberType, Overflow, Rounding};

/// Whether a conversion was written out.
#[derive(Clone, Copy, PartialEq)]
pub enum Conversion {
    Implicit,
    Explicit,
    /// Explicit, and from a type that Go lacks.
    BetweenNumbers,
}

impl<'a> Checker<'a> {
    /// The value as a variable of the type would hold it.
    pub(super) fn assign(&mut self, value: Expr<'a>, ty: Ty) -> Checked<Expr<'a>> {
        if value.ty == ty {
            return Ok(value);
        }
        let is_interface = self.shape(ty)?.is_interface();
        if value.ty == Ty::NIL || value.ty.is_untyped() && !is_interface {
            return self.give_type(value, ty);
        }
        let value = self.with_default_type(value)?;
        if !self.is_assignable(value.ty, ty)? {
            return Err(self.mismatch(&value, ty).into());
        }
        if is_interface && !self.shape(value.ty)?.is_interface() {
            return self.wrap(value, ty);
        } else if is_interface {
            self.release(value.ty)?;
        }
        Ok(Expr { ty, ..value })
    }

    /// For types that values really have.
    pub(super) fn is_assignable(&mut self, from: Ty, to: Ty) -> Checked<bool> {
        let has_name = |ty: Ty| matches!(self.program.types[ty], Type::Named(_)) || self.program.types[ty].is_basic();
        let one_is_literal = !has_name(from) || !has_name(to);
        Ok(from == to
            || one_is_literal && self.underlying(from)? == self.underlying(to)?
            || self.shape(to)?.is_interface() && self.missing_method(from, to)?.is_none())
    }

    fn mismatch(&mut self, value: &Expr<'a>, ty: Ty) -> Problem {
        let (wanted, mut found) = (self.spell(ty), self.describe(value));
        if wanted == self.spell(value.ty) {
            found += ", which is another type of that name";
        }
        let problem = value.span.problem(format!("expected {wanted}, found {found}"));
        let help = match self.shape(ty) {
            Ok(Type::Interface(_)) if !value.ty.is_untyped() => self.why_not_implemented(value.ty, ty).ok().flatten(),
            Ok(_) if !value.ty.is_untyped() && matches!(self.conversion_between(value.ty, ty), Ok(Some(_))) => {
                Some(format!("convert it, with `{wanted}(...)`"))
            }
            _ => None,
        };
        problem.maybe_help(help)
    }

    pub(super) fn with_default_type(&mut self, value: Expr<'a>) -> Checked<Expr<'a>> {
        match value.ty {
            ty if ty == Ty::NIL => refuse(value.span, "nothing here says which type this `nil` has"),
            ty if ty.is_untyped() => self.give_type(value, ty.or_default()),
            _ => Ok(value),
        }
    }

    /// Gives an untyped value a type. Only a constant, `nil`, a comparison or a shifted constant can be untyped.
    pub(super) fn give_type(&mut self, value: Expr<'a>, ty: Ty) -> Checked<Expr<'a>> {
        let (from, to) = (self.program.types[value.ty], self.shape(ty)?);
        let is_suitable = match from {
            Type::Untyped(Untyped::Nil) => to.has_nil(),
            Type::Untyped(Untyped::Bool) => to.is_boolean(),
            Type::Untyped(Untyped::String) => to.is_string(),
            _ => to.is_numeric(),
        };
        if !is_suitable {
            return Err(self.mismatch(&value, ty).into());
        }
        let span = value.span;
        let kind = match value.kind {
            Kind::Constant(constant) => return self.typed_constant(constant, ty, Conversion::Implicit, span),
            Kind::Instruction(..) if from.is_numeric() && !to.is_integer() => {
                let message = format!(
                    "the shifted constant in {} would have the type {}, which is not an integer",
                    self.quote(span),
                    self.spell(ty)
                );
                return Err(span.problem(message).help("give the constant a type, as in `T(1) << n`").into());
            }
            Kind::Instruction(mnemonic, operands) if from.is_numeric() => {
                let typed =
                    operands.into_iter().map(|it| if it.ty.is_untyped() { self.give_type(it, ty) } else { Ok(it) });
                Kind::Instruction(mnemonic, typed.collect::<Checked<_>>()?)
            }
            other => other,
        };
        Ok(kind.at(ty, span))
    }

    /// No constant is -0, and Go makes a tiny negative +0. In the float types that Go lacks it keeps its sign, as it
    /// would in a variable, unless a declaration needs it to stay a constant.
    pub(super) fn typed_constant(
        &mut self,
        constant: Constant,
        ty: Ty,
        conversion: Conversion,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let is_negative = constant.as_real().is_some_and(Exact::is_negative);
        let fitted = self.represent(constant, ty, conversion, span)?;
        let is_negative_zero = is_negative
            && fitted == Constant::int(0)
            && self.scope.iota.is_none()
            && matches!(self.shape(ty)?, Type::Number(NumberType::Float(_), _))
            && ![Ty::FLOAT32, Ty::FLOAT64].contains(&self.underlying(ty)?);
        let value = Kind::Constant(fitted).at(ty, span);
        Ok(if is_negative_zero { value.through("neg", ty) } else { value })
    }

    /// The value that a constant has in a type of its own kind, rounded by the type's mode.
    pub(super) fn represent(
        &mut self,
        constant: Constant,
        ty: Ty,
        conversion: Conversion,
        span: Span,
    ) -> Checked<Constant> {
        match (self.shape(ty)?, &constant) {
            (Type::Number(number, _), Constant::Real(real)) => {
                self.fit(real, number, (ty, conversion), span).map(Constant::Real)
            }
            (Type::Number(..), _) => refuse(
                span,
                format!("{} has an imaginary part, so it cannot have the type {}", constant.brief(), self.spell(ty)),
            ),
            (Type::Complex(part), _) => {
                let number = self.program.types[part].as_number().expect("its parts are floats");
                let [real, imaginary] =
                    constant.parts().expect("it is a number").map(|it| self.fit(&it, number, (ty, conversion), span));
                Ok(Constant::complex(real?, imaginary?))
            }
            _ => Ok(constant),
        }
    }

    fn fit(
        &mut self,
        value: &Exact,
        number: NumberType,
        (ty, conversion): (Ty, Conversion),
        span: Span,
    ) -> Checked<Exact> {
        let is_explicit = conversion != Conversion::Implicit;
        let is_integer = NumberClass::Integer.includes(number);
        // Go refuses `int(2.5)`. A type with modes has said what to do.
        let has_modes =
            number.rounding() != Some(Rounding::TowardZero) || number.overflow().is_some_and(|it| it != Overflow::Wrap);
        if is_integer && !value.is_integer() && !(is_explicit && has_modes || conversion == Conversion::BetweenNumbers)
        {
            let name = self.spell(ty);
            let problem = span.problem(format!(
                "the constant {} is not a whole number, so it cannot have the type {name}",
                value.brief()
            ));
            return Err(problem
                .maybe_help(is_explicit.then(|| {
                    format!("say how to round it, as in `num.Round[{name}](...)` or `num.Trunc[{name}](...)`")
                }))
                .into());
        }
        let Some(fitted) = value.fit(number, is_explicit && number.overflow() == Some(Overflow::Sat)) else {
            let range = [false, true]
                .map(|is_greatest| Exact::limit(number, is_greatest).map_or(String::new(), |it| it.brief()));
            let message = format!(
                "the constant {} overflows {}, which holds {} to {}",
                value.brief(),
                self.spell(ty),
                range[0],
                range[1]
            );
            let help = (ty == Ty::INT).then(|| "a wider type can hold it, such as `bigint` or `u256`".into());
            return Err(span.problem(message).maybe_help(help).into());
        };
        if !is_integer && self.truncations.contains(&span) {
            let problem = span.problem(format!("{} divides integers, so it is {}", self.quote(span), value.brief()));
            self.warn(problem.help("write one of them with a point, as in `1.0 / 3`"));
        } else if fitted == Exact::ZERO && *value != Exact::ZERO {
            self.warn(span.problem(format!("the constant {} becomes 0 in {}", value.brief(), self.spell(ty))));
        }
        Ok(fitted)
    }
}
