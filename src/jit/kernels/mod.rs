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

/// Whether the processor has all that the kernels for AVX-512 use.
pub fn has_avx512() -> bool {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::is_x86_feature_detected as has;
            has!("avx512bw") && has!("avx512dq") && has!("avx512vl") && has!("bmi2")
        }
        _ => { false }
    }
}

/// The kernel for the sum of some elements, or of their products with others, that is right in so many low bits.
pub fn reduction(element: Packing, multiplies: bool, sum_bits: u32, uses_avx512: bool) -> Option<*const ()> {
    let Packing::Scalar { bytes, signed } = element else { return None };
    #[cfg(target_arch = "x86_64")]
    if let Some(kernel) = avx512::dot(bytes, sum_bits > 32).filter(|_| uses_avx512 && signed && multiplies) {
        return Some(kernel as *const ());
    }
    // Below the width of the elements, their signs make no difference.
    let choose = match (bytes, signed, sum_bits <= 32) {
        (1, true, true) => choose::<i8, i32>,
        (1, false, true) => choose::<u8, i32>,
        (2, true, true) => choose::<i16, i32>,
        (2, false, true) => choose::<u16, i32>,
        (4, _, true) => choose::<i32, i32>,
        (1, true, _) => choose::<i8, i64>,
        (1, false, _) => choose::<u8, i64>,
        (2, true, _) => choose::<i16, i64>,
        (2, false, _) => choose::<u16, i64>,
        (4, true, _) => choose::<i32, i64>,
        (4, false, _) => choose::<u32, i64>,
        _ => choose::<i64, i64>,
    };
    Some(choose(multiplies, uses_avx512) as *const ())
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

fn choose<Element: Copy, Sum: Lane + From<Element> + From<u8>>(multiplies: bool, uses_avx512: bool) -> Kernel {
    if multiplies {
        for_this_processor::<Element, Sum, true>(uses_avx512)
    } else {
        for_this_processor::<Element, Sum, false>(uses_avx512)
    }
}

#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn for_this_processor<Element: Copy, Sum: Lane + From<Element> + From<u8>, const MULTIPLIES: bool>(
    uses_avx512: bool,
) -> Kernel {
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
    if uses_avx512 {
        return kernel!(#[target_feature(enable = "avx512bw,avx512dq,avx512vl")]);
    } else if is_x86_feature_detected!("avx2") {
        return kernel!(#[target_feature(enable = "avx2")]);
    }
    kernel!()
}
