//! Comparisons of single words, which either set a register or branch.

use super::float::Float;
use super::integer::Reading;
use super::lower::{Lowering, NoShortcut, Shortcut, Source, with_source};
use crate::bytecode::{Condition, Label, Operand, Type};
use crate::num::FloatType;
use crate::runtime::{Frame, Slot};

/// What becomes of a comparison's answer.
pub trait Outcome {
    fn lower(self, lowering: &mut Lowering, test: impl Fn(Frame) -> bool + Copy + 'static);
}

impl Outcome for Slot {
    fn lower(self, lowering: &mut Lowering, test: impl Fn(Frame) -> bool + Copy + 'static) {
        lowering.step(move |frame| frame.set(self, test(frame).into()));
    }
}

impl Outcome for Label {
    fn lower(self, lowering: &mut Lowering, test: impl Fn(Frame) -> bool + Copy + 'static) {
        lowering.branch(self, test);
    }
}

impl Lowering<'_> {
    pub fn compare(&mut self, op: Condition, lhs: Operand, rhs: Operand, outcome: impl Outcome) -> Shortcut {
        match self.site.ty(lhs) {
            _ if self.site.host_float() == Some(FloatType::F32) => {
                self.compare_as(op, lhs, rhs, outcome, f32::from_word)
            }
            _ if self.site.host_float() == Some(FloatType::F64) => {
                self.compare_as(op, lhs, rhs, outcome, f64::from_word)
            }
            Type::Number(_) if !self.site.is_integer_work() => return Err(NoShortcut),
            Type::Number(_) => match self.common_reading(&[lhs, rhs])? {
                Reading::Signed => self.compare_as(op, lhs, rhs, outcome, |word| word as i64),
                Reading::Unsigned => self.compare_as(op, lhs, rhs, outcome, |word| word),
            },
            _ if let Some(tested) = self.site.tested_for_nil(lhs, rhs) => {
                let identity = self.identity(tested);
                outcome.lower(self, move |frame| (frame.get(identity) == 0) == (op == Condition::Eq));
            }
            Type::String | Type::Any | Type::Array { .. } | Type::Struct { .. } => return Err(NoShortcut),
            _ => self.compare_as(op, lhs, rhs, outcome, |word| word),
        }
        Ok(())
    }

    fn compare_as<T: PartialOrd>(
        &mut self,
        op: Condition,
        lhs: Operand,
        rhs: Operand,
        outcome: impl Outcome,
        decode: impl Fn(u64) -> T + Copy + 'static,
    ) {
        let lhs = self.slot(lhs);
        with_source!(self, rhs, {
            let operands = move |frame| (decode(lhs.read(frame)), decode(rhs.read(frame)));
            match op {
                Condition::Eq => outcome.lower(self, move |frame| matches!(operands(frame), (a, b) if a == b)),
                Condition::Ne => outcome.lower(self, move |frame| matches!(operands(frame), (a, b) if a != b)),
                Condition::Lt => outcome.lower(self, move |frame| matches!(operands(frame), (a, b) if a < b)),
                Condition::Le => outcome.lower(self, move |frame| matches!(operands(frame), (a, b) if a <= b)),
                Condition::Gt => outcome.lower(self, move |frame| matches!(operands(frame), (a, b) if a > b)),
                Condition::Ge => outcome.lower(self, move |frame| matches!(operands(frame), (a, b) if a >= b)),
            }
        })
    }
}
