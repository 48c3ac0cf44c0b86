//! The operations on memory. Each is a way to find an address, which may fault, and something to do there.

#![allow(unsafe_code)]

use super::lower::faulted;
use super::threading::{Ip, Next, Operation, Step};
use super::value::Value;
use crate::runtime::{Address, Fault, FaultKind, Frame, Location, Position, Slot, Task};
use std::marker::PhantomData;

/// One is made only for a place that the verifier has typed, with the effect for that type.
#[derive(Clone, Copy)]
pub struct Access<L, E> {
    pub place: L,
    pub effect: E,
    pub position: Position,
}

impl<L: Locate, E: Effect> Operation for Access<L, E> {
    #[inline(always)]
    fn run<N: Next>(&self, mut step: Step) -> Ip {
        match self.place.locate(&step) {
            Some(address) => {
                // SAFETY: the place passed its checks, and has the effect's type.
                unsafe { self.effect.at(address, &mut step) };
                N::proceed(step)
            }
            None => explain(&self.place, step.frame, step.task, step.word, &self.position),
        }
    }
}

/// Looks again to see which check failed, so that a handler need not keep the details.
#[cold]
#[inline(never)]
fn explain(place: &impl Locate, frame: Frame, task: &mut Task, word: u64, position: &Position) -> Ip {
    let step = Step { frame, task, next: Ip::FAULTED, word, double: 0.0, header: Ip::FAULTED };
    let fault = place.fault(&step);
    frame.set(Slot::POSITION, position.to_word());
    let _ = step.task.raise(frame, fault);
    faulted()
}

pub trait Locate: Copy + 'static {
    fn locate(&self, step: &Step) -> Option<Address>;

    /// Why there is no address.
    fn fault(&self, _: &Step) -> Fault {
        FaultKind::NilPointer.into()
    }
}

#[derive(Clone, Copy)]
pub struct Local(pub Slot);

impl Locate for Local {
    #[inline(always)]
    fn locate(&self, step: &Step) -> Option<Address> {
        Some(step.frame.address_of(self.0))
    }
}

#[derive(Clone, Copy)]
pub struct Global(pub u32);

impl Locate for Global {
    #[inline(always)]
    fn locate(&self, step: &Step) -> Option<Address> {
        Some(step.task.globals.plus(self.0 as u64))
    }
}

/// A pointer and an offset.
#[derive(Clone, Copy)]
pub struct Field<Pointer>(pub Pointer, pub u32);

impl<Pointer: Value> Locate for Field<Pointer> {
    #[inline(always)]
    fn locate(&self, step: &Step) -> Option<Address> {
        match self.0.word(step) {
            0 => None,
            pointer => Some(Address::from_word(pointer).plus(self.1 as u64)),
        }
    }
}

/// Where in an array the part that is wanted of each element lies.
pub trait Spacing: Copy + 'static {
    fn offset_bytes(self, index: u64) -> u64;
}

#[derive(Clone, Copy)]
pub struct Strided {
    pub stride_bytes: u32,
    pub offset: u32,
}

impl Spacing for Strided {
    #[inline(always)]
    fn offset_bytes(self, index: u64) -> u64 {
        self.offset as u64 + index * self.stride_bytes as u64
    }
}

/// The elements are just the scalars, which the machine can index by itself.
#[derive(Clone, Copy)]
pub struct Dense<const BYTES: u64>;

impl<const BYTES: u64> Spacing for Dense<BYTES> {
    #[inline(always)]
    fn offset_bytes(self, index: u64) -> u64 {
        index * BYTES
    }
}

#[derive(Clone, Copy)]
pub struct Element<Sequence, Index, S> {
    pub sequence: Sequence,
    pub index: Index,
    pub spacing: S,
    pub fault: FaultKind,
}

impl<Sequence: Elements, Index: Value, S: Spacing> Locate for Element<Sequence, Index, S> {
    #[inline(always)]
    fn locate(&self, step: &Step) -> Option<Address> {
        let index = self.index.word(step);
        match self.sequence.start_and_length(step) {
            Some((start, length)) if index < length => Some(start.plus(self.spacing.offset_bytes(index))),
            _ => None,
        }
    }

    fn fault(&self, step: &Step) -> Fault {
        match self.sequence.start_and_length(step) {
            Some((_, length)) => Fault { kind: self.fault, index: self.index.word(step), length },
            None => FaultKind::NilPointer.into(),
        }
    }
}

/// What can be indexed.
pub trait Elements: Copy + 'static {
    /// `None` if it is behind a nil pointer.
    fn start_and_length(&self, step: &Step) -> Option<(Address, u64)>;
}

/// With its length.
#[derive(Clone, Copy)]
pub struct Array<Base>(pub Base, pub u32);

impl<Base: Locate> Elements for Array<Base> {
    #[inline(always)]
    fn start_and_length(&self, step: &Step) -> Option<(Address, u64)> {
        Some((self.0.locate(step)?, self.1 as u64))
    }
}

/// Or a string.
#[derive(Clone, Copy)]
pub struct Slice<Base>(pub Base);

impl<Base: Locate> Elements for Slice<Base> {
    #[inline(always)]
    fn start_and_length(&self, step: &Step) -> Option<(Address, u64)> {
        let slice = self.0.locate(step)?;
        // SAFETY: the verifier found a slice or a string at the base, and both start with these words.
        Some(unsafe { (Address::from_word(slice.read()), slice.plus(8).read()) })
    }
}

pub trait Effect: Copy + 'static {
    /// # Safety
    ///
    /// There must be a value of the effect's size at the address.
    unsafe fn at(&self, address: Address, step: &mut Step);
}

/// A way to get a word from an address.
pub trait Fetch: Copy + 'static {
    /// # Safety
    ///
    /// As for [`Effect::at`].
    unsafe fn fetch(address: Address) -> u64;
}

#[derive(Clone, Copy)]
pub struct AddressOf;

impl Fetch for AddressOf {
    #[inline(always)]
    unsafe fn fetch(address: Address) -> u64 {
        address.to_word()
    }
}

/// It need not be aligned, since it may stand for a struct.
pub trait Scalar: Fetch {
    /// # Safety
    ///
    /// As for [`Effect::at`].
    unsafe fn store(address: Address, word: u64);
}

macro_rules! scalars {
    ($($ty:ty),*) => {$(
        impl Fetch for $ty {
            #[inline(always)]
            unsafe fn fetch(address: Address) -> u64 {
                // SAFETY: the caller's promise.
                Self::from_ne_bytes(unsafe { address.read() }) as _
            }
        }

        impl Scalar for $ty {
            #[inline(always)]
            unsafe fn store(address: Address, word: u64) {
                // SAFETY: the caller's promise.
                unsafe { address.write(Self::to_ne_bytes(word as _)) }
            }
        }
    )*};
}
scalars!(u8, i8, u16, i16, u32, i32, u64);

#[derive(Clone, Copy)]
pub struct Load<T>(Slot, PhantomData<T>);

impl<T> Load<T> {
    pub fn new(dst: Slot) -> Self {
        Self(dst, PhantomData)
    }
}

impl<T: Fetch> Effect for Load<T> {
    #[inline(always)]
    unsafe fn at(&self, address: Address, step: &mut Step) {
        // SAFETY: the caller's promise.
        step.word = unsafe { T::fetch(address) };
        step.frame.set(self.0, step.word);
    }
}

#[derive(Clone, Copy)]
pub struct LoadDouble(pub Slot);

impl Effect for LoadDouble {
    #[inline(always)]
    unsafe fn at(&self, address: Address, step: &mut Step) {
        // SAFETY: the caller's promise. Were it not volatile, it would be read as a word and take a detour.
        step.double = unsafe { address.as_ptr::<f64>().read_volatile() };
        step.word = step.double.to_bits();
        step.frame.set(self.0, step.word);
    }
}

#[derive(Clone, Copy)]
pub struct Store<T, V>(V, PhantomData<T>);

impl<T, V> Store<T, V> {
    pub fn new(value: V) -> Self {
        Self(value, PhantomData)
    }
}

impl<T: Scalar, V: Value> Effect for Store<T, V> {
    #[inline(always)]
    unsafe fn at(&self, address: Address, step: &mut Step) {
        // SAFETY: the caller's promise.
        unsafe { T::store(address, self.0.word(step)) }
    }
}

/// The size of a value that lies alike in memory and in a register.
pub trait Block: Copy + 'static {
    /// # Safety
    ///
    /// Both addresses must have such a value, and be the same or clear of each other.
    unsafe fn copy(self, to: Address, from: Address);
}

#[derive(Clone, Copy)]
pub struct Bytes(pub u32);

impl Block for Bytes {
    #[inline(always)]
    unsafe fn copy(self, to: Address, from: Address) {
        // SAFETY: the caller's promise.
        unsafe { to.copy_from(from, self.0.into()) }
    }
}

/// Copied one by one, for the reason that [`CopyWords`](super::value::CopyWords) gives.
#[derive(Clone, Copy)]
pub struct Words<const COUNT: u64>;

impl<const COUNT: u64> Block for Words<COUNT> {
    #[inline(always)]
    unsafe fn copy(self, to: Address, from: Address) {
        for index in 0..COUNT {
            // SAFETY: the caller's promise.
            unsafe { u64::store(to.plus(index * 8), u64::fetch(from.plus(index * 8))) }
        }
    }
}

#[derive(Clone, Copy)]
pub struct LoadBlock<B>(pub Slot, pub B);

impl<B: Block> Effect for LoadBlock<B> {
    #[inline(always)]
    unsafe fn at(&self, address: Address, step: &mut Step) {
        // SAFETY: the caller's promise, and the register has the place's type.
        unsafe { self.1.copy(step.frame.address_of(self.0), address) }
    }
}

#[derive(Clone, Copy)]
pub struct StoreBlock<B>(pub Location, pub B);

impl<B: Block> Effect for StoreBlock<B> {
    #[inline(always)]
    unsafe fn at(&self, address: Address, step: &mut Step) {
        // SAFETY: the caller's promise, and the operand has the place's type.
        unsafe { self.1.copy(address, self.0.resolve(step.frame)) }
    }
}
