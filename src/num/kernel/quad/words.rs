//! Steps on pairs of words for which x86-64 needs help from assembly.

#![allow(unsafe_code)]

use super::{join, split};

#[inline]
pub fn high_word(wide: u128) -> u64 {
    apart(split(wide).0)
}

/// `wide << count`, for a count from 1 to 63.
#[inline]
pub fn left(wide: u128, count: u32) -> u128 {
    let (high, low) = split(wide);
    join(apart(high.wrapping_shl(count)) | low.wrapping_shr(count.wrapping_neg()), low.wrapping_shl(count))
}

/// `wide >> count`, for a count from 1 to 63.
#[inline]
pub fn right(wide: u128, count: u32) -> u128 {
    let (high, low) = split(wide);
    join(high.wrapping_shr(count), apart(low.wrapping_shr(count)) | high.wrapping_shl(count.wrapping_neg()))
}

/// Hides from the compiler where a word comes from. It would else fuse shifts into an `shld`, which on AMD takes as long
/// to issue as a dozen of them, and which waits for both words.
#[inline]
pub fn apart(word: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    let word = {
        let same;
        // SAFETY: there is no instruction.
        unsafe { std::arch::asm!("/* {} */", inout(reg) word => same, options(pure, nomem, nostack, preserves_flags)) };
        same
    };
    word
}

/// At most 2^127 / x, and within a part in 2^62 of it, for every x from `word` to `word + 1`. Its top bit is set.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn reciprocal(word: u64) -> u64 {
    // Taking 2^64 from 2^127 makes up for the 1 that `word` may lack, and the floor costs less than as much again.
    let quotient;
    // SAFETY: `div` faults only if the quotient overflows, and the divisor exceeds the high word of the dividend.
    unsafe {
        std::arch::asm!(
            "div {divisor}",
            divisor = in(reg) word | (1 << 63),
            inout("rdx") u64::MAX >> 1 => _,
            inout("rax") 0u64 => quotient,
            options(pure, nomem, nostack),
        );
    }
    quotient
}

#[cfg(not(target_arch = "x86_64"))]
pub use super::estimate::portable_reciprocal as reciprocal;
