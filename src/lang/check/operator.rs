//! Unary and binary operators. On constants they are worked out here, exactly, and the result must fit its type.

use super::assignability::Conversion;
use super::*;
use crate::lang::constant::Failure;
use crate::num::{NumberType, Rounding};
use ast::{BinaryOp, UnaryOp};

pub fn constant_problem(failure: Failure, span: Span) -> Problem {
    span.problem(match failure {
        Failure::DivisionByZero => "division by zero".into(),
        Failure::TooLarge => format!(
            "this constant is past the compiler's limit of {} bits for a number, or {} bytes for a string",
            limits::CONSTANT_BITS,
            limits::STRING_BYTES
        ),
    })
}

/// The instruction for an operator, and the function of `num` that does it on mixed types.
fn names(op: BinaryOp) -> (&'static str, Option<&'static str>) {
    match op {
        BinaryOp::Add => ("add", Some("Add")),
        BinaryOp::Sub => ("sub", Some("Sub")),
        BinaryOp::Mul => ("mul", Some("Mul")),
        BinaryOp::Div => ("div", Some("Div")),
        BinaryOp::Rem => ("rem", Some("Rem")),
        BinaryOp::And | BinaryOp::LogicalAnd => ("and", None),
        BinaryOp::Or | BinaryOp::LogicalOr => ("or", None),
        BinaryOp::Xor => ("xor", None),
        BinaryOp::AndNot => ("andnot", None),
        BinaryOp::Shl => ("shl", None),
        BinaryOp::Shr => ("shr", None),
        BinaryOp::Eq => ("eq", None),
        BinaryOp::Ne => ("ne", None),
        BinaryOp::Lt => ("lt", None),
        BinaryOp::Le => ("le", None),
        BinaryOp::Gt => ("gt", None),
        BinaryOp::Ge => ("ge", None),
    }
}

fn is_comparison(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le | BinaryOp::Gt | BinaryOp::Ge)
}

fn is_defined_on(op: BinaryOp, ty: Type) -> bool {
    use BinaryOp::*;
    match op {
        Add => ty.is_numeric() || ty.is_string(),
        Sub | Mul | Div => ty.is_numeric(),
        Rem | And | Or | Xor | AndNot => ty.is_integer(),
        Shl | Shr => ty.is_integer() || matches!(ty, Type::Number(NumberType::Fixed(_), _)),
        Lt | Le | Gt | Ge => ty.is_real() || ty.is_string(),
        LogicalAnd | LogicalOr => ty.is_boolean(),
        Eq | Ne => true,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, inner: &'a ast::Expr<'a>, span: Span) -> Checked<Expr<'a>> {
        match op {
            UnaryOp::Receive => return refuse(span, "channels are not supported yet"),
            UnaryOp::Tilde => {
                return Err(span.problem("`~` belongs in a constraint").help("`^x` flips the bits").into());
            }
            _ => {}
        }
        let value = self.expression(inner)?;
        let (ty, shape) = (value.ty, self.shape(value.ty)?);
        let is_defined = match op {
            UnaryOp::Not => shape.is_boolean(),
            UnaryOp::Complement => shape.is_integer(),
            _ => shape.is_numeric(),
        };
        require(is_defined, span, || format!("`{}` is not defined on {}", op.symbol(), self.describe(&value)))?;
        let from = |first: Exact| Kind::Constant(Constant::Real(first)).at(ty, span);
        let result = match (op, value.constant(), shape) {
            (UnaryOp::Plus, Some(_), _) => value,
            (UnaryOp::Plus, None, _) => {
                if ty.is_untyped() {
                    value
                } else {
                    value.plain(ty)
                }
            }
            (_, Some(&Constant::Bool(truth)), _) => Expr { ty, ..Expr::bool(!truth, span) },
            (UnaryOp::Minus, Some(_), _) => {
                self.fold(BinaryOp::Sub, &from(Exact::ZERO), &value, span)?.expect("both are constants")
            }
            (_, Some(_), _) => {
                let unsigned =
                    shape.as_number().filter(|number| matches!(number, NumberType::Int(int) if !int.is_signed()));
                let all_ones = unsigned.and_then(|number| Exact::limit(number, true)).unwrap_or(Exact::Small(-1));
                self.fold(BinaryOp::Xor, &from(all_ones), &value, span)?.expect("both are constants")
            }
            (UnaryOp::Minus, None, Type::Complex(_)) => self.complex_arithmetic("complexNegate", vec![value], span)?,
            (UnaryOp::Minus, None, _) => value.through("neg", ty),
            _ => value.through("not", ty),
        };
        Ok(Expr { span, ..result })
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Expr<'a>, right: Expr<'a>, span: Span) -> Checked<Expr<'a>> {
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            return self.shift(op, left, right, span);
        }
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) && (left.ty == Ty::NIL || right.ty == Ty::NIL) {
            let value = if left.ty == Ty::NIL { right } else { left };
            require(self.shape(value.ty)?.has_nil(), span, || {
                format!("{} cannot be compared with nil", self.describe(&value))
            })?;
            return Ok(Expr { span, ..value.against_nil(names(op).0) });
        }
        let is_untyped = [left.ty.is_untyped(), right.ty.is_untyped()];
        let operands = self.with_one_type(op, left, right, span)?;
        let (ty, shape) = (operands[0].ty, self.shape(operands[0].ty)?);
        self.require_defined(op, &operands[0], span)?;
        let divides_by_zero =
            matches!(op, BinaryOp::Div | BinaryOp::Rem) && operands[1].constant() == Some(&Constant::int(0));
        if divides_by_zero
            && (shape.is_integer() || matches!(shape.as_number(), Some(NumberType::Fixed(_) | NumberType::Rat)))
        {
            return Err(constant_problem(Failure::DivisionByZero, operands[1].span).into());
        }
        match shape.as_number() {
            Some(NumberType::BigFloat)
                if let Some(at) = (0..2).find(|&at| is_untyped[at] && operands[at].constant().is_some()) =>
            {
                return self.beside_bigfloat(op, operands, at, span);
            }
            // Neither rounds the exact result once.
            Some(NumberType::BigFloat) => {}
            Some(NumberType::Float(float)) if float.format().is_pair() && !is_comparison(op) => {}
            _ if let Some(folded) = self.fold(op, &operands[0], &operands[1], span)? => return Ok(folded),
            _ => {}
        }
        Ok(match (op, shape) {
            (BinaryOp::LogicalAnd, _) => Kind::All(operands.into()).at(ty, span),
            (BinaryOp::LogicalOr, _) => Kind::Any(operands.into()).at(ty, span),
            _ if is_comparison(op) => {
                let [left, right] = operands.map(|operand| self.with_default_type(operand));
                Expr::instruction(names(op).0, [left?, right?], Ty::UNTYPED_BOOL, span)
            }
            (BinaryOp::Add, Type::Complex(_)) => self.complex_arithmetic("complexAdd", operands.into(), span)?,
            (BinaryOp::Sub, Type::Complex(_)) => self.complex_arithmetic("complexSubtract", operands.into(), span)?,
            (BinaryOp::Mul, Type::Complex(_)) => self.complex_arithmetic("complexMultiply", operands.into(), span)?,
            (_, Type::Complex(_)) => self.complex_arithmetic("complexDivide", operands.into(), span)?,
            (_, Type::String) => Expr::instruction("cat", operands, ty, span),
            _ => Expr::instruction(names(op).0, operands, ty, span),
        })
    }

    fn require_defined(&mut self, op: BinaryOp, operand: &Expr, span: Span) -> Checked {
        let shape = self.shape(operand.ty)?;
        if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            self.require_comparable(operand)?;
        }
        if is_defined_on(op, shape) {
            return Ok(());
        }
        let help = match op {
            BinaryOp::Rem if shape.is_real() => Some("`num.Rem` and `num.Mod` take any number"),
            BinaryOp::Shl | BinaryOp::Shr if shape.is_real() => Some("`num.Scalb` multiplies by a power of two"),
            BinaryOp::Xor if shape.is_real() => Some("`^` is exclusive or; `num.Pow` and `math.Pow` raise to a power"),
            BinaryOp::And | BinaryOp::Or | BinaryOp::AndNot if shape.is_real() => {
                Some("`num.Bits` gives a number's encoding")
            }
            _ => None,
        };
        let problem = span.problem(format!("`{}` is not defined on {}", op.symbol(), self.describe(operand)));
        Err(problem.maybe_help(help.map(String::from)).into())
    }

    pub(super) fn require_comparable(&mut self, value: &Expr) -> Checked {
        match self.contents(value.ty, value.span)?.incomparable {
            None => Ok(()),
            Some(part) if part == value.ty => {
                refuse(value.span, format!("{} can be compared only with nil", self.describe(value)))
            }
            Some(part) => refuse(
                value.span,
                format!(
                    "{} cannot be compared, since a part of it has the type {}",
                    self.describe(value),
                    self.spell(part)
                ),
            ),
        }
    }

    /// The operands of a binary operator, converted to one type.
    pub(super) fn with_one_type(
        &mut self,
        op: BinaryOp,
        left: Expr<'a>,
        right: Expr<'a>,
        span: Span,
    ) -> Checked<[Expr<'a>; 2]> {
        if left.ty == right.ty && left.ty != Ty::NIL {
            return Ok([left, right]);
        }
        let shapes = [self.shape(left.ty)?, self.shape(right.ty)?];
        let are_numbers = shapes.iter().all(|shape| shape.is_numeric());
        let may_differ = is_comparison(op);
        let ty = match shapes {
            [Type::Untyped(a), Type::Untyped(b)] if are_numbers => {
                let ty = if a > b { left.ty } else { right.ty };
                return Ok([Expr { ty, ..left }, Expr { ty, ..right }]);
            }
            [Type::Untyped(_), Type::Untyped(_)] => None,
            [Type::Untyped(_), _] => Some(right.ty),
            [_, Type::Untyped(_)] => Some(left.ty),
            _ if may_differ && self.is_assignable(right.ty, left.ty)? => Some(left.ty),
            _ if may_differ && self.is_assignable(left.ty, right.ty)? => Some(right.ty),
            _ => None,
        };
        let Some(ty) = ty else {
            let (a, b) = (self.spell(left.ty), self.spell(right.ty));
            let help = shapes.iter().all(|shape| shape.is_real()).then(|| match names(op).1 {
                Some(name) => format!("convert one of them, or write `num.{name}[R](a, b)`, which rounds the exact result once into a type R"),
                None if may_differ => "convert one of them, or compare their exact values with `num.Cmp(a, b)`".into(),
                None => "convert one of them".into(),
            });
            let problem = span.problem(format!("the operands of `{}` have mismatched types {a} and {b}", op.symbol()));
            return Err(problem.maybe_help(help).into());
        };
        if shapes.iter().any(|shape| shape.is_interface()) {
            [&left, &right].into_iter().try_for_each(|operand| self.require_comparable(operand))?;
        }
        let [left, right] = [left, right].map(|operand| self.assign(operand, ty));
        left.and_then(|left| Ok([left, right?])).map_err(|refusal| {
            match (refusal, names(op).1.or(may_differ.then_some("Cmp"))) {
                (Refusal::Problem(problem), Some(name))
                    if are_numbers && !matches!(self.shape(ty), Ok(Type::Complex(_))) =>
                {
                    let is_fixed = shapes.iter().any(|shape| matches!(shape, Type::Number(NumberType::Fixed(_), _)));
                    let shift = match op {
                        BinaryOp::Mul if is_fixed => "`x << 1` doubles, and ",
                        BinaryOp::Div if is_fixed => "`x >> 1` halves, and ",
                        _ => "",
                    };
                    problem.help(format!("{shift}`num.{name}(a, b)` keeps a constant exact")).into()
                }
                (refusal, _) => refusal,
            }
        })
    }

    /// The constant operand, which is the one `at` this position, takes the other's precision and mode.
    fn beside_bigfloat(&mut self, op: BinaryOp, operands: [Expr<'a>; 2], at: usize, span: Span) -> Checked<Expr<'a>> {
        let (mut operands, mut before) = (Vec::from(operands), Vec::new());
        let (constant, other) = (operands.remove(at), self.hold(operands.remove(0), &mut before));
        let exact = constant.constant().and_then(Constant::as_real).expect("it has been given a real type").clone();
        let needs_rounding = exact.ratio().numerator().count_ones() > 1 || exact.ratio().denominator().count_ones() > 1;
        let mut constant = intrinsic::exact_operand(exact, None, constant.span);
        if needs_rounding {
            let like =
                self.runtime_call("roundingConstants", vec![Expr { ty: Ty::BIGFLOAT, ..other.clone() }], span)?;
            constant = Expr::instruction("convert.as", [like, constant], other.ty, span);
        }
        operands.push(other.clone());
        operands.insert(at, constant);
        let result = if is_comparison(op) {
            Expr::instruction(names(op).0, operands, Ty::UNTYPED_BOOL, span)
        } else {
            operands.insert(0, other.clone());
            Expr::instruction(self.workspace.arena.alloc_str(&format!("{}.as", names(op).0)), operands, other.ty, span)
        };
        Ok(result.after(before))
    }

    /// `complex64` arithmetic is done in `complex128` and rounded afterward, as Go does it.
    fn complex_arithmetic(&mut self, function: &'static str, operands: Vec<Expr<'a>>, span: Span) -> Checked<Expr<'a>> {
        let ty = operands[0].ty;
        let widened =
            operands.into_iter().map(|operand| self.convert(operand, Ty::COMPLEX128)).collect::<Checked<_>>()?;
        let result = self.runtime_call(function, widened, span)?;
        self.convert(result, ty)
    }

    /// The result, if both operands are constants.
    fn fold(&mut self, op: BinaryOp, left: &Expr<'a>, right: &Expr<'a>, span: Span) -> Checked<Option<Expr<'a>>> {
        let (Some(a), Some(b)) = (left.constant(), right.constant()) else { return Ok(None) };
        let shape = self.shape(left.ty)?;
        let rounding = shape.is_integer().then(|| match shape.as_number().and_then(NumberType::rounding) {
            Some(Rounding::Stochastic) => Rounding::NearestEven,
            rounding => rounding.unwrap_or(Rounding::TowardZero),
        });
        let exact = match a.apply(op, b, rounding) {
            // What is too large to keep may still be worked out when the program runs.
            Err(Failure::TooLarge) if shape.as_number().is_some_and(|number| number.overflow().is_none()) => {
                return Ok(None);
            }
            result => result.map_err(|failure| constant_problem(failure, span))?,
        };
        if op == BinaryOp::Div && rounding.is_some() && a.apply(op, b, None).is_ok_and(|quotient| quotient != exact) {
            self.truncations.insert(span);
        }
        let ty = if is_comparison(op) { Ty::UNTYPED_BOOL } else { left.ty };
        Ok(Some(Kind::Constant(self.represent(exact, ty, Conversion::Implicit, span)?).at(ty, span)))
    }

    fn shift(&mut self, op: BinaryOp, mut value: Expr<'a>, count: Expr<'a>, span: Span) -> Checked<Expr<'a>> {
        if count.constant().and_then(Constant::as_real).is_some_and(Exact::is_negative) {
            return refuse(count.span, "a shift count cannot be negative");
        }
        let count = if count.ty.is_untyped() { self.assign(count, Ty::UINT)? } else { self.integer(count)? };
        // A whole constant counts as an integer however it was written, and a shifted one may yet get any type.
        let is_whole =
            value.ty.is_untyped() && value.constant().is_some_and(|constant| constant.as_integer().is_some());
        let shape = self.shape(value.ty)?;
        if !(is_whole || shape.is_numeric() && value.ty.is_untyped() && value.constant().is_none()) {
            self.require_defined(op, &value, span)?;
        } else if count.constant().is_some() && is_whole && value.ty != Ty::UNTYPED_RUNE {
            value.ty = Ty::UNTYPED_INTEGER;
        }
        let ty = value.ty;
        let folded = match (shape, value.constant(), count.constant()) {
            (Type::Number(NumberType::Fixed(fixed), _), Some(Constant::Real(real)), Some(Constant::Real(places))) => {
                let scale = if op == BinaryOp::Shl { BinaryOp::Mul } else { BinaryOp::Div };
                let scaled = Exact::Small(1)
                    .apply(BinaryOp::Shl, places, None)
                    .and_then(|factor| real.apply(scale, &factor, None));
                let Ok(scaled) = scaled else { return Ok(Expr::instruction(names(op).0, [value, count], ty, span)) };
                let floor = scaled.fit(NumberType::Fixed(fixed.with_rounding(Rounding::Down)), false).unwrap_or(scaled);
                Some(
                    Kind::Constant(self.represent(Constant::Real(floor), value.ty, Conversion::Implicit, span)?)
                        .at(value.ty, span),
                )
            }
            _ => self.fold(op, &value, &count, span)?,
        };
        Ok(folded.unwrap_or_else(|| Expr::instruction(names(op).0, [value, count], ty, span)))
    }
}
