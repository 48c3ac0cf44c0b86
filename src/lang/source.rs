//! Source text, and positions in it. Every file has a range of one space of offsets, so a span names its file too.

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
}

/// The text of one file, without its byte-order mark.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// The offset of its first byte.
    pub start: u32,
}
