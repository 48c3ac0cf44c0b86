//! The instructions on maps.

#![allow(unsafe_code)]

use super::operand::Word;
use super::{Body, body, infallible};
use crate::bytecode::{Operand, Reg};
use crate::runtime::fault::Explanation;
use crate::runtime::map::{self, BytesKey, Entry, EntryLayout, KeyKind, Map, OtherKey, StringKey, WordKey};
use crate::runtime::{Address, Frame, Location, Site, Slot};

/// A map to read.
#[derive(Clone, Copy)]
struct MapOperand {
    location: Location,
    layout: EntryLayout,
}

impl MapOperand {
    fn new(site: Site, map: Operand) -> Self {
        Self { location: site.location(map), layout: EntryLayout::new(site, map) }
    }

    #[inline(always)]
    fn get(self, frame: Frame) -> Option<Map> {
        let [word] = frame.read(self.location);
        // SAFETY: the operand is a map with this layout, and a root. The verifier checked the type of each key.
        unsafe { Map::at(word, self.layout.size_bytes()) }
    }
}

/// A routine that starts by hashing its key. `$found` is the map, the hash and the key, unless the map is nil. There is
/// one closure for each kind of key, so that the choice is made now and not on every run.
macro_rules! with_key {
    ($site:ident, $map:ident, $key:ident, |$task:ident, $frame:ident, $found:ident| $then:expr) => {{
        let location = $site.location($key);
        match KeyKind::of($site, $key) {
            KeyKind::Word => body(move |$task, $frame| {
                let key = WordKey($frame.read::<1>(location)[0]);
                let $found = $map.get($frame).map(|map| (map, key.hash(map), key));
                $then
            }),
            KeyKind::String => body(move |$task, $frame| {
                // SAFETY: the operand is a string, and a root.
                let key = StringKey(unsafe { location.resolve($frame).string() });
                let $found = $map.get($frame).map(|map| (map, key.hash(map), key));
                $then
            }),
            KeyKind::Bytes(bytes) => body(move |$task, $frame| {
                // SAFETY: the operand is such a key.
                let key = unsafe { BytesKey::new(location.resolve($frame), bytes) };
                let $found = $map.get($frame).map(|map| (map, key.hash(map), key));
                $then
            }),
            KeyKind::Other(ty, packing) => body(move |$task, $frame| {
                // SAFETY: the operand has this type, and is a root.
                let key = unsafe { OtherKey::new($task, ty, packing, location.resolve($frame)) };
                let $found = match key.hash($map.get($frame)) {
                    Ok(hash) => $map.get($frame).map(|map| (map, hash, key)),
                    Err(obstacle) => return Err(obstacle.into_fault($task, "hash of unhashable")),
                };
                $then
            }),
        }
    }};
}

/// # Safety
///
/// Both addresses must hold that many words.
#[inline(always)]
unsafe fn copy_words(to: Address, from: Address, words: u32) {
    // SAFETY: the caller's promise. The common sizes are worth sparing a call.
    unsafe {
        match words {
            0 => {}
            1 => to.write(from.read::<u64>()),
            2 => to.write(from.read::<[u64; 2]>()),
            _ => to.copy_from(from, u64::from(words) * 8),
        }
    }
}

/// Gives a register a part of an entry, of the same type, or zero.
#[inline(always)]
fn deliver(frame: Frame, dst: Slot, words: u32, part: Option<Address>) {
    match part {
        // SAFETY: both have that many words.
        Some(part) => unsafe { copy_words(frame.address_of(dst), part, words) },
        None if words == 1 => frame.set(dst, 0),
        None => frame.zero(dst, words),
    }
}

pub fn make(site: Site, dst: Reg, hint: Operand) -> Body {
    let (layout, dst, hint) = (EntryLayout::new(site, dst.into()), site.slot(dst), Word::new(site, hint));
    body(move |task, frame| {
        map::make(task, frame, layout, hint.get(frame).max(0) as u64).map(|map| frame.set(dst, map))
    })
}

#[allow(unused_variables, reason = "only some keys need the task")]
pub fn lookup(site: Site, dst: Reg, found: Reg, map: Operand, key: Operand) -> Body {
    let (dst, found, map) = (site.slot(dst), site.slot(found), MapOperand::new(site, map));
    with_key!(site, map, key, |task, frame, search| {
        let entry = search.and_then(|(map, hash, key)| map.find(hash, key));
        deliver(frame, dst, map.layout.value_words, entry.map(|entry| entry.value(map.layout)));
        frame.set(found, entry.is_some().into());
        Ok(())
    })
}

pub fn put(site: Site, map: Operand, key: Operand, value: Operand) -> Body {
    let (map, new_key, value) = (MapOperand::new(site, map), site.location(key), site.location(value));
    let layout = map.layout;
    with_key!(site, map, key, |task, frame, search| {
        let Some((map, hash, entry)) = search.map(|(map, hash, key)| (map, hash, map.find(hash, key))) else {
            return Err(task.explain(Explanation::Panic(b"assignment to entry in nil map".into(), None)));
        };
        let entry = entry.map_or_else(|| map.add(task, frame, layout, hash), Ok)?;
        // SAFETY: the operands have the types of the entry's parts. An equal key is written too: it may be a -0.
        unsafe {
            copy_words(entry.key(), new_key.resolve(frame), layout.key_words);
            copy_words(entry.value(layout), value.resolve(frame), layout.value_words);
        }
        Ok(())
    })
}

#[allow(unused_variables, reason = "only some keys need the task")]
pub fn delete(site: Site, map: Operand, key: Operand) -> Body {
    let map = MapOperand::new(site, map);
    with_key!(site, map, key, |task, frame, search| {
        if let Some((map, hash, key)) = search {
            map.delete(hash, key);
        }
        Ok(())
    })
}

pub fn clear(site: Site, map: Operand) -> Body {
    let map = MapOperand::new(site, map);
    infallible(move |frame| map.get(frame).into_iter().for_each(Map::clear))
}

pub fn next(site: Site, results: [Reg; 4], map: Operand, cursor: Operand) -> Body {
    let [more, key, value, after] = results.map(|reg| site.slot(reg));
    let (map, cursor) = (MapOperand::new(site, map), site.location(cursor));
    infallible(move |frame| {
        let cursor = frame.read(cursor);
        let (entry, cursor) = map.get(frame).map_or((None, cursor), |map| map.next(cursor));
        frame.set(more, entry.is_some().into());
        deliver(frame, key, map.layout.key_words, entry.map(Entry::key));
        deliver(frame, value, map.layout.value_words, entry.map(|entry| entry.value(map.layout)));
        frame.write(after, cursor);
    })
}
