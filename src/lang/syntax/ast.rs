//! The syntax tree. It lives in an arena and borrows the source, so it is never dropped and any part can be kept.
//!
//! Types are expressions, since `a[b]` and `*p` cannot be told from them until names are resolved.

use crate::lang::source::Span;

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    pub package: Option<Name<'a>>,
    pub imports: &'a [Import<'a>],
    pub declarations: &'a [Declaration<'a>],
    pub functions: &'a [Function<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    /// May be `.` or `_`.
    pub alias: Option<Name<'a>>,
    /// Without its quotes.
    pub path: Name<'a>,
}

/// One line of a `const`, `var` or `type` group.
#[derive(Clone, Copy, Debug)]
pub enum Declaration<'a> {
    /// A line with no values has the type and the values of the last that had them.
    Constants {
        group: ValueGroup<'a>,
        iota: u32,
    },
    Variables(ValueGroup<'a>),
    Type(TypeDeclaration<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct ValueGroup<'a> {
    pub names: &'a [Name<'a>],
    pub ty: Option<&'a Expr<'a>>,
    pub values: &'a [Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TypeDeclaration<'a> {
    pub name: Name<'a>,
    pub parameters: &'a [TypeParameter<'a>],
    pub is_alias: bool,
    pub ty: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeParameter<'a> {
    pub name: Name<'a>,
    /// `None` for a constant, as in `[N const]`.
    pub constraint: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub name: Name<'a>,
    pub receiver: Option<Parameter<'a>>,
    pub type_parameters: &'a [TypeParameter<'a>],
    pub signature: Signature<'a>,
    pub body: FunctionBody<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum FunctionBody<'a> {
    Absent,
    Parsed(Body<'a>),
    /// From brace to brace. A standard package's bodies are parsed only if they are used.
    Skipped(Span),
}

/// The flags say nothing of the function literals within.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub block: Block<'a>,
    pub has_defer: bool,
    /// Whether any statement defines or names a label.
    pub has_labels: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    pub parameters: &'a [Parameter<'a>],
    /// Whether the last parameter has `...`, which its `ty` leaves out.
    pub is_variadic: bool,
    pub results: &'a [Parameter<'a>],
}

/// The names of `a, b int` each get one.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub name: Option<Name<'a>>,
    pub ty: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

impl<'a> Expr<'a> {
    pub fn as_name(&self) -> Option<Name<'a>> {
        if let ExprKind::Name(text) = self.kind { Some(Name { text, span: self.span }) } else { None }
    }
}

impl<'a> From<Name<'a>> for Expr<'a> {
    fn from(name: Name<'a>) -> Self {
        Self { kind: ExprKind::Name(name.text), span: name.span }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Name(&'a str),
    /// As it was written, and well formed. An imaginary one keeps its `i`.
    Number(NumberKind, &'a str),
    Rune(u32),
    String(&'a [u8]),
    Parenthesized(&'a Expr<'a>),
    Unary(UnaryOp, &'a Expr<'a>),
    Binary(BinaryOp, &'a Expr<'a>, &'a Expr<'a>),
    Selector(&'a Expr<'a>, Name<'a>),
    /// An element, an instance of something generic, or a number type with its arguments. There is at least one.
    Index(&'a Expr<'a>, &'a [Expr<'a>]),
    /// `a[low:high:max]`.
    Slice(&'a Expr<'a>, [Option<&'a Expr<'a>>; 3]),
    /// `a.(T)`.
    Assertion(&'a Expr<'a>, &'a Expr<'a>),
    Call {
        callee: &'a Expr<'a>,
        arguments: &'a [Expr<'a>],
        is_spread: bool,
    },
    /// One within another may leave its type out.
    Composite(Option<&'a Expr<'a>>, &'a [Element<'a>]),
    Function(&'a Signature<'a>, &'a Body<'a>),

    /// `[...]T` has no length.
    ArrayType(Option<&'a Expr<'a>>, &'a Expr<'a>),
    SliceType(&'a Expr<'a>),
    MapType(&'a Expr<'a>, &'a Expr<'a>),
    ChannelType(Direction, &'a Expr<'a>),
    FunctionType(&'a Signature<'a>),
    StructType(&'a [Field<'a>]),
    InterfaceType(&'a [InterfaceElement<'a>]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Integer,
    Float,
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
    Address,
    /// A dereference, or a pointer type.
    Star,
    Receive,
    /// `~T`, in a constraint.
    Tilde,
}

/// A union in a constraint is an `Or`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    AndNot,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LogicalAnd,
    LogicalOr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Both,
    Send,
    Receive,
}

#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub key: Option<&'a Expr<'a>>,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// An embedded field has the name of its type.
    pub name: Name<'a>,
    pub is_embedded: bool,
    pub ty: &'a Expr<'a>,
    pub tag: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub enum InterfaceElement<'a> {
    Method(Name<'a>, Signature<'a>),
    /// Another interface, a type, or a union.
    Embedded(Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// Empty statements are left out.
    pub statements: &'a [Statement<'a>],
    /// From brace to brace; for a case, its heading.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    Declarations(&'a [Declaration<'a>]),
    Expr(&'a Expr<'a>),
    /// `a, b := x, y`.
    Define(&'a [Name<'a>], &'a [Expr<'a>]),
    Assign(&'a [Expr<'a>], &'a [Expr<'a>]),
    /// `a += b`. With no value it is `a++` or `a--`.
    Update(BinaryOp, &'a Expr<'a>, Option<&'a Expr<'a>>),
    Block(Block<'a>),
    If(&'a If<'a>),
    For(&'a For<'a>),
    Range(&'a Range<'a>),
    Switch(&'a Switch<'a>),
    /// The statement may be empty.
    Labeled(Name<'a>, Option<&'a Statement<'a>>),
    Break(Option<Name<'a>>),
    Continue(Option<Name<'a>>),
    Goto(Name<'a>),
    Fallthrough,
    Return(&'a [Expr<'a>]),
    /// The expression is a call.
    Defer(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct If<'a> {
    pub init: Option<Statement<'a>>,
    pub condition: Expr<'a>,
    pub then: Block<'a>,
    /// A block, or another `if`.
    pub otherwise: Option<Statement<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub init: Option<Statement<'a>>,
    pub condition: Option<Expr<'a>>,
    pub post: Option<Statement<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Range<'a> {
    /// At most two, which are names if it defines them.
    pub targets: &'a [Expr<'a>],
    pub defines: bool,
    pub subject: Expr<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub init: Option<Statement<'a>>,
    pub subject: Subject<'a>,
    pub cases: &'a [Case<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    True,
    Value(Expr<'a>),
    /// `name := value.(type)`.
    TypeOf(Option<Name<'a>>, Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// None for `default`, of which a switch has at most one.
    pub values: &'a [Expr<'a>],
    pub body: Block<'a>,
}
