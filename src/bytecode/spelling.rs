//! Types as the text form writes them. Written in full, a type may be endless or exponentially long, so whoever
//! spells one says how to abbreviate.

use super::text::spell_name;
use super::{Type, TypeId, Types};

/// How many types a spelling may mention before it counts as long.
const MAX_PARTS: usize = 32;

impl Types {
    /// The type for a message, with `...` where it repeats itself or grows long.
    pub fn spell(&self, ty: TypeId) -> String {
        self.abbreviate(ty, &mut Vec::new(), &mut { MAX_PARTS })
    }

    fn abbreviate(&self, ty: TypeId, open: &mut Vec<TypeId>, parts_left: &mut usize) -> String {
        if *parts_left == 0 || open.contains(&ty) {
            return "...".into();
        }
        *parts_left -= 1;
        open.push(ty);
        let text = self.spell_with(ty, &mut |part| self.abbreviate(part, open, parts_left));
        open.pop();
        text
    }

    /// Whether the type is endless or long when written in full.
    pub(super) fn is_long(&self, ty: TypeId) -> bool {
        let mut unspelled = vec![ty];
        for _ in 0..MAX_PARTS {
            match unspelled.pop().map(|ty| &self[ty]) {
                None => return false,
                Some(Type::Struct { .. }) => {}
                Some(Type::Function { parameters, results }) if parameters.len() + results.len() > MAX_PARTS => break,
                Some(other) => unspelled.extend(other.parts()),
            }
        }
        true
    }

    /// The outermost level of a type, around what `part` writes for the types within.
    pub(super) fn spell_with(&self, ty: TypeId, part: &mut dyn FnMut(TypeId) -> String) -> String {
        let mut list = |types: &[TypeId]| types.iter().map(|&ty| part(ty)).collect::<Vec<_>>().join(", ");
        match &self[ty] {
            Type::Bool => "bool".into(),
            Type::Number(number) => number.to_string(),
            Type::String => "string".into(),
            Type::Any => "any".into(),
            Type::Pointer(element) => format!("*{}", part(*element)),
            Type::Slice(element) => format!("[]{}", part(*element)),
            Type::Array { element, length } => format!("[{length}]{}", part(*element)),
            Type::Map { key, value } => format!("map[{}]{}", part(*key), part(*value)),
            Type::Struct { name, .. } => spell_name(name).into(),
            Type::Function { parameters, results } => match results.len() {
                0 => format!("func({})", list(parameters)),
                1 => format!("func({}) {}", list(parameters), list(results)),
                _ => format!("func({}) ({})", list(parameters), list(results)),
            },
        }
    }
}
