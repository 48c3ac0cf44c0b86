//! The values of constants. A number is an exact fraction whatever its type, so equal values are equal here.

use super::limits;
use super::syntax::ast::{BinaryOp, NumberKind};
use crate::bytecode::Value;
use crate::num::*;
use std::borrow::Cow;
use std::cmp::Ordering;
use std::rc::Rc;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    Bool(bool),
    String(Rc<[u8]>),
    Real(Exact),
    /// Its imaginary part is not zero.
    Complex(Rc<[Exact; 2]>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Exact {
    Small(i64),
    /// Not an `i64`.
    Big(Rc<BigRat>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Failure {
    DivisionByZero,
    /// Past the compiler's limit.
    TooLarge,
}

type Result<T> = std::result::Result<T, Failure>;

impl From<NumberError> for Failure {
    fn from(error: NumberError) -> Self {
        if error == NumberError::DivisionByZero { Self::DivisionByZero } else { Self::TooLarge }
    }
}

impl From<BigRat> for Exact {
    fn from(ratio: BigRat) -> Self {
        let small = ratio.numerator().view().to_i64().filter(|_| ratio.is_integer());
        small.map_or_else(|| Self::Big(ratio.into()), Self::Small)
    }
}

impl Exact {
    pub const ZERO: Self = Self::Small(0);

    fn limited(ratio: BigRat) -> Result<Self> {
        let bits = ratio.numerator().bit_len().max(ratio.denominator().bit_len());
        if bits <= limits::CONSTANT_BITS { Ok(ratio.into()) } else { Err(Failure::TooLarge) }
    }

    /// Reads a well-formed literal without an `i`.
    fn parse(text: &str, kind: NumberKind) -> Result<Self> {
        let is_octal = kind == NumberKind::Integer && matches!(text.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..]);
        if let (Ok(small), false) = (text.parse(), is_octal) {
            return Ok(Self::Small(small));
        }
        let text = format!("{}{}", if is_octal { "0o" } else { "" }, text.replace('_', ""));
        // A short text can stand for a number that would take minutes to build.
        let mut estimate = BigFloat::from(1);
        NumberMut::BigFloat(&mut estimate).parse(text.as_bytes(), &mut Context::default())?;
        let magnitude = NumberRef::BigFloat(estimate.view()).log2(&mut Context::default());
        if magnitude.is_some_and(|log2| log2.unsigned_abs() > limits::CONSTANT_BITS)
            || text.len() as u64 > limits::CONSTANT_BITS + 2
        {
            return Err(Failure::TooLarge);
        }
        let mut ratio = BigRat::default();
        NumberMut::Rat(&mut ratio).parse(text.as_bytes(), &mut Context::default())?;
        Self::limited(ratio)
    }

    pub fn ratio(&self) -> Cow<'_, BigRat> {
        match self {
            Self::Small(small) => Cow::Owned((*small).into()),
            Self::Big(ratio) => Cow::Borrowed(ratio),
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Small(small) = *self { Some(small) } else { None }
    }

    pub fn is_integer(&self) -> bool {
        self.as_i64().is_some() || self.ratio().is_integer()
    }

    pub fn is_negative(&self) -> bool {
        *self < Self::ZERO
    }

    pub fn power_of_two(exponent: i64) -> Self {
        BigRat::from(2).pow(exponent).expect("the exponents of a type are modest").into()
    }

    /// With a `rounding`, division is of integers. The bitwise operators and shifts need integers, and a count that
    /// is not negative.
    pub fn apply(&self, op: BinaryOp, other: &Self, rounding: Option<Rounding>) -> Result<Self> {
        let small = self.as_i64().zip(other.as_i64()).and_then(|(a, b)| match op {
            BinaryOp::Add => a.checked_add(b),
            BinaryOp::Sub => a.checked_sub(b),
            BinaryOp::Mul => a.checked_mul(b),
            _ => None,
        });
        if let Some(small) = small {
            return Ok(Self::Small(small));
        }
        let (a, b) = (self.ratio(), other.ratio());
        let (whole_a, whole_b) = (a.numerator(), b.numerator());
        let count = || whole_b.view().to_u64().unwrap_or(u64::MAX).min(limits::CONSTANT_BITS + 1);
        Self::limited(match (op, rounding) {
            (BinaryOp::Add, _) => a.try_add(&b)?,
            (BinaryOp::Sub, _) => a.try_sub(&b)?,
            (BinaryOp::Mul, _) => a.try_mul(&b)?,
            (BinaryOp::Div, None) => a.try_div(&b)?,
            (BinaryOp::Div, Some(rounding)) => whole_a.div_rem(whole_b, rounding)?.0.into(),
            (BinaryOp::Rem, Some(rounding)) => whole_a.div_rem(whole_b, rounding)?.1.into(),
            (BinaryOp::And, _) => (whole_a & whole_b).into(),
            (BinaryOp::Or, _) => (whole_a | whole_b).into(),
            (BinaryOp::Xor, _) => (whole_a ^ whole_b).into(),
            (BinaryOp::AndNot, _) => whole_a.and_not(whole_b).into(),
            (BinaryOp::Shl, _) => whole_a.try_shl(count())?.into(),
            (BinaryOp::Shr, _) => (whole_a >> count()).into(),
            _ => unreachable!("`{}` makes no number", op.symbol()),
        })
    }

    /// The encoding of the nearest value that a type has, by its rounding mode. With no draw, `Stochastic` rounds to
    /// nearest even.
    pub fn encode(&self, ty: NumberType) -> std::result::Result<Value, NumberError> {
        Value::compute(ty, |out| out.convert(NumberRef::Rat(self.ratio().view()), &mut Context::default()))
    }

    /// The value that this has in a type, or `None` if it is out of range and may not be clamped. In a `bigfloat`,
    /// which has no precision of its own, it stays exact.
    pub fn fit(&self, ty: NumberType, clamps: bool) -> Option<Self> {
        let overflow = if clamps { Overflow::Sat } else { Overflow::Trap };
        match (ty, self) {
            (NumberType::Rat | NumberType::BigFloat, _) => Some(self.clone()),
            (NumberType::Int(int), &Self::Small(small))
                if small.unbounded_shr(int.width() - u32::from(int.is_signed())) == -i64::from(small < 0)
                    && (int.is_signed() || small >= 0) =>
            {
                Some(self.clone())
            }
            (NumberType::BigInt(rounding), _) => Some(BigRat::from(self.ratio().round(rounding)).into()),
            _ => Self::decode(&self.encode(ty.with_overflow(overflow)).ok()?, ty),
        }
    }

    /// The greatest or the least value of a type that has a width.
    pub fn limit(ty: NumberType, is_greatest: bool) -> Option<Self> {
        Value::holder(ty)?;
        let beyond = [if is_greatest { f64::INFINITY } else { f64::NEG_INFINITY }.to_bits()];
        let limit = Value::compute(ty.with_overflow(Overflow::Sat), |out| {
            out.convert(NumberRef::Float(&beyond, FloatFormat::F64), &mut Context::default())
        });
        // A format with no sign starts at the value of its zero encoding.
        limit.ok().and_then(|limit| Self::decode(&limit, ty)).or_else(|| Self::decode(&Value::Zero, ty))
    }

    /// `None` for an infinity or a NaN.
    fn decode(value: &Value, ty: NumberType) -> Option<Self> {
        let (limbs, mut ratio) = (value.limbs(ty), BigRat::default());
        let bits = IntRef { limbs: &limbs, signed: Value::holder(ty)?.is_signed() };
        let number = match ty {
            NumberType::Float(float) => NumberRef::Float(&limbs, float.format()),
            NumberType::Fixed(fixed) => NumberRef::Fixed(bits, fixed.scale()),
            _ => NumberRef::Int(bits),
        };
        NumberMut::Rat(&mut ratio).convert(number, &mut Context::default()).ok()?;
        Some(ratio.into())
    }

    /// For a message: exact if that is short.
    pub fn brief(&self) -> String {
        let ratio = self.ratio();
        let (magnitude, bits) = (ratio.numerator().abs(), ratio.numerator().bit_len());
        let is_short = ratio.is_integer() && bits <= 128;
        // The limits of wide integers are near powers of two, and rounded they would look like their neighbours.
        for exponent in [bits.saturating_sub(1), bits].into_iter().filter(|_| ratio.is_integer() && !is_short) {
            if let Some(excess) = (&magnitude - &(&BigInt::ONE << exponent))
                .view()
                .to_i64()
                .filter(|excess| excess.unsigned_abs() < 1 << 32)
            {
                let (sign, excess) = if self.is_negative() { ("-", -excess) } else { ("", excess) };
                return format!(
                    "{sign}2^{exponent}{}",
                    if excess == 0 { String::new() } else { format!("{excess:+}") }
                );
            }
        }
        let style = if is_short { Style::General } else { Style::Significant(17) };
        NumberRef::Rat(ratio.view()).to_text(style).unwrap_or_else(|error| error.to_string())
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_i64().zip(other.as_i64()).map_or_else(|| self.ratio().cmp(&other.ratio()), |(a, b)| a.cmp(&b))
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Constant {
    pub fn int(value: i64) -> Self {
        Self::Real(Exact::Small(value))
    }

    pub fn complex(real: Exact, imaginary: Exact) -> Self {
        if imaginary == Exact::ZERO { Self::Real(real) } else { Self::Complex([real, imaginary].into()) }
    }

    pub fn parse_number(kind: NumberKind, text: &str) -> Result<Self> {
        let number = Exact::parse(text.trim_end_matches('i'), kind)?;
        Ok(if kind == NumberKind::Imaginary { Self::complex(Exact::ZERO, number) } else { Self::Real(number) })
    }

    pub fn as_real(&self) -> Option<&Exact> {
        if let Self::Real(real) = self { Some(real) } else { None }
    }

    pub fn as_integer(&self) -> Option<&Exact> {
        self.as_real().filter(|real| real.is_integer())
    }

    /// The real and imaginary parts of a number.
    pub fn parts(&self) -> Option<[Exact; 2]> {
        match self {
            Self::Real(real) => Some([real.clone(), Exact::ZERO]),
            Self::Complex(parts) => Some((**parts).clone()),
            Self::Bool(_) | Self::String(_) => None,
        }
    }

    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Real(a), Self::Real(b)) => Some(a.cmp(b)),
            (Self::String(a), Self::String(b)) => Some(a.cmp(b)),
            _ => None,
        }
    }

    /// An operator that the operands' type has. See [`Exact::apply`].
    pub fn apply(&self, op: BinaryOp, other: &Self, rounding: Option<Rounding>) -> Result<Self> {
        let is = |test: fn(Ordering) -> bool| Self::Bool(self.order(other).is_some_and(test));
        Ok(match (op, self, other) {
            (BinaryOp::Eq, ..) => Self::Bool(self == other),
            (BinaryOp::Ne, ..) => Self::Bool(self != other),
            (BinaryOp::Lt, ..) => is(Ordering::is_lt),
            (BinaryOp::Le, ..) => is(Ordering::is_le),
            (BinaryOp::Gt, ..) => is(Ordering::is_gt),
            (BinaryOp::Ge, ..) => is(Ordering::is_ge),
            (_, &Self::Bool(a), &Self::Bool(b)) => Self::Bool(if op == BinaryOp::LogicalAnd { a && b } else { a || b }),
            (_, Self::String(a), Self::String(b)) if a.len() + b.len() > limits::STRING_BYTES => {
                return Err(Failure::TooLarge);
            }
            (_, Self::String(a), Self::String(b)) => Self::String([&**a, b].concat().into()),
            (_, Self::Real(a), Self::Real(b)) => Self::Real(a.apply(op, b, rounding)?),
            _ => {
                let [a, b] = [self, other].map(|it| it.parts().expect("the operands have one type"));
                complex_arithmetic(op, a, b)?
            }
        })
    }

    pub fn brief(&self) -> String {
        match self {
            Self::Bool(truth) => truth.to_string(),
            Self::String(bytes) => format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(40)])),
            Self::Real(real) => real.brief(),
            Self::Complex(parts) => format!("({} + {}i)", parts[0].brief(), parts[1].brief()),
        }
    }
}

fn complex_arithmetic(op: BinaryOp, [a, b]: [Exact; 2], [c, d]: [Exact; 2]) -> Result<Constant> {
    use BinaryOp::{Add, Div, Mul, Sub};
    let products = |w: &Exact, x, op, y: &Exact, z| w.apply(Mul, x, None)?.apply(op, &y.apply(Mul, z, None)?, None);
    Ok(match op {
        Mul => Constant::complex(products(&a, &c, Sub, &b, &d)?, products(&a, &d, Add, &b, &c)?),
        Div => {
            let (norm, real, imaginary) =
                (products(&c, &c, Add, &d, &d)?, products(&a, &c, Add, &b, &d)?, products(&b, &c, Sub, &a, &d)?);
            Constant::complex(real.apply(Div, &norm, None)?, imaginary.apply(Div, &norm, None)?)
        }
        _ => Constant::complex(a.apply(op, &c, None)?, b.apply(op, &d, None)?),
    })
}
