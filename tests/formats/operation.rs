//! The instructions under test, and the types that each accepts.

use crate::common::probe::Snippet;
use crate::common::value::Type;
use apvm::num::{NumberError, NumberType};

pub const COMPARISONS: [&str; 7] = ["eq", "ne", "lt", "le", "gt", "ge", "cmp"];

/// Each with its number of operands, which may have any types.
pub const MIXING: [(&str, usize); 17] = [
    ("add", 2),
    ("sub", 2),
    ("mul", 2),
    ("div", 2),
    ("rem", 2),
    ("remainder", 2),
    ("mod", 2),
    ("fma", 3),
    ("convert", 1),
    ("sqrt", 1),
    ("neg", 1),
    ("abs", 1),
    ("floor", 1),
    ("ceil", 1),
    ("trunc", 1),
    ("round", 1),
    ("roundeven", 1),
];

/// Each with its number of operands, which have the result's type.
pub const WITHIN_ONE_TYPE: [(&str, usize); 7] =
    [("min", 2), ("max", 2), ("minnum", 2), ("maxnum", 2), ("copysign", 2), ("nextup", 1), ("nextdown", 1)];

#[derive(Clone)]
pub struct Operation {
    pub mnemonic: &'static str,
    /// A comparison ignores this.
    pub result: NumberType,
    pub operands: Vec<NumberType>,
}

impl Operation {
    pub fn is_comparison(&self) -> bool {
        COMPARISONS.contains(&self.mnemonic)
    }

    pub fn snippet(&self) -> Snippet {
        let result = match self.mnemonic {
            "cmp" => Type::I64,
            _ if self.is_comparison() => Type::Bool,
            _ => self.result.into(),
        };
        let operands: Vec<_> = self.operands.iter().map(|&ty| ty.into()).collect();
        Snippet::instruction(self.mnemonic, &[result], &operands)
    }

    /// Whether it takes a draw if its result is `Stochastic`, as the bytecode reference lists.
    pub fn may_draw(&self) -> bool {
        match self.mnemonic {
            "add" | "sub" | "mul" | "div" | "rem" | "remainder" | "mod" | "fma" | "sqrt" | "scalb" => true,
            _ => !self.is_comparison() && self.operands[0] != self.result,
        }
    }

    pub fn panic_message(&self, error: &NumberError) -> String {
        match error {
            NumberError::Overflow => {
                format!("overflow: the result of `{}` does not fit {}", self.mnemonic, self.result)
            }
            NumberError::DivisionByZero if matches!(self.result, NumberType::Int(_)) => "integer divide by zero".into(),
            other => other.to_string(),
        }
    }
}
