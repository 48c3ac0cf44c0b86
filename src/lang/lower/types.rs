//! Erasure: the bytecode's type for each of the language's. Defined types lose their names and interfaces their methods,
//! so any two types that convert into each other for free get one entry.

use super::Names;
use crate::bytecode::{self, StructField, TypeId};
use crate::lang::types::{Ty, Type, Types};
use rustc_hash::FxHashMap;

pub struct Erasure<'a> {
    pub source: Types<'a>,
    erased: bytecode::Types,
    /// `None` for a type whose parts are being erased.
    by_source: FxHashMap<Ty, Option<TypeId>>,
    by_shape: FxHashMap<bytecode::Type, TypeId>,
    /// Structs whose fields are still to come. Putting those off is what ends most recursive types.
    unfilled: Vec<(TypeId, Ty)>,
    environments: FxHashMap<Vec<TypeId>, TypeId>,
    sizes: FxHashMap<Ty, u64>,
    struct_names: Names,
}

impl<'a> Erasure<'a> {
    pub fn new(source: Types<'a>) -> Self {
        let (erased, by_source, by_shape, unfilled, environments, sizes, struct_names) = Default::default();
        let mut erasure = Self { source, erased, by_source, by_shape, unfilled, environments, sizes, struct_names };
        for ty in bytecode::Type::PREDECLARED {
            erasure.intern(ty);
        }
        erasure
    }

    fn underlying(&self, ty: Ty) -> Ty {
        self.source.known_underlying(ty.or_default()).expect("the checker has completed every type")
    }

    pub fn shape(&self, ty: Ty) -> Type<'a> {
        self.source[self.underlying(ty)]
    }

    pub fn intern(&mut self, ty: bytecode::Type) -> TypeId {
        *self.by_shape.entry(ty).or_insert_with_key(|ty| self.erased.push(ty.clone()))
    }

    pub fn pointer_to(&mut self, target: TypeId) -> TypeId {
        self.intern(bytecode::Type::Pointer(target))
    }

    pub fn erase(&mut self, written: Ty) -> TypeId {
        let ty = self.underlying(written);
        let ty = self.source.untagged(ty);
        match self.by_source.get_mut(&ty) {
            Some(Some(id)) => return *id,
            // As in `type List []List`: its entry is made now, and filled in once its parts have theirs.
            Some(under_way) => return *under_way.insert(self.erased.push(bytecode::Type::Bool)),
            None => self.by_source.insert(ty, None),
        };
        let erased = match self.source[ty] {
            Type::Bool => bytecode::Type::Bool,
            Type::String => bytecode::Type::String,
            Type::Number(number, _) => bytecode::Type::Number(number),
            Type::Pointer(target) => bytecode::Type::Pointer(self.erase(target)),
            Type::Slice(element) => bytecode::Type::Slice(self.erase(element)),
            Type::Array(element, length) => bytecode::Type::Array { element: self.erase(element), length },
            Type::Map(key, value) => bytecode::Type::Map { key: self.erase(key), value: self.erase(value) },
            Type::Function(it) => bytecode::Type::Function {
                parameters: self.erase_all(it.parameters),
                results: self.erase_all(it.results),
            },
            Type::Interface(_) => bytecode::Type::Any,
            Type::Struct(_) | Type::Complex(_) => {
                let is_literal = matches!(self.source[written], Type::Struct(_));
                let name = if is_literal {
                    "struct".into()
                } else {
                    self.source.run_time_name(written.or_default()).replace("main.", "")
                };
                let id = self.new_struct(&name, Vec::new());
                self.unfilled.push((id, ty));
                self.by_source.insert(ty, Some(id));
                return id;
            }
            _ => unreachable!("no value has the type {}", self.source.spell(ty)),
        };
        let id = match self.by_source[&ty] {
            Some(reserved) => {
                self.by_shape.insert(erased.clone(), reserved);
                self.erased[reserved] = erased;
                reserved
            }
            None => self.intern(erased),
        };
        self.by_source.insert(ty, Some(id));
        id
    }

    pub fn erase_all(&mut self, types: &[Ty]) -> Vec<TypeId> {
        types.iter().map(|&ty| self.erase(ty)).collect()
    }

    fn new_struct(&mut self, name: &str, fields: Vec<StructField>) -> TypeId {
        self.erased.push(bytecode::Type::Struct { name: self.struct_names.unique(name), fields })
    }

    /// A struct for what a closure captures.
    pub fn environment(&mut self, captures: Vec<TypeId>) -> TypeId {
        self.environments.get(&captures).copied().unwrap_or_else(|| {
            let fields = captures.iter().enumerate().map(|(index, &ty)| StructField { name: format!("v{index}"), ty });
            let id = self.new_struct("closure", fields.collect());
            self.environments.insert(captures, id);
            id
        })
    }

    /// Roughly how many scalars a value holds.
    pub fn scalar_count(&mut self, ty: Ty) -> u64 {
        let count = match self.shape(ty) {
            Type::Array(element, length) => return self.scalar_count(element).saturating_mul(length),
            Type::Struct(_) if let Some(&known) = self.sizes.get(&ty) => return known,
            Type::Struct(fields) => fields.iter().map(|field| self.scalar_count(field.ty)).fold(0, u64::saturating_add),
            _ => return 1,
        };
        self.sizes.insert(ty, count);
        count
    }

    pub fn finish(mut self) -> bytecode::Types {
        while let Some((id, ty)) = self.unfilled.pop() {
            let parts = match self.source[ty] {
                Type::Struct(fields) => fields.iter().map(|field| (field.name.text, field.ty)).collect(),
                Type::Complex(part) => vec![("real", part), ("imag", part)],
                _ => Vec::new(),
            };
            let mut names = Names::default();
            let parts = parts
                .into_iter()
                .map(|(name, ty)| StructField { name: names.unique(name), ty: self.erase(ty) })
                .collect();
            if let bytecode::Type::Struct { fields, .. } = &mut self.erased[id] {
                *fields = parts;
            }
        }
        self.erased
    }
}
