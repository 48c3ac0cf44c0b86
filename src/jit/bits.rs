//! Logic, shifts, permutations, counts and fields.

use super::integer::{limbs_needed, require};
use super::limbs::{Int, Shape};
use super::translate::{Inline, Translator};
use crate::bytecode::{BitwiseOp, Condition, CountOp, Operand, PermuteOp, Reg, ShiftOp};
use crate::num::{IntType, Overflow};
use crate::runtime::FaultKind;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

/// How far to move some bits.
#[derive(Clone, Copy)]
enum Distance {
    Constant(u32),
    /// Unsigned, and perhaps past the width. Only integers of one or two limbs move by such a distance inline.
    Variable(Value),
}

impl Translator<'_> {
    pub fn bitwise(&mut self, op: BitwiseOp, dst: Reg, lhs: Operand, rhs: Operand) -> Inline {
        let (a, b) = (self.whole_int(lhs)?, self.whole_int(rhs)?);
        let limbs = self.combine(op, &a.limbs, &b.limbs);
        self.write(dst, &limbs);
        Ok(())
    }

    fn combine(&mut self, op: BitwiseOp, a: &[Value], b: &[Value]) -> Vec<Value> {
        let combine = |(&a, &b)| match op {
            BitwiseOp::And => self.ins().band(a, b),
            BitwiseOp::Or => self.ins().bor(a, b),
            BitwiseOp::Xor => self.ins().bxor(a, b),
            BitwiseOp::AndNot => {
                let flipped = self.ins().bnot(b);
                self.ins().band(a, flipped)
            }
        };
        a.iter().zip(b).map(combine).collect()
    }

    /// Writes the low bits of some limbs, whatever the overflow mode.
    fn write_bits(&mut self, dst: Reg, limbs: Vec<Value>) -> Inline {
        let wrapped = self.wrap_limbs(limbs, self.inline_type(dst)?.into());
        self.write(dst, &wrapped.limbs);
        Ok(())
    }

    /// The distance for a shift of a `ty`, which faults if it is negative.
    fn shift_distance(&mut self, count: Operand, ty: IntType) -> Inline<Distance> {
        if let Some(count @ 0..) = self.small_constant(count) {
            return Ok(Distance::Constant(count.min(ty.width().into()) as u32));
        }
        let count = self.int(count)?;
        require(count.limbs.len() == 1 && ty.limb_count() <= 2)?;
        if count.shape.signed {
            let is_negative = self.is_negative(&count);
            self.fault_if(is_negative, FaultKind::NegativeShift);
        }
        Ok(Distance::Variable(count.limbs[0]))
    }

    /// The low `count` limbs of the value moved left, or right.
    fn moved(&mut self, int: &Int, distance: Distance, is_left: bool, count: usize) -> Vec<Value> {
        let distance = match distance {
            Distance::Constant(bits) => {
                return self.scale(int, if is_left { bits.into() } else { -i64::from(bits) }, count);
            }
            Distance::Variable(distance) => distance,
        };
        // The machine takes the distance modulo the width.
        let limbs = self.resize(int, if is_left { count } else { int.limbs.len() });
        let (value, furthest) = (self.pack(&limbs), self.word(limbs.len() as u64 * 64 - 1));
        if !is_left && int.shape.signed {
            let distance = self.ins().umin(distance, furthest);
            let moved = self.ins().sshr(value, distance);
            return self.unpack(moved)[..count].into();
        }
        let moved = if is_left { self.ins().ishl(value, distance) } else { self.ins().ushr(value, distance) };
        let (moved, zeros) = (self.unpack(moved), vec![self.word(0); count]);
        let is_too_far = self.ins().icmp(IntCC::UnsignedGreaterThan, distance, furthest);
        self.select_each(is_too_far, &zeros, &moved)
    }

    /// `int * 2^count`. A shift by the width of `ty` already wraps to 0, and overflows unless it is of 0, so no
    /// shift need go further.
    pub fn shift_left(&mut self, int: &Int, count: Operand, ty: IntType) -> Inline<Int> {
        let wraps = ty.overflow() == Overflow::Wrap;
        let distance = match self.shift_distance(count, ty)? {
            Distance::Constant(bits) => return Ok(self.shift_left_by(int, bits, ty)),
            distance if wraps => distance,
            distance if ty.limb_count() > 1 => return Ok(self.shift_left_and_back(int, distance, ty)),
            Distance::Variable(distance) => {
                let width = self.word(ty.width().into());
                Distance::Variable(self.ins().umin(distance, width))
            }
        };
        let shape = int.shape.widened(ty.width());
        Ok(Int { limbs: self.moved(int, distance, true, limbs_needed(shape, ty)), shape })
    }

    /// Stands for an exact result that the machine has no shift for. It has the wrapped result's limbs, under one
    /// that puts it out of range, on the right side, if shifting back does not restore `int`.
    fn shift_left_and_back(&mut self, int: &Int, distance: Distance, ty: IntType) -> Int {
        let count = ty.limb_count();
        let moved = self.moved(int, distance, true, count);
        let wrapped = self.wrap_limbs(moved, ty.into());
        let restored = Int { limbs: self.moved(&wrapped, distance, false, count), ..wrapped };
        let (overflowed, is_negative) = (self.compare(Condition::Ne, &restored, int), self.is_negative(int));
        let (below, above, mut limbs) = (self.word(-2i64 as u64), self.word(1), self.resize(&wrapped, count + 1));
        let beyond = self.ins().select(is_negative, below, above);
        limbs[count] = self.ins().select(overflowed, beyond, limbs[count]);
        Int { limbs, shape: Shape { width: count as u32 * 64 + 2, signed: true } }
    }

    pub fn shift_left_by(&mut self, int: &Int, bits: u32, ty: IntType) -> Int {
        let (bits, shape) = (bits.min(ty.width()), int.shape.widened(bits.min(ty.width())));
        Int { limbs: self.scale(int, bits.into(), limbs_needed(shape, ty)), shape }
    }

    pub fn shift(&mut self, op: ShiftOp, dst: Reg, src: Operand, count: Operand) -> Inline {
        let (ty, int) = (self.inline_type(dst)?, self.whole_int(src)?);
        if op != ShiftOp::Right {
            return self.rotate(op == ShiftOp::RotateLeft, dst, &int, count);
        }
        let distance = self.shift_distance(count, ty)?;
        let limbs = self.moved(&int, distance, false, int.limbs.len());
        self.write(dst, &limbs);
        Ok(())
    }

    fn rotate(&mut self, is_left: bool, dst: Reg, int: &Int, count: Operand) -> Inline {
        let (width, limb_count) = (int.shape.width, int.limbs.len());
        if let (32 | 64, Ok(count)) = (width, self.int(count)) {
            // The width divides 2^64, so the count's low bits are its remainder.
            let value = if width == 32 { self.ins().ireduce(types::I32, int.limbs[0]) } else { int.limbs[0] };
            let rotated =
                if is_left { self.ins().rotl(value, count.limbs[0]) } else { self.ins().rotr(value, count.limbs[0]) };
            let rotated = if width == 32 { self.extend(rotated, int.shape.signed, types::I64) } else { rotated };
            self.write(dst, &[rotated]);
            return Ok(());
        }
        let (near, far) = match self.small_constant(count).map(|count| count.rem_euclid(width.into()) as u32) {
            Some(near) => (Distance::Constant(near), Distance::Constant(width - near)),
            None => {
                let count = self.int(count)?;
                require(count.limbs.len() == 1 && limb_count <= 2)?;
                let (magnitude, width) = (self.magnitude(&count).limbs[0], self.word(width.into()));
                let near = self.ins().urem(magnitude, width);
                let (far, is_negative) = (self.ins().isub(width, near), self.is_negative(&count));
                let both = self.select_each(is_negative, &[far, near], &[near, far]);
                (Distance::Variable(both[0]), Distance::Variable(both[1]))
            }
        };
        let bits = self.as_unsigned(int);
        let (kept, carried) =
            (self.moved(&bits, near, is_left, limb_count), self.moved(&bits, far, !is_left, limb_count));
        let limbs = self.combine(BitwiseOp::Or, &kept, &carried);
        self.write_bits(dst, limbs)
    }

    pub fn permute(&mut self, op: PermuteOp, dst: Reg, src: Operand) -> Inline {
        let int = self.whole_int(src)?;
        let limbs = int.limbs.iter();
        let limbs = match op {
            PermuteOp::Not => {
                let flipped = limbs.map(|&limb| self.ins().bnot(limb)).collect();
                return self.write_bits(dst, flipped);
            }
            PermuteOp::ReverseBits => limbs.rev().map(|&limb| self.ins().bitrev(limb)).collect(),
            PermuteOp::SwapBytes => limbs.rev().map(|&limb| self.ins().bswap(limb)).collect(),
        };
        // The value now lies at the top of its limbs.
        let raised = Int { limbs, shape: Shape { width: int.limbs.len() as u32 * 64, ..int.shape } };
        let limbs =
            self.moved(&raised, Distance::Constant(raised.shape.width - int.shape.width), false, int.limbs.len());
        self.write(dst, &limbs);
        Ok(())
    }

    pub fn count(&mut self, op: CountOp, dst: Reg, src: Operand) -> Inline {
        // Only a length means the same for a `bigint` as for the `i64` that holds it.
        let (ty, is_length) = (self.site.ty(src), matches!(op, CountOp::Length | CountOp::Log2));
        require(ty.as_int().is_some() || ty.is_bigint() && is_length)?;
        let int = self.whole_int(src)?;
        let (width, bits) = (u64::from(int.shape.width), self.as_unsigned(&int));
        let count = match op {
            CountOp::LeadingZeros => {
                let (width, length) = (self.word(width), self.bit_length(&bits));
                self.ins().isub(width, length)
            }
            CountOp::TrailingZeros => bits.limbs.iter().enumerate().rfold(self.word(width), |above, (index, &limb)| {
                let here = self.ins().ctz(limb);
                let here = self.plus(here, index as u64 * 64);
                self.ins().select(limb, here, above)
            }),
            CountOp::Ones => bits.limbs.iter().fold(self.word(0), |below, &limb| {
                let here = self.ins().popcnt(limb);
                self.ins().iadd(below, here)
            }),
            CountOp::Length | CountOp::Log2 => {
                let magnitude = self.magnitude(&int);
                let length = self.bit_length(&magnitude);
                self.plus(length, if op == CountOp::Log2 { u64::MAX } else { 0 })
            }
        };
        self.write(dst, &[count]);
        Ok(())
    }

    fn bit_length(&mut self, unsigned: &Int) -> Value {
        let lengths = (1..).zip(&unsigned.limbs).fold(None, |below, (count, &limb)| {
            let (end, zeros) = (self.word(count * 64), self.ins().clz(limb));
            let here = self.ins().isub(end, zeros);
            Some(below.map_or(here, |below| self.ins().select(limb, here, below)))
        });
        lengths.expect("an integer has a limb")
    }

    /// Where a field starts, which faults unless all of it is inside the whole.
    fn field_distance(&mut self, low_bit: Operand, field: Shape, whole: Shape) -> Inline<Distance> {
        let highest = whole.width - field.width;
        if let Some(low_bit) = self.small_constant(low_bit).filter(|low_bit| (0..=highest.into()).contains(low_bit)) {
            return Ok(Distance::Constant(low_bit as u32));
        }
        require(whole.limb_count() <= 2)?;
        let low_bit = self.read_word(low_bit);
        let is_outside = self.test(IntCC::UnsignedGreaterThan, low_bit, highest.into());
        self.fault_if(is_outside, FaultKind::BitField);
        Ok(Distance::Variable(low_bit))
    }

    pub fn extract(&mut self, dst: Reg, src: Operand, low_bit: Operand) -> Inline {
        let (field, whole) = (Shape::from(self.inline_type(dst)?), self.whole_int(src)?);
        let distance = self.field_distance(low_bit, field, whole.shape)?;
        let limbs = self.moved(&whole, distance, false, field.limb_count());
        self.write_bits(dst, limbs)
    }

    pub fn insert(&mut self, dst: Reg, src: Operand, field: Operand, low_bit: Operand) -> Inline {
        let (whole, field) = (self.whole_int(src)?, self.whole_int(field)?);
        let distance = self.field_distance(low_bit, field.shape, whole.shape)?;
        let field = self.as_unsigned(&field);
        let ones = vec![self.word(u64::MAX); field.limbs.len()];
        let mask = self.wrap_limbs(ones, field.shape);
        let [mask, field] = [mask, field].map(|bits| self.moved(&bits, distance, true, whole.limbs.len()));
        let cleared = self.combine(BitwiseOp::AndNot, &whole.limbs, &mask);
        let limbs = self.combine(BitwiseOp::Or, &cleared, &field);
        self.write_bits(dst, limbs)
    }

    pub fn concat(&mut self, dst: Reg, high: Operand, low: Operand) -> Inline {
        let (count, high, low) = (self.inline_type(dst)?.limb_count(), self.whole_int(high)?, self.whole_int(low)?);
        let low = self.as_unsigned(&low);
        let (high, low) = (self.scale(&high, low.shape.width.into(), count), self.resize(&low, count));
        let limbs = self.combine(BitwiseOp::Or, &high, &low);
        self.write_bits(dst, limbs)
    }
}
