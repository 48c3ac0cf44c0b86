//! Which types each instruction accepts.
//!
//! The rules are written once and read three ways: the verifier checks with them, the assembler gives literals
//! their types, and the disassembler finds the constants whose type it must spell out.

mod kinds;

use super::*;
use crate::num::NumberType;
use kinds::*;

/// Where the types of a function's operands come from.
pub trait Operands {
    /// The operand's type, unless context has yet to give it one.
    fn known(&self, operand: Operand) -> Option<TypeId>;

    /// The operand's type. One that has none yet follows the hint.
    fn settle(&mut self, operand: Operand, hint: Hint) -> Result<TypeId, String>;
}

/// What context says about the type of a literal.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    None,
    Type(TypeId),
    /// Any type that holds it exactly.
    Exact,
}

pub struct TypeError {
    pub culprit: Option<Operand>,
    pub message: String,
}

/// Checks one instruction, whose indices are in bounds, of a function that returns `results`.
pub fn check(
    instruction: &Instruction,
    module: &Module,
    results: &[TypeId],
    operands: &mut dyn Operands,
) -> Result<(), TypeError> {
    Rules { instruction, module, results, operands }.check()
}

type Checked<T = TypeId> = Result<T, TypeError>;

struct Rules<'a> {
    instruction: &'a Instruction,
    module: &'a Module,
    results: &'a [TypeId],
    operands: &'a mut dyn Operands,
}

/// Where a place turns out to be.
#[derive(PartialEq)]
enum Storage {
    Register,
    Memory,
    String,
}

impl Rules<'_> {
    fn check(&mut self) -> Checked<()> {
        use Instruction as I;
        let types = &self.module.types;
        match *self.instruction {
            I::Move { dst, src } => drop(self.same(&[dst.into(), src], ANY)?),
            I::Convert { dst, src } => {
                let (from, to) = (self.settle(src, Hint::Exact, ANY)?, self.kind(dst, ANY)?);
                match (&types[from], &types[to]) {
                    (Type::Number(_), Type::Number(_))
                    | (Type::Bool, Type::Number(NumberType::Int(_)))
                    | (Type::String, Type::Slice(TypeId::U8))
                    | (Type::Slice(TypeId::U8), Type::String) => {}
                    (&Type::Slice(element), &Type::Pointer(array)) if matches!(types[array], Type::Array { element: wanted, .. } if wanted == element) =>
                        {}
                    (from, to) if from.has_nil() && !BOXED.1(from) && U64.1(to) => {}
                    _ => return fail(src, format!("cannot convert {} to {}", types.spell(from), types.spell(to))),
                }
            }
            I::Bitcast { dst, src } => {
                let (from, to) = (self.kind(src, SIZED_NUMBER)?, self.kind(dst, SIZED_NUMBER)?);
                if types[from].width_bits() != types[to].width_bits() {
                    return fail(src, format!("{} and {} differ in width", types.spell(from), types.spell(to)));
                }
            }
            I::Select { dst, condition, yes, no } => {
                self.exactly(condition, TypeId::BOOL)?;
                self.same(&[dst.into(), yes, no], ANY)?;
            }
            I::Arithmetic { op, dst, lhs, rhs } => self.arithmetic(op, dst, lhs, rhs)?,
            I::Checked { op: ArithmeticOp::Pow, .. } => return refuse("`pow` has no `.ov` form"),
            I::Checked { op, dst, overflowed, lhs, rhs } => {
                self.arithmetic(op, dst, lhs, rhs)?;
                self.kind(dst, BOUNDED)?;
                self.exactly(overflowed, TypeId::BOOL)?;
            }
            I::Unary { op, dst, src } => self.unary(op, dst, src)?,
            I::Extreme { dst, lhs, rhs, .. } => self.alike(dst, lhs, rhs)?,
            I::Bitwise { dst, lhs, rhs, .. } => drop(self.same(&[dst.into(), lhs, rhs], BITS)?),
            I::Shift { op: ShiftOp::Right, dst, src, count } => self.shift(dst, src, count)?,
            I::Shift { dst, src, count, .. } => {
                self.same(&[dst.into(), src], SIZED_INTEGER)?;
                self.kind(count, SIZED_INTEGER)?;
            }
            I::Permute { op, dst, src } => {
                let kind = match op {
                    PermuteOp::Not => BITS,
                    PermuteOp::ReverseBits => SIZED_INTEGER,
                    PermuteOp::SwapBytes => WHOLE_BYTES,
                };
                self.same(&[dst.into(), src], kind)?;
            }
            I::Count { op, dst, src } => {
                self.exactly(dst, TypeId::I64)?;
                let kind = match op {
                    CountOp::LeadingZeros => SIZED_INTEGER,
                    CountOp::TrailingZeros | CountOp::Ones | CountOp::Length => INTEGER,
                    CountOp::Log2 => NUMBER,
                };
                self.kind(src, kind)?;
            }
            I::Extract { dst, src, low_bit } => self.bit_field(src, dst.into(), low_bit)?,
            I::Insert { dst, src, field, low_bit } => {
                self.same(&[dst.into(), src], SIZED_INTEGER)?;
                self.bit_field(dst.into(), field, low_bit)?;
            }
            I::Concat { dst, high, low } => {
                let (wanted, found) = (self.width(high)? + self.width(low)?, self.width(dst.into())?);
                if wanted != found {
                    return fail(dst, format!("the parts have {wanted} bits together, but this has {found}"));
                }
            }
            I::Compare { op, dst, lhs, rhs } => {
                self.exactly(dst, TypeId::BOOL)?;
                self.comparison(op, lhs, rhs)?;
            }
            I::Order { dst, lhs, rhs } => {
                self.exactly(dst, TypeId::I64)?;
                self.mixed(&[lhs, rhs], ORDERED)?;
            }
            I::Jump { .. } => {}
            I::Branch { op, lhs, rhs, .. } => self.comparison(op, lhs, rhs)?,
            I::BranchOn { condition, .. } => self.exactly(condition, TypeId::BOOL)?,
            I::Call { ref results, callee, ref arguments } => {
                let callee = &self.module.functions[callee];
                let name = &callee.name;
                let parameters = callee.registers.values().take(callee.parameter_count as usize).map(|it| &it.ty);
                self.list(arguments, parameters, || format!("`{name}` takes"))?;
                self.list(results, &callee.results, || format!("`{name}` returns"))?;
            }
            I::Return { ref values } => self.list(values, self.results, || "this function returns".into())?,
            I::Panic { message, trace } => {
                self.exactly(message, TypeId::STRING)?;
                trace.map_or(Ok(()), |trace| self.trace(trace))?;
            }
            I::Exit { status } => self.words([status])?,
            I::Load { dst, ref place } => {
                let (ty, _) = self.place(place)?;
                self.exactly(dst, ty)?;
            }
            I::Store { ref place, src } => match self.place(place)? {
                (_, Storage::String) => return refuse("a string cannot be changed"),
                (ty, _) => self.exactly(src, ty)?,
            },
            I::Address { dst, ref place } => match self.place(place)? {
                (_, Storage::String) => return refuse("a byte of a string has no address"),
                (_, Storage::Register) => return refuse("a register has no address; use `new` or a global"),
                (ty, Storage::Memory) => self.made_of(dst, Type::Pointer, ty)?,
            },
            I::New { dst } => drop(self.kind(dst, POINTER)?),
            I::Make { dst, length, capacity } => {
                self.kind(dst, if capacity.is_some() { SLICE } else { COLLECTION })?;
                self.words([length].into_iter().chain(capacity))?;
            }
            I::Measure { op, dst, src } => {
                self.exactly(dst, TypeId::I64)?;
                self.kind(src, if op == MeasureOp::Length { MEASURABLE } else { SLICE })?;
            }
            I::Slice { dst, src, low, high, max } => {
                self.words([low, high].into_iter().chain(max))?;
                let ty = self.kind(src, ANY)?;
                match (&types[ty], &types[Step::container(types, ty)], max) {
                    (Type::String, _, Some(max)) => return fail(max, "a string has no capacity".into()),
                    (Type::String | Type::Slice(_), ..) => self.exactly(dst, ty)?,
                    (Type::Pointer(_), &Type::Array { element, .. }, _) => self.made_of(dst, Type::Slice, element)?,
                    _ => return self.mismatch(src, "a slice, a string or a pointer to an array", ty),
                }
            }
            I::Append { dst, src, element } => {
                let slice = self.same(&[dst.into(), src], SLICE)?;
                self.exactly(element, types[slice].element().expect("a slice has elements"))?;
            }
            I::Join { dst, lhs, rhs } => {
                let ty = self.same(&[dst.into(), lhs], SEQUENCE)?;
                self.elements_for(rhs, ty)?;
            }
            I::Copy { count, to, from } => {
                self.exactly(count, TypeId::I64)?;
                let ty = self.kind(to, SLICE)?;
                self.elements_for(from, ty)?;
            }
            I::Format { dst, src, radix } => {
                self.exactly(dst, TypeId::STRING)?;
                self.kind(src, if radix.is_some() { INTEGER } else { PRINTABLE })?;
                self.words(radix)?;
            }
            I::Parse { dst, ok, text, radix } => {
                self.kind(dst, if radix.is_some() { INTEGER } else { NUMBER })?;
                self.exactly(ok, TypeId::BOOL)?;
                self.exactly(text, TypeId::STRING)?;
                self.words(radix)?;
            }
            I::Output { op, src } => {
                let kind = match op {
                    OutputOp::Int => INTEGER,
                    OutputOp::Float => NUMBER,
                    OutputOp::String => STRING_OR_NUMBER,
                    OutputOp::Print | OutputOp::PrintError => PRINTABLE,
                };
                self.kind(src, kind)?;
            }
            I::Arguments { dst } => self.made_of(dst, Type::Slice, TypeId::STRING)?,
            I::Ternary { op, dst, a, b, c } => {
                self.mixed(&[dst.into(), a, b, c], if op == TernaryOp::Fma { NUMBER } else { INTEGER })?;
            }
            I::Inverse { dst, ok, src, modulus } => {
                self.mixed(&[dst.into(), src, modulus], INTEGER)?;
                self.exactly(ok, TypeId::BOOL)?;
            }
            I::Classify { op, dst, src } => {
                self.exactly(dst, TypeId::BOOL)?;
                self.kind(src, if op == Property::Prime { INTEGER } else { NUMBER })?;
            }
            I::Inspect { op: Attribute::Numerator | Attribute::Denominator, dst, src } => {
                self.kind(dst, BIGINT)?;
                self.exactly(src, TypeId::RAT)?;
            }
            I::Inspect { dst, src, .. } => {
                self.exactly(dst, TypeId::I64)?;
                self.kind(src, BIGFLOAT)?;
            }
            I::Pi { dst, like: None } => drop(self.kind(dst, ROUNDED)?),
            I::Pi { dst, like: Some(like) } => self.like(dst, like)?,
            I::Precision { dst, bits, mode } => {
                self.kind(dst, BIGFLOAT)?;
                self.words([bits, mode])?;
            }
            I::ConvertAs { dst, like, src } => {
                self.like(dst, like)?;
                self.settle(src, Hint::Exact, NUMBER)?;
            }
            I::UnaryAs { op, dst, like, src } => self.like(dst, like).and_then(|()| self.unary(op, dst, src))?,
            I::ArithmeticAs { op, dst, like, lhs, rhs } => {
                self.like(dst, like).and_then(|()| self.arithmetic(op, dst, lhs, rhs))?
            }
            I::FormatReal { dst, src, digits, .. } => {
                self.exactly(dst, TypeId::STRING)?;
                self.settle(src, Hint::Exact, NUMBER)?;
                self.words([digits])?;
            }
            I::Flags { dst } => self.exactly(dst, TypeId::I64)?,
            I::ClearFlags { kept } => self.words(kept)?,
            I::Seed { seed } => self.words([seed])?,
            I::Closure { dst, callee, environment } => {
                let (ty, callee) = (self.kind(dst, FUNCTION)?, &self.module.functions[callee]);
                let Some(pointer) = callee.environment(&types[ty]).filter(|&it| types[it].is_pointer()) else {
                    let (name, ty) = (&callee.name, types.spell(ty));
                    return fail(dst, format!("`{name}` must take a pointer, and otherwise be a {ty}"));
                };
                self.exactly(environment, pointer)?;
            }
            I::Invoke { ref results, function, ref arguments } => {
                let ty = self.kind(function, FUNCTION)?;
                let Type::Function { parameters, results: returned } = &types[ty] else { unreachable!("it is one") };
                self.list(arguments, parameters, || format!("a {} takes", types.spell(ty)))?;
                self.list(results, returned, || format!("a {} returns", types.spell(ty)))?;
            }
            I::Try { panicked, function } => {
                self.exactly(panicked, TypeId::BOOL)?;
                self.kind(function, ACTION)?;
            }
            I::Caught { op: CaughtOp::Message, dst } => self.exactly(dst, TypeId::STRING)?,
            I::Caught { op: CaughtOp::Trace, dst } => self.trace(dst.into())?,
            I::Wrap { dst, class, src } => self.boxed(dst.into(), src, self.module.classes[class].ty)?,
            I::Is { dst, src, .. } => self.boxed(src, dst.into(), TypeId::BOOL)?,
            I::Unbox { dst, class, src } => self.boxed(src, dst.into(), self.module.classes[class].ty)?,
            I::ClassName { dst, src } => self.boxed(src, dst.into(), TypeId::STRING)?,
            I::Method { name: name @ Operand::Register(_), .. } => {
                return fail(name, "a method's name must be a constant".into());
            }
            I::Method { dst, src, name } => {
                self.kind(dst, FUNCTION)?;
                self.boxed(src, name, TypeId::STRING)?;
            }
            I::Lookup { dst, found, map, key } => {
                self.entry(map, key, Some(dst.into()))?;
                self.exactly(found, TypeId::BOOL)?;
            }
            I::Put { map, key, value } => self.entry(map, key, Some(value))?,
            I::Delete { map, key } => self.entry(map, key, None)?,
            I::Clear { src } => drop(self.kind(src, COLLECTION)?),
            I::Next { more, key, value, after, map, cursor } => {
                self.exactly(more, TypeId::BOOL)?;
                self.entry(map, key.into(), Some(value.into()))?;
                self.same(&[after.into(), cursor], CURSOR)?;
            }
        }
        Ok(())
    }

    /// One operand is an `any`, and the other a `ty`.
    fn boxed(&mut self, any: Operand, other: Operand, ty: TypeId) -> Checked<()> {
        self.kind(any, BOXED)?;
        self.exactly(other, ty)
    }

    fn entry(&mut self, map: Operand, key: Operand, value: Option<Operand>) -> Checked<()> {
        let ty = self.kind(map, MAP)?;
        let Type::Map { key: key_type, value: value_type } = self.module.types[ty] else { unreachable!("it is one") };
        self.exactly(key, key_type)?;
        value.map_or(Ok(()), |value| self.exactly(value, value_type))
    }

    fn trace(&mut self, trace: Operand) -> Checked<()> {
        let (types, ty) = (&self.module.types, self.kind(trace, ANY)?);
        match types[ty] {
            Type::Slice(word) if U64.1(&types[word]) => Ok(()),
            _ => self.mismatch(trace, "[]u64", ty),
        }
    }

    /// What may be appended or copied to a `sequence`: another of its type, or to a `[]u8` a string.
    fn elements_for(&mut self, source: Operand, sequence: TypeId) -> Checked<()> {
        let takes_string = self.module.types[sequence] == Type::Slice(TypeId::U8);
        if takes_string && self.settle(source, Hint::Type(TypeId::STRING), ANY)? == TypeId::STRING {
            return Ok(());
        }
        self.exactly(source, sequence)
    }

    fn arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Checked<()> {
        use ArithmeticOp::*;
        match op {
            Add | Sub | Mul | Div | Rem | Remainder | Mod => self.mixed(&[dst.into(), lhs, rhs], NUMBER).map(drop),
            Gcd => self.mixed(&[dst.into(), lhs, rhs], INTEGER).map(drop),
            Shl => self.shift(dst, lhs, rhs),
            Pow | Scalb => self.mixed(&[dst.into(), lhs], NUMBER).and_then(|_| self.kind(rhs, INTEGER)).map(drop),
            Copysign => self.alike(dst, lhs, rhs),
        }
    }

    fn unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Checked<()> {
        use UnaryOp::*;
        let operands = [dst.into(), src];
        match op {
            Neg | Abs | Sqrt | Floor | Ceil | Trunc | Round | RoundEven => self.mixed(&operands, NUMBER),
            NextUp | NextDown => self.same(&operands, ROUNDED),
            Exp | Log | Sin | Cos | Tan | Atan | Tanh => {
                self.mixed(&operands, NUMBER).and_then(|_| self.kind(dst, ROUNDED))
            }
        }
        .map(drop)
    }

    /// Numbers of one type, but that a `bigfloat` takes any, so that a literal beside it can stay exact.
    fn alike(&mut self, dst: Reg, lhs: Operand, rhs: Operand) -> Checked<()> {
        let is_bigfloat = self.operands.known(dst.into()).is_some_and(|ty| BIGFLOAT.1(&self.module.types[ty]));
        let rule = if is_bigfloat { Self::mixed } else { Self::same };
        rule(self, &[dst.into(), lhs, rhs], NUMBER).map(drop)
    }

    fn like(&mut self, dst: Reg, like: Operand) -> Checked<()> {
        self.same(&[dst.into(), like], BIGFLOAT).map(drop)
    }

    fn shift(&mut self, dst: Reg, src: Operand, count: Operand) -> Checked<()> {
        self.same(&[dst.into(), src], SHIFTABLE)?;
        self.kind(count, INTEGER).map(drop)
    }

    fn bit_field(&mut self, whole: Operand, field: Operand, low_bit: Operand) -> Checked<()> {
        let (whole_bits, field_bits) = (self.width(whole)?, self.width(field)?);
        if field_bits > whole_bits {
            return fail(field, format!("a field of {field_bits} bits does not fit in {whole_bits}"));
        }
        self.words([low_bit])
    }

    fn comparison(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Checked<()> {
        let ty = self.mixed(&[lhs, rhs], if matches!(op, Condition::Eq | Condition::Ne) { ANY } else { ORDERED })?;
        match (&self.module.types[ty], lhs, rhs) {
            (Type::Slice(_), Operand::Register(_), Operand::Register(_)) => {
                fail(rhs, "a slice compares only with nil".into())
            }
            (Type::Map { .. } | Type::Function { .. }, Operand::Register(_), Operand::Register(_)) => {
                fail(rhs, "a map or a function compares only with nil".into())
            }
            _ => Ok(()),
        }
    }

    fn place(&mut self, place: &Place) -> Checked<(TypeId, Storage)> {
        let types = &self.module.types;
        let (mut ty, mut storage) = match place.root {
            Root::Register(reg) => (self.kind(reg, ANY)?, Storage::Register),
            Root::Global(global) => (self.module.globals[global].ty, Storage::Memory),
        };
        self.words(place.indices())?;
        for step in &place.steps {
            match types[ty] {
                Type::String => storage = Storage::String,
                Type::Pointer(_) | Type::Slice(_) => storage = Storage::Memory,
                _ => {}
            }
            let Some(part) = step.part(&types[Step::container(types, ty)]) else {
                return refuse(format!("{} has no such field or element", types.spell(ty)));
            };
            ty = part;
        }
        match (place.dereference, &types[ty]) {
            (false, _) => Ok((ty, storage)),
            (true, Type::Pointer(target)) => Ok((*target, Storage::Memory)),
            (true, _) => refuse(format!("`*` needs a pointer, not {}", types.spell(ty))),
        }
    }

    /// The operands share one type, which the first that has a type decides.
    fn same(&mut self, operands: &[Operand], kind: Kind) -> Checked {
        let ty = self.leading(operands, kind)?;
        operands.iter().try_for_each(|&operand| self.exactly(operand, ty))?;
        Ok(ty)
    }

    /// Like [`Self::same`], but numbers may differ. A literal takes the widest of their types, and an integer type
    /// only if all are. Beside a `bigfloat` it stays exact, and so adds no precision.
    fn mixed(&mut self, operands: &[Operand], kind: Kind) -> Checked {
        let (types, ty) = (&self.module.types, self.leading(operands, kind)?);
        if !NUMBER.1(&types[ty]) {
            return self.same(operands, kind);
        }
        let known = operands.iter().rev().filter_map(|&operand| self.operands.known(operand));
        let ty =
            known.max_by_key(|&ty| (!INTEGER.1(&types[ty]), types[ty].width_bits().unwrap_or(u32::MAX))).unwrap_or(ty);
        for &operand in operands {
            let is_exact = BIGFLOAT.1(&types[ty]) && matches!(operand, Operand::Constant(_));
            let kind = if kind.0 == INTEGER.0 { INTEGER } else { NUMBER };
            self.settle(operand, if is_exact { Hint::Exact } else { Hint::Type(ty) }, kind)?;
        }
        Ok(ty)
    }

    fn leading(&mut self, operands: &[Operand], kind: Kind) -> Checked {
        let typed = operands.iter().find(|&&operand| self.operands.known(operand).is_some());
        let literal = operands.iter().find(|operand| matches!(operand, Operand::Constant(_)));
        self.kind(*typed.or(literal).unwrap_or(&operands[0]), kind)
    }

    fn list<'t, T: Into<Operand> + Copy>(
        &mut self,
        found: &[T],
        wanted: impl IntoIterator<Item = &'t TypeId, IntoIter: ExactSizeIterator>,
        owner: impl Fn() -> String,
    ) -> Checked<()> {
        let wanted = wanted.into_iter();
        if found.len() != wanted.len() {
            let plural = if wanted.len() == 1 { "" } else { "s" };
            return refuse(format!("{} {} value{plural}, not {}", owner(), wanted.len(), found.len()));
        }
        found.iter().zip(wanted).try_for_each(|(&operand, &ty)| self.exactly(operand, ty))
    }

    fn words(&mut self, operands: impl IntoIterator<Item = Operand>) -> Checked<()> {
        operands.into_iter().try_for_each(|operand| self.kind(operand, WORD).map(drop))
    }

    fn width(&mut self, integer: Operand) -> Checked<u32> {
        let ty = self.kind(integer, SIZED_INTEGER)?;
        Ok(self.module.types[ty].width_bits().expect("an integer has a width"))
    }

    /// `dst` is a pointer to, or a slice of, `element`.
    fn made_of(&mut self, dst: Reg, shape: fn(TypeId) -> Type, element: TypeId) -> Checked<()> {
        let (types, wanted, found) = (&self.module.types, shape(element), self.kind(dst, ANY)?);
        if types[found] == wanted {
            return Ok(());
        }
        let prefix = if POINTER.1(&wanted) { "*" } else { "[]" };
        self.mismatch(dst.into(), &format!("{prefix}{}", types.spell(element)), found)
    }

    fn exactly(&mut self, operand: impl Into<Operand>, wanted: TypeId) -> Checked<()> {
        let operand = operand.into();
        match self.settle(operand, Hint::Type(wanted), ANY)? {
            found if found == wanted => Ok(()),
            found => self.mismatch(operand, &self.module.types.spell(wanted), found),
        }
    }

    fn kind(&mut self, operand: impl Into<Operand>, kind: Kind) -> Checked {
        self.settle(operand.into(), Hint::None, kind)
    }

    fn settle(&mut self, operand: Operand, hint: Hint, Kind(name, includes): Kind) -> Checked {
        let ty = self.operands.settle(operand, hint).or_else(|message| fail(operand, message))?;
        if includes(&self.module.types[ty]) { Ok(ty) } else { self.mismatch(operand, name, ty) }
    }

    fn mismatch<T>(&self, operand: Operand, wanted: &str, found: TypeId) -> Checked<T> {
        let (mnemonic, found) = (self.instruction.mnemonic(), self.module.types.spell(found));
        fail(operand, format!("`{mnemonic}` needs {wanted} here, not {found}"))
    }
}

fn fail<T>(culprit: impl Into<Operand>, message: String) -> Checked<T> {
    Err(TypeError { culprit: Some(culprit.into()), message })
}

fn refuse<T>(message: impl Into<String>) -> Checked<T> {
    Err(TypeError { culprit: None, message: message.into() })
}
