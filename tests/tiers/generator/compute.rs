//! Statements that compute on registers, and that print them.

use super::function::{Writer, emit};
use super::types::Shape;
use crate::common::value::{Type, int_type};
use crate::instruction::{self, Instruction, Role};
use crate::random::{self, Context, Random};
use apvm::num::{IntType, Overflow, Rounding};

impl Writer<'_> {
    /// Any instruction on numbers or bools.
    pub fn compute(&mut self) {
        let integers = &self.plan.types.integers;
        let lead = self.rng.pick(integers);
        let mut choices = match self.rng.u32(..12) {
            0 => instruction::on_bools(),
            1 => instruction::between(lead),
            2..5 => instruction::on_floats(self.rng.pick(&[Type::F32, Type::F64])),
            _ => instruction::on_integers(lead, || if self.rng.bool() { lead } else { self.rng.pick(integers) }),
        };
        choices.retain(|choice| self.signature.allocates || choice.results != [Type::String]);
        let instruction = self.rng.pick(&choices);
        let operands: Vec<_> =
            instruction.operands.iter().map(|&(ty, role)| self.safe_operand(&instruction, ty, role)).collect();
        let results: Vec<_> = instruction.results.iter().map(|&ty| self.register(&Shape::Scalar(ty))).collect();
        emit!(self, "{}", instruction.snippet(&self.name("taken")).fill(&results, &operands));
        if self.rng.one_in(4) {
            self.show(&results[0], &Shape::Scalar(instruction.results[0]));
        }
    }

    fn safe_operand(&mut self, instruction: &Instruction, ty: Type, role: Role) -> String {
        let operand = if self.rng.one_in(4) {
            let context = Context { role, result: instruction.results[0], neighbour: None };
            format!("{}:{ty}", random::operand(self.rng, ty, context))
        } else {
            self.register(&Shape::Scalar(ty))
        };
        match role {
            Role::Plain | Role::Rotation(_) | Role::Digits(_) => {}
            Role::Divisor => self.guard(&format!("beq {operand} 0")),
            Role::Shift(width) if self.rng.bool() => return self.below(&(width + 2).to_string()),
            Role::Radicand | Role::Shift(_) => self.guard(&format!("blt {operand} 0")),
            Role::Position(highest) => return self.below(&(highest + 1).to_string()),
            Role::Radix if self.is_careless() => {}
            Role::Radix => return self.rng.u32(2..=36).to_string(),
        }
        operand
    }

    /// An index of some type, from 0 to just under `bound`, which is a positive literal or an `i64` register.
    pub fn below(&mut self, bound: &str) -> String {
        let source = Shape::Scalar(Type::Int(self.rng.pick(&self.plan.types.integers)));
        if self.is_careless() {
            let shape = self.rng.pick(&[Shape::I64, Shape::U8]);
            return self.operand(&shape);
        } else if let (Ok(bound), true) = (bound.parse::<u32>(), self.rng.bool()) {
            return self.rng.u32(..bound).to_string();
        }
        // Rounding the quotient down leaves a remainder with the divisor's sign, and clamping keeps it in range.
        let ty = self.rng.pick(&[IntType::I64, IntType::U64, IntType::U8, int_type(7, true)]);
        let ty = ty.with_rounding(Rounding::Down).with_overflow(Overflow::Sat);
        let index = self.temporary(&Shape::Scalar(Type::Int(ty)));
        let bound = if bound.starts_with(char::is_numeric) { format!("{bound}:i64") } else { bound.into() };
        emit!(self, "rem {index} {} {bound}", self.register(&source));
        index
    }

    pub fn copy_or_compare(&mut self) {
        let shape = self.any_shape();
        let (a, b, flag) = (self.operand(&shape), self.operand(&shape), self.register(&Shape::BOOL));
        match &shape {
            // An empty array has no address of its own.
            Shape::Pointer(target) if !matches!(**target, Shape::Array(..)) && self.rng.bool() => {
                emit!(self, "{} {flag} {a} {b}", self.rng.pick(&["eq", "ne"]));
            }
            &Shape::STRING => emit!(self, "cmp {} {a} {b}", self.register(&Shape::I64)),
            _ if self.rng.bool() => emit!(self, "select {} {flag} {a} {b}", self.register(&shape)),
            _ => emit!(self, "mov {} {a}", self.register(&shape)),
        }
    }

    pub fn print(&mut self) {
        match self.any_shape() {
            Shape::I64 => emit!(self, "sout {}", self.below("2")),
            shape @ Shape::Scalar(Type::F32 | Type::F64 | Type::Number(_)) => {
                emit!(self, "fout {}", self.operand(&shape))
            }
            shape @ Shape::Scalar(_) => emit!(self, "{} {}", self.rng.pick(&["print", "eprint"]), self.operand(&shape)),
            shape => {
                let register = self.register(&shape);
                self.show(&register, &shape);
            }
        }
    }

    pub fn make_text(&mut self) {
        let (text, bytes) = (self.register(&Shape::STRING), Shape::U8.slice());
        match (self.rng.u32(..3), self.any_shape()) {
            (_, shape) if shape.is_scalar() => emit!(self, "format {text} {}", self.operand(&shape)),
            (0, _) => emit!(self, "convert {text} {}", self.operand(&bytes)),
            (1, _) => emit!(self, "convert {} {text}", self.register(&bytes)),
            _ => emit!(self, "args {}", self.register(&Shape::STRING.slice())),
        }
    }
}
