//! Integer arithmetic by the one rule: each operation makes its exact result, and one function fits it.

use super::convention::{Class, MAX_LIMBS};
use super::limbs::{Int, Shape};
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{ArithmeticOp, Condition, ExtremeOp, Operand, Reg, Type, UnaryOp};
use crate::num::{IntRef, IntType, Overflow};
use crate::runtime::FaultKind;
use cranelift_codegen::ir::{InstBuilder, Value, types};

pub fn require(holds: bool) -> Inline {
    if holds { Ok(()) } else { Err(NotInline) }
}

/// How many limbs of an exact result it takes to fit it into `ty`.
pub fn limbs_needed(exact: Shape, ty: IntType) -> usize {
    if ty.overflow() == Overflow::Wrap { exact.limb_count().min(ty.limb_count()) } else { exact.limb_count() }
}

impl Translator<'_> {
    /// The operand's type, if it is an integer that is held in variables. A bool counts as a `u1`.
    pub fn inline_type(&self, operand: impl Into<Operand>) -> Inline<IntType> {
        let operand = operand.into();
        match (self.site.ty(operand), self.class(operand)) {
            (&Type::Int(ty), Class::Words(_)) => Ok(ty),
            (Type::Bool, _) => IntType::new(1, false).ok_or(NotInline),
            _ => Err(NotInline),
        }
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
        Ok(Int { shape: self.inline_type(operand)?.into(), limbs: self.read(operand) })
    }

    /// The value of an integer constant that a word holds, signed or not.
    pub fn small_constant(&self, operand: Operand) -> Option<i128> {
        let (Operand::Constant(id), Some(ty)) = (operand, self.site.ty(operand).as_int()) else { return None };
        let value = IntRef { limbs: self.site.image.constant(id), signed: ty.is_signed() };
        value.to_u64().map(i128::from).or(value.to_i64().map(i128::from))
    }

    pub fn arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let exact = self.exact(op, self.inline_type(dst)?, lhs, rhs)?;
        self.fit(dst, &exact)
    }

    pub fn checked(&mut self, op: ArithmeticOp, dst: Reg, overflowed: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let ty = self.inline_type(dst)?.with_overflow(Overflow::Trap);
        let exact = self.exact(op, ty, lhs, rhs)?;
        let wrapped = self.wrap(&exact, ty.into());
        let differs = self.compare(Condition::Ne, &wrapped, &exact);
        self.write(dst, &wrapped.limbs);
        self.write_flag(overflowed, differs);
        Ok(())
    }

    /// The result rounded by the mode of `ty`, with as many limbs as fitting it there will look at.
    fn exact(&mut self, op: ArithmeticOp, ty: IntType, lhs: Operand, rhs: Operand) -> Inline<Int> {
        let (a, b) = (self.int(lhs)?, self.int(rhs)?);
        match op {
            ArithmeticOp::Add => Ok(self.sum(&a, &b, false, ty)),
            ArithmeticOp::Sub => Ok(self.sum(&a, &b, true, ty)),
            ArithmeticOp::Mul => {
                let shape = Shape { width: a.shape.width + b.shape.width, signed: a.shape.signed || b.shape.signed };
                require(limbs_needed(shape, ty) <= MAX_LIMBS)?;
                Ok(Int { limbs: self.multiply(&a, &b, limbs_needed(shape, ty)), shape })
            }
            ArithmeticOp::Div => match self.small_constant(rhs) {
                Some(power @ 2..) if power.count_ones() == 1 => {
                    Ok(self.shift_right_rounded(&a, power.ilog2(), ty.rounding()))
                }
                _ => self.divide(&a, &b, ty).map(|(quotient, _)| quotient),
            },
            ArithmeticOp::Rem => self.divide(&a, &b, ty).map(|(_, remainder)| remainder),
            ArithmeticOp::Gcd => self.gcd(&a, &b),
            ArithmeticOp::Shl => self.shift_left(&a, rhs, ty),
        }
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
                self.fault_if(differs, FaultKind::Overflow);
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
        let ty = self.inline_type(dst)?;
        let exact = match *self.site.ty(src) {
            // Wrapping looks only at the low limbs, however many there are.
            Type::Int(wide) if self.class(src) == Class::Memory && ty.overflow() == Overflow::Wrap => {
                let memory = self.memory_of(src);
                Int { limbs: self.load_parts(memory, self.class(dst)), shape: wide.into() }
            }
            _ => self.int(src)?,
        };
        self.fit(dst, &exact)
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Inline {
        let (ty, value) = (self.inline_type(dst)?, self.int(src)?);
        let exact = match op {
            UnaryOp::Neg => {
                let zero = Int::word(self.word(0), Shape::unsigned(1));
                self.sum(&zero, &value, true, ty)
            }
            UnaryOp::Abs => self.magnitude(&value),
            UnaryOp::Sqrt => self.square_root(&value, ty)?,
        };
        self.fit(dst, &exact)
    }

    pub fn extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let (a, b) = (self.whole_int(lhs)?, self.whole_int(rhs)?);
        let takes_first = self.compare(if op == ExtremeOp::Min { Condition::Lt } else { Condition::Gt }, &a, &b);
        let limbs = self.select_each(takes_first, &a.limbs, &b.limbs);
        self.write(dst, &limbs);
        Ok(())
    }

    /// Whether `lhs op rhs` holds, for operands of any type.
    pub fn condition(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Inline<Value> {
        let (a, b) = match self.site.ty(lhs) {
            Type::Float(_) => return Ok(self.compare_floats(op, lhs, rhs)),
            // A slice is compared only with nil, so its address says all.
            Type::Pointer(_) | Type::Slice(_) => {
                [lhs, rhs].map(|reference| Int::word(self.read_word(reference), Shape::I64)).into()
            }
            _ => (self.int(lhs)?, self.int(rhs)?),
        };
        Ok(self.compare(op, &a, &b))
    }

    pub fn order(&mut self, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let (above, below) = (self.condition(Condition::Gt, lhs, rhs)?, self.condition(Condition::Lt, lhs, rhs)?);
        let order = self.ins().isub(above, below);
        let order = self.ins().sextend(types::I64, order);
        self.write(dst, &[order]);
        Ok(())
    }
}
