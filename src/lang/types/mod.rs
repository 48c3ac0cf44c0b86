//! The language's types. Two are identical exactly when their [`Ty`]s are equal, yet each `Ty` remembers how it was
//! written, so that a message can say `Sample` or `byte` where the user did.
//!
//! Generic code is checked once its arguments are known, so types with parameters in them, the *open* ones, serve only
//! to infer those arguments.

mod spell;

use crate::bytecode::{Table, indices};
use crate::num::{FloatType, IntType, NumberType, Rounding};
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

indices! {
    NamedId,
    PackageId,
}

#[derive(Clone, Copy)]
pub struct Ty {
    /// The first node that was made for an identical type.
    identity: u32,
    node: u32,
}

impl PartialEq for Ty {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for Ty {}

impl Hash for Ty {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type<'a> {
    Untyped(Untyped),
    Bool,
    String,
    Number(NumberType, Flavour),
    /// With the type of its parts.
    Complex(Ty),
    Pointer(Ty),
    Slice(Ty),
    Array(Ty, u64),
    Map(Ty, Ty),
    Struct(&'a [Field<'a>]),
    Function(Signature<'a>),
    Interface(Interface<'a>),
    Named(NamedId),
    /// The results of a call that has other than one.
    Tuple(&'a [Ty]),
    /// The argument of a constant parameter.
    Count(i64),
    /// One that is too large for that, in decimal.
    LargeCount(&'a str),
    /// By its position.
    Parameter(u32),
    /// A type whose shape waits for a parameter.
    Pattern(Pattern, &'a [Ty]),
}

/// The numeric kinds are in the order in which one absorbs another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Untyped {
    Nil,
    Bool,
    String,
    Integer,
    Rune,
    Float,
    Complex,
}

/// What tells `int`, `uint` and `uintptr` from the sized types that have the same values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavour {
    Sized,
    Word,
    Address,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// `[N]T`, with the length first.
    Array,
    /// `uint[N]`, `fixed[W, S]` and the like.
    Number(Family),
    /// `T[Sat]`.
    Moded,
    /// Nothing can be inferred from it, as from `2 * N`.
    Opaque,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Integer,
    Fixed,
    Float,
}

/// A field's or a method's name. One that is not exported differs from the same word in another package.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selector<'a> {
    pub text: &'a str,
    pub package: Option<PackageId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field<'a> {
    pub name: Selector<'a>,
    pub ty: Ty,
    pub is_embedded: bool,
    pub tag: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    /// A variadic one is a slice.
    pub parameters: &'a [Ty],
    pub is_variadic: bool,
    pub results: &'a [Ty],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Interface<'a> {
    /// In the order of their names.
    pub methods: &'a [(Selector<'a>, Ty)],
    /// A type must match a term of each. An interface that has any is only a constraint.
    pub unions: &'a [&'a [Term]],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Term {
    /// This type or, if it is an interface, any that satisfies it.
    Exactly(Ty),
    Underlying(Ty),
    Comparable,
    Numbers(NumberClass),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NumberClass {
    Any,
    Integer,
    Float,
    Fixed,
}

impl NumberClass {
    pub fn includes(self, number: NumberType) -> bool {
        match self {
            Self::Any => true,
            Self::Integer => matches!(number, NumberType::Int(_) | NumberType::BigInt(_)),
            Self::Float => matches!(number, NumberType::Float(_) | NumberType::BigFloat),
            Self::Fixed => matches!(number, NumberType::Fixed(_)),
        }
    }
}

/// A defined type, or an instance of a generic one.
pub struct Named<'a> {
    pub name: &'a str,
    /// Its package's name, or none if it is predeclared.
    pub package: Option<&'a str>,
    pub arguments: &'a [Ty],
    /// The checker works it out when it is first needed.
    pub underlying: Option<Ty>,
}

#[derive(Clone, Copy)]
struct Node<'a> {
    ty: Type<'a>,
    spelling: Option<&'a str>,
    /// Whether it was written as a type parameter.
    is_argument: bool,
    is_open: bool,
    has_tags: bool,
    /// Levels of nesting, down to the names in it.
    depth: u32,
}

pub struct Types<'a> {
    arena: &'a Bump,
    nodes: Vec<Node<'a>>,
    identities: FxHashMap<Type<'a>, u32>,
    untagged: FxHashMap<Ty, Ty>,
    pub named: Table<NamedId, Named<'a>>,
}

const fn sized(ty: NumberType) -> Type<'static> {
    Type::Number(ty, Flavour::Sized)
}

macro_rules! predeclared {
    ($($name:ident = $ty:expr,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "these only number the constants")]
        enum Predeclared { $($name,)* }

        impl Ty {
            $(pub const $name: Self = Self { identity: Predeclared::$name as u32, node: Predeclared::$name as u32 };)*
        }

        const PREDECLARED: &[Type] = &[$($ty,)*];
    };
}

predeclared! {
    NIL = Type::Untyped(Untyped::Nil),
    UNTYPED_BOOL = Type::Untyped(Untyped::Bool),
    UNTYPED_STRING = Type::Untyped(Untyped::String),
    UNTYPED_INTEGER = Type::Untyped(Untyped::Integer),
    UNTYPED_RUNE = Type::Untyped(Untyped::Rune),
    UNTYPED_FLOAT = Type::Untyped(Untyped::Float),
    UNTYPED_COMPLEX = Type::Untyped(Untyped::Complex),
    BOOL = Type::Bool,
    STRING = Type::String,
    INT = Type::Number(NumberType::Int(IntType::I64), Flavour::Word),
    UINT = Type::Number(NumberType::Int(IntType::U64), Flavour::Word),
    UINTPTR = Type::Number(NumberType::Int(IntType::U64), Flavour::Address),
    BYTE = sized(NumberType::Int(IntType::U8)),
    RUNE = sized(NumberType::Int(IntType::new(32, true).unwrap())),
    FLOAT32 = sized(NumberType::Float(FloatType::F32)),
    FLOAT64 = sized(NumberType::Float(FloatType::F64)),
    COMPLEX64 = Type::Complex(Ty::FLOAT32),
    COMPLEX128 = Type::Complex(Ty::FLOAT64),
    BIGINT = sized(NumberType::BigInt(Rounding::TowardZero)),
    RAT = sized(NumberType::Rat),
    BIGFLOAT = sized(NumberType::BigFloat),
    ANY = Type::Interface(Interface { methods: &[], unions: &[] }),
    NOTHING = Type::Tuple(&[]),
    OPAQUE = Type::Pattern(Pattern::Opaque, &[]),
}

impl Ty {
    pub fn is_untyped(self) -> bool {
        self.identity <= Self::UNTYPED_COMPLEX.identity
    }

    /// The type that an untyped value takes where nothing asks for another.
    pub fn or_default(self) -> Self {
        let defaults = [Self::NIL, Self::BOOL, Self::STRING, Self::INT, Self::RUNE, Self::FLOAT64, Self::COMPLEX128];
        defaults.get(self.identity as usize).copied().unwrap_or(self)
    }
}

impl Type<'_> {
    fn for_each_part(&self, mut visit: impl FnMut(Ty)) {
        match *self {
            Self::Pointer(part) | Self::Slice(part) | Self::Array(part, _) => visit(part),
            Self::Map(key, value) => [key, value].into_iter().for_each(visit),
            Self::Struct(fields) => fields.iter().for_each(|field| visit(field.ty)),
            Self::Function(it) => it.parameters.iter().chain(it.results).copied().for_each(visit),
            Self::Interface(Interface { methods, unions }) => {
                methods.iter().for_each(|&(_, signature)| visit(signature));
                for term in unions.iter().copied().flatten() {
                    if let Term::Exactly(ty) | Term::Underlying(ty) = *term {
                        visit(ty);
                    }
                }
            }
            Self::Tuple(parts) | Self::Pattern(_, parts) => parts.iter().copied().for_each(visit),
            _ => {}
        }
    }

    pub fn as_number(self) -> Option<NumberType> {
        if let Self::Number(number, _) = self { Some(number) } else { None }
    }

    pub fn is_boolean(self) -> bool {
        matches!(self, Self::Bool | Self::Untyped(Untyped::Bool))
    }

    pub fn is_string(self) -> bool {
        matches!(self, Self::String | Self::Untyped(Untyped::String))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Untyped(Untyped::Integer | Untyped::Rune))
            || self.as_number().is_some_and(|number| NumberClass::Integer.includes(number))
    }

    pub fn is_real(self) -> bool {
        matches!(self, Self::Number(..) | Self::Untyped(Untyped::Integer | Untyped::Rune | Untyped::Float))
    }

    pub fn is_numeric(self) -> bool {
        self.is_real() || matches!(self, Self::Complex(_) | Self::Untyped(Untyped::Complex))
    }

    /// Whether a constant can have the type.
    pub fn is_basic(self) -> bool {
        self.is_boolean() || self.is_string() || self.is_numeric()
    }

    pub fn is_interface(self) -> bool {
        matches!(self, Self::Interface(_))
    }

    pub fn has_nil(self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Slice(_) | Self::Map(..) | Self::Function(_) | Self::Interface(_))
    }
}

impl<'a> Types<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        let (nodes, identities, untagged, named) = Default::default();
        let mut types = Self { arena, nodes, identities, untagged, named };
        for &ty in PREDECLARED {
            types.add(ty);
        }
        types
    }

    pub fn add(&mut self, ty: Type<'a>) -> Ty {
        let is_open = matches!(ty, Type::Parameter(_) | Type::Pattern(..));
        let has_tags = matches!(ty, Type::Struct(fields) if fields.iter().any(|field| !field.tag.is_empty()));
        let mut node = Node { ty, spelling: None, is_argument: false, is_open, has_tags, depth: 0 };
        let parts = if let Type::Named(id) = ty { Type::Tuple(self.named[id].arguments) } else { ty };
        parts.for_each_part(|part| {
            let part = &self.nodes[part.node as usize];
            node.is_open |= part.is_open;
            node.has_tags |= part.has_tags;
            node.depth = node.depth.max(part.depth + 1);
        });
        let index = self.nodes.len() as u32;
        self.nodes.push(node);
        Ty { identity: *self.identities.entry(ty).or_insert(index), node: index }
    }

    pub fn number(&mut self, number: NumberType) -> Ty {
        self.add(sized(number))
    }

    pub fn list(&self, types: &[Ty]) -> &'a [Ty] {
        self.arena.alloc_slice_copy(types)
    }

    /// The type of so many values.
    pub fn tuple(&mut self, parts: &[Ty]) -> Ty {
        match *parts {
            [] => Ty::NOTHING,
            [only] => only,
            _ => self.add(Type::Tuple(self.list(parts))),
        }
    }

    /// The types of the values that an expression of this type has.
    pub fn values(&self, ty: Ty) -> Vec<Ty> {
        if let Type::Tuple(parts) = self[ty] { parts.into() } else { vec![ty] }
    }

    fn restyled(&mut self, ty: Ty, change: impl FnOnce(&mut Node<'a>)) -> Ty {
        change(self.nodes.push_mut(self.nodes[ty.node as usize]));
        Ty { node: self.nodes.len() as u32 - 1, ..ty }
    }

    /// The same type, which messages call `spelling`.
    pub fn spelled(&mut self, ty: Ty, spelling: &'a str) -> Ty {
        self.restyled(ty, |node| node.spelling = Some(spelling))
    }

    /// The same type, as a type parameter stands for it.
    pub fn as_argument(&mut self, ty: Ty) -> Ty {
        self.restyled(ty, |node| node.is_argument = true)
    }

    pub fn is_argument(&self, ty: Ty) -> bool {
        self.nodes[ty.node as usize].is_argument
    }

    pub fn is_open(&self, ty: Ty) -> bool {
        self.nodes[ty.node as usize].is_open
    }

    pub fn depth(&self, ty: Ty) -> u32 {
        self.nodes[ty.node as usize].depth
    }

    /// The underlying type, if the checker has worked it out, as it has for every type in a finished program.
    pub fn known_underlying(&self, ty: Ty) -> Option<Ty> {
        if let Type::Named(id) = self[ty] { self.named[id].underlying } else { Some(ty) }
    }

    /// The type without the tags of its fields, which conversions ignore.
    pub fn untagged(&mut self, ty: Ty) -> Ty {
        if !self.nodes[ty.node as usize].has_tags {
            return ty;
        }
        if let Some(&known) = self.untagged.get(&ty) {
            return known;
        }
        let arena = self.arena;
        let plain = match self[ty] {
            Type::Pointer(target) => Type::Pointer(self.untagged(target)),
            Type::Slice(element) => Type::Slice(self.untagged(element)),
            Type::Array(element, length) => Type::Array(self.untagged(element), length),
            Type::Map(key, value) => Type::Map(self.untagged(key), self.untagged(value)),
            Type::Struct(fields) => Type::Struct(arena.alloc_slice_fill_iter(fields.iter().map(|&field| Field {
                ty: self.untagged(field.ty),
                tag: &[],
                ..field
            }))),
            Type::Function(signature) => {
                let [parameters, results] = [signature.parameters, signature.results]
                    .map(|types| &*arena.alloc_slice_fill_iter(types.iter().map(|&ty| self.untagged(ty))));
                Type::Function(Signature { parameters, results, ..signature })
            }
            Type::Interface(interface) => {
                let methods = interface.methods.iter().map(|&(name, signature)| (name, self.untagged(signature)));
                Type::Interface(Interface { methods: arena.alloc_slice_fill_iter(methods), ..interface })
            }
            other => other,
        };
        let plain = self.add(plain);
        self.untagged.insert(ty, plain);
        plain
    }
}

impl<'a> std::ops::Index<Ty> for Types<'a> {
    type Output = Type<'a>;

    fn index(&self, ty: Ty) -> &Type<'a> {
        &self.nodes[ty.node as usize].ty
    }
}
