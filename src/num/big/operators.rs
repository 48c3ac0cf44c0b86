//! The operators. Each is written once, on references; macros give it to values, to assignments and to an `i64` on the
//! right.

use std::iter::{Product, Sum};
use std::ops::*;

use super::{BigFloat, BigFloatRef, BigInt, BigRat};
use crate::num::NumberError;

macro_rules! partial_order_from_total {
    ($($number:ty),*) => {$(
        impl PartialOrd for $number {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }
    )*};
}

pub(super) use partial_order_from_total;

/// An `i64` as a right operand.
trait Constant: From<i64> {
    #[inline]
    fn constant(value: i64) -> Self {
        value.into()
    }
}

impl Constant for BigInt {}
impl Constant for BigRat {}

/// It is exact, but brings no precision to the result.
impl Constant for BigFloat {
    fn constant(value: i64) -> Self {
        BigFloatRef { precision: 0, ..Self::from(value).view() }.into()
    }
}

#[inline]
#[track_caller]
fn or_panic<T>(result: Result<T, NumberError>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// An operator with one type of right operand, for a left one that is borrowed, owned or assigned to.
macro_rules! operator {
    (
        $number:ty, $right:ty, $operator:ident::$method:ident, $assign:ident::$assign_method:ident,
        |$a:ident, $b:ident| $body:expr
    ) => {
        impl $operator<$right> for &$number {
            type Output = $number;
            #[inline]
            #[track_caller]
            fn $method(self, $b: $right) -> $number {
                let $a = self;
                $body
            }
        }

        impl $operator<$right> for $number {
            type Output = $number;
            #[inline]
            #[track_caller]
            fn $method(self, right: $right) -> $number {
                $operator::$method(&self, right)
            }
        }

        impl $assign<$right> for $number {
            #[inline]
            #[track_caller]
            fn $assign_method(&mut self, right: $right) {
                *self = $operator::$method(&*self, right);
            }
        }
    };
}

macro_rules! binary {
    (
        $number:ty: $($operator:ident::$method:ident, $assign:ident::$assign_method:ident:
        |$a:ident, $b:ident| $body:expr;)*
    ) => {$(
        operator!($number, &$number, $operator::$method, $assign::$assign_method, |$a, $b| $body);
        operator!($number, $number, $operator::$method, $assign::$assign_method, |a, b| $operator::$method(a, &b));
        operator!($number, i64, $operator::$method, $assign::$assign_method, |a, b| {
            $operator::$method(a, &<$number>::constant(b))
        });
    )*};
}

/// What all three types have.
macro_rules! arithmetic {
    ($($number:ty),*) => {$(
        binary! { $number:
            Add::add, AddAssign::add_assign: |a, b| or_panic(a.try_add(b));
            Sub::sub, SubAssign::sub_assign: |a, b| or_panic(a.try_sub(b));
            Mul::mul, MulAssign::mul_assign: |a, b| or_panic(a.try_mul(b));
            Div::div, DivAssign::div_assign: |a, b| or_panic(a.try_div(b));
        }

        impl Neg for $number {
            type Output = $number;
            #[inline]
            fn neg(mut self) -> $number {
                self.negate();
                self
            }
        }

        impl Neg for &$number {
            type Output = $number;
            #[inline]
            fn neg(self) -> $number {
                -self.clone()
            }
        }
    )*};
}

macro_rules! folds {
    ($($number:ty),*) => {$(
        folds!(@one $number, $number, Sum::sum, ZERO, Add::add);
        folds!(@one $number, &'a $number, Sum::sum, ZERO, Add::add);
        folds!(@one $number, $number, Product::product, ONE, Mul::mul);
        folds!(@one $number, &'a $number, Product::product, ONE, Mul::mul);
    )*};
    (@one $number:ty, $item:ty, $fold:ident::$method:ident, $identity:ident, $step:path) => {
        #[allow(clippy::extra_unused_lifetimes, reason = "borrowed items use it")]
        impl<'a> $fold<$item> for $number {
            fn $method<I: Iterator<Item = $item>>(items: I) -> Self {
                items.fold(Self::$identity, $step)
            }
        }
    };
}

arithmetic!(BigInt, BigRat, BigFloat);
folds!(BigInt, BigRat);

binary! { BigInt:
    Rem::rem, RemAssign::rem_assign: |a, b| or_panic(a.try_rem(b));
    BitAnd::bitand, BitAndAssign::bitand_assign: |a, b| BigInt::build(|out| out.set_and(a.view(), b.view()));
    BitOr::bitor, BitOrAssign::bitor_assign: |a, b| BigInt::build(|out| out.set_or(a.view(), b.view()));
    BitXor::bitxor, BitXorAssign::bitxor_assign: |a, b| BigInt::build(|out| out.set_xor(a.view(), b.view()));
}

operator!(BigInt, u64, Shl::shl, ShlAssign::shl_assign, |a, count| or_panic(a.try_shl(count)));
operator!(BigInt, u64, Shr::shr, ShrAssign::shr_assign, |a, count| BigInt::build(|out| out.set_shr(a.view(), count)));

impl Not for &BigInt {
    type Output = BigInt;
    fn not(self) -> BigInt {
        BigInt::build(|out| out.set_not(self.view()))
    }
}

impl Not for BigInt {
    type Output = BigInt;
    fn not(self) -> BigInt {
        !&self
    }
}
