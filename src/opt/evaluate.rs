//! Works out an instruction on constants. The arithmetic is all in `num`, so it means what it does at run time.
//!
//! There is no answer where the instruction would fault, or where finding one could take long.

use super::effects::is_tame;
use crate::bytecode::*;
use crate::num::{Context, IntRef, IntType, NumberRef, NumberType};
use std::cmp::Ordering;

const MAX_WIDTH_BITS: u32 = 256;
type Limbs = [u64; MAX_WIDTH_BITS as usize / 64];

/// A constant number that has a width.
struct Number {
    ty: NumberType,
    limbs: Vec<u64>,
}

fn is_cheap(ty: &Type) -> bool {
    ty.width_bits().is_some_and(|width| width <= MAX_WIDTH_BITS) && is_tame(ty)
}

impl Number {
    fn of(module: &Module, operand: Operand) -> Option<Self> {
        let (ty, value) = constant(module, operand)?;
        let ty = ty.as_number().filter(|_| is_cheap(ty))?;
        Some(Self { ty, limbs: value.limbs(ty) })
    }

    fn view(&self) -> NumberRef<'_> {
        let limbs = &self.limbs;
        match self.ty {
            NumberType::Int(int) => NumberRef::Int(IntRef { limbs, signed: int.is_signed() }),
            NumberType::Fixed(fixed) => NumberRef::Fixed(IntRef { limbs, signed: fixed.is_signed() }, fixed.scale()),
            NumberType::Float(float) => NumberRef::Float(limbs, float.format()),
            _ => unreachable!("the number has a width"),
        }
    }

    fn int(&self) -> Option<IntRef<'_>> {
        if let NumberRef::Int(int) = self.view() { Some(int) } else { None }
    }
}

fn constant(module: &Module, operand: Operand) -> Option<(&Type, &Value)> {
    let Operand::Constant(id) = operand else { return None };
    Some((&module.types[module.constants[id].ty], &module.constants[id].value))
}

fn bytes(value: &Value) -> &[u8] {
    if let Value::String(bytes) = value { bytes } else { &[] }
}

pub fn truth(holds: bool) -> Value {
    if holds { Value::True } else { Value::Zero }
}

pub fn word(value: i64) -> Value {
    Value::from_int(IntRef { limbs: &[value as u64], signed: true })
}

/// The integer that `compute` writes, unless it reports a trap.
fn integer(ty: IntType, compute: impl FnOnce(&mut [u64]) -> bool) -> Option<Value> {
    let limbs = &mut Limbs::default()[..ty.limb_count()];
    (!compute(limbs)).then(|| Value::from_int(IntRef { limbs, signed: ty.is_signed() }))
}

fn bitwise(op: BitwiseOp, a: u64, b: u64) -> u64 {
    match op {
        BitwiseOp::And => a & b,
        BitwiseOp::Or => a | b,
        BitwiseOp::Xor => a ^ b,
        BitwiseOp::AndNot => a & !b,
    }
}

pub fn comparison(module: &Module, op: Condition, lhs: Operand, rhs: Operand) -> Option<bool> {
    let order = match (constant(module, lhs)?, constant(module, rhs)?) {
        ((Type::Number(_), _), _) => {
            Number::of(module, lhs)?.view().compare(Number::of(module, rhs)?.view(), &mut Context::default())
        }
        ((Type::String, a), (_, b)) => Some(bytes(a).cmp(bytes(b))),
        ((_, a), (_, b)) => (a == b).then_some(Ordering::Equal),
    };
    Some(order.map_or(op == Condition::Ne, |order| op.holds(order)))
}

/// The result, of type `ty`, of an instruction that neither draws nor raises flags.
pub fn result(module: &Module, instruction: &Instruction, ty: &Type) -> Option<Value> {
    use Instruction as I;
    let is_true = |operand| constant(module, operand).map(|(_, value)| u64::from(*value == Value::True));
    match (instruction, ty) {
        (&I::Compare { op, lhs, rhs, .. }, _) => comparison(module, op, lhs, rhs).map(truth),
        (&I::Measure { src, .. }, _) => Some(word(bytes(constant(module, src)?.1).len() as i64)),
        (&I::Bitwise { op, lhs, rhs, .. }, Type::Bool) => Some(truth(bitwise(op, is_true(lhs)?, is_true(rhs)?) == 1)),
        (&I::Permute { src, .. }, Type::Bool) => Some(truth(is_true(src)? == 0)),
        (_, &Type::Number(number)) if is_cheap(ty) => match (instruction, number) {
            (&I::Convert { src, .. }, NumberType::Int(int)) if *constant(module, src)?.0 == Type::Bool => {
                let bit = [is_true(src)?];
                integer(int, |out| int.convert(out, IntRef { limbs: &bit, signed: false }))
            }
            (_, NumberType::Int(int)) => {
                on_bits(module, instruction, int).or_else(|| fitted(module, instruction, number))
            }
            _ => fitted(module, instruction, number),
        },
        _ => None,
    }
}

fn fitted(module: &Module, instruction: &Instruction, ty: NumberType) -> Option<Value> {
    use {ArithmeticOp::*, Instruction as I, UnaryOp::*};
    let (number, context) = (|operand| Number::of(module, operand), &mut Context::default());
    let computed = match *instruction {
        I::Convert { src, .. } => {
            let a = number(src)?;
            Value::compute(ty, |out| out.convert(a.view(), context))
        }
        I::Arithmetic { op: op @ (Add | Sub | Mul | Div | Rem), lhs, rhs, .. } => {
            let (a, b) = (number(lhs)?, number(rhs)?);
            Value::compute(ty, |out| match op {
                Add => out.add(a.view(), b.view(), context),
                Sub => out.sub(a.view(), b.view(), context),
                Mul => out.mul(a.view(), b.view(), context),
                Div => out.div(a.view(), b.view(), context),
                _ => out.rem(a.view(), b.view(), context),
            })
        }
        I::Unary { op: op @ (Neg | Abs | Sqrt), src, .. } => {
            let a = number(src)?;
            Value::compute(ty, |out| match op {
                Neg => out.neg(a.view(), context),
                Abs => out.abs(a.view(), context),
                _ => out.sqrt(a.view(), context),
            })
        }
        _ => return None,
    };
    computed.ok()
}

fn on_bits(module: &Module, instruction: &Instruction, ty: IntType) -> Option<Value> {
    use Instruction as I;
    let number = |operand| Number::of(module, operand);
    let total = |compute: &dyn Fn(&mut [u64])| {
        integer(ty, |out| {
            compute(out);
            false
        })
    };
    let natural = |count| number(count)?.int()?.to_u64();
    match *instruction {
        I::Bitwise { op, lhs, rhs, .. } => {
            let (a, b) = (number(lhs)?.limbs, number(rhs)?.limbs);
            total(&|out| out.iter_mut().zip(a.iter().zip(&b)).for_each(|(out, (&a, &b))| *out = bitwise(op, a, b)))
        }
        I::Permute { op: PermuteOp::Not, src, .. } => {
            let a = number(src)?;
            total(&|out| ty.not(out, &a.limbs))
        }
        I::Arithmetic { op: ArithmeticOp::Shl, lhs, rhs, .. } => {
            let (a, count) = (number(lhs)?, natural(rhs)?);
            integer(ty, |out| ty.shl(out, &a.limbs, count))
        }
        I::Shift { op: ShiftOp::Right, src, count, .. } => {
            let (a, count) = (number(src)?, natural(count)?);
            total(&|out| ty.shr(out, &a.limbs, count))
        }
        _ => None,
    }
}
