//! A profile counter that costs one decrement.

use std::cell::Cell;

pub struct Counter {
    left: Cell<u32>,
    granted: Cell<u64>,
}

impl Counter {
    /// A counter that runs out on its first count.
    pub fn new() -> Self {
        Self { left: Cell::new(1), granted: Cell::new(1) }
    }

    /// Counts once, and says whether the counter has run out. It must then be refilled.
    #[inline(always)]
    pub fn count(&self) -> bool {
        self.left.set(self.left.get() - 1);
        self.left.get() == 0
    }

    pub fn refill(&self, counts: u32) {
        self.left.set(counts.max(1));
        self.granted.set(self.granted.get() + u64::from(self.left.get()));
    }

    pub fn total(&self) -> u64 {
        self.granted.get() - u64::from(self.left.get())
    }
}
