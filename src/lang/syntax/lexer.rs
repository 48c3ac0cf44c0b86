//! Cuts text into tokens, one at a time, with a semicolon wherever the end of a line ends a statement.
//!
//! It finds only where a literal ends. What is inside is for [`literal`](super::literal) to judge.

use super::ast::BinaryOp;
use super::error::{Errors, SyntaxError};
use super::literal::{BYTE_ORDER_MARK, forbidden};
use super::token::{Kind, Token};
use crate::lang::source::{Source, Span};

pub struct Lexer<'a> {
    text: &'a str,
    /// The offset of `text` among all files. A position counts from the start of `text`.
    base: u32,
    position: usize,
    /// A line feed, unless the text has none and so may end its lines with carriage returns alone.
    pub line_end: char,
    owes_semicolon: bool,
    pub errors: Errors,
}

impl<'a> Lexer<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let Source { text, start: base, .. } = source;
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        let mut lexer = Self { text, base, position: 0, line_end, owes_semicolon: false, errors: Errors::default() };
        if text.starts_with("#!") {
            lexer.position = lexer.end_of_line(0);
        }
        lexer
    }

    /// The next token will start at `offset`.
    pub fn seek(&mut self, offset: u32) {
        self.position = self.position_of(offset);
        self.owes_semicolon = false;
    }

    pub fn text(&self, span: Span) -> &'a str {
        &self.text[self.position_of(span.start)..self.position_of(span.end)]
    }

    #[cold]
    pub fn report(&mut self, error: SyntaxError) {
        let mut errors = std::mem::take(&mut self.errors);
        let position = self.position_of(error.span.start);
        errors.add(error, || self.span(self.start_of_line(position), self.end_of_line(position)));
        self.errors = errors;
    }

    /// The number of blanks that open the line of `token`.
    pub fn indentation(&self, token: Token) -> usize {
        let line = &self.text[self.start_of_line(self.position_of(token.span.start))..];
        line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    pub fn is_in_first_column(&self, token: Token) -> bool {
        let before = &self.text[..self.position_of(token.span.start)];
        before.is_empty() || before.ends_with(self.line_end)
    }

    pub fn peek(&mut self) -> Kind {
        let state = (self.position, self.owes_semicolon);
        let token = self.next();
        (self.position, self.owes_semicolon) = state;
        token.kind
    }

    pub fn next(&mut self) -> Token {
        let previous_end = self.position;
        if self.skip_blanks() && std::mem::take(&mut self.owes_semicolon) {
            return Token { kind: Kind::Semicolon, span: self.span(previous_end, previous_end) };
        }
        let start = self.position;
        let kind = match self.rest() {
            [] => Kind::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => self.word(),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [b'"', ..] => self.quoted(b'"', Kind::String),
            [b'\'', ..] => self.quoted(b'\'', Kind::Rune),
            [b'`', ..] => self.raw_string(),
            rest => match mark(rest) {
                Some((kind, length)) => {
                    self.position += length;
                    kind
                }
                None => self.uncommon(),
            },
        };
        self.owes_semicolon = kind.can_end_statement();
        Token { kind, span: self.span(start, self.position) }
    }

    /// Goes from just after the `{` of a top-level function to its `}`, by layout alone: that is the last on the
    /// line if the body starts there, or else the first in the first column.
    pub fn skip_body(&mut self) {
        let rest = &self.text[self.position..];
        let line = &self.text[self.position..self.end_of_line(self.position)];
        let close = if line.trim().is_empty() || line.trim().starts_with("//") {
            rest.match_indices('}').map(|(at, _)| at).find(|&at| rest[..at].ends_with(self.line_end))
        } else {
            line.rfind('}')
        };
        self.position += close.unwrap_or(rest.len());
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + end as u32 }
    }

    fn position_of(&self, offset: u32) -> usize {
        (offset - self.base) as usize
    }

    fn start_of_line(&self, position: usize) -> usize {
        self.text[..position].rfind(self.line_end).map_or(0, |end| end + 1)
    }

    fn end_of_line(&self, position: usize) -> usize {
        self.text[position..].find(self.line_end).map_or(self.text.len(), |length| position + length)
    }

    /// Skips comments too. Returns whether a line or the file ended.
    fn skip_blanks(&mut self) -> bool {
        let mut line_ended = false;
        loop {
            match *self.rest() {
                [blank @ (b' ' | b'\t' | b'\r' | b'\n'), ..] => {
                    line_ended |= char::from(blank) == self.line_end;
                    self.position += 1;
                }
                [b'/', b'/', ..] => self.skip_comment(self.end_of_line(self.position)),
                [b'/', b'*', ..] => line_ended |= self.skip_block_comment(),
                [] => return true,
                _ => return line_ended,
            }
        }
    }

    fn skip_block_comment(&mut self) -> bool {
        let start = self.position;
        let Some(length) = self.text[start + 2..].find("*/") else {
            self.swallow_file(2, "this comment has no closing `*/`");
            return true;
        };
        self.skip_comment(start + length + 4);
        self.text[start..self.position].contains(self.line_end)
    }

    fn skip_comment(&mut self, end: usize) {
        if let Some(at) = self.text[self.position..end].find(BYTE_ORDER_MARK) {
            let start = self.position + at;
            self.report(stray(BYTE_ORDER_MARK, self.span(start, start + BYTE_ORDER_MARK.len_utf8())));
        }
        self.position = end;
    }

    /// For something that is never closed. Whatever else is then missing at the end is no news.
    fn swallow_file(&mut self, opening_length: usize, message: &str) {
        self.report(SyntaxError::new(self.span(self.position, self.position + opening_length), message));
        self.errors.close();
        self.position = self.text.len();
    }

    fn word(&mut self) -> Kind {
        let start = self.position;
        self.position += self.rest().iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        if let [0x80..=0xff, ..] = self.rest() {
            let rest = &self.text[self.position..];
            self.position += rest.find(|c| !continues_name(c)).unwrap_or(rest.len());
        }
        Kind::of_word(&self.text[start..self.position])
    }

    /// Takes letters as well, so that `12ab` is one bad number.
    fn number(&mut self) -> Kind {
        let exponent = if let [b'0', b'x' | b'X', ..] = self.rest() { b'p' } else { b'e' };
        let mut may_have_point = true;
        loop {
            self.position += match *self.rest() {
                [letter, b'+' | b'-', ..] if letter.to_ascii_lowercase() == exponent => 2,
                [b'.', ..] if std::mem::take(&mut may_have_point) => 1,
                [byte, ..] if byte.is_ascii_alphanumeric() || byte == b'_' => 1,
                _ => return Kind::Number,
            };
        }
    }

    fn quoted(&mut self, quote: u8, kind: Kind) -> Kind {
        let start = self.position;
        self.position += 1;
        loop {
            self.position += match *self.rest() {
                [byte, ..] if byte == quote => {
                    self.position += 1;
                    return kind;
                }
                [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
                [byte, ..] if char::from(byte) != self.line_end => 1,
                _ => break,
            };
        }
        let span = self.span(start, start + self.text[start..self.position].trim_end().len());
        self.report(match kind {
            Kind::Rune => SyntaxError::new(span, "this rune has no closing quote"),
            _ => SyntaxError::new(span, "this string has no closing quote")
                .help("a string of several lines goes between backquotes"),
        });
        Kind::Invalid
    }

    fn raw_string(&mut self) -> Kind {
        let Some(length) = self.text[self.position + 1..].find('`') else {
            self.swallow_file(1, "this string has no closing backquote");
            return Kind::Invalid;
        };
        self.position += length + 2;
        Kind::String
    }

    /// A name that starts outside ASCII, or a character that starts no token.
    #[cold]
    fn uncommon(&mut self) -> Kind {
        let start = self.position;
        let character = self.text[start..].chars().next().unwrap_or_default();
        if unicode_ident::is_xid_start(character) {
            return self.word();
        }
        self.position += character.len_utf8();
        self.report(stray(character, self.span(start, self.position)));
        Kind::Invalid
    }
}

/// Unicode also allows a raised dot and the invisible joiners in a name, where they would only mislead.
fn continues_name(character: char) -> bool {
    unicode_ident::is_xid_continue(character) && !matches!(character, '·' | '\u{200c}' | '\u{200d}')
}

/// The operator or punctuation that opens `text`, and its length.
fn mark(text: &[u8]) -> Option<(Kind, usize)> {
    use BinaryOp::*;
    let arithmetic = |op, length| match text.get(length) {
        Some(b'=') => (Kind::Update(op), length + 1),
        _ => (Kind::Operator(op), length),
    };
    Some(match text {
        [b'(', ..] => (Kind::OpenParen, 1),
        [b')', ..] => (Kind::CloseParen, 1),
        [b'[', ..] => (Kind::OpenBracket, 1),
        [b']', ..] => (Kind::CloseBracket, 1),
        [b'{', ..] => (Kind::OpenBrace, 1),
        [b'}', ..] => (Kind::CloseBrace, 1),
        [b',', ..] => (Kind::Comma, 1),
        [b';', ..] => (Kind::Semicolon, 1),
        [b'~', ..] => (Kind::Tilde, 1),
        [b'.', b'.', b'.', ..] => (Kind::Ellipsis, 3),
        [b'.', ..] => (Kind::Dot, 1),
        [b':', b'=', ..] => (Kind::Define, 2),
        [b':', ..] => (Kind::Colon, 1),
        [b'=', b'=', ..] => (Kind::Operator(Eq), 2),
        [b'=', ..] => (Kind::Assign, 1),
        [b'!', b'=', ..] => (Kind::Operator(Ne), 2),
        [b'!', ..] => (Kind::Not, 1),
        [b'+', b'+', ..] => (Kind::Increment, 2),
        [b'+', ..] => arithmetic(Add, 1),
        [b'-', b'-', ..] => (Kind::Decrement, 2),
        [b'-', ..] => arithmetic(Sub, 1),
        [b'*', ..] => arithmetic(Mul, 1),
        [b'/', ..] => arithmetic(Div, 1),
        [b'%', ..] => arithmetic(Rem, 1),
        [b'^', ..] => arithmetic(Xor, 1),
        [b'&', b'&', ..] => (Kind::Operator(LogicalAnd), 2),
        [b'&', b'^', ..] => arithmetic(AndNot, 2),
        [b'&', ..] => arithmetic(And, 1),
        [b'|', b'|', ..] => (Kind::Operator(LogicalOr), 2),
        [b'|', ..] => arithmetic(Or, 1),
        [b'<', b'-', ..] => (Kind::Arrow, 2),
        [b'<', b'<', ..] => arithmetic(Shl, 2),
        [b'<', b'=', ..] => (Kind::Operator(Le), 2),
        [b'<', ..] => (Kind::Operator(Lt), 1),
        [b'>', b'>', ..] => arithmetic(Shr, 2),
        [b'>', b'=', ..] => (Kind::Operator(Ge), 2),
        [b'>', ..] => (Kind::Operator(Gt), 1),
        _ => return None,
    })
}

/// Most strays come from pasting out of a document, or from the habits of another language.
fn stray(character: char, span: Span) -> SyntaxError {
    if let Some(message) = forbidden(character) {
        return SyntaxError::new(span, message);
    }
    let (name, help) = match character {
        '“' | '”' | '„' => ("curly quote", "use the straight quote `\"`"),
        '‘' | '’' => ("curly quote", "use the straight quote `'`"),
        '\u{a0}' | '\u{202f}' => ("no-break space", "use a plain space"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => ("invisible character", "delete it"),
        '‐'..='—' | '−' => ("dash", "use `-`"),
        '×' | '·' | '∗' => ("multiplication sign", "use `*`"),
        '÷' => ("division sign", "use `/`"),
        '≤' => ("sign", "use `<=`"),
        '≥' => ("sign", "use `>=`"),
        '≠' => ("sign", "use `!=`"),
        '…' => ("ellipsis", "use `...`"),
        '！'..='～' => ("full-width character", "use its ASCII form"),
        '#' => ("character", "a comment starts with `//`"),
        '?' => ("character", "there is no `?:` operator; use an `if` statement"),
        _ if character.is_whitespace() => ("kind of space", "use a plain space"),
        _ => ("character", ""),
    };
    let code = u32::from(character);
    let message = match character {
        _ if character.is_ascii_graphic() => format!("unexpected {name} `{character}`"),
        _ if character.escape_debug().len() == 1 => format!("unexpected {name} `{character}` (U+{code:04X})"),
        _ => format!("unexpected {name} U+{code:04X}"),
    };
    SyntaxError { span, message, help: (!help.is_empty()).then(|| help.to_owned()) }
}
