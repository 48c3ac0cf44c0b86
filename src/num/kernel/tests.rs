//! The kernel at lengths that the bit-by-bit model cannot reach, against plain twins and defining identities.

use fastrand::Rng;

use super::*;
use crate::num::model::edgy_limbs;

/// Exactly as much as was asked for, and full of rubbish.
fn buffer(length: usize) -> Vec<u64> {
    vec![0xdead_beef_0bad_cafe; length]
}

fn random(rng: &mut Rng, most: usize) -> Vec<u64> {
    let length = rng.usize(1..=most);
    edgy_limbs(rng, length)
}

/// The trimmed `a * b + c`, one limb product at a time.
fn plain_multiply_add(a: &[u64], b: &[u64], c: &[u64]) -> Vec<u64> {
    let mut total = c.to_vec();
    total.resize(c.len().max(a.len() + b.len()) + 1, 0);
    for (row, &a) in a.iter().enumerate() {
        let mut carry = 0;
        for (column, total) in total[row..].iter_mut().enumerate() {
            (carry, *total) = split(u128::from(a) * u128::from(limb(b, column, 0)) + join(0, *total) + join(0, carry));
        }
    }
    trim(&total).to_vec()
}

#[test]
fn sums_and_differences() {
    let mut rng = Rng::with_seed(1);
    for length in (0..4000).map(|case| case % 50) {
        let (a, b) = (edgy_limbs(&mut rng, length), edgy_limbs(&mut rng, length));
        let (mut sum, mut difference, mut total) = (buffer(length), buffer(length), a.clone());
        let carry = add(&mut sum, &a, &b);
        assert_eq!(trim(&[&sum[..], &[carry.into()]].concat()), plain_multiply_add(&a, &[1], &b));
        assert_eq!((subtract(&mut difference, &sum, &b), &difference), (carry, &a));
        assert_eq!((add_assign(&mut total, &b), &total), (carry, &sum));
        assert_eq!((subtract_assign(&mut total, &b), &total), (carry, &a));
    }
}

#[test]
fn products_around_the_thresholds() {
    let mut rng = Rng::with_seed(2);
    let lengths = || {
        (1..=SHORT_PRODUCT_LIMBS + 1)
            .chain([1, 2, 4, 7].into_iter().flat_map(|k| k * KARATSUBA_LIMBS - 1..k * KARATSUBA_LIMBS + 2))
    };
    for (a_len, b_len) in lengths().flat_map(|a_len| lengths().map(move |b_len| (a_len, b_len))) {
        let (a, b, whole) = (edgy_limbs(&mut rng, a_len), edgy_limbs(&mut rng, b_len), a_len + b_len);
        let exact = plain_multiply_add(&a, &b, &[]);
        for length in [a_len, b_len, whole - 1, whole, whole + 2, rng.usize(1..whole)] {
            let mut out = buffer(length);
            multiply(&mut out, &a, &b, &mut buffer(multiply_scratch(length)));
            assert_eq!(trim(&out), trim(truncate(&exact, length)), "{length} limbs of {a:x?} * {b:x?}");
        }
        let mut out = buffer(a_len.min(b_len).min(SHORT_PRODUCT_LIMBS));
        multiply_short(&mut out, &a, &b);
        assert_eq!(trim(&out), trim(truncate(&exact, out.len())), "{a:x?} * {b:x?}");
    }
}

fn quotient_and_remainder(a: &[u64], b: &[u64]) -> (Vec<u64>, Vec<u64>) {
    let (mut quotient, mut scratch) = (buffer(a.len()), buffer(divide_scratch(a.len(), b.len())));
    let remainder = divide(&mut quotient, a, b, &mut scratch);
    (quotient, trim(remainder).to_vec())
}

#[test]
fn quotients_multiply_back() {
    let mut rng = Rng::with_seed(3);
    for case in 0..100_000 {
        let most = if case % 50 == 0 { 40 } else { 4 };
        let (a, b) = (random(&mut rng, 2 * most), random(&mut rng, most));
        if !is_zero(&b) {
            let (quotient, remainder) = quotient_and_remainder(&a, trim(&b));
            assert!(compare(&remainder, &b, 0).is_lt(), "{a:x?} / {b:x?}");
            assert_eq!(plain_multiply_add(&quotient, &b, &remainder), trim(&a), "{a:x?} / {b:x?}");
        }
    }
}

#[test]
fn gcd_agrees_with_euclid() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..2000 {
        let common = random(&mut rng, 3);
        let [a, b] = [(); 2].map(|()| plain_multiply_add(&random(&mut rng, 8), &common, &[]));
        let (mut x, mut y) = (a.clone(), b.clone());
        while !y.is_empty() {
            (y, x) = (quotient_and_remainder(&x, &y).1, y);
        }
        assert_eq!(gcd(&a, &b, &mut buffer(gcd_scratch(a.len().max(b.len())))), x, "{a:x?} {b:x?}");
    }
}

#[test]
fn roots_at_both_ends_of_their_interval() {
    let mut rng = Rng::with_seed(5);
    for case in 0..3000 {
        let expected = random(&mut rng, if case % 100 == 0 { 3 * KARATSUBA_LIMBS } else { 9 });
        for multiple in 0..=2 {
            let rest = plain_multiply_add(&expected, &[multiple], &[]);
            let radicand = plain_multiply_add(&expected, &expected, &rest);
            let (mut root, mut scratch) =
                (buffer(root_len(radicand.len())), buffer(square_root_scratch(radicand.len())));
            assert_eq!(trim(square_root(&mut root, &radicand, &mut scratch)), rest, "{radicand:x?}");
            assert_eq!(trim(&root), trim(&expected), "{radicand:x?}");
        }
    }
}

#[test]
fn digits_read_back_around_the_threshold() {
    let mut rng = Rng::with_seed(6);
    for (radix, length) in (2..=36).flat_map(|radix| [0, 1, 2, 50].map(|extra| (radix, 2 * GROUP_CHUNKS + extra - 1))) {
        // A power of the radix has whole groups of zeros.
        let mut power = vec![0; length];
        assert!(read_digits(&mut power, format!("1{:0>1$}", 0, length * 12).as_bytes(), radix));
        for number in [edgy_limbs(&mut rng, length), power] {
            let (mut digits, mut read) = (Vec::new(), buffer(length));
            emit_digits(&mut number.clone(), radix, &mut buffer(emit_digits_scratch(length)), |digit| {
                digits.push(digit)
            });
            digits.reverse();
            assert!(digits[0] != b'0' && read_digits(&mut read, &digits, radix), "{number:x?} in base {radix}");
            assert_eq!(read, number, "base {radix}");
        }
    }
}
