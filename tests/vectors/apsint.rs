//! The family `apsint`: integers whose type has a sign, in `cmp T a U b` and `ext_or_trunc T a U`.

use crate::common::probe::{Case, Snippet};
use crate::common::value::Type;
use crate::file::Line;
use crate::token::{integer, integer_type, values};

pub fn answer(line: &Line) -> Option<String> {
    let operand = |at: usize| integer(integer_type(line.arguments[at]), line.arguments[at + 1]);
    Some(match line.operation {
        "cmp" => (operand(0).cmp(&operand(2)) as i8).to_string(),
        "ext_or_trunc" => format!("{:#x}", operand(0).ext_or_trunc(integer_type(line.arguments[2]).width()).unwrap()),
        _ => return None,
    })
}

pub fn translate(line: &Line) -> Option<(Snippet, Case)> {
    let ty = |at: usize| Type::Int(integer_type(line.arguments[at]));
    let snippet = match line.operation {
        "cmp" => Snippet::instruction("cmp", &[Type::I64], &[ty(0), ty(2)]),
        "ext_or_trunc" => Snippet::instruction("convert", &[ty(2)], &[ty(0)]),
        _ => return None,
    };
    let operands: Vec<_> = line.arguments.iter().copied().skip(1).step_by(2).collect();
    let expected = Ok(values(&snippet.results, &line.results));
    let case = Case { operands: values(&snippet.operands, &operands), expected };
    Some((snippet, case))
}
