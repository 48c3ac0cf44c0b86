//! Rounding inline. Every decision is read off the number library's, so the JIT has no modes of its own.

use super::limbs::{Int, Shape};
use super::translate::Translator;
use crate::num::{Rounding, Tail};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

/// The decision for a two's complement number, as what to add to its `bits` of fraction so that they carry exactly
/// when it rounds up from its floor.
fn bias(rounding: Rounding, bits: u32, negative: bool, floor_is_odd: bool) -> u64 {
    // A negative number's magnitude is truncated at the ceiling, so it sees the tail from the other side.
    let rounds_up = |tail, mirrored| match negative {
        false => rounding.increments(tail, false, floor_is_odd),
        true => !rounding.increments(mirrored, true, !floor_is_odd),
    };
    let half = 1 << (bits - 1);
    if rounds_up(Tail::BelowHalf, Tail::AboveHalf) {
        half + (half - 1)
    } else if rounds_up(Tail::Half, Tail::Half) {
        half
    } else if rounds_up(Tail::AboveHalf, Tail::BelowHalf) {
        half - 1
    } else {
        0
    }
}

impl Translator<'_> {
    /// The sum of some flags, as a word.
    pub fn count_flags(&mut self, flags: &[Value]) -> Value {
        let count = flags.iter().copied().reduce(|sum, flag| self.ins().iadd(sum, flag)).expect("there is a flag");
        self.ins().uextend(types::I64, count)
    }

    /// The [`Tail`] that `remainder / divisor` is.
    pub fn tail(&mut self, remainder: Value, divisor: Value) -> Value {
        let rest = self.ins().isub(divisor, remainder);
        let flags = [
            self.test(IntCC::NotEqual, remainder, 0),
            self.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, remainder, rest),
            self.ins().icmp(IntCC::UnsignedGreaterThan, remainder, rest),
        ];
        self.count_flags(&flags)
    }

    /// 1 if a truncated magnitude must grow, and otherwise 0.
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
        // By then the value is under a quarter, and going further changes nothing.
        let bits = bits.min(int.shape.width + 2);
        let shape = Shape { width: int.shape.width.saturating_sub(bits).max(1), ..int.shape };
        let floor = Int { limbs: self.scale(int, -i64::from(bits), shape.limb_count()), shape };
        let fraction_bits = bits.min(63);
        let biases = [false, true]
            .map(|negative| [false, true].map(|odd| bias(rounding, fraction_bits, negative && int.shape.signed, odd)));
        if biases == [[0; 2]; 2] {
            return floor;
        }
        let (is_odd, is_negative) = (self.masked(floor.limbs[0], 1), self.is_negative(int));
        let [if_positive, if_negative] = biases.map(|[if_even, if_odd]| match if_odd.wrapping_sub(if_even) {
            0 => self.word(if_even),
            1 => self.plus(is_odd, if_even),
            _ => {
                let (if_odd, if_even) = (self.word(if_odd), self.word(if_even));
                self.ins().select(is_odd, if_odd, if_even)
            }
        });
        let bias =
            if biases[0] == biases[1] { if_positive } else { self.ins().select(is_negative, if_negative, if_positive) };
        self.round_with_bias(int, &floor, bits, bias)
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
            let rest = self.wrap(int, Shape::unsigned(sticky_bits)).limbs.into_iter();
            let rest = rest.reduce(|any, limb| self.ins().bor(any, limb)).expect("an integer has a limb");
            let is_sticky = self.test(IntCC::NotEqual, rest, 0);
            let sticky = self.count_flags(&[is_sticky]);
            fraction = self.ins().bor(fraction, sticky);
        }
        let biased = self.ins().iadd(fraction, bias);
        let carry = Int::word(self.shifted_right(biased, fraction_bits, false), Shape::unsigned(1));
        Int { limbs: self.add(floor, &carry, false, shape.limb_count()), shape }
    }
}
