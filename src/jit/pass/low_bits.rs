//! Lets a use that looks only at low bits take a value from before it was wrapped. A chain of sums and products in an
//! `i37` is then plain machine arithmetic, round a loop too, and is wrapped only where its high bits matter.

use super::graph::{Graph, Node, Wrap};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Inst, InstructionData, Opcode, Value, ValueDef, types};

/// How many low bits of each value are looked at. The others may now hold anything.
pub type Demands = SecondaryMap<Value, u8>;

const ALL: u8 = 64;

pub fn bypass_wraps(graph: &mut Graph) -> Demands {
    let (instructions, mut demands) = (graph.instructions(), Demands::new());
    let mut pending: Vec<_> = instructions.iter().copied().filter(|&inst| !graph.is_pure(inst)).collect();
    while let Some(inst) = pending.pop() {
        for (operand, bits) in uses(graph, inst, &demands) {
            if bits > demands[operand] {
                demands[operand] = bits;
                match graph.func.dfg.value_def(operand) {
                    ValueDef::Param(block, _) => pending.extend(graph.cfg.pred_iter(block).map(|it| it.inst)),
                    definition => pending.push(definition.unwrap_inst()),
                }
            }
        }
    }
    // From the end, so that a wrap is still as it was when its uses look at it.
    for inst in instructions.into_iter().rev() {
        let operands = uses(graph, inst, &demands);
        graph.func.dfg.overwrite_inst_values(inst, operands.into_iter().map(|(operand, _)| operand));
    }
    demands
}

/// For each operand and argument, the value that will do for it, and how much of that is needed.
fn uses(graph: &Graph, inst: Inst, demands: &Demands) -> Vec<(Value, u8)> {
    let dfg = &graph.func.dfg;
    let operands = (0..dfg.inst_args(inst).len()).map(|index| needed_bits(graph, inst, index, demands));
    let edges = graph.opcode(inst).is_branch().then(|| graph.edges_from(graph.block_of(inst))).into_iter().flatten();
    let arguments = edges.flat_map(|edge| dfg.block_params(graph.target(edge))).map(|&parameter| demands[parameter]);
    let unwrapped = |(mut value, bits): (Value, u8)| {
        // Machines have arithmetic on 32 bits, which wraps for nothing.
        let is_free = |wrap: &Wrap| (wrap.bits, wrap.signed) == (32, false);
        while let Some(wrap) = graph.as_wrap(value).filter(|wrap| wrap.bits >= bits.into() && !is_free(wrap)) {
            value = wrap.source;
        }
        (value, bits)
    };
    dfg.inst_values(inst).zip(operands.chain(arguments)).map(unwrapped).collect()
}

fn needed_bits(graph: &Graph, inst: Inst, index: usize, demands: &Demands) -> u8 {
    use Opcode::*;
    let Some(result) = graph.result(inst).filter(|&it| graph.ty(it).is_int() && graph.ty(it).bits() <= 64) else {
        return ALL;
    };
    // An operand of which no bit matters must still be there.
    let (bits, is_word) = (demands[result].clamp(1, graph.ty(result).bits() as u8), graph.ty(result) == types::I64);
    match graph.node(result) {
        Node::Unary(Ireduce | Uextend | Sextend | Ineg | Bnot, _)
        | Node::Binary(Iadd | Isub | Imul | Bor | Bxor, ..) => bits,
        Node::Binary(Band, _, mask) => match graph.constant(mask) {
            Some(mask) => bits.min(64 - (mask | 1).leading_zeros() as u8),
            None => bits,
        },
        Node::Binary(Ishl, _, count) if index == 0 && is_word => {
            bits.saturating_sub(graph.constant(count).unwrap_or(0) as u8 & 63).max(1)
        }
        Node::Binary(Ushr | Sshr, _, count) if index == 0 && is_word => {
            graph.constant(count).map_or(ALL, |count| ALL.min(bits + (count as u8 & 63)))
        }
        Node::Select(..) if index > 0 => bits,
        _ if matches!(
            graph.func.dfg.insts[inst],
            InstructionData::Binary { opcode: Ishl | Ushr | Sshr | Rotl | Rotr, .. }
        ) && index == 1 =>
        {
            graph.ty(result).bits().ilog2() as u8
        }
        _ => ALL,
    }
}
