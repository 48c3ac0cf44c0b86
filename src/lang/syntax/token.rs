//! Tokens, and how each is spelled.

use super::ast::{BinaryOp, UnaryOp};
use crate::lang::source::Span;

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
}

impl Token {
    /// Whether this is the semicolon that the end of a line stands for.
    pub fn is_line_end(self) -> bool {
        self.kind == Kind::Semicolon && self.span.start == self.span.end
    }
}

macro_rules! kinds {
    (keywords { $($keyword:ident $word:literal)* } marks { $($mark:ident $symbol:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            Name,
            Number,
            Rune,
            String,
            /// Some are unary operators too.
            Operator(BinaryOp),
            /// `+=` and its like.
            Update(BinaryOp),
            /// Text that is no token, and has been reported.
            Invalid,
            End,
            $($keyword,)*
            $($mark,)*
        }

        impl Kind {
            pub fn of_word(word: &str) -> Self {
                match word {
                    $($word => Self::$keyword,)*
                    _ => Self::Name,
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }

            /// How a message asks for one.
            pub fn description(self) -> &'static str {
                match self {
                    Self::Name => "a name",
                    Self::Number => "a number",
                    Self::Rune => "a rune",
                    Self::String => "a string",
                    Self::Operator(_) | Self::Update(_) => "an operator",
                    Self::Invalid => "an invalid token",
                    Self::End => "the end of the file",
                    $(Self::$keyword => concat!("`", $word, "`"),)*
                    $(Self::$mark => concat!("`", $symbol, "`"),)*
                }
            }
        }
    };
}

kinds! {
    keywords {
        Break "break" Case "case" Chan "chan" Const "const" Continue "continue" Default "default" Defer "defer"
        Else "else" Fallthrough "fallthrough" For "for" Func "func" Go "go" Goto "goto" If "if" Import "import"
        Interface "interface" Map "map" Package "package" Range "range" Return "return" Select "select"
        Struct "struct" Switch "switch" Type "type" Var "var"
    }
    marks {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        Comma "," Semicolon ";" Colon ":" Dot "." Ellipsis "..." Assign "=" Define ":="
        Increment "++" Decrement "--" Arrow "<-" Not "!" Tilde "~"
    }
}

impl Kind {
    pub const STAR: Self = Self::Operator(BinaryOp::Mul);

    /// Whether the end of a line after this token stands for a semicolon.
    pub fn can_end_statement(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | Rune | String | Invalid | Increment | Decrement)
            || matches!(self, Break | Continue | Fallthrough | Return | CloseParen | CloseBracket | CloseBrace)
    }

    pub fn starts_type(self) -> bool {
        use Kind::*;
        matches!(self, Name | Self::STAR | OpenBracket | OpenParen | Func | Map | Struct | Interface | Chan | Arrow)
    }

    pub fn as_unary(self) -> Option<UnaryOp> {
        Some(match self {
            Self::Operator(BinaryOp::Add) => UnaryOp::Plus,
            Self::Operator(BinaryOp::Sub) => UnaryOp::Minus,
            Self::Operator(BinaryOp::Xor) => UnaryOp::Complement,
            Self::Operator(BinaryOp::And) => UnaryOp::Address,
            Self::STAR => UnaryOp::Star,
            Self::Not => UnaryOp::Not,
            Self::Arrow => UnaryOp::Receive,
            Self::Tilde => UnaryOp::Tilde,
            _ => return None,
        })
    }
}

impl UnaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Not => "!",
            Self::Complement => "^",
            Self::Address => "&",
            Self::Star => "*",
            Self::Receive => "<-",
            Self::Tilde => "~",
        }
    }
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::Rem => "%",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::AndNot => "&^",
            Self::Shl => "<<",
            Self::Shr => ">>",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::LogicalAnd => "&&",
            Self::LogicalOr => "||",
        }
    }

    /// From 1, which binds least.
    pub(super) fn precedence(self) -> u8 {
        match self {
            Self::LogicalOr => 1,
            Self::LogicalAnd => 2,
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge => 3,
            Self::Add | Self::Sub | Self::Or | Self::Xor => 4,
            Self::Mul | Self::Div | Self::Rem | Self::And | Self::AndNot | Self::Shl | Self::Shr => 5,
        }
    }
}
