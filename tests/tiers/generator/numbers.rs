//! Statements on floats of any format, fixed point and big numbers.

use super::function::{Writer, emit};
use super::types::Shape;
use crate::common::value::Type;
use crate::numbers::operation::{self, Operation, Role};
use crate::numbers::types;
use crate::random::Random;
use apvm::num::{FloatType, NumberType, Overflow};

impl Writer<'_> {
    pub fn compute_on_numbers(&mut self) {
        let (numbers, integers) = (&self.plan.types.numbers, &self.plan.types.integers);
        let lead = self.rng.pick(numbers);
        let mut choices = operation::on_numbers(lead, |is_integer| match self.rng.u32(..6) {
            choice if is_integer || choice == 0 => NumberType::Int(self.rng.pick(integers)),
            1 | 2 => self.rng.pick(numbers),
            _ => lead,
        });
        choices.retain(|choice| match choice.result {
            Some(NumberType::Rat) if choice.mnemonic == "sqrt" => false,
            result => self.signature.allocates || !result.is_some_and(types::is_big),
        });
        let operation = self.rng.pick(&choices);
        let operands: Vec<_> =
            operation.operands.iter().map(|&(ty, role)| self.safe_number(&operation, ty, role)).collect();
        let shapes = operation.result.map(Shape::number).into_iter().chain(operation.gives_bool.then_some(Shape::BOOL));
        let (results, shapes): (Vec<_>, Vec<_>) = shapes.map(|shape| (self.register(&shape), shape)).unzip();
        emit!(self, "{}", operation.code(&results, &operands, &self.name("taken")));
        if let Some(big) = operation.result.filter(|&ty| types::is_big(ty)) {
            self.keep_modest(&results[0], big);
        }
        if self.rng.one_in(4) {
            self.show(&results[0], &shapes[0]);
        }
    }

    fn safe_number(&mut self, operation: &Operation, ty: NumberType, role: Role) -> String {
        let operand = self.operand(&Shape::number(ty));
        match role {
            Role::Plain => {}
            Role::Divisor => self.guard(&format!("beq {operand} 0:i64")),
            Role::Radicand => self.guard(&format!("blt {operand} 0:i64")),
            Role::Places => return self.rng.u32(..100).to_string(),
            Role::Within(low, high) => return format!("{}:i64", self.rng.i32(low.max(1)..=high)),
        }
        let has_no_nan = |ty| matches!(ty, NumberType::Float(float) if !float.format().has_nan()) || types::is_big(ty);
        if operation.result.is_some_and(has_no_nan) || operation.mnemonic == "log2" {
            let is_special = self.temporary(&Shape::BOOL);
            for test in ["isnan", "isinf"] {
                emit!(self, "{test} {is_special} {operand}");
                self.guard(&format!("bt {is_special}"));
            }
        }
        operand
    }

    /// Squaring in a loop would soon fill memory, so a number that is past the range of an `f64`, or whose denominator
    /// is, goes through one.
    fn keep_modest(&mut self, register: &str, ty: NumberType) {
        let (double, modest) = (NumberType::Float(FloatType::F64.with_overflow(Overflow::Sat)), self.name("modest"));
        let (size, reset) = (self.temporary(&Shape::number(double)), self.name("reset"));
        emit!(self, "abs {size} {register}");
        if ty == NumberType::Rat {
            let denominator = self.temporary(&Shape::Scalar(Type::BIGINT));
            emit!(self, "denom {denominator} {register}\nbgt {denominator} 1e300:f64 {reset}");
        }
        emit!(self, "beq {size} 0 {reset}\nblt {size} 1e300 {modest}\n{reset}:\nconvert {register} {size}\n{modest}:");
    }

    /// A big number with limbs to which nothing else refers.
    pub fn fresh_big(&mut self, shape: &Shape) -> String {
        let (value, addend) = (self.temporary(shape), self.rng.u128(1 << 100..));
        emit!(self, "add {value} {} {addend}:bigint", self.operand(shape));
        value
    }
}
