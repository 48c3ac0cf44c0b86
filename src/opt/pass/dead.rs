//! Dead-code removal. Only what has an observable effect is needed to begin with, so a cycle of values that feed
//! nothing but each other goes too. A cell that is read anywhere keeps all its writes.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::lists::Lists;
use crate::opt::ssa::{BlockId, Ssa};

#[derive(Clone, Copy)]
enum Write {
    Parameter(BlockId, u32),
    Node(BlockId, u32),
}

pub fn remove_dead_code(ssa: &mut Ssa, context: &Context) {
    let (types, locals) = (&context.module.types, &ssa.locals);
    let for_each_write = |instruction: &Instruction, visit: &mut dyn FnMut(Reg)| {
        instruction.for_each_def(&mut *visit);
        locals.stored_cell(types, instruction).into_iter().for_each(visit);
    };
    let (mut is_needed, mut pending) = (locals.map(|_| false), Vec::new());
    let mut need = |operand: Operand, pending: &mut Vec<Reg>| {
        pending.extend(operand.register().filter(|&reg| !std::mem::replace(&mut is_needed[reg], true)));
    };
    let (mut writes, mut is_observable) = (Vec::with_capacity(locals.len()), Vec::with_capacity(locals.len()));
    for (id, block) in ssa.blocks.iter() {
        writes.extend(block.parameters.iter().zip(0..).map(|(&reg, index)| (reg, Write::Parameter(id, index))));
        for (node, index) in block.code.iter().zip(0..) {
            let stays = Effects::of(&node.instruction, locals, context).is_observable();
            is_observable.push(stays);
            if stays {
                node.instruction.for_each_use(|operand| need(operand, &mut pending));
            } else {
                for_each_write(&node.instruction, &mut |reg| writes.push((reg, Write::Node(id, index))));
            }
        }
    }
    let writes = Lists::group(locals.len(), &writes);
    while let Some(reg) = pending.pop() {
        let mut need = |operand| need(operand, &mut pending);
        for &write in &writes[reg] {
            match write {
                Write::Parameter(id, index) => ssa.incoming(id, index as usize).for_each(&mut need),
                Write::Node(id, index) => ssa.blocks[id].code[index as usize].instruction.for_each_use(&mut need),
            }
        }
    }
    let mut is_observable = is_observable.into_iter();
    for block in ssa.blocks.values_mut() {
        block.code.retain(|node| {
            let mut stays = is_observable.next() == Some(true);
            if !stays {
                for_each_write(&node.instruction, &mut |reg| stays |= is_needed[reg]);
            }
            stays
        });
    }
    ssa.retain_parameters(|parameter| is_needed[parameter]);
}
