//! The bits of a float. Between the bits and the value stands the *ordinal*: the number of steps from zero up to a
//! magnitude. It is the exponent field above the fraction, so a significand that rounds up carries into the exponent
//! by itself, and each encoding differs from the ordinal by little.

use super::dyadic::Dyadic;
use super::magnitude::Magnitude;
use super::operand::{Special, Value};
use super::{Context, NumberMut, NumberRef};
use crate::num::types::Encoding;
use crate::num::{FloatFormat, FloatType, Rounding, Specials};

impl FloatFormat {
    /// The value of any bits; `None` if they are a pair, or too many for `M`.
    #[inline(always)]
    pub(super) fn decode<M: Magnitude>(self, limbs: &[u64]) -> Option<Value<Dyadic<M>>> {
        let bits = M::from_limbs(limbs)?;
        let top_field = (1 << self.exponent_bits()) - 1;
        let fields = |head: u64| (head > top_field, head & top_field);
        let nan = |negative, invalid| Some(Value::Special(Special::Nan { negative, invalid }));
        let (negative, field, fraction) = match self.encoding() {
            Encoding::Plain(_) => {
                let (head, fraction) = bits.split(self.fraction_bits());
                let (negative, field) = fields(head);
                (negative, field, fraction)
            }
            Encoding::X87 => {
                let (head, fraction) = bits.split(self.fraction_bits());
                match (fields(head >> 1), head & 1) {
                    // The x87 refuses a leading zero under an exponent, and reads a leading one under none as normal.
                    ((negative, 1..), 0) => return nan(negative, true),
                    ((negative, field), leading) => (negative, field.max(leading), fraction),
                }
            }
            Encoding::PowerOfTwo if bits.low_limb() >= top_field => return nan(false, false),
            Encoding::PowerOfTwo => return Some(Value::Finite(self.value_at(false, bits.low_limb() + 1, 0.into()))),
            Encoding::Pair | Encoding::DoubleDouble => return None,
        };
        if (1..top_field).contains(&field) {
            return Some(Value::Finite(self.value_at(negative, field, fraction)));
        }
        std::hint::cold_path();
        if field == top_field {
            let fraction_bits = self.fraction_bits();
            if self.has_infinity() && fraction.is_zero() {
                return Some(Value::Special(Special::infinity(negative)));
            } else if self.has_infinity() {
                return nan(negative, fraction.bit_len() < fraction_bits.into());
            } else if self.specials() == Some(Specials::NoInf)
                && (fraction.clone() + 1.into()).bit_len() > fraction_bits.into()
            {
                return nan(negative, false);
            }
        } else if negative && fraction.is_zero() && !self.has_negative_zero() {
            return nan(false, false);
        }
        Some(Value::Finite(self.value_at(negative, field, fraction)))
    }

    /// The ordinal of `significand` units in the last place of the numbers from 2^`binade` up.
    #[inline(always)]
    pub(super) fn ordinal<M: Magnitude>(self, binade: i64, significand: M) -> M {
        M::from((binade - i64::from(self.min_exponent())) as u64).above(significand, self.fraction_bits())
    }

    /// The ordinal of the largest finite value.
    #[inline(always)]
    pub(super) fn largest<M: Magnitude>(self) -> M {
        let unusable = match self.encoding() {
            Encoding::Plain(Specials::NoInf) => 1,
            // The high double of these would round to infinity.
            Encoding::Pair | Encoding::DoubleDouble => 1 << Self::F64.fraction_bits(),
            _ => 0,
        };
        self.past_the_top::<M>() - M::from(unusable + 1)
    }

    /// The bits of the value with this sign and ordinal, or of the nearest thing to a zero that the format lacks.
    #[inline(always)]
    pub(super) fn encode<M: Magnitude>(self, negative: bool, ordinal: M) -> M {
        let signed = |negative: bool, rest: M| M::from(negative.into()).above(rest, self.width() - 1);
        match self.encoding() {
            Encoding::Plain(Specials::UnsignedZero) if ordinal.is_zero() => ordinal,
            Encoding::Plain(_) => signed(negative, ordinal),
            Encoding::X87 => {
                let (field, fraction) = ordinal.split(self.fraction_bits());
                signed(negative, M::from(field << 1 | u64::from(field != 0)).above(fraction, self.fraction_bits()))
            }
            Encoding::PowerOfTwo => ordinal.low_limb().saturating_sub(1).into(),
            Encoding::Pair | Encoding::DoubleDouble => {
                let pair = ordinal.with_limbs(u128::from_limbs).map(|ordinal| self.encode_pair(negative, ordinal));
                pair.and_then(|pair| M::from_limbs(&pair)).expect("a pair and its ordinal have two limbs")
            }
        }
    }

    /// The bits of an infinity, which the format has.
    pub(super) fn infinity<M: Magnitude>(self, negative: bool) -> M {
        let format = self.holder_of_specials();
        format.encode(negative, format.past_the_top())
    }

    /// The bits of the default NaN, which the format has.
    pub(super) fn nan<M: Magnitude>(self) -> M {
        let (format, bit) = (self.holder_of_specials(), |index: u32| M::from(1).raised(index.into()));
        if format.has_infinity() {
            format.infinity::<M>(false) + bit(format.fraction_bits() - 1)
        } else if format.specials() == Some(Specials::UnsignedZero) {
            bit(format.width() - 1)
        } else {
            format.encode(false, format.largest::<M>() + 1.into())
        }
    }

    /// Flips the sign of a NaN that has one, or of a pair, and touches no other bit.
    pub(super) fn flip_sign(self, limbs: &mut [u64]) {
        let top = self.width() as usize - 1;
        match limbs {
            [high, low] if self.is_pair() => {
                *high ^= 1 << 63;
                *low ^= u64::from(*low << 1 != 0) << 63;
            }
            _ => limbs[top / 64] ^= u64::from(self.has_negative_zero()) << (top % 64),
        }
    }

    #[inline(always)]
    fn fraction_bits(self) -> u32 {
        self.precision() - 1
    }

    /// The finite value whose ordinal is `field` above `fraction`.
    #[inline(always)]
    fn value_at<M: Magnitude>(self, negative: bool, field: u64, fraction: M) -> Dyadic<M> {
        let leading = u64::from(field != 0);
        let binade = i64::from(self.min_exponent()) + (field - leading) as i64;
        let significand = M::from(leading).above(fraction, self.fraction_bits());
        Dyadic::new(negative, significand, binade + 1 - i64::from(self.precision()))
    }

    /// The ordinal that 2^(`max_exponent` + 1) would have.
    #[inline(always)]
    fn past_the_top<M: Magnitude>(self) -> M {
        self.ordinal(i64::from(self.max_exponent()) + 2, 0.into())
    }

    /// A pair's infinities and NaNs are those of its high double, over a zero.
    fn holder_of_specials(self) -> Self {
        if self.is_pair() { Self::F64 } else { self }
    }

    /// The high double is the nearest one, and the low double is what that leaves.
    #[inline(never)]
    fn encode_pair(self, negative: bool, ordinal: u128) -> [u64; 2] {
        let nearest = |value| {
            let mut bits = [0];
            let fitted = NumberMut::Float(&mut bits, FloatType::F64).fit_dyadic::<u128>(value, &mut Context::default());
            fitted.expect("a double does not trap");
            bits
        };
        let (field, fraction) = ordinal.split(self.fraction_bits());
        let value = self.value_at(negative, field, fraction);
        let high = nearest(value);
        let taken = NumberRef::Float(&high, Self::F64).finite().expect("the value is at most the largest");
        let [low] = nearest(value.sum(taken.negated(), Rounding::NearestEven).expect("107 bits fit"));
        [high[0], low]
    }
}
