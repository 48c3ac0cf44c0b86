//! `f32` and `f64`, on the host's own arithmetic. Hosts disagree only about NaNs, so those are made the default one.

use super::integer::Reading;
use super::lower::{Lowering, NoShortcut, Shortcut, require};
use crate::bytecode::{ArithmeticOp, ExtremeOp, Operand, Reg, UnaryOp};
use crate::num::FloatType;

pub trait Float: Copy {
    fn from_word(word: u64) -> Self;

    /// The encoding of the result of arithmetic.
    fn to_word(self) -> u64;
}

macro_rules! floats {
    ($($float:ty: $default_nan:literal),*) => {$(
        impl Float for $float {
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as _)
            }

            #[inline(always)]
            fn to_word(self) -> u64 {
                if self.is_nan() {
                    std::hint::cold_path();
                    return $default_nan;
                }
                self.to_bits().into()
            }
        }
    )*};
}
floats!(f32: 0x7fc0_0000, f64: 0x7ff8_0000_0000_0000);

/// Expands `$body` for each host type, which it can call `$float`, and runs the one that `$operand` has.
macro_rules! with_float {
    ($lowering:ident, $operand:expr, $float:ident, $body:expr) => {
        match $lowering.site.ty($operand).as_float() {
            Some(FloatType::F32) => {
                type $float = f32;
                $body
            }
            Some(FloatType::F64) => {
                type $float = f64;
                $body
            }
            _ => return Err(NoShortcut),
        }
    };
}

impl Lowering<'_> {
    pub fn float_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        with_float!(
            self,
            dst,
            F,
            match op {
                ArithmeticOp::Add => self.float_binary(dst, lhs, rhs, |a: F, b| a + b),
                ArithmeticOp::Sub => self.float_binary(dst, lhs, rhs, |a: F, b| a - b),
                ArithmeticOp::Mul => self.float_binary(dst, lhs, rhs, |a: F, b| a * b),
                ArithmeticOp::Div => self.float_binary(dst, lhs, rhs, |a: F, b| a / b),
                _ => return Err(NoShortcut),
            }
        );
        Ok(())
    }

    pub fn float_fma(&mut self, dst: Reg, operands: [Operand; 3]) -> Shortcut {
        let (slot, operands) = (self.site.slot(dst), operands.map(|operand| self.site.location(operand)));
        with_float!(
            self,
            dst,
            F,
            self.step(move |frame| {
                let [a, b, c] = operands.map(|operand| F::from_word(frame.read::<1>(operand)[0]));
                frame.set(slot, a.mul_add(b, c).to_word());
            })
        );
        Ok(())
    }

    pub fn float_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        require(matches!(op, ExtremeOp::Min | ExtremeOp::Max))?;
        with_float!(self, dst, F, {
            self.float_binary(dst, lhs, rhs, move |a: F, b| match a.total_cmp(&b).is_lt() == op.takes_lesser() {
                _ if a.is_nan() || b.is_nan() => F::NAN,
                true => a,
                false => b,
            })
        });
        Ok(())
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

    fn float_map<From: Float, To: Float>(&mut self, dst: Reg, src: Operand, op: impl Fn(From) -> To + Copy + 'static) {
        self.map(dst, src, move |bits| op(From::from_word(bits)).to_word());
    }

    pub fn float_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Shortcut {
        let sign = 1 << (self.site.int_type(dst).width() - 1);
        with_float!(
            self,
            dst,
            F,
            match op {
                UnaryOp::Neg => self.map(dst, src, move |bits| bits ^ sign),
                UnaryOp::Abs => self.map(dst, src, move |bits| bits & !sign),
                UnaryOp::Sqrt => self.float_map(dst, src, F::sqrt),
                UnaryOp::Floor => self.float_map(dst, src, F::floor),
                UnaryOp::Ceil => self.float_map(dst, src, F::ceil),
                UnaryOp::Trunc => self.float_map(dst, src, F::trunc),
                _ => return Err(NoShortcut),
            }
        );
        Ok(())
    }

    pub fn convert_to_float(&mut self, dst: Reg, src: Operand) -> Shortcut {
        if self.site.ty(src).as_int().is_none() {
            with_float!(
                self,
                src,
                From,
                with_float!(self, dst, To, self.float_map(dst, src, |value: From| value as To))
            );
            return Ok(());
        }
        with_float!(
            self,
            dst,
            F,
            match self.common_reading(&[src])? {
                Reading::Signed => self.map(dst, src, |word| (word as i64 as F).to_word()),
                Reading::Unsigned => self.map(dst, src, |word| (word as F).to_word()),
            }
        );
        Ok(())
    }
}
