//! `ApInt` by width. One iteration is one operation that makes a fresh value, which is then dropped.
//! `llvm/apint.cpp` gives LLVM the same job on the same operands, and `llvm/compare` runs the two side by side.

mod common;

use apvm::num::ApInt;
use common::{next_limb, seed, time_pairs};
use criterion::Criterion;

const WIDTHS: [u32; 10] = [64, 128, 192, 256, 320, 512, 521, 1024, 2048, 4096];

/// `bits` random bits, extended to `width`.
fn random(state: &mut u64, bits: u32, width: u32) -> ApInt {
    let limbs: Vec<u64> = (0..bits.div_ceil(64)).map(|_| next_limb(state)).collect();
    ApInt::from_limbs(bits, &limbs).and_then(|value| value.zext(width)).unwrap()
}

/// The right operands fill only `1 / right_share` of the width.
fn by_width(criterion: &mut Criterion, name: &str, right_share: u32, operation: impl Fn(&ApInt, &ApInt) -> ApInt) {
    let mut group = criterion.benchmark_group(name);
    for width in WIDTHS {
        let state = &mut seed(width);
        let make_pair = || (random(state, width, width), random(state, width / right_share, width));
        time_pairs(&mut group, width, make_pair, &operation);
    }
}

fn main() {
    let mut criterion = common::quick_criterion();
    by_width(&mut criterion, "add", 1, |a, b| a + b);
    by_width(&mut criterion, "multiply", 1, |a, b| a * b);
    by_width(&mut criterion, "divide", 2, |a, b| a / b);
    criterion.final_summary();
}
