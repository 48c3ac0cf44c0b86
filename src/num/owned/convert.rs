//! Every owned number lends a [`NumberRef`], and every `NumberRef` converts to each owned type by the one rule.

use super::{ApFixed, ApFloat, ApsInt, Flagged};
use crate::num::{BigFloat, BigInt, BigRat, Context, FloatType, IntType, NumberError, NumberMut, NumberRef, Rounding};

macro_rules! views {
    ($($number:ty: |$value:ident| $view:expr;)*) => {$(
        impl<'a> From<&'a $number> for NumberRef<'a> {
            #[inline]
            fn from($value: &'a $number) -> Self {
                $view
            }
        }
    )*};
}

views! {
    ApsInt: |int| Self::Int(int.value());
    ApFixed: |fixed| fixed.view();
    ApFloat: |float| float.view();
    BigInt: |int| Self::BigInt(int.view());
    BigRat: |rat| Self::Rat(rat.view());
    BigFloat: |float| Self::BigFloat(float.view());
}

impl ApsInt {
    /// Any number, fitted by the type's modes, and the flags if it is a float or fixed point.
    pub fn from_number<'a>(ty: IntType, value: impl Into<NumberRef<'a>>) -> Flagged<Self> {
        let mut cx = Context::default();
        let (int, outcome) = Self::build(ty, |ty, out| NumberMut::Int(out, ty).convert(value.into(), &mut cx));
        outcome.map(|()| (int, cx.flags))
    }
}

impl NumberRef<'_> {
    /// The nearest `f32`, with ties to even.
    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.nearest_bits(FloatType::F32) as u32)
    }

    /// The nearest `f64`, with ties to even.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.nearest_bits(FloatType::F64))
    }

    /// The value rounded to an integer. An infinity or a NaN is an error.
    pub fn to_big_int(self, rounding: Rounding) -> Result<BigInt, NumberError> {
        BigInt::try_build(|out| NumberMut::BigInt(out, rounding).convert(self, &mut Context::default()))
    }

    /// The exact value. An infinity or a NaN is an error.
    pub fn to_big_rat(self) -> Result<BigRat, NumberError> {
        BigRat::try_build(|out| NumberMut::Rat(out).convert(self, &mut Context::default()))
    }

    /// The value rounded to a precision. A NaN is an error.
    pub fn to_big_float(self, precision: u32, rounding: Rounding) -> Result<BigFloat, NumberError> {
        let mut float = BigFloat::default();
        float.reset(precision, rounding)?;
        NumberMut::BigFloat(&mut float).convert(self, &mut Context::default()).map(|()| float)
    }

    fn nearest_bits(self, ty: FloatType) -> u64 {
        let mut bits = [0];
        NumberMut::Float(&mut bits, ty)
            .convert(self, &mut Context::default())
            .expect("every number has a nearest float");
        bits[0]
    }
}
