//! Arithmetic with a float for its result.
//!
//! `f32` and `f64` have the machine's own. Everything else that fits is done in `f64`, in such a way that rounding
//! the outcome to the destination gives what rounding the exact result would: it is exact, or rounded to odd, or
//! provably too far from any point at which a rounding changes to have landed on one.

use super::convention::Class;
use super::integer::require;
use super::limbs::{Int, Shape};
use super::narrow::{MODERATE_EXPONENT, Unrounded, is_narrow, power_of_two};
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{ArithmeticOp, Condition, ExtremeOp, Operand, Property, Reg, UnaryOp};
use crate::num::{FloatFormat, FloatType, Overflow, Rounding};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, Value, types};

const DOUBLE_BITS: u32 = f64::MANTISSA_DIGITS;

/// An `f64` that holds an operand or a product exactly, and what is known of it if it is finite.
#[derive(Clone, Copy)]
pub struct Real {
    pub value: Value,
    precision: u32,
    /// It is a multiple of 2^`low`, and below 2^`high`.
    low: i32,
    high: i32,
}

impl Real {
    fn is_moderate(self) -> bool {
        self.low >= -MODERATE_EXPONENT && self.high <= MODERATE_EXPONENT
    }
}

fn exact(value: Value) -> Unrounded {
    Unrounded { value, good_bits: None }
}

fn inexact(value: Value) -> Unrounded {
    Unrounded { value, good_bits: Some(DOUBLE_BITS) }
}

impl Translator<'_> {
    pub fn is_nan(&mut self, value: Value) -> Value {
        self.ins().fcmp(FloatCC::Unordered, value, value)
    }

    /// The format of a float that is held as its encoding and an `f64`.
    pub fn narrow_format(&self, operand: impl Into<Operand>) -> Option<FloatFormat> {
        let float = self.site.ty(operand).as_float().filter(|&float| float != FloatType::F32)?;
        Some(float.format()).filter(|&format| is_narrow(format))
    }

    /// The type of a destination that can be rounded to inline.
    fn float_target(&self, dst: Reg) -> Inline<FloatType> {
        require(self.narrow_format(dst).is_some() || matches!(self.class(dst), Class::Float(_)))?;
        self.site.ty(dst).as_float().ok_or(NotInline)
    }

    /// Any operand that an `f64` holds exactly.
    pub fn real(&mut self, operand: Operand) -> Inline<Real> {
        let Some(format) = self.site.ty(operand).as_float().map(FloatType::format) else {
            let (int, scale) = (self.int(operand)?, self.scale_of(operand));
            let precision = int.shape.width;
            require(precision <= DOUBLE_BITS)?;
            return Ok(Real {
                value: self.scaled_double(&int, scale)?,
                precision,
                low: -scale,
                high: precision as i32 - scale,
            });
        };
        require(matches!(self.class(operand), Class::Float(_)) || self.narrow_format(operand).is_some())?;
        let (loose, precision) = (self.read_loose(operand), format.precision());
        let value = if self.class(operand) == Class::Float(types::F32) {
            self.ins().fpromote(types::F64, loose)
        } else {
            loose
        };
        Ok(Real {
            value,
            precision,
            low: format.min_exponent() - precision as i32 + 1,
            high: format.max_exponent() + 1,
        })
    }

    /// The nearest `f64` to a word times 2^-`scale`.
    fn scaled_double(&mut self, int: &Int, scale: i32) -> Inline<Value> {
        require(int.limbs.len() == 1 && scale.abs() <= MODERATE_EXPONENT)?;
        let value = self.float_from_word(types::F64, int);
        let factor = self.double(f64::from_bits(power_of_two(-scale)));
        Ok(if scale == 0 { value } else { self.ins().fmul(value, factor) })
    }

    fn float_from_word(&mut self, ty: ir::Type, int: &Int) -> Value {
        if int.shape.fits(Shape::I64) {
            self.ins().fcvt_from_sint(ty, int.limbs[0])
        } else {
            self.ins().fcvt_from_uint(ty, int.limbs[0])
        }
    }

    /// Writes the result of the machine's arithmetic, with the default NaN for whichever it made.
    fn write_host(&mut self, dst: Reg, loose: Value) {
        let default_nan = self.default_nan(self.builder.func.dfg.value_type(loose));
        self.write(dst, &[default_nan, loose]);
    }

    fn fit_float(&mut self, dst: Reg, unrounded: Unrounded) -> Inline {
        match self.float_target(dst)? {
            FloatType::F64 => self.write_host(dst, unrounded.value),
            FloatType::F32 => {
                let single = self.ins().fdemote(types::F32, unrounded.value);
                self.write_host(dst, single);
            }
            ty => {
                let fitted = self.fit_narrow(ty, unrounded);
                let bits = self.encode(ty.format(), fitted);
                self.write(dst, &[bits, fitted]);
            }
        }
        Ok(())
    }

    /// The operands as the machine's own type, if the whole instruction has that one type.
    fn host_operands<const N: usize>(&mut self, operands: [Operand; N]) -> Option<[Value; N]> {
        self.site.host_float().map(|_| operands.map(|operand| self.read_loose(operand)))
    }

    /// The operands as `f64`s. One operation on them is already right for an `f64`; any other result needs room.
    fn real_operands<const N: usize>(&mut self, target: FloatType, operands: [Operand; N]) -> Inline<[Real; N]> {
        let reals = operands.iter().map(|&operand| self.real(operand)).collect::<Inline<Vec<_>>>()?;
        require(target == FloatType::F64 || reals.iter().all(|real| real.is_moderate()))?;
        reals.try_into().map_err(|_| NotInline)
    }

    fn machine_arithmetic(&mut self, op: ArithmeticOp, a: Value, b: Value) -> Inline<Value> {
        match op {
            ArithmeticOp::Add => Ok(self.ins().fadd(a, b)),
            ArithmeticOp::Sub => Ok(self.ins().fsub(a, b)),
            ArithmeticOp::Mul => Ok(self.ins().fmul(a, b)),
            ArithmeticOp::Div => Ok(self.ins().fdiv(a, b)),
            _ => Err(NotInline),
        }
    }

    pub fn float_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let target = self.float_target(dst)?;
        if op == ArithmeticOp::Copysign {
            let [a, b] = self.ordered_operands([lhs, rhs])?;
            let signed = self.ins().fcopysign(a, b);
            return self.fit_float(dst, exact(signed));
        }
        if let Some([a, b]) = self.host_operands([lhs, rhs]) {
            return self.machine_arithmetic(op, a, b).map(|result| self.write_host(dst, result));
        }
        let [a, b] = self.real_operands(target, [lhs, rhs])?;
        let result = match op {
            _ if target == FloatType::F64 => exact(self.machine_arithmetic(op, a.value, b.value)?),
            ArithmeticOp::Add => self.real_sum(a, b, target),
            ArithmeticOp::Sub => {
                let negated = Real { value: self.ins().fneg(b.value), ..b };
                self.real_sum(a, negated, target)
            }
            ArithmeticOp::Mul => exact(self.real_product(a, b)?.value),
            ArithmeticOp::Div => {
                // A quotient that misses a number of p + 1 bits does so by more than one part in 2^this.
                require(a.precision.max(target.format().precision() + 1 + b.precision) < DOUBLE_BITS)?;
                inexact(self.ins().fdiv(a.value, b.value))
            }
            _ => return Err(NotInline),
        };
        self.fit_float(dst, result)
    }

    pub fn float_fma(&mut self, dst: Reg, operands: [Operand; 3]) -> Inline {
        let target = self.float_target(dst)?;
        if let Some([a, b, c]) = self.host_operands(operands) {
            let result = self.ins().fma(a, b, c);
            self.write_host(dst, result);
            return Ok(());
        }
        let [a, b, c] = self.real_operands(target, operands)?;
        let result = if target == FloatType::F64 {
            exact(self.ins().fma(a.value, b.value, c.value))
        } else {
            let product = self.real_product(a, b)?;
            self.real_sum(product, c, target)
        };
        self.fit_float(dst, result)
    }

    fn real_product(&mut self, a: Real, b: Real) -> Inline<Real> {
        let precision = a.precision + b.precision;
        require(precision <= DOUBLE_BITS)?;
        Ok(Real { value: self.ins().fmul(a.value, b.value), precision, low: a.low + b.low, high: a.high + b.high })
    }

    fn real_sum(&mut self, a: Real, b: Real, target: FloatType) -> Unrounded {
        let sum = if target.rounding() == Rounding::Down {
            // Numbers that cancel give -0 in this mode alone.
            let (a, b) = (self.ins().fneg(a.value), self.ins().fneg(b.value));
            let negated = self.ins().fadd(a, b);
            self.ins().fneg(negated)
        } else {
            self.ins().fadd(a.value, b.value)
        };
        if a.high.max(b.high) + 1 - a.low.min(b.low) <= DOUBLE_BITS as i32 {
            return exact(sum);
        }
        // Figueroa, "When is double rounding innocuous?" (1995). It needs operands that the target could hold.
        let (format, precision) = (target.format(), target.format().precision());
        let is_held = |real: Real| real.precision <= precision && real.low > format.min_exponent() - precision as i32;
        if target.rounding() == Rounding::NearestEven && is_held(a) && is_held(b) && 2 * precision + 2 <= DOUBLE_BITS {
            return inexact(sum);
        }
        // Knuth's two-sum finds what was lost, and so the way to round to odd.
        let b_part = self.ins().fsub(sum, a.value);
        let a_part = self.ins().fsub(sum, b_part);
        let (a_lost, b_lost) = (self.ins().fsub(a.value, a_part), self.ins().fsub(b.value, b_part));
        let (lost, zero) = (self.ins().fadd(a_lost, b_lost), self.double(0.0));
        let (lost_size, bits, lost) = (self.ins().fabs(lost), self.bits_of(sum), self.bits_of(lost));
        let is_inexact = self.ins().fcmp(FloatCC::GreaterThan, lost_size, zero);
        let (sticky, signs) = (self.count_flags(&[is_inexact]), self.ins().bxor(bits, lost));
        let overshot = self.shifted_right(signs, 63, false);
        let overshot = self.ins().band(overshot, sticky);
        let truncated = self.ins().isub(bits, overshot);
        let odd = self.ins().bor(truncated, sticky);
        inexact(self.double_from(odd))
    }

    /// The operands as `f64`s, where a NaN among them is left to the routine.
    fn ordered_operands<const N: usize>(&mut self, operands: [Operand; N]) -> Inline<[Value; N]> {
        let values = self.real_operands(FloatType::F64, operands)?.map(|real| real.value);
        let has_nan = self.ins().fcmp(FloatCC::Unordered, values[0], values[N - 1]);
        self.fall_back_if(has_nan);
        Ok(values)
    }

    pub fn float_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let extreme = |this: &mut Self, [a, b]: [Value; 2]| {
            if op.takes_lesser() { this.ins().fmin(a, b) } else { this.ins().fmax(a, b) }
        };
        match self.host_operands([lhs, rhs]).filter(|_| matches!(op, ExtremeOp::Min | ExtremeOp::Max)) {
            Some(operands) => {
                let result = extreme(self, operands);
                self.write_host(dst, result);
                Ok(())
            }
            None => {
                let operands = self.ordered_operands([lhs, rhs])?;
                let result = extreme(self, operands);
                self.fit_float(dst, exact(result))
            }
        }
    }

    pub fn float_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Inline {
        let target = self.float_target(dst)?;
        let result = match (op, op.direction()) {
            (UnaryOp::Neg | UnaryOp::Abs, _) => return self.float_sign(op == UnaryOp::Neg, dst, src),
            (UnaryOp::Sqrt, _) => {
                if let Some([value]) = self.host_operands([src]) {
                    let root = self.ins().sqrt(value);
                    self.write_host(dst, root);
                    return Ok(());
                }
                let [a] = self.real_operands(target, [src])?;
                // As for a quotient, with the root for the divisor.
                require(
                    target == FloatType::F64 || a.precision.max(2 * target.format().precision() + 2) + 1 < DOUBLE_BITS,
                )?;
                inexact(self.ins().sqrt(a.value))
            }
            // Only a float has a sign for the zero that a small negative rounds to.
            (_, Some(direction)) if self.site.ty(src).as_float().is_some() => {
                let value = self.real(src)?.value;
                exact(self.round_to_integer(value, direction))
            }
            _ => return Err(NotInline),
        };
        self.fit_float(dst, result)
    }

    fn float_sign(&mut self, negates: bool, dst: Reg, src: Operand) -> Inline {
        let ty = self.site.ty(src).as_float().ok_or(NotInline)?;
        let change = |this: &mut Self, value| if negates { this.ins().fneg(value) } else { this.ins().fabs(value) };
        let only_changes_a_bit =
            ty.overflow() == Overflow::Wrap && !ty.flushes_to_zero() && ty.format().has_negative_zero();
        if !only_changes_a_bit || self.site.type_id(dst) != self.site.type_id(src) {
            let [value] = self.ordered_operands([src])?;
            let changed = change(self, value);
            return self.fit_float(dst, exact(changed));
        }
        let (bits, loose) = (self.read_word(src), self.read_loose(src));
        let (sign_bit, loose) = (1 << (ty.format().width() - 1), change(self, loose));
        let bits = match self.class(src) {
            Class::Float(_) => change(self, bits),
            _ if negates => {
                let sign_bit = self.word(sign_bit);
                self.ins().bxor(bits, sign_bit)
            }
            _ => self.masked(bits, sign_bit - 1),
        };
        self.write(dst, &[bits, loose]);
        Ok(())
    }

    /// Rounds an `f64` in a direction of [`UnaryOp::direction`].
    pub fn round_to_integer(&mut self, value: Value, direction: Rounding) -> Value {
        match direction {
            Rounding::Down => self.ins().floor(value),
            Rounding::Up => self.ins().ceil(value),
            Rounding::NearestEven => self.ins().nearest(value),
            Rounding::NearestAway => {
                // A whole half would carry the number just below it up to 1.
                let almost_half = self.double(0.5f64.next_down());
                let nudge = self.ins().fcopysign(almost_half, value);
                let nudged = self.ins().fadd(value, nudge);
                self.ins().trunc(nudged)
            }
            _ => self.ins().trunc(value),
        }
    }

    pub fn compare_floats(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Inline<Value> {
        let code = match op {
            Condition::Eq => FloatCC::Equal,
            Condition::Ne => FloatCC::NotEqual,
            Condition::Lt => FloatCC::LessThan,
            Condition::Le => FloatCC::LessThanOrEqual,
            Condition::Gt => FloatCC::GreaterThan,
            Condition::Ge => FloatCC::GreaterThanOrEqual,
        };
        let [a, b] = match self.host_operands([lhs, rhs]) {
            Some(operands) => operands,
            None => [self.real(lhs)?.value, self.real(rhs)?.value],
        };
        Ok(self.ins().fcmp(code, a, b))
    }

    pub fn classify(&mut self, property: Property, dst: Reg, src: Operand) -> Inline {
        let (format, value) = (self.site.ty(src).as_float().ok_or(NotInline)?.format(), self.real(src)?.value);
        let holds = match property {
            Property::Nan => self.is_nan(value),
            Property::Infinite => {
                let (size, infinity) = (self.ins().fabs(value), self.double(f64::INFINITY));
                self.ins().fcmp(FloatCC::Equal, size, infinity)
            }
            Property::SignBit if format.has_negative_zero() => {
                let bits = self.read_word(src);
                let bits = self.bits_of(bits);
                self.test(IntCC::UnsignedGreaterThanOrEqual, bits, 1 << (format.width() - 1))
            }
            Property::SignBit => {
                let [value, zero] = [self.ordered_operands([src])?[0], self.double(0.0)];
                self.ins().fcmp(FloatCC::LessThan, value, zero)
            }
            Property::Prime => return Err(NotInline),
        };
        self.write_flag(dst, holds);
        Ok(())
    }

    pub fn convert_to_float(&mut self, dst: Reg, src: Operand) -> Inline {
        let target = self.float_target(dst)?;
        if self.site.ty(src).as_float().is_some() {
            let value = self.real(src)?.value;
            return self.fit_float(dst, exact(value));
        }
        let (int, scale) = (self.int(src)?, self.scale_of(src));
        require(int.limbs.len() == 1)?;
        if (target, scale) == (FloatType::F32, 0) {
            let single = self.float_from_word(types::F32, &int);
            self.write(dst, &[single]);
            return Ok(());
        } else if target == FloatType::F64 {
            return self.scaled_double(&int, scale).map(|double| self.write(dst, &[double]));
        } else if int.shape.width <= DOUBLE_BITS {
            let value = self.scaled_double(&int, scale)?;
            return self.fit_float(dst, exact(value));
        }
        // A word too long for an `f64` is first rounded to odd, just above the bits that it may lack.
        let (word, spare_bits) = (int.limbs[0], 64 - DOUBLE_BITS);
        let spare = self.masked(word, (1 << spare_bits) - 1);
        let sticky = self.plus(spare, (1 << spare_bits) - 1);
        let odd = self.ins().bor(word, sticky);
        let (odd, size) = (self.masked(odd, u64::MAX << spare_bits), self.magnitude(&int).limbs[0]);
        let is_long = self.test(IntCC::UnsignedGreaterThan, size, 1 << DOUBLE_BITS);
        let shortened = Int::word(self.ins().select(is_long, odd, word), int.shape);
        let value = self.scaled_double(&shortened, scale)?;
        self.fit_float(dst, Unrounded { value, good_bits: Some(DOUBLE_BITS - spare_bits) })
    }
}
