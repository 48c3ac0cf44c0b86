//! Finds the loops that a plan can run: straight code that counts by one, and carries nothing but its counter.

use super::codec::Layout;
use super::plan::{Operation, Step};
use crate::bytecode::{
    ArithmeticOp, ExtremeOp, Hop, Index, Instruction, Label, Operand, Place, Reg, Root, TernaryOp, TypeId, UnaryOp,
};
use crate::jit::convention::Class;
use crate::jit::reduction::counted_by;
use crate::num::{FloatFormat, FloatType};
use crate::runtime::{Position, Site};
use rustc_hash::FxHashMap;

/// The results of this many steps about fill the first cache.
const MAX_INSTRUCTIONS: usize = 64;

pub struct Loop<'a> {
    pub counter: Reg,
    pub limit: Operand,
    pub exit: Label,
    pub setup: Vec<Setup<'a>>,
    pub steps: Vec<Step>,
}

/// What compiled code does, as if for the first iteration, to find the address that a step needs.
pub enum Setup<'a> {
    Index {
        op: ArithmeticOp,
        dst: Reg,
        lhs: Operand,
        rhs: Operand,
    },
    /// Of something other than a float, so no store in the loop can change it.
    Load {
        dst: Reg,
        place: &'a Place,
    },
    Operand {
        step: usize,
        operand: Operand,
    },
    Place {
        step: usize,
        place: &'a Place,
        moves: bool,
    },
}

/// What a register holds, partway through an iteration.
#[derive(Clone, Copy, PartialEq)]
enum Held {
    /// What the iteration before left there.
    Carried,
    Invariant,
    /// The counter plus something invariant.
    Counting,
    /// The result of a step. Lanes do not keep the bits of a NaN, so it may be stored only if any NaN is the default.
    Lanes {
        step: usize,
        is_storable: bool,
    },
}

struct Body<'a> {
    site: Site<'a>,
    held: FxHashMap<Operand, Held>,
    setup: Vec<Setup<'a>>,
    steps: Vec<Step>,
}

pub fn recognise(site: Site, header: Label) -> Option<Loop> {
    let window = &site.function().code.values().as_slice()[header.index()..];
    let length = window.iter().take(MAX_INSTRUCTIONS).position(|it| it.target().is_some())? + 1;
    let [instructions @ .., count, branch] = &window[..length] else { return None };
    let (counter, limit) = counted_by(site, header, count, branch).filter(|_| !site.image.reads_flags)?;

    let written: Vec<_> = instructions.iter().filter_map(Instruction::destination).collect();
    let exit = Label::new(header.index() + length);
    let live = site.image.liveness(site.position.function)?.at(exit);
    let is_private = |&reg: &Reg| !live.contains(reg) && reg != counter && limit != reg.into();
    (written.iter().all(is_private) && limit != counter.into()).then_some(())?;

    let held = written.iter().map(|&reg| (reg.into(), Held::Carried)).chain([(counter.into(), Held::Counting)]);
    let site = Site { position: Position { label: header, ..site.position }, ..site };
    let mut body = Body { site, held: held.collect(), setup: Vec::new(), steps: Vec::new() };
    for instruction in instructions {
        body.follow(instruction)?;
        body.site.position.label.0 += 1;
    }
    // The machine's own floats need no help with rounding, and do better in registers.
    let is_narrow = |step: &Step| !matches!(step.layout(), Layout::Single);
    let is_worthwhile = body.steps.iter().any(is_narrow) && body.steps.iter().any(Step::is_store);
    is_worthwhile.then_some(Loop { counter, limit, exit, setup: body.setup, steps: body.steps })
}

impl<'a> Body<'a> {
    fn follow(&mut self, instruction: &'a Instruction) -> Option<()> {
        use {ArithmeticOp::*, Instruction as I};
        let site = self.site;
        let held = match *instruction {
            I::Arithmetic { op, dst, lhs, rhs }
                if [dst.into(), lhs, rhs].map(|it| site.type_id(it)) == [TypeId::I64; 3] =>
            {
                self.setup.push(Setup::Index { op, dst, lhs, rhs });
                match (op, self.held(lhs), self.held(rhs)) {
                    (Add | Sub | Mul, Held::Invariant, Held::Invariant) => Held::Invariant,
                    (Add | Sub, Held::Counting, Held::Invariant) | (Add, Held::Invariant, Held::Counting) => {
                        Held::Counting
                    }
                    _ => return None,
                }
            }
            I::Load { dst, ref place } if site.ty(dst).as_float().is_none() => {
                let is_scalar = Class::of(site.module(), site.type_id(dst)) != Class::Memory;
                (is_scalar && !self.moves(place)?).then(|| self.setup.push(Setup::Load { dst, place }))?;
                Held::Invariant
            }
            I::Load { dst, ref place } => {
                let (layout, moves) = (self.layout(dst.into())?, self.moves(place)?);
                let step = self.add(if moves { Step::Load(layout) } else { Step::Repeat(layout) });
                self.setup.push(Setup::Place { step, place, moves });
                Held::Lanes { step, is_storable: false }
            }
            I::Store { ref place, src } => {
                let Held::Lanes { step, is_storable: true } = self.held(src) else { return None };
                let step = self.add(Step::Store(Layout::of(site.ty(src).as_float()?)?, step));
                return self.moves(place)?.then(|| self.setup.push(Setup::Place { step, place, moves: true }));
            }
            I::Move { src, .. } => Some(self.held(src)).filter(|held| matches!(held, Held::Lanes { .. }))?,
            I::Convert { dst, src } if !site.is_copy() => self.compute(Operation::Convert, dst, &[src])?,
            I::Arithmetic { op: Add, dst, lhs, rhs } => self.compute(Operation::Add, dst, &[lhs, rhs])?,
            I::Arithmetic { op: Sub, dst, lhs, rhs } => self.compute(Operation::Sub, dst, &[lhs, rhs])?,
            I::Arithmetic { op: Mul, dst, lhs, rhs } => self.compute(Operation::Mul, dst, &[lhs, rhs])?,
            I::Arithmetic { op: Div, dst, lhs, rhs } => self.compute(Operation::Div, dst, &[lhs, rhs])?,
            I::Extreme { op: ExtremeOp::Min, dst, lhs, rhs } => self.compute(Operation::Min, dst, &[lhs, rhs])?,
            I::Extreme { op: ExtremeOp::Max, dst, lhs, rhs } => self.compute(Operation::Max, dst, &[lhs, rhs])?,
            I::Unary { op: UnaryOp::Neg, dst, src } => self.compute(Operation::Neg, dst, &[src])?,
            I::Unary { op: UnaryOp::Abs, dst, src } => self.compute(Operation::Abs, dst, &[src])?,
            I::Unary { op: UnaryOp::Sqrt, dst, src } => self.compute(Operation::Sqrt, dst, &[src])?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } => self.compute(Operation::Fma, dst, &[a, b, c])?,
            _ => return None,
        };
        self.held.insert(instruction.destination()?.into(), held);
        Some(())
    }

    fn compute(&mut self, operation: Operation, dst: Reg, operands: &[Operand]) -> Option<Held> {
        use Operation::*;
        let ty = self.site.ty(dst).as_float()?;
        // Rounding to an `f32` first is harmless where Figueroa's theorem applies.
        let is_right = match operation {
            _ if ty == FloatType::F32 => true,
            Convert | Neg | Abs | Min | Max => true,
            Add | Sub | Mul | Div | Sqrt => operands.iter().all(|&operand| self.format(operand) == Some(ty.format())),
            Fma => false,
        };
        let mut sources = [0; 3];
        for (source, &operand) in sources.iter_mut().zip(operands) {
            *source = self.lanes(operand)?;
        }
        let layout = Layout::of(ty).filter(|_| is_right)?;
        let step = match if self.is_only_stored(dst) { Layout::Single } else { layout } {
            Layout::Single if matches!(operation, Convert) => sources[0],
            layout => self.add(Step::Compute(layout, operation, sources)),
        };
        Some(Held::Lanes { step, is_storable: !matches!(operation, Neg | Abs) })
    }

    /// Whether a result can leave its rounding to the store that follows.
    fn is_only_stored(&self, result: Reg) -> bool {
        let rest = &self.site.function().code.values().as_slice()[self.site.position.label.index() + 1..];
        let mut is_read = false;
        for instruction in rest[1..].iter().take_while(|it| it.target().is_none()) {
            instruction.for_each_use(|operand| is_read |= operand == result.into());
            if instruction.destination() == Some(result) {
                break;
            }
        }
        !is_read && matches!(rest[0], Instruction::Store { src, .. } if src == result.into())
    }

    /// The step whose result an operand is.
    fn lanes(&mut self, operand: Operand) -> Option<usize> {
        match self.held(operand) {
            Held::Lanes { step, .. } => Some(step),
            Held::Invariant => {
                let step = self.add(Step::Repeat(self.layout(operand)?));
                self.setup.push(Setup::Operand { step, operand });
                self.held.insert(operand, Held::Lanes { step, is_storable: false });
                Some(step)
            }
            Held::Carried | Held::Counting => None,
        }
    }

    /// Whether each iteration finds the place one element further on, or else where it was. `None` if it is neither.
    fn moves(&self, place: &Place) -> Option<bool> {
        let is_fixed = |operand| self.held(operand) == Held::Invariant;
        let index = |hop: &Hop| match *hop {
            Hop::Array { index, .. } | Hop::Slice { index, .. } => Some(index),
            Hop::Offset(_) | Hop::Pointer => None,
        };
        let hops = self.site.hops(place).0;
        let moves = hops.last().and_then(index).is_some_and(|last| self.held(last) == Held::Counting);
        let has_fixed_root = !matches!(place.root, Root::Register(reg) if !is_fixed(reg.into()));
        let way = &hops[..hops.len() - usize::from(moves)];
        (has_fixed_root && way.iter().filter_map(index).all(is_fixed)).then_some(moves)
    }

    fn held(&self, operand: Operand) -> Held {
        self.held.get(&operand).copied().unwrap_or(Held::Invariant)
    }

    fn format(&self, operand: Operand) -> Option<FloatFormat> {
        self.site.ty(operand).as_float().map(FloatType::format)
    }

    /// For reading an operand, on which its modes have no bearing.
    fn layout(&self, operand: Operand) -> Option<Layout> {
        Layout::of(FloatType::new(self.format(operand)?))
    }

    fn add(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }
}
