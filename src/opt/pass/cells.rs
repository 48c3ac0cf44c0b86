//! Copy propagation for cells, within a block: after `mov t x`, a read of `t` reads `x` for as long as neither changes.
//!
//! It leaves alone a copy that is its source's only read, since register allocation gives those two one register.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::ssa::{BlockId, Ssa};

#[derive(Clone, Copy, Default)]
struct Cell {
    reads: u32,
    writes: u32,
    /// How many of the writes the walk has passed.
    version: u32,
    /// The cell that it copies, the version of that, and the block in which it does.
    copy_of: Option<(Reg, u32, BlockId)>,
}

pub fn forward_copies(ssa: &mut Ssa, context: &Context) {
    let (types, locals) = (&context.module.types, &ssa.locals);
    if !locals.values().any(|local| local.is_cell) {
        return;
    }
    let mut cells = locals.map(|_| Cell::default());
    for node in ssa.blocks.values().flat_map(|block| &block.code) {
        node.instruction.for_each_use(|operand| operand.register().into_iter().for_each(|reg| cells[reg].reads += 1));
        node.instruction.for_each_def(|reg| cells[reg].writes += 1);
        if let Some(reg) = locals.stored_cell(types, &node.instruction) {
            cells[reg].reads -= 1;
            cells[reg].writes += 1;
        }
    }
    for id in ssa.blocks.ids() {
        for node in &mut ssa.blocks[id].code {
            let instruction = &mut node.instruction;
            instruction.map_uses(|operand| match operand.register().and_then(|reg| cells[reg].copy_of) {
                Some((source, version, block)) if block == id && cells[source].version == version => source.into(),
                _ => operand,
            });
            instruction.for_each_def(|reg| cells[reg].version += 1);
            locals.stored_cell(types, instruction).into_iter().for_each(|reg| cells[reg].version += 1);
            if let Instruction::Move { dst, src: Operand::Register(src) } = *instruction
                && locals[dst].is_cell
                && locals[src].is_cell
                && cells[dst].writes == 1
                && cells[src].reads > 1
            {
                cells[dst].copy_of = Some((src, cells[src].version, id));
            }
        }
    }
}
