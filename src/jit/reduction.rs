//! A loop that only sums the elements of a slice, or the products of those of two, becomes one call to a vector kernel.
//!
//! The sum must wrap, and nothing on the way to it may round, clamp or wrap more narrowly. It is then all arithmetic
//! modulo a power of two, which may be done in any order. A run that is short, or that would pass the end of a slice,
//! takes the loop as it was written.

use super::kernels;
use super::translate::Translator;
use crate::bytecode::*;
use crate::num::{IntType, NumberType, Overflow, Rounding};
use crate::runtime::{Packing, Site};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, types};

/// Fewer iterations do not repay the call.
const MIN_ITERATIONS: u64 = 12;
/// Two loads, their conversions, a product, its conversion, the sum, the count and the branch.
const MAX_INSTRUCTIONS: usize = 9;

/// What a register holds, partway through an iteration.
#[derive(Clone, Copy)]
struct Term {
    /// The slices whose elements it is the product of.
    first: Reg,
    second: Option<Reg>,
    /// Enough bits for its magnitude, and whether it may be negative.
    bits: u32,
    is_signed: bool,
    /// If it may have wrapped, the bits in which it is still right.
    right_bits: u32,
}

struct Reduction {
    counter: Reg,
    limit: Operand,
    sum: Reg,
    term: Term,
    exit: Label,
}

/// The raw integer type and the scale of an integer or a fixed-point number that fits a word and does not draw.
fn word_type(site: Site, reg: Reg) -> Option<(IntType, i32)> {
    let (ty, scale) = match site.ty(reg).as_number()? {
        NumberType::Int(int) => (int, 0),
        NumberType::Fixed(fixed) => (fixed.raw(), fixed.scale()),
        _ => return None,
    };
    (site.words(reg) == 1 && ty.rounding() != Rounding::Stochastic).then_some((ty, scale))
}

/// Follows the registers of one iteration.
struct Terms<'a> {
    site: Site<'a>,
    held: Vec<(Reg, Term)>,
}

impl Terms<'_> {
    /// With its scale.
    fn of(&self, operand: Operand) -> Option<(Term, i32)> {
        let &(reg, term) = self.held.iter().rfind(|&&(reg, _)| operand == reg.into())?;
        Some((term, word_type(self.site, reg)?.1))
    }

    fn product(&self, lhs: Operand, rhs: Operand) -> Option<(Term, i32)> {
        let ((a, a_scale), (b, b_scale)) = (self.of(lhs)?, self.of(rhs)?);
        let (bits, is_signed, right_bits) =
            (a.bits + b.bits, a.is_signed || b.is_signed, a.right_bits.min(b.right_bits));
        // The product of two most negative values needs one more bit.
        let term = Term {
            first: a.first,
            second: Some(b.first),
            bits: bits + u32::from(a.is_signed && b.is_signed),
            is_signed,
            right_bits,
        };
        (a.second.is_none() && b.second.is_none()).then_some((term, a_scale + b_scale))
    }

    fn define(&mut self, dst: Reg, (mut term, scale): (Term, i32)) -> Option<()> {
        let (ty, own_scale) = word_type(self.site, dst)?;
        let is_held = (ty.is_signed() || !term.is_signed) && term.bits + u32::from(ty.is_signed()) <= ty.width();
        if !is_held {
            (ty.overflow() == Overflow::Wrap).then_some(())?;
            term = Term {
                bits: ty.width(),
                is_signed: ty.is_signed(),
                right_bits: term.right_bits.min(ty.width()),
                ..term
            };
        }
        (scale == own_scale).then(|| self.held.push((dst, term)))
    }
}

/// The counter and its limit, if these two instructions end a loop from `header` that counts by one.
pub fn counted_by(site: Site, header: Label, count: &Instruction, branch: &Instruction) -> Option<(Reg, Operand)> {
    use Instruction as I;
    let &I::Branch { op: Condition::Lt, lhs: Operand::Register(counter), rhs: limit, target } = branch else {
        return None;
    };
    let counts = matches!(*count, I::Arithmetic { op: ArithmeticOp::Add, dst, lhs, rhs }
        if dst == counter && lhs == counter.into() && site.type_id(rhs) == TypeId::I64 && site.constant_word(rhs) == Some(1));
    (counts && target == header && [counter.into(), limit].map(|it| site.type_id(it)) == [TypeId::I64; 2])
        .then_some((counter, limit))
}

fn recognise(site: Site, header: Label) -> Option<Reduction> {
    use Instruction as I;
    let window = &site.function().code.values().as_slice()[header.index()..];
    let length = window.iter().take(MAX_INSTRUCTIONS).position(|it| it.target().is_some())? + 1;
    let [preparation @ .., accumulation, count, branch] = &window[..length] else { return None };
    let (counter, limit) = counted_by(site, header, count, branch)?;

    let mut terms = Terms { site, held: Vec::new() };
    for instruction in preparation {
        let term = match *instruction {
            I::Load { dst, place: Place { root: Root::Register(slice), ref steps, dereference: false } }
                if matches!(site.ty(slice), Type::Slice(_)) && **steps == [Step::Index(counter.into())] =>
            {
                let (ty, scale) = word_type(site, dst)?;
                let is_signed = ty.is_signed();
                (
                    Term {
                        first: slice,
                        second: None,
                        bits: ty.width() - u32::from(is_signed),
                        is_signed,
                        right_bits: 64,
                    },
                    scale,
                )
            }
            I::Convert { src, .. } => terms.of(src)?,
            I::Arithmetic { op: ArithmeticOp::Mul, lhs, rhs, .. } => terms.product(lhs, rhs)?,
            _ => return None,
        };
        terms.define(instruction.destination()?, term)?;
    }
    let (sum, (term, scale)) = match *accumulation {
        I::Ternary { op: TernaryOp::Fma, dst, a, b, c } if c == dst.into() => (dst, terms.product(a, b)?),
        I::Arithmetic { op: ArithmeticOp::Add, dst, lhs, rhs } if lhs == dst.into() => (dst, terms.of(rhs)?),
        I::Arithmetic { op: ArithmeticOp::Add, dst, lhs, rhs } if rhs == dst.into() => (dst, terms.of(lhs)?),
        _ => return None,
    };
    let (ty, sum_scale) = word_type(site, sum)?;
    (ty.overflow() == Overflow::Wrap && scale == sum_scale && ty.width() <= term.right_bits).then_some(())?;

    // The kernel checks only the slices that it reads, and leaves only the sum and the counter as the loop would.
    let exit = Label::new(header.index() + length);
    let (live, kept) = (site.image.liveness(site.position.function)?.at(exit), [sum.into(), counter.into(), limit]);
    let is_private = |&(reg, held): &(Reg, Term)| {
        !live.contains(reg)
            && !kept.contains(&reg.into())
            && (held.first == term.first || Some(held.first) == term.second)
    };
    let is_distinct = sum != counter && limit != sum.into() && limit != counter.into();
    (is_distinct && terms.held.iter().all(is_private)).then_some(Reduction { counter, limit, sum, term, exit })
}

impl Translator<'_> {
    /// On the way into such a loop, goes past it if the kernel can do all that is left of it.
    pub fn try_reduction(&mut self, header: Label) -> Option<()> {
        let site = self.site;
        let Reduction { counter, limit, sum, term, exit } =
            recognise(site, header).filter(|_| !site.image.reads_flags)?;
        let packing = |slice| Some(Packing::of(site.module(), site.ty(slice).element()?));
        let (ty, second) = (site.int_type(sum), term.second.unwrap_or(term.first));
        let kernel = kernels::reduction(
            packing(term.first).filter(|&it| Some(it) == packing(second))?,
            term.second.is_some(),
            ty.width(),
            self.environment.uses_avx512,
        )?;

        let (start, end, scalar) = (self.read_word(counter.into()), self.read_word(limit), self.builder.create_block());
        let count = self.ins().isub(end, start);
        let is_short = self.test(IntCC::SignedLessThan, count, MIN_ITERATIONS);
        self.divert_if(is_short, scalar);
        let is_disordered = self.ins().icmp(IntCC::UnsignedGreaterThan, start, end);
        self.divert_if(is_disordered, scalar);
        let [a, b] = [term.first, second].map(|slice| {
            let parts = self.read(slice.into());
            let is_outside = self.ins().icmp(IntCC::UnsignedGreaterThan, end, parts[1]);
            self.divert_if(is_outside, scalar);
            self.advance(parts[0], start, site.stride_bytes(slice))
        });
        let (added, before) = (self.call_host(kernel, &[a, b, count], &[types::I64])[0], self.read_word(sum.into()));
        let total = self.ins().iadd(before, added);
        let total = self.wrap_limbs(vec![total], ty.into());
        self.write(sum, &total.limbs);
        self.write(counter, &[end]);
        self.jump(exit);
        self.continue_in(scalar);
        Some(())
    }
}
