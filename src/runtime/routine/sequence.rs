//! Making and joining objects, slices and strings.
//!
//! Each routine allocates at most once, and before it writes its result. The collector does not move objects and
//! treats the operands as roots, so what was read before the allocation is still good after it.

#![allow(unsafe_code)]

use super::operand::{Sequence, SequenceResult, Span, Word};
use super::{Body, body, infallible};
use crate::bytecode::{Operand, Reg, TypeId};
use crate::runtime::{Address, Fault, FaultKind, Frame, Packing, Site, Task};

/// No machine has more, so asking for it is the program's mistake and not a shortage.
const MAX_SLICE_BYTES: i128 = 1 << 48;
const MAX_LENGTH: u64 = i64::MAX as u64;

/// What a pointer, a slice or a string is made of.
#[derive(Clone, Copy)]
pub struct Element {
    ty: TypeId,
    size_bytes: u64,
}

impl Element {
    const BYTE: Self = Self { ty: TypeId::U8, size_bytes: 1 };

    pub fn of(site: Site, reg: Reg) -> Self {
        let ty = site.ty(reg).element().unwrap_or(TypeId::U8);
        Self { ty, size_bytes: site.module().layout(ty).size_bytes.into() }
    }

    /// A fresh copy of `span` with room for `capacity` elements, which must be no fewer than it has.
    pub fn clone_span(self, task: &mut Task, frame: Frame, span: Span, capacity: u64) -> Result<Span, Fault> {
        let start = task.allocate(frame, self.ty, capacity)?;
        // SAFETY: both have room for `length` elements.
        unsafe { start.copy_from(span.start, span.length * self.size_bytes) };
        Ok(Span { start, length: span.length, capacity })
    }

    /// The slice with `extra` more elements, in place if it has the capacity, and the address of the first of them.
    #[inline]
    fn grow(self, task: &mut Task, frame: Frame, mut span: Span, extra: u64) -> Result<(Span, Address), Fault> {
        let length = span.length + extra;
        if length > span.capacity {
            // Only elements that take no room can be so many.
            if length > MAX_LENGTH {
                return Err(task.panic("growslice: len out of range".into()));
            }
            span = self.clone_span(task, frame, span, (2 * span.capacity).clamp(length, MAX_LENGTH))?;
        }
        Ok((Span { length, ..span }, span.start.plus(span.length * self.size_bytes)))
    }
}

pub fn new_string(task: &mut Task, frame: Frame, bytes: &[u8]) -> Result<Span, Fault> {
    let length = bytes.len() as u64;
    Element::BYTE.clone_span(task, frame, Span { start: Address::of(bytes), length, capacity: length }, length)
}

pub fn new(site: Site, dst: Reg) -> Body {
    let (element, dst) = (Element::of(site, dst), site.slot(dst));
    body(move |task, frame| task.allocate(frame, element.ty, 1).map(|object| frame.set(dst, object.to_word())))
}

pub fn make(site: Site, dst: Reg, length: Operand, capacity: Option<Operand>) -> Body {
    let (element, dst) = (Element::of(site, dst), SequenceResult::new(site, dst));
    let (length, capacity) = (Word::new(site, length), Word::new(site, capacity.unwrap_or(length)));
    body(move |task, frame| {
        let (length, capacity) = (length.get(frame), capacity.get(frame));
        let is_possible = |count| {
            (0..=MAX_LENGTH.into()).contains(&count) && count * i128::from(element.size_bytes) <= MAX_SLICE_BYTES
        };
        if !is_possible(length) {
            return Err(task.panic("makeslice: len out of range".into()));
        } else if !is_possible(capacity) || capacity < length {
            return Err(task.panic("makeslice: cap out of range".into()));
        }
        let (length, capacity) = (length as u64, capacity as u64);
        dst.set(frame, Span { start: task.allocate(frame, element.ty, capacity)?, length, capacity });
        Ok(())
    })
}

pub fn slice(site: Site, dst: Reg, src: Operand, low: Operand, high: Operand, max: Option<Operand>) -> Body {
    let (element, dst) = (Element::of(site, dst), SequenceResult::new(site, dst));
    let (array_length, pointer, sequence) = (site.array_length(src), site.location(src), Sequence::new(site, src));
    let (low, high, max) = (Word::new(site, low), Word::new(site, high), max.map(|max| Word::new(site, max)));
    body(move |task, frame| {
        let whole = match (array_length, frame.read(pointer)) {
            (Some(_), [0]) => return Err(FaultKind::NilPointer.into()),
            (Some(length), [start]) => Span { start: Address::from_word(start), length, capacity: length },
            (None, _) => sequence.get(frame),
        };
        let (low, high, max) = (low.get(frame), high.get(frame), max.map(|max| max.get(frame)));
        let end = max.unwrap_or(whole.capacity.into());
        if ![0, low, high, end, whole.capacity.into()].is_sorted() {
            let measure = if dst.is_string || array_length.is_some() { "length" } else { "capacity" };
            return Err(task.panic(bounds_error(low, high, max, whole.capacity, measure)));
        }
        // An address just past the end would keep the next object alive.
        let skipped_bytes = if low == end { 0 } else { low as u64 * element.size_bytes };
        dst.set(
            frame,
            Span { start: whole.start.plus(skipped_bytes), length: (high - low) as u64, capacity: (end - low) as u64 },
        );
        Ok(())
    })
}

/// Names the last bound that is wrong, in Go's words.
#[cold]
fn bounds_error(low: i128, high: i128, max: Option<i128>, limit: u64, measure: &str) -> String {
    let outermost = max.unwrap_or(high);
    let (before, after) = if max.is_some() { ("::", ":") } else { (":", "") };
    let bounds = match max {
        _ if outermost < 0 => format!("[{before}{outermost}]"),
        _ if outermost > limit.into() => format!("[{before}{outermost}] with {measure} {limit}"),
        _ if high < 0 => format!("[:{high}:]"),
        Some(max) if high > max => format!("[:{high}:{max}]"),
        _ if low < 0 => format!("[{low}:{after}]"),
        _ => format!("[{low}:{high}{after}]"),
    };
    format!("slice bounds out of range {bounds}")
}

pub fn append(site: Site, dst: Reg, src: Operand, value: Operand) -> Body {
    let (element, dst, src) = (Element::of(site, dst), SequenceResult::new(site, dst), Sequence::new(site, src));
    let (packing, value) = (Packing::of(site.module(), element.ty), site.location(value));
    body(move |task, frame| {
        let (span, last) = element.grow(task, frame, src.get(frame), 1)?;
        // SAFETY: `grow` made room for one element there, and the verifier checked that `value` is one.
        unsafe { packing.store(last, value.resolve(frame)) };
        dst.set(frame, span);
        Ok(())
    })
}

pub fn join(site: Site, dst: Reg, lhs: Operand, rhs: Operand) -> Body {
    let (element, dst) = (Element::of(site, dst), SequenceResult::new(site, dst));
    let (lhs, rhs) = (Sequence::new(site, lhs), Sequence::new(site, rhs));
    body(move |task, frame| {
        let (mut head, tail) = (lhs.get(frame), rhs.get(frame));
        // A string is never appended to in place, so it gets no room to spare.
        if dst.is_string && tail.length > 0 {
            head = element.clone_span(task, frame, head, head.length + tail.length)?;
        }
        let (span, end) = element.grow(task, frame, head, tail.length)?;
        // SAFETY: `grow` made room for the tail there.
        unsafe { end.copy_from(tail.start, tail.length * element.size_bytes) };
        dst.set(frame, span);
        Ok(())
    })
}

pub fn copy(site: Site, count: Reg, to: Operand, from: Operand) -> Body {
    let (count, stride_bytes) = (site.slot(count), u64::from(site.stride_bytes(to)));
    let (to, from) = (Sequence::new(site, to), Sequence::new(site, from));
    infallible(move |frame| {
        let (to, from) = (to.get(frame), from.get(frame));
        let length = to.length.min(from.length);
        // SAFETY: both slices have at least that many elements, of one type.
        unsafe { to.start.copy_from(from.start, length * stride_bytes) };
        frame.set(count, length);
    })
}

pub fn clear(site: Site, slice: Operand) -> Body {
    let (stride_bytes, slice) = (u64::from(site.stride_bytes(slice)), Sequence::new(site, slice));
    infallible(move |frame| {
        let Span { start, length, .. } = slice.get(frame);
        // SAFETY: the slice has that many elements, and zero is a value of every type.
        unsafe { start.fill(0, length * stride_bytes) };
    })
}

/// From a slice to a pointer to an array of its first elements.
pub fn to_array(site: Site, dst: Reg, src: Operand) -> Body {
    let wanted = site.array_length(dst.into()).expect("the verifier requires a pointer to an array");
    let (dst, src) = (site.slot(dst), Sequence::new(site, src));
    body(move |task, frame| {
        let Span { start, length, .. } = src.get(frame);
        if length < wanted {
            let target = format!("array or pointer to array with length {wanted}");
            return Err(task.panic(format!("cannot convert slice with length {length} to {target}")));
        }
        frame.set(dst, start.to_word());
        Ok(())
    })
}

/// Between a string and a `[]u8`, either way a copy.
pub fn convert(site: Site, dst: Reg, src: Operand) -> Body {
    let (dst, src) = (SequenceResult::new(site, dst), Sequence::new(site, src));
    body(move |task, frame| {
        let span = src.get(frame);
        Element::BYTE.clone_span(task, frame, span, span.length).map(|copy| dst.set(frame, copy))
    })
}

pub fn arguments(site: Site, dst: Reg) -> Body {
    let dst = SequenceResult::new(site, dst);
    body(move |task, frame| {
        let length = task.arguments.len() as u64;
        let start = task.allocate(frame, TypeId::STRING, length)?;
        for (index, argument) in (0..).zip(&task.arguments) {
            let string = [Address::of(&argument[..]).to_word(), argument.len() as u64];
            // SAFETY: there is room for a string for each argument, and the task keeps their bytes unchanged.
            unsafe { start.plus(index * size_of_val(&string) as u64).write(string) };
        }
        dst.set(frame, Span { start, length, capacity: length });
        Ok(())
    })
}
