//! Operands as `f64`s, with what is known of them, so that rounding can leave out the cases that cannot arise.

use super::convention::Class;
use super::integer::require;
use super::limbs::{Int, Shape};
use super::narrow::{MODERATE_EXPONENT, decoded, is_narrow, least_exponent, power_of_two};
use super::translate::{Inline, Translator};
use crate::bytecode::Operand;
use crate::num::kernel::significand_and_exponent;
use crate::num::{FloatFormat, FloatType};
use cranelift_codegen::ir::{self, InstBuilder, Value, types};

pub const DOUBLE_BITS: u32 = f64::MANTISSA_DIGITS;

/// An `f64`, and what is known of it.
#[derive(Clone, Copy)]
pub struct Real {
    pub value: Value,
    /// If it is finite, it has at most so many bits, is a multiple of 2^`low`, and is below 2^`high`.
    pub precision: u32,
    pub low: i32,
    pub high: i32,
    pub is_finite: bool,
    /// A guess at how long it keeps its users waiting, by [`lateness`](super::lateness::lateness).
    pub lateness: u32,
}

impl Real {
    /// Some value of the format.
    fn of_format(value: Value, format: FloatFormat) -> Self {
        let (precision, low, high) = (format.precision(), least_exponent(format), format.max_exponent() + 1);
        Self { value, precision, low, high, is_finite: !format.has_nan(), lateness: 0 }
    }

    pub fn any(value: Value) -> Self {
        Self::of_format(value, FloatFormat::F64)
    }

    fn of_constant(value: Value, finite: f64) -> Self {
        let (significand, exponent) = if finite == 0.0 { (1, 0) } else { significand_and_exponent(finite) };
        let (low, high) = (exponent + significand.trailing_zeros() as i32, exponent + significand.ilog2() as i32 + 1);
        Self { value, precision: (high - low) as u32, low, high, is_finite: true, lateness: 0 }
    }

    pub fn is_moderate(self) -> bool {
        self.low >= -MODERATE_EXPONENT && self.high <= MODERATE_EXPONENT
    }

    /// A `value` with the magnitude of one or the other.
    pub fn either(self, other: Self, value: Value) -> Self {
        Self {
            value,
            precision: self.precision.max(other.precision),
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_finite: self.is_finite && other.is_finite,
            lateness: self.lateness.max(other.lateness),
        }
    }

    /// With the precision of the exact sum, which may be more than `value` has.
    pub fn sum(self, other: Self, value: Value) -> Self {
        let Self { low, high, .. } = self.either(other, value);
        Self { precision: (high + 1 - low) as u32, high: high + 1, ..self.either(other, value) }
    }

    /// Likewise.
    pub fn product(self, other: Self, value: Value) -> Self {
        let precision = self.precision + other.precision - u32::from(self.precision.min(other.precision) == 1);
        Self { precision, low: self.low + other.low, high: self.high + other.high, ..self.either(other, value) }
    }
}

impl Translator<'_> {
    /// Any operand that an `f64` holds exactly.
    pub fn real(&mut self, operand: Operand) -> Inline<Real> {
        let Some(format) = self.site.ty(operand).as_float().map(FloatType::format) else {
            let (int, scale) = (self.int(operand)?, self.scale_of(operand));
            require(int.shape.width <= DOUBLE_BITS)?;
            return self.scaled_real(&int, scale);
        };
        let value = match self.class(operand) {
            Class::Float(types::F32) => {
                let single = self.read_loose(operand);
                self.ins().fpromote(types::F64, single)
            }
            Class::Words(_) if format == FloatFormat::F64 => {
                let bits = self.read_word(operand);
                self.double_from(bits)
            }
            _ => require(format == FloatFormat::F64 || is_narrow(format)).map(|()| self.read_loose(operand))?,
        };
        Ok(match self.constant_double(operand) {
            Some(constant) if constant.is_finite() => Real::of_constant(value, constant),
            _ => Real::of_format(value, format),
        })
    }

    /// The value of a constant float that an `f64` holds.
    pub fn constant_double(&self, operand: Operand) -> Option<f64> {
        Some(decoded(self.site.ty(operand).as_float()?.format(), self.site.constant_word(operand)?))
    }

    /// The nearest `f64` to a word times 2^-`scale`.
    pub fn scaled_real(&mut self, int: &Int, scale: i32) -> Inline<Real> {
        require(int.limbs.len() == 1 && scale.abs() <= MODERATE_EXPONENT)?;
        let (whole, precision) = (self.float_from_word(types::F64, int), int.shape.width);
        let value = self.times(whole, f64::from_bits(power_of_two(-scale)));
        Ok(Real { value, precision, low: -scale, high: precision as i32 - scale, is_finite: true, lateness: 0 })
    }

    pub fn float_from_word(&mut self, ty: ir::Type, int: &Int) -> Value {
        if int.shape.fits(Shape::I64) {
            self.ins().fcvt_from_sint(ty, int.limbs[0])
        } else {
            self.ins().fcvt_from_uint(ty, int.limbs[0])
        }
    }

    pub fn times(&mut self, value: Value, factor: f64) -> Value {
        if factor == 1.0 {
            return value;
        }
        let factor = self.double(factor);
        self.ins().fmul(value, factor)
    }
}
