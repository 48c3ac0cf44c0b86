//! Writing the new blocks: scalar copies of the loop's values, and the plumbing of vectors.

use super::LANES;
use super::path::Path;
use crate::jit::pass::graph::{Graph, block_arguments};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::*;
use rustc_hash::FxHashMap;

/// A value for each of eight trips, in as many 128-bit vectors as that takes.
pub type Vectors = Vec<Value>;

pub struct Emitter<'a, 'g> {
    pub graph: &'a mut Graph<'g>,
    pub path: &'a Path,
    /// Those made so far. Code goes at the end of the last.
    pub blocks: Vec<Block>,
    /// The loop's values on its first trip.
    pub firsts: FxHashMap<Value, Value>,
}

pub fn vector_of(lane: Type) -> Type {
    lane.by(128 / lane.bits()).expect("lanes fill a vector")
}

pub fn integer(bits: u32) -> Type {
    Type::int(bits as u16).expect("lanes have these widths")
}

impl Emitter<'_, '_> {
    pub fn at(&mut self) -> FuncCursor<'_> {
        self.graph.at_end_of(self.blocks[self.blocks.len() - 1])
    }

    pub fn open(&mut self, block: Block) {
        self.graph.func.layout.insert_block(block, self.path.header);
        self.blocks.push(block);
    }

    /// Goes on only if the condition has this truth.
    pub fn require(&mut self, condition: Value, truth: bool, (otherwise, arguments): (Block, &[Value])) {
        let (next, arguments) = (self.graph.func.dfg.make_block(), block_arguments(arguments.iter().copied()));
        if truth {
            self.at().ins().brif(condition, next, &[], otherwise, &arguments);
        } else {
            self.at().ins().brif(condition, otherwise, &arguments, next, &[]);
        }
        self.open(next);
    }

    pub fn word(&mut self, constant: i64) -> Value {
        self.at().ins().iconst(types::I64, constant)
    }

    pub fn unary(&mut self, opcode: Opcode, a: Value) -> Value {
        let ty = self.graph.ty(a);
        let mut cursor = self.at();
        let (inst, dfg) = cursor.ins().Unary(opcode, ty, a);
        dfg.first_result(inst)
    }

    pub fn binary(&mut self, opcode: Opcode, a: Value, b: Value) -> Value {
        let ty = self.graph.ty(a);
        let mut cursor = self.at();
        let (inst, dfg) = cursor.ins().Binary(opcode, ty, a, b);
        dfg.first_result(inst)
    }

    /// The constant is a word: the other operand's type, or a distance to shift by.
    pub fn with_constant(&mut self, opcode: Opcode, a: Value, constant: i64) -> Value {
        let constant = self.word(constant);
        self.binary(opcode, a, constant)
    }

    pub fn each(&mut self, opcode: Opcode, a: &[Value], b: &[Value]) -> Vectors {
        a.iter().zip(b).map(|(&a, &b)| self.binary(opcode, a, b)).collect()
    }

    pub fn first(&mut self, value: Value) -> Value {
        let mut firsts = std::mem::take(&mut self.firsts);
        let first = self.copy(value, &mut firsts);
        self.firsts = firsts;
        first
    }

    /// Works out one of the loop's values again, from the values that `copies` has for others.
    pub fn copy(&mut self, value: Value, copies: &mut FxHashMap<Value, Value>) -> Value {
        let value = self.path.resolve(value);
        if self.path.makes(value) && !copies.contains_key(&value) {
            let original = self.graph.func.dfg.value_def(value).unwrap_inst();
            let operands: Vec<_> =
                self.graph.func.dfg.inst_args(original).to_vec().into_iter().map(|it| self.copy(it, copies)).collect();
            let (block, func) = (self.blocks[self.blocks.len() - 1], &mut self.graph.func);
            let copy = func.dfg.clone_inst(original);
            func.dfg.overwrite_inst_values(copy, operands.into_iter());
            func.layout.append_inst(copy, block);
            copies.extend(
                func.dfg.inst_results(original).iter().copied().zip(func.dfg.inst_results(copy).iter().copied()),
            );
        }
        copies.get(&value).copied().unwrap_or(value)
    }

    /// Extends the low bits of a word, or of each lane, to fill it.
    pub fn wrap(&mut self, value: Value, bits: u32, signed: bool) -> Value {
        let ty = self.graph.ty(value);
        let spare = i64::from(ty.lane_bits()) - i64::from(bits);
        if spare <= 0 {
            return value;
        } else if !signed && ty.is_vector() {
            let mask = self.constants(ty.lane_bits(), [!(-1 << bits); _])[0];
            return self.binary(Opcode::Band, value, mask);
        }
        let raised = self.with_constant(Opcode::Ishl, value, spare);
        self.with_constant(if signed { Opcode::Sshr } else { Opcode::Ushr }, raised, spare)
    }

    pub fn cast(&mut self, value: Value, ty: Type) -> Value {
        let flags = MemFlagsData::new().with_endianness(Endianness::Little);
        if self.graph.ty(value) == ty { value } else { self.at().ins().bitcast(ty, flags, value) }
    }

    pub fn constants(&mut self, width: u32, lanes: [i64; LANES]) -> Vectors {
        let bytes: Vec<_> =
            lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(width as usize / 8)).collect();
        let vector = |bytes: &[u8]| {
            let constant = self.graph.func.dfg.constants.insert(bytes.into());
            self.at().ins().vconst(vector_of(integer(width)), constant)
        };
        bytes.chunks(16).map(vector).collect()
    }

    /// An integer is cut or padded to the lane.
    pub fn lane_from(&mut self, scalar: Value, width: u32) -> Value {
        match self.graph.ty(scalar).bits() {
            bits if bits > width => self.at().ins().ireduce(integer(width), scalar),
            bits if bits < width => self.at().ins().uextend(integer(width), scalar),
            _ => scalar,
        }
    }

    pub fn splat(&mut self, scalar: Value, width: u32) -> Vectors {
        let lane = self.lane_from(scalar, width);
        let ty = vector_of(self.graph.ty(lane));
        vec![self.at().ins().splat(ty, lane); LANES * width as usize / 128]
    }

    pub fn lane(&mut self, vectors: &[Value], index: usize) -> Value {
        let per_vector = LANES / vectors.len();
        self.at().ins().extractlane(vectors[index / per_vector], (index % per_vector) as u8)
    }

    /// A vector of `ty` whose lanes are picked, by index, from those of two.
    pub fn pick(&mut self, pair: [Value; 2], ty: Type, source_of: impl Fn(u32) -> u32) -> Value {
        let size = ty.lane_bits() / 8;
        let indices: Vec<_> = (0..16).map(|byte| (source_of(byte / size) * size + byte % size) as u8).collect();
        let (indices, [a, b]) =
            (self.graph.func.dfg.immediates.push(indices.into()), pair.map(|it| self.cast(it, types::I8X16)));
        let picked = self.at().ins().shuffle(a, b, indices);
        self.cast(picked, ty)
    }

    pub fn reversed(&mut self, vectors: &[Value]) -> Vectors {
        let ty = self.graph.ty(vectors[0]);
        vectors.iter().rev().map(|&it| self.pick([it; 2], ty, |lane| ty.lane_count() - 1 - lane)).collect()
    }

    /// Cuts or extends each integer lane.
    pub fn resize(&mut self, vectors: Vectors, width: u32, signed: bool) -> Vectors {
        use Opcode::*;
        let from = self.graph.ty(vectors[0]).lane_bits();
        let halves = if signed { [SwidenLow, SwidenHigh] } else { [UwidenLow, UwidenHigh] };
        let nearer = if from < width {
            vectors.iter().flat_map(|&vector| halves.map(|half| self.unary(half, vector))).collect()
        } else if from > width {
            vectors
                .as_chunks()
                .0
                .iter()
                .map(|&pair| self.pick(pair, vector_of(integer(from / 2)), |lane| 2 * lane))
                .collect()
        } else {
            return vectors;
        };
        self.resize(nearer, width, signed)
    }
}
