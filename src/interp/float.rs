//! `f32` and `f64`, on the host's own arithmetic. Hosts disagree only about NaNs, so those are made the default one.

use super::bits::{And, Xor};
use super::extent::Reading;
use super::labels::Held;
use super::lower::{Lowering, NoShortcut, Shortcut, require};
use super::threading::{Ip, Next, Operation, Step};
use super::value::{Input, Latest, Value, with_latest};
use crate::bytecode::{ArithmeticOp, ExtremeOp, Operand, Reg, UnaryOp};
use crate::num::FloatType;
use crate::runtime::{Frame, Slot, Task};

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

/// An operator that works on the step's `double`, so that a chain of them stays in the machine's float registers.
pub trait DoubleOperator: Copy + 'static {
    fn apply(lhs: f64, rhs: f64) -> f64;
}

macro_rules! double_operators {
    ($($name:ident |$lhs:ident, $rhs:pat_param| $result:expr;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name;

        impl DoubleOperator for $name {
            #[inline(always)]
            fn apply($lhs: f64, $rhs: f64) -> f64 {
                $result
            }
        }
    )*};
}

double_operators! {
    Sum |a, b| a + b;
    Difference |a, b| a - b;
    Product |a, b| a * b;
    Quotient |a, b| a / b;
    Same |a, _| a;
    Root |a, _| a.sqrt();
}

/// An `i64`, as the nearest `f64`.
#[derive(Clone, Copy)]
pub struct Integer<V>(V);

impl<V: Value> Value for Integer<V> {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        (self.0.word(step) as i64 as f64).to_bits()
    }
}

#[derive(Clone, Copy)]
pub struct Double<O, L, R>(Slot, O, L, R);

impl<O: DoubleOperator, L: Value, R: Value> Operation for Double<O, L, R> {
    #[inline(always)]
    fn run<N: Next>(&self, mut step: Step) -> Ip {
        step.double = O::apply(self.2.double(&step), self.3.double(&step));
        step.word = step.double.to_bits();
        if step.double.is_nan() {
            return default_nan(step.next, step.frame, step.task, self.0);
        }
        step.frame.set(self.0, step.word);
        N::proceed(step)
    }
}

/// Out of line, or it would become a conditional move that every result had to wait for.
#[cold]
#[inline(never)]
fn default_nan(next: Ip, frame: Frame, task: &mut Task, dst: Slot) -> Ip {
    frame.set(dst, f64::NAN.to_word());
    std::hint::black_box(next).resume(frame, task, frame.get(dst))
}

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
        let commutes = matches!(op, ArithmeticOp::Add | ArithmeticOp::Mul);
        let (lhs, rhs) = self.latest_first(commutes, lhs, rhs);
        match (op, self.site.host_float() == Some(FloatType::F64)) {
            (ArithmeticOp::Add, true) => self.double_binary(Sum, dst, lhs, rhs),
            (ArithmeticOp::Sub, true) => self.double_binary(Difference, dst, lhs, rhs),
            (ArithmeticOp::Mul, true) => self.double_binary(Product, dst, lhs, rhs),
            (ArithmeticOp::Div, true) => self.double_binary(Quotient, dst, lhs, rhs),
            (ArithmeticOp::Add, false) => self.float_binary(dst, lhs, rhs, |a: f32, b| a + b),
            (ArithmeticOp::Sub, false) => self.float_binary(dst, lhs, rhs, |a: f32, b| a - b),
            (ArithmeticOp::Mul, false) => self.float_binary(dst, lhs, rhs, |a: f32, b| a * b),
            (ArithmeticOp::Div, false) => self.float_binary(dst, lhs, rhs, |a: f32, b| a / b),
            _ => return Err(NoShortcut),
        }
        Ok(())
    }

    fn is_latest_double(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|reg| self.held == Held::double(self.site.slot(reg)))
    }

    fn double_binary(&mut self, op: impl DoubleOperator, dst: Reg, lhs: Operand, rhs: Operand) {
        if self.is_latest_double(rhs) && !self.is_latest_double(lhs) {
            self.push_double(op, dst, self.site.location(lhs), Latest);
        } else {
            self.double_on(op, dst, lhs, self.site.location(rhs));
        }
    }

    fn double_on(&mut self, op: impl DoubleOperator, dst: Reg, lhs: Operand, rhs: impl Value) {
        if self.is_latest_double(lhs) {
            self.push_double(op, dst, Latest, rhs);
        } else {
            let lhs = self.slot(lhs);
            self.push_double(op, dst, lhs, rhs);
        }
    }

    fn push_double(&mut self, op: impl DoubleOperator, dst: Reg, lhs: impl Value, rhs: impl Value) {
        self.code.push(Double(self.site.slot(dst), op, lhs, rhs));
        self.held = Held::double(self.site.slot(dst));
    }

    pub fn float_fma(&mut self, dst: Reg, operands: [Operand; 3]) -> Shortcut {
        let (slot, operands) = (self.site.slot(dst), operands.map(|operand| self.site.location(operand)));
        with_float!(
            self,
            dst,
            F,
            self.step(move |frame| {
                let get = |index: usize| F::from_word(frame.read::<1>(operands[index])[0]);
                frame.set(slot, get(0).mul_add(get(1), get(2)).to_word());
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
        self.combine(dst, lhs, rhs, move |a, b| op(F::from_word(a), F::from_word(b)).to_word());
    }

    fn float_map<From: Float, To: Float>(&mut self, dst: Reg, src: Operand, op: impl Fn(From) -> To + Copy + 'static) {
        self.map(dst, src, move |bits| op(From::from_word(bits)).to_word());
    }

    pub fn float_unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Shortcut {
        let (slot, sign) = (self.site.slot(dst), 1 << (self.site.int_type(dst).width() - 1));
        with_float!(
            self,
            dst,
            F,
            match op {
                UnaryOp::Neg => self.binary(Xor, slot, self.input(src), Input::Constant(sign)),
                UnaryOp::Abs => self.binary(And, slot, self.input(src), Input::Constant(!sign)),
                UnaryOp::Sqrt if sign == 1 << 63 => self.double_on(Root, dst, src, ()),
                UnaryOp::Sqrt => self.float_map(dst, src, F::sqrt),
                UnaryOp::Floor => self.float_map(dst, src, F::floor),
                UnaryOp::Ceil => self.float_map(dst, src, F::ceil),
                UnaryOp::Trunc => self.float_map(dst, src, F::trunc),
                _ => return Err(NoShortcut),
            }
        );
        Ok(())
    }

    pub fn convert_to_host_float(&mut self, dst: Reg, src: Operand) -> Shortcut {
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
                Reading::Signed if size_of::<F>() == 8 => {
                    let src = self.slot(src);
                    with_latest!(self, src, self.push_double(Same, dst, Integer(src), ()))
                }
                Reading::Signed => self.map(dst, src, |word| (word as i64 as F).to_word()),
                Reading::Unsigned => self.map(dst, src, |word| (word as F).to_word()),
            }
        );
        Ok(())
    }
}
