//! The checks before a vector loop: how many trips pass every test on a counter, and that no trip reads or overwrites
//! what one of the same round stores.

use super::path::Step;
use super::scalars::Emitter;
use crate::jit::pass::graph::Node;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, Inst, InstBuilder, Opcode, Value};

/// Keeps the arithmetic on addresses from wrapping.
const MAX_TRIPS: i64 = 1 << 40;
const MAX_OVERLAP_CHECKS: usize = 12;

/// A load or a store that stays in place, or goes through neighbouring elements, or one field of each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stream {
    pub inst: Inst,
    pub is_store: bool,
    /// The address on the first trip.
    pub start: Value,
    pub stride: i64,
    pub size: i64,
}

impl Stream {
    /// Whether it skips some bytes. Each element then has a lane as wide as the stride.
    pub fn has_gaps(self) -> bool {
        self.stride > self.size
    }
}

pub struct Prelude {
    /// Where to go if a vector loop cannot run.
    scalar: Block,
    last_trip: Value,
    /// In the order of the loop.
    pub streams: Vec<Stream>,
}

impl Prelude {
    /// Makes the first trip's checks, and the loads that every trip repeats.
    pub fn emit(out: &mut Emitter, scalar: Block) -> Option<Self> {
        let (path, mut last_trip, mut streams) = (out.path, out.word(MAX_TRIPS), Vec::new());
        let mut has_skipped_guard = false;
        for &step in &path.steps {
            match step {
                Step::Guard(condition, truth) => {
                    if let Some((code, counter, limit)) = as_test_of_counter(out, condition, truth) {
                        let last = last_passing_trip(out, code, counter, limit)?;
                        last_trip = out.binary(Opcode::Umin, last_trip, last);
                    } else if !path.is_fixed(condition) {
                        has_skipped_guard = true;
                        continue;
                    }
                    let condition = out.first(condition);
                    out.require(condition, truth, (scalar, &[]));
                }
                Step::Access(inst) => {
                    let (location, value) = out.graph.access(inst)?;
                    let (size, is_store) = (i64::from(location.ty.bytes()), out.graph.writes(inst));
                    let stride = path.stride(location.base).filter(|&stride| {
                        stride == 0 || stride.abs() == size || [2, 4, 8].contains(&stride) && stride > size
                    })?;
                    let base = out.first(location.base);
                    streams.push(Stream {
                        inst,
                        is_store,
                        start: out.with_constant(Opcode::Iadd, base, location.offset.into()),
                        stride,
                        size,
                    });
                    if stride == 0 && !is_store {
                        // The load's own check may have been dropped on the strength of that guard.
                        (!has_skipped_guard).then(|| out.first(value))?;
                    }
                }
            }
        }
        Some(Self { scalar, last_trip, streams })
    }

    /// Checks that rounds of so many lanes are safe. Returns how many trips they can do: a multiple of `unit`, and at least `least`.
    pub fn check(&self, out: &mut Emitter, lanes: usize, unit: i64, least: i64) -> Option<Value> {
        let &Self { scalar, last_trip, ref streams } = self;
        let trips = out.with_constant(Opcode::Iadd, last_trip, 1);
        // Cranelift would apply a mask again on every round.
        let left_over = out.with_constant(Opcode::Band, trips, unit - 1);
        let (trips, least) = (out.binary(Opcode::Isub, trips, left_over), out.word(least));
        let is_short = out.at().ins().icmp(IntCC::UnsignedLessThan, trips, least);
        out.require(is_short, false, (scalar, &[]));

        let pairs = streams
            .iter()
            .enumerate()
            .flat_map(|(index, &earlier)| streams[index + 1..].iter().map(move |&later| (earlier, later)));
        let may_clash =
            |(a, b): &(Stream, Stream)| (a.is_store || b.is_store) && out.graph.notes.may_overlap(a.inst, b.inst);
        for (earlier, later) in
            Some(pairs.filter(may_clash).collect::<Vec<_>>()).filter(|it| it.len() <= MAX_OVERLAP_CHECKS)?
        {
            let clash = clash(out, earlier, later, lanes as i64, trips)?;
            out.require(clash, false, (scalar, &[]));
        }
        Some(trips)
    }
}

/// A comparison that must hold between a value that changes by a constant and another.
pub fn as_test_of_counter(out: &Emitter, condition: Value, truth: bool) -> Option<(IntCC, Value, Value)> {
    let counts = |value| out.path.stride(value).is_some_and(|stride| stride != 0);
    match out.graph.node(out.path.resolve(condition)) {
        Node::Unary(Opcode::Uextend, flag) => as_test_of_counter(out, flag, truth),
        Node::Compare(code, a, b) if counts(a) || counts(b) => {
            let code = if truth { code } else { code.complement() };
            Some(if counts(a) { (code, a, b) } else { (code.swap_args(), b, a) })
        }
        _ => None,
    }
}

/// Counted from 0, which must pass. The limit must be fixed: ranges may rest on this test, and so it cannot be left for
/// the vector loop to make after it has loaded.
fn last_passing_trip(out: &mut Emitter, code: IntCC, counter: Value, limit: Value) -> Option<Value> {
    let stride = out.path.stride(counter).filter(|_| out.path.is_fixed(limit))?;
    // Counting down is counting up in the complement.
    let [counter, limit] = [counter, limit].map(|value| {
        let first = out.first(value);
        if stride < 0 { out.unary(Opcode::Bnot, first) } else { first }
    });
    let highest = match if stride < 0 { code.swap_args() } else { code } {
        IntCC::SignedLessThan | IntCC::UnsignedLessThan | IntCC::NotEqual => out.with_constant(Opcode::Iadd, limit, -1),
        IntCC::SignedLessThanOrEqual | IntCC::UnsignedLessThanOrEqual => limit,
        IntCC::SignedGreaterThan | IntCC::SignedGreaterThanOrEqual => out.word(i64::MAX),
        IntCC::UnsignedGreaterThan | IntCC::UnsignedGreaterThanOrEqual => out.word(-1),
        IntCC::Equal => return None,
    };
    let room = out.binary(Opcode::Isub, highest, counter);
    Some(out.with_constant(Opcode::Udiv, room, stride.checked_abs()?))
}

/// The condition under which it matters that a round does all its loads, and then each store in turn.
fn clash(out: &mut Emitter, earlier: Stream, later: Stream, lanes: i64, trips: Value) -> Option<Value> {
    let is_below = |out: &mut Emitter, a, b| out.at().ins().icmp(IntCC::UnsignedLessThan, a, b);
    if earlier.stride != later.stride || earlier.stride == 0 {
        let location = |stream: Stream| out.graph.access(stream.inst).map(|(location, _)| location);
        (location(earlier) != location(later)).then_some(())?;
        let [(a_start, a_end), (b_start, b_end)] = [earlier, later].map(|stream| extent(out, stream, trips));
        let (a_is_lower, b_is_lower) = (is_below(out, a_start, b_end), is_below(out, b_start, a_end));
        return Some(out.binary(Opcode::Band, a_is_lower, b_is_lower));
    }
    // Whether `other` comes to where `store` has been after at least so many trips, and within a round.
    let mut follows = |store: Stream, other: Stream, least: i64| {
        let (ahead, behind) = if store.stride > 0 { (store, other) } else { (other, store) };
        let lead = out.binary(Opcode::Isub, ahead.start, behind.start);
        let (excess, span) = (
            out.with_constant(Opcode::Iadd, lead, -least * store.stride.abs()),
            out.word((lanes - least) * store.stride.abs()),
        );
        let is_near = is_below(out, excess, span);
        let (misfit, one) = (out.with_constant(Opcode::Band, lead, store.stride.abs() - 1), out.word(1));
        let is_in_step = is_below(out, misfit, one);
        out.binary(Opcode::Band, is_near, is_in_step)
    };
    Some(if later.is_store { follows(later, earlier, 1) } else { follows(earlier, later, 0) })
}

/// The lowest address that a stream touches, and the one past its highest.
fn extent(out: &mut Emitter, stream: Stream, trips: Value) -> (Value, Value) {
    let travel = out.with_constant(Opcode::Imul, trips, stream.stride);
    let beyond = out.binary(Opcode::Iadd, stream.start, travel);
    let (low, high) = if stream.stride < 0 { (beyond, stream.start) } else { (stream.start, beyond) };
    let [low_gap, high_gap] = [stream.stride < 0, stream.stride <= 0].map(|it| i64::from(it) * stream.size);
    (out.with_constant(Opcode::Iadd, low, low_gap), out.with_constant(Opcode::Iadd, high, high_gap))
}
