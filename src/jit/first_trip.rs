//! Gives the first trip round an inner loop its own copy, if the loop keeps loading the same reference, as `a[i][j]` does
//! for a fixed `i`. That copy dominates the loop, so the passes can drop the load and its checks from the later trips.

use crate::bytecode::{Hop, Index, Instruction, Label, Operand, Reg, Root};
use crate::runtime::Site;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_INSTRUCTIONS: usize = 100;

/// The header and the last instruction of each such loop.
pub struct FirstTrips(FxHashMap<Label, Label>);

impl FirstTrips {
    pub fn of(site: Site) -> Self {
        let (code, mut ends) = (site.function().code.values().as_slice(), FxHashMap::default());
        let mut previous: Option<(Label, Label)> = None;
        for (label, instruction) in site.function().code.iter() {
            let Some(header) = instruction.target().filter(|&header| header <= label) else { continue };
            // A `continue` is one more branch back to the same header.
            if previous.is_none_or(|(earlier, end)| end < header || earlier == header && ends.contains_key(&header)) {
                ends.insert(header, label);
            }
            previous = Some((header, label));
        }
        ends.retain(|header, end| {
            let body = &code[header.index()..=end.index()];
            body.len() <= MAX_INSTRUCTIONS && repeats_a_load(site, body)
        });
        Self(ends)
    }

    /// The loop on whose first trip control is after it goes to `target`, from an instruction or from the entry.
    pub fn after(&self, current: Option<Label>, from: Option<Label>, target: Label) -> Option<Label> {
        let is_entered =
            self.0.get(&target).is_some_and(|end| from.is_none_or(|from| !(target..=*end).contains(&from)));
        if is_entered { Some(target) } else { current.filter(|header| *header < target && target <= self.0[header]) }
    }
}

fn repeats_a_load(site: Site, body: &[Instruction]) -> bool {
    let mut written = FxHashSet::<Reg>::default();
    body.iter().for_each(|instruction| instruction.for_each_def(|reg| _ = written.insert(reg)));
    let is_fixed = |operand: Operand| operand.register().is_none_or(|reg| !written.contains(&reg));
    body.iter().any(|instruction| {
        let Some(place) = instruction.place() else { return false };
        let mut is_in_memory = match place.root {
            Root::Register(reg) if !is_fixed(reg.into()) => return false,
            Root::Register(reg) => site.ty(reg).is_aggregate(),
            Root::Global(_) => true,
        };
        for hop in site.hops(place).0 {
            match hop {
                Hop::Pointer | Hop::Slice { .. } if is_in_memory => return true,
                Hop::Array { index, .. } | Hop::Slice { index, .. } if !is_fixed(index) => return false,
                _ => is_in_memory = true,
            }
        }
        is_in_memory && matches!(*instruction, Instruction::Load { dst, .. } if site.ty(dst).is_reference())
    })
}
