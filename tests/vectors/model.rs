//! The model of the one rule is the judge of other tests, so the vectors judge it in turn.

use crate::common::probe::{Case, Snippet};
use crate::common::rule::{self, number::Number};
use crate::common::value::Type;
use crate::file::Line;
use apvm::num::NumberType;

/// Comparisons and text are not fitted, and these scalings are by more than a plain fraction can afford.
const LEFT_OUT: [&str; 7] = ["lt", "cmp", "parse", "format", "scalb", "shl", "shr"];

/// Returns whether the line is an operation on floats or fixed point that the model has.
pub fn check(line: &Line, (snippet, case): (Snippet, Case)) -> bool {
    let mnemonic = snippet.code.split([' ', '.']).next().unwrap();
    let is_fractional = |ty: &Type| matches!(ty, Type::Number(NumberType::Float(_) | NumberType::Fixed(_)));
    if LEFT_OUT.contains(&mnemonic) || !snippet.operands.iter().chain(&snippet.results).any(is_fractional) {
        return false;
    }
    let number = |ty| match ty {
        Type::Number(number) => Number::new(number),
        int => Number::new(NumberType::Int(int.int())),
    };
    let operands = snippet.operands.iter().zip(case.operands).map(|(&ty, value)| number(ty).operand(value));
    let (operands, result) = (Vec::from_iter(operands), number(snippet.results[0]));
    let rounder = result.rounding().into();
    let outcome = rule::bracket(mnemonic, &result, &Vec::from_iter(&operands), rounder).pick(rounder).clone();
    assert_eq!(outcome.unwrap().0, case.expected.unwrap()[0], "wrong answer from the model to `{line}`");
    true
}
