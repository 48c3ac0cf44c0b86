//! `load`, `store` and `addr`. A place with at most one pointer and one index takes one handler; a longer one works
//! out its address in a temporary first.

#![allow(unsafe_code)]

use super::lower::{Lowering, Source, with_source};
use crate::bytecode::{Hop, Operand, Place, Reg, Root, TypeId};
use crate::runtime::map::{EntryLayout, Map};
use crate::runtime::{Address, Fault, FaultKind, Frame, Packing, Slot, Task};

/// Where an address starts, before any index.
#[derive(Clone, Copy)]
enum Base {
    Frame(Slot),
    Globals(u32),
    Pointer(Slot, u32),
}

/// A base, perhaps indexed. The offset applies after the index.
#[derive(Clone, Copy)]
struct Path {
    base: Base,
    index: Option<Indexing>,
}

#[derive(Clone, Copy)]
struct Indexing {
    index: Operand,
    /// `None` for a slice or a string, which has its own.
    length: Option<u32>,
    stride_bytes: u32,
    offset: u32,
}

/// What to do at the end of a path.
#[derive(Clone, Copy)]
enum Access {
    Load(Slot, Packing),
    Store(Operand, Packing),
    Address(Slot),
}

trait Locate: Fn(Frame, &Task) -> Result<Address, Fault> + Copy + 'static {}
impl<F: Fn(Frame, &Task) -> Result<Address, Fault> + Copy + 'static> Locate for F {}

const PARTIAL_ADDRESS: Slot = Slot::TEMPORARIES[1];

impl Lowering<'_> {
    pub fn load(&mut self, dst: Reg, place: &Place) {
        let (path, ty) = self.path(place);
        self.access(path, Access::Load(self.site.slot(dst), Packing::of(self.site.module(), ty)));
    }

    pub fn store(&mut self, place: &Place, src: Operand) {
        let (path, ty) = self.path(place);
        self.access(path, Access::Store(src, Packing::of(self.site.module(), ty)));
    }

    pub fn address(&mut self, dst: Reg, place: &Place) {
        let (path, _) = self.path(place);
        self.access(path, Access::Address(self.site.slot(dst)));
    }

    pub fn map_length(&mut self, dst: Reg, src: Operand) {
        let entry_bytes = EntryLayout::new(self.site, src).size_bytes();
        let (dst, src) = (self.site.slot(dst), self.slot(src));
        self.step(move |frame| {
            // SAFETY: the operand is a map with such entries.
            let map = unsafe { Map::at(frame.get(src), entry_bytes) };
            frame.set(dst, map.map_or(0, Map::length));
        });
    }

    /// Emits handlers for as much of the place as one path cannot express.
    fn path(&mut self, place: &Place) -> (Path, TypeId) {
        let site = self.site;
        let from = |base| Path { base, index: None };
        let mut path = from(match place.root {
            Root::Register(reg) => Base::Frame(site.slot(reg)),
            Root::Global(global) => Base::Globals(site.image.global_offsets[global]),
        });
        let (hops, ty) = site.hops(place);
        for hop in hops {
            let (index, length, stride_bytes) = match (hop, &mut path) {
                (Hop::Offset(bytes), Path { index: Some(Indexing { offset, .. }), .. })
                | (Hop::Offset(bytes), Path { base: Base::Globals(offset) | Base::Pointer(_, offset), .. }) => {
                    *offset += bytes;
                    continue;
                }
                (Hop::Offset(bytes), Path { base: Base::Frame(slot), .. }) => {
                    *slot = slot.plus_bytes(bytes);
                    continue;
                }
                (Hop::Pointer, &mut Path { base: Base::Frame(slot), index: None }) => {
                    path = from(Base::Pointer(slot, 0));
                    continue;
                }
                (Hop::Pointer, _) => {
                    self.access(path, Access::Load(PARTIAL_ADDRESS, Packing::Scalar { bytes: 8, signed: false }));
                    path = from(Base::Pointer(PARTIAL_ADDRESS, 0));
                    continue;
                }
                (Hop::Array { index, length, stride_bytes }, _) => (index, Some(length), stride_bytes),
                (Hop::Slice { index, stride_bytes }, _) => (index, None, stride_bytes),
            };
            if path.index.is_some() {
                self.access(path, Access::Address(PARTIAL_ADDRESS));
                path = from(Base::Pointer(PARTIAL_ADDRESS, 0));
            }
            path.index = Some(Indexing { index, length, stride_bytes, offset: 0 });
        }
        (path, ty)
    }

    fn access(&mut self, path: Path, access: Access) {
        match path.base {
            Base::Frame(slot) => self.index(path.index, access, move |frame, _| Ok(frame.address_of(slot))),
            Base::Globals(offset) => {
                self.index(path.index, access, move |_, task| Ok(task.globals.plus(offset.into())))
            }
            Base::Pointer(slot, offset) => self.index(path.index, access, move |frame, _| match frame.get(slot) {
                0 => Err(FaultKind::NilPointer.into()),
                pointer => Ok(Address::from_word(pointer).plus(offset.into())),
            }),
        }
    }

    fn index(&mut self, indexing: Option<Indexing>, access: Access, base: impl Locate) {
        let Some(Indexing { index, length, stride_bytes, offset }) = indexing else { return self.finish(access, base) };
        let (kind, index) = (FaultKind::for_index(self.site.int_type(index).is_signed()), self.slot(index));
        let element = move |frame: Frame, start: Address, length| match frame.get(index) {
            index if index < length => Ok(start.plus(index * u64::from(stride_bytes) + u64::from(offset))),
            index => Err(Fault { kind, index, length }),
        };
        match length {
            Some(length) => self.finish(access, move |frame, task| element(frame, base(frame, task)?, length.into())),
            None => self.finish(access, move |frame, task| {
                // SAFETY: the verifier found a slice or a string at the base, and both start with these words.
                let [start, length] = unsafe { base(frame, task)?.read() };
                element(frame, Address::from_word(start), length)
            }),
        }
    }

    fn finish(&mut self, access: Access, locate: impl Locate) {
        match access {
            Access::Address(dst) => self.at(locate, move |frame, address| frame.set(dst, address.to_word())),
            Access::Load(dst, Packing::Scalar { bytes, signed }) => match (bytes, signed) {
                (1, false) => self.load_scalar(dst, locate, |value: u8| value.into()),
                (2, false) => self.load_scalar(dst, locate, |value: u16| value.into()),
                (4, false) => self.load_scalar(dst, locate, |value: u32| value.into()),
                (1, true) => self.load_scalar(dst, locate, |value: i8| value as u64),
                (2, true) => self.load_scalar(dst, locate, |value: i16| value as u64),
                (4, true) => self.load_scalar(dst, locate, |value: i32| value as u64),
                _ => self.load_scalar(dst, locate, |value: u64| value),
            },
            Access::Store(src, Packing::Scalar { bytes, .. }) => with_source!(
                self,
                src,
                match bytes {
                    1 => self.store_scalar(src, locate, |word| word as u8),
                    2 => self.store_scalar(src, locate, |word| word as u16),
                    4 => self.store_scalar(src, locate, |word| word as u32),
                    _ => self.store_scalar(src, locate, |word| word),
                }
            ),
            Access::Load(dst, Packing::Bytes(bytes)) => self.at(locate, move |frame, address| {
                // SAFETY: the place passed its checks, and has the register's type.
                unsafe { frame.address_of(dst).copy_from(address, bytes.into()) }
            }),
            Access::Store(src, Packing::Bytes(bytes)) => {
                let src = self.site.location(src);
                // SAFETY: the place passed its checks, and has the operand's type.
                self.at(locate, move |frame, address| unsafe { address.copy_from(src.resolve(frame), bytes.into()) });
            }
        }
    }

    fn load_scalar<T: Copy>(&mut self, dst: Slot, locate: impl Locate, extend: impl Fn(T) -> u64 + Copy + 'static) {
        // SAFETY: the place passed its checks, and `T` has the size of its type.
        self.at(locate, move |frame, address| frame.set(dst, extend(unsafe { address.read() })));
    }

    fn store_scalar<T: Copy>(
        &mut self,
        src: impl Source,
        locate: impl Locate,
        narrow: impl Fn(u64) -> T + Copy + 'static,
    ) {
        // SAFETY: the place passed its checks, and `T` has the size of its type.
        self.at(locate, move |frame, address| unsafe { address.write(narrow(src.read(frame))) });
    }

    fn at(&mut self, locate: impl Locate, access: impl Fn(Frame, Address) + Copy + 'static) {
        self.try_step(move |frame, task| locate(frame, task).map(|address| access(frame, address)));
    }
}
