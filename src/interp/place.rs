//! `load`, `store` and `addr`. A place with at most one pointer and one index takes one operation; a longer one works
//! out its address in a temporary first.

use super::access::*;
use super::labels::Held;
use super::lower::Lowering;
use super::value::{Latest, Value, with_latest};
use crate::bytecode::{Hop, Operand, Place, Reg, Root, TypeId};
use crate::num::FloatType;
use crate::runtime::{FaultKind, Packing, Slot};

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
enum Action {
    Load(Slot, Packing),
    LoadDouble(Slot),
    Store(Operand, Packing),
    Address(Slot),
}

impl Action {
    fn scalar_bytes(self) -> Option<u32> {
        match self {
            Self::Load(_, Packing::Scalar { bytes, .. }) | Self::Store(_, Packing::Scalar { bytes, .. }) => Some(bytes),
            Self::LoadDouble(_) => Some(8),
            _ => None,
        }
    }
}

const PARTIAL_ADDRESS: Slot = Slot::TEMPORARIES[1];

impl Lowering<'_> {
    pub fn load(&mut self, dst: Reg, place: &Place) {
        let (path, ty) = self.path(place);
        let (is_double, dst) = (self.site.ty(dst).as_float() == Some(FloatType::F64), self.site.slot(dst));
        self.access(path, if is_double { Action::LoadDouble(dst) } else { Action::Load(dst, self.packing(ty)) });
    }

    pub fn store(&mut self, place: &Place, src: Operand) {
        // A register holds a narrow number extended, and not as memory does.
        if let (Root::Register(reg), [], false) = (place.root, &place.steps[..], place.dereference) {
            return self.assign(reg, src);
        }
        let (path, ty) = self.path(place);
        self.access(path, Action::Store(src, self.packing(ty)));
        // The place may be a part of the register.
        if let Root::Register(reg) = place.root
            && self.site.hops(place).0.iter().all(|hop| matches!(hop, Hop::Offset(_) | Hop::Array { .. }))
        {
            self.held.overwrite(self.site.slot(reg), self.site.words(reg));
        }
    }

    pub fn address(&mut self, dst: Reg, place: &Place) {
        let (path, _) = self.path(place);
        self.access(path, Action::Address(self.site.slot(dst)));
    }

    /// An array or a struct can move as an integer of its size, where that has its bytes at the start of a word.
    fn packing(&self, ty: TypeId) -> Packing {
        match Packing::of(self.site.module(), ty) {
            Packing::Bytes(bytes @ (1 | 2 | 4 | 8)) if cfg!(target_endian = "little") => {
                Packing::Scalar { bytes, signed: false }
            }
            packing => packing,
        }
    }

    /// Emits operations for as much of the place as one path cannot express.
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
                    self.access(path, Action::Load(PARTIAL_ADDRESS, Packing::Scalar { bytes: 8, signed: false }));
                    path = from(Base::Pointer(PARTIAL_ADDRESS, 0));
                    continue;
                }
                (Hop::Array { index, length, stride_bytes }, _) => (index, Some(length), stride_bytes),
                (Hop::Slice { index, stride_bytes }, _) => (index, None, stride_bytes),
            };
            if path.index.is_some() {
                self.access(path, Action::Address(PARTIAL_ADDRESS));
                path = from(Base::Pointer(PARTIAL_ADDRESS, 0));
            }
            path.index = Some(Indexing { index, length, stride_bytes, offset: 0 });
        }
        (path, ty)
    }

    fn access(&mut self, Path { base, index }: Path, action: Action) {
        let Some(Indexing { index, length, stride_bytes, offset }) = index else {
            return match base {
                Base::Frame(slot) => self.finish(Local(slot), action),
                Base::Globals(offset) => self.finish(Global(offset), action),
                Base::Pointer(pointer, offset) => {
                    with_latest!(self, pointer, self.finish(Field(pointer, offset), action))
                }
            };
        };
        let (fault, index) = (FaultKind::for_index(self.site.int_type(index).is_signed()), self.slot(index));
        let spacing = Strided { stride_bytes, offset };
        let is_dense = offset == 0 && action.scalar_bytes() == Some(stride_bytes);
        // Expands to the choice of operation for a sequence, with the index in a slot or, in the second form, anywhere.
        macro_rules! element_of {
            ($sequence:expr, $index:ident) => {
                self.element(Element { sequence: $sequence, index: $index, spacing, fault }, is_dense, action)
            };
            ($sequence:expr) => {
                with_latest!(self, index, element_of!($sequence, index))
            };
        }
        match (base, length) {
            (Base::Frame(slot), None) if !is_dense => with_latest!(self, index, {
                self.finish(Element { sequence: Slice(Local(slot)), index, spacing, fault }, action)
            }),
            (Base::Frame(slot), None) => element_of!(Slice(Local(slot))),
            (Base::Frame(slot), Some(length)) => element_of!(Array(Local(slot), length)),
            (Base::Globals(offset), None) => element_of!(Slice(Global(offset))),
            (Base::Globals(offset), Some(length)) => element_of!(Array(Global(offset), length)),
            (Base::Pointer(pointer, offset), length) if self.held.is(pointer) => match length {
                None => element_of!(Slice(Field(Latest, offset)), index),
                Some(length) => element_of!(Array(Field(Latest, offset), length), index),
            },
            (Base::Pointer(pointer, offset), None) => element_of!(Slice(Field(pointer, offset))),
            (Base::Pointer(pointer, offset), Some(length)) => element_of!(Array(Field(pointer, offset), length)),
        }
    }

    /// Takes two operations, unless the element is a scalar or only its address is wanted.
    fn element(&mut self, element: Element<impl Elements, impl Value, Strided>, is_dense: bool, action: Action) {
        let Element { sequence, index, fault, .. } = element;
        match action {
            Action::Address(dst) => self.fetch::<AddressOf>(element, dst),
            _ if is_dense => self.scalar(
                action,
                Element { sequence, index, spacing: Dense::<1>, fault },
                Element { sequence, index, spacing: Dense::<2>, fault },
                Element { sequence, index, spacing: Dense::<4>, fault },
                Element { sequence, index, spacing: Dense::<8>, fault },
            ),
            _ => {
                self.fetch::<AddressOf>(element, PARTIAL_ADDRESS);
                self.finish(Field(Latest, 0), action);
            }
        }
    }

    fn finish(&mut self, place: impl Locate, action: Action) {
        match action {
            Action::Address(dst) => self.fetch::<AddressOf>(place, dst),
            Action::Load(dst, Packing::Bytes(bytes)) => {
                match bytes {
                    16 => self.push_access(place, LoadBlock(dst, Words::<2>)),
                    24 => self.push_access(place, LoadBlock(dst, Words::<3>)),
                    _ => self.push_access(place, LoadBlock(dst, Bytes(bytes))),
                }
                self.held.overwrite(dst, bytes.div_ceil(8));
            }
            Action::Store(src, Packing::Bytes(bytes)) => {
                let src = self.site.location(src);
                match bytes {
                    16 => self.push_access(place, StoreBlock(src, Words::<2>)),
                    24 => self.push_access(place, StoreBlock(src, Words::<3>)),
                    _ => self.push_access(place, StoreBlock(src, Bytes(bytes))),
                }
            }
            _ => self.scalar(action, place, place, place, place),
        }
    }

    /// Loads or stores a scalar, at whichever of the places is for its size.
    fn scalar(&mut self, action: Action, one: impl Locate, two: impl Locate, four: impl Locate, eight: impl Locate) {
        match action {
            Action::Load(dst, Packing::Scalar { bytes, signed }) => match (bytes, signed) {
                (1, false) => self.fetch::<u8>(one, dst),
                (1, true) => self.fetch::<i8>(one, dst),
                (2, false) => self.fetch::<u16>(two, dst),
                (2, true) => self.fetch::<i16>(two, dst),
                (4, false) => self.fetch::<u32>(four, dst),
                (4, true) => self.fetch::<i32>(four, dst),
                _ => self.fetch::<u64>(eight, dst),
            },
            Action::LoadDouble(dst) => {
                self.push_access(eight, LoadDouble(dst));
                self.held = Held::double(dst);
            }
            Action::Store(src, Packing::Scalar { bytes, .. }) => match bytes {
                1 => self.store_scalar::<u8>(one, src),
                2 => self.store_scalar::<u16>(two, src),
                4 => self.store_scalar::<u32>(four, src),
                _ => self.store_scalar::<u64>(eight, src),
            },
            _ => unreachable!("it moves a scalar"),
        }
    }

    fn fetch<T: Fetch>(&mut self, place: impl Locate, dst: Slot) {
        self.push_access(place, Load::<T>::new(dst));
        self.held = Some(dst).into();
    }

    fn store_scalar<T: Scalar>(&mut self, place: impl Locate, src: Operand) {
        if self.is_latest(src) {
            self.push_access(place, Store::<T, _>::new(Latest));
        } else {
            self.push_access(place, Store::<T, _>::new(self.site.location(src)));
        }
    }

    fn push_access(&mut self, place: impl Locate, effect: impl Effect) {
        self.code.push(Access { place, effect, position: self.site.position });
    }
}
