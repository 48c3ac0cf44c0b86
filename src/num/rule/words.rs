//! Arithmetic on finite operands that fit one or two machine words. Each operation keeps as many leading bits as the
//! word holds, and gives up if the destination turns out to need more.

use std::hint::{cold_path, select_unpredictable};

use super::dyadic::{Dyadic, zero_sum_is_negative};
use super::magnitude::Word;
use super::operand::Value;
use super::{Context, NumberMut, NumberRef};
use crate::num::modes::Rounder;
use crate::num::types::Encoding;
use crate::num::{NumberError, Rounding};

/// The outcome of fitting `$result`, if that can be had on `$word`. `$all` are the operands that bear on the flags.
macro_rules! on_word {
    ($word:ty, $destination:ident, $cx:ident, [$($operand:ident),*] of $all:expr => $result:expr) => {{
        let all = $all;
        if $destination.takes::<$word>()
            $(&& let Some($operand) = $operand.finite::<$word>())*
            && let Some(result) = $result
            && $destination.is_settled_by(&result, $cx)
        {
            Some($destination.reborrow().fit_word(result, all, $cx))
        } else {
            None
        }
    }};
}

/// Returns from the calling function if [`on_word`] succeeds on one word, or else on two.
macro_rules! try_on_words {
    ($($arguments:tt)*) => {
        if let Some(outcome) = on_word!(u64, $($arguments)*) {
            return outcome;
        }
        if let Some(outcome) = on_word!(u128, $($arguments)*) {
            return outcome;
        }
    };
}

pub(super) use {on_word, try_on_words};

impl NumberRef<'_> {
    #[inline(always)]
    pub(super) fn finite<W: Word>(self) -> Option<Dyadic<W>> {
        if let Value::Finite(value) = self.load()? { Some(value) } else { None }
    }
}

impl NumberMut<'_> {
    #[inline(always)]
    pub(super) fn takes<W: Word>(&self) -> bool {
        match self {
            Self::Int(..) | Self::Fixed(..) => true,
            Self::Float(out, ty) => {
                out.len() <= W::BITS as usize / 64
                    && matches!(ty.format().encoding(), Encoding::Plain(_) | Encoding::X87)
            }
            Self::BigInt(..) | Self::Rat(_) | Self::BigFloat(_) => false,
        }
    }

    /// Whether `result` has every bit that rounding reads.
    #[inline(always)]
    pub(super) fn is_settled_by<W: Word>(&self, result: &Dyadic<W>, cx: &Context) -> bool {
        let guard_bits = Rounder::new(self.rounding(), cx.draw).guard_bits();
        !result.sticky || self.last_place(result.log2()).is_some_and(|place| result.exponent + guard_bits <= place)
    }

    #[inline(always)]
    pub(super) fn fit_word<W: Word>(
        self,
        result: Dyadic<W>,
        operands: &[NumberRef],
        cx: &mut Context,
    ) -> Result<(), NumberError> {
        self.with_flags(
            operands,
            cx,
            #[inline(always)]
            |destination, cx| destination.fit_dyadic(result, cx),
        )
    }
}

impl<W: Word> Dyadic<W> {
    /// Neither operand is sticky.
    #[inline(always)]
    pub fn sum(self, other: Self, rounding: Rounding) -> Option<Self> {
        if self.is_zero() | other.is_zero() {
            cold_path();
            let sum = if other.is_zero() { self } else { other };
            let zero_sign = zero_sum_is_negative(self.negative, other.negative, rounding);
            return Some(if sum.is_zero() { sum.with_sign(zero_sign) } else { sum });
        }
        // Mostly the word has room to align the two as they are, and to hold the carry.
        let (exponent, gap) = (self.exponent.min(other.exponent), self.exponent.abs_diff(other.exponent));
        let spare = (W::BITS as u64 - 1).saturating_sub(gap);
        if self.magnitude.max(other.magnitude).lowered(spare).is_zero() {
            let [a, b] = [self, other].map(|operand| operand.lengthened((operand.exponent - exponent) as u64));
            return Some(a.aligned_sum(b, rounding));
        }
        // Which operand is the greater is as good as random, so the two are sorted without a branch.
        let in_order = self.exponent >= other.exponent;
        let sorted = |a: Self, b: Self| {
            let magnitude = select_unpredictable(in_order, a.magnitude, b.magnitude);
            let negative = select_unpredictable(in_order, a.negative, b.negative);
            Self::new(negative, magnitude, select_unpredictable(in_order, a.exponent, b.exponent))
        };
        let (high, low) = (sorted(self, other), sorted(other, self));
        // Close the gap with the room above `high`, less a bit for the carry, and then with the bits of `low`.
        let (gap, room) = ((high.exponent - low.exponent) as u64, high.room().saturating_sub(1));
        let (high, low) =
            if gap <= room { (high.lengthened(gap), low) } else { (high.lengthened(room), low.shortened(gap - room)) };
        high.magnitude.checked_add(low.magnitude)?;
        Some(high.aligned_sum(low, rounding))
    }

    #[inline(always)]
    pub fn product(self, other: Self) -> Self {
        let (high, low) = self.magnitude.full_product(other.magnitude);
        let low = Self::new(self.negative != other.negative, low, self.exponent + other.exponent);
        if high.is_zero() {
            return low;
        }
        let excess = high.bit_len();
        let low = low.shortened(excess as u64);
        Self { magnitude: high.above(low.magnitude, (W::BITS - excess) as u32), ..low }
    }

    #[inline(always)]
    pub fn fused(self, factor: Self, addend: Self, rounding: Rounding) -> Option<Self> {
        Some(self.product(factor)).filter(|product| !product.sticky)?.sum(addend, rounding)
    }

    #[inline(always)]
    pub fn quotient(self, divisor: Self) -> Option<Self> {
        let negative = self.negative != divisor.negative;
        if self.is_zero() || divisor.is_zero() {
            return (!divisor.is_zero()).then_some(self.with_sign(negative));
        }
        let (dividend, divisor) = (self.lengthened(self.room()), divisor.lengthened(divisor.room()));
        let (magnitude, sticky) = dividend.magnitude.scaled_quotient(divisor.magnitude);
        Some(Self { negative, magnitude, exponent: dividend.exponent - divisor.exponent - (W::BITS - 1), sticky })
    }

    #[inline(always)]
    pub fn root(self) -> Option<Self> {
        if self.is_zero() || self.negative {
            return self.is_zero().then_some(self);
        }
        let full = self.lengthened(self.room());
        let radicand = full.shortened((full.exponent & 1) as u64);
        let (magnitude, inexact) = radicand.magnitude.root();
        Some(Self { magnitude, exponent: radicand.exponent >> 1, sticky: radicand.sticky | inexact, negative: false })
    }

    /// The number of zeros above the leading bit.
    #[inline(always)]
    fn room(&self) -> u64 {
        (W::BITS - self.magnitude.bit_len()) as u64
    }
}
