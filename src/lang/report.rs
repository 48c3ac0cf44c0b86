//! What the compiler has to say of a program.

use super::source::{Sources, Span};
use super::syntax::SyntaxError;
use crate::bytecode::text::{Diagnostic, Excerpt, Remark};
use rustc_hash::FxHashSet;

pub struct Problem {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
    /// Other places that explain it.
    pub notes: Vec<(Span, String)>,
}

impl Span {
    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem { span: self, message: message.into(), help: None, notes: Vec::new() }
    }
}

impl Problem {
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help: help.or(self.help), ..self }
    }

    pub fn note(mut self, span: Span, note: impl Into<String>) -> Self {
        self.notes.push((span, note.into()));
        self
    }

    pub fn locate(self, sources: &Sources) -> Diagnostic {
        let remark = |span: Span, message| {
            let excerpt = sources.file_of(span).map(|file| {
                let line = file.number(span);
                let (text, start) = file.line(line);
                let marked = (span.start - start) as usize..(span.end - start) as usize;
                Excerpt { file: file.source.name, line: line as usize, text, marked }
            });
            Remark { message, excerpt }
        };
        let notes: Vec<_> = self.notes.into_iter().map(|(span, note)| remark(span, note)).collect();
        Diagnostic::new(remark(self.span, self.message), self.help, &notes)
    }
}

impl From<SyntaxError> for Problem {
    fn from(error: SyntaxError) -> Self {
        error.span.problem(error.message).maybe_help(error.help)
    }
}

/// Problems of one severity, at most one to a place: a generic body is checked many times.
#[derive(Default)]
pub struct Problems {
    list: Vec<Problem>,
    places: FxHashSet<Span>,
}

impl Problems {
    pub fn add(&mut self, problem: impl Into<Problem>) {
        let problem = problem.into();
        if self.places.insert(problem.span) || problem.span == Span::NOWHERE {
            self.list.push(problem);
        }
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    /// The first of them, in the order of the source.
    pub fn locate(mut self, sources: &Sources, most: usize) -> Vec<Diagnostic> {
        self.list.sort_by_key(|problem| problem.span);
        self.list.into_iter().take(most).map(|problem| problem.locate(sources)).collect()
    }
}
