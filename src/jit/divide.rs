//! Division, square roots and greatest common divisors of single words.

use super::integer::{limbs_needed, require};
use super::limbs::{Int, Shape};
use super::translate::{Inline, Translator};
use crate::num::{IntType, Overflow, Rounding};
use crate::runtime::FaultKind;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Value, types};

impl Translator<'_> {
    /// A magnitude with a sign, in as many limbs as fitting it into `ty` will look at.
    pub fn with_sign(&mut self, magnitude: &Int, is_negative: Value, ty: IntType) -> Int {
        let shape = Shape { width: magnitude.shape.width + 1, signed: true };
        Int { limbs: self.negate_if(is_negative, magnitude, limbs_needed(shape, ty)), shape }
    }

    /// The quotient, rounded by the mode of `ty`, and what it leaves. Cranelift drops whichever is not used, but
    /// never a division, so there is only one.
    pub fn divide(&mut self, a: &Int, b: &Int, ty: IntType) -> Inline<(Int, Int)> {
        require(a.limbs.len() == 1 && b.limbs.len() == 1)?;
        let is_zero = self.test(IntCC::Equal, b.limbs[0], 0);
        self.fault_if(is_zero, FaultKind::DivisionByZero);
        let common = a.shape.union(b.shape);
        if common.signed && common.width <= 64 && ty.rounding() == Rounding::TowardZero {
            let may_overflow = a.shape.width == 64 && b.shape.signed;
            if !may_overflow || ty.overflow() == Overflow::Wrap && ty.width() <= 64 {
                return Ok(self.divide_signed(a, b, may_overflow));
            }
        }

        let (dividend, divisor) = (self.magnitude(a).limbs[0], self.magnitude(b).limbs[0]);
        let truncated = self.ins().udiv(dividend, divisor);
        let left = self.left_over(dividend, divisor, truncated);
        let (a_is_negative, b_is_negative) = (self.is_negative(a), self.is_negative(b));
        let is_negative = self.ins().bxor(a_is_negative, b_is_negative);
        let increment = self.round_quotient(ty.rounding(), truncated, left, divisor, is_negative);
        let quotient = Int::word(self.ins().iadd(truncated, increment), Shape::unsigned(a.shape.width));
        if !common.signed && ty.rounding() == Rounding::TowardZero {
            return Ok((quotient, Int::word(left, b.shape)));
        }
        // A quotient that grew overshoots, and leaves the rest of the divisor with the other sign.
        let (overshoot, grew) = (self.ins().isub(divisor, left), self.test(IntCC::NotEqual, increment, 0));
        let remainder = Int::word(self.ins().select(grew, overshoot, left), Shape::unsigned(b.shape.width));
        let remainder_is_negative = self.ins().bxor(a_is_negative, grew);
        Ok((self.with_sign(&quotient, is_negative, ty), self.with_sign(&remainder, remainder_is_negative, ty)))
    }

    /// The machine's truncating division. It traps on the least `i64` over -1, which here only needs to wrap.
    fn divide_signed(&mut self, a: &Int, b: &Int, may_overflow: bool) -> (Int, Int) {
        let (dividend, divisor) = (a.limbs[0], b.limbs[0]);
        let quotient = if may_overflow {
            let is_minus_one = self.test(IntCC::Equal, divisor, u64::MAX);
            let negated = [self.ins().ineg(dividend), self.word(1)];
            let safe = self.select_each(is_minus_one, &negated, &[dividend, divisor]);
            self.ins().sdiv(safe[0], safe[1])
        } else {
            self.ins().sdiv(dividend, divisor)
        };
        let shape = |width: u32| Shape { width: (width + 1).min(64), signed: true };
        (
            Int::word(quotient, shape(a.shape.width)),
            Int::word(self.left_over(dividend, divisor, quotient), shape(b.shape.width)),
        )
    }

    fn left_over(&mut self, dividend: Value, divisor: Value, quotient: Value) -> Value {
        let product = self.ins().imul(quotient, divisor);
        self.ins().isub(dividend, product)
    }

    pub fn square_root(&mut self, int: &Int, ty: IntType) -> Inline<Int> {
        require(int.limbs.len() == 1 && ty.rounding() != Rounding::Stochastic)?;
        let (value, is_negative) = (int.limbs[0], self.is_negative(int));
        self.fault_if(is_negative, FaultKind::NegativeRoot);
        // Rounding is monotonic and exact on squares' roots, so the estimate is the floor or one more.
        let estimate = self.ins().fcvt_from_uint(types::F64, value);
        let estimate = self.ins().sqrt(estimate);
        let (estimate, largest) = (self.ins().fcvt_to_sint_sat(types::I64, estimate), self.word(u32::MAX.into()));
        let estimate = self.ins().umin(estimate, largest);
        let square = self.ins().imul(estimate, estimate);
        let is_high = self.ins().icmp(IntCC::UnsignedGreaterThan, square, value);
        let excess = self.count_flags(&[is_high]);
        let root = self.ins().isub(estimate, excess);

        // The root is never halfway, and is above that when more than `root` is left.
        let left = self.left_over(value, root, root);
        let (is_inexact, is_above) =
            (self.test(IntCC::NotEqual, left, 0), self.ins().icmp(IntCC::UnsignedGreaterThan, left, root));
        let tail = self.count_flags(&[is_inexact, is_above, is_above]);
        let increment = self.increment(ty.rounding(), root, tail, is_negative);
        Ok(Int::word(self.ins().iadd(root, increment), Shape::unsigned(int.shape.width / 2 + 2)))
    }

    /// Stein's binary algorithm.
    pub fn gcd(&mut self, a: &Int, b: &Int) -> Inline<Int> {
        require(a.limbs.len() == 1 && b.limbs.len() == 1)?;
        let shape = Shape::unsigned(a.shape.width.max(b.shape.width));
        let (a, b) = (self.magnitude(a).limbs[0], self.magnitude(b).limbs[0]);
        let make_odd = |this: &mut Self, value| {
            let twos = this.ins().ctz(value);
            this.ins().ushr(value, twos)
        };
        let both = self.ins().bor(a, b);
        let common_twos = self.ins().ctz(both);
        let (low, high) = (self.ins().umin(a, b), self.ins().umax(a, b));
        let start = [make_odd(self, high), low].map(BlockArg::Value);

        let [header, body, done] = [(); 3].map(|()| self.builder.create_block());
        let [odd, other] = [(); 2].map(|()| self.builder.append_block_param(header, types::I64));
        self.ins().jump(header, &start);
        self.builder.switch_to_block(header);
        self.ins().brif(other, body, &[], done, &[]);
        self.continue_in(body);
        let other = make_odd(self, other);
        let (low, high) = (self.ins().umin(odd, other), self.ins().umax(odd, other));
        let next = [low, self.ins().isub(high, low)].map(BlockArg::Value);
        self.ins().jump(header, &next);
        self.builder.seal_block(header);
        self.continue_in(done);
        Ok(Int::word(self.ins().ishl(odd, common_twos), shape))
    }
}
