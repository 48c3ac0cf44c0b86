//! Holds a global in a register, in a function that reads it in a loop.
//!
//! A write goes to both, so memory is always right and a fault needs no care. The register is loaded on entry and after
//! each call that might write the global; SSA then drops the loads that nothing needs. No pointer can reach a global
//! whose address the module never takes, so only calls matter.

use super::rewrite::{rewrite, temporary};
use crate::bytecode::*;

/// Each costs a load after every call.
const MAX_HELD: usize = 8;

pub struct Globals {
    can_hold: Table<GlobalId, bool>,
    /// Known only once a function is finished, and its callees before it.
    writes_none: Table<FunctionId, bool>,
}

/// The global that is all of a place.
fn whole_global(place: &Place) -> Option<GlobalId> {
    match *place {
        Place { root: Root::Global(global), ref steps, dereference: false } if steps.is_empty() => Some(global),
        _ => None,
    }
}

impl Globals {
    pub fn new(module: &Module) -> Self {
        let mut can_hold = module.globals.map(|it| {
            !module.types[it.ty].is_aggregate() && module.types[it.ty].width_bits().is_none_or(|bits| bits <= 256)
        });
        for instruction in module.functions.values().flat_map(|function| function.code.values()) {
            if let Instruction::Address { place, .. } = instruction {
                whole_global(place).into_iter().for_each(|global| can_hold[global] = false);
            }
        }
        Self { can_hold, writes_none: module.functions.map(|_| false) }
    }

    fn may_write_by_call(&self, instruction: &Instruction) -> bool {
        match *instruction {
            Instruction::Call { callee, .. } => !self.writes_none[callee],
            Instruction::Invoke { .. } | Instruction::Try { .. } => true,
            _ => false,
        }
    }

    pub fn note_finished(&mut self, module: &Module, id: FunctionId) {
        self.writes_none[id] = !module.functions[id].code.values().any(|instruction| match instruction {
            Instruction::Store { place, .. } => whole_global(place).is_some(),
            other => self.may_write_by_call(other),
        });
    }

    pub fn hold(&self, module: &mut Module, id: FunctionId) {
        let function = &mut module.functions[id];
        let held: Vec<_> = self
            .worth_holding(function)
            .into_iter()
            .map(|it| (it, temporary(function, module.globals[it].ty)))
            .collect();
        if held.is_empty() {
            return;
        }
        let loads =
            || held.iter().map(|&(global, dst)| Instruction::Load { dst, place: Place::whole(Root::Global(global)) });
        let holder =
            |place: &Place| held.iter().find(|&&(global, _)| place.root == Root::Global(global)).map(|&(_, reg)| reg);
        rewrite(function, loads().collect(), |function, mut instruction| {
            let (reg, is_whole) =
                instruction.place().map_or((None, false), |place| (holder(place), whole_global(place).is_some()));
            let needs_loads = self.may_write_by_call(&instruction);
            match (reg, &mut instruction) {
                (Some(src), &mut Instruction::Load { dst, .. }) if is_whole => {
                    instruction = Instruction::Move { dst, src: src.into() }
                }
                (Some(dst), &mut Instruction::Store { src, .. }) if is_whole => {
                    _ = function.code.push(Instruction::Move { dst, src })
                }
                (Some(reg), other) => other.place_mut().expect("it has a place").root = Root::Register(reg),
                (None, _) => {}
            }
            function.code.push(instruction);
            loads().filter(|_| needs_loads).for_each(|load| _ = function.code.push(load));
        });
    }

    /// Those that a loop reads, unless a call in that loop would have them loaded again.
    fn worth_holding(&self, function: &Function) -> Vec<GlobalId> {
        let (mut chosen, mut unexamined) = (Vec::new(), Vec::new());
        for (label, instruction) in function.code.iter() {
            unexamined.push(label);
            let Some(header) = instruction.target().filter(|&it| it <= label) else { continue };
            // An inner loop ends first, and what is around it need not look at it again.
            let labels = unexamined.split_off(unexamined.partition_point(|&it| it < header));
            let body = labels.iter().map(|&label| &function.code[label]);
            if body.clone().any(|instruction| self.may_write_by_call(instruction)) {
                continue;
            }
            for place in body.filter_map(Instruction::place) {
                if let Root::Global(global) = place.root
                    && self.can_hold[global]
                    && chosen.len() < MAX_HELD
                    && !chosen.contains(&global)
                {
                    chosen.push(global);
                }
            }
        }
        chosen
    }
}
