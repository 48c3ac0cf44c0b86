//! Decides comparisons that ranges alone cannot, such as an index against a length. It searches on demand for a chain of
//! `a <= b + c`, with induction at block parameters, after Bodik, Gupta and Sarkar's ABCD (2000).

use super::facts::{Fact, Point};
use super::{Range, Ranges, as_remainder};
use crate::jit::pass::graph::{Graph, Node};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Opcode, Value};

const MAX_STEPS: u32 = 64;

struct Search<'a> {
    graph: &'a Graph<'a>,
    ranges: &'a Ranges,
    /// The claims under way, outermost first.
    claims: Vec<(Value, Value, i128)>,
    steps: u32,
}

impl Ranges {
    /// Whether a condition is true at a point, if it is the same every time.
    pub(super) fn decide(&self, graph: &Graph, condition: Value, point: Point) -> Option<bool> {
        if let Some(truth) = self.get(condition).single() {
            return Some(truth != 0);
        }
        [true, false]
            .into_iter()
            .find(|&truth| Fact::of(graph, condition, truth).is_some_and(|it| self.holds(graph, it, point)))
    }

    pub(super) fn holds(&self, graph: &Graph, Fact { subject: a, code, other }: Fact, point: Point) -> bool {
        let (a_range, b_range) = (self.at(graph, a, point), other.map_or(Range::only(0), |b| self.at(graph, b, point)));
        let is_same = |b: Option<Value>| {
            b == other || b.map_or(Some(0), |b| self.get(b).single()).is_some_and(|b| Some(b) == b_range.single())
        };
        if a_range.given(code.complement(), b_range).is_empty()
            || self.facts.about(graph, a, point).any(|fact| fact.code == code && is_same(fact.other))
        {
            return true;
        }
        let Some(b) = other else { return false };
        let at_most =
            |a, b, slack| Search { graph, ranges: self, claims: Vec::new(), steps: 0 }.at_most(a, b, slack, point);
        match code {
            IntCC::SignedLessThan => at_most(a, b, -1),
            IntCC::SignedLessThanOrEqual => at_most(a, b, 0),
            IntCC::SignedGreaterThan => at_most(b, a, -1),
            IntCC::SignedGreaterThanOrEqual => at_most(b, a, 0),
            IntCC::UnsignedLessThan => a_range.low >= 0 && at_most(a, b, -1),
            IntCC::UnsignedLessThanOrEqual => a_range.low >= 0 && at_most(a, b, 0),
            _ => false,
        }
    }
}

impl Search<'_> {
    fn range(&self, value: Value, point: Point) -> Range {
        self.ranges.at(self.graph, value, point)
    }

    /// Whether `a <= b + slack`, as signed numbers that do not wrap.
    fn at_most(&mut self, a: Value, b: Value, slack: i128, point: Point) -> bool {
        let (a_range, b_range) = (self.range(a, point), self.range(b, point));
        self.steps += 1;
        if a == b {
            return slack >= 0;
        } else if i128::from(a_range.high) <= i128::from(b_range.low) + slack {
            return true;
        } else if i128::from(a_range.low) > i128::from(b_range.high) + slack || self.steps > MAX_STEPS {
            return false;
        }
        self.by_facts(a, b, slack, point) || self.by_definitions(a, b, slack, point)
    }

    fn by_facts(&mut self, a: Value, b: Value, slack: i128, point: Point) -> bool {
        let (graph, ranges) = (self.graph, self.ranges);
        let mut bounds: Vec<_> = (ranges.facts.about(graph, a, point))
            .filter_map(|fact| {
                let is_natural = ranges.get(fact.other?).low >= 0;
                match fact.code {
                    IntCC::SignedLessThan => Some((fact.other?, 1)),
                    IntCC::SignedLessThanOrEqual => Some((fact.other?, 0)),
                    IntCC::UnsignedLessThan if is_natural => Some((fact.other?, 1)),
                    IntCC::UnsignedLessThanOrEqual if is_natural => Some((fact.other?, 0)),
                    _ => None,
                }
            })
            .collect();
        bounds.sort_by_key(|&(bound, _)| bound != b);
        bounds.into_iter().any(|(bound, gap)| self.at_most(bound, b, slack + gap, point))
    }

    /// A word that is another plus a constant, or is wrapped for nothing.
    fn as_offset(&self, value: Value, point: Point) -> Option<(Value, i128)> {
        if let Some(wrap) = self.graph.as_wrap(value) {
            return self.range(wrap.source, point).is_within(wrap.range()).then_some((wrap.source, 0));
        }
        let (base, addend) = self.graph.with_constant(Opcode::Iadd, value)?;
        self.range(base, point).has_room_for(addend).then_some((base, addend.into()))
    }

    fn by_definitions(&mut self, a: Value, b: Value, slack: i128, point: Point) -> bool {
        use Opcode::*;
        if self.as_offset(a, point).is_some_and(|(base, addend)| self.at_most(base, b, slack - addend, point))
            || self.as_offset(b, point).is_some_and(|(base, addend)| self.at_most(a, base, slack + addend, point))
        {
            return true;
        }
        let is_natural = |value| self.range(value, point).low >= 0;
        match self.graph.node(a) {
            _ if let Some((_, divisor)) = as_remainder(self.graph, a).filter(|&(_, divisor)| is_natural(divisor)) => {
                self.at_most(divisor, b, slack + 1, point)
            }
            Node::Binary(Smin, x, y) => self.at_most(x, b, slack, point) || self.at_most(y, b, slack, point),
            Node::Binary(Band, _, mask) if is_natural(mask) => self.at_most(mask, b, slack, point),
            Node::Binary(Ushr | Sshr, x, _) if is_natural(x) => self.at_most(x, b, slack, point),
            Node::Binary(Isub, x, y) if is_natural(x) && is_natural(y) => {
                self.at_most(x, b, slack + i128::from(self.range(y, point).low), point)
            }
            Node::Parameter(..) => self.by_induction(a, b, slack),
            _ => false,
        }
    }

    /// If `b` is fixed before the parameter's block is entered, it is enough that each argument keeps the bound.
    fn by_induction(&mut self, parameter: Value, b: Value, slack: i128) -> bool {
        let graph = self.graph;
        let (Node::Parameter(block, index), home) = (graph.node(parameter), graph.home(b)) else { return false };
        if let Some(&(.., claimed)) = self.claims.iter().find(|claim| (claim.0, claim.1) == (parameter, b)) {
            return slack >= claimed;
        } else if home == block || !graph.domtree.block_dominates(home, block) {
            return false;
        }
        self.claims.push((parameter, b, slack));
        let holds = graph
            .edges_into(block)
            .all(|edge| self.at_most(graph.argument(edge, index), b, slack, Point::on(graph, edge)));
        self.claims.pop();
        holds
    }
}
