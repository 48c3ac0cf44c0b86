//! Gives equal values one name, and one form to what can be written in several, so that later passes can compare them.

use super::graph::{Graph, Node};
use super::loads::Loads;
use super::nans;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Inst, InstBuilder, InstructionData, Opcode, Value, types};
use rustc_hash::FxHashMap;

pub fn number_values(graph: &mut Graph) {
    let (mut known, mut loads) = (FxHashMap::default(), Loads::default());
    // In preorder of the dominator tree, an entry that does not dominate will never do so again.
    let mut pending = vec![graph.order[0]];
    while let Some(block) = pending.pop() {
        let first_child = pending.len();
        pending.extend(graph.domtree.children(block));
        pending[first_child..].reverse();
        for inst in graph.func.layout.block_insts(block).collect::<Vec<_>>() {
            let dfg = &mut graph.func.dfg;
            if dfg.inst_values(inst).any(|value| dfg.value_is_alias(value)) {
                let operands: Vec<_> = dfg.inst_values(inst).map(|value| dfg.resolve_aliases(value)).collect();
                dfg.overwrite_inst_values(inst, operands.into_iter());
            }
            nans::loosen_operands(graph, inst);
            let earlier = loads.visit(graph, inst);
            let Some(value) = graph.result(inst) else { continue };
            let equal = earlier.or_else(|| simplify(graph, inst, value)).or_else(|| {
                let is_repeatable = graph.is_pure(inst) || matches!(graph.opcode(inst), Opcode::Udiv | Opcode::Sdiv);
                let entry = known.entry((graph.func.dfg.insts[inst], graph.ty(value))).or_insert((block, value));
                if !is_repeatable || !graph.domtree.block_dominates(entry.0, block) {
                    *entry = (block, value);
                }
                Some(entry.1).filter(|&equal| equal != value)
            });
            let Some(equal) = equal else { continue };
            if let Some(&range) = graph.notes.ranges.get(&value).filter(|_| graph.home(equal) == block) {
                graph.notes.ranges.entry(equal).or_insert(range);
            }
            graph.replace(value, equal);
        }
    }
}

/// Rewrites the instruction in its usual form, or finds a value that makes it needless.
fn simplify(graph: &mut Graph, inst: Inst, value: Value) -> Option<Value> {
    use Opcode::*;
    if let InstructionData::Binary { opcode: Iadd | Imul | Band | Bor | Bxor, args: [a, _] } =
        graph.func.dfg.insts[inst]
        && graph.constant(a).is_some()
    {
        graph.func.dfg.inst_args_mut(inst).swap(0, 1);
    }
    match graph.node(value) {
        Node::Binary(opcode, a, b) if graph.ty(value) == types::I64 => {
            return simplify_words(graph, inst, opcode, a, b);
        }
        Node::Unary(Ireduce, wide) => match graph.node(wide) {
            Node::Unary(Uextend | Sextend, narrow) if graph.ty(narrow) == graph.ty(value) => return Some(narrow),
            _ => {}
        },
        Node::Compare(code, a, b) if graph.constant(a).is_some() && graph.constant(b).is_none() => {
            graph.func.replace(inst).icmp(code.swap_args(), b, a);
        }
        Node::Select(_, yes, no) if yes == no => return Some(yes),
        Node::Select(condition, yes, no) => match graph.node(condition) {
            Node::Constant(truth) => return Some(if truth != 0 { yes } else { no }),
            Node::Unary(Uextend, flag) => {
                graph.func.dfg.inst_args_mut(inst)[0] = flag;
                return simplify(graph, inst, value);
            }
            Node::Compare(code, a, b) if graph.ty(a) == types::I64 && ([a, b] == [yes, no] || [a, b] == [no, yes]) => {
                let opcode = match if a == yes { code } else { code.swap_args() } {
                    IntCC::SignedLessThan | IntCC::SignedLessThanOrEqual => Smin,
                    IntCC::SignedGreaterThan | IntCC::SignedGreaterThanOrEqual => Smax,
                    IntCC::UnsignedLessThan | IntCC::UnsignedLessThanOrEqual => Umin,
                    IntCC::UnsignedGreaterThan | IntCC::UnsignedGreaterThanOrEqual => Umax,
                    IntCC::Equal | IntCC::NotEqual => return None,
                };
                graph.func.dfg.insts[inst] = InstructionData::Binary { opcode, args: [a, b] };
            }
            _ => {}
        },
        _ => {}
    }
    None
}

fn simplify_words(graph: &mut Graph, inst: Inst, opcode: Opcode, a: Value, b: Value) -> Option<Value> {
    use Opcode::*;
    let word = |graph: &mut Graph, constant: i64| graph.before(inst).ins().iconst(types::I64, constant);
    match (opcode, graph.constant(a), graph.constant(b)) {
        (Iadd | Isub | Bor | Bxor | Ishl | Ushr | Sshr, _, Some(0)) | (Imul, _, Some(1)) | (Band, _, Some(-1)) => {
            Some(a)
        }
        (Imul | Band, _, Some(0)) => Some(b),
        (_, Some(x), Some(y)) => {
            let constant = match opcode {
                Iadd => x.wrapping_add(y),
                Isub => x.wrapping_sub(y),
                Imul => x.wrapping_mul(y),
                Ishl => x.wrapping_shl(y as u32),
                Sshr => x.wrapping_shr(y as u32),
                Ushr => (x as u64).wrapping_shr(y as u32) as i64,
                Band => x & y,
                Bor => x | y,
                Bxor => x ^ y,
                _ => return None,
            };
            graph.func.replace(inst).iconst(types::I64, constant);
            None
        }
        (Isub, _, Some(subtrahend)) => {
            let addend = word(graph, subtrahend.wrapping_neg());
            graph.func.replace(inst).iadd(a, addend);
            None
        }
        (Isub, ..) => match graph.node(a) {
            Node::Binary(Iadd, x, y) if x == b => Some(y),
            Node::Binary(Iadd, x, y) if y == b => Some(x),
            _ => None,
        },
        _ => None,
    }
}
