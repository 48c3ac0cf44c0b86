//! Raw access to a program's memory: its stack, globals, constants and heap.

#![allow(unsafe_code)]

use crate::bytecode::{TypeId, Value, Verified};
use crate::num::IntType;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

/// Programs keep addresses in integer words, so every pointer's provenance is exposed on the way in.
///
/// Each `unsafe` method requires that the bytes it touches are live, aligned for the access, and not borrowed.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[repr(transparent)]
pub struct Address(pub usize);

impl Address {
    /// Where empty objects are: not nil, and never read.
    pub const EMPTY: Self = Self(8);

    pub fn of<T: ?Sized>(value: &T) -> Self {
        Self(ptr::from_ref(value).expose_provenance())
    }

    /// Roughly the machine's stack pointer.
    #[inline(always)]
    pub fn of_stack() -> Self {
        let local = 0u8;
        Self::of(std::hint::black_box(&local))
    }

    #[inline(always)]
    pub fn from_word(word: u64) -> Self {
        Self(word as usize)
    }

    #[inline(always)]
    pub fn to_word(self) -> u64 {
        self.0 as u64
    }

    #[inline(always)]
    pub fn plus(self, bytes: u64) -> Self {
        Self(self.0.wrapping_add(bytes as usize))
    }

    #[inline(always)]
    pub fn as_ptr<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }

    #[inline(always)]
    pub unsafe fn read<T: Copy>(self) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<T>().read() }
    }

    #[inline(always)]
    pub unsafe fn write<T: Copy>(self, value: T) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<T>().write(value) }
    }

    /// The ranges may overlap.
    #[inline(always)]
    pub unsafe fn copy_from(self, source: Self, bytes: u64) {
        // SAFETY: the caller's promise. Any address, nil too, is valid for no bytes.
        unsafe { ptr::copy(source.as_ptr::<u8>(), self.as_ptr(), bytes as usize) }
    }

    #[inline(always)]
    pub unsafe fn fill(self, byte: u8, bytes: u64) {
        // SAFETY: the caller's promise.
        unsafe { self.as_ptr::<u8>().write_bytes(byte, bytes as usize) }
    }

    /// The bytes must also stay unchanged while the slice is in use.
    #[inline(always)]
    pub unsafe fn bytes<'a>(self, length: u64) -> &'a [u8] {
        // SAFETY: the caller's promise. Only an empty string has a nil address.
        if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.as_ptr(), length as usize) } }
    }

    /// Likewise for words.
    #[inline(always)]
    pub unsafe fn words<'a>(self, count: u64) -> &'a [u64] {
        // SAFETY: the caller's promise. Only an empty slice has a nil address.
        if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.as_ptr(), count as usize) } }
    }

    /// The bytes of the string that lies here, which must stay alive while they are in use.
    #[inline(always)]
    pub unsafe fn string<'a>(self) -> &'a [u8] {
        // SAFETY: the caller's promise, and a string is an address and a length.
        unsafe {
            let [start, length] = self.read();
            Self::from_word(start).bytes(length)
        }
    }
}

/// Zeroed words, which the system provides only as it is touched. They come from its own allocator, so that a program's
/// memory does not depend on which one the host has chosen.
pub struct Region {
    start: Address,
    layout: Layout,
}

impl Region {
    pub fn new(bytes: u64) -> Option<Self> {
        let layout = Layout::from_size_align(usize::try_from(bytes.max(1)).ok()?, 8).ok()?;
        // SAFETY: the size is not zero.
        let start = unsafe { System.alloc_zeroed(layout) };
        (!start.is_null()).then(|| Self { start: Address(start.expose_provenance()), layout })
    }

    pub fn start(&self) -> Address {
        self.start
    }

    pub fn size_bytes(&self) -> u64 {
        self.layout.size() as u64
    }

    pub fn end(&self) -> Address {
        self.start.plus(self.size_bytes())
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe { System.dealloc(self.start.as_ptr(), self.layout) }
    }
}

/// How a type's values move between memory and a register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Packing {
    /// A scalar of 1, 2, 4 or 8 bytes, which fills a word in a register.
    Scalar { bytes: u32, signed: bool },
    /// The same bytes in both.
    Bytes(u32),
}

impl Packing {
    pub fn of(module: &Verified, ty: TypeId) -> Self {
        let (bytes, ty) = (module.layout(ty).size_bytes, &module.types[ty]);
        if bytes > 8 || ty.is_aggregate() {
            return Self::Bytes(bytes);
        }
        Self::Scalar { bytes, signed: ty.as_number().and_then(Value::holder).is_some_and(IntType::is_signed) }
    }

    pub fn size_bytes(self) -> u32 {
        let (Self::Scalar { bytes, .. } | Self::Bytes(bytes)) = self;
        bytes
    }

    /// Where a value that is in its register form at `register` can be read as if it were in memory.
    pub fn view(self, register: Address) -> Address {
        match self {
            Self::Scalar { bytes, .. } if cfg!(target_endian = "big") => register.plus((8 - bytes).into()),
            _ => register,
        }
    }

    /// Puts a value in its register form at `register`.
    ///
    /// # Safety
    ///
    /// Both addresses must have room for a value of the type, and `memory` must hold one.
    #[inline(always)]
    pub unsafe fn load(self, register: Address, memory: Address) {
        // SAFETY: the caller's promise.
        unsafe {
            register.write::<u64>(match self {
                Self::Scalar { bytes: 1, signed: false } => memory.read::<u8>().into(),
                Self::Scalar { bytes: 2, signed: false } => memory.read::<u16>().into(),
                Self::Scalar { bytes: 4, signed: false } => memory.read::<u32>().into(),
                Self::Scalar { bytes: 1, .. } => memory.read::<i8>() as u64,
                Self::Scalar { bytes: 2, .. } => memory.read::<i16>() as u64,
                Self::Scalar { bytes: 4, .. } => memory.read::<i32>() as u64,
                Self::Scalar { .. } => memory.read(),
                Self::Bytes(bytes) => return register.copy_from(memory, bytes.into()),
            })
        }
    }

    /// Stores a value that is in its register form at `register`.
    ///
    /// # Safety
    ///
    /// Both addresses must hold a value of the type.
    #[inline]
    pub unsafe fn store(self, memory: Address, register: Address) {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Scalar { bytes: 1, .. } => memory.write(register.read::<u64>() as u8),
                Self::Scalar { bytes: 2, .. } => memory.write(register.read::<u64>() as u16),
                Self::Scalar { bytes: 4, .. } => memory.write(register.read::<u64>() as u32),
                Self::Scalar { .. } => memory.write(register.read::<u64>()),
                Self::Bytes(bytes) => memory.copy_from(register, bytes.into()),
            }
        }
    }
}
