//! Entering a nest of loops at an inner one, without spoiling the nest.
//!
//! A jump straight into the inner loop would make the outer ones irreducible, or merge them with it, and Cranelift
//! would stop hoisting. So the iterations that are under way finish in copies of the code, one for each enclosing
//! loop, and each copy hands over to the next at that loop's header. The last copy is the function as written.

use crate::bytecode::{Function, Label};
use std::collections::BTreeMap;

/// Deeper nests are entered directly, so that the code stays within a few times its size.
const MAX_PEELED_LOOPS: usize = 3;

/// One copy of the code, counted from the innermost.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(usize);

#[derive(Default)]
pub struct Peeling {
    /// The header of the loop that each copy but the last finishes.
    headers: Vec<Label>,
    /// The last instruction of the nest.
    end: Option<Label>,
}

impl Peeling {
    pub fn around(function: &Function, entry: Label) -> Self {
        let mut loops = BTreeMap::new();
        for (label, instruction) in function.code.iter().filter(|&(label, _)| label >= entry) {
            loops.extend(instruction.target().filter(|&header| header <= entry).map(|header| (header, label)));
        }
        let inner_headers = loops.keys().copied().skip(1).rev();
        Self { headers: inner_headers.take(MAX_PEELED_LOOPS).collect(), end: loops.into_values().max() }
    }

    /// The copy in which control goes on when it moves from `version` to `target`.
    pub fn version_at(&self, Version(version): Version, target: Label) -> Version {
        let is_inside = |&next: &usize| self.headers[next] <= target && Some(target) <= self.end;
        Version((version..self.headers.len()).find(is_inside).unwrap_or(self.headers.len()))
    }
}
