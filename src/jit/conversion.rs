//! Conversions from floats to integers and fixed point of one word, and between encodings.

use super::convention::Class;
use super::integer::require;
use super::limbs::{Int, Shape};
use super::narrow::{FRACTION_BITS, power_of_two};
use super::translate::{Inline, Translator};
use crate::bytecode::{Operand, Reg};
use crate::num::{IntType, Overflow, Rounding};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

/// The biased exponent at which the last place of an `f64` is 1.
const UNIT_EXPONENT: i32 = 1075;
/// Up to this scale a subnormal `f64` stays tiny, and an infinity stays huge.
const MAX_SCALE: i32 = 800;

impl Translator<'_> {
    /// The word that holds a machine value's encoding.
    pub fn bits_of(&mut self, value: Value) -> Value {
        match self.builder.func.dfg.value_type(value) {
            types::F64 => self.ins().bitcast(types::I64, MemFlagsData::new(), value),
            types::F32 => {
                let bits = self.ins().bitcast(types::I32, MemFlagsData::new(), value);
                self.ins().uextend(types::I64, bits)
            }
            _ => value,
        }
    }

    pub fn bitcast(&mut self, dst: Reg, src: Operand) -> Inline {
        let holder = self.site.int_type(dst);
        require(self.class(dst).parts().len() == holder.limb_count())?;
        let words: Vec<_> = self.read(src).into_iter().map(|part| self.bits_of(part)).collect();
        let wrapped = self.wrap_limbs(words, holder.into());
        self.write_encoding(dst, &wrapped.limbs);
        Ok(())
    }

    pub fn write_encoding(&mut self, dst: Reg, words: &[Value]) {
        let Class::Float(ty) = self.class(dst) else { return self.write(dst, words) };
        let bits = if ty == types::F32 { self.ins().ireduce(types::I32, words[0]) } else { words[0] };
        let float = self.ins().bitcast(ty, MemFlagsData::new(), bits);
        self.write(dst, &[float]);
    }

    pub fn convert_from_float(&mut self, dst: Reg, src: Operand) -> Inline {
        let (ty, scale) = (self.inline_type(dst)?, self.scale_of(dst));
        require(ty.limb_count() == 1 && scale.abs() <= MAX_SCALE)?;
        let value = if self.is_quad(src) {
            // Rounded to odd with two bits to spare, it rounds as it would have, except by a draw.
            require(ty.rounding() != Rounding::Stochastic)?;
            self.double_from_quad(src, FRACTION_BITS as i32 - 1 - scale, false)?
        } else {
            self.real(src)?.value
        };
        let scaled = self.times(value, f64::from_bits(power_of_two(scale)));
        // Scaling down could lose a tiny value, which matters unless it is truncated anyway.
        let rounded = match ty.rounding() {
            Rounding::TowardZero => scaled,
            rounding @ (Rounding::Down | Rounding::Up | Rounding::NearestEven) if scale >= 0 => {
                self.round_to_integer(scaled, rounding)
            }
            _ => {
                let exact = self.round_float(value, scale, ty);
                return self.fit(dst, &exact);
            }
        };
        // The machine converts by itself, as long as the result is an `i64`.
        let (size, limit) = (self.ins().fabs(rounded), self.double(-(i64::MIN as f64)));
        let is_small = self.ins().fcmp(FloatCC::LessThan, size, limit);
        let (small, large, done) = (self.builder.create_block(), self.cold_block(), self.builder.create_block());
        self.ins().brif(is_small, small, &[], large, &[]);
        for block in [small, large] {
            self.continue_in(block);
            let exact = match block == small {
                true => Int::word(self.ins().fcvt_to_sint_sat(types::I64, rounded), Shape::I64),
                false => self.round_float(value, scale, ty),
            };
            self.fit(dst, &exact)?;
            self.ins().jump(done, &[]);
        }
        self.continue_in(done);
        Ok(())
    }

    /// An integer that fits into `ty`, a single word, as the `f64` times 2^`scale` would once rounded. From 2^64 up it is the true low
    /// word plus 2^64, which is as far out of range as it needs to be.
    fn round_float(&mut self, value: Value, scale: i32, ty: IntType) -> Int {
        let bits = self.bits_of(value);
        let is_negative = self.test(IntCC::SignedLessThan, bits, 0);
        let exponent = self.shifted_right(bits, FRACTION_BITS, false);
        let exponent = self.masked(exponent, 0x7ff);
        let fraction = self.masked(bits, (1 << FRACTION_BITS) - 1);
        let with_leading_one = self.plus(fraction, 1 << FRACTION_BITS);
        let significand = self.ins().select(exponent, with_leading_one, fraction);

        let left = self.plus(exponent, i64::from(scale - UNIT_EXPONENT) as u64);
        let (raised, zero) = (self.ins().ishl(significand, left), self.word(0));
        let is_gone = self.test(IntCC::SignedGreaterThan, left, 63);
        let whole = self.ins().select(is_gone, zero, raised);

        // Anything below 2^-10 rounds as any other such value does, so 63 places are enough.
        let (places, furthest, one) = (self.ins().ineg(left), self.word(63), self.word(1));
        let right = self.ins().umin(places, furthest);
        let (truncated, unit) = (self.ins().ushr(significand, right), self.ins().ishl(one, right));
        let below_unit = self.plus(unit, u64::MAX);
        let dropped = self.ins().band(significand, below_unit);
        // A draw can tell such values apart, so for it the places past 63 must count too.
        let increment = if ty.rounding() == Rounding::Stochastic {
            let (up, further) = (self.ins().ineg(right), self.ins().isub(places, right));
            let (fraction, further) = (self.ins().ishl(dropped, up), self.ins().umin(further, furthest));
            let (fraction, draw) = (self.ins().ushr(fraction, further), self.peek_draw());
            let is_below = self.ins().icmp(IntCC::UnsignedLessThan, draw, fraction);
            self.count_flags(&[is_below])
        } else {
            self.round_quotient(ty.rounding(), truncated, dropped, unit, is_negative)
        };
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
