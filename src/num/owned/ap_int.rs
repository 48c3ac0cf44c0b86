//! An integer without signedness. It holds an unsigned [`ApsInt`], and a signed operation borrows a sign for a while.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::ApsInt;
use super::aps_int::checked_type;
use crate::num::{DivisionByZero, IntRef, IntType, InvalidRadix, ParseIntError, Rounding, WidthError, kernel};

/// From 1 to [`MAX_WIDTH`](crate::num::MAX_WIDTH) bits, like LLVM's `APInt`: signedness belongs to the operation.
///
/// Results wrap. A `u` or an `s` in a method's name says how it reads its operands. Where the name cannot say, in `/`,
/// `%`, `>>` and `Display`, they are read as unsigned. Two values are equal if their widths and their bits are.
///
/// ```
/// use apvm::num::ApInt;
///
/// let x = ApInt::from_i64(200, -6)?;
/// let y = ApInt::from_u64(200, 4)?;
/// assert_eq!((&x + &y).to_i64(), Some(-2));
/// assert_eq!(x.sdiv(&y)?.to_i64(), Some(-1));
/// assert_eq!(x.udiv(&y)?.leading_zeros(), 2);
/// assert!(x.umul_ov(&y).1 && !x.smul_ov(&y).1);
/// assert_eq!(format!("{:#x}", x.trunc(12)?), "0xffa");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// Arithmetic on two integers, and ordering them, panics unless they have the same width. The operators `/` and `%`
/// panic on a zero divisor; [`udiv`](Self::udiv) and [`urem`](Self::urem) do not.
#[derive(Clone)]
pub struct ApInt(pub(super) ApsInt);

/// Making and converting.
impl ApInt {
    /// No bit set.
    pub fn zero(width: u32) -> Result<Self, WidthError> {
        Self::from_u64(width, 0)
    }

    /// Every bit set: the greatest unsigned value, and the signed -1.
    pub fn all_ones(width: u32) -> Result<Self, WidthError> {
        Self::from_i64(width, -1)
    }

    /// The least signed value.
    pub fn signed_min(width: u32) -> Result<Self, WidthError> {
        ApsInt::min_value(width, true).map(ApsInt::into_bits)
    }

    /// The greatest signed value.
    pub fn signed_max(width: u32) -> Result<Self, WidthError> {
        ApsInt::max_value(width, true).map(ApsInt::into_bits)
    }

    /// `value`, zero-extended or truncated.
    pub fn from_u64(width: u32, value: u64) -> Result<Self, WidthError> {
        ApsInt::from_u64(width, false, value).map(Self)
    }

    /// `value`, sign-extended or truncated.
    pub fn from_i64(width: u32, value: i64) -> Result<Self, WidthError> {
        ApsInt::from_i64(width, false, value).map(Self)
    }

    /// Any number of limbs, the least significant first, zero-extended or truncated.
    pub fn from_limbs(width: u32, limbs: &[u64]) -> Result<Self, WidthError> {
        Ok(Self::build(checked_type(width, false)?, |ty, out| ty.convert(out, IntRef { limbs, signed: false })))
    }

    /// Truncates toward zero and wraps. NaN and the infinities give zero.
    pub fn from_f64(width: u32, value: f64) -> Result<Self, WidthError> {
        Ok(Self::build(checked_type(width, false)?, |ty, out| ty.from_f64(out, value)))
    }

    /// Truncates toward zero and wraps. NaN and the infinities give zero.
    pub fn from_f32(width: u32, value: f32) -> Result<Self, WidthError> {
        Self::from_f64(width, value.into())
    }

    /// Reads an optional sign and then digits of either case, with no prefix. The value must fit the width as a signed
    /// or as an unsigned number.
    ///
    /// ```
    /// # use apvm::num::ApInt;
    /// assert_eq!(ApInt::parse(8, "-1", 10), ApInt::parse(8, "FF", 16));
    /// assert!(ApInt::parse(8, "-129", 10).unwrap_err().is_out_of_range());
    /// ```
    pub fn parse(width: u32, text: &str, radix: u32) -> Result<Self, ParseIntError> {
        ApsInt::parse(width, text.starts_with('-'), text, radix).map(ApsInt::into_bits)
    }

    /// The bits, read as two's complement.
    #[inline]
    pub fn to_signed(&self) -> ApsInt {
        ApsInt::new(self.clone(), true)
    }

    /// The bits, read as unsigned.
    #[inline]
    pub fn as_unsigned(&self) -> &ApsInt {
        &self.0
    }

    /// The unsigned value, if a `u64` can hold it.
    pub fn to_u64(&self) -> Option<u64> {
        self.0.to_u64()
    }

    /// The unsigned value, or `u64::MAX` if it is greater: a shift count that has the same effect.
    pub fn to_u64_sat(&self) -> u64 {
        self.to_u64().unwrap_or(u64::MAX)
    }

    /// The signed value, if an `i64` can hold it.
    pub fn to_i64(&self) -> Option<i64> {
        self.to_signed().to_i64()
    }

    /// The `f32` nearest the signed or the unsigned value, with ties to even; an infinity on overflow.
    pub fn to_f32(&self, signed: bool) -> f32 {
        ApsInt::new(self.clone(), signed).to_f32()
    }

    /// The `f64` nearest the signed or the unsigned value, with ties to even; an infinity on overflow.
    pub fn to_f64(&self, signed: bool) -> f64 {
        ApsInt::new(self.clone(), signed).to_f64()
    }

    /// The signed or the unsigned value in lower case, with no prefix.
    pub fn to_string_radix(&self, radix: u32, signed: bool) -> Result<String, InvalidRadix> {
        ApsInt::new(self.clone(), signed).to_string_radix(radix)
    }

    /// The width in bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.0.width()
    }

    /// The limbs, the least significant first. Bits above the width are zero.
    #[inline]
    pub fn limbs(&self) -> &[u64] {
        self.0.value().limbs
    }

    fn build<T>(ty: IntType, write: impl FnOnce(IntType, &mut [u64]) -> T) -> Self {
        Self(ApsInt::build(ty, write).0)
    }
}

/// Declares the four ways in which a binary operation meets overflow.
macro_rules! overflow_forms {
    ($($result:literal: $ov:ident, $sat:ident => $u_ov:ident, $s_ov:ident, $u_sat:ident, $s_sat:ident;)*) => {$(
        #[doc = concat!("The wrapped ", $result, ", and whether it overflowed as unsigned.")]
        pub fn $u_ov(&self, other: &Self) -> (Self, bool) {
            bits_and_flag(self.0.$ov(&other.0))
        }

        #[doc = concat!("The wrapped ", $result, ", and whether it overflowed as signed.")]
        pub fn $s_ov(&self, other: &Self) -> (Self, bool) {
            bits_and_flag(self.to_signed().$ov(&other.to_signed()))
        }

        #[doc = concat!("The unsigned ", $result, ", clamped.")]
        pub fn $u_sat(&self, other: &Self) -> Self {
            Self(self.0.$sat(&other.0))
        }

        #[doc = concat!("The signed ", $result, ", clamped.")]
        pub fn $s_sat(&self, other: &Self) -> Self {
            self.to_signed().$sat(&other.to_signed()).into_bits()
        }
    )*};
}

fn bits_and_flag((value, overflowed): (ApsInt, bool)) -> (ApInt, bool) {
    (value.into_bits(), overflowed)
}

/// Arithmetic beyond the operators.
impl ApInt {
    overflow_forms! {
        "sum": add_ov, add_sat => uadd_ov, sadd_ov, uadd_sat, sadd_sat;
        "difference": sub_ov, sub_sat => usub_ov, ssub_ov, usub_sat, ssub_sat;
        "product": mul_ov, mul_sat => umul_ov, smul_ov, umul_sat, smul_sat;
    }

    /// The unsigned quotient.
    #[inline]
    pub fn udiv(&self, divisor: &Self) -> Result<Self, DivisionByZero> {
        self.0.try_div(&divisor.0).map(Self)
    }

    /// The unsigned remainder.
    #[inline]
    pub fn urem(&self, divisor: &Self) -> Result<Self, DivisionByZero> {
        self.0.try_rem(&divisor.0).map(Self)
    }

    /// The signed quotient, truncated. The least value over -1 wraps.
    pub fn sdiv(&self, divisor: &Self) -> Result<Self, DivisionByZero> {
        self.to_signed().try_div(&divisor.to_signed()).map(ApsInt::into_bits)
    }

    /// The signed remainder, which has the sign of `self`.
    pub fn srem(&self, divisor: &Self) -> Result<Self, DivisionByZero> {
        self.to_signed().try_rem(&divisor.to_signed()).map(ApsInt::into_bits)
    }

    /// The signed quotient, truncated and wrapped, and whether it overflowed.
    pub fn sdiv_ov(&self, divisor: &Self) -> Result<(Self, bool), DivisionByZero> {
        self.to_signed().div_ov(&divisor.to_signed(), Rounding::TowardZero).map(bits_and_flag)
    }

    /// The signed quotient, rounded down and wrapped, and whether it overflowed.
    pub fn sfloordiv_ov(&self, divisor: &Self) -> Result<(Self, bool), DivisionByZero> {
        self.to_signed().div_ov(&divisor.to_signed(), Rounding::Down).map(bits_and_flag)
    }

    /// The high half of the unsigned double-width product.
    pub fn mulhu(&self, other: &Self) -> Self {
        Self(self.0.mul_high(&other.0))
    }

    /// The high half of the signed double-width product.
    pub fn mulhs(&self, other: &Self) -> Self {
        self.to_signed().mul_high(&other.to_signed()).into_bits()
    }

    /// The magnitude of the signed value. That of the least is itself.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The greatest common divisor of the unsigned values; zero if both are.
    pub fn gcd(&self, other: &Self) -> Self {
        Self(self.0.gcd(&other.0))
    }

    /// The square root of the unsigned value, rounded to *nearest*.
    pub fn sqrt(&self) -> Self {
        Self(self.0.sqrt().expect("the value is unsigned"))
    }
}

macro_rules! comparisons {
    ($($symbol:literal: $test:ident => $unsigned:ident, $signed:ident;)*) => {$(
        #[doc = concat!("`self ", $symbol, " other`, unsigned.")]
        #[inline]
        pub fn $unsigned(&self, other: &Self) -> bool {
            self.ucmp(other).$test()
        }

        #[doc = concat!("`self ", $symbol, " other`, signed.")]
        #[inline]
        pub fn $signed(&self, other: &Self) -> bool {
            self.scmp(other).$test()
        }
    )*};
}

/// Order.
impl ApInt {
    /// The order of the unsigned values.
    #[inline]
    pub fn ucmp(&self, other: &Self) -> Ordering {
        self.0.expect_same_type(&other.0);
        kernel::compare(self.limbs(), other.limbs(), 0)
    }

    /// The order of the signed values.
    #[inline]
    pub fn scmp(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then(self.ucmp(other))
    }

    comparisons! {
        "<": is_lt => ult, slt;
        "<=": is_le => ule, sle;
        ">": is_gt => ugt, sgt;
        ">=": is_ge => uge, sge;
    }

    /// The lesser, unsigned.
    pub fn umin(&self, other: &Self) -> Self {
        if self.ule(other) { self } else { other }.clone()
    }

    /// The greater, unsigned.
    pub fn umax(&self, other: &Self) -> Self {
        if self.uge(other) { self } else { other }.clone()
    }

    /// The lesser, signed.
    pub fn smin(&self, other: &Self) -> Self {
        if self.sle(other) { self } else { other }.clone()
    }

    /// The greater, signed.
    pub fn smax(&self, other: &Self) -> Self {
        if self.sge(other) { self } else { other }.clone()
    }
}

/// Shifts and bits. A count may be of any size; `<<` is the plain left shift.
impl ApInt {
    /// Shifts right, bringing in zeros.
    pub fn lshr(&self, count: u64) -> Self {
        self >> count
    }

    /// Shifts right, bringing in copies of the sign.
    pub fn ashr(&self, count: u64) -> Self {
        (self.to_signed() >> count).into_bits()
    }

    /// `self << count`, and whether it overflowed as unsigned. A count of the width or more overflows even zero.
    pub fn ushl_ov(&self, count: u64) -> (Self, bool) {
        bits_and_flag(self.0.shl_ov(count))
    }

    /// `self << count`, and whether it overflowed as signed. A count of the width or more overflows even zero.
    pub fn sshl_ov(&self, count: u64) -> (Self, bool) {
        bits_and_flag(self.to_signed().shl_ov(count))
    }

    /// `self << count`, or the greatest value wherever [`ushl_ov`](Self::ushl_ov) overflows.
    pub fn ushl_sat(&self, count: u64) -> Self {
        Self(self.0.shl_sat(count))
    }

    /// `self << count`, or the limit on the side of `self` wherever [`sshl_ov`](Self::sshl_ov) overflows.
    pub fn sshl_sat(&self, count: u64) -> Self {
        self.to_signed().shl_sat(count).into_bits()
    }

    /// Rotates toward the top, by `count` modulo the width.
    pub fn rotl(&self, count: u64) -> Self {
        let count = (count % u64::from(self.width())) as u32;
        Self::build(self.0.ty(), |ty, out| ty.rotate_left(out, self.limbs(), count))
    }

    /// Rotates toward the bottom, by `count` modulo the width.
    pub fn rotr(&self, count: u64) -> Self {
        let width = u64::from(self.width());
        self.rotl(width - count % width)
    }

    /// [`rotl`](Self::rotl) by an unsigned count of any width.
    pub fn rotl_by(&self, count: &Self) -> Self {
        self.rotl(self.0.ty().rem_euclid_width(count.0.value()).into())
    }

    /// [`rotr`](Self::rotr) by an unsigned count of any width.
    pub fn rotr_by(&self, count: &Self) -> Self {
        self.rotr(self.0.ty().rem_euclid_width(count.0.value()).into())
    }

    /// Reverses the order of the bits.
    pub fn reverse_bits(&self) -> Self {
        Self::build(self.0.ty(), |ty, out| ty.reverse_bits(out, self.limbs()))
    }

    /// Reverses the order of the bytes, of which there must be a whole number.
    pub fn swap_bytes(&self) -> Result<Self, WidthError> {
        if !self.width().is_multiple_of(8) {
            return Err(WidthError::PartialByte(self.width()));
        }
        Ok(Self::build(self.0.ty(), |ty, out| ty.swap_bytes(out, self.limbs())))
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width() - 1) == Some(true)
    }

    /// The bit that is worth 2^`index`; `None` beyond the width.
    #[inline]
    pub fn bit(&self, index: u32) -> Option<bool> {
        (index < self.width()).then(|| self.limbs()[index as usize / 64] >> (index % 64) & 1 == 1)
    }

    /// The number of zeros above the highest one; the width for zero.
    pub fn leading_zeros(&self) -> u32 {
        self.0.ty().leading_zeros(self.limbs())
    }

    /// The number of zeros below the lowest one; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        self.0.ty().trailing_zeros(self.limbs())
    }

    /// The number of ones.
    pub fn count_ones(&self) -> u32 {
        self.0.ty().count_ones(self.limbs())
    }

    /// The base 2 logarithm of the unsigned value, rounded down; `None` for zero.
    pub fn log2(&self) -> Option<u32> {
        self.0.value().bit_len().checked_sub(1)
    }
}

/// Changes of width, and bit fields.
impl ApInt {
    /// The lowest `width` bits.
    pub fn trunc(&self, width: u32) -> Result<Self, WidthError> {
        self.zext_or_trunc(self.no_wider(width)?)
    }

    /// The unsigned value, clamped to a width that is no greater.
    pub fn trunc_usat(&self, width: u32) -> Result<Self, WidthError> {
        self.0.cast_sat(self.no_wider(width)?, false).map(Self)
    }

    /// The signed value, clamped to a width that is no greater.
    pub fn trunc_ssat(&self, width: u32) -> Result<Self, WidthError> {
        self.to_signed().cast_sat(self.no_wider(width)?, true).map(ApsInt::into_bits)
    }

    /// Extends with zeros.
    pub fn zext(&self, width: u32) -> Result<Self, WidthError> {
        self.zext_or_trunc(self.no_narrower(width)?)
    }

    /// Extends with copies of the sign.
    pub fn sext(&self, width: u32) -> Result<Self, WidthError> {
        self.sext_or_trunc(self.no_narrower(width)?)
    }

    /// Extends with zeros, or truncates.
    pub fn zext_or_trunc(&self, width: u32) -> Result<Self, WidthError> {
        self.0.cast(width, false).map(Self)
    }

    /// Extends with copies of the sign, or truncates.
    pub fn sext_or_trunc(&self, width: u32) -> Result<Self, WidthError> {
        self.to_signed().cast(width, false).map(Self)
    }

    /// The `width` bits from `low_bit` up.
    ///
    /// ```
    /// # use apvm::num::ApInt;
    /// let word = ApInt::from(0x1234_u16);
    /// assert_eq!(word.extract(8, 4), Ok(ApInt::from(0x23_u8)));
    /// assert!(word.extract(8, 9).is_err());
    /// ```
    pub fn extract(&self, width: u32, low_bit: u32) -> Result<Self, WidthError> {
        self.check_field(width, low_bit)?;
        Ok(Self::build(checked_type(width, false)?, |ty, out| ty.extract(out, self.0.value(), low_bit)))
    }

    /// A copy with `field` written from `low_bit` up.
    pub fn insert(&self, field: &Self, low_bit: u32) -> Result<Self, WidthError> {
        self.check_field(field.width(), low_bit)?;
        let mut copy = self.clone();
        self.0.ty().insert(copy.0.limbs_mut(), field.0.value(), field.width(), low_bit);
        Ok(copy)
    }

    /// `self` above `low`.
    pub fn concat(&self, low: &Self) -> Result<Self, WidthError> {
        low.zext(self.width() + low.width())?.insert(self, low.width())
    }

    fn no_wider(&self, width: u32) -> Result<u32, WidthError> {
        if width <= self.width() { Ok(width) } else { Err(WidthError::Wider(self.width(), width)) }
    }

    fn no_narrower(&self, width: u32) -> Result<u32, WidthError> {
        if width >= self.width() { Ok(width) } else { Err(WidthError::Narrower(self.width(), width)) }
    }

    fn check_field(&self, field_width: u32, low_bit: u32) -> Result<(), WidthError> {
        let (top, width) = (low_bit.saturating_add(field_width), self.width());
        if top <= width { Ok(()) } else { Err(WidthError::FieldOutside { field_width, low_bit, width }) }
    }
}

impl PartialEq for ApInt {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.width() == other.width() && self.limbs() == other.limbs()
    }
}

impl Eq for ApInt {}

impl Hash for ApInt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.width(), self.limbs()).hash(state);
    }
}
