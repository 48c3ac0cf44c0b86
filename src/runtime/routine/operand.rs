//! Typed views of an instruction's operands, which let the routines be safe code.

#![allow(unsafe_code)]

use crate::bytecode::{Operand, Reg, Type};
use crate::num::{IntRef, IntType, Overflow, Scratch};
use crate::runtime::task::Workspace;
use crate::runtime::{Address, Fault, Frame, Location, Site, Slot, Task};
use std::slice;

/// An integer, or a bool, to read.
#[derive(Clone, Copy)]
pub struct Int {
    location: Location,
    pub ty: IntType,
}

impl Int {
    pub fn new(site: Site, operand: Operand) -> Self {
        let ty = if *site.ty(operand) == Type::Bool { IntType::U8 } else { site.int_type(operand) };
        Self { location: site.location(operand), ty }
    }

    #[inline(always)]
    pub fn get(self, frame: &Frame) -> IntRef<'_> {
        // SAFETY: the location holds that many limbs. A result that shares them is written only after it is complete.
        let limbs = unsafe { slice::from_raw_parts(self.location.resolve(*frame).as_ptr(), self.ty.limb_count()) };
        IntRef { limbs, signed: self.ty.is_signed() }
    }
}

/// An integer to write.
#[derive(Clone, Copy)]
pub struct IntResult {
    slot: Slot,
    pub ty: IntType,
    /// Whether to build it aside: the instruction reads it too, or must leave it alone if it traps.
    is_buffered: bool,
}

impl IntResult {
    pub fn new(site: Site, reg: Reg) -> Self {
        let ty = site.int_type(reg);
        let mut is_buffered = ty.overflow() == Overflow::Trap;
        site.instruction().for_each_use(|operand| is_buffered |= operand == reg.into());
        Self { slot: site.slot(reg), ty, is_buffered }
    }

    #[inline(always)]
    pub fn write(
        self,
        task: &mut Task,
        frame: Frame,
        compute: impl FnOnce(&mut [u64], &mut Scratch) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (Workspace { context, limbs: buffer, .. }, count) = (&mut task.workspace, self.ty.limb_count());
        // SAFETY: the register has that many limbs, and any operand that shares them is no longer borrowed.
        let register = || unsafe { slice::from_raw_parts_mut(frame.address_of(self.slot).as_ptr(), count) };
        if self.is_buffered && buffer.len() < count {
            buffer.resize(count, 0);
        }
        compute(if self.is_buffered { &mut buffer[..count] } else { register() }, &mut context.scratch)?;
        if self.is_buffered {
            register().copy_from_slice(&buffer[..count]);
        }
        Ok(())
    }
}

/// An integer of at most 64 bits: an index, a length or a radix.
#[derive(Clone, Copy)]
pub struct Word {
    location: Location,
    signed: bool,
}

impl Word {
    pub fn new(site: Site, operand: Operand) -> Self {
        Self { location: site.location(operand), signed: site.int_type(operand).is_signed() }
    }

    #[inline(always)]
    pub fn get(self, frame: Frame) -> i128 {
        let [word] = frame.read(self.location);
        if self.signed { (word as i64).into() } else { word.into() }
    }
}

/// A string or a slice to read.
#[derive(Clone, Copy)]
pub struct Sequence {
    location: Location,
    is_string: bool,
}

/// The value of a string or a slice. A string's capacity is its length.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Address,
    pub length: u64,
    pub capacity: u64,
}

impl Sequence {
    pub fn new(site: Site, operand: Operand) -> Self {
        Self { location: site.location(operand), is_string: *site.ty(operand) == Type::String }
    }

    #[inline(always)]
    pub fn get(self, frame: Frame) -> Span {
        let [start, length] = frame.read(self.location);
        let capacity = if self.is_string { length } else { frame.read::<3>(self.location)[2] };
        Span { start: Address::from_word(start), length, capacity }
    }

    #[inline(always)]
    pub fn bytes(self, frame: &Frame) -> &[u8] {
        assert!(self.is_string, "only a string's bytes cannot change");
        let Span { start, length, .. } = self.get(*frame);
        // SAFETY: a string is that many bytes that never change, and the operand keeps them alive.
        unsafe { start.bytes(length) }
    }
}

/// A string or a slice to write.
#[derive(Clone, Copy)]
pub struct SequenceResult {
    slot: Slot,
    pub is_string: bool,
}

impl SequenceResult {
    pub fn new(site: Site, reg: Reg) -> Self {
        Self { slot: site.slot(reg), is_string: *site.ty(reg) == Type::String }
    }

    #[inline(always)]
    pub fn set(self, frame: Frame, span: Span) {
        frame.write(self.slot, [span.start.to_word(), span.length]);
        if !self.is_string {
            frame.set(self.slot.word(2), span.capacity);
        }
    }
}
