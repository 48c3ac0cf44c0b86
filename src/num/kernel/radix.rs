//! Digits in any radix from 2 to 36, as ASCII. They are handled in *chunks*, as many at a time as fit a limb. In a
//! radix that is a power of two a chunk is a bit field, and conversion takes linear time.

use super::{
    LimbDivisor, assign, bit_len, carve, copy_bits, divide, divide_scratch, scale, significant_len, trim, window,
};

/// A long number is cut into groups of this many chunks first. Long division by a group's radix keeps the multiplier
/// busy, where division by one limb waits on each remainder in turn.
pub(super) const GROUP_CHUNKS: usize = 32;

#[inline]
pub fn emit_digits_scratch(length: usize) -> usize {
    if length <= 2 * GROUP_CHUNKS { 0 } else { GROUP_CHUNKS + length + divide_scratch(length, GROUP_CHUNKS) }
}

/// Gives `emit` the digits in lower case, the *least* significant first, and leaves nothing of use in `limbs`.
pub fn emit_digits(limbs: &mut [u64], radix: u32, scratch: &mut [u64], mut emit: impl FnMut(u8)) {
    let mut emit = |digit: u64| emit(b"0123456789abcdefghijklmnopqrstuvwxyz"[digit as usize]);
    let radix = u64::from(radix);
    if radix.is_power_of_two() {
        let low_bits = (0..bit_len(limbs, 0).max(1)).step_by(radix.ilog2() as usize);
        return low_bits.for_each(|low_bit| emit(window(limbs, 0, low_bit) & (radix - 1)));
    }

    let mut emit_chunk = |mut chunk: u64, at_least: u32| {
        let mut count = 0;
        while count < at_least || chunk != 0 {
            // Division by a constant is a multiplication, and nearly all text is decimal.
            let rest = if radix == 10 { chunk / 10 } else { chunk / radix };
            emit(chunk - rest * radix);
            (chunk, count) = (rest, count + 1);
        }
    };
    let mut length = significant_len(limbs, 0);
    if length > 1 {
        let chunk_digits = u64::MAX.ilog(radix);
        let chunk_radix = radix.pow(chunk_digits);
        let chunk_divisor = LimbDivisor::new(chunk_radix);
        if length > 2 * GROUP_CHUNKS {
            let [group_radix, quotient, scratch] =
                carve(scratch, [GROUP_CHUNKS, length, divide_scratch(length, GROUP_CHUNKS)]);
            assign(group_radix, &[1], 0);
            (0..GROUP_CHUNKS).for_each(|_| _ = scale(group_radix, chunk_radix, 0));
            while length > GROUP_CHUNKS {
                let group = divide(&mut quotient[..length], &limbs[..length], trim(group_radix), scratch);
                (0..GROUP_CHUNKS).for_each(|_| emit_chunk(chunk_divisor.divide_in_place(group), chunk_digits));
                limbs[..length].copy_from_slice(&quotient[..length]);
                length = significant_len(&limbs[..length], 0);
            }
        }
        while length > 1 {
            emit_chunk(chunk_divisor.divide_in_place(&mut limbs[..length]), chunk_digits);
            length = significant_len(&limbs[..length], 0);
        }
    }
    emit_chunk(limbs[0], 1);
}

/// Reads valid digits, the most significant first. Returns false, with `out` spoiled, if the number does not fit.
pub fn read_digits(out: &mut [u64], digits: &[u8], radix: u32) -> bool {
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    let capacity_bits = out.len() as u64 * 64;
    if digits.len().saturating_sub(1) as u64 * u64::from(radix.ilog2()) >= capacity_bits {
        return false;
    }

    let chunk_digits = u64::MAX.ilog(radix.into());
    let chunk_radix = u64::from(radix).pow(chunk_digits);
    let mut chunks = digits.rchunks(chunk_digits as usize).map(|chunk| {
        let values = chunk.iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        values.fold(0, |sum, value| sum * u64::from(radix) + u64::from(value))
    });
    out.fill(0);
    if radix.is_power_of_two() {
        return chunks.zip((0..).step_by(chunk_radix.ilog2() as usize)).all(|(chunk, low_bit)| {
            let bits = bit_len(&[chunk], 0);
            let fits = u64::from(low_bit + bits) <= capacity_bits;
            if fits {
                copy_bits(out, low_bit, &[chunk], 0, 0, bits);
            }
            fits
        });
    }

    let mut length = 0;
    while let Some(chunk) = chunks.next_back() {
        let carry = scale(&mut out[..length], chunk_radix, chunk);
        if carry != 0 {
            let Some(above) = out.get_mut(length) else { return false };
            *above = carry;
            length += 1;
        }
    }
    true
}
