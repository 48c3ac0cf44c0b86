//! What the branches taken on the way to a point say about words there.

use crate::jit::pass::graph::{Edge, Graph, Node};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, Opcode, Value, types};
use rustc_hash::FxHashMap;

/// How many of a value's facts one question looks at.
const MAX_FACTS: usize = 24;

/// `subject code other`, where no other means zero.
#[derive(Clone, Copy)]
pub struct Fact {
    pub subject: Value,
    pub code: IntCC,
    pub other: Option<Value>,
}

/// Anywhere in a block, or on one of the edges that leave it.
#[derive(Clone, Copy)]
pub struct Point {
    pub block: Block,
    pub taken: Option<Fact>,
}

impl Fact {
    /// What it means that a condition has this truth.
    pub fn of(graph: &Graph, condition: Value, truth: bool) -> Option<Self> {
        let (subject, code, other) = match graph.node(condition) {
            Node::Unary(Opcode::Uextend, flag) => return Self::of(graph, flag, truth),
            Node::Compare(code, a, b) => (a, code, Some(b)),
            _ => (condition, IntCC::NotEqual, None),
        };
        (graph.ty(subject) == types::I64).then_some(Self {
            subject,
            code: if truth { code } else { code.complement() },
            other,
        })
    }

    fn both_ways(self) -> impl Iterator<Item = Self> {
        let swapped =
            self.other.map(|subject| Self { subject, code: self.code.swap_args(), other: Some(self.subject) });
        [self].into_iter().chain(swapped)
    }
}

impl Point {
    pub fn within(block: Block) -> Self {
        Self { block, taken: None }
    }

    pub fn on(graph: &Graph, edge: Edge) -> Self {
        let taken = graph.condition(edge).and_then(|(condition, truth)| Fact::of(graph, condition, truth));
        Self { block: graph.block_of(edge.branch), taken }
    }
}

/// By subject, each with the block from which on it holds.
pub struct Facts(FxHashMap<Value, Vec<(Block, Fact)>>);

impl Facts {
    pub fn of(graph: &Graph) -> Self {
        let mut facts = FxHashMap::<_, Vec<_>>::default();
        for &block in graph.order.iter().filter(|&&block| !graph.func.layout.is_cold(block)) {
            let mut edges = graph.edges_into(block);
            let (Some(only), None) = (edges.next(), edges.next()) else { continue };
            for fact in Point::on(graph, only).taken.into_iter().flat_map(Fact::both_ways) {
                // Zero has too many, and ranges say as much.
                if graph.constant(fact.subject) != Some(0) {
                    facts.entry(fact.subject).or_default().push((block, fact));
                }
            }
        }
        Self(facts)
    }

    pub fn about(&self, graph: &Graph, subject: Value, point: Point) -> impl Iterator<Item = Fact> {
        let earlier = self.0.get(&subject).into_iter().flatten().take(MAX_FACTS);
        let earlier = earlier.filter(move |&&(from, _)| graph.domtree.block_dominates(from, point.block));
        let taken = point.taken.into_iter().flat_map(Fact::both_ways).filter(move |fact| fact.subject == subject);
        taken.chain(earlier.map(|&(_, fact)| fact))
    }
}
