//! Which registers may still be read at each point of a function.
//!
//! The engines zero only the registers that are live on entry, the collector traces only live ones, and compiled
//! code takes only live ones over from the interpreter.

use super::{Function, Index, Instruction, Label, Operand, Reg};

/// Past these, analysis would cost more than it saves, and everything counts as live. The first bounds its memory,
/// and the second its time.
const MAX_INSTRUCTIONS_TIMES_REGISTERS: u64 = 1 << 28;
const MAX_STEPS: usize = 1 << 25;

#[derive(Clone, PartialEq)]
pub struct RegisterSet(Box<[u64]>);

impl RegisterSet {
    pub fn empty(function: &Function) -> Self {
        Self(vec![0; function.registers.len().div_ceil(64)].into())
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0[reg.index() / 64] |= 1 << (reg.0 % 64);
    }

    pub fn remove(&mut self, reg: Reg) {
        self.0[reg.index() / 64] &= !(1 << (reg.0 % 64));
    }

    pub fn contains(&self, reg: Reg) -> bool {
        self.0[reg.index() / 64] >> (reg.0 % 64) & 1 == 1
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.0.iter().enumerate().flat_map(|(word_index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg::new(word_index * 64 + rest.trailing_zeros() as usize))
        })
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(mine, theirs)| mine & theirs).collect())
    }

    /// From what is live after an instruction to what is live before it.
    pub fn step_back(&mut self, instruction: &Instruction) {
        instruction.for_each_def(|reg| self.remove(reg));
        instruction.for_each_use(|operand| {
            if let Operand::Register(reg) = operand {
                self.insert(reg);
            }
        });
    }
}

pub struct Liveness {
    /// The first instruction of each basic block, in order, and then the end of the code.
    boundaries: Vec<Label>,
    live_in: Vec<RegisterSet>,
}

impl Liveness {
    /// `None` for a function too large to analyse.
    pub fn of(function: &Function) -> Option<Self> {
        let mut boundaries = vec![Label(0)];
        for (label, instruction) in function.code.iter() {
            boundaries.extend(instruction.target());
            if instruction.target().is_some() || !instruction.falls_through() {
                boundaries.push(Label(label.0 + 1));
            }
        }
        boundaries.sort_unstable();
        boundaries.dedup();
        let block_count = boundaries.len() - 1;
        if function.code.len() as u64 * function.registers.len() as u64 > MAX_INSTRUCTIONS_TIMES_REGISTERS {
            return None;
        }
        let mut liveness = Self { boundaries, live_in: vec![RegisterSet::empty(function); block_count] };
        liveness.solve(function)?;
        Some(liveness)
    }

    fn solve(&mut self, function: &Function) -> Option<()> {
        let mut steps_left = MAX_STEPS;
        let mut predecessors = vec![Vec::new(); self.live_in.len()];
        for block in 0..self.live_in.len() {
            self.successors(function, block).for_each(|successor| predecessors[successor].push(block));
        }
        // A queue that starts with the last block: facts flow backward, so most settle in one round.
        let mut pending: std::collections::VecDeque<_> = (0..self.live_in.len()).rev().collect();
        let mut is_pending = vec![true; pending.len()];
        while let Some(block) = pending.pop_front() {
            is_pending[block] = false;
            let live = self.walk_block(function, block, |_, _| {});
            let instructions = self.boundaries[block + 1].index() - self.boundaries[block].index();
            steps_left = steps_left.checked_sub(instructions + live.0.len() + predecessors[block].len())?;
            if live != self.live_in[block] {
                self.live_in[block] = live;
                pending.extend(predecessors[block].iter().filter(|&&it| !std::mem::replace(&mut is_pending[it], true)));
            }
        }
        Some(())
    }

    fn block_at(&self, start: Label) -> usize {
        self.boundaries.binary_search(&start).expect("a block starts here")
    }

    fn successors(&self, function: &Function, block: usize) -> impl Iterator<Item = usize> {
        let last = &function.code[Label(self.boundaries[block + 1].0 - 1)];
        last.target().map(|target| self.block_at(target)).into_iter().chain(last.falls_through().then_some(block + 1))
    }

    /// Walks a block backward, showing what is live after each instruction, and returns what is live at its start.
    fn walk_block(&self, function: &Function, block: usize, mut visit: impl FnMut(Label, &RegisterSet)) -> RegisterSet {
        let mut live = RegisterSet::empty(function);
        for successor in self.successors(function, block) {
            live.0.iter_mut().zip(&self.live_in[successor].0).for_each(|(mine, theirs)| *mine |= theirs);
        }
        for label in (self.boundaries[block].0..self.boundaries[block + 1].0).rev().map(Label) {
            visit(label, &live);
            live.step_back(&function.code[label]);
        }
        live
    }

    /// What is live at the entry or at a branch target.
    pub fn at(&self, block_start: Label) -> &RegisterSet {
        &self.live_in[self.block_at(block_start)]
    }

    /// Shows what is live after each instruction.
    pub fn for_each_instruction(&self, function: &Function, mut visit: impl FnMut(Label, &RegisterSet)) {
        for block in 0..self.live_in.len() {
            self.walk_block(function, block, &mut visit);
        }
    }
}
