//! Gives registers names that the verifier accepts. A variable keeps its own unless something else has it.

use crate::bytecode::{Function, Module, Register};
use rustc_hash::FxHashSet;

/// Whether the register is one of the program's variables, and not a temporary.
pub fn is_named(register: &Register) -> bool {
    !matches!(&*register.name, "" | "_")
}

pub struct Namer {
    reserved: FxHashSet<String>,
}

impl Namer {
    pub fn new(module: &Module) -> Self {
        let strings = (0..module.strings.len()).map(|number| format!("s{number}"));
        let globals = module.globals.values().map(|global| global.name.clone());
        Self { reserved: strings.chain(globals).chain(["r0".into()]).collect() }
    }

    /// Temporaries become `t1`, `t2` and so on, and a second `x` gets a suffix.
    pub fn name_registers(&self, function: &mut Function) {
        let mut kept = FxHashSet::default();
        let (mut renamed, mut temporaries, mut repeats) = (Vec::new(), 0, 1);
        for (reg, register) in function.registers.iter() {
            if !is_named(register) || self.reserved.contains(&register.name) || !kept.insert(&*register.name) {
                renamed.push((reg, String::new()));
            }
        }
        for (reg, name) in &mut renamed {
            let register = &function.registers[*reg];
            while name.is_empty() || kept.contains(name.as_str()) || self.reserved.contains(name) {
                *name = if is_named(register) {
                    repeats += 1;
                    format!("{}_{repeats}", register.name)
                } else {
                    temporaries += 1;
                    format!("t{temporaries}")
                };
            }
        }
        renamed.into_iter().for_each(|(reg, name)| function.registers[reg].name = name);
    }
}
