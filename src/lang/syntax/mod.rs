//! From text to a syntax tree. A file gives a whole tree or errors, never both, and no tree is deeper than
//! [`NESTING`](crate::lang::limits::NESTING).

pub mod ast;
mod error;
mod lexer;
mod listing;
mod literal;
mod parser;
#[cfg(test)]
mod tests;
mod token;

pub use error::SyntaxError;
pub use listing::{list_tokens, list_tree};
pub use parser::{Bodies, parse, parse_body, parse_expression};
