//! Scalar types and values, and how assembly spells and prints them. A new number type starts here.

use apvm::num::{ApsInt, IntType};
use std::fmt::{self, Display, Formatter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Bool,
    Int(IntType),
    F32,
    F64,
    String,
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
}

pub fn int_type(width: u32, signed: bool) -> IntType {
    IntType::new(width, signed).expect("the width is valid")
}

impl Type {
    pub const I64: Self = Self::Int(IntType::I64);

    pub fn int(self) -> IntType {
        let Self::Int(int) = self else { panic!("{self} is not an integer type") };
        int
    }

    /// Instructions that print every bit of a register on one line. They may declare the register `spare`.
    pub fn print(self, register: &str, spare: &str) -> String {
        let through = |mnemonic, ty| format!("var {spare} {ty}\n{mnemonic} {spare} {register}\niout {spare}");
        match self {
            Self::Bool => through("convert", "u64"),
            Self::Int(_) => format!("iout {register}"),
            Self::F32 => through("bitcast", "u32"),
            Self::F64 => through("bitcast", "u64"),
            Self::String => format!("sout {register}"),
        }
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
        }
    }
}
