//! Loops that Rust vectorises more widely than Cranelift can, each compiled for several generations of processor.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx512;

use crate::runtime::{Address, Packing};
use std::num::Wrapping;
use std::ops::{Add, Mul};
use std::slice::from_raw_parts;

/// Two addresses and a count of the elements at each.
type Kernel = unsafe extern "C" fn(Address, Address, usize) -> i64;

/// The kernel for the sum of some elements, or of their products with others, that is right in so many low bits.
pub fn reduction(element: Packing, multiplies: bool, sum_bits: u32) -> Option<*const ()> {
    let Packing::Scalar { bytes, signed } = element else { return None };
    #[cfg(target_arch = "x86_64")]
    if let Some(kernel) = avx512::dot(bytes, sum_bits > 32).filter(|_| signed && multiplies) {
        return Some(kernel as *const ());
    }
    // Below the width of the elements, their signs make no difference.
    let kernel = match (bytes, signed, sum_bits <= 32) {
        (1, true, true) => choose::<i8, i32>(multiplies),
        (1, false, true) => choose::<u8, i32>(multiplies),
        (2, true, true) => choose::<i16, i32>(multiplies),
        (2, false, true) => choose::<u16, i32>(multiplies),
        (4, _, true) => choose::<i32, i32>(multiplies),
        (1, true, _) => choose::<i8, i64>(multiplies),
        (1, false, _) => choose::<u8, i64>(multiplies),
        (2, true, _) => choose::<i16, i64>(multiplies),
        (2, false, _) => choose::<u16, i64>(multiplies),
        (4, true, _) => choose::<i32, i64>(multiplies),
        (4, false, _) => choose::<u32, i64>(multiplies),
        _ => choose::<i64, i64>(multiplies),
    };
    Some(kernel as *const ())
}

/// An integer in which a sum is kept.
trait Lane: Copy + Default + Into<i64> {
    fn multiply_add(self, a: Self, b: Self) -> Self;
}

impl<T: Copy + Default + Into<i64>> Lane for T
where
    Wrapping<T>: Add<Output = Wrapping<T>> + Mul<Output = Wrapping<T>>,
{
    #[inline(always)]
    fn multiply_add(self, a: Self, b: Self) -> Self {
        (Wrapping(self) + Wrapping(a) * Wrapping(b)).0
    }
}

#[inline(always)]
fn sum_of<Element: Copy, Sum: Lane + From<Element> + From<u8>, const MULTIPLIES: bool>(
    a: &[Element],
    b: &[Element],
) -> Sum {
    let mut sum = Sum::default();
    for index in 0..a.len().min(b.len()) {
        sum = sum.multiply_add(a[index].into(), if MULTIPLIES { b[index].into() } else { 1.into() });
    }
    sum
}

fn choose<Element: Copy, Sum: Lane + From<Element> + From<u8>>(multiplies: bool) -> Kernel {
    if multiplies { for_this_processor::<Element, Sum, true>() } else { for_this_processor::<Element, Sum, false>() }
}

fn for_this_processor<Element: Copy, Sum: Lane + From<Element> + From<u8>, const MULTIPLIES: bool>() -> Kernel {
    macro_rules! kernel {
        ($(#[$features:meta])*) => {{
            /// # Safety
            ///
            /// Both addresses must hold that many elements, and the processor must have the features.
            $(#[$features])*
            unsafe extern "C" fn sum<Element: Copy, Sum: Lane + From<Element> + From<u8>, const MULTIPLIES: bool>(
                a: Address,
                b: Address,
                count: usize,
            ) -> i64 {
                // SAFETY: the caller's promise.
                let (a, b) = unsafe { (from_raw_parts(a.as_ptr(), count), from_raw_parts(b.as_ptr(), count)) };
                sum_of::<Element, Sum, MULTIPLIES>(a, b).into()
            }
            sum::<Element, Sum, MULTIPLIES>
        }};
    }
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
    {
        return kernel!(#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]);
    } else if is_x86_feature_detected!("avx2") {
        return kernel!(#[target_feature(enable = "avx2")]);
    }
    kernel!()
}
