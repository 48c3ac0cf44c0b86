//! Number types with arguments: `uint[N]`, `fixed[16, 7, Sat]`, `T[Stochastic]`. The arguments are evaluated here, and
//! the number library says which of them make a type.

use super::expression::unparenthesized;
use super::*;
use crate::num::{NumberType, Overflow, Rounding};
use ast::ExprKind;

pub fn lacks_arguments(family: &str, span: Span) -> Problem {
    let help = match family {
        "float" => {
            "write `float[E, M]` with the exponent's and the fraction's bits, or a name such as `float64`".into()
        }
        _ => format!("write `{family}[W, S]` with the width and the fraction's bits"),
    };
    span.problem(format!("`{family}` needs two numbers")).help(help)
}

/// The constants in brackets that give a number type, if it belongs to `family`.
pub fn parameters_of(number: NumberType, family: Family) -> Option<Vec<i64>> {
    Some(match (number, family) {
        (NumberType::Int(int), Family::Integer) => vec![int.width().into()],
        (NumberType::Fixed(fixed), Family::Fixed) => vec![fixed.width().into(), fixed.scale().into()],
        (NumberType::Float(float), Family::Float) => {
            vec![float.format().exponent_bits().into(), i64::from(float.format().precision()) - 1]
        }
        _ => return None,
    })
}

impl<'a> Checker<'a> {
    pub(super) fn parse_number_type(&mut self, spelling: &str, span: Span) -> Checked<Ty> {
        let number = spelling.parse::<NumberType>().map_err(|error| span.problem(error.to_string()))?;
        Ok(self.program.types.number(number))
    }

    pub(super) fn unsigned(&mut self, width: i64, span: Span) -> Checked<Ty> {
        self.parse_number_type(&format!("uint[{width}]"), span)
    }

    pub(super) fn number_of_family(&mut self, name: &str, arguments: &'a [ast::Expr<'a>], span: Span) -> Checked<Ty> {
        let (family, count) = match name {
            "int" | "uint" => (Family::Integer, 1),
            "float" => (Family::Float, 2),
            _ => (Family::Fixed, 2),
        };
        let (parameters, modes) = arguments.split_at_checked(count).ok_or_else(|| lacks_arguments(name, span))?;
        let parameters = parameters.iter().map(|parameter| self.count(parameter)).collect::<Checked<Vec<_>>>()?;
        let mut words: Vec<_> = parameters.iter().map(|&parameter| self.spell(parameter)).collect();
        let mut is_open = parameters.iter().any(|&parameter| self.program.types.is_open(parameter));
        for mode in modes {
            words.push(match mode.kind {
                ExprKind::Index(ast::Expr { kind: ExprKind::Name("Bias"), .. }, [bias]) => {
                    let bias = self.count(bias)?;
                    is_open |= self.program.types.is_open(bias);
                    format!("Bias[{}]", self.spell(bias))
                }
                _ => self.mode(mode)?.into(),
            });
        }
        if is_open {
            let parameters = self.program.types.list(&parameters);
            return Ok(self.program.types.add(Type::Pattern(Pattern::Number(family), parameters)));
        }
        let ty = self.parse_number_type(&format!("{name}[{}]", words.join(", ")), span)?;
        // Like `T(1)`, `uint[N](1)` is no constant, so that `uint[N](1)<<N - 1` wraps.
        Ok(if self.is_generic() && self.scope.iota.is_none() {
            self.program.types.as_argument(ty)
        } else {
            self.as_written(ty, span)
        })
    }

    /// `base[arguments]`, where `base` is a type already.
    pub(super) fn type_with_arguments(
        &mut self,
        (syntax, base): (&'a ast::Expr<'a>, Ty),
        arguments: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Checked<Ty> {
        if let ExprKind::Name(name @ ("int" | "uint")) = unparenthesized(syntax).kind
            && [Ty::INT, Ty::UINT].contains(&base)
            && !self.is_mode(&arguments[0])?
        {
            return self.number_of_family(name, arguments, span);
        }
        let written = self.program.types[base];
        let (mut number, flavour) = match written {
            Type::Number(number, flavour) => (number, flavour),
            Type::Pattern(Pattern::Number(_) | Pattern::Moded | Pattern::Opaque, _) => return Ok(base),
            Type::Parameter(_) => {
                let base = self.program.types.list(&[base]);
                return Ok(self.program.types.add(Type::Pattern(Pattern::Moded, base)));
            }
            Type::Named(_) if self.shape(base)?.is_real() => {
                let problem = span.problem(format!("{} is a defined type, so it cannot take modes", self.spell(base)));
                return Err(problem.help("give the modes in its declaration, or make it an alias with `=`").into());
            }
            _ => {
                return refuse(
                    span,
                    format!("{} is not generic, and only a real number type takes modes", self.spell(base)),
                );
            }
        };
        for argument in arguments {
            number =
                number.with_mode(self.mode(argument)?).map_err(|error| argument.span.problem(error.to_string()))?;
        }
        let ty = self.program.types.add(Type::Number(number, flavour));
        let ty = self.as_written(ty, span);
        Ok(if self.program.types.is_argument(base) { self.program.types.as_argument(ty) } else { ty })
    }

    /// In generic code the text would not tell one instance from another.
    fn as_written(&mut self, ty: Ty, span: Span) -> Ty {
        if self.is_generic() { ty } else { self.program.types.spelled(ty, self.workspace.sources.text(span)) }
    }

    /// Whether the first argument of `int` or `uint` is a mode, and not a width.
    fn is_mode(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<bool> {
        let is_unknown = matches!(syntax.kind, ExprKind::Name(text) if text.len() > 2 && matches!(self.try_lookup(ast::Name { text, span: syntax.span }), Ok(None)));
        Ok(is_unknown && self.resembles_mode(syntax) || self.mode_constant(syntax)?.is_some())
    }

    fn resembles_mode(&self, syntax: &ast::Expr) -> bool {
        let modes = Rounding::ALL.map(Rounding::name).into_iter().chain(Overflow::ALL.map(Overflow::name));
        crate::bytecode::text::unknown("mode", self.workspace.sources.text(syntax.span), modes).ends_with('?')
    }

    /// The name of a mode. Where only a mode can stand, a program's own `Up` or `Sat` does not hide it.
    fn mode(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<&'a str> {
        match (self.mode_constant(syntax)?, syntax.kind) {
            (Some(name), _) => Ok(name),
            (None, ExprKind::Name(text))
                if universe::is_mode(text) || self.try_lookup(ast::Name { text, span: syntax.span })?.is_none() =>
            {
                Ok(text)
            }
            _ => refuse(
                syntax.span,
                format!(
                    "{} is neither a mode, such as `Sat` or `NearestEven`, nor a constant declared as one",
                    self.quote(syntax.span)
                ),
            ),
        }
    }

    /// The mode that a constant of type `num.RoundingMode` or `num.OverflowMode` stands for.
    fn mode_constant(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Option<&'a str>> {
        let entity = match syntax.kind {
            ExprKind::Name(text) => self.try_lookup(ast::Name { text, span: syntax.span })?,
            ExprKind::Selector(..) => self
                .expression(syntax)
                .map(|it| it.constant().map(|constant| Entity::Constant(constant.clone(), it.ty)))?,
            _ => None,
        };
        let Some(Entity::Constant(Constant::Real(Exact::Small(number)), ty)) = entity else { return Ok(None) };
        let Type::Named(id) = self.program.types[ty] else { return Ok(None) };
        let (named, index) = (&self.program.types.named[id], usize::try_from(number).unwrap_or(usize::MAX));
        Ok(match (named.package, named.name) {
            (Some("num"), "RoundingMode") => Rounding::ALL.get(index).map(|mode| mode.name()),
            (Some("num"), "OverflowMode") => Overflow::ALL.get(index).map(|mode| mode.name()),
            _ => None,
        })
    }
}
