//! Seeded samples of every type and mode: wide formats, fixed point, big numbers, and all of them mixed.

use crate::common::probe::{self, Case, Probe, Source};
use crate::common::rule::number::Number;
use crate::common::rule::rounding::Rounder;
use crate::common::rule::{self, Operand};
use crate::common::seeds::for_each_seed;
use crate::common::value::{Type, Value};
use crate::common::{ENGINES, report};
use crate::operands;
use crate::operation::{COMPARISONS, MIXING, Operation, WITHIN_ONE_TYPE};
use crate::types::{Kind, SPECIALS, pick, with_rounding};
use apvm::num::{ApInt, Flags, FloatFormat, FloatType, IntType, NumberType, Rounding};
use fastrand::Rng;

const CASES_PER_PROBE: usize = 24;
/// Each costs a run of its own.
const PANICS_PER_PROBE: usize = 1;

#[test]
fn operations_within_a_float_type() {
    check_samples("one float type", |rng| (0..16).map(|_| in_one_type(rng, Kind::Float)).collect());
}

#[test]
fn operations_within_a_fixed_point_type() {
    check_samples("one fixed-point type", |rng| (0..16).map(|_| in_one_type(rng, Kind::Fixed)).collect());
}

#[test]
fn operations_on_mixed_types() {
    check_samples("mixed types", |rng| (0..16).map(|_| mixed(rng)).collect());
}

#[test]
fn conversions_between_every_pair_of_kinds() {
    check_samples("conversions", |rng| {
        // Those that compile to inline code get more turns.
        let sized = [Kind::Int, Kind::Fixed, Kind::Float];
        let pairs = |kinds: &[Kind]| kinds.iter().flat_map(|&from| kinds.iter().map(move |&to| (from, to))).collect();
        let pairs: [Vec<_>; 2] = [pairs(&Kind::ALL), pairs(&sized)];
        let conversion = |(from, to): (Kind, Kind)| Operation {
            mnemonic: "convert",
            result: to.random_type(rng),
            operands: vec![from.random_type(rng)],
        };
        pairs.concat().into_iter().map(conversion).collect()
    });
}

/// The shortest code for a narrow float is for the default modes, which chance seldom gives.
#[test]
fn arithmetic_on_narrow_floats() {
    check_samples("narrow floats", |rng| {
        let lead = |rng: &mut Rng| {
            let custom = FloatFormat::new(rng.u32(3..=8), rng.u32(1..=26), pick(rng, &SPECIALS)).unwrap();
            float(pick(rng, &[FloatFormat::F16, FloatFormat::F16, FloatFormat::BF16, custom, custom]))
        };
        (0..32).map(|_| around(lead(rng), &["f8e4m3fn", "f16", "f32", "i8"], rng)).collect()
    });
}

#[test]
fn operations_on_f128() {
    let others = ["f64", "f64", "f32", "f16", "bf16[Up]", "i64", "u64", "i32[Sat, Down]", "fixed[40, 20]"];
    check_samples("f128", |rng| (0..24).map(|_| around(float(FloatFormat::F128), &others, rng)).collect());
}

#[test]
fn operations_on_f64_in_other_modes() {
    check_samples("f64", |rng| {
        let lead = |rng: &mut Rng| with_rounding(float(FloatFormat::F64), pick(rng, &Rounding::ALL));
        (0..24).map(|_| around(lead(rng), &["f64", "f64[Up]", "f32", "i32", "i64"], rng)).collect()
    });
}

/// An `f64` rounds such a sum at a tie, or drops the lesser term beside a power of two.
#[test]
fn sums_of_terms_that_are_far_apart() {
    let sample = |mnemonic| {
        let ty = float(FloatFormat::BF16);
        Sample::new(Operation { mnemonic, result: ty, operands: vec![ty; 2] }, false)
    };
    let probes = [("add", "a"), ("add", "b"), ("sub", "a"), ("sub", "b")].map(|(mnemonic, late)| {
        let sample = sample(mnemonic);
        let operand = |bits: u64| sample.result.operand(Value::Bits(ApInt::from_limbs(16, &[bits]).unwrap()));
        let lesser = (44..=55).flat_map(|gap| [0, 1, 0x40, 0x7f].map(|fraction| (127 - gap) << 7 | fraction));
        let pairs = lesser.flat_map(|lesser| [0x3f80, 0x3f81, 0x3fff].map(|greater| [greater, lesser]));
        let cases = pairs.flat_map(|[a, b]| [[a, b], [b, a]]).map(|pair| sample.case(&pair.map(operand), 0));
        let mut snippet = sample.operation.snippet();
        snippet.code.insert_str(0, &delay(late));
        Probe { snippet, sources: vec![Source::Register; 2], cases: cases.collect() }
    });
    probe::check(&probes, ENGINES);
}

/// Makes an operand seem to wait for the last iteration's result, for which the JIT has other code.
fn delay(operand: &str) -> String {
    format!("var always bool\nge always row 0\nselect ${operand} always ${operand} $x\n")
}

fn float(format: FloatFormat) -> NumberType {
    NumberType::Float(FloatType::new(format))
}

/// Mostly work within the type `lead`, which sometimes has another rounding.
fn around(lead: NumberType, others: &[&str], rng: &mut Rng) -> Operation {
    let lead = if rng.u8(..4) == 0 { with_rounding(lead, pick(rng, &Rounding::ALL)) } else { lead };
    let other = pick(rng, others).parse().unwrap();
    let (mnemonic, count) = match rng.u8(..8) {
        0 => return Operation { mnemonic: "convert", result: lead, operands: vec![other] },
        1 => return Operation { mnemonic: "convert", result: other, operands: vec![lead] },
        2 => {
            let (mnemonic, count) = pick(rng, &WITHIN_ONE_TYPE);
            return Operation { mnemonic, result: lead, operands: vec![lead; count] };
        }
        _ => mixing_instruction(rng),
    };
    Operation { mnemonic, result: lead, operands: (0..count).map(|_| pick(rng, &[lead, lead, lead, other])).collect() }
}

/// The four basic operations and `fma` come up most.
fn mixing_instruction(rng: &mut Rng) -> (&'static str, usize) {
    match rng.u8(..8) {
        0..4 => pick(rng, &[("add", 2), ("sub", 2), ("mul", 2), ("div", 2), ("fma", 3)]),
        4 => (pick(rng, &COMPARISONS), 2),
        _ => pick(rng, &MIXING),
    }
}

fn in_one_type(rng: &mut Rng, kind: Kind) -> Operation {
    let result = kind.random_type(rng);
    let (mnemonic, count) = match rng.u8(..10) {
        0 => {
            let mnemonic = if kind == Kind::Fixed { pick(rng, &["scalb", "shl", "shr"]) } else { "scalb" };
            return Operation { mnemonic, result, operands: vec![result, NumberType::Int(IntType::I64)] };
        }
        1 => pick(rng, &WITHIN_ONE_TYPE),
        _ => mixing_instruction(rng),
    };
    Operation { mnemonic, result, operands: vec![result; count] }
}

fn mixed(rng: &mut Rng) -> Operation {
    let (mnemonic, count) = mixing_instruction(rng);
    // As often as not the types are of one kind, as in a widening multiply.
    let shared = rng.bool().then(|| Kind::random(rng));
    let mut random_type = || shared.unwrap_or_else(|| Kind::random(rng)).random_type(rng);
    Operation { mnemonic, result: random_type(), operands: (0..count).map(|_| random_type()).collect() }
}

/// A `rat` cannot hold the model's roots, and arithmetic within `ppcf128` is a sequence of rounded steps.
fn is_modelled(operation: &Operation) -> bool {
    let is_double_double = |ty| matches!(ty, &NumberType::Float(float) if float.format() == FloatFormat::PPCF128);
    match operation.mnemonic {
        "sqrt" => operation.result != NumberType::Rat,
        "add" | "sub" | "mul" | "div" => !operation.operands.iter().chain([&operation.result]).all(is_double_double),
        _ => true,
    }
}

fn check_samples(what: &str, operations: impl Fn(&mut Rng) -> Vec<Operation> + Sync) {
    let counts = for_each_seed(12, |seed, rng| {
        // A module that reads the flags compiles to other code than one that does not.
        let reads_flags = seed % 3 == 0;
        let operations = operations(rng).into_iter().filter(is_modelled);
        let probes: Vec<_> = operations.map(|operation| Sample::new(operation, reads_flags).probe(rng)).collect();
        probe::check(&probes, ENGINES);
        probes.iter().map(|probe| probe.cases.len()).sum::<usize>()
    });
    report(&format!("{what}: {} cases on each of {ENGINES:?}", counts.iter().sum::<usize>()));
}

struct Sample {
    operation: Operation,
    result: Number,
    reads_flags: bool,
}

impl Sample {
    fn new(operation: Operation, reads_flags: bool) -> Self {
        Self { result: Number::new(operation.result), operation, reads_flags }
    }

    fn is_stochastic(&self) -> bool {
        self.result.rounding() == Rounding::Stochastic
    }

    fn probe(&self, rng: &mut Rng) -> Probe {
        let Operation { mnemonic, result, ref operands } = self.operation;
        let types: Vec<_> = operands.iter().map(|&ty| Number::new(ty)).collect();
        let (mut given, mut sources) = (vec![None; types.len()], vec![Source::Register; types.len()]);
        let chosen = rng.u32(..types.len() as u32) as usize;
        match rng.u8(..4) {
            0 if types.len() > 1 => {
                let constant = operands::choose(rng, mnemonic, &self.result, &types, &given).swap_remove(chosen);
                sources[chosen] = Source::Constant(constant.value.clone());
                given[chosen] = Some(constant);
            }
            1 if operands[chosen] == result && !self.operation.is_comparison() => sources[chosen] = Source::Result(0),
            _ => {}
        }
        let (returning, mut panicking): (Vec<_>, Vec<_>) = (0..CASES_PER_PROBE)
            .map(|_| self.case(&operands::choose(rng, mnemonic, &self.result, &types, &given), rng.u64(..)))
            .partition(|case| case.expected.is_ok());
        panicking.truncate(PANICS_PER_PROBE);

        let mut snippet = self.operation.snippet();
        let has_result_type = operands[chosen] == result && !self.operation.is_comparison();
        if sources[chosen] == Source::Register && has_result_type && rng.bool() {
            snippet.code.insert_str(0, &delay(probe::OPERAND_NAMES[chosen]));
        }
        if self.reads_flags {
            snippet.code = format!("clearflags\n{}\nflags $y", snippet.code);
            snippet.results.push(Type::I64);
        }
        if self.is_stochastic() {
            // Rounding a half shows the top bit of the next draw, and so whether the instruction took one.
            let (seed, coin) = (probe::OPERAND_NAMES[types.len()], probe::RESULT_NAMES[snippet.results.len()]);
            snippet.code = format!("seed ${seed}\n{}\nconvert ${coin} 0.5", snippet.code);
            snippet.operands.push(Type::Int(IntType::U64));
            snippet.results.push(Type::Int(IntType::I64.with_rounding(Rounding::Stochastic)));
            sources.push(Source::Register);
        }
        // What is looked up in a table is found there only the second time.
        Probe { snippet, sources, cases: [returning.clone(), returning, panicking].concat() }
    }

    fn case(&self, operands: &[Operand], seed: u64) -> Case {
        let (mnemonic, mut stream) = (self.operation.mnemonic, SplitMix64(seed));
        let draw = (self.is_stochastic() && self.operation.may_draw()).then(|| stream.draw());
        let rounder = Rounder { mode: self.result.rounding(), draw };
        let outcome = match self.operation.is_comparison() {
            true => Ok((rule::compare(mnemonic, &operands[0].real, &operands[1].real), Flags::NONE)),
            false => rule::bracket(mnemonic, &self.result, &Vec::from_iter(operands), rounder).pick(rounder).clone(),
        };
        let expected = outcome.map_err(|error| self.operation.panic_message(&error)).map(|(value, flags)| {
            let flags = self.reads_flags.then_some(flags.bits().into());
            let coin = self.is_stochastic().then(|| i64::from(stream.draw() < 1 << 63));
            [value].into_iter().chain(flags.into_iter().chain(coin).map(|word| Value::Int(word.into()))).collect()
        });
        let seed = self.is_stochastic().then(|| Value::Int(seed.into()));
        Case { operands: operands.iter().map(|operand| operand.value.clone()).chain(seed).collect(), expected }
    }
}

/// Steele, Lea and Flood, "Fast splittable pseudorandom number generators", 2014.
struct SplitMix64(u64);

impl SplitMix64 {
    fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
