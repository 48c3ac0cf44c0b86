//! The shape of a function's control flow: predecessors and dominators. Loops may be irreducible.

use super::lists::Lists;
use super::ssa::{Block, BlockId, ENTRY};
use crate::bytecode::Table;
use std::ops::Range;

#[derive(Default)]
pub struct Flow {
    /// Each is a block, and which of its edges.
    pub predecessors: Lists<BlockId, (BlockId, u8)>,
    /// A preorder of the dominator tree in which, loops aside, a block also follows its predecessors.
    pub order: Vec<BlockId>,
    /// The immediate dominator. The entry is its own.
    dominator: Table<BlockId, BlockId>,
    /// The part of `order` that each block dominates.
    subtree: Table<BlockId, Range<u32>>,
}

impl Flow {
    pub fn of(blocks: &Table<BlockId, Block>) -> Self {
        let mut edges = Vec::with_capacity(2 * blocks.len());
        for (id, block) in blocks.iter() {
            edges.extend(block.edges.iter().zip(0..).map(|(edge, index)| (edge.target, (id, index))));
        }
        let predecessors = Lists::group(blocks.len(), &edges);
        let search = Search::of(blocks);
        let dominator = search.dominators(&predecessors);

        // In postorder a block comes after all that it dominates.
        let below_entry = &search.postorder[..blocks.len() - 1];
        let mut sizes = blocks.map(|_| 1);
        below_entry.iter().for_each(|&id| sizes[dominator[id]] += sizes[id]);
        let (mut subtree, mut order) = (blocks.map(|_| 0..1), vec![ENTRY; blocks.len()]);
        for &id in below_entry.iter().rev() {
            let start = subtree[dominator[id]].end;
            subtree[dominator[id]].end += sizes[id];
            subtree[id] = start..start + 1;
            order[start as usize] = id;
        }
        Self { predecessors, order, dominator, subtree }
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.subtree[above].contains(&self.subtree[below].start)
    }

    /// The blocks at which each block's dominance ends, unless there are more than `limit` in all.
    pub fn frontiers(&self, limit: usize) -> Option<Lists<BlockId, BlockId>> {
        let (mut pairs, mut latest) = (Vec::new(), self.dominator.map(|_| ENTRY));
        for (join, &dominator) in self.dominator.iter() {
            for &(mut runner, _) in &self.predecessors[join] {
                while runner != dominator && std::mem::replace(&mut latest[runner], join) != join {
                    pairs.push((runner, join));
                    runner = self.dominator[runner];
                }
            }
            if pairs.len() > limit {
                return None;
            }
        }
        Some(Lists::group(self.order.len(), &pairs))
    }
}

/// A depth-first search, which numbers blocks as it first meets them.
struct Search {
    number: Table<BlockId, usize>,
    /// By number: the block, and the number of its parent.
    preorder: Vec<(BlockId, usize)>,
    postorder: Vec<BlockId>,
}

const NONE: usize = usize::MAX;

impl Search {
    fn of(blocks: &Table<BlockId, Block>) -> Self {
        let (preorder, postorder) = (Vec::with_capacity(blocks.len()), Vec::with_capacity(blocks.len()));
        let mut search = Self { number: blocks.map(|_| NONE), preorder, postorder };
        search.number[ENTRY] = 0;
        search.preorder.push((ENTRY, 0));
        let mut open = vec![(ENTRY, blocks[ENTRY].edges.iter())];
        while let Some(&mut (id, ref mut edges)) = open.last_mut() {
            if let Some(edge) = edges.find(|edge| search.number[edge.target] == NONE) {
                search.number[edge.target] = search.preorder.len();
                search.preorder.push((edge.target, search.number[id]));
                open.push((edge.target, blocks[edge.target].edges.iter()));
            } else {
                search.postorder.push(id);
                open.pop();
            }
        }
        search
    }

    /// Lengauer and Tarjan's algorithm. The iterative one is quadratic on a long `switch`.
    fn dominators(&self, predecessors: &Lists<BlockId, (BlockId, u8)>) -> Table<BlockId, BlockId> {
        let count = self.preorder.len();
        let vertex = |least| Vertex { semi: least, least, ancestor: NONE, dominator: 0, bucket: NONE, next: NONE };
        let mut forest = Forest { vertices: (0..count).map(vertex).collect(), path: Vec::new() };
        for (number, &(id, parent)) in self.preorder.iter().enumerate().skip(1).rev() {
            let mut semi = number;
            for &(from, _) in &predecessors[id] {
                let least = forest.least_above(self.number[from]);
                semi = semi.min(forest.vertices[least].semi);
            }
            let next = std::mem::replace(&mut forest.vertices[semi].bucket, number);
            forest.vertices[number] = Vertex { semi, next, ancestor: parent, ..forest.vertices[number] };
            let mut waiting = std::mem::replace(&mut forest.vertices[parent].bucket, NONE);
            while waiting != NONE {
                let least = forest.least_above(waiting);
                forest.vertices[waiting].dominator = if forest.vertices[least].semi < parent { least } else { parent };
                waiting = forest.vertices[waiting].next;
            }
        }
        let mut vertices = forest.vertices;
        for number in 1..count {
            let Vertex { dominator, semi, .. } = vertices[number];
            if dominator != semi {
                vertices[number].dominator = vertices[dominator].dominator;
            }
        }
        self.number.map(|&number| self.preorder[vertices[number].dominator].0)
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    /// The semidominator.
    semi: usize,
    /// The vertex with the least semidominator from here up to `ancestor`, exclusive.
    least: usize,
    ancestor: usize,
    dominator: usize,
    /// The first of the vertices whose semidominator this is, which are linked by `next`.
    bucket: usize,
    next: usize,
}

struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<usize>,
}

impl Forest {
    /// The vertex with the least semidominator on the way to the root, which it shortens.
    fn least_above(&mut self, start: usize) -> usize {
        let (vertices, mut at) = (&mut self.vertices, start);
        while vertices[at].ancestor != NONE && vertices[vertices[at].ancestor].ancestor != NONE {
            self.path.push(at);
            at = vertices[at].ancestor;
        }
        while let Some(at) = self.path.pop() {
            let above = vertices[vertices[at].ancestor];
            if vertices[above.least].semi < vertices[vertices[at].least].semi {
                vertices[at].least = above.least;
            }
            vertices[at].ancestor = above.ancestor;
        }
        vertices[start].least
    }
}
