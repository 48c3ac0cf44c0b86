//! Floats of up to 32 bits, held in an `f64`: decoding them, rounding to them, and encoding them.
//!
//! Whatever is particular to a format or a mode (its limits, its special encodings, what an overflow becomes) is a
//! constant that the number library works out while the code is being compiled.

use super::limbs::{Int, Shape};
use super::real::{DOUBLE_BITS, Real};
use super::translate::Translator;
use crate::num::*;
use crate::runtime::Address;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

pub const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// With exponents this small, no product or quotient of two numbers leaves the normal range of an `f64`.
pub const MODERATE_EXPONENT: i32 = 480;

/// Whether an `f64` can stand for the format's values, with room for arithmetic on them.
pub fn is_narrow(format: FloatFormat) -> bool {
    format.width() <= 32
        && (-MODERATE_EXPONENT..=0).contains(&least_exponent(format))
        && format.max_exponent().abs() < MODERATE_EXPONENT
}

/// Every value is a multiple of 2 to this power.
pub fn least_exponent(format: FloatFormat) -> i32 {
    format.min_exponent() - format.precision() as i32 + 1
}

/// Whether an encoding is the leading bits of the `f32` with the same value.
pub fn is_top_of_single(format: FloatFormat) -> bool {
    format.has_infinity() && (format.exponent_bits(), format.max_exponent()) == (8, 127)
}

/// The encoding of 2^`exponent` as an `f64`.
pub fn power_of_two(exponent: i32) -> u64 {
    ((exponent + 1023) as u64) << FRACTION_BITS
}

/// What converting `value` to `ty` gives, unless it faults.
pub fn encoded(ty: FloatType, value: f64) -> Option<u64> {
    let (mut out, value) = ([0], NumberRef::Float(&[value.to_bits()], FloatFormat::F64));
    NumberMut::Float(&mut out, ty).convert(value, &mut Context::default()).ok().map(|()| out[0])
}

pub fn decoded(format: FloatFormat, bits: u64) -> f64 {
    let (mut out, value) = ([0], NumberRef::Float(&[bits], format));
    NumberMut::Float(&mut out, FloatType::F64).convert(value, &mut Context::default()).expect("an f64 takes any value");
    f64::from_bits(out[0])
}

pub fn largest_encoding(format: FloatFormat) -> u64 {
    encoded(FloatType::new(format).with_overflow(Overflow::Sat), f64::MAX).expect("saturation does not fault")
}

pub fn largest(format: FloatFormat) -> f64 {
    decoded(format, largest_encoding(format))
}

/// What converting `value` to `ty` and back gives, with a NaN for a fault.
pub fn fitted(ty: FloatType, value: f64) -> f64 {
    encoded(ty, value).map_or(f64::NAN, |bits| decoded(ty.format(), bits))
}

/// The value of each encoding. Those within a binade are evenly spaced, which spares decoding most of them.
fn every_value(format: FloatFormat) -> Box<[f64]> {
    let (count, mut values) = (1 << (format.precision() - 1), Vec::with_capacity(1 << format.width()));
    for start in (0..1 << format.width()).step_by(count as usize) {
        let [first, last] = [start, start + count - 1].map(|bits| decoded(format, bits));
        let step = (last - first) / (count - 1) as f64;
        if step.is_finite() {
            values.extend((0..count).map(|index| first + index as f64 * step));
        } else {
            values.extend((start..start + count).map(|bits| decoded(format, bits)));
        }
    }
    values.into()
}

/// An `f64` that is to be rounded to a narrow format.
#[derive(Clone, Copy)]
pub struct Unrounded {
    pub real: Real,
    /// `None` if it is the exact result. Otherwise it has this many good bits, and in a mode that does not draw it lies
    /// on the same side as the exact result of every point at which the rounding changes.
    pub good_bits: Option<u32>,
    pub origin: Origin,
    pub is_seldom_negative_zero: bool,
}

/// The operands of which a value is the machine's result, if one of them is ready before the other.
#[derive(Clone, Copy)]
pub enum Origin {
    Sum { late: Value, early: Real, signs: [f64; 2] },
    Product { late: Value, early: Real },
    Other,
}

impl Unrounded {
    pub fn exact(real: Real) -> Self {
        Self { real, good_bits: None, origin: Origin::Other, is_seldom_negative_zero: false }
    }

    pub fn inexact(real: Real) -> Self {
        Self { good_bits: Some(DOUBLE_BITS), ..Self::exact(real) }
    }
}

impl Translator<'_> {
    /// Cranelift builds a scalar constant afresh in each block that uses it, but keeps a vector one in a register.
    pub fn double(&mut self, value: f64) -> Value {
        if self.builder.current_block().is_some_and(|block| self.builder.func.layout.is_cold(block)) {
            return self.ins().f64const(value);
        }
        let pooled = self.builder.func.dfg.constants.insert([value.to_le_bytes(); 2].as_flattened().into());
        let vector = self.ins().vconst(types::F64X2, pooled);
        self.ins().extractlane(vector, 0)
    }

    pub fn double_from(&mut self, bits: Value) -> Value {
        self.ins().bitcast(types::F64, MemFlagsData::new(), bits)
    }

    /// How far the fraction field moves between the format and an `f64`, and the `f64` that a zero exponent field
    /// would stand for if it had a leading one.
    fn alignment(format: FloatFormat) -> (u32, u64) {
        (f64::MANTISSA_DIGITS - format.precision(), power_of_two(format.min_exponent() - i32::from(format.has_zero())))
    }

    pub fn decode(&mut self, format: FloatFormat, bits: Value) -> Value {
        if is_top_of_single(format) {
            let raised = self.shifted_left(bits, 32 - format.width());
            let raised = self.ins().ireduce(types::I32, raised);
            let single = self.ins().bitcast(types::F32, MemFlagsData::new(), raised);
            return self.ins().fpromote(types::F64, single);
        }
        if format.width() <= 16 {
            // The look-up may be hoisted above a test that kept a stored encoding narrower than its storage.
            let bits =
                if format.width().is_multiple_of(8) { bits } else { self.masked(bits, (1 << format.width()) - 1) };
            let table = self.environment.decoding_tables.entry(format).or_insert_with(|| every_value(format));
            let (table, offset) = (Address::of::<[f64]>(table), self.shifted_left(bits, 3));
            let entry = self.plus(offset, table.to_word());
            return self.ins().load(types::F64, MemFlagsData::trusted().with_readonly().with_can_move(), entry, 0);
        }
        let (sign_bit, (shift, origin)) = (1 << (format.width() - 1), Self::alignment(format));
        let magnitude = self.masked(bits, sign_bit - 1);
        let aligned = self.shifted_left(magnitude, shift);
        let normal = self.plus(aligned, origin);
        // A subnormal is what the same fraction means in the lowest binade, less the leading one.
        let least_normal = power_of_two(format.min_exponent());
        let (with_one, one) = (self.plus(aligned, least_normal), self.double(f64::from_bits(least_normal)));
        let with_one = self.double_from(with_one);
        let subnormal = self.ins().fsub(with_one, one);
        let (subnormal, is_subnormal) =
            (self.bits_of(subnormal), self.test(IntCC::UnsignedLessThan, magnitude, 1 << (format.precision() - 1)));
        let mut size = self.ins().select(is_subnormal, subnormal, normal);

        let largest = largest_encoding(format);
        for (code, field, pattern, value, applies) in [
            (IntCC::UnsignedGreaterThan, magnitude, largest, f64::NAN, true),
            (IntCC::Equal, magnitude, largest + 1, f64::INFINITY, format.has_infinity()),
            (IntCC::Equal, bits, sign_bit, decoded(format, sign_bit), !format.has_negative_zero()),
        ] {
            if applies {
                let (is_special, special) = (self.test(code, field, pattern), self.word(value.to_bits()));
                size = self.ins().select(is_special, special, size);
            }
        }
        let sign = self.masked(bits, sign_bit);
        let sign = self.shifted_left(sign, 64 - format.width());
        let signed = self.ins().bor(size, sign);
        self.double_from(signed)
    }

    /// `fabs`, but with its mask in a register.
    pub fn size_of(&mut self, value: Value) -> Value {
        let mask = self.double(f64::from_bits(u64::MAX >> 1));
        self.ins().band(value, mask)
    }

    /// The first if either is a NaN. Unlike `fmax`, this is one instruction on x86-64.
    fn greater(&mut self, a: Value, b: Value) -> Value {
        let is_less = self.ins().fcmp(FloatCC::LessThan, a, b);
        self.ins().select(is_less, b, a)
    }

    /// The encoding of a finite value that the format has.
    pub fn encode_finite(&mut self, format: FloatFormat, value: Value) -> Value {
        if is_top_of_single(format) {
            let single = self.ins().fdemote(types::F32, value);
            let bits = self.bits_of(single);
            return self.shifted_right(bits, 32 - format.width(), false);
        }
        // Doubling a normal number, and giving a subnormal one a leading bit, puts the two on one scale.
        let ((shift, origin), least_normal) = (Self::alignment(format), power_of_two(format.min_exponent()));
        let (size, one) = (self.size_of(value), self.double(f64::from_bits(least_normal)));
        let addend = self.greater(size, one);
        let raised = self.ins().fadd(size, addend);
        let raised = self.bits_of(raised);
        let raised = self.shifted_right(raised, shift, false);
        let magnitude = self.plus(raised, ((origin + (1 << FRACTION_BITS)) >> shift).wrapping_neg());
        let sign = self.bits_of(value);
        let sign = self.shifted_right(sign, 63, false);
        let sign = self.shifted_left(sign, format.width() - 1);
        self.ins().bor(magnitude, sign)
    }

    /// The encoding and the value, with all the modes of `ty` applied, at any magnitude. What may fault, or needs more
    /// than an `f64` knows, falls back to the routine.
    pub fn fit_anywhere(&mut self, ty: FloatType, unrounded: Unrounded) -> [Value; 2] {
        let (format, exact) = (ty.format(), unrounded.real.value);
        let least_normal = self.double(f64::from_bits(power_of_two(format.min_exponent())));
        let (unrounded_size, largest) = (self.size_of(exact), self.double(largest(format)));
        let mut size = unrounded_size;
        if ty.overflow() == Overflow::Sat {
            // Saturation may be common, so it takes no branch.
            let is_past = self.ins().fcmp(FloatCC::LessThan, largest, size);
            size = self.ins().select(is_past, largest, size);
        }
        size = self.round_size(format, self.rounding_of(ty.rounding()), size, unrounded);
        let is_beyond = if ty.overflow() == Overflow::Sat {
            let infinity = self.double(f64::INFINITY);
            self.ins().fcmp(FloatCC::UnorderedOrGreaterThanOrEqual, unrounded_size, infinity)
        } else {
            self.ins().fcmp(FloatCC::UnorderedOrGreaterThan, size, largest)
        };
        if ty.flushes_to_zero() {
            let (is_subnormal, zero) = (self.ins().fcmp(FloatCC::LessThan, size, least_normal), self.double(0.0));
            size = self.ins().select(is_subnormal, zero, size);
        }
        let sign = self.ins().bxor(exact, unrounded_size);
        let mut rounded = self.ins().bor(size, sign);
        if !format.has_negative_zero() {
            let zero = self.double(0.0);
            rounded = self.ins().fadd(rounded, zero);
        }
        if !format.has_zero() {
            let is_below = self.ins().fcmp(FloatCC::LessThan, exact, least_normal);
            self.fall_back_if(is_below);
        }
        let bits = self.encode_finite(format, rounded);
        if ty.overflow() == Overflow::Trap {
            self.fall_back_if(is_beyond);
            return [bits, rounded];
        }
        let (beyond, done) = (self.cold_block(), self.builder.create_block());
        let fitted = [types::I64, types::F64].map(|ty| self.builder.append_block_param(done, ty));
        self.ins().brif(is_beyond, beyond, &[], done, &[bits.into(), rounded.into()]);
        self.continue_in(beyond);
        let limit = self.beyond_range(ty, exact);
        self.ins().jump(done, &limit.map(Into::into));
        self.continue_in(done);
        fitted
    }

    /// The encoding and the value that an overflow, an infinity or a NaN becomes.
    fn beyond_range(&mut self, ty: FloatType, exact: Value) -> [Value; 2] {
        if !ty.format().has_nan() {
            let is_nan = self.is_nan(exact);
            self.fall_back_if(is_nan);
            self.mark_cold();
        }
        let cases = [(FloatCC::LessThan, 0.0, f64::MIN), (FloatCC::GreaterThan, 0.0, f64::MAX)];
        let infinities = [f64::NEG_INFINITY, f64::INFINITY].map(|infinity| (FloatCC::Equal, infinity, infinity));
        let nan = self.word(encoded(ty, f64::NAN).unwrap_or_default());
        let bits = cases.into_iter().chain(infinities).fold(nan, |otherwise, (code, against, example)| {
            let (against, fitted) = (self.double(against), encoded(ty, example).map_or(nan, |bits| self.word(bits)));
            let applies = self.ins().fcmp(code, exact, against);
            self.ins().select(applies, fitted, otherwise)
        });
        [bits, self.decode(ty.format(), bits)]
    }

    /// A magnitude, rounded to the format's precision, or to its last subnormal place, with no upper limit.
    fn round_size(&mut self, format: FloatFormat, rounding: Rounding, size: Value, unrounded: Unrounded) -> Value {
        let precision = format.precision();
        let [exponent_field, lowest] =
            [f64::INFINITY, f64::from_bits(power_of_two(format.min_exponent()))].map(|it| self.double(it));
        let binade = self.ins().band(size, exponent_field);
        let binade = self.greater(binade, lowest);
        if rounding == Rounding::NearestEven {
            // Adding a number whose last place is the format's makes the machine round there. If that number
            // overflows the outcome is a NaN, which is as far beyond the range.
            let factor = self.double(f64::from_bits(power_of_two((f64::MANTISSA_DIGITS - precision) as i32)));
            let magic = self.ins().fmul(binade, factor);
            let sum = self.ins().fadd(size, magic);
            return self.ins().fsub(sum, magic);
        }
        let (binade, highest) = (self.bits_of(binade), self.word(power_of_two(format.max_exponent() + 1)));
        let binade = self.ins().umin(binade, highest);
        let (unit, one_squared) = (
            self.plus(binade, (u64::from(precision - 1) << FRACTION_BITS).wrapping_neg()),
            self.word(2 * power_of_two(0)),
        );
        let inverse = self.ins().isub(one_squared, unit);
        let (unit, inverse) = (self.double_from(unit), self.double_from(inverse));
        let units = self.ins().fmul(size, inverse);
        let whole = self.ins().trunc(units);
        let fraction = self.ins().fsub(units, whole);
        let increment = if rounding == Rounding::Stochastic {
            self.draw_against(fraction, unrounded.good_bits.map(|good_bits| good_bits - precision))
        } else {
            let flags = [(FloatCC::GreaterThan, 0.0), (FloatCC::GreaterThanOrEqual, 0.5), (FloatCC::GreaterThan, 0.5)];
            let flags = flags.map(|(code, against)| {
                let against = self.double(against);
                self.ins().fcmp(code, fraction, against)
            });
            let (tail, truncated) = (self.count_flags(&flags), self.ins().fcvt_to_sint_sat(types::I64, whole));
            let signed = Int::word(self.bits_of(unrounded.real.value), Shape::I64);
            let is_negative = self.is_negative(&signed);
            self.increment(rounding, truncated, tail, is_negative)
        };
        let increment = self.ins().fcvt_from_sint(types::F64, increment);
        let rounded = self.ins().fadd(whole, increment);
        self.ins().fmul(rounded, unit)
    }

    /// 1 if the draw is below a fraction. If the fraction's good bits cannot tell, the routine decides.
    fn draw_against(&mut self, fraction: Value, good_bits: Option<u32>) -> Value {
        let scale = self.double(f64::from_bits(power_of_two(64)));
        let scaled = self.ins().fmul(fraction, scale);
        let (threshold, draw) = (self.ins().fcvt_to_uint_sat(types::I64, scaled), self.peek_draw());
        if let Some(good_bits) = good_bits {
            let margin = 2 << (64 - good_bits);
            let distance = self.ins().isub(draw, threshold);
            let distance = self.plus(distance, margin);
            let is_close = self.test(IntCC::UnsignedLessThanOrEqual, distance, 2 * margin);
            self.fall_back_if(is_close);
        }
        let is_below = self.ins().icmp(IntCC::UnsignedLessThan, draw, threshold);
        self.count_flags(&[is_below])
    }
}
