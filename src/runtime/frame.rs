//! Frames, which both tiers lay out alike on the task's own stack.
//!
//! ```text
//! | position | return address | caller | two temporaries | results | parameters | other registers | callee ...
//! ```
//!
//! A register takes whole 64-bit words. A scalar narrower than that is extended to fill one, by its signedness; an
//! array or a struct lies as it would in memory. Compiled code keeps small registers in machine registers, and uses
//! their slots only to show them to the runtime.
//!
//! The accessors here are safe to call on one condition, which the whole crate keeps: a [`Slot`] or [`Location`] is
//! used only on a frame of the function it was made for, and for no more words than its type has. The stack check
//! on every call has then reserved the memory.

#![allow(unsafe_code)]

use super::Address;
use crate::bytecode::{Function, FunctionId, Label, Reg, Table, Type, TypeId, Verified};

/// The offset in bytes of a word in a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot(u32);

impl Slot {
    /// Which instruction the frame is at. It is written only before something that may look.
    pub const POSITION: Self = Self(0);
    pub const RETURN_ADDRESS: Self = Self(8);
    /// The low half is how far down the caller's frame is, or 0. Compiled code writes it only where `try` may look.
    pub const CALLER: Self = Self(16);
    /// Where the interpreter keeps a constant operand, and an address that it is working out.
    pub const TEMPORARIES: [Self; 2] = [Self(24), Self(32)];
    /// Every frame has this word, even if its function returns nothing.
    pub const FIRST_RESULT: Self = Self(40);

    pub fn offset_bytes(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn word(self, index: u32) -> Self {
        self.plus_bytes(index * 8)
    }

    /// A part of the array or struct that starts here. Only a pointer, a slice or a string in one is a whole word.
    #[inline(always)]
    pub fn plus_bytes(self, bytes: u32) -> Self {
        Self(self.0 + bytes)
    }
}

pub struct FrameLayout {
    pub results: Vec<Slot>,
    pub registers: Table<Reg, Slot>,
    /// The end of the parameters. A caller writes up to here before it checks the stack.
    pub shared_bytes: u32,
    pub size_bytes: u32,
}

impl FrameLayout {
    pub fn new(module: &Verified, function: &Function) -> Self {
        let registers = function.registers.values().map(|register| register.ty);
        Self::lay_out(module, &function.results, registers, function.parameter_count as usize)
    }

    /// The part that is the same for every function that a value of this type can call. Its first register is the
    /// pointer to which the function is bound.
    pub fn of_function_type(module: &Verified, ty: TypeId) -> Self {
        let (parameters, results) = Self::signature(module, ty);
        Self::lay_out(module, results, parameters, usize::MAX)
    }

    /// The parameters and the results of such a function, with an `i64` standing for the pointer.
    pub fn signature(module: &Verified, ty: TypeId) -> (impl Iterator<Item = TypeId>, &[TypeId]) {
        let Type::Function { parameters, results } = &module.types[ty] else { unreachable!("it is a function") };
        ([TypeId::I64].into_iter().chain(parameters.iter().copied()), results)
    }

    fn lay_out(
        module: &Verified,
        results: &[TypeId],
        registers: impl Iterator<Item = TypeId>,
        parameter_count: usize,
    ) -> Self {
        let mut end = Slot::FIRST_RESULT;
        let place = |end: &mut Slot, ty| std::mem::replace(end, end.word(module.layout(ty).words()));
        let results = results.iter().map(|&ty| place(&mut end, ty)).collect();
        end.0 = end.0.max(Slot::FIRST_RESULT.word(1).0);
        let registers: Table<Reg, _> = registers.map(|ty| place(&mut end, ty)).collect();
        let first_local = registers.values().nth(parameter_count);
        Self { results, shared_bytes: first_local.unwrap_or(&end).0, registers, size_bytes: end.0 }
    }

    /// A slot of a callee's frame, as seen from this one.
    pub fn in_callee(&self, slot: Slot) -> Slot {
        Slot(self.size_bytes + slot.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub function: FunctionId,
    pub label: Label,
}

impl Position {
    #[inline(always)]
    pub fn to_word(self) -> u64 {
        u64::from(self.function.0) << 32 | u64::from(self.label.0)
    }

    #[inline(always)]
    pub fn from_word(word: u64) -> Self {
        Self { function: FunctionId((word >> 32) as u32), label: Label(word as u32) }
    }
}

/// A bit that no label has. Set in a frame's position, it lasts until the frame makes another call.
const MARK: u64 = 1 << 31;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(transparent)]
pub struct Frame(Address);

impl Frame {
    /// # Safety
    ///
    /// `address` must be within a task's stack, and the frame must pass the stack check before it is used beyond
    /// what its caller reserved.
    #[inline(always)]
    pub unsafe fn at(address: Address) -> Self {
        Self(address)
    }

    #[inline(always)]
    pub fn start(self) -> Address {
        self.0
    }

    /// The frame of a callee, if this one has `size_bytes`.
    #[inline(always)]
    pub fn above(self, size_bytes: u32) -> Self {
        Self(self.0.plus(size_bytes.into()))
    }

    #[inline(always)]
    pub fn address_of(self, slot: Slot) -> Address {
        self.0.plus(slot.0.into())
    }

    #[inline(always)]
    pub fn get(self, slot: Slot) -> u64 {
        // SAFETY: the slot is one of this frame's.
        unsafe { self.address_of(slot).read() }
    }

    #[inline(always)]
    pub fn set(self, slot: Slot, word: u64) {
        // SAFETY: the slot is one of this frame's.
        unsafe { self.address_of(slot).write(word) }
    }

    /// The first `N` words of an operand.
    #[inline(always)]
    pub fn read<const N: usize>(self, location: Location) -> [u64; N] {
        // SAFETY: the location is one of this frame's or a constant, and its type has that many words.
        unsafe { location.resolve(self).read() }
    }

    #[inline(always)]
    pub fn write<const N: usize>(self, slot: Slot, words: [u64; N]) {
        // SAFETY: the slot is one of this frame's, and its type has that many words.
        unsafe { self.address_of(slot).write(words) }
    }

    #[inline(always)]
    pub fn copy(self, to: Slot, from: Location, words: u32) {
        // SAFETY: both are this frame's or a constant, and their type has that many words.
        unsafe { self.address_of(to).copy_from(from.resolve(self), u64::from(words) * 8) }
    }

    #[inline(always)]
    pub fn zero(self, slot: Slot, words: u32) {
        // SAFETY: the slots are this frame's.
        unsafe { self.address_of(slot).fill(0, u64::from(words) * 8) }
    }

    pub fn position(self) -> Position {
        Position::from_word(self.get(Slot::POSITION) & !MARK)
    }

    pub(super) fn mark(self) {
        self.set(Slot::POSITION, self.get(Slot::POSITION) | MARK);
    }

    pub(super) fn is_marked(self) -> bool {
        self.get(Slot::POSITION) & MARK != 0
    }

    /// Only for the outermost frame, and for one that is in a `try` or has a callee that is.
    pub(super) fn caller(self) -> Option<Self> {
        let distance = self.get(Slot::CALLER) as u32 as usize;
        (distance > 0).then(|| Self(Address(self.0.0 - distance)))
    }
}

/// Where an operand is: in the frame, or among the constants. Finding it takes no branch.
#[derive(Clone, Copy, PartialEq)]
pub struct Location {
    frame_mask: usize,
    offset: usize,
}

impl Location {
    /// `words` must outlive every use of the location.
    pub(super) fn constant(words: &[u64]) -> Self {
        Self { frame_mask: 0, offset: Address::of(words).0 }
    }

    #[inline(always)]
    pub fn resolve(self, frame: Frame) -> Address {
        Address((frame.0.0 & self.frame_mask) + self.offset)
    }
}

impl From<Slot> for Location {
    #[inline(always)]
    fn from(slot: Slot) -> Self {
        Self { frame_mask: usize::MAX, offset: slot.0 as usize }
    }
}
