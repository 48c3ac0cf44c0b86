//! Correctly rounded elementary functions.
//!
//! This file answers the arguments whose result is rational or not finite. Every other result is transcendental
//! (Lindemann and Weierstrass), so it lies on no rounding boundary, and a tight enough enclosure always decides it.

mod constants;
mod functions;
mod series;

use std::cmp::Ordering;

use super::enclosure::{Ball, Dyadic, Enclosed, MAX_DISCARDED_BITS, Ratio};
use super::{BigInt, Context, NumberError, NumberMut, NumberRef};

/// From 2^this up, `exp` is outside every range and `tanh` is nearer one than any precision shows.
const SATURATING_EXPONENT: i64 = 33;

/// A function that is computed to any precision, and rounded correctly.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Elementary {
    /// *e* to a power.
    Exp,
    /// The natural logarithm.
    Log,
    /// The sine of an angle in radians.
    Sin,
    /// The cosine of an angle in radians.
    Cos,
    /// The tangent of an angle in radians.
    Tan,
    /// The angle between -π/2 and π/2 that has a given tangent.
    Atan,
    /// The hyperbolic tangent.
    Tanh,
}

impl Elementary {
    /// Every function, in the order of the discriminants.
    pub const ALL: [Self; 7] = [Self::Exp, Self::Log, Self::Sin, Self::Cos, Self::Tan, Self::Atan, Self::Tanh];
}

impl NumberMut<'_> {
    /// `function(a)`, fitted once. Zeros, infinities and arguments outside the domain follow IEEE 754.
    ///
    /// Where the destination has no NaN or infinity for those, the error is [`Invalid`](NumberError::Invalid) or
    /// [`Infinite`](NumberError::Infinite). An angle of 2^2097152 or more is [`TooLarge`](NumberError::TooLarge), as is
    /// a result that many bits too long for a type that wraps.
    pub fn elementary(self, function: Elementary, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        use Elementary::*;
        let negative = a.is_sign_negative();
        let sign = if negative { -1 } else { 1 };
        cx.without_draw(|cx| match function {
            _ if a.is_nan() => self.convert(a, cx),
            Exp | Cos if a.is_zero() => self.fit_integer(&BigInt::ONE, cx),
            // A division and a root give the logarithm's pole and NaN, with their flags.
            Log if a.is_zero() => self.div(NumberRef::BigInt(BigInt::from(-sign).view()), a, cx).map_err(of_logarithm),
            Log if negative => self.sqrt(a, cx).map_err(of_logarithm),
            _ if a.is_zero() => self.convert(a, cx),
            _ if !a.is_infinite() => self.transcendental(function, a, cx),
            Exp if negative => self.fit_integer(&BigInt::ZERO, cx),
            Exp | Log => self.convert(a, cx),
            Sin | Cos | Tan => self.sub(a, a, cx),
            Atan => self.fit_enclosed(&|bits| Some(constants::pi(bits)?.scaled(-1).negated_if(negative)), &[a], cx),
            Tanh => self.fit_integer(&sign.into(), cx),
        })
    }

    /// π, fitted once.
    pub fn pi(self, cx: &mut Context) -> Result<(), NumberError> {
        cx.without_draw(|cx| self.fit_enclosed(&constants::pi, &[], cx))
    }

    /// The argument is in the function's domain, and not zero.
    fn transcendental(self, function: Elementary, a: NumberRef, cx: &mut Context) -> Result<(), NumberError> {
        use Elementary::*;
        let mut argument = Ratio::of(a, cx);
        match function {
            Log if argument.dyadic().is_some_and(Dyadic::is_unit) => return self.fit_integer(&BigInt::ZERO, cx),
            Sin | Cos | Tan if argument.top() > MAX_DISCARDED_BITS as i64 => return Err(NumberError::TooLarge),
            Exp | Tanh if argument.top() > SATURATING_EXPONENT + 1 => {
                let sign = if argument.is_negative() { -1 } else { 1 };
                argument = Dyadic::new(sign.into(), SATURATING_EXPONENT).into();
            }
            _ => {}
        }
        self.fit_enclosed(&Application { function, argument }, &[a], cx)
    }
}

fn of_logarithm(error: NumberError) -> NumberError {
    match error {
        NumberError::DivisionByZero => NumberError::Infinite,
        NumberError::NegativeRoot => NumberError::Invalid,
        other => other,
    }
}

/// The value of a function at an argument.
struct Application {
    function: Elementary,
    argument: Ratio,
}

impl Enclosed for Application {
    fn enclose(&self, bits: u64) -> Option<Ball> {
        // These functions see the argument's fraction, so its whole part comes on top of the bits that are wanted.
        let whole_bits = self.argument.top().max(0) as u64;
        let circular = || functions::sine_and_cosine(&self.argument.ball(bits + whole_bits)?, bits);
        match self.function {
            Elementary::Exp => functions::exp(self.argument.ball(bits + whole_bits)?, bits + whole_bits),
            Elementary::Tanh => functions::tanh(self.argument.ball(bits + whole_bits)?, bits + whole_bits),
            Elementary::Sin => Some(circular()?.0),
            Elementary::Cos => Some(circular()?.1),
            Elementary::Tan => circular().and_then(|(sine, cosine)| sine.over(&cosine, bits)),
            Elementary::Log => functions::log(self.argument.ball(bits)?, bits),
            Elementary::Atan => functions::atan(self.argument.ball(bits)?, bits),
        }
    }

    /// A tiny argument brings the result very near itself or one, and a huge one brings `tanh` very near ±1.
    fn compare(&self, point: &Dyadic) -> Option<Ordering> {
        use Elementary::*;
        let beyond = |negative| if negative { Ordering::Less } else { Ordering::Greater };
        let outside = beyond(point.significand.is_negative());
        let is_argument = self.argument.dyadic() == Some(point);
        match self.function {
            Exp if point.is_unit() && outside.is_gt() => Some(beyond(self.argument.is_negative())),
            Cos | Tanh if point.is_unit() => Some(outside.reverse()),
            Sin | Atan | Tanh if is_argument => Some(outside.reverse()),
            Tan if is_argument && point.top() <= 0 => Some(outside),
            _ => None,
        }
    }
}
