//! `ApFloat` by format and `ApFixed` by width. One iteration is one operation that makes a fresh value and its status,
//! which are then dropped. `llvm/apfloat.cpp` gives LLVM the same job on the same operands, and `llvm/compare` runs the
//! two side by side.

mod common;

use apvm::num::{ApFixed, ApFloat, ApInt, ApsInt, FixedType, FloatFormat, Rounding};
use common::{next_limb, seed, time_pairs};
use criterion::Criterion;

const FORMATS: [FloatFormat; 6] =
    [FloatFormat::F8E4M3FN, FloatFormat::F16, FloatFormat::BF16, FloatFormat::F32, FloatFormat::F64, FloatFormat::F128];
const FIXED_WIDTHS: [u32; 3] = [16, 32, 64];
const MODE: Rounding = Rounding::NearestEven;

/// A full significand and either sign, from 1/8 to 16. In 8 bits a few results are subnormal.
fn random_float(state: &mut u64, format: FloatFormat) -> ApFloat {
    let [low, high, choice] = [(); 3].map(|()| next_limb(state));
    let significand = ApsInt::new(ApInt::from(u128::from(high | 1 << 63) << 64 | u128::from(low)), false);
    let (wide, _) = ApFloat::from_number(FloatFormat::F128, &significand, MODE).unwrap();
    let (scaled, _) = wide.scalb((choice % 7) as i64 - 130, MODE).unwrap();
    if choice >> 63 == 1 { -scaled } else { scaled }.convert(format, MODE).unwrap().0
}

/// Signed, with half the bits after the point. It fills three quarters of them, so that few results overflow.
fn random_fixed(state: &mut u64, width: u32) -> ApFixed {
    let raw = next_limb(state).cast_signed() >> (64 - width * 3 / 4) | 1;
    ApFixed::from_bits(FixedType::new(width, width as i32 / 2, true).unwrap(), raw)
}

fn compare<F, X>(
    criterion: &mut Criterion,
    name: &str,
    on_floats: impl Fn(&ApFloat, &ApFloat) -> F,
    on_fixed: impl Fn(&ApFixed, &ApFixed) -> X,
) {
    let mut group = criterion.benchmark_group(name);
    for format in FORMATS {
        let state = &mut seed(format.width());
        time_pairs(&mut group, format, || (random_float(state, format), random_float(state, format)), &on_floats);
    }
    for width in FIXED_WIDTHS {
        let (state, name) = (&mut seed(width), format!("fixed{width}"));
        time_pairs(&mut group, name, || (random_fixed(state, width), random_fixed(state, width)), &on_fixed);
    }
}

fn main() {
    let mut criterion = common::quick_criterion();
    compare(&mut criterion, "add", |a, b| a.add_rounded(b, MODE), |a, b| a.add_ov(b));
    compare(&mut criterion, "multiply", |a, b| a.mul_rounded(b, MODE), |a, b| a.mul_ov(b));
    compare(&mut criterion, "divide", |a, b| a.div_rounded(b, MODE), |a, b| a.div_ov(b));
    criterion.final_summary();
}
