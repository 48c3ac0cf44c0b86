//! Carry chains. Results are modulo B^`out.len()`, and the returned flag is the carry or borrow out of the top.

use std::ops::Range;

/// `out = a + b`, on the lowest `out.len()` limbs of each.
#[inline(always)]
pub fn add(out: &mut [u64], a: &[u64], b: &[u64]) -> bool {
    chain(out, a, b, u64::carrying_add)
}

/// `out = a - b`, on the lowest `out.len()` limbs of each.
#[inline(always)]
pub fn subtract(out: &mut [u64], a: &[u64], b: &[u64]) -> bool {
    chain(out, a, b, u64::borrowing_sub)
}

/// `total += addend`, which is no longer.
pub fn add_assign(total: &mut [u64], addend: &[u64]) -> bool {
    let (low, high) = total.split_at_mut(addend.len());
    chain_in_place(low, addend, u64::carrying_add) && increment(high)
}

/// `total -= subtrahend`, which is no longer.
pub fn subtract_assign(total: &mut [u64], subtrahend: &[u64]) -> bool {
    let (low, high) = total.split_at_mut(subtrahend.len());
    chain_in_place(low, subtrahend, u64::borrowing_sub) && decrement(high)
}

#[inline]
pub fn increment(limbs: &mut [u64]) -> bool {
    limbs.iter_mut().all(|limb| {
        *limb = limb.wrapping_add(1);
        *limb == 0
    })
}

#[inline]
pub fn decrement(limbs: &mut [u64]) -> bool {
    limbs.iter_mut().all(|limb| {
        *limb = limb.wrapping_sub(1);
        *limb == u64::MAX
    })
}

#[inline]
pub fn negate(limbs: &mut [u64]) {
    limbs.iter_mut().for_each(|limb| *limb = !*limb);
    increment(limbs);
}

/// `out = -source`, which is as long.
#[inline]
pub fn negate_into(out: &mut [u64], source: &[u64]) {
    out.iter_mut().zip(source).for_each(|(out, limb)| *out = !limb);
    increment(out);
}

#[inline(always)]
fn chain(out: &mut [u64], a: &[u64], b: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let (a, b) = (&a[..out.len()], &b[..out.len()]);
    let mut carry = false;
    in_straight_runs(
        out.len(),
        #[inline(always)]
        |run| {
            for ((out, &a), &b) in out[run.clone()].iter_mut().zip(&a[run.clone()]).zip(&b[run]) {
                (*out, carry) = step(a, b, carry);
            }
        },
    );
    carry
}

#[inline(always)]
fn chain_in_place(total: &mut [u64], other: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let mut carry = false;
    in_straight_runs(
        total.len(),
        #[inline(always)]
        |run| {
            for (total, &other) in total[run.clone()].iter_mut().zip(&other[run]) {
                (*total, carry) = step(*total, other, carry);
            }
        },
    );
    carry
}

/// Covers `0..length` in order, with runs of constant length that unroll: a loop's counter clobbers the carry flag.
#[inline(always)]
fn in_straight_runs(length: usize, mut visit: impl FnMut(Range<usize>)) {
    for start in (0..length / 16).map(|run| run * 16) {
        visit(start..start + 16);
    }
    if length.is_multiple_of(16) {
        return;
    }
    macro_rules! one_run_for_each_bit {
        ($($bit:literal)*) => {$(
            if length & $bit != 0 {
                let end = length & !($bit - 1);
                visit(end - $bit..end);
            }
        )*};
    }
    one_run_for_each_bit!(8 4 2 1);
}
