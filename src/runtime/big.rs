//! How `bigint`, `rat` and `bigfloat` values lie in registers and memory.
//!
//! The first word is the address of the limbs, which are an ordinary heap object that never changes. It is nil
//! whenever the other words can hold the whole value, so all-zero words are the number 0.
//!
//! | | Without limbs | With them |
//! |---|---|---|
//! | `bigint` | An `i64` | Their count, negated for a negative number |
//! | `rat` | An `i64`, and the denominator less one | The signed count of the numerator's, and the count of the denominator's after them |
//! | `bigfloat` | The significand, the exponent, the attributes | Their count, the exponent, the attributes |

#![allow(unsafe_code)]

use super::Address;
use crate::num::{BigFloatRef, BigIntRef, BigRatRef, NumberRef, NumberType, Rounding};
use std::cmp::Ordering;
use std::slice;

/// A big number taken apart for storing.
pub struct Encoded<'a> {
    /// The first is nil, and must be made the address of the limbs if there are any.
    pub words: [u64; 4],
    /// To be stored end to end.
    pub limbs: [&'a [u64]; 2],
}

fn signed_count(int: BigIntRef) -> u64 {
    let count = int.magnitude.len() as u64;
    if int.negative { count.wrapping_neg() } else { count }
}

/// Stored relative to the default, which the zero value must have.
fn mode_number(rounding: Rounding) -> u64 {
    rounding as u64 ^ Rounding::NearestEven as u64
}

pub fn encode(number: NumberRef<'_>) -> Encoded<'_> {
    let (words, limbs): (_, [&[u64]; 2]) = match number {
        NumberRef::BigInt(int) => match int.to_i64() {
            Some(small) => ([0, small as u64, 0, 0], [&[]; 2]),
            None => ([0, signed_count(int), 0, 0], [int.magnitude, &[]]),
        },
        NumberRef::Rat(BigRatRef { numerator, denominator }) => match (numerator.to_i64(), denominator) {
            (Some(small), &[denominator]) => ([0, small as u64, denominator - 1, 0], [&[]; 2]),
            _ => ([0, signed_count(numerator), denominator.len() as u64, 0], [numerator.magnitude, denominator]),
        },
        NumberRef::BigFloat(BigFloatRef {
            negative,
            infinite,
            significand,
            exponent,
            precision,
            rounding,
            accuracy,
        }) => {
            let attributes = [mode_number(rounding) as u8, accuracy as u8, negative.into(), infinite.into()];
            let attributes = u64::from(u32::from_le_bytes(attributes)) << 32 | u64::from(precision);
            match *significand {
                [] | [_] => ([0, significand.first().copied().unwrap_or(0), exponent as u64, attributes], [&[]; 2]),
                _ => ([0, significand.len() as u64, exponent as u64, attributes], [significand, &[]]),
            }
        }
        NumberRef::Int(_) | NumberRef::Fixed(..) | NumberRef::Float(..) => unreachable!("these are their own limbs"),
    };
    Encoded { words, limbs }
}

/// Views the big number in `words`. A number without limbs borrows `spare` for them.
///
/// # Safety
///
/// The words must be a value of the type, whose limbs stay alive for `'a`.
#[inline]
pub unsafe fn decode<'a>(ty: NumberType, words: &[u64], spare: &'a mut [u64; 2]) -> NumberRef<'a> {
    let is_float = ty == NumberType::BigFloat;
    let negative = (words[1] as i64) < 0;
    let (first, second) = (
        if is_float { words[1] } else { (words[1] as i64).unsigned_abs() },
        if ty == NumberType::Rat { words[2] } else { 0 },
    );
    let (magnitude, denominator) = if words[0] == 0 {
        *spare = [first, second + 1];
        (&spare[..usize::from(first != 0)], &spare[1..])
    } else {
        // SAFETY: the caller's promise, and `encode` counted the limbs.
        unsafe { slice::from_raw_parts(Address::from_word(words[0]).as_ptr(), (first + second) as usize) }
            .split_at(first as usize)
    };
    match ty {
        NumberType::BigFloat => {
            let [mode, accuracy, negative, infinite] = ((words[3] >> 32) as u32).to_le_bytes();
            let accuracy: Ordering = (accuracy as i8).cmp(&0);
            let rounding = Rounding::ALL[usize::from(mode) ^ Rounding::NearestEven as usize];
            let (negative, infinite, exponent, precision) =
                (negative != 0, infinite != 0, words[2] as i64, words[3] as u32);
            NumberRef::BigFloat(BigFloatRef {
                negative,
                infinite,
                significand: magnitude,
                exponent,
                precision,
                rounding,
                accuracy,
            })
        }
        NumberType::Rat => NumberRef::Rat(BigRatRef { numerator: BigIntRef { negative, magnitude }, denominator }),
        _ => NumberRef::BigInt(BigIntRef { negative, magnitude }),
    }
}
