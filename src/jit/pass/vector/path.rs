//! The usual way round a loop, if there is just one, and how each value on it changes from one trip to the next.

use crate::jit::pass::graph::{Edge, Graph, Node};
use cranelift_codegen::ir::{Block, Inst, Opcode, Value, types};
use cranelift_codegen::loop_analysis::Loop;
use rustc_hash::FxHashMap;

const MAX_INSTRUCTIONS: usize = 1_000;

#[derive(Clone, Copy)]
pub enum Step {
    /// Control stays on the path while the condition has this truth.
    Guard(Value, bool),
    Access(Inst),
}

pub struct Path {
    pub header: Block,
    /// The header's parameters, each with what it is on the next trip.
    pub carried: Vec<(Value, Value)>,
    pub steps: Vec<Step>,
    /// Every instruction, in order.
    pub instructions: Vec<Inst>,
    /// What the parameters of the other blocks are.
    passed: FxHashMap<Value, Value>,
    /// For each value that is made on the path, what a trip adds to it, if that is a constant.
    strides: FxHashMap<Value, Option<i64>>,
}

impl Path {
    pub fn of(graph: &Graph, this_loop: Loop) -> Option<Self> {
        let header = graph.loop_analysis.loop_header(this_loop);
        let (carried, steps, instructions, passed, strides) = Default::default();
        let (mut path, mut block) = (Self { header, carried, steps, instructions, passed, strides }, header);
        while path.carried.is_empty() {
            let edge = path.follow(graph, block, this_loop)?;
            block = graph.target(edge);
            let arguments: Vec<_> = graph.arguments(edge).map(|argument| path.resolve(argument)).collect();
            let pairs = graph.func.dfg.block_params(block).iter().copied().zip(arguments);
            if block == header {
                path.carried = Some(pairs.collect::<Vec<_>>()).filter(|it| !it.is_empty())?;
            } else {
                graph.loop_analysis.is_loop_header(block).is_none().then_some(())?;
                path.passed.extend(pairs);
            }
        }
        for &(parameter, next) in &path.carried {
            let step = graph.with_constant(Opcode::Iadd, next).filter(|&(from, _)| from == parameter);
            path.strides.insert(parameter, step.map(|(_, stride)| stride));
        }
        for &inst in &path.instructions {
            let stride = path.stride_of(graph, inst);
            path.strides.extend(graph.func.dfg.inst_results(inst).iter().map(|&result| (result, stride)));
        }
        Some(path)
    }

    /// Takes in a block, and gives the edge by which it is usually left.
    fn follow(&mut self, graph: &Graph, block: Block, this_loop: Loop) -> Option<Edge> {
        for inst in graph.func.layout.block_insts(block) {
            self.instructions.push(inst);
            if graph.notes.is_scalar_access(inst) && graph.access(inst).is_some() {
                self.steps.push(Step::Access(inst));
            } else if !graph.is_pure(inst) && inst != graph.exit(block) || self.instructions.len() > MAX_INSTRUCTIONS {
                return None;
            }
        }
        let is_usual = |block| graph.loop_analysis.is_in_loop(block, this_loop) && !graph.func.layout.is_cold(block);
        let mut edges = graph.edges_from(block).filter(|&edge| is_usual(graph.target(edge)));
        let (Some(edge), None) = (edges.next(), edges.next()) else { return None };
        match graph.condition(edge) {
            Some((condition, truth)) => self.steps.push(Step::Guard(self.resolve(condition), truth)),
            None => (graph.opcode(edge.branch) == Opcode::Jump).then_some(())?,
        }
        Some(edge)
    }

    fn stride_of(&self, graph: &Graph, inst: Inst) -> Option<i64> {
        if graph.func.dfg.inst_args(inst).iter().all(|&operand| self.is_fixed(operand)) {
            return Some(0);
        }
        let value = graph.result(inst).filter(|&value| graph.ty(value) == types::I64)?;
        let stride = match (graph.node(value), graph.as_multiple(value)) {
            (_, Some((source, factor))) => self.stride(source)?.checked_mul(factor),
            (Node::Binary(Opcode::Iadd, a, b), _) => self.stride(a)?.checked_add(self.stride(b)?),
            (Node::Binary(Opcode::Isub, a, b), _) => self.stride(a)?.checked_sub(self.stride(b)?),
            _ => None,
        };
        stride.filter(|&stride| stride != i64::MIN)
    }

    /// How many instructions a trip takes, leaving out the checks and addresses that cost a scalar loop little.
    pub fn cost(&self, graph: &Graph) -> usize {
        let is_work = |&&inst: &&Inst| {
            let is_free = matches!(graph.opcode(inst), Opcode::Ireduce | Opcode::Brif | Opcode::Jump);
            graph.access(inst).is_some()
                || !is_free && graph.func.dfg.inst_args(inst).iter().any(|&it| self.stride(it).is_none())
        };
        1 + self.instructions.iter().filter(is_work).count()
    }

    pub fn resolve(&self, value: Value) -> Value {
        self.passed.get(&value).copied().unwrap_or(value)
    }

    pub fn makes(&self, value: Value) -> bool {
        self.strides.contains_key(&value)
    }

    /// A load from a fixed address counts as fixed, so it must be kept from the loop's stores.
    pub fn stride(&self, value: Value) -> Option<i64> {
        self.strides.get(&self.resolve(value)).copied().unwrap_or(Some(0))
    }

    pub fn is_fixed(&self, value: Value) -> bool {
        self.stride(value) == Some(0)
    }
}
