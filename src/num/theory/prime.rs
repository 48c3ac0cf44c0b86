//! The Baillie-PSW test (Baillie and Wagstaff, "Lucas pseudoprimes", 1980), with the extra strong Lucas test of Grantham,
//! "Frobenius pseudoprimes" (2001).

use crate::num::BigInt;

/// The product of the primes below 100, and so a quick way to try them all.
const PRIMORIAL: u128 = (2 * 3 * 5 * 7 * 11 * 13 * 17 * 19 * 23 * 29)
    * (31 * 37 * 41 * 43 * 47 * 53 * 59)
    * (61 * 67 * 71 * 73 * 79 * 83 * 89 * 97);

impl BigInt {
    /// Whether the value passes the Baillie-PSW test, which uses no randomness. Every prime does. No other number below
    /// 2^64 does, and none above is known to. Nothing below two is prime.
    pub fn is_probably_prime(&self) -> bool {
        match self.view().to_i64() {
            Some(small @ ..10_000) => small >= 2 && (2..=small.isqrt()).all(|divisor| small % divisor != 0),
            _ => {
                !self.is_negative()
                    && self.gcd(&PRIMORIAL.into()) == Self::ONE
                    && passes_strong_fermat_test(self)
                    && passes_extra_strong_lucas_test(self)
            }
        }
    }
}

/// To base 2. With n - 1 = odd × 2^twos, a prime has 2^odd ≡ 1, or reaches -1 in fewer than `twos` squarings.
pub(super) fn passes_strong_fermat_test(n: &BigInt) -> bool {
    let minus_one = n - 1;
    let twos = minus_one.trailing_zeros();
    let first = BigInt::from(2).pow_mod(&(&minus_one >> twos), n).expect("the modulus is not zero");
    let powers = std::iter::successors(Some(first.clone()), |power| power.mul_mod(power, n).ok());
    first == BigInt::ONE || powers.take(twos as usize).any(|power| power == minus_one)
}

/// V₀ = 2, V₁ = P and Vₖ₊₁ = P Vₖ - Vₖ₋₁, for the least P from 3 up that makes P² - 4 a non-residue. With
/// n + 1 = odd × 2^twos, a prime has V(odd) ≡ ±2 and U(odd) ≡ 0, or reaches V ≡ 0 in fewer than `twos - 1` doublings.
pub(super) fn passes_extra_strong_lucas_test(n: &BigInt) -> bool {
    // A square has no non-residue by Jacobi's symbol, so the search would not end.
    if n.sqrt_rem().is_ok_and(|(_, excess)| excess.is_zero()) {
        return false;
    }
    let p = (3..).find(|p| jacobi(p * p - 4, n) != 1).expect("the range has no end");
    if jacobi(p * p - 4, n) == 0 {
        // n shares a factor with (P - 2)(P + 2), which a prime first does when it is P + 2.
        return *n == (p + 2).into();
    }
    let reduced = |value: BigInt| value.modulo(n).expect("the modulus is not zero");
    let doubled = |v: &BigInt| reduced(v * v - 2);

    let twos = (n + 1).trailing_zeros();
    let odd = (n + 1) >> twos;
    let (v, next) = (0..odd.bit_len()).rev().fold((BigInt::from(2), BigInt::from(p)), |(v, next), place| {
        let between = reduced(&v * &next - p);
        if odd.bit(place) { (between, doubled(&next)) } else { (doubled(&v), between) }
    });
    // (P² - 4) Uₖ = 2 Vₖ₊₁ - P Vₖ
    let vanishes = (v == 2.into() || v == n - 2) && reduced(next * 2 - &v * p).is_zero();
    vanishes || std::iter::successors(Some(v), |v| Some(doubled(v))).take(twos as usize - 1).any(|v| v.is_zero())
}

/// Jacobi's symbol (`top` / `bottom`), for a positive top and an odd positive bottom.
fn jacobi(top: i64, bottom: &BigInt) -> i64 {
    // The symbol repeats with a period of 4 × top.
    let mut bottom = (bottom % (4 * top)).view().to_i64().expect("a remainder is below its divisor");
    let (mut top, mut sign) = (top % bottom, 1);
    while top != 0 {
        let twos = top.trailing_zeros();
        top >>= twos;
        if (twos % 2 == 1 && matches!(bottom % 8, 3 | 5)) != (top % 4 == 3 && bottom % 4 == 3) {
            sign = -sign;
        }
        (top, bottom) = (bottom % top, top);
    }
    if bottom == 1 { sign } else { 0 }
}
