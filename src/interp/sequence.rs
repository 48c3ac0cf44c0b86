//! Objects, slices and strings, where there is no need to collect or to fault. The routine does the rest.

#![allow(unsafe_code)]

use super::lower::{Lowering, Shortcut, require};
use super::value::Binary;
use crate::bytecode::{Operand, Reg, Type};
use crate::runtime::map::{EntryLayout, Map};
use crate::runtime::{Address, Packing};

impl Lowering<'_> {
    pub fn allocate(&mut self, dst: Reg) {
        let element = self.site.ty(dst).element().expect("it is a pointer");
        self.attempt_on_task(self.site.slot(dst), move |_, task| task.allocate_one(element).map(Address::to_word));
    }

    /// A length or a capacity, which is the word with this index.
    pub fn measure(&mut self, dst: Reg, src: Operand, index: u32) {
        let (site, dst) = (self.site, self.site.slot(dst));
        match src {
            Operand::Register(reg) => self.compute(dst, site.slot(reg).word(index)),
            Operand::Constant(id) => self.compute(dst, site.image.constant(id)[index as usize]),
        }
    }

    pub fn map_length(&mut self, dst: Reg, src: Operand) {
        let entry_bytes = EntryLayout::new(self.site, src).size_bytes();
        // SAFETY: the operand is a map with such entries.
        let length = move |word, _| unsafe { Map::at(word, entry_bytes) }.map_or(0, Map::length);
        self.compute(self.site.slot(dst), Binary(length, self.site.location(src), ()));
    }

    pub fn slice(&mut self, dst: Reg, src: Operand, low: Operand, high: Operand, max: Option<Operand>) -> Shortcut {
        let site = self.site;
        require(max.is_none() && site.words(low) == 1 && site.words(high) == 1)?;
        let (array_length, stride_bytes) = (site.array_length(src), u64::from(site.stride_bytes(src)));
        let (is_string, dst) = (*site.ty(src) == Type::String, site.slot(dst));
        let [src, low, high] = [src, low, high].map(|operand| site.location(operand));
        self.attempt_on_task(dst, move |frame, _| {
            let ([start], [low], [high]) = (frame.read(src), frame.read(low), frame.read(high));
            let capacity = match array_length {
                Some(length) => (start != 0).then_some(length)?,
                None if is_string => frame.read::<2>(src)[1],
                None => frame.read::<3>(src)[2],
            };
            // A negative bound reads as a huge one.
            if low > high || high > capacity {
                return None;
            }
            frame.set(dst.word(1), high - low);
            if !is_string {
                frame.set(dst.word(2), capacity - low);
            }
            // An address just past the end would keep the next object alive.
            Some(if low == capacity { start } else { start + low * stride_bytes })
        });
        Ok(())
    }

    pub fn append(&mut self, dst: Reg, src: Operand, element: Operand) {
        let site = self.site;
        let packing = Packing::of(site.module(), site.type_id(element));
        let (dst, src, element) = (site.slot(dst), site.location(src), site.location(element));
        let stride_bytes = u64::from(packing.size_bytes());
        self.attempt_on_task(dst, move |frame, _| {
            let [start, length, capacity] = frame.read(src);
            if length == capacity {
                return None;
            }
            // SAFETY: the slice has room for another element, and the verifier checked that this is one.
            unsafe { packing.store(Address::from_word(start).plus(length * stride_bytes), element.resolve(frame)) };
            frame.set(dst.word(1), length + 1);
            frame.set(dst.word(2), capacity);
            Some(start)
        });
    }
}
