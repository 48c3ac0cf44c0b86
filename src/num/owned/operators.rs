//! The operators. Each is written once, on references to [`ApsInt`]; macros give it to [`ApInt`], to values and to
//! assignments.

use std::ops::*;

use super::aps_int::apply;
use super::{ApInt, ApsInt};
use crate::num::{DivisionByZero, IntType, Scratch, kernel};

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
