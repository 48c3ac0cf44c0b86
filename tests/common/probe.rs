//! Runs a few instructions on many operands, and compares what they give with what is expected.
//!
//! A probe becomes one function, which loops over its cases and loads their operands from globals, so that the JIT
//! can fold only what the probe makes a constant.

use super::value::{Type, Value};
use super::{Execution, assemble, execute_on};
use apvm::{Engine, Stop};
use std::fmt::Write;

pub const OPERAND_NAMES: [&str; 4] = ["a", "b", "c", "d"];
pub const RESULT_NAMES: [&str; 3] = ["x", "y", "z"];

/// Assembly that reads `$a` to `$d`, and writes `$x` to `$z`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Snippet {
    pub code: String,
    pub operands: Vec<Type>,
    pub results: Vec<Type>,
}

impl Snippet {
    /// One instruction, with its results and then its operands.
    pub fn instruction(mnemonic: &str, results: &[Type], operands: &[Type]) -> Self {
        let names = RESULT_NAMES[..results.len()].iter().chain(&OPERAND_NAMES[..operands.len()]);
        Self::new(names.fold(mnemonic.to_owned(), |code, name| format!("{code} ${name}")), results, operands)
    }

    /// Assembly of any length.
    pub fn new(code: impl Into<String>, results: &[Type], operands: &[Type]) -> Self {
        Self { code: code.into(), operands: operands.into(), results: results.into() }
    }

    /// The code, with these registers and literals in place.
    pub fn fill(&self, results: &[String], operands: &[String]) -> String {
        let names = RESULT_NAMES.iter().zip(results).chain(OPERAND_NAMES.iter().zip(operands));
        names.fold(self.code.clone(), |code, (name, text)| code.replace(&format!("${name}"), text))
    }
}

/// How an operand reaches the instruction.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// In a register of its own.
    Register,
    /// In the register that also takes the result with this index. Several operands may share one.
    Result(usize),
    /// As a literal. Every case has this value there.
    Constant(Value),
}

/// The results, or the message of a panic.
pub type Expected = Result<Vec<Value>, String>;

#[derive(Clone)]
pub struct Case {
    pub operands: Vec<Value>,
    pub expected: Expected,
}

pub struct Probe {
    pub snippet: Snippet,
    pub sources: Vec<Source>,
    pub cases: Vec<Case>,
}

impl Probe {
    /// The function, followed by its globals.
    pub fn assembly(&self, name: &str, cases: &[&Case]) -> String {
        let Snippet { operands: operand_types, results: result_types, .. } = &self.snippet;
        let (mut registers, mut loads, mut prints, mut globals) = <(String, String, String, String)>::default();
        let mut results = Vec::new();
        for (result, ty) in RESULT_NAMES.into_iter().zip(result_types) {
            writeln!(registers, "var {result} {ty}").unwrap();
            writeln!(prints, "{}", ty.print(result, &format!("{result}_bits"))).unwrap();
            results.push(result.to_owned());
        }
        let mut operands = Vec::new();
        for (index, (ty, source)) in operand_types.iter().zip(&self.sources).enumerate() {
            let register = match source {
                Source::Constant(value) => {
                    operands.push(format!("{value}:{ty}"));
                    continue;
                }
                Source::Result(result) => RESULT_NAMES[*result],
                Source::Register => {
                    writeln!(registers, "var {} {ty}", OPERAND_NAMES[index]).unwrap();
                    OPERAND_NAMES[index]
                }
            };
            let values: Vec<_> = cases.iter().map(|case| case.operands[index].to_string()).collect();
            writeln!(globals, "var {name}_{index} [{}]{ty} = {{{}}}", cases.len(), values.join(", ")).unwrap();
            writeln!(loads, "load {register} {name}_{index}[row]").unwrap();
            operands.push(register.to_owned());
        }
        let (code, count) = (self.snippet.fill(&results, &operands), cases.len());
        format!(
            "{name} {{\nvar row i64\n{registers}next:\n{loads}{code}\n{prints}\
             add row row 1\nblt row {count} next\n}}\n{globals}"
        )
    }

    fn fail(&self, case: &Case, engine: Engine, found: &str) -> ! {
        let expected = match &case.expected {
            Ok(results) => format!("{:?}", results.iter().map(Value::printed).collect::<Vec<_>>()),
            Err(message) => format!("panic: runtime error: {message}"),
        };
        let program = self.assembly("main", &[case]);
        panic!("wrong answer from {engine:?}\n{program}expected {expected}\n   found {found}");
    }
}

/// A probe, and those of its cases that one program runs.
type Selection<'a> = (&'a Probe, Vec<&'a Case>);

/// Checks every case on each of the engines. A case that panics costs a run of its own.
pub fn check(probes: &[Probe], engines: &[Engine]) {
    let mut returning = Vec::new();
    for probe in probes {
        let (returns, panics): (Vec<_>, _) = probe.cases.iter().partition(|case| case.expected.is_ok());
        returning.extend((!returns.is_empty()).then_some((probe, returns)));
        panics.into_iter().for_each(|case| check_program(&[(probe, vec![case])], engines));
    }
    check_program(&returning, engines);
}

fn check_program(selections: &[Selection], engines: &[Engine]) {
    let (mut functions, mut calls) = (String::new(), String::new());
    for (number, (probe, cases)) in selections.iter().enumerate() {
        functions += &probe.assembly(&format!("probe{number}"), cases);
        writeln!(calls, "call probe{number}()").unwrap();
    }
    let program = assemble(&format!("{functions}main {{\n{calls}}}"));
    for &engine in engines {
        let execution = execute_on(&program, engine);
        compare(selections, engine, &execution);
    }
}

fn compare(selections: &[Selection], engine: Engine, execution: &Execution) {
    let mut lines = execution.output.lines();
    for (probe, cases) in selections {
        for case in cases {
            let found: Vec<_> = lines.by_ref().take(probe.snippet.results.len()).collect();
            match (&case.expected, &execution.outcome) {
                (Ok(results), _) if results.iter().map(Value::printed).eq(found.iter().copied()) => {}
                (Err(message), Err(Stop::Panic(panic)))
                    if found.is_empty() && panic.message.strip_prefix("runtime error: ") == Some(message) =>
                {
                    return;
                }
                (_, Err(stop)) if found.is_empty() => probe.fail(case, engine, &stop.to_string()),
                _ => probe.fail(case, engine, &format!("{found:?}")),
            }
        }
    }
    assert_eq!(lines.next(), None, "{engine:?} printed too much");
    assert!(execution.outcome.is_ok(), "{engine:?} ended with {:?}", execution.outcome);
}
