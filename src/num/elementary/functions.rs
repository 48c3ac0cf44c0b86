//! The functions, on balls. Each halves its argument until a series converges quickly, and then undoes the halving by
//! an identity. All work with the distance from the value at zero, so that a small result keeps its relative accuracy.

use super::constants;
use super::series::power_series;
use crate::num::enclosure::Ball;

/// The argument of a series is first brought below 2^-this. A halving costs a product, and `n` terms cost 2√n of them,
/// so the two balance near the cube root of the precision.
fn reduction_bits(bits: u64) -> i64 {
    2 << (bits.ilog2() / 3)
}

/// The argument made small, and the number of halvings that took.
fn halved(x: Ball, bits: u64) -> (Ball, i64) {
    let halvings = (x.top() + reduction_bits(bits)).max(0);
    (x.scaled(-halvings), halvings)
}

/// e^|x| - 1
fn growth(x: Ball, bits: u64) -> Ball {
    let negative = x.middle.is_negative();
    let (x, halvings) = halved(x.negated_if(negative), bits);
    let small = x.times(&power_series(&x, bits, |term| (1, term + 1)), bits);
    (0..halvings).fold(small, |growth, _| growth.times(&growth.plus(&Ball::exact(2), bits), bits))
}

pub fn exp(x: Ball, bits: u64) -> Option<Ball> {
    let (one, negative) = (Ball::exact(1), x.middle.is_negative());
    let power = growth(x, bits).plus(&one, bits);
    if negative { one.over(&power, bits) } else { Some(power) }
}

pub fn tanh(x: Ball, bits: u64) -> Option<Ball> {
    let negative = x.middle.is_negative();
    let growth = growth(x.scaled(1), bits);
    Some(growth.over(&growth.plus(&Ball::exact(2), bits), bits)?.negated_if(negative))
}

pub fn sine_and_cosine(x: &Ball, bits: u64) -> Option<(Ball, Ball)> {
    let (rest, quadrant) = without_right_angles(x, bits)?;
    if rest.contains_zero() {
        return None;
    }
    let negative = rest.middle.is_negative();

    // With v = 1 - cos x, sin² x is v (2 - v), and doubling x makes v twice that.
    let subtracted_from = |whole: u32, versine: &Ball| versine.clone().negated_if(true).plus(&Ball::exact(whole), bits);
    let sine_squared = |versine: &Ball| versine.times(&subtracted_from(2, versine), bits);
    let (x, halvings) = halved(rest, bits);
    let square = x.times(&x, bits);
    let series = power_series(&square.clone().negated_if(true), bits, |term| (1, (2 * term + 1) * (2 * term + 2)));
    let versine =
        (0..halvings).fold(square.times(&series, bits).scaled(-1), |versine, _| sine_squared(&versine).scaled(1));

    let (sine, cosine) = (sine_squared(&versine).square_root(bits)?.negated_if(negative), subtracted_from(1, &versine));
    let (sine, cosine) = if quadrant & 1 == 1 { (cosine, sine.negated_if(true)) } else { (sine, cosine) };
    Some((sine.negated_if(quadrant >= 2), cosine.negated_if(quadrant >= 2)))
}

/// What is left of an angle after the nearest whole number of right angles, and that number modulo four.
fn without_right_angles(x: &Ball, bits: u64) -> Option<(Ball, u8)> {
    let Ok(whole_bits @ 1..) = u64::try_from(x.top()) else { return Some((x.clone(), 0)) };
    let right_angle = constants::pi(bits + whole_bits)?.scaled(-1);
    let count = (x.over(&right_angle, whole_bits + 8)?.in_units(-1).middle + 1) >> 1;
    let quadrant = u8::from(count.bit(0)) + 2 * u8::from(count.bit(1));
    let removed = right_angle.times(&Ball::exact(-count), bits + whole_bits);
    Some((x.plus(&removed, bits + whole_bits).shortened(bits), quadrant))
}

pub fn log(x: Ball, bits: u64) -> Option<Ball> {
    // x = 2^twos × m with m from 2/3 to 4/3, so that the two logarithms never cancel. log m = 2 atanh((m - 1) / (m + 1))
    let twos = x.times(&Ball::exact(3), bits).top() - 2;
    let m = x.scaled(-twos);
    let tangent = m.plus(&Ball::exact(-1), bits).over(&m.plus(&Ball::exact(1), bits), bits)?;
    let near_one = inverse_tangent(tangent, Geometry::Hyperbolic, bits)?.scaled(1);
    if twos == 0 {
        return Some(near_one);
    }
    Some(near_one.plus(&constants::log_of_two(bits)?.times(&Ball::exact(twos), bits), bits))
}

pub fn atan(x: Ball, bits: u64) -> Option<Ball> {
    inverse_tangent(x, Geometry::Circular, bits)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Geometry {
    Circular,
    Hyperbolic,
}

/// `atan` or `atanh`, which differ only in the sign of x².
fn inverse_tangent(mut x: Ball, geometry: Geometry, bits: u64) -> Option<Ball> {
    let one = Ball::exact(1);
    let mut halvings = 0;
    // A halving here takes a root and a quotient, so fewer of them pay.
    while !x.is_zero() && x.top() > -reduction_bits(bits) / 4 {
        let secant =
            x.times(&x, bits).negated_if(geometry == Geometry::Hyperbolic).plus(&one, bits).square_root(bits)?;
        x = x.over(&secant.plus(&one, bits), bits)?;
        halvings += 1;
    }
    if x.is_zero() {
        return Some(x);
    }
    let square = x.times(&x, bits).negated_if(geometry == Geometry::Circular);
    Some(x.times(&power_series(&square, bits, |term| (2 * term - 1, 2 * term + 1)), bits).scaled(halvings))
}
