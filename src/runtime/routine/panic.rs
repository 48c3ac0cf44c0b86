//! Raising a panic, and asking about the one that was caught.

#![allow(unsafe_code)]

use super::operand::{Sequence, SequenceResult, Span};
use super::{Body, body, sequence};
use crate::bytecode::{CaughtOp, Operand, Reg};
use crate::runtime::backtrace::Backtrace;
use crate::runtime::fault::Explanation;
use crate::runtime::{Address, Site};

/// The rest of a longer message is dropped.
const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub fn raise(site: Site, message: Operand, trace: Option<Operand>) -> Body {
    let (message, trace) = (Sequence::new(site, message), trace.map(|trace| Sequence::new(site, trace)));
    body(move |task, frame| {
        let recorded = trace.and_then(|trace| {
            let Span { start, length, .. } = trace.get(frame);
            // SAFETY: the operand is a `[]u64`.
            Backtrace::from_words(&task.image, unsafe { start.words(length) })
        });
        let bytes = message.bytes(&frame);
        Err(task.explain(Explanation::Panic(bytes[..bytes.len().min(MAX_MESSAGE_BYTES)].into(), recorded)))
    })
}

pub fn caught(site: Site, op: CaughtOp, dst: Reg) -> Body {
    let (element, dst) = (sequence::Element::of(site, dst), SequenceResult::new(site, dst));
    body(move |task, frame| {
        let words;
        let (start, length) = match (op, &task.caught) {
            (CaughtOp::Message, (message, _)) => (Address::of(&message[..]), message.len() as u64),
            (CaughtOp::Trace, (_, backtrace)) => {
                words = backtrace.to_words();
                (Address::of(&words[..]), words.len() as u64)
            }
        };
        let copy = element.clone_span(task, frame, Span { start, length, capacity: length }, length)?;
        dst.set(frame, copy);
        Ok(())
    })
}
