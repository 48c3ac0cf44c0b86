//! Gives the first trips round an inner loop their own copies of its code, which the passes can then do more with.
//!
//! A loop that keeps loading the same reference, as `a[i][j]` does for a fixed `i`, gets one copy. That dominates the
//! loop, so the load and its checks can go from the later trips. A short counted loop with branches, which the optimiser
//! cannot unroll, gets a copy for each trip. The loop itself stays behind them, so a wrong count does no harm.

use crate::bytecode::{Condition, Hop, Index, Instruction, Label, Operand, Reg, Root};
use crate::runtime::Site;
use rustc_hash::{FxHashMap, FxHashSet};

const MAX_INSTRUCTIONS: usize = 100;
/// In all the copies of a counted loop.
const MAX_UNROLLED_INSTRUCTIONS: usize = 400;
const MAX_TRIPS: u64 = 32;

/// By header, the last instruction of each such loop and how many copies it gets.
pub struct FirstTrips(FxHashMap<Label, (Label, u64)>);

/// The header of a loop, and how many trips came before this one.
pub type Trip = (Label, u64);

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
        let copies = |(header, end): (Label, Label)| {
            let body = Some(&code[header.index()..=end.index()]).filter(|body| body.len() <= MAX_INSTRUCTIONS)?;
            Some((header, (end, count_trips(site, body).or(repeats_a_load(site, body).then_some(1))?)))
        };
        Self(ends.into_iter().filter_map(copies).collect())
    }

    /// The copy that control is in after it goes to `target`, from an instruction or from the entry.
    pub fn after(&self, current: Option<Trip>, from: Option<Label>, target: Label) -> Option<Trip> {
        match (self.0.get(&target), from) {
            (Some(&(end, _)), Some(from)) if !(target..=end).contains(&from) => return Some((target, 0)),
            // A loop that is entered in mid-run has no known count, so one copy is all that it can use.
            (Some(&(_, copies)), None) => return Some((target, copies - 1)),
            _ => {}
        }
        let (header, trip) = current?;
        let ((end, copies), trip) = (self.0[&header], trip + u64::from(target == header));
        ((header..=end).contains(&target) && trip < copies).then_some((header, trip))
    }
}

/// The limit of a loop that is worth unrolling, supposing that it counts from 0.
fn count_trips(site: Site, body: &[Instruction]) -> Option<u64> {
    let (&Instruction::Branch { op: Condition::Lt, rhs, .. }, work) = body.split_last()? else { return None };
    let is_simple = |it: &Instruction| {
        !matches!(it, Instruction::Call { .. } | Instruction::Invoke { .. } | Instruction::Try { .. })
    };
    (site.ty(rhs).as_int().is_some() && work.iter().any(|it| it.target().is_some()) && work.iter().all(is_simple))
        .then_some(())?;
    site.constant_word(rhs)
        .filter(|&trips| (1..=MAX_TRIPS).contains(&trips) && trips as usize * body.len() <= MAX_UNROLLED_INSTRUCTIONS)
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
