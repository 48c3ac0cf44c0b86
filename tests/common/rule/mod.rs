//! The one rule, slowly and obviously: an operation gives an exact fraction, and that is fitted once.
//!
//! Of apvm this uses the four operations on big integers and fractions, and the parameters of types. It decodes,
//! rounds and encodes by itself. An exact result is bracketed once, and each rounding mode only picks a side.

mod float;
pub mod number;
pub mod real;
pub mod rounding;

use super::value::Value;
use apvm::num::{Flags, NumberError, NumberType, Rounding};
use number::Number;
use real::{Exact, Real};
use rounding::{Bracket, Candidate, Rounder};

/// A result and the flags that it raises, or why the program panics.
pub type Outcome = Result<(Value, Flags), NumberError>;

/// A value, and what it stands for.
#[derive(Clone)]
pub struct Operand {
    pub ty: NumberType,
    pub value: Value,
    pub real: Real,
}

/// What the instruction may give in `result`, whose rounding mode is ignored. Only `rem` into an integer needs its
/// `rounder` this early, for the quotient.
pub fn bracket(mnemonic: &str, result: &Number, operands: &[&Operand], rounder: Rounder) -> Bracket {
    let types = || operands.iter().map(|operand| operand.ty).chain([result.ty]);
    let involves_floats = types().any(|ty| matches!(ty, NumberType::Float(_) | NumberType::BigFloat));
    let raises_flags = types().any(|ty| matches!(ty, NumberType::Float(_) | NumberType::Fixed(_)));
    let (a, b) = (&operands[0].real, &operands[operands.len() - 1].real);
    let only = |outcome| Bracket::only(Candidate::from(outcome));
    let exact = match mnemonic {
        "div" | "rem" | "remainder" | "mod" if b.is_zero() && !involves_floats => {
            return only(Err(NumberError::DivisionByZero));
        }
        "sqrt" if a.negative && !involves_floats => return only(Err(NumberError::NegativeRoot)),
        "convert" if operands[0].ty == result.ty && result.ty != NumberType::BigFloat => {
            return only(Ok((operands[0].value.clone(), Flags::NONE)));
        }
        "neg" | "abs" | "copysign" => {
            let negative = if mnemonic == "neg" { !a.negative } else { mnemonic == "copysign" && b.negative };
            if let Some(nan) = result.nan_with_sign(operands[0], negative) {
                return only(Ok((nan, Flags::NONE)));
            }
            Exact::passing(a.with_sign(negative))
        }
        "nextup" | "nextdown" => return result.neighbour(a, mnemonic == "nextdown"),
        "rem" if matches!(result.ty, NumberType::Int(_) | NumberType::BigInt(_)) => a.remainder(b, rounder),
        "shr" => a.scaled(-b.count()).rounded(result.last_place(a), Rounding::Down),
        "fma" => a.fused(&operands[1].real, b),
        _ => in_any_type(mnemonic, a, b),
    };
    let bracket = result.bracket(exact);
    if raises_flags { bracket } else { bracket.keeping(Flags::NONE) }
}

/// The operations whose exact result does not depend on any type.
fn in_any_type(mnemonic: &str, a: &Real, b: &Real) -> Exact {
    match mnemonic {
        "convert" => Exact::passing(a.clone()),
        "add" => a.sum(b),
        "sub" => a.sum(&b.with_sign(!b.negative)),
        "mul" => a.product(b),
        "div" => a.quotient(b),
        "sqrt" => a.root(),
        "rem" => a.remainder(b, Rounding::TowardZero.into()),
        "remainder" => a.remainder(b, Rounding::NearestEven.into()),
        "mod" => a.modulo(b),
        "scalb" | "shl" => Exact::passing(a.scaled(b.count())),
        "floor" => a.rounded(0, Rounding::Down),
        "ceil" => a.rounded(0, Rounding::Up),
        "trunc" => a.rounded(0, Rounding::TowardZero),
        "round" => a.rounded(0, Rounding::NearestAway),
        "roundeven" => a.rounded(0, Rounding::NearestEven),
        "min" | "max" | "minnum" | "maxnum" => a.extreme(b, mnemonic.starts_with("max"), mnemonic.ends_with("num")),
        _ => panic!("the model has no `{mnemonic}`"),
    }
}

/// What a comparison gives: a bool, or for `cmp` an `i64`.
pub fn compare(mnemonic: &str, a: &Real, b: &Real) -> Value {
    let order = a.compare(b);
    Value::Bool(match (mnemonic, order) {
        ("cmp", _) => return Value::Int((order.unwrap_or(b.is_nan().cmp(&a.is_nan())) as i64).into()),
        (_, None) => mnemonic == "ne",
        ("eq", Some(order)) => order.is_eq(),
        ("ne", Some(order)) => order.is_ne(),
        ("lt", Some(order)) => order.is_lt(),
        ("le", Some(order)) => order.is_le(),
        ("gt", Some(order)) => order.is_gt(),
        ("ge", Some(order)) => order.is_ge(),
        _ => panic!("`{mnemonic}` is no comparison"),
    })
}
