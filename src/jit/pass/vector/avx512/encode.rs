//! AVX-512 instructions as bytes. They all have one layout, in section 2.7 of volume 2 of Intel's manual.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};

/// An instruction: its implied prefix, its opcode map, its opcode and its W bit.
#[derive(Clone, Copy)]
pub struct Code(u8, u8, u8, bool);

const NONE: u8 = 0;
const P66: u8 = 1;
const PF3: u8 = 2;
const PF2: u8 = 3;
const M0F: u8 = 1;
const M38: u8 = 2;
const M3A: u8 = 3;

pub const MOVE: Code = Code(PF3, M0F, 0x6f, true);
pub const LOAD_BYTES: Code = Code(P66, M38, 0x30, false);
pub const STORE_BYTES: Code = Code(PF3, M38, 0x30, false);
pub const TERNARY_LOGIC: Code = Code(P66, M3A, 0x25, true);

/// For lanes of 16 bits there is one code, and for 32 and 64 another, in which W tells them apart.
fn by_width(bits: u32, words: Code, (prefix, map, opcode): (u8, u8, u8)) -> Code {
    if bits == 16 { words } else { Code(prefix, map, opcode, bits == 64) }
}

fn on_floats(bits: u32, opcode: u8) -> Code {
    Code(if bits == 64 { P66 } else { NONE }, M0F, opcode, bits == 64)
}

/// A load or a move between registers, or a store, whose mask has a bit for each element of this width.
pub fn transfer(bits: u32, is_store: bool) -> Code {
    Code(if bits <= 16 { PF2 } else { PF3 }, M0F, if is_store { 0x7f } else { 0x6f }, bits == 16 || bits == 64)
}

pub fn broadcast(bits: u32) -> Code {
    by_width(bits, Code(P66, M38, 0x79, false), (P66, M38, if bits == 32 { 0x58 } else { 0x59 }))
}

pub fn permute(bits: u32) -> Code {
    by_width(bits, Code(P66, M38, 0x8d, true), (P66, M38, 0x36))
}

pub fn lanes_from_mask(bits: u32) -> Code {
    by_width(bits, Code(PF3, M38, 0x28, true), (PF3, M38, 0x38))
}

/// Sets a mask's bit for each lane that has this truth.
pub fn test(bits: u32, truth: bool) -> Code {
    let prefix = if truth { P66 } else { PF3 };
    by_width(bits, Code(prefix, M38, 0x26, true), (prefix, M38, 0x27))
}

pub fn multiply_add(bits: u32) -> Code {
    Code(P66, M38, 0xb8, bits == 64)
}

/// With its immediate, if it has one. `Fmin` and `Fmax` leave NaNs to the caller.
pub fn binary(opcode: Opcode, bits: u32) -> (Code, Option<u8>) {
    use Opcode::*;
    let integer = |words_map, words, map, opcode| by_width(bits, Code(P66, words_map, words, true), (P66, map, opcode));
    let code = match opcode {
        Iadd => integer(M0F, 0xfd, M0F, if bits == 32 { 0xfe } else { 0xd4 }),
        Isub => integer(M0F, 0xf9, M0F, if bits == 32 { 0xfa } else { 0xfb }),
        Imul => integer(M0F, 0xd5, M38, 0x40),
        Band => integer(M0F, 0xdb, M0F, 0xdb),
        Bor => integer(M0F, 0xeb, M0F, 0xeb),
        Bxor => integer(M0F, 0xef, M0F, 0xef),
        Smin => integer(M0F, 0xea, M38, 0x39),
        Smax => integer(M0F, 0xee, M38, 0x3d),
        Umin => integer(M38, 0x3a, M38, 0x3b),
        Umax => integer(M38, 0x3e, M38, 0x3f),
        Ishl => integer(M38, 0x12, M38, 0x47),
        Ushr => integer(M38, 0x10, M38, 0x45),
        Sshr => integer(M38, 0x11, M38, 0x46),
        Fadd => on_floats(bits, 0x58),
        Fmul => on_floats(bits, 0x59),
        Fsub => on_floats(bits, 0x5c),
        Fdiv => on_floats(bits, 0x5e),
        Fmin | Fmax => return (Code(P66, M3A, 0x50, bits == 64), Some(if opcode == Fmin { 4 } else { 5 })),
        _ => unreachable!("no vector program has {opcode}"),
    };
    (code, None)
}

/// `Ireduce` has its source where the others have their destination.
pub fn unary(opcode: Opcode, from_bits: u32, bits: u32) -> (Code, Option<u8>) {
    use Opcode::*;
    let pair = match (from_bits.min(bits), from_bits.max(bits)) {
        (16, 32) => 3,
        (16, _) => 4,
        _ => 5,
    };
    let round = |direction: u8| (Code(P66, M3A, if bits == 32 { 0x08 } else { 0x09 }, bits == 64), Some(8 | direction));
    let code = match opcode {
        Bitcast => MOVE,
        Sextend => Code(P66, M38, 0x20 | pair, false),
        Uextend => Code(P66, M38, 0x30 | pair, false),
        Ireduce => Code(PF3, M38, 0x30 | pair, false),
        Sqrt => on_floats(bits, 0x51),
        Fpromote | Fdemote => on_floats(from_bits, 0x5a),
        FcvtFromSint if bits == 32 => Code(NONE, M0F, 0x5b, false),
        FcvtFromSint => Code(PF3, M0F, 0xe6, false),
        Nearest => return round(0),
        Floor => return round(1),
        Ceil => return round(2),
        Trunc => return round(3),
        _ => unreachable!("no vector program has {opcode}"),
    };
    (code, None)
}

pub fn compare(code: IntCC, bits: u32) -> (Code, Option<u8>) {
    let is_signed = u8::from(code != code.unsigned());
    let predicate = match code.unsigned() {
        IntCC::Equal => 0,
        IntCC::UnsignedLessThan => 1,
        IntCC::UnsignedLessThanOrEqual => 2,
        IntCC::NotEqual => 4,
        IntCC::UnsignedGreaterThanOrEqual => 5,
        _ => 6,
    };
    (by_width(bits, Code(P66, M3A, 0x3e | is_signed, true), (P66, M3A, 0x1e | is_signed)), Some(predicate))
}

pub fn compare_floats(code: FloatCC, bits: u32) -> (Code, Option<u8>) {
    let predicate = match code {
        FloatCC::Equal => 0,
        FloatCC::LessThan => 1,
        FloatCC::LessThanOrEqual => 2,
        FloatCC::Unordered => 3,
        FloatCC::NotEqual => 4,
        FloatCC::Ordered => 7,
        FloatCC::GreaterThanOrEqual => 13,
        FloatCC::GreaterThan => 14,
        _ => unreachable!("no vector program has {code}"),
    };
    (on_floats(bits, 0xc2), Some(predicate))
}

/// The operand that may be in memory. The general registers in an address must be among the first eight.
#[derive(Clone, Copy)]
pub enum Operand {
    Register(u8),
    Memory {
        base: u8,
        index: Option<(u8, u8)>,
        offset: i32,
    },
    /// At a distance from the end of the instruction, which its last four bytes are left for.
    Relative,
}

/// A mask register, and whether the lanes that it leaves out become zero. Register 0 means all lanes.
#[derive(Clone, Copy, Default)]
pub struct Mask(pub u8, pub bool);

/// Appends an instruction on vectors of `bits`. `second` is 0 if there is none.
pub fn append(
    out: &mut Vec<u8>,
    (Code(prefix, map, opcode, w), immediate): (Code, Option<u8>),
    bits: u32,
    (first, second, last): (u8, u8, Operand),
    Mask(mask, zeroes): Mask,
) {
    let third = if let Operand::Register(register) = last { register } else { 0 };
    let inverted = |register: u8, bit: u8| !register >> bit & 1;
    out.extend([
        0x62,
        inverted(first, 3) << 7 | inverted(third, 4) << 6 | inverted(third, 3) << 5 | inverted(first, 4) << 4 | map,
        u8::from(w) << 7 | (!second & 15) << 3 | 4 | prefix,
        u8::from(zeroes) << 7 | (bits.ilog2() as u8 - 7) << 5 | inverted(second, 4) << 3 | mask,
        opcode,
    ]);
    let register_field = (first & 7) << 3;
    match last {
        Operand::Register(_) => out.push(0xc0 | register_field | third & 7),
        Operand::Memory { base, index, offset } => {
            let (index, scale) = index.unwrap_or((4, 1));
            out.extend([0x84 | register_field, (scale.ilog2() as u8) << 6 | index << 3 | base]);
            out.extend(offset.to_le_bytes());
        }
        Operand::Relative => out.extend([0x05 | register_field, 0, 0, 0, 0]),
    }
    out.extend(immediate);
}
