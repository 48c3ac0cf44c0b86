//! Picks the forms of narrow loads, stores and fields that take the fewest machine instructions.

use super::graph::{Graph, Node};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Inst, InstBuilder, InstructionData, Opcode, Value, types};

pub fn choose_forms(graph: &mut Graph) {
    let uses = graph.count_uses();
    for inst in graph.instructions() {
        if graph.opcode(inst) == Opcode::Store {
            truncate_in_store(graph, inst);
        } else if let Some(value) = graph.result(inst) {
            extend_in_load(graph, value).or_else(|| take_field(graph, value, &uses));
        }
    }
}

/// The opcodes for 8, 16 and 32 bits.
fn by_size(graph: &Graph, narrow: Value, opcodes: [Opcode; 3]) -> Option<Opcode> {
    [types::I8, types::I16, types::I32]
        .into_iter()
        .zip(opcodes)
        .find(|&(ty, _)| ty == graph.ty(narrow))
        .map(|(_, it)| it)
}

/// Cranelift would otherwise compute the value a second time, at the narrow width.
fn truncate_in_store(graph: &mut Graph, inst: Inst) -> Option<()> {
    let (_, narrow) = graph.access(inst)?;
    let Node::Unary(Opcode::Ireduce, wide) = graph.node(narrow) else { return None };
    let truncating = by_size(graph, narrow, [Opcode::Istore8, Opcode::Istore16, Opcode::Istore32])?;
    (graph.ty(wide) == types::I64).then_some(())?;
    let InstructionData::Store { opcode, args, .. } = &mut graph.func.dfg.insts[inst] else { return None };
    (*opcode, args[0]) = (truncating, wide);
    Some(())
}

/// Cranelift joins a load with its extension only if they are next to each other.
fn extend_in_load(graph: &mut Graph, wide: Value) -> Option<()> {
    use Opcode::*;
    let Node::Unary(extension @ (Uextend | Sextend), narrow) = graph.node(wide) else { return None };
    let load =
        graph.func.dfg.value_def(narrow).inst().filter(|&it| !graph.is_pure(it) && graph.ty(wide) == types::I64)?;
    let InstructionData::Load { opcode: Load, arg, flags, offset } = graph.func.dfg.insts[load] else { return None };
    let opcodes = if extension == Sextend { [Sload8, Sload16, Sload32] } else { [Uload8, Uload16, Uload32] };
    let (opcode, ty) = (by_size(graph, narrow, opcodes)?, graph.ty(narrow));
    let extending = graph.func.dfg.make_inst(InstructionData::Load { opcode, arg, flags, offset });
    graph.func.dfg.make_inst_results(extending, types::I64);
    graph.func.layout.insert_inst(extending, load);
    let loaded = graph.func.dfg.first_result(extending);
    graph.func.replace(load).ireduce(ty, loaded);
    graph.replace(wide, loaded);
    Some(())
}

/// A signed field needs two shifts, and not three.
fn take_field(graph: &mut Graph, field: Value, uses: &SecondaryMap<Value, u32>) -> Option<()> {
    let wrap = graph.as_wrap(field).filter(|wrap| wrap.signed && uses[wrap.source] == 1)?;
    let (whole, low_bit) =
        [Opcode::Ushr, Opcode::Sshr].into_iter().find_map(|it| graph.with_constant(it, wrap.source))?;
    let spare_bits = 64 - i64::from(wrap.bits);
    let inst = graph.func.dfg.value_def(field).inst().filter(|_| (0..=spare_bits).contains(&low_bit))?;
    let mut cursor = graph.before(inst);
    let [left, right] = [spare_bits - low_bit, spare_bits].map(|count| cursor.ins().iconst(types::I64, count));
    let raised = cursor.ins().ishl(whole, left);
    graph.func.replace(inst).sshr(raised, right);
    Some(())
}
