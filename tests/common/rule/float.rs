//! Float formats: what their bits stand for, and what becomes of a result that they cannot hold.

use super::Outcome;
use super::number::{encoding, low_bits, raised_if};
use super::real::{Magnitude, Real, log2, power_of_two};
use super::rounding::{Candidate, round_at};
use apvm::num::{BigInt, BigRat, Flags, FloatFormat, FloatType, NumberError, Overflow, Rounding, Specials};

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// A sign, an exponent field and a fraction.
    Plain(Specials),
    /// As IEEE 754, but with the leading bit stored.
    X87,
    /// Only an exponent field.
    PowerOfTwo,
    /// A double, under another with what the first leaves over.
    Pair,
}

const IEEE: Layout = Layout::Plain(Specials::Ieee);

pub struct Float {
    pub ty: FloatType,
    layout: Layout,
    fraction_bits: u64,
    /// The exponent field with every bit set.
    top_field: i64,
    bias: i64,
    /// Of the least normal value.
    pub min_exponent: i64,
    pub largest: BigRat,
}

fn double() -> Float {
    Float::new(FloatType::F64)
}

impl Float {
    pub fn new(ty: FloatType) -> Self {
        let format = ty.format();
        let layout = match format {
            FloatFormat::F80 => Layout::X87,
            FloatFormat::F8E8M0FNU => Layout::PowerOfTwo,
            _ => format.specials().map_or(Layout::Pair, Layout::Plain),
        };
        let (fraction_bits, top_field) = (i64::from(format.precision()) - 1, (1 << format.exponent_bits()) - 1);
        let bias = if let Layout::Plain(_) = layout { format.bias().into() } else { top_field / 2 };
        // So many steps below the power of two that ends the numbers with this exponent field.
        let below_end = |field: i64, steps: i64| {
            power_of_two(field - bias + 1) - power_of_two(field - bias - fraction_bits) * steps
        };
        let (min_exponent, largest) = match layout {
            IEEE | Layout::X87 => (1 - bias, below_end(top_field - 1, 1)),
            Layout::Plain(Specials::NoInf) => (1 - bias, below_end(top_field, 2)),
            Layout::Plain(_) => (1 - bias, below_end(top_field, 1)),
            Layout::PowerOfTwo => (-bias, below_end(top_field - 1, 1)),
            // The low double must stay exact, and the high one finite.
            Layout::Pair => (1 - bias + 53, below_end(top_field - 1, (1 << 52) + 1)),
        };
        Self { ty, layout, fraction_bits: fraction_bits as u64, top_field, bias, min_exponent, largest }
    }

    fn has_infinity(&self) -> bool {
        matches!(self.layout, IEEE | Layout::X87 | Layout::Pair)
    }

    /// The bit that holds the sign of a NaN, if it has one.
    pub fn nan_sign(&self) -> BigInt {
        match self.layout {
            Layout::Plain(Specials::UnsignedZero) | Layout::PowerOfTwo => 0.into(),
            Layout::Pair => double().nan_sign(),
            _ => self.join(true, 0, &0.into()),
        }
    }

    pub fn last_place(&self, magnitude: &BigRat) -> i64 {
        let exponent = if magnitude.is_zero() { self.min_exponent } else { log2(magnitude).max(self.min_exponent) };
        exponent - self.fraction_bits as i64
    }

    pub fn decode(&self, bits: &BigInt) -> Real {
        let field = i64::try_from(bits >> self.stored_bits() & BigInt::from(self.top_field));
        let (field, negative) = (field.unwrap(), bits.bit(u64::from(self.ty.format().width()) - 1));
        let (fraction, leading) = (low_bits(bits, self.fraction_bits), BigInt::from(1) << self.fraction_bits);
        let nan = |signalling| Real { negative, magnitude: Magnitude::Nan { signalling } };
        match self.layout {
            Layout::Pair => {
                let [high, low] = [low_bits(bits, 64), bits >> 64].map(|bits| double().decode(&bits));
                if low.is_zero() { high } else { high.sum(&low).real }
            }
            Layout::PowerOfTwo if field == self.top_field => Real::NAN,
            Layout::PowerOfTwo => power_of_two(field - self.bias).into(),
            IEEE | Layout::X87 if field == self.top_field && fraction.is_zero() => Real::infinity(negative),
            IEEE | Layout::X87 if field == self.top_field => nan(!fraction.bit(self.fraction_bits - 1)),
            Layout::Plain(Specials::NoInf) if field == self.top_field && &fraction + 1 == leading => nan(false),
            Layout::Plain(Specials::UnsignedZero) if negative && field == 0 && fraction.is_zero() => Real::NAN,
            _ => {
                let significand = if field == 0 { fraction } else { fraction + leading };
                Real::finite(negative, significand.into()).scaled(field.max(1) - self.bias - self.fraction_bits as i64)
            }
        }
    }

    /// The bits of a value that the format has. Every NaN becomes the default one.
    pub fn encode(&self, real: &Real) -> BigInt {
        let leading = BigInt::from(1) << self.fraction_bits;
        match (self.layout, &real.magnitude) {
            (Layout::Pair, Magnitude::Finite(magnitude)) => {
                let high = round_at(real, double().last_place(magnitude), Rounding::NearestEven.into());
                let low = real.fraction().unwrap() - high.fraction().unwrap();
                double().encode(&low.into()) << 64 | double().encode(&high)
            }
            (Layout::Pair, _) => double().encode(real),
            (Layout::PowerOfTwo, Magnitude::Finite(magnitude)) => (self.last_place(magnitude) + self.bias).into(),
            (Layout::PowerOfTwo, _) => self.top_field.into(),
            (layout, Magnitude::Finite(magnitude)) => {
                let place = self.last_place(magnitude);
                let significand = (magnitude * power_of_two(-place)).numerator().clone();
                let field = if significand < leading { 0 } else { place + self.fraction_bits as i64 + self.bias };
                let unsigned = layout == Layout::Plain(Specials::UnsignedZero) && magnitude.is_zero();
                self.join(real.negative && !unsigned, field, &significand)
            }
            (_, Magnitude::Infinite) => self.join(real.negative, self.top_field, &leading),
            (Layout::Plain(Specials::NoInf), _) => self.join(false, self.top_field, &(leading - 1)),
            (Layout::Plain(Specials::UnsignedZero), _) => self.join(true, 0, &0.into()),
            _ => self.join(false, self.top_field, &(&leading + (&leading >> 1))),
        }
    }

    fn stored_bits(&self) -> u64 {
        self.fraction_bits + u64::from(self.layout == Layout::X87)
    }

    fn join(&self, negative: bool, field: i64, significand: &BigInt) -> BigInt {
        let head = BigInt::from(i64::from(negative) * (self.top_field + 1) + field);
        head << self.stored_bits() | low_bits(significand, self.stored_bits())
    }

    /// Whether the format has nothing to round a number to: `f8e8m0fnu` has no sign and no zero.
    pub fn excludes(&self, real: &Real) -> bool {
        self.layout == Layout::PowerOfTwo && !real.is_nan() && (real.negative || real.is_zero())
    }

    /// Fits a multiple of the last place.
    pub fn fit_rounded(&self, negative: bool, magnitude: BigRat, inexact: bool) -> Candidate {
        if magnitude > self.largest {
            let overflow = |real| match self.ty.overflow() {
                Overflow::Trap => Err(NumberError::Overflow),
                _ => self.deliver(&real, Flags::OVERFLOW | Flags::INEXACT),
            };
            let stopped = Some(overflow(Real::finite(negative, self.largest.clone())));
            return Candidate { outcome: overflow(self.for_infinity(negative)), stopped };
        }
        let tiny = magnitude < power_of_two(self.min_exponent);
        let flushed = tiny && self.ty.flushes_to_zero() && !magnitude.is_zero();
        let flags = raised_if(inexact || flushed, Flags::INEXACT | raised_if(tiny, Flags::UNDERFLOW));
        self.deliver(&Real::finite(negative, if flushed { 0.into() } else { magnitude }), flags).into()
    }

    /// Fits an infinity or a NaN, for which the operation raised `flags`.
    pub fn fit_special(&self, real: &Real, flags: Flags) -> Outcome {
        let traps = self.ty.overflow() == Overflow::Trap;
        if real.is_nan() {
            let panics = self.layout == Layout::Plain(Specials::NoNaN) || (traps && flags == Flags::INVALID);
            return if panics { Err(NumberError::Invalid) } else { self.deliver(real, flags) };
        }
        let stand_in = self.for_infinity(real.negative);
        match (flags == Flags::DIV_BY_ZERO, &stand_in.magnitude) {
            (true, _) if traps => Err(NumberError::DivisionByZero),
            (true, _) | (_, Magnitude::Infinite) => self.deliver(&stand_in, flags),
            _ if traps => Err(NumberError::Overflow),
            _ => self.deliver(&stand_in, Flags::INEXACT),
        }
    }

    fn for_infinity(&self, negative: bool) -> Real {
        if self.ty.overflow() == Overflow::Sat || self.layout == Layout::Plain(Specials::NoNaN) {
            Real::finite(negative, self.largest.clone())
        } else if self.has_infinity() {
            Real::infinity(negative)
        } else {
            Real::NAN
        }
    }

    fn deliver(&self, real: &Real, flags: Flags) -> Outcome {
        Ok((encoding(&self.encode(real), self.ty.format().width()), flags))
    }
}
