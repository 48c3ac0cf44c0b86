//! Floats of up to 32 bits, by way of an `f64`, and conversions between floats and words.
//!
//! An operation is done so that one more rounding gives the right bits: exactly, or rounded to odd, or with a quotient
//! too far from any point at which a rounding changes to have landed on one. Infinities, NaNs, flushing and overflow
//! that does not saturate are left to the routine.

use super::compare::Answers;
use super::lower::{Lowering, NoShortcut, Shortcut, require};
use super::rounding::{MAX_DROPPED_BITS, Rounder};
use crate::bytecode::{ArithmeticOp, ExtremeOp, Operand, Reg, UnaryOp};
use crate::num::{FloatFormat, FloatType, Overflow, Rounding, Specials};
use crate::runtime::{Frame, Location, Slot};

const DOUBLE_BITS: u32 = f64::MANTISSA_DIGITS;
const FRACTION_BITS: u32 = DOUBLE_BITS - 1;
const SIGN: u64 = 1 << 63;
/// With exponents this small, no product or quotient of two numbers leaves the normal range of an `f64`.
const MODERATE_EXPONENT: i32 = 480;

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << FRACTION_BITS)
}

fn is_narrow(format: FloatFormat) -> bool {
    let least_exponent = format.min_exponent() - format.precision() as i32;
    format.width() <= 32
        && (-MODERATE_EXPONENT..0).contains(&least_exponent)
        && format.min_exponent() <= 1
        && format.max_exponent() < MODERATE_EXPONENT
}

#[derive(Clone, Copy)]
struct Decoder {
    raise_bits: u32,
    lower_bits: u32,
    /// The fields, once they lie where those of an `f64` do.
    mask: u64,
    largest: u64,
    /// The NaN that stands where -0 would, or no encoding at all.
    lone_nan: u64,
    /// What makes up for the different bias.
    factor: f64,
}

impl Decoder {
    fn new(format: FloatFormat) -> Shortcut<Self> {
        require(is_narrow(format) || format == FloatFormat::F64)?;
        let (specials, sign) = (format.specials().ok_or(NoShortcut)?, 1 << (format.width() - 1));
        let largest = match specials {
            Specials::Ieee => sign - 1 - (1 << (format.precision() - 1)),
            Specials::NoInf => sign - 2,
            Specials::UnsignedZero | Specials::NoNaN => sign - 1,
        };
        let (raise_bits, lower_bits) = (64 - format.width(), 11 - format.exponent_bits());
        Ok(Self {
            raise_bits,
            lower_bits,
            mask: SIGN | !SIGN >> lower_bits,
            largest: largest << raise_bits >> lower_bits,
            lone_nan: if specials == Specials::UnsignedZero { sign } else { u64::MAX },
            factor: power_of_two(1022 + format.min_exponent()),
        })
    }

    /// `None` unless it is finite.
    #[inline(always)]
    fn decode(&self, bits: u64) -> Option<f64> {
        let aligned = ((bits << self.raise_bits) as i64 >> self.lower_bits) as u64 & self.mask;
        if aligned & !SIGN > self.largest || bits == self.lone_nan {
            return None;
        }
        Some(f64::from_bits(aligned) * self.factor)
    }
}

#[derive(Clone, Copy)]
struct Encoder {
    rounder: Rounder,
    /// These two as an `f64` has them.
    largest: u64,
    least_exponent: u32,
    dropped_bits: u32,
    sign: u64,
    /// What is below this is flushed.
    least_kept: u64,
    saturates: bool,
    has_negative_zero: bool,
}

impl Encoder {
    fn new(ty: FloatType) -> Shortcut<Self> {
        let (format, decoder) = (ty.format(), Decoder::new(ty.format())?);
        require(is_narrow(format))?;
        Ok(Self {
            rounder: Rounder::new(ty.rounding())?,
            largest: (f64::from_bits(decoder.largest) * decoder.factor).to_bits(),
            least_exponent: (format.min_exponent() + 1023) as u32,
            dropped_bits: DOUBLE_BITS - format.precision(),
            sign: 1 << (format.width() - 1),
            least_kept: u64::from(ty.flushes_to_zero()) << (format.precision() - 1),
            saturates: ty.overflow() == Overflow::Sat,
            has_negative_zero: format.has_negative_zero(),
        })
    }

    #[inline(always)]
    fn encode(&self, value: f64) -> Option<u64> {
        let (mut size, signs) = (value.to_bits() & !SIGN, value.to_bits() as i64 >> 63);
        if size > self.largest {
            std::hint::cold_path();
            size = (self.saturates && value.is_finite()).then_some(self.largest)?;
        }
        // A normal number keeps its exponent, as the format has it. A subnormal keeps its leading one there.
        let exponent = ((size >> FRACTION_BITS) as u32).min(self.least_exponent);
        let fields = if size == 0 { 0 } else { size as i64 - ((i64::from(exponent) - 1) << FRACTION_BITS) };
        let dropped_bits = (self.dropped_bits + self.least_exponent - exponent).min(MAX_DROPPED_BITS);
        let rounded = ((self.rounder.shift((fields ^ signs) - signs, dropped_bits) ^ signs) - signs) as u64;
        if rounded < self.least_kept && size != 0 {
            return None;
        }
        Some(if self.has_negative_zero || rounded != 0 { rounded | signs as u64 & self.sign } else { 0 })
    }
}

/// An operand that reads itself.
#[derive(Clone, Copy)]
struct Real(Location, Decoder);

impl Real {
    #[inline(always)]
    fn get(&self, frame: Frame) -> Option<f64> {
        self.1.decode(frame.read::<1>(self.0)[0])
    }
}

/// The sum rounded to odd, by Knuth's two-sum. Numbers that cancel give -0 when rounding down, and in no other mode.
#[inline(always)]
fn sum_to_odd(a: f64, b: f64, rounds_down: bool) -> f64 {
    let sum = if rounds_down { -(-a - b) } else { a + b };
    let b_part = sum - a;
    let lost = (a - (sum - b_part)) + (b - b_part);
    if lost == 0.0 {
        return sum;
    }
    std::hint::cold_path();
    let overshot = (sum.to_bits() ^ lost.to_bits()) >> 63;
    f64::from_bits((sum.to_bits() - overshot) | 1)
}

impl Lowering<'_> {
    fn float_type(&self, operand: impl Into<Operand>) -> Shortcut<FloatType> {
        self.site.ty(operand).as_float().ok_or(NoShortcut)
    }

    fn precision(&self, operand: impl Into<Operand>) -> Shortcut<u32> {
        Ok(self.float_type(operand)?.format().precision())
    }

    fn decoder(&self, operand: Operand) -> Shortcut<Decoder> {
        Decoder::new(self.float_type(operand)?.format())
    }

    /// An operand of arithmetic, for which an `f64` would leave no room.
    fn real(&self, operand: Operand) -> Shortcut<Real> {
        require(is_narrow(self.float_type(operand)?.format()))?;
        Ok(Real(self.site.location(operand), self.decoder(operand)?))
    }

    /// `op` is given the first operand's value.
    fn by_way_of_double(
        &mut self,
        dst: Reg,
        first: Operand,
        op: impl Fn(f64, Frame) -> Option<f64> + Copy + 'static,
    ) -> Shortcut {
        let (encoder, Real(_, decoder)) = (Encoder::new(self.float_type(dst)?)?, self.real(first)?);
        self.attempt(self.site.slot(dst), first, move |bits, frame| encoder.encode(op(decoder.decode(bits)?, frame)?));
        Ok(())
    }

    pub fn narrow_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (lhs, rhs) = self.latest_first(matches!(op, ArithmeticOp::Add | ArithmeticOp::Mul), lhs, rhs);
        let (mut b, rounds_down) = (self.real(rhs)?, self.float_type(dst)?.rounding() == Rounding::Down);
        let (lhs_bits, rhs_bits) = (self.precision(lhs)?, self.precision(rhs)?);
        match op {
            ArithmeticOp::Add | ArithmeticOp::Sub => {
                b.1.factor *= if op == ArithmeticOp::Sub { -1.0 } else { 1.0 };
                self.by_way_of_double(dst, lhs, move |a, frame| Some(sum_to_odd(a, b.get(frame)?, rounds_down)))
            }
            ArithmeticOp::Mul if lhs_bits + rhs_bits <= DOUBLE_BITS => {
                self.by_way_of_double(dst, lhs, move |a, frame| Some(a * b.get(frame)?))
            }
            // A quotient that misses a number of p + 1 bits does so by more than one part in 2^this.
            ArithmeticOp::Div if self.precision(dst)? + 1 + rhs_bits < DOUBLE_BITS => {
                self.by_way_of_double(dst, lhs, move |a, frame| Some(a / b.get(frame)?))
            }
            _ => Err(NoShortcut),
        }
    }

    pub fn narrow_fma(&mut self, dst: Reg, [lhs, rhs, addend]: [Operand; 3]) -> Shortcut {
        require(self.precision(lhs)? + self.precision(rhs)? <= DOUBLE_BITS)?;
        let (b, c, rounds_down) =
            (self.real(rhs)?, self.real(addend)?, self.float_type(dst)?.rounding() == Rounding::Down);
        self.by_way_of_double(dst, lhs, move |a, frame| Some(sum_to_odd(a * b.get(frame)?, c.get(frame)?, rounds_down)))
    }

    pub fn narrow_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Shortcut {
        match op {
            UnaryOp::Neg | UnaryOp::Abs => {
                self.by_way_of_double(dst, src, move |a, _| Some(if op == UnaryOp::Neg { -a } else { a.abs() }))
            }
            // As for a quotient, with the root for the divisor.
            UnaryOp::Sqrt if 2 * self.precision(dst)? + 3 < DOUBLE_BITS => {
                self.by_way_of_double(dst, src, |a, _| Some(a.sqrt()))
            }
            _ => Err(NoShortcut),
        }
    }

    pub fn narrow_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (b, takes_lesser) = (self.real(rhs)?, op.takes_lesser());
        self.by_way_of_double(dst, lhs, move |a, frame| {
            b.get(frame).map(|b| if a.total_cmp(&b).is_lt() == takes_lesser { a } else { b })
        })
    }

    pub fn narrow_compare(&mut self, answers: Answers, dst: Slot, lhs: Operand, rhs: Operand) -> Shortcut {
        let (a, b) = (self.decoder(lhs)?, Real(self.site.location(rhs), self.decoder(rhs)?));
        self.attempt(dst, lhs, move |bits, frame| Some(answers.on(a.decode(bits)?, b.get(frame)?)));
        Ok(())
    }

    pub fn narrow_convert(&mut self, dst: Reg, src: Operand) -> Shortcut {
        if let Ok(decoder) = self.decoder(src) {
            return self.convert_double(dst, src, move |bits| decoder.decode(bits));
        }
        let extent = self.extent(src)?;
        require(extent.fits_i64() && extent.scale.abs() <= MODERATE_EXPONENT)?;
        let unit = power_of_two(-extent.scale);
        self.convert_double(dst, src, move |word| {
            ((word as i64).unsigned_abs() <= 1 << DOUBLE_BITS).then_some(word as i64 as f64 * unit)
        })
    }

    fn convert_double(
        &mut self,
        dst: Reg,
        src: Operand,
        exact: impl Fn(u64) -> Option<f64> + Copy + 'static,
    ) -> Shortcut {
        let (ty, dst) = (self.float_type(dst)?, self.site.slot(dst));
        match ty {
            FloatType::F64 => self.attempt(dst, src, move |word, _| Some(exact(word)?.to_bits())),
            FloatType::F32 => self.attempt(dst, src, move |word, _| Some((exact(word)? as f32).to_bits().into())),
            _ => {
                let encoder = Encoder::new(ty)?;
                self.attempt(dst, src, move |word, _| encoder.encode(exact(word)?));
            }
        }
        Ok(())
    }

    /// To an integer or to fixed point. The routine takes what does not fit.
    pub fn convert_from_float(&mut self, dst: Reg, src: Operand) -> Shortcut {
        /// With the lower one sticky, they are all that any rounding needs.
        const GUARD_BITS: u32 = 2;
        let (decoder, goal) = (self.decoder(src)?, self.extent(dst)?);
        require((0..=MODERATE_EXPONENT).contains(&goal.scale))?;
        let (rounder, factor) =
            (Rounder::new(self.word_type(dst)?.rounding())?, power_of_two(goal.scale + GUARD_BITS as i32));
        let (least, greatest) = (goal.least as i64, goal.greatest.min(i64::MAX.into()) as i64);
        self.attempt(self.site.slot(dst), src, move |bits, _| {
            let scaled = decoder.decode(bits)? * factor;
            let truncated = (scaled.abs() < (1u64 << 62) as f64).then_some(scaled as i64)?;
            let floor = truncated - i64::from(truncated as f64 > scaled);
            let rounded = rounder.shift(floor | i64::from(truncated as f64 != scaled), GUARD_BITS);
            (least <= rounded && rounded <= greatest).then_some(rounded as u64)
        });
        Ok(())
    }
}
