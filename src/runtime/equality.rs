//! Comparing and hashing values of any comparable type as they lie in memory. Both take the same walk, so equal values
//! have equal hashes.
//!
//! The walk goes in the order of the fields and stops at the first difference, which decides whether it meets a class
//! that cannot be compared. It keeps its own stack, because an `any` may hold another to any depth.

#![allow(unsafe_code)]

use super::fault::Explanation;
use super::{Address, Fault, FaultKind, Image, Packing, Task, big};
use crate::bytecode::{ClassId, Type, TypeId};
use crate::num::{BigFloat, BigFloatRef, Context, FloatType, NumberRef, NumberType};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// A method can make a value hold itself, so a walk must give up somewhere.
const MAX_DEPTH: u32 = 1 << 22;

pub struct Part {
    pub offset: u32,
    pub piece: Piece,
}

#[derive(Clone, Copy)]
pub enum Piece {
    Leaf(Leaf),
    Any,
    Elements { ty: TypeId, count: u32 },
}

#[derive(Clone, Copy)]
pub enum Leaf {
    /// Values that are equal exactly if this many bytes are.
    Bytes(u32),
    String,
    F64,
    /// Any other float, or a big number.
    Number(NumberType, Packing),
}

/// Why a walk could not be finished.
pub enum Obstacle {
    Incomparable(ClassId),
    TooDeep,
    Interrupted,
}

pub fn parts(image: &Image, ty: TypeId) -> Vec<Part> {
    let (module, layout) = (&image.module, image.module.layout(ty));
    let piece = match &module.types[ty] {
        _ if layout.size_bytes == 0 => return Vec::new(),
        Type::Struct { fields, .. } => {
            return field_parts(image, fields.iter().map(|it| it.ty).zip(&layout.field_offsets));
        }
        &Type::Array { element, length } => match image.comparison(element) {
            [Part { piece: Piece::Leaf(Leaf::Bytes(bytes)), .. }] if *bytes == module.layout(element).size_bytes => {
                Piece::Leaf(Leaf::Bytes(layout.size_bytes))
            }
            _ => Piece::Elements { ty: element, count: length as u32 },
        },
        Type::Any => Piece::Any,
        Type::String => Piece::Leaf(Leaf::String),
        Type::Number(NumberType::Float(FloatType::F64)) => Piece::Leaf(Leaf::F64),
        other @ &Type::Number(number) if other.is_big() || other.as_float().is_some() => {
            Piece::Leaf(Leaf::Number(number, Packing::of(module, ty)))
        }
        _ => Piece::Leaf(Leaf::Bytes(layout.size_bytes)),
    };
    vec![Part { offset: 0, piece }]
}

fn field_parts<'a>(image: &Image, fields: impl Iterator<Item = (TypeId, &'a u32)>) -> Vec<Part> {
    let mut parts = Vec::new();
    for (ty, &start) in fields {
        let (offset, piece) = match image.comparison(ty) {
            [] => continue,
            [only] => (start + only.offset, only.piece),
            _ => (start, Piece::Elements { ty, count: 1 }),
        };
        match (parts.last_mut(), piece) {
            (Some(Part { offset: before, piece: Piece::Leaf(Leaf::Bytes(run)) }), Piece::Leaf(Leaf::Bytes(bytes)))
                if *before + *run == offset =>
            {
                *run += bytes
            }
            _ => parts.push(Part { offset, piece }),
        }
    }
    parts
}

/// # Safety
///
/// Both addresses must hold a value of the type.
pub unsafe fn are_equal(task: &Task, ty: TypeId, values: [Address; 2]) -> Result<bool, Obstacle> {
    // SAFETY: the caller's promise, and the walk gives the addresses of leaves of the kind that it names.
    unsafe {
        walk(task, ty, values, |leaf, [a, b]| match leaf {
            Leaf::Bytes(8) => a.read::<[u8; 8]>() == b.read::<[u8; 8]>(),
            Leaf::Bytes(count) => a.bytes(count.into()) == b.bytes(count.into()),
            Leaf::String => a.string() == b.string(),
            Leaf::F64 => a.read::<f64>() == b.read::<f64>(),
            Leaf::Number(ty, packing) => {
                let (mut left, mut right) = ([0; 2], [0; 2]);
                let (a, b) = (number(ty, packing, a, &mut left), number(ty, packing, b, &mut right));
                a.compare(b, &mut Context::default()) == Some(Ordering::Equal)
            }
        })
    }
}

/// Feeds a value to the hasher, and says whether it equals itself. One that holds a NaN does not.
///
/// # Safety
///
/// The address must hold a value of the type.
pub unsafe fn hash(task: &Task, ty: TypeId, value: Address, hasher: &mut impl Hasher) -> Result<bool, Obstacle> {
    let mut has_nan = false;
    // SAFETY: the caller's promise, and the walk gives the addresses of leaves of the kind that it names.
    unsafe {
        walk(task, ty, [value], |leaf, [value]| {
            match leaf {
                Leaf::Bytes(8) => hasher.write_u64(u64::from_ne_bytes(value.read())),
                Leaf::Bytes(count) => hasher.write(value.bytes(count.into())),
                Leaf::String => value.string().hash(hasher),
                Leaf::F64 => {
                    has_nan |= value.read::<f64>().is_nan();
                    // The sum makes -0 into +0.
                    hasher.write_u64((value.read::<f64>() + 0.0).to_bits());
                }
                Leaf::Number(ty, packing) => match number(ty, packing, value, &mut [0; 2]) {
                    number if number.is_nan() => has_nan = true,
                    number => hash_number(number, hasher),
                },
            }
            true
        })?;
    }
    Ok(!has_nan)
}

fn hash_number(number: NumberRef, hasher: &mut impl Hasher) {
    match number {
        _ if number.is_zero() => hasher.write_u8(0),
        NumberRef::BigInt(int) => (int.negative, int.magnitude).hash(hasher),
        NumberRef::Rat(ratio) => (ratio.numerator.negative, ratio.numerator.magnitude, ratio.denominator).hash(hasher),
        NumberRef::BigFloat(BigFloatRef { negative, significand, exponent, .. }) => {
            (negative, significand, exponent).hash(hasher)
        }
        NumberRef::Float(&[bits], _) => hasher.write_u64(bits),
        // Some wide formats have several encodings of one value.
        _ => BigFloat::from_number(number)
            .iter()
            .for_each(|exact| hash_number(NumberRef::BigFloat(exact.view()), hasher)),
    }
}

/// # Safety
///
/// The address must hold a float or a big number of the type, which stays unchanged for `'a`.
unsafe fn number<'a>(ty: NumberType, packing: Packing, value: Address, spare: &'a mut [u64; 2]) -> NumberRef<'a> {
    // SAFETY: the caller's promise. All but the narrow floats are whole words.
    unsafe {
        match (ty, packing) {
            (NumberType::Float(float), Packing::Scalar { .. }) => {
                packing.load(Address(spare.as_mut_ptr().expose_provenance()), value);
                NumberRef::Float(&spare[..1], float.format())
            }
            (NumberType::Float(float), _) => {
                NumberRef::Float(value.words(u64::from(packing.size_bytes()) / 8), float.format())
            }
            _ => big::decode(ty, value.words(u64::from(packing.size_bytes()) / 8), spare),
        }
    }
}

/// A run of elements that is being walked, in each of `N` values.
struct Run<'a, const N: usize> {
    ty: TypeId,
    element: [Address; N],
    parts_left: &'a [Part],
    elements_after: u32,
    depth: u32,
}

/// Visits the leaves of `N` values side by side, and says whether `visit` accepted them all. It must refuse bytes that
/// differ.
///
/// # Safety
///
/// Each address must hold a value of the type.
unsafe fn walk<const N: usize>(
    task: &Task,
    ty: TypeId,
    values: [Address; N],
    mut visit: impl FnMut(Leaf, [Address; N]) -> bool,
) -> Result<bool, Obstacle> {
    let (image, module) = (&*task.image, &*task.image.module);
    let start = |ty, element, count: u32, depth| Run {
        ty,
        element,
        parts_left: image.comparison(ty),
        elements_after: count - 1,
        depth,
    };
    let (mut run, mut outer_runs) = (start(ty, values, 1, 0), Vec::new());
    loop {
        let Some(part) = run.parts_left.split_off_first() else {
            if run.elements_after > 0 {
                let next = run.element.map(|it| it.plus(module.layout(run.ty).size_bytes.into()));
                run = start(run.ty, next, run.elements_after, run.depth);
            } else if let Some(outer) = outer_runs.pop() {
                run = outer;
            } else {
                return Ok(true);
            }
            continue;
        };
        let at = run.element.map(|it| it.plus(part.offset.into()));
        let inner = match part.piece {
            Piece::Leaf(leaf) if visit(leaf, at) => continue,
            Piece::Elements { ty, count } => start(ty, at, count, run.depth + 1),
            Piece::Any if visit(Leaf::Bytes(8), at.map(|any| any.plus(8))) => {
                // SAFETY: each is an `any`. They have one class, since `visit` accepted those words.
                let held = at.map(|any| unsafe { any.read::<[u64; 2]>() });
                let Some(class) = ClassId::from_word(held[0][1]) else { continue };
                match module.classes[class].ty {
                    ty if module.types[ty].is_pointer() => start(ty, at, 1, run.depth),
                    ty if !module.layout(ty).is_comparable => return Err(Obstacle::Incomparable(class)),
                    _ if run.depth > MAX_DEPTH => return Err(Obstacle::TooDeep),
                    _ if task.is_interrupted() => return Err(Obstacle::Interrupted),
                    ty => start(ty, held.map(|[address, _]| Address::from_word(address)), 1, run.depth + 1),
                }
            }
            Piece::Leaf(_) | Piece::Any => return Ok(false),
        };
        let outer = std::mem::replace(&mut run, inner);
        if !outer.parts_left.is_empty() || outer.elements_after > 0 {
            outer_runs.try_reserve(1).map_err(|_| Obstacle::TooDeep)?;
            outer_runs.push(outer);
        }
    }
}

impl Obstacle {
    /// `attempt` is what the message says before the name of an incomparable class.
    #[cold]
    pub fn into_fault(self, task: &mut Task, attempt: &str) -> Fault {
        match self {
            Self::Incomparable(class) => {
                task.panic(format!("{attempt} type {}", task.image.module.classes[class].name))
            }
            Self::TooDeep => task.explain(Explanation::Exhausted("stack overflow: a value nests too deeply".into())),
            Self::Interrupted => FaultKind::Interrupted.into(),
        }
    }
}
