//! Stores the machine's float results as they are, and makes one test for a NaN after a run of them. If there is one, the
//! run is stored again, out of line, with the default NaN. Choosing each time would take a test and a jump for every store.

use super::graph::{Graph, Node};
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{Inst, InstBuilder, InstructionData, Opcode, Value};

/// The values of a run stay in registers until its end.
const MAX_STORES: usize = 6;

pub fn check_after_storing(graph: &mut Graph) {
    let (instructions, mut bits_matter) = (graph.instructions(), EntitySet::<Value>::new());
    for &inst in instructions.iter().filter(|&&inst| !is_arithmetic(graph.opcode(inst))) {
        graph.func.dfg.inst_values(inst).for_each(|value| _ = bits_matter.insert(value));
    }
    let (mut runs, mut run) = (Vec::new(), Vec::<(Inst, Value)>::new());
    for inst in instructions {
        let result = stored_result(graph, inst).filter(|_| !graph.func.layout.is_cold(graph.block_of(inst)));
        let may_pass = match (result, graph.access(inst)) {
            (Some(result), _) => run.len() < MAX_STORES && run.iter().all(|it| graph.ty(it.1) == graph.ty(result)),
            (_, Some((_, loaded))) if !graph.writes(inst) && !bits_matter.contains(loaded) => true,
            // Types do not keep stores apart: inlined calls use the same part of the stack in turn.
            (_, Some(_)) if graph.writes(inst) => run.iter().all(|&(store, _)| graph.are_apart(inst, store)),
            (_, Some(_)) => run.iter().all(|&(store, _)| !graph.may_overlap(inst, store)),
            _ => graph.is_pure(inst),
        };
        if !may_pass && !run.is_empty() {
            runs.push(std::mem::take(&mut run));
        }
        run.extend(result.map(|result| (inst, result)));
    }
    // From the end, so that splitting a block moves each instruction only once.
    runs.iter().rev().for_each(|run| check(graph, run));
}

/// Whether it treats all NaNs alike, as far as the translator lets that show.
fn is_arithmetic(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Fadd | Fsub | Fmul | Fdiv | Fma | Sqrt | Fcmp)
}

/// Gives arithmetic the machine's results in place of their exact forms, which a forwarded load may have brought.
pub fn loosen_operands(graph: &mut Graph, inst: Inst) {
    if is_arithmetic(graph.opcode(inst)) {
        for index in 0..graph.func.dfg.inst_args(inst).len() {
            let operand = graph.func.dfg.inst_args(inst)[index];
            graph.func.dfg.inst_args_mut(inst)[index] = as_exact_form(graph, operand).unwrap_or(operand);
        }
    }
}

/// What a store stores unless that is a NaN.
fn stored_result(graph: &Graph, inst: Inst) -> Option<Value> {
    as_exact_form(graph, graph.access(inst).filter(|_| graph.writes(inst))?.1)
}

/// The value in which this one only puts one NaN for another.
fn as_exact_form(graph: &Graph, value: Value) -> Option<Value> {
    let Node::Select(is_nan, replacement, result) = graph.node(value) else { return None };
    let (Node::Other(test), Node::Other(constant)) = (graph.node(is_nan), graph.node(replacement)) else { return None };
    match graph.func.dfg.insts[constant] {
        InstructionData::UnaryIeee32 { imm, .. } if imm.is_nan() => {}
        InstructionData::UnaryIeee64 { imm, .. } if imm.is_nan() => {}
        _ => return None,
    }
    let usual = InstructionData::FloatCompare { opcode: Opcode::Fcmp, cond: FloatCC::Unordered, args: [result; 2] };
    (graph.func.dfg.insts[test] == usual).then_some(result)
}

fn check(graph: &mut Graph, run: &[(Inst, Value)]) {
    let (last, last_result) = run[run.len() - 1];
    let (block, rest) = (graph.block_of(last), graph.func.dfg.make_block());
    let next = graph.func.layout.next_inst(last).expect("a block has an exit");
    graph.func.layout.split_block(rest, next);
    let repair = graph.new_block_after(block);
    graph.func.layout.set_cold(repair);
    for &(store, result) in run {
        let again = graph.func.dfg.clone_inst(store);
        graph.func.layout.append_inst(again, repair);
        graph.func.dfg.inst_args_mut(store)[0] = result;
    }
    graph.at_end_of(repair).ins().jump(rest, &[]);
    // A sum has any NaN that its terms have.
    let mut cursor = graph.at_end_of(block);
    let others =
        run[..run.len() - 1].iter().map(|&(_, result)| result).reduce(|sum, term| cursor.ins().fadd(sum, term));
    let may_have_nan = cursor.ins().fcmp(FloatCC::Unordered, others.unwrap_or(last_result), last_result);
    cursor.ins().brif(may_have_nan, repair, &[], rest, &[]);
}
