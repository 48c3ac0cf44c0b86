//! The disassembler's names for types that are endless or long, which keep a listing linear in the module's size.
//!
//! Names are given in the order of first use, so a listing does not depend on the order of the type table.

use super::spell_name;
use crate::bytecode::{Type, TypeId, Types};
use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet, VecDeque};
use std::fmt::{self, Formatter};

pub struct Aliases<'a> {
    types: &'a Types,
    struct_names: OnceCell<HashSet<String>>,
    given: RefCell<Given>,
}

#[derive(Default)]
struct Given {
    names: HashMap<TypeId, String>,
    last_number: usize,
    undeclared: VecDeque<TypeId>,
}

impl<'a> Aliases<'a> {
    pub fn new(types: &'a Types) -> Self {
        Self { types, struct_names: OnceCell::new(), given: RefCell::default() }
    }

    fn struct_names(&self) -> &HashSet<String> {
        let name = |ty: &Type| if let Type::Struct { name, .. } = ty { Some(name.clone()) } else { None };
        self.struct_names.get_or_init(|| self.types.values().filter_map(name).collect())
    }

    pub fn spell(&self, ty: TypeId) -> String {
        if !self.types.is_long(ty) {
            return self.types.spell(ty);
        }
        let Given { names, last_number, undeclared } = &mut *self.given.borrow_mut();
        let new_name = || loop {
            *last_number += 1;
            let name = format!("T{last_number}");
            if !self.struct_names().contains(&*name) {
                undeclared.push_back(ty);
                break name;
            }
        };
        spell_name(names.entry(ty).or_insert_with(new_name)).into()
    }

    /// Declares the names that have been used, and those that their declarations use.
    pub fn declare(&self, f: &mut Formatter) -> fmt::Result {
        let next = || self.given.borrow_mut().undeclared.pop_front();
        while let Some(ty) = next() {
            writeln!(f, "type {} = {}", self.spell(ty), self.types.spell_with(ty, &mut |part| self.spell(part)))?;
        }
        Ok(())
    }
}
