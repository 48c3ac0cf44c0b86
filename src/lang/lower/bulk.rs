//! Copies from memory to memory, for values that are too large to pass through a register.

use super::body::Body;
use super::place::{Destination, MAX_SCALARS_IN_FRAME, Pinning, Storage, part_of, target_of};
use crate::bytecode::{self, Instruction, Operand, Place, Reg, Root, Step, TypeId};
use crate::lang::tree::{Expr, Kind};
use crate::lang::types::{Ty, Type};

impl<'a> Body<'_, '_, 'a> {
    fn is_large(&mut self, ty: Ty) -> bool {
        self.lowering.erasure.scalar_count(ty) > MAX_SCALARS_IN_FRAME
    }

    /// Whether a value is large, and either zero or in memory already.
    pub fn is_bulk(&mut self, value: &Expr) -> bool {
        let mut root = value;
        while let Kind::Field(outer, _) | Kind::Element(outer, _) = &root.kind
            && !matches!(self.lowering.erasure.shape(root.ty), Type::Slice(_))
        {
            root = outer;
        }
        let has_no_register = match &root.kind {
            _ if matches!(self.lowering.erasure.shape(root.ty), Type::Slice(_)) => true,
            &Kind::Variable(id) => matches!(self.lowering.storage[id], Storage::Cell(_)),
            Kind::Global(_) | Kind::Dereference(_) => true,
            _ => is_zero(value),
        };
        has_no_register && self.is_large(value.ty)
    }

    /// Assigns such a value to a place in memory.
    pub fn assign_bulk(&mut self, to: &Place, value: &Expr<'a>) {
        let from = (!is_zero(value)).then(|| self.place(value, Pinning::Loose));
        self.at(value.span);
        self.copy_parts(to, from.as_ref(), value.ty);
    }

    /// Assigns a large literal, which is built aside since it may read the place.
    pub fn assign_built(&mut self, to: &Place, literal: &Expr<'a>) {
        let ty = self.erase(literal.ty);
        let pointer = self.lowering.erasure.pointer_to(ty);
        let built = self.register("", pointer);
        self.allocate(built, literal);
        self.copy_parts(to, Some(&target_of(built)), literal.ty);
    }

    fn copy_parts(&mut self, to: &Place, from: Option<&Place>, ty: Ty) {
        let erased = self.erase(ty);
        match self.lowering.erasure.shape(ty) {
            Type::Array(element, length) if self.is_large(ty) => {
                let element = self.erase(element);
                let to = self.slice_of(to.clone(), element, length);
                match from.map(|from| self.slice_of(from.clone(), element, length)) {
                    Some(from) => self.copy_elements(to, from),
                    None => self.emit(Instruction::Clear { src: to.into() }),
                }
            }
            Type::Struct(fields) if self.is_large(ty) => {
                // The copy may overwrite a pointer on the way to either.
                let (to, from) = (
                    target_of(self.address(to.clone(), erased)),
                    from.map(|from| target_of(self.address(from.clone(), erased))),
                );
                for (step, field) in (0..).map(Step::Field).zip(fields) {
                    self.copy_parts(
                        &part_of(&to, step),
                        from.as_ref().map(|from| part_of(from, step)).as_ref(),
                        field.ty,
                    );
                }
            }
            _ => {
                let src = from.map_or(Operand::Constant(self.lowering.zero(erased)), |from| {
                    self.load(from.clone(), erased).into()
                });
                self.emit(Instruction::Store { place: to.clone(), src });
            }
        }
    }

    /// Gives an array, or a new slice in a register, elements that are static. They are copied from a global.
    pub fn fill_from_data(&mut self, to: &Place, is_slice: bool, element: Ty, parts: &[Expr]) {
        let (element, length) = (self.erase(element), parts.len() as u64);
        let ty = self.lowering.erasure.intern(bytecode::Type::Array { element, length });
        let data = Place::whole(Root::Global(self.lowering.add_global("literal.data", ty, parts)));
        if let (Root::Register(slice), true) = (to.root, is_slice) {
            let from = self.slice_of(data, element, length);
            self.copy_elements(slice, from);
        } else {
            let array = self.load(data, ty);
            self.write(Destination::Place(to.clone()), array.into());
        }
    }

    fn address(&mut self, place: Place, ty: TypeId) -> Reg {
        let pointer = self.lowering.erasure.pointer_to(ty);
        let dst = self.register("", pointer);
        self.emit(Instruction::Address { dst, place });
        dst
    }

    fn slice_of(&mut self, array: Place, element: TypeId, length: u64) -> Reg {
        let [ty, slice] = [bytecode::Type::Array { element, length }, bytecode::Type::Slice(element)]
            .map(|ty| self.lowering.erasure.intern(ty));
        let (src, dst) = (self.address(array, ty).into(), self.register("", slice));
        let (low, high) = (self.int(0), self.int(length));
        self.emit(Instruction::Slice { dst, src, low, high, max: None });
        dst
    }

    fn copy_elements(&mut self, to: Reg, from: Reg) {
        let count = self.register("", TypeId::I64);
        self.emit(Instruction::Copy { count, to: to.into(), from: from.into() });
    }
}

fn is_zero(value: &Expr) -> bool {
    matches!(&value.kind, Kind::Zero) || matches!(&value.kind, Kind::Aggregate(_, parts) if parts.is_empty())
}
