//! Explicit conversions, `T(x)`.

use super::assignability::Conversion;
use super::expression::Operand;
use super::*;

/// What a conversion does.
#[derive(Clone, Copy)]
pub enum Method {
    /// Nothing, but for changing the type's name.
    Rename,
    Assign,
    Instruction,
    Complex(Ty),
    /// A function of `runtime`, and the type that it takes.
    Runtime(&'static str, Ty),
    /// From a slice.
    Array,
}

impl<'a> Checker<'a> {
    pub(super) fn conversion(&mut self, operand: Operand<'a>, ty: Ty, span: Span) -> Checked<Expr<'a>> {
        if self.program.types.is_open(ty) {
            return Err(Refusal::Open);
        }
        self.require_value_type(ty, span)?;
        let value = self.value(operand)?;
        let converted = self.convert(value, ty)?;
        // Go gives a generic body one meaning for all its arguments, so there `T(1)` is not a constant.
        let stays_constant = converted.constant().is_some() && !self.program.types.is_argument(ty);
        Ok(Expr { span, ..if stays_constant { converted } else { converted.plain(ty) } })
    }

    pub(super) fn convert(&mut self, value: Expr<'a>, ty: Ty) -> Checked<Expr<'a>> {
        let (from, to, span) = (self.shape(value.ty)?, self.shape(ty)?, value.span);
        let big = self.program.types[Ty::BIGFLOAT];
        match value.constant() {
            // A `bigfloat` has a precision only once the program makes it, and that depends on the type it is made from.
            Some(_) if !value.ty.is_untyped() && from.is_real() && to.is_real() && (from == big) != (to == big) => {}
            Some(constant) if from.is_numeric() && to.is_numeric() => {
                let is_of_go = value.ty.is_untyped()
                    || matches!(from, Type::Complex(_))
                    || [Ty::FLOAT32, Ty::FLOAT64].contains(&self.underlying(value.ty)?);
                return self.typed_constant(
                    constant.clone(),
                    ty,
                    if is_of_go { Conversion::Explicit } else { Conversion::BetweenNumbers },
                    span,
                );
            }
            Some(Constant::Real(code)) if from.is_integer() && to.is_string() => {
                let rune = code.as_i64().and_then(|code| char::from_u32(code.try_into().ok()?));
                return Ok(Expr { ty, ..Expr::string(&rune.unwrap_or(char::REPLACEMENT_CHARACTER).to_string(), span) });
            }
            _ => {}
        }
        let takes_type = value.constant().is_none() || to.is_basic() && from.is_numeric() == to.is_numeric();
        let value =
            if value.ty.is_untyped() && takes_type { self.assign(value, ty)? } else { self.with_default_type(value)? };
        let Some(method) = self.conversion_between(value.ty, ty)? else {
            let problem = span.problem(format!("cannot convert {} to {}", self.describe(&value), self.spell(ty)));
            let help = match to {
                Type::Interface(_) => self.why_not_implemented(value.ty, ty)?,
                _ if from.is_interface() => Some(format!("assert its type, with `.({})`", self.spell(ty))),
                Type::Number(..) if from.is_string() => Some(format!("`num.Parse[{}]` reads a number", self.spell(ty))),
                Type::String if from.is_numeric() => Some("`fmt.Sprint` writes a number".into()),
                _ => None,
            };
            return Err(problem.maybe_help(help).into());
        };
        Ok(match method {
            Method::Rename => Expr { ty, ..value },
            Method::Assign => self.assign(value, ty)?,
            Method::Instruction => value.through("convert", ty),
            Method::Complex(part) => {
                let mut before = Vec::new();
                let value = self.hold(value, &mut before);
                let parts = [self.complex_part(value.clone(), 0)?, self.complex_part(value, 1)?];
                Expr::list(parts.map(|it| it.through("convert", part)).into(), ty, span).after(before)
            }
            Method::Runtime(name, taken) => {
                let value = if taken == Ty::INT {
                    self.word(value)?.through("convert", taken)
                } else {
                    Expr { ty: taken, ..value }
                };
                Expr { ty, ..self.runtime_call(name, vec![value], span)? }
            }
            // Even a nil slice has the elements of an empty array.
            Method::Array if matches!(to, Type::Array(_, 0)) => {
                Kind::Zero.at(ty, span).after(vec![Statement::Evaluate(value)])
            }
            Method::Array => value.through("convert", self.pointer_to(ty)).within(Kind::Dereference, ty),
        })
    }

    /// How a value of one type becomes one of another, if it can.
    pub(super) fn conversion_between(&mut self, from: Ty, to: Ty) -> Checked<Option<Method>> {
        let (old, new) = (self.shape(from)?, self.shape(to)?);
        Ok(Some(match (old, new) {
            _ if self.have_one_form(from, to)? => Method::Rename,
            _ if self.is_assignable(from, to)? => Method::Assign,
            (Type::Number(..), Type::Number(..)) => Method::Instruction,
            (Type::Complex(_), Type::Complex(part)) => Method::Complex(part),
            (_, Type::String) if old.is_integer() => Method::Runtime("stringOfRune", Ty::INT),
            (Type::String, Type::Slice(element)) | (Type::Slice(element), Type::String) => {
                match self.underlying(element)? {
                    element if element == Ty::BYTE => Method::Instruction,
                    element if element != Ty::RUNE => return Ok(None),
                    _ if old == Type::String => Method::Runtime("runesOfString", Ty::STRING),
                    _ => Method::Runtime("stringOfRunes", self.program.types.add(Type::Slice(Ty::RUNE))),
                }
            }
            (Type::Slice(element), Type::Array(other, _)) if element == other => Method::Array,
            (Type::Slice(element), Type::Pointer(array)) if matches!(self.shape(array)?, Type::Array(other, _) if other == element) => {
                Method::Instruction
            }
            _ => match (self.program.types[from], self.program.types[to]) {
                (Type::Pointer(old), Type::Pointer(new)) if self.have_one_form(old, new)? => Method::Rename,
                _ => return Ok(None),
            },
        }))
    }

    fn have_one_form(&mut self, a: Ty, b: Ty) -> Checked<bool> {
        Ok(self.form_of(a)? == self.form_of(b)?)
    }

    /// What types that convert into each other by a mere renaming have in common.
    pub(super) fn form_of(&mut self, ty: Ty) -> Checked<Ty> {
        self.underlying(ty).map(|underlying| self.program.types.untagged(underlying))
    }

    /// The real part, 0, or the imaginary part, 1.
    pub(super) fn complex_part(&mut self, value: Expr<'a>, part: u32) -> Checked<Expr<'a>> {
        match self.shape(value.ty)? {
            Type::Complex(ty) => Ok(value.within(|whole| Kind::Field(whole, part), ty).through("mov", ty)),
            _ => refuse(value.span, format!("a complex number is needed here, not {}", self.describe(&value))),
        }
    }
}
