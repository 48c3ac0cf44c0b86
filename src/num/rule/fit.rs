//! The second half of the one rule: a result is rounded at the destination's last place, and then meets its overflow
//! mode. These functions always raise flags; [`NumberMut::with_flags`] decides whether they stay.

use std::cmp::Ordering;
use std::hint::cold_path;

use super::dyadic::{Dyadic, Rounded};
use super::magnitude::Magnitude;
use super::natural::Natural;
use super::operand::{Special, Value};
use super::ratio::Ratio;
use super::{Context, NumberMut};
use crate::num::modes::Rounder;
use crate::num::{
    BigFloat, BigIntRef, FixedType, Flags, FloatFormat, FloatType, MAX_BIG_BITS, NumberError, Overflow, Tail, kernel,
};

/// Every destination treats exponents past this alike, and sums of a few of them cannot overflow.
pub(super) const HUGE_EXPONENT: i64 = 1 << 48;

impl NumberMut<'_> {
    /// The exponent of the lowest bit that is kept of a result whose leading bit is 2^`log2`; `None` if all are kept.
    /// It never falls as `log2` grows, so a lower bound gives a lower bound.
    #[inline(always)]
    pub(in crate::num) fn last_place(&self, log2: i64) -> Option<i64> {
        let of_fixed = |ty: FixedType| {
            let place = -i64::from(ty.scale());
            let saturates = ty.overflow() == Overflow::Sat && log2 > place + i64::from(ty.width());
            if saturates { log2 } else { place }
        };
        match self {
            Self::Int(_, ty) => Some(of_fixed(FixedType::from_raw(*ty, 0))),
            Self::Fixed(_, ty) => Some(of_fixed(*ty)),
            Self::Float(_, ty) => {
                Some(log2.max(ty.format().min_exponent().into()) + 1 - i64::from(ty.format().precision()))
            }
            Self::BigInt(..) => Some(0),
            Self::Rat(_) => None,
            Self::BigFloat(out) => Some(log2 + 1 - i64::from(out.precision())),
        }
    }

    /// Fits ±`magnitude` × 2^`exponent`, or if `sticky` a number strictly between that and the next magnitude. The
    /// bits of a sticky number reach at least one place below the [last](Self::last_place), and 64 if there is a draw.
    pub(in crate::num) fn fit_bits(
        self,
        negative: bool,
        magnitude: &[u64],
        exponent: i64,
        sticky: bool,
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        let exponent = exponent.clamp(-HUGE_EXPONENT, HUGE_EXPONENT);
        self.fit(Value::Finite(Dyadic { negative, magnitude: Natural::new(magnitude), exponent, sticky }.into()), cx)
    }

    /// Fits an infinity or a NaN.
    pub(in crate::num) fn fit_special(self, special: Special, cx: &mut Context) -> Result<(), NumberError> {
        let (is_nan, cause) = match special {
            Special::Infinity { pole, .. } => {
                (false, pole.then_some((Flags::DIV_BY_ZERO, NumberError::DivisionByZero)))
            }
            Special::Nan { invalid, .. } => (true, invalid.then_some((Flags::INVALID, NumberError::Invalid))),
        };
        let (flags, cause) = cause.unzip();
        cx.flags |= flags.unwrap_or_default();
        match self {
            Self::Int(out, ty) => special_to_fixed(out, FixedType::from_raw(ty, 0), special, cx),
            Self::Fixed(out, ty) => special_to_fixed(out, ty, special, cx),
            Self::Float(out, ty) => special_to_float(out, ty, special, cause, cx),
            Self::BigFloat(out) if !is_nan => {
                out.store_infinity(special.is_negative(), Ordering::Equal);
                Ok(())
            }
            Self::BigInt(..) | Self::Rat(_) | Self::BigFloat(_) => {
                cx.flags |= Flags::INVALID;
                Err(cause.unwrap_or(if is_nan { NumberError::Invalid } else { NumberError::Infinite }))
            }
        }
    }

    /// Fits any value.
    pub(in crate::num) fn fit(self, value: Value, cx: &mut Context) -> Result<(), NumberError> {
        let ratio = match value {
            Value::Finite(ratio) => ratio,
            Value::Special(special) => return self.fit_special(special, cx),
        };
        let (place, negative) = (self.last_place(ratio.log2_at_least()), ratio.is_negative());
        let rounder = Rounder::new(self.rounding(), cx.draw);
        match (self, place) {
            (Self::Rat(out), _) => {
                let Ratio { numerator, denominator } = ratio;
                if numerator.sticky {
                    return Err(NumberError::Irrational);
                }
                let whole = if numerator.is_zero() { 0 } else { numerator.exponent.min(0) };
                let denominator = Dyadic::new(false, denominator, 0).at_exponent(whole)?.magnitude;
                out.set_ratio(numerator.at_exponent(whole)?.magnitude.signed(negative), denominator.signed(false))
            }
            (Self::BigInt(..), _) if !ratio.is_zero() && ratio.log2_at_least() >= MAX_BIG_BITS as i64 => {
                Err(NumberError::TooLarge)
            }
            (Self::BigInt(out, _), _) => {
                let Rounded { units, shift, inexact, .. } = ratio.bits_past(0)?.round(0, rounder);
                cx.flags |= Flags::INEXACT.when(inexact);
                out.set_shl(BigIntRef::new(negative, &units), shift)
            }
            (Self::Float(out, ty), _) if !ty.format().has_zero() && (negative || ratio.is_zero()) => {
                Self::Float(out, ty).fit_special(Special::INVALID, cx)
            }
            (Self::BigFloat(out), Some(place)) => to_big_float(out, ratio.bits_past(place)?, cx),
            (destination, place) => {
                if !ratio.denominator.is_one() && !ratio.is_zero() {
                    Ratio::check_wraps_little(ratio.numerator.exponent, &destination)?;
                }
                destination.fit_dyadic(ratio.bits_past(place.unwrap_or(0))?, cx)
            }
        }
    }

    /// Fits enough bits into an `Int`, a `Fixed` or a `Float`. For `f8e8m0fnu` they are above zero.
    #[inline(always)]
    pub(super) fn fit_dyadic<M: Magnitude>(self, value: Dyadic<M>, cx: &mut Context) -> Result<(), NumberError> {
        let (out, ty) = match self {
            Self::Int(out, ty) => (out, FixedType::from_raw(ty, 0)),
            Self::Fixed(out, ty) => (out, ty),
            Self::Float(out, ty) => return to_float(out, ty, value, cx),
            Self::BigInt(..) | Self::Rat(_) | Self::BigFloat(_) => {
                unreachable!("a big destination is fitted from limbs")
            }
        };
        to_fixed(out, ty, value, cx)
    }
}

#[inline(always)]
fn to_fixed<M: Magnitude>(
    out: &mut [u64],
    ty: FixedType,
    value: Dyadic<M>,
    cx: &mut Context,
) -> Result<(), NumberError> {
    let negative = value.negative;
    let Rounded { units, shift, inexact, .. } =
        value.round(-i64::from(ty.scale()), Rounder::new(ty.rounding(), cx.draw));
    cx.flags |= Flags::INEXACT.when(inexact);
    let bits = if units.is_zero() { 0 } else { units.bit_len() as u64 + shift };
    let reporting = ty.raw().with_overflow(Overflow::Trap);
    // In the first copy the length is known, and the loops melt away.
    let overflowed = if let [only] = out {
        *only = if shift < 64 { units.low_limb() << shift } else { 0 };
        reporting.fit_low_magnitude(std::slice::from_mut(only), negative, bits > 64)
    } else {
        let raw = without_padding(out, ty);
        units.with_limbs(|limbs| kernel::shift_left(raw, limbs, shift));
        reporting.fit_low_magnitude(raw, negative, bits > 64 * raw.len() as u64)
    };
    if !overflowed {
        return Ok(());
    }
    cx.flags |= Flags::OVERFLOW | Flags::INEXACT;
    out_of_range(out, ty, negative)
}

fn special_to_fixed(out: &mut [u64], ty: FixedType, special: Special, cx: &mut Context) -> Result<(), NumberError> {
    cx.flags |= Flags::INVALID;
    out.fill(0);
    match special {
        Special::Nan { .. } if ty.overflow() == Overflow::Sat => Ok(()),
        _ => out_of_range(out, ty, special.is_negative()),
    }
}

/// Applies the overflow mode, where `out` already holds the wrapped result.
#[inline(always)]
fn out_of_range(out: &mut [u64], ty: FixedType, negative: bool) -> Result<(), NumberError> {
    match ty.overflow() {
        Overflow::Wrap => {}
        Overflow::Sat if negative => ty.raw().write_min(without_padding(out, ty)),
        Overflow::Sat => ty.raw().write_max(without_padding(out, ty)),
        Overflow::Trap => return Err(NumberError::Overflow),
    }
    Ok(())
}

/// The limbs of the raw integer. A padding bit may have a limb to itself, which this clears.
#[inline]
fn without_padding(out: &mut [u64], ty: FixedType) -> &mut [u64] {
    let (raw, padding) = out.split_at_mut(ty.raw().limb_count());
    kernel::clear(padding);
    raw
}

#[inline(always)]
fn to_float<M: Magnitude>(
    out: &mut [u64],
    ty: FloatType,
    value: Dyadic<M>,
    cx: &mut Context,
) -> Result<(), NumberError> {
    let (format, negative) = (ty.format(), value.negative);
    let mut ordinal = M::from(0);
    if !value.is_zero() {
        let precision = i64::from(format.precision());
        let binade = value.log2().max(format.min_exponent().into());
        if binade > format.max_exponent().into() {
            return overflow_float::<M>(out, ty, negative, cx);
        }
        let Rounded { units, shift, mut inexact, .. } =
            value.round(binade + 1 - precision, Rounder::new(ty.rounding(), cx.draw));
        ordinal = format.ordinal(binade, units.raised(shift));
        if binade == format.max_exponent().into() {
            cold_path();
            if ordinal > format.largest() {
                return overflow_float::<M>(out, ty, negative, cx);
            }
        } else if binade == format.min_exponent().into() && ordinal.bit_len() < precision {
            cold_path();
            if ty.flushes_to_zero() {
                (ordinal, inexact) = (0.into(), true);
            }
            cx.flags |= Flags::UNDERFLOW.when(inexact);
        }
        cx.flags |= Flags::INEXACT.when(inexact);
    }
    format.encode(negative, ordinal).write(out);
    Ok(())
}

#[inline(always)]
pub(super) fn overflow_float<M: Magnitude>(
    out: &mut [u64],
    ty: FloatType,
    negative: bool,
    cx: &mut Context,
) -> Result<(), NumberError> {
    cx.flags |= Flags::OVERFLOW | Flags::INEXACT;
    // The modes that stop at the largest value are those that would not round an odd one up, however near the next.
    let stops = ty.overflow() == Overflow::Sat || !ty.rounding().increments(Tail::AboveHalf, negative, true);
    beyond_largest::<M>(ty.format(), negative, stops).write(out);
    if ty.overflow() == Overflow::Trap { Err(NumberError::Overflow) } else { Ok(()) }
}

/// The bits that stand for a result past the largest value.
#[cold]
fn beyond_largest<M: Magnitude>(format: FloatFormat, negative: bool, stops: bool) -> M {
    if stops || !format.has_nan() {
        format.encode(negative, format.largest())
    } else if format.has_infinity() {
        format.infinity(negative)
    } else {
        format.nan()
    }
}

/// `cause` is the error of the operation that made `special`, if it did not only pass through.
fn special_to_float(
    out: &mut [u64],
    ty: FloatType,
    special: Special,
    mut cause: Option<NumberError>,
    cx: &mut Context,
) -> Result<(), NumberError> {
    let format = ty.format();
    match special {
        Special::Nan { .. } if !format.has_nan() => {
            cx.flags |= Flags::INVALID;
            out.fill(0);
            return Err(NumberError::Invalid);
        }
        Special::Nan { .. } => format.nan::<Natural>().write(out),
        Special::Infinity { negative: true, .. } if !format.has_zero() => {
            return NumberMut::Float(out, ty).fit_special(Special::INVALID, cx);
        }
        Special::Infinity { negative, pole } => {
            let saturates = ty.overflow() == Overflow::Sat;
            beyond_largest::<Natural>(format, negative, saturates).write(out);
            if !pole && (saturates || !format.has_infinity()) {
                cx.flags |= Flags::INEXACT;
                cause = Some(NumberError::Overflow);
            }
        }
    }
    cause.filter(|_| ty.overflow() == Overflow::Trap).map_or(Ok(()), Err)
}

fn to_big_float(out: &mut BigFloat, value: Dyadic<Natural>, cx: &mut Context) -> Result<(), NumberError> {
    if out.precision() == 0 {
        return Err(NumberError::Precision(0));
    }
    let (negative, zero, place) = (value.negative, value.is_zero(), value.log2() + 1 - i64::from(out.precision()));
    let Rounded { units, shift, inexact, grew } = value.round(place, Rounder::new(out.rounding(), cx.draw));
    let accuracy = match (inexact, grew != negative) {
        (false, _) => Ordering::Equal,
        (true, true) => Ordering::Greater,
        (true, false) => Ordering::Less,
    };
    out.store(negative, &units, place + shift as i64, accuracy);
    let stored = out.view();
    cx.flags |= Flags::INEXACT.when(stored.accuracy.is_ne())
        | Flags::OVERFLOW.when(stored.infinite)
        | Flags::UNDERFLOW.when(!zero && !stored.infinite && stored.significand.is_empty());
    Ok(())
}
