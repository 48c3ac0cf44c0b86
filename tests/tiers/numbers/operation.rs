//! Every instruction that takes floats, fixed point or big numbers, with the types that it accepts.

use super::types;
use crate::common::value::int_type;
use crate::instruction::{self, BRANCHES, CONDITIONS, LOGIC};
use apvm::num::{IntType, NumberType};

pub const I64: NumberType = NumberType::Int(IntType::I64);

/// What an operand means, which says which of its values are interesting, and which panic or take long.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Divisor,
    Radicand,
    /// A number of places to shift by.
    Places,
    /// Between these two, or as near as its type comes.
    Within(i32, i32),
}

#[derive(Clone)]
pub struct Operation {
    pub mnemonic: &'static str,
    pub result: Option<NumberType>,
    /// Whether it gives a bool, after any number.
    pub gives_bool: bool,
    pub operands: Vec<(NumberType, Role)>,
}

impl Operation {
    /// A branch gives whether it was taken, by way of labels that start with `label`.
    pub fn code(&self, results: &[String], operands: &[String], label: &str) -> String {
        if BRANCHES.contains(&self.mnemonic) {
            return instruction::branch_into(&results[0], self.mnemonic, &operands.join(" "), label);
        }
        format!("{} {} {}", self.mnemonic, results.join(" "), operands.join(" "))
    }

    pub fn result_types(&self) -> Vec<String> {
        self.result.iter().map(NumberType::to_string).chain(self.gives_bool.then(|| "bool".into())).collect()
    }
}

/// Each instruction on `lead`. Wherever another type may stand, `other` supplies it, and is told if it must be an
/// integer. Those with the most inline code come several times.
pub fn on_numbers(lead: NumberType, mut other: impl FnMut(bool) -> NumberType) -> Vec<Operation> {
    use Role::*;
    use Slot::*;
    let mut list = Vec::new();
    let mut add = |mnemonics: &[&'static str], result: Option<Slot>, operands: &[(Slot, Role)]| {
        for &mnemonic in mnemonics {
            let mut choose = |slot| match slot {
                Lead => lead,
                Any => other(false),
                Integer => other(true),
                Exactly(ty) => ty,
            };
            let gives_bool = result.is_none() || mnemonic.ends_with(".ov") || mnemonic == "invmod";
            let operands = operands.iter().map(|&(slot, role)| (choose(slot), role)).collect();
            list.push(Operation { mnemonic, result: result.map(choose), gives_bool, operands });
        }
    };
    let (own, any, integer, to_own) = ((Lead, Plain), (Any, Plain), (Integer, Plain), Some(Lead));
    let (divisor, places, to_i64) = ((Any, Divisor), (Integer, Places), Some(Exactly(I64)));

    for _ in 0..4 {
        add(&["add", "sub", "mul"], to_own, &[any, any]);
        add(&["div"], to_own, &[any, divisor]);
        add(&["fma"], to_own, &[any, any, any]);
        add(&["sqrt"], to_own, &[(Any, Radicand)]);
        add(&["convert"], to_own, &[any]);
        add(&["convert"], Some(Any), &[own]);
    }
    add(&["mov"], to_own, &[own]);
    add(&["rem", "remainder", "mod"], to_own, &[any, divisor]);
    add(&["neg", "abs", "floor", "ceil", "trunc", "round", "roundeven"], to_own, &[any]);
    add(&["scalb"], to_own, &[any, places]);
    add(&["pow"], to_own, &[any, (Integer, Within(-3, 5))]);
    add(&["min", "max", "minnum", "maxnum", "copysign"], to_own, &[own, own]);
    add(&CONDITIONS, None, &[own, any]);
    add(&BRANCHES, None, &[any, own]);
    add(&["cmp"], to_i64, &[own, any]);
    add(&["isnan", "isinf", "signbit"], None, &[own]);
    add(&["log2"], to_i64, &[(Lead, Divisor)]);
    if lead != NumberType::Rat {
        add(&["nextup", "nextdown"], to_own, &[own]);
        add(&["exp", "log", "sin", "cos", "tan", "atan", "tanh"], to_own, &[(Exactly(I64), Within(0, 9))]);
        add(&["pi"], to_own, &[]);
    }
    if let Some(width) = types::width(lead) {
        let encoding = Exactly(NumberType::Int(int_type(width, width % 2 == 0)));
        add(&["bitcast"], to_own, &[(encoding, Plain)]);
        add(&["bitcast"], Some(encoding), &[own]);
    }
    if matches!(lead, NumberType::Int(_) | NumberType::Fixed(_)) {
        add(&["add.ov", "sub.ov", "mul.ov"], to_own, &[any, any]);
        add(&["div.ov", "rem.ov", "remainder.ov", "mod.ov"], to_own, &[any, divisor]);
        add(&["scalb.ov"], to_own, &[any, places]);
        add(&["shl.ov"], to_own, &[own, places]);
        add(&["copysign.ov"], to_own, &[own, own]);
    }
    if matches!(lead, NumberType::Int(_) | NumberType::Fixed(_) | NumberType::BigInt(_)) {
        add(&["shl", "shr", "shl", "shr"], to_own, &[own, places]);
    }
    if matches!(lead, NumberType::Int(_) | NumberType::BigInt(_)) {
        add(&LOGIC, to_own, &[own, own]);
        add(&["not"], to_own, &[own]);
        add(&["ctz", "popcnt", "bitlen"], to_i64, &[own]);
        add(&["isprime"], None, &[own]);
        add(&["gcd"], to_own, &[integer, integer]);
        add(&["invmod"], to_own, &[integer, (Integer, Divisor)]);
        add(&["mulmod"], to_own, &[integer, integer, (Integer, Divisor)]);
        add(&["powmod"], to_own, &[integer, (Integer, Within(-2, 99)), (Integer, Divisor)]);
    }
    if lead == NumberType::Rat {
        add(&["numer", "denom"], Some(Exactly(NumberType::BigInt(IntType::I64.rounding()))), &[own]);
    }
    if lead == NumberType::BigFloat {
        add(&["precision"; 4], to_own, &[(Exactly(I64), Within(1, 200)), (Exactly(I64), Within(0, 10))]);
        add(&["convert.as", "neg.as"], to_own, &[own, any]);
        add(&["add.as", "mul.as"], to_own, &[own, any, any]);
        add(&["prec", "mode", "acc"], to_i64, &[own]);
    }
    list
}

/// Where the type of an operand or a result comes from.
#[derive(Clone, Copy)]
enum Slot {
    Lead,
    Any,
    Integer,
    Exactly(NumberType),
}
