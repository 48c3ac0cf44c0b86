//! The functions of package `num` that are instructions. They take operands of any types, and keep constants exact,
//! which no signature could say. The rest of the package is in `std/num/`.

use super::builtin::BuiltinCall;
use super::*;
use crate::bytecode::Value;
use crate::num::{FloatType, NumberType, Overflow, Rounding};

pub const ROUNDING_METHODS: [&str; 5] = ["Add", "Sub", "Mul", "Div", "Sqrt"];

/// A set of number types, and its name in messages.
#[derive(Clone, Copy)]
struct Domain(&'static str, fn(NumberType) -> bool);

const REAL: Domain = Domain("a real number", |_| true);
const ROUNDED: Domain = Domain("a number other than a rat", |ty| ty != NumberType::Rat);
const INTEGER: Domain = Domain("an integer", |ty| NumberClass::Integer.includes(ty));
const SIZED: Domain = Domain("a number with a width", |ty| Value::holder(ty).is_some());
const SIZED_INTEGER: Domain = Domain("an integer with a width", |ty| matches!(ty, NumberType::Int(_)));
const WHOLE_BYTES: Domain =
    Domain("an integer of whole bytes", |ty| matches!(ty, NumberType::Int(int) if int.width() % 8 == 0));
const SHIFTABLE: Domain = Domain("an integer or fixed point", |ty| INTEGER.1(ty) || NumberClass::Fixed.includes(ty));

/// Where a result's type comes from.
#[derive(Clone, Copy)]
enum Outcome {
    /// From the brackets, or else the operands. Either way it must lie in this domain.
    Fitted(Domain),
    /// The operands all take one type, which is the result's.
    Alike,
    /// The operands need share none.
    Fixed(Ty),
    /// As the operands', with whether it overflowed.
    Overflowing,
    Saturating,
}

/// A function's name, its mnemonic, its operands, their domain and its result. An operand `x` is a number in the
/// domain, and `n` an integer of any type.
const INSTRUCTIONS: &[(&str, &str, &str, Domain, Outcome)] = {
    use Outcome::*;
    &[
        ("Add", "add", "xx", REAL, Fitted(REAL)),
        ("Sub", "sub", "xx", REAL, Fitted(REAL)),
        ("Mul", "mul", "xx", REAL, Fitted(REAL)),
        ("Div", "div", "xx", REAL, Fitted(REAL)),
        ("Rem", "rem", "xx", REAL, Fitted(REAL)),
        ("FMA", "fma", "xxx", REAL, Fitted(REAL)),
        ("Sqrt", "sqrt", "x", REAL, Fitted(REAL)),
        ("Cmp", "cmp", "xx", REAL, Fixed(Ty::INT)),
        ("AddOv", "add.ov", "xx", SHIFTABLE, Overflowing),
        ("SubOv", "sub.ov", "xx", SHIFTABLE, Overflowing),
        ("MulOv", "mul.ov", "xx", SHIFTABLE, Overflowing),
        ("DivOv", "div.ov", "xx", SHIFTABLE, Overflowing),
        ("ShlOv", "shl.ov", "xn", SHIFTABLE, Overflowing),
        ("AddSat", "add", "xx", REAL, Saturating),
        ("SubSat", "sub", "xx", REAL, Saturating),
        ("MulSat", "mul", "xx", REAL, Saturating),
        ("ShlSat", "shl", "xn", SHIFTABLE, Saturating),
        ("LeadingZeros", "clz", "x", SIZED_INTEGER, Fixed(Ty::INT)),
        ("TrailingZeros", "ctz", "x", INTEGER, Fixed(Ty::INT)),
        ("OnesCount", "popcnt", "x", INTEGER, Fixed(Ty::INT)),
        ("Len", "bitlen", "x", INTEGER, Fixed(Ty::INT)),
        ("Log2", "log2", "x", REAL, Fixed(Ty::INT)),
        ("Reverse", "bitrev", "x", SIZED_INTEGER, Alike),
        ("ReverseBytes", "bswap", "x", WHOLE_BYTES, Alike),
        ("RotateLeft", "rotl", "xn", SIZED_INTEGER, Alike),
        ("Abs", "abs", "x", REAL, Fitted(REAL)),
        ("Floor", "floor", "x", REAL, Fitted(REAL)),
        ("Ceil", "ceil", "x", REAL, Fitted(REAL)),
        ("Trunc", "trunc", "x", REAL, Fitted(REAL)),
        ("Round", "round", "x", REAL, Fitted(REAL)),
        ("RoundToEven", "roundeven", "x", REAL, Fitted(REAL)),
        ("Scalb", "scalb", "xn", REAL, Fitted(REAL)),
        ("NextUp", "nextup", "x", ROUNDED, Alike),
        ("NextDown", "nextdown", "x", ROUNDED, Alike),
        ("Copysign", "copysign", "xx", REAL, Alike),
        ("Remainder", "remainder", "xx", REAL, Fitted(REAL)),
        ("MinNum", "minnum", "xx", REAL, Alike),
        ("MaxNum", "maxnum", "xx", REAL, Alike),
        ("IsNaN", "isnan", "x", REAL, Fixed(Ty::BOOL)),
        ("IsInf", "isinf", "x", REAL, Fixed(Ty::BOOL)),
        ("Signbit", "signbit", "x", REAL, Fixed(Ty::BOOL)),
        ("Mod", "mod", "xx", REAL, Fitted(REAL)),
        ("GCD", "gcd", "xx", INTEGER, Fitted(INTEGER)),
        ("Pow", "pow", "xn", REAL, Fitted(REAL)),
        ("MulMod", "mulmod", "xxx", INTEGER, Fitted(INTEGER)),
        ("PowMod", "powmod", "xnx", INTEGER, Fitted(INTEGER)),
        ("InvMod", "invmod", "xx", INTEGER, Fitted(INTEGER)),
        ("ProbablyPrime", "isprime", "x", INTEGER, Fixed(Ty::BOOL)),
        ("Exp", "exp", "x", REAL, Fitted(ROUNDED)),
        ("Log", "log", "x", REAL, Fitted(ROUNDED)),
        ("Sin", "sin", "x", REAL, Fitted(ROUNDED)),
        ("Cos", "cos", "x", REAL, Fitted(ROUNDED)),
        ("Tan", "tan", "x", REAL, Fitted(ROUNDED)),
        ("Atan", "atan", "x", REAL, Fitted(ROUNDED)),
        ("Tanh", "tanh", "x", REAL, Fitted(ROUNDED)),
    ]
};

const OF_A_TYPE: [&str; 6] = ["Width", "Min", "Max", "Epsilon", "Inf", "NaN"];
const IRREGULAR: [&str; 7] = ["Bits", "FromBits", "Extract", "Insert", "Concat", "Pi", "BigFloat"];

pub fn names() -> impl Iterator<Item = &'static str> {
    INSTRUCTIONS.iter().map(|row| row.0).chain(OF_A_TYPE).chain(IRREGULAR)
}

/// A constant in a type that does not round it: its peer's, which the tiers are quickest with, or else a plain one.
pub fn exact_operand<'a>(value: Exact, peer: Option<(Ty, NumberType)>, span: Span) -> Expr<'a> {
    let ty = match peer {
        Some((ty, number)) if number != NumberType::BigFloat && value.fit(number, false).as_ref() == Some(&value) => ty,
        _ if value.as_i64().is_some() => Ty::INT,
        _ if value.is_integer() => Ty::BIGINT,
        _ => Ty::RAT,
    };
    Kind::Constant(Constant::Real(value)).at(ty, span)
}

fn width_of(number: NumberType) -> i64 {
    crate::bytecode::Type::Number(number).width_bits().unwrap_or(0).into()
}

impl<'a> Checker<'a> {
    pub(super) fn intrinsic(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        match INSTRUCTIONS.iter().find(|row| row.0 == name) {
            Some(&(_, mnemonic, roles, domain, outcome)) => {
                self.instruction_call(mnemonic, roles, domain, outcome, call)
            }
            None if OF_A_TYPE.contains(&name) => self.property_of_type(name, call),
            None => self.irregular(name, call),
        }
    }

    fn number_in(&mut self, domain: Domain, value: &Expr, call: BuiltinCall) -> Checked<NumberType> {
        match self.shape(value.ty)?.as_number() {
            Some(number) if domain.1(number) => Ok(number),
            _ => self.unsuitable(call, domain.0, value),
        }
    }

    /// The one type in brackets.
    fn bracketed(&mut self, domain: Domain, call: BuiltinCall<'a>) -> Checked<(Ty, NumberType)> {
        let [syntax] = call.brackets else {
            return refuse(call.span, format!("`{}` needs one type in brackets", call.name));
        };
        let ty = self.ty(syntax)?;
        match self.shape(ty)?.as_number() {
            Some(number) if domain.1(number) => Ok((ty, number)),
            _ if self.program.types.is_open(ty) => Err(Refusal::Open),
            _ => refuse(syntax.span, format!("`{}` needs {}, not {}", call.name, domain.0, self.spell(ty))),
        }
    }

    fn require_no_brackets(&self, call: BuiltinCall) -> Checked {
        require(call.brackets.is_empty(), call.span, || format!("`{}` has brackets that it does not take", call.name))
    }

    /// An operand in its own type or, if it has none, exact.
    pub(super) fn unrounded(&mut self, value: Expr<'a>, peer: Option<(Ty, NumberType)>) -> Checked<Expr<'a>> {
        match value.constant().and_then(Constant::as_real).filter(|_| value.ty.is_untyped()) {
            Some(exact) => Ok(exact_operand(exact.clone(), peer, value.span)),
            // A shifted constant is as exact as a plain one.
            None if self.program.types[value.ty].is_real() && value.ty.is_untyped() => self.assign(value, Ty::BIGINT),
            None => self.with_default_type(value),
        }
    }

    /// The type that the typed operands share or, if there are none, the default for the constants.
    fn shared_type(&mut self, operands: &[&Expr<'a>], takes_brackets: bool, call: BuiltinCall) -> Checked<Ty> {
        let mut typed = operands.iter().filter(|operand| !operand.ty.is_untyped());
        let Some(first) = typed.next() else {
            let widest = operands.iter().max_by_key(|operand| {
                if let Type::Untyped(kind) = self.program.types[operand.ty] { Some(kind) } else { None }
            });
            let is_large = operands
                .iter()
                .filter_map(|operand| operand.constant()?.as_real())
                .any(|value| value.as_i64().is_none());
            let ty = widest.map_or(Ty::INT, |operand| operand.ty.or_default());
            return Ok(if is_large && self.program.types[ty].is_integer() { Ty::BIGINT } else { ty });
        };
        let Some(other) = typed.find(|other| other.ty != first.ty) else { return Ok(first.ty) };
        let message = format!(
            "the operands of `{}` have mismatched types {} and {}",
            call.name,
            self.spell(first.ty),
            self.spell(other.ty)
        );
        let help = if takes_brackets {
            format!("name the result's type, as in `{}[R](...)`", call.name)
        } else {
            "convert one of them".into()
        };
        Err(call.span.problem(message).help(help).into())
    }

    fn instruction_call(
        &mut self,
        mnemonic: &'a str,
        roles: &str,
        domain: Domain,
        outcome: Outcome,
        call: BuiltinCall<'a>,
    ) -> Checked<Expr<'a>> {
        let (values, span) = (self.values(call)?, call.span);
        if values.len() != roles.len() {
            return Err(call.miscounted(counted(roles.len(), "argument"), values.len()));
        }
        let numbers: Vec<_> =
            values.iter().zip(roles.chars()).filter(|&(_, role)| role == 'x').map(|(value, _)| value).collect();
        let typed = numbers.iter().find(|number| !number.ty.is_untyped()).map(|number| number.ty);
        let ty = match outcome {
            Outcome::Fitted(results) if !call.brackets.is_empty() => self.bracketed(results, call)?.0,
            _ if !call.brackets.is_empty() => return self.require_no_brackets(call).and(Err(Refusal::Reported)),
            Outcome::Fixed(ty) => ty,
            Outcome::Fitted(results) if typed.is_none() && (results.0 == ROUNDED.0 || mnemonic == "sqrt") => {
                Ty::FLOAT64
            }
            _ => self.shared_type(&numbers, matches!(outcome, Outcome::Fitted(_)), call)?,
        };
        let peer = typed.unwrap_or(ty);
        let peer = self.shape(peer)?.as_number().filter(|&number| domain.1(number)).map(|number| (peer, number));
        let mut operands = Vec::new();
        for (value, role) in values.into_iter().zip(roles.chars()) {
            let operand = match (role, outcome) {
                ('n', Outcome::Alike) => self.rotation(value, ty)?,
                (_, Outcome::Alike) if peer.is_some_and(|(_, number)| number == NumberType::BigFloat) => {
                    self.unrounded(value, peer)?
                }
                ('x', Outcome::Fixed(_)) if !domain.1(NumberType::BigInt(Rounding::TowardZero)) => {
                    self.with_default_type(value)?
                }
                ('n', _) => self.unrounded(value, None)?,
                (_, Outcome::Alike) => self.assign(value, ty)?,
                _ if mnemonic.starts_with("shl") => self.assign(value, ty)?,
                _ => self.unrounded(value, peer)?,
            };
            self.number_in(if role == 'n' { INTEGER } else { domain }, &operand, call)?;
            operands.push(operand);
        }
        let number = match outcome {
            Outcome::Fixed(_) => {
                return Ok(Self::constant_length(mnemonic, &operands[0])
                    .unwrap_or_else(|| Expr::instruction(mnemonic, operands, ty, span)));
            }
            Outcome::Fitted(results) => self.number_in(results, &Kind::Zero.at(ty, operands[0].span), call)?,
            _ => self.number_in(domain, &Kind::Zero.at(ty, operands[0].span), call)?,
        };
        if mnemonic.ends_with("mod") {
            self.warn_of_wide_modulus(&operands[operands.len() - 1], (ty, number));
        }
        let pair = self.program.types.tuple(&[ty, Ty::BOOL]);
        Ok(match outcome {
            Outcome::Overflowing if SIZED.1(number) => Expr::instruction(mnemonic, operands, pair, span),
            Outcome::Overflowing => {
                let result = Expr::instruction(mnemonic.trim_end_matches(".ov"), operands, ty, span);
                Kind::Tuple(vec![result, Expr::bool(false, span)]).at(pair, span)
            }
            Outcome::Saturating if SIZED.1(number) => {
                let saturating = self.program.types.number(number.with_overflow(Overflow::Sat));
                let recast =
                    |operand: Expr<'a>| if operand.ty == ty { operand.through("bitcast", saturating) } else { operand };
                let count = operands.pop_if(|_| mnemonic == "shl");
                let operands: Vec<_> = operands.into_iter().map(recast).chain(count).collect();
                Expr::instruction(mnemonic, operands, saturating, span).through("bitcast", ty)
            }
            _ if mnemonic == "invmod" && call.wants_ok => Expr::instruction(mnemonic, operands, pair, span),
            // With nowhere to say that there is no inverse, it panics as a negative power does.
            _ if mnemonic == "invmod" => {
                operands.insert(1, Expr::int(-1, span));
                Expr::instruction("powmod", operands, ty, span)
            }
            // Constants that have no type must not wrap in the one that they get by default.
            Outcome::Fitted(_) if typed.is_none() && call.brackets.is_empty() && SIZED_INTEGER.1(number) => {
                let trapping = self.program.types.number(number.with_overflow(Overflow::Trap));
                Expr::instruction(mnemonic, operands, trapping, span).through("bitcast", ty)
            }
            _ => Expr::instruction(mnemonic, operands, ty, span),
        })
    }

    /// A count that `rotl` can take, which a `bigint` is not.
    fn rotation(&mut self, count: Expr<'a>, ty: Ty) -> Checked<Expr<'a>> {
        let (count, span) = (self.unrounded(count, None)?, Span::NOWHERE);
        Ok(match (self.shape(count.ty)?, self.shape(ty)?) {
            (Type::Number(NumberType::BigInt(_), _), Type::Number(number, _)) => {
                Expr::instruction("mod", [count, Expr::int(width_of(number), span)], Ty::INT, span)
            }
            _ => count,
        })
    }

    /// A residue is never negative, so one that wraps is surely not what was meant.
    fn warn_of_wide_modulus(&mut self, modulus: &Expr, (ty, number): (Ty, NumberType)) {
        let Some(modulus_value) = modulus.constant().and_then(Constant::as_integer) else { return };
        let greatest = Exact::from(crate::num::BigRat::from(modulus_value.ratio().numerator().abs() - 1));
        if INTEGER.1(number) && !greatest.is_negative() && greatest.fit(number, false).is_none() {
            self.warn(modulus.span.problem(format!("{} cannot hold every residue of this modulus", self.spell(ty))));
        }
    }

    /// `Len` and `Log2` of a constant integer are constants, so that they can give a width.
    fn constant_length(mnemonic: &str, operand: &Expr) -> Option<Expr<'a>> {
        let length = operand.constant()?.as_integer()?.ratio().numerator().bit_len() as i64;
        let is_integer = [Ty::INT, Ty::BIGINT].contains(&operand.ty);
        match mnemonic {
            "bitlen" => Some(Expr::int(length, operand.span)),
            "log2" if is_integer && length > 0 => Some(Expr::int(length - 1, operand.span)),
            _ => None,
        }
    }

    /// `z.Add(a, b)` and the like.
    pub(super) fn rounding_method(
        &mut self,
        name: &str,
        receiver: Expr<'a>,
        call: BuiltinCall<'a>,
    ) -> Checked<Expr<'a>> {
        let &(_, mnemonic, roles, ..) = INSTRUCTIONS.iter().find(|row| row.0 == name).expect("each is a function too");
        let mut operands = vec![receiver];
        for value in self.values(call)? {
            let operand = self.unrounded(value, None)?;
            self.number_in(REAL, &operand, call)?;
            operands.push(operand);
        }
        if operands.len() != roles.len() + 1 {
            return Err(call.miscounted(counted(roles.len(), "argument"), operands.len() - 1));
        }
        Ok(Expr::instruction(
            self.workspace.arena.alloc_str(&format!("{mnemonic}.as")),
            operands,
            Ty::BIGFLOAT,
            call.span,
        ))
    }

    fn property_of_type(&mut self, name: &str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let domain = match name {
            "Inf" => Domain("a float that has infinities", |ty| match ty {
                NumberType::Float(float) => float.format().has_infinity(),
                _ => ty == NumberType::BigFloat,
            }),
            "NaN" => Domain(
                "a float that has a NaN",
                |ty| matches!(ty, NumberType::Float(float) if float.format().has_nan()),
            ),
            _ => SIZED,
        };
        let ((ty, number), [], span) = (self.bracketed(domain, call)?, self.exactly(call)?, call.span);
        let value = match (name, number) {
            ("Width", _) => return Ok(Expr { ty: Ty::UNTYPED_INTEGER, ..Expr::int(width_of(number), span) }),
            ("Min" | "Max", _) => Exact::limit(number, name == "Max").expect("the type has a width"),
            ("Epsilon", NumberType::Float(float)) => Exact::power_of_two(1 - i64::from(float.format().precision())),
            ("Epsilon", NumberType::Fixed(fixed)) => Exact::power_of_two(-i64::from(fixed.scale())),
            ("Epsilon", _) => Exact::Small(1),
            _ => {
                let bits = if name == "Inf" { f64::INFINITY } else { f64::NAN }.to_bits();
                let special = Expr::int(bits as i64, span).through("bitcast", Ty::FLOAT64);
                let NumberType::Float(float) = number else { return Ok(special.through("convert", ty)) };
                // The type's own modes might clamp it, trap on it or draw for it.
                let plain = self.program.types.number(NumberType::Float(FloatType::new(float.format())));
                return Ok(special.through("convert", plain).through("bitcast", ty));
            }
        };
        require(value.fit(number, false).as_ref() == Some(&value), span, || {
            format!("{} cannot hold its own epsilon, {}", self.spell(ty), value.brief())
        })?;
        // Only a declaration takes it for a constant, so that elsewhere `Max[T]() + 1` does what T's modes say.
        let value = Kind::Constant(Constant::Real(value)).at(ty, span);
        Ok(if self.scope.iota.is_some() { value } else { value.plain(ty) })
    }

    /// A typed operand in a domain, and its width.
    fn sized(&mut self, value: Expr<'a>, domain: Domain, call: BuiltinCall) -> Checked<(Expr<'a>, i64)> {
        let value = self.with_default_type(value)?;
        let width = width_of(self.number_in(domain, &value, call)?);
        Ok((value, width))
    }

    /// The position of a field of so many bits in a whole of so many.
    fn low_bit(&mut self, low: Expr<'a>, field_bits: i64, whole_bits: i64, span: Span) -> Checked<Expr<'a>> {
        let low = self.word(low)?;
        let start = low.constant().and_then(Constant::as_real).map_or(Some(0), Exact::as_i64);
        let is_inside = start.is_some_and(|start| (0..=whole_bits - field_bits).contains(&start));
        require(is_inside, span, || format!("this field of {field_bits} bits does not lie inside {whole_bits}"))
            .map(|()| low)
    }

    fn irregular(&mut self, name: &str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let span = call.span;
        if !matches!(name, "FromBits" | "Extract" | "Pi") {
            self.require_no_brackets(call)?;
        }
        Ok(match name {
            "Bits" => {
                let [value] = self.exactly(call)?;
                let (value, width) = self.sized(value, SIZED, call)?;
                value.through("bitcast", self.unsigned(width, span)?)
            }
            "FromBits" => {
                let ((ty, number), [bits]) = (self.bracketed(SIZED, call)?, self.exactly(call)?);
                let wanted = self.unsigned(width_of(number), span)?;
                let has_width = matches!(self.shape(bits.ty)?, Type::Number(int @ NumberType::Int(_), _) if width_of(int) == width_of(number));
                if has_width { bits } else { self.assign(bits, wanted)? }.through("bitcast", ty)
            }
            "Extract" => {
                let [written] = call.brackets else {
                    return refuse(span, format!("`{}` needs a width in brackets", call.name));
                };
                let count = self.count(written)?;
                if self.program.types.is_open(count) {
                    return Err(Refusal::Open);
                }
                let ty = self.parse_number_type(&format!("uint[{}]", self.spell(count)), written.span)?;
                let (field_bits, [whole, low]) = (self.shape(ty)?.as_number().map_or(0, width_of), self.exactly(call)?);
                if whole.ty.is_untyped() || matches!(self.shape(whole.ty)?, Type::Number(NumberType::BigInt(_), _)) {
                    let whole = if whole.ty.is_untyped() { self.assign(whole, Ty::BIGINT)? } else { whole };
                    return Ok(self.binary(ast::BinaryOp::Shr, whole, low, span)?.through("convert", ty));
                }
                let (whole, whole_bits) = self.sized(whole, SIZED_INTEGER, call)?;
                Expr::instruction("extract", [whole, self.low_bit(low, field_bits, whole_bits, span)?], ty, span)
            }
            "Insert" => {
                let [whole, field, low] = self.exactly(call)?;
                let ((whole, whole_bits), (field, field_bits)) =
                    (self.sized(whole, SIZED_INTEGER, call)?, self.field(field, call)?);
                let ty = whole.ty;
                Expr::instruction("insert", [whole, field, self.low_bit(low, field_bits, whole_bits, span)?], ty, span)
            }
            "Concat" => {
                let [high, low] = self.exactly(call)?;
                let ((high, high_bits), (low, low_bits)) = (self.field(high, call)?, self.field(low, call)?);
                Expr::instruction("concat", [high, low], self.unsigned(high_bits + low_bits, span)?, span)
            }
            "Pi" if !call.brackets.is_empty() => {
                let ((ty, _), []) = (self.bracketed(ROUNDED, call)?, self.exactly(call)?);
                Expr::instruction("pi", [], ty, span)
            }
            "Pi" => {
                let [precision] = self.exactly(call)?;
                self.zero_with_precision(precision)?.through("pi", Ty::BIGFLOAT)
            }
            _ => {
                let [value, precision] = self.exactly(call)?;
                let (value, mut before) = (self.unrounded(value, None)?, Vec::new());
                self.number_in(REAL, &value, call)?;
                let value = self.share(value, &mut before);
                Expr::instruction("convert.as", [self.zero_with_precision(precision)?, value], Ty::BIGFLOAT, span)
                    .after(before)
            }
        })
    }

    /// A bit field, whose width must come from its type.
    fn field(&mut self, value: Expr<'a>, call: BuiltinCall) -> Checked<(Expr<'a>, i64)> {
        if value.ty.is_untyped() {
            return Err(value
                .span
                .problem("a bit field needs a type, to say how wide it is")
                .help("convert it, as in `u4(5)`")
                .into());
        }
        self.sized(value, SIZED_INTEGER, call)
    }

    fn zero_with_precision(&mut self, bits: Expr<'a>) -> Checked<Expr<'a>> {
        let (span, mode) = (bits.span, Rounding::NearestEven as i64);
        Ok(Expr::instruction("precision", [self.word(bits)?, Expr::int(mode, span)], Ty::BIGFLOAT, span))
    }
}
