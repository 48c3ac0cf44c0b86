//! Reads a type: a name, then arguments in any number of brackets. The name's parameters come first, and each word
//! after them changes the type so far, so the last mode of each kind wins.

use std::ops::RangeInclusive;
use std::str::FromStr;

use thiserror::Error;

use super::{FixedType, FloatFormat, FloatType, NumberType, Specials};
use crate::num::{IntType, MAX_WIDTH, Overflow, Rounding};

const FORMAT_WORDS: [&str; 4] = ["NoInf", "NoNaN", "UnsignedZero", "Bias"];
const OTHER_WORDS: [&str; 2] = ["Padded", "FlushToZero"];
const FAMILIES: [&str; 8] = ["int", "uint", "fixed", "ufixed", "float", "bigint", "rat", "bigfloat"];

/// Why a text is not a number type.
#[derive(Clone, PartialEq, Eq, Debug, Error)]
#[non_exhaustive]
pub enum ParseTypeError {
    /// The text does not have the shape of a type.
    #[error("expected {expected}, found {found}")]
    Expected {
        /// What should have come next.
        expected: &'static str,
        /// What did.
        found: String,
    },
    /// No number type starts with this word.
    #[error("unknown number type `{0}`")]
    UnknownType(String),
    /// No type takes this word.
    #[error("unknown mode `{name}`; did you mean `{nearest}`?")]
    UnknownMode {
        /// The word.
        name: String,
        /// The mode that is spelled most like it.
        nearest: &'static str,
    },
    /// A parameter is past its limit.
    #[error("{what} of {value} is outside {} to {}", .limits.start(), .limits.end())]
    OutOfRange {
        /// Which parameter.
        what: &'static str,
        /// As it was written.
        value: String,
        /// What it may be.
        limits: RangeInclusive<i64>,
    },
    /// The word is a mode, but not one of this type's.
    #[error("{ty} does not take `{mode}`")]
    UnsuitableMode {
        /// The type as far as it was read.
        ty: NumberType,
        /// The word.
        mode: String,
    },
}

impl NumberType {
    /// Whether a type starts with this word, as with `i24`, `f16` and `fixed`. The type may yet be invalid: `u0`.
    pub fn is_type_name(word: &str) -> bool {
        FAMILIES.contains(&word) || FloatFormat::from_name(word).is_some() || short_integer(word).is_some()
    }

    /// The same type with a mode applied, by its name: `Sat`, `HalfUp`, `Padded` or `FlushToZero`.
    pub fn with_mode(self, name: &str) -> Result<Self, ParseTypeError> {
        let changed = match (self, Rounding::from_name(name), Overflow::from_name(name)) {
            (Self::Int(ty), Some(mode), _) => Some(Self::Int(ty.with_rounding(mode))),
            (Self::Int(ty), _, Some(mode)) => Some(Self::Int(ty.with_overflow(mode))),
            (Self::Fixed(ty), Some(mode), _) => Some(Self::Fixed(ty.with_rounding(mode))),
            (Self::Fixed(ty), _, Some(mode)) => Some(Self::Fixed(ty.with_overflow(mode))),
            (Self::Fixed(ty), ..) if name == "Padded" => ty.with_padding(true).map(Self::Fixed),
            (Self::Float(ty), Some(mode), _) => Some(Self::Float(ty.with_rounding(mode))),
            (Self::Float(ty), _, Some(mode)) => Some(Self::Float(ty.with_overflow(mode))),
            (Self::Float(ty), ..) if name == "FlushToZero" => Some(Self::Float(ty.with_flush_to_zero(true))),
            (Self::BigInt(_), Some(mode), _) => Some(Self::BigInt(mode)),
            _ => None,
        };
        changed.ok_or_else(|| self.refusal(name))
    }

    fn refusal(self, name: &str) -> ParseTypeError {
        let modes = Rounding::ALL.map(Rounding::name).into_iter().chain(Overflow::ALL.map(Overflow::name));
        let distance = |word: &&str| (*word != name, strsim::osa_distance(&word.to_lowercase(), &name.to_lowercase()));
        let nearest = modes.chain(OTHER_WORDS).chain(FORMAT_WORDS).min_by_key(distance).unwrap_or_default();
        if nearest == name {
            ParseTypeError::UnsuitableMode { ty: self, mode: name.into() }
        } else {
            ParseTypeError::UnknownMode { name: name.into(), nearest }
        }
    }
}

impl FromStr for NumberType {
    type Err = ParseTypeError;

    fn from_str(text: &str) -> Result<Self, ParseTypeError> {
        let mut reader = Reader { rest: text, in_brackets: false };
        let name = reader.word("a number type")?;
        let mut ty = reader.base_type(name)?;
        while reader.next_argument()? {
            let word = reader.word("a mode")?;
            ty = match ty {
                Self::Float(float) if name == "float" && FORMAT_WORDS.contains(&word) => {
                    let format = reader.change_format(float.format(), word)?.ok_or_else(|| ty.refusal(word))?;
                    let changed = FloatType::new(format).with_rounding(float.rounding());
                    Self::Float(changed.with_overflow(float.overflow()).with_flush_to_zero(float.flushes_to_zero()))
                }
                _ => ty.with_mode(word)?,
            };
        }
        Ok(ty)
    }
}

/// The signedness and the digits of a name such as `i24`.
fn short_integer(word: &str) -> Option<(bool, &str)> {
    let digits = word.strip_prefix(['i', 'u'])?;
    let canonical = digits == "0" || digits.starts_with(|first| first != '0');
    (canonical && digits.bytes().all(|byte| byte.is_ascii_digit())).then(|| (word.starts_with('i'), digits))
}

fn in_range<T>(what: &'static str, digits: &str, limits: RangeInclusive<T>) -> Result<T, ParseTypeError>
where
    T: FromStr + PartialOrd + Into<i64> + Copy,
{
    digits.parse().ok().filter(|value| limits.contains(value)).ok_or_else(|| ParseTypeError::OutOfRange {
        what,
        value: digits.into(),
        limits: (*limits.start()).into()..=(*limits.end()).into(),
    })
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    rest: &'a str,
    in_brackets: bool,
}

impl<'a> Reader<'a> {
    /// The type that `name` and its parameters make, with the default modes.
    fn base_type(&mut self, name: &str) -> Result<NumberType, ParseTypeError> {
        const CHECKED: &str = "the parameters are in range";
        let integer = |width, signed| NumberType::Int(IntType::plain(width, signed));
        Ok(match name {
            "int" | "uint" if !self.has_parameter() => integer(64, name == "int"),
            "int" | "uint" => integer(self.parameter("a width", 1..=MAX_WIDTH)?, name == "int"),
            "fixed" | "ufixed" => {
                let width = self.parameter("a width", 1..=MAX_WIDTH)?;
                let scale = self.parameter("a scale", -FixedType::MAX_SCALE..=FixedType::MAX_SCALE)?;
                NumberType::Fixed(FixedType::new(width, scale, name == "fixed").expect(CHECKED))
            }
            "float" => {
                let exponent_bits = self.parameter("an exponent width", FloatFormat::EXPONENT_BITS)?;
                let fraction_bits = self.parameter("a fraction width", FloatFormat::FRACTION_BITS)?;
                let format = FloatFormat::new(exponent_bits, fraction_bits, Specials::Ieee).expect(CHECKED);
                NumberType::Float(FloatType::new(format))
            }
            "bigint" => NumberType::BigInt(Rounding::TowardZero),
            "rat" => NumberType::Rat,
            "bigfloat" => NumberType::BigFloat,
            _ => match (FloatFormat::from_name(name), short_integer(name)) {
                (Some(format), _) => NumberType::Float(FloatType::new(format)),
                (_, Some((signed, digits))) => integer(in_range("a width", digits, 1..=MAX_WIDTH)?, signed),
                _ => return Err(ParseTypeError::UnknownType(name.into())),
            },
        })
    }

    /// Applies one of [`FORMAT_WORDS`]; `None` if it contradicts an earlier one.
    fn change_format(&mut self, format: FloatFormat, word: &str) -> Result<Option<FloatFormat>, ParseTypeError> {
        let specials = match (word, format.specials()) {
            ("Bias", _) => {
                self.expect('[', "`[`")?;
                let bias = self.number("a bias", FloatFormat::BIASES)?;
                self.expect(']', "`]`")?;
                return Ok(format.with_bias(bias));
            }
            ("NoInf", Some(Specials::Ieee)) => Specials::NoInf,
            ("NoInf", _) => return Ok(Some(format)),
            ("NoNaN", Some(Specials::UnsignedZero)) | ("UnsignedZero", Some(Specials::NoNaN)) => return Ok(None),
            ("NoNaN", _) => Specials::NoNaN,
            _ => Specials::UnsignedZero,
        };
        let changed = FloatFormat::new(format.exponent_bits(), format.precision() - 1, specials);
        Ok(changed.and_then(|changed| changed.with_bias(format.bias())))
    }

    /// Moves to the start of the next argument. Returns false at the end of the text.
    fn next_argument(&mut self) -> Result<bool, ParseTypeError> {
        if self.in_brackets {
            if self.eat(',') {
                return Ok(true);
            }
            self.expect(']', "`,` or `]`")?;
        }
        self.in_brackets = !self.rest.trim_start().is_empty();
        if self.in_brackets {
            self.expect('[', "`[` or the end of the type")?;
        }
        Ok(self.in_brackets)
    }

    fn has_parameter(mut self) -> bool {
        self.eat('[') && self.digits().is_some()
    }

    fn parameter<T>(&mut self, what: &'static str, limits: RangeInclusive<T>) -> Result<T, ParseTypeError>
    where
        T: FromStr + PartialOrd + Into<i64> + Copy,
    {
        if self.next_argument()? { self.number(what, limits) } else { Err(self.expected(what)) }
    }

    fn number<T>(&mut self, what: &'static str, limits: RangeInclusive<T>) -> Result<T, ParseTypeError>
    where
        T: FromStr + PartialOrd + Into<i64> + Copy,
    {
        let digits = self.digits().ok_or_else(|| self.expected(what))?;
        in_range(what, digits, limits)
    }

    fn digits(&mut self) -> Option<&'a str> {
        self.take_if(|token| {
            let unsigned = token.strip_prefix('-').unwrap_or(token);
            !unsigned.is_empty() && unsigned.bytes().all(|byte| byte.is_ascii_digit())
        })
    }

    fn word(&mut self, what: &'static str) -> Result<&'a str, ParseTypeError> {
        self.take_if(|token| token.starts_with(char::is_alphabetic)).ok_or_else(|| self.expected(what))
    }

    fn eat(&mut self, mark: char) -> bool {
        self.take_if(|token| token.starts_with(mark)).is_some()
    }

    fn expect(&mut self, mark: char, what: &'static str) -> Result<(), ParseTypeError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn expected(self, expected: &'static str) -> ParseTypeError {
        let found = match self.split_token().0 {
            "" => "the end of the type".into(),
            token => format!("`{token}`"),
        };
        ParseTypeError::Expected { expected, found }
    }

    fn take_if(&mut self, wanted: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let (token, rest) = self.split_token();
        wanted(token).then(|| {
            self.rest = rest;
            token
        })
    }

    /// The next word, number or single mark, and what follows it.
    fn split_token(self) -> (&'a str, &'a str) {
        let text = self.rest.trim_start();
        let after_run = text.trim_start_matches(|next: char| next.is_alphanumeric() || matches!(next, '-' | '_'));
        text.split_at(text.ceil_char_boundary((text.len() - after_run.len()).max(1)))
    }
}
