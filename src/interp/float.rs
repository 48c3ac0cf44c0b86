//! `f32` and `f64`, on the host's own arithmetic. Hosts disagree only about NaNs, so those are made the default one.

use super::integer::Reading;
use super::lower::{Lowering, Shortcut};
use crate::bytecode::{ArithmeticOp, ExtremeOp, FloatType, Operand, Reg, Type, UnaryOp};

pub trait Float: Copy {
    fn from_word(word: u64) -> Self;

    /// The encoding of the result of arithmetic.
    fn to_word(self) -> u64;
}

macro_rules! floats {
    ($($float:ty: $format:expr),*) => {$(
        impl Float for $float {
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                if self.is_nan() {
                    std::hint::cold_path();
                    return $format.default_nan();
                }
                self.to_bits().into()
            }
        }
    )*};
}
floats!(f32: FloatType::F32, f64: FloatType::F64);

/// Expands `$body` for each host type, which it can call `$float`.
macro_rules! with_float {
    ($ty:expr, $float:ident, $body:expr) => {
        match $ty {
            Type::Float(FloatType::F32) => {
                type $float = f32;
                $body
            }
            _ => {
                type $float = f64;
                $body
            }
        }
    };
}

impl Lowering<'_> {
    pub fn float_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) {
        with_float!(
            self.site.ty(dst),
            F,
            match op {
                ArithmeticOp::Add => self.float_binary(dst, lhs, rhs, |a: F, b| a + b),
                ArithmeticOp::Sub => self.float_binary(dst, lhs, rhs, |a: F, b| a - b),
                ArithmeticOp::Mul => self.float_binary(dst, lhs, rhs, |a: F, b| a * b),
                ArithmeticOp::Div => self.float_binary(dst, lhs, rhs, |a: F, b| a / b),
                ArithmeticOp::Rem | ArithmeticOp::Gcd | ArithmeticOp::Shl => unreachable!("these take only integers"),
            }
        )
    }

    pub fn float_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) {
        with_float!(self.site.ty(dst), F, {
            self.float_binary(dst, lhs, rhs, move |a: F, b| match a.total_cmp(&b).is_lt() == (op == ExtremeOp::Min) {
                _ if a.is_nan() || b.is_nan() => F::NAN,
                true => a,
                false => b,
            })
        })
    }

    fn float_binary<F: Float>(
        &mut self,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
        op: impl Fn(F, F) -> F + Copy + 'static,
    ) {
        self.binary(dst, lhs, rhs, move |a, b| op(F::from_word(a), F::from_word(b)).to_word());
    }

    pub fn float_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) {
        let ty = self.site.ty(dst);
        let sign = 1 << (ty.width_bits().expect("a float has a width") - 1);
        match op {
            UnaryOp::Neg => self.map(dst, src, move |bits| bits ^ sign),
            UnaryOp::Abs => self.map(dst, src, move |bits| bits & !sign),
            UnaryOp::Sqrt => with_float!(ty, F, self.map(dst, src, |bits| F::from_word(bits).sqrt().to_word())),
        }
    }

    pub fn convert_to_float(&mut self, dst: Reg, src: Operand) -> Shortcut {
        let (to, from) = (self.site.ty(dst), self.site.ty(src));
        match from {
            _ if from == to => self.copy(self.site.slot(dst), src),
            Type::Float(FloatType::F32) => self.map(dst, src, |bits| f64::from(f32::from_word(bits)).to_word()),
            Type::Float(FloatType::F64) => self.map(dst, src, |bits| (f64::from_word(bits) as f32).to_word()),
            _ => match self.common_reading(&[src])? {
                Reading::Signed => with_float!(to, F, self.map(dst, src, |word| (word as i64 as F).to_word())),
                Reading::Unsigned => with_float!(to, F, self.map(dst, src, |word| (word as F).to_word())),
            },
        }
        Ok(())
    }
}
