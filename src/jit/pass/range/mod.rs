//! The range of every word, by abstract interpretation. A range holds from where its value is defined.
//!
//! A value narrower than a word has a range only while it is small and not negative, as a flag is, so that it reads the
//! same with or without a sign.

mod facts;
pub mod fold;
mod interval;
mod prove;

pub use interval::Range;

use super::graph::{Graph, Node};
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Opcode, Value, types};
use facts::{Fact, Facts, Point};

/// Until this round, a loop's variable that grows is taken as far as the test on its back edge allows. Such bounds can
/// push each other along, so from then on it goes to the end of the word.
const BOUNDED_ROUNDS: usize = 8;
const MAX_ROUNDS: usize = 40;

pub struct Ranges {
    ranges: SecondaryMap<Value, Range>,
    facts: Facts,
}

impl Ranges {
    pub fn of(graph: &Graph) -> Self {
        let mut this = Self { ranges: SecondaryMap::with_default(Range::EMPTY), facts: Facts::of(graph) };
        if (0..MAX_ROUNDS).all(|round| this.sweep(graph, Some(round))) {
            this.ranges = SecondaryMap::with_default(Range::ALL);
        }
        this.sweep(graph, None);
        this
    }

    pub fn get(&self, value: Value) -> Range {
        self.ranges[value]
    }

    fn at(&self, graph: &Graph, value: Value, point: Point) -> Range {
        let range = self.ranges[value];
        if range.low >= range.high { range } else { self.limit(graph, range, value, point) }
    }

    /// What the facts about `value` leave of a range.
    fn limit(&self, graph: &Graph, range: Range, value: Value, point: Point) -> Range {
        self.facts.about(graph, value, point).fold(range, |range, fact| {
            range.given(fact.code, fact.other.map_or(Range::only(0), |other| self.ranges[other]))
        })
    }

    /// Works out every range again, and says whether a parameter's changed. Those only grow while there is a round.
    fn sweep(&mut self, graph: &Graph, round: Option<usize>) -> bool {
        let (dfg, mut has_changed) = (&graph.func.dfg, false);
        let noted = |value| graph.notes.ranges.get(&value).copied().unwrap_or(Range::ALL);
        for &block in &graph.order {
            for (index, &parameter) in dfg.block_params(block).iter().enumerate() {
                let range = self.of_parameter(graph, block, index, round).intersection(noted(parameter));
                has_changed |= std::mem::replace(&mut self.ranges[parameter], range) != range;
            }
            for &value in graph.func.layout.block_insts(block).flat_map(|inst| dfg.inst_results(inst)) {
                self.ranges[value] = self.of_result(graph, value, Point::within(block)).intersection(noted(value));
            }
        }
        has_changed
    }

    fn of_parameter(&self, graph: &Graph, block: Block, index: usize, round: Option<usize>) -> Range {
        let parameter = graph.func.dfg.block_params(block)[index];
        if block == graph.order[0] || !graph.ty(parameter).is_int() {
            return Range::ALL;
        }
        let before = if round.is_some() { self.ranges[parameter] } else { Range::EMPTY };
        graph.edges_into(block).fold(before, |range, edge| {
            let (argument, point) = (graph.argument(edge, index), Point::on(graph, edge));
            let mut incoming = self.at(graph, argument, point);
            if let Some(round) =
                round.filter(|_| !before.is_empty() && graph.domtree.block_dominates(block, point.block))
            {
                let furthest =
                    if round < BOUNDED_ROUNDS { self.limit(graph, Range::ALL, argument, point) } else { Range::ALL };
                incoming.low = if incoming.low < before.low { furthest.low.min(incoming.low) } else { incoming.low };
                incoming.high =
                    if incoming.high > before.high { furthest.high.max(incoming.high) } else { incoming.high };
            }
            range.union(incoming)
        })
    }

    fn of_result(&self, graph: &Graph, value: Value, point: Point) -> Range {
        use Opcode::*;
        let (ty, at) = (graph.ty(value), |operand| self.at(graph, operand, point));
        if let Some(wrap) = graph.as_wrap(value) {
            return Some(at(wrap.source)).filter(|source| source.is_within(wrap.range())).unwrap_or(wrap.range());
        } else if let Some((dividend, divisor)) = as_remainder(graph, value)
            && let (dividend, divisor) = (at(dividend), at(divisor))
            && divisor.low >= 0
        {
            let most = divisor.high.max(1) - 1;
            return Range::new(
                dividend.low.clamp(-most, 0),
                if dividend.low < 0 { most } else { dividend.high.min(most) },
            );
        }
        let range = match graph.node(value) {
            _ if !ty.is_int() || ty.bits() > 64 => return Range::ALL,
            Node::Constant(constant) => Range::only(constant),
            Node::Compare(..) => Range::new(0, 1),
            Node::Other(inst) if graph.opcode(inst) == Fcmp => Range::new(0, 1),
            Node::Unary(opcode @ (Uextend | Sextend), narrow) => {
                at(narrow).intersection(Range::of_width(graph.ty(narrow).bits(), opcode == Sextend))
            }
            Node::Unary(Ireduce, wide) => at(wide),
            Node::Unary(Ineg, a) => Range::after(Isub, Range::only(0), at(a)),
            Node::Unary(Bnot, a) => Range::after(Isub, Range::only(-1), at(a)),
            Node::Unary(Clz | Ctz | Popcnt, _) => Range::new(0, 64),
            Node::Binary(opcode @ (Iadd | Bor | Bxor | Band), a, b) => Range::after(opcode, at(a), at(b)),
            Node::Binary(opcode, a, b) if ty == types::I64 => Range::after(opcode, at(a), at(b)),
            Node::Select(condition, yes, no) => {
                let arm =
                    |value, truth| self.at(graph, value, Point { taken: Fact::of(graph, condition, truth), ..point });
                arm(yes, true).union(arm(no, false))
            }
            _ => Range::ALL,
        };
        if ty == types::I64 || range.is_within(Range::of_width(ty.bits() - 1, false)) { range } else { Range::ALL }
    }
}

/// The dividend and the divisor of `a - a / b * b`, which is how the translator gets both from one division.
fn as_remainder(graph: &Graph, value: Value) -> Option<(Value, Value)> {
    let Node::Binary(Opcode::Isub, dividend, product) = graph.node(value) else { return None };
    let Node::Binary(Opcode::Imul, quotient, divisor) = graph.node(product) else { return None };
    let Node::Binary(Opcode::Udiv | Opcode::Sdiv, a, b) = graph.node(quotient) else { return None };
    ((a, b) == (dividend, divisor) && graph.ty(value) == types::I64).then_some((dividend, divisor))
}
