//! Correct rounding of a number that is too costly or impossible to write down, by Ziv's strategy ("Fast evaluation of
//! elementary mathematical functions with correctly rounded last bit", 1991): enclose it, and try again with more bits
//! while the enclosure is too wide to decide.
//!
//! Nothing here rounds. The search ends with a *stand-in*: a short binary fraction that no type's rounding can tell from
//! the true number, because both lie on the same point, or between the same two points, of a [`Grid`] finer than the
//! type's. The one rule then fits the stand-in, and so decides modes, overflow and flags as it does for any operand.

mod ball;
mod ratio;

use std::cmp::Ordering;

pub use ball::Ball;
pub use ratio::{Dyadic, Ratio};

use super::{
    BigFloat, BigInt, BigIntRef, Context, IntType, MAX_PRECISION, NumberError, NumberMut, NumberRef, Overflow,
};

/// The most bits that are computed only to be thrown away: the whole turns in an angle, say, or all that wraps out of a
/// fixed-point result. It is enough for the greatest value of any type of fixed width.
pub const MAX_DISCARDED_BITS: u64 = 1 << 21;

/// Two to the power of ± this is far outside the range of every type.
pub const FAR_EXPONENT: i64 = 1 << 36;

/// Working bits beyond those wanted, which make a second attempt rare.
const GUARD_BITS: u64 = 32;

/// The search stops here, where products of working numbers are still within the size limit.
const MAX_WORKING_BITS: u64 = 4 * MAX_PRECISION as u64;

/// Which bits of a number matter.
#[derive(Clone, Copy)]
pub struct Grid {
    /// The place of the lowest bit that can matter.
    lowest: i64,
    /// How many bits a result holds.
    bits: u64,
    /// Whether the bits down to `lowest` matter however great the number is, and not just the leading ones.
    absolute: bool,
}

impl Grid {
    /// The places kept below a result's last: one to tell a tie, and one for an estimate of the leading place that is
    /// one too high.
    const FINER_BITS: u64 = 2;

    /// For rounding to an integer of about `bits` bits.
    pub fn of_integers(bits: u64) -> Self {
        Self { lowest: 0, bits, absolute: true }
    }

    /// For fitting into `destination`. A fraction takes any number as it is, so it has no grid.
    fn of(destination: &NumberMut) -> Option<Self> {
        // Unless it wraps, a number too long for the width is out of range whatever its low bits are.
        let scaled = |raw: IntType, scale: i32| Self {
            lowest: -i64::from(scale),
            bits: raw.width().into(),
            absolute: raw.overflow() == Overflow::Wrap,
        };
        let floating = |precision: u32, min_exponent: i64| Self {
            lowest: min_exponent - i64::from(precision),
            bits: precision.into(),
            absolute: false,
        };
        Some(match destination {
            NumberMut::Int(_, ty) => scaled(*ty, 0),
            NumberMut::Fixed(_, ty) => scaled(ty.raw(), ty.scale()),
            NumberMut::Float(_, ty) => floating(ty.format().precision(), ty.format().min_exponent().into()),
            NumberMut::BigInt(..) => Self::of_integers(0),
            NumberMut::BigFloat(float) => floating(float.working_precision(), BigFloat::MIN_EXPONENT),
            NumberMut::Rat(_) => return None,
        })
    }

    fn refined(self, extra_bits: u64) -> Self {
        Self { lowest: self.lowest - extra_bits as i64, bits: self.bits + extra_bits, ..self }
    }

    /// Refuses a result that is far longer than expected.
    pub fn check_length(self, bits: i64) -> Result<(), NumberError> {
        if bits > (self.bits + MAX_DISCARDED_BITS + GUARD_BITS) as i64 { Err(NumberError::TooLarge) } else { Ok(()) }
    }

    /// A stand-in for `number`.
    pub fn locate(self, number: &impl Enclosed) -> Result<Dyadic, NumberError> {
        let Self { lowest, bits, absolute } = self.refined(Self::FINER_BITS);
        let mut working_bits = bits + GUARD_BITS;
        while working_bits <= MAX_WORKING_BITS {
            let mut wanted_bits = 0;
            if let Some(ball) = number.enclose(working_bits) {
                let place = if absolute { lowest } else { lowest.max(ball.top() - bits as i64) };
                if let Some(stand_in) = ball.stand_in(place, |point| number.compare(point)) {
                    return Ok(stand_in);
                }
                wanted_bits = if ball.contains_zero() { 0 } else { (ball.top() - place).max(0) as u64 };
            }
            self.check_length(wanted_bits as i64)?;
            working_bits = (2 * working_bits).max(wanted_bits + GUARD_BITS);
        }
        Err(NumberError::TooLarge)
    }
}

/// A real number that can be enclosed as tightly as is wanted. If it is a binary fraction, enough bits give it exactly.
pub trait Enclosed {
    /// A ball around the number, from arithmetic on about `bits` bits; `None` if those are too few to give one.
    fn enclose(&self, bits: u64) -> Option<Ball>;

    /// Which side of `point` the number is on, if that is known without computing. Some numbers lie closer to a point of
    /// the grid than any affordable ball could show.
    fn compare(&self, _point: &Dyadic) -> Option<Ordering> {
        None
    }
}

impl<F: Fn(u64) -> Option<Ball>> Enclosed for F {
    fn enclose(&self, bits: u64) -> Option<Ball> {
        self(bits)
    }
}

impl NumberMut<'_> {
    /// `number`, fitted once. It is irrational if the destination is a fraction. The `operands` that it came from
    /// have a say in whether flags are raised.
    pub(super) fn fit_enclosed(
        self,
        number: &impl Enclosed,
        operands: &[NumberRef],
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        let grid = Grid::of(&self).ok_or(NumberError::Irrational)?;
        // Stochastic rounding compares its draw with the next 64 bits.
        let stand_in = grid.refined(if cx.draw.is_some() { 64 } else { 0 }).locate(number)?;
        let BigIntRef { negative, magnitude } = stand_in.significand.view();
        self.with_flags(operands, cx, |out, cx| out.fit_bits(negative, magnitude, stand_in.exponent, false, cx))
    }

    /// `integer`, fitted once.
    pub(super) fn fit_integer(self, integer: &BigInt, cx: &mut Context) -> Result<(), NumberError> {
        self.convert(NumberRef::BigInt(integer.view()), cx)
    }
}

impl Context {
    /// Runs `work` with no draw, so that [`Stochastic`](super::Rounding::Stochastic) rounds to nearest even.
    pub(super) fn without_draw<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let draw = self.draw.take();
        let result = work(self);
        self.draw = draw;
        result
    }
}
