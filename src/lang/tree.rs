//! The typed tree: what the checker makes of a program, and lowering reads.
//!
//! Names are resolved, generics instantiated and implicit conversions spelled out. Most of the language is already
//! rewritten in terms of a few forms: an operator is an instruction of the bytecode, `switch` and `range` are jumps and
//! plain loops, and `defer`, `recover` and complex arithmetic are calls into the package `runtime`.

use super::constant::Constant;
use super::source::Span;
use super::types::{Ty, Types};
use crate::bytecode::{ClassId, FunctionId, GlobalId, Table, indices};

indices! {
    VariableId,
    LabelId,
}

pub struct Program<'a> {
    pub types: Types<'a>,
    pub variables: Table<VariableId, Variable<'a>>,
    pub globals: Table<GlobalId, Global<'a>>,
    pub functions: Table<FunctionId, Function<'a>>,
    pub classes: Table<ClassId, Class>,
    /// The variable through which a panic is offered to a deferred call, if ordinary calls must withdraw the offer.
    pub offered_panic: Option<GlobalId>,
    pub reads_flags: bool,
}

pub struct Variable<'a> {
    /// Empty for a temporary.
    pub name: &'a str,
    pub ty: Ty,
    pub is_captured: bool,
    pub is_reassigned: bool,
    pub is_addressed: bool,
}

pub struct Global<'a> {
    pub name: String,
    pub ty: Ty,
    /// A value for which [`Expr::is_static`] holds.
    pub initial: Option<Expr<'a>>,
}

#[derive(Default)]
pub struct Function<'a> {
    pub name: String,
    pub span: Span,
    pub parameters: Vec<VariableId>,
    pub results: Vec<Ty>,
    /// The outer variables that a function literal uses. Nothing else has a list, even an empty one.
    pub captures: Option<Vec<VariableId>>,
    /// `None` if the runtime's library provides it.
    pub body: Option<Vec<Statement<'a>>>,
    /// Made by the compiler or part of `runtime`, and so invisible to backtraces and to `recover`.
    pub is_glue: bool,
    pub recovers: bool,
    /// Whether its arithmetic is a means to some other end, and so must not show in the program's sticky flags.
    pub hides_flags: bool,
}

/// A type that an interface value can have, and those of its methods that the program might call through one.
pub struct Class {
    pub ty: Ty,
    pub methods: Vec<(String, FunctionId)>,
}

#[derive(Clone)]
pub struct Expr<'a> {
    pub kind: Kind<'a>,
    pub ty: Ty,
    pub span: Span,
}

#[derive(Clone)]
pub enum Kind<'a> {
    Constant(Constant),
    Zero,
    Variable(VariableId),
    Global(GlobalId),
    /// The old value of the target of the [`Statement::Update`] that this is in.
    Current,
    /// Of a struct, or of a complex number.
    Field(Box<Expr<'a>>, u32),
    /// Of an array, a slice or a string.
    Element(Box<Expr<'a>>, Box<Expr<'a>>),
    Dereference(Box<Expr<'a>>),
    /// A map's value for a key and, if its type is a pair, whether there is one.
    Lookup(Box<Expr<'a>>, Box<Expr<'a>>),
    Address(Box<Expr<'a>>),
    /// The address of a new variable with this value.
    Allocate(Box<Expr<'a>>),
    /// The same bits, as neither a constant nor a variable, and perhaps under another name.
    Plain(Box<Expr<'a>>),
    /// The instruction with this mnemonic. The expression's type gives those of its destinations.
    Instruction(&'a str, Vec<Expr<'a>>),
    /// `&&` and `||`.
    All(Vec<Expr<'a>>),
    Any(Vec<Expr<'a>>),
    Call(FunctionId, Vec<Expr<'a>>),
    /// A call of the first operand.
    Invoke(Vec<Expr<'a>>),
    Function(FunctionId),
    /// A function with its first argument, which is a pointer.
    Bind(FunctionId, Box<Expr<'a>>),
    Wrap(ClassId, Box<Expr<'a>>),
    Is(ClassId, Box<Expr<'a>>),
    Unwrap(ClassId, Box<Expr<'a>>),
    /// A struct, a complex number, an array or a new slice, from its parts and their positions. The rest is zero.
    Aggregate(Vec<u64>, Vec<Expr<'a>>),
    Tuple(Vec<Expr<'a>>),
    /// A value that takes some statements first.
    After(Vec<Statement<'a>>, Box<Expr<'a>>),
}

#[derive(Clone)]
pub enum Statement<'a> {
    /// Makes new variables from the expression's values.
    Let(Vec<VariableId>, Expr<'a>),
    /// A missing target is `_`.
    Assign(Vec<Option<Expr<'a>>>, Vec<Expr<'a>>),
    /// Assigns a value that depends on [`Kind::Current`].
    Update(Expr<'a>, Expr<'a>),
    Evaluate(Expr<'a>),
    If(Expr<'a>, Vec<Statement<'a>>, Vec<Statement<'a>>),
    While(Expr<'a>, Vec<Statement<'a>>),
    /// Replaces a loop's variable with a copy for the next iteration.
    Renew(VariableId),
    Label(LabelId),
    Goto(LabelId, Span),
    Return(Vec<Expr<'a>>, Span),
}

impl<'a> Kind<'a> {
    pub fn at(self, ty: Ty, span: Span) -> Expr<'a> {
        Expr { kind: self, ty, span }
    }
}

impl<'a> Statement<'a> {
    pub fn assign(target: Expr<'a>, value: Expr<'a>) -> Self {
        Self::Assign(vec![Some(target)], vec![value])
    }

    pub fn when(condition: Expr<'a>, then: Self) -> Self {
        Self::If(condition, vec![then], Vec::new())
    }
}

impl<'a> Expr<'a> {
    pub fn int(value: i64, span: Span) -> Self {
        Kind::Constant(Constant::int(value)).at(Ty::INT, span)
    }

    pub fn bool(truth: bool, span: Span) -> Self {
        Kind::Constant(Constant::Bool(truth)).at(Ty::UNTYPED_BOOL, span)
    }

    pub fn string(text: &str, span: Span) -> Self {
        Kind::Constant(Constant::String(text.as_bytes().into())).at(Ty::STRING, span)
    }

    pub fn instruction(mnemonic: &'a str, operands: impl Into<Vec<Self>>, ty: Ty, span: Span) -> Self {
        Kind::Instruction(mnemonic, operands.into()).at(ty, span)
    }

    /// An aggregate whose parts are given in order.
    pub fn list(parts: Vec<Self>, ty: Ty, span: Span) -> Self {
        Kind::Aggregate((0..parts.len() as u64).collect(), parts).at(ty, span)
    }

    /// An instruction that has only this operand.
    pub fn through(self, mnemonic: &'a str, ty: Ty) -> Self {
        let span = self.span;
        Self::instruction(mnemonic, [self], ty, span)
    }

    pub fn within(self, kind: impl FnOnce(Box<Self>) -> Kind<'a>, ty: Ty) -> Self {
        let span = self.span;
        kind(self.into()).at(ty, span)
    }

    pub fn after(self, statements: Vec<Statement<'a>>) -> Self {
        let ty = self.ty;
        if statements.is_empty() { self } else { self.within(|value| Kind::After(statements, value), ty) }
    }

    pub fn plain(self, ty: Ty) -> Self {
        self.within(Kind::Plain, ty)
    }

    /// `eq` or `ne` against nil.
    pub fn against_nil(self, mnemonic: &'a str) -> Self {
        let (nil, span) = (Kind::Zero.at(self.ty, self.span), self.span);
        Self::instruction(mnemonic, [self, nil], Ty::UNTYPED_BOOL, span)
    }

    pub fn constant(&self) -> Option<&Constant> {
        if let Kind::Constant(constant) = &self.kind { Some(constant) } else { None }
    }

    /// Whether it is a constant, or a struct or an array of them with no part left out, and so can be module data.
    pub fn is_static(&self, types: &Types) -> bool {
        use super::types::Type;
        match (&self.kind, types.known_underlying(self.ty).map(|ty| (ty, types[ty]))) {
            (Kind::Constant(_), Some((ty, shape))) => ty != Ty::BIGFLOAT && !matches!(shape, Type::Complex(_)),
            (Kind::Aggregate(..), Some((_, Type::Struct(fields)))) => {
                fields.iter().all(|field| field.name.text != "_") && self.has_static_parts(fields.len() as u64, types)
            }
            (Kind::Aggregate(..), Some((_, Type::Array(_, length)))) => self.has_static_parts(length, types),
            _ => false,
        }
    }

    pub fn has_static_parts(&self, count: u64, types: &Types) -> bool {
        matches!(&self.kind, Kind::Aggregate(positions, parts)
            if positions.iter().copied().eq(0..count) && parts.iter().all(|part| part.is_static(types)))
    }
}
