//! `f32` and `f64`, and conversions between them and integers of one word.

use super::convention::Class;
use super::integer::require;
use super::limbs::{Int, Shape};
use super::translate::{Inline, Translator};
use crate::bytecode::{ArithmeticOp, Condition, ExtremeOp, Operand, Reg, Type, UnaryOp};
use crate::num::{IntType, Overflow, Rounding};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Value, types};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The biased exponent at which the last place of an `f64` is 1.
const UNIT_EXPONENT: u64 = 1075;

impl Translator<'_> {
    fn type_of(&self, value: Value) -> ir::Type {
        self.builder.func.dfg.value_type(value)
    }

    /// Writes the result of arithmetic, with the default NaN for whichever the host made.
    fn write_float(&mut self, dst: Reg, loose: Value) {
        let Type::Float(float) = self.site.ty(dst) else { unreachable!("the register is a float") };
        let default_nan = self.constant(self.type_of(loose), float.default_nan());
        let is_nan = self.ins().fcmp(FloatCC::Unordered, loose, loose);
        let exact = self.ins().select(is_nan, default_nan, loose);
        self.write(dst, &[exact, loose]);
    }

    pub fn float_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) {
        let (a, b) = (self.read_loose(lhs), self.read_loose(rhs));
        let result = match op {
            ArithmeticOp::Add => self.ins().fadd(a, b),
            ArithmeticOp::Sub => self.ins().fsub(a, b),
            ArithmeticOp::Mul => self.ins().fmul(a, b),
            ArithmeticOp::Div => self.ins().fdiv(a, b),
            ArithmeticOp::Rem | ArithmeticOp::Gcd | ArithmeticOp::Shl => unreachable!("these take only integers"),
        };
        self.write_float(dst, result);
    }

    pub fn float_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) {
        let (a, b) = (self.read_loose(lhs), self.read_loose(rhs));
        let result = if op == ExtremeOp::Min { self.ins().fmin(a, b) } else { self.ins().fmax(a, b) };
        self.write_float(dst, result);
    }

    pub fn float_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) {
        if op == UnaryOp::Sqrt {
            let value = self.read_loose(src);
            let root = self.ins().sqrt(value);
            return self.write_float(dst, root);
        }
        let both = self.read_all(src).into_iter();
        let both: Vec<_> = both
            .map(|value| if op == UnaryOp::Neg { self.ins().fneg(value) } else { self.ins().fabs(value) })
            .collect();
        self.write(dst, &both);
    }

    pub fn compare_floats(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Value {
        let code = match op {
            Condition::Eq => FloatCC::Equal,
            Condition::Ne => FloatCC::NotEqual,
            Condition::Lt => FloatCC::LessThan,
            Condition::Le => FloatCC::LessThanOrEqual,
            Condition::Gt => FloatCC::GreaterThan,
            Condition::Ge => FloatCC::GreaterThanOrEqual,
        };
        let (a, b) = (self.read_loose(lhs), self.read_loose(rhs));
        self.ins().fcmp(code, a, b)
    }

    /// The word that holds a machine value's encoding.
    pub fn bits_of(&mut self, value: Value) -> Value {
        match self.type_of(value) {
            types::F64 => self.ins().bitcast(types::I64, MemFlagsData::new(), value),
            types::F32 => {
                let bits = self.ins().bitcast(types::I32, MemFlagsData::new(), value);
                self.ins().uextend(types::I64, bits)
            }
            _ => value,
        }
    }

    pub fn bitcast(&mut self, dst: Reg, src: Operand) -> Inline {
        require(self.class(dst) != Class::Memory)?;
        let words: Vec<_> = self.read(src).into_iter().map(|part| self.bits_of(part)).collect();
        let Class::Float(ty) = self.class(dst) else { return self.write_bits(dst, words) };
        let bits = if ty == types::F32 { self.ins().ireduce(types::I32, words[0]) } else { words[0] };
        let float = self.ins().bitcast(ty, MemFlagsData::new(), bits);
        self.write(dst, &[float]);
        Ok(())
    }

    pub fn convert_to_float(&mut self, dst: Reg, src: Operand) -> Inline {
        let Class::Float(ty) = self.class(dst) else { unreachable!("the register is a float") };
        match self.class(src) {
            Class::Float(from) if from == ty => self.assign(dst, src),
            Class::Float(_) => {
                let value = self.read_loose(src);
                let converted =
                    if ty == types::F64 { self.ins().fpromote(ty, value) } else { self.ins().fdemote(ty, value) };
                self.write_float(dst, converted);
            }
            _ => {
                let int = self.int(src)?;
                require(int.limbs.len() == 1)?;
                let is_i64 = int.shape.fits(Shape::I64);
                let float = if is_i64 {
                    self.ins().fcvt_from_sint(ty, int.limbs[0])
                } else {
                    self.ins().fcvt_from_uint(ty, int.limbs[0])
                };
                self.write(dst, &[float]);
            }
        }
        Ok(())
    }

    pub fn convert_from_float(&mut self, dst: Reg, src: Operand) -> Inline {
        let ty = self.inline_type(dst)?;
        require(ty.limb_count() == 1)?;
        let value = self.read_loose(src);
        let value = if self.type_of(value) == types::F32 { self.ins().fpromote(types::F64, value) } else { value };
        if ty.rounding() != Rounding::TowardZero {
            let exact = self.round_float(value, ty);
            return self.fit(dst, &exact);
        }
        // The machine truncates by itself, as long as the result is an `i64`.
        let (size, limit) = (self.ins().fabs(value), self.ins().f64const(-(i64::MIN as f64)));
        let is_small = self.ins().fcmp(FloatCC::LessThan, size, limit);
        let (small, large, done) = (self.builder.create_block(), self.cold_block(), self.builder.create_block());
        self.ins().brif(is_small, small, &[], large, &[]);
        for block in [small, large] {
            self.continue_in(block);
            let exact = match block == small {
                true => Int::word(self.ins().fcvt_to_sint_sat(types::I64, value), Shape::I64),
                false => self.round_float(value, ty),
            };
            self.fit(dst, &exact)?;
            self.ins().jump(done, &[]);
        }
        self.continue_in(done);
        Ok(())
    }

    /// An integer that fits into `ty`, a single word, as the rounded `f64` would. From 2^64 up it is the true low
    /// word plus 2^64, which is as far out of range as it needs to be.
    fn round_float(&mut self, value: Value, ty: IntType) -> Int {
        let bits = self.bits_of(value);
        let is_negative = self.test(IntCC::SignedLessThan, bits, 0);
        let exponent = self.shifted_right(bits, FRACTION_BITS, false);
        let exponent = self.masked(exponent, 0x7ff);
        let fraction = self.masked(bits, (1 << FRACTION_BITS) - 1);
        let with_leading_one = self.plus(fraction, 1 << FRACTION_BITS);
        let significand = self.ins().select(exponent, with_leading_one, fraction);

        let left = self.plus(exponent, UNIT_EXPONENT.wrapping_neg());
        let (raised, zero) = (self.ins().ishl(significand, left), self.word(0));
        let is_gone = self.test(IntCC::SignedGreaterThan, left, 63);
        let whole = self.ins().select(is_gone, zero, raised);

        // Anything below 2^-10 rounds as any other such value does, so 63 places are enough.
        let (right, furthest, one) = (self.ins().ineg(left), self.word(63), self.word(1));
        let right = self.ins().umin(right, furthest);
        let (truncated, unit) = (self.ins().ushr(significand, right), self.ins().ishl(one, right));
        let below_unit = self.plus(unit, u64::MAX);
        let dropped = self.ins().band(significand, below_unit);
        let tail = self.tail(dropped, unit);
        let increment = self.increment(ty.rounding(), truncated, tail, is_negative);
        let rounded = self.ins().iadd(truncated, increment);

        let has_fraction = self.test(IntCC::SignedLessThan, left, 0);
        let low = self.ins().select(has_fraction, rounded, whole);
        let mut is_huge = self.test(IntCC::SignedGreaterThan, left, (63 - FRACTION_BITS).into());
        if ty.overflow() == Overflow::Sat {
            let is_number = self.ins().fcmp(FloatCC::Ordered, value, value);
            is_huge = self.ins().band(is_huge, is_number);
        }
        let magnitude = Int { limbs: vec![low, self.ins().uextend(types::I64, is_huge)], shape: Shape::unsigned(65) };
        self.with_sign(&magnitude, is_negative, ty)
    }
}
