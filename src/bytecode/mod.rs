//! The bytecode: its types and instructions, the verifier, and the binary and text forms.
//!
//! A [`Module`] is plain data that may be nonsense. Only [`verify`] makes a [`Verified`], and the engines accept
//! nothing else. Nothing here knows how a program runs.

pub mod binary;
mod index;
mod instruction;
mod layout;
pub mod limits;
mod liveness;
mod module;
mod place;
mod spelling;
pub mod text;
mod types;
mod typing;
mod value;
mod verify;

pub(crate) use index::indices;
pub use index::{ClassId, ConstantId, FunctionId, GlobalId, Index, Label, Reg, Table, TypeId};
pub use instruction::*;
pub use liveness::{Liveness, RegisterSet};
pub use module::{Class, Constant, Function, Global, Method, Module, Register};
pub use place::{Hop, Place, Root, Step};
pub use types::{StructField, Type, Types};
pub use value::Value;
pub use verify::{Verified, VerifyError, verify};
