//! The instruction table. Each instruction is declared once, with its effect and the roles of its operands; the
//! binary form, the text form, the verifier's bounds checks and liveness all come from it.
//!
//! Instructions are generic: the types of their operands, which `typing` checks, say which arithmetic is meant.
//! "Fit" is the one rule: round the exact result by the destination type's rounding mode, then apply its overflow
//! mode. An instruction reads all its operands before it writes any.
//!
//! The order of every list here is part of the binary format: add new entries at the end.

use super::{ConstantId, Label, Place, Reg, Root, Step};
use crate::num::Rounding;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

#[macro_use]
mod macros;
mod roles;
mod rounding;

use roles::*;
pub use roles::{Field, FieldMut, Reads};

instructions! {
    /// `dst = src`.
    Move "mov" { dst: Def, src: Use }
    /// `dst = fit(src)` between numbers. Also from a bool to an integer, between a string and a `[]u8`, from a
    /// slice to a pointer to an array, and from a reference to the `u64` that identifies it.
    Convert "convert" { dst: Def, src: Use }
    /// `dst` gets the encoding of `src`, a number of the same width.
    Bitcast "bitcast" { dst: Def, src: Use }
    /// `dst = condition ? yes : no`.
    Select "select" { dst: Def, condition: Use, yes: Use, no: Use }

    /// `dst = fit(lhs op rhs)`. Numbers of any types mix.
    Arithmetic "{}" (op: ArithmeticOp) { dst: Def, lhs: Use, rhs: Use }
    /// The same, wrapped whatever the overflow mode, and whether that changed the value.
    Checked "{}.ov" (op: ArithmeticOp) { dst: Def, overflowed: Def, lhs: Use, rhs: Use }
    /// `dst = fit(op src)`.
    Unary "{}" (op: UnaryOp) { dst: Def, src: Use }
    /// The lesser or greater. -0 is below +0.
    Extreme "{}" (op: ExtremeOp) { dst: Def, lhs: Use, rhs: Use }

    /// `dst = lhs op rhs`, bit by bit, on integers or bools.
    Bitwise "{}" (op: BitwiseOp) { dst: Def, lhs: Use, rhs: Use }
    /// Moves the bits of `src` by `count` places. It cannot overflow.
    Shift "{}" (op: ShiftOp) { dst: Def, src: Use, count: Use }
    /// Flips or reorders the bits of `src`.
    Permute "{}" (op: PermuteOp) { dst: Def, src: Use }
    /// Counts bits of `src` into an `i64`.
    Count "{}" (op: CountOp) { dst: Def, src: Use }
    /// `dst` gets as many bits as it has from `src`, starting at `low_bit`.
    Extract "extract" { dst: Def, src: Use, low_bit: Use }
    /// `dst = src`, with `field` written over it from `low_bit` up.
    Insert "insert" { dst: Def, src: Use, field: Use, low_bit: Use }
    /// The bits of `high` above those of `low`.
    Concat "concat" { dst: Def, high: Use, low: Use }

    /// `dst = lhs op rhs`. Numbers of any types compare by value.
    Compare "{}" (op: Condition) { dst: Def, lhs: Use, rhs: Use }
    /// -1, 0 or 1, as a number or string `lhs` is below, equal to or above `rhs`. A NaN is below all else.
    Order "cmp" { dst: Def, lhs: Use, rhs: Use }

    /// Goes on at `target`.
    Jump "jmp" { target: Target }
    /// Goes on at `target` if `lhs op rhs`.
    Branch "b{}" (op: Condition) { lhs: Use, rhs: Use, target: Target }
    /// Goes on at `target` if `condition` is true (`bt`) or false (`bf`).
    BranchOn "b{}" (op: Truth) { condition: Use, target: Target }
    /// `results = callee(arguments)`.
    Call "call" { results: Defs, callee: Callee, arguments: Uses }
    /// Returns the values.
    Return "ret" { values: Uses }
    /// Panics with a string. With a trace from `caught.trace`, the backtrace is that of the panic that was caught.
    Panic "panic" { message: Use, trace: Optional }
    /// Ends the program with a status.
    Exit "exit" { status: Use }

    /// `dst = place`.
    Load "load" { dst: Def, place: At }
    /// `place = src`.
    Store "store" { place: At, src: Use }
    /// `dst = &place`, which must not be in a register.
    Address "addr" { dst: Def, place: At }
    /// Points `dst` to a fresh zero value.
    New "new" { dst: Def }
    /// `dst` is a fresh slice of zeros, or an empty map for which `length` is a hint.
    Make "make" { dst: Def, length: Use, capacity: Optional }
    /// The length of a string or a map, or the length or capacity of a slice.
    Measure "{}" (op: MeasureOp) { dst: Def, src: Use }
    /// `dst = src[low:high:max]`, of a slice, a string or a pointer to an array.
    Slice "slice" { dst: Def, src: Use, low: Use, high: Use, max: Optional }
    /// `dst = append(src, element)`.
    Append "append" { dst: Def, src: Use, element: Use }
    /// `dst = lhs + rhs` on strings, and `append(lhs, rhs...)` on slices. A string may follow a `[]u8`.
    Join "cat" { dst: Def, lhs: Use, rhs: Use }
    /// `count = copy(to, from)`. A `[]u8` may take from a string.
    Copy "copy" { count: Def, to: Use, from: Use }

    /// `dst` is the text of a bool, a number or a string. An integer may have a radix.
    Format "format" { dst: Def, src: Use, radix: Optional }
    /// Reads a number from `text`. If it has none that fits, `dst` is 0 and `ok` is false.
    Parse "parse" { dst: Def, ok: Def, text: Use, radix: Optional }
    /// Prints `src`.
    Output "{}" (op: OutputOp) { src: Use }
    /// `dst` is the program's arguments, with its name first.
    Arguments "args" { dst: Def }

    /// `dst = fit(op(a, b, c))`.
    Ternary "{}" (op: TernaryOp) { dst: Def, a: Use, b: Use, c: Use }
    /// The inverse of `src` modulo `modulus`. If there is none, `dst` is 0 and `ok` is false.
    Inverse "invmod" { dst: Def, ok: Def, src: Use, modulus: Use }
    /// Whether `src` is such a number.
    Classify "{}" (op: Property) { dst: Def, src: Use }
    /// A part of a `rat`, or an attribute of a `bigfloat`.
    Inspect "{}" (op: Attribute) { dst: Def, src: Use }
    /// `dst = fit(pi)`. A `bigfloat` may have the precision and mode of `like`.
    Pi "pi" { dst: Def, like: Optional }
    /// `dst` is a `bigfloat` zero with this precision and rounding mode.
    Precision "precision" { dst: Def, bits: Use, mode: Use }
    /// `convert`, into a `bigfloat` with the precision and mode of `like`.
    ConvertAs "convert.as" { dst: Def, like: Use, src: Use }
    /// Likewise for one operand.
    UnaryAs "{}.as" (op: UnaryOp) { dst: Def, like: Use, src: Use }
    /// Likewise for two.
    ArithmeticAs "{}.as" (op: ArithmeticOp) { dst: Def, like: Use, lhs: Use, rhs: Use }
    /// `dst` is the text of a number, correctly rounded to `digits`.
    FormatReal "format.{}" (op: Notation) { dst: Def, src: Use, digits: Use }
    /// `dst` gets the task's sticky status flags.
    Flags "flags" { dst: Def }
    /// Lowers them all, but for those in the mask `kept`.
    ClearFlags "clearflags" { kept: Optional }
    /// Restarts the stream that stochastic rounding draws from.
    Seed "seed" { seed: Use }

    /// `dst` is `callee` with its first parameter bound to the pointer `environment`.
    Closure "closure" { dst: Def, callee: Callee, environment: Use }
    /// `results = function(arguments)`.
    Invoke "invoke" { results: Defs, function: Use, arguments: Uses }
    /// Invokes a `func()`, and catches its panic.
    Try "try" { panicked: Def, function: Use }
    /// The message or the backtrace of the panic that `try` last caught.
    Caught "caught.{}" (op: CaughtOp) { dst: Def }

    /// `dst` is an `any` that holds `src` as a `class`.
    Wrap "box" { dst: Def, class: Class, src: Use }
    /// Whether the `any` holds a `class`.
    Is "is" { dst: Def, class: Class, src: Use }
    /// `dst` is what the `any` holds, which must be a `class`.
    Unbox "unbox" { dst: Def, class: Class, src: Use }
    /// The name of the class that the `any` holds, or "nil".
    ClassName "classname" { dst: Def, src: Use }
    /// The method of the `any` with this constant name and the type of `dst`, bound to it, or nil.
    Method "method" { dst: Def, src: Use, name: Use }

    /// `dst, found = map[key]`.
    Lookup "lookup" { dst: Def, found: Def, map: Use, key: Use }
    /// `map[key] = value`.
    Put "put" { map: Use, key: Use, value: Use }
    /// `delete(map, key)`.
    Delete "delete" { map: Use, key: Use }
    /// Empties a map, or zeroes the elements of a slice.
    Clear "clear" { src: Use }
    /// The entry at `cursor`, which is a `u192` that starts as 0, and the cursor `after` it. At the end `more` is
    /// false, and the key and the value are zero.
    Next "next" { more: Def, key: Def, value: Def, after: Def, map: Use, cursor: Use }
}

operators! {
    ArithmeticOp {
        Add "add",
        Sub "sub",
        Mul "mul",
        Div "div",
        /// What the rounded quotient leaves.
        Rem "rem",
        Gcd "gcd",
        /// `lhs * 2^rhs`.
        Shl "shl",
        /// What the nearest quotient leaves.
        Remainder "remainder",
        /// The remainder that is never negative.
        Mod "mod",
        Pow "pow",
        /// `lhs * 2^rhs`, where `rhs` may be negative.
        Scalb "scalb",
        Copysign "copysign",
    }
    UnaryOp {
        Neg "neg", Abs "abs", Sqrt "sqrt",
        Floor "floor", Ceil "ceil", Trunc "trunc",
        /// A tie goes away from zero.
        Round "round",
        RoundEven "roundeven",
        NextUp "nextup", NextDown "nextdown",
        Exp "exp", Log "log", Sin "sin", Cos "cos", Tan "tan", Atan "atan", Tanh "tanh",
    }
    TernaryOp {
        /// `a * b + c`.
        Fma "fma",
        /// `a * b` modulo `c`.
        MulMod "mulmod",
        /// `a` to the power `b`, modulo `c`.
        PowMod "powmod",
    }
    Property { Nan "isnan", Infinite "isinf", SignBit "signbit", Prime "isprime", }
    Attribute { Numerator "numer", Denominator "denom", Precision "prec", Mode "mode", Accuracy "acc", }
    Notation { Scientific "e", Plain "f", Significant "g", }
    ExtremeOp {
        /// A NaN wins these two.
        Min "min",
        Max "max",
        /// A quiet NaN loses these two.
        MinNum "minnum",
        MaxNum "maxnum",
    }
    BitwiseOp { And "and", Or "or", Xor "xor", AndNot "andnot", }
    ShiftOp {
        /// Rounds down.
        Right "shr",
        RotateLeft "rotl",
        RotateRight "rotr",
    }
    PermuteOp { Not "not", ReverseBits "bitrev", SwapBytes "bswap", }
    CountOp {
        LeadingZeros "clz",
        TrailingZeros "ctz",
        Ones "popcnt",
        /// The bits in the magnitude.
        Length "bitlen",
        /// One less than that.
        Log2 "log2",
    }
    Condition { Eq "eq", Ne "ne", Lt "lt", Le "le", Gt "gt", Ge "ge", }
    Truth { True "t", False "f", }
    CaughtOp { Message "message", Trace "trace", }
    MeasureOp { Length "len", Capacity "cap", }
    OutputOp {
        /// An integer and a newline.
        Int "iout",
        /// Any number and a newline.
        Float "fout",
        /// A string, or the data string with that number, and a newline.
        String "sout",
        /// A bool, a number or a string, with no newline.
        Print "print",
        /// The same on standard error.
        PrintError "eprint",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    Register(Reg),
    Constant(ConstantId),
}

impl Instruction {
    /// Visits each register that the instruction overwrites whole.
    pub fn for_each_def(&self, mut visit: impl FnMut(Reg)) {
        self.for_each_field(|field| match field {
            Field::Def(&reg) => visit(reg),
            Field::Defs(regs) => regs.iter().copied().for_each(&mut visit),
            _ => {}
        });
    }

    /// Visits each operand that the instruction reads, or writes only a part of.
    pub fn for_each_use(&self, mut visit: impl FnMut(Operand)) {
        self.for_each_field(|field| match field {
            Field::Use(&operand) | Field::Optional(&Some(operand)) => visit(operand),
            Field::Uses(operands) => operands.iter().copied().for_each(&mut visit),
            Field::At(place) => {
                if let Root::Register(reg) = place.root {
                    visit(reg.into());
                }
                place.indices().for_each(&mut visit);
            }
            _ => {}
        });
    }

    pub fn for_each_def_mut(&mut self, mut visit: impl FnMut(&mut Reg)) {
        self.for_each_field_mut(|field| match field {
            FieldMut::Def(reg) => visit(reg),
            FieldMut::Defs(regs) => regs.iter_mut().for_each(&mut visit),
            _ => {}
        });
    }

    /// Replaces each operand that [`Self::for_each_use`] visits. The root of a place cannot become a constant, and
    /// stays as it is if offered one.
    pub fn map_uses(&mut self, mut map: impl FnMut(Operand) -> Operand) {
        self.for_each_field_mut(|field| match field {
            FieldMut::Use(operand) | FieldMut::Optional(Some(operand)) => *operand = map(*operand),
            FieldMut::Uses(operands) => operands.iter_mut().for_each(|operand| *operand = map(*operand)),
            FieldMut::At(place) => {
                if let Root::Register(root) = &mut place.root
                    && let Operand::Register(reg) = map((*root).into())
                {
                    *root = reg;
                }
                for step in &mut place.steps {
                    if let Step::Index(index) = step {
                        *index = map(*index);
                    }
                }
            }
            _ => {}
        });
    }

    pub fn for_each_constant_mut(&mut self, mut visit: impl FnMut(&mut ConstantId)) {
        self.map_uses(|mut operand| {
            if let Operand::Constant(constant) = &mut operand {
                visit(constant);
            }
            operand
        });
    }

    pub fn target(&self) -> Option<Label> {
        match *self {
            Self::Jump { target } | Self::Branch { target, .. } | Self::BranchOn { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::Jump { target } | Self::Branch { target, .. } | Self::BranchOn { target, .. } => Some(target),
            _ => None,
        }
    }

    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Load { place, .. } | Self::Store { place, .. } | Self::Address { place, .. } => Some(place),
            _ => None,
        }
    }

    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::Load { place, .. } | Self::Store { place, .. } | Self::Address { place, .. } => Some(place),
            _ => None,
        }
    }

    /// The register that the instruction writes, or the first of them.
    pub fn destination(&self) -> Option<Reg> {
        let mut first = None;
        self.for_each_def(|reg| first = first.or(Some(reg)));
        first
    }

    /// Whether the next instruction can run after this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump { .. } | Self::Return { .. } | Self::Panic { .. } | Self::Exit { .. })
    }
}

impl Operand {
    pub fn register(self) -> Option<Reg> {
        if let Self::Register(reg) = self { Some(reg) } else { None }
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Register(reg)
    }
}

impl UnaryOp {
    /// The direction in which it rounds to an integer, if that is what it does.
    pub fn direction(self) -> Option<Rounding> {
        match self {
            Self::Floor => Some(Rounding::Down),
            Self::Ceil => Some(Rounding::Up),
            Self::Trunc => Some(Rounding::TowardZero),
            Self::Round => Some(Rounding::NearestAway),
            Self::RoundEven => Some(Rounding::NearestEven),
            _ => None,
        }
    }
}

impl ExtremeOp {
    pub fn takes_lesser(self) -> bool {
        matches!(self, Self::Min | Self::MinNum)
    }
}

impl Condition {
    /// The condition that holds whenever this one does not, unless an operand is a NaN.
    pub fn opposite(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }

    pub fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Lt => order.is_lt(),
            Self::Le => order.is_le(),
            Self::Gt => order.is_gt(),
            Self::Ge => order.is_ge(),
        }
    }
}
