//! Splits assembly into tokens, and hands them out one at a time.

use super::diagnostic::{Error, Result, Span};
use super::names::{continues_name, starts_name};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Name,
    /// A name between backquotes, which is never a keyword.
    QuotedName,
    /// Anything that starts like a number, with its sign.
    Number,
    String,
    Character,
    Punctuation(char),
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// Without any quotes.
    pub text: &'a str,
    pub span: Span,
    pub line: u32,
}

impl Token<'_> {
    pub fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Name | Kind::QuotedName)
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.kind == Kind::Name && self.text == word
    }

    pub fn is(&self, punctuation: char) -> bool {
        self.kind == Kind::Punctuation(punctuation)
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        self.span.error(match self.kind {
            Kind::Newline => format!("expected {wanted} before the end of the line"),
            Kind::End => format!("expected {wanted} before the end of the file"),
            Kind::String => format!("expected {wanted}, found a string"),
            _ => format!("expected {wanted}, found `{}`", self.text),
        })
    }
}

/// The first token at or after byte `start`, which is on `line`.
fn token_at(source: &str, mut start: usize, line: u32) -> Result<Token<'_>> {
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let error = |message: String| Span { start, end: start + first.len_utf8() }.error(message);
        let (kind, length) = match first {
            '\n' => (Some(Kind::Newline), 1),
            '#' => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if starts_name(first) => (Some(Kind::Name), rest.find(|c| !continues_name(c)).unwrap_or(rest.len())),
            '0'..='9' | '-' | '+' => (Some(Kind::Number), number_length(rest)),
            '"' => (Some(Kind::String), quoted_length(rest).map_err(error)?),
            '\'' => (Some(Kind::Character), quoted_length(rest).map_err(error)?),
            '`' => (Some(Kind::QuotedName), quoted_length(rest).map_err(error)?),
            '{' | '}' | '(' | ')' | '[' | ']' | '=' | ',' | ':' | '.' | '*' | '@' => {
                (Some(Kind::Punctuation(first)), 1)
            }
            ';' | '/' => return Err(error(format!("unexpected `{first}`; a comment starts with `#`"))),
            '“' | '”' | '‘' | '’' => return Err(error(format!("unexpected `{first}`; use straight quotes"))),
            '\0' => return Err(error(NOT_TEXT.into())),
            _ => return Err(error(format!("unexpected character {first:?}"))),
        };
        if let Some(kind) = kind {
            let quotes = usize::from(matches!(kind, Kind::String | Kind::Character | Kind::QuotedName));
            let span = Span { start, end: start + length };
            return Ok(Token { kind, text: &rest[quotes..length - quotes], span, line });
        }
        start += length;
    }
    // The end is reported just after the last thing written, not on some empty line below it.
    let end = source.trim_end().len();
    Ok(Token { kind: Kind::End, text: "", span: Span { start: end, end }, line })
}

fn token_after<'a>(source: &'a str, token: Token<'a>) -> Result<Token<'a>> {
    match token.kind {
        Kind::End => Ok(token),
        kind => token_at(source, token.span.end, token.line + u32::from(kind == Kind::Newline)),
    }
}

const NOT_TEXT: &str = "this is not UTF-8 text; save the file as UTF-8";

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'-' | b'+' => matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P'),
        byte => {
            byte.is_ascii_alphanumeric()
                || matches!(byte, b'_' | b'.')
                || byte == b'/' && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
        }
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn quoted_length(text: &str) -> std::result::Result<usize, String> {
    let quote = char::from(text.as_bytes()[0]);
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1).take_while(|&(_, c)| c != '\n') {
        match c {
            '\0' => return Err(NOT_TEXT.into()),
            _ if c == quote && !escaped => return Ok(at + 1),
            _ => escaped = c == '\\' && !escaped && quote != '`',
        }
    }
    Err("this quote is not closed on its line".into())
}

/// A position in the source. It never moves past [`Kind::End`].
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    source: &'a str,
    next: Token<'a>,
    last_taken: Span,
}

impl<'a> Cursor<'a> {
    /// Checks every token, but keeps none: they would take many times the memory of the text.
    pub fn new(source: &'a str) -> Result<Self> {
        let first = token_at(source, 0, 1)?;
        let mut token = first;
        while token.kind != Kind::End {
            token = token_after(source, token)?;
        }
        Ok(Self { source, next: first, last_taken: first.span })
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    pub fn advance(&mut self) -> Token<'a> {
        self.last_taken = self.next.span;
        let after = token_after(self.source, self.next).expect("`new` checked every token");
        std::mem::replace(&mut self.next, after)
    }

    /// From `first` to the last token taken.
    pub fn since(&self, first: Token) -> Span {
        first.span.to(self.last_taken)
    }

    /// The text of [`Self::since`].
    pub fn text_since(&self, first: Token) -> &'a str {
        &self.source[first.span.start..self.last_taken.end]
    }

    pub fn eat(&mut self, punctuation: char) -> bool {
        self.peek().is(punctuation) && self.advance().is(punctuation)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek().is_word(word) && self.advance().is_word(word)
    }

    pub fn expect(&mut self, punctuation: char) -> Result<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.peek().unexpected(&format!("`{punctuation}`"))) }
    }

    pub fn name(&mut self, what: &str) -> Result<Token<'a>> {
        if self.peek().is_name() { Ok(self.advance()) } else { Err(self.peek().unexpected(what)) }
    }

    /// One or more names, with commas between them.
    pub fn names(&mut self, what: &str) -> Result<Vec<Token<'a>>> {
        let mut names = vec![self.name(what)?];
        while self.eat(',') {
            names.push(self.name(what)?);
        }
        Ok(names)
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek().kind, Kind::Newline | Kind::End)
    }

    pub fn end_line(&mut self) -> Result<()> {
        if !self.at_line_end() {
            return Err(self.peek().unexpected("the end of the line"));
        }
        self.skip_blank_lines();
        Ok(())
    }

    pub fn skip_blank_lines(&mut self) {
        while self.peek().kind == Kind::Newline {
            self.advance();
        }
    }

    /// Reads items up to `close`. Commas or line ends separate them.
    pub fn list(&mut self, close: char, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            self.skip_blank_lines();
            if self.eat(close) {
                return Ok(());
            }
            item(self)?;
            if !self.eat(',') && self.peek().kind != Kind::Newline {
                return self.expect(close);
            }
        }
    }

    /// Moves past the rest of the line, and past any lines within brackets that open on it.
    pub fn skip_item(&mut self, is_global: bool) -> Result<()> {
        let mut open: Vec<(Token, char)> = Vec::new();
        while !self.at_line_end() || !open.is_empty() {
            let token = self.advance();
            match (token.kind, open.last()) {
                (Kind::Punctuation('{'), Some(_)) if is_global => {
                    return Err(token.span.error("a list has no inner braces: write all its scalars in one"));
                }
                // Braces never nest, so a second one means that the first was left open.
                (Kind::End | Kind::Punctuation('{' | '}'), Some((opener, close))) if !token.is(*close) => {
                    return Err(opener.span.error(format!("this `{}` is never closed", opener.text)));
                }
                (Kind::Punctuation('{'), _) => open.push((token, '}')),
                (Kind::Punctuation('('), _) => open.push((token, ')')),
                (Kind::Punctuation(found), Some(&(_, close))) if found == close => drop(open.pop()),
                _ => {}
            }
        }
        self.end_line()
    }
}
