//! Copying arrays, structs and wide numbers from one place in memory to another.

use super::convention::Class;
use super::native;
use super::pass::{Access, Part};
use super::registers::Memory;
use super::translate::Translator;
use crate::bytecode::{Operand, Type};
use cranelift_codegen::ir::{self, types};

/// Longer copies and fills are calls.
pub const MAX_INLINE_BYTES: u32 = 128;
const MAX_FIELDS: usize = 8;

/// One load and one store, at this offset.
type Piece = (u32, ir::Type, Option<Access>);

impl Translator<'_> {
    /// Copies a value like `operand`, which takes so many bytes. The two places may overlap.
    pub fn copy(&mut self, to: Memory, from: Memory, operand: Operand, bytes: u32) {
        if bytes > MAX_INLINE_BYTES {
            let arguments = [self.address_of(to), self.address_of(from), self.word(bytes.into())];
            self.call_host(native::copy as *const (), &arguments, &[]);
            return;
        }
        let pieces =
            self.fields_of(operand).unwrap_or_else(|| pieces(bytes).map(|(offset, ty)| (offset, ty, None)).collect());
        let load = |&(offset, ty, access): &Piece| self.noting(access, |this| this.load_at(from.plus(offset), ty));
        for (value, (offset, _, access)) in pieces.iter().map(load).collect::<Vec<_>>().into_iter().zip(pieces) {
            self.noting(access, |this| this.store_at(to.plus(offset), value));
        }
    }

    /// A small struct goes field by field, so that the passes can follow each, and because a processor stalls on a load
    /// that spans two recent stores.
    fn fields_of(&self, operand: Operand) -> Option<Vec<Piece>> {
        let module = self.site.module();
        let scalars: Vec<_> = module.scalars(self.site.type_id(operand)).take(MAX_FIELDS + 1).collect();
        (matches!(self.site.ty(operand), Type::Struct { .. }) && scalars.len() <= MAX_FIELDS).then_some(())?;
        let field = |(ty, start)| {
            let (class, access) = (Class::of(module, ty), self.access_of_type(ty, Part::Unknown));
            let piece = move |(offset, int)| {
                (start + offset, if let Class::Float(float) = class { float } else { int }, access)
            };
            pieces(module.layout(ty).size_bytes).map(piece)
        };
        Some(scalars.into_iter().flat_map(field).collect())
    }
}

/// The fewest integers that cover so many bytes, with their offsets.
pub fn pieces(bytes: u32) -> impl Iterator<Item = (u32, ir::Type)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let ty = [types::I64, types::I32, types::I16, types::I8].into_iter().find(|ty| ty.bytes() <= bytes - done)?;
        done += ty.bytes();
        Some((done - ty.bytes(), ty))
    })
}
