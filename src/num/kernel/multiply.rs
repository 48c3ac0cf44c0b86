//! Products modulo B^`out.len()`. A short `out` asks for the low part only, and the rest is never computed.

use super::{add_assign, assign, compare, negate, subtract_assign, trim, truncate};

/// How many limb products are formed at once: as many as x86-64 has registers for.
const BLOCK: usize = 4;

/// Karatsuba's method pays once both factors have this many limbs.
pub(super) const KARATSUBA_LIMBS: usize = 32;

/// The longest product that [`multiply_short`] takes.
pub const SHORT_PRODUCT_LIMBS: usize = 16;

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
#[inline(always)]
pub fn multiply_short(out: &mut [u64], a: &[u64], b: &[u64]) {
    match out.len() {
        1 => unrolled::<1>(out, a, b),
        2 => unrolled::<2>(out, a, b),
        3 => unrolled::<3>(out, a, b),
        4 => unrolled::<4>(out, a, b),
        _ => triangle(out, a, b),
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
fn add_product(total: &mut [u64], a: &[u64], factor: u64) -> u64 {
    row(total, a, factor, 0)
}

/// `total -= a * factor`, over the shorter of the two. Returns the limb borrowed.
#[inline(always)]
pub fn subtract_product(total: &mut [u64], a: &[u64], factor: u64) -> u64 {
    // The complement of a difference is a sum: !(t - p) = !t + p.
    row(total, a, factor, u64::MAX)
}

/// [`add_product`], with `total` XORed by `flip` before and after.
#[inline(always)]
fn row(total: &mut [u64], a: &[u64], factor: u64, flip: u64) -> u64 {
    let length = total.len().min(a.len());
    let (total_blocks, total_rest) = total[..length].as_chunks_mut::<BLOCK>();
    let (a_blocks, a_rest) = a[..length].as_chunks::<BLOCK>();
    let mut carry = 0;
    for (total, a) in total_blocks.iter_mut().zip(a_blocks) {
        let sum;
        (sum, carry) = multiply_add(a, factor, total.map(|limb| limb ^ flip), carry);
        *total = sum.map(|limb| limb ^ flip);
    }
    for (total, &a) in total_rest.iter_mut().zip(a_rest) {
        let sum;
        ([sum], carry) = multiply_add(&[a], factor, [*total ^ flip], carry);
        *total = sum ^ flip;
    }
    carry
}

/// `block * factor + addend + carry`, and its top limb.
///
/// Multiplying clobbers the carry flag on x86, so all the products come first. Then one unbroken chain adds their low
/// halves, and another their high halves.
#[inline(always)]
fn multiply_add<const N: usize>(block: &[u64; N], factor: u64, addend: [u64; N], carry: u64) -> ([u64; N], u64) {
    let products = block.map(|limb| limb.carrying_mul(factor, 0));
    let (mut sum, mut top) = (addend, products[N - 1].1);
    let lows = products.map(|(low, _)| low);
    let highs = std::array::from_fn(|index| if index == 0 { carry } else { products[index - 1].1 });
    for halves in [lows, highs] {
        let mut overflow = false;
        for index in 0..N {
            (sum[index], overflow) = sum[index].carrying_add(halves[index], overflow);
        }
        top = top.carrying_add(0, overflow).0;
    }
    (sum, top)
}

/// Short enough to stay in registers.
#[inline]
fn unrolled<const N: usize>(out: &mut [u64], a: &[u64], b: &[u64]) {
    let (a, b) = (&a[..N], &b[..N]);
    let mut product = [0; N];
    for place in 0..N {
        let mut carry = 0;
        for (total, &a) in product[place..].iter_mut().zip(a) {
            ([*total], carry) = multiply_add(&[a], b[place], [*total], carry);
        }
    }
    out.copy_from_slice(&product);
}

/// A low product is a triangle of rows, each a limb shorter than the last and ending at the top. So one straight-line
/// row for each length serves every product, and a shorter one just starts further down.
fn triangle(out: &mut [u64], a: &[u64], b: &[u64]) {
    let (a, b) = (&a[..out.len()], &b[..out.len()]);
    let mut pending = [0; SHORT_PRODUCT_LIMBS];
    macro_rules! rows {
        ($($length:literal)*) => {$(
            if let Some(place) = out.len().checked_sub($length) {
                let total = &mut pending[SHORT_PRODUCT_LIMBS - $length..];
                if b[place] != 0 {
                    row(total, &a[..$length], b[place], 0);
                }
                out[place] = total[0];
            }
        )*};
    }
    rows!(16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1);
}

/// One pass over `long` for each block of `short`, which is no longer than `out`.
fn schoolbook(out: &mut [u64], long: &[u64], short: &[u64]) {
    out.fill(0);
    let (blocks, rest) = short.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        strip(&mut out[index * BLOCK..], long, block);
    }
    for (place, &factor) in (blocks.len() * BLOCK..).zip(rest) {
        let carry = add_product(&mut out[place..], long, factor);
        if let Some(above) = out.get_mut(place + long.len()) {
            *above = carry;
        }
    }
}

/// `total += long * block`, where `total` is zero above the length of `long`. What is carried from one limb to the next
/// stays in registers.
#[inline]
fn strip(total: &mut [u64], long: &[u64], block: &[u64; BLOCK]) {
    let mut carried = [0; BLOCK];
    for (total, &limb) in total.iter_mut().zip(long) {
        let ([lowest, second, third, fourth], top) = multiply_add(block, limb, carried, *total);
        (*total, carried) = (lowest, [second, third, fourth, top]);
    }
    for (offset, limb) in carried.into_iter().enumerate() {
        if let Some(above) = total.get_mut(long.len() + offset) {
            *above = limb;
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
