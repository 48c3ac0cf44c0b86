//! Maps: an array of entries in the order of their insertion, and a hash index into it. Both are heap objects, behind
//! a header that never moves.
//!
//! ```text
//! entry: | serial number | hash, or once deleted a later entry to look at | key | value |
//! ```
//!
//! Keys and values are in register form. An entry is only ever added at the end. Deleting one leaves a hole, and when
//! the array is full the live entries move to a new one with room for as many again. Serial numbers rise along the
//! array and survive that move, which is how an iteration finds its place again.
//!
//! The index has two slots for each entry that the array can hold, and is probed linearly. A slot has the entry's
//! number in its low bits and more of the hash in the rest, so a miss rarely reads an entry.

#![allow(unsafe_code)]

mod key;

use super::fault::Explanation;
use super::heap::Record;
use super::{Address, Fault, Frame, Site, Task};
use crate::bytecode::{Operand, Type, TypeId};
use foldhash::quality::RandomState;
pub use key::{BytesKey, Key, KeyKind, OtherKey, StringKey, WordKey};
use std::mem::offset_of;

pub const LENGTH_OFFSET: usize = offset_of!(Header, length);
const KEY_OFFSET: u32 = 16;

const MIN_CAPACITY: u64 = 4;
const MAX_CAPACITY: u64 = 1 << 31;
/// A hint reserves no more than this.
const MAX_HINTED_BYTES: u64 = 1 << 20;

/// The slots of the index that name no entry, and the slot that names the first.
const UNUSED: u32 = 0;
const VACATED: u32 = 1;
const FIRST_ENTRY: u32 = 2;

/// The top bits of an entry's second word. An entry with neither has a key that equals nothing, so no slot names it.
const DELETED: u64 = 1 << 63;
const INDEXED: u64 = 1 << 62;

#[repr(C)]
struct Header {
    length: u64,
    entries: u64,
    index: u64,
    /// The number of slots, less one.
    mask: u64,
    /// The entries so far, with the holes.
    used: u64,
    capacity: u64,
    /// The least capacity for the next array.
    hint: u64,
    next_serial: u64,
    seed: RandomState,
}

/// Where the parts of an entry lie, for one type of map.
#[derive(Clone, Copy)]
pub struct EntryLayout {
    map: TypeId,
    pub key_words: u32,
    pub value_words: u32,
}

impl EntryLayout {
    pub fn new(site: Site, map: Operand) -> Self {
        let &Type::Map { key, value } = site.ty(map) else { unreachable!("the verifier requires a map") };
        let words = |ty| site.module().layout(ty).words();
        Self { map: site.type_id(map), key_words: words(key), value_words: words(value) }
    }

    pub fn value_offset(self) -> u32 {
        KEY_OFFSET + self.key_words * 8
    }

    pub fn size_bytes(self) -> u32 {
        self.value_offset() + self.value_words * 8
    }

    fn record_type(self, task: &mut Task) -> TypeId {
        let module = &task.image.module;
        let Type::Map { key, value } = module.types[self.map] else { unreachable!("`new` saw a map") };
        let fields = [(KEY_OFFSET, key), (self.value_offset(), value)];
        task.heap.record_type(module, Record::MapEntry(self.map), self.size_bytes(), &fields)
    }
}

/// An entry of a live map.
#[derive(Clone, Copy)]
pub struct Entry(Address);

impl Entry {
    pub fn start(self) -> Address {
        self.0
    }

    pub fn key(self) -> Address {
        self.0.plus(KEY_OFFSET.into())
    }

    pub fn value(self, layout: EntryLayout) -> Address {
        self.0.plus(layout.value_offset().into())
    }

    fn serial(self) -> u64 {
        // SAFETY: every entry starts with two words.
        unsafe { self.0.read() }
    }

    fn state(self) -> u64 {
        // SAFETY: likewise.
        unsafe { self.0.plus(8).read() }
    }

    fn set_state(self, state: u64) {
        // SAFETY: likewise.
        unsafe { self.0.plus(8).write(state) }
    }
}

/// A map that is not nil.
#[derive(Clone, Copy)]
pub struct Map {
    header: Address,
    entry_bytes: u64,
}

/// Where an iteration stands: a guess at the position, the least serial number still to come, and the first that is
/// too new, or 0 before the start.
pub type Cursor = [u64; 3];

/// The hash of a key as entries keep it.
#[derive(Clone, Copy)]
pub struct Hash(u64);

impl Hash {
    /// That of a key which equals nothing.
    const NONE: Self = Self(0);

    fn new(bits: u64) -> Self {
        Self(bits & !DELETED | INDEXED)
    }

    /// The bits that a slot keeps beside the number of its entry.
    fn tag(self, mask: u64) -> u32 {
        (self.0 >> 30 & !mask) as u32
    }
}

/// The word of a new map. Its arrays wait for the first entry.
pub(super) fn make(task: &mut Task, frame: Frame, layout: EntryLayout, hint: u64) -> Result<u64, Fault> {
    let references = [offset_of!(Header, entries), offset_of!(Header, index)].map(|at| (at as u32, TypeId::STRING));
    let size_bytes = size_of::<Header>().next_multiple_of(8) as u32;
    let ty = task.heap.record_type(&task.image.module, Record::MapHeader, size_bytes, &references);
    let (address, seed) = (task.allocate(frame, ty, 1)?, RandomState::default());
    let hint = hint.min(MAX_HINTED_BYTES / u64::from(layout.size_bytes()));
    let header = Header { length: 0, entries: 0, index: 0, mask: 0, used: 0, capacity: 0, hint, next_serial: 1, seed };
    // SAFETY: that much was just allocated.
    unsafe { address.as_ptr::<Header>().write(header) };
    Ok(address.to_word())
}

impl Map {
    /// # Safety
    ///
    /// The word must be nil or a map with entries of that size, which stays alive while the result is in use. Every
    /// key given to it must be of its key type.
    #[inline(always)]
    pub unsafe fn at(word: u64, entry_bytes: u32) -> Option<Self> {
        (word != 0).then(|| Self { header: Address::from_word(word), entry_bytes: entry_bytes.into() })
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: the promise made to `at`. No reference from here is held across `update`.
        unsafe { &*self.header.as_ptr() }
    }

    #[inline(always)]
    fn update(self, change: impl FnOnce(&mut Header)) {
        // SAFETY: likewise.
        change(unsafe { &mut *self.header.as_ptr() })
    }

    #[inline(always)]
    pub fn length(self) -> u64 {
        self.header().length
    }

    /// The position must be below the capacity.
    #[inline(always)]
    fn entry(self, position: u64) -> Entry {
        Entry(Address::from_word(self.header().entries).plus(position * self.entry_bytes))
    }

    /// The slots in which a hash may be, with what they hold. The map must have an index.
    #[inline(always)]
    fn probe(self, hash: Hash) -> impl Iterator<Item = (Address, u32)> {
        let &Header { index, mask, .. } = self.header();
        (hash.0..).map(move |number| {
            let slot = Address::from_word(index).plus((number & mask) * 4);
            // SAFETY: the mask keeps the slot within the index.
            (slot, unsafe { slot.read() })
        })
    }

    /// The slot and the entry of a key.
    #[inline(always)]
    fn locate(self, hash: Hash, key: impl Key) -> Option<(Address, u64)> {
        if self.length() == 0 {
            return None;
        }
        let mask = self.header().mask;
        self.probe(hash).take_while(|&(_, held)| held != UNUSED).find_map(|(slot, held)| {
            let position = u64::from((held ^ hash.tag(mask)).checked_sub(FIRST_ENTRY)?);
            // Another tag leaves high bits set, and so no position.
            (position <= mask / 2 && key.equals(self.entry(position).key())).then_some((slot, position))
        })
    }

    #[inline(always)]
    pub fn find(self, hash: Hash, key: impl Key) -> Option<Entry> {
        self.locate(hash, key).map(|(_, position)| self.entry(position))
    }

    /// A new last entry, whose key and value are zero until the caller writes them.
    #[inline]
    pub(super) fn add(self, task: &mut Task, frame: Frame, layout: EntryLayout, hash: Hash) -> Result<Entry, Fault> {
        if self.header().used == self.header().capacity {
            self.rebuild(task, frame, layout)?;
        }
        let &Header { used, next_serial, .. } = self.header();
        // SAFETY: there is room for another entry.
        unsafe { self.entry(used).0.write([next_serial, hash.0]) };
        self.enter(hash, used);
        self.update(|it| (it.length, it.used, it.next_serial) = (it.length + 1, used + 1, next_serial + 1));
        Ok(self.entry(used))
    }

    #[inline(always)]
    fn enter(self, hash: Hash, position: u64) {
        if hash.0 & INDEXED != 0 {
            let (slot, _) = self.probe(hash).find(|&(_, held)| held < FIRST_ENTRY).expect("half the slots are unused");
            // SAFETY: it is a slot of the index.
            unsafe { slot.write(hash.tag(self.header().mask) | (position as u32 + FIRST_ENTRY)) };
        }
    }

    #[cold]
    fn rebuild(self, task: &mut Task, frame: Frame, layout: EntryLayout) -> Result<(), Fault> {
        let &Header { length, used, hint, .. } = self.header();
        let capacity = (2 * length).max(hint).max(MIN_CAPACITY).next_power_of_two();
        if capacity > MAX_CAPACITY {
            return Err(task.explain(Explanation::Exhausted(format!("out of memory: a map has {length} entries"))));
        }
        // The header keeps the index alive while the entries are allocated. If they cannot be, the program ends.
        let index = task.allocate(frame, TypeId::U8, 2 * capacity * 4)?;
        self.update(|it| (it.index, it.mask) = (index.to_word(), 2 * capacity - 1));
        let entry_type = layout.record_type(task);
        let entries = task.allocate(frame, entry_type, capacity)?;
        let mut kept = 0;
        for entry in (0..used).map(|position| self.entry(position)).filter(|entry| entry.state() & DELETED == 0) {
            // SAFETY: the new array has room for every live entry.
            unsafe { entries.plus(kept * self.entry_bytes).copy_from(entry.0, self.entry_bytes) };
            self.enter(Hash(entry.state()), kept);
            kept += 1;
        }
        self.update(|it| (it.entries, it.used, it.capacity, it.hint) = (entries.to_word(), kept, capacity, 0));
        Ok(())
    }

    #[inline]
    pub fn delete(self, hash: Hash, key: impl Key) {
        let Some((slot, position)) = self.locate(hash, key) else { return };
        let entry = self.entry(position);
        entry.set_state(DELETED | (position + 1));
        // SAFETY: they are a slot and an entry of this map.
        unsafe {
            slot.write(VACATED);
            entry.key().fill(0, self.entry_bytes - u64::from(KEY_OFFSET));
        }
        self.update(|it| it.length -= 1);
    }

    /// Keeps the arrays only if zeroing them costs no more than filling them did.
    pub fn clear(self) {
        let &Header { index, mask, used, capacity, .. } = self.header();
        if used <= capacity / 8 {
            self.update(|it| (it.entries, it.index, it.mask, it.capacity) = (0, 0, 0, 0));
        } else {
            // SAFETY: those are the sizes of the index and of the entries in use.
            unsafe {
                Address::from_word(index).fill(0, (mask + 1) * 4);
                self.entry(0).0.fill(0, used * self.entry_bytes);
            }
        }
        self.update(|it| (it.length, it.used) = (0, 0));
    }

    /// The entry at a cursor, which may be any words at all, and the cursor after it.
    #[inline]
    pub fn next(self, [guess, serial, end]: Cursor) -> (Option<Entry>, Cursor) {
        let end = if end == 0 { self.header().next_serial } else { end };
        let position = self.skip_holes(self.seek(guess, serial));
        match (position < self.header().used).then(|| self.entry(position)).filter(|entry| entry.serial() < end) {
            Some(entry) => (Some(entry), [position + 1, entry.serial() + 1, end]),
            None => (None, [position, end, end]),
        }
    }

    /// The first position with no lower serial number. The guess is right unless the entries have moved.
    #[inline]
    fn seek(self, guess: u64, serial: u64) -> u64 {
        let used = self.header().used;
        let is_passed = |position| position < used && self.entry(position).serial() < serial;
        if !is_passed(guess) && (guess == 0 || is_passed(guess - 1)) {
            return guess;
        }
        let (mut low, mut high) = (0, used);
        while low < high {
            let middle = low.midpoint(high);
            if is_passed(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The first live entry from a position on. The holes on the way are made to lead straight to it.
    #[inline]
    fn skip_holes(self, from: u64) -> u64 {
        let leads_to = |position| {
            let state = (position < self.header().used).then(|| self.entry(position).state())?;
            (state & DELETED != 0).then_some(state & !DELETED)
        };
        let mut live = from;
        while let Some(later) = leads_to(live) {
            live = later;
        }
        let mut hole = from;
        while let Some(later) = leads_to(hole) {
            self.entry(hole).set_state(DELETED | live);
            hole = later;
        }
        live
    }
}
