//! Syntax errors. A line has at most one, since a second is most often an echo of the first.

use crate::lang::limits;
use crate::lang::source::Span;

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl SyntaxError {
    pub(super) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

#[derive(Default)]
pub struct Errors {
    /// Each with the line that it starts on.
    reported: Vec<(Span, SyntaxError)>,
    is_closed: bool,
}

impl Errors {
    /// `line` is only called for an error that is kept, so that many on one long line stay cheap.
    pub fn add(&mut self, error: SyntaxError, line: impl FnOnce() -> Span) {
        let is_echo = self.reported.iter().any(|(line, _)| (line.start..=line.end).contains(&error.span.start));
        if !self.is_closed && !is_echo {
            self.reported.push((line(), error));
            self.is_closed = self.reported.len() == limits::ERRORS;
        }
    }

    pub fn count(&self) -> usize {
        self.reported.len()
    }

    pub fn close(&mut self) {
        self.is_closed = true;
    }

    /// Whether no more are taken, so that there is no point in reading on.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    pub fn finish(mut self) -> Result<(), Vec<SyntaxError>> {
        self.reported.sort_by_key(|(line, _)| *line);
        if self.reported.is_empty() { Ok(()) } else { Err(self.reported.into_iter().map(|(_, error)| error).collect()) }
    }
}
