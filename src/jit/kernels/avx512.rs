//! The sums of products that filters spend their time in. Each widens as it multiplies, and masks its last loads, so
//! that a few dozen elements take a few cycles.

use super::Kernel;
use crate::runtime::Address;
use std::arch::x86_64::*;

macro_rules! kernel {
    ($element:ty, |$sum:ident, $a:ident, $b:ident| $step:expr, $total:expr) => {{
        /// # Safety
        ///
        /// Both addresses must hold that many elements, and the processor must have the feature.
        #[target_feature(enable = "avx512bw")]
        unsafe extern "C" fn dot(a: Address, b: Address, count: usize) -> i64 {
            let step = |$sum, $a, $b| $step;
            let (bytes, mut done, mut $sum) = ((count * size_of::<$element>()) as u64, 0, _mm512_setzero_si512());
            // SAFETY: the caller's promise. A masked load does not touch the bytes that it leaves out.
            unsafe {
                while done + 64 <= bytes {
                    $sum = step(
                        $sum,
                        _mm512_loadu_si512(a.plus(done).as_ptr()),
                        _mm512_loadu_si512(b.plus(done).as_ptr()),
                    );
                    done += 64;
                }
                if done < bytes {
                    let rest = |start: Address| {
                        _mm512_maskz_loadu_epi8(!(u64::MAX << (bytes - done)), start.plus(done).as_ptr())
                    };
                    $sum = step($sum, rest(a), rest(b));
                }
            }
            $total
        }
        dot
    }};
}

/// For signed elements of this size, and a sum of more than 32 bits or not.
pub fn dot(element_bytes: u32, is_sum_wide: bool) -> Option<Kernel> {
    Some(match (element_bytes, is_sum_wide) {
        _ if !is_x86_feature_detected!("avx512bw") => return None,
        (2, false) => kernel!(
            i16,
            |sum, a, b| _mm512_add_epi32(sum, _mm512_madd_epi16(a, b)),
            _mm512_reduce_add_epi32(sum).into()
        ),
        (2, true) => kernel!(
            i16,
            |sum, a, b| {
                // A pair of products can come to 2^31, but never to its opposite.
                let negated = _mm512_sub_epi32(_mm512_setzero_si512(), _mm512_madd_epi16(a, b));
                let (even, odd) =
                    (_mm512_srai_epi64(_mm512_slli_epi64(negated, 32), 32), _mm512_srai_epi64(negated, 32));
                _mm512_sub_epi64(sum, _mm512_add_epi64(even, odd))
            },
            _mm512_reduce_add_epi64(sum)
        ),
        (4, true) => kernel!(
            i32,
            |sum, a, b| {
                let odd = _mm512_mul_epi32(_mm512_srli_epi64(a, 32), _mm512_srli_epi64(b, 32));
                _mm512_add_epi64(sum, _mm512_add_epi64(_mm512_mul_epi32(a, b), odd))
            },
            _mm512_reduce_add_epi64(sum)
        ),
        _ => return None,
    })
}
