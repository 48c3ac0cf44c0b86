//! Lays the blocks out in their order, with the moves of each edge.
//!
//! The tiers take every backward branch for a loop, so an edge's moves are never placed where they would make one.
//! Those of a loop's closing branch go just above its header, and cost no jump in an iteration.

use super::moves::{self, Move};
use crate::bytecode::*;
use crate::opt::jumps::{self, Code};
use crate::opt::ssa::{BlockId, Edge, Node, Ssa};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn emit(
    ssa: Ssa,
    module: &mut Module,
    mut registers: Table<Reg, Register>,
    assignment: &Table<Reg, Reg>,
    moves_early: &Table<BlockId, bool>,
) {
    let assigned = |operand: Operand| operand.register().map_or(operand, |reg| assignment[reg].into());
    let mut spares = FxHashMap::default();
    // A constant that the moves in `done` have put in place needs no second move.
    let mut moves_along = |edge: &Edge, done: &[Move]| {
        let done: FxHashSet<_> = done.iter().filter(|(_, src)| src.register().is_none()).collect();
        let pairs = ssa.blocks[edge.target].parameters.iter().zip(&edge.arguments);
        let moves = pairs.map(|(&dst, &src)| (assignment[dst], assigned(src))).filter(|&(dst, src)| src != dst.into());
        moves::in_sequence(moves.filter(|it| !done.contains(it)).collect(), |like| {
            let ty = registers[like].ty;
            *spares.entry(ty).or_insert_with(|| registers.push(Register { name: String::new(), ty }))
        })
    };
    let mut edge_moves = Table::<BlockId, [Vec<Move>; 2]>::default();
    for (id, block) in ssa.blocks.iter() {
        let first = block.edges.first().map_or(Vec::new(), |edge| moves_along(edge, &[]));
        let done = if moves_early[id] { &first[..] } else { &[] };
        let second = block.edges.get(1).map_or(Vec::new(), |edge| moves_along(edge, done));
        edge_moves.push([first, second]);
    }
    // For a loop's header, the last block to branch back to it with moves, and its line.
    let mut latches = ssa.blocks.map(|_| None);
    for (id, block) in ssa.blocks.iter().filter(|&(id, _)| !moves_early[id] && !edge_moves[id][0].is_empty()) {
        if let [taken, _] = &block.edges[..]
            && taken.target <= id
        {
            latches[taken.target] = Some((id, block.exit().line));
        }
    }

    let ty = |operand| {
        &module.types[match operand {
            Operand::Register(reg) => registers[reg].ty,
            Operand::Constant(id) => module.constants[id].ty,
        }]
    };
    let mut writer = Writer { labels: ssa.blocks.map(|_| Label(0)), code: Code::default(), lines: Table::default() };
    let mut above_header = ssa.blocks.map(|_| None);
    for (id, mut block) in ssa.blocks.ids().zip(ssa.blocks) {
        if let Some((latch, line)) = latches[id] {
            above_header[latch] = Some(writer.labels.push(writer.here()));
            writer.moves(&std::mem::take(&mut edge_moves[latch][0]), line);
        }
        writer.labels[id] = writer.here();
        for node in &mut block.code {
            node.instruction.for_each_def_mut(|reg| *reg = assignment[*reg]);
            node.instruction.map_uses(assigned);
        }
        let Node { instruction: exit, line } = block.code.pop().expect("a block has an exit");
        for Node { instruction, line } in block.code {
            if !matches!(instruction, Instruction::Move { dst, src } if src == dst.into()) {
                writer.push(instruction, line);
            }
        }
        let [first, second] = &edge_moves[id];
        match &block.edges[..] {
            [] => writer.push(exit, line),
            [edge] => writer.edge(first, edge.target, line),
            [taken, other, ..] if moves_early[id] || first.is_empty() => {
                writer.moves(first, line);
                writer.branch(exit, above_header[id].unwrap_or(taken.target), line);
                writer.edge(second, other.target, line);
            }
            [taken, other, ..] => {
                let (taken, other) = ((first, taken.target), (second, other.target));
                let (exit, near, far) =
                    jumps::inverted(&exit, ty).map_or((exit, other, taken), |it| (it, taken, other));
                let over = writer.labels.push(Label(0));
                writer.branch(exit, over, line);
                writer.edge(near.0, near.1, line);
                writer.labels[over] = writer.here();
                writer.edge(far.0, far.1, line);
            }
        }
    }
    let Writer { labels, mut code, mut lines } = writer;
    code.values_mut().filter_map(Instruction::target_mut).for_each(|target| *target = labels[*target]);
    jumps::straighten(&mut code, &mut lines, ty);
    let function = &mut module.functions[ssa.function];
    (function.registers, function.code, function.source_lines) = (registers, code, lines);
}

struct Writer {
    /// Until the end, a branch's target is an index into this, which starts with the blocks.
    labels: Table<Label, Label>,
    code: Code,
    lines: Table<Label, u32>,
}

impl Writer {
    fn here(&self) -> Label {
        Label::new(self.code.len())
    }

    fn push(&mut self, instruction: Instruction, line: u32) {
        self.code.push(instruction);
        self.lines.push(line);
    }

    fn moves(&mut self, moves: &[Move], line: u32) {
        moves.iter().for_each(|&(dst, src)| self.push(Instruction::Move { dst, src }, line));
    }

    fn branch(&mut self, mut branch: Instruction, target: Label, line: u32) {
        *branch.target_mut().expect("it is a branch") = target;
        self.push(branch, line);
    }

    fn edge(&mut self, moves: &[Move], target: Label, line: u32) {
        self.moves(moves, line);
        self.push(Instruction::Jump { target }, line);
    }
}
