//! Arithmetic on slices of `u64` limbs, the least significant first.
//!
//! Nothing here allocates: a function that needs working memory takes `scratch`, and its `_scratch` companion says how
//! much. Outputs and scratch may hold anything on entry. A slice is a natural number, unless the function also takes a
//! `fill`: the limb, all zeros or all ones, that repeats for ever above it. A *trimmed* slice has no zero limb on top,
//! so a trimmed zero is empty. B stands for 2^64.

mod bits;
mod carry;
mod divide;
mod float;
mod gcd;
mod multiply;
#[cfg(any(jit, test))]
pub mod quad;
mod radix;
mod root;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

pub use bits::*;
pub use carry::*;
pub use divide::*;
pub use float::*;
pub use gcd::*;
pub use multiply::*;
pub use radix::*;
pub use root::*;

#[inline]
pub fn join(high: u64, low: u64) -> u128 {
    (u128::from(high) << 64) | u128::from(low)
}

/// The high and the low limb.
#[inline]
pub fn split(wide: u128) -> (u64, u64) {
    ((wide >> 64) as u64, wide as u64)
}

#[inline]
pub fn limb(limbs: &[u64], index: usize, fill: u64) -> u64 {
    limbs.get(index).copied().unwrap_or(fill)
}

#[inline]
pub fn is_zero(limbs: &[u64]) -> bool {
    limbs.iter().all(|&limb| limb == 0)
}

/// The length without the limbs on top that equal `fill`.
#[inline]
pub fn significant_len(limbs: &[u64], fill: u64) -> usize {
    limbs.iter().rposition(|&limb| limb != fill).map_or(0, |top| top + 1)
}

#[inline]
pub fn trim(limbs: &[u64]) -> &[u64] {
    &limbs[..significant_len(limbs, 0)]
}

/// At most the lowest `count` limbs.
#[inline]
pub fn truncate(limbs: &[u64], count: usize) -> &[u64] {
    &limbs[..limbs.len().min(count)]
}

/// Compares two numbers of any lengths that have the same fill.
#[inline]
pub fn compare(a: &[u64], b: &[u64], fill: u64) -> Ordering {
    let mut orders = (0..a.len().max(b.len())).rev().map(|index| limb(a, index, fill).cmp(&limb(b, index, fill)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// Zeroes limbs of which there are usually few or none, sparing a call to `memset`.
#[inline]
pub fn clear(limbs: &mut [u64]) {
    match limbs {
        [] => {}
        [only] => *only = 0,
        [first, second] => (*first, *second) = (0, 0),
        _ => limbs.fill(0),
    }
}

/// `out = source`, cut short or extended.
#[inline(always)]
pub fn assign(out: &mut [u64], source: &[u64], fill: u64) {
    // For a few limbs, calls to `memcpy` and `memset` cost more than the copy.
    if out.len() <= 4 {
        return out.iter_mut().enumerate().for_each(|(index, out)| *out = limb(source, index, fill));
    }
    let source = truncate(source, out.len());
    let (low, high) = out.split_at_mut(source.len());
    low.copy_from_slice(source);
    high.fill(fill);
}

/// Cuts buffers of the given lengths from the start of `scratch`.
#[inline]
pub fn carve<const N: usize>(mut scratch: &mut [u64], lengths: [usize; N]) -> [&mut [u64]; N] {
    std::array::from_fn(|index| scratch.split_off_mut(..lengths[index]).expect("scratch is too short"))
}
