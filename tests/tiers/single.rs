//! One instruction at a time, on each engine, against the model.

use crate::common::ENGINES;
use crate::common::probe::{self, Case, Probe, Source};
use crate::common::seeds::for_each_seed;
use crate::common::value::{Type, Value, int_type};
use crate::instruction::{self, Instruction};
use crate::model::{self, exact::Exact};
use crate::random::{self, Context, Random, WIDTHS};
use apvm::num::{IntType, Overflow, Rounding};
use fastrand::Rng;

/// Operands in registers that have no more bits than this among them take every value.
const EXHAUSTIVE_BITS: u32 = 8;
const RANDOM_CASES: usize = 48;

/// Each signed and unsigned type of 1 to 4 bits, on itself, in every mode that matters and on every value.
#[test]
fn tiny_integers_in_every_mode() {
    for_each_seed(8, |seed, rng| {
        let plain = int_type(seed as u32 / 2 % 4 + 1, seed % 2 == 1);
        let mut instructions = Vec::new();
        for overflow in Overflow::ALL {
            for rounding in Rounding::DETERMINISTIC {
                let ty = plain.with_overflow(overflow).with_rounding(rounding);
                let matters = |instruction: &Instruction| {
                    let fits = instruction.results == [Type::Int(ty)];
                    (fits || overflow == Overflow::Wrap) && (instruction.rounds() || rounding == Rounding::TowardZero)
                };
                instructions.extend(instruction::on_integers(ty, || ty).into_iter().filter(matters));
            }
        }
        check(rng, instructions, in_registers);
    });
}

#[test]
fn tiny_integers_of_mixed_types() {
    for_each_seed(4, |_, rng| {
        let mut tiny_type = || {
            let ty = int_type(rng.u32(1..=4), rng.bool());
            random::with_modes(rng, ty)
        };
        let instructions = instruction::on_integers(tiny_type(), tiny_type);
        check(rng, instructions, from_anywhere);
    });
}

/// Consecutive seeds go through the widths, and then through the signs and the overflow modes.
fn type_for_seed(seed: u64, widths: &[u32], rng: &mut Rng) -> IntType {
    let (index, round) = (seed % widths.len() as u64, seed / widths.len() as u64);
    let ty = random::with_modes(rng, int_type(widths[index as usize], (index + round) % 2 == 0));
    ty.with_overflow(Overflow::ALL[((index + round / 2) % 3) as usize])
}

#[test]
fn integers_of_one_type() {
    for_each_seed(WIDTHS.len() as u64, |seed, rng| {
        let ty = type_for_seed(seed, &WIDTHS, rng);
        check(rng, instruction::on_integers(ty, || ty), from_anywhere);
    });
}

#[test]
fn integers_of_mixed_types() {
    for_each_seed(WIDTHS.len() as u64, |seed, rng| {
        let lead = type_for_seed(seed + WIDTHS.len() as u64, &WIDTHS, rng);
        let other = || if rng.one_in(4) { int_type(lead.width(), rng.bool()) } else { random::integer_type(rng) };
        let instructions = instruction::on_integers(lead, other);
        check(rng, instructions, from_anywhere);
    });
}

/// A whole word is where rounding has no spare bit, in which a sum or a sign could hide.
#[test]
fn words_in_every_rounding_mode() {
    for_each_seed(6, |seed, rng| {
        let ty = type_for_seed(seed, &[64], rng);
        let mut other = || int_type(rng.pick(&[64, 64, 64, 63, 32]), rng.bool());
        let lists =
            Rounding::DETERMINISTIC.map(|rounding| instruction::on_integers(ty.with_rounding(rounding), &mut other));
        check(rng, lists.into_iter().flatten().filter(Instruction::rounds), from_anywhere);
    });
}

#[test]
fn floats_and_bools() {
    for_each_seed(4, |seed, rng| {
        let lists = [instruction::on_floats(Type::F32), instruction::on_floats(Type::F64), instruction::on_bools()];
        check(rng, lists.into_iter().flatten(), if seed == 0 { in_registers } else { from_anywhere });
    });
}

#[test]
fn conversions_between_integers_and_floats() {
    // The last is past the range of an `f64`. A whole word, with its own paths, comes in every overflow mode.
    let widths = [&WIDTHS[..], &[64, 64, 64, 64, 64, 1100]].concat();
    for_each_seed(widths.len() as u64, |seed, rng| {
        let ty = type_for_seed(seed, &widths, rng);
        let in_every_mode = Rounding::DETERMINISTIC.map(|rounding| instruction::between(ty.with_rounding(rounding)));
        let to_integers = in_every_mode.into_iter().flatten().filter(Instruction::rounds);
        check(rng, to_integers.chain(instruction::between(ty)), from_anywhere);
    });
}

type ChooseSources = fn(&mut Rng, &Instruction) -> Vec<Source>;

fn in_registers(_: &mut Rng, instruction: &Instruction) -> Vec<Source> {
    vec![Source::Register; instruction.operands.len()]
}

fn from_anywhere(rng: &mut Rng, instruction: &Instruction) -> Vec<Source> {
    let choose = |&(ty, role)| match (rng.u32(..4), instruction.results.iter().position(|&result| result == ty)) {
        (0, _) => {
            let context = Context { role, result: instruction.results[0], neighbour: None };
            Source::Constant(random::operand(rng, ty, context))
        }
        (1, Some(result)) => Source::Result(result),
        _ => Source::Register,
    };
    instruction.operands.iter().map(choose).collect()
}

fn check(rng: &mut Rng, instructions: impl IntoIterator<Item = Instruction>, choose_sources: ChooseSources) {
    let probe = |instruction: Instruction| {
        let sources = choose_sources(rng, &instruction);
        let rows = every_row(&instruction, &sources)
            .unwrap_or_else(|| (0..RANDOM_CASES).map(|_| random_row(rng, &instruction, &sources)).collect());
        let cases = rows.into_iter().map(|row| {
            let operands = share_registers(row, &sources);
            Case { expected: model::evaluate(&instruction, &operands), operands }
        });
        Probe { snippet: instruction.snippet("taken"), cases: thin_out_panics(rng, cases), sources }
    };
    probe::check(&instructions.into_iter().map(probe).collect::<Vec<_>>(), ENGINES);
}

/// Every combination of operands, if there are few enough.
fn every_row(instruction: &Instruction, sources: &[Source]) -> Option<Vec<Vec<Value>>> {
    let mut rows = vec![Vec::new()];
    for (&(ty, _), source) in instruction.operands.iter().zip(sources) {
        let values = match (source, ty) {
            (Source::Constant(value), _) => vec![value.clone()],
            (_, Type::Bool) => vec![Value::Bool(false), Value::Bool(true)],
            (_, Type::Int(int)) if int.width() <= EXHAUSTIVE_BITS => {
                (0..1 << int.width()).map(|bits: i32| Value::Int(Exact::new(bits).wrap(int))).collect()
            }
            _ => return None,
        };
        if rows.len() * values.len() > 1 << EXHAUSTIVE_BITS {
            return None;
        }
        let extend = |row: Vec<Value>| values.iter().map(move |value| [&row[..], std::slice::from_ref(value)].concat());
        rows = rows.into_iter().flat_map(extend).collect();
    }
    Some(rows)
}

/// Draws from the last operand to the first, each with a constant or the one drawn before as its neighbour.
fn random_row(rng: &mut Rng, instruction: &Instruction, sources: &[Source]) -> Vec<Value> {
    let constants: Vec<_> =
        sources.iter().map(|source| if let Source::Constant(value) = source { Some(value) } else { None }).collect();
    let mut row = Vec::new();
    for (&(ty, role), constant) in instruction.operands.iter().zip(&constants).rev() {
        let neighbour = row.first().or(constants.iter().find_map(|&constant| constant));
        let context = Context { role, result: instruction.results[0], neighbour };
        row.insert(0, constant.cloned().unwrap_or_else(|| random::operand(rng, ty, context)));
    }
    row
}

/// Operands in the same register have the same value.
fn share_registers(row: Vec<Value>, sources: &[Source]) -> Vec<Value> {
    let owner = |(index, source)| match source {
        &Source::Result(_) => sources.iter().position(|other| other == source).unwrap(),
        _ => index,
    };
    sources.iter().enumerate().map(|operand| row[owner(operand)].clone()).collect()
}

/// Each panic costs a compilation, so a probe keeps one case for each cause. Other seeds keep others.
fn thin_out_panics(rng: &mut Rng, cases: impl Iterator<Item = Case>) -> Vec<Case> {
    let (mut kept, mut panics): (Vec<_>, Vec<_>) = cases.partition(|case| case.expected.is_ok());
    let cause = |case: &Case| case.expected.as_ref().err()?.split(' ').next().map(str::to_owned);
    while !panics.is_empty() {
        let chosen = rng.pick(&panics);
        panics.retain(|case| cause(case) != cause(&chosen));
        kept.push(chosen);
    }
    kept
}
