//! Gives each class a register, by a linear scan. A register is reused by later classes of its type and name.

use super::classes::Classes;
use crate::bytecode::*;
use crate::opt::ssa::{ENTRY, Ssa};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Past this many registers, further variables give up their names and share with the temporaries.
const MAX_REGISTERS_FOR_NAMES: usize = 64;

/// The function's new registers, and the one for each local that the code mentions.
pub fn assign(ssa: &Ssa, classes: &mut Classes, source: &Function) -> (Table<Reg, Register>, Table<Reg, Reg>) {
    // A class is named after the first of its variables.
    let mut variables = ssa.locals.map(|_| None::<Reg>);
    for (reg, local) in ssa.locals.iter() {
        let class = classes.class_of(reg);
        variables[class] = variables[class].into_iter().chain(local.variable).min();
    }
    let mut registers: Table<Reg, Register> = source.parameters().map(|(_, register)| register.clone()).collect();
    let mut homes = ssa.locals.map(|_| None);
    for (&parameter, reg) in ssa.blocks[ENTRY].parameters.iter().zip(registers.ids()) {
        homes[classes.class_of(parameter)] = Some(reg);
    }
    let mut hulls = Vec::new();
    for class in ssa.locals.ids() {
        if classes.class_of(class) == class {
            hulls.extend(classes.hull(class).map(|hull| (hull, class)));
        }
    }
    hulls.sort_unstable();

    let (mut pools, mut free) = (FxHashMap::<(TypeId, &str), usize>::default(), Vec::<Vec<Reg>>::new());
    let mut busy = BinaryHeap::<Reverse<(u32, Reg, usize)>>::new();
    for ((start, end), class) in hulls {
        while let Some(&Reverse((_, reg, pool))) = busy.peek().filter(|Reverse((end, ..))| *end <= start) {
            free[pool].push(reg);
            busy.pop();
        }
        let ty = ssa.locals[class].ty;
        let name = variables[class].map_or("", |variable| &source.registers[variable].name);
        let name = if registers.len() < MAX_REGISTERS_FOR_NAMES || pools.contains_key(&(ty, name)) { name } else { "" };
        let pool = *pools.entry((ty, name)).or_insert_with(|| {
            free.push(Vec::new());
            free.len() - 1
        });
        let reg = *homes[class].get_or_insert_with(|| {
            free[pool].pop().unwrap_or_else(|| registers.push(Register { name: name.into(), ty }))
        });
        busy.push(Reverse((end, reg, pool)));
    }
    let assignment = ssa.locals.ids().map(|reg| homes[classes.class_of(reg)].unwrap_or(Reg(u32::MAX))).collect();
    (registers, assignment)
}
