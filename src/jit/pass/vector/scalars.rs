//! Writing the new blocks that go before a loop, and scalar copies of its values in them.

use super::path::Path;
use crate::jit::pass::graph::{Graph, block_arguments};
use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::{Block, InstBuilder, Opcode, Value, types};
use rustc_hash::FxHashMap;

pub struct Emitter<'a, 'g> {
    pub graph: &'a mut Graph<'g>,
    pub path: &'a Path,
    /// Those made so far. Code goes at the end of the last.
    pub blocks: Vec<Block>,
    /// The loop's values on its first trip.
    pub firsts: FxHashMap<Value, Value>,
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

    /// Extends the low bits of a word to fill it.
    pub fn wrap(&mut self, word: Value, bits: u32, signed: bool) -> Value {
        let raised = self.with_constant(Opcode::Ishl, word, 64 - i64::from(bits));
        self.with_constant(if signed { Opcode::Sshr } else { Opcode::Ushr }, raised, 64 - i64::from(bits))
    }
}
