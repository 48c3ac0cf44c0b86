//! Which instructions touch the state that rounding keeps: the stochastic stream and the sticky flags.
//!
//! The engines and the optimiser must agree on this. Each question takes the type of an operand from `ty`.

use super::{ArithmeticOp, Instruction, Operand, TernaryOp, UnaryOp};
use crate::bytecode::Type;
use crate::num::{NumberType, Rounding};

impl Instruction {
    /// A `convert` to the same type only copies, so it keeps a NaN's payload and a `bigfloat`'s precision.
    pub fn is_copy<'a>(&self, ty: impl Fn(Operand) -> &'a Type) -> bool {
        matches!(*self, Self::Convert { dst, src } if ty(dst.into()) == ty(src))
    }

    /// Whether it rounds by a draw when its destination is stochastic. It then draws even if the result is exact.
    pub fn may_draw<'a>(&self, ty: impl Fn(Operand) -> &'a Type) -> bool {
        use {ArithmeticOp::*, UnaryOp::*};
        match *self {
            Self::Arithmetic { op, .. } | Self::Checked { op, .. } | Self::ArithmeticAs { op, .. } => {
                !matches!(op, Gcd | Shl | Copysign)
            }
            Self::Unary { op, dst, src } => {
                op == Sqrt || (matches!(op, Neg | Abs) || op.direction().is_some()) && ty(dst.into()) != ty(src)
            }
            Self::UnaryAs { op, .. } => matches!(op, Sqrt | Neg | Abs) || op.direction().is_some(),
            Self::Convert { src, .. } | Self::ConvertAs { src, .. } => {
                ty(src).as_number().is_some() && !self.is_copy(ty)
            }
            Self::Ternary { op, .. } => op == TernaryOp::Fma,
            _ => false,
        }
    }

    /// Whether it certainly draws. A `bigfloat` has no mode until run time.
    pub fn draws<'a>(&self, ty: impl Fn(Operand) -> &'a Type) -> bool {
        let rounding = self.destination().and_then(|reg| ty(reg.into()).as_number()?.rounding());
        rounding == Some(Rounding::Stochastic) && self.may_draw(ty)
    }

    /// Whether it can raise status flags, leaving aside what has a `bigfloat` result or reads text.
    pub fn raises_flags<'a>(&self, ty: impl Fn(Operand) -> &'a Type) -> bool {
        let has_flags = |operand| matches!(ty(operand), Type::Number(NumberType::Float(_) | NumberType::Fixed(_)));
        let mut raises = false;
        if let Self::Convert { dst, .. }
        | Self::Arithmetic { dst, .. }
        | Self::Checked { dst, .. }
        | Self::Unary { dst, .. }
        | Self::Ternary { dst, .. }
        | Self::Extreme { dst, .. }
        | Self::Shift { dst, .. } = *self
        {
            raises = has_flags(dst.into());
            self.for_each_use(|operand| raises |= has_flags(operand));
        }
        raises && !self.is_copy(ty)
    }
}
