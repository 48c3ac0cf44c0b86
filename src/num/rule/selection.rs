//! Conversions, changes of sign, minima and maxima.

use std::cmp::Ordering;

use super::operations::trap_if;
use super::words::{on_word, try_on_words};
use super::{Context, NumberMut, NumberRef};
use crate::num::{FloatFormat, NumberError};

/// Operations whose exact result is an operand, but for the sign. Where that has the destination's format, a pair of
/// doubles keeps all its bits.
impl NumberMut<'_> {
    /// `a`.
    pub fn convert(mut self, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        if let (Self::Int(out, ty), NumberRef::Int(a)) = (&mut self, a) {
            return trap_if(ty.convert(out, a));
        }
        self.copy(a, Sign::Keep, &[a], cx)
    }

    /// `-a`. A NaN of the destination's format keeps its payload, and raises nothing.
    pub fn neg(self, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.copy(a, Sign::Flip, &[a], cx)
    }

    /// `|a|`. A NaN is treated as by [`neg`](Self::neg).
    pub fn abs(self, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.copy(a, Sign::Set { negative: false }, &[a], cx)
    }

    /// `a` with the sign of `b`. A NaN is treated as by [`neg`](Self::neg).
    pub fn copysign(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.copy(a, Sign::Set { negative: b.is_sign_negative() }, &[a, b], cx)
    }

    /// The lesser, with -0 below +0. A NaN wins.
    pub fn min(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.pick(a, b, Ordering::Less, false, cx)
    }

    /// The greater, with +0 above -0. A NaN wins.
    pub fn max(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.pick(a, b, Ordering::Greater, false, cx)
    }

    /// As [`min`](Self::min), but a quiet NaN loses.
    pub fn min_num(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.pick(a, b, Ordering::Less, true, cx)
    }

    /// As [`max`](Self::max), but a quiet NaN loses.
    pub fn max_num(self, a: NumberRef, b: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.pick(a, b, Ordering::Greater, true, cx)
    }

    fn pick(
        self,
        a: NumberRef,
        b: NumberRef,
        wanted: Ordering,
        numbers_win: bool,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        let first = match a.compare(b, cx) {
            Some(order) => order.then_with(|| b.is_sign_negative().cmp(&a.is_sign_negative())) != wanted.reverse(),
            None if a.is_signalling() || b.is_signalling() => a.is_signalling(),
            None => a.is_nan() != numbers_win,
        };
        self.copy(if first { a } else { b }, Sign::Keep, &[a, b], cx)
    }

    /// `a` is one of `operands`.
    fn copy(mut self, a: NumberRef, sign: Sign, operands: &[NumberRef], cx: &mut Context) -> Result<(), NumberError> {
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
