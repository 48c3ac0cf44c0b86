//! Arithmetic on finite operands that fit one or two machine words. Each operation keeps as many leading bits as the
//! word holds, and gives up if the destination turns out to need more.

use super::dyadic::{Dyadic, zero_sum_is_negative};
use super::magnitude::Word;
use super::operand::Value;
use super::{Context, NumberMut, NumberRef};
use crate::num::modes::Rounder;
use crate::num::{NumberError, Rounding};

/// Returns from the calling function if `$result` can be had on one word, or else on two.
macro_rules! try_on_words {
    ($destination:ident, $cx:ident, [$($operand:ident),*] => $result:expr) => {
        let operands = &[$($operand),*];
        try_on_words!($destination, $cx, [$($operand),*] of operands => $result);
    };
    ($destination:ident, $cx:ident, [$($operand:ident),*] of $all:ident => $result:expr) => {
        try_on_words!(@as u64, $destination, $cx, [$($operand),*] of $all => $result);
        try_on_words!(@as u128, $destination, $cx, [$($operand),*] of $all => $result);
    };
    (@as $word:ty, $destination:ident, $cx:ident, [$($operand:ident),*] of $all:ident => $result:expr) => {
        if $destination.takes::<$word>()
            $(&& let Some($operand) = $operand.finite::<$word>())*
            && let Some(result) = $result
            && $destination.is_settled_by(&result, $cx)
        {
            return $destination.fit_word(result, $all, $cx);
        }
    };
}

pub(super) use try_on_words;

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
            Self::Float(out, ty) => out.len() <= W::BITS as usize / 64 && !ty.format().is_pair(),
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
    #[inline(always)]
    pub fn sum(self, other: Self, rounding: Rounding) -> Option<Self> {
        match (self.is_zero(), other.is_zero()) {
            (false, false) => {}
            (true, true) => return Some(self.with_sign(zero_sum_is_negative(self.negative, other.negative, rounding))),
            (true, false) => return Some(other),
            (false, true) => return Some(self),
        }
        let (high, low) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        // Close the gap with the room above `high`, less a bit for the carry, and then with the bits of `low`.
        let gap = high.exponent.abs_diff(low.exponent);
        let room = high.room().saturating_sub(1);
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
