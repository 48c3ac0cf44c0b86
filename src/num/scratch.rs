//! Working memory for the kernel, which never allocates.

/// Reusable working memory. It only grows, so repeating an operation never allocates.
#[derive(Default, Debug)]
pub struct Scratch {
    limbs: Vec<u64>,
}

impl Scratch {
    /// Empty, and not yet allocated.
    pub const fn new() -> Self {
        Self { limbs: Vec::new() }
    }

    /// Disjoint buffers of the given lengths, holding whatever the last operation left.
    #[inline]
    pub(super) fn buffers<const N: usize>(&mut self, lengths: [usize; N]) -> [&mut [u64]; N] {
        let total = lengths.iter().sum();
        if self.limbs.len() < total {
            self.grow(total);
        }
        super::kernel::carve(&mut self.limbs, lengths)
    }

    #[cold]
    fn grow(&mut self, total: usize) {
        self.limbs.resize(total, 0);
    }
}
