//! Where branches land, and which slot's word is the latest result there.
//!
//! Code is lowered in order. At a label that is only reached from above, that is the slot on which all its edges agree.
//! A loop's header cannot wait for its edges, so it expects the loop's counter, and an edge that has another reloads.

use super::counter::Counter;
use super::driver::Loop;
use super::lower::Lowering;
use super::threading::{Offset, Pinned};
use crate::bytecode::{Instruction, Label, Operand, Table};
use crate::runtime::{Position, Site, Slot};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Held {
    slot: Option<Slot>,
    /// Whether the step's `double` has it too.
    is_double: bool,
}

impl From<Option<Slot>> for Held {
    fn from(slot: Option<Slot>) -> Self {
        Self { slot, is_double: false }
    }
}

impl Held {
    pub fn double(slot: Slot) -> Self {
        Self { slot: Some(slot), is_double: true }
    }

    pub fn is(self, slot: Slot) -> bool {
        self.slot == Some(slot)
    }

    pub fn forget(&mut self) {
        *self = Self::default();
    }

    /// Notes that these words of the frame have changed.
    pub fn overwrite(&mut self, start: Slot, words: u32) {
        let bytes = start.offset_bytes()..start.word(words).offset_bytes();
        if self.slot.is_some_and(|slot| bytes.contains(&slot.offset_bytes())) {
            self.forget();
        }
    }

    fn common(self, other: Self) -> Self {
        if self.slot == other.slot {
            Self { is_double: self.is_double && other.is_double, ..self }
        } else {
            None.into()
        }
    }
}

#[derive(Clone, Copy)]
pub enum Target {
    Instruction(Label),
    /// Code that loads what this header expects, and goes on there.
    Reload(Label),
}

#[derive(Default)]
struct Landing {
    offset: Option<Offset>,
    is_header: bool,
    /// What a header expects. Elsewhere, what the edges so far have in common.
    held: Option<Held>,
    this_loop: Option<Pinned<Loop>>,
    needs_reload: bool,
    reload: Option<Offset>,
}

pub struct Labels(Table<Label, Landing>);

impl Labels {
    pub fn new(site: Site) -> Self {
        let code = &site.function().code;
        let mut landings = code.map(|_| Landing::default());
        for (label, instruction) in code.iter() {
            let Some(header) = instruction.target().filter(|&target| target <= label) else { continue };
            let mut counter = None;
            if let Instruction::Branch { lhs: lhs @ Operand::Register(reg), .. } = *instruction
                && site.words(reg) == 1
                && code[Label(label.0.saturating_sub(1))].destination() == Some(reg)
            {
                code[header].for_each_use(|operand| counter = counter.or((operand == lhs).then(|| site.slot(reg))));
            }
            landings[header] = Landing { is_header: true, held: Some(counter.into()), ..Landing::default() };
        }
        Self(landings)
    }

    pub fn offset(&self, target: Target) -> Offset {
        let offset = match target {
            Target::Instruction(label) => self.0[label].offset,
            Target::Reload(label) => self.0[label].reload,
        };
        offset.expect("all the code is lowered")
    }
}

impl Lowering<'_> {
    /// Moves on to the next instruction.
    pub fn begin(&mut self, label: Label) {
        self.site.position.label = label;
        if label.0 == 0 || self.site.function().code[Label(label.0 - 1)].falls_through() {
            match self.expected(label) {
                Some(slot) if !self.held.is(slot) => self.compute(slot, slot),
                _ => drop(self.edge(label)),
            }
        }
        let landing = &mut self.labels.0[label];
        (self.held, landing.offset) = (landing.held.unwrap_or_default(), Some(self.code.offset()));
    }

    fn expected(&self, label: Label) -> Option<Slot> {
        let landing = &self.labels.0[label];
        landing.held.filter(|_| landing.is_header)?.slot
    }

    /// Notes a way to `label` from the end of the code so far.
    pub fn edge(&mut self, label: Label) -> Target {
        let (expected, landing) = (self.expected(label), &mut self.labels.0[label]);
        if !landing.is_header {
            landing.held = Some(landing.held.map_or(self.held, |held| held.common(self.held)));
        } else if expected.is_some_and(|slot| !self.held.is(slot)) {
            landing.needs_reload = true;
            return Target::Reload(label);
        }
        Target::Instruction(label)
    }

    pub fn loop_at(&mut self, label: Label) -> Pinned<Loop> {
        let header = Position { label, ..self.site.position };
        let new_loop = || self.loops.pin(Loop { header, back_edges: Counter::new() });
        *self.labels.0[label].this_loop.get_or_insert_with(new_loop)
    }

    pub fn add_reloads(&mut self) {
        for label in self.labels.0.ids() {
            if let Some(slot) = self.expected(label).filter(|_| self.labels.0[label].needs_reload) {
                self.labels.0[label].reload = Some(self.code.offset());
                self.compute(slot, slot);
                self.jump_uncounted(Target::Instruction(label));
            }
        }
    }
}
