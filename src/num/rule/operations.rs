//! Arithmetic operations, and the route that each takes: straight to the arithmetic of one type where all operands share it,
//! on words where they fit, and otherwise on limbs. Every route gives the same result.

use super::dyadic::Dyadic;
use super::fit::HUGE_EXPONENT;
use super::magnitude::Word;
use super::operand::{Special, Value};
use super::words::{on_word, try_on_words};
use super::{Context, NumberMut, NumberRef, double_double};
use crate::num::modes::Rounder;
use crate::num::{BigInt, Flags, FloatFormat, NumberError, Rounding};

/// The four operations that share their routes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Basic {
    Add,
    Sub,
    Mul,
    Div,
}

/// Arithmetic. The operands may have any types.
impl NumberMut<'_> {
    /// `a + b`.
    pub fn add(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.basic(Basic::Add, a, b, cx)
    }

    /// `a - b`.
    pub fn sub(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.basic(Basic::Sub, a, b, cx)
    }

    /// `a * b`.
    pub fn mul(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.basic(Basic::Mul, a, b, cx)
    }

    /// `a / b`. A zero divisor is an error unless some type here is a `Float` or a `BigFloat`.
    pub fn div(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.basic(Basic::Div, a, b, cx)
    }

    /// `a * b + c`.
    pub fn fma(mut self, a: NumberRef, b: NumberRef, c: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        let rounding = self.rounding();
        try_on_words!(self, cx, [a, b, c] of &[a, b, c] => a.fused(b, c, rounding));
        self.on_limbs([a, b, c], cx, |out, [a, b, c], _| a.product(b).sum(c, |product, c| product.sum(c, out)))
    }

    /// The square root. A negative operand is an error unless some type here is a `Float` or a `BigFloat`.
    pub fn sqrt(mut self, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        if let (false, Self::Int(out, ty), NumberRef::Int(a)) = (self.is_random(cx), &mut self, a) {
            return trap_if(ty.sqrt(out, a, &mut cx.scratch)?);
        }
        try_on_words!(self, cx, [a] of &[a] => a.root());
        if !self.involves_floats(&[a]) && a.is_sign_negative() {
            return Err(NumberError::NegativeRoot);
        }
        self.on_limbs([a], cx, |out, [a], _| a.root(out))
    }

    /// `a - b * q`. The quotient `q` is rounded by the mode of an `Int` or `BigInt` destination, and otherwise
    /// truncated, as by C's `fmod`.
    pub fn rem(mut self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        if let (false, Self::Int(out, ty), NumberRef::Int(a), NumberRef::Int(b)) = (self.is_random(cx), &mut self, a, b)
        {
            return trap_if(ty.rem(out, a, b, &mut cx.scratch)?);
        }
        let rounding =
            if matches!(self, Self::Int(..) | Self::BigInt(..)) { self.rounding() } else { Rounding::TowardZero };
        self.remainder_by(a, b, rounding, false, cx)
    }

    /// `a - b * q`, with the quotient `q` rounded to nearest even: IEEE 754's remainder.
    pub fn remainder(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.remainder_by(a, b, Rounding::NearestEven, false, cx)
    }

    /// The remainder that is never negative.
    pub fn modulo(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.remainder_by(a, b, if b.is_sign_negative() { Rounding::Up } else { Rounding::Down }, true, cx)
    }

    /// `a * 2^count`.
    pub fn scalb(mut self, a: NumberRef, count: i64, cx: &mut Context) -> Result<(), NumberError> {
        let count = count.clamp(-HUGE_EXPONENT, HUGE_EXPONENT);
        try_on_words!(self, cx, [a] of &[a] => Some(Dyadic { exponent: a.exponent + count, ..a }));
        self.on_limbs([a], cx, |_, [a], _| Ok(a.map(|ratio| ratio.scaled(count))))
    }

    /// `a` rounded to an integer in the given direction, and then fitted. A change raises `INEXACT`.
    pub fn round_to_integer(self, a: NumberRef, direction: Rounding, cx: &mut Context) -> Result<(), NumberError> {
        self.on_limbs([a], cx, |_, [a], cx| {
            let Value::Finite(ratio) = a else { return Ok(a) };
            let (whole, inexact) = ratio.rounded(0, Rounder::new(direction, cx.draw))?;
            cx.flags |= Flags::INEXACT.when(inexact);
            Ok(Value::Finite(whole))
        })
    }

    #[inline(always)]
    pub(super) fn basic(
        mut self,
        operation: Basic,
        a: NumberRef,
        b: NumberRef,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        if let (false, Self::Int(out, ty), NumberRef::Int(a), NumberRef::Int(b)) = (self.is_random(cx), &mut self, a, b)
        {
            return trap_if(match operation {
                Basic::Add => ty.add(out, a, b, &mut cx.scratch),
                Basic::Sub => ty.sub(out, a, b, &mut cx.scratch),
                Basic::Mul => ty.mul(out, a, b, &mut cx.scratch),
                Basic::Div => ty.div(out, a, b, &mut cx.scratch)?,
            });
        }
        if let Some(outcome) = self.basic_on_word::<u64>(operation, a, b, cx) {
            return outcome;
        }
        if let Some(outcome) = self.basic_on_word::<u128>(operation, a, b, cx) {
            return outcome;
        }
        self.basic_beyond_words(operation, a, b, cx)
    }

    /// `None`, with nothing written or raised, if `W` is too short or an operand is not finite.
    #[inline(always)]
    pub(in crate::num) fn basic_on_word<W: Word>(
        &mut self,
        operation: Basic,
        a: NumberRef,
        b: NumberRef,
        cx: &mut Context,
    ) -> Option<Result<(), NumberError>> {
        let rounding = self.rounding();
        on_word!(W, self, cx, [a, b] of &[a, b] => match operation {
            Basic::Add => a.sum(b, rounding),
            Basic::Sub => a.sum(b.negated(), rounding),
            Basic::Mul => Some(a.product(b)),
            Basic::Div => a.quotient(b),
        })
    }

    #[inline(never)]
    fn basic_beyond_words(
        mut self,
        operation: Basic,
        a: NumberRef,
        b: NumberRef,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        match (self.is_random(cx), &mut self, a, b) {
            (false, Self::BigInt(out, rounding), NumberRef::BigInt(a), NumberRef::BigInt(b)) => match operation {
                Basic::Add => out.set_add(a, b),
                Basic::Sub => out.set_sub(a, b),
                Basic::Mul => out.set_mul(a, b),
                Basic::Div => out.set_div_rem(&mut BigInt::default(), a, b, *rounding),
            },
            (_, Self::Rat(out), NumberRef::Rat(a), NumberRef::Rat(b)) => match operation {
                Basic::Add => out.set_add(a, b),
                Basic::Sub => out.set_sub(a, b),
                Basic::Mul => out.set_mul(a, b),
                Basic::Div => out.set_div(a, b),
            },
            (
                _,
                Self::Float(out, ty),
                NumberRef::Float(a_pair, FloatFormat::PPCF128),
                NumberRef::Float(b_pair, FloatFormat::PPCF128),
            ) if ty.format() == FloatFormat::PPCF128 => {
                let stepped = double_double::operate(out, *ty, operation, [a_pair, b_pair], cx);
                stepped.unwrap_or_else(|| self.basic_on_limbs(operation, a, b, cx))
            }
            _ => self.basic_on_limbs(operation, a, b, cx),
        }
    }

    pub(super) fn basic_on_limbs(
        self,
        operation: Basic,
        a: NumberRef,
        b: NumberRef,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        if operation == Basic::Div {
            self.check_divisor(a, b)?;
        }
        self.on_limbs([a, b], cx, |out, [a, b], _| match operation {
            Basic::Add => a.sum(b, |a, b| a.sum(b, out)),
            Basic::Sub => a.sum(b.negated(), |a, b| a.sum(b, out)),
            Basic::Mul => Ok(a.product(b)),
            Basic::Div => Ok(a.quotient(b)),
        })
    }

    fn remainder_by(
        mut self,
        a: NumberRef,
        b: NumberRef,
        rounding: Rounding,
        never_negative: bool,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        let rounder = Rounder::new(rounding, cx.draw);
        if let (false, Self::BigInt(out, _), NumberRef::BigInt(a), NumberRef::BigInt(b)) =
            (rounder.is_random(), &mut self, a, b)
        {
            return BigInt::default().set_div_rem(out, a, b, rounding);
        }
        self.check_divisor(a, b)?;
        self.on_limbs([a, b], cx, |out, [a, b], _| {
            Ok(match a.remainder(b, rounder, out)? {
                rest if !never_negative || !rest.is_negative() => rest,
                rest if rest.is_zero() => rest.negated(),
                // Only an infinite divisor leaves a negative number as it is. Adding the divisor is all that is left.
                _ => Value::Special(Special::infinity(false)),
            })
        })
    }
}

impl NumberMut<'_> {
    /// The general route: fits what `exact` makes of the operands' values.
    pub(super) fn on_limbs<const N: usize>(
        self,
        operands: [NumberRef; N],
        cx: &mut Context,
        exact: impl FnOnce(&Self, [Value; N], &mut Context) -> Result<Value, NumberError>,
    ) -> Result<(), NumberError> {
        self.with_flags(&operands, cx, |out, cx| {
            let value = exact(&out, operands.map(NumberRef::value), cx)?;
            out.fit(value, cx)
        })
    }

    /// Whether rounding needs the draw, which the arithmetic of a single type knows nothing of.
    #[inline(always)]
    fn is_random(&self, cx: &Context) -> bool {
        Rounder::new(self.rounding(), cx.draw).is_random()
    }

    fn involves_floats(&self, operands: &[NumberRef]) -> bool {
        matches!(self, Self::Float(..) | Self::BigFloat(_))
            || operands.iter().any(|operand| matches!(operand, NumberRef::Float(..) | NumberRef::BigFloat(_)))
    }

    fn check_divisor(&self, a: NumberRef, b: NumberRef) -> Result<(), NumberError> {
        if !self.involves_floats(&[a, b]) && b.is_zero() { Err(NumberError::DivisionByZero) } else { Ok(()) }
    }
}

#[inline]
pub fn trap_if(trapped: bool) -> Result<(), NumberError> {
    if trapped { Err(NumberError::Overflow) } else { Ok(()) }
}
