//! Square roots by Newton's method, at a precision that doubles with each step, so that the last costs as much as all
//! the others.
//!
//! Let the root have `top + 1` bits. At precision `p`, the estimate differs by less than one from the square root of
//! the radicand without its lowest `2 * (top - p)` bits.

use super::{
    add_assign, assign, bit_len, carve, decrement, divide, divide_scratch, join, limb, multiply, multiply_scratch,
    negate, shift_left, shift_right, split, trim, window,
};

/// The limbs that hold the root, with room to round it up.
#[inline]
pub fn root_len(radicand_len: usize) -> usize {
    radicand_len / 2 + 1
}

#[inline]
pub fn square_root_scratch(radicand_len: usize) -> usize {
    let length = radicand_len + 1;
    2 * length + divide_scratch(length, length).max(multiply_scratch(length))
}

/// `root = ⌊√radicand⌋`, in [`root_len`] limbs. Returns `radicand - root²`, in `scratch`. The radicand is trimmed.
#[inline]
pub fn square_root<'s>(root: &mut [u64], radicand: &[u64], scratch: &'s mut [u64]) -> &'s [u64] {
    if radicand.len() > 2 {
        return newton(root, radicand, scratch);
    }
    let radicand = join(limb(radicand, 1, 0), limb(radicand, 0, 0));
    let floor = u64::try_from(radicand).map_or_else(|_| radicand.isqrt(), |narrow| narrow.isqrt().into());
    assign(root, &[floor as u64], 0);
    (scratch[1], scratch[0]) = split(radicand - floor * floor);
    &scratch[..2]
}

fn newton<'s>(root: &mut [u64], radicand: &[u64], scratch: &'s mut [u64]) -> &'s [u64] {
    let length = radicand.len() + 1;
    let [work, quotient, scratch] = carve(scratch, [length, length, scratch.len() - 2 * length]);
    let top = (bit_len(radicand, 0) - 1) / 2;
    let steps = (top / 64).ilog2() + 1;

    let mut precision = top >> steps;
    let low_bit = 2 * (top - precision);
    let leading = join(window(radicand, 0, low_bit + 64), window(radicand, 0, low_bit));
    assign(root, &[leading.isqrt() as u64], 0);

    for step in (0..steps).rev() {
        // x' = (x + n / x) / 2, with the halving and the change of scale folded into the two shifts.
        let next = top >> step;
        let work = &mut work[..(precision + next) as usize / 64 + 1];
        let quotient = &mut quotient[..work.len()];
        shift_right(work, radicand, 0, (2 * top - precision - next + 1).into());
        divide(quotient, work, trim(root), scratch);
        shift_left(work, root, (next - precision - 1).into());
        add_assign(work, quotient);
        assign(root, work, 0);
        precision = next;
    }

    multiply(work, root, root, scratch);
    negate(work);
    let too_great = !add_assign(work, radicand);
    if too_great {
        // x² - (x - 1)² = x + (x - 1)
        add_assign(work, root);
        decrement(root);
        add_assign(work, root);
    }
    work
}
