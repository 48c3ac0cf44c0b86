//! Why a program stops early. A fault is recorded in the task, and every frame then returns [`Status::Faulted`]
//! with its position written, so nothing unwinds and the backtrace can be read off the stack afterward.

use super::{Image, Position, Site};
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
    Panic(String),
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

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller {
    /// The function's name.
    pub function: String,
    /// The source file that it came from.
    pub file: String,
    /// The line that it had reached.
    pub line: u32,
}

/// How many calls a backtrace keeps at each end.
const KEPT_CALLS: usize = 16;

impl Fault {
    /// `calls` has the position of every frame, outermost first.
    pub(super) fn into_stop(self, explanation: Option<Explanation>, image: &Image, calls: &[Position]) -> Stop {
        let site = Site { image, position: calls[calls.len() - 1] };
        let out_of_range = |index: i128| format!("index {index} is out of range for length {}", self.length);
        let message = match self.kind {
            FaultKind::DivisionByZero => "division by zero".into(),
            FaultKind::Overflow => {
                let ty =
                    image.module.types.spell(site.type_id(site.destination().expect("what overflows has a result")));
                format!("overflow: the result of `{}` does not fit {ty}", site.instruction().mnemonic())
            }
            FaultKind::NegativeShift => "negative shift count".into(),
            FaultKind::NegativeRoot => "square root of a negative number".into(),
            FaultKind::BitField => "the bit field lies outside its integer".into(),
            FaultKind::NilPointer => "nil pointer dereference".into(),
            FaultKind::SignedIndex => out_of_range((self.index as i64).into()),
            FaultKind::UnsignedIndex => out_of_range(self.index.into()),
            FaultKind::StackOverflow => format!("stack overflow at call depth {}", calls.len()),
            FaultKind::Interrupted => return Stop::Interrupted,
            FaultKind::Explained => match explanation.expect("`Task::explain` made this fault") {
                Explanation::Panic(message) => message,
                Explanation::Stop(stop) => return stop,
            },
        };
        let omitted_calls = calls.len().saturating_sub(2 * KEPT_CALLS);
        let (outer, rest) = calls.split_at(calls.len().min(KEPT_CALLS));
        let backtrace =
            outer.iter().chain(&rest[omitted_calls..]).rev().map(|&call| Caller::new(image, call)).collect();
        Stop::Panic(Panic { message, backtrace, omitted_calls })
    }
}

impl Caller {
    fn new(image: &Image, position: Position) -> Self {
        let function = &image.module.functions[position.function];
        let file = image.module.source_files[function.source_file as usize].clone();
        Self { function: function.name.clone(), file, line: function.source_lines[position.label] }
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
