//! `f16` lanes on x86-64, which has instructions to convert them.

#![allow(unsafe_code)]

use super::codec::{Codec, Group, Single, each};
use std::arch::x86_64::*;
use std::mem::transmute;

#[derive(Clone, Copy)]
pub struct Half<const VECTOR_BITS: u32>(());

impl<const VECTOR_BITS: u32> Half<VECTOR_BITS> {
    /// # Safety
    ///
    /// The processor must have AVX-512 for 512 bits, and otherwise F16C.
    pub unsafe fn new() -> Self {
        Self(())
    }

    #[inline(always)]
    fn shorten(self, values: Group) -> Group<u16> {
        const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;
        // SAFETY: `new` was promised the instructions, and a vector is as plain as an array.
        unsafe {
            if VECTOR_BITS == 512 {
                return transmute::<__m256i, Group<u16>>(_mm512_cvtps_ph::<NEAREST>(transmute::<Group, __m512>(
                    values,
                )));
            }
            let [low, high] = transmute::<Group, [__m256; 2]>(values);
            transmute::<[__m128i; 2], Group<u16>>([_mm256_cvtps_ph::<NEAREST>(low), _mm256_cvtps_ph::<NEAREST>(high)])
        }
    }
}

impl<const VECTOR_BITS: u32> Codec for Half<VECTOR_BITS> {
    type Bits = u16;

    #[inline(always)]
    fn decode(self, bits: Group<u16>) -> Group {
        // SAFETY: as in `shorten`.
        unsafe {
            if VECTOR_BITS == 512 {
                return transmute::<__m512, Group>(_mm512_cvtph_ps(transmute::<Group<u16>, __m256i>(bits)));
            }
            let [low, high] = transmute::<Group<u16>, [__m128i; 2]>(bits);
            transmute::<[__m256; 2], Group>([_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)])
        }
    }

    #[inline(always)]
    fn encode(self, values: Group) -> Group<u16> {
        self.shorten(each(Single.encode(values), f32::from_bits))
    }

    #[inline(always)]
    fn round(self, values: Group) -> Group {
        self.decode(self.shorten(values))
    }
}
