//! Where each local is live, as ranges of positions in the code.
//!
//! Exact lifetimes can be quadratically larger than the function. Once a budget is spent, a local that crosses many
//! blocks counts as live throughout, and so gets a register to itself.

use crate::bytecode::*;
use crate::opt::lists::Lists;
use crate::opt::ssa::{BlockId, ENTRY, Ssa};

const STEPS_PER_POSITION: usize = 8;
const FREE_STEPS: usize = 1 << 18;
const STEPS_PER_MENTION: usize = 8;

/// A start, and an end that is not included.
pub type Span = (u32, u32);

/// A block has one position for its parameters, and two for each instruction: it reads at the first, and writes at the
/// second. Edges read their arguments at the block's last.
pub struct Positions(Table<BlockId, Span>);

impl Positions {
    pub fn of(ssa: &Ssa) -> Self {
        let mut end = 0;
        Self(ssa.blocks.map(|block| {
            let start = end;
            end += 1 + 2 * block.code.len() as u32;
            (start, end)
        }))
    }

    /// Those of the block's last instruction.
    pub fn exit(&self, block: BlockId) -> Span {
        (self.0[block].1 - 2, self.0[block].1)
    }
}

#[derive(Clone, Copy)]
struct Mention {
    position: u32,
    block: BlockId,
    writes: bool,
}

fn mentions(ssa: &Ssa, positions: &Positions) -> Vec<(Reg, Mention)> {
    let mut all = Vec::with_capacity(2 * ssa.locals.len());
    for (id, block) in ssa.blocks.iter() {
        let mut note = |reg: Option<Reg>, position, writes| {
            all.extend(reg.map(|reg| (reg, Mention { position, block: id, writes })));
        };
        let (start, end) = positions.0[id];
        block.parameters.iter().for_each(|&reg| note(Some(reg), start, true));
        for (node, position) in block.code.iter().zip((start + 1..).step_by(2)) {
            node.instruction.for_each_use(|operand| note(operand.register(), position, false));
            node.instruction.for_each_def(|reg| note(Some(reg), position + 1, true));
        }
        block.arguments().for_each(|operand| note(operand.register(), end - 1, false));
    }
    all
}

/// The spans of each local, in order and apart. A cell that relies on starting as zero is live from position 0.
pub fn find(ssa: &Ssa, positions: &Positions) -> Lists<Reg, Span> {
    let mentions = Lists::group(ssa.locals.len(), &mentions(ssa, positions));
    let everywhere = (0, positions.0.values().last().expect("there is an entry").1);
    let mut budget = FREE_STEPS + STEPS_PER_POSITION * everywhere.1 as usize;
    // These say which local they were last set for, so they need no clearing.
    let (mut last_write, mut live_out) = (ssa.blocks.map(|_| None), ssa.blocks.map(|_| None));
    let (mut all, mut spans, mut live_in) = (Vec::<(Reg, Span)>::new(), Vec::<Span>::new(), Vec::new());
    for reg in ssa.locals.ids() {
        let mut current = None;
        for &Mention { position, block, writes } in &mentions[reg] {
            if writes {
                last_write[block] = Some((reg, position));
                spans.push((position, position + 1));
            } else if current != Some(block) {
                live_in.push(block);
                spans.push((positions.0[block].0, position + 1));
            } else {
                spans.last_mut().expect("the block has mentioned it").1 = position + 1;
            }
            current = Some(block);
        }
        budget += STEPS_PER_MENTION * mentions[reg].len();
        while let Some(block) = live_in.pop() {
            let predecessors = &ssa.flow.predecessors[block];
            let Some(left) = budget.checked_sub(predecessors.len()) else {
                live_in.clear();
                spans.clear();
                spans.push(everywhere);
                break;
            };
            budget = left;
            for &(from, _) in predecessors {
                if live_out[from].replace(reg) != Some(reg) {
                    let (start, end) = positions.0[from];
                    let written_at = last_write[from].and_then(|(written, at)| (written == reg).then_some(at));
                    live_in.extend(written_at.is_none().then_some(from));
                    spans.push((written_at.unwrap_or(start), end));
                }
            }
            debug_assert!(block != ENTRY || ssa.locals[reg].is_cell, "a definition dominates its uses");
        }
        spans.sort_unstable();
        for (start, end) in spans.drain(..) {
            match all.last_mut() {
                Some((owner, last)) if *owner == reg && start <= last.1 => last.1 = last.1.max(end),
                _ => all.push((reg, (start, end))),
            }
        }
    }
    Lists::group(ssa.locals.len(), &all)
}
