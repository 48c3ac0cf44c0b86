//! Greatest common divisors by Lehmer's method (TAOCP 4.5.2): run Euclid's algorithm on the leading 64 bits for as long
//! as they can be trusted, then apply all those steps to the whole numbers in one pass.

use std::mem::swap;

use super::{assign, bit_len, carve, compare, divide, divide_scratch, limb, significant_len, trim, window};

/// `length` is that of the longer operand.
#[inline]
pub fn gcd_scratch(length: usize) -> usize {
    (3 * length + divide_scratch(length, length)).max(1)
}

/// The trimmed greatest common divisor, in `scratch`. That of zero and zero is zero.
#[inline]
pub fn gcd<'s>(a: &[u64], b: &[u64], scratch: &'s mut [u64]) -> &'s [u64] {
    if a.len() > 1 || b.len() > 1 {
        return lehmer(a, b, scratch);
    }
    scratch[0] = limb_gcd(limb(a, 0, 0), limb(b, 0, 0));
    trim(&scratch[..1])
}

fn lehmer<'s>(a: &[u64], b: &[u64], scratch: &'s mut [u64]) -> &'s [u64] {
    let length = a.len().max(b.len());
    let [mut x, mut y, quotient, scratch] = carve(scratch, [length, length, length, divide_scratch(length, length)]);
    assign(x, a, 0);
    assign(y, b, 0);
    loop {
        if compare(x, y, 0).is_lt() {
            swap(&mut x, &mut y);
        }
        let length = significant_len(x, 0);
        (x, y) = (&mut x[..length], &mut y[..length]);
        let divisor = trim(y);
        if divisor.is_empty() {
            return x;
        }
        if length == 1 {
            x[0] = limb_gcd(x[0], y[0]);
            return x;
        }
        let low_bit = bit_len(x, 0) - 64;
        match simulate(window(x, 0, low_bit), window(y, 0, low_bit)) {
            Some((new_x, new_y)) => apply(x, y, new_x, new_y),
            None => {
                let remainder = divide(&mut quotient[..length], x, divisor, scratch);
                assign(x, remainder, 0);
            }
        }
    }
}

/// One of the pair after some of Euclid's steps: `own` times its first value, less `other` times its partner's.
#[derive(Clone, Copy)]
struct Combination {
    leading: u64,
    own: u64,
    other: u64,
}

impl Combination {
    /// One more step, unless the bits below `leading` could make its result negative. The same test keeps the
    /// cofactors under 2^32.
    fn modulo(self, partner: Self) -> Option<Self> {
        let quotient = self.leading.checked_div(partner.leading)?;
        let next = Self {
            leading: self.leading % partner.leading,
            own: self.own + quotient * partner.other,
            other: self.other + quotient * partner.own,
        };
        (next.leading >= next.own.max(next.other)).then_some(next)
    }

    fn evaluate(self, own_limb: u64, other_limb: u64, carry: &mut i64) -> u64 {
        let product = |cofactor: u64, limb: u64| i128::from(cofactor) * i128::from(limb);
        let sum = product(self.own, own_limb) - product(self.other, other_limb) + i128::from(*carry);
        *carry = (sum >> 64) as i64;
        sum as u64
    }
}

/// Euclid's steps on leading bits with `x >= y`; `None` if not even the first is sure.
fn simulate(x: u64, y: u64) -> Option<(Combination, Combination)> {
    let [x, mut y] = [x, y].map(|leading| Combination { leading, own: 1, other: 0 });
    let mut x = x.modulo(y)?;
    while let Some(next) = y.modulo(x) {
        y = next;
        let Some(next) = x.modulo(y) else { break };
        x = next;
    }
    Some((x, y))
}

fn apply(x: &mut [u64], y: &mut [u64], new_x: Combination, new_y: Combination) {
    let (mut x_carry, mut y_carry) = (0, 0);
    for (x, y) in x.iter_mut().zip(y) {
        (*x, *y) = (new_x.evaluate(*x, *y, &mut x_carry), new_y.evaluate(*y, *x, &mut y_carry));
    }
}

/// Stein's binary algorithm.
fn limb_gcd(mut a: u64, mut b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let shared_twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    while b != 0 {
        b >>= b.trailing_zeros();
        (a, b) = (a.min(b), a.abs_diff(b));
    }
    a << shared_twos
}
