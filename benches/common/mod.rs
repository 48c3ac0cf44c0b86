//! How the number types are timed. `llvm/timing.h` does the same in C++.

use std::fmt::Display;
use std::hint::black_box;
use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, BenchmarkId, Criterion};

const POOL: usize = 256;

pub fn quick_criterion() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(30))
        .measurement_time(Duration::from_millis(120))
        .sample_size(20)
        .nresamples(2000)
        .configure_from_args()
}

pub fn seed(width: u32) -> u64 {
    u64::from(width).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Marsaglia's xorshift, which is short enough to repeat exactly in C++.
pub fn next_limb(state: &mut u64) -> u64 {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    *state
}

/// Times `operation` on a pool of pairs, taken in turn.
pub fn time_pairs<T, R>(
    group: &mut BenchmarkGroup<WallTime>,
    case: impl Display,
    mut make_pair: impl FnMut() -> (T, T),
    operation: impl Fn(&T, &T) -> R,
) {
    let pool: [_; POOL] = std::array::from_fn(|_| make_pair());
    group.bench_function(BenchmarkId::from_parameter(case), |bencher| {
        let mut index = 0;
        bencher.iter(|| {
            index = (index + 1) % POOL;
            let (a, b) = black_box(&pool[index]);
            black_box(&operation(a, b));
        });
    });
}
