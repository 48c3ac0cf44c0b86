//! Why a program stops early. A fault is recorded in the task, and every frame then returns [`Status::Faulted`]
//! with its position written, so nothing unwinds and the backtrace can be read off the stack afterward.
//! A `try` stops that, if the fault is a panic.

use super::backtrace::{Backtrace, KEPT_CALLS};
use super::{Caller, Site};
use crate::num::{DivisionByZero, NegativeRoot};
use std::{fmt, io};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
#[must_use]
pub enum Status {
    Returned = 0,
    Faulted = 1,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum FaultKind {
    DivisionByZero,
    Overflow,
    NegativeShift,
    NegativeRoot,
    BitField,
    NilPointer,
    SignedIndex,
    UnsignedIndex,
    StackOverflow,
    Interrupted,
    /// The task holds the whole story.
    Explained,
}

/// Plain words, so that compiled code can raise one with a few stores.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Fault {
    pub kind: FaultKind,
    /// These two matter only for an index.
    pub index: u64,
    pub length: u64,
}

impl FaultKind {
    pub fn for_index(signed: bool) -> Self {
        if signed { Self::SignedIndex } else { Self::UnsignedIndex }
    }
}

impl From<FaultKind> for Fault {
    fn from(kind: FaultKind) -> Self {
        Self { kind, index: 0, length: 0 }
    }
}

impl From<DivisionByZero> for Fault {
    fn from(_: DivisionByZero) -> Self {
        FaultKind::DivisionByZero.into()
    }
}

impl From<NegativeRoot> for Fault {
    fn from(_: NegativeRoot) -> Self {
        FaultKind::NegativeRoot.into()
    }
}

/// A fault that needs more than plain words.
pub(super) enum Explanation {
    /// With the backtrace of an earlier panic, if it goes on with one that was caught.
    Panic(Vec<u8>, Option<Backtrace>),
    /// Memory ran out. It is reported like a panic, but nothing catches it.
    Exhausted(String),
    Stop(Stop),
}

/// Why a program ended before its `main` returned.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    /// It panicked.
    #[error("{0}")]
    Panic(Panic),
    /// It ran `exit` with this status.
    #[error("exit status {0}")]
    Exit(u8),
    /// The host set the interrupt flag.
    #[error("interrupted")]
    Interrupted,
    /// Its output could not be written.
    #[error("cannot write the program's output: {0}")]
    Output(io::Error),
}

/// A run-time error, and the calls that led to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Panic {
    /// The cause.
    pub message: String,
    /// The active calls, innermost first. The middle of a long list is left out.
    pub backtrace: Vec<Caller>,
    /// How many calls were left out.
    pub omitted_calls: usize,
}

/// The message of a panic that the VM raises by itself.
pub(super) fn runtime_error(cause: impl fmt::Display) -> Vec<u8> {
    format!("runtime error: {cause}").into()
}

impl Fault {
    /// Tells the whole story of a fault in plain words, which happened at `site` with `depth` calls active.
    pub(super) fn explain(self, site: Site, depth: impl FnOnce() -> usize) -> Explanation {
        let cause = match self.kind {
            FaultKind::DivisionByZero => match site.destination().and_then(|dst| site.ty(dst).as_int()) {
                Some(_) => "integer divide by zero".into(),
                None => "division by zero".into(),
            },
            FaultKind::Overflow => {
                let ty =
                    site.module().types.spell(site.type_id(site.destination().expect("what overflows has a result")));
                format!("overflow: the result of `{}` does not fit {ty}", site.instruction().mnemonic())
            }
            FaultKind::NegativeShift => "negative shift amount".into(),
            FaultKind::NegativeRoot => "square root of a negative number".into(),
            FaultKind::BitField => "the bit field lies outside its integer".into(),
            FaultKind::NilPointer => "invalid memory address or nil pointer dereference".into(),
            FaultKind::SignedIndex if self.index.cast_signed() < 0 => {
                format!("index out of range [{}]", self.index.cast_signed())
            }
            FaultKind::SignedIndex | FaultKind::UnsignedIndex => {
                format!("index out of range [{}] with length {}", self.index, self.length)
            }
            FaultKind::StackOverflow => return Explanation::stack_overflow(depth()),
            FaultKind::Interrupted => return Explanation::Stop(Stop::Interrupted),
            FaultKind::Explained => unreachable!("the task has its explanation"),
        };
        Explanation::Panic(runtime_error(cause), None)
    }
}

impl Explanation {
    pub fn stack_overflow(depth: usize) -> Self {
        Self::Exhausted(format!("stack overflow at call depth {depth}"))
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "panic: {}", self.message)?;
        for (depth, Caller { function, file, line }) in self.backtrace.iter().enumerate() {
            if depth == KEPT_CALLS && self.omitted_calls > 0 {
                write!(f, "\n  ... {} more calls ...", self.omitted_calls)?;
            }
            write!(f, "\n  in {function} at {file}:{line}")?;
        }
        Ok(())
    }
}
