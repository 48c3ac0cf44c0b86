//! The loop's pure values for eight trips at once.
//!
//! An integer is asked for modulo 2^width, for lanes of 16, 32 or 64 bits. Sums, products and logic pass that request on.
//! A comparison or a right shift needs its operands whole, so it takes lanes that their ranges fit.

use super::LANES;
use super::emit::{Emitter, Vectors, integer, vector_of};
use crate::jit::pass::graph::{Node, Wrap};
use crate::jit::pass::range::{Range, Ranges};
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{Block, InstBuilder, InstructionData, Opcode, Value, types};
use rustc_hash::{FxHashMap, FxHashSet};

pub const MIN_WIDTH: u32 = 16;

/// The width of the narrowest lane that holds a range, and whether it does so with a sign.
pub fn narrowest_lane(range: Range) -> (u32, bool) {
    let choices = [(16, true), (16, false), (32, true), (32, false)];
    choices.into_iter().find(|&(bits, signed)| range.is_within(Range::of_width(bits, signed))).unwrap_or((64, true))
}

/// Where the lanes of a value that is not pure come from.
#[derive(Clone)]
pub enum Source {
    /// To be extended with a sign, or with zeros.
    Lanes(Vectors, bool),
    /// Lane `j` is `start * factors[j] + term * term_factors[j]`, wrapped.
    Recurrence { start: Value, factors: [i64; LANES], term: Value, term_factors: [i64; LANES], bits: u32, signed: bool },
}

pub struct Lanes<'a, 'g> {
    pub out: Emitter<'a, 'g>,
    pub ranges: &'a Ranges,
    pub sources: FxHashMap<Value, Source>,
    pub known: FxHashMap<(Value, u32), Vectors>,
    /// Values that in each lane are only part of a sum, and so may be outside their ranges.
    pub partial: FxHashSet<Value>,
    /// Where to go, with what, to leave these eight trips to the loop.
    pub way_out: (Block, Vec<Value>),
}

impl Lanes<'_, '_> {
    /// A float's width must be its own.
    pub fn get(&mut self, value: Value, width: u32) -> Option<Vectors> {
        let value = self.out.path.resolve(value);
        if let Some(known) = self.known.get(&(value, width)) {
            return Some(known.clone());
        }
        let (ty, (needed, signed)) = (self.out.graph.ty(value), narrowest_lane(self.ranges.get(value)));
        let vectors = match self.sources.get(&value).cloned() {
            _ if ty.bits() > 64 => return None,
            Some(Source::Lanes(vectors, signed)) => self.out.resize(vectors, width, signed),
            _ if self.out.path.is_fixed(value) => {
                let scalar = self.out.first(value);
                self.out.splat(scalar, width)
            }
            _ if width == 64 && needed < 64 && !self.partial.contains(&value) => {
                let narrow = self.get(value, 32)?;
                self.out.resize(narrow, width, signed)
            }
            Some(Source::Recurrence { start, factors, term, term_factors, bits, signed }) => {
                let [starts, terms] = [(start, factors), (term, term_factors)].map(|(scalar, factors)| {
                    let (same, constants) = (self.out.splat(scalar, width), self.out.constants(width, factors));
                    if factors == [1; LANES] { same } else { self.out.each(Opcode::Imul, &same, &constants) }
                });
                self.out
                    .each(Opcode::Iadd, &starts, &terms)
                    .into_iter()
                    .map(|it| self.out.wrap(it, bits, signed))
                    .collect()
            }
            None if ty.is_float() => self.float(value)?,
            None => self.integer(value, width)?,
        };
        self.known.insert((value, width), vectors.clone());
        Some(vectors)
    }

    pub fn whole(&mut self, value: Value) -> Option<Vectors> {
        self.get(value, self.out.graph.ty(value).bits().max(MIN_WIDTH))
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
    fn ordered(&mut self, code: IntCC, a: Value, b: Value, least: u32) -> Option<(IntCC, Vectors, Vectors, bool)> {
        let (width, signed) = self.exact_lane(&[a, b], least)?;
        Some((if signed { code } else { code.unsigned() }, self.get(a, width)?, self.get(b, width)?, signed))
    }

    fn integer(&mut self, value: Value, width: u32) -> Option<Vectors> {
        use Opcode::*;
        let (graph, ty) = (&*self.out.graph, self.out.graph.ty(value));
        let (vectors, signed) = match (graph.node(value), graph.as_wrap(value)) {
            (_, Some(Wrap { source, bits, signed })) => {
                (self.get(source, width)?.into_iter().map(|it| self.out.wrap(it, bits, signed)).collect(), signed)
            }
            (Node::Unary(opcode @ (Uextend | Sextend), narrow), _) => {
                let bits = graph.ty(narrow).bits();
                let is_exact = self.ranges.get(narrow) != Range::ALL;
                let lanes =
                    self.get(narrow, if is_exact { width } else { width.min(bits).max(MIN_WIDTH) })?.into_iter();
                (
                    lanes.map(|it| if is_exact { it } else { self.out.wrap(it, bits, opcode == Sextend) }).collect(),
                    opcode == Sextend,
                )
            }
            (Node::Unary(Ireduce, wide), _) => (self.get(wide, width)?, false),
            (Node::Unary(Bitcast, float), _) => {
                (self.whole(float)?.into_iter().map(|it| self.out.cast(it, vector_of(ty))).collect(), false)
            }
            (Node::Unary(FcvtToSintSat, float), _) if graph.ty(float) == types::F64 && ty == types::I64 => {
                (self.truncated(float)?, true)
            }
            (Node::Unary(opcode @ (Ineg | Bnot), a), _) => {
                (self.get(a, width)?.into_iter().map(|it| self.out.unary(opcode, it)).collect(), false)
            }
            (Node::Binary(opcode @ (Iadd | Isub | Imul | Band | Bor | Bxor), a, b), _) => {
                let (a, b) = (self.get(a, width)?, self.get(b, width)?);
                (self.out.each(opcode, &a, &b), false)
            }
            (Node::Binary(opcode @ (Ishl | Ushr | Sshr), a, count), _) => self.shifted(opcode, a, count, width)?,
            (Node::Binary(opcode @ (Rotl | Rotr), a, count), _) if ty.bits() >= 32 => {
                let (count, lanes) = (graph.constant(count)?, self.whole(a)?.into_iter());
                let left = if opcode == Rotl { count } else { count.wrapping_neg() };
                let rotate = |it| {
                    let parts = [(Ishl, left), (Ushr, left.wrapping_neg())]
                        .map(|(way, by)| self.out.with_constant(way, it, by));
                    self.out.binary(Bor, parts[0], parts[1])
                };
                (lanes.map(rotate).collect(), false)
            }
            (Node::Binary(opcode @ (Smin | Smax | Umin | Umax), a, b), _) => {
                let code = if matches!(opcode, Smin | Smax) { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan };
                let (code, a, b, signed) = self.ordered(code, a, b, width)?;
                let choices = if code == IntCC::SignedLessThan { [Smax, Smin] } else { [Umax, Umin] };
                (self.out.each(choices[usize::from(matches!(opcode, Smin | Umin))], &a, &b), signed)
            }
            (Node::Select(condition, yes, no), _) => (self.selected(condition, yes, no, width)?, false),
            (Node::Compare(..), _) => (self.flags(value, width)?, false),
            (Node::Other(inst), _) if graph.opcode(inst) == Fcmp => (self.flags(value, width)?, false),
            _ => return None,
        };
        Some(self.out.resize(vectors, width, signed))
    }

    fn shifted(&mut self, opcode: Opcode, source: Value, count: Value, width: u32) -> Option<(Vectors, bool)> {
        let (counts, bits) = (self.ranges.get(count), self.out.graph.ty(source).bits());
        (self.out.path.is_fixed(count) && counts.is_within(Range::new(0, i64::from(bits) - 1)) && !counts.is_empty())
            .then_some(())?;
        let (mut lane, mut opcode) = (width, opcode);
        if opcode != Opcode::Ishl {
            let is_natural = self.ranges.get(source).low >= 0;
            let exact = if is_natural || opcode == Opcode::Sshr { self.exact_lane(&[source], width)?.0 } else { bits };
            // The bits above those that land in the result do not matter.
            lane = exact.min((width + counts.high as u32).next_power_of_two());
            opcode = if is_natural { Opcode::Ushr } else { opcode };
        }
        // A vector's shift takes its count modulo the lane.
        let lane = Some(lane.max((counts.high as u32 + 1).next_power_of_two())).filter(|&lane| lane >= MIN_WIDTH)?;
        let count = self.out.first(count);
        Some((
            self.get(source, lane)?.into_iter().map(|it| self.out.binary(opcode, it, count)).collect(),
            opcode == Opcode::Sshr,
        ))
    }

    /// A whole number below 2^51 shows in the low bits of its sum with 1.5 * 2^52.
    fn truncated(&mut self, float: Value) -> Option<Vectors> {
        let [limit, magic] = [2f64.powi(51), 1.5 * 2f64.powi(52)].map(|constant| {
            let scalar = self.out.at().ins().f64const(constant);
            self.out.splat(scalar, 64)[0]
        });
        let (floats, offset) = (self.whole(float)?, self.out.cast(magic, types::I64X2));
        let is_small = |&float: &Value| {
            let size = self.out.unary(Opcode::Fabs, float);
            self.out.at().ins().fcmp(FloatCC::LessThan, size, limit)
        };
        let are_small = floats.iter().map(is_small).collect();
        self.require_all(are_small, true);
        let convert = |float| {
            let whole = self.out.unary(Opcode::Trunc, float);
            let sum = self.out.binary(Opcode::Fadd, whole, magic);
            let bits = self.out.cast(sum, types::I64X2);
            self.out.binary(Opcode::Isub, bits, offset)
        };
        Some(floats.into_iter().map(convert).collect())
    }

    fn float(&mut self, value: Value) -> Option<Vectors> {
        use Opcode::*;
        let (graph, ty) = (&*self.out.graph, self.out.graph.ty(value));
        Some(match graph.node(value) {
            Node::Unary(opcode @ (Fneg | Fabs | Sqrt | Floor | Ceil | Trunc | Nearest), a) => {
                self.whole(a)?.into_iter().map(|it| self.out.unary(opcode, it)).collect()
            }
            Node::Unary(Bitcast, bits) => {
                self.whole(bits)?.into_iter().map(|it| self.out.cast(it, vector_of(ty))).collect()
            }
            Node::Unary(FcvtFromSint, word) if self.ranges.get(word).is_within(Range::of_width(32, true)) => {
                let narrow = self.get(word, 32)?;
                let lanes = self.out.resize(narrow, ty.bits(), true).into_iter();
                lanes.map(|it| self.out.at().ins().fcvt_from_sint(vector_of(ty), it)).collect()
            }
            Node::Unary(Fpromote, single) => {
                let promote = |(this, low): (&mut Self, Value)| {
                    let high = this.out.pick([low; 2], types::F32X4, |lane| lane | 2);
                    [low, high].map(|half| this.out.at().ins().fvpromote_low(half))
                };
                self.whole(single)?.into_iter().flat_map(|it| promote((self, it))).collect()
            }
            Node::Unary(Fdemote, double) => {
                let halves: Vec<_> =
                    self.whole(double)?.into_iter().map(|it| self.out.at().ins().fvdemote(it)).collect();
                halves
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&pair| self.out.pick(pair, types::F32X4, |lane| lane + (lane & 2)))
                    .collect()
            }
            Node::Binary(opcode @ (Fadd | Fsub | Fmul | Fdiv | Fmin | Fmax | Band | Bor | Bxor), a, b) => {
                let (a, b) = (self.whole(a)?, self.whole(b)?);
                self.out.each(opcode, &a, &b)
            }
            Node::Binary(Fcopysign, size, sign) => {
                let (sign_bits, sign, size) =
                    (self.out.constants(ty.bits(), [1 << (ty.bits() - 1); _]), self.whole(sign)?, self.whole(size)?);
                self.blend(sign_bits, sign, size)
            }
            Node::Select(condition, yes, no) => self.selected(condition, yes, no, ty.bits())?,
            Node::Other(inst)
                if let InstructionData::Ternary { opcode: Fma, args: [a, b, c] } = graph.func.dfg.insts[inst] =>
            {
                let (a, b, c) = (self.whole(a)?, self.whole(b)?, self.whole(c)?);
                (0..a.len()).map(|index| self.out.at().ins().fma(a[index], b[index], c[index])).collect()
            }
            _ => return None,
        })
    }

    fn selected(&mut self, condition: Value, yes: Value, no: Value, width: u32) -> Option<Vectors> {
        let masks = self.masks(condition, width)?;
        let (masks, yes, no) = (self.out.resize(masks, width, true), self.get(yes, width)?, self.get(no, width)?);
        Some(self.blend(masks, yes, no))
    }

    fn blend(&mut self, masks: Vectors, yes: Vectors, no: Vectors) -> Vectors {
        let blend = |((mask, yes), no)| {
            let mask = self.out.cast(mask, self.out.graph.ty(yes));
            self.out.at().ins().bitselect(mask, yes, no)
        };
        masks.into_iter().zip(yes).zip(no).map(blend).collect()
    }

    fn flags(&mut self, comparison: Value, width: u32) -> Option<Vectors> {
        let masks = self.masks(comparison, width)?;
        Some(self.out.resize(masks, width, true).into_iter().map(|it| self.out.unary(Opcode::Ineg, it)).collect())
    }

    /// All ones in the lanes where a condition is true. They have at least the width asked for, where that is free.
    pub fn masks(&mut self, condition: Value, least: u32) -> Option<Vectors> {
        let (graph, condition) = (&*self.out.graph, self.out.path.resolve(condition));
        let (code, a, b) = match graph.node(condition) {
            Node::Unary(Opcode::Uextend, flag) => return self.masks(flag, least),
            Node::Other(inst)
                if let InstructionData::FloatCompare { cond, args: [a, b], .. } = graph.func.dfg.insts[inst] =>
            {
                return self.float_masks(cond, a, b);
            }
            Node::Compare(code, a, b) => self.ordered(code, a, b, least).map(|(code, a, b, _)| (code, a, b))?,
            _ => {
                let (width, _) = self.exact_lane(&[condition], least)?;
                (IntCC::NotEqual, self.get(condition, width)?, self.out.constants(width, [0; _]))
            }
        };
        Some(a.into_iter().zip(b).map(|(a, b)| self.out.at().ins().icmp(code, a, b)).collect())
    }

    fn float_masks(&mut self, code: FloatCC, a: Value, b: Value) -> Option<Vectors> {
        use FloatCC::*;
        match code {
            OrderedNotEqual | UnorderedOrEqual => None,
            // AArch64 has only their opposites.
            UnorderedOrLessThan
            | UnorderedOrLessThanOrEqual
            | UnorderedOrGreaterThan
            | UnorderedOrGreaterThanOrEqual => Some(
                self.float_masks(code.complement(), a, b)?
                    .into_iter()
                    .map(|it| self.out.unary(Opcode::Bnot, it))
                    .collect(),
            ),
            _ => {
                let (ty, a, b) = (vector_of(integer(self.out.graph.ty(a).bits())), self.whole(a)?, self.whole(b)?);
                let compare = |(a, b)| {
                    let mask = self.out.at().ins().fcmp(code, a, b);
                    self.out.cast(mask, ty)
                };
                Some(a.into_iter().zip(b).map(compare).collect())
            }
        }
    }

    /// Takes the way out unless every lane has this truth.
    pub fn require_all(&mut self, masks: Vectors, truth: bool) {
        let opcode = if truth { Opcode::Band } else { Opcode::Bor };
        let joined = masks.into_iter().reduce(|a, b| self.out.binary(opcode, a, b)).expect("there are lanes");
        let summary = self.out.unary(if truth { Opcode::VallTrue } else { Opcode::VanyTrue }, joined);
        self.out.require(summary, truth, (self.way_out.0, &self.way_out.1));
    }
}
