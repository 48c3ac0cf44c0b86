//! The stream that stochastic rounding draws from: SplitMix64 (Steele, Lea and Flood, 2014), whose state is one word.

/// What each draw adds to the state.
pub const STEP: u64 = 0x9e37_79b9_7f4a_7c15;
/// A draw is the new state put through these, each `x = (x ^ x >> shift) * factor`.
pub const MIX: [(u32, u64); 3] = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];

#[inline]
pub fn draw(state: &mut u64) -> u64 {
    *state = state.wrapping_add(STEP);
    MIX.iter().fold(*state, |x, &(shift, factor)| (x ^ x >> shift).wrapping_mul(factor))
}
