//! Products modulo B^`out.len()`. A short `out` asks for the low part only, and the rest is never computed.

use super::{add_assign, assign, compare, negate, subtract_assign, trim, truncate};

/// Karatsuba's method pays once both factors have this many limbs.
pub(super) const KARATSUBA_LIMBS: usize = 32;

/// The longest product that [`multiply_short`] takes.
pub const SHORT_PRODUCT_LIMBS: usize = 8;

#[inline]
pub fn multiply_scratch(out_len: usize) -> usize {
    if out_len < 2 * KARATSUBA_LIMBS { 0 } else { 3 * out_len }
}

/// `out = a * b`, for any three lengths.
pub fn multiply(out: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    let (a, b) = (trim(truncate(a, out.len())), trim(truncate(b, out.len())));
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    if short.len() < KARATSUBA_LIMBS || out.len() < 2 * KARATSUBA_LIMBS {
        return schoolbook(out, long, short);
    }
    let Some((product, above)) = out.split_at_mut_checked(long.len() + short.len()) else {
        return low_part(out, long, short, scratch);
    };
    above.fill(0);
    let half = long.len().div_ceil(2);
    if short.len() > half {
        karatsuba(product, long, short, scratch);
    } else {
        multiply(product, &long[..half], short, scratch);
        accumulate(&mut product[half..], &long[half..], short, scratch);
    }
}

/// `out = a * b` in straight-line code, for factors at least as long as `out`.
#[inline]
pub fn multiply_short(out: &mut [u64], a: &[u64], b: &[u64]) {
    match out.len() {
        1 => unrolled::<1>(out, a, b),
        2 => unrolled::<2>(out, a, b),
        3 => unrolled::<3>(out, a, b),
        4 => unrolled::<4>(out, a, b),
        5 => unrolled::<5>(out, a, b),
        6 => unrolled::<6>(out, a, b),
        7 => unrolled::<7>(out, a, b),
        _ => unrolled::<SHORT_PRODUCT_LIMBS>(out, a, b),
    }
}

/// `limbs = limbs * factor + carry`. Returns the limb carried out.
#[inline]
pub fn scale(limbs: &mut [u64], factor: u64, mut carry: u64) -> u64 {
    for limb in limbs {
        (*limb, carry) = limb.carrying_mul(factor, carry);
    }
    carry
}

/// `total += a * factor`, over the shorter of the two. Returns the limb carried out.
#[inline]
pub fn add_product(total: &mut [u64], a: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (total, &a) in total.iter_mut().zip(a) {
        // Adding the carry last keeps the multiplication off the path from one limb to the next.
        let (low, high) = a.carrying_mul(factor, *total);
        let (sum, overflow) = low.overflowing_add(carry);
        (*total, carry) = (sum, high + u64::from(overflow));
    }
    carry
}

/// `total -= a * factor`, over the shorter of the two. Returns the limb borrowed.
#[inline]
pub fn subtract_product(total: &mut [u64], a: &[u64], factor: u64) -> u64 {
    let mut borrow = 0;
    for (total, &a) in total.iter_mut().zip(a) {
        // The complement of a difference is a sum: !(t - p) = !t + p.
        let (low, high) = a.carrying_mul(factor, !*total);
        let (sum, overflow) = low.overflowing_add(borrow);
        (*total, borrow) = (!sum, high + u64::from(overflow));
    }
    borrow
}

fn unrolled<const N: usize>(out: &mut [u64], a: &[u64], b: &[u64]) {
    let (a, b) = (&a[..N], &b[..N]);
    let mut product = [0; N];
    for row in 0..N {
        add_product(&mut product[row..], a, b[row]);
    }
    out.copy_from_slice(&product);
}

/// One row for each limb of `short`, which is no longer than `out`.
pub(super) fn schoolbook(out: &mut [u64], long: &[u64], short: &[u64]) {
    out.fill(0);
    for (row, &factor) in short.iter().enumerate() {
        let carry = add_product(&mut out[row..], long, factor);
        if let Some(above) = out.get_mut(row + long.len()) {
            *above = carry;
        }
    }
}

/// A product that `out` cuts short: one whole product of the low halves, and two cross terms cut shorter still.
fn low_part(out: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    let half = out.len() / 2;
    let (a_low, a_high) = a.split_at(half.min(a.len()));
    let (b_low, b_high) = b.split_at(half.min(b.len()));
    multiply(out, a_low, b_low, scratch);
    accumulate(&mut out[half..], a_high, b, scratch);
    accumulate(&mut out[half..], a_low, b_high, scratch);
}

/// `total += a * b`.
fn accumulate(total: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    let (product, scratch) = scratch.split_at_mut(total.len());
    multiply(product, a, b, scratch);
    add_assign(total, product);
}

/// Three half-size products in place of four, since a₀b₁ + a₁b₀ = a₀b₀ + a₁b₁ - (a₀ - a₁)(b₀ - b₁).
fn karatsuba(out: &mut [u64], a: &[u64], b: &[u64], scratch: &mut [u64]) {
    let half = a.len().div_ceil(2);
    let ((a_low, a_high), (b_low, b_high)) = (a.split_at(half), b.split_at(half));
    let (middle, scratch) = scratch.split_at_mut(2 * half + 1);
    let (low, high) = out.split_at_mut(2 * half);

    let (a_distance, b_distance) = low.split_at_mut(half);
    let same_sign = distance(a_distance, a_low, a_high) == distance(b_distance, b_low, b_high);
    multiply(middle, a_distance, b_distance, scratch);
    if same_sign {
        negate(middle);
    }

    multiply(low, a_low, b_low, scratch);
    multiply(high, a_high, b_high, scratch);
    add_assign(middle, low);
    add_assign(middle, high);
    add_assign(&mut out[half..], trim(middle));
}

/// `out = |a - b|`. Returns whether `a` is the lesser.
fn distance(out: &mut [u64], a: &[u64], b: &[u64]) -> bool {
    let less = compare(a, b, 0).is_lt();
    let (greater, lesser) = if less { (b, a) } else { (a, b) };
    assign(out, greater, 0);
    subtract_assign(out, lesser);
    less
}
