//! Comparisons of single words, which either set a register or branch.
//!
//! Few operations serve all six conditions, so that few need fusing: against a constant each is a test for a range, and
//! otherwise it is less or equal, perhaps mirrored or negated.

use super::extent::Reading;
use super::float::Float;
use super::labels::Held;
use super::lower::{Lowering, NoShortcut, Shortcut};
use super::threading::Step;
use super::value::{Binary, Input, Latest, Operator, Value, operators, with_latest};
use crate::bytecode::{Condition, Label, Operand, Type};
use crate::num::FloatType;
use crate::runtime::{Location, Slot};
use std::cmp::Ordering;

/// What becomes of a comparison's answer.
pub trait Outcome: Copy {
    fn lower(self, lowering: &mut Lowering, test: impl Value);

    /// Where the instruction's routine leaves it.
    fn routine_slot(self) -> Slot;

    /// Takes it from there.
    fn follow_routine(self, _: &mut Lowering) {}
}

impl Outcome for Slot {
    fn lower(self, lowering: &mut Lowering, test: impl Value) {
        lowering.compute(self, test);
    }

    fn routine_slot(self) -> Slot {
        self
    }
}

impl Outcome for Label {
    fn lower(self, lowering: &mut Lowering, test: impl Value) {
        lowering.branch(self, test);
    }

    fn routine_slot(self) -> Slot {
        Slot::TEMPORARIES[0]
    }

    fn follow_routine(self, lowering: &mut Lowering) {
        lowering.test_for_zero(self.routine_slot(), false, self);
    }
}

/// Whether a word is among `first` and the `span` after it, which may wrap around.
#[derive(Clone, Copy)]
pub struct Within<V> {
    value: V,
    first: u64,
    span: u64,
}

impl<V: Value> Value for Within<V> {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        (self.value.word(step).wrapping_sub(self.first) <= self.span) as u64
    }
}

operators! {
    Equal, commutes: true, |a, b| (a == b) as u64;
    Less, commutes: false, |a, b| ((a as i64) < b as i64) as u64;
    Below, commutes: false, |a, b| (a < b) as u64;
}

/// Whether a relation is as wanted.
#[derive(Clone, Copy)]
pub struct Is<O>(O, bool);

impl<O: Operator> Operator for Is<O> {
    #[inline(always)]
    fn apply(&self, lhs: u64, rhs: u64) -> u64 {
        ((self.0.apply(lhs, rhs) != 0) == self.1) as u64
    }
}

/// Whether a condition holds, in a bit for each of equal, less, greater and unordered.
#[derive(Clone, Copy)]
pub struct Answers(u8);

impl Answers {
    pub fn new(condition: Condition) -> Self {
        let [less, equal, greater] = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| condition.holds(it));
        let bits = [equal, less, greater, condition == Condition::Ne];
        Self(bits.iter().rev().fold(0, |high, &bit| high << 1 | u8::from(bit)))
    }

    #[inline(always)]
    #[expect(clippy::neg_cmp_op_on_partial_ord, reason = "both hold for a NaN")]
    pub fn on<T: PartialOrd>(self, lhs: T, rhs: T) -> u64 {
        u64::from(self.0) >> (u32::from(!(lhs >= rhs)) + 2 * u32::from(!(lhs <= rhs))) & 1
    }
}

#[derive(Clone, Copy)]
pub struct Doubles<L>(Answers, L, Location);

impl<L: Value> Value for Doubles<L> {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        self.0.on(self.1.double(step), self.2.double(step))
    }
}

fn mirrored(condition: Condition) -> Condition {
    match condition {
        Condition::Eq | Condition::Ne => condition,
        Condition::Lt => Condition::Gt,
        Condition::Le => Condition::Ge,
        Condition::Gt => Condition::Lt,
        Condition::Ge => Condition::Le,
    }
}

/// The first and the last of the words that stand in this relation to a constant, unless there are none.
fn range(op: Condition, constant: u64, reading: Reading) -> Option<(u64, u64)> {
    let least = if reading == Reading::Signed { i64::MIN as u64 } else { 0 };
    let (greatest, before, after) = (least.wrapping_sub(1), constant.wrapping_sub(1), constant.wrapping_add(1));
    match op {
        Condition::Eq => Some((constant, constant)),
        Condition::Ne => Some((after, before)),
        Condition::Lt => (constant != least).then_some((least, before)),
        Condition::Le => Some((least, constant)),
        Condition::Gt => (constant != greatest).then_some((after, greatest)),
        Condition::Ge => Some((constant, greatest)),
    }
}

impl Lowering<'_> {
    pub fn compare(&mut self, op: Condition, lhs: Operand, rhs: Operand, outcome: impl Outcome) -> Shortcut {
        let site = self.site;
        let (op, lhs, rhs) = if self.is_better_swapped(lhs, rhs) { (mirrored(op), rhs, lhs) } else { (op, lhs, rhs) };
        let (answers, slot) = (Answers::new(op), outcome.routine_slot());
        match site.ty(lhs) {
            _ if site.host_float() == Some(FloatType::F32) => self.compare_singles(answers, lhs, rhs, outcome),
            _ if site.host_float() == Some(FloatType::F64) => self.compare_doubles(answers, lhs, rhs, outcome),
            Type::Number(_) if !site.is_integer_work() => {
                self.narrow_compare(answers, slot, lhs, rhs).or_else(|_| self.big_compare(answers, slot, lhs, rhs))?;
                outcome.follow_routine(self);
            }
            Type::Number(_) => self.compare_words(op, lhs, rhs, self.common_reading(&[lhs, rhs])?, outcome),
            _ if let Some(tested) = site.tested_for_nil(lhs, rhs) => {
                let identity = self.identity(tested);
                self.test_for_zero(identity, op == Condition::Eq, outcome);
            }
            Type::String | Type::Any | Type::Array { .. } | Type::Struct { .. } => return Err(NoShortcut),
            _ => self.compare_words(op, lhs, rhs, Reading::Signed, outcome),
        }
        Ok(())
    }

    pub fn test_for_zero(&mut self, value: Slot, is_zero: bool, outcome: impl Outcome) {
        self.test_range(value, if is_zero { (0, 0) } else { (1, u64::MAX) }, outcome);
    }

    pub fn test_range(&mut self, value: Slot, (first, last): (u64, u64), outcome: impl Outcome) {
        with_latest!(self, value, outcome.lower(self, Within { value, first, span: last.wrapping_sub(first) }));
    }

    fn compare_words(&mut self, op: Condition, lhs: Operand, rhs: Operand, reading: Reading, outcome: impl Outcome) {
        let lhs = self.slot(lhs);
        let rhs = match self.input(rhs) {
            Input::Slot(rhs) => rhs,
            Input::Constant(constant) => {
                return match range(op, constant, reading) {
                    Some(range) => self.test_range(lhs, range, outcome),
                    None => outcome.lower(self, 0),
                };
            }
        };
        let (lesser, greater, wanted) = match op {
            Condition::Eq | Condition::Ne => {
                return with_latest!(self, lhs, outcome.lower(self, Binary(Is(Equal, op == Condition::Eq), lhs, rhs)));
            }
            Condition::Lt | Condition::Ge => (lhs, rhs, op == Condition::Lt),
            Condition::Gt | Condition::Le => (rhs, lhs, op == Condition::Gt),
        };
        if reading == Reading::Unsigned {
            outcome.lower(self, Binary(Is(Below, wanted), lesser, greater));
        } else if self.held.is(greater) {
            outcome.lower(self, Binary(Is(Less, wanted), lesser, Latest));
        } else {
            with_latest!(self, lesser, outcome.lower(self, Binary(Is(Less, wanted), lesser, greater)));
        }
    }

    fn compare_singles(&mut self, answers: Answers, lhs: Operand, rhs: Operand, outcome: impl Outcome) {
        let (lhs, rhs) = (self.slot(lhs), self.site.location(rhs));
        let test = move |a, b| answers.on(f32::from_word(a), f32::from_word(b));
        with_latest!(self, lhs, outcome.lower(self, Binary(test, lhs, rhs)));
    }

    fn compare_doubles(&mut self, answers: Answers, lhs: Operand, rhs: Operand, outcome: impl Outcome) {
        let (lhs, rhs) = (self.slot(lhs), self.site.location(rhs));
        if self.held == Held::double(lhs) {
            outcome.lower(self, Doubles(answers, Latest, rhs));
        } else {
            outcome.lower(self, Doubles(answers, lhs, rhs));
        }
    }
}
