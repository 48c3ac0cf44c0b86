//! How values lie in memory. The answer is the same on every host, and for numbers it is C's.
//!
//! A number with a width takes the least of 1, 2, 4 or 8 bytes that holds it, or whole 64-bit limbs, with the spare bits
//! extending it by its signedness. A pointer takes 8 bytes; a string adds a length, and a slice a capacity too.
//! A `bigint`, a `rat` and a `bigfloat` take two, three and four words. A map is one word, and a function or an `any` two.

use super::{Table, Type, TypeId, Types, limits};
use crate::num::NumberType;

#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// A multiple of the alignment.
    pub size_bytes: u32,
    pub align_bytes: u32,
    pub holds_references: bool,
    /// Whether `eq` takes two values of the type.
    pub is_comparable: bool,
    /// Empty but for a struct.
    pub field_offsets: Vec<u32>,
    depth: u32,
}

impl Layout {
    fn scalar(size_bytes: u32, holds_references: bool) -> Self {
        Self { size_bytes, align_bytes: size_bytes.min(8), holds_references, is_comparable: true, ..Self::default() }
    }

    fn incomparable(size_bytes: u32) -> Self {
        Self { is_comparable: false, ..Self::scalar(size_bytes, true) }
    }

    /// The 64-bit words that the value takes in a register.
    pub fn words(&self) -> u32 {
        self.size_bytes.div_ceil(8)
    }
}

pub type Layouts = Table<TypeId, Layout>;

/// Lays out every type, or says which one cannot be and why.
pub fn lay_out(types: &Types) -> Result<Layouts, (TypeId, String)> {
    let mut walk = Walk { types, done: types.map(|_| None), open: Vec::new() };
    types.ids().map(|ty| walk.visit(ty).cloned()).collect()
}

struct Walk<'a> {
    types: &'a Types,
    done: Table<TypeId, Option<Layout>>,
    /// The types that contain the current one.
    open: Vec<TypeId>,
}

impl Walk<'_> {
    fn visit(&mut self, ty: TypeId) -> Result<&Layout, (TypeId, String)> {
        let layout = match self.done[ty].take() {
            Some(layout) => layout,
            None => {
                if self.open.contains(&ty) {
                    return Err((ty, format!("`{}` contains itself; use a pointer", self.types.spell(ty))));
                }
                self.open.push(ty);
                check_depth(self.open.len() as u32 - 1).map_err(|cause| (ty, cause))?;
                let layout = self.measure(ty)?;
                check_depth(layout.depth).map_err(|cause| (ty, cause))?;
                self.open.pop();
                layout
            }
        };
        Ok(self.done[ty].insert(layout))
    }

    fn measure(&mut self, ty: TypeId) -> Result<Layout, (TypeId, String)> {
        let types = self.types;
        let within_limit = |bytes: u64| match bytes {
            ..=limits::VALUE_BYTES => Ok(bytes as u32),
            _ => Err((ty, format!("`{}` takes more than {} bytes", types.spell(ty), limits::VALUE_BYTES))),
        };
        Ok(match &types[ty] {
            Type::Bool => Layout::scalar(1, false),
            Type::Number(number) => match (number, types[ty].width_bits()) {
                (_, Some(width @ ..=64)) => Layout::scalar(width.div_ceil(8).next_power_of_two(), false),
                (_, Some(width)) => Layout::scalar(width.div_ceil(64) * 8, false),
                (NumberType::BigInt(_), _) => Layout::scalar(16, true),
                (NumberType::Rat, _) => Layout::scalar(24, true),
                _ => Layout::scalar(32, true),
            },
            Type::Pointer(_) => Layout::scalar(8, true),
            Type::String | Type::Any => Layout::scalar(16, true),
            Type::Map { .. } => Layout::incomparable(8),
            Type::Function { .. } => Layout::incomparable(16),
            Type::Slice(_) => Layout::incomparable(24),
            Type::Array { element, length } => {
                let element = self.visit(*element)?;
                within_limit(*length)?;
                Layout {
                    size_bytes: within_limit(u64::from(element.size_bytes) * length)?,
                    align_bytes: element.align_bytes,
                    holds_references: element.holds_references && *length > 0,
                    is_comparable: element.is_comparable,
                    field_offsets: Vec::new(),
                    depth: element.depth + 1,
                }
            }
            Type::Struct { fields, .. } => {
                let mut whole = Layout { align_bytes: 1, is_comparable: true, ..Layout::default() };
                for field in fields {
                    let field = self.visit(field.ty)?;
                    let offset = whole.size_bytes.next_multiple_of(field.align_bytes);
                    whole.field_offsets.push(offset);
                    whole.size_bytes = within_limit(u64::from(offset) + u64::from(field.size_bytes))?;
                    whole.align_bytes = whole.align_bytes.max(field.align_bytes);
                    whole.holds_references |= field.holds_references;
                    whole.is_comparable &= field.is_comparable;
                    whole.depth = whole.depth.max(field.depth + 1);
                }
                whole.size_bytes = whole.size_bytes.next_multiple_of(whole.align_bytes);
                whole
            }
        })
    }
}

pub fn check_depth(depth: u32) -> Result<(), String> {
    match depth {
        ..=limits::TYPE_DEPTH => Ok(()),
        _ => Err(format!("a type nests more than {} levels deep", limits::TYPE_DEPTH)),
    }
}

/// The scalars within a value, with their offsets, in memory order.
pub fn scalars(types: &Types, layouts: &Layouts, ty: TypeId) -> impl Iterator<Item = (TypeId, u32)> {
    // Each entry is a value, its offset, and how many of its parts are done.
    let mut open = vec![(ty, 0, 0)];
    std::iter::from_fn(move || {
        loop {
            let (ty, offset, done) = open.pop()?;
            let (part, part_offset) = match &types[ty] {
                _ if layouts[ty].size_bytes == 0 => continue,
                Type::Array { element, length } if u64::from(done) < *length => {
                    (*element, done * layouts[*element].size_bytes)
                }
                Type::Struct { fields, .. } if (done as usize) < fields.len() => {
                    (fields[done as usize].ty, layouts[ty].field_offsets[done as usize])
                }
                Type::Array { .. } | Type::Struct { .. } => continue,
                _ => return Some((ty, offset)),
            };
            open.extend([(ty, offset, done + 1), (part, offset + part_offset, 0)]);
        }
    })
}
