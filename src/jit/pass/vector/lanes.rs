//! The loop's values for several trips at once.
//!
//! An integer is asked for modulo 2^width, for lanes of 16, 32 or 64 bits. Sums, products and logic pass that request on.
//! A comparison or a right shift needs its operands whole, so it takes lanes that their ranges fit.

use super::carried::Carried;
use super::prelude::Stream;
use super::program::{Id, MIN_WIDTH, Op, Program, integer, narrowest_lane};
use super::scalars::Emitter;
use crate::jit::pass::graph::{Node, Wrap};
use crate::jit::pass::range::{Range, Ranges};
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{InstructionData, Opcode, Value, types};
use rustc_hash::FxHashMap;

/// Where the lanes of a value that is not pure come from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Stream(Stream),
    Recurrence(&'a Carried),
    /// Each lane's share of a reduction. The values on its chain may then be outside their ranges.
    Shares(&'a Carried, Id),
}

pub struct Lanes<'l, 'a, 'g> {
    pub out: &'l mut Emitter<'a, 'g>,
    ranges: &'l Ranges,
    pub program: Program,
    pub sources: FxHashMap<Value, Source<'l>>,
    /// By value and width.
    known: FxHashMap<(Value, u32), Id>,
    recurrences: FxHashMap<(Value, u32), (usize, Id)>,
}

impl<'l, 'a, 'g> Lanes<'l, 'a, 'g> {
    pub fn new(out: &'l mut Emitter<'a, 'g>, ranges: &'l Ranges, carried: &'l [Carried], lanes: usize) -> Self {
        let sources =
            carried.iter().filter(|it| it.is_predictable).map(|it| (it.parameter, Source::Recurrence(it))).collect();
        let (known, recurrences) = Default::default();
        Self { out, ranges, program: Program::new(lanes), sources, known, recurrences }
    }

    /// A float's width must be its own.
    pub fn get(&mut self, value: Value, width: u32) -> Option<Id> {
        let value = self.out.path.resolve(value);
        if let Some(&known) = self.known.get(&(value, width)) {
            return Some(known);
        }
        let (ty, (needed, signed)) = (self.out.graph.ty(value), narrowest_lane(self.ranges.get(value)));
        let lane = if ty.is_float() { ty } else { integer(width) };
        let is_shared =
            |source: &Source| matches!(source, Source::Shares(carried, _) if carried.chain.contains(&value));
        let id = match self.sources.get(&value).copied() {
            _ if ty.bits() > 64 => return None,
            Some(Source::Stream(stream)) if stream.has_gaps() => {
                let loaded = self.program.add(Op::Load(stream), integer(stream.stride as u32 * 8));
                let bits = self.program.resize(loaded, width, false);
                if ty.is_float() { self.program.add(Op::Unary(Opcode::Bitcast, bits), ty) } else { bits }
            }
            Some(Source::Stream(stream)) => {
                let loaded = self.program.add(Op::Load(stream), if ty == types::I8 { types::I16 } else { ty });
                let ordered = self.in_order_of(stream, loaded);
                self.program.resize(ordered, width, false)
            }
            Some(Source::Shares(carried, shares)) => self.program.resize(shares, width, carried.signed),
            _ if let Some(constant) = self.out.graph.constant(value) => self.program.constants(lane, |_| constant),
            _ if self.out.path.is_fixed(value) => self.program.add(Op::Splat(self.out.first(value)), lane),
            _ if width == 64 && needed < 64 && !self.sources.values().any(is_shared) => {
                let narrow = self.get(value, 32)?;
                self.program.resize(narrow, width, signed)
            }
            Some(Source::Recurrence(carried)) => {
                let (_, state) = self.recurrence(carried, width);
                self.program.wrap(state, carried.bits, carried.signed)
            }
            None if ty.is_float() => self.float(value)?,
            None => self.integer(value, width)?,
        };
        self.known.insert((value, width), id);
        Some(id)
    }

    pub fn whole(&mut self, value: Value) -> Option<Id> {
        self.get(value, self.out.graph.ty(value).bits().max(MIN_WIDTH))
    }

    pub fn store(&mut self, stream: Stream, value: Value) -> Option<()> {
        let whole = self.whole(value)?;
        let id = if stream.has_gaps() {
            self.program.resize(whole, stream.stride as u32 * 8, false)
        } else {
            self.in_order_of(stream, whole)
        };
        self.program.stores.push((stream, id));
        Some(())
    }

    /// Goes between the order of trips and that of addresses.
    fn in_order_of(&mut self, stream: Stream, id: Id) -> Id {
        if stream.stride < 0 { self.program.add(Op::Reverse(id), self.program.ty(id)) } else { id }
    }

    /// The index and the value of a state whose lanes hold the recurrence on successive trips, not yet wrapped.
    pub fn recurrence(&mut self, carried: &Carried, width: u32) -> (usize, Id) {
        if let Some(&known) = self.recurrences.get(&(carried.parameter, width)) {
            return known;
        }
        let (ty, scalars) = (integer(width), [self.out.first(carried.parameter), carried.term(self.out)]);
        let (program, sum_below) =
            (&mut self.program, |count| (0..count).map(|it| carried.power(it)).fold(0, i64::wrapping_add));
        let [first, term] = scalars.map(|scalar| program.add(Op::Splat(scalar), ty));
        let (powers, sums) = (program.constants(ty, |lane| carried.power(lane)), program.constants(ty, sum_below));
        let (scaled, added) = (program.binary(Opcode::Imul, first, powers), program.binary(Opcode::Imul, term, sums));
        let initial = program.binary(Opcode::Iadd, scaled, added);
        let (index, state) = program.add_state(initial);
        self.recurrences.insert((carried.parameter, width), (index, state));
        let scaled = program.with_constant(Opcode::Imul, state, carried.power(program.lanes));
        let added = program.with_constant(Opcode::Imul, term, sum_below(program.lanes));
        program.states[index].next = program.binary(Opcode::Iadd, scaled, added);
        (index, state)
    }

    /// The index of a state in which each lane gathers the terms of its own trips.
    pub fn reduction(&mut self, carried: &'l Carried) -> Option<usize> {
        let (ty, last) = (integer(carried.lane_width()), self.program.lanes - 1);
        let mut initial = self.program.add(Op::Splat(self.out.first(carried.parameter)), ty);
        if matches!(carried.operation, Opcode::Iadd | Opcode::Bxor) {
            let last_only = self.program.constants(ty, |lane| -i64::from(lane == last));
            initial = self.program.binary(Opcode::Band, initial, last_only);
        }
        let (index, state) = self.program.add_state(initial);
        // The trips of the other lanes scale it too.
        let scaled = self.program.with_constant(Opcode::Imul, state, carried.power(last));
        self.sources.insert(carried.parameter, Source::Shares(carried, scaled));
        self.program.states[index].next = self.get(carried.next, ty.bits())?;
        self.sources.remove(&carried.parameter);
        self.known.retain(|(value, _), _| !carried.chain.contains(value));
        Some(index)
    }

    /// Lanes of at least this width that hold all these values exactly, and whether they do so with a sign.
    fn exact_lane(&self, values: &[Value], least: u32) -> Option<(u32, bool)> {
        let (ty, range) =
            (self.out.graph.ty(values[0]), values.iter().map(|&it| self.ranges.get(it)).reduce(Range::union)?);
        match narrowest_lane(range) {
            (64, _) => (ty.bits() >= MIN_WIDTH).then_some((ty.bits(), true)),
            (width, signed) => Some((width.max(least.min(ty.bits()).min(32)), signed)),
        }
    }

    /// The operands in such lanes, and the comparison that then means what `code` does.
    fn ordered(&mut self, code: IntCC, a: Value, b: Value, least: u32) -> Option<(IntCC, Id, Id, bool)> {
        let (width, signed) = self.exact_lane(&[a, b], least)?;
        Some((if signed { code } else { code.unsigned() }, self.get(a, width)?, self.get(b, width)?, signed))
    }

    fn integer(&mut self, value: Value, width: u32) -> Option<Id> {
        use Opcode::*;
        let (graph, ty) = (&*self.out.graph, self.out.graph.ty(value));
        let (id, signed) = match graph.node(value) {
            _ if let Some(Wrap { source, bits, signed }) = graph.as_wrap(value) => {
                let source = self.get(source, width)?;
                (self.program.wrap(source, bits, signed), signed)
            }
            // A narrow value with a range is the same at any width.
            Node::Unary(Uextend | Sextend, narrow) if self.ranges.get(narrow) != Range::ALL => {
                (self.get(narrow, width)?, false)
            }
            Node::Unary(opcode @ (Uextend | Sextend), narrow) => {
                let (bits, signed) = (graph.ty(narrow).bits(), opcode == Sextend);
                let lanes = self.get(narrow, width.min(bits).max(MIN_WIDTH))?;
                let is_extended = !signed && self.sources.contains_key(&narrow);
                (if is_extended { lanes } else { self.program.wrap(lanes, bits, signed) }, signed)
            }
            Node::Unary(Ireduce, wide) => (self.get(wide, width)?, false),
            Node::Unary(Bitcast, float) => (self.unary(Bitcast, float, value)?, false),
            Node::Unary(FcvtToSintSat, float) if (graph.ty(float), ty) == (types::F64, types::I64) => {
                (self.truncated(float)?, true)
            }
            Node::Unary(Bnot, a) => (self.get(a, width).map(|a| self.program.with_constant(Bxor, a, -1))?, false),
            Node::Unary(Ineg, a) => (self.get(a, width).map(|a| self.negated(a))?, false),
            Node::Binary(opcode @ (Iadd | Isub | Imul | Band | Bor | Bxor), a, b) => {
                (self.binary(opcode, a, b, width)?, false)
            }
            Node::Binary(opcode @ (Ishl | Ushr | Sshr), a, count) => self.shifted(opcode, a, count, width)?,
            Node::Binary(opcode @ (Rotl | Rotr), a, count) if ty.bits() >= 32 => {
                let (count, a) = (graph.constant(count)?, self.whole(a)?);
                let left = if opcode == Rotl { count } else { count.wrapping_neg() };
                let [high, low] = [(Ishl, left), (Ushr, left.wrapping_neg())]
                    .map(|(way, count)| self.program.with_constant(way, a, count & i64::from(ty.bits() - 1)));
                (self.program.binary(Bor, high, low), false)
            }
            Node::Binary(opcode @ (Smin | Smax | Umin | Umax), a, b) => {
                let code = if matches!(opcode, Smin | Smax) { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
                let (code, a, b, signed) = self.ordered(code, a, b, width)?;
                let choices = if code == IntCC::SignedLessThan { [Smax, Smin] } else { [Umax, Umin] };
                (self.program.binary(choices[usize::from(matches!(opcode, Smin | Umin))], a, b), signed)
            }
            Node::Select(condition, yes, no) => (self.selected(condition, yes, no, width)?, false),
            Node::Compare(..) => (self.mask(value, width).map(|mask| self.negated(mask))?, false),
            Node::Other(inst) if graph.opcode(inst) == Fcmp => {
                (self.mask(value, width).map(|mask| self.negated(mask))?, false)
            }
            _ => return None,
        };
        Some(self.program.resize(id, width, signed))
    }

    fn unary(&mut self, opcode: Opcode, a: Value, result: Value) -> Option<Id> {
        let a = self.whole(a)?;
        Some(self.program.add(Op::Unary(opcode, a), self.out.graph.ty(result)))
    }

    fn binary(&mut self, opcode: Opcode, a: Value, b: Value, width: u32) -> Option<Id> {
        let (a, b) = (self.get(a, width)?, self.get(b, width)?);
        Some(self.program.binary(opcode, a, b))
    }

    fn negated(&mut self, id: Id) -> Id {
        let zero = self.program.constants(self.program.ty(id), |_| 0);
        self.program.binary(Opcode::Isub, zero, id)
    }

    fn shifted(&mut self, mut opcode: Opcode, source: Value, count: Value, width: u32) -> Option<(Id, bool)> {
        let (counts, bits, mut lane) = (self.ranges.get(count), self.out.graph.ty(source).bits(), width);
        let is_known = !counts.is_empty() && counts.is_within(Range::new(0, i64::from(bits) - 1));
        (is_known && self.out.path.is_fixed(count)).then_some(())?;
        if opcode != Opcode::Ishl {
            let is_natural = self.ranges.get(source).low >= 0;
            let exact = if is_natural || opcode == Opcode::Sshr { self.exact_lane(&[source], width)?.0 } else { bits };
            // The bits above those that land in the result do not matter.
            lane = exact.min((width + counts.high as u32).next_power_of_two());
            opcode = if is_natural { Opcode::Ushr } else { opcode };
        }
        let lane = Some(lane.max((counts.high as u32 + 1).next_power_of_two())).filter(|&lane| lane >= MIN_WIDTH)?;
        Some((self.binary(opcode, source, count, lane)?, opcode == Opcode::Sshr))
    }

    /// A whole number below 2^51 shows in the low bits of its sum with 1.5 * 2^52.
    fn truncated(&mut self, float: Value) -> Option<Id> {
        let (float, program) = (self.whole(float)?, &mut self.program);
        let [limit, magic] = [2f64.powi(51), 1.5 * 2f64.powi(52)].map(|constant| constant.to_bits() as i64);
        let (size, limit) =
            (program.with_constant(Opcode::Band, float, i64::MAX), program.constants(types::F64, |_| limit));
        let is_small = program.add(Op::FloatCompare(FloatCC::LessThan, size, limit), types::I64);
        program.add(Op::Require(is_small, true), types::I64);
        let whole = program.add(Op::Unary(Opcode::Trunc, float), types::F64);
        let sum = program.with_constant(Opcode::Fadd, whole, magic);
        let bits = program.add(Op::Unary(Opcode::Bitcast, sum), types::I64);
        Some(program.with_constant(Opcode::Isub, bits, magic))
    }

    fn float(&mut self, value: Value) -> Option<Id> {
        use Opcode::*;
        let (graph, ty) = (&*self.out.graph, self.out.graph.ty(value));
        let sign_bit = 1 << (ty.bits() - 1);
        match graph.node(value) {
            Node::Unary(Fneg, a) => self.whole(a).map(|a| self.program.with_constant(Bxor, a, sign_bit)),
            Node::Unary(Fabs, a) => self.whole(a).map(|a| self.program.with_constant(Band, a, !sign_bit)),
            Node::Unary(opcode @ (Sqrt | Floor | Ceil | Trunc | Nearest | Bitcast | Fpromote | Fdemote), a) => {
                self.unary(opcode, a, value)
            }
            Node::Unary(FcvtFromSint, word) if self.ranges.get(word).is_within(Range::of_width(32, true)) => {
                self.get(word, 32).map(|narrow| self.program.add(Op::Unary(FcvtFromSint, narrow), ty))
            }
            Node::Binary(opcode @ (Fadd | Fsub | Fmul | Fdiv | Fmin | Fmax | Band | Bor | Bxor), a, b) => {
                self.binary(opcode, a, b, ty.bits())
            }
            Node::Binary(Fcopysign, size, sign) => {
                let select = Op::Select(self.program.constants(ty, |_| sign_bit), self.whole(sign)?, self.whole(size)?);
                Some(self.program.add(select, ty))
            }
            Node::Select(condition, yes, no) => self.selected(condition, yes, no, ty.bits()),
            Node::Other(inst)
                if let InstructionData::Ternary { opcode: Fma, args: [a, b, c] } = graph.func.dfg.insts[inst] =>
            {
                let fma = Op::Fma(self.whole(a)?, self.whole(b)?, self.whole(c)?);
                Some(self.program.add(fma, ty))
            }
            _ => None,
        }
    }

    fn selected(&mut self, condition: Value, yes: Value, no: Value, width: u32) -> Option<Id> {
        let mask = self.mask(condition, width)?;
        let (mask, yes, no) = (self.program.resize(mask, width, true), self.get(yes, width)?, self.get(no, width)?);
        Some(self.program.add(Op::Select(mask, yes, no), self.program.ty(yes)))
    }

    /// All ones in the lanes where a condition is true. They have at least the width asked for, where that is free.
    pub fn mask(&mut self, condition: Value, least: u32) -> Option<Id> {
        let (graph, condition) = (&*self.out.graph, self.out.path.resolve(condition));
        let (code, a, b) = match graph.node(condition) {
            Node::Unary(Opcode::Uextend, flag) => return self.mask(flag, least),
            Node::Other(inst)
                if let InstructionData::FloatCompare { cond, args: [a, b], .. } = graph.func.dfg.insts[inst] =>
            {
                return self.float_mask(cond, a, b);
            }
            Node::Compare(code, a, b) => self.ordered(code, a, b, least).map(|(code, a, b, _)| (code, a, b))?,
            _ => {
                let (width, _) = self.exact_lane(&[condition], least)?;
                (IntCC::NotEqual, self.get(condition, width)?, self.program.constants(integer(width), |_| 0))
            }
        };
        Some(self.program.add(Op::Compare(code, a, b), self.program.ty(a)))
    }

    fn float_mask(&mut self, code: FloatCC, a: Value, b: Value) -> Option<Id> {
        use FloatCC::*;
        match code {
            OrderedNotEqual | UnorderedOrEqual => None,
            // AArch64 has only their opposites.
            UnorderedOrLessThan
            | UnorderedOrLessThanOrEqual
            | UnorderedOrGreaterThan
            | UnorderedOrGreaterThanOrEqual => {
                self.float_mask(code.complement(), a, b).map(|mask| self.program.with_constant(Opcode::Bxor, mask, -1))
            }
            _ => {
                let comparison = Op::FloatCompare(code, self.whole(a)?, self.whole(b)?);
                Some(self.program.add(comparison, integer(self.out.graph.ty(a).bits())))
            }
        }
    }
}
