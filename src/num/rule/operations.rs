//! The operations, and the route that each takes: straight to the arithmetic of one type where all operands share it,
//! on words where they fit, and otherwise on limbs. Every route gives the same result.

use std::cmp::Ordering;

use super::dyadic::Dyadic;
use super::fit::HUGE_EXPONENT;
use super::operand::{Special, Value};
use super::ratio::Ratio;
use super::words::try_on_words;
use super::{Context, NumberMut, NumberRef, double_double};
use crate::num::modes::Rounder;
use crate::num::{BigFloat, BigInt, Flags, FloatFormat, IntRef, NumberError, Rounding};

type Outcome = Result<(), NumberError>;

/// The four operations that share their routes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Basic {
    Add,
    Sub,
    Mul,
    Div,
}

/// Arithmetic. The operands may have any types.
#[expect(clippy::should_implement_trait, reason = "these write to `self`, and are not operators")]
impl NumberMut<'_> {
    /// `a + b`.
    pub fn add(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.basic(Basic::Add, a, b, cx)
    }

    /// `a - b`.
    pub fn sub(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.basic(Basic::Sub, a, b, cx)
    }

    /// `a * b`.
    pub fn mul(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.basic(Basic::Mul, a, b, cx)
    }

    /// `a / b`. A zero divisor is an error unless some type here is a `Float` or a `BigFloat`.
    pub fn div(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.basic(Basic::Div, a, b, cx)
    }

    /// `a * b + c`.
    pub fn fma(self, a: NumberRef, b: NumberRef, c: NumberRef, cx: &mut Context) -> Outcome {
        let rounding = self.rounding();
        try_on_words!(self, cx, [a, b, c] => a.fused(b, c, rounding));
        self.on_limbs([a, b, c], cx, |out, [a, b, c], _| a.product(b).sum(c, |product, c| product.sum(c, out)))
    }

    /// The square root. A negative operand is an error unless some type here is a `Float` or a `BigFloat`.
    pub fn sqrt(mut self, a: NumberRef, cx: &mut Context) -> Outcome {
        if let (false, Self::Int(out, ty), NumberRef::Int(a)) = (self.is_random(cx), &mut self, a) {
            return trap_if(ty.sqrt(out, a, &mut cx.scratch)?);
        }
        try_on_words!(self, cx, [a] => a.root());
        if !self.involves_floats(&[a]) && a.is_sign_negative() {
            return Err(NumberError::NegativeRoot);
        }
        self.on_limbs([a], cx, |out, [a], _| a.root(out))
    }

    /// `a - b * q`. The quotient `q` is rounded by the mode of an `Int` or `BigInt` destination, and otherwise
    /// truncated, as by C's `fmod`.
    pub fn rem(mut self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        if let (false, Self::Int(out, ty), NumberRef::Int(a), NumberRef::Int(b)) = (self.is_random(cx), &mut self, a, b)
        {
            return trap_if(ty.rem(out, a, b, &mut cx.scratch)?);
        }
        let rounding =
            if matches!(self, Self::Int(..) | Self::BigInt(..)) { self.rounding() } else { Rounding::TowardZero };
        self.remainder_by(a, b, rounding, false, cx)
    }

    /// `a - b * q`, with the quotient `q` rounded to nearest even: IEEE 754's remainder.
    pub fn remainder(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.remainder_by(a, b, Rounding::NearestEven, false, cx)
    }

    /// The remainder that is never negative.
    pub fn modulo(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.remainder_by(a, b, if b.is_sign_negative() { Rounding::Up } else { Rounding::Down }, true, cx)
    }

    /// `a * 2^count`.
    pub fn scalb(self, a: NumberRef, count: i64, cx: &mut Context) -> Outcome {
        let count = count.clamp(-HUGE_EXPONENT, HUGE_EXPONENT);
        try_on_words!(self, cx, [a] => Some(Dyadic { exponent: a.exponent + count, ..a }));
        self.on_limbs([a], cx, |_, [a], _| Ok(a.map(|ratio| ratio.scaled(count))))
    }

    /// `a` rounded to an integer in the given direction, and then fitted. A change raises `INEXACT`.
    pub fn round_to_integer(self, a: NumberRef, direction: Rounding, cx: &mut Context) -> Outcome {
        self.on_limbs([a], cx, |_, [a], cx| {
            let Value::Finite(ratio) = a else { return Ok(a) };
            let (whole, inexact) = ratio.rounded(0, Rounder::new(direction, cx.draw))?;
            cx.flags |= Flags::INEXACT.when(inexact);
            Ok(Value::Finite(whole))
        })
    }

    /// Inlined with a constant `operation`, and where the types are known, little is left but one route.
    #[inline(always)]
    pub(in crate::num) fn basic(mut self, operation: Basic, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        if let (false, Self::Int(out, ty), NumberRef::Int(a), NumberRef::Int(b)) = (self.is_random(cx), &mut self, a, b)
        {
            return trap_if(match operation {
                Basic::Add => ty.add(out, a, b, &mut cx.scratch),
                Basic::Sub => ty.sub(out, a, b, &mut cx.scratch),
                Basic::Mul => ty.mul(out, a, b, &mut cx.scratch),
                Basic::Div => ty.div(out, a, b, &mut cx.scratch)?,
            });
        }
        let rounding = self.rounding();
        try_on_words!(self, cx, [a, b] => match operation {
            Basic::Add => a.sum(b, rounding),
            Basic::Sub => a.sum(b.negated(), rounding),
            Basic::Mul => Some(a.product(b)),
            Basic::Div => a.quotient(b),
        });
        self.basic_beyond_words(operation, a, b, cx)
    }

    #[inline(never)]
    fn basic_beyond_words(mut self, operation: Basic, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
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

    pub(super) fn basic_on_limbs(self, operation: Basic, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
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
    ) -> Outcome {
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

/// Operations whose exact result is an operand, but for the sign. Where that has the destination's format, a pair of
/// doubles keeps all its bits.
#[expect(clippy::should_implement_trait, reason = "these write to `self`, and are not operators")]
impl NumberMut<'_> {
    /// `a`.
    pub fn convert(mut self, a: NumberRef, cx: &mut Context) -> Outcome {
        if let (Self::Int(out, ty), NumberRef::Int(a)) = (&mut self, a) {
            return trap_if(ty.convert(out, a));
        }
        self.copy(a, Sign::Keep, &[a], cx)
    }

    /// `-a`. A NaN of the destination's format keeps its payload, and raises nothing.
    pub fn neg(self, a: NumberRef, cx: &mut Context) -> Outcome {
        self.copy(a, Sign::Flip, &[a], cx)
    }

    /// `|a|`. A NaN is treated as by [`neg`](Self::neg).
    pub fn abs(self, a: NumberRef, cx: &mut Context) -> Outcome {
        self.copy(a, Sign::Set { negative: false }, &[a], cx)
    }

    /// `a` with the sign of `b`. A NaN is treated as by [`neg`](Self::neg).
    pub fn copysign(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.copy(a, Sign::Set { negative: b.is_sign_negative() }, &[a, b], cx)
    }

    /// The lesser, with -0 below +0. A NaN wins.
    pub fn min(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.pick(a, b, Ordering::Less, false, cx)
    }

    /// The greater, with +0 above -0. A NaN wins.
    pub fn max(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.pick(a, b, Ordering::Greater, false, cx)
    }

    /// As [`min`](Self::min), but a quiet NaN loses.
    pub fn min_num(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.pick(a, b, Ordering::Less, true, cx)
    }

    /// As [`max`](Self::max), but a quiet NaN loses.
    pub fn max_num(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Outcome {
        self.pick(a, b, Ordering::Greater, true, cx)
    }

    fn pick(self, a: NumberRef, b: NumberRef, wanted: Ordering, numbers_win: bool, cx: &mut Context) -> Outcome {
        let first = match a.compare(b, cx) {
            Some(order) => order.then_with(|| b.is_sign_negative().cmp(&a.is_sign_negative())) != wanted.reverse(),
            None if a.is_signalling() || b.is_signalling() => a.is_signalling(),
            None => a.is_nan() != numbers_win,
        };
        self.copy(if first { a } else { b }, Sign::Keep, &[a, b], cx)
    }

    /// `a` is one of `operands`.
    fn copy(mut self, a: NumberRef, sign: Sign, operands: &[NumberRef], cx: &mut Context) -> Outcome {
        try_on_words!(self, cx, [a] of operands => Some(a.with_sign(sign.applied_to(a.negative))));
        let negative = a.is_sign_negative();
        match (&mut self, a) {
            (Self::Float(out, ty), NumberRef::Float(bits, format)) if ty.format() == format => {
                let is_whole_pair = format == FloatFormat::PPCF128 && !a.is_infinite() && !ty.flushes(a, cx);
                let verbatim = if a.is_nan() { sign != Sign::Keep } else { is_whole_pair };
                if verbatim {
                    out.copy_from_slice(bits);
                    if sign.applied_to(negative) != negative {
                        format.flip_sign(out);
                    }
                    return Ok(());
                }
            }
            (Self::Rat(out), NumberRef::Rat(a)) => {
                out.set(if sign.applied_to(negative) == negative { a } else { a.negated() });
                return Ok(());
            }
            _ => {}
        }
        self.with_flags(operands, cx, |out, cx| out.fit(a.value().with_sign(sign.applied_to(negative)), cx))
    }
}

/// What becomes of a sign.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Keep,
    Flip,
    Set { negative: bool },
}

impl Sign {
    #[inline]
    fn applied_to(self, negative: bool) -> bool {
        match self {
            Self::Keep => negative,
            Self::Flip => !negative,
            Self::Set { negative } => negative,
        }
    }
}

/// Neighbours. The operand has the destination's type. The neighbour past the end of the range is an overflow, though
/// in a float it raises no flag. A fraction has no neighbours, and gives [`NumberError::Invalid`].
impl NumberMut<'_> {
    /// The least value above `a`.
    pub fn next_up(self, a: NumberRef, cx: &mut Context) -> Outcome {
        self.next(a, Rounding::Up, cx)
    }

    /// The greatest value below `a`.
    pub fn next_down(self, a: NumberRef, cx: &mut Context) -> Outcome {
        self.next(a, Rounding::Down, cx)
    }

    fn next(self, a: NumberRef, direction: Rounding, cx: &mut Context) -> Outcome {
        let down = direction == Rounding::Down;
        let one = IntRef { limbs: if down { &[u64::MAX] } else { &[1] }, signed: true };
        let (out, least, greatest) = match self {
            Self::Int(..) | Self::BigInt(..) => return self.add(a, NumberRef::Int(one), cx),
            Self::Fixed(_, ty) => return self.add(a, NumberRef::Fixed(one, ty.scale()), cx),
            Self::Rat(_) => return Err(NumberError::Invalid),
            Self::Float(out, ty) => (Self::Float(out, ty.with_rounding(direction)), -HUGE_EXPONENT, HUGE_EXPONENT),
            Self::BigFloat(_) => (self, BigFloat::MIN_EXPONENT, BigFloat::MAX_EXPONENT),
        };
        let before = cx.flags;
        let outcome = out.on_limbs([a], cx, |out, [a], _| {
            let start = match a {
                Value::Finite(ratio) if ratio.is_zero() => return Ok(Value::Finite(Ratio::power_of_two(down, least))),
                Value::Finite(ratio) => ratio,
                Value::Special(Special::Infinity { negative, .. }) if negative != down => {
                    Ratio::power_of_two(negative, greatest + 1)
                }
                special => return Ok(special),
            };
            let nudged = start.sum(Ratio::power_of_two(down, -2 * HUGE_EXPONENT), out)?;
            let place = out.last_place(nudged.log2()).expect("a float has a last place");
            Ok(Value::Finite(nudged.rounded(place, Rounder::new(direction, None))?.0))
        });
        cx.flags = before | (cx.flags & Flags::INVALID);
        outcome
    }
}

impl NumberMut<'_> {
    /// The general route: fits what `exact` makes of the operands' values.
    pub(super) fn on_limbs<const N: usize>(
        self,
        operands: [NumberRef; N],
        cx: &mut Context,
        exact: impl FnOnce(&Self, [Value; N], &mut Context) -> Result<Value, NumberError>,
    ) -> Outcome {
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

    fn check_divisor(&self, a: NumberRef, b: NumberRef) -> Outcome {
        if !self.involves_floats(&[a, b]) && b.is_zero() { Err(NumberError::DivisionByZero) } else { Ok(()) }
    }
}

#[inline]
fn trap_if(trapped: bool) -> Outcome {
    if trapped { Err(NumberError::Overflow) } else { Ok(()) }
}
