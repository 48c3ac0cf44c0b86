//! Machine code for a vector program in which every value fits one register, so that most lines are one instruction.
//!
//! The function takes the address of a block of memory and returns how many trips it did. The block starts with how many
//! it may do, then has each of [`Kernel::inputs`] in a word, and then room for the states as they end up.

use super::encode::{self, Code, Mask, Operand};
use crate::jit::pass::vector::prelude::Stream;
use crate::jit::pass::vector::program::{Id, Line, Op, Program, bytes_of};
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{Opcode, Value};

const STATE_BYTES: usize = 64;

/// The general registers: the trips done, their opposite, a stream's start and the block. `rcx` has the trips left.
const RAX: u8 = 0;
const RSI: u8 = 6;
const RDX: u8 = 2;
const RDI: u8 = 7;
/// The mask registers: the lanes that have a trip, the outcome of a comparison, and the last lane alone.
const ACTIVE: u8 = 1;
const OUTCOME: u8 = 2;
const LAST: u8 = 3;

pub struct Kernel {
    pub code: Vec<u8>,
    pub inputs: Vec<Value>,
}

impl Kernel {
    pub fn state_offset(&self, index: usize) -> usize {
        8 * (1 + self.inputs.len()) + index * STATE_BYTES
    }
}

struct Assembler<'a> {
    program: &'a Program,
    kernel: Kernel,
    registers: Vec<u8>,
    free: Vec<u8>,
    /// The ends of the jumps that give up a round.
    ways_out: Vec<usize>,
    /// Each with the end of the instruction that loads it.
    constants: Vec<(usize, Vec<u8>)>,
}

/// `None` if it needs more than the 32 registers.
pub fn assemble(program: &Program) -> Option<Kernel> {
    try_assemble(program, true).or_else(|| try_assemble(program, false))
}

/// Fixed values that are not hoisted are made again on each round, and so take registers only for a while.
fn try_assemble(program: &Program, hoists: bool) -> Option<Kernel> {
    let kernel = Kernel { code: Vec::new(), inputs: Vec::new() };
    let (registers, free) = (vec![0; program.lines.len()], (0..32).collect());
    let mut this = Assembler { program, kernel, registers, free, ways_out: Vec::new(), constants: Vec::new() };
    this.bytes(&[0x48, 0x8b, 0x0f, 0x31, 0xc0, 0x31, 0xf6]); // mov rcx, [rdi]; xor eax, eax; xor esi, esi
    this.set_mask(ACTIVE, u32::MAX);
    this.set_mask(LAST, 1 << (program.lanes - 1));

    let (fixed, varying): (Vec<_>, Vec<_>) = (0..program.lines.len()).partition(|&id| program.lines[id].is_fixed);
    let at_end: Vec<_> = program.stores.iter().map(|it| it.1).chain(program.states.iter().map(|it| it.next)).collect();
    let in_loop: Vec<_> =
        varying.iter().flat_map(|&id| program.lines[id].op.operands()).chain(at_end.iter().copied()).collect();
    this.lines(&fixed, |id| hoists && in_loop.contains(&id) || program.states.iter().any(|state| state.initial == id))?;
    let states = program.states.iter().map(|state| {
        let register = this.free.pop()?;
        this.instruction(encode::MOVE, state.initial, (register, 0, this.operand(state.initial)), Mask::default());
        Some(register)
    });
    let states = states.collect::<Option<Vec<_>>>()?;
    for &id in &varying {
        if let Op::State(index) = program.lines[id].op {
            this.registers[id] = states[index];
        }
    }

    let to_test = this.jump(&[0xe9]);
    this.align(32);
    let top = this.kernel.code.len();
    let is_state = |id: Id| matches!(program.lines[id].op, Op::State(_));
    let is_hoisted = |id: Id| hoists && program.lines[id].is_fixed;
    let work: Vec<_> = (0..program.lines.len()).filter(|&id| !is_state(id) && !is_hoisted(id)).collect();
    this.lines(&work, |id| is_hoisted(id) || is_state(id) || at_end.contains(&id))?;
    program.stores.iter().for_each(|&(stream, id)| this.transfer(stream, id));
    for (state, &register) in program.states.iter().zip(&states) {
        let code = encode::transfer(program.ty(state.next).bits(), false);
        this.instruction(code, state.next, (register, 0, this.operand(state.next)), Mask(ACTIVE, false));
    }
    this.count_round(to_test, top);

    std::mem::take(&mut this.ways_out).into_iter().for_each(|jump| this.land(jump));
    for (index, (state, &register)) in program.states.iter().zip(&states).enumerate() {
        let place = in_block(this.kernel.state_offset(index));
        this.instruction(encode::transfer(64, true), state.next, (register, 0, place), Mask::default());
    }
    this.bytes(&[0xc5, 0xf8, 0x77, 0xc3]); // vzeroupper; ret
    for (load, bytes) in std::mem::take(&mut this.constants) {
        this.align(bytes.len());
        this.land(load);
        this.bytes(&bytes);
    }
    Some(this.kernel)
}

fn in_block(offset: usize) -> Operand {
    Operand::Memory { base: RDI, index: None, offset: offset as i32 }
}

impl Assembler<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        self.kernel.code.extend(bytes);
    }

    fn align(&mut self, bytes: usize) {
        self.kernel.code.resize(self.kernel.code.len().next_multiple_of(bytes), 0xcc);
    }

    /// Returns where the jump ends.
    fn jump(&mut self, opcode: &[u8]) -> usize {
        self.bytes(&[opcode, &[0; 4]].concat());
        self.kernel.code.len()
    }

    fn aim(&mut self, jump: usize, target: usize) {
        self.kernel.code[jump - 4..jump].copy_from_slice(&(target as i32 - jump as i32).to_le_bytes());
    }

    fn land(&mut self, jump: usize) {
        self.aim(jump, self.kernel.code.len());
    }

    fn set_mask(&mut self, mask: u8, bits: u32) {
        self.bytes(&[&[0xba][..], &bits.to_le_bytes()].concat()); // mov edx, bits
        self.bytes(&[0xc5, 0xfb, 0x92, 0xc2 | mask << 3]); // kmovd mask, edx
    }

    /// Goes round again while trips are left, the last time with fewer lanes if need be. The loop is entered at the test.
    fn count_round(&mut self, to_test: usize, top: usize) {
        let lanes = self.program.lanes as u8;
        self.bytes(&[0x48, 0x83, 0xc0, lanes, 0x48, 0x83, 0xee, lanes, 0x48, 0x83, 0xe9, lanes]); // add rax; sub rsi; sub rcx
        self.land(to_test);
        self.bytes(&[0x48, 0x83, 0xf9, lanes]); // cmp rcx, lanes
        let whole_round = self.jump(&[0x0f, 0x8d]); // jge
        self.bytes(&[0xba, 1, 0, 0, 0, 0xd3, 0xe2, 0xff, 0xca]); // mov edx, 1; shl edx, cl; dec edx
        self.bytes(&[0xc5, 0xfb, 0x92, 0xc2 | ACTIVE << 3, 0x48, 0x85, 0xc9]); // kmovd active, edx; test rcx, rcx
        let partial_round = self.jump(&[0x0f, 0x8f]); // jg
        [whole_round, partial_round].into_iter().for_each(|jump| self.aim(jump, top));
        self.bytes(&[0x48, 0x01, 0xc8]); // add rax, rcx
    }

    fn input_offset(&mut self, value: Value) -> usize {
        let inputs = &mut self.kernel.inputs;
        if !inputs.contains(&value) {
            inputs.push(value);
        }
        8 * (1 + inputs.iter().take_while(|&&input| input != value).count())
    }

    fn operand(&self, id: Id) -> Operand {
        Operand::Register(self.registers[id])
    }

    /// On vectors as long as the value `like`.
    fn instruction(&mut self, code: Code, like: Id, operands: (u8, u8, Operand), mask: Mask) {
        self.with_immediate((code, None), like, operands, mask);
    }

    fn with_immediate(&mut self, code: (Code, Option<u8>), like: Id, operands: (u8, u8, Operand), mask: Mask) {
        let bits = self.program.lanes as u32 * self.program.ty(like).bits();
        encode::append(&mut self.kernel.code, code, bits, operands, mask);
    }

    /// A result never shares a register with its operands. Those are freed after their last use, unless they are kept.
    fn lines(&mut self, ids: &[Id], is_kept: impl Fn(Id) -> bool) -> Option<()> {
        let program = self.program;
        let operands = |id: Id| program.lines[id].op.operands();
        let mut last_uses = vec![None; self.program.lines.len()];
        ids.iter().for_each(|&id| [id].into_iter().chain(operands(id)).for_each(|used| last_uses[used] = Some(id)));
        for &id in ids {
            self.registers[id] = self.free.pop()?;
            self.line(id);
            for used in [id].into_iter().chain(operands(id)) {
                if last_uses[used].take_if(|last| *last == id).is_some() && !is_kept(used) {
                    self.free.push(self.registers[used]);
                }
            }
        }
        Some(())
    }

    fn line(&mut self, id: Id) {
        let (&Line { ref op, ty, .. }, to, all) = (&self.program.lines[id], self.registers[id], Mask::default());
        let pair = |this: &Self, first, a: Id, b| (first, this.registers[a], this.operand(b));
        match *op {
            Op::Splat(scalar) => {
                let place = in_block(self.input_offset(scalar));
                self.instruction(encode::broadcast(ty.bits()), id, (to, 0, place), all);
            }
            Op::Constants(ref lanes) => self.constant(id, &bytes_of(lanes, ty)),
            Op::State(_) => unreachable!("it has its register already"),
            Op::Load(stream) => self.transfer(stream, id),
            Op::Reverse(a) => {
                self.constant(id, &bytes_of(&(0..self.program.lanes as i64).rev().collect::<Vec<_>>(), ty));
                self.instruction(encode::permute(ty.bits()), id, pair(self, to, id, a), all);
            }
            Op::Unary(opcode, a) => {
                let (from_bits, [first, last]) =
                    (self.program.ty(a).bits(), if opcode == Opcode::Ireduce { [a, id] } else { [id, a] });
                let (code, wider) =
                    (encode::unary(opcode, from_bits, ty.bits()), if from_bits > ty.bits() { a } else { id });
                self.with_immediate(code, wider, (self.registers[first], 0, self.operand(last)), all);
            }
            Op::Binary(opcode, a, b) => {
                self.with_immediate(encode::binary(opcode, ty.bits()), id, pair(self, to, a, b), all);
                if matches!(opcode, Opcode::Fmin | Opcode::Fmax) {
                    self.with_immediate(
                        encode::compare_floats(FloatCC::Unordered, ty.bits()),
                        id,
                        pair(self, OUTCOME, a, b),
                        all,
                    );
                    self.with_immediate(
                        encode::binary(Opcode::Fadd, ty.bits()),
                        id,
                        pair(self, to, a, b),
                        Mask(OUTCOME, false),
                    );
                }
            }
            Op::Fma(a, b, c) => {
                self.instruction(encode::MOVE, id, (to, 0, self.operand(c)), all);
                self.instruction(encode::multiply_add(ty.bits()), id, pair(self, to, a, b), all);
            }
            Op::Compare(code, a, b) => self.compare(encode::compare(code, ty.bits()), id, pair(self, OUTCOME, a, b)),
            Op::FloatCompare(code, a, b) => {
                self.compare(encode::compare_floats(code, ty.bits()), id, pair(self, OUTCOME, a, b))
            }
            Op::Select(mask, yes, no) => {
                self.instruction(encode::MOVE, id, (to, 0, self.operand(mask)), all);
                self.with_immediate((encode::TERNARY_LOGIC, Some(0xca)), id, pair(self, to, yes, no), all);
            }
            Op::Require(mask, truth) => {
                self.instruction(
                    encode::test(ty.bits(), !truth),
                    id,
                    pair(self, OUTCOME, mask, mask),
                    Mask(ACTIVE, false),
                );
                self.bytes(&[0xc4, 0xe1, 0xf9, 0x98, 0xc0 | OUTCOME << 3 | OUTCOME]); // kortestd
                let way_out = self.jump(&[0x0f, 0x85]); // jnz
                self.ways_out.push(way_out);
            }
        }
    }

    fn compare(&mut self, code: (Code, Option<u8>), id: Id, operands: (u8, u8, Operand)) {
        self.with_immediate(code, id, operands, Mask::default());
        let code = encode::lanes_from_mask(self.program.ty(id).bits());
        self.instruction(code, id, (self.registers[id], 0, Operand::Register(OUTCOME)), Mask::default());
    }

    /// Loads bytes that go after the code.
    fn constant(&mut self, id: Id, bytes: &[u8]) {
        self.instruction(encode::MOVE, id, (self.registers[id], 0, Operand::Relative), Mask::default());
        self.constants.push((self.kernel.code.len(), bytes.into()));
    }

    /// Where a stream's elements are on this round. For one that stays in place, that puts the last lane there.
    fn place(&mut self, stream: Stream) -> Operand {
        let start = self.input_offset(stream.start) as i32;
        self.bytes(&[&[0x48, 0x8b, 0x97][..], &start.to_le_bytes()].concat()); // mov rdx, [rdi + start]
        let index = (stream.stride != 0)
            .then_some((if stream.stride > 0 { RAX } else { RSI }, stream.stride.unsigned_abs() as u8));
        let lanes_before = if stream.stride > 0 { 0 } else { self.program.lanes as i32 - 1 };
        Operand::Memory { base: RDX, index, offset: -lanes_before * stream.size as i32 }
    }

    fn transfer(&mut self, stream: Stream, id: Id) {
        let mut mask = if stream.stride == 0 { LAST } else { ACTIVE };
        if stream.has_gaps() {
            let elements =
                (0..64).step_by((stream.stride / stream.size) as usize).fold(0u64, |bits, at| bits | 1 << at);
            self.bytes(&[&[0x49, 0xb8][..], &elements.to_le_bytes()].concat()); // mov r8, elements
            self.bytes(&[0xc5, 0xfb, 0x93, 0xd0 | ACTIVE]); // kmovd edx, active
            self.bytes(&[0xc4, 0xc2, 0xeb, 0xf5, 0xd0]); // pdep rdx, rdx, r8
            self.bytes(&[0xc4, 0xe1, 0xfb, 0x92, 0xc2 | OUTCOME << 3]); // kmovq outcome, rdx
            mask = OUTCOME;
        }
        let code = match stream {
            Stream { size: 1, is_store, .. } if !stream.has_gaps() => {
                if is_store {
                    encode::STORE_BYTES
                } else {
                    encode::LOAD_BYTES
                }
            }
            _ => encode::transfer(stream.size as u32 * 8, stream.is_store),
        };
        let place = self.place(stream);
        self.instruction(code, id, (self.registers[id], 0, place), Mask(mask, !stream.is_store));
    }
}
