//! The types of one program. They are few, so that values of the same type often meet.

use crate::common::value::Type;
use crate::numbers::types::{self as number_types, Family::*};
use crate::numbers::value;
use crate::random::{self, Random};
use apvm::num::{FloatType, IntType, NumberType, Overflow, Rounding};
use fastrand::Rng;
use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

/// Any type of the bytecode.
#[derive(Clone, PartialEq)]
pub enum Shape {
    Scalar(Type),
    Pointer(Rc<Shape>),
    Slice(Rc<Shape>),
    Array(u32, Rc<Shape>),
    Struct(usize),
}

impl Shape {
    pub const BOOL: Self = Self::Scalar(Type::Bool);
    pub const I64: Self = Self::Scalar(Type::I64);
    pub const U8: Self = Self::Scalar(Type::Int(IntType::U8));
    pub const STRING: Self = Self::Scalar(Type::String);

    pub fn number(ty: NumberType) -> Self {
        match ty {
            NumberType::Float(FloatType::F32) => Self::Scalar(Type::F32),
            NumberType::Float(FloatType::F64) => Self::Scalar(Type::F64),
            _ => Self::Scalar(ty.into()),
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Scalar(_))
    }

    pub fn has_parts(&self) -> bool {
        !self.is_scalar() || *self == Self::STRING
    }

    /// Any value of a scalar, and otherwise `nil`.
    pub fn literal(&self, rng: &mut Rng) -> String {
        match *self {
            Self::Scalar(Type::Number(ty)) => value::any(rng, ty).to_string(),
            Self::Scalar(ty) => random::value(rng, ty).to_string(),
            _ => "nil".into(),
        }
    }

    pub fn pointer(&self) -> Self {
        Self::Pointer(self.clone().into())
    }

    pub fn slice(&self) -> Self {
        Self::Slice(self.clone().into())
    }
}

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Scalar(ty) => ty.fmt(f),
            Self::Pointer(target) => write!(f, "*{target}"),
            Self::Slice(element) => write!(f, "[]{element}"),
            Self::Array(length, element) => write!(f, "[{length}]{element}"),
            Self::Struct(number) => write!(f, "Struct{number}"),
        }
    }
}

pub struct Types {
    pub integers: Vec<IntType>,
    pub numbers: Vec<NumberType>,
    scalars: Vec<Shape>,
    /// Closed under taking parts: a field, an element or a target is a scalar, or is in this list.
    pub composites: Vec<Shape>,
    /// The fields of each struct, which are named `field0` and so on.
    pub structs: Vec<Vec<Shape>>,
}

impl Types {
    pub fn new(rng: &mut Rng, may_trap: bool) -> Self {
        let mut integers = vec![IntType::I64, IntType::U8];
        let overflow = |rng: &mut Rng| match rng.pick(&Overflow::ALL) {
            Overflow::Trap if !may_trap || rng.bool() => Overflow::Wrap,
            overflow => overflow,
        };
        integers.extend([(); 3].map(|()| random::integer_type(rng).with_overflow(overflow(rng))));
        let families: [&[_]; 3] = [
            &[NamedNarrowFloat, NamedNarrowFloat, CustomNarrowFloat, WideFloat],
            &[WordFixed, Fixed],
            &[BigInt, BigInt, Rat, BigFloat],
        ];
        let numbers = Vec::from(families.map(|families| {
            let ty = number_types::any(rng, families);
            number_types::with_modes(ty, number_types::rounding(ty).unwrap_or(Rounding::NearestEven), overflow(rng))
        }));
        let others = [Type::Bool, Type::F32, Type::F64, Type::String];
        let scalars = integers.iter().copied().map(Type::Int).chain(others).map(Shape::Scalar);
        let scalars = scalars.chain(numbers.iter().copied().map(Shape::number)).collect();
        let mut types = Self { integers, numbers, scalars, composites: Vec::new(), structs: Vec::new() };
        types.add_struct(rng);
        for _ in 0..3 {
            let part = types.any(rng);
            match rng.u32(..5) {
                0 => types.add_struct(rng),
                1 => types.add(part.pointer()),
                2 => types.add(part.slice()),
                _ => {
                    // Long arrays are copied and zeroed by calls, and short ones inline.
                    let lengths = if part.is_scalar() { [0, 3, 5, 20] } else { [1, 2, 2, 3] };
                    let array = Shape::Array(rng.pick(&lengths), part.into());
                    types.add(if rng.bool() { array.pointer() } else { array.clone() });
                    types.add(array);
                }
            }
        }
        let element = types.any(rng);
        types.add(element.slice());
        types
    }

    fn add(&mut self, composite: Shape) {
        if !self.composites.contains(&composite) {
            self.composites.push(composite);
        }
    }

    /// One field leads to more of the same struct, so that there can be lists, trees and cycles.
    fn add_struct(&mut self, rng: &mut Rng) {
        let itself = Shape::Struct(self.structs.len());
        let link = if rng.one_in(4) { itself.slice() } else { itself.pointer() };
        let mut fields: Vec<_> = (0..rng.u32(1..=4)).map(|_| self.any(rng)).collect();
        fields.insert(rng.u32(..=fields.len() as u32) as usize, link.clone());
        self.structs.push(fields);
        self.composites.extend([itself, link]);
    }

    pub fn any(&self, rng: &mut Rng) -> Shape {
        let is_composite = !self.composites.is_empty() && rng.bool();
        rng.pick(if is_composite { &self.composites } else { &self.scalars })
    }

    pub fn declarations(&self) -> String {
        let declaration = |(number, fields): (usize, &Vec<Shape>)| {
            let fields: String = fields.iter().enumerate().map(|(at, shape)| format!("field{at} {shape}\n")).collect();
            format!("type {} = struct {{\n{fields}}}\n", Shape::Struct(number))
        };
        self.structs.iter().enumerate().map(declaration).collect()
    }

    /// What follows the type in a global's declaration. A list may stop short.
    pub fn initializer(&self, rng: &mut Rng, shape: &Shape) -> String {
        let mut literals = self.literals(rng, shape);
        literals.truncate(rng.u32(..30) as usize);
        match shape {
            _ if literals.is_empty() => String::new(),
            Shape::Array(..) | Shape::Struct(_) => format!(" = {{{}}}", literals.join(", ")),
            _ => format!(" = {}", literals[0]),
        }
    }

    fn literals(&self, rng: &mut Rng, shape: &Shape) -> Vec<String> {
        match shape {
            Shape::Scalar(_) | Shape::Pointer(_) | Shape::Slice(_) => vec![shape.literal(rng)],
            Shape::Array(length, element) => (0..*length).flat_map(|_| self.literals(rng, element)).collect(),
            Shape::Struct(number) => self.structs[*number].iter().flat_map(|field| self.literals(rng, field)).collect(),
        }
    }
}
