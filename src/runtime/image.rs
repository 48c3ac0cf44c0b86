//! A module made ready to run: where its registers, globals and constants lie. Both tiers work from this.

use super::roots::{self, Roots};
use super::{Address, FrameLayout, Location, Position, Slot};
use crate::bytecode::*;
use crate::num::IntType;

use std::sync::{Arc, OnceLock};

pub struct Image {
    pub module: Arc<Verified>,
    pub functions: Table<FunctionId, FunctionImage>,
    pub global_offsets: Table<GlobalId, u32>,
    pub global_bytes: u32,
    /// In register form, each made when first needed and never moved.
    constants: Table<ConstantId, OnceLock<Box<[u64]>>>,
}

pub struct FunctionImage {
    pub frame: FrameLayout,
    /// The stack that a call needs: the frame, and room to pass arguments to any callee.
    pub extent_bytes: u32,
    /// Whether the collector can run during a call.
    pub may_collect: bool,
    liveness: OnceLock<Option<Liveness>>,
    roots: OnceLock<Roots>,
}

impl Image {
    pub fn new(module: Arc<Verified>) -> Self {
        let frames = module.functions.map(|function| FrameLayout::new(&module, function));
        let extents: Vec<_> = (module.functions.iter())
            .map(|(id, function)| {
                let callees = function.callees().map(|callee| frames[callee].shared_bytes);
                frames[id].size_bytes + callees.max().unwrap_or(0)
            })
            .collect();
        let functions = (frames.into_iter().zip(extents).zip(roots::may_collect(&module)))
            .map(|((frame, extent_bytes), may_collect)| FunctionImage {
                frame,
                extent_bytes,
                may_collect,
                liveness: OnceLock::new(),
                roots: OnceLock::new(),
            })
            .collect();
        let mut global_bytes = 0;
        let global_offsets = module.globals.map(|global| {
            let offset = global_bytes;
            global_bytes += module.layout(global.ty).words() * 8;
            offset
        });
        let constants = module.constants.map(|_| OnceLock::new());
        Self { module, functions, global_offsets, global_bytes, constants }
    }

    /// `None` for a function too large to analyse, in which every register counts as live.
    pub fn liveness(&self, function: FunctionId) -> Option<&Liveness> {
        self.functions[function].liveness.get_or_init(|| Liveness::of(&self.module.functions[function])).as_ref()
    }

    /// The registers that may be read before they are written, and so must start as zero.
    pub fn registers_to_zero(&self, id: FunctionId) -> impl Iterator<Item = Reg> {
        let (function, live) = (&self.module.functions[id], self.liveness(id).map(|liveness| liveness.at(Label(0))));
        function
            .registers
            .ids()
            .filter(move |&reg| !function.is_parameter(reg) && live.is_none_or(|it| it.contains(reg)))
    }

    /// The registers that the collector must trace while the frame is at `position`.
    pub fn roots(&self, position: Position) -> &RegisterSet {
        self.functions[position.function].roots.get_or_init(|| Roots::new(self, position.function)).at(position.label)
    }

    /// A constant in register form. The words stay where they are for as long as the image lives.
    pub fn constant(&self, id: ConstantId) -> &[u64] {
        self.constants[id].get_or_init(|| self.register_form(id))
    }

    /// A string's words point into the module.
    pub(super) fn register_form(&self, id: ConstantId) -> Box<[u64]> {
        let Constant { ty, ref value } = self.module.constants[id];
        let mut words = vec![0; self.module.layout(ty).words() as usize].into_boxed_slice();
        match value {
            Value::Zero => {}
            Value::True => words[0] = 1,
            Value::Float(bits) => words[0] = *bits,
            Value::String(bytes) => words.copy_from_slice(&[Address::of(&bytes[..]).to_word(), bytes.len() as u64]),
            Value::Int(limbs) => {
                let fill = (limbs[limbs.len() - 1] as i64 >> 63) as u64;
                words.iter_mut().enumerate().for_each(|(at, word)| *word = limbs.get(at).copied().unwrap_or(fill));
            }
        }
        words
    }
}

/// One instruction of an image, and what there is to know about its operands.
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

    /// The type of an operand that the verifier requires to be an integer.
    pub fn int_type(self, operand: impl Into<Operand>) -> IntType {
        self.ty(operand).as_int().expect("the operand is an integer")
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
