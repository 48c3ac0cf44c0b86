//! A fixed-point number that owns its bits. The one rule does its arithmetic; this adds LLVM's common types, and its
//! way of overflowing into a padding bit. So the limbs are a canonical integer of the type's *whole* width.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::aps_int::checked_type;
use super::limbs::Limbs;
use super::{ApFloat, ApInt, ApsInt};
use crate::num::rule::Basic;
use crate::num::{
    Context, FixedType, Flags, FloatFormat, IntRef, IntType, NumberError, NumberMut, NumberRef, Overflow, Rounding,
    WidthError, kernel,
};

/// A result and whether it overflowed, or why there is none.
pub type Overflowing<T> = Result<(T, bool), NumberError>;

/// A fixed-point number of any [`FixedType`], like LLVM's `APFixedPoint`.
///
/// Two operands may have different types, and the result has their [common type](FixedType::common). It is exact, and
/// then rounded once by that type's mode, which is `Down` unless you choose another. Out of range, a `Sat` type clamps
/// and reports nothing. Any other wraps to its width, padding bit included, and the `_ov` methods report that.
/// Equality, order and hashing go by *value*, across all types.
///
/// ```
/// use apvm::num::{ApFixed, FixedType};
///
/// let x = ApFixed::from_bits(FixedType::new(8, 4, true).unwrap(), 0x58_u8); // 5.5
/// let y = ApFixed::from_bits(FixedType::new(8, 6, false).unwrap(), 0x10_u8); // 0.25
/// let product = &x * &y;
/// assert_eq!((product.to_f64(), product.ty().to_string()), (1.375, "fixed[10, 6]".into()));
/// assert!(x.add_ov(&x)?.1);
/// # Ok::<(), apvm::num::NumberError>(())
/// ```
///
/// # Panics
/// The operators panic where the methods fail: on a zero divisor, and if the common type is too wide.
#[derive(Clone)]
pub struct ApFixed {
    limbs: Limbs,
    ty: FixedType,
}

impl FixedType {
    /// The type in which [`ApFixed`] combines values of two types, and which holds every value of both. It has the
    /// greater scale and the greater number of whole bits. It is signed if either is, saturates if either does, and is
    /// padded if both are and it does not saturate. It rounds as `self` does.
    #[inline]
    pub fn common(self, other: Self) -> Result<Self, WidthError> {
        let (scale, signed) = (self.scale().max(other.scale()), self.is_signed() || other.is_signed());
        let overflow = if other.overflow() == Overflow::Sat { Overflow::Sat } else { self.overflow() };
        let padded = self.is_padded() && other.is_padded() && overflow != Overflow::Sat;
        let width = (self.whole_bits().max(other.whole_bits()) + scale) as u32 + u32::from(signed || padded);
        let ty = Self::new(width, scale, signed).and_then(|ty| ty.with_padding(padded));
        Ok(ty.ok_or(WidthError::OutOfRange(width))?.with_overflow(overflow).with_rounding(self.rounding()))
    }

    /// The integer of the whole width, with any padding bit.
    #[inline]
    fn bits(self) -> IntType {
        IntType::plain(self.width(), self.is_signed())
    }

    /// The type under which the one rule gives LLVM's bits: unless this one saturates, it wraps at its whole width.
    #[inline]
    fn fitting(self) -> Self {
        let wrapping = Self::from_raw(self.bits().with_rounding(self.rounding()), self.scale());
        if self.overflow() == Overflow::Sat { self } else { wrapping }
    }

    /// Whether LLVM reports an overflow where the one rule raises these flags.
    #[inline]
    fn reports(self, flags: Flags) -> bool {
        self.overflow() != Overflow::Sat && !(flags & (Flags::OVERFLOW | Flags::INVALID)).is_empty()
    }
}

/// Making and converting.
impl ApFixed {
    /// The value with these bits, the least significant limb first. Bits past the type's width are ignored.
    #[inline]
    pub fn from_limbs(ty: FixedType, limbs: &[u64]) -> Self {
        Self::build(ty, |out| _ = ty.bits().convert(out, IntRef { limbs, signed: false }))
    }

    /// The value with these bits, zero-extended or cut to the type's width.
    #[inline]
    pub fn from_bits(ty: FixedType, bits: impl Into<ApInt>) -> Self {
        Self::from_limbs(ty, bits.into().limbs())
    }

    /// Any number, rounded by the type's mode, and whether it overflowed. `value` may be a reference to an `ApFixed`,
    /// an [`ApsInt`] or a big number. For LLVM's way with an [`ApFloat`], see [`from_float`](Self::from_float).
    pub fn from_number<'a>(ty: FixedType, value: impl Into<NumberRef<'a>>) -> Overflowing<Self> {
        Self::compute(ty, |out, cx| out.convert(value.into(), cx))
    }

    /// A float, truncated, and whether it overflowed. One out of range is clamped even if the type wraps, but then to
    /// the whole width. A NaN gives zero, and counts as an overflow in every type.
    pub fn from_float(ty: FixedType, value: &ApFloat) -> (Self, bool) {
        let (result, overflowed) = Self::infallible(ty, |out, cx| {
            let NumberMut::Fixed(out, ty) = out else { unreachable!("the destination is fixed point") };
            let clamping = ty.with_rounding(Rounding::TowardZero).with_overflow(Overflow::Sat);
            NumberMut::Fixed(out, clamping).convert(value.view(), cx)
        });
        (result, overflowed || value.is_nan())
    }

    /// Zero.
    pub fn zero(ty: FixedType) -> Self {
        Self::from_limbs(ty, &[])
    }

    /// The step from one value to the next: the value whose bits are 1.
    pub fn epsilon(ty: FixedType) -> Self {
        Self::from_limbs(ty, &[1])
    }

    /// The least value of the type.
    pub fn min_value(ty: FixedType) -> Self {
        Self::build(ty, |out| ty.bits().write_min(out))
    }

    /// The greatest value of the type.
    pub fn max_value(ty: FixedType) -> Self {
        // With its top bit zero, a padded type has the greatest value of a signed one.
        Self::build(ty, |out| IntType::plain(ty.width(), ty.is_signed() || ty.is_padded()).write_max(out))
    }

    /// The value in another type, and whether it overflowed.
    pub fn convert(&self, ty: FixedType) -> (Self, bool) {
        Self::infallible(ty, |out, cx| out.convert(self.view(), cx))
    }

    /// The value truncated to an integer and wrapped, and whether it overflowed.
    pub fn to_int(&self, width: u32, signed: bool) -> Overflowing<ApsInt> {
        let (int, flags) = ApsInt::from_number(checked_type(width, signed)?, self.view())?;
        Ok((int, flags.contains(Flags::OVERFLOW)))
    }

    /// The nearest float, with ties to even. [`ApFloat::from_number`] takes a mode and gives the flags.
    pub fn to_float(&self, format: FloatFormat) -> ApFloat {
        ApFloat::infallible(format, |out, cx| out.convert(self.view(), cx))
    }

    /// The nearest `f32`, with ties to even.
    pub fn to_f32(&self) -> f32 {
        self.view().to_f32()
    }

    /// The nearest `f64`, with ties to even.
    pub fn to_f64(&self) -> f64 {
        self.view().to_f64()
    }

    /// The bits, as wide as the type.
    pub fn to_bits(&self) -> ApInt {
        ApInt::from_limbs(self.ty.width(), &self.limbs).expect("a type's width is valid")
    }

    /// The value times 2^scale.
    #[inline]
    pub fn raw(&self) -> IntRef<'_> {
        self.ty.raw().value(&self.limbs)
    }

    /// The type.
    #[inline]
    pub fn ty(&self) -> FixedType {
        self.ty
    }

    /// The value, borrowed: an operand of the one rule, and the way to the big types.
    #[inline]
    pub fn view(&self) -> NumberRef<'_> {
        NumberRef::Fixed(self.raw(), self.ty.scale())
    }

    /// Whether the value is zero.
    pub fn is_zero(&self) -> bool {
        self.raw().is_zero()
    }

    /// Whether the value is below zero.
    pub fn is_negative(&self) -> bool {
        self.raw().is_negative()
    }
}

macro_rules! common_type_operations {
    ($($(#[$doc:meta])* $method:ident: $operation:ident, $general:ident;)*) => {$(
        $(#[$doc])*
        pub fn $method(&self, other: &Self) -> Overflowing<Self> {
            match self.on_word(Basic::$operation, other) {
                Some(result) => Ok(result),
                None => Self::compute(self.ty.common(other.ty)?, |out, cx| out.$general(self.view(), other.view(), cx)),
            }
        }
    )*};
}

/// Arithmetic. Each method also says whether the result overflowed.
impl ApFixed {
    common_type_operations! {
        /// `self + other`, in the common type.
        add_ov: Add, add;
        /// `self - other`, in the common type.
        sub_ov: Sub, sub;
        /// `self * other`, in the common type.
        mul_ov: Mul, mul;
        /// `self / other`, in the common type. A zero divisor is an error.
        div_ov: Div, div;
    }

    /// `-self`.
    pub fn neg_ov(&self) -> (Self, bool) {
        Self::infallible(self.ty, |out, cx| out.neg(self.view(), cx))
    }

    /// `|self|`.
    pub fn abs_ov(&self) -> (Self, bool) {
        Self::infallible(self.ty, |out, cx| out.abs(self.view(), cx))
    }

    /// `self * 2^count`.
    pub fn shl_ov(&self, count: u64) -> (Self, bool) {
        Self::infallible(self.ty, |out, cx| out.scalb(self.view(), count.try_into().unwrap_or(i64::MAX), cx))
    }

    pub(super) fn shifted_right(&self, count: u64) -> Self {
        Self::build(self.ty, |out| self.ty.bits().shr(out, &self.limbs, count))
    }
}

impl ApFixed {
    #[inline]
    fn build(ty: FixedType, write: impl FnOnce(&mut [u64])) -> Self {
        Self { limbs: Limbs::build(ty.bits(), write).0, ty }
    }

    /// What `operation` writes, and whether it overflowed, both as in LLVM.
    #[inline(never)]
    pub(super) fn compute(
        ty: FixedType,
        operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
    ) -> Overflowing<Self> {
        let mut cx = Context::default();
        let (limbs, outcome) = Limbs::build(ty.bits(), |out| operation(NumberMut::Fixed(out, ty.fitting()), &mut cx));
        outcome?;
        let in_padding = ty.is_padded() && kernel::bit_len(&limbs, 0) == ty.width();
        Ok((Self { limbs, ty }, ty.reports(cx.flags) || in_padding))
    }

    /// The shortcut past [`compute`](Self::compute) for operands of one limb that already have their common type.
    /// With that known, the engine's route on one word stays in registers.
    #[inline(always)]
    fn on_word(&self, operation: Basic, other: &Self) -> Option<(Self, bool)> {
        let (ty, mut limbs, mut cx) = (self.ty, [0], Context::default());
        let view = |limbs| NumberRef::Fixed(ty.raw().value(limbs), ty.scale());
        let (a, b) =
            (self.limbs.exactly::<1>()?, other.limbs.exactly::<1>().filter(|_| other.ty == ty && !ty.is_padded())?);
        NumberMut::Fixed(&mut limbs, ty.fitting()).basic_on_word::<u64>(operation, view(a), view(b), &mut cx)?.ok()?;
        Some((Self { limbs: self.limbs.replaced_by(limbs), ty }, ty.reports(cx.flags)))
    }

    fn infallible(
        ty: FixedType,
        operation: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
    ) -> (Self, bool) {
        Self::compute(ty, operation).expect("a binary fraction always fits")
    }
}

impl Ord for ApFixed {
    fn cmp(&self, other: &Self) -> Ordering {
        self.view().compare(other.view(), &mut Context::default()).expect("fixed point has no NaN")
    }
}

impl PartialOrd for ApFixed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ApFixed {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ApFixed {}

/// Hashes the lowest 64 significant bits and their place, which equal values share whatever their types.
impl Hash for ApFixed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let lowest = |zeros| (kernel::window(&self.limbs, self.raw().fill(), zeros), zeros as i32 - self.ty.scale());
        kernel::trailing_zeros(&self.limbs).map(lowest).hash(state);
    }
}

/// Keeps the integer's width and signedness, with no bits after the point.
impl From<&ApsInt> for ApFixed {
    fn from(int: &ApsInt) -> Self {
        Self::from_limbs(FixedType::from_raw(int.ty().with_rounding(Rounding::Down), 0), int.value().limbs)
    }
}
