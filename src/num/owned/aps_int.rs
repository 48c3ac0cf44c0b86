//! An integer that carries its signedness. Its limbs are always a canonical value of its type.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Div, Rem};

use super::ApInt;
use super::limbs::{Limbs, with_scratch};
use crate::num::{
    DivisionByZero, IntRef, IntType, InvalidRadix, NegativeRoot, Overflow, ParseIntError, Rounding, Scratch,
    WidthError, kernel,
};

/// A signed or unsigned integer of 1 to [`MAX_WIDTH`](crate::num::MAX_WIDTH) bits, like LLVM's `APSInt`.
///
/// The operators wrap, and `/` truncates. Equality, order and hashing go by *value*, across all types.
///
/// ```
/// use apvm::num::ApsInt;
///
/// let x = ApsInt::parse(100, true, "-7", 10)?;
/// assert_eq!((&x * &x >> 1).to_string(), "24");
/// assert!(x < ApsInt::from(0u8));
/// assert_eq!(x.ext_or_trunc(3)?, ApsInt::from(1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// Arithmetic on two integers panics unless they have the same width and signedness. The operators `/` and `%` panic
/// on a zero divisor; [`try_div`](Self::try_div) and [`try_rem`](Self::try_rem) do not.
#[derive(Clone)]
pub struct ApsInt {
    limbs: Limbs,
}

pub(super) fn checked_type(width: u32, signed: bool) -> Result<IntType, WidthError> {
    IntType::new(width, signed).ok_or(WidthError::OutOfRange(width))
}

/// Applies one of [`IntType`]'s binary operations to two values of `ty`, out of line.
#[inline(never)]
pub(super) fn apply<T>(
    ty: IntType,
    out: &mut [u64],
    a: &[u64],
    b: &[u64],
    operation: impl FnOnce(IntType, &mut [u64], IntRef, IntRef, &mut Scratch) -> T,
) {
    with_scratch(|scratch| operation(ty, out, ty.value(a), ty.value(b), scratch));
}

/// Making and converting.
impl ApsInt {
    /// The given bits, read as two's complement if `signed`.
    #[inline]
    pub fn new(bits: ApInt, signed: bool) -> Self {
        bits.0.with_signedness(signed)
    }

    /// `value`, fitted by the type's overflow mode; `None` where that traps.
    pub fn from_ref(ty: IntType, value: IntRef) -> Option<Self> {
        let (fitted, trapped) = Self::build(ty, |ty, out| ty.convert(out, value));
        (!trapped).then_some(fitted)
    }

    /// `value`, wrapped to the type.
    pub fn from_u64(width: u32, signed: bool, value: u64) -> Result<Self, WidthError> {
        Self::from(value).cast(width, signed)
    }

    /// `value`, wrapped to the type.
    pub fn from_i64(width: u32, signed: bool, value: i64) -> Result<Self, WidthError> {
        Self::from(value).cast(width, signed)
    }

    /// Truncates and saturates, as `as` does. NaN gives zero.
    pub fn from_f64(width: u32, signed: bool, value: f64) -> Result<Self, WidthError> {
        let ty = checked_type(width, signed)?.with_overflow(Overflow::Sat);
        Ok(Self::build(ty, |ty, out| ty.from_f64(out, value)).0)
    }

    /// Truncates and saturates, as `as` does. NaN gives zero.
    pub fn from_f32(width: u32, signed: bool, value: f32) -> Result<Self, WidthError> {
        Self::from_f64(width, signed, value.into())
    }

    /// Reads an optional sign and then digits of either case, with no prefix. The value must fit the type.
    pub fn parse(width: u32, signed: bool, text: &str, radix: u32) -> Result<Self, ParseIntError> {
        let ty = checked_type(width, signed)?;
        let (parsed, status) = Self::build(ty, |ty, out| with_scratch(|s| ty.parse(out, text.as_bytes(), radix, s)));
        status.map(|()| parsed)
    }

    /// The least value of the type.
    pub fn min_value(width: u32, signed: bool) -> Result<Self, WidthError> {
        Ok(Self::build(checked_type(width, signed)?, IntType::write_min).0)
    }

    /// The greatest value of the type.
    pub fn max_value(width: u32, signed: bool) -> Result<Self, WidthError> {
        Ok(Self::build(checked_type(width, signed)?, IntType::write_max).0)
    }

    /// The value, wrapped to another type, as `as` does.
    pub fn cast(&self, width: u32, signed: bool) -> Result<Self, WidthError> {
        Ok(self.converted(checked_type(width, signed)?))
    }

    /// The value, clamped to another type.
    pub fn cast_sat(&self, width: u32, signed: bool) -> Result<Self, WidthError> {
        Ok(self.converted(checked_type(width, signed)?.with_overflow(Overflow::Sat)))
    }

    /// Changes the width and keeps the signedness.
    pub fn ext_or_trunc(&self, width: u32) -> Result<Self, WidthError> {
        self.cast(width, self.is_signed())
    }

    /// The bits, without the signedness.
    #[inline]
    pub fn into_bits(self) -> ApInt {
        ApInt(self.with_signedness(false))
    }

    /// The value, if a `u64` can hold it.
    pub fn to_u64(&self) -> Option<u64> {
        self.value().to_u64()
    }

    /// The value, if an `i64` can hold it.
    pub fn to_i64(&self) -> Option<i64> {
        self.value().to_i64()
    }

    /// The nearest `f32`, with ties to even; an infinity on overflow.
    pub fn to_f32(&self) -> f32 {
        self.value().to_f32()
    }

    /// The nearest `f64`, with ties to even; an infinity on overflow.
    pub fn to_f64(&self) -> f64 {
        self.value().to_f64()
    }

    /// The value in lower case, with `-` if it is negative and no prefix.
    pub fn to_string_radix(&self, radix: u32) -> Result<String, InvalidRadix> {
        InvalidRadix::check(radix).map(|()| self.text(radix))
    }

    /// The width in bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.ty().width()
    }

    /// Whether the type is signed.
    #[inline]
    pub fn is_signed(&self) -> bool {
        self.ty().is_signed()
    }

    /// The type, with the default modes.
    #[inline]
    pub fn ty(&self) -> IntType {
        self.limbs.shape().ty()
    }

    /// The value, borrowed as canonical limbs of [`ty`](Self::ty).
    #[inline]
    pub fn value(&self) -> IntRef<'_> {
        IntRef { limbs: &self.limbs, signed: self.is_signed() }
    }

    /// Whether the value is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.value().is_zero()
    }

    /// Whether the value is below zero.
    pub fn is_negative(&self) -> bool {
        self.value().is_negative()
    }
}

/// Declares the overflow-reporting and the saturating form of a binary operation.
macro_rules! overflow_forms {
    ($($result:literal: $operation:ident, $reporting:ident, $saturating:ident;)*) => {$(
        #[doc = concat!("The wrapped ", $result, ", and whether it overflowed.")]
        pub fn $reporting(&self, other: &Self) -> (Self, bool) {
            self.combine(other, self.ty().with_overflow(Overflow::Trap), IntType::$operation)
        }

        #[doc = concat!("The ", $result, ", clamped to the type.")]
        pub fn $saturating(&self, other: &Self) -> Self {
            self.combine(other, self.ty().with_overflow(Overflow::Sat), IntType::$operation).0
        }
    )*};
}

/// Arithmetic beyond the operators.
impl ApsInt {
    overflow_forms! {
        "sum": add, add_ov, add_sat;
        "difference": sub, sub_ov, sub_sat;
        "product": mul, mul_ov, mul_sat;
    }

    /// The wrapped `self << count`, and whether it overflowed. As in LLVM, a count of the width or more overflows even
    /// zero.
    pub fn shl_ov(&self, count: u64) -> (Self, bool) {
        let ty = self.ty().with_overflow(Overflow::Trap);
        Self::build(ty, |ty, out| ty.shl(out, &self.limbs, count) || count >= self.width().into())
    }

    /// `self << count`, or the limit on the side of `self` wherever [`shl_ov`](Self::shl_ov) overflows.
    pub fn shl_sat(&self, count: u64) -> Self {
        let (mut shifted, overflowed) = self.shl_ov(count);
        if overflowed {
            let write_limit = if self.is_negative() { IntType::write_min } else { IntType::write_max };
            write_limit(self.ty(), &mut shifted.limbs);
        }
        shifted
    }

    /// The truncated quotient. The least signed value over -1 wraps.
    #[inline]
    pub fn try_div(&self, divisor: &Self) -> Result<Self, DivisionByZero> {
        self.divide(divisor, u64::div, IntType::div)
    }

    /// The remainder of [`try_div`](Self::try_div), which has the sign of `self`.
    #[inline]
    pub fn try_rem(&self, divisor: &Self) -> Result<Self, DivisionByZero> {
        self.divide(divisor, u64::rem, IntType::rem)
    }

    /// The quotient, rounded as asked and wrapped, and whether it overflowed.
    pub fn div_ov(&self, divisor: &Self, rounding: Rounding) -> Result<(Self, bool), DivisionByZero> {
        let ty = self.ty().with_rounding(rounding).with_overflow(Overflow::Trap);
        let (quotient, status) = self.combine(divisor, ty, IntType::div);
        status.map(|overflowed| (quotient, overflowed))
    }

    /// The high half of the double-width product.
    pub fn mul_high(&self, other: &Self) -> Self {
        let (product, _) = self.combine(other, IntType::plain(2 * self.width(), self.is_signed()), IntType::mul);
        Self::build(self.ty(), |ty, out| ty.extract(out, product.value(), self.width())).0
    }

    /// The magnitude. That of the least signed value wraps to itself.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// The greatest common divisor of the magnitudes, wrapped; zero if both are.
    pub fn gcd(&self, other: &Self) -> Self {
        self.combine(other, self.ty(), IntType::gcd).0
    }

    /// The square root, rounded to *nearest* as in LLVM.
    pub fn sqrt(&self) -> Result<Self, NegativeRoot> {
        let ty = self.ty().with_rounding(Rounding::NearestEven);
        let (root, status) = Self::build(ty, |ty, out| with_scratch(|scratch| ty.sqrt(out, self.value(), scratch)));
        status.map(|_| root)
    }
}

/// What the other owned-integer modules build on.
impl ApsInt {
    /// A new value of `ty`, which `write` must leave canonical, and whatever that returns.
    #[inline]
    pub(super) fn build<T>(ty: IntType, write: impl FnOnce(IntType, &mut [u64]) -> T) -> (Self, T) {
        let (limbs, returned) = Limbs::build(ty, |out| write(ty, out));
        (Self { limbs }, returned)
    }

    /// Applies one of [`IntType`]'s binary operations, for a result of type `ty`.
    #[inline]
    pub(super) fn combine<T>(
        &self,
        other: &Self,
        ty: IntType,
        operation: impl FnOnce(IntType, &mut [u64], IntRef, IntRef, &mut Scratch) -> T,
    ) -> (Self, T) {
        self.expect_same_type(other);
        Self::build(ty, |ty, out| with_scratch(|scratch| operation(ty, out, self.value(), other.value(), scratch)))
    }

    /// The operators' shortcut past [`combine`](Self::combine): `operation` writes the limbs, and this wraps them.
    #[inline(always)]
    pub(super) fn wrapping<T>(
        &self,
        other: &Self,
        operation: impl Fn(IntType, &mut [u64], &[u64], &[u64]) -> T,
    ) -> Self {
        self.expect_same_type(other);
        let limbs = self.limbs.zip_with(
            &other.limbs,
            #[inline(always)]
            move |ty, out, a, b| {
                operation(ty, out, a, b);
                ty.wrap(out);
            },
        );
        Self { limbs }
    }

    #[inline]
    #[track_caller]
    pub(super) fn expect_same_type(&self, other: &Self) {
        #[cold]
        #[track_caller]
        fn mismatch(left: IntType, right: IntType) -> ! {
            panic!("operands of different types: {left} and {right}")
        }
        if self.limbs.shape() != other.limbs.shape() {
            mismatch(self.ty(), other.ty());
        }
    }

    pub(super) fn converted(&self, ty: IntType) -> Self {
        Self::build(ty, |ty, out| ty.convert(out, self.value())).0
    }

    pub(super) fn limbs_mut(&mut self) -> &mut [u64] {
        &mut self.limbs
    }

    /// `radix` is valid.
    pub(super) fn text(&self, radix: u32) -> String {
        let mut text = Vec::new();
        with_scratch(|scratch| self.value().write_text(radix, &mut text, scratch));
        String::from_utf8(text).expect("digits are ASCII")
    }

    /// A quotient or a remainder: `by_word` for one unsigned limb, and otherwise `by_type`.
    #[inline(always)]
    fn divide<T>(
        &self,
        divisor: &Self,
        by_word: impl Fn(u64, u64) -> u64,
        by_type: impl Fn(IntType, &mut [u64], IntRef, IntRef, &mut Scratch) -> T + Copy,
    ) -> Result<Self, DivisionByZero> {
        if divisor.is_zero() {
            return Err(DivisionByZero);
        }
        Ok(self.wrapping(
            divisor,
            #[inline(always)]
            move |ty, out, a, b| match out {
                [word] if !ty.is_signed() => *word = by_word(a[0], b[0]),
                _ => apply(ty, out, a, b, by_type),
            },
        ))
    }

    #[inline]
    fn with_signedness(mut self, signed: bool) -> Self {
        self.limbs.set_signed(signed);
        self
    }
}

impl Ord for ApsInt {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.value().compare(other.value())
    }
}

impl PartialOrd for ApsInt {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ApsInt {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ApsInt {}

impl Hash for ApsInt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let fill = self.value().fill();
        (fill, &self.limbs[..kernel::significant_len(&self.limbs, fill)]).hash(state);
    }
}

macro_rules! from_primitives {
    ($($primitive:ty)*) => {$(
        /// Keeps the primitive's width and signedness.
        impl From<$primitive> for ApsInt {
            #[inline]
            fn from(value: $primitive) -> Self {
                let (high, low) = kernel::split(value as u128);
                let ty = IntType::plain(<$primitive>::BITS, <$primitive>::MIN != 0);
                Self::build(ty, |_, out| kernel::assign(out, &[low, high], 0)).0
            }
        }

        /// Keeps the primitive's width.
        impl From<$primitive> for ApInt {
            #[inline]
            fn from(value: $primitive) -> Self {
                ApsInt::from(value).into_bits()
            }
        }
    )*};
}

from_primitives!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);
