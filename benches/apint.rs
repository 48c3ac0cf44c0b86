//! `ApInt` by width. One iteration is one operation that makes a fresh value, which is then dropped.
//! `llvm/apint.cpp` gives LLVM the same job on the same operands, and `llvm/compare` runs the two side by side.

use std::hint::black_box;
use std::time::Duration;

use apvm::num::ApInt;
use criterion::{BenchmarkId, Criterion};

const WIDTHS: [u32; 10] = [64, 128, 192, 256, 320, 512, 521, 1024, 2048, 4096];
const POOL: usize = 256;

/// Marsaglia's xorshift, which is short enough to repeat exactly in C++.
fn next_limb(state: &mut u64) -> u64 {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    *state
}

/// `bits` random bits, extended to `width`.
fn random(state: &mut u64, bits: u32, width: u32) -> ApInt {
    let limbs: Vec<u64> = (0..bits.div_ceil(64)).map(|_| next_limb(state)).collect();
    ApInt::from_limbs(bits, &limbs).and_then(|value| value.zext(width)).unwrap()
}

/// The right operands fill only `1 / right_share` of the width.
fn by_width(criterion: &mut Criterion, name: &str, right_share: u32, operation: impl Fn(&ApInt, &ApInt) -> ApInt) {
    let mut group = criterion.benchmark_group(name);
    for width in WIDTHS {
        let state = &mut u64::from(width).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let pool: [_; POOL] =
            std::array::from_fn(|_| (random(state, width, width), random(state, width / right_share, width)));
        group.bench_function(BenchmarkId::from_parameter(width), |bencher| {
            let mut index = 0;
            bencher.iter(|| {
                index = (index + 1) % POOL;
                let (a, b) = black_box(&pool[index]);
                black_box(&operation(a, b));
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(30))
        .measurement_time(Duration::from_millis(120))
        .sample_size(20)
        .nresamples(2000)
        .configure_from_args();
    by_width(&mut criterion, "add", 1, |a, b| a + b);
    by_width(&mut criterion, "multiply", 1, |a, b| a * b);
    by_width(&mut criterion, "divide", 2, |a, b| a / b);
    criterion.final_summary();
}
