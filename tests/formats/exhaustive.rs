//! Every operand of every small type, through every operation, in every deterministic rounding mode.
//!
//! Operands and results are a byte each, so a program reads its operands from strings and prints one string per mode.

use crate::common::probe::{self, Case, OPERAND_NAMES, Probe, Snippet, Source};
use crate::common::rule::number::Number;
use crate::common::rule::{self, Operand};
use crate::common::seeds::for_each_seed;
use crate::common::value::{Type, Value};
use crate::common::{ENGINES, assemble, execute_on, in_parallel, report};
use crate::operation::{COMPARISONS, MIXING, Operation, WITHIN_ONE_TYPE};
use crate::types::{self, pick, with_rounding};
use apvm::num::{ApInt, NumberType, Rounding};
use fastrand::Rng;
use std::fmt::Write;

/// An index into every value of the operands' type, for each operand that there may be.
type Row = [u8; 3];

#[test]
fn small_types_agree_with_the_model() {
    let operations = operations();
    let counts = if std::env::var_os("APVM_EXHAUSTIVE").is_some_and(|setting| setting == "1") {
        in_parallel(operations.iter(), |operation| check(operation, |rows| rows))
    } else {
        for_each_seed(60, |_, rng| {
            let operation = pick(rng, &operations);
            check(&operation, |rows| (0..rows.len().min(500)).map(|_| pick(rng, &rows)).collect())
        })
    };
    let (done, all, results) = (counts.len(), operations.len(), counts.iter().sum::<usize>());
    report(&format!("small types: {done} of {all} operations, {results} results on each of {ENGINES:?}"));
}

fn operations() -> Vec<Operation> {
    let (types, mut operations) = (types::small(), Vec::new());
    let comparisons = COMPARISONS.map(|mnemonic| (mnemonic, 2));
    for &ty in &types {
        for (mnemonic, count) in MIXING.into_iter().chain(WITHIN_ONE_TYPE).chain(comparisons) {
            let results = types.iter().filter(|&&result| (result == ty) != (mnemonic == "convert"));
            operations.extend(results.map(|&result| Operation { mnemonic, result, operands: vec![ty; count] }));
        }
    }
    operations
}

/// The width of a small type, and how many of those bits its values use.
fn widths(ty: Type) -> (u32, u32) {
    match ty {
        Type::Number(NumberType::Fixed(fixed)) => (fixed.width(), fixed.raw().width()),
        Type::Number(NumberType::Float(float)) => (float.format().width(), float.format().width()),
        _ => panic!("{ty} is no small type"),
    }
}

fn every_value(ty: NumberType) -> Vec<Operand> {
    let (number, (width, used)) = (Number::new(ty), widths(ty.into()));
    (0..1 << used).map(|bits| number.operand(Value::Bits(ApInt::from_limbs(width, &[bits]).unwrap()))).collect()
}

fn every_row(operation: &Operation, values: &[Operand]) -> Vec<Row> {
    let last = (values.len() - 1) as u8;
    let pairs = (0..=last).flat_map(|a| (0..=last).map(move |b| (a, b)));
    let (number, mut rng) = (Number::new(operation.result), Rng::with_seed(0));
    match operation.operands.len() {
        1 => (0..=last).map(|a| [a, 0, 0]).collect(),
        2 => pairs.map(|(a, b)| [a, b, 0]).collect(),
        _ => pairs
            .flat_map(|(a, b)| {
                // The addend that cancels most of the product shows whether the rest of it was kept.
                let product = values[usize::from(a)].real.product(&values[usize::from(b)].real).real;
                let cancelling = number.fit(&product.with_sign(!product.negative), Rounding::NearestEven.into());
                let cancelling = cancelling.map_or(0, |(value, _)| byte(&value));
                [cancelling, rng.u8(..=last), rng.u8(..=last)].map(|addend| [a, b, addend])
            })
            .collect(),
    }
}

fn byte(value: &Value) -> u8 {
    match value {
        Value::Bits(bits) => bits.limbs()[0] as u8,
        Value::Bool(truth) => (*truth).into(),
        order => order.int().to_i64().unwrap() as u8,
    }
}

/// The operation in one mode, and what it should give.
struct Variant {
    operation: Operation,
    mode: Rounding,
    expected: Vec<u8>,
    /// A panic ends a program, so the rows in which any mode panics run by themselves.
    apart: Vec<Case>,
}

impl Variant {
    fn new(operation: &Operation, mode: Rounding) -> Self {
        let operands = operation.operands.iter().map(|&ty| with_rounding(ty, mode)).collect();
        let operation = Operation { result: with_rounding(operation.result, mode), operands, ..*operation };
        Self { operation, mode, expected: Vec::new(), apart: Vec::new() }
    }
}

/// Checks the rows that `select` keeps, and counts the results.
fn check(operation: &Operation, select: impl FnOnce(Vec<Row>) -> Vec<Row>) -> usize {
    let (result, values) = (Number::new(operation.result), every_value(operation.operands[0]));
    let operands_of = |row: &Row| -> Vec<_> {
        row[..operation.operands.len()].iter().map(|&index| &values[usize::from(index)]).collect()
    };
    let mut variants = Rounding::DETERMINISTIC.map(|mode| Variant::new(operation, mode));
    let mut rows = select(every_row(operation, &values));
    let count = rows.len() * variants.len();
    rows.retain(|row| expect(&mut variants, &result, &operands_of(row)));

    for variant in &mut variants {
        let (snippet, cases) = (variant.operation.snippet(), std::mem::take(&mut variant.apart));
        if !cases.is_empty() {
            probe::check(&[Probe { sources: vec![Source::Register; snippet.operands.len()], snippet, cases }], ENGINES);
        }
    }
    let program = assemble(&assembly(&variants, &rows));
    for &engine in ENGINES {
        let execution = execute_on(&program, engine);
        assert!(execution.outcome.is_ok(), "{engine:?} ended with {:?}", execution.outcome);
        let mut results = execution.output.chars().map(|result| result as u8);
        for Variant { operation: Operation { mnemonic, result, operands }, expected, .. } in &variants {
            for (row, &expected) in rows.iter().zip(expected) {
                assert_eq!(
                    results.next(),
                    Some(expected),
                    "wrong answer from {engine:?} to `{mnemonic}` into {result} of {} {:#04x?}",
                    operands[0],
                    &row[..operands.len()]
                );
            }
        }
        assert_eq!(results.next(), None, "{engine:?} printed too much");
    }
    count
}

/// Tells each variant what to expect of one row. Returns whether that can run with the other rows.
fn expect(variants: &mut [Variant], result: &Number, operands: &[&Operand]) -> bool {
    let mnemonic = variants[0].operation.mnemonic;
    if variants[0].operation.is_comparison() {
        let answer = byte(&rule::compare(mnemonic, &operands[0].real, &operands[1].real));
        variants.iter_mut().for_each(|variant| variant.expected.push(answer));
        return true;
    }
    let bracket = rule::bracket(mnemonic, result, operands, Rounding::TowardZero.into());
    let outcomes = Rounding::DETERMINISTIC.map(|mode| bracket.pick(mode.into()));
    let together = outcomes.iter().all(|outcome| outcome.is_ok());
    for (variant, outcome) in variants.iter_mut().zip(outcomes) {
        let expected = match outcome {
            Ok((value, _)) if together => {
                variant.expected.push(byte(value));
                continue;
            }
            Ok((value, _)) => Ok(vec![value.clone()]),
            Err(error) => Err(variant.operation.panic_message(error)),
        };
        variant.apart.push(Case { operands: operands.iter().map(|operand| operand.value.clone()).collect(), expected });
    }
    together
}

fn assembly(variants: &[Variant], rows: &[Row]) -> String {
    let (mut functions, mut calls, mut data) = <(String, String, String)>::default();
    for Variant { operation, mode, .. } in variants {
        functions += &function(mode.name(), &operation.snippet());
        writeln!(calls, "call {}()", mode.name()).unwrap();
    }
    for column in 0..variants[0].operation.operands.len() {
        write!(data, "s{column} = \"").unwrap();
        rows.iter().for_each(|row| write!(data, "\\x{:02x}", row[column]).unwrap());
        data += "\"\n";
    }
    format!("const ROWS = {}\n{functions}main {{\n{calls}}}\n{data}", rows.len())
}

/// Applies the snippet to each row, and prints the results as bytes.
fn function(name: &str, snippet: &Snippet) -> String {
    let (mut registers, mut loads) = <(String, String)>::default();
    for (column, (operand, &ty)) in OPERAND_NAMES.into_iter().zip(&snippet.operands).enumerate() {
        let (bits, source) = (format!("{operand}_bits"), format!("{operand}_column"));
        writeln!(registers, "var {operand} {ty}\nvar {bits} u{}\nvar {source} string = s{column}", widths(ty).0)
            .unwrap();
        writeln!(loads, "load byte {source}[row]\nconvert {bits} byte\nbitcast {operand} {bits}").unwrap();
    }
    let result = snippet.results[0];
    let to_byte = match result {
        Type::Number(_) => format!("var x_bits u{}\nbitcast x_bits x\nconvert byte x_bits", widths(result).0),
        _ => "convert byte x".into(),
    };
    let code = snippet.fill(&["x".into()], &OPERAND_NAMES.map(String::from));
    format!(
        "{name} {{\nvar row i64\nvar byte u8\nvar x {result}\nvar results []u8\nvar printed string\n{registers}\
         make results ROWS\nnext:\nbge row ROWS done\n{loads}{code}\n{to_byte}\nstore results[row] byte\n\
         add row row 1\njmp next\ndone:\nconvert printed results\nprint printed\n}}\n"
    )
}
