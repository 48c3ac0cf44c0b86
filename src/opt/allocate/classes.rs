//! Coalescing. The locals of a class are never live at the same position, so one register can hold them all.

use super::lifetimes::{Positions, Span};
use crate::bytecode::*;
use crate::opt::lists::Lists;
use crate::opt::ssa::{BlockId, Ssa};
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BTreeMap;

pub struct Classes {
    lifetimes: Lists<Reg, Span>,
    /// A forest, whose roots stand for the classes.
    parents: Table<Reg, Reg>,
    /// The spans of a class that has outgrown the lifetime of its root, by their starts.
    grown: Table<Reg, BTreeMap<u32, u32>>,
}

impl Classes {
    pub fn new(lifetimes: Lists<Reg, Span>, count: usize) -> Self {
        let parents: Table<Reg, Reg> = (0..count).map(Reg::new).collect();
        Self { lifetimes, grown: parents.map(|_| BTreeMap::new()), parents }
    }

    pub fn class_of(&mut self, mut reg: Reg) -> Reg {
        while self.parents[reg] != reg {
            self.parents[reg] = self.parents[self.parents[reg]];
            reg = self.parents[reg];
        }
        reg
    }

    /// From the first position of a class to its last, unless the code never mentions it.
    pub fn hull(&self, class: Reg) -> Option<Span> {
        match (self.grown[class].first_key_value(), self.grown[class].last_key_value()) {
            (Some((&start, _)), Some((_, &end))) => Some((start, end)),
            _ => Some((self.lifetimes[class].first()?.0, self.lifetimes[class].last()?.1)),
        }
    }

    fn span_count(&self, class: Reg) -> usize {
        self.grown[class].len().max(self.lifetimes[class].len())
    }

    fn overlaps(&self, class: Reg, (start, end): Span) -> bool {
        if self.grown[class].is_empty() {
            let spans = &self.lifetimes[class];
            spans[..spans.partition_point(|span| span.0 < end)].last().is_some_and(|span| span.1 > start)
        } else {
            self.grown[class].range(..end).next_back().is_some_and(|(_, &last)| last > start)
        }
    }

    fn add(&mut self, class: Reg, (start, end): Span) {
        if self.grown[class].is_empty() {
            self.grown[class].extend(self.lifetimes[class].iter().copied());
        }
        self.grown[class].insert(start, end);
    }

    /// Joins the two sides of as many copies as it can, those in the deepest loops first.
    pub fn coalesce(&mut self, ssa: &Ssa) {
        let (mut conflicts, mut spans) = (FxHashSet::default(), Vec::new());
        for (_, a, b) in copies(ssa) {
            let (a, b) = (self.class_of(a), self.class_of(b));
            let (small, large) = if self.span_count(a) < self.span_count(b) { (a, b) } else { (b, a) };
            if a == b || conflicts.contains(&(small, large)) {
                continue;
            }
            spans.clear();
            spans.extend(self.grown[small].iter().map(|(&start, &end)| (start, end)));
            if spans.is_empty() {
                spans.extend(&self.lifetimes[small]);
            }
            if spans.iter().any(|&span| self.overlaps(large, span)) {
                conflicts.insert((small, large));
            } else {
                spans.iter().for_each(|&span| self.add(large, span));
                self.grown[small].clear();
                self.parents[small] = large;
            }
        }
    }

    /// Says for each block whether the moves of its taken edge come before the branch, which saves a jump. Their
    /// destinations must be free there. An edge out of a loop keeps its moves, or each iteration would run them.
    pub fn choose_early_moves(&mut self, ssa: &Ssa, positions: &Positions) -> Table<BlockId, bool> {
        let (mut is_early, mut written) = (ssa.blocks.map(|_| false), Vec::new());
        // The header and the latch of each loop around the block, innermost last.
        let mut loops = Vec::<(BlockId, BlockId)>::new();
        for (id, block) in ssa.blocks.iter().rev() {
            while loops.pop_if(|&mut (header, _)| header > id).is_some() {}
            loops.extend(block.edges.iter().filter(|edge| edge.target <= id).map(|edge| (edge.target, id)));
            let [taken, _] = &block.edges[..] else { continue };
            written.clear();
            for (&parameter, argument) in ssa.blocks[taken.target].parameters.iter().zip(&taken.arguments) {
                let class = self.class_of(parameter);
                if argument.register().map(|reg| self.class_of(reg)) != Some(class) {
                    written.push(class);
                }
            }
            let exit = positions.exit(id);
            let leaves_loop = loops.last().is_some_and(|&(_, latch)| taken.target > latch);
            if !leaves_loop && !written.iter().any(|&class| self.overlaps(class, exit)) {
                written.iter().for_each(|&class| self.add(class, exit));
                is_early[id] = true;
            }
        }
        is_early
    }
}

/// The pairs of locals that one register would save a move between, the most often run first.
fn copies(ssa: &Ssa) -> Vec<(Reverse<i32>, Reg, Reg)> {
    // As in the tiers, a loop reaches from a block to the last branch back to it.
    let mut depth_changes = vec![0; ssa.blocks.len() + 1];
    for id in ssa.blocks.ids() {
        if let Some(&(latch, _)) = ssa.flow.predecessors[id].last().filter(|&&(from, _)| from >= id) {
            depth_changes[id.index()] += 1;
            depth_changes[latch.index() + 1] -= 1;
        }
    }
    let (mut depth, mut depths, mut copies) = (0, Table::<BlockId, i32>::default(), Vec::new());
    for change in &depth_changes[..ssa.blocks.len()] {
        depth += change;
        depths.push(depth);
    }
    for (id, block) in ssa.blocks.iter() {
        for node in &block.code {
            if let Instruction::Move { dst, src: Operand::Register(src) } = node.instruction {
                copies.push((Reverse(2 * depths[id]), dst, src));
            }
        }
        for edge in &block.edges {
            let weight = 2 * depths[id].min(depths[edge.target]) + i32::from(edge.target <= id);
            let pairs = ssa.blocks[edge.target].parameters.iter().zip(&edge.arguments);
            copies.extend(pairs.filter_map(|(&dst, src)| Some((Reverse(weight), dst, src.register()?))));
        }
    }
    copies.sort_by_key(|&(weight, ..)| weight);
    copies
}
