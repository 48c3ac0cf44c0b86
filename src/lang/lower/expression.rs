//! Expressions.
//!
//! Operands are worked out from left to right, but one that only names a variable or a part of one is read last. Go
//! leaves that open, and its compiler does the same, so `sum += f()` and `return x, f()` see what `f` has written.

use super::body::{self, Body};
use super::place::{Destination, Pinning, Storage, part_of, target_of};
use crate::bytecode::*;
use crate::lang::constant::Constant;
use crate::lang::tree::{Expr, Kind};
use crate::lang::types::{Ty, Type};
use std::convert::Infallible;

/// A literal with this many constant elements is copied from a global, and not built one store at a time.
const MIN_STATIC_ELEMENTS: usize = 8;
/// How many parts of a literal are worked out before they are stored, which bounds its registers.
const PARTS_AT_A_TIME: usize = 16;

/// An operand that has been worked out but for the last read.
enum Pending<'e, 'a> {
    Ready(Operand),
    Read(Destination, &'e Expr<'a>),
    Wrap(ClassId, Box<Self>, &'e Expr<'a>),
}

impl<'a> Body<'_, '_, 'a> {
    pub fn value(&mut self, value: &Expr<'a>) -> Operand {
        let pending = self.begin(value);
        self.complete(pending)
    }

    pub fn operands(&mut self, values: &[Expr<'a>]) -> Vec<Operand> {
        let pending: Vec<_> = values.iter().map(|value| self.begin(value)).collect();
        pending.into_iter().map(|pending| self.complete(pending)).collect()
    }

    fn begin<'e>(&mut self, value: &'e Expr<'a>) -> Pending<'e, 'a> {
        match &value.kind {
            Kind::Constant(constant) if self.is_literal(value.ty) => {
                Pending::Ready(Operand::Constant(self.lowering.constant(constant, value.ty)))
            }
            Kind::Zero => {
                let ty = self.erase(value.ty);
                Pending::Ready(Operand::Constant(self.lowering.zero(ty)))
            }
            Kind::Variable(_)
            | Kind::Global(_)
            | Kind::Current
            | Kind::Field(..)
            | Kind::Element(..)
            | Kind::Dereference(_)
            | Kind::Lookup(..) => {
                let source = self.destination(value, Pinning::Loose);
                source.as_register().map_or(Pending::Read(source, value), |reg| Pending::Ready(reg.into()))
            }
            Kind::Plain(inner) => self.begin(inner),
            Kind::Wrap(class, inner) => Pending::Wrap(*class, self.begin(inner).into(), value),
            Kind::After(statements, inner) => {
                self.statements(statements);
                self.begin(inner)
            }
            _ => {
                let dst = self.temporary(value.ty);
                self.compute(value, &[dst]);
                Pending::Ready(dst.into())
            }
        }
    }

    fn complete(&mut self, pending: Pending<'_, 'a>) -> Operand {
        let dst = match pending {
            Pending::Ready(operand) => return operand,
            Pending::Read(_, value) | Pending::Wrap(_, _, value) => self.temporary(value.ty),
        };
        self.complete_into(pending, &[dst]);
        dst.into()
    }

    fn complete_into(&mut self, pending: Pending<'_, 'a>, results: &[Reg]) {
        match pending {
            Pending::Ready(src) => self.emit(Instruction::Move { dst: results[0], src }),
            Pending::Read(source, value) => {
                self.at(value.span);
                self.read(source, results);
            }
            Pending::Wrap(class, inner, value) => {
                let src = self.complete(*inner);
                self.at(value.span);
                self.emit(Instruction::Wrap { dst: results[0], class, src });
            }
        }
    }

    /// Whether the bytecode has constants of the type.
    fn is_literal(&self, ty: Ty) -> bool {
        !matches!(self.lowering.erasure.shape(ty), Type::Complex(_) | Type::Number(crate::num::NumberType::BigFloat, _))
    }

    /// Puts an expression's values in registers. Unless it is a call or an instruction, it must not read those.
    pub fn compute(&mut self, value: &Expr<'a>, results: &[Reg]) {
        let dst = || results[0];
        let instruction = match &value.kind {
            Kind::Instruction(mnemonic, operands) => {
                let mut fields = Fields { results: results.iter(), operands: self.operands(operands).into_iter() };
                let Ok(instruction) = Instruction::read(mnemonic, &mut fields);
                instruction.expect("the checker and the standard packages name real instructions")
            }
            Kind::Call(callee, arguments) => {
                let arguments = self.operands(arguments).into();
                self.withdraw_offer(self.lowering.functions[*callee].recovers);
                self.at(value.span);
                return self.call(results.into(), *callee, arguments);
            }
            Kind::Invoke(operands) => {
                let operands = self.operands(operands);
                self.withdraw_offer(true);
                Instruction::Invoke { results: results.into(), function: operands[0], arguments: operands[1..].into() }
            }
            &Kind::Function(id) => {
                let captures = self.lowering.functions[id].captures.as_deref();
                let callee = if captures.is_some() { id } else { body::adapter(self.lowering, id) };
                self.at(value.span);
                Instruction::Closure {
                    dst: dst(),
                    callee,
                    environment: self.make_environment(captures.unwrap_or_default()),
                }
            }
            Kind::Bind(callee, pointer) => {
                Instruction::Closure { dst: dst(), callee: *callee, environment: self.value(pointer) }
            }
            Kind::Is(class, src) => Instruction::Is { dst: dst(), class: *class, src: self.value(src) },
            Kind::Unwrap(class, src) => Instruction::Unbox { dst: dst(), class: *class, src: self.value(src) },
            Kind::Address(inner) => match inner.kind {
                Kind::Variable(id) if let Storage::Cell(cell) = self.lowering.storage[id] => {
                    Instruction::Move { dst: dst(), src: cell.into() }
                }
                // As in Go, variables of no size all have one address.
                Kind::Global(_) if self.lowering.erasure.scalar_count(inner.ty) == 0 => Instruction::New { dst: dst() },
                _ => Instruction::Address { dst: dst(), place: self.place(inner, Pinning::Loose) },
            },
            Kind::Allocate(inner) => return self.allocate(dst(), inner),
            Kind::Aggregate(..) => return self.aggregate(dst(), value),
            Kind::All(_) | Kind::Any(_) => return self.truth(dst(), value),
            Kind::Constant(constant) if !self.is_literal(value.ty) => {
                return self.built_constant(dst(), constant, value);
            }
            Kind::Tuple(values) => {
                let operands = self.operands(values);
                return results.iter().zip(operands).for_each(|(&dst, src)| self.emit(Instruction::Move { dst, src }));
            }
            Kind::Plain(inner) => return self.compute(inner, results),
            Kind::After(statements, inner) => {
                self.statements(statements);
                return self.compute(inner, results);
            }
            Kind::Constant(_)
            | Kind::Zero
            | Kind::Variable(_)
            | Kind::Global(_)
            | Kind::Current
            | Kind::Field(..)
            | Kind::Element(..)
            | Kind::Dereference(_)
            | Kind::Lookup(..)
            | Kind::Wrap(..) => {
                let pending = self.begin(value);
                self.at(value.span);
                return self.complete_into(pending, results);
            }
        };
        self.at(value.span);
        self.emit(instruction);
    }

    /// Only a deferred call itself may recover, so the panic on offer to it must not reach a function that it calls.
    fn withdraw_offer(&mut self, callee_may_recover: bool) {
        if let Some(offered) = self.lowering.offered_panic.filter(|_| callee_may_recover && !self.is_glue()) {
            let nil = self.lowering.zero(self.lowering.module.globals[offered].ty);
            self.emit(Instruction::Store { place: Place::whole(Root::Global(offered)), src: Operand::Constant(nil) });
        }
    }

    fn truth(&mut self, dst: Reg, condition: &Expr<'a>) {
        let done = self.new_mark();
        self.compute(&Expr::bool(false, condition.span), &[dst]);
        self.branch(condition, false, done);
        self.compute(&Expr::bool(true, condition.span), &[dst]);
        self.place_mark(done);
    }

    /// A complex constant is two stores. A `bigfloat` one is converted from its exact value, which sets its precision.
    fn built_constant(&mut self, dst: Reg, constant: &Constant, value: &Expr<'a>) {
        let part = |real, ty| Kind::Constant(Constant::Real(real)).at(ty, value.span);
        let [real, imaginary] = constant.parts().expect("it is a number");
        let built = match self.lowering.erasure.shape(value.ty) {
            Type::Complex(ty) => Expr::list(vec![part(real, ty), part(imaginary, ty)], value.ty, value.span),
            _ if real.is_integer() => part(real, Ty::BIGINT).through("convert", value.ty),
            _ => part(real, Ty::RAT).through("convert", value.ty),
        };
        self.compute(&built, &[dst]);
    }

    /// Points `dst` to a new variable with this value.
    pub fn allocate(&mut self, dst: Reg, value: &Expr<'a>) {
        let is_slice = matches!(self.lowering.erasure.shape(value.ty), Type::Slice(_));
        if let Kind::Zero | Kind::Aggregate(..) = value.kind
            && !is_slice
        {
            self.at(value.span);
            self.emit(Instruction::New { dst });
            return self.fill(&target_of(dst), value);
        }
        if self.is_bulk(value) {
            self.emit(Instruction::New { dst });
            return self.assign_bulk(&target_of(dst), value);
        }
        let src = self.value(value);
        self.at(value.span);
        self.new_cell(dst, src);
    }

    fn aggregate(&mut self, dst: Reg, value: &Expr<'a>) {
        let start = match (&value.kind, self.lowering.erasure.shape(value.ty)) {
            (Kind::Aggregate(positions, _), Type::Slice(_)) => {
                Expr::int(positions.iter().max().map_or(0, |&last| last as i64 + 1), value.span)
                    .through("make", value.ty)
            }
            _ => Kind::Zero.at(value.ty, value.span),
        };
        self.compute(&start, &[dst]);
        self.fill(&Place::whole(Root::Register(dst)), value);
    }

    /// Stores the parts of an aggregate in a place that is zero.
    fn fill(&mut self, place: &Place, value: &Expr<'a>) {
        let Kind::Aggregate(positions, parts) = &value.kind else { return };
        let shape = self.lowering.erasure.shape(value.ty);
        if let Type::Slice(element) | Type::Array(element, _) = shape
            && parts.len() >= MIN_STATIC_ELEMENTS
            && value.has_static_parts(parts.len() as u64, &self.lowering.erasure.source)
            && !matches!(shape, Type::Array(_, length) if length > parts.len() as u64)
        {
            return self.fill_from_data(place, matches!(shape, Type::Slice(_)), element, parts);
        }
        for (positions, parts) in positions.chunks(PARTS_AT_A_TIME).zip(parts.chunks(PARTS_AT_A_TIME)) {
            for (&position, src) in positions.iter().zip(self.operands(parts)) {
                let step = match shape {
                    // A blank field stays zero, so that comparisons need not know to skip it.
                    Type::Struct(fields) if fields[position as usize].name.text == "_" => continue,
                    Type::Struct(_) | Type::Complex(_) => Step::Field(position as u32),
                    _ => Step::Index(self.int(position)),
                };
                self.emit(Instruction::Store { place: part_of(place, step), src });
            }
        }
    }

    pub fn int(&mut self, value: u64) -> Operand {
        Operand::Constant(self.lowering.constant(&Constant::int(value as i64), Ty::INT))
    }
}

/// Hands out an instruction's destinations and operands, in the order of its text form.
struct Fields<'r> {
    results: std::slice::Iter<'r, Reg>,
    operands: std::vec::IntoIter<Operand>,
}

macro_rules! reads {
    ($($role:ty: |$fields:pat_param| $value:expr,)*) => {$(
        impl Reads<$role, Infallible> for Fields<'_> {
            fn read(&mut self, _: &'static str) -> Result<$role, Infallible> {
                let $fields = self;
                Ok($value.expect("an instruction in the tree has just its destinations and its operands"))
            }
        }
    )*};
}

reads! {
    Reg: |fields| fields.results.next().copied(),
    Operand: |fields| fields.operands.next(),
    Option<Operand>: |fields| Some(fields.operands.next()),
    Box<[Reg]>: |_| std::iter::empty().next(),
    Box<[Operand]>: |_| std::iter::empty().next(),
    Label: |_| std::iter::empty().next(),
    FunctionId: |_| std::iter::empty().next(),
    ClassId: |_| std::iter::empty().next(),
    Place: |_| std::iter::empty().next(),
}
