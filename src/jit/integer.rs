//! Integers and fixed point by the one rule: each operation makes its exact result, and one function fits it.
//!
//! An integer is fixed point with a scale of 0. A `bigint` is an `i64` for as long as its operands have no limbs and
//! its result does not overflow, and otherwise falls back to the routine.

use super::convention::{Class, MAX_LIMBS};
use super::limbs::{Int, Shape};
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{ArithmeticOp, Condition, ExtremeOp, Operand, Reg, Type, UnaryOp};
use crate::num::{IntRef, IntType, MAX_WIDTH, NumberType, Overflow, Rounding};
use crate::runtime::FaultKind;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};
use std::cmp::Ordering;

/// The longest that an operand may become when it is aligned with another.
const MAX_ALIGNED_LIMBS: usize = 2 * MAX_LIMBS;

pub fn require(holds: bool) -> Inline {
    if holds { Ok(()) } else { Err(NotInline) }
}

/// How many limbs of an exact result it takes to fit it into `ty`.
pub fn limbs_needed(exact: Shape, ty: IntType) -> usize {
    if ty.overflow() == Overflow::Wrap { exact.limb_count().min(ty.limb_count()) } else { exact.limb_count() }
}

/// Where a result is going.
#[derive(Clone, Copy)]
struct Goal {
    ty: IntType,
    scale: i32,
}

impl Goal {
    /// The type to ask [`limbs_needed`] about for a result at `scale`. One that will be rescaled needs them all.
    fn type_at(self, scale: i32) -> IntType {
        if scale == self.scale { self.ty } else { self.ty.with_overflow(Overflow::Trap) }
    }
}

impl Translator<'_> {
    /// The integer type that stands for an operand in variables. A bool counts as a `u1`.
    pub fn inline_type(&self, operand: impl Into<Operand>) -> Inline<IntType> {
        let operand = operand.into();
        match *self.site.ty(operand) {
            Type::Number(NumberType::Int(_) | NumberType::Fixed(_)) => {
                require(self.class(operand) != Class::Memory).map(|()| self.site.int_type(operand))
            }
            Type::Number(NumberType::BigInt(rounding)) => {
                Ok(IntType::I64.with_rounding(rounding).with_overflow(Overflow::Trap))
            }
            Type::Bool => IntType::new(1, false).ok_or(NotInline),
            _ => Err(NotInline),
        }
    }

    pub fn scale_of(&self, operand: impl Into<Operand>) -> i32 {
        if let Type::Number(NumberType::Fixed(fixed)) = self.site.ty(operand) { fixed.scale() } else { 0 }
    }

    /// A constant gets the narrowest shape that holds it.
    pub fn int(&mut self, operand: Operand) -> Inline<Int> {
        let mut int = self.whole_int(operand)?;
        if let Some(value) = self.small_constant(operand) {
            let (magnitude_bits, signed) = (128 - value.max(!value).leading_zeros(), value < 0);
            int.shape = Shape { width: (magnitude_bits + u32::from(signed)).max(1), signed };
            int.limbs.truncate(int.shape.limb_count());
        }
        Ok(int)
    }

    /// An operand with its type's shape, for work on its bits.
    pub fn whole_int(&mut self, operand: Operand) -> Inline<Int> {
        let (shape, mut limbs) = (Shape::from(self.inline_type(operand)?), self.read(operand));
        if self.site.ty(operand).is_bigint() {
            let address = limbs.remove(0);
            if self.small_constant(operand).is_none() {
                self.fall_back_if(address);
            }
        }
        // A padding bit may have a limb to itself.
        limbs.truncate(shape.limb_count());
        Ok(Int { limbs, shape })
    }

    /// The value of a constant, or of its raw integer, that a word holds, signed or not.
    pub fn small_constant(&self, operand: Operand) -> Option<i128> {
        let (Operand::Constant(id), Type::Number(ty)) = (operand, self.site.ty(operand)) else { return None };
        let value = match (ty, self.site.image.constant(id)) {
            (NumberType::Int(_) | NumberType::Fixed(_), limbs) => {
                IntRef { limbs, signed: self.site.int_type(operand).is_signed() }
            }
            (NumberType::BigInt(_), [0, small @ ..]) => IntRef { limbs: small, signed: true },
            _ => return None,
        };
        value.to_u64().map(i128::from).or(value.to_i64().map(i128::from))
    }

    pub fn arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let (ty, a, b) = (self.inline_type(dst)?, self.int(lhs)?, self.int(rhs)?);
        // The machine's own overflow flag is quicker than an exact result of two limbs.
        if (Shape::from(ty), ty.overflow()) == (Shape::I64, Overflow::Trap)
            && a.shape.union(b.shape) == Shape::I64
            && [dst.into(), lhs, rhs].map(|operand| self.scale_of(operand)) == [0; 3]
            && let Some((word, overflowed)) = self.with_overflow_flag(op, a.limbs[0], b.limbs[0])
        {
            self.overflow_if(dst, overflowed);
            self.write(dst, &[word]);
            return Ok(());
        }
        let exact = self.exact(op, Goal { ty, scale: self.scale_of(dst) }, (a, lhs), (b, rhs))?;
        self.fit(dst, &exact)
    }

    fn with_overflow_flag(&mut self, op: ArithmeticOp, a: Value, b: Value) -> Option<(Value, Value)> {
        match op {
            ArithmeticOp::Add => Some(self.ins().sadd_overflow(a, b)),
            ArithmeticOp::Sub => Some(self.ins().ssub_overflow(a, b)),
            ArithmeticOp::Mul => Some(self.ins().smul_overflow(a, b)),
            _ => None,
        }
    }

    fn overflow_if(&mut self, dst: Reg, overflowed: Value) {
        if self.site.ty(dst).is_bigint() {
            self.fall_back_if(overflowed)
        } else {
            self.fault_if(overflowed, FaultKind::Overflow)
        }
    }

    fn goal(&self, dst: Reg) -> Inline<Goal> {
        Ok(Goal { ty: self.inline_type(dst)?, scale: self.scale_of(dst) })
    }

    pub fn checked(&mut self, op: ArithmeticOp, dst: Reg, overflowed: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let ty = self.inline_type(dst)?.with_overflow(Overflow::Trap);
        let (a, b) = (self.int(lhs)?, self.int(rhs)?);
        let exact = self.exact(op, Goal { ty, scale: self.scale_of(dst) }, (a, lhs), (b, rhs))?;
        let wrapped = self.wrap(&exact, ty.into());
        let differs = self.compare(Condition::Ne, &wrapped, &exact);
        self.write(dst, &wrapped.limbs);
        self.write_flag(overflowed, differs);
        Ok(())
    }

    /// The result, rounded to the goal's scale, with as many limbs as fitting it there will look at.
    fn exact(
        &mut self,
        op: ArithmeticOp,
        goal: Goal,
        (a, lhs): (Int, Operand),
        (b, rhs): (Int, Operand),
    ) -> Inline<Int> {
        use ArithmeticOp::*;
        let (a_scale, b_scale) = (self.scale_of(lhs), self.scale_of(rhs));
        match (op, self.small_constant(rhs)) {
            (Add | Sub, _) => self.scaled_sum((&a, a_scale), (&b, b_scale), op == Sub, goal),
            (Mul, _) => {
                let product = self.product(&a, &b, goal.type_at(a_scale + b_scale))?;
                Ok(self.rescale(&product, a_scale + b_scale, goal))
            }
            (Div, Some(power @ 1..)) if power.count_ones() == 1 => {
                Ok(self.rescale(&a, a_scale - b_scale + power.ilog2() as i32, goal))
            }
            (Div, _) => {
                let (a, b, _) = self.aligned((&a, a_scale), (&b, b_scale + goal.scale))?;
                self.divide(&a, &b, goal.ty).map(|(quotient, _)| quotient)
            }
            (Rem | Remainder | Mod, _) => {
                require(goal.ty.rounding() != Rounding::Stochastic)?;
                let (a, b, scale) = self.aligned((&a, a_scale), (&b, b_scale))?;
                let is_fixed =
                    matches!(self.site.destination().map(|dst| self.site.number_type(dst)), Some(NumberType::Fixed(_)));
                let (b, rounding) = match op {
                    Mod => (self.magnitude(&b), Rounding::Down),
                    Remainder => (b, Rounding::NearestEven),
                    _ => (b, if is_fixed { Rounding::TowardZero } else { goal.ty.rounding() }),
                };
                let (_, remainder) = self.divide(&a, &b, goal.type_at(scale).with_rounding(rounding))?;
                Ok(self.rescale(&remainder, scale, goal))
            }
            (Gcd, _) => self.gcd(&a, &b),
            (Shl, _) => self.shift_left(&a, rhs, goal.ty),
            (Scalb, Some(count)) if count.abs() <= MAX_WIDTH.into() => {
                Ok(self.rescale(&a, a_scale - count as i32, goal))
            }
            (Copysign, _) => {
                let (magnitude, is_negative) = (self.magnitude(&a), self.is_negative(&b));
                Ok(self.with_sign(&magnitude, is_negative, goal.ty))
            }
            (Scalb | Pow, _) => Err(NotInline),
        }
    }

    pub fn fma(&mut self, dst: Reg, operands: [Operand; 3]) -> Inline {
        let (goal, [a_scale, b_scale, c_scale]) = (self.goal(dst)?, operands.map(|operand| self.scale_of(operand)));
        let (a, b, c) = (self.int(operands[0])?, self.int(operands[1])?, self.int(operands[2])?);
        let product = self.product(&a, &b, goal.ty.with_overflow(Overflow::Trap))?;
        let exact = self.scaled_sum((&product, a_scale + b_scale), (&c, c_scale), false, goal)?;
        self.fit(dst, &exact)
    }

    fn product(&mut self, a: &Int, b: &Int, ty: IntType) -> Inline<Int> {
        let shape = Shape { width: a.shape.width + b.shape.width, signed: a.shape.signed || b.shape.signed };
        require(limbs_needed(shape, ty) <= MAX_LIMBS)?;
        Ok(Int { limbs: self.multiply(a, b, limbs_needed(shape, ty)), shape })
    }

    /// Two numbers at the finer of their scales, and that scale.
    fn aligned(&mut self, a: (&Int, i32), b: (&Int, i32)) -> Inline<(Int, Int, i32)> {
        let scale = a.1.max(b.1);
        let [a, b] = [a, b].map(|(int, from)| {
            let shape = int.shape.widened(scale.abs_diff(from));
            require(shape.limb_count() <= MAX_ALIGNED_LIMBS)?;
            Ok(if from == scale {
                int.clone()
            } else {
                Int { limbs: self.scale(int, (scale - from).into(), shape.limb_count()), shape }
            })
        });
        Ok((a?, b?, scale))
    }

    /// Takes an exact result from its own scale to the goal's.
    fn rescale(&mut self, int: &Int, scale: i32, goal: Goal) -> Int {
        let bits = scale.abs_diff(goal.scale);
        match scale.cmp(&goal.scale) {
            Ordering::Equal => int.clone(),
            Ordering::Greater => self.shift_right_rounded(int, bits, goal.ty.rounding()),
            Ordering::Less => self.shift_left_by(int, bits, goal.ty),
        }
    }

    fn scaled_sum(&mut self, a: (&Int, i32), b: (&Int, i32), subtract: bool, goal: Goal) -> Inline<Int> {
        let (a, b, scale) = self.aligned(a, b)?;
        let sum = self.sum(&a, &b, subtract, goal.type_at(scale));
        Ok(self.rescale(&sum, scale, goal))
    }

    fn sum(&mut self, a: &Int, b: &Int, subtract: bool, ty: IntType) -> Int {
        let common = a.shape.union(b.shape);
        let shape = Shape { width: common.width + 1, signed: common.signed || subtract };
        Int { limbs: self.add(a, b, subtract, limbs_needed(shape, ty)), shape }
    }

    /// Applies the overflow mode of `dst`, and writes it.
    pub fn fit(&mut self, dst: Reg, exact: &Int) -> Inline {
        let ty = self.inline_type(dst)?;
        let mut result = self.wrap(exact, ty.into());
        match ty.overflow() {
            _ if exact.shape.fits(ty.into()) => {}
            Overflow::Wrap => {}
            Overflow::Sat => result.limbs = self.saturate(exact, &result, ty),
            Overflow::Trap => {
                let differs = self.compare(Condition::Ne, &result, exact);
                self.overflow_if(dst, differs);
            }
        }
        self.write(dst, &result.limbs);
        Ok(())
    }

    fn saturate(&mut self, exact: &Int, wrapped: &Int, ty: IntType) -> Vec<Value> {
        let [min, max] = [IntType::write_min, IntType::write_max].map(|write_limit| {
            let mut limbs = vec![0; ty.limb_count()];
            write_limit(ty, &mut limbs);
            limbs.into_iter().map(|limb| self.word(limb)).collect::<Vec<_>>()
        });
        if let [value] = exact.limbs[..]
            && wrapped.shape.fits(Shape::I64)
        {
            if !exact.shape.signed {
                return vec![self.ins().umin(value, max[0])];
            }
            let capped = self.ins().smin(value, max[0]);
            return vec![self.ins().smax(capped, min[0])];
        }
        let (differs, is_negative) = (self.compare(Condition::Ne, wrapped, exact), self.is_negative(exact));
        let limit = self.select_each(is_negative, &min, &max);
        self.select_each(differs, &limit, &wrapped.limbs)
    }

    pub fn convert(&mut self, dst: Reg, src: Operand) -> Inline {
        let goal = self.goal(dst)?;
        let exact = match self.site.ty(src).as_int() {
            // Wrapping looks only at the low limbs, however many there are.
            Some(wide) if self.class(src) == Class::Memory && goal.type_at(0).overflow() == Overflow::Wrap => {
                let memory = self.memory_of(src);
                Int { limbs: self.load_parts(memory, self.class(dst)), shape: wide.into() }
            }
            _ => self.int(src)?,
        };
        let exact = self.rescale(&exact, self.scale_of(src), goal);
        self.fit(dst, &exact)
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Inline {
        let (goal, value, scale) = (self.goal(dst)?, self.int(src)?, self.scale_of(src));
        let (zero, one) = (Int::word(self.word(0), Shape::unsigned(1)), Int::word(self.word(1), Shape::unsigned(1)));
        let (exact, scale) = match (op, op.direction()) {
            (UnaryOp::Neg, _) => (self.sum(&zero, &value, true, goal.type_at(scale)), scale),
            (UnaryOp::Abs, _) => (self.magnitude(&value), scale),
            (UnaryOp::NextUp | UnaryOp::NextDown, _) => {
                (self.sum(&value, &one, op == UnaryOp::NextDown, goal.ty), scale)
            }
            (UnaryOp::Sqrt, _) => {
                require(scale <= 2 * goal.scale)?;
                let (radicand, ..) = self.aligned((&value, scale), (&zero, 2 * goal.scale))?;
                (self.square_root(&radicand, goal.ty)?, goal.scale)
            }
            (_, Some(_)) if scale <= 0 => (value, scale),
            (_, Some(direction)) => (self.shift_right_rounded(&value, scale as u32, direction), 0),
            _ => return Err(NotInline),
        };
        let exact = self.rescale(&exact, scale, goal);
        self.fit(dst, &exact)
    }

    pub fn extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        self.inline_type(dst)?;
        let (a, b) = (self.whole_int(lhs)?, self.whole_int(rhs)?);
        let takes_first = self.compare(if op.takes_lesser() { Condition::Lt } else { Condition::Gt }, &a, &b);
        let limbs = self.select_each(takes_first, &a.limbs, &b.limbs);
        self.write(dst, &limbs);
        Ok(())
    }

    /// Whether `lhs op rhs` holds, for operands of any type.
    pub fn condition(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Inline<Value> {
        let (a, b) = match self.site.ty(lhs) {
            _ if self.has_float() => return self.compare_floats(op, lhs, rhs),
            Type::Bool | Type::Number(_) => {
                let (a, b) = (self.int(lhs)?, self.int(rhs)?);
                self.aligned((&a, self.scale_of(lhs)), (&b, self.scale_of(rhs))).map(|(a, b, _)| (a, b))?
            }
            _ => return self.equality(op, lhs, rhs),
        };
        Ok(self.compare(op, &a, &b))
    }

    pub fn order(&mut self, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let (above, below) = (self.condition(Condition::Gt, lhs, rhs)?, self.condition(Condition::Lt, lhs, rhs)?);
        if self.has_float() {
            let is_equal = self.condition(Condition::Eq, lhs, rhs)?;
            let relations = self.count_flags(&[above, below, is_equal]);
            let is_unordered = self.test(IntCC::Equal, relations, 0);
            self.fall_back_if(is_unordered);
        }
        let order = self.ins().isub(above, below);
        let order = self.ins().sextend(types::I64, order);
        self.write(dst, &[order]);
        Ok(())
    }
}
