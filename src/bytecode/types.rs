//! The type table. A type appears in it once, so two types are the same exactly when their ids are.
//!
//! Structs are told apart by name, and are the only types that may refer to later entries. So every recursive type
//! passes through a struct, and spelling a type always ends.

use super::{Table, TypeId};
use crate::num::IntType;
use serde::{Deserialize, Serialize};

/// The order of the variants is part of the binary format: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Int(#[serde(with = "super::binary::int_type")] IntType),
    Float(FloatType),
    /// Immutable bytes.
    String,
    /// Nil, or the address of a global, a heap object or a part of either.
    Pointer(TypeId),
    Slice(TypeId),
    Array {
        element: TypeId,
        length: u64,
    },
    Struct {
        name: String,
        fields: Vec<StructField>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FloatType {
    F32,
    F64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StructField {
    pub name: String,
    pub ty: TypeId,
}

pub type Types = Table<TypeId, Type>;

impl TypeId {
    pub const BOOL: Self = Self(0);
    pub const I64: Self = Self(1);
    pub const U8: Self = Self(2);
    pub const F64: Self = Self(3);
    pub const STRING: Self = Self(4);
}

impl Type {
    /// The first entries of every table, in the order of the constants of [`TypeId`].
    pub const PREDECLARED: [Self; 5] =
        [Self::Bool, Self::Int(IntType::I64), Self::Int(IntType::U8), Self::Float(FloatType::F64), Self::String];

    pub fn as_int(&self) -> Option<IntType> {
        match *self {
            Self::Int(int) => Some(int),
            _ => None,
        }
    }

    /// The width of a number's encoding.
    pub fn width_bits(&self) -> Option<u32> {
        match self {
            Self::Int(int) => Some(int.width()),
            Self::Float(float) => Some(float.width_bits()),
            _ => None,
        }
    }

    /// What a pointer, a slice or an array is made of.
    pub fn element(&self) -> Option<TypeId> {
        match *self {
            Self::Pointer(element) | Self::Slice(element) | Self::Array { element, .. } => Some(element),
            _ => None,
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::Struct { .. })
    }

    /// Whether the value's first word is an address that the collector must follow.
    pub fn is_reference(&self) -> bool {
        matches!(self, Self::String | Self::Pointer(_) | Self::Slice(_))
    }
}

impl FloatType {
    pub fn width_bits(self) -> u32 {
        match self {
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    /// The encoding of the NaN that all arithmetic yields, whatever the host's own would be.
    pub fn default_nan(self) -> u64 {
        match self {
            Self::F32 => 0x7fc0_0000,
            Self::F64 => 0x7ff8_0000_0000_0000,
        }
    }

    /// The value of an encoding, which an `f64` holds exactly.
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
        }
    }
}

impl Types {
    /// The type as the text form writes it.
    pub fn spell(&self, ty: TypeId) -> String {
        match &self[ty] {
            Type::Bool => "bool".into(),
            Type::Int(int) => int.to_string(),
            Type::Float(float) => format!("f{}", float.width_bits()),
            Type::String => "string".into(),
            Type::Pointer(element) => format!("*{}", self.spell(*element)),
            Type::Slice(element) => format!("[]{}", self.spell(*element)),
            Type::Array { element, length } => format!("[{length}]{}", self.spell(*element)),
            Type::Struct { name, .. } => super::text::spell_name(name).into(),
        }
    }
}
