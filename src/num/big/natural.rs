//! Arithmetic on trimmed magnitudes of any length. Each function picks between the kernel, which is quadratic or
//! nearly so but copies nothing, and `dashu-int`. There is no size limit at this level.

use super::buffer::Buffer;
use super::dashu;
use crate::num::kernel;
use crate::num::owned::with_scratch;

/// `dashu-int` multiplies once both factors have this many limbs.
pub(super) const MULTIPLY_LIMBS: usize = 256;
/// It divides once both the divisor and the quotient have this many.
pub(super) const DIVIDE_LIMBS: usize = 128;
/// It takes the root of a radicand of this many.
pub(super) const ROOT_LIMBS: usize = 16;
/// It finds a common divisor once both operands have this many.
pub(super) const GCD_LIMBS: usize = 32;
/// It converts a number of this many to and from a radix that is not a power of two.
pub(super) const RADIX_LIMBS: usize = 128;

pub fn add(out: &mut Buffer, a: &[u64], b: &[u64]) {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    out.write(long.len() + 1, |out| {
        let (low, high) = out.split_at_mut(short.len());
        kernel::assign(high, &long[short.len()..], 0);
        if kernel::add(low, long, short) {
            kernel::increment(high);
        }
    });
}

/// `b` is at most `a`.
pub fn subtract(out: &mut Buffer, a: &[u64], b: &[u64]) {
    out.write(a.len(), |out| {
        let (low, high) = out.split_at_mut(b.len());
        kernel::assign(high, &a[b.len()..], 0);
        if kernel::subtract(low, a, b) {
            kernel::decrement(high);
        }
    });
}

pub fn multiply(out: &mut Buffer, a: &[u64], b: &[u64]) {
    if a.len().min(b.len()) >= MULTIPLY_LIMBS {
        return dashu::multiply(out, a, b);
    }
    out.write(a.len() + b.len(), |out| {
        with_limbs(kernel::multiply_scratch(out.len()), |scratch| kernel::multiply(out, a, b, scratch));
    });
}

/// The divisor is not zero.
pub fn divide(quotient: &mut Buffer, remainder: &mut Buffer, dividend: &[u64], divisor: &[u64]) {
    if divisor.len() >= DIVIDE_LIMBS && dividend.len() >= divisor.len() + DIVIDE_LIMBS {
        return dashu::divide(quotient, remainder, dividend, divisor);
    }
    // Division by one limb works in the quotient's place, so that needs the dividend's length.
    quotient.write((dividend.len() + 1).saturating_sub(divisor.len()), |quotient| {
        with_limbs(kernel::divide_scratch(dividend.len(), divisor.len()), |scratch| {
            remainder.assign(kernel::divide(quotient, dividend, divisor, scratch));
        });
    });
}

pub fn square_root(root: &mut Buffer, remainder: &mut Buffer, radicand: &[u64]) {
    if radicand.len() >= ROOT_LIMBS {
        return dashu::square_root(root, remainder, radicand);
    }
    square_root_without_allocating(root, remainder, radicand);
}

pub fn square_root_without_allocating(root: &mut Buffer, remainder: &mut Buffer, radicand: &[u64]) {
    root.write(kernel::root_len(radicand.len()), |root| {
        with_limbs(kernel::square_root_scratch(radicand.len()), |scratch| {
            remainder.assign(kernel::square_root(root, radicand, scratch));
        });
    });
}

pub(super) fn gcd(out: &mut Buffer, a: &[u64], b: &[u64]) {
    if a.len().min(b.len()) >= GCD_LIMBS {
        return dashu::gcd(out, a, b);
    }
    with_limbs(kernel::gcd_scratch(a.len().max(b.len())), |scratch| out.assign(kernel::gcd(a, b, scratch)));
}

/// Appends the digits in lower case.
pub(super) fn write_digits(out: &mut Vec<u8>, limbs: &[u64], radix: u32) {
    if limbs.len() >= RADIX_LIMBS && !radix.is_power_of_two() {
        return dashu::write_digits(out, limbs, radix);
    }
    let (start, length) = (out.len(), limbs.len().max(1));
    with_limbs(length + kernel::emit_digits_scratch(length), |scratch| {
        let (copy, scratch) = scratch.split_at_mut(length);
        kernel::assign(copy, limbs, 0);
        kernel::emit_digits(copy, radix, scratch, |digit| out.push(digit));
    });
    out[start..].reverse();
}

/// The digits are valid.
pub(super) fn read_digits(out: &mut Buffer, digits: &[u8], radix: u32) {
    let length = digits.len().div_ceil(u64::MAX.ilog(radix.into()) as usize);
    if length >= RADIX_LIMBS && !radix.is_power_of_two() {
        return dashu::read_digits(out, digits, radix);
    }
    let fits = out.write(length, |out| digits.is_empty() || kernel::read_digits(out, digits, radix));
    debug_assert!(fits);
}

/// Lends working memory: from the stack if little will do, and otherwise this thread's.
#[inline]
fn with_limbs(length: usize, work: impl FnOnce(&mut [u64])) {
    const STACK_LIMBS: usize = 16;
    if length <= STACK_LIMBS {
        return work(&mut [0; STACK_LIMBS]);
    }
    with_scratch(|scratch| {
        let [limbs] = scratch.buffers([length]);
        work(limbs);
    });
}
