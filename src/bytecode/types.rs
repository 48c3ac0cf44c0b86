//! The type table. A type appears in it once, so two types are the same exactly when their ids are.
//!
//! Structs are told apart by name, and other types by the ids of their parts. An entry may refer to any entry, itself
//! included; only what a value contains must be finite.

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
    /// Nil, or a function bound to the pointer that is its first argument.
    Function {
        parameters: Vec<TypeId>,
        results: Vec<TypeId>,
    },
    /// Nil, or a value with its class.
    Any,
    /// Nil, or a reference to entries that keep the order of their insertion.
    Map {
        key: TypeId,
        value: TypeId,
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

    /// Every type that this one names.
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Struct { fields, .. } => fields.iter().map(|field| field.ty).collect(),
            Self::Function { parameters, results } => [&parameters[..], results].concat(),
            Self::Map { key, value } => vec![*key, *value],
            _ => self.element().into_iter().collect(),
        }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Self::Pointer(_))
    }

    /// Whether its zero is called nil.
    pub fn has_nil(&self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Slice(_) | Self::Function { .. } | Self::Any | Self::Map { .. })
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Self::Array { .. } | Self::Struct { .. })
    }

    /// Whether the value's first word is an address that the collector must follow.
    pub fn is_reference(&self) -> bool {
        *self == Self::String || self.has_nil() || self.is_big()
    }
}
