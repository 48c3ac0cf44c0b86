//! How the lanes of a vector, which are `f32`s, are decoded from a format, rounded to it and encoded in it.
//!
//! The code is plain and has no branches, so that Rust vectorises it for whichever processor it is inlined for.

use crate::jit::narrow::{encoded, fitted, largest, largest_encoding, least_exponent};
use crate::num::{FloatFormat, FloatType, Overflow, Rounding};

pub const LANES: usize = 16;
pub type Group<T = f32> = [T; LANES];

const SIGN: u32 = 1 << 31;
const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
/// With exponents this small, no product or quotient of two numbers leaves the normal range of an `f32`.
const MODERATE_EXPONENT: i32 = 60;

#[derive(Clone, Copy)]
pub enum Layout {
    Single,
    /// `bf16`.
    Brain,
    /// `f16`, which some processors convert by themselves.
    Half(Small<u16>),
    Short(Small<u16>),
    Byte(Small<u8>),
}

impl Layout {
    /// `None` unless lanes can stand for the type, with all its modes.
    pub fn of(ty: FloatType) -> Option<Self> {
        let format = ty.format();
        let is_small = format.width() <= 16
            && 2 * format.precision() + 2 <= f32::MANTISSA_DIGITS
            && least_exponent(format) >= -MODERATE_EXPONENT
            && format.max_exponent() < MODERATE_EXPONENT;
        let never_faults = ty.overflow() != Overflow::Trap && format.has_nan() && format.has_zero();
        let rounds_plainly = ty.rounding() == Rounding::NearestEven && !ty.flushes_to_zero();
        Some(match ty {
            FloatType::F32 => Self::Single,
            _ if ty == FloatType::new(FloatFormat::BF16) => Self::Brain,
            _ if ty == FloatType::new(FloatFormat::F16) => Self::Half(Small::new(ty)?),
            _ if !(is_small && never_faults && rounds_plainly) => return None,
            _ if format.width() > 8 => Self::Short(Small::new(ty)?),
            _ => Self::Byte(Small::new(ty)?),
        })
    }

    pub fn size_bytes(&self) -> u64 {
        match self {
            Self::Single => 4,
            Self::Brain | Self::Half(_) | Self::Short(_) => 2,
            Self::Byte(_) => 1,
        }
    }
}

pub trait Codec: Copy {
    type Bits: Copy;

    fn decode(self, bits: Group<Self::Bits>) -> Group;

    /// Rounds too, and gives the default NaN for any.
    fn encode(self, values: Group) -> Group<Self::Bits>;

    fn round(self, values: Group) -> Group;
}

/// As `array::map`, which is not always inlined.
#[inline(always)]
pub fn each<T: Copy, U: Copy + Default>(group: Group<T>, change: impl Fn(T) -> U) -> Group<U> {
    let mut changed = [U::default(); LANES];
    for lane in 0..LANES {
        changed[lane] = change(group[lane]);
    }
    changed
}

#[inline(always)]
fn choose<T>(condition: bool, yes: T, no: T) -> T {
    if condition { yes } else { no }
}

/// The bits of a lane, or those of the default NaN.
#[inline(always)]
fn canonical(value: f32) -> u32 {
    choose(value.is_nan(), 0x7fc0_0000, value.to_bits())
}

#[derive(Clone, Copy)]
pub struct Single;

impl Codec for Single {
    type Bits = u32;

    #[inline(always)]
    fn decode(self, bits: Group<u32>) -> Group {
        each(bits, f32::from_bits)
    }

    #[inline(always)]
    fn encode(self, values: Group) -> Group<u32> {
        each(values, canonical)
    }

    #[inline(always)]
    fn round(self, values: Group) -> Group {
        values
    }
}

/// The top half of an `f32`. Having the same exponents, it needs no care for subnormals or overflow.
#[derive(Clone, Copy)]
pub struct Brain;

impl Codec for Brain {
    type Bits = u16;

    #[inline(always)]
    fn decode(self, bits: Group<u16>) -> Group {
        each(bits, |bits| f32::from_bits(u32::from(bits) << 16))
    }

    #[inline(always)]
    fn encode(self, values: Group) -> Group<u16> {
        each(self.round(values), |value| (value.to_bits() >> 16) as u16)
    }

    #[inline(always)]
    fn round(self, values: Group) -> Group {
        each(each(values, canonical), |bits| f32::from_bits((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff_0000))
    }
}

/// Any format of a few bits, stored as a `Bits`. Magnitudes are the bits of `f32`s, and codes those of the format.
#[derive(Clone, Copy)]
pub struct Small<Bits> {
    /// How far the fraction and the sign move.
    fraction_shift: u32,
    sign_shift: u32,
    least_normal: u32,
    /// The greatest magnitude that rounds to within the range, and what a greater one and an infinity become.
    limit: f32,
    overflowed: f32,
    infinite: f32,
    /// Adding this takes the sign from a zero if the format has none.
    zero: f32,
    largest_code: u32,
    /// Out of reach if there is none.
    infinity_code: u32,
    nan_code: u32,
    bits: std::marker::PhantomData<Bits>,
}

impl<Bits> Small<Bits> {
    fn new(ty: FloatType) -> Option<Self> {
        let (format, largest_code) = (ty.format(), largest_encoding(ty.format()) as u32);
        let tie = (largest(format) + f64::from(format.max_exponent() - format.precision() as i32).exp2()) as f32;
        Some(Self {
            fraction_shift: f32::MANTISSA_DIGITS - format.precision(),
            sign_shift: 32 - format.width(),
            least_normal: ((format.min_exponent() + FloatFormat::F32.bias()) as u32) << FRACTION_BITS,
            limit: if largest_code % 2 == 0 { tie } else { tie.next_down() },
            overflowed: fitted(ty, f64::MAX) as f32,
            infinite: fitted(ty, f64::INFINITY) as f32,
            zero: fitted(ty, -0.0) as f32,
            largest_code,
            infinity_code: if format.has_infinity() { largest_code + 1 } else { u32::MAX },
            nan_code: encoded(ty, f64::NAN)? as u32,
            bits: std::marker::PhantomData,
        })
    }
}

macro_rules! small_codecs {
    ($($bits:ty),*) => {$(
        impl Codec for Small<$bits> {
            type Bits = $bits;

            #[inline(always)]
            fn decode(self, bits: Group<$bits>) -> Group {
                each(bits, #[inline(always)] |bits| self.decode_lane(bits.into()))
            }

            #[inline(always)]
            fn encode(self, values: Group) -> Group<$bits> {
                each(self.round(values), #[inline(always)] |value| self.encode_lane(value) as $bits)
            }

            #[inline(always)]
            fn round(self, values: Group) -> Group {
                each(values, #[inline(always)] |value| self.round_lane(value))
            }
        }
    )*};
}
small_codecs!(u8, u16);

impl<Bits> Small<Bits> {
    /// The inverse of [`Self::encode_lane`].
    #[inline(always)]
    fn decode_lane(self, code: u32) -> f32 {
        let size_code = code & (!SIGN >> self.sign_shift);
        let raised = f32::from_bits((size_code << self.fraction_shift) + self.least_normal);
        let (half, one) = (raised * 0.5, f32::from_bits(self.least_normal));
        let size = raised - choose(half > one, half, one);
        let special = choose(size_code == self.infinity_code, f32::INFINITY, f32::NAN);
        let size = choose((size_code > self.largest_code) | (code == self.nan_code), special, size);
        f32::from_bits(size.to_bits() | (code << self.sign_shift & SIGN))
    }

    /// Doubling a normal number, and giving a subnormal one a leading bit, puts the two on one scale.
    #[inline(always)]
    fn encode_lane(self, value: f32) -> u32 {
        let (size, one) = (value.abs(), f32::from_bits(self.least_normal));
        let raised = size + choose(size > one, size, one);
        let size_code =
            (raised.to_bits().wrapping_sub(self.least_normal) >> self.fraction_shift).min(self.infinity_code);
        choose(value.is_nan(), self.nan_code, size_code | (value.to_bits() & SIGN) >> self.sign_shift)
    }

    /// Adding a number whose last place is the format's makes the machine round there.
    #[inline(always)]
    fn round_lane(self, value: f32) -> f32 {
        let (size, binade) = (value.abs(), (value.to_bits() & f32::INFINITY.to_bits()).max(self.least_normal));
        let magic = f32::from_bits(binade + (self.fraction_shift << FRACTION_BITS));
        let beyond = choose(size == f32::INFINITY, self.infinite, self.overflowed);
        choose(size > self.limit, beyond, (size + magic) - magic).copysign(value) + self.zero
    }
}
