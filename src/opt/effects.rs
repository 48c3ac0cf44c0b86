//! What an instruction does besides computing its results from its operands. An answer may err toward more effects.

use super::context::Context;
use super::ssa::Locals;
use crate::bytecode::*;
use crate::num::{NumberType, Overflow};

#[derive(Clone, Copy, PartialEq)]
pub struct Effects(u8);

impl Effects {
    pub const PURE: Self = Self(0);
    /// It may panic, or end the program.
    pub const FAULTS: Self = Self(1);
    /// It reads the heap, a global or the task's state. Cells are operands, and do not count.
    pub const READS: Self = Self(2);
    /// It writes one of those, or prints.
    pub const WRITES: Self = Self(4);
    pub const DRAWS: Self = Self(8);
    /// It raises status flags that the program reads.
    pub const RAISES: Self = Self(16);
    /// Its result is a fresh object. Running out of memory for one of a fixed size does not count as a fault.
    pub const ALLOCATES: Self = Self(32);
    /// It ends a block.
    pub const BRANCHES: Self = Self(64);
    const ANY: Self = Self(63);

    pub fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    /// Whether it must run even if nothing reads its results.
    pub fn is_observable(self) -> bool {
        self.has(Self::FAULTS | Self::WRITES | Self::DRAWS | Self::RAISES | Self::BRANCHES)
    }

    /// Whether running it again on the same operands would only give the same results.
    pub fn is_repeatable(self) -> bool {
        self == Self::PURE || self == Self::FAULTS
    }

    fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::PURE }
    }

    pub fn of(instruction: &Instruction, locals: &Locals, context: &Context) -> Self {
        Classifier { instruction, locals, context }.effects()
    }
}

impl std::ops::BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// With exponents beyond these, a result can be too large to work out.
const MAX_TAME_SCALE: u32 = 1 << 14;

struct Classifier<'a> {
    instruction: &'a Instruction,
    locals: &'a Locals,
    context: &'a Context<'a>,
}

impl<'a> Classifier<'a> {
    fn ty(&self, operand: impl Into<Operand>) -> &'a Type {
        &self.context.module.types[self.locals.type_of(self.context.module, operand.into())]
    }

    fn effects(&self) -> Effects {
        use {Effects as E, Instruction as I};
        match *self.instruction {
            I::Move { .. } | I::Select { .. } | I::Bitcast { .. } | I::Concat { .. } => E::PURE,
            I::Measure { src, .. } => E::READS.when(matches!(self.ty(src), Type::Map { .. })),
            I::Compare { lhs, rhs, .. } => self.comparison(lhs, rhs),
            I::Order { .. } | I::Classify { .. } => E::PURE,
            I::Convert { dst, src } => match (self.ty(dst), self.ty(src)) {
                (to, from) if to == from => E::PURE,
                (Type::Number(_), _) => self.fitting(dst, true),
                _ => E::READS | E::ALLOCATES | E::FAULTS,
            },
            I::Arithmetic { op, dst, rhs, .. } | I::Checked { op, dst, rhs, .. } => {
                use ArithmeticOp::*;
                let is_total = match op {
                    Add | Sub | Mul | Gcd | Copysign => true,
                    Div | Rem | Remainder | Mod => {
                        self.ty(dst).as_float().is_some() && self.ty(rhs).as_float().is_some()
                            || self.context.integer(rhs).is_some_and(|divisor| divisor != 0)
                    }
                    Shl => self.ty(dst).as_int().is_some() && self.is_natural(rhs),
                    Pow | Scalb => false,
                };
                self.fitting(dst, is_total)
            }
            I::Unary { op, dst, src } => {
                let is_total = matches!(op, UnaryOp::Neg | UnaryOp::Abs) || op.direction().is_some();
                self.fitting(dst, is_total || self.ty(dst).as_float().is_some() && self.ty(src).as_float().is_some())
            }
            I::Extreme { dst, .. } => self.fitting(dst, true),
            I::Ternary { op, dst, .. } => self.fitting(dst, op == TernaryOp::Fma),
            I::Bitwise { dst, .. } | I::Permute { dst, .. } => (E::ALLOCATES | E::FAULTS).when(self.ty(dst).is_big()),
            I::Shift { op: ShiftOp::Right, dst, count, .. } if self.ty(dst).as_int().is_some() => {
                E::FAULTS.when(!self.is_natural(count))
            }
            I::Shift { op: ShiftOp::Right, dst, count, .. } => self.fitting(dst, self.is_natural(count)),
            I::Shift { .. } => E::PURE,
            I::Count { op, src, .. } => E::FAULTS.when(op == CountOp::Log2 && self.ty(src).as_int().is_none()),
            I::Extract { dst, src, low_bit } => self.bit_field(src, dst.into(), low_bit),
            I::Insert { src, field, low_bit, .. } => self.bit_field(src, field, low_bit),
            I::Inverse { dst, .. } | I::Pi { dst, .. } | I::Precision { dst, .. } => self.fitting(dst, false),
            I::ConvertAs { dst, .. } | I::UnaryAs { dst, .. } | I::ArithmeticAs { dst, .. } => self.fitting(dst, false),
            I::Inspect { dst, .. } => E::ALLOCATES.when(self.ty(dst).is_big()),

            I::Branch { lhs, rhs, .. } => E::BRANCHES | self.comparison(lhs, rhs),
            I::Jump { .. } | I::BranchOn { .. } | I::Return { .. } => E::BRANCHES,
            I::Panic { .. } | I::Exit { .. } => E::BRANCHES | E::FAULTS,
            I::Call { .. } | I::Invoke { .. } | I::Try { .. } => E::ANY,
            I::Caught { .. } => E::READS | E::ALLOCATES,

            I::Load { ref place, .. } => self.access(place, E::READS),
            I::Store { ref place, .. } => self.access(place, E::WRITES),
            I::Address { ref place, .. } => self.access(place, E::PURE),
            I::New { .. } | I::Arguments { .. } => E::ALLOCATES,
            I::Make { .. } | I::Format { .. } | I::FormatReal { .. } => E::ALLOCATES | E::FAULTS,
            I::Slice { .. } => E::FAULTS,
            I::Append { .. } | I::Join { .. } => E::READS | E::WRITES | E::ALLOCATES | E::FAULTS,
            I::Copy { .. } => E::READS | E::WRITES,
            I::Parse { .. } => E::ALLOCATES | E::FAULTS | E::RAISES.when(self.context.reads_flags),
            I::Output { .. } => E::WRITES | E::FAULTS,
            I::Flags { .. } => E::READS,
            I::ClearFlags { .. } | I::Seed { .. } => E::WRITES,

            I::Closure { .. } | I::Is { .. } | I::ClassName { .. } | I::Method { .. } => E::PURE,
            I::Wrap { src, .. } => E::ALLOCATES.when(!self.ty(src).is_pointer()),
            I::Unbox { .. } => E::READS | E::FAULTS,
            I::Lookup { key, .. } => E::READS | E::FAULTS.when(may_hold_any(self.ty(key))),
            I::Put { .. } => E::READS | E::WRITES | E::ALLOCATES | E::FAULTS,
            I::Delete { key, .. } => E::READS | E::WRITES | E::FAULTS.when(may_hold_any(self.ty(key))),
            I::Clear { .. } => E::WRITES,
            I::Next { .. } => E::READS,
        }
    }

    /// An operation that fits its result into `dst`. One that is total has a result for any operands.
    fn fitting(&self, dst: Reg, is_total: bool) -> Effects {
        let (instruction, ty) = (self.instruction, |operand| self.ty(operand));
        let traps = |overflow| overflow == Overflow::Trap && !matches!(instruction, Instruction::Checked { .. });
        let mut faults = match self.ty(dst).as_number() {
            Some(NumberType::Int(int)) => traps(int.overflow()),
            Some(NumberType::Fixed(fixed)) => traps(fixed.overflow()),
            Some(NumberType::Float(float)) => traps(float.overflow()) || !float.format().has_nan(),
            // Its mode, and so whether it draws, is not known until run time.
            Some(NumberType::BigFloat) => {
                return Effects::ALLOCATES | Effects::FAULTS | Effects::DRAWS | Effects::RAISES;
            }
            _ => true,
        };
        faults |= !is_total || !is_tame(self.ty(dst));
        instruction.for_each_use(|operand| faults |= !is_tame(self.ty(operand)));
        Effects::FAULTS.when(faults)
            | Effects::ALLOCATES.when(self.ty(dst).is_big())
            | Effects::DRAWS.when(instruction.draws(ty))
            | Effects::RAISES.when(self.context.reads_flags && (faults || instruction.raises_flags(ty)))
    }

    fn comparison(&self, lhs: Operand, rhs: Operand) -> Effects {
        (Effects::READS | Effects::FAULTS).when(comparison_may_fault(self.ty(lhs), lhs, rhs))
    }

    fn is_natural(&self, count: Operand) -> bool {
        self.ty(count).as_int().is_some_and(|int| !int.is_signed()) || self.context.integer(count) >= Some(0)
    }

    fn is_constant_below(&self, operand: Operand, limit: u64) -> bool {
        self.context.integer(operand).is_some_and(|value| (value as u64) < limit)
    }

    fn bit_field(&self, whole: Operand, field: Operand, low_bit: Operand) -> Effects {
        let width = |operand| u64::from(self.ty(operand).width_bits().expect("the integer has a width"));
        Effects::FAULTS.when(!self.is_constant_below(low_bit, width(whole) - width(field) + 1))
    }

    /// The effects of finding a place, and `in_memory` if that is where it turns out to be.
    fn access(&self, place: &Place, in_memory: Effects) -> Effects {
        let module = &*self.context.module;
        let (mut ty, mut is_in_memory) = match place.root {
            Root::Register(reg) => (self.locals[reg].ty, false),
            Root::Global(global) => (module.globals[global].ty, true),
        };
        let mut effects = Effects::PURE;
        for &step in &place.steps {
            match (step, &module.types[ty]) {
                (_, Type::Struct { .. }) => {}
                (Step::Index(index), &Type::Array { length, .. }) => {
                    effects = effects | Effects::FAULTS.when(!self.is_constant_below(index, length));
                }
                (_, reference) => {
                    effects = effects | Effects::FAULTS | Effects::READS.when(is_in_memory);
                    // The bytes of a string never change.
                    is_in_memory = *reference != Type::String;
                }
            }
            ty = step.part(&module.types[Step::container(&module.types, ty)]).expect("the place is well typed");
        }
        let last_hop = Effects::FAULTS | Effects::READS.when(is_in_memory) | in_memory;
        effects | last_hop.when(place.dereference) | in_memory.when(is_in_memory)
    }
}

/// Comparing or hashing an `any` looks at what it holds, which may not be comparable.
fn may_hold_any(ty: &Type) -> bool {
    *ty == Type::Any || ty.is_aggregate()
}

/// The only constant `any` is nil, which differs from all else by its class.
pub fn comparison_may_fault(ty: &Type, lhs: Operand, rhs: Operand) -> bool {
    may_hold_any(ty) && lhs.register().is_some() && rhs.register().is_some()
}

/// Whether any arithmetic on the type takes little time and memory.
pub fn is_tame(ty: &Type) -> bool {
    match ty.as_number() {
        None | Some(NumberType::Int(_)) => true,
        Some(NumberType::Fixed(fixed)) => fixed.scale().unsigned_abs() <= MAX_TAME_SCALE,
        Some(NumberType::Float(float)) => {
            let format = float.format();
            format.min_exponent().unsigned_abs().max(format.max_exponent().unsigned_abs()) <= MAX_TAME_SCALE
        }
        Some(NumberType::BigInt(_) | NumberType::Rat | NumberType::BigFloat) => false,
    }
}
