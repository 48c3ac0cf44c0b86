//! Deep recursion, on a stack made for it. A thread would do, but starting one takes longer than a short program.

/// Runs `work` with this much stack, of which only what it touches takes memory. `None` if the system refuses it.
pub fn with_stack<T>(bytes: usize, work: impl FnOnce() -> T) -> Option<T> {
    // `stacker` panics if it is refused.
    drop(memmap2::MmapMut::map_anon(bytes).ok()?);
    Some(stacker::grow(bytes, work))
}
