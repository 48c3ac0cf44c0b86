//! `f128`, as two words. Arithmetic to nearest even is a plain call to the kernel, and the routine takes what that
//! declines. Comparisons, signs and conversions are inline.

use super::integer::require;
use super::limbs::{Int, Shape};
use super::narrow::{FRACTION_BITS, MODERATE_EXPONENT};
use super::pass::Access;
use super::real::DOUBLE_BITS;
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{ArithmeticOp, Condition, ExtremeOp, Operand, Reg};
use crate::num::kernel::{join, quad, split};
use crate::num::{FloatFormat, FloatType, Rounding};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

/// The low word and the high.
type Quad = [Value; 2];

const SIGN: u64 = 1 << 63;
/// The bits of the fraction that are in the high word.
const HIGH_FRACTION_BITS: u32 = FloatFormat::F128.precision() - 1 - 64;
/// How much longer the exponent's field is than that of an `f64`, and how much greater its bias.
const EXTRA_BITS: u32 = FRACTION_BITS - HIGH_FRACTION_BITS;
const EXTRA_BIAS: u64 = (FloatFormat::F128.bias() - FloatFormat::F64.bias()) as u64;
/// Windows on x86-64 returns a `u128` in a vector register, and everything else in a pair of words.
const RETURNS_PAIRS: bool = !cfg!(all(windows, target_arch = "x86_64"));

/// A function of the kernel, as one for this processor that takes each operand as its low and its high word.
macro_rules! on_words {
    ($function:ident $operands:tt) => {
        match () {
            #[cfg(target_arch = "x86_64")]
            () if is_x86_feature_detected!("bmi2") && is_x86_feature_detected!("lzcnt") => {
                on_words!(#[target_feature(enable = "bmi2,lzcnt")] $function $operands)
            }
            () => on_words!(#[inline(never)] $function $operands),
        }
    };
    (#[$attribute:meta] $function:ident($($low:ident $high:ident),*)) => {{
        #[$attribute]
        extern "C" fn $function($($low: u64, $high: u64),*) -> u128 {
            quad::$function($(join($high, $low)),*)
        }
        $function as *const ()
    }};
}

impl Translator<'_> {
    pub fn is_quad(&self, operand: impl Into<Operand>) -> bool {
        self.site.ty(operand).as_float().is_some_and(|ty| ty.format() == FloatFormat::F128)
    }

    pub fn quad_arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let kernel = match op {
            ArithmeticOp::Add => on_words!(add(a0 a1, b0 b1)),
            ArithmeticOp::Sub => on_words!(sub(a0 a1, b0 b1)),
            ArithmeticOp::Mul => on_words!(mul(a0 a1, b0 b1)),
            ArithmeticOp::Div => on_words!(div(a0 a1, b0 b1)),
            _ => return Err(NotInline),
        };
        self.call_kernel(kernel, dst, &[lhs, rhs])
    }

    pub fn quad_fma(&mut self, dst: Reg, operands: [Operand; 3]) -> Inline {
        self.call_kernel(on_words!(fma(a0 a1, b0 b1, c0 c1)), dst, &operands)
    }

    pub fn quad_root(&mut self, dst: Reg, src: Operand) -> Inline {
        self.call_kernel(on_words!(sqrt(a0 a1)), dst, &[src])
    }

    /// The kernel gives only zeros and normal numbers, so the other modes make no difference.
    fn call_kernel(&mut self, kernel: *const (), dst: Reg, operands: &[Operand]) -> Inline {
        require(RETURNS_PAIRS && self.site.number_type(dst).rounding() == Some(Rounding::NearestEven))?;
        let operands = operands.iter().map(|&operand| self.quad(operand)).collect::<Inline<Vec<_>>>()?;
        let call = |this: &mut Self| this.call_host(kernel, operands.as_flattened(), &[types::I64; 2]).to_vec();
        let result = self.noting(Some(Access::Private), call);
        let is_declined = self.test(IntCC::Equal, result[1], split(quad::DECLINED).0);
        self.fall_back_if(is_declined);
        self.write(dst, &result);
        Ok(())
    }

    pub fn convert_to_quad(&mut self, dst: Reg, src: Operand) -> Inline {
        require(!self.is_quad(src))?;
        self.quad(src).map(|words| self.write(dst, &words))
    }

    /// An operand, exactly. One of another type is left to the routine unless it is zero or normal.
    fn quad(&mut self, operand: Operand) -> Inline<Quad> {
        if self.is_quad(operand) {
            return self.read(operand).try_into().map_err(|_| NotInline);
        } else if self.site.ty(operand).as_float().is_some() {
            return self.real(operand).map(|real| self.quad_from_double(real.value));
        }
        let (int, scale) = (self.int(operand)?, self.scale_of(operand));
        require(int.limbs.len() == 1 && scale.abs() <= MODERATE_EXPONENT)?;
        let size = self.magnitude(&int).limbs[0];
        let zeros = self.ins().clz(size);
        let significand = self.ins().ishl(size, zeros);
        // The leading bit adds one to the exponent.
        let greatest = self.word((FloatFormat::F128.bias() + 62 - scale) as u64);
        let exponent = self.ins().isub(greatest, zeros);
        let head = self.shifted_left(exponent, HIGH_FRACTION_BITS);
        let sign = if int.shape.signed { self.masked(int.limbs[0], SIGN) } else { self.word(0) };
        Ok(self.assemble_quad(sign, head, significand, 63 - HIGH_FRACTION_BITS))
    }

    fn quad_from_double(&mut self, double: Value) -> Quad {
        let bits = self.bits_of(double);
        let (size, sign) = (self.masked(bits, !SIGN), self.masked(bits, SIGN));
        self.require_zero_or_within(size, size, f64::MIN_POSITIVE.to_bits()..f64::INFINITY.to_bits());
        let head = self.word(EXTRA_BIAS << HIGH_FRACTION_BITS);
        self.assemble_quad(sign, head, size, EXTRA_BITS)
    }

    /// Adds `rest`, moved right by so many `places`, to the `head`; but if it is zero, so is the result.
    fn assemble_quad(&mut self, sign: Value, head: Value, rest: Value, places: u32) -> Quad {
        let top = self.shifted_right(rest, places, false);
        let high = self.ins().iadd(head, top);
        let high = self.ins().select(rest, high, rest);
        [self.shifted_left(rest, 64 - places), self.ins().bor(high, sign)]
    }

    /// Falls back unless `any` is zero or `size` is in the range.
    fn require_zero_or_within(&mut self, any: Value, size: Value, range: std::ops::Range<u64>) {
        let offset = self.plus(size, range.start.wrapping_neg());
        let offset = self.ins().select(any, offset, any);
        let is_outside = self.test(IntCC::UnsignedGreaterThanOrEqual, offset, range.end - range.start);
        self.fall_back_if(is_outside);
    }

    /// An `f128` of a magnitude below 2^`limit`, rounded to nearest even or else to odd. The routine takes what is
    /// greater, and what would be subnormal.
    pub fn double_from_quad(&mut self, src: Operand, limit: i32, to_nearest: bool) -> Inline<Value> {
        let [low, high] = self.quad(src)?;
        let (size, sign) = (self.masked(high, !SIGN), self.masked(high, SIGN));
        let power = |exponent: i32| ((exponent + FloatFormat::F128.bias()) as u64) << HIGH_FRACTION_BITS;
        let any = self.ins().bor(size, low);
        self.require_zero_or_within(any, size, power(FloatFormat::F64.min_exponent())..power(limit));
        let rebiased = self.plus(size, (EXTRA_BIAS << HIGH_FRACTION_BITS).wrapping_neg());
        let rebiased = self.ins().select(any, rebiased, any);
        let shape = Shape::unsigned(127 - EXTRA_BITS);
        let rounding = if to_nearest { Rounding::NearestEven } else { Rounding::ToOdd };
        let dropped_bits = FloatFormat::F128.precision() - DOUBLE_BITS;
        let rounded = self.shift_right_rounded(&Int { limbs: vec![low, rebiased], shape }, dropped_bits, rounding);
        let bits = self.ins().bor(rounded.limbs[0], sign);
        Ok(self.double_from(bits))
    }

    /// An operand, its magnitude and whether it is negative. A NaN is left to the routine.
    fn ordered_quad(&mut self, operand: Operand) -> Inline<(Quad, Int, Value)> {
        let [low, high] = self.quad(operand)?;
        let (size, has_low_bits) = (self.masked(high, !SIGN), self.test(IntCC::NotEqual, low, 0));
        let sticky = self.count_flags(&[has_low_bits]);
        let summary = self.ins().bor(size, sticky);
        let is_nan = self.test(IntCC::UnsignedGreaterThan, summary, !SIGN >> HIGH_FRACTION_BITS << HIGH_FRACTION_BITS);
        self.fall_back_if(is_nan);
        let magnitude = Int { limbs: vec![low, size], shape: Shape { width: 128, signed: true } };
        Ok(([low, high], magnitude, self.test(IntCC::SignedLessThan, high, 0)))
    }

    pub fn compare_quads(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Inline<Value> {
        // In two's complement the zeros are one number.
        let [a, b] = [self.ordered_quad(lhs)?, self.ordered_quad(rhs)?]
            .map(|(_, size, is_negative)| Int { limbs: self.negate_if(is_negative, &size, 2), ..size });
        Ok(self.compare(op, &a, &b))
    }

    pub fn quad_extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let is_plain = |operand| self.site.ty(operand).as_float() == Some(FloatType::new(FloatFormat::F128));
        require(is_plain(Operand::from(dst)))?;
        // In ones' complement -0 is below +0.
        let [(a, a_key), (b, b_key)] = [self.ordered_quad(lhs)?, self.ordered_quad(rhs)?].map(|(words, size, _)| {
            let flip = self.shifted_right(words[1], 63, true);
            (words, Int { limbs: size.limbs.iter().map(|&limb| self.ins().bxor(limb, flip)).collect(), ..size })
        });
        let takes_first = self.compare(if op.takes_lesser() { Condition::Lt } else { Condition::Gt }, &a_key, &b_key);
        let extreme = self.select_each(takes_first, &a, &b);
        self.write(dst, &extreme);
        Ok(())
    }
}
