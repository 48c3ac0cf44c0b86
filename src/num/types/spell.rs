//! The canonical spelling of each type: a name, then its parameters and every mode that is not the default.

use std::fmt::{self, Display, Formatter};

use super::{FixedType, FloatFormat, FloatType, NumberType, Specials};
use crate::num::{IntType, Overflow, Rounding};

/// A name and its arguments, which are in brackets if there are any.
struct Spelling {
    name: String,
    arguments: Vec<String>,
}

impl Spelling {
    fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), arguments: Vec::new() }
    }

    fn of_format(format: FloatFormat) -> Self {
        let (None, Some(specials)) = (format.name(), format.specials()) else {
            return Self::new(format.name().expect("only plain formats are custom"));
        };
        let (exponent_bits, fraction_bits) = (format.exponent_bits(), format.precision() - 1);
        let usual_bias = FloatFormat::new(exponent_bits, fraction_bits, specials) == Some(format);
        Self::new("float")
            .with(exponent_bits)
            .with(fraction_bits)
            .with_if(specials != Specials::Ieee, "NoInf")
            .with_if(specials == Specials::NoNaN, "NoNaN")
            .with_if(specials == Specials::UnsignedZero, "UnsignedZero")
            .with_if(!usual_bias, format_args!("Bias[{}]", format.bias()))
    }

    fn with(mut self, argument: impl Display) -> Self {
        self.arguments.push(argument.to_string());
        self
    }

    fn with_if(self, condition: bool, argument: impl Display) -> Self {
        if condition { self.with(argument) } else { self }
    }

    fn with_modes(self, overflow: Overflow, rounding: Rounding, default: Rounding) -> Self {
        self.with_if(overflow != Overflow::Wrap, overflow.name()).with_if(rounding != default, rounding.name())
    }

    fn write(self, f: &mut Formatter) -> fmt::Result {
        let Self { name, arguments } = self;
        f.pad(&if arguments.is_empty() { name } else { format!("{name}[{}]", arguments.join(", ")) })
    }
}

/// As the language spells it: `i24`, `u7[Sat]`, `i16[Trap, Down]`.
impl Display for IntType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Spelling::new(format!("{}{}", if self.is_signed() { 'i' } else { 'u' }, self.width()))
            .with_modes(self.overflow(), self.rounding(), Rounding::TowardZero)
            .write(f)
    }
}

/// As the language spells it: `fixed[16, 7, Sat, HalfUp]`, `ufixed[8, 7, Padded]`.
impl Display for FixedType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Spelling::new(if self.is_signed() { "fixed" } else { "ufixed" })
            .with(self.width())
            .with(self.scale())
            .with_modes(self.overflow(), self.rounding(), Rounding::Down)
            .with_if(self.is_padded(), "Padded")
            .write(f)
    }
}

/// As the language spells it: `f16`, `float[5, 2, NoInf, Bias[3]]`.
impl Display for FloatFormat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Spelling::of_format(*self).write(f)
    }
}

/// As the language spells it: `f16[Sat, Up, FlushToZero]`, `float[6, 9, Trap]`.
impl Display for FloatType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        Spelling::of_format(self.format())
            .with_modes(self.overflow(), self.rounding(), Rounding::NearestEven)
            .with_if(self.flushes_to_zero(), "FlushToZero")
            .write(f)
    }
}

impl Display for NumberType {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Int(ty) => ty.fmt(f),
            Self::Fixed(ty) => ty.fmt(f),
            Self::Float(ty) => ty.fmt(f),
            Self::BigInt(mode) => {
                Spelling::new("bigint").with_modes(Overflow::Wrap, mode, Rounding::TowardZero).write(f)
            }
            Self::Rat => f.pad("rat"),
            Self::BigFloat => f.pad("bigfloat"),
        }
    }
}
