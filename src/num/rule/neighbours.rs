//! The next value up or down. For a float that is the operand, nudged by less than any last place and then rounded in
//! the same direction.

use super::fit::HUGE_EXPONENT;
use super::operand::{Special, Value};
use super::ratio::Ratio;
use super::{Context, NumberMut, NumberRef};
use crate::num::modes::Rounder;
use crate::num::{BigFloat, Flags, IntRef, NumberError, Overflow, Rounding};

/// Neighbours. The operand has the destination's type. The neighbour past the end of the range is an overflow, though
/// in a float it raises no flag. A fraction has no neighbours, and gives [`NumberError::Invalid`].
impl NumberMut<'_> {
    /// The least value above `a`.
    pub fn next_up(self, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.next(a, Rounding::Up, cx)
    }

    /// The greatest value below `a`.
    pub fn next_down(self, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        self.next(a, Rounding::Down, cx)
    }

    fn next(self, a: NumberRef, direction: Rounding, cx: &mut Context) -> Result<(), NumberError> {
        let down = direction == Rounding::Down;
        let one = IntRef { limbs: if down { &[u64::MAX] } else { &[1] }, signed: true };
        let (out, least, greatest) = match self {
            Self::Int(..) | Self::BigInt(..) => return self.add(a, NumberRef::Int(one), cx),
            Self::Fixed(_, ty) => return self.add(a, NumberRef::Fixed(one, ty.scale()), cx),
            Self::Rat(_) => return Err(NumberError::Invalid),
            Self::Float(out, mut ty) => {
                // The step down from an infinity is an overflow that stops at the largest value, but no cause to trap.
                if a.is_infinite() && ty.overflow() == Overflow::Trap {
                    ty = ty.with_overflow(Overflow::Wrap);
                }
                (Self::Float(out, ty.with_rounding(direction)), -HUGE_EXPONENT, HUGE_EXPONENT)
            }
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
