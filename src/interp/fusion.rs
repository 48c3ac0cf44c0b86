//! Which operations share a handler with those after them.
//!
//! A dispatch takes as long as two simple operations, so running two at a time nearly doubles the speed, and running
//! more would add little. There is a handler for every two that have a kind of work in common. Their number, and so the
//! time that it takes to build them, goes with the square of each kind's list.

use super::access::*;
use super::arithmetic::{Add, Clamp, Max, Min, Mul, Round, Sub, Wrap, Wrapping};
use super::bits::{And, Or, ShiftLeft, ShiftRight, ShiftRightUnsigned, Xor};
use super::branch::{Always, Backward, Forward};
use super::call::{Call, Enter, Invoke, Leave, Return};
use super::class::Method;
use super::compare::{Doubles, Equal, Is, Less, Within};
use super::division::{Divide, Remainder};
use super::float::{Difference, Double, Integer, Product, Quotient, Same, Sum};
use super::threading::{Branching, Fused, Operation};
use super::value::{Binary, Compute, CopyWords, Latest, Select};
use crate::runtime::{Location, Slot};
use std::any::TypeId;

/// No kind of work in particular.
const NONE: u8 = 0;
/// Following pointers and making calls.
const OBJECTS: u8 = 1;
const SLICES: u8 = 2;
const FLOATS: u8 = 4;
/// Narrow integers and fixed point.
const BITS: u8 = 8;
/// An address that is put to use, which includes the two halves of a long place.
const PLACES: u8 = 16;
/// The few operations that are fused before, or after, any other that is listed.
const BEFORE_ANY: u8 = 32;
const AFTER_ANY: u8 = 64;
/// An operation that may end the body of a loop, and is fused with both its step and its test.
const LAST: u8 = 128;

/// Fusing changes no meaning, so a build that is not for speed has only enough of it to test.
const BUILT: u8 = if cfg!(debug_assertions) { PLACES | LAST } else { u8::MAX };

type Op<O, L, R> = Compute<Binary<O, L, R>>;
type If<Test> = Branching<Forward<Test>>;
type While<Test> = Branching<Backward<Test>>;
type Relation<O, L, R> = Binary<Is<O>, L, R>;
type Get<Place, T> = Access<Place, Load<T>>;
type Set<Place, T, V> = Access<Place, Store<T, V>>;
type Item<Index, const BYTES: u64> = Element<Slice<Local>, Index, Dense<BYTES>>;
type ItemOf<Sequence, Index, const BYTES: u64> = Element<Sequence, Index, Dense<BYTES>>;
type AddressIn<Sequence, Index> = Get<Element<Sequence, Index, Strided>, AddressOf>;

macro_rules! pairs {
    ($($operation:ty: $first:expr, $second:expr;)*) => {
        const COUNT: usize = [$($first),*].len();
        static KINDS: [TypeId; COUNT] = [$(TypeId::of::<$operation>()),*];
        static PAIRS: [[Option<Fused>; COUNT]; COUNT] = [$(pairs_after::<$operation>($first)),*];
        static TRIPLES: [[Option<Fused>; ENDINGS.len()]; COUNT] = [$(endings_after::<$operation>($first)),*];

        const fn pairs_after<First: Operation>(work: u8) -> [Option<Fused>; COUNT] {
            let work = (work | AFTER_ANY) & BUILT;
            [$(if work & ($second | BEFORE_ANY) == NONE { None } else { Some(Fused::pair::<First, $operation>()) }),*]
        }
    };
}

macro_rules! endings {
    ($($step:ty, $test:ty;)*) => {
        const ENDINGS: &[[TypeId; 2]] = &[$([TypeId::of::<$step>(), TypeId::of::<$test>()]),*];

        const fn endings_after<First: Operation>(work: u8) -> [Option<Fused>; ENDINGS.len()] {
            [$(if work & LAST == NONE { None } else { Some(Fused::triple::<First, $step, $test>()) }),*]
        }
    };
}

// Each has the kinds of work in which it is fused as the first of two, and as the second.
pairs! {
    Compute<u64>: OBJECTS | SLICES, OBJECTS | SLICES;
    Compute<Slot>: SLICES, NONE;
    Compute<Latest>: BITS | LAST, BITS;
    CopyWords<1>: OBJECTS | SLICES | LAST, OBJECTS | SLICES | FLOATS;
    CopyWords<2>: NONE, NONE;
    CopyWords<3>: OBJECTS, OBJECTS;

    Op<Add, Slot, u64>: BEFORE_ANY | LAST, AFTER_ANY;
    Op<Add, Latest, u64>: OBJECTS | SLICES, AFTER_ANY;
    Op<Add, Slot, Slot>: SLICES | LAST, SLICES | BITS;
    Op<Add, Latest, Slot>: BEFORE_ANY | LAST, AFTER_ANY;
    Op<Sub, Slot, Slot>: SLICES, SLICES;
    Op<Sub, Latest, Slot>: SLICES, SLICES;
    Op<Sub, Slot, Latest>: SLICES, SLICES;
    Op<Mul, Slot, Slot>: SLICES | BITS, NONE;
    Op<Mul, Latest, Slot>: SLICES | BITS, OBJECTS | SLICES | BITS;
    Op<Mul, Slot, u64>: OBJECTS, OBJECTS;
    Op<Mul, Latest, u64>: NONE, NONE;
    Op<Divide, Latest, ()>: SLICES, NONE;
    Op<Remainder, Slot, ()>: NONE, NONE;
    Op<Remainder, Latest, ()>: OBJECTS, NONE;
    Op<Min, Slot, Slot>: SLICES, NONE;
    Op<Min, Latest, Slot>: SLICES, SLICES;
    Op<Max, Latest, Slot>: SLICES, SLICES;
    Compute<Within<Slot>>: BITS, BITS;
    Compute<Within<Latest>>: BITS, BITS;
    Compute<Relation<Equal, Latest, Slot>>: BITS, SLICES;
    Compute<Relation<Less, Latest, Slot>>: BITS, SLICES;
    Compute<Relation<Less, Slot, Latest>>: BITS, SLICES;
    Compute<Select<Latest>>: SLICES | BITS | LAST, BITS;

    Op<Wrapping<Add>, Slot, Slot>: BITS, BITS;
    Op<Wrapping<Add>, Latest, Slot>: BEFORE_ANY | LAST, AFTER_ANY;
    Op<Wrapping<Add>, Latest, u64>: BITS, BITS;
    Op<Wrapping<Sub>, Slot, Slot>: BITS, NONE;
    Op<Wrapping<Sub>, Latest, Slot>: NONE, BITS;
    Op<Wrapping<Sub>, Slot, Latest>: BITS, BITS;
    Op<Wrapping<Mul>, Slot, u64>: BITS, NONE;
    Op<Wrapping<Mul>, Latest, u64>: BITS, BITS;
    Op<Wrapping<ShiftLeft>, Slot, u64>: BITS, BITS;
    Op<And, Slot, u64>: BITS, BITS;
    Op<And, Latest, u64>: BITS, BITS;
    Op<Or, Latest, Slot>: BITS, BITS;
    Op<Xor, Latest, Slot>: BITS | LAST, BITS;
    Op<Xor, Latest, u64>: BITS, BITS;
    Op<ShiftLeft, Slot, u64>: BITS, NONE;
    Op<ShiftRight, Slot, u64>: BITS, BITS;
    Op<ShiftRight, Latest, u64>: BITS, BITS;
    Op<ShiftRightUnsigned, Latest, u64>: BITS, NONE;
    Op<Wrap, Latest, ()>: BITS, BITS;
    Op<Clamp, Latest, ()>: BITS, BITS;
    Op<Round, Latest, ()>: BITS, NONE;

    Double<Sum, Slot, Location>: FLOATS | LAST, FLOATS;
    Double<Sum, Latest, Location>: FLOATS | LAST, FLOATS;
    Double<Difference, Slot, Location>: FLOATS, FLOATS;
    Double<Difference, Latest, Location>: FLOATS, FLOATS;
    Double<Difference, Location, Latest>: FLOATS, FLOATS;
    Double<Product, Slot, Location>: FLOATS, FLOATS;
    Double<Product, Latest, Location>: FLOATS, FLOATS;
    Double<Quotient, Latest, Location>: FLOATS, FLOATS;
    Double<Quotient, Location, Latest>: FLOATS, FLOATS;
    Double<Same, Integer<Latest>, ()>: FLOATS, NONE;
    Access<Field<Slot>, LoadDouble>: FLOATS, FLOATS;
    Access<Field<Latest>, LoadDouble>: FLOATS, PLACES;
    Access<Item<Slot, 8>, LoadDouble>: FLOATS, FLOATS;
    Access<Item<Latest, 8>, LoadDouble>: FLOATS, NONE;
    Access<ItemOf<Slice<Field<Latest>>, Slot, 8>, LoadDouble>: NONE, PLACES;

    Get<Field<Slot>, u64>: OBJECTS | SLICES, OBJECTS | SLICES;
    Get<Field<Latest>, u64>: OBJECTS, OBJECTS | PLACES;
    Get<Field<Slot>, i32>: NONE, NONE;
    Get<Field<Slot>, i16>: BITS, BITS;
    Get<Local, u64>: NONE, NONE;
    Get<Global, u64>: NONE, NONE;
    Get<Global, u32>: BITS, NONE;
    Access<Field<Slot>, LoadBlock<Words<2>>>: OBJECTS, NONE;
    Access<Field<Latest>, LoadBlock<Words<2>>>: OBJECTS, PLACES;
    Access<Field<Slot>, LoadBlock<Words<3>>>: OBJECTS, NONE;
    Set<Field<Slot>, u64, Latest>: OBJECTS | FLOATS | LAST, OBJECTS | FLOATS;
    Set<Field<Slot>, u64, Location>: OBJECTS, OBJECTS;
    Set<Field<Latest>, u64, Location>: OBJECTS, PLACES;
    Set<Global, u64, Latest>: NONE, NONE;
    Set<Global, u32, Latest>: BITS, BITS;

    Get<Item<Slot, 8>, u64>: SLICES, SLICES;
    Get<Item<Latest, 8>, u64>: SLICES, SLICES;
    Get<Item<Slot, 4>, i32>: BITS, BITS;
    Get<Item<Latest, 4>, i32>: BITS, NONE;
    Get<Item<Slot, 4>, u32>: BITS, NONE;
    Get<Item<Latest, 4>, u32>: BITS, NONE;
    Get<Item<Slot, 2>, u16>: NONE, NONE;
    Get<Item<Latest, 2>, u16>: NONE, NONE;
    Get<Item<Slot, 1>, u8>: SLICES, SLICES;
    Get<Item<Latest, 1>, u8>: SLICES, NONE;
    Set<Item<Slot, 8>, u64, Latest>: SLICES | FLOATS | LAST, SLICES | FLOATS;
    Set<Item<Slot, 8>, u64, Location>: SLICES | LAST, SLICES;
    Set<Item<Latest, 8>, u64, Location>: SLICES | LAST, NONE;
    Set<Item<Slot, 4>, u32, Latest>: LAST, BITS;
    Set<Item<Slot, 2>, u16, Latest>: LAST, BITS;
    Set<Item<Slot, 1>, u8, Latest>: LAST, BITS;
    Set<Item<Slot, 1>, u8, Location>: SLICES | LAST, SLICES;
    Set<Item<Latest, 1>, u8, Location>: LAST, NONE;

    Get<ItemOf<Slice<Field<Slot>>, Slot, 8>, u64>: SLICES, SLICES;
    Get<ItemOf<Slice<Field<Slot>>, Latest, 8>, u64>: NONE, OBJECTS;
    Get<ItemOf<Array<Field<Slot>>, Slot, 8>, u64>: NONE, NONE;
    Get<ItemOf<Array<Field<Slot>>, Latest, 8>, u64>: OBJECTS, OBJECTS;
    Set<ItemOf<Array<Field<Slot>>, Latest, 8>, u64, Location>: NONE, OBJECTS;
    Get<ItemOf<Array<Local>, Slot, 8>, u64>: NONE, NONE;
    Get<ItemOf<Array<Local>, Latest, 8>, u64>: NONE, NONE;
    Get<ItemOf<Array<Global>, Slot, 8>, u64>: NONE, NONE;
    Get<ItemOf<Array<Global>, Latest, 8>, u64>: NONE, NONE;

    AddressIn<Slice<Local>, Slot>: PLACES, NONE;
    AddressIn<Slice<Local>, Latest>: PLACES, NONE;
    AddressIn<Array<Global>, Slot>: PLACES, NONE;
    AddressIn<Array<Global>, Latest>: PLACES, NONE;
    AddressIn<Array<Field<Slot>>, Slot>: PLACES, NONE;
    Get<ItemOf<Slice<Field<Latest>>, Slot, 8>, u64>: NONE, PLACES;
    Set<ItemOf<Slice<Field<Latest>>, Slot, 8>, u64, Location>: LAST, PLACES;
    Get<ItemOf<Array<Field<Latest>>, Slot, 8>, u64>: NONE, PLACES;
    Get<ItemOf<Array<Field<Latest>>, Slot, 4>, i32>: NONE, PLACES;
    Get<ItemOf<Array<Field<Latest>>, Slot, 1>, u8>: NONE, PLACES;

    If<Always>: NONE, OBJECTS | SLICES;
    If<Within<Slot>>: OBJECTS | SLICES, OBJECTS | SLICES;
    If<Within<Latest>>: OBJECTS | SLICES | LAST, AFTER_ANY;
    If<Relation<Less, Slot, Slot>>: SLICES, SLICES;
    If<Relation<Less, Latest, Slot>>: SLICES, AFTER_ANY;
    If<Relation<Less, Slot, Latest>>: SLICES, OBJECTS | SLICES;
    If<Relation<Equal, Latest, Slot>>: SLICES, OBJECTS | SLICES;
    If<Doubles<Latest>>: NONE, FLOATS;
    While<Always>: NONE, OBJECTS | SLICES;
    While<Within<Latest>>: NONE, OBJECTS | SLICES;
    While<Relation<Less, Slot, Slot>>: NONE, NONE;
    While<Relation<Less, Latest, Slot>>: NONE, SLICES;
    While<Relation<Less, Slot, Latest>>: NONE, SLICES;
    While<Doubles<Latest>>: NONE, FLOATS;
    Method: OBJECTS, OBJECTS;
    Invoke: NONE, OBJECTS;
    Call<Slot>: NONE, OBJECTS;
    Call<Latest>: NONE, OBJECTS;
    Branching<Enter<Slot>>: OBJECTS, OBJECTS;
    Branching<Enter<Latest>>: OBJECTS, OBJECTS;
    Leave<Slot>: OBJECTS, OBJECTS;
    Leave<Latest>: OBJECTS, OBJECTS;
    Return<Slot>: NONE, OBJECTS;
    Return<Latest>: NONE, OBJECTS;
}

endings! {
    Op<Add, Slot, u64>, While<Within<Latest>>;
    Op<Add, Slot, u64>, While<Relation<Less, Latest, Slot>>;
    Op<Add, Slot, u64>, While<Relation<Less, Slot, Latest>>;
    Op<Add, Latest, u64>, While<Relation<Less, Latest, Slot>>;
    Op<Add, Latest, Slot>, While<Relation<Less, Latest, Slot>>;
}

/// The handler, if there is one, that each of these operations shares with those after it.
pub fn fuse(kinds: &[TypeId]) -> Vec<Option<Fused>> {
    let indices: Vec<_> = kinds.iter().map(|kind| KINDS.iter().position(|it| it == kind)).collect();
    let fused = |at: usize| {
        let (first, second) = (indices[at]?, (*indices.get(at + 1)?)?);
        let ending = ENDINGS.iter().position(|ending| kinds[at + 1..].starts_with(ending));
        ending.and_then(|ending| TRIPLES[first][ending]).or(PAIRS[first][second])
    };
    (0..kinds.len()).map(fused).collect()
}
