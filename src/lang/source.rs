//! Source text, and positions in it. Every file has a range of one space of offsets, so a span names its file too.

use std::cell::OnceCell;

/// A range of bytes in some file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of code that the compiler makes up. No file starts this early.
    pub const NOWHERE: Self = Self { start: 0, end: 0 };

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn last_byte(self) -> Self {
        Self { start: self.end - 1, ..self }
    }
}

/// The text of one file, without its byte-order mark.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: u32,
}

/// A file, and where its lines start.
pub struct Lines<'a> {
    pub source: Source<'a>,
    starts: OnceCell<Vec<u32>>,
}

impl<'a> Lines<'a> {
    fn starts(&self) -> &[u32] {
        self.starts.get_or_init(|| {
            let text = self.source.text;
            let breaks = text.match_indices(if text.contains('\n') { '\n' } else { '\r' });
            [0].into_iter().chain(breaks.map(|(at, _)| at as u32 + 1)).collect()
        })
    }

    /// The number, counted from 1, of the line on which a span starts.
    pub fn number(&self, span: Span) -> u32 {
        self.starts().partition_point(|&start| start + self.source.start <= span.start) as u32
    }

    /// A line's text, and the offset at which it starts.
    pub fn line(&self, number: u32) -> (&'a str, u32) {
        let start = self.starts()[number as usize - 1];
        let end = self.starts().get(number as usize).map_or(self.source.text.len(), |&next| next as usize);
        let text = self.source.text[start as usize..end].trim_end_matches(['\n', '\r']);
        (text, start + self.source.start)
    }

    pub fn contains(&self, span: Span) -> bool {
        (self.source.start..=self.source.start + self.source.text.len() as u32).contains(&span.start)
    }
}

#[derive(Default)]
pub struct Sources<'a>(Vec<Lines<'a>>);

impl<'a> Sources<'a> {
    pub fn total_bytes(&self) -> u32 {
        self.0.last().map_or(0, |last| last.source.start + last.source.text.len() as u32)
    }

    pub fn add(&mut self, name: &'a str, text: &'a str) -> Source<'a> {
        let source = Source { name, text, start: self.total_bytes() + 1 };
        self.0.push(Lines { source, starts: OnceCell::new() });
        source
    }

    /// `None` for [`Span::NOWHERE`].
    pub fn file_of(&self, span: Span) -> Option<&Lines<'a>> {
        self.0[..self.0.partition_point(|file| file.source.start <= span.start)].last()
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.file_of(span).map_or("", |Lines { source, .. }| {
            &source.text[(span.start - source.start) as usize..(span.end - source.start) as usize]
        })
    }
}
