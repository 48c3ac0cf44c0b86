//! The keys of maps. Words, strings and plain bytes have their own hashing and comparing, and [`OtherKey`] serves every type.

use super::{Hash, Map};
use crate::bytecode::{Operand, TypeId};
use crate::runtime::equality::{self, Obstacle};
use crate::runtime::{Address, Leaf, Packing, Part, Piece, Site, Task};
use foldhash::quality::RandomState;
use std::hash::{BuildHasher, Hasher};

#[derive(Clone, Copy, PartialEq)]
pub enum KeyKind {
    Word,
    String,
    /// An array, a struct or a wide integer that is equal to another exactly if its first so many bytes are.
    Bytes(u32),
    Other(TypeId, Packing),
}

impl KeyKind {
    pub fn of(site: Site, key: Operand) -> Self {
        let (ty, packing) = (site.type_id(key), Packing::of(site.module(), site.type_id(key)));
        match (site.image.comparison(ty), packing) {
            ([Part { piece: Piece::Leaf(Leaf::Bytes(_)), .. }], Packing::Scalar { .. }) => Self::Word,
            (&[Part { offset: 0, piece: Piece::Leaf(Leaf::Bytes(bytes)) }], _) => Self::Bytes(bytes),
            _ if ty == TypeId::STRING => Self::String,
            _ => Self::Other(ty, packing),
        }
    }
}

/// A key that is being looked for.
pub trait Key: Copy {
    /// `stored` is the key of an entry of the map, and so of the same type.
    fn equals(self, stored: Address) -> bool;
}

#[derive(Clone, Copy)]
pub struct WordKey(pub u64);

impl WordKey {
    #[inline(always)]
    pub fn hash(self, map: Map) -> Hash {
        Hash::new(map.header().seed.hash_one(self.0))
    }
}

impl Key for WordKey {
    #[inline(always)]
    fn equals(self, stored: Address) -> bool {
        // SAFETY: the promise made to `Map::at`.
        self.0 == unsafe { stored.read::<u64>() }
    }
}

#[derive(Clone, Copy)]
pub struct StringKey<'a>(pub &'a [u8]);

impl StringKey<'_> {
    #[inline(always)]
    pub fn hash(self, map: Map) -> Hash {
        let mut hasher = map.header().seed.build_hasher();
        hasher.write(self.0);
        Hash::new(hasher.finish())
    }
}

impl Key for StringKey<'_> {
    #[inline(always)]
    fn equals(self, stored: Address) -> bool {
        // SAFETY: the promise made to `Map::at`.
        self.0 == unsafe { stored.string() }
    }
}

#[derive(Clone, Copy)]
pub struct BytesKey {
    register: Address,
    bytes: u32,
}

impl BytesKey {
    /// # Safety
    ///
    /// `register` must hold a key of [`KeyKind::Bytes`] while the result is in use.
    #[inline(always)]
    pub unsafe fn new(register: Address, bytes: u32) -> Self {
        Self { register, bytes }
    }

    /// The words of this key or of another like it, without what follows its last byte.
    #[inline(always)]
    fn words_at(self, start: Address) -> impl Iterator<Item = u64> {
        (0..self.bytes.div_ceil(8)).map(move |index| {
            // SAFETY: a key in register form takes whole words.
            let word = u64::from_le_bytes(unsafe { start.plus(u64::from(index) * 8).read() });
            word << (8 * (8 * (index + 1)).saturating_sub(self.bytes))
        })
    }

    #[inline(always)]
    pub fn hash(self, map: Map) -> Hash {
        let mut hasher = map.header().seed.build_hasher();
        self.words_at(self.register).for_each(|word| hasher.write_u64(word));
        Hash::new(hasher.finish())
    }
}

impl Key for BytesKey {
    #[inline(always)]
    fn equals(self, stored: Address) -> bool {
        self.words_at(self.register).zip(self.words_at(stored)).all(|(a, b)| a == b)
    }
}

#[derive(Clone, Copy)]
pub struct OtherKey<'a> {
    task: &'a Task,
    ty: TypeId,
    packing: Packing,
    register: Address,
}

impl<'a> OtherKey<'a> {
    /// # Safety
    ///
    /// `register` must hold a value of the type, in register form, while the result is in use.
    pub unsafe fn new(task: &'a Task, ty: TypeId, packing: Packing, register: Address) -> Self {
        Self { task, ty, packing, register }
    }

    /// A key that cannot be hashed is refused even where there is no map.
    pub(in crate::runtime) fn hash(self, map: Option<Map>) -> Result<Hash, Obstacle> {
        let seed = map.map_or_else(RandomState::default, |map| map.header().seed.clone());
        let mut hasher = seed.build_hasher();
        // SAFETY: the promise made to `new`.
        let equals_itself =
            unsafe { equality::hash(self.task, self.ty, self.packing.view(self.register), &mut hasher) }?;
        Ok(if equals_itself { Hash::new(hasher.finish()) } else { Hash::NONE })
    }
}

impl Key for OtherKey<'_> {
    fn equals(self, stored: Address) -> bool {
        let keys = [self.register, stored].map(|key| self.packing.view(key));
        // SAFETY: the promises made to `new` and to `Map::at`. This key was hashed, so nothing in it is an obstacle.
        unsafe { equality::are_equal(self.task, self.ty, keys) }.unwrap_or(false)
    }
}
