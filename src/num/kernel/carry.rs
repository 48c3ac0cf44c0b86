//! Carry chains. Results are modulo B^`out.len()`, and the returned flag is the carry or borrow out of the top.

/// `out = a + b`, on the lowest `out.len()` limbs of each.
#[inline]
pub fn add(out: &mut [u64], a: &[u64], b: &[u64]) -> bool {
    chain(out, a, b, u64::carrying_add)
}

/// `out = a - b`, on the lowest `out.len()` limbs of each.
#[inline]
pub fn subtract(out: &mut [u64], a: &[u64], b: &[u64]) -> bool {
    chain(out, a, b, u64::borrowing_sub)
}

/// `total += addend`, which is no longer.
#[inline]
pub fn add_assign(total: &mut [u64], addend: &[u64]) -> bool {
    let (low, high) = total.split_at_mut(addend.len());
    chain_in_place(low, addend, u64::carrying_add) && increment(high)
}

/// `total -= subtrahend`, which is no longer.
#[inline]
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

/// A loop's counter clobbers the carry flag, so chains run in straight blocks of this many limbs.
const BLOCK: usize = 4;

#[inline(always)]
fn chain(out: &mut [u64], a: &[u64], b: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let (a_blocks, a_rest) = a[..out.len()].as_chunks::<BLOCK>();
    let (b_blocks, b_rest) = b[..out.len()].as_chunks::<BLOCK>();
    let (out_blocks, out_rest) = out.as_chunks_mut::<BLOCK>();
    let mut carry = false;
    for ((out, a), b) in out_blocks.iter_mut().zip(a_blocks).zip(b_blocks) {
        for index in 0..BLOCK {
            (out[index], carry) = step(a[index], b[index], carry);
        }
    }
    for ((out, &a), &b) in out_rest.iter_mut().zip(a_rest).zip(b_rest) {
        (*out, carry) = step(a, b, carry);
    }
    carry
}

#[inline(always)]
fn chain_in_place(total: &mut [u64], other: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let (total_blocks, total_rest) = total.as_chunks_mut::<BLOCK>();
    let (other_blocks, other_rest) = other.as_chunks::<BLOCK>();
    let mut carry = false;
    for (total, other) in total_blocks.iter_mut().zip(other_blocks) {
        for index in 0..BLOCK {
            (total[index], carry) = step(total[index], other[index], carry);
        }
    }
    for (total, &other) in total_rest.iter_mut().zip(other_rest) {
        (*total, carry) = step(*total, other, carry);
    }
    carry
}
