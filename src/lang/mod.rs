//! The compiler for `.ap` programs.

mod limits;
mod source;
mod syntax;
