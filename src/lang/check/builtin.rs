//! Go's built-in functions.

use super::call::Effect;
use super::expression::{Meaning, Operand, constant_length};
use super::*;
use ast::BinaryOp;

pub const NAMES: [&str; 18] = [
    "append", "cap", "clear", "close", "complex", "copy", "delete", "imag", "len", "make", "max", "min", "new",
    "panic", "print", "println", "real", "recover",
];

/// Up to this many elements are appended one at a time, if there is room, with no slice to carry them.
const MAX_APPENDS: usize = 8;

/// A function that the checker knows by name, since no signature could describe it.
#[derive(Clone)]
pub enum Builtin<'a> {
    Go(&'a str),
    Num(&'a str),
    Meta(&'a str),
    /// A method of `bigfloat` that rounds to its receiver's precision.
    Rounding(&'a str, Box<Expr<'a>>),
}

#[derive(Clone, Copy)]
pub struct BuiltinCall<'a> {
    /// As it was written.
    pub name: &'a str,
    pub brackets: &'a [ast::Expr<'a>],
    pub arguments: &'a [ast::Expr<'a>],
    pub is_spread: bool,
    pub wants_ok: bool,
    pub span: Span,
}

impl BuiltinCall<'_> {
    pub fn miscounted(self, wanted: impl std::fmt::Display, found: usize) -> Refusal {
        self.span.problem(format!("`{}` takes {wanted}, not {found}", self.name)).into()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn builtin(&mut self, builtin: Builtin<'a>, call: BuiltinCall<'a>) -> Checked<(Expr<'a>, Effect)> {
        require(!call.is_spread || matches!(builtin, Builtin::Go("append")), call.span, || {
            format!("`{}` takes no `...`", call.name)
        })?;
        let (value, effect) = match builtin {
            Builtin::Go("panic") => (self.panic(call)?, Effect::NeverReturns),
            Builtin::Go(name @ ("clear" | "close" | "copy" | "delete" | "print" | "println" | "recover")) => {
                (self.action(name, call)?, Effect::Some)
            }
            Builtin::Go(name) => (self.pure_builtin(name, call)?, Effect::None),
            Builtin::Num(name) => (self.intrinsic(name, call)?, Effect::None),
            Builtin::Rounding(name, receiver) => (self.rounding_method(name, *receiver, call)?, Effect::None),
            Builtin::Meta(name) => (self.meta(name, call)?, Effect::Some),
        };
        self.scope.function().call_count += u32::from(value.constant().is_none());
        Ok((Expr { span: call.span, ..value }, effect))
    }

    pub(super) fn values(&mut self, call: BuiltinCall<'a>) -> Checked<Vec<Expr<'a>>> {
        self.operands(call.arguments)?.into_iter().map(|operand| self.value(operand)).collect()
    }

    pub(super) fn exactly<const N: usize>(&mut self, call: BuiltinCall<'a>) -> Checked<[Expr<'a>; N]> {
        self.values(call)?.try_into().map_err(|values: Vec<_>| call.miscounted(counted(N, "argument"), values.len()))
    }

    pub(super) fn unsuitable<T>(&self, call: BuiltinCall, wanted: &str, found: &Expr) -> Checked<T> {
        refuse(found.span, format!("`{}` needs {wanted}, not {}", call.name, self.describe(found)))
    }

    fn pure_builtin(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        match name {
            "append" => self.append(call),
            "len" | "cap" => self.measure_of(name, call),
            "make" => self.make(call),
            "new" => self.new_value(call),
            "min" | "max" => self.extreme(name, call),
            "complex" => self.complex(call),
            _ => {
                let ([value], part) = (self.exactly(call)?, usize::from(name == "imag"));
                match (value.constant().and_then(Constant::parts), self.shape(value.ty)?) {
                    (Some(parts), Type::Complex(ty)) => {
                        Ok(Kind::Constant(Constant::Real(parts[part].clone())).at(ty, call.span))
                    }
                    (Some(parts), Type::Untyped(_)) => {
                        Ok(Kind::Constant(Constant::Real(parts[part].clone())).at(Ty::UNTYPED_FLOAT, call.span))
                    }
                    _ => self.complex_part(value, part as u32),
                }
            }
        }
    }

    fn action(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let span = call.span;
        match name {
            "clear" => {
                let [value] = self.exactly(call)?;
                match self.shape(value.ty)? {
                    Type::Map(..) | Type::Slice(_) => Ok(value.through("clear", Ty::NOTHING)),
                    _ => self.unsuitable(call, "a map or a slice", &value),
                }
            }
            "close" => refuse(span, "channels are not supported yet"),
            "copy" => {
                let [to, from] = self.exactly(call)?;
                let from = self.with_default_type(from)?;
                match (self.shape(to.ty)?, self.shape(from.ty)?) {
                    (Type::Slice(a), Type::Slice(b)) if a == b => {}
                    (Type::Slice(element), Type::String) if element == Ty::BYTE => {}
                    (Type::Slice(element), _) => {
                        return self.unsuitable(call, &format!("a slice of {}", self.spell(element)), &from);
                    }
                    _ => return self.unsuitable(call, "a slice", &to),
                }
                Ok(Expr::instruction("copy", [to, from], Ty::INT, span))
            }
            "delete" => {
                let [map, key] = self.exactly(call)?;
                let Type::Map(key_type, _) = self.shape(map.ty)? else { return self.unsuitable(call, "a map", &map) };
                Ok(Expr::instruction("delete", [map, self.assign(key, key_type)?], Ty::NOTHING, span))
            }
            "recover" => {
                let ([], offer) = (self.exactly(call)?, self.offered_panic(span)?);
                self.runtime_call("stop", vec![offer], span)
            }
            _ => self.print(name, call),
        }
    }

    fn panic(&mut self, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let [value] = self.exactly(call)?;
        let value = if value.ty == Ty::NIL { self.assign(value, Ty::ANY)? } else { value };
        // A string is its own message, so the program needs no code to describe it.
        self.runtime_call(
            if value.ty.or_default() == Ty::STRING { "throwString" } else { "throw" },
            vec![value],
            call.span,
        )
    }

    /// It is a call of a function made for the purpose, so that it can be deferred like any other.
    fn print(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let values =
            self.values(call)?.into_iter().map(|value| self.with_default_type(value)).collect::<Checked<Vec<_>>>()?;
        for value in &values {
            if let Type::Struct(_) | Type::Array(..) = self.shape(value.ty)? {
                let problem = value.span.problem(format!("`{name}` cannot print {}", self.describe(value)));
                return Err(problem.help("`fmt.Println` can").into());
            }
        }
        let (types, span): (Vec<_>, _) = (values.iter().map(|value| value.ty).collect(), Span::NOWHERE);
        let function = self.glue(name.into(), &types, |this, values| {
            let (mut steps, count) = (Vec::new(), values.len());
            let line = this.hold(Expr::string("", span), &mut steps);
            let mut add = |piece| {
                steps.push(Statement::assign(
                    line.clone(),
                    Expr::instruction("cat", [line.clone(), piece], Ty::STRING, span),
                ))
            };
            for (index, value) in values.into_iter().enumerate() {
                add(this.runtime_call("show", vec![value], span)?);
                if name == "println" && index + 1 < count {
                    add(Expr::string(" ", span));
                }
            }
            if name == "println" {
                add(Expr::string("\n", span));
            }
            Ok(line.through("eprint", Ty::NOTHING).after(steps))
        })?;
        self.scope.references.push(initialization::Reference::Function(function));
        Ok(Kind::Call(function, values).at(Ty::NOTHING, call.span))
    }

    fn append(&mut self, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let mut operands = self.operands(call.arguments)?.into_iter();
        let slice = self.value(operands.next().ok_or_else(|| call.miscounted("at least 1 argument", 0))?)?;
        let (ty, span) = (slice.ty, call.span);
        let Type::Slice(element) = self.shape(ty)? else { return self.unsuitable(call, "a slice", &slice) };
        if call.is_spread {
            let ([_, _], Some(rest)) = (call.arguments, operands.next()) else {
                return Err(call.miscounted("2 arguments with `...`", call.arguments.len()));
            };
            let rest = self.value(rest)?;
            let is_text = element == Ty::BYTE && self.shape(rest.ty)?.is_string();
            let wanted = if is_text { rest.ty.or_default() } else { self.program.types.add(Type::Slice(element)) };
            return Ok(Expr::instruction("cat", [slice, self.assign(rest, wanted)?], ty, span));
        }
        let elements = operands.map(|operand| self.operand_as(operand, Some(element))).collect::<Checked<Vec<_>>>()?;
        let one_by_one = |slice, elements: Vec<_>| {
            elements.into_iter().fold(slice, |slice, it| Expr::instruction("append", [slice, it], ty, span))
        };
        let at_once = |slice, elements| Expr::instruction("cat", [slice, Expr::list(elements, ty, span)], ty, span);
        Ok(match elements.len() {
            0 => slice.plain(ty),
            1 => one_by_one(slice, elements),
            // If they do not all fit, none may be written to the old array.
            count @ ..=MAX_APPENDS => {
                let (mut before, all) = (Vec::new(), self.tuple([slice].into_iter().chain(elements).collect()));
                let mut elements = self.hold_all(all, &mut before);
                let slice = elements.remove(0);
                let room = Expr::instruction(
                    "sub",
                    ["cap", "len"].map(|it| slice.clone().through(it, Ty::INT)),
                    Ty::INT,
                    span,
                );
                let fits = Expr::instruction("ge", [room, Expr::int(count as i64, span)], Ty::BOOL, span);
                let [yes, no] = [one_by_one(slice.clone(), elements.clone()), at_once(slice.clone(), elements)]
                    .map(|it| vec![Statement::assign(slice.clone(), it)]);
                before.push(Statement::If(fits, yes, no));
                slice.after(before)
            }
            _ => at_once(slice, elements),
        })
    }

    fn measure_of(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let calls = self.scope.function().call_count;
        let [value] = self.exactly(call)?;
        if let Some(length) = self.array_length(value.ty)? {
            let length = Expr::int(length as i64, call.span);
            return Ok(if self.scope.function().call_count == calls {
                length
            } else {
                length.after(vec![Statement::Evaluate(value)])
            });
        }
        match (self.shape(value.ty)?, name, constant_length(&value)) {
            (_, "len", Some(length)) => Ok(Expr::int(length as i64, call.span)),
            (Type::Slice(_), ..) | (Type::String | Type::Map(..), "len", _) => Ok(value.through(name, Ty::INT)),
            _ if self.program.types.is_open(value.ty) => Err(Refusal::Open),
            (_, "len", _) => self.unsuitable(call, "a string, an array, a slice or a map", &value),
            _ => self.unsuitable(call, "an array or a slice", &value),
        }
    }

    /// The length of an array, or of the array that a pointer points to.
    pub(super) fn array_length(&mut self, ty: Ty) -> Checked<Option<u64>> {
        let array = if let Type::Pointer(target) = self.shape(ty)? { target } else { ty };
        Ok(if let Type::Array(_, length) = self.shape(array)? { Some(length) } else { None })
    }

    fn make(&mut self, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let (written, sizes) = call.arguments.split_first().ok_or_else(|| call.miscounted("at least 1 argument", 0))?;
        let ty = self.ty(written)?;
        let mut sizes = sizes.iter().map(|size| self.index(size, None)).collect::<Checked<Vec<_>>>()?;
        match (self.shape(ty)?, &sizes[..]) {
            (Type::Map(..), []) => sizes.push(Expr::int(0, call.span)),
            (Type::Map(..) | Type::Slice(_), [_]) => {}
            (Type::Slice(_), [length, capacity]) => {
                let order =
                    length.constant().zip(capacity.constant()).and_then(|(length, capacity)| length.order(capacity));
                require(!order.is_some_and(|order| order.is_gt()), length.span, || {
                    "the length is greater than the capacity".into()
                })?;
            }
            (Type::Map(..), _) => return Err(call.miscounted("1 or 2 arguments for a map", call.arguments.len())),
            (Type::Slice(_), _) => return Err(call.miscounted("2 or 3 arguments for a slice", call.arguments.len())),
            _ => return refuse(written.span, format!("`make` needs a slice or a map, not {}", self.spell(ty))),
        }
        Ok(Expr::instruction("make", sizes, ty, call.span))
    }

    fn new_value(&mut self, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let [argument] = call.arguments else { return Err(call.miscounted("1 argument", call.arguments.len())) };
        let value = match self.meaning(argument)? {
            Meaning::Type(ty) => self.require_value_type(ty, argument.span).map(|()| Kind::Zero.at(ty, call.span))?,
            meaning => {
                self.as_operand(meaning, argument.span).and_then(|operand: Operand| self.operand_as(operand, None))?
            }
        };
        let pointer = self.pointer_to(value.ty);
        Ok(value.within(Kind::Allocate, pointer))
    }

    fn extreme(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let values = self.values(call)?;
        let kind = |value: &&Expr| {
            if let Type::Untyped(kind) = self.program.types[value.ty] { (false, kind) } else { (true, Untyped::Nil) }
        };
        let leader = values.iter().rev().max_by_key(kind).ok_or_else(|| call.miscounted("at least 1 argument", 0))?;
        let are_constants = values.iter().all(|value| value.constant().is_some());
        let (ty, shape) = (if are_constants { leader.ty } else { leader.ty.or_default() }, self.shape(leader.ty)?);
        if !shape.is_real() && !shape.is_string() {
            return self.unsuitable(call, "real numbers or strings", leader);
        }
        if shape.as_number() == Some(crate::num::NumberType::BigFloat) {
            return self.extreme_bigfloat(name, values, ty, call.span);
        }
        let mut typed = Vec::new();
        for value in values {
            let stays_untyped = ty.is_untyped() && self.program.types[value.ty].is_real() && shape.is_real();
            typed.push(if stays_untyped { Expr { ty, ..value } } else { self.assign(value, ty)? });
        }
        if typed.iter().all(|value| value.constant().is_some()) {
            let order = |a: &Expr, b: &Expr| {
                a.constant().zip(b.constant()).and_then(|(a, b)| a.order(b)).expect("they are ordered")
            };
            let chosen = if name == "min" { typed.into_iter().min_by(order) } else { typed.into_iter().max_by(order) };
            return Ok(chosen.expect("there is one"));
        }
        let (mut before, all) = (Vec::new(), self.tuple(typed));
        let mut rest = self.hold_all(all, &mut before);
        let best = rest.remove(0);
        for value in rest {
            before.push(if shape.is_string() {
                let op = if name == "min" { BinaryOp::Lt } else { BinaryOp::Gt };
                Statement::when(
                    self.binary(op, value.clone(), best.clone(), call.span)?,
                    Statement::assign(best.clone(), value),
                )
            } else {
                Statement::assign(best.clone(), Expr::instruction(name, [best.clone(), value], ty, call.span))
            });
        }
        Ok(best.after(before))
    }

    /// A constant stays exact, so that it brings no precision of its own.
    fn extreme_bigfloat(&mut self, name: &'a str, values: Vec<Expr<'a>>, ty: Ty, span: Span) -> Checked<Expr<'a>> {
        let (constants, typed): (Vec<_>, Vec<_>) = values
            .into_iter()
            .partition(|it| it.ty.is_untyped() && it.constant().and_then(Constant::as_real).is_some());
        let (mut typed, mut before) = (self.each(typed, |this, value| this.assign(value, ty))?, Vec::new());
        typed.extend(self.each(constants, |this, constant| this.unrounded(constant, None))?);
        let best = self.hold(typed.remove(0), &mut before);
        before.extend(
            typed
                .into_iter()
                .map(|it| Statement::assign(best.clone(), Expr::instruction(name, [best.clone(), it], ty, span))),
        );
        Ok(best.after(before))
    }

    fn complex(&mut self, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let [real, imaginary] = self.exactly(call)?;
        let both = |a: &Expr, b: &Expr| {
            Some(Constant::complex(a.constant()?.as_real()?.clone(), b.constant()?.as_real()?.clone()))
        };
        let typed = [&real, &imaginary].into_iter().find(|part| !part.ty.is_untyped());
        let (part, ty) = match (typed, both(&real, &imaginary)) {
            (None, Some(constant)) => return Ok(Kind::Constant(constant).at(Ty::UNTYPED_COMPLEX, call.span)),
            (None, None) => (Ty::FLOAT64, Ty::COMPLEX128),
            (Some(typed), _) => match self.underlying(typed.ty)? {
                part if part == Ty::FLOAT32 => (typed.ty, Ty::COMPLEX64),
                part if part == Ty::FLOAT64 => (typed.ty, Ty::COMPLEX128),
                _ => return self.unsuitable(call, "a float32 or a float64", typed),
            },
        };
        let (real, imaginary) = (self.assign(real, part)?, self.assign(imaginary, part)?);
        Ok(both(&real, &imaginary).map_or_else(
            || Expr::list(vec![real, imaginary], ty, call.span),
            |it| Kind::Constant(it).at(ty, call.span),
        ))
    }
}
