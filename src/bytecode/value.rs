//! The values of constants, which take room by what they are and not by how wide their type is.

use super::Type;
use crate::num::*;
use serde::{Deserialize, Serialize};

/// The order of the variants is part of the binary format: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// The zero value of any type.
    Zero,
    True,
    /// An integer, the raw integer of a fixed-point number, or the encoding of a float, in two's complement limbs.
    Int(Vec<u64>),
    String(Vec<u8>),
    /// A `bigint` or a `rat`, in lowest terms. As a `bigfloat` it is rounded to the default precision.
    Ratio {
        negative: bool,
        numerator: Vec<u64>,
        denominator: Vec<u64>,
    },
}

impl Value {
    /// The integer type whose values are the bits of a number that has a width.
    pub fn holder(ty: NumberType) -> Option<IntType> {
        match ty {
            NumberType::Int(int) => Some(int),
            NumberType::Fixed(fixed) => Some(fixed.raw()),
            NumberType::Float(float) => IntType::new(float.format().width(), false),
            NumberType::BigInt(_) | NumberType::Rat | NumberType::BigFloat => None,
        }
    }

    pub fn from_int(int: IntRef) -> Self {
        if int.is_zero() {
            return Self::Zero;
        }
        let fill = if int.is_negative() { u64::MAX } else { 0 };
        let significant = int.limbs.iter().rposition(|&limb| limb != fill).map_or(0, |top| top + 1);
        let mut limbs = int.limbs[..significant].to_vec();
        if limbs.last().is_none_or(|&top| (top ^ fill) >> 63 == 1) {
            limbs.push(fill);
        }
        Self::Int(limbs)
    }

    /// The number that `compute` writes.
    pub fn compute(
        ty: NumberType,
        compute: impl FnOnce(NumberMut) -> Result<(), NumberError>,
    ) -> Result<Self, NumberError> {
        let (mut limbs, mut integer, mut ratio) = (Self::Zero.limbs(ty), BigInt::default(), BigRat::default());
        compute(match ty {
            NumberType::Int(int) => NumberMut::Int(&mut limbs, int),
            NumberType::Fixed(fixed) => NumberMut::Fixed(&mut limbs, fixed),
            NumberType::Float(float) => NumberMut::Float(&mut limbs, float),
            NumberType::BigInt(rounding) => NumberMut::BigInt(&mut integer, rounding),
            NumberType::Rat | NumberType::BigFloat => NumberMut::Rat(&mut ratio),
        })?;
        if let Some(holder) = Self::holder(ty) {
            return Ok(Self::from_int(IntRef { limbs: &limbs, signed: holder.is_signed() }));
        }
        let BigRatRef { numerator: BigIntRef { negative, magnitude }, denominator } = match ty {
            NumberType::BigInt(_) => BigRatRef { numerator: integer.view(), denominator: &[1] },
            _ => ratio.view(),
        };
        let ratio = Self::Ratio { negative, numerator: magnitude.into(), denominator: denominator.into() };
        Ok(if magnitude.is_empty() { Self::Zero } else { ratio })
    }

    /// All the limbs of a number whose type has a width.
    pub fn limbs(&self, ty: NumberType) -> Vec<u64> {
        let count = Type::Number(ty).width_bits().unwrap_or(0).div_ceil(64) as usize;
        let limbs = if let Self::Int(limbs) = self { &limbs[..] } else { &[0] };
        let fill = (limbs[limbs.len() - 1] as i64 >> 63) as u64;
        (0..count).map(|at| limbs.get(at).copied().unwrap_or(fill)).collect()
    }

    /// The value of a number whose type has no width.
    pub fn ratio(&self) -> BigRatRef<'_> {
        let (negative, magnitude, denominator): (_, &[u64], &[u64]) = match self {
            Self::Ratio { negative, numerator, denominator } => (*negative, numerator, denominator),
            _ => (false, &[], &[1]),
        };
        BigRatRef { numerator: BigIntRef { negative, magnitude }, denominator }
    }

    /// The limbs of a big number, which its register does not hold.
    pub fn big_bytes(&self) -> u64 {
        if let Self::Ratio { numerator, denominator, .. } = self {
            (numerator.len() + denominator.len()) as u64 * 8
        } else {
            0
        }
    }

    /// Whether a constant of the type can have this value.
    pub fn fits(&self, ty: &Type) -> bool {
        match (self, ty, ty.as_number().and_then(Self::holder)) {
            (Self::Zero, ..) | (Self::True, Type::Bool, _) | (Self::String(_), Type::String, _) => true,
            (Self::Int(limbs), _, Some(int)) => {
                let Some(&top) = limbs.last() else { return false };
                let (negative, fill) = (top >> 63 == 1, (top as i64 >> 63) as u64);
                let top_limb = limbs.iter().rposition(|&limb| limb != fill);
                let bits_below_sign =
                    top_limb.map_or(0, |at| at as u64 * 64 + u64::from((limbs[at] ^ fill).ilog2()) + 1);
                (int.is_signed() || !negative) && bits_below_sign + u64::from(int.is_signed()) <= int.width().into()
            }
            (Self::Ratio { numerator, denominator, .. }, &Type::Number(number), None) => {
                let is_valid = |limbs: &[u64]| {
                    limbs.last().is_some_and(|&top| top != 0) && limbs.len() as u64 * 64 <= MAX_BIG_BITS
                };
                let (over, under) = self.ratio().parts();
                let mut lowest = BigRat::default();
                is_valid(numerator)
                    && is_valid(denominator)
                    && (denominator == &[1] || !matches!(number, NumberType::BigInt(_)))
                    && lowest.set_ratio(over, under).is_ok_and(|()| lowest.view().denominator == denominator)
            }
            _ => false,
        }
    }
}
