//! Errors that point into source text.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::fmt;

/// A range of bytes in the source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn error(self, message: impl Into<String>) -> Error {
        Error { span: self, message: message.into() }
    }
}

#[derive(Debug)]
pub struct Error {
    span: Span,
    message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

/// A mistake in a source file. It displays as the message, the position, and the line with the mistake marked.
#[derive(Debug)]
pub struct Diagnostic {
    /// The cause.
    pub message: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    rendered: String,
}

impl Error {
    pub fn locate(self, file_name: &str, source: &str) -> Diagnostic {
        let Span { start, end } = self.span;
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let text = source[line_start..].lines().next().unwrap_or("");
        let within_line = |offset: usize| (offset - line_start).min(text.len());
        let line = source[..start].matches('\n').count() + 1;
        let mark = AnnotationKind::Primary.span(within_line(start)..within_line(end));
        let snippet = Snippet::source(text).path(file_name).line_start(line).annotation(mark);
        let rendered =
            Renderer::plain().render(&[Level::ERROR.no_name().primary_title(&self.message).element(snippet)]);
        Diagnostic { message: self.message, line, column: source[line_start..start].chars().count() + 1, rendered }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.rendered)
    }
}

impl std::error::Error for Diagnostic {}

/// "unknown `name`", with the nearest of the candidates if it looks like a slip of the finger.
pub fn unknown<S: AsRef<str>>(what: &str, name: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let folded = name.to_lowercase();
    let tolerance = (name.len() / 3).clamp(1, 3);
    let nearest = candidates
        .into_iter()
        .filter(|candidate| name.len() <= 100 && candidate.as_ref().len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| {
            (strsim::osa_distance(&folded, &candidate.as_ref().to_lowercase()), candidate.as_ref().to_owned())
        })
        .min();
    match nearest {
        Some((distance, candidate)) if distance <= tolerance && distance < name.len() => {
            format!("unknown {what} `{name}`; did you mean `{candidate}`?")
        }
        _ => format!("unknown {what} `{name}`"),
    }
}
