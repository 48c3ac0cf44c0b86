//! Dropping the low bits of a word, in any mode that does not draw.

use super::lower::{Shortcut, require};
use crate::num::Rounding;

/// The most bits that can be dropped.
pub const MAX_DROPPED_BITS: u32 = 62;

/// What to add before shifting, for each sign and each parity of the floor, were the most bits dropped.
#[derive(Clone, Copy)]
pub struct Rounder([u64; 4]);

impl Rounder {
    pub fn new(mode: Rounding) -> Shortcut<Self> {
        require(mode != Rounding::Stochastic)?;
        Ok(Self(std::array::from_fn(|case| mode.carrying_bias(MAX_DROPPED_BITS, case & 2 != 0, case & 1 != 0))))
    }

    #[inline(always)]
    pub fn bias(&self, bits: u32, is_negative: bool, floor: i64) -> i64 {
        (self.0[usize::from(is_negative) << 1 | (floor & 1) as usize] >> (MAX_DROPPED_BITS - bits)) as i64
    }

    /// `value` over 2^`bits`, rounded. The two must not add up to more than an `i64` holds.
    #[inline(always)]
    pub fn shift(&self, value: i64, bits: u32) -> i64 {
        (value + self.bias(bits, value < 0, value >> bits)) >> bits
    }
}
