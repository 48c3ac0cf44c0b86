//! Turns a block parameter that can have only one value into a `mov`.

use crate::bytecode::*;
use crate::opt::ssa::{Node, Ssa};

pub fn remove_redundant(ssa: &mut Ssa) {
    let (mut known, mut moves) = (ssa.locals.map(|_| None::<Operand>), Vec::new());
    for position in 1..ssa.flow.order.len() {
        let id = ssa.flow.order[position];
        for (index, &dst) in ssa.blocks[id].parameters.iter().enumerate() {
            let resolve = |operand: Operand| operand.register().and_then(|reg| known[reg]).unwrap_or(operand);
            let mut others = ssa.incoming(id, index).map(resolve).filter(|&operand| operand != dst.into());
            let src = others.next().expect("the block is reachable");
            if others.all(|other| other == src) {
                drop(others);
                known[dst] = Some(src);
                moves.push(Node { instruction: Instruction::Move { dst, src }, line: ssa.blocks[id].code[0].line });
            }
        }
        ssa.blocks[id].prepend(&mut moves);
    }
    ssa.retain_parameters(|parameter| known[parameter].is_none());
}
