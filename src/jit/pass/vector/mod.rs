//! Puts a vector loop ahead of a loop whose trips do not depend on each other, or do so only through sums and recurrences
//! that can be reordered exactly.
//!
//! It only fast-forwards. It takes eight trips at a time for as long as all eight would keep to the loop's usual path, and
//! stores nothing until it knows that they do. The loop then goes on from there as it was written, so it alone deals with
//! the last trips, with exits and faults, and with whatever is rare.

mod carried;
mod emit;
mod lanes;
mod path;
mod prelude;

use super::graph::{Graph, block_arguments};
use super::range::Ranges;
use crate::jit::registers::ACCESS;
use carried::Carried;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, Inst, InstBuilder, Opcode, Value, types};
use cranelift_codegen::loop_analysis::Loop;
use emit::{Emitter, Vectors, vector_of};
use lanes::{Lanes, MIN_WIDTH, Source};
use path::{Path, Step};
use prelude::{Prelude, Stream};

const LANES: usize = 8;
/// How many scalar instructions a vector one must replace.
const MIN_GAIN: usize = 2;

pub fn vectorise_loops(graph: &mut Graph, ranges: &Ranges) {
    for this_loop in graph.loop_analysis.loops() {
        if vectorise(graph, ranges, this_loop).is_some() {
            graph.compute_cfg();
        }
    }
}

fn vectorise(graph: &mut Graph, ranges: &Ranges, this_loop: Loop) -> Option<()> {
    let path = &Path::of(graph, this_loop)?;
    let carried =
        path.carried.iter().map(|&pair| Carried::of(graph, ranges, path, pair)).collect::<Option<Vec<_>>>()?;
    let is_outside = |block| !graph.loop_analysis.is_in_loop(block, this_loop);
    let entries: Vec<_> =
        graph.edges_into(path.header).filter(|edge| is_outside(graph.block_of(edge.branch))).collect();

    let start = graph.func.dfg.make_block();
    let firsts =
        carried.iter().map(|it| (it.parameter, graph.func.dfg.append_block_param(start, types::I64))).collect();
    let mut lanes = Lanes {
        out: Emitter { graph, path, blocks: Vec::new(), firsts },
        ranges,
        sources: Default::default(),
        known: Default::default(),
        partial: Default::default(),
        way_out: (start, Vec::new()),
    };
    lanes.out.open(start);
    let outcome = emit_loop(&mut lanes, &carried);
    let blocks = lanes.out.blocks;
    match outcome {
        Some(()) => {
            for edge in entries {
                graph.redirect(edge, start, &graph.arguments(edge).collect::<Vec<_>>());
            }
        }
        None => blocks.into_iter().for_each(|block| graph.func.layout.remove_block_and_insts(block)),
    }
    outcome
}

fn emit_loop(lanes: &mut Lanes, carried: &[Carried]) -> Option<()> {
    let [scalar, body, done] = [(); 3].map(|()| lanes.out.graph.func.dfg.make_block());
    let Prelude { trips, streams } = prelude::emit(&mut lanes.out, scalar)?;
    let initial: Vec<_> = carried.iter().map(|it| initial_state(&mut lanes.out, it)).collect();
    let zero = lanes.out.word(0);
    lanes.out.at().ins().jump(body, &block_arguments(initial.concat().into_iter().chain([zero])));

    let (states, first_block) = (open_with(&mut lanes.out, body, &initial), lanes.out.blocks.len() - 1);
    let trip = lanes.out.graph.func.dfg.append_block_param(body, types::I64);
    lanes.way_out = (done, states.concat());
    let next = emit_trips(lanes, carried, &states, &streams, trip)?.concat();
    let out = &mut lanes.out;
    let next_trip = out.with_constant(Opcode::Iadd, trip, LANES as i64);
    let has_more = out.at().ins().icmp(IntCC::NotEqual, next_trip, trips);
    let (again, next) = (block_arguments(next.iter().copied().chain([next_trip])), block_arguments(next));
    out.at().ins().brif(has_more, body, &again, done, &next);
    is_worthwhile(out, first_block).then_some(())?;

    let states = open_with(out, done, &initial);
    let values = block_arguments(carried.iter().zip(states).map(|(it, state)| final_value(out, it, &state)));
    let header = out.path.header;
    out.at().ins().jump(header, &values);
    out.open(scalar);
    let values = block_arguments(carried.iter().map(|it| out.first(it.parameter)));
    out.at().ins().jump(header, &values);
    Some(())
}

/// Opens a block that has parameters of the types of these values.
fn open_with(out: &mut Emitter, block: Block, like: &[Vectors]) -> Vec<Vectors> {
    out.open(block);
    let dfg = &mut out.graph.func.dfg;
    like.iter()
        .map(|values| values.iter().map(|&it| dfg.append_block_param(block, dfg.value_type(it))).collect())
        .collect()
}

fn is_worthwhile(out: &Emitter, first_block: usize) -> bool {
    let graph = &*out.graph;
    let varies = |&&inst: &&Inst| graph.func.dfg.inst_args(inst).iter().any(|&it| !out.path.is_fixed(it));
    let is_free = |inst| matches!(graph.opcode(inst), Opcode::Bitcast | Opcode::Splat | Opcode::Ireduce);
    let takes_vector = |&inst: &Inst| graph.func.dfg.inst_args(inst).iter().any(|&it| graph.ty(it).is_vector());
    let vector = out.blocks[first_block..].iter().flat_map(|&block| graph.func.layout.block_insts(block));
    let vector_cost = vector.filter(takes_vector).filter(|&inst| !is_free(inst)).count();
    // Checks and addresses cost a scalar loop little.
    let is_work = |inst| graph.writes(inst) || graph.result(inst).is_some_and(|it| out.path.stride(it).is_none());
    let is_check = |inst| {
        graph.opcode(inst) == Opcode::Icmp
            && graph.func.dfg.inst_args(inst).iter().all(|&it| out.path.stride(it).is_some())
    };
    let scalar =
        out.path.instructions.iter().filter(varies).filter(|&&inst| is_work(inst) && !is_check(inst) && !is_free(inst));
    (1..=(scalar.count() + 1) * LANES / MIN_GAIN).contains(&vector_cost)
}

/// Eight trips, from this one. Returns the states after them.
fn emit_trips(
    lanes: &mut Lanes,
    carried: &[Carried],
    states: &[Vectors],
    streams: &[Stream],
    trip: Value,
) -> Option<Vec<Vectors>> {
    let mut next = states.to_vec();
    for (index, it) in carried.iter().enumerate().filter(|(_, it)| it.is_predictable) {
        next[index] = vec![predict(lanes, it, states[index][0])];
    }
    let (mut streams, mut stores) = (streams.iter(), Vec::new());
    for &step in &lanes.out.path.steps {
        match step {
            Step::Guard(condition, truth) => {
                if !lanes.out.path.is_fixed(condition)
                    && prelude::as_test_of_counter(&lanes.out, condition, truth).is_none()
                {
                    let masks = lanes.masks(condition, MIN_WIDTH)?;
                    lanes.require_all(masks, truth);
                }
            }
            Step::Access(inst) => {
                let (&stream, (_, value)) = (streams.next()?, lanes.out.graph.access(inst)?);
                if stream.is_store {
                    stores.push((stream, value, lanes.whole(value)?));
                } else if stream.stride != 0 {
                    let loaded = load(&mut lanes.out, stream, trip, value);
                    lanes.sources.insert(value, Source::Lanes(loaded, false));
                }
            }
        }
    }
    for (index, it) in carried.iter().enumerate().filter(|(_, it)| !it.is_predictable) {
        next[index] = gather(lanes, it, &states[index])?;
    }
    stores.into_iter().for_each(|(stream, value, vectors)| store(&mut lanes.out, stream, trip, value, vectors));
    Some(next)
}

fn powers(factor: i64) -> [i64; LANES + 1] {
    std::array::from_fn(|exponent| factor.wrapping_pow(exponent as u32))
}

fn lane_width(carried: &Carried) -> u32 {
    carried.bits.next_power_of_two().max(MIN_WIDTH)
}

fn initial_state(out: &mut Emitter, carried: &Carried) -> Vectors {
    let (first, width) = (out.first(carried.parameter), lane_width(carried));
    if carried.is_predictable {
        return vec![first];
    }
    let everywhere = out.splat(first, width);
    if !matches!(carried.operation, Opcode::Iadd | Opcode::Bxor) {
        return everywhere;
    }
    let last_only = out.constants(width, std::array::from_fn(|lane| -i64::from(lane == LANES - 1)));
    out.each(Opcode::Band, &everywhere, &last_only)
}

/// Gives a recurrence its lanes, and returns its value eight trips on.
fn predict(lanes: &mut Lanes, carried: &Carried, start: Value) -> Value {
    let (out, &Carried { parameter, bits, signed, .. }) = (&mut lanes.out, carried);
    let mut copies = out.firsts.clone();
    copies.retain(|value, _| !carried.chain.contains(value));
    copies.insert(parameter, out.word(0));
    let (term, powers) = (out.copy(carried.next, &mut copies), powers(carried.factor));
    let sum_below = |count: usize| powers[..count].iter().fold(0, |sum: i64, &power| sum.wrapping_add(power));
    let (factors, term_factors) = (std::array::from_fn(|lane| powers[lane]), std::array::from_fn(sum_below));
    lanes.sources.insert(parameter, Source::Recurrence { start, factors, term, term_factors, bits, signed });
    let (scaled, added) = (
        out.with_constant(Opcode::Imul, start, powers[LANES]),
        out.with_constant(Opcode::Imul, term, sum_below(LANES)),
    );
    out.binary(Opcode::Iadd, scaled, added)
}

/// Each lane takes in its trip's term, after being scaled for the seven trips of the other lanes.
fn gather(lanes: &mut Lanes, carried: &Carried, state: &[Value]) -> Option<Vectors> {
    let (width, mut state) = (lane_width(carried), state.to_vec());
    if carried.factor != 1 {
        let factors = lanes.out.constants(width, [powers(carried.factor)[LANES - 1]; _]);
        state = lanes.out.each(Opcode::Imul, &state, &factors);
    }
    lanes.sources.insert(carried.parameter, Source::Lanes(state, carried.signed));
    lanes.partial.clone_from(&carried.chain);
    let next = lanes.get(carried.next, width);
    lanes.sources.remove(&carried.parameter);
    lanes.known.retain(|(value, _), _| !carried.chain.contains(value));
    next
}

fn final_value(out: &mut Emitter, carried: &Carried, state: &[Value]) -> Value {
    if carried.is_predictable {
        return out.wrap(state[0], carried.bits, carried.signed);
    }
    let lane = |index| {
        let lane = out.lane(state, index);
        let word = out.lane_from(lane, 64);
        out.wrap(word, carried.bits, carried.signed)
    };
    let total = std::array::from_fn::<_, LANES, _>(lane).into_iter().reduce(|total, lane| {
        let scaled = out.with_constant(Opcode::Imul, total, carried.factor);
        out.binary(carried.operation, scaled, lane)
    });
    out.wrap(total.expect("there are lanes"), carried.bits, carried.signed)
}

/// The base and the offset of the lowest of a stream's eight elements.
fn address(out: &mut Emitter, stream: Stream, trip: Value) -> (Value, i32) {
    let travel = out.with_constant(Opcode::Imul, trip, stream.stride);
    (out.binary(Opcode::Iadd, stream.start, travel), stream.stride.min(0) as i32 * (LANES as i32 - 1))
}

fn load(out: &mut Emitter, stream: Stream, trip: Value, scalar: Value) -> Vectors {
    let (ty, (base, offset)) = (out.graph.ty(scalar), address(out, stream, trip));
    let vectors = if ty == types::I8 {
        vec![out.at().ins().uload8x8(ACCESS, base, offset)]
    } else {
        let offsets = (offset..).step_by(16).take(LANES * ty.bytes() as usize / 16);
        offsets.map(|offset| out.at().ins().load(vector_of(ty), ACCESS, base, offset)).collect()
    };
    if stream.stride < 0 { out.reversed(&vectors) } else { vectors }
}

fn store(out: &mut Emitter, stream: Stream, trip: Value, scalar: Value, vectors: Vectors) {
    let (ty, (base, offset)) = (out.graph.ty(scalar), address(out, stream, trip));
    let mut pieces = if stream.stride < 0 { out.reversed(&vectors) } else { vectors };
    if stream.stride == 0 {
        let last = out.lane(&pieces, LANES - 1);
        pieces = vec![out.lane_from(last, ty.bits())];
    } else if ty == types::I8 {
        let bytes = out.pick([pieces[0]; 2], types::I8X16, |lane| 2 * lane % 16);
        let words = out.cast(bytes, types::I64X2);
        pieces = vec![out.at().ins().extractlane(words, 0)];
    }
    for (offset, piece) in (offset..).step_by(16).zip(pieces) {
        out.at().ins().store(ACCESS, piece, base, offset);
    }
}
