//! An instruction whose operands have few bits between them looks its result up in a table.
//!
//! A table starts out empty, and the instruction's routine fills an entry when it is first wanted. So it costs only as
//! much as is used of it, and what faults is never entered.

use super::pass::Access;
use super::registers::Memory;
use super::translate::Translator;
use crate::bytecode::{ArithmeticOp, Instruction, Operand, Reg, TypeId, UnaryOp};
use crate::num::{FloatFormat, Specials};
use crate::runtime::{Address, Site};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, types};
use rustc_hash::FxHashMap;
use std::cell::Cell;

const MAX_INDEX_BITS: u32 = 16;
/// Past so many tables, they would only crowd each other out of the caches.
const MAX_TABLES: usize = 64;

/// Instructions that mean the same share a table. Compiled code writes to it.
pub type ResultTables = FxHashMap<Meaning, Box<[Cell<u8>]>>;

#[derive(PartialEq, Eq, Hash)]
pub struct Meaning {
    mnemonic: String,
    result: TypeId,
    operands: Vec<Argument>,
}

#[derive(PartialEq, Eq, Hash)]
enum Argument {
    Constant(Operand),
    /// With the place of its bits in the index.
    Variable(TypeId, u32),
}

/// The result's register and format, if looking it up is quicker than working it out.
fn tabulated_result(site: Site) -> Option<(Reg, FloatFormat)> {
    use {ArithmeticOp::*, Instruction as I, UnaryOp::*};
    let has_inline_code = match *site.instruction() {
        I::Unary { op: Neg | Abs, .. } => return None,
        I::Unary { op, .. } => op == Sqrt || op.direction().is_some(),
        I::Arithmetic { op, .. } => matches!(op, Add | Sub | Mul | Div | Copysign),
        I::Convert { .. } | I::Ternary { .. } | I::Extreme { .. } if !site.is_copy() => true,
        _ => return None,
    };
    let dst = site.destination()?;
    let format = site.ty(dst).as_float()?.format();
    let is_pure = !site.draws() && !site.raises_flags();
    (is_pure && format.width() <= if has_inline_code { 8 } else { 32 }).then_some((dst, format))
}

/// What an empty entry holds. It is seldom a result, and then the routine only runs each time.
fn vacancy(format: FloatFormat, entry: ir::Type) -> u64 {
    let is_all_ones_a_number = format.specials() == Some(Specials::UnsignedZero) && format.width() == entry.bits();
    if is_all_ones_a_number { 1 << (entry.bits() - 1) } else { u64::MAX >> (64 - entry.bits()) }
}

impl Translator<'_> {
    /// Translates the whole instruction, or none of it.
    pub fn try_table(&mut self) -> Option<()> {
        let (site, mut uses) = (self.site, Vec::new());
        let (dst, format) = tabulated_result(site)?;
        site.instruction().for_each_use(|operand| uses.push(operand));
        let (mut operands, mut fields, mut index_bits) = (Vec::new(), FxHashMap::default(), 0);
        for operand in uses {
            operands.push(match operand {
                Operand::Constant(_) => Argument::Constant(operand),
                Operand::Register(reg) => {
                    let width = self.narrow_format(reg)?.width();
                    let place = fields.entry(reg).or_insert_with(|| {
                        index_bits += width;
                        index_bits - width
                    });
                    Argument::Variable(site.type_id(reg), *place)
                }
            });
        }
        let meaning = Meaning { mnemonic: site.instruction().mnemonic(), result: site.type_id(dst), operands };
        let tables = &mut self.environment.result_tables;
        let has_room = tables.len() < MAX_TABLES || tables.contains_key(&meaning);
        (has_room && (1..=MAX_INDEX_BITS).contains(&index_bits)).then_some(())?;

        let ty = ir::Type::int(format.width().next_power_of_two().max(8) as u16)?;
        let vacancy = vacancy(format, ty);
        let empty = || vacancy.to_le_bytes()[..ty.bytes() as usize].repeat(1 << index_bits);
        let table = tables.entry(meaning).or_insert_with(|| empty().into_iter().map(Cell::new).collect());
        let table = Address::of::<[Cell<u8>]>(table).to_word();
        let mut entry = Memory { base: self.word(table), offset: 0 };
        for (reg, place) in fields {
            let bits = self.read_word(reg.into());
            entry.base = self.advance(entry.base, bits, ty.bytes() << place);
        }
        let look_up = |this: &mut Self| {
            let found = this.noting(Some(Access::Private), |this| this.load_at(entry, ty));
            let bits = this.extend(found, false, types::I64);
            let is_vacant = this.test(IntCC::Equal, bits, vacancy);
            this.fall_back_if(is_vacant);
            this.write_encoding(dst, &[bits]);
            Ok(())
        };
        self.inline_or_routine(look_up, |this| {
            let result = this.load_at(this.in_frame(site.slot(dst)), ty);
            this.noting(Some(Access::Private), |this| this.store_at(entry, result));
        });
        Some(())
    }
}
