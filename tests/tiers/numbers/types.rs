//! Random number types, which crowd around the limits of what the JIT does inline.

use crate::common::value::int_type;
use crate::random::{self, Random};
use apvm::num::{FixedType, FloatFormat, FloatType, NumberType, Overflow, Rounding, Specials};
use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Of up to 64 bits.
    WordInteger,
    Integer,
    WordFixed,
    Fixed,
    /// `f32` and `f64`, with no modes.
    HostFloat,
    /// Of up to 32 bits.
    NamedNarrowFloat,
    CustomNarrowFloat,
    WideFloat,
    BigInt,
    Rat,
    BigFloat,
}

use Family::*;

/// Both sides of the widths at which an `f32`, an `f64`, a word or half of one no longer holds every value.
const WORD_WIDTHS: [u32; 14] = [1, 2, 8, 16, 16, 24, 26, 27, 32, 53, 54, 63, 64, 64];

/// A type from one of the families.
pub fn any(rng: &mut Rng, families: &[Family]) -> NumberType {
    let word_width = if rng.bool() { rng.pick(&WORD_WIDTHS) } else { rng.u32(1..=64) };
    let format = match rng.pick(families) {
        HostFloat => return NumberType::Float(rng.pick(&[FloatType::F32, FloatType::F64])),
        Rat => return NumberType::Rat,
        BigFloat => return NumberType::BigFloat,
        family @ (WordInteger | Integer | WordFixed | Fixed | BigInt) => {
            let is_word = matches!(family, WordInteger | WordFixed);
            let width = if is_word { word_width } else { random::integer_type(rng).width() };
            let ty = match family {
                WordInteger | Integer => NumberType::Int(int_type(width, rng.bool())),
                BigInt => NumberType::BigInt(Rounding::TowardZero),
                _ => NumberType::Fixed(fixed(rng, width)),
            };
            return with_any_modes(rng, ty);
        }
        NamedNarrowFloat => named_format(rng, |width| width <= 32),
        CustomNarrowFloat => custom_format(rng, 32),
        WideFloat if rng.bool() => named_format(rng, |width| width > 32),
        WideFloat => custom_format(rng, 140),
    };
    let float = FloatType::new(format).with_flush_to_zero(rng.one_in(6));
    with_any_modes(rng, NumberType::Float(float))
}

/// An integer type that may stand beside these families.
pub fn integer(rng: &mut Rng, families: &[Family]) -> NumberType {
    let beside = families.iter().copied().filter(|family| matches!(family, Integer | BigInt));
    any(rng, &beside.chain([WordInteger]).collect::<Vec<_>>())
}

fn fixed(rng: &mut Rng, width: u32) -> FixedType {
    let bits = width as i32;
    let scale = match rng.u32(..12) {
        0 => rng.pick(&[0, 1, 62, 63, 64, 65, 128, -1, -64]),
        1 => rng.i32(-70..=bits + 70),
        // Where a power of two, or a product of two of them, leaves the range of an `f64`.
        2 => rng.pick(&[150, 480, 800, 1074]) * rng.pick(&[1, -1]) + rng.i32(-1..=1),
        3..6 => bits - 1,
        _ => rng.i32(0..=bits),
    };
    let plain = FixedType::new(width, scale, rng.bool()).expect("the width and the scale are valid");
    plain.with_padding(rng.one_in(3)).unwrap_or(plain)
}

fn named_format(rng: &mut Rng, accepts_width: fn(u32) -> bool) -> FloatFormat {
    let formats = FloatFormat::NAMED.map(|(_, format)| format);
    rng.pick(&formats.into_iter().filter(|format| accepts_width(format.width())).collect::<Vec<_>>())
}

fn custom_format(rng: &mut Rng, greatest_width: u32) -> FloatFormat {
    let exponent_bits = rng.pick(&[2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11]);
    let room = greatest_width - 1 - exponent_bits;
    // From a precision of 25 to one of 27, an `f64` stops being enough for roots, quotients and products.
    let fraction_bits = if rng.bool() { rng.u32(1..=room) } else { rng.pick(&[1, 23, 24, 25, 26, room]).min(room) };
    let specials =
        rng.pick(&[Specials::Ieee, Specials::Ieee, Specials::NoInf, Specials::UnsignedZero, Specials::NoNaN]);
    let format = FloatFormat::new(exponent_bits, fraction_bits, specials).expect("the widths are valid");
    let bias = match rng.u32(..8) {
        0 | 1 => format.bias() + rng.i32(-9..=9),
        2 => rng.i32(-30..=30),
        3 => rng.i32(440..=490),
        _ => format.bias(),
    };
    format.with_bias(bias).expect("the bias is valid")
}

/// Often leaves the default rounding, and often draws: each has paths of its own.
pub fn with_any_modes(rng: &mut Rng, ty: NumberType) -> NumberType {
    let (default, any) = (rounding(ty).unwrap_or(Rounding::NearestEven), rng.pick(&Rounding::ALL));
    let rounding = rng.pick(&[default, default, Rounding::Stochastic, any, any, any]);
    let overflow = rng.pick(&[Overflow::Wrap, Overflow::Wrap, Overflow::Sat, Overflow::Sat, Overflow::Trap]);
    with_modes(ty, rounding, overflow)
}

/// Sets whichever of the two the type has.
pub fn with_modes(ty: NumberType, rounding: Rounding, overflow: Overflow) -> NumberType {
    match ty {
        NumberType::Int(int) => NumberType::Int(int.with_rounding(rounding).with_overflow(overflow)),
        NumberType::Fixed(fixed) => NumberType::Fixed(fixed.with_rounding(rounding).with_overflow(overflow)),
        NumberType::Float(float) => NumberType::Float(float.with_rounding(rounding).with_overflow(overflow)),
        NumberType::BigInt(_) => NumberType::BigInt(rounding),
        NumberType::Rat | NumberType::BigFloat => ty,
    }
}

pub fn rounding(ty: NumberType) -> Option<Rounding> {
    match ty {
        NumberType::Int(int) => Some(int.rounding()),
        NumberType::Fixed(fixed) => Some(fixed.rounding()),
        NumberType::Float(float) => Some(float.rounding()),
        NumberType::BigInt(rounding) => Some(rounding),
        NumberType::Rat | NumberType::BigFloat => None,
    }
}

pub fn width(ty: NumberType) -> Option<u32> {
    match ty {
        NumberType::Int(int) => Some(int.width()),
        NumberType::Fixed(fixed) => Some(fixed.width()),
        NumberType::Float(float) => Some(float.format().width()),
        NumberType::BigInt(_) | NumberType::Rat | NumberType::BigFloat => None,
    }
}

pub fn is_big(ty: NumberType) -> bool {
    width(ty).is_none()
}
