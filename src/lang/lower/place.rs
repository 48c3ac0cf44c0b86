//! Variables and places.
//!
//! A variable lives in a register unless something can reach it from elsewhere, and then in a cell on the heap. A
//! closure shares the cells of what it captures, and copies the variables that never change.

use super::body::Body;
use crate::bytecode::*;
use crate::lang::tree::{Expr, Kind, VariableId};
use crate::lang::types::Type;

/// A variable with more scalars than this would crowd the stack.
pub const MAX_SCALARS_IN_FRAME: u64 = 1 << 12;
/// One with more than this is not worth copying into a closure, and out again on each call.
const MAX_SCALARS_TO_CAPTURE: u64 = 8;

#[derive(Clone, Copy)]
pub enum Storage {
    Register(Reg),
    /// With the register that points to it.
    Cell(Reg),
}

/// Something that can be read or assigned to, with its operands evaluated.
#[derive(Clone)]
pub enum Destination {
    Place(Place),
    Entry { map: Operand, key: Operand },
}

/// Whether a place's operands must keep their present values through other assignments.
#[derive(Clone, Copy, PartialEq)]
pub enum Pinning {
    Loose,
    Pinned,
}

impl Destination {
    pub fn as_register(&self) -> Option<Reg> {
        match *self {
            Self::Place(Place { root: Root::Register(reg), ref steps, dereference: false }) if steps.is_empty() => {
                Some(reg)
            }
            _ => None,
        }
    }
}

pub fn target_of(pointer: Reg) -> Place {
    Place { dereference: true, ..Place::whole(Root::Register(pointer)) }
}

/// A part of a struct, an array or a slice. A step goes through a pointer to either of the first two by itself.
pub fn part_of(place: &Place, step: Step) -> Place {
    Place { root: place.root, steps: place.steps.iter().copied().chain([step]).collect(), dereference: false }
}

impl<'a> Body<'_, '_, 'a> {
    fn needs_cell(&mut self, id: VariableId) -> bool {
        let variable = &self.lowering.variables[id];
        let limit = if variable.is_captured { MAX_SCALARS_TO_CAPTURE } else { MAX_SCALARS_IN_FRAME };
        variable.is_addressed
            || variable.is_captured && variable.is_reassigned
            || self.lowering.erasure.scalar_count(variable.ty) > limit
    }

    /// The type of the variable's register.
    fn stored_type(&mut self, id: VariableId) -> TypeId {
        let ty = self.erase(self.lowering.variables[id].ty);
        if self.needs_cell(id) { self.lowering.erasure.pointer_to(ty) } else { ty }
    }

    /// Gives a variable a register, which has no value yet.
    fn allot(&mut self, id: VariableId) -> Reg {
        let ty = self.stored_type(id);
        let reg = self.register(self.lowering.variables[id].name, ty);
        self.lowering.storage[id] = if self.needs_cell(id) { Storage::Cell(reg) } else { Storage::Register(reg) };
        reg
    }

    fn register_of(&self, id: VariableId) -> Reg {
        let (Storage::Register(reg) | Storage::Cell(reg)) = self.lowering.storage[id];
        reg
    }

    pub fn new_cell(&mut self, dst: Reg, src: Operand) {
        self.emit(Instruction::New { dst });
        self.emit(Instruction::Store { place: target_of(dst), src });
    }

    /// Makes a variable of what a register holds.
    pub fn adopt(&mut self, id: VariableId, reg: Reg) {
        self.lowering.storage[id] = Storage::Register(reg);
        if self.needs_cell(id) {
            let cell = self.allot(id);
            self.new_cell(cell, reg.into());
        }
    }

    pub fn declare(&mut self, variables: &[VariableId], value: &Expr<'a>) {
        match (variables, &value.kind) {
            (&[id], _) if self.needs_cell(id) => {
                let cell = self.allot(id);
                self.allocate(cell, value);
            }
            (_, Kind::Tuple(values)) if variables.iter().any(|&id| self.needs_cell(id)) => {
                variables.iter().zip(values).for_each(|(&id, value)| self.declare(&[id], value));
            }
            _ => {
                let all = self.lowering.variables;
                let types: Vec<_> = variables.iter().map(|&id| self.erase(all[id].ty)).collect();
                let registers: Vec<_> =
                    variables.iter().zip(types).map(|(&id, ty)| self.register(all[id].name, ty)).collect();
                self.compute(value, &registers);
                variables.iter().zip(registers).for_each(|(&id, reg)| self.adopt(id, reg));
            }
        }
    }

    /// A lone cell is its own environment. An empty one is a nil `*u8`.
    pub fn environment_type(&mut self, captures: &[VariableId]) -> TypeId {
        let target = match *captures {
            [] => TypeId::U8,
            [only] if self.needs_cell(only) => return self.stored_type(only),
            _ => {
                let types = captures.iter().map(|&id| self.stored_type(id)).collect();
                self.lowering.erasure.environment(types)
            }
        };
        self.lowering.erasure.pointer_to(target)
    }

    pub fn make_environment(&mut self, captures: &[VariableId]) -> Operand {
        let ty = self.environment_type(captures);
        match *captures {
            [] => Operand::Constant(self.lowering.zero(ty)),
            [only] if self.needs_cell(only) => self.register_of(only).into(),
            _ => {
                let dst = self.register("", ty);
                self.emit(Instruction::New { dst });
                for (index, &id) in (0..).zip(captures) {
                    self.emit(Instruction::Store {
                        place: part_of(&target_of(dst), Step::Field(index)),
                        src: self.register_of(id).into(),
                    });
                }
                dst.into()
            }
        }
    }

    pub fn open_environment(&mut self, captures: &[VariableId], environment: Reg) {
        for (index, &id) in (0..).zip(captures) {
            let dst = self.allot(id);
            self.emit(match self.lowering.storage[id] {
                Storage::Cell(_) if captures.len() == 1 => Instruction::Move { dst, src: environment.into() },
                _ => Instruction::Load { dst, place: part_of(&target_of(environment), Step::Field(index)) },
            });
        }
    }

    pub fn pin(&mut self, operand: Operand, pinning: Pinning) -> Operand {
        if pinning == Pinning::Pinned && operand.register().is_some() { self.copy(operand).into() } else { operand }
    }

    fn pinned_value(&mut self, value: &Expr<'a>, pinning: Pinning) -> Operand {
        let operand = self.value(value);
        self.pin(operand, pinning)
    }

    fn in_register(&mut self, value: &Expr<'a>, pinning: Pinning) -> Place {
        let operand = self.pinned_value(value, pinning);
        Place::whole(Root::Register(operand.register().unwrap_or_else(|| self.copy(operand))))
    }

    pub fn destination(&mut self, target: &Expr<'a>, pinning: Pinning) -> Destination {
        match &target.kind {
            Kind::Lookup(map, key) => {
                Destination::Entry { map: self.pinned_value(map, pinning), key: self.pinned_value(key, pinning) }
            }
            Kind::Current => self.updated.clone().expect("it is inside an update"),
            _ => Destination::Place(self.place(target, pinning)),
        }
    }

    /// Where a value is. One that is nowhere is put in a register.
    pub fn place(&mut self, value: &Expr<'a>, pinning: Pinning) -> Place {
        match &value.kind {
            &Kind::Variable(id) => match self.lowering.storage[id] {
                Storage::Register(reg) => Place::whole(Root::Register(reg)),
                Storage::Cell(cell) => target_of(cell),
            },
            &Kind::Global(global) => Place::whole(Root::Global(global)),
            Kind::Field(inner, index) => part_of(&self.place(inner, pinning), Step::Field(*index)),
            Kind::Element(inner, index) => {
                let is_array = matches!(self.lowering.erasure.shape(inner.ty), Type::Array(..));
                let inner = if is_array { self.place(inner, pinning) } else { self.reference(inner, pinning) };
                part_of(&inner, Step::Index(self.pinned_value(index, pinning)))
            }
            Kind::Dereference(pointer) => Place { dereference: true, ..self.reference(pointer, pinning) },
            _ => self.in_register(value, Pinning::Loose),
        }
    }

    /// Where a pointer, a slice or a string is, as a place that can go on through it.
    fn reference(&mut self, value: &Expr<'a>, pinning: Pinning) -> Place {
        if pinning == Pinning::Pinned {
            return self.in_register(value, pinning);
        }
        let place = self.place(value, pinning);
        // A long chain is cut, so that each step costs no more than the last.
        if !place.dereference && place.steps.len() < 8 {
            return place;
        }
        let ty = self.erase(value.ty);
        self.at(value.span);
        Place::whole(Root::Register(self.load(place, ty)))
    }

    pub fn load(&mut self, place: Place, ty: TypeId) -> Reg {
        let dst = self.register("", ty);
        self.emit(Instruction::Load { dst, place });
        dst
    }

    /// `results` may have a second register, for whether a map has the key.
    pub fn read(&mut self, source: Destination, results: &[Reg]) {
        let dst = results[0];
        let instruction = match (source.as_register(), source) {
            (Some(src), _) => Instruction::Move { dst, src: src.into() },
            (_, Destination::Place(place)) => Instruction::Load { dst, place },
            (_, Destination::Entry { map, key }) => Instruction::Lookup {
                dst,
                found: results.get(1).copied().unwrap_or_else(|| self.register("", TypeId::BOOL)),
                map,
                key,
            },
        };
        self.emit(instruction);
    }

    pub fn write(&mut self, destination: Destination, src: Operand) {
        self.emit(match (destination.as_register(), destination) {
            (Some(dst), _) => Instruction::Move { dst, src },
            (_, Destination::Place(place)) => Instruction::Store { place, src },
            (_, Destination::Entry { map, key }) => Instruction::Put { map, key, value: src },
        });
    }
}
