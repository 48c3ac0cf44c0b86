//! The operators. Each is written once, on references; macros give it to values, to
//! assignments, and from [`ApsInt`] to [`ApInt`].

use std::ops::*;

use super::aps_int::apply;
use super::{ApFixed, ApFloat, ApInt, ApsInt};
use crate::num::{DivisionByZero, IntType, NumberError, Rounding, Scratch, kernel};

/// Derives the forms that take a left operand by value, or assign to it, from the one that takes a reference.
macro_rules! by_value {
    ($int:ty, $right:ty, $operator:ident::$method:ident, $assign:ident::$assign_method:ident) => {
        impl $operator<$right> for $int {
            type Output = $int;
            #[inline]
            fn $method(self, right: $right) -> $int {
                (&self).$method(right)
            }
        }

        impl $assign<$right> for $int {
            #[inline]
            fn $assign_method(&mut self, right: $right) {
                *self = (&*self).$method(right);
            }
        }
    };
}

macro_rules! binary {
    ($($operator:ident::$method:ident, $assign:ident::$assign_method:ident: |$a:ident, $b:ident| $body:expr;)*) => {$(
        binary!(@for ApsInt, $operator::$method, $assign::$assign_method, |$a, $b| $body);
        binary!(@for ApInt, $operator::$method, $assign::$assign_method, |a, b| ApInt((&a.0).$method(&b.0)));
    )*};
    (
        @for $int:ty, $operator:ident::$method:ident, $assign:ident::$assign_method:ident,
        |$a:ident, $b:ident| $body:expr
    ) => {
        impl $operator<&$int> for &$int {
            type Output = $int;
            #[inline]
            fn $method(self, $b: &$int) -> $int {
                let $a = self;
                $body
            }
        }

        impl $operator<$int> for &$int {
            type Output = $int;
            #[inline]
            fn $method(self, right: $int) -> $int {
                self.$method(&right)
            }
        }

        by_value!($int, &$int, $operator::$method, $assign::$assign_method);
        by_value!($int, $int, $operator::$method, $assign::$assign_method);
    };
}

binary! {
    Add::add, AddAssign::add_assign: |a, b| a.wrapping(b, #[inline(always)] |_, out, a, b| kernel::add(out, a, b));
    Sub::sub, SubAssign::sub_assign: |a, b| a.wrapping(b, #[inline(always)] |_, out, a, b| kernel::subtract(out, a, b));
    Mul::mul, MulAssign::mul_assign: |a, b| product(a, b);
    Div::div, DivAssign::div_assign: |a, b| a.try_div(b).unwrap_or_else(|DivisionByZero| panic!("{DivisionByZero}"));
    Rem::rem, RemAssign::rem_assign: |a, b| a.try_rem(b).unwrap_or_else(|DivisionByZero| panic!("{DivisionByZero}"));
    BitAnd::bitand, BitAndAssign::bitand_assign: |a, b| limb_by_limb(a, b, u64::bitand);
    BitOr::bitor, BitOrAssign::bitor_assign: |a, b| limb_by_limb(a, b, u64::bitor);
    BitXor::bitxor, BitXorAssign::bitxor_assign: |a, b| limb_by_limb(a, b, u64::bitxor);
}

#[inline]
fn product(a: &ApsInt, b: &ApsInt) -> ApsInt {
    a.wrapping(
        b,
        #[inline(always)]
        |ty, out, a, b| match out.len() {
            ..=kernel::SHORT_PRODUCT_LIMBS => kernel::multiply_short(out, a, b),
            _ => apply(ty, out, a, b, IntType::mul),
        },
    )
}

#[inline]
fn limb_by_limb(a: &ApsInt, b: &ApsInt, operation: impl Fn(u64, u64) -> u64) -> ApsInt {
    a.wrapping(b, |_, out, a, b| out.iter_mut().zip(a).zip(b).for_each(|((out, &a), &b)| *out = operation(a, b)))
}

macro_rules! shifts {
    ($($operator:ident::$method:ident, $assign:ident::$assign_method:ident;)*) => {$(
        impl $operator<u64> for &ApsInt {
            type Output = ApsInt;
            #[inline]
            fn $method(self, count: u64) -> ApsInt {
                ApsInt::build(self.ty(), |ty, out| ty.$method(out, self.value().limbs, count)).0
            }
        }

        impl $operator<u64> for &ApInt {
            type Output = ApInt;
            #[inline]
            fn $method(self, count: u64) -> ApInt {
                ApInt((&self.0).$method(count))
            }
        }

        by_value!(ApsInt, u64, $operator::$method, $assign::$assign_method);
        by_value!(ApInt, u64, $operator::$method, $assign::$assign_method);
    )*};
}

shifts! {
    Shl::shl, ShlAssign::shl_assign;
    Shr::shr, ShrAssign::shr_assign;
}

macro_rules! unary {
    ($($operator:ident::$method:ident: |$a:ident| $body:expr;)*) => {$(
        unary!(@for &ApsInt => ApsInt, $operator::$method, |$a| $body);
        unary!(@for ApsInt => ApsInt, $operator::$method, |a| (&a).$method());
        unary!(@for &ApInt => ApInt, $operator::$method, |a| ApInt((&a.0).$method()));
        unary!(@for ApInt => ApInt, $operator::$method, |a| (&a).$method());
    )*};
    (@for $operand:ty => $int:ty, $operator:ident::$method:ident, |$a:ident| $body:expr) => {
        impl $operator for $operand {
            type Output = $int;
            #[inline]
            fn $method(self) -> $int {
                let $a = self;
                $body
            }
        }
    };
}

unary! {
    Neg::neg: |a| ApsInt::build(a.ty(), |ty, out| ty.neg(out, a.value(), &mut Scratch::new())).0;
    Not::not: |a| ApsInt::build(a.ty(), |ty, out| ty.not(out, a.value().limbs)).0;
}

#[inline]
fn value_or_panic<T, Status>(result: Result<(T, Status), NumberError>) -> T {
    result.unwrap_or_else(|error| panic!("{error}")).0
}

macro_rules! without_status {
    ($($operator:ident::$method:ident, $assign:ident::$assign_method:ident: $rounded:ident, $overflowing:ident;)*) => {$(
        binary!(@for ApFloat, $operator::$method, $assign::$assign_method, |a, b| {
            value_or_panic(a.$rounded(b, Rounding::NearestEven))
        });
        binary!(@for ApFixed, $operator::$method, $assign::$assign_method, |a, b| value_or_panic(a.$overflowing(b)));
    )*};
}

without_status! {
    Add::add, AddAssign::add_assign: add_rounded, add_ov;
    Sub::sub, SubAssign::sub_assign: sub_rounded, sub_ov;
    Mul::mul, MulAssign::mul_assign: mul_rounded, mul_ov;
    Div::div, DivAssign::div_assign: div_rounded, div_ov;
}

binary!(@for ApFloat, Rem::rem, RemAssign::rem_assign, |a, b| value_or_panic(a.fmod(b)));

unary!(@for &ApFloat => ApFloat, Neg::neg, |a| ApFloat::infallible(a.format(), |out, cx| out.neg(a.view(), cx)));
unary!(@for ApFloat => ApFloat, Neg::neg, |a| -&a);
unary!(@for &ApFixed => ApFixed, Neg::neg, |a| a.neg_ov().0);
unary!(@for ApFixed => ApFixed, Neg::neg, |a| -&a);

impl Shl<u64> for &ApFixed {
    type Output = ApFixed;
    fn shl(self, count: u64) -> ApFixed {
        self.shl_ov(count).0
    }
}

/// Rounds down, whatever the type's mode.
impl Shr<u64> for &ApFixed {
    type Output = ApFixed;
    fn shr(self, count: u64) -> ApFixed {
        self.shifted_right(count)
    }
}

by_value!(ApFixed, u64, Shl::shl, ShlAssign::shl_assign);
by_value!(ApFixed, u64, Shr::shr, ShrAssign::shr_assign);
