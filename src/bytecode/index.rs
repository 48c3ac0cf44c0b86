//! Typed indices, and the tables that they index.

use serde::{Deserialize, Serialize};
use std::marker::PhantomData;

pub trait Index: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub u32);

        impl $crate::bytecode::Index for $name {
            fn new(index: usize) -> Self {
                Self(u32::try_from(index).expect("the limit on file size bounds every table"))
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

pub(crate) use indices;

indices! {
    TypeId,
    ConstantId,
    GlobalId,
    FunctionId,
    ClassId,
    /// A register of the current function.
    Reg,
    /// An instruction of the current function.
    Label,
}

macro_rules! words {
    ($($name:ident),*) => {$(
        impl $name {
            /// How a value names it at run time, where 0 is nil.
            pub fn to_word(self) -> u64 {
                u64::from(self.0) + 1
            }

            #[inline(always)]
            pub fn from_word(word: u64) -> Option<Self> {
                word.checked_sub(1).map(|index| Self(index as u32))
            }
        }
    )*};
}

words!(FunctionId, ClassId);

/// A vector that only one kind of index can index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Table<I, T> {
    items: Vec<T>,
    #[serde(skip)]
    index: PhantomData<I>,
}

impl<I: Index, T> Table<I, T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn contains(&self, id: I) -> bool {
        id.index() < self.items.len()
    }

    pub fn push(&mut self, item: T) -> I {
        self.items.push(item);
        I::new(self.items.len() - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.items.len()).map(I::new)
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.items.iter()
    }

    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.items.iter_mut()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.items.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    /// A table with one entry for each of this one's.
    pub fn map<'a, U>(&'a self, entry: impl FnMut(&'a T) -> U) -> Table<I, U> {
        self.items.iter().map(entry).collect()
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        Self { items: items.into_iter().collect(), index: PhantomData }
    }
}

impl<I, T> IntoIterator for Table<I, T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

impl<I: Index, T> std::ops::Index<I> for Table<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Index, T> std::ops::IndexMut<I> for Table<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}
