//! The SSA form: blocks with parameters, whose operations are bytecode instructions.
//!
//! A [`Reg`] here is a *value* or a *cell*. A value has one definition, which dominates its uses. A cell is storage
//! that starts as zero and may be written any number of times, whole or in part: every array and struct is one, so that
//! no pass can copy one by accident. Only values and constants are passed along edges.
//!
//! Blocks keep the order of the source, and all are reachable. The first has the function's parameters, and no
//! predecessor.

use super::flow::Flow;
use crate::bytecode::*;

/// A label names a block. The one within a branch instruction means nothing: the block's edges say where it goes.
pub type BlockId = Label;
pub const ENTRY: BlockId = Label(0);

pub struct Ssa {
    pub function: FunctionId,
    pub locals: Locals,
    pub blocks: Table<BlockId, Block>,
    /// A pass that changes where edges lead ends with [`Self::analyse_flow`].
    pub flow: Flow,
}

pub type Locals = Table<Reg, Local>;

#[derive(Clone, Copy)]
pub struct Local {
    pub ty: TypeId,
    /// The register of the input that has its name.
    pub variable: Option<Reg>,
    pub is_cell: bool,
}

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<Reg>,
    /// The last instruction, and no other, is a jump, a branch or a way out of the function.
    pub code: Vec<Node>,
    /// A jump has one. A branch has the one that it takes, and then the other.
    pub edges: Vec<Edge>,
}

#[derive(Clone)]
pub struct Node {
    pub instruction: Instruction,
    pub line: u32,
}

#[derive(Clone)]
pub struct Edge {
    pub target: BlockId,
    pub arguments: Vec<Operand>,
}

pub const JUMP: Instruction = Instruction::Jump { target: ENTRY };

impl Locals {
    pub fn type_of(&self, module: &Module, operand: Operand) -> TypeId {
        match operand {
            Operand::Register(reg) => self[reg].ty,
            Operand::Constant(id) => module.constants[id].ty,
        }
    }

    pub fn is_cell(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|reg| self[reg].is_cell)
    }

    pub fn reads_cell(&self, instruction: &Instruction) -> bool {
        let mut reads = false;
        instruction.for_each_use(|operand| reads |= self.is_cell(operand));
        reads
    }

    /// The cell that a `store` writes a part of, or all.
    pub fn stored_cell(&self, types: &Types, instruction: &Instruction) -> Option<Reg> {
        let Instruction::Store { place: Place { root: Root::Register(root), steps, dereference: false }, .. } =
            instruction
        else {
            return None;
        };
        let within = |ty: TypeId, step: &Step| step.part(&types[ty]).filter(|_| types[ty].is_aggregate());
        steps.iter().try_fold(self[*root].ty, within).map(|_| *root)
    }

    /// Replaces what the instruction reads. A place cannot start at a constant, so that takes a new value, and the
    /// `mov` that defines it goes into `before`.
    pub fn substitute(&mut self, node: &mut Node, before: &mut Vec<Node>, mut map: impl FnMut(Reg) -> Operand) {
        if let Some(Place { root: Root::Register(root), .. }) = node.instruction.place_mut()
            && let src @ Operand::Constant(_) = map(*root)
        {
            let dst = self.push(Local { variable: None, ..self[*root] });
            before.push(Node { instruction: Instruction::Move { dst, src }, line: node.line });
            *root = dst;
            node.instruction.map_uses(|operand| operand.register().filter(|&reg| reg != dst).map_or(operand, &mut map));
        } else {
            node.instruction.map_uses(|operand| operand.register().map_or(operand, &mut map));
        }
    }

    /// A temporary takes the name of the first variable that it is copied to.
    pub fn suggest_name(&mut self, reg: Reg, variable: Option<Reg>) {
        self[reg].variable = self[reg].variable.or(variable);
    }
}

impl Block {
    pub fn exit(&self) -> &Node {
        self.code.last().expect("a block has an exit")
    }

    pub fn exit_mut(&mut self) -> &mut Node {
        self.code.last_mut().expect("a block has an exit")
    }

    pub fn prepend(&mut self, nodes: &mut Vec<Node>) {
        if !nodes.is_empty() {
            self.code.splice(..0, nodes.drain(..));
        }
    }

    /// Removes the instructions at these positions, which ascend.
    pub fn remove_nodes(&mut self, positions: impl Iterator<Item = usize>) {
        let (mut positions, mut current) = (positions.peekable(), 0..);
        if positions.peek().is_some() {
            self.code.retain(|_| current.next().and_then(|at| positions.next_if_eq(&at)).is_none());
        }
    }

    pub fn arguments(&self) -> impl Iterator<Item = Operand> {
        self.edges.iter().flat_map(|edge| edge.arguments.iter().copied())
    }
}

impl Ssa {
    /// Removes the blocks that control cannot reach, and brings [`Self::flow`] up to date.
    pub fn analyse_flow(&mut self) {
        let mut reached = self.blocks.map(|_| false);
        let mut pending = vec![ENTRY];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id], true) {
                pending.extend(self.blocks[id].edges.iter().map(|edge| edge.target));
            }
        }
        if reached.values().any(|&reached| !reached) {
            let mut kept = 0;
            let renumbered = reached.map(|&reached| {
                kept += u32::from(reached);
                Label(kept - 1)
            });
            let blocks = std::mem::take(&mut self.blocks).into_iter().zip(reached);
            self.blocks = blocks.filter_map(|(block, reached)| reached.then_some(block)).collect();
            let edges = self.blocks.values_mut().flat_map(|block| &mut block.edges);
            edges.for_each(|edge| edge.target = renumbered[edge.target]);
        }
        self.flow = Flow::of(&self.blocks);
    }

    /// How often each local is read, or written in part.
    pub fn count_uses(&self) -> Table<Reg, u32> {
        let mut counts = self.locals.map(|_| 0);
        let mut count = |operand: Operand| operand.register().into_iter().for_each(|reg| counts[reg] += 1);
        for block in self.blocks.values() {
            block.code.iter().for_each(|node| node.instruction.for_each_use(&mut count));
            block.arguments().for_each(&mut count);
        }
        counts
    }

    /// What each edge into a block passes for one of its parameters.
    pub fn incoming(&self, block: BlockId, parameter: usize) -> impl Iterator<Item = Operand> {
        let edges = self.flow.predecessors[block].iter();
        edges.map(move |&(from, edge)| self.blocks[from].edges[usize::from(edge)].arguments[parameter])
    }

    /// Removes the other parameters of blocks, and their arguments. Those of the function stay.
    pub fn retain_parameters(&mut self, keep: impl Fn(Reg) -> bool) {
        for id in self.blocks.ids().skip(1) {
            if self.blocks[id].parameters.iter().all(|&parameter| keep(parameter)) {
                continue;
            }
            let mut parameters = std::mem::take(&mut self.blocks[id].parameters);
            for &(from, edge) in &self.flow.predecessors[id] {
                let mut kept = parameters.iter().map(|&parameter| keep(parameter));
                self.blocks[from].edges[usize::from(edge)].arguments.retain(|_| kept.next() == Some(true));
            }
            parameters.retain(|&parameter| keep(parameter));
            self.blocks[id].parameters = parameters;
        }
    }
}
