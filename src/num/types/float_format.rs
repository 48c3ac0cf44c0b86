//! Float formats, described at run time. A custom format with the parameters of a named one is that format.

use std::ops::RangeInclusive;

/// Which patterns of a sign, an exponent field and a fraction are not finite numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Specials {
    /// As in IEEE 754: the top exponent field holds the infinities and the NaNs.
    Ieee,
    /// There is no infinity, and all ones, of either sign, is NaN.
    NoInf,
    /// There is no infinity, and the only NaN has the bits of -0.
    UnsignedZero,
    /// Every pattern is a finite number.
    NoNaN,
}

/// How bits stand for values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Encoding {
    /// A sign, an exponent field, and a fraction under a hidden bit.
    Plain(Specials),
    /// As IEEE 754, but with the leading bit stored.
    X87,
    /// Only an exponent field, in which all ones is NaN. There is no zero.
    PowerOfTwo,
    /// The sum of two doubles, the greater in the first limb. A rounded result has 106 contiguous bits.
    Pair,
    /// As `Pair`, but sums, differences and products are sequences of steps on doubles.
    DoubleDouble,
}

/// A set of float values and their bits. A value is its encoding, zero-extended to
/// [`limb_count`](Self::limb_count) limbs.
///
/// ```
/// use apvm::num::{FloatFormat, Specials};
///
/// assert_eq!(FloatFormat::new(4, 3, Specials::NoInf), Some(FloatFormat::F8E4M3FN));
/// assert_eq!(FloatFormat::BF16.precision(), 8);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct FloatFormat {
    min_exponent: i32,
    max_exponent: i32,
    precision: u16,
    exponent_bits: u8,
    encoding: Encoding,
}

macro_rules! named_formats {
    ($($(#[$doc:meta])* $constant:ident $name:literal = $format:expr;)*) => {
        impl FloatFormat {
            $($(#[$doc])* pub const $constant: Self = $format;)*

            /// Every format that has a name.
            pub const NAMED: [(&str, Self); [$($name),*].len()] = [$(($name, Self::$constant)),*];
        }
    };
}

named_formats! {
    /// IEEE 754's binary16.
    F16 "f16" = Self::plain(5, 10, Specials::Ieee);
    /// bfloat16: the top half of an `f32`.
    BF16 "bf16" = Self::plain(8, 7, Specials::Ieee);
    /// TensorFloat-32, in 19 bits.
    TF32 "tf32" = Self::plain(8, 10, Specials::Ieee);
    /// IEEE 754's binary32.
    F32 "f32" = Self::plain(8, 23, Specials::Ieee);
    /// IEEE 754's binary64.
    F64 "f64" = Self::plain(11, 52, Specials::Ieee);
    /// The x87's extended precision.
    F80 "f80" = Self { encoding: Encoding::X87, ..Self::plain(15, 63, Specials::Ieee) };
    /// IEEE 754's binary128.
    F128 "f128" = Self::plain(15, 112, Specials::Ieee);
    /// 8 bits, up to 57,344, with infinities.
    F8E5M2 "f8e5m2" = Self::plain(5, 2, Specials::Ieee);
    /// 8 bits, up to 57,344, with no infinity and one zero.
    F8E5M2FNUZ "f8e5m2fnuz" = Self::plain(5, 2, Specials::UnsignedZero).biased(16);
    /// 8 bits, up to 240, with infinities.
    F8E4M3 "f8e4m3" = Self::plain(4, 3, Specials::Ieee);
    /// 8 bits, up to 448, with no infinity.
    F8E4M3FN "f8e4m3fn" = Self::plain(4, 3, Specials::NoInf);
    /// 8 bits, up to 240, with no infinity and one zero.
    F8E4M3FNUZ "f8e4m3fnuz" = Self::plain(4, 3, Specials::UnsignedZero).biased(8);
    /// 8 bits, up to 30, with no infinity and one zero.
    F8E4M3B11FNUZ "f8e4m3b11fnuz" = Self::plain(4, 3, Specials::UnsignedZero).biased(11);
    /// 8 bits, up to 15.5, with infinities.
    F8E3M4 "f8e3m4" = Self::plain(3, 4, Specials::Ieee);
    /// The scale of a microscaling block: a power of two from 2^-127 to 2^127, or NaN.
    F8E8M0FNU "f8e8m0fnu" =
        Self { min_exponent: -127, max_exponent: 127, precision: 1, exponent_bits: 8, encoding: Encoding::PowerOfTwo };
    /// 6 bits, up to 28, all finite.
    F6E3M2FN "f6e3m2fn" = Self::plain(3, 2, Specials::NoNaN);
    /// 6 bits, up to 7.5, all finite.
    F6E2M3FN "f6e2m3fn" = Self::plain(2, 3, Specials::NoNaN);
    /// 4 bits, up to 6, all finite.
    F4E2M1FN "f4e2m1fn" = Self::plain(2, 1, Specials::NoNaN);
    /// PowerPC's double-double, with its own sums and products.
    PPCF128 "ppcf128" = Self { encoding: Encoding::DoubleDouble, ..Self::PPCF128_LEGACY };
    /// A float of 106 bits, stored as a double-double. Its last place is never below a double's.
    PPCF128_LEGACY "ppcf128legacy" = Self { min_exponent: -969, precision: 106, encoding: Encoding::Pair, ..Self::F64 };
}

impl FloatFormat {
    /// The widths that the exponent field of a custom format may have.
    pub const EXPONENT_BITS: RangeInclusive<u32> = 2..=20;
    /// The widths that the stored fraction of a custom format may have.
    pub const FRACTION_BITS: RangeInclusive<u32> = 1..=4096;
    /// The biases that a custom format may have.
    pub const BIASES: RangeInclusive<i32> = -(1 << 20)..=1 << 20;

    /// A custom format with IEEE 754's bias, 2^(`exponent_bits` - 1) - 1; `None` if a width is out of range.
    pub fn new(exponent_bits: u32, fraction_bits: u32, specials: Specials) -> Option<Self> {
        (Self::EXPONENT_BITS.contains(&exponent_bits) && Self::FRACTION_BITS.contains(&fraction_bits))
            .then(|| Self::plain(exponent_bits, fraction_bits, specials))
    }

    /// The same fields with another bias; `None` if that is out of range, or [`specials`](Self::specials) is `None`.
    pub fn with_bias(self, bias: i32) -> Option<Self> {
        (self.specials().is_some() && Self::BIASES.contains(&bias)).then(|| self.biased(bias))
    }

    /// The format that has this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|named| named.0 == name).map(|named| named.1)
    }

    /// The format's name, unless it is a custom one.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMED.into_iter().find(|named| named.1 == self).map(|named| named.0)
    }

    /// The number of bits in an encoding.
    #[inline]
    pub const fn width(self) -> u32 {
        match self.encoding {
            Encoding::Plain(_) => self.exponent_bits() + self.precision(),
            Encoding::X87 => 80,
            Encoding::PowerOfTwo => self.exponent_bits(),
            Encoding::Pair | Encoding::DoubleDouble => 128,
        }
    }

    /// The number of limbs in a value.
    #[inline]
    pub const fn limb_count(self) -> usize {
        self.width().div_ceil(64) as usize
    }

    /// The width of the exponent field.
    #[inline]
    pub const fn exponent_bits(self) -> u32 {
        self.exponent_bits as u32
    }

    /// The number of bits in a significand, with the leading one.
    #[inline]
    pub const fn precision(self) -> u32 {
        self.precision as u32
    }

    /// The least normal value is 2 to this power.
    #[inline]
    pub const fn min_exponent(self) -> i32 {
        self.min_exponent
    }

    /// The exponent of the leading bit of the largest value.
    #[inline]
    pub const fn max_exponent(self) -> i32 {
        self.max_exponent
    }

    /// What the exponent field holds for the value 1.
    #[inline]
    pub const fn bias(self) -> i32 {
        match self.encoding {
            Encoding::Plain(_) | Encoding::X87 => 1 - self.min_exponent,
            Encoding::PowerOfTwo | Encoding::Pair | Encoding::DoubleDouble => self.max_exponent,
        }
    }

    /// Which patterns are special, if the format is a sign, an exponent field and a fraction under a hidden bit. That
    /// is all but `f80`, `f8e8m0fnu` and the two PowerPC formats.
    #[inline]
    pub const fn specials(self) -> Option<Specials> {
        if let Encoding::Plain(specials) = self.encoding { Some(specials) } else { None }
    }

    /// Whether there are infinities.
    #[inline]
    pub const fn has_infinity(self) -> bool {
        matches!(self.encoding, Encoding::Plain(Specials::Ieee) | Encoding::X87) || self.is_pair()
    }

    /// Whether there is a NaN.
    #[inline]
    pub const fn has_nan(self) -> bool {
        !matches!(self.encoding, Encoding::Plain(Specials::NoNaN))
    }

    /// Whether zero has two signs.
    #[inline]
    pub const fn has_negative_zero(self) -> bool {
        self.has_zero() && !matches!(self.encoding, Encoding::Plain(Specials::UnsignedZero))
    }

    /// Whether there is a zero. Only `f8e8m0fnu` has none, and it has no sign either.
    #[inline]
    pub const fn has_zero(self) -> bool {
        !matches!(self.encoding, Encoding::PowerOfTwo)
    }

    /// Whether a value is the sum of two doubles.
    #[inline]
    pub const fn is_pair(self) -> bool {
        matches!(self.encoding, Encoding::Pair | Encoding::DoubleDouble)
    }

    #[inline]
    pub(in crate::num) const fn encoding(self) -> Encoding {
        self.encoding
    }

    const fn plain(exponent_bits: u32, fraction_bits: u32, specials: Specials) -> Self {
        let bias = (1 << (exponent_bits - 1)) - 1;
        Self {
            min_exponent: 1 - bias,
            max_exponent: if matches!(specials, Specials::Ieee) { bias } else { bias + 1 },
            precision: fraction_bits as u16 + 1,
            exponent_bits: exponent_bits as u8,
            encoding: Encoding::Plain(specials),
        }
    }

    const fn biased(self, bias: i32) -> Self {
        let change = self.bias() - bias;
        Self { min_exponent: self.min_exponent + change, max_exponent: self.max_exponent + change, ..self }
    }
}
