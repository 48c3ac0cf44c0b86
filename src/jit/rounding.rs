//! Rounding inline. Every decision is read off the number library's, so the JIT has no modes of its own.

use super::limbs::{Int, Shape};
use super::translate::Translator;
use crate::num::Rounding;
use crate::runtime::{Task, random};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use std::mem::offset_of;

impl Translator<'_> {
    /// The sum of some flags, as a word.
    pub fn count_flags(&mut self, flags: &[Value]) -> Value {
        let count = flags.iter().copied().reduce(|sum, flag| self.ins().iadd(sum, flag)).expect("there is a flag");
        self.ins().uextend(types::I64, count)
    }

    /// A stochastic type rounds to nearest even in an instruction that does not draw.
    pub fn rounding_of(&self, rounding: Rounding) -> Rounding {
        if rounding == Rounding::Stochastic && !self.site.draws() { Rounding::NearestEven } else { rounding }
    }

    /// The state of the stream after this instruction's draw.
    fn next_random_state(&mut self) -> Value {
        let state = self.load_at(self.task_field(offset_of!(Task, random_state)), types::I64);
        self.plus(state, random::STEP)
    }

    /// This instruction's draw. It is taken only at the end, so that the routine can still start afresh.
    pub fn peek_draw(&mut self) -> Value {
        random::MIX.iter().fold(self.next_random_state(), |x, &(shift, factor)| {
            let (high, factor) = (self.shifted_right(x, shift, false), self.word(factor));
            let folded = self.ins().bxor(x, high);
            self.ins().imul(folded, factor)
        })
    }

    pub fn take_draw(&mut self) {
        let state = self.next_random_state();
        self.store_at(self.task_field(offset_of!(Task, random_state)), state);
    }

    /// 1 if the magnitude of a truncated quotient must grow, and otherwise 0.
    pub fn round_quotient(
        &mut self,
        rounding: Rounding,
        quotient: Value,
        remainder: Value,
        divisor: Value,
        is_negative: Value,
    ) -> Value {
        if rounding == Rounding::Stochastic {
            // draw < floor(remainder * 2^64 / divisor), without dividing.
            let [draw, divisor] = [self.peek_draw(), divisor].map(|word| Int::word(word, Shape::unsigned(64)));
            let product = Int { limbs: self.multiply(&draw, &divisor, 2), shape: Shape::unsigned(128) };
            let almost_divisor = Int::word(self.plus(divisor.limbs[0], u64::MAX), divisor.shape);
            let high = self.add(&product, &almost_divisor, false, 2)[1];
            let is_below = self.ins().icmp(IntCC::UnsignedLessThan, high, remainder);
            return self.count_flags(&[is_below]);
        }
        let rest = self.ins().isub(divisor, remainder);
        let flags = [
            self.test(IntCC::NotEqual, remainder, 0),
            self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, remainder, rest),
            self.ins().icmp(IntCC::UnsignedGreaterThan, remainder, rest),
        ];
        let tail = self.count_flags(&flags);
        self.increment(rounding, quotient, tail, is_negative)
    }

    /// 1 if a truncated magnitude with this [`Tail`](crate::num::Tail) must grow in a deterministic mode, and otherwise 0.
    pub fn increment(&mut self, rounding: Rounding, magnitude: Value, tail: Value, is_negative: Value) -> Value {
        let table = match rounding.truth_table() {
            0 => return self.word(0),
            table => self.word(table.into()),
        };
        let sign = self.ins().uextend(types::I64, is_negative);
        let parts = [self.shifted_left(tail, 2), self.shifted_left(sign, 1), self.masked(magnitude, 1)];
        let row = parts.into_iter().reduce(|row, part| self.ins().bor(row, part)).expect("there are three");
        let decision = self.ins().ushr(table, row);
        self.masked(decision, 1)
    }

    /// `int / 2^bits`, rounded. `bits` is at least 1.
    pub fn shift_right_rounded(&mut self, int: &Int, bits: u32, rounding: Rounding) -> Int {
        let is_stochastic = rounding == Rounding::Stochastic;
        // By then the value is under a quarter, and going further matters only to a draw.
        let bits = if is_stochastic { bits } else { bits.min(int.shape.width + 2) };
        let shape = Shape { width: int.shape.width.saturating_sub(bits).max(1), ..int.shape };
        let floor = Int { limbs: self.scale(int, -i64::from(bits), shape.limb_count()), shape };
        if is_stochastic {
            // The draw decides about the magnitude, so it counts from the other end for a positive number.
            let (draw, is_negative) = (self.peek_draw(), self.is_negative(int));
            let flipped = self.ins().bnot(draw);
            let bias = self.ins().select(is_negative, draw, flipped);
            if bits >= 64 {
                return self.round_with_word_bias(int, &floor, bits, bias);
            }
            let bias = self.shifted_right(bias, 64 - bits, false);
            return self.round_with_bias(int, &floor, bits, bias);
        }
        let fraction_bits = bits.min(63);
        let biases = [false, true].map(|negative| {
            [false, true].map(|odd| rounding.carrying_bias(fraction_bits, negative && int.shape.signed, odd))
        });
        if biases == [[0; 2]; 2] {
            return floor;
        }
        let bias = self.choose_bias(biases, floor.limbs[0], int);
        // A bias that only a negative word gets cannot overflow it.
        if biases[0] == [0; 2] && int.shape == Shape::I64 && bits == fraction_bits {
            let biased = self.ins().iadd(int.limbs[0], bias);
            return Int::word(self.shifted_right(biased, bits, true), floor.shape);
        }
        self.round_with_bias(int, &floor, bits, bias)
    }

    /// One of the `biases`, by whether `signed` is negative and then by whether `kept` is odd.
    pub fn choose_bias(&mut self, biases: [[u64; 2]; 2], kept: Value, signed: &Int) -> Value {
        let (is_odd, is_negative) = (self.masked(kept, 1), self.is_negative(signed));
        let [if_positive, if_negative] = biases.map(|[if_even, if_odd]| match if_odd.wrapping_sub(if_even) {
            0 => self.word(if_even),
            1 => self.plus(is_odd, if_even),
            _ => {
                let (if_odd, if_even) = (self.word(if_odd), self.word(if_even));
                self.ins().select(is_odd, if_odd, if_even)
            }
        });
        if biases[0] == biases[1] { if_positive } else { self.ins().select(is_negative, if_negative, if_positive) }
    }

    /// Adds `bias` to the top 63 of the `bits` of fraction, and the carry to the floor.
    fn round_with_bias(&mut self, int: &Int, floor: &Int, bits: u32, bias: Value) -> Int {
        let shape = floor.shape.widened(1);
        if int.shape.width.max(bits + 1) < 64 {
            let biased = self.ins().iadd(int.limbs[0], bias);
            return Int::word(self.shifted_right(biased, bits, shape.signed), shape);
        }
        let (fraction_bits, sticky_bits) = (bits.min(63), bits.saturating_sub(63));
        let top = self.scale(int, -i64::from(sticky_bits), 1)[0];
        let mut fraction = self.masked(top, (1 << fraction_bits) - 1);
        if sticky_bits > 0 {
            let sticky = self.sticky(int, sticky_bits);
            fraction = self.ins().bor(fraction, sticky);
        }
        let biased = self.ins().iadd(fraction, bias);
        let carry = Int::word(self.shifted_right(biased, fraction_bits, false), Shape::unsigned(1));
        Int { limbs: self.add(floor, &carry, false, shape.limb_count()), shape }
    }

    /// Adds a whole word of `bias` to the top 64 of the `bits` of fraction, and the carry to the floor.
    fn round_with_word_bias(&mut self, int: &Int, floor: &Int, bits: u32, bias: Value) -> Int {
        let top = self.scale(int, 64 - i64::from(bits), 1)[0];
        let [top, bias] = [top, bias].map(|word| Int::word(word, Shape::unsigned(64)));
        let mut biased = Int { limbs: self.add(&top, &bias, false, 2), shape: Shape::unsigned(65) };
        if bits > 64 && int.shape.signed {
            // It is the magnitude's fraction that is cut short, which for a negative number rounds this one up.
            let (sticky, is_negative) = (self.sticky(int, bits - 64), self.is_negative(int));
            let sign = self.count_flags(&[is_negative]);
            let rest = Int::word(self.ins().band(sticky, sign), Shape::unsigned(1));
            biased.limbs = self.add(&biased, &rest, false, 2);
        }
        let (carry, shape) = (Int::word(biased.limbs[1], Shape::unsigned(1)), floor.shape.widened(1));
        Int { limbs: self.add(floor, &carry, false, shape.limb_count()), shape }
    }

    /// 1 if any of the low `bits` is set, and otherwise 0.
    fn sticky(&mut self, int: &Int, bits: u32) -> Value {
        let limbs = self.wrap(int, Shape::unsigned(bits.min(int.shape.width))).limbs.into_iter();
        let any = limbs.reduce(|any, limb| self.ins().bor(any, limb)).expect("an integer has a limb");
        let is_set = self.test(IntCC::NotEqual, any, 0);
        self.count_flags(&[is_set])
    }
}
