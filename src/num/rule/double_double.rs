//! Arithmetic on `ppcf128`: Dekker's and Linnainmaa's error-free steps on doubles.
//!
//! This is the one rule's exception. Every step rounds by the type's mode and raises its own flags, so the order of the
//! steps, and even where a sign is flipped, shows in the result. Both are those of IBM's runtime library, as in LLVM.

use super::dyadic::zero_sum_is_negative;
use super::fit::overflow_float;
use super::operand::Value;
use super::operations::Basic;
use super::ratio::Ratio;
use super::{Context, NumberMut, NumberRef};
use crate::num::{Flags, FloatFormat, FloatType, NumberError, Overflow, Rounding};

/// The host's floats only carry the bits and answer questions about them. They never compute.
type Pair = [f64; 2];

/// The sum of any two doubles. A zero has the sign of the high one.
pub fn value(limbs: &[u64]) -> Value {
    let [high, low] = [0, 1].map(|index| NumberRef::Float(&limbs[index..=index], FloatFormat::F64).value());
    let negative = high.is_negative();
    let sum = high.sum(low, |high, low| high.exact_sum(low, Rounding::NearestEven)).expect("doubles are near enough");
    if sum.is_zero() || sum.is_nan() { sum.with_sign(negative) } else { sum }
}

impl FloatType {
    /// Whether a finite pair that bypasses the fit is yet to be flushed to zero.
    pub(super) fn flushes(self, pair: NumberRef, cx: &mut Context) -> bool {
        self.flushes_to_zero() && pair.log2(cx) < Some(self.format().min_exponent().into())
    }
}

/// `None` where the one rule applies instead: to quotients, infinities, NaNs, and products with zero.
pub fn operate(
    out: &mut [u64],
    ty: FloatType,
    operation: Basic,
    operands: [&[u64]; 2],
    cx: &mut Context,
) -> Option<Result<(), NumberError>> {
    let [a, mut b] = operands.map(|limbs| [limbs[0], limbs[1]]);
    if operation == Basic::Sub {
        ty.format().flip_sign(&mut b);
    }
    let [a, b] = [a, b].map(|pair| pair.map(f64::from_bits));
    if !a.iter().chain(&b).all(|half| half.is_finite()) {
        return None;
    }
    let mut steps =
        Steps { ty: FloatType::F64.with_rounding(ty.rounding()), cx: Context { draw: cx.draw, ..Context::default() } };
    let (a_negative, b_negative) = (a[0].is_sign_negative(), b[0].is_sign_negative());
    let zero_sum = zero_sum_is_negative(a_negative, b_negative, ty.rounding());
    let ([high, low], zero_negative) = match (operation, a == [0.0; 2], b == [0.0; 2]) {
        (Basic::Add | Basic::Sub, _, true) => (a, zero_sum),
        (Basic::Add | Basic::Sub, true, _) => (b, zero_sum),
        (Basic::Add | Basic::Sub, ..) => (steps.sum(a, b), zero_sum),
        (Basic::Mul, ..) if a[0] != 0.0 && b[0] != 0.0 => (steps.product(a, b), a_negative != b_negative),
        (Basic::Mul | Basic::Div, ..) => return None,
    };
    if high.is_nan() || !low.is_finite() {
        return None;
    }
    cx.flags |= steps.cx.flags;
    if high.is_infinite() {
        return Some(overflow_float::<u128>(out, ty, high < 0.0, cx));
    }
    // Rounding down leaves -0 under an exact sum, and LLVM keeps that; but under an exact difference it has +0.
    let low = if operation == Basic::Sub && low == 0.0 { 0.0 } else { low };
    out.copy_from_slice(&[high, low].map(f64::to_bits));
    let result = NumberRef::Float(out, ty.format());
    let refitted = if [high, low] == [0.0; 2] {
        Value::Finite(Ratio::zero(zero_negative))
    } else if ty.flushes(result, cx) {
        result.value()
    } else if steps.cx.flags.contains(Flags::OVERFLOW) && ty.overflow() == Overflow::Trap {
        return Some(Err(NumberError::Overflow));
    } else {
        return Some(Ok(()));
    };
    Some(NumberMut::Float(out, ty).fit(refitted, cx))
}

/// Operations on doubles, and the flags that they have raised.
struct Steps {
    ty: FloatType,
    cx: Context,
}

impl Steps {
    fn sum(&mut self, [a, a_low]: Pair, [b, b_low]: Pair) -> Pair {
        let rough = self.add(&[a, b]);
        if rough.is_infinite() {
            return self.sum_near_overflow([a, a_low], [b, b_low]);
        }
        // Knuth's two-sum: what each of the high doubles lost in `rough`.
        let minus_b_share = self.add(&[a, -rough]);
        let a_excess = self.add(&[minus_b_share, rough, -a]);
        let error = self.add(&[minus_b_share, b, -a_excess, a_low, b_low]);
        if error.to_bits() == 0 {
            self.cx.flags = Flags::NONE;
            return [rough, 0.0];
        }
        self.normalise(rough, error)
    }

    /// The low doubles may yet pull the sum back into range, so this starts again from the small end.
    fn sum_near_overflow(&mut self, [a, a_low]: Pair, [b, b_low]: Pair) -> Pair {
        self.cx.flags = Flags::NONE;
        let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
        let lows = self.add(&[a_low, b_low]);
        let high = self.add(&[lows, small, large]);
        [high, if high.is_finite() { self.add(&[large, -high, small, lows]) } else { 0.0 }]
    }

    fn product(&mut self, [a, a_low]: Pair, [b, b_low]: Pair) -> Pair {
        let rough = self.multiply(a, b);
        if rough == 0.0 || rough.is_infinite() {
            return [rough, 0.0];
        }
        let lost = self.step([a, b, -rough], |out, [a, b, c], cx| out.fma(a, b, c, cx));
        let cross = [self.multiply(a, b_low), self.multiply(a_low, b)];
        let error = self.add(&[cross[0], cross[1], lost]);
        self.normalise(rough, error)
    }

    /// Dekker's fast two-sum.
    fn normalise(&mut self, rough: f64, error: f64) -> Pair {
        let high = self.add(&[rough, error]);
        [high, if high.is_finite() { self.add(&[rough, -high, error]) } else { 0.0 }]
    }

    /// Adds from left to right.
    fn add(&mut self, terms: &[f64]) -> f64 {
        terms[1..].iter().fold(terms[0], |sum, &term| self.step([sum, term], |out, [a, b], cx| out.add(a, b, cx)))
    }

    fn multiply(&mut self, a: f64, b: f64) -> f64 {
        self.step([a, b], |out, [a, b], cx| out.mul(a, b, cx))
    }

    fn step<const N: usize>(
        &mut self,
        operands: [f64; N],
        operation: impl FnOnce(NumberMut, [NumberRef; N], &mut Context) -> Result<(), NumberError>,
    ) -> f64 {
        let (limbs, mut out) = (operands.map(|operand| [operand.to_bits()]), [0]);
        let operands = limbs.each_ref().map(|limb| NumberRef::Float(limb, FloatFormat::F64));
        operation(NumberMut::Float(&mut out, self.ty), operands, &mut self.cx).expect("a double does not trap");
        f64::from_bits(out[0])
    }
}
