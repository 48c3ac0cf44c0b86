//! Removes the checks that cannot fail, and the wraps, clamps and selects that cannot change a value.

use super::facts::{Fact, Point};
use super::{Ranges, as_remainder};
use crate::jit::pass::graph::{Edge, Graph, Node, block_arguments};
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Inst, InstBuilder, InstructionData, Opcode, Value, types};

pub enum Edit {
    /// Its branch always goes this way.
    Take(Edge),
    Replace(Value, Value),
    Constant(Inst, i64),
    Binary(Inst, Opcode, [Value; 2]),
}

impl Edit {
    /// Or any other test of an order without signs, which looks the same.
    pub fn removes_bounds_check(&self, graph: &Graph) -> bool {
        let &Self::Take(edge) = self else { return false };
        let fact = Point::on(graph, edge).taken;
        fact.is_some_and(|it| matches!(it.code, IntCC::UnsignedLessThan | IntCC::UnsignedLessThanOrEqual))
    }
}

pub fn find_edits(graph: &Graph, ranges: &Ranges) -> Vec<Edit> {
    let instructions = graph.instructions();
    let table_indices = table_indices(graph, &instructions);
    let edit = |inst| {
        let point = Point::within(graph.block_of(inst));
        if let InstructionData::Brif { arg, .. } = graph.func.dfg.insts[inst] {
            return ranges
                .decide(graph, arg, point)
                .map(|truth| Edit::Take(Edge { branch: inst, index: (!truth).into() }));
        }
        let value = graph.result(inst).filter(|&it| !table_indices.contains(it) && graph.ty(it).is_int())?;
        edit_value(graph, ranges, inst, value, point)
    };
    instructions.iter().copied().filter_map(edit).collect()
}

/// Cranelift may move a look-up in a table above the branches that a range rests on, so what leads to its index stays.
fn table_indices(graph: &Graph, instructions: &[Inst]) -> EntitySet<Value> {
    let look_ups = instructions.iter().filter(|&&inst| graph.is_pure(inst)).filter_map(|&inst| graph.access(inst));
    let (mut found, mut pending) = (EntitySet::new(), look_ups.map(|(location, _)| location.base).collect::<Vec<_>>());
    while let Some(value) = pending.pop() {
        if !found.insert(value) {
            continue;
        } else if let Node::Parameter(block, index) = graph.node(value) {
            pending.extend(graph.edges_into(block).map(|edge| graph.argument(edge, index)));
        } else if let Some(inst) = graph.func.dfg.value_def(value).inst().filter(|&inst| graph.is_pure(inst)) {
            pending.extend(graph.func.dfg.inst_args(inst));
        }
    }
    found
}

fn edit_value(graph: &Graph, ranges: &Ranges, inst: Inst, value: Value, point: Point) -> Option<Edit> {
    use Opcode::*;
    let (at, replace) = (|operand| ranges.at(graph, operand, point), |equal| Edit::Replace(value, equal));
    let is_natural = |a, b| at(a).low >= 0 && at(b).low >= 0;
    match graph.node(value) {
        Node::Constant(_) => None,
        _ if let Some(constant) = ranges.get(value).single().filter(|_| graph.is_pure(inst)) => {
            Some(Edit::Constant(inst, constant))
        }
        Node::Select(condition, yes, no) => {
            ranges.decide(graph, condition, point).map(|it| replace(if it { yes } else { no }))
        }
        _ if graph.ty(value) != types::I64 => None,
        _ if let Some(wrap) = graph.as_wrap(value) => {
            at(wrap.source).is_within(wrap.range()).then(|| replace(wrap.source))
        }
        _ if let Some((a, b)) = as_remainder(graph, value) => {
            (is_natural(a, b) && graph.constant(b).is_some()).then_some(Edit::Binary(inst, Urem, [a, b]))
        }
        Node::Binary(Sdiv, a, b) if is_natural(a, b) => Some(Edit::Binary(inst, Udiv, [a, b])),
        Node::Binary(opcode @ (Smin | Smax | Umin | Umax), a, b) => {
            let code = if matches!(opcode, Smin | Smax) {
                IntCC::SignedLessThanOrEqual
            } else {
                IntCC::UnsignedLessThanOrEqual
            };
            let is_ordered =
                |&(subject, other): &(_, _)| ranges.holds(graph, Fact { subject, code, other: Some(other) }, point);
            let (lesser, greater) = [(a, b), (b, a)].into_iter().find(is_ordered)?;
            Some(replace(if matches!(opcode, Smin | Umin) { lesser } else { greater }))
        }
        _ => None,
    }
}

pub fn apply(graph: &mut Graph, edits: Vec<Edit>) {
    for edit in edits {
        match edit {
            Edit::Take(edge) => {
                let (target, arguments) = (graph.target(edge), block_arguments(graph.arguments(edge)));
                graph.func.replace(edge.branch).jump(target, &arguments);
            }
            Edit::Replace(value, equal) => graph.replace(value, equal),
            Edit::Constant(inst, constant) => {
                let ty = graph.ty(graph.func.dfg.first_result(inst));
                graph.func.replace(inst).iconst(ty, constant);
            }
            Edit::Binary(inst, opcode, args) => graph.func.dfg.insts[inst] = InstructionData::Binary { opcode, args },
        }
    }
    graph.func.dfg.resolve_all_aliases();
}
