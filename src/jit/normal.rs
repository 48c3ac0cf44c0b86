//! Rounding to a narrow format where the result is normal, and so loses a fixed number of the bits of its `f64`.
//!
//! The test of the range is a branch that nothing waits for. Beyond the range, the general rounding runs out of line.

use super::limbs::{Int, Shape};
use super::narrow::{Origin, Unrounded, largest, least_exponent, power_of_two};
use super::real::DOUBLE_BITS;
use super::translate::Translator;
use crate::num::{FloatFormat, FloatType, Overflow, Rounding};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder, Value, types};

/// A rounding that is right within the normal range, and for +0.
struct Attempt {
    rounded: Value,
    /// The unrounded value times `scale`, by which to tell the range.
    witness: Value,
    scale: f64,
    keeps_negative_zero: bool,
}

/// Whether ordinary data is subnormal or saturates too often for a branch.
fn has_short_range(format: FloatFormat) -> bool {
    format.width() <= 8 || format.exponent_bits() <= 4
}

impl Translator<'_> {
    /// The encoding and the value, with all the modes of `ty` applied.
    pub fn fit_narrow(&mut self, ty: FloatType, unrounded: Unrounded) -> [Value; 2] {
        let (format, real) = (ty.format(), unrounded.real);
        // A multiple of the least subnormal, as any sum within a format is, needs no rounding below the normal range.
        let may_be_tiny = real.low < if ty.flushes_to_zero() { format.min_exponent() } else { least_exponent(format) };
        let may_overflow = real.high > format.max_exponent();
        let saturates = may_overflow && ty.overflow() == Overflow::Sat;
        if !format.has_zero() || has_short_range(format) && (may_be_tiny || saturates) {
            return self.fit_anywhere(ty, unrounded);
        }
        let (general, done) = (self.cold_block(), self.builder.create_block());
        let Attempt { rounded, witness, scale, keeps_negative_zero } = self.attempt(ty, unrounded, general);

        // With the sign at the bottom, +0 is followed by -0, the tiny, the normal, the huge and the NaNs.
        let key = |size: f64| (size * scale).to_bits() << 1;
        let (bits, one) = (self.bits_of(witness), self.word(1));
        let takes_negative_zero = keeps_negative_zero && format.has_negative_zero();
        let mut place = if takes_negative_zero { self.ins().iadd(bits, bits) } else { self.ins().rotl(bits, one) };
        if may_be_tiny {
            let (past_zero, least_normal) = (self.plus(place, u64::MAX), power_of_two(format.min_exponent()));
            let is_tiny = self.test(IntCC::UnsignedLessThan, past_zero, key(f64::from_bits(least_normal)) - 1);
            self.divert_if(is_tiny, general);
        } else if !takes_negative_zero {
            // This takes -0 around to the top, so that one test will do.
            let swapped = self.ins().bxor(place, one);
            place = self.plus(swapped, u64::MAX);
        }
        if may_overflow || !real.is_finite || !takes_negative_zero {
            let is_huge = self.test(IntCC::UnsignedGreaterThan, place, key(largest(format)));
            self.divert_if(is_huge, general);
        }
        let bits = self.encode_finite(format, rounded);
        self.ins().jump(done, &[bits.into(), rounded.into()]);

        self.out_of_line(general, |this| {
            let fitted = this.fit_anywhere(ty, unrounded);
            this.ins().jump(done, &fitted.map(Into::into));
        });
        let fitted = [types::I64, types::F64].map(|ty| self.builder.append_block_param(done, ty));
        self.continue_in(done);
        fitted
    }

    /// Fills a block that has all its predecessors, and makes every block that this takes as cold as it.
    fn out_of_line(&mut self, block: Block, fill: impl FnOnce(&mut Self)) {
        let first = self.builder.func.dfg.num_blocks() as u32;
        self.continue_in(block);
        fill(self);
        for number in first..self.builder.func.dfg.num_blocks() as u32 {
            self.builder.set_cold_block(Block::from_u32(number));
        }
    }

    fn attempt(&mut self, ty: FloatType, unrounded: Unrounded, general: Block) -> Attempt {
        let (value, precision) = (unrounded.real.value, ty.format().precision());
        let dropped_bits = DOUBLE_BITS - precision;
        let rounded = match self.rounding_of(ty.rounding()) {
            _ if unrounded.real.precision <= precision => value,
            Rounding::NearestEven if dropped_bits >= precision + 2 => return self.split(unrounded, precision, general),
            Rounding::TowardZero => {
                let kept = self.double(f64::from_bits(u64::MAX << dropped_bits));
                self.ins().band(value, kept)
            }
            rounding => self.round_bits(rounding, unrounded, dropped_bits, general),
        };
        Attempt { rounded, witness: value, scale: 1.0, keeps_negative_zero: true }
    }

    /// Veltkamp's splitting, as xS - x(S - 1) for S = 2^(53 - `precision`). The first product is exact, and the machine
    /// rounds the second where the format would round x. Should it fall a binade lower and keep a bit more, x is too
    /// near a power of two for that bit to be set.
    ///
    /// An operand that is ready early takes both factors in advance, if it is short enough to stay exact.
    fn split(&mut self, unrounded: Unrounded, precision: u32, general: Block) -> Attempt {
        let scale = f64::from_bits(power_of_two((DOUBLE_BITS - precision) as i32));
        let (value, has_fma) = (unrounded.real.value, self.environment.has_fma);
        let (late, early) = match unrounded.origin {
            // The check that an inexact sum needs is repaid only where nothing else is worth waiting for.
            Origin::Sum { late, early, signs }
                if has_fma
                    && early.precision <= precision
                    && (unrounded.good_bits.is_none() || early.lateness == 0) =>
            {
                let [witness, lesser] = [scale, scale - 1.0].map(|factor| {
                    let (addend, factor) = (self.times(early.value, factor * signs[1]), self.double(factor * signs[0]));
                    self.ins().fma(late, factor, addend)
                });
                if unrounded.good_bits.is_some() {
                    // If the sum is inexact, the first of these has rounded it and the second has not.
                    let expected = self.times(value, scale - 1.0);
                    let differs = self.ins().fcmp(FloatCC::OrderedNotEqual, lesser, expected);
                    self.divert_if(differs, general);
                }
                return Attempt {
                    rounded: self.ins().fsub(witness, lesser),
                    witness,
                    scale,
                    keeps_negative_zero: false,
                };
            }
            Origin::Product { late, early } if early.precision <= precision => (late, Some(early.value)),
            _ => (value, None),
        };
        let [greater, lesser] = [scale, scale - 1.0].map(|factor| match early {
            Some(early) => self.times(early, factor),
            None => self.double(factor),
        });
        // -0 less -0 is +0. Keeping the sign takes a little longer, which is well spent unless -0 is rare.
        let (witness, keeps_negative_zero) = (self.ins().fmul(late, greater), !unrounded.is_seldom_negative_zero);
        let lesser = match (keeps_negative_zero, has_fma) {
            (false, _) => self.ins().fmul(late, lesser),
            (true, false) => self.ins().fsub(witness, value),
            (true, true) => {
                let zero = self.double(0.0);
                self.ins().fma(late, lesser, zero)
            }
        };
        Attempt { rounded: self.ins().fsub(witness, lesser), witness, scale, keeps_negative_zero }
    }

    /// Adds to the bits that are dropped what makes them carry if the magnitude must grow.
    fn round_bits(&mut self, rounding: Rounding, unrounded: Unrounded, dropped_bits: u32, general: Block) -> Value {
        let (bits, dropped) = (self.bits_of(unrounded.real.value), (1 << dropped_bits) - 1);
        let bias = if rounding == Rounding::Stochastic {
            let draw = self.peek_draw();
            let flipped = self.ins().bnot(draw);
            self.shifted_right(flipped, 64 - dropped_bits, false)
        } else {
            // The magnitude of a negative number grows where its two's complement would stay at the floor.
            let biases = [
                [false, true].map(|odd| rounding.carrying_bias(dropped_bits, false, odd)),
                [false, true].map(|odd| dropped - rounding.carrying_bias(dropped_bits, true, !odd)),
            ];
            let kept = self.shifted_right(bits, dropped_bits, false);
            self.choose_bias(biases, kept, &Int::word(bits, Shape::I64))
        };
        let biased = self.ins().iadd(bits, bias);
        if let (Rounding::Stochastic, Some(good_bits)) = (rounding, unrounded.good_bits) {
            let margin = 2 << (DOUBLE_BITS - good_bits);
            let distance = self.plus(biased, margin);
            let distance = self.masked(distance, dropped);
            let is_close = self.test(IntCC::UnsignedLessThanOrEqual, distance, 2 * margin);
            self.divert_if(is_close, general);
        }
        let rounded = self.masked(biased, !dropped);
        self.double_from(rounded)
    }
}
