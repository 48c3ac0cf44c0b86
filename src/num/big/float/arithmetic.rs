//! Arithmetic on [`BigFloat`]s. All of it is the one rule; this only chooses the precision and the mode.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use super::BigFloat;
use crate::num::big::operators::partial_order_from_total;
use crate::num::{
    BigInt, Context, Elementary, FloatFormat, FloatType, NumberError, NumberMut, NumberRef, Rounding, Style,
};

type Outcome = Result<BigFloat, NumberError>;

/// These round the exact result once to the precision and mode of `self`, and leave `self` as it is. Their operands may
/// have any types. What would be a NaN is [`NumberError::Invalid`].
///
/// ```
/// use apvm::num::{BigFloat, BigInt, Elementary, Rounding};
///
/// let z = BigFloat::new(100, Rounding::NearestEven)?;
/// let root = z.square_root(&BigInt::from(2))?;
/// assert_eq!(format!("{root:.25}"), "1.4142135623730950488016887");
/// assert_eq!(format!("{:.25}", z.apply(Elementary::Atan, &BigInt::from(1))? * 4), format!("{:.25}", z.pi()?));
/// # Ok::<(), apvm::num::NumberError>(())
/// ```
impl BigFloat {
    /// The precision where nothing gives one.
    pub const DEFAULT_PRECISION: u32 = 256;

    /// +0, with a precision from 1 to [`MAX_PRECISION`](crate::num::MAX_PRECISION) and a mode.
    pub fn new(precision: u32, rounding: Rounding) -> Outcome {
        let mut zero = Self::default();
        zero.reset(precision, rounding).map(|()| zero)
    }

    /// `value`.
    pub fn convert<'a>(&self, value: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.convert(value.into(), cx))
    }

    /// `a + b`.
    pub fn sum<'a>(&self, a: impl Into<NumberRef<'a>>, b: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.add(a.into(), b.into(), cx))
    }

    /// `a - b`.
    pub fn difference<'a>(&self, a: impl Into<NumberRef<'a>>, b: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.sub(a.into(), b.into(), cx))
    }

    /// `a * b`.
    pub fn product<'a>(&self, a: impl Into<NumberRef<'a>>, b: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.mul(a.into(), b.into(), cx))
    }

    /// `a / b`.
    pub fn quotient<'a>(&self, a: impl Into<NumberRef<'a>>, b: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.div(a.into(), b.into(), cx))
    }

    /// The square root of `a`.
    pub fn square_root<'a>(&self, a: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.sqrt(a.into(), cx))
    }

    /// `function(a)`.
    pub fn apply<'a>(&self, function: Elementary, a: impl Into<NumberRef<'a>>) -> Outcome {
        self.compute(|out, cx| out.elementary(function, a.into(), cx))
    }

    /// π.
    pub fn pi(&self) -> Outcome {
        self.compute(|out, cx| out.pi(cx))
    }

    /// What `text` stands for, in any form that [`NumberMut::parse`] reads.
    pub fn parse(&self, text: &str) -> Outcome {
        self.compute(|out, cx| out.parse(text.as_bytes(), cx))
    }

    /// Whatever `operation` writes, for the rest of what [`NumberMut`] can do.
    pub fn compute(&self, operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>) -> Outcome {
        let mut result = Self::new(self.working_precision(), self.rounding)?;
        operation(NumberMut::BigFloat(&mut result), &mut Context::default()).map(|()| result)
    }

    pub(in crate::num) fn working_precision(&self) -> u32 {
        if self.precision == 0 { Self::DEFAULT_PRECISION } else { self.precision }
    }
}

/// These take their precision and mode from their operands.
impl BigFloat {
    /// The precision and mode of a result: the greatest precision among the operands that are big floats, and the mode
    /// of the first. Where they give none it is the default, or as much as a lone operand needs to be exact.
    pub fn precision_for(operands: &[NumberRef]) -> (u32, Rounding) {
        let floats = operands
            .iter()
            .filter_map(|operand| if let NumberRef::BigFloat(float) = operand { Some(float) } else { None });
        let exact_bits = match *operands {
            [NumberRef::Int(int) | NumberRef::Fixed(int, _)] => int.bit_len(),
            [NumberRef::BigInt(int)] => int.bit_len() as u32,
            // Two doubles can lie as far apart as the format's range is wide.
            [NumberRef::Float(_, format)] if format.is_pair() => {
                (f64::MAX_EXP - f64::MIN_EXP) as u32 + f64::MANTISSA_DIGITS
            }
            [NumberRef::Float(_, format)] => format.precision(),
            _ => 0,
        };
        let given = floats.clone().map(|float| float.precision).max().filter(|&precision| precision > 0);
        let rounding = floats.map(|float| float.rounding).next();
        (given.unwrap_or(exact_bits.max(Self::DEFAULT_PRECISION)), rounding.unwrap_or(Rounding::NearestEven))
    }

    fn zero_for(operands: &[NumberRef]) -> Outcome {
        let (precision, rounding) = Self::precision_for(operands);
        Self::new(precision, rounding)
    }

    /// Any number: exactly, unless it is a fraction.
    pub fn from_number<'a>(value: impl Into<NumberRef<'a>>) -> Outcome {
        let value = value.into();
        Self::zero_for(&[value])?.convert(value)
    }

    /// The value, rounded by its own mode to another precision.
    pub fn with_precision(&self, precision: u32) -> Outcome {
        Self::new(precision, self.rounding)?.convert(self)
    }

    /// The same value and precision, with another mode.
    pub fn with_rounding(&self, rounding: Rounding) -> Self {
        Self { rounding, accuracy: Ordering::Equal, ..self.clone() }
    }

    /// `self + other`, which fails for infinities of opposite signs.
    pub fn try_add<'a>(&'a self, other: impl Into<NumberRef<'a>>) -> Outcome {
        self.combine(other.into(), |z, a, b| z.sum(a, b))
    }

    /// `self - other`, which fails for infinities of one sign.
    pub fn try_sub<'a>(&'a self, other: impl Into<NumberRef<'a>>) -> Outcome {
        self.combine(other.into(), |z, a, b| z.difference(a, b))
    }

    /// `self * other`, which fails for a zero and an infinity.
    pub fn try_mul<'a>(&'a self, other: impl Into<NumberRef<'a>>) -> Outcome {
        self.combine(other.into(), |z, a, b| z.product(a, b))
    }

    /// `self / other`, which fails for two zeros or two infinities.
    pub fn try_div<'a>(&'a self, other: impl Into<NumberRef<'a>>) -> Outcome {
        self.combine(other.into(), |z, a, b| z.quotient(a, b))
    }

    fn combine<'a>(
        &'a self,
        other: NumberRef<'a>,
        operation: fn(&Self, NumberRef<'a>, NumberRef<'a>) -> Outcome,
    ) -> Outcome {
        operation(&Self::zero_for(&[self.into(), other])?, self.into(), other)
    }

    /// The square root, which fails for a negative number.
    pub fn sqrt(&self) -> Outcome {
        self.square_root(self)
    }

    /// Changes the sign, of a zero too.
    pub fn negate(&mut self) {
        (self.negative, self.accuracy) = (!self.negative, Ordering::Equal);
    }

    /// The magnitude.
    pub fn abs(&self) -> Self {
        Self { negative: false, accuracy: Ordering::Equal, ..self.clone() }
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        let mut bits = [0];
        let converted = NumberMut::Float(&mut bits, FloatType::F64).convert(self.into(), &mut Context::default());
        converted.expect("an f64 takes any value");
        f64::from_bits(bits[0])
    }
}

/// By value, whatever the precisions. The two zeros are equal.
impl Ord for BigFloat {
    fn cmp(&self, other: &Self) -> Ordering {
        NumberRef::from(self).compare(other.into(), &mut Context::default()).expect("a big float is never a NaN")
    }
}

partial_order_from_total!(BigFloat);

impl PartialEq for BigFloat {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for BigFloat {}

impl Hash for BigFloat {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let has_sign = self.negative && !NumberRef::from(self).is_zero();
        (has_sign, self.infinite, &self.significand, self.exponent).hash(state);
    }
}

/// At the default precision.
impl From<i64> for BigFloat {
    fn from(value: i64) -> Self {
        Self::from_number(&BigInt::from(value)).expect("the default precision holds a word")
    }
}

/// At the default precision. A NaN is an error.
impl TryFrom<f64> for BigFloat {
    type Error = NumberError;

    fn try_from(value: f64) -> Outcome {
        Self::from_number(NumberRef::Float(&[value.to_bits()], FloatFormat::F64))
    }
}

/// At the default precision.
impl FromStr for BigFloat {
    type Err = NumberError;

    fn from_str(text: &str) -> Outcome {
        Self::default().parse(text)
    }
}

/// The fewest digits that identify it, or with a precision, that many after the point.
impl fmt::Display for BigFloat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        NumberRef::from(self).format(f, Style::Plain)
    }
}

/// With a precision, an exponent and that many digits after the point.
impl fmt::LowerExp for BigFloat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        NumberRef::from(self).format(f, Style::Scientific)
    }
}
