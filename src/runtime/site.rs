//! One instruction of an image, and what both tiers need to know about it.

use super::{FrameLayout, Image, Location, Position, Slot};
use crate::bytecode::*;
use crate::num::{FloatType, IntType, NumberType};

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub image: &'a Image,
    pub position: Position,
}

impl<'a> Site<'a> {
    pub fn entry(image: &'a Image, function: FunctionId) -> Self {
        Self { image, position: Position { function, label: Label(0) } }
    }

    pub fn module(self) -> &'a Verified {
        &self.image.module
    }

    pub fn function(self) -> &'a Function {
        &self.module().functions[self.position.function]
    }

    pub fn instruction(self) -> &'a Instruction {
        &self.function().code[self.position.label]
    }

    pub fn frame(self) -> &'a FrameLayout {
        &self.image.functions[self.position.function].frame
    }

    pub fn slot(self, reg: Reg) -> Slot {
        self.frame().registers[reg]
    }

    pub fn type_id(self, operand: impl Into<Operand>) -> TypeId {
        self.module().type_of(self.function(), operand.into())
    }

    pub fn ty(self, operand: impl Into<Operand>) -> &'a Type {
        &self.module().types[self.type_id(operand)]
    }

    /// The type of an integer, or of the raw integer of a fixed-point number.
    pub fn int_type(self, operand: impl Into<Operand>) -> IntType {
        Value::holder(self.number_type(operand)).expect("the operand has a width")
    }

    pub fn words(self, operand: impl Into<Operand>) -> u32 {
        self.module().layout(self.type_id(operand)).words()
    }

    pub fn location(self, operand: impl Into<Operand>) -> Location {
        match operand.into() {
            Operand::Register(reg) => self.slot(reg).into(),
            Operand::Constant(id) => Location::constant(self.image.constant(id)),
        }
    }

    /// The value of a constant that takes one word.
    pub fn constant_word(self, operand: Operand) -> Option<u64> {
        match operand {
            Operand::Constant(id) if self.words(operand) == 1 => Some(self.image.constant(id)[0]),
            _ => None,
        }
    }

    /// The way from a place's root to its value, and that value's type. A constant index that is within its array
    /// is only an offset.
    pub fn hops(self, place: &Place) -> (Vec<Hop>, TypeId) {
        let (mut hops, ty) = self.module().hops(self.function(), place);
        for hop in &mut hops {
            if let Hop::Array { index, length, stride_bytes } = *hop
                && let Some(index) = self.constant_word(index).filter(|&index| index < length.into())
            {
                *hop = Hop::Offset(index as u32 * stride_bytes);
            }
        }
        (hops, ty)
    }

    /// The other operand, if one is nil.
    pub fn tested_for_nil(self, lhs: Operand, rhs: Operand) -> Option<Operand> {
        match (lhs, rhs) {
            (tested, Operand::Constant(_)) | (Operand::Constant(_), tested) if self.ty(tested).has_nil() => {
                Some(tested)
            }
            _ => None,
        }
    }

    /// Which word of a reference is zero exactly if it is nil.
    pub fn identity_word(self, reference: Operand) -> u32 {
        matches!(self.ty(reference), Type::Function { .. } | Type::Any).into()
    }

    pub fn is_map(self, operand: impl Into<Operand>) -> bool {
        matches!(self.ty(operand), Type::Map { .. })
    }

    /// The size of the elements of a string, a slice, or an array behind a pointer.
    pub fn stride_bytes(self, sequence: impl Into<Operand>) -> u32 {
        let types = &self.module().types;
        let element = types[Step::container(types, self.type_id(sequence))].element();
        self.module().layout(element.unwrap_or(TypeId::U8)).size_bytes
    }

    /// The length of the array that the operand points to, if that is what it does.
    pub fn array_length(self, pointer: Operand) -> Option<u64> {
        let types = &self.module().types;
        match types[Step::container(types, self.type_id(pointer))] {
            Type::Array { length, .. } => Some(length),
            _ => None,
        }
    }
}

/// What kind of work an instruction on numbers is.
impl Site<'_> {
    /// The type of an operand that the verifier requires to be a number.
    pub fn number_type(self, operand: impl Into<Operand>) -> NumberType {
        self.ty(operand).as_number().expect("the operand is a number")
    }

    /// The register that the instruction writes, or the first of them.
    pub fn destination(self) -> Option<Reg> {
        self.instruction().destination()
    }

    /// The types of the numbers that it reads and writes, less any that only counts or measures.
    pub fn number_types(self) -> Vec<NumberType> {
        use Instruction as I;
        let mut operands = Vec::new();
        match *self.instruction() {
            I::Arithmetic { op: ArithmeticOp::Shl, lhs: src, .. }
            | I::Checked { op: ArithmeticOp::Shl, lhs: src, .. }
            | I::Shift { src, .. } => operands.push(src),
            I::Count { src, .. } => operands.push(src),
            I::Order { lhs, rhs, .. } => operands.extend([lhs, rhs]),
            ref instruction => {
                instruction.for_each_def(|reg| operands.push(reg.into()));
                instruction.for_each_use(|operand| operands.push(operand));
            }
        }
        operands.into_iter().filter_map(|operand| self.ty(operand).as_number()).collect()
    }

    pub fn is_copy(self) -> bool {
        self.instruction().is_copy(|operand| self.ty(operand))
    }

    pub fn may_draw(self) -> bool {
        self.instruction().may_draw(|operand| self.ty(operand))
    }

    pub fn draws(self) -> bool {
        self.instruction().draws(|operand| self.ty(operand))
    }

    /// Whether it can raise status flags that the program reads. Only its routine does that.
    pub fn raises_flags(self) -> bool {
        self.image.reads_flags && self.instruction().raises_flags(|operand| self.ty(operand))
    }

    /// `f32` or `f64` with the default modes, if all its numbers have that one type.
    pub fn host_float(self) -> Option<FloatType> {
        let types = self.number_types();
        [FloatType::F32, FloatType::F64]
            .into_iter()
            .find(|&host| !types.is_empty() && types.iter().all(|&ty| ty == NumberType::Float(host)))
    }

    /// Whether it is plain work on integers, given what [`Self::int_type`] makes of fixed point: all its numbers are
    /// integers, or they have one scale and the operation does not care which.
    pub fn is_integer_work(self) -> bool {
        use {ArithmeticOp::*, Instruction as I};
        let ignores_scale = match *self.instruction() {
            I::Arithmetic { op, .. } | I::Checked { op, .. } => matches!(op, Add | Sub | Shl),
            I::Unary { op, .. } => matches!(op, UnaryOp::Neg | UnaryOp::Abs),
            I::Count { .. } => false,
            _ => true,
        };
        let scale = |ty: &NumberType| match *ty {
            NumberType::Int(_) => Some(0),
            // Padding can leave the raw integer a limb short of the register.
            NumberType::Fixed(fixed)
                if ignores_scale && fixed.raw().limb_count() as u32 == fixed.width().div_ceil(64) =>
            {
                Some(fixed.scale())
            }
            _ => None,
        };
        let (types, mut has_big) = (self.number_types(), false);
        self.instruction().for_each_use(|operand| has_big |= self.ty(operand).is_big());
        !has_big
            && !self.draws()
            && !self.raises_flags()
            && types.iter().all(|ty| scale(ty).is_some() && scale(ty) == scale(&types[0]))
    }
}
