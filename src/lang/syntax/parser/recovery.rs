//! What the parser says when it is stuck, and where it picks up again. It would rather miss an error than invent one.

use super::{Failed, Parsed, Parser};
use crate::lang::source::Span;
use crate::lang::syntax::error::SyntaxError;
use crate::lang::syntax::token::{Kind, Token};

/// The state at the start of a statement, a field or a line of a group.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub token: Token,
    open_braces: i32,
    open_brackets: i32,
    expressions: usize,
}

impl Parser<'_> {
    pub(super) fn report(&mut self, error: SyntaxError) {
        self.lexer.report(error);
    }

    pub(super) fn refuse(&mut self, span: Span, message: &str) {
        self.report(SyntaxError::new(span, message));
    }

    pub(super) fn fail<T>(&mut self, error: SyntaxError) -> Parsed<T> {
        self.report(error);
        Err(Failed)
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str) -> SyntaxError {
        let Token { kind, span } = self.token;
        let text = self.lexer.text(span);
        let message = match kind {
            _ if self.token.is_line_end() => format!("expected {wanted} before the end of the line"),
            Kind::End => format!("expected {wanted} before the end of the file"),
            Kind::String | Kind::Rune => format!("expected {wanted}, found {}", kind.description()),
            _ if kind.is_keyword() => format!("expected {wanted}, found the keyword `{text}`"),
            _ => format!("expected {wanted}, found `{text}`"),
        };
        SyntaxError::new(span, message)
    }

    pub(super) fn open_brace(&mut self) -> Parsed<Span> {
        if self.at(Kind::OpenBrace) { Ok(self.advance()) } else { self.missing_brace() }
    }

    #[cold]
    pub(super) fn missing_brace<T>(&mut self) -> Parsed<T> {
        let error = self.expected("`{`");
        let is_below = self.is_before_stranded_brace();
        self.fail(if is_below { error.help("move the `{` up to the end of this line") } else { error })
    }

    pub(super) fn is_before_stranded_brace(&mut self) -> bool {
        self.token.is_line_end() && self.lexer.peek() == Kind::OpenBrace
    }

    /// An earlier error in the declaration may well be why a bracket seems to be left open.
    pub(super) fn close(&mut self, closer: Kind) -> Parsed<()> {
        if self.at(Kind::End) && self.declaration_has_errors() {
            return Err(Failed);
        }
        self.expect(closer).map(drop)
    }

    pub(super) fn declaration_has_errors(&self) -> bool {
        self.lexer.errors.count() > self.errors_before_declaration
    }

    #[cold]
    pub(super) fn missing_comma(&mut self, closer: Kind) -> Parsed<()> {
        let error = self.expected(&format!("`,` or {}", closer.description()));
        if !self.token.is_line_end() {
            return self.fail(error);
        }
        if self.lexer.peek() != closer {
            return self.fail(error.help("if the list goes on, end this line with a comma"));
        }
        self.report(error.help("end this line with a comma, even though it is the last of the list"));
        self.advance();
        Ok(())
    }

    /// `first` is the first token of what should have ended.
    #[cold]
    pub(super) fn missing_line_end(&mut self, first: Token) {
        let help = match first.kind {
            Kind::If | Kind::For | Kind::Switch if !self.at(Kind::Else) => {
                Some("a composite literal before a block's `{` goes in parentheses")
            }
            Kind::Func if self.open_braces > 0 => {
                Some("a method is declared at the top level; is a `}` missing above?")
            }
            _ => self.foreign_word(first),
        };
        let error = self.expected("the end of the line");
        self.report(SyntaxError { help: help.map(str::to_owned), ..error });
    }

    /// Advice on a line that opens with a keyword of another language.
    pub(super) fn foreign_word(&self, first: Token) -> Option<&'static str> {
        Some(match self.lexer.text(first.span) {
            "while" | "do" | "loop" => "every loop is a `for`: write `for condition { ... }`",
            "foreach" => "write `for index, element := range list { ... }`",
            "elif" | "elsif" | "elseif" => "write `} else if condition {`",
            "let" | "auto" | "int" | "float" | "double" => "declare a variable as `name := value` or `var name type`",
            "def" | "fn" | "function" | "void" => "a function is declared with `func`",
            "class" | "struct" => "write `type Name struct { ... }`",
            _ => return None,
        })
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        let Self { token, open_braces, open_brackets, .. } = *self;
        Checkpoint { token, open_braces, open_brackets, expressions: self.expressions.len() }
    }

    /// Skips to the next item of a list, or to its `closer`. Fails if the list seems to have ended without one.
    #[cold]
    pub(super) fn skip_line(&mut self, start: Checkpoint, closer: Kind) -> Parsed<()> {
        self.expressions.truncate(start.expressions);
        self.type_guard = None;
        let mut indentation = None;
        loop {
            let is_level = self.open_braces == start.open_braces;
            let is_balanced = self.open_brackets <= start.open_brackets;
            match self.token.kind {
                _ if self.lexer.errors.is_closed() => return Err(Failed),
                Kind::End => return Err(Failed),
                Kind::Func if self.lexer.is_in_first_column(self.token) => return Err(Failed),
                Kind::CloseBrace if is_level && closer != Kind::CloseBrace => return Err(Failed),
                Kind::CloseBrace if is_level => break,
                Kind::CloseParen if is_level && is_balanced && closer == Kind::CloseParen => break,
                Kind::Semicolon if is_level && self.token.is_line_end() => {
                    self.advance();
                    // Brackets may be what is wrong, so the layout has a say in where the item ends.
                    let indentation = *indentation.get_or_insert_with(|| self.lexer.indentation(start.token));
                    let goes_on = matches!(self.token.kind, Kind::OpenBrace | Kind::CloseParen | Kind::Else);
                    if !goes_on && (is_balanced || self.lexer.indentation(self.token) <= indentation) {
                        break;
                    }
                }
                _ => _ = self.advance(),
            }
        }
        self.open_brackets = start.open_brackets;
        Ok(())
    }

    /// Skips to the next keyword in the first column that surely opens a top-level declaration.
    #[cold]
    pub(super) fn skip_declaration(&mut self) {
        self.expressions.clear();
        self.statements.clear();
        self.type_guard = None;
        while !self.at(Kind::End) && !self.lexer.errors.is_closed() {
            let declares = match self.token.kind {
                Kind::Func => true,
                Kind::Const | Kind::Var | Kind::Type | Kind::Import => self.open_braces <= 0,
                _ => false,
            };
            if declares && self.lexer.is_in_first_column(self.token) {
                break;
            }
            self.advance();
        }
        (self.open_braces, self.open_brackets) = (0, 0);
    }
}
