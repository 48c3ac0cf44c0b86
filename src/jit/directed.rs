//! `f64` in the directed modes, as interval arithmetic has it. The machine rounds to nearest, and the sign of what
//! that lost, which can be had exactly, says whether to move to the neighbour.

use super::integer::require;
use super::narrow::power_of_two;
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{ArithmeticOp, Operand, Reg};
use crate::num::{FloatType, Rounding, Tail};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, Value};

/// From 2 to this power up, what a product loses is a normal number.
const LEAST_EXPONENT: i32 = -900;

/// Whether it is `f64`, but for a rounding that cares only whether anything is lost.
pub fn is_directed_double(ty: FloatType) -> bool {
    ty.with_rounding(Rounding::NearestEven) == FloatType::F64
        && [false, true].into_iter().all(|negative| {
            let increments = |tail| ty.rounding().increments(tail, negative, false);
            increments(Tail::BelowHalf) == increments(Tail::AboveHalf)
        })
}

impl Translator<'_> {
    pub fn directed_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let (a, b, rounding) = (self.real(lhs)?.value, self.real(rhs)?.value, self.rounding_into(dst));
        let (nearest, lost) = match op {
            ArithmeticOp::Add | ArithmeticOp::Sub => {
                let b = if op == ArithmeticOp::Sub { self.ins().fneg(b) } else { b };
                let sum = self.sum_for(rounding, a, ArithmeticOp::Add, b)?;
                (sum, self.lost_from_sum(a, b, sum))
            }
            ArithmeticOp::Mul => {
                let product = self.ins().fmul(a, b);
                self.fall_back_if_tiny(product, &[a, b]);
                let excess = self.shortfall(product, a, b)?;
                (product, self.ins().fneg(excess))
            }
            ArithmeticOp::Div => {
                let quotient = self.ins().fdiv(a, b);
                self.fall_back_if_tiny(a, &[a]);
                self.fall_back_if_tiny(quotient, &[a]);
                let (remainder, one) = (self.shortfall(a, quotient, b)?, self.double(1.0));
                let sign = self.ins().fcopysign(one, b);
                (quotient, self.ins().fmul(remainder, sign))
            }
            _ => return Err(NotInline),
        };
        self.write_directed(dst, nearest, lost);
        Ok(())
    }

    pub fn directed_root(&mut self, dst: Reg, src: Operand) -> Inline {
        let a = self.real(src)?.value;
        self.fall_back_if_tiny(a, &[a]);
        let root = self.ins().sqrt(a);
        self.shortfall(a, root, root).map(|lost| self.write_directed(dst, root, lost))
    }

    fn rounding_into(&self, dst: Reg) -> Rounding {
        self.site.number_type(dst).rounding().expect("a float has one")
    }

    /// `whole - a * b`.
    fn shortfall(&mut self, whole: Value, a: Value, b: Value) -> Inline<Value> {
        require(self.environment.has_fma)?;
        let negated = self.ins().fneg(a);
        Ok(self.ins().fma(negated, b, whole))
    }

    /// Unless one of the `excuses` is zero.
    fn fall_back_if_tiny(&mut self, value: Value, excuses: &[Value]) {
        let (size, least) = (self.size_of(value), self.double(f64::from_bits(power_of_two(LEAST_EXPONENT))));
        let (is_tiny, zero) = (self.ins().fcmp(FloatCC::LessThan, size, least), self.double(0.0));
        let is_doubtful = excuses.iter().fold(is_tiny, |is_doubtful, &excuse| {
            let is_not_zero = self.ins().fcmp(FloatCC::NotEqual, excuse, zero);
            self.ins().band(is_doubtful, is_not_zero)
        });
        self.fall_back_if(is_doubtful);
    }

    /// Whatever is or has become infinite or a NaN leaves no finite loss, and goes to the routine. A step past the
    /// largest number gives infinity, as it should.
    fn write_directed(&mut self, dst: Reg, nearest: Value, lost: Value) {
        let (size, largest) = (self.size_of(lost), self.double(f64::MAX));
        let is_special = self.ins().fcmp(FloatCC::UnorderedOrGreaterThan, size, largest);
        self.fall_back_if(is_special);
        let bits = self.redirect(self.rounding_into(dst), nearest, lost);
        self.write(dst, &[bits]);
    }

    /// Knuth's two-sum.
    pub fn lost_from_sum(&mut self, a: Value, b: Value, sum: Value) -> Value {
        let b_part = self.ins().fsub(sum, a);
        let a_part = self.ins().fsub(sum, b_part);
        let (a_lost, b_lost) = (self.ins().fsub(a, a_part), self.ins().fsub(b, b_part));
        self.ins().fadd(a_lost, b_lost)
    }

    /// The bits of a result in a directed mode, given the `nearest` and something with the sign of what that `lost`.
    pub fn redirect(&mut self, rounding: Rounding, nearest: Value, lost: Value) -> Value {
        let (bits, lost) = (self.bits_of(nearest), self.bits_of(lost));
        let signs = self.ins().bxor(bits, lost);
        let overshot = self.shifted_right(signs, 63, false);
        let (truncated, is_negative) = (self.ins().isub(bits, overshot), self.test(IntCC::SignedLessThan, bits, 0));
        // Only one mode looks at the last bit. The others can decide before the loss is known.
        let looked_at = if rounding == Rounding::ToOdd { truncated } else { bits };
        let tail = self.word(Tail::BelowHalf as u64);
        let increment = self.increment(rounding, looked_at, tail, is_negative);
        let (rounded, is_inexact) = (self.ins().iadd(truncated, increment), self.shifted_left(lost, 1));
        self.ins().select(is_inexact, rounded, bits)
    }
}
