//! Numbers of any type as operands and results, which lets their routines be safe code.

#![allow(unsafe_code)]

use crate::bytecode::{ArithmeticOp, Instruction, Operand, Reg, TypeId};
use crate::num::{BigFloat, Context, IntRef, NumberError, NumberMut, NumberRef, NumberType, Overflow, Rounding};
use crate::runtime::task::Workspace;
use crate::runtime::{Address, Fault, Frame, Location, Site, Slot, Task, big, random};
use std::slice;

/// A number of any type to read.
#[derive(Clone, Copy)]
pub struct Number {
    location: Location,
    ty: NumberType,
    words: u32,
}

impl Number {
    pub fn new(site: Site, operand: Operand) -> Self {
        Self { location: site.location(operand), ty: site.number_type(operand), words: site.words(operand) }
    }

    /// A big number without limbs of its own borrows `spare` for them.
    #[inline(always)]
    pub fn get<'a>(self, frame: &'a Frame, spare: &'a mut [u64; 2]) -> NumberRef<'a> {
        // SAFETY: the location holds that many words. A result that shares them is written only after it is complete.
        let limbs = unsafe { slice::from_raw_parts(self.location.resolve(*frame).as_ptr(), self.words as usize) };
        match self.ty {
            NumberType::Int(int) => NumberRef::Int(IntRef { limbs, signed: int.is_signed() }),
            NumberType::Fixed(fixed) => NumberRef::Fixed(IntRef { limbs, signed: fixed.is_signed() }, fixed.scale()),
            NumberType::Float(float) => NumberRef::Float(limbs, float.format()),
            // SAFETY: the operand has this type, and is a root for as long as its instruction runs.
            big => unsafe { big::decode(big, limbs, spare) },
        }
    }
}

/// A number of any type to write.
#[derive(Clone, Copy)]
pub struct NumberResult {
    slot: Slot,
    ty: NumberType,
    words: u32,
    may_draw: bool,
    /// Whether the last operand is only an exponent, and so has no say in the precision.
    has_exponent: bool,
    /// The `bigfloat` whose precision and mode the result takes, in place of those that the operands imply.
    like: Option<Number>,
    report: Report,
}

/// An error that a bool reports, so that it is no fault.
#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Nothing,
    /// True for an overflow, with the wrapped result.
    Overflow(Slot),
    /// False for no inverse, with zero.
    HasInverse(Slot),
    /// False for any error, with zero.
    Success(Slot),
}

impl NumberResult {
    pub fn new(site: Site, reg: Reg) -> Self {
        let (slot, ty, words) = (site.slot(reg), site.number_type(reg), site.words(reg));
        let has_exponent =
            matches!(site.instruction(), Instruction::Arithmetic { op: ArithmeticOp::Scalb | ArithmeticOp::Pow, .. });
        Self { slot, ty, words, may_draw: site.may_draw(), has_exponent, like: None, report: Report::Nothing }
    }

    pub fn like(self, site: Site, like: Option<Operand>) -> Self {
        Self { like: like.map(|like| Number::new(site, like)), ..self }
    }

    pub fn reporting(self, report: Report) -> Self {
        let ty = match (self.ty, report) {
            (NumberType::Int(int), Report::Overflow(_)) => NumberType::Int(int.with_overflow(Overflow::Trap)),
            (NumberType::Fixed(fixed), Report::Overflow(_)) => NumberType::Fixed(fixed.with_overflow(Overflow::Trap)),
            (ty, _) => ty,
        };
        Self { ty, report, ..self }
    }

    /// Builds the result aside, and gives it to the register unless there is a fault.
    #[inline(always)]
    pub fn write(
        &self,
        task: &mut Task,
        frame: Frame,
        operands: &[NumberRef],
        compute: impl FnOnce(NumberMut, &mut Context) -> Result<(), NumberError>,
    ) -> Result<(), Fault> {
        let Workspace { context, limbs, big_int, big_rat, big_float, .. } = &mut task.workspace;
        if limbs.len() < self.words as usize {
            limbs.resize(self.words as usize, 0);
        }
        let limbs = &mut limbs[..self.words as usize];
        let out = match self.ty {
            NumberType::Int(int) => NumberMut::Int(limbs, int),
            NumberType::Fixed(fixed) => NumberMut::Fixed(limbs, fixed),
            NumberType::Float(float) => NumberMut::Float(limbs, float),
            NumberType::BigInt(rounding) => NumberMut::BigInt(big_int, rounding),
            NumberType::Rat => NumberMut::Rat(big_rat),
            NumberType::BigFloat => {
                let (precision, rounding) = self.precision(frame, operands);
                if let Err(error) = big_float.reset(precision, rounding) {
                    return Err(task.number_fault(error));
                }
                NumberMut::BigFloat(big_float)
            }
        };
        context.draw =
            (self.may_draw && out.rounding() == Rounding::Stochastic).then(|| random::draw(&mut task.random_state));
        match (compute(out, context), self.report) {
            (Ok(()), Report::Nothing) => {}
            (Ok(()), Report::Overflow(flag)) => frame.set(flag, 0),
            (Ok(()), Report::HasInverse(flag) | Report::Success(flag))
            | (Err(NumberError::Overflow), Report::Overflow(flag)) => frame.set(flag, 1),
            (Err(NumberError::NoInverse), Report::HasInverse(flag)) | (Err(_), Report::Success(flag)) => {
                frame.set(flag, 0);
                frame.zero(self.slot, self.words);
                return Ok(());
            }
            (Err(error), _) => return Err(task.number_fault(error)),
        }
        match self.ty {
            NumberType::BigInt(_) | NumberType::Rat | NumberType::BigFloat => return self.store_big(task, frame),
            _ if self.words == 1 => frame.set(self.slot, task.workspace.limbs[0]),
            _ => frame.copy(self.slot, Location::constant(&task.workspace.limbs), self.words),
        }
        Ok(())
    }

    fn precision(&self, frame: Frame, operands: &[NumberRef]) -> (u32, Rounding) {
        match self.like {
            Some(like) => BigFloat::precision_for(&[like.get(&frame, &mut [0; 2])]),
            None => BigFloat::precision_for(&operands[..operands.len() - usize::from(self.has_exponent)]),
        }
    }

    /// Moves the big number in the workspace to the heap and the register.
    fn store_big(&self, task: &mut Task, frame: Frame) -> Result<(), Fault> {
        let big::Encoded { mut words, limbs } = big::encode(match self.ty {
            NumberType::Rat => NumberRef::Rat(task.workspace.big_rat.view()),
            NumberType::BigFloat => NumberRef::BigFloat(task.workspace.big_float.view()),
            _ => NumberRef::BigInt(task.workspace.big_int.view()),
        });
        let [(first, first_bytes), (second, second_bytes)] =
            limbs.map(|limbs| (Address::of(limbs), size_of_val(limbs) as u64));
        if first_bytes > 0 {
            let object = task.allocate(frame, TypeId::U8, first_bytes + second_bytes)?;
            // SAFETY: the object has room for both runs of limbs, which allocating left alone in the workspace.
            unsafe {
                object.copy_from(first, first_bytes);
                object.plus(first_bytes).copy_from(second, second_bytes);
            }
            words[0] = object.to_word();
        }
        (0..self.words).for_each(|index| frame.set(self.slot.word(index), words[index as usize]));
        Ok(())
    }
}
