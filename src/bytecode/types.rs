//! The type table. A type appears in it once, so two types are the same exactly when their ids are.
//!
//! Structs are told apart by name, and are the only types that may refer to later entries. So every recursive type
//! passes through a struct, and spelling a type always ends.

use super::{Table, TypeId};
use crate::num::{FloatType, IntType, NumberType};
use serde::{Deserialize, Serialize};

/// The order of the variants is part of the binary format: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Bool,
    Number(#[serde(with = "super::binary::spelled")] NumberType),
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
    pub const RAT: Self = Self(5);
}

impl Type {
    /// The first entries of every table, in the order of the constants of [`TypeId`].
    pub const PREDECLARED: [Self; 6] = [
        Self::Bool,
        Self::Number(NumberType::Int(IntType::I64)),
        Self::Number(NumberType::Int(IntType::U8)),
        Self::Number(NumberType::Float(FloatType::F64)),
        Self::String,
        Self::Number(NumberType::Rat),
    ];

    pub fn as_number(&self) -> Option<NumberType> {
        if let Self::Number(number) = *self { Some(number) } else { None }
    }

    pub fn as_int(&self) -> Option<IntType> {
        if let Self::Number(NumberType::Int(int)) = *self { Some(int) } else { None }
    }

    pub fn as_float(&self) -> Option<FloatType> {
        if let Self::Number(NumberType::Float(float)) = *self { Some(float) } else { None }
    }

    /// The width of a number's encoding. The big numbers have none.
    pub fn width_bits(&self) -> Option<u32> {
        match self.as_number()? {
            NumberType::Int(int) => Some(int.width()),
            NumberType::Fixed(fixed) => Some(fixed.width()),
            NumberType::Float(float) => Some(float.format().width()),
            NumberType::BigInt(_) | NumberType::Rat | NumberType::BigFloat => None,
        }
    }

    pub fn is_big(&self) -> bool {
        matches!(self, Self::Number(_)) && self.width_bits().is_none()
    }

    pub fn is_bigint(&self) -> bool {
        matches!(self, Self::Number(NumberType::BigInt(_)))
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
        matches!(self, Self::String | Self::Pointer(_) | Self::Slice(_)) || self.is_big()
    }
}

impl Types {
    /// The type as the text form writes it.
    pub fn spell(&self, ty: TypeId) -> String {
        match &self[ty] {
            Type::Bool => "bool".into(),
            Type::Number(number) => number.to_string(),
            Type::String => "string".into(),
            Type::Pointer(element) => format!("*{}", self.spell(*element)),
            Type::Slice(element) => format!("[]{}", self.spell(*element)),
            Type::Array { element, length } => format!("[{length}]{}", self.spell(*element)),
            Type::Struct { name, .. } => super::text::spell_name(name).into(),
        }
    }
}
