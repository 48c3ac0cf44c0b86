//! Lowering: from the typed tree to plain bytecode, with a register for every variable and every temporary. Making
//! that code good is the optimiser's job.

mod body;
mod bulk;
mod data;
mod expression;
mod place;
mod types;

use super::source::{Sources, Span};
use super::tree::{self, Program, VariableId};
use crate::bytecode::*;
use rustc_hash::{FxHashMap, FxHashSet};

struct Lowering<'p, 'a> {
    /// All of the program but its types, which `erasure` has.
    variables: &'p Table<VariableId, tree::Variable<'a>>,
    functions: &'p Table<FunctionId, tree::Function<'a>>,
    offered_panic: Option<GlobalId>,
    reads_flags: bool,
    sources: &'p Sources<'a>,
    erasure: types::Erasure<'a>,
    module: Module,
    constants: FxHashMap<(TypeId, Option<super::constant::Constant>), ConstantId>,
    /// Where each variable of the current function is.
    storage: Table<VariableId, place::Storage>,
    /// For each function that is used as a value, one that takes an environment and ignores it.
    adapters: FxHashMap<FunctionId, FunctionId>,
    file_numbers: FxHashMap<&'a str, u32>,
    symbols: Names,
}

/// Also returns where each of the program's functions was written.
pub fn lower<'a>(program: Program<'a>, sources: &Sources<'a>) -> (Module, Table<FunctionId, Span>) {
    let Program { types, variables, globals, functions, classes, offered_panic, reads_flags } = program;
    let mut lowering = Lowering {
        variables: &variables,
        functions: &functions,
        offered_panic,
        reads_flags,
        sources,
        erasure: types::Erasure::new(types),
        module: Module { functions: functions.map(|_| Function::default()), ..Module::default() },
        constants: FxHashMap::default(),
        storage: variables.map(|_| place::Storage::Register(Reg(0))),
        adapters: FxHashMap::default(),
        file_numbers: FxHashMap::default(),
        symbols: Names::default(),
    };
    // The runtime finds `main` and its own functions by name, so those get theirs first.
    for goes_first in [true, false] {
        for (id, function) in functions.iter().filter(|(_, it)| goes_first == (it.body.is_none() || it.name == "main"))
        {
            lowering.module.functions[id].name = lowering.symbols.unique(&function.name);
        }
    }
    for tree::Global { name, ty, initial } in globals {
        let ty = lowering.erasure.erase(ty);
        lowering.add_global(&name, ty, initial.as_slice());
    }
    for tree::Class { ty, methods } in classes {
        let methods = methods.into_iter().map(|(name, function)| Method { name, function }).collect();
        let class = Class { name: lowering.erasure.source.run_time_name(ty), ty: lowering.erasure.erase(ty), methods };
        lowering.module.classes.push(class);
    }
    functions.ids().for_each(|id| body::lower(&mut lowering, id));
    (Module { types: lowering.erasure.finish(), ..lowering.module }, functions.map(|function| function.span))
}

impl<'a> Lowering<'_, 'a> {
    fn file_number(&mut self, name: &'a str) -> u32 {
        *self.file_numbers.entry(name).or_insert_with(|| {
            self.module.source_files.push(name.into());
            self.module.source_files.len() as u32 - 1
        })
    }
}

/// The names of one of a module's scopes.
#[derive(Default)]
struct Names {
    taken: FxHashSet<String>,
    repeats: FxHashMap<String, u32>,
}

impl Names {
    /// The name, with a number if it is taken, and without any character that a module forbids.
    fn unique(&mut self, name: &str) -> String {
        let plain = name.replace(|c: char| c.is_control() || matches!(c, '`' | char::REPLACEMENT_CHARACTER), "?");
        let mut name = plain.clone();
        while !self.taken.insert(name.clone()) {
            let repeats = self.repeats.entry(plain.clone()).or_insert(1);
            *repeats += 1;
            name = format!("{plain}#{repeats}");
        }
        name
    }
}
