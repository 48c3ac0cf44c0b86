//! Which seeds a test tries.

use super::in_parallel;
use fastrand::Rng;
use std::ops::Range;

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("APVM_SEEDS").ok()?;
    let number = |text: &str| text.parse::<u64>().expect("APVM_SEEDS is a seed, or a range such as 0..1000");
    Some(match text.split_once("..") {
        Some((start, end)) => number(start)..number(end),
        None => number(&text)..number(&text) + 1,
    })
}

/// Runs `test` on the first `default_count` seeds, or on those that `APVM_SEEDS` names.
pub fn for_each_seed<T: Send>(default_count: u64, test: impl Fn(u64, &mut Rng) -> T + Sync) -> Vec<T> {
    in_parallel(chosen_seeds().unwrap_or(0..default_count), |seed| {
        let _attempt = Attempt::announce(seed);
        test(seed, &mut Rng::with_seed(seed))
    })
}

/// Names its seed if the test fails.
struct Attempt(u64);

impl Attempt {
    fn announce(seed: u64) -> Self {
        eprintln!("seed {seed}");
        Self(seed)
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("replay this failure with APVM_SEEDS={}", self.0);
        }
    }
}
