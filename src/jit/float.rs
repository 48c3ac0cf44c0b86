//! Arithmetic with a float for its result.
//!
//! `f32` and `f64` have the machine's own. Everything else that fits is done in `f64`, in such a way that rounding
//! the outcome to the destination gives what rounding the exact result would: it is exact, or rounded to odd, or
//! provably too far from any point at which a rounding changes to have landed on one.

use super::convention::Class;
use super::directed::is_directed_double;
use super::integer::require;
use super::lateness::lateness;
use super::limbs::Int;
use super::narrow::{Origin, Unrounded, is_narrow, least_exponent};
use super::real::{DOUBLE_BITS, Real};
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{ArithmeticOp, Condition, ExtremeOp, Operand, Property, Reg, UnaryOp};
use crate::num::{FloatFormat, FloatType, Overflow, Rounding};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Opcode, Value, types};
use std::cmp::Ordering;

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
        let is_held = self.narrow_format(dst).is_some() || matches!(self.class(dst), Class::Float(_));
        self.site.ty(dst).as_float().filter(|&ty| is_held || is_directed_double(ty)).ok_or(NotInline)
    }

    /// Writes the result of the machine's arithmetic, with the default NaN for whichever it made.
    fn write_host(&mut self, dst: Reg, loose: Value) {
        let default_nan = self.default_nan(self.builder.func.dfg.value_type(loose));
        self.write(dst, &[default_nan, loose]);
    }

    fn fit_float(&mut self, dst: Reg, unrounded: Unrounded) -> Inline {
        match self.float_target(dst)? {
            FloatType::F64 => self.write_host(dst, unrounded.real.value),
            FloatType::F32 => {
                let single = self.demote(unrounded.real.value);
                self.write_host(dst, single);
            }
            ty if is_directed_double(ty) => {
                require(unrounded.good_bits.is_none())?;
                let (is_nan, bits) = (self.is_nan(unrounded.real.value), self.bits_of(unrounded.real.value));
                self.fall_back_if(is_nan);
                self.write(dst, &[bits]);
            }
            ty => {
                let fitted = self.fit_narrow(ty, unrounded);
                self.write(dst, &fitted);
            }
        }
        Ok(())
    }

    /// The nearest `f32`, which may be where the `f64` has just come from.
    pub fn demote(&mut self, double: Value) -> Value {
        let dfg = &self.builder.func.dfg;
        match dfg.value_def(dfg.resolve_aliases(double)).inst().map(|inst| dfg.insts[inst]) {
            Some(InstructionData::Unary { opcode: Opcode::Fpromote, arg }) => arg,
            _ => self.ins().fdemote(types::F32, double),
        }
    }

    /// The operands as the machine's own type, if the whole instruction has that one type.
    fn host_operands<const N: usize>(&mut self, operands: [Operand; N]) -> Option<[Value; N]> {
        self.site.host_float().map(|_| operands.map(|operand| self.read_loose(operand)))
    }

    /// The operands as `f64`s. One operation on them is already right for an `f64`; any other result needs room.
    fn real_operands<const N: usize>(&mut self, target: FloatType, operands: [Operand; N]) -> Inline<[Real; N]> {
        let timed = operands.into_iter().zip(lateness(self.site, &operands));
        let reals = timed.map(|(operand, lateness)| Ok(Real { lateness, ..self.real(operand)? }));
        let reals = reals.collect::<Inline<Vec<_>>>()?;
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
        if self.is_quad(dst) {
            return self.quad_arithmetic(op, dst, lhs, rhs);
        }
        let target = self.float_target(dst)?;
        if op == ArithmeticOp::Copysign {
            let [a, b] = self.ordered_operands([lhs, rhs])?;
            let value = self.ins().fcopysign(a.value, b.value);
            return self.fit_float(dst, Unrounded::exact(Real { value, ..a }));
        }
        if is_directed_double(target) {
            return self.directed_arithmetic(op, dst, lhs, rhs);
        }
        if let Some([a, b]) = self.host_operands([lhs, rhs]) {
            return self.machine_arithmetic(op, a, b).map(|result| self.write_host(dst, result));
        }
        let [a, b] = self.real_operands(target, [lhs, rhs])?;
        let result = match op {
            _ if target == FloatType::F64 => {
                Unrounded::exact(Real::any(self.machine_arithmetic(op, a.value, b.value)?))
            }
            ArithmeticOp::Add | ArithmeticOp::Sub => self.real_sum(a, op, b, target)?,
            ArithmeticOp::Mul => {
                let is_constant = [lhs, rhs].map(|operand| operand.register().is_none());
                let (late, early) = if is_constant[0] || a.lateness < b.lateness { (b, a) } else { (a, b) };
                let origin = Origin::Product { late: late.value, early };
                let is_positive = |operand| self.constant_double(operand).is_some_and(|constant| constant > 0.0);
                Unrounded {
                    origin: if is_constant.contains(&true) || late.lateness > early.lateness {
                        origin
                    } else {
                        Origin::Other
                    },
                    is_seldom_negative_zero: is_positive(lhs) || is_positive(rhs),
                    ..Unrounded::exact(self.real_product(a, b)?)
                }
            }
            ArithmeticOp::Div => {
                // A quotient that misses a number of p + 1 bits does so by more than one part in 2^this.
                require(a.precision.max(target.format().precision() + 1 + b.precision) < DOUBLE_BITS)?;
                Unrounded::inexact(Real::any(self.ins().fdiv(a.value, b.value)))
            }
            _ => return Err(NotInline),
        };
        self.fit_float(dst, result)
    }

    pub fn float_fma(&mut self, dst: Reg, operands: [Operand; 3]) -> Inline {
        if self.is_quad(dst) {
            return self.quad_fma(dst, operands);
        }
        let target = self.float_target(dst)?;
        if let Some([a, b, c]) = self.host_operands(operands) {
            let result = self.ins().fma(a, b, c);
            self.write_host(dst, result);
            return Ok(());
        }
        let [a, b, c] = self.real_operands(target, operands)?;
        let result = if target == FloatType::F64 {
            Unrounded::exact(Real::any(self.ins().fma(a.value, b.value, c.value)))
        } else {
            let product = self.real_product(a, b)?;
            self.real_sum(product, ArithmeticOp::Add, c, target)?
        };
        self.fit_float(dst, result)
    }

    fn real_product(&mut self, a: Real, b: Real) -> Inline<Real> {
        let product = a.product(b, self.ins().fmul(a.value, b.value));
        require(product.precision <= DOUBLE_BITS).map(|()| product)
    }

    /// The machine's sum or difference, with the sign that a zero has in this mode.
    pub fn sum_for(&mut self, rounding: Rounding, a: Value, op: ArithmeticOp, b: Value) -> Inline<Value> {
        if rounding != Rounding::Down {
            return self.machine_arithmetic(op, a, b);
        }
        // Numbers that cancel give -0 in this mode alone.
        let (a, b) = (self.ins().fneg(a), self.ins().fneg(b));
        self.machine_arithmetic(op, a, b).map(|negated| self.ins().fneg(negated))
    }

    /// A sum or a difference.
    fn real_sum(&mut self, a: Real, op: ArithmeticOp, b: Real, target: FloatType) -> Inline<Unrounded> {
        let subtracts = op == ArithmeticOp::Sub;
        let value = self.sum_for(target.rounding(), a.value, op, b.value)?;
        let sign = if subtracts { -1.0 } else { 1.0 };
        let origin = match a.lateness.cmp(&b.lateness) {
            Ordering::Greater => Origin::Sum { late: a.value, early: b, signs: [1.0, sign] },
            Ordering::Less => Origin::Sum { late: b.value, early: a, signs: [sign, 1.0] },
            Ordering::Equal => Origin::Other,
        };
        let sum = Unrounded { origin, is_seldom_negative_zero: true, ..Unrounded::inexact(a.sum(b, value)) };
        if sum.real.precision <= DOUBLE_BITS {
            return Ok(Unrounded { good_bits: None, ..sum });
        }
        // Figueroa, "When is double rounding innocuous?" (1995). It needs operands that the target could hold.
        let (format, precision) = (target.format(), target.format().precision());
        let is_held = |real: Real| real.precision <= precision && real.low >= least_exponent(format);
        let is_innocuous = is_held(a) && is_held(b) && 2 * precision + 2 <= DOUBLE_BITS;
        if target.rounding() == Rounding::NearestEven && is_innocuous || self.site.draws() {
            return Ok(sum);
        }
        let addend = if subtracts { self.ins().fneg(b.value) } else { b.value };
        let value = self.round_sum_to_odd(a.value, addend, value);
        Ok(Unrounded { real: Real { value, ..sum.real }, origin: Origin::Other, ..sum })
    }

    /// Given the machine's `sum`. That is exact unless the terms are very far apart, so the rest is out of line.
    fn round_sum_to_odd(&mut self, a: Value, b: Value, sum: Value) -> Value {
        let (inexact, done) = (self.cold_block(), self.builder.create_block());
        // Taking the greater term from the sum is exact.
        let (a_rest, b_rest) = (self.ins().fsub(sum, b), self.ins().fsub(sum, a));
        for (rest, term) in [(a_rest, a), (b_rest, b)] {
            let differs = self.ins().fcmp(FloatCC::OrderedNotEqual, rest, term);
            self.divert_if(differs, inexact);
        }
        self.ins().jump(done, &[sum.into()]);

        self.continue_in(inexact);
        let lost = self.lost_from_sum(a, b, sum);
        let odd = self.redirect(Rounding::ToOdd, sum, lost);
        let odd = self.double_from(odd);
        self.ins().jump(done, &[odd.into()]);
        let rounded = self.builder.append_block_param(done, types::F64);
        self.continue_in(done);
        rounded
    }

    /// The operands as `f64`s, where a NaN among them is left to the routine.
    fn ordered_operands<const N: usize>(&mut self, operands: [Operand; N]) -> Inline<[Real; N]> {
        let reals = self.real_operands(FloatType::F64, operands)?;
        let has_nan = self.ins().fcmp(FloatCC::Unordered, reals[0].value, reals[N - 1].value);
        self.fall_back_if(has_nan);
        Ok(reals)
    }

    pub fn float_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        if self.is_quad(dst) {
            return self.quad_extreme(op, dst, lhs, rhs);
        }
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
                let [a, b] = self.ordered_operands([lhs, rhs])?;
                let result = extreme(self, [a.value, b.value]);
                self.fit_float(dst, Unrounded::exact(a.either(b, result)))
            }
        }
    }

    pub fn float_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Inline {
        let result = match (op, op.direction()) {
            (UnaryOp::Neg | UnaryOp::Abs, _) => return self.float_sign(op == UnaryOp::Neg, dst, src),
            (UnaryOp::Sqrt, _) if self.is_quad(dst) => return self.quad_root(dst, src),
            (UnaryOp::Sqrt, _) => {
                let target = self.float_target(dst)?;
                if is_directed_double(target) {
                    return self.directed_root(dst, src);
                } else if let Some([value]) = self.host_operands([src]) {
                    let root = self.ins().sqrt(value);
                    self.write_host(dst, root);
                    return Ok(());
                }
                let [a] = self.real_operands(target, [src])?;
                // As for a quotient, with the root for the divisor.
                require(
                    target == FloatType::F64 || a.precision.max(2 * target.format().precision() + 2) + 1 < DOUBLE_BITS,
                )?;
                Unrounded::inexact(Real::any(self.ins().sqrt(a.value)))
            }
            // Only a float has a sign for the zero that a small negative rounds to.
            (_, Some(direction)) if self.site.ty(src).as_float().is_some() => {
                let real = self.real(src)?;
                let value = self.round_to_integer(real.value, direction);
                Unrounded::exact(Real { value, low: real.low.max(0), high: real.high.max(0) + 1, ..real })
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
            let [real] = self.ordered_operands([src])?;
            let value = change(self, real.value);
            return self.fit_float(dst, Unrounded::exact(Real { value, ..real }));
        }
        require(self.is_quad(dst) || self.float_target(dst).is_ok())?;
        let (mut parts, top) = (self.read_all(src), ty.format().width() - 1);
        for (index, part) in (0..).zip(&mut parts) {
            let sign_bit = 1 << (top % 64);
            *part = match self.builder.func.dfg.value_type(*part) {
                types::F32 | types::F64 => change(self, *part),
                _ if index != top / 64 => *part,
                _ if negates => {
                    let sign_bit = self.word(sign_bit);
                    self.ins().bxor(*part, sign_bit)
                }
                _ => self.masked(*part, sign_bit - 1),
            };
        }
        self.write(dst, &parts);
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
        if self.is_quad(lhs) || self.is_quad(rhs) {
            return self.compare_quads(op, lhs, rhs);
        }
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
                let [value, zero] = [self.ordered_operands([src])?[0].value, self.double(0.0)];
                self.ins().fcmp(FloatCC::LessThan, value, zero)
            }
            Property::Prime => return Err(NotInline),
        };
        self.write_flag(dst, holds);
        Ok(())
    }

    pub fn convert_to_float(&mut self, dst: Reg, src: Operand) -> Inline {
        if self.is_quad(dst) {
            return self.convert_to_quad(dst, src);
        }
        let target = self.float_target(dst)?;
        if self.is_quad(src) {
            let value = self.double_from_quad(src, f64::MAX_EXP, target == FloatType::F64)?;
            return self.fit_float(dst, Unrounded::inexact(Real::any(value)));
        } else if self.site.ty(src).as_float().is_some() {
            let real = self.real(src)?;
            return self.fit_float(dst, Unrounded::exact(real));
        }
        let (int, scale) = (self.int(src)?, self.scale_of(src));
        require(int.limbs.len() == 1)?;
        if (target, scale) == (FloatType::F32, 0) {
            let single = self.float_from_word(types::F32, &int);
            self.write(dst, &[single]);
            return Ok(());
        } else if target == FloatType::F64 {
            return self.scaled_real(&int, scale).map(|real| self.write(dst, &[real.value]));
        } else if int.shape.width <= DOUBLE_BITS {
            let real = self.scaled_real(&int, scale)?;
            return self.fit_float(dst, Unrounded { is_seldom_negative_zero: true, ..Unrounded::exact(real) });
        }
        // A word too long for an `f64` is first rounded to odd, just above the bits that it may lack.
        let (word, spare_bits) = (int.limbs[0], 64 - DOUBLE_BITS);
        let spare = self.masked(word, (1 << spare_bits) - 1);
        let sticky = self.plus(spare, (1 << spare_bits) - 1);
        let odd = self.ins().bor(word, sticky);
        let (odd, size) = (self.masked(odd, u64::MAX << spare_bits), self.magnitude(&int).limbs[0]);
        let is_long = self.test(IntCC::UnsignedGreaterThan, size, 1 << DOUBLE_BITS);
        let shortened = Int::word(self.ins().select(is_long, odd, word), int.shape);
        let real = self.scaled_real(&shortened, scale)?;
        self.fit_float(dst, Unrounded { good_bits: Some(DOUBLE_BITS - spare_bits), ..Unrounded::exact(real) })
    }
}
