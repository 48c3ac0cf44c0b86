//! Puts a vector loop ahead of a loop whose trips do not depend on each other, or do so only through sums and recurrences
//! that can be reordered exactly.
//!
//! It only fast-forwards. It takes a round of trips at a time for as long as all of them would keep to the loop's usual
//! path, and stores nothing until it knows that they do. The loop then goes on from there as it was written, so it alone
//! deals with the last trip, with exits and faults, and with whatever is rare.

mod avx512;
mod carried;
mod lanes;
mod path;
mod portable;
mod prelude;
mod program;
mod scalars;

use super::graph::{Graph, block_arguments};
use super::range::Ranges;
use carried::Carried;
use cranelift_codegen::ir::{InstBuilder, Opcode, Value, types};
use cranelift_codegen::loop_analysis::Loop;
use cranelift_jit::JITModule;
use lanes::{Lanes, Source};
use path::{Path, Step};
use portable::Vectors;
use prelude::{Prelude, Stream};
use program::{MIN_WIDTH, Op, Program};
use scalars::Emitter;

/// How many scalar instructions a vector one must replace.
const MIN_GAIN: usize = 2;
/// Fewer trips do not repay the call of a kernel.
const MIN_KERNEL_TRIPS: i64 = 12;

/// How far a vector loop got.
struct Progress {
    trips: Value,
    states: Vec<Vectors>,
}

/// With a module to put them in, it makes kernels for AVX-512.
pub fn vectorise_loops(graph: &mut Graph, ranges: &Ranges, mut kernels: Option<&mut JITModule>) {
    for this_loop in graph.loop_analysis.loops() {
        vectorise(graph, ranges, this_loop, kernels.as_deref_mut());
    }
}

fn vectorise(graph: &mut Graph, ranges: &Ranges, this_loop: Loop, kernels: Option<&mut JITModule>) -> Option<()> {
    let path = &Path::of(graph, this_loop)?;
    let carried =
        path.carried.iter().map(|&pair| Carried::of(graph, ranges, path, pair)).collect::<Option<Vec<_>>>()?;
    let is_outside = |block| !graph.loop_analysis.is_in_loop(block, this_loop);
    let entries: Vec<_> =
        graph.edges_into(path.header).filter(|edge| is_outside(graph.block_of(edge.branch))).collect();

    let start = graph.func.dfg.make_block();
    let firsts =
        carried.iter().map(|it| (it.parameter, graph.func.dfg.append_block_param(start, types::I64))).collect();
    let mut out = Emitter { graph, path, blocks: Vec::new(), firsts };
    out.open(start);
    let (outcome, blocks) = (emit_loop(&mut out, ranges, &carried, kernels), out.blocks);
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

fn emit_loop(out: &mut Emitter, ranges: &Ranges, carried: &[Carried], kernels: Option<&mut JITModule>) -> Option<()> {
    let (header, scalar) = (out.path.header, out.graph.func.dfg.make_block());
    let prelude = Prelude::emit(out, scalar)?;
    let scalar_cost = out.path.cost(out.graph);
    let plan = |out: &mut Emitter, lanes| plan(out, ranges, carried, &prelude.streams, lanes);
    let pays = |program: &Program, register_bits| {
        (1..=scalar_cost * program.lanes / MIN_GAIN).contains(&program.cost(register_bits))
    };

    let narrow = plan(out, portable::LANES)?;
    let wide = kernels.and_then(|module| {
        let (program, states) = plan(out, (avx512::REGISTER_BITS / narrow.0.widest_lane()) as usize)?;
        let kernel = pays(&program, avx512::REGISTER_BITS).then(|| avx512::assemble(&program))??;
        Some((program, states, kernel, module))
    });
    let (progress, states) = if let Some((program, states, kernel, module)) = wide {
        // A kernel's last round can leave lanes out, unless it matters which lane is the last.
        let is_exact = carried.iter().all(|it| it.factor == 1)
            && prelude.streams.iter().all(|it| it.stride > 0 || it.stride == 0 && !it.is_store);
        let trips =
            prelude.check(out, program.lanes, if is_exact { 1 } else { program.lanes as i64 }, MIN_KERNEL_TRIPS)?;
        (avx512::emit(out, module, &program, &kernel, trips)?, states)
    } else {
        // Skipping bytes takes masks.
        prelude.streams.iter().all(|it| !it.has_gaps()).then_some(())?;
        let (program, states) = Some(narrow).filter(|(program, _)| pays(program, portable::REGISTER_BITS))?;
        let trips = prelude.check(out, program.lanes, program.lanes as i64, 1)?;
        (portable::emit(out, &program, trips), states)
    };
    let values = block_arguments(carried.iter().zip(states).map(|(it, state)| final_value(out, it, state, &progress)));
    out.at().ins().jump(header, &values);
    out.open(scalar);
    let values = block_arguments(carried.iter().map(|it| out.first(it.parameter)));
    out.at().ins().jump(header, &values);
    Some(())
}

/// The program for a round, and the state that has each carried value. A counter needs none.
fn plan(
    out: &mut Emitter,
    ranges: &Ranges,
    carried: &[Carried],
    streams: &[Stream],
    lanes: usize,
) -> Option<(Program, Vec<Option<usize>>)> {
    let (path, mut streams) = (out.path, streams.iter());
    let mut lanes = Lanes::new(out, ranges, carried, lanes);
    for &step in &path.steps {
        match step {
            Step::Guard(condition, truth) => {
                if !path.is_fixed(condition) && prelude::as_test_of_counter(lanes.out, condition, truth).is_none() {
                    let mask = lanes.mask(condition, MIN_WIDTH)?;
                    lanes.program.add(Op::Require(mask, truth), lanes.program.ty(mask));
                }
            }
            Step::Access(inst) => {
                let (&stream, (_, value)) = (streams.next()?, lanes.out.graph.access(inst)?);
                if stream.is_store {
                    lanes.store(stream, value)?;
                } else if stream.stride != 0 {
                    lanes.sources.insert(value, Source::Stream(stream));
                }
            }
        }
    }
    let states = carried.iter().map(|it| match (it.is_predictable, it.factor) {
        (true, 1) => Some(None),
        (true, _) => Some(Some(lanes.recurrence(it, it.lane_width()).0)),
        (false, _) => lanes.reduction(it).map(Some),
    });
    let states = states.collect::<Option<_>>()?;
    Some((lanes.program, states))
}

fn final_value(out: &mut Emitter, carried: &Carried, state: Option<usize>, progress: &Progress) -> Value {
    let lane_of = |out: &mut Emitter, vector, index| {
        let lane = out.at().ins().extractlane(vector, index as u8);
        let word = out.resized(lane, 64);
        out.wrap(word, carried.bits, carried.signed)
    };
    let total = match state.map(|index| progress.states[index].clone()) {
        None => {
            let (first, term) = (out.first(carried.parameter), carried.term(out));
            let added = out.binary(Opcode::Imul, term, progress.trips);
            out.binary(Opcode::Iadd, first, added)
        }
        Some(vectors) if carried.is_predictable => lane_of(out, vectors[0], 0),
        Some(mut vectors) => {
            let ty = out.graph.ty(vectors[0]);
            if carried.factor != 1 {
                let weights: Vec<_> =
                    (0..vectors.len() * ty.lane_count() as usize).rev().map(|it| carried.power(it)).collect();
                let weights = out.constants(&weights, ty.lane_type());
                vectors
                    .iter_mut()
                    .zip(weights)
                    .for_each(|(vector, weight)| *vector = out.binary(Opcode::Imul, *vector, weight));
            }
            let operation = carried.operation_on_lanes();
            let joined = vectors.into_iter().reduce(|a, b| out.binary(operation, a, b)).expect("there are lanes");
            let lanes: Vec<_> = (0..ty.lane_count()).map(|index| lane_of(out, joined, index)).collect();
            lanes.into_iter().reduce(|a, b| out.binary(carried.operation, a, b)).expect("there are lanes")
        }
    };
    out.wrap(total, carried.bits, carried.signed)
}
