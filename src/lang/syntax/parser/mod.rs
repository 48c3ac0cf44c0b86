//! A recursive-descent parser. It looks at most one token ahead and never goes back, so its time is linear.
//!
//! A mistake that leaves the structure plain is reported, and parsing goes on. Any other fails up to the nearest
//! statement, field or declaration, and [`recovery`] finds the next one.

mod declarations;
mod expressions;
mod headings;
mod recovery;
mod statements;
mod types;

use bumpalo::Bump;

use super::ast::{Body, Expr, ExprKind, File, Name, Statement};
use super::error::SyntaxError;
use super::lexer::Lexer;
use super::token::{Kind, Token};
use crate::lang::limits;
use crate::lang::source::{Source, Span};

/// What to do with the bodies of top-level functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bodies {
    Parse,
    /// Goes by layout: a body is on one line, or ends at the first `}` in the first column.
    Skip,
}

pub fn parse<'a>(arena: &'a Bump, source: Source<'a>, bodies: Bodies) -> Result<File<'a>, Vec<SyntaxError>> {
    Parser::run(arena, Lexer::new(source), |parser| Ok(parser.file(bodies)))
}

/// Parses a body that [`Bodies::Skip`] left.
pub fn parse_body<'a>(arena: &'a Bump, source: Source<'a>, span: Span) -> Result<Body<'a>, Vec<SyntaxError>> {
    let mut lexer = Lexer::new(source);
    lexer.seek(span.start);
    Parser::run(arena, lexer, Parser::body)
}

/// The expression or the type that is the whole of the text, if it is one.
pub fn parse_expression<'a>(arena: &'a Bump, source: Source<'a>) -> Option<&'a Expr<'a>> {
    let parsed = Parser::run(arena, Lexer::new(source), |parser| {
        let expression = parser.expression()?;
        parser.eat(Kind::Semicolon);
        parser.expect(Kind::End).map(|_| expression)
    });
    Some(arena.alloc(parsed.ok()?))
}

/// An error has been reported.
struct Failed;

type Parsed<T> = Result<T, Failed>;

/// Between a keyword and its block, and outside all brackets, a `{` after a name opens the block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Plain,
    Heading,
    SwitchHeading,
}

struct Parser<'a> {
    arena: &'a Bump,
    lexer: Lexer<'a>,
    token: Token,
    previous_end: u32,
    /// Those opened less those closed. Parentheses count as brackets.
    open_braces: i32,
    open_brackets: i32,
    context: Context,
    /// The level of the node being parsed, and of the lowest node under it so far.
    level: u32,
    lowest_level: u32,
    /// A `.(type)` that its switch has yet to claim.
    type_guard: Option<Span>,
    has_defer: bool,
    has_labels: bool,
    errors_before_declaration: usize,
    /// The commonest lists grow on these stacks, so that the arena holds no spare room.
    expressions: Vec<Expr<'a>>,
    statements: Vec<Statement<'a>>,
}

impl<'a> Parser<'a> {
    fn run<T>(
        arena: &'a Bump,
        mut lexer: Lexer<'a>,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Result<T, Vec<SyntaxError>> {
        let token = lexer.next();
        let mut parser = Self {
            arena,
            lexer,
            token,
            previous_end: token.span.start,
            open_braces: 0,
            open_brackets: 0,
            context: Context::Plain,
            level: 0,
            lowest_level: 0,
            type_guard: None,
            has_defer: false,
            has_labels: false,
            errors_before_declaration: 0,
            expressions: Vec::new(),
            statements: Vec::new(),
        };
        let tree = rule(&mut parser);
        parser.lexer.errors.finish()?;
        Ok(tree.unwrap_or_else(|Failed| unreachable!("a rule failed without an error")))
    }

    /// Returns the span of the token that it leaves.
    fn advance(&mut self) -> Span {
        let Token { kind, span } = self.token;
        self.open_braces += i32::from(kind == Kind::OpenBrace) - i32::from(kind == Kind::CloseBrace);
        self.open_brackets += i32::from(matches!(kind, Kind::OpenParen | Kind::OpenBracket))
            - i32::from(matches!(kind, Kind::CloseParen | Kind::CloseBracket));
        self.previous_end = span.end;
        self.token = self.lexer.next();
        span
    }

    fn at(&self, kind: Kind) -> bool {
        self.token.kind == kind
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let is_there = self.at(kind);
        if is_there {
            self.advance();
        }
        is_there
    }

    fn expect(&mut self, kind: Kind) -> Parsed<Span> {
        if self.at(kind) { Ok(self.advance()) } else { self.fail(self.expected(kind.description())) }
    }

    fn name(&mut self) -> Parsed<Name<'a>> {
        let span = self.expect(Kind::Name)?;
        Ok(Name { text: self.lexer.text(span), span })
    }

    fn optional_name(&mut self) -> Option<Name<'a>> {
        if self.at(Kind::Name) { self.name().ok() } else { None }
    }

    /// From `first` to the last token taken.
    fn since(&self, first: Span) -> Span {
        Span { start: first.start, end: self.previous_end }
    }

    fn node(&self, first: Span, kind: ExprKind<'a>) -> Expr<'a> {
        Expr { kind, span: self.since(first) }
    }

    fn keep<T>(&self, value: T) -> &'a T {
        self.arena.alloc(value)
    }

    fn list<T>(&self) -> bumpalo::collections::Vec<'a, T> {
        bumpalo::collections::Vec::new_in(self.arena)
    }

    fn within<T>(&mut self, context: Context, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.context, context);
        let result = rule(self);
        self.context = outer;
        result
    }

    /// Parses a child of the current node. All recursion passes through here.
    fn child<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer_lowest = std::mem::replace(&mut self.lowest_level, self.level);
        self.level += 1;
        let result = self.deepen().and_then(|()| rule(self));
        self.level -= 1;
        self.lowest_level = self.lowest_level.max(outer_lowest);
        result
    }

    /// Notes that all of the current node so far moves a level down, as `a + b` does when `+ c` follows.
    fn deepen(&mut self) -> Parsed<()> {
        self.lowest_level += 1;
        if self.lowest_level > limits::NESTING { self.too_deep() } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&mut self) -> Parsed<()> {
        let message = format!("this is nested more than {} levels deep", limits::NESTING);
        let help = "each link of a chain such as `a + b + c` or `else if` is a level; split it up";
        self.report(SyntaxError::new(self.token.span, message).help(help));
        self.lexer.errors.close();
        Err(Failed)
    }

    /// Items with commas between them, and perhaps after the last, through to `closer`.
    fn commas(&mut self, closer: Kind, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.within(Context::Plain, |parser| {
            while !parser.eat(closer) {
                item(parser)?;
                if !parser.eat(Kind::Comma) && !parser.at(closer) {
                    parser.missing_comma(closer)?;
                }
            }
            Ok(())
        })
    }

    /// Items with semicolons between them, and perhaps after the last, through to `closer`.
    fn lines(&mut self, closer: Kind, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        while !self.at(closer) && !self.at(Kind::End) {
            self.line(closer, &mut item)?;
        }
        self.close(closer)
    }

    /// One item and its semicolon. Fails only if the list that it is in cannot go on.
    fn line(&mut self, closer: Kind, item: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let start = self.checkpoint();
        match item(self) {
            Ok(()) if self.eat(Kind::Semicolon) || self.at(closer) => return Ok(()),
            Ok(()) => self.missing_line_end(start.token),
            Err(Failed) => {}
        }
        self.skip_line(start, closer)
    }
}

/// Moves the top of `stack`, from `base` up, to the arena.
fn pop_list<'a, T: Copy>(arena: &'a Bump, stack: &mut Vec<T>, base: usize) -> &'a [T] {
    let list = arena.alloc_slice_copy(&stack[base..]);
    stack.truncate(base);
    list
}
