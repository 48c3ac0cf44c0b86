//! Constant folding, the lengths of slices that were just made, and the identities that leave an operand as it is.
//! Nothing that would fault, draw or raise flags is folded.

use super::copies::propagate;
use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::effects::Effects;
use crate::opt::evaluate;
use crate::opt::ssa::{Locals, Ssa};
use rustc_hash::FxHashMap;

pub fn fold_constants(ssa: &mut Ssa, context: &mut Context) {
    let mut lengths = FxHashMap::<Operand, Operand>::default();
    propagate(ssa, |instruction, locals, _, _| {
        match *instruction {
            Instruction::Make { dst, length, .. }
                if let (Type::Slice(_), Some(length @ 0..)) =
                    (&context.module.types[locals[dst].ty], context.integer(length))
                    && !locals[dst].is_cell =>
            {
                lengths.insert(dst.into(), context.word(length));
            }
            Instruction::Measure { op: MeasureOp::Length, dst, src } if let Some(&src) = lengths.get(&src) => {
                *instruction = Instruction::Move { dst, src }
            }
            _ => {}
        }
        if let Instruction::Branch { op, lhs, rhs, target } = *instruction {
            if let Some(holds) = evaluate::comparison(context.module, op, lhs, rhs) {
                let condition = context.constant(TypeId::BOOL, evaluate::truth(holds));
                *instruction = Instruction::BranchOn { op: Truth::True, condition, target };
            }
        } else if let Some(dst) = instruction.destination()
            && let Some(src) = folded(instruction, dst, locals, context)
        {
            *instruction = Instruction::Move { dst, src };
        }
    });
}

fn folded(instruction: &Instruction, dst: Reg, locals: &Locals, context: &mut Context) -> Option<Operand> {
    let is_quiet = || !Effects::of(instruction, locals, context).has(Effects::DRAWS | Effects::RAISES);
    if let Some(src) = unchanged_operand(instruction, locals, context) {
        return is_quiet().then_some(src);
    }
    let (ty, mut is_constant) = (locals[dst].ty, true);
    instruction.for_each_use(|operand| is_constant &= operand.register().is_none());
    if !is_constant || !is_quiet() {
        return None;
    }
    let value = evaluate::result(context.module, instruction, &context.module.types[ty])?;
    Some(context.constant(ty, value))
}

/// The operand that the result equals, whatever its value.
fn unchanged_operand(instruction: &Instruction, locals: &Locals, context: &Context) -> Option<Operand> {
    use {ArithmeticOp::*, Instruction as I};
    let type_of = |operand| locals.type_of(context.module, operand);
    let beside = |dst: Reg, kept: Operand, other, neutral| {
        let ty = locals[dst].ty;
        (context.integer(other) == Some(neutral) && type_of(kept) == ty && context.module.types[ty].as_int().is_some())
            .then_some(kept)
    };
    let either = |dst, lhs, rhs, neutral| beside(dst, lhs, rhs, neutral).or_else(|| beside(dst, rhs, lhs, neutral));
    match *instruction {
        I::Convert { dst, src } => (locals[dst].ty == type_of(src)).then_some(src),
        I::Select { yes, no, .. } if yes == no => Some(yes),
        I::Select { condition, yes, no, .. } => {
            Some(if *context.value_of(condition)? == Value::True { yes } else { no })
        }
        I::Arithmetic { op: Add, dst, lhs, rhs } | I::Bitwise { op: BitwiseOp::Or | BitwiseOp::Xor, dst, lhs, rhs } => {
            either(dst, lhs, rhs, 0)
        }
        I::Arithmetic { op: Mul, dst, lhs, rhs } => either(dst, lhs, rhs, 1),
        I::Arithmetic { op: Sub | Shl, dst, lhs, rhs } | I::Shift { dst, src: lhs, count: rhs, .. } => {
            beside(dst, lhs, rhs, 0)
        }
        I::Arithmetic { op: Div, dst, lhs, rhs } => beside(dst, lhs, rhs, 1),
        _ => None,
    }
}
