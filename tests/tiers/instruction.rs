//! Every instruction that computes on numbers and bools, with the types that it accepts. The checks against the
//! model, the program generator and the check for inline code all draw on these lists.

use crate::common::probe::Snippet;
use crate::common::value::{Type, int_type};
use apvm::num::IntType;

pub const CONDITIONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];
pub const BRANCHES: [&str; 6] = ["beq", "bne", "blt", "ble", "bgt", "bge"];
pub const LOGIC: [&str; 4] = ["and", "or", "xor", "andnot"];

/// What an operand means, which says which of its values are interesting and which of them panic.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Plain,
    Divisor,
    Radicand,
    /// How far to shift an integer of this width.
    Shift(u32),
    /// How far to rotate an integer of this width.
    Rotation(u32),
    /// Where a bit field starts, which is at most this.
    Position(u32),
    Radix,
    /// The text of an integer of about this type.
    Digits(IntType),
}

#[derive(Clone)]
pub struct Instruction {
    pub mnemonic: &'static str,
    pub results: Vec<Type>,
    pub operands: Vec<(Type, Role)>,
}

impl Instruction {
    /// A branch gives whether it was taken, by way of labels that start with `label`.
    pub fn snippet(&self, label: &str) -> Snippet {
        let operands: Vec<_> = self.operands.iter().map(|&(ty, _)| ty).collect();
        let mut snippet = Snippet::instruction(self.mnemonic, &self.results, &operands);
        if BRANCHES.contains(&self.mnemonic) {
            snippet.code = branch_into("$x", self.mnemonic, "$a $b", label);
        }
        snippet
    }

    /// Whether the result's rounding mode matters.
    pub fn rounds(&self) -> bool {
        let from_float = matches!(self.operands[0].0, Type::F32 | Type::F64);
        let rounds = matches!(self.mnemonic.trim_end_matches(".ov"), "div" | "rem" | "sqrt");
        matches!(self.results[0], Type::Int(_)) && (rounds || self.mnemonic == "convert" && from_float)
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.results.iter().copied().chain(self.operands.iter().map(|&(ty, _)| ty))
    }
}

/// Sets the bool `taken` to whether a branch is, by way of labels that start with `label`.
pub fn branch_into(taken: &str, mnemonic: &str, operands: &str, label: &str) -> String {
    format!(
        "{mnemonic} {operands} {label}\nmov {taken} false\njmp {label}_end\n{label}:\nmov {taken} true\n{label}_end:"
    )
}

#[derive(Default)]
struct List(Vec<Instruction>);

impl List {
    fn add(&mut self, mnemonic: &'static str, results: &[Type], operands: &[(Type, Role)]) {
        self.0.push(Instruction { mnemonic, results: results.into(), operands: operands.into() });
    }

    fn plain(&mut self, mnemonics: &[&'static str], result: Type, operands: &[Type]) {
        let operands: Vec<_> = operands.iter().map(|&ty| (ty, Role::Plain)).collect();
        mnemonics.iter().for_each(|mnemonic| self.add(mnemonic, &[result], &operands));
    }

    fn copies(&mut self, ty: Type) {
        self.plain(&["mov"], ty, &[ty]);
        self.plain(&["select"], ty, &[Type::Bool, ty, ty]);
    }
}

/// Each instruction on the integer type `lead`. Wherever another integer type may stand, `other` supplies it.
pub fn on_integers(lead: IntType, mut other: impl FnMut() -> IntType) -> Vec<Instruction> {
    use Role::*;
    use Type::{Bool, Int};
    let (mut list, ty, width) = (List::default(), Int(lead), lead.width());
    let word = |ty: IntType| Int(int_type(ty.width().min(64), ty.is_signed()));
    let and_flag = |mnemonic: &str| if mnemonic.ends_with(".ov") { vec![ty, Bool] } else { vec![ty] };

    list.copies(ty);
    for mnemonic in ["add", "sub", "mul", "gcd", "add.ov", "sub.ov", "mul.ov", "gcd.ov"] {
        list.add(mnemonic, &and_flag(mnemonic), &[(Int(other()), Plain), (Int(other()), Plain)]);
    }
    for mnemonic in ["div", "rem", "div.ov", "rem.ov"] {
        list.add(mnemonic, &and_flag(mnemonic), &[(Int(other()), Plain), (Int(other()), Divisor)]);
    }
    for mnemonic in ["shl", "shr", "shl.ov"] {
        list.add(mnemonic, &and_flag(mnemonic), &[(ty, Plain), (Int(other()), Shift(width))]);
    }
    for mnemonic in ["rotl", "rotr"] {
        list.add(mnemonic, &[ty], &[(ty, Plain), (Int(other()), Rotation(width))]);
    }
    for (mnemonic, role) in [("neg", Plain), ("abs", Plain), ("convert", Plain), ("sqrt", Radicand)] {
        list.add(mnemonic, &[ty], &[(Int(other()), role)]);
    }
    list.plain(&["convert"], ty, &[Bool]);
    list.plain(&["bitcast"], ty, &[Int(int_type(width, other().is_signed()))]);
    list.plain(&["min", "max"], ty, &[ty, ty]);
    list.plain(&LOGIC, ty, &[ty, ty]);
    list.plain(&["not", "bitrev"], ty, &[ty]);
    if width.is_multiple_of(8) {
        list.plain(&["bswap"], ty, &[ty]);
    }
    list.plain(&["clz", "ctz", "popcnt", "bitlen", "log2"], Type::I64, &[ty]);

    let partner = other();
    let (field, whole) = if partner.width() < width { (partner, lead) } else { (lead, partner) };
    let low_bit = (word(other()), Position(whole.width() - field.width()));
    list.add("extract", &[Int(field)], &[(Int(whole), Plain), low_bit]);
    list.add("insert", &[Int(whole)], &[(Int(whole), Plain), (Int(field), Plain), low_bit]);
    if width > 1 {
        let low = int_type(other().width() % (width - 1) + 1, other().is_signed());
        list.plain(&["concat"], ty, &[Int(int_type(width - low.width(), other().is_signed())), Int(low)]);
    }

    for mnemonic in CONDITIONS.into_iter().chain(BRANCHES) {
        list.plain(&[mnemonic], Bool, &[ty, Int(other())]);
    }
    list.plain(&["cmp"], Type::I64, &[ty, Int(other())]);
    list.add("format", &[Type::String], &[(ty, Plain), (word(other()), Radix)]);
    list.add("parse", &[ty, Bool], &[(Type::String, Digits(lead)), (Type::I64, Radix)]);
    list.0
}

/// Each instruction on a float type.
pub fn on_floats(ty: Type) -> Vec<Instruction> {
    let mut list = List::default();
    list.copies(ty);
    list.plain(&["add", "sub", "mul", "div", "min", "max"], ty, &[ty, ty]);
    list.plain(&["neg", "abs", "sqrt", "bitcast"], ty, &[ty]);
    list.plain(&CONDITIONS, Type::Bool, &[ty, ty]);
    list.plain(&BRANCHES, Type::Bool, &[ty, ty]);
    for other in [Type::F32, Type::F64] {
        list.plain(&["convert"], ty, &[other]);
    }
    for signed in [false, true] {
        let encoding = Type::Int(int_type(if ty == Type::F32 { 32 } else { 64 }, signed));
        list.plain(&["bitcast"], ty, &[encoding]);
        list.plain(&["bitcast"], encoding, &[ty]);
    }
    list.0
}

/// The conversions between an integer type and the floats.
pub fn between(int: IntType) -> Vec<Instruction> {
    let mut list = List::default();
    for float in [Type::F32, Type::F64] {
        list.plain(&["convert"], Type::Int(int), &[float]);
        list.plain(&["convert"], float, &[Type::Int(int)]);
    }
    list.0
}

pub fn on_bools() -> Vec<Instruction> {
    let mut list = List::default();
    list.copies(Type::Bool);
    list.plain(&LOGIC, Type::Bool, &[Type::Bool; 2]);
    list.plain(&["eq", "ne", "beq", "bne"], Type::Bool, &[Type::Bool; 2]);
    list.plain(&["not"], Type::Bool, &[Type::Bool]);
    list.0
}
