//! The sums of products that filters spend their time in. Each widens as it multiplies, and masks its last loads, so
//! that a few dozen elements take a few cycles.

use super::Kernel;
use crate::runtime::Address;
use std::arch::x86_64::*;

macro_rules! kernel {
    ($element:ty, $add:ident, $total:expr, |$a:ident, $b:ident| $terms:expr) => {{
        /// # Safety
        ///
        /// Both addresses must hold that many elements, and the processor must have the feature.
        #[target_feature(enable = "avx512bw")]
        unsafe extern "C" fn dot(mut a: Address, mut b: Address, count: usize) -> i64 {
            let terms = |$a, $b| $terms;
            let (mut bytes, mut sum) = (count * size_of::<$element>(), _mm512_setzero_si512());
            // SAFETY: the caller's promise. A masked load does not touch the bytes that it leaves out.
            unsafe {
                while bytes >= 256 {
                    let at =
                        |at| terms(_mm512_loadu_si512(a.plus(at).as_ptr()), _mm512_loadu_si512(b.plus(at).as_ptr()));
                    sum = $add(sum, $add($add(at(0), at(64)), $add(at(128), at(192))));
                    (a, b, bytes) = (a.plus(256), b.plus(256), bytes - 256);
                }
                while bytes > 0 {
                    let load =
                        |start: Address| _mm512_maskz_loadu_epi8(!u64::MAX.unbounded_shl(bytes as u32), start.as_ptr());
                    sum = $add(sum, terms(load(a), load(b)));
                    (a, b, bytes) = (a.plus(64), b.plus(64), bytes.saturating_sub(64));
                }
            }
            $total(sum).into()
        }
        dot
    }};
}

/// For signed elements of this size, and a sum of more than 32 bits or not.
pub fn dot(element_bytes: u32, is_sum_wide: bool) -> Option<Kernel> {
    Some(match (element_bytes, is_sum_wide) {
        (2, false) => kernel!(i16, _mm512_add_epi32, _mm512_reduce_add_epi32, |a, b| _mm512_madd_epi16(a, b)),
        (2, true) => {
            kernel!(i16, _mm512_add_epi64, |negated| _mm512_reduce_add_epi64(negated).wrapping_neg(), |a, b| {
                // A pair of products can come to 2^31, but never to its opposite.
                let negated = _mm512_sub_epi32(_mm512_setzero_si512(), _mm512_madd_epi16(a, b));
                _mm512_add_epi64(_mm512_srai_epi64(_mm512_slli_epi64(negated, 32), 32), _mm512_srai_epi64(negated, 32))
            })
        }
        (4, true) => kernel!(i32, _mm512_add_epi64, _mm512_reduce_add_epi64, |a, b| {
            let odd = _mm512_mul_epi32(_mm512_srli_epi64(a, 32), _mm512_srli_epi64(b, 32));
            _mm512_add_epi64(_mm512_mul_epi32(a, b), odd)
        }),
        _ => return None,
    })
}
