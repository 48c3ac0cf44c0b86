//! A function under optimisation, with its control flow and a view of its values that suits `match`.

use super::{Notes, Range};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::*;
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenResult, Context};
use std::ops::{Deref, DerefMut};

pub struct Graph<'a> {
    context: &'a mut Context,
    isa: &'a dyn TargetIsa,
    pub notes: Notes,
    /// The blocks in reverse postorder, so a definition comes before its uses.
    pub order: Vec<Block>,
}

/// How a value is made.
#[derive(Clone, Copy, PartialEq)]
pub enum Node {
    /// An integer. One narrower than a word is extended with zeros.
    Constant(i64),
    Unary(Opcode, Value),
    Binary(Opcode, Value, Value),
    Compare(IntCC, Value, Value),
    Select(Value, Value, Value),
    Parameter(Block, usize),
    Other(Inst),
}

/// The low bits of a word, extended to fill it again.
#[derive(Clone, Copy)]
pub struct Wrap {
    pub source: Value,
    pub bits: u32,
    pub signed: bool,
}

impl Wrap {
    pub fn range(self) -> Range {
        Range::of_width(self.bits, self.signed)
    }
}

/// One way out of a block.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    pub branch: Inst,
    pub index: usize,
}

/// The address and the type of a load or a store.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub base: Value,
    pub offset: i32,
    pub ty: Type,
}

impl Deref for Graph<'_> {
    type Target = Context;

    fn deref(&self) -> &Context {
        self.context
    }
}

impl DerefMut for Graph<'_> {
    fn deref_mut(&mut self) -> &mut Context {
        self.context
    }
}

impl<'a> Graph<'a> {
    /// It must be pruned before it is used.
    pub fn new(context: &'a mut Context, notes: Notes, isa: &'a dyn TargetIsa) -> Self {
        Self { context, isa, notes, order: Vec::new() }
    }

    /// Drops unreachable blocks, and parameters that have only one value.
    pub fn prune(&mut self) -> CodegenResult<()> {
        let (context, isa) = (&mut *self.context, self.isa);
        context.flowgraph();
        context.eliminate_unreachable_code(isa)?;
        context.remove_constant_phis(isa)?;
        self.order = context.domtree.cfg_rpo().copied().collect();
        Ok(())
    }

    pub fn analyse_flow(&mut self) {
        self.compute_domtree();
        self.compute_loop_analysis();
        self.order = self.domtree.cfg_rpo().copied().collect();
    }

    pub fn instructions(&self) -> Vec<Inst> {
        self.order.iter().flat_map(|&block| self.func.layout.block_insts(block)).collect()
    }

    pub fn count_uses(&self) -> SecondaryMap<Value, u32> {
        let mut uses = SecondaryMap::new();
        self.instructions().into_iter().flat_map(|inst| self.func.dfg.inst_values(inst)).for_each(|it| uses[it] += 1);
        uses
    }

    pub fn ty(&self, value: Value) -> Type {
        self.func.dfg.value_type(value)
    }

    pub fn opcode(&self, inst: Inst) -> Opcode {
        self.func.dfg.insts[inst].opcode()
    }

    /// The value of an instruction that has just one.
    pub fn result(&self, inst: Inst) -> Option<Value> {
        if let [value] = *self.func.dfg.inst_results(inst) { Some(value) } else { None }
    }

    pub fn node(&self, value: Value) -> Node {
        use InstructionData as Data;
        let inst = match self.func.dfg.value_def(value) {
            ValueDef::Param(block, index) => return Node::Parameter(block, index),
            definition => definition.unwrap_inst(),
        };
        let real = |value| self.func.dfg.resolve_aliases(value);
        match self.func.dfg.insts[inst] {
            _ if self.result(inst).is_none() || self.ty(value).is_vector() => Node::Other(inst),
            Data::UnaryImm { opcode: Opcode::Iconst, imm } => Node::Constant(imm.bits()),
            Data::Unary { opcode, arg } | Data::LoadNoOffset { opcode: opcode @ Opcode::Bitcast, arg, .. } => {
                Node::Unary(opcode, real(arg))
            }
            Data::Binary { opcode, args: [a, b] } => Node::Binary(opcode, real(a), real(b)),
            Data::IntCompare { cond, args: [a, b], .. } => Node::Compare(cond, real(a), real(b)),
            Data::Ternary { opcode: Opcode::Select, args: [condition, yes, no] } => {
                Node::Select(real(condition), real(yes), real(no))
            }
            _ => Node::Other(inst),
        }
    }

    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Node::Constant(constant) = self.node(value) { Some(constant) } else { None }
    }

    /// The other operand and the constant of a word that is `opcode` of the two.
    pub fn with_constant(&self, opcode: Opcode, value: Value) -> Option<(Value, i64)> {
        match self.node(value) {
            Node::Binary(op, a, b) if op == opcode && self.ty(value) == types::I64 => Some((a, self.constant(b)?)),
            _ => None,
        }
    }

    /// A word that is another times a constant.
    pub fn as_multiple(&self, value: Value) -> Option<(Value, i64)> {
        let shifted = self.with_constant(Opcode::Ishl, value).map(|(source, count)| (source, 1 << (count & 63)));
        shifted.or_else(|| self.with_constant(Opcode::Imul, value))
    }

    pub fn as_wrap(&self, value: Value) -> Option<Wrap> {
        let (source, bits, signed) = match self.node(value) {
            Node::Unary(opcode @ (Opcode::Uextend | Opcode::Sextend), narrow) => {
                let Node::Unary(Opcode::Ireduce, source) = self.node(narrow) else { return None };
                (source, self.ty(narrow).bits(), opcode == Opcode::Sextend)
            }
            Node::Binary(Opcode::Band, source, mask) => {
                let mask = self.constant(mask).filter(|&mask| mask > 0 && mask & mask.wrapping_add(1) == 0)?;
                (source, mask.count_ones(), false)
            }
            Node::Binary(Opcode::Sshr, raised, count) => {
                let (source, spare) = self.with_constant(Opcode::Ishl, raised)?;
                (self.constant(count) == Some(spare) && (1..64).contains(&spare)).then_some(())?;
                (source, 64 - spare as u32, true)
            }
            _ => return None,
        };
        ([value, source].map(|it| self.ty(it)) == [types::I64; 2]).then_some(Wrap { source, bits, signed })
    }

    /// Whether its results depend on its operands alone, and it does nothing else, wherever it is put.
    pub fn is_pure(&self, inst: Inst) -> bool {
        let (data, opcode) = (&self.func.dfg.insts[inst], self.opcode(inst));
        let is_fixed = |flags: MemFlagsData| flags.readonly() && flags.can_move();
        let reads = opcode.can_load() && !data.memflags_data(&self.func.dfg).is_some_and(is_fixed);
        !(reads || self.writes(inst) || opcode.is_terminator() || opcode.can_trap() || opcode.other_side_effects())
    }

    pub fn writes(&self, inst: Inst) -> bool {
        self.opcode(inst).can_store() || self.opcode(inst).is_call()
    }

    /// Where a plain load or store goes, and the value that is there afterward.
    pub fn access(&self, inst: Inst) -> Option<(Location, Value)> {
        let (base, offset, value) = match self.func.dfg.insts[inst] {
            InstructionData::Load { opcode: Opcode::Load, arg, offset, .. } => (arg, offset, self.result(inst)?),
            InstructionData::Store { opcode: Opcode::Store, args: [value, base], offset, .. } => (base, offset, value),
            _ => return None,
        };
        let mut location = Location { base, offset: offset.into(), ty: self.ty(value) };
        while let Some((base, addend)) = self.with_constant(Opcode::Iadd, location.base)
            && let Some(offset) = addend.try_into().ok().and_then(|addend| location.offset.checked_add(addend))
        {
            location = Location { base, offset, ..location };
        }
        Some((location, value))
    }

    /// Whether an instruction that touches memory may touch the scalar that `access` does, while their addresses stay
    /// the same.
    pub fn may_overlap(&self, inst: Inst, access: Inst) -> bool {
        self.notes.may_overlap(inst, access) && !self.are_apart(inst, access)
    }

    /// Whether both are accesses to different bytes at one base.
    pub fn are_apart(&self, a: Inst, b: Inst) -> bool {
        let (Some((a, _)), Some((b, _))) = (self.access(a), self.access(b)) else { return false };
        let is_before = |a: Location, b: Location| i64::from(a.offset) + i64::from(a.ty.bytes()) <= b.offset.into();
        a.base == b.base && (is_before(a, b) || is_before(b, a))
    }

    pub fn block_of(&self, inst: Inst) -> Block {
        self.func.layout.inst_block(inst).expect("the instruction is in the function")
    }

    pub fn home(&self, value: Value) -> Block {
        match self.func.dfg.value_def(value) {
            ValueDef::Param(block, _) => block,
            definition => self.block_of(definition.unwrap_inst()),
        }
    }

    pub fn exit(&self, block: Block) -> Inst {
        self.func.layout.last_inst(block).expect("a block has an exit")
    }

    fn destinations(&self, branch: Inst) -> &[BlockCall] {
        let dfg = &self.func.dfg;
        dfg.insts[branch].branch_destination(&dfg.jump_tables, &dfg.exception_tables)
    }

    pub fn edges_from(&self, block: Block) -> impl Iterator<Item = Edge> + use<> {
        let branch = self.exit(block);
        (0..self.destinations(branch).len()).map(move |index| Edge { branch, index })
    }

    pub fn edges_into(&self, block: Block) -> impl Iterator<Item = Edge> {
        let edges = self.cfg.pred_iter(block).flat_map(|predecessor| self.edges_from(predecessor.block));
        edges.filter(move |&edge| self.target(edge) == block)
    }

    pub fn target(&self, edge: Edge) -> Block {
        self.destinations(edge.branch)[edge.index].block(&self.func.dfg.value_lists)
    }

    pub fn arguments(&self, edge: Edge) -> impl Iterator<Item = Value> {
        self.destinations(edge.branch)[edge.index].args(&self.func.dfg.value_lists).filter_map(|it| it.as_value())
    }

    pub fn argument(&self, edge: Edge, index: usize) -> Value {
        let argument = self.destinations(edge.branch)[edge.index].args(&self.func.dfg.value_lists).nth(index);
        argument.and_then(|it| it.as_value()).expect("an edge has an argument for each parameter")
    }

    /// The value that a two-way branch tests, and whether it is true along this edge.
    pub fn condition(&self, edge: Edge) -> Option<(Value, bool)> {
        let InstructionData::Brif { arg, .. } = self.func.dfg.insts[edge.branch] else { return None };
        Some((arg, edge.index == 0))
    }

    pub fn redirect(&mut self, edge: Edge, target: Block, arguments: &[Value]) {
        let dfg = &mut self.func.stencil.dfg;
        let call = BlockCall::new(target, arguments.iter().copied().map(BlockArg::Value), &mut dfg.value_lists);
        dfg.insts[edge.branch].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables)[edge.index] =
            call;
    }

    /// Removes the instruction that makes `value`, whose uses get `replacement`.
    pub fn replace(&mut self, value: Value, replacement: Value) {
        let inst = self.func.dfg.value_def(value).unwrap_inst();
        self.func.layout.remove_inst(inst);
        self.func.dfg.clear_results(inst);
        self.func.dfg.change_to_alias(value, replacement);
    }

    pub fn before(&mut self, inst: Inst) -> FuncCursor<'_> {
        FuncCursor::new(&mut self.func).at_inst(inst)
    }

    pub fn at_end_of(&mut self, block: Block) -> FuncCursor<'_> {
        FuncCursor::new(&mut self.func).at_bottom(block)
    }

    /// Brings the predecessors of other blocks up to date with this one's exit.
    pub fn update_edges(&mut self, block: Block) {
        self.context.cfg.recompute_block(&self.context.func, block);
    }

    pub fn remove_block(&mut self, block: Block) {
        self.func.layout.remove_block_and_insts(block);
        self.update_edges(block);
    }

    pub fn new_block_after(&mut self, block: Block) -> Block {
        let new = self.func.dfg.make_block();
        self.func.layout.insert_block_after(new, block);
        new
    }
}

pub fn block_arguments(values: impl IntoIterator<Item = Value>) -> Vec<BlockArg> {
    values.into_iter().map(BlockArg::Value).collect()
}
