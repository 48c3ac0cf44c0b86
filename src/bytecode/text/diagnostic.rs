//! Errors that point into source text.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet, Title};
use std::fmt;
use std::ops::Range;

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

/// A mistake in a source file, or a warning. It displays as the message, the position, and the line with the place
/// marked, followed by any help.
#[derive(Debug)]
pub struct Diagnostic {
    /// The cause.
    pub message: String,
    /// The file's name.
    pub file: String,
    /// Counted from 1, or 0 if it is about no line in particular.
    pub line: usize,
    /// In characters, counted likewise.
    pub column: usize,
    rendered: String,
}

/// A sentence about a place.
pub struct Remark<'a> {
    pub message: String,
    pub excerpt: Option<Excerpt<'a>>,
}

/// One line of a file.
pub struct Excerpt<'a> {
    pub file: &'a str,
    pub line: usize,
    pub text: &'a str,
    /// Bytes from the line's start. What lies past its end is not marked.
    pub marked: Range<usize>,
}

impl Excerpt<'_> {
    fn marked(&self) -> Range<usize> {
        self.text.floor_char_boundary(self.marked.start)..self.text.floor_char_boundary(self.marked.end)
    }
}

impl Remark<'_> {
    fn group<'r>(&'r self, title: Title<'r>) -> Group<'r> {
        Group::with_title(title).elements(self.excerpt.as_ref().map(|excerpt| {
            let mark = AnnotationKind::Primary.span(excerpt.marked());
            Snippet::source(excerpt.text).path(excerpt.file).line_start(excerpt.line).annotation(mark)
        }))
    }
}

impl Diagnostic {
    pub(crate) fn new(remark: Remark, help: Option<String>, notes: &[Remark]) -> Self {
        let title = Level::ERROR.no_name().primary_title(&remark.message);
        let first = remark.group(title).elements(help.map(|help| Level::HELP.message(help)));
        let notes = notes.iter().map(|note| note.group(Level::NOTE.primary_title(&note.message)));
        let rendered = Renderer::plain().render(&[first].into_iter().chain(notes).collect::<Vec<_>>());
        let position = |it: Excerpt| (it.file.into(), it.line, it.text[..it.marked().start].chars().count() + 1);
        let (file, line, column) = remark.excerpt.map(position).unwrap_or_default();
        Self { message: remark.message, file, line, column, rendered }
    }
}

impl Error {
    pub fn locate(self, file: &str, source: &str) -> Diagnostic {
        let Span { start, end } = self.span;
        let line_start = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let (line, text) =
            (source[..start].matches('\n').count() + 1, source[line_start..].lines().next().unwrap_or(""));
        let excerpt = Some(Excerpt { file, line, text, marked: start - line_start..end - line_start });
        Diagnostic::new(Remark { message: self.message, excerpt }, None, &[])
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
