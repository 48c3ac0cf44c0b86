//! Turns a long run of shifts, exclusive ors and conditional exclusive ors into look-ups in tables, one for each byte
//! that goes in. Such a run is linear over GF(2), as the unrolled steps of a CRC, a scrambler or an LFSR are.

use super::graph::{Graph, Node};
use crate::runtime::Address;
use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Opcode, Value, types};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const MAX_INPUTS: usize = 3;
/// A shorter chain of dependent instructions is as quick as a load.
const MIN_DEPTH: u32 = 12;
/// How many instructions each table must replace.
const INSTRUCTIONS_PER_TABLE: usize = 10;

/// By what each of the byte's bits contributes. They must live as long as the code.
pub type Tables = FxHashMap<[u64; 8], Box<[u64]>>;

/// A word as the exclusive or of a constant and of a column for each set bit of each input.
#[derive(Clone, Default)]
struct Map {
    columns: BTreeMap<Value, [u64; 64]>,
    constant: u64,
    depth: u32,
}

impl Map {
    fn input(value: Value, bits: u32) -> Self {
        let columns = std::array::from_fn(|bit| u64::from(bit < bits as usize) << bit);
        Self { columns: [(value, columns)].into(), ..Self::default() }
    }

    /// `linear` must distribute over exclusive or.
    fn then(mut self, linear: impl Fn(u64) -> u64) -> Self {
        self.columns.values_mut().flatten().chain([&mut self.constant]).for_each(|word| *word = linear(*word));
        Self { depth: self.depth + 1, ..self }
    }

    fn xor(mut self, other: &Self) -> Self {
        for (&input, theirs) in &other.columns {
            self.columns
                .entry(input)
                .or_insert([0; 64])
                .iter_mut()
                .zip(theirs)
                .for_each(|(ours, theirs)| *ours ^= theirs);
        }
        Self { constant: self.constant ^ other.constant, depth: self.depth.max(other.depth) + 1, ..self }
    }

    fn varying_bits(&self) -> u64 {
        self.columns.values().flatten().fold(0, |bits, column| bits | column)
    }

    fn possible_bits(&self) -> u64 {
        self.varying_bits() | self.constant
    }

    /// `pattern` if a word with only one possible bit has it, and otherwise zero.
    fn spread(self, pattern: u64) -> Option<Self> {
        (self.possible_bits().count_ones() == 1).then(|| self.then(|bit| if bit == 0 { 0 } else { pattern }))
    }
}

pub fn tabulate(graph: &mut Graph, tables: &mut Tables) {
    let (mut maps, uses, mut ends) = (FxHashMap::default(), graph.count_uses(), Vec::new());
    for inst in graph.instructions() {
        let map = graph.result(inst).and_then(|value| Some((value, map_of(graph, &maps, value)?)));
        let map = map.filter(|(_, map)| map.columns.len() <= MAX_INPUTS);
        ends.extend(graph.func.dfg.inst_values(inst).filter(|_| map.is_none()));
        maps.extend(map);
    }
    for value in ends {
        if let Some(map) = maps.remove(&value).filter(|map| map.depth >= MIN_DEPTH && graph.ty(value) == types::I64) {
            let terms = terms_of(&map);
            let cost =
                terms.iter().map(|(_, term)| if let Term::Table(..) = term { INSTRUCTIONS_PER_TABLE } else { 3 });
            if cost.sum::<usize>() <= count_freed(graph, &uses, value, &map) {
                rewrite(graph, tables, value, terms, map.constant);
            }
        }
    }
}

fn map_of(graph: &Graph, maps: &FxHashMap<Value, Map>, value: Value) -> Option<Map> {
    use Opcode::*;
    let is_scalar = |value| graph.ty(value).is_int() && graph.ty(value).bits() <= 64;
    let of = |operand: Value| match graph.constant(operand) {
        Some(constant) => Some(Map { constant: constant as u64, ..Map::default() }),
        None => is_scalar(operand)
            .then(|| maps.get(&operand).cloned().unwrap_or_else(|| Map::input(operand, graph.ty(operand).bits()))),
    };
    let spare_bits = |value| 64 - graph.ty(value).bits();
    match graph.node(value) {
        _ if !is_scalar(value) => None,
        Node::Unary(Uextend, a) => of(a),
        Node::Unary(Ireduce, a) => Some(of(a)?.then(|word| word & u64::MAX >> spare_bits(value))),
        Node::Compare(code, a, b) if graph.ty(a) == types::I64 => {
            let (a, b) = (of(a)?, graph.constant(b)? as u64);
            let (bit, is_inverted) = match code {
                IntCC::SignedLessThan | IntCC::SignedGreaterThanOrEqual if b == 0 => {
                    (a.then(|word| word >> 63), code != IntCC::SignedLessThan)
                }
                IntCC::Equal | IntCC::NotEqual if b == 0 || b == a.possible_bits() => {
                    (a.spread(1)?, (code == IntCC::Equal) == (b == 0))
                }
                _ => return None,
            };
            Some(Map { constant: bit.constant ^ u64::from(is_inverted), ..bit })
        }
        Node::Binary(Bxor, a, b) => Some(of(a)?.xor(&of(b)?)),
        _ if graph.ty(value) != types::I64 => None,
        Node::Unary(Sextend, a) => Some(of(a)?.then(|word| ((word << spare_bits(a)) as i64 >> spare_bits(a)) as u64)),
        Node::Unary(Ineg, a) => of(a).filter(|a| a.possible_bits() == 1)?.spread(u64::MAX),
        Node::Binary(Isub, zero, a) if graph.constant(zero) == Some(0) => {
            of(a).filter(|a| a.possible_bits() == 1)?.spread(u64::MAX)
        }
        Node::Binary(Bor, a, b) => {
            let (a, b) = (of(a)?, of(b)?);
            (a.possible_bits() & b.possible_bits() == 0).then(|| a.xor(&b))
        }
        Node::Binary(opcode @ (Band | Ishl | Ushr | Sshr | Imul), a, b) => {
            let (constant, a) = (graph.constant(b)? as u64, of(a)?);
            Some(match opcode {
                Band => a.then(|word| word & constant),
                Ishl => a.then(|word| word << (constant & 63)),
                Ushr => a.then(|word| word >> (constant & 63)),
                Sshr => a.then(|word| (word as i64 >> (constant & 63)) as u64),
                _ => Some(a).filter(|a| a.possible_bits() == 1)?.spread(constant)?,
            })
        }
        Node::Select(condition, yes, no) => {
            let no = of(no)?;
            let difference = Some(of(yes)?.xor(&no)).filter(|it| it.varying_bits() == 0)?;
            Some(of(condition)?.spread(difference.constant)?.xor(&no))
        }
        _ => None,
    }
}

enum Term {
    /// These bits of the input, moved left by so many places, or right.
    Shifted(u64, i64),
    /// The byte with this index, and its columns.
    Table(i64, [u64; 8]),
}

fn terms_of(map: &Map) -> Vec<(Value, Term)> {
    let mut terms = Vec::new();
    for (&input, columns) in &map.columns {
        let mut masks = BTreeMap::<i64, u64>::new();
        for (index, &byte) in (0..).zip(columns.as_chunks::<8>().0) {
            let bits = || (8 * index..).zip(byte).filter(|&(_, column)| column != 0);
            let Some(places) = bits().next().map(|(bit, column)| i64::from(column.ilog2()) - bit) else { continue };
            if bits().all(|(bit, column)| column.is_power_of_two() && i64::from(column.ilog2()) == bit + places) {
                bits().for_each(|(bit, _)| *masks.entry(places).or_default() |= 1 << bit);
            } else {
                terms.push((input, Term::Table(index, byte)));
            }
        }
        terms.extend(masks.into_iter().map(|(places, mask)| (input, Term::Shifted(mask, places))));
    }
    // Those that take longest are added last.
    terms.sort_by_key(|(_, term)| matches!(term, Term::Table(..)));
    terms
}

/// How many instructions only `value` needs.
fn count_freed(graph: &Graph, uses: &SecondaryMap<Value, u32>, value: Value, map: &Map) -> usize {
    let (mut lost_uses, mut pending, mut freed) = (FxHashMap::<Value, u32>::default(), vec![value], 0);
    while let Some(value) = pending.pop() {
        let Some(inst) = graph.func.dfg.value_def(value).inst() else { continue };
        freed += usize::from(graph.constant(value).is_none());
        for &operand in graph.func.dfg.inst_args(inst).iter().filter(|it| !map.columns.contains_key(it)) {
            let lost = lost_uses.entry(operand).or_default();
            *lost += 1;
            pending.extend(Some(operand).filter(|_| *lost == uses[operand]));
        }
    }
    freed
}

fn rewrite(graph: &mut Graph, tables: &mut Tables, value: Value, terms: Vec<(Value, Term)>, constant: u64) {
    let inst = graph.func.dfg.value_def(value).unwrap_inst();
    let mut cursor = graph.before(inst);
    let (zero, mut sum) = (cursor.ins().iconst(types::I64, 0), cursor.ins().iconst(types::I64, constant as i64));
    for (mut input, term) in terms {
        if cursor.func.dfg.value_type(input) != types::I64 {
            input = cursor.ins().uextend(types::I64, input);
        }
        let (mask, places) = match term {
            Term::Shifted(mask, places) => (mask, places),
            Term::Table(index, _) => (0xff << (8 * index), -8 * index),
        };
        let moved_mask = if places < 0 { mask >> -places } else { mask << places };
        let [count, mask] = [places.abs(), moved_mask as i64].map(|it| cursor.ins().iconst(types::I64, it));
        let moved = if places < 0 { cursor.ins().ushr(input, count) } else { cursor.ins().ishl(input, count) };
        let mut part = cursor.ins().band(moved, mask);
        if let Term::Table(_, columns) = term {
            let entry = |byte: usize| (0..8).filter(|bit| byte >> bit & 1 == 1).fold(0, |sum, bit| sum ^ columns[bit]);
            let table = Address::of::<[u64]>(tables.entry(columns).or_insert_with(|| (0..256).map(entry).collect()));
            let [table, size] = [table.to_word() as i64, 8].map(|it| cursor.ins().iconst(types::I64, it));
            let offset = cursor.ins().imul(part, size);
            let address = cursor.ins().iadd(table, offset);
            part = cursor.ins().load(types::I64, MemFlagsData::trusted().with_readonly().with_can_move(), address, 0);
        }
        sum = cursor.ins().bxor(sum, part);
    }
    graph.func.replace(inst).bxor(sum, zero);
}
