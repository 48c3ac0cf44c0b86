//! Finds the loads that read what an earlier load or store has already shown to be there. The first iteration of a loop
//! is a copy of its own where that matters, so this also takes invariant loads out of loops.

use super::graph::{Graph, Location};
use cranelift_codegen::ir::{Block, Inst, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions may lie between the two accesses, on all paths together.
const MAX_DISTANCE: usize = 2_000;
/// How many may be looked at for a whole function.
const MAX_WORK: usize = 1 << 21;

#[derive(Default)]
pub struct Loads {
    latest: FxHashMap<Location, (Inst, Value)>,
    work: usize,
}

impl Loads {
    /// Takes each instruction after those that dominate it, and gives the value of a load that is not needed.
    pub fn visit(&mut self, graph: &Graph, inst: Inst) -> Option<Value> {
        let (location, value) = graph.access(inst).filter(|_| graph.notes.is_scalar_access(inst))?;
        if let Some(&(earlier, known)) = self.latest.get(&location)
            && !graph.writes(inst)
            && graph.domtree.block_dominates(graph.block_of(earlier), graph.block_of(inst))
            && self.is_unchanged(graph, earlier, inst)
        {
            return Some(known);
        }
        self.latest.insert(location, (inst, value));
        None
    }

    /// Walks back from the load along every path, each of which must come to `earlier`.
    fn is_unchanged(&mut self, graph: &Graph, earlier: Inst, load: Inst) -> bool {
        let (limit, layout) = (MAX_WORK.min(self.work + MAX_DISTANCE), &graph.func.layout);
        let (mut pending, mut seen) = (vec![load], FxHashSet::<Block>::default());
        'paths: while let Some(last) = pending.pop() {
            for inst in std::iter::successors(Some(last), |&inst| layout.prev_inst(inst)) {
                self.work += 1;
                if inst == earlier {
                    continue 'paths;
                } else if self.work > limit || graph.writes(inst) && graph.may_overlap(inst, load) {
                    return false;
                }
            }
            let predecessors = graph.cfg.pred_iter(graph.block_of(last));
            pending.extend(predecessors.filter(|it| seen.insert(it.block)).map(|it| it.inst));
        }
        true
    }
}
