//! What a vector loop does on each round, whatever the machine: straight-line code on values that have a lane for each of
//! several trips. Operations have the names and meanings of Cranelift's.

use super::prelude::Stream;
use crate::jit::pass::Range;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Opcode, Type, Value};
use rustc_hash::FxHashMap;

pub const MIN_WIDTH: u32 = 16;

/// The width of the narrowest lane that holds a range, and whether it does so with a sign.
pub fn narrowest_lane(range: Range) -> (u32, bool) {
    let choices = [(16, true), (16, false), (32, true), (32, false)];
    choices.into_iter().find(|&(bits, signed)| range.is_within(Range::of_width(bits, signed))).unwrap_or((64, true))
}

/// The index of an operation, and its result.
pub type Id = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Op {
    /// A scalar in every lane. An integer is cut or padded to fit.
    Splat(Value),
    /// The bits of each lane.
    Constants(Vec<i64>),
    /// The one with this index, as the round starts.
    State(usize),
    /// In the order of addresses. An element that is narrower than its lane is extended with zeros.
    Load(Stream),
    Reverse(Id),
    /// Also the conversions, to the operation's own type.
    Unary(Opcode, Id),
    /// The count of a shift is the same in every lane, and less than its width.
    Binary(Opcode, Id, Id),
    Fma(Id, Id, Id),
    /// A comparison gives a mask: all ones or all zeros, in a lane as wide as its operands'.
    Compare(IntCC, Id, Id),
    FloatCompare(FloatCC, Id, Id),
    /// Bit by bit.
    Select(Id, Id, Id),
    /// Ends the vector loop, with nothing of this round done, unless every lane of the mask has this truth.
    Require(Id, bool),
}

impl Op {
    pub fn operands(&self) -> Vec<Id> {
        match *self {
            Self::Splat(_) | Self::Constants(_) | Self::State(_) | Self::Load(_) => Vec::new(),
            Self::Reverse(a) | Self::Unary(_, a) | Self::Require(a, _) => vec![a],
            Self::Binary(_, a, b) | Self::Compare(_, a, b) | Self::FloatCompare(_, a, b) => vec![a, b],
            Self::Fma(a, b, c) | Self::Select(a, b, c) => vec![a, b, c],
        }
    }
}

pub struct Line {
    pub op: Op,
    /// That of a lane.
    pub ty: Type,
    /// Whether it is the same on every round.
    pub is_fixed: bool,
}

/// A value that one round hands to the next.
#[derive(Clone, Copy)]
pub struct State {
    pub initial: Id,
    pub next: Id,
}

#[derive(Default)]
pub struct Program {
    pub lanes: usize,
    pub lines: Vec<Line>,
    pub states: Vec<State>,
    /// Done in this order at the end of the round. One that stays in place stores the last lane.
    pub stores: Vec<(Stream, Id)>,
    known: FxHashMap<(Op, Type), Id>,
}

pub fn integer(bits: u32) -> Type {
    Type::int(bits as u16).expect("lanes have these widths")
}

impl Program {
    pub fn new(lanes: usize) -> Self {
        Self { lanes, ..Self::default() }
    }

    pub fn ty(&self, id: Id) -> Type {
        self.lines[id].ty
    }

    pub fn add(&mut self, op: Op, ty: Type) -> Id {
        *self.known.entry((op.clone(), ty)).or_insert_with(|| {
            let varies = matches!(op, Op::State(_) | Op::Load(_) | Op::Require(..));
            let is_fixed = !varies && op.operands().into_iter().all(|operand| self.lines[operand].is_fixed);
            self.lines.push(Line { op, ty, is_fixed });
            self.lines.len() - 1
        })
    }

    pub fn constants(&mut self, ty: Type, of_lane: impl Fn(usize) -> i64) -> Id {
        self.add(Op::Constants((0..self.lanes).map(of_lane).collect()), ty)
    }

    pub fn binary(&mut self, opcode: Opcode, a: Id, b: Id) -> Id {
        self.add(Op::Binary(opcode, a, b), self.ty(a))
    }

    pub fn with_constant(&mut self, opcode: Opcode, a: Id, constant: i64) -> Id {
        if (opcode, constant) == (Opcode::Imul, 1) {
            return a;
        }
        let constants = self.constants(self.ty(a), |_| constant);
        self.binary(opcode, a, constants)
    }

    /// Cuts or extends each integer lane.
    pub fn resize(&mut self, a: Id, width: u32, signed: bool) -> Id {
        let opcode = match self.ty(a).bits() {
            from if from == width => return a,
            from if from > width => Opcode::Ireduce,
            _ if signed => Opcode::Sextend,
            _ => Opcode::Uextend,
        };
        self.add(Op::Unary(opcode, a), integer(width))
    }

    /// Extends the low bits of each lane to fill it.
    pub fn wrap(&mut self, a: Id, bits: u32, signed: bool) -> Id {
        match i64::from(self.ty(a).bits()) - i64::from(bits) {
            ..=0 => a,
            spare if signed => {
                let raised = self.with_constant(Opcode::Ishl, a, spare);
                self.with_constant(Opcode::Sshr, raised, spare)
            }
            _ => self.with_constant(Opcode::Band, a, !(-1 << bits)),
        }
    }

    /// A new state, which keeps its value until it is given a `next`. Returns its index and its value.
    pub fn add_state(&mut self, initial: Id) -> (usize, Id) {
        let id = self.add(Op::State(self.states.len()), self.ty(initial));
        self.states.push(State { initial, next: id });
        (self.states.len() - 1, id)
    }

    pub fn widest_lane(&self) -> u32 {
        self.lines.iter().map(|line| line.ty.bits()).max().unwrap_or(64)
    }

    /// How many instructions a round takes, on registers of this size.
    pub fn cost(&self, register_bits: u32) -> usize {
        let work = self
            .lines
            .iter()
            .filter(|line| !line.is_fixed && !matches!(line.op, Op::State(_) | Op::Unary(Opcode::Bitcast, _)));
        let types = work.map(|line| line.ty).chain(self.stores.iter().map(|&(_, id)| self.ty(id)));
        types.map(|ty| (self.lanes * ty.bits() as usize).div_ceil(register_bits as usize)).sum()
    }
}

/// The lanes of a constant as they lie in memory.
pub fn bytes_of(lanes: &[i64], ty: Type) -> Vec<u8> {
    lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(ty.bytes() as usize)).collect()
}
