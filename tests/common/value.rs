//! Scalar types and values, and how assembly spells and prints them. A new number type starts here.

use apvm::num::{ApInt, ApsInt, BigRat, FixedType, FloatType, IntType, NumberType, Rounding};
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int(IntType),
    F32,
    F64,
    String,
    /// Any number but an integer with a width.
    Number(NumberType),
}

/// A float is its encoding, so that signed zeros and the payloads of NaNs count.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Bool(bool),
    Int(ApsInt),
    F32(u32),
    F64(u64),
    /// Printable ASCII.
    String(String),
    /// The encoding of a float or a fixed-point number, as wide as its type.
    Bits(ApInt),
    /// A `bigint` or a `rat`, or a `bigfloat` operand.
    Big(BigRat),
    /// A result, which has no `finite` value if it is an infinity.
    BigFloat {
        negative: bool,
        finite: Option<BigRat>,
    },
}

pub fn int_type(width: u32, signed: bool) -> IntType {
    IntType::new(width, signed).expect("the width is valid")
}

impl Type {
    pub const I64: Self = Self::Int(IntType::I64);
    pub const BIGINT: Self = Self::Number(NumberType::BigInt(Rounding::TowardZero));
    pub const RAT: Self = Self::Number(NumberType::Rat);
    pub const BIGFLOAT: Self = Self::Number(NumberType::BigFloat);

    pub fn int(self) -> IntType {
        let Self::Int(int) = self else { panic!("{self} is not an integer type") };
        int
    }

    /// Instructions that print every bit of a register on one line. They may declare names that start with `spare`.
    pub fn print(self, register: &str, spare: &str) -> String {
        let through = |mnemonic, width| format!("var {spare} u{width}\n{mnemonic} {spare} {register}\niout {spare}");
        match self {
            Self::Bool => through("convert", 64),
            Self::Int(_) => format!("iout {register}"),
            Self::F32 => through("bitcast", 32),
            Self::F64 => through("bitcast", 64),
            Self::String => format!("sout {register}"),
            Self::Number(NumberType::Fixed(fixed)) => through("bitcast", fixed.width()),
            Self::Number(NumberType::Float(float)) => through("bitcast", float.format().width()),
            Self::Number(NumberType::BigFloat) => format!(
                "var {spare} bool\nvar {spare}_exact rat\nsignbit {spare} {register}\nprint {spare}\n\
                 isinf {spare} {register}\nbt {spare} {spare}_end\n\
                 convert {spare}_exact {register}\nprint \" \"\nprint {spare}_exact\n{spare}_end:\nprint \"\\n\""
            ),
            Self::Number(_) => format!("fout {register}"),
        }
    }
}

impl From<NumberType> for Type {
    fn from(number: NumberType) -> Self {
        if let NumberType::Int(int) = number { Self::Int(int) } else { Self::Number(number) }
    }
}

impl From<FixedType> for Type {
    fn from(fixed: FixedType) -> Self {
        Self::Number(NumberType::Fixed(fixed))
    }
}

impl From<FloatType> for Type {
    fn from(float: FloatType) -> Self {
        Self::Number(NumberType::Float(float))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => int.fmt(f),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::String => f.write_str("string"),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl Value {
    pub fn int(&self) -> &ApsInt {
        let Self::Int(int) = self else { panic!("{self} is not an integer") };
        int
    }

    /// The line that [`Type::print`] gives.
    pub fn printed(&self) -> String {
        match self {
            Self::Bool(truth) => u8::from(*truth).to_string(),
            Self::Int(int) => int.to_string(),
            Self::F32(bits) => bits.to_string(),
            Self::F64(bits) => bits.to_string(),
            Self::String(text) => text.clone(),
            Self::Bits(bits) => ApsInt::new(bits.clone(), false).to_string(),
            Self::Big(exact) => exact.to_string(),
            Self::BigFloat { negative, finite: Some(exact) } => format!("{negative} {exact}"),
            Self::BigFloat { negative, finite: None } => negative.to_string(),
        }
    }
}

/// As a literal.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(ref int) => write!(f, "{int}"),
            Self::F32(bits) if f32::from_bits(bits).is_nan() => write!(f, "0r{bits:x}"),
            Self::F64(bits) if f64::from_bits(bits).is_nan() => write!(f, "0r{bits:x}"),
            Self::F32(bits) => write!(f, "{:?}", f32::from_bits(bits)),
            Self::F64(bits) => write!(f, "{:?}", f64::from_bits(bits)),
            Self::String(ref text) => write!(f, "{text:?}"),
            Self::Bits(ref bits) => write!(f, "0r{bits:x}"),
            Self::Big(ref exact) => write!(f, "{exact}"),
            Self::BigFloat { .. } => panic!("{self:?} has no literal"),
        }
    }
}
