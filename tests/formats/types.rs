//! The types under test.

use crate::common::value::int_type;
use apvm::num::{FixedType, FloatFormat, FloatType, NumberType, Overflow, Rounding, Specials};
use fastrand::Rng;

/// Besides the named formats: every kind of specials, odd biases, the other modes, and fixed point.
const OTHER_SMALL_TYPES: [&str; 10] = [
    "float[2, 5]",
    "float[2, 1]",
    "float[4, 1, NoInf]",
    "float[3, 2, NoInf, UnsignedZero, Bias[-2]]",
    "float[2, 2, NoInf, NoNaN, Bias[5]]",
    "float[3, 2, Sat]",
    "float[3, 3, FlushToZero]",
    "fixed[5, 3]",
    "fixed[4, -1, Sat]",
    "ufixed[5, 6, Padded]",
];

pub const SPECIALS: [Specials; 4] = [Specials::Ieee, Specials::NoInf, Specials::UnsignedZero, Specials::NoNaN];

/// The types of up to 8 bits whose every operand is tried.
pub fn small() -> Vec<NumberType> {
    let named = FloatFormat::NAMED.into_iter().filter(|(_, format)| format.width() <= 8).map(|(name, _)| name);
    named.chain(OTHER_SMALL_TYPES).map(|name| name.parse().unwrap()).collect()
}

pub fn with_rounding(ty: NumberType, rounding: Rounding) -> NumberType {
    match ty {
        NumberType::Int(int) => NumberType::Int(int.with_rounding(rounding)),
        NumberType::Fixed(fixed) => NumberType::Fixed(fixed.with_rounding(rounding)),
        NumberType::Float(float) => NumberType::Float(float.with_rounding(rounding)),
        NumberType::BigInt(_) => NumberType::BigInt(rounding),
        NumberType::Rat | NumberType::BigFloat => ty,
    }
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    // An index of 32 bits gives every host the same sequence.
    choices[rng.u32(..choices.len() as u32) as usize].clone()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Int,
    Fixed,
    Float,
    BigInt,
    Rat,
    BigFloat,
}

impl Kind {
    pub const ALL: [Self; 6] = [Self::Int, Self::Fixed, Self::Float, Self::BigInt, Self::Rat, Self::BigFloat];

    /// Mostly floats and fixed point.
    pub fn random(rng: &mut Rng) -> Self {
        let any = pick(rng, &Self::ALL);
        pick(rng, &[Self::Float, Self::Float, Self::Fixed, any])
    }

    /// A type of this kind, with any modes.
    pub fn random_type(self, rng: &mut Rng) -> NumberType {
        let overflow = pick(rng, &[Overflow::Wrap, Overflow::Wrap, Overflow::Sat, Overflow::Trap]);
        let ty = match self {
            Self::Int => NumberType::Int(int_type(width(rng), rng.bool()).with_overflow(overflow)),
            Self::Fixed => NumberType::Fixed(fixed(rng).with_overflow(overflow)),
            Self::Float => {
                let float = FloatType::new(format(rng)).with_overflow(overflow);
                NumberType::Float(float.with_flush_to_zero(rng.u8(..5) == 0))
            }
            Self::BigInt => NumberType::BigInt(Rounding::TowardZero),
            Self::Rat => NumberType::Rat,
            Self::BigFloat => NumberType::BigFloat,
        };
        match rng.u8(..8) {
            0 | 1 => ty,
            2 => with_rounding(ty, Rounding::Stochastic),
            _ => with_rounding(ty, pick(rng, &Rounding::DETERMINISTIC)),
        }
    }
}

/// Often beside a size at which the code changes.
fn width(rng: &mut Rng) -> u32 {
    match rng.u8(..3) {
        0 => pick(rng, &[2, 8, 16, 32, 64, 128]) + rng.u32(..3) - 1,
        1 => rng.u32(1..=64),
        _ => rng.u32(1..=200),
    }
}

fn fixed(rng: &mut Rng) -> FixedType {
    let width = width(rng);
    let scale = if rng.bool() { rng.i32(0..=width as i32) } else { rng.i32(-70..=width as i32 + 70) };
    let fixed = FixedType::new(width, scale, rng.bool()).unwrap();
    fixed.with_padding(rng.u8(..3) == 0).unwrap_or(fixed)
}

fn format(rng: &mut Rng) -> FloatFormat {
    use FloatFormat as F;
    match rng.u8(..3) {
        0 => pick(rng, &F::NAMED).1,
        1 => pick(rng, &[F::F16, F::BF16, F::TF32, F::F32, F::F64, F::F80, F::F128]),
        _ => {
            let specials = pick(rng, &SPECIALS);
            let fraction_bits = if rng.bool() { rng.u32(1..=30) } else { width(rng) };
            let format = F::new(rng.u32(2..=12), fraction_bits, specials).unwrap();
            if rng.bool() { format } else { format.with_bias(format.bias() + rng.i32(-40..=40)).unwrap() }
        }
    }
}
