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

pub fn tokenize(source: &str) -> Result<Vec<Token<'_>>> {
    let (mut tokens, mut start, mut line) = (Vec::new(), 0, 1);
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
            char::REPLACEMENT_CHARACTER | '\0' => return Err(error(NOT_TEXT.into())),
            _ => return Err(error(format!("unexpected character {first:?}"))),
        };
        if let Some(kind) = kind {
            let quotes = usize::from(matches!(kind, Kind::String | Kind::Character | Kind::QuotedName));
            let span = Span { start, end: start + length };
            tokens.push(Token { kind, text: &rest[quotes..length - quotes], span, line });
        }
        line += u32::from(first == '\n');
        start += length;
    }
    // The end is reported just after the last thing written, not on some empty line below it.
    let end = tokens.iter().rfind(|token| token.kind != Kind::Newline).map_or(0, |token| token.span.end);
    tokens.push(Token { kind: Kind::End, text: "", span: Span { start: end, end }, line });
    Ok(tokens)
}

const NOT_TEXT: &str = "this is not UTF-8 text; save the file as UTF-8";

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |at: usize| match bytes[at] {
        b'-' | b'+' => matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'),
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

fn quoted_length(text: &str) -> std::result::Result<usize, String> {
    let quote = char::from(text.as_bytes()[0]);
    let mut escaped = false;
    for (at, c) in text.char_indices().skip(1).take_while(|&(_, c)| c != '\n') {
        match c {
            char::REPLACEMENT_CHARACTER => return Err(NOT_TEXT.into()),
            _ if c == quote && !escaped => return Ok(at + 1),
            _ => escaped = c == '\\' && !escaped && quote != '`',
        }
    }
    Err("this quote is not closed on its line".into())
}

/// A position in the tokens. It never moves past the last one, which is [`Kind::End`].
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token<'a>]) -> Self {
        Self { tokens, at: 0 }
    }

    pub fn peek(&self) -> Token<'a> {
        self.tokens[self.at]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    /// From `first` to the last token taken.
    pub fn since(&self, first: Token) -> Span {
        first.span.to(self.tokens[self.at - 1].span)
    }

    pub fn eat(&mut self, punctuation: char) -> bool {
        let found = self.peek().is(punctuation);
        self.at += usize::from(found);
        found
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
            self.at += 1;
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
    pub fn skip_item(&mut self) -> Result<()> {
        let mut open: Vec<(Token, char)> = Vec::new();
        while !self.at_line_end() || !open.is_empty() {
            let token = self.advance();
            match (token.kind, open.last()) {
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
