//! A slow and obvious statement of what each instruction gives, written from `docs/bytecode.md`.

pub mod exact;
pub mod float;
pub mod integer;

use crate::common::value::{Type, Value};
use crate::instruction::{BRANCHES, CONDITIONS, Instruction};
use apvm::num::IntType;
use exact::Exact;
use std::cmp::Ordering;

/// The results, or the message of a panic.
pub type Outcome<T = Vec<Value>> = Result<T, String>;

pub fn evaluate(instruction: &Instruction, operands: &[Value]) -> Outcome {
    let (mnemonic, result) = (instruction.mnemonic, instruction.results[0]);
    let condition = if BRANCHES.contains(&mnemonic) { &mnemonic[1..] } else { mnemonic };
    let value = match (mnemonic, operands) {
        ("mov", [value]) => value.clone(),
        ("select", [Value::Bool(condition), yes, no]) => if *condition { yes } else { no }.clone(),
        ("cmp", [a, b]) => Value::Int((order(a, b).expect("the order is total") as i64).into()),
        (_, [a, b]) if CONDITIONS.contains(&condition) => Value::Bool(holds(condition, order(a, b))),
        ("not", [Value::Bool(a)]) => Value::Bool(!a),
        (_, [Value::Bool(a), Value::Bool(b)]) => Value::Bool(logic(mnemonic, *a, *b)),
        ("convert", [Value::Bool(a)]) => fit(mnemonic, &Exact::new(*a), result.int())?,
        _ if instruction.types().any(|ty| matches!(ty, Type::F32 | Type::F64)) => {
            float::evaluate(mnemonic, result, operands)?
        }
        _ => return integer::evaluate(mnemonic, result, operands),
    };
    Ok(vec![value])
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => Some(a.cmp(b)),
        (Value::Int(a), Value::Int(b)) => Some(Exact::of(a).cmp(&Exact::of(b))),
        _ => float::number(a).partial_cmp(&float::number(b)),
    }
}

fn holds(condition: &str, order: Option<Ordering>) -> bool {
    match (condition, order) {
        (_, None) => condition == "ne",
        (_, Some(Ordering::Less)) => matches!(condition, "ne" | "lt" | "le"),
        (_, Some(Ordering::Equal)) => matches!(condition, "eq" | "le" | "ge"),
        (_, Some(Ordering::Greater)) => matches!(condition, "ne" | "gt" | "ge"),
    }
}

fn logic(mnemonic: &str, a: bool, b: bool) -> bool {
    match mnemonic {
        "and" => a && b,
        "or" => a || b,
        "xor" => a != b,
        "andnot" => a && !b,
        _ => panic!("the model has no `{mnemonic}`"),
    }
}

fn fit(mnemonic: &str, exact: &Exact, ty: IntType) -> Outcome<Value> {
    exact.fit(ty).map(Value::Int).ok_or_else(|| overflow(mnemonic, ty))
}

fn overflow(mnemonic: &str, ty: IntType) -> String {
    format!("overflow: the result of `{mnemonic}` does not fit {ty}")
}
