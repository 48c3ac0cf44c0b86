//! Runs a vector program as Cranelift IR, on 128-bit vectors, eight trips to a round.

use super::Progress;
use super::prelude::Stream;
use super::program::{Line, Op, Program, bytes_of, integer};
use super::scalars::Emitter;
use crate::jit::pass::graph::block_arguments;
use crate::jit::registers::ACCESS;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, Endianness, InstBuilder, MemFlagsData, Opcode, Type, Value, types};

pub const LANES: usize = 8;
pub const REGISTER_BITS: u32 = 128;

/// The lanes of one value, in as many vectors as they take.
pub type Vectors = Vec<Value>;

pub fn vector_of(lane: Type) -> Type {
    lane.by(REGISTER_BITS / lane.bits()).expect("lanes fill a vector")
}

/// Where a round is: how many trips are done, and the states.
struct Round {
    trip: Value,
    states: Vec<Vectors>,
    done: Block,
}

/// `trips` must be a multiple of the lanes.
pub fn emit(out: &mut Emitter, program: &Program, trips: Value) -> Progress {
    let [body, done] = [(); 2].map(|()| out.graph.func.dfg.make_block());
    let (mut values, before) =
        (vec![Vec::new(); program.lines.len()], Round { trip: out.word(0), states: Vec::new(), done });
    for (id, line) in program.lines.iter().enumerate().filter(|(_, line)| line.is_fixed) {
        values[id] = out.line(program, line, &values, &before);
    }
    let initial: Vec<_> = program.states.iter().map(|state| values[state.initial].clone()).collect();
    out.at().ins().jump(body, &block_arguments(initial.concat().into_iter().chain([before.trip])));

    let Progress { trips: trip, states } = out.open_with(body, &initial);
    let round = Round { trip, states, done };
    for (id, line) in program.lines.iter().enumerate().filter(|(_, line)| !line.is_fixed) {
        values[id] = out.line(program, line, &values, &round);
    }
    program.stores.iter().for_each(|&(stream, id)| out.store(stream, trip, &values[id]));
    let next_trip = out.with_constant(Opcode::Iadd, trip, LANES as i64);
    let has_more = out.at().ins().icmp(IntCC::NotEqual, next_trip, trips);
    let next = block_arguments(program.states.iter().flat_map(|state| values[state.next].clone()).chain([next_trip]));
    out.at().ins().brif(has_more, body, &next, done, &next);
    out.open_with(done, &initial)
}

impl Emitter<'_, '_> {
    /// Opens a block that takes states like these, and then a count of trips.
    fn open_with(&mut self, block: Block, like: &[Vectors]) -> Progress {
        self.open(block);
        let dfg = &mut self.graph.func.dfg;
        let states = like
            .iter()
            .map(|state| state.iter().map(|&it| dfg.append_block_param(block, dfg.value_type(it))).collect());
        Progress { states: states.collect(), trips: dfg.append_block_param(block, types::I64) }
    }

    fn line(
        &mut self,
        program: &Program,
        &Line { ref op, ty, .. }: &Line,
        values: &[Vectors],
        round: &Round,
    ) -> Vectors {
        use Opcode::*;
        let (vector, indices) = (vector_of(ty), 0..LANES * ty.bits() as usize / REGISTER_BITS as usize);
        match *op {
            Op::Splat(scalar) => {
                let lane = self.resized(scalar, ty.bits());
                vec![self.at().ins().splat(vector, lane); indices.len()]
            }
            Op::Constants(ref lanes) => self.constants(lanes, ty),
            Op::State(index) => round.states[index].clone(),
            Op::Load(stream) => self.load(stream, round.trip, vector),
            Op::Reverse(a) => values[a]
                .iter()
                .rev()
                .map(|&it| self.pick([it; 2], vector, |lane| vector.lane_count() - 1 - lane))
                .collect(),
            Op::Unary(opcode, a) => self.converted(opcode, values[a].clone(), vector),
            Op::Binary(opcode @ (Ishl | Ushr | Sshr), a, count) => {
                let count = match program.lines[count].op {
                    Op::Constants(ref lanes) => self.word(lanes[0]),
                    Op::Splat(scalar) => scalar,
                    _ => unreachable!("a count is fixed"),
                };
                values[a].iter().map(|&it| self.binary(opcode, it, count)).collect()
            }
            Op::Binary(opcode, a, b) => indices.map(|at| self.binary(opcode, values[a][at], values[b][at])).collect(),
            Op::Fma(a, b, c) => {
                indices.map(|at| self.at().ins().fma(values[a][at], values[b][at], values[c][at])).collect()
            }
            Op::Compare(code, a, b) => {
                indices.map(|at| self.at().ins().icmp(code, values[a][at], values[b][at])).collect()
            }
            Op::FloatCompare(code, a, b) => {
                indices.map(|at| self.at().ins().fcmp(code, values[a][at], values[b][at])).collect()
            }
            Op::Select(mask, yes, no) => {
                let masks = self.converted(Bitcast, values[mask].clone(), vector);
                indices.map(|at| self.at().ins().bitselect(masks[at], values[yes][at], values[no][at])).collect()
            }
            Op::Require(mask, truth) => {
                let (join, test) = if truth { (Band, VallTrue) } else { (Bor, VanyTrue) };
                let joined =
                    values[mask].iter().copied().reduce(|a, b| self.binary(join, a, b)).expect("there are lanes");
                let (summary, progress) =
                    (self.unary(test, joined), [round.states.concat(), vec![round.trip]].concat());
                self.require(summary, truth, (round.done, &progress));
                Vec::new()
            }
        }
    }

    fn converted(&mut self, opcode: Opcode, vectors: Vectors, to: Type) -> Vectors {
        use Opcode::*;
        let (from, each) = (self.graph.ty(vectors[0]).lane_bits(), vectors.iter().copied());
        let nearer = match opcode {
            Bitcast => return each.map(|it| self.cast(it, to)).collect(),
            Sextend | Uextend | Ireduce if from == to.lane_bits() => return vectors,
            Sextend => each.flat_map(|it| [SwidenLow, SwidenHigh].map(|half| self.unary(half, it))).collect(),
            Uextend => each.flat_map(|it| [UwidenLow, UwidenHigh].map(|half| self.unary(half, it))).collect(),
            Ireduce => vectors
                .as_chunks()
                .0
                .iter()
                .map(|&pair| self.pick(pair, vector_of(integer(from / 2)), |lane| 2 * lane))
                .collect(),
            FcvtFromSint => {
                let whole = self.converted(Sextend, vectors, to.as_int()).into_iter();
                return whole.map(|it| self.at().ins().fcvt_from_sint(to, it)).collect();
            }
            Fpromote => {
                let halves: Vec<_> =
                    each.flat_map(|it| [it, self.pick([it; 2], types::F32X4, |lane| lane | 2)]).collect();
                return halves.into_iter().map(|it| self.at().ins().fvpromote_low(it)).collect();
            }
            Fdemote => {
                let halves: Vec<_> = each.map(|it| self.at().ins().fvdemote(it)).collect();
                return halves
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&pair| self.pick(pair, to, |lane| lane + (lane & 2)))
                    .collect();
            }
            _ => return each.map(|it| self.unary(opcode, it)).collect(),
        };
        self.converted(opcode, nearer, to)
    }

    fn cast(&mut self, value: Value, ty: Type) -> Value {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.graph.ty(value) == ty { value } else { self.at().ins().bitcast(ty, flags, value) }
    }

    pub fn constants(&mut self, lanes: &[i64], ty: Type) -> Vectors {
        let vector = |bytes: &[u8]| {
            let constant = self.graph.func.dfg.constants.insert(bytes.into());
            self.at().ins().vconst(vector_of(ty), constant)
        };
        bytes_of(lanes, ty).chunks(16).map(vector).collect()
    }

    /// A scalar integer, cut or padded.
    pub fn resized(&mut self, scalar: Value, width: u32) -> Value {
        match self.graph.ty(scalar).bits() {
            bits if bits > width => self.at().ins().ireduce(integer(width), scalar),
            bits if bits < width => self.at().ins().uextend(integer(width), scalar),
            _ => scalar,
        }
    }

    /// A vector of `ty` whose lanes are picked, by index, from those of two.
    fn pick(&mut self, pair: [Value; 2], ty: Type, source_of: impl Fn(u32) -> u32) -> Value {
        let size = ty.lane_bits() / 8;
        let indices: Vec<_> = (0..16).map(|byte| (source_of(byte / size) * size + byte % size) as u8).collect();
        let (indices, [a, b]) =
            (self.graph.func.dfg.immediates.push(indices.into()), pair.map(|it| self.cast(it, types::I8X16)));
        let picked = self.at().ins().shuffle(a, b, indices);
        self.cast(picked, ty)
    }

    /// The base of a round's elements, and the offset of each vector of them.
    fn addresses(&mut self, stream: Stream, trip: Value) -> (Value, impl Iterator<Item = i32> + use<>) {
        let travel = self.with_constant(Opcode::Imul, trip, stream.stride);
        let lowest = stream.stride.min(0) as i32 * (LANES as i32 - 1);
        (
            self.binary(Opcode::Iadd, stream.start, travel),
            (lowest..lowest + LANES as i32 * stream.size as i32).step_by(16),
        )
    }

    fn load(&mut self, stream: Stream, trip: Value, ty: Type) -> Vectors {
        let (base, offsets) = self.addresses(stream, trip);
        let load = |offset| match stream.size {
            1 => self.at().ins().uload8x8(ACCESS, base, offset),
            _ => self.at().ins().load(ty, ACCESS, base, offset),
        };
        offsets.map(load).collect()
    }

    fn store(&mut self, stream: Stream, trip: Value, vectors: &[Value]) {
        let (last, (base, offsets)) = (vectors[vectors.len() - 1], self.addresses(stream, trip));
        let pieces = if stream.stride == 0 {
            let index = self.graph.ty(last).lane_count() - 1;
            let lane = self.at().ins().extractlane(last, index as u8);
            vec![self.resized(lane, stream.size as u32 * 8)]
        } else if stream.size == 1 {
            let bytes = self.pick([last; 2], types::I8X16, |lane| 2 * lane % 16);
            let words = self.cast(bytes, types::I64X2);
            vec![self.at().ins().extractlane(words, 0)]
        } else {
            vectors.into()
        };
        for (offset, piece) in offsets.zip(pieces) {
            self.at().ins().store(ACCESS, piece, base, offset);
        }
    }
}
