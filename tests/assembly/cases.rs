//! Runs the small programs in `cases/`. A comment that starts with `#---` separates one from the next, and their comments say what
//! must happen:
//!
//! - `#> text` is the next line of output;
//! - `#! message` is a panic on this line;
//! - `#^ token: message` is an error that points at the last `token` on this line, or with no token, at any column.

use crate::{assemble, engines, run};
use apvm::{LoadError, Options, Program, Stop};

#[test]
fn every_case_does_what_its_comments_say() {
    let mut count = 0;
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/assembly/cases")).unwrap() {
        for case in std::fs::read_to_string(entry.unwrap().path()).unwrap().replace("#---", "\0#").split('\0') {
            match marked(case, "#^ ").next() {
                Some((line, code, expectation)) => check_error(case, line, code, expectation),
                None => check_runs(case),
            }
            count += 1;
        }
    }
    assert!(count > 0);
}

/// The number, code and comment of each line with this marker.
fn marked<'a>(case: &'a str, marker: &'a str) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
    (1..)
        .zip(case.lines())
        .filter_map(move |(number, line)| line.split_once(marker).map(|(code, text)| (number, code, text)))
}

fn check_error(case: &str, line: usize, code: &str, expectation: &str) {
    let Err(LoadError::Assembly(error)) = Program::assemble("test.apasm", case) else { panic!("accepted:\n{case}") };
    let (token, message) = expectation.split_once(": ").unwrap();
    assert_eq!((error.line, error.message.as_str()), (line, message), "{case}");
    if !token.is_empty() {
        assert_eq!(error.column, code[..code.rfind(token).unwrap()].chars().count() + 1, "{case}");
    }
    assert!(error.to_string().contains(&format!("test.apasm:{line}:{}", error.column)), "{error}");
}

fn check_runs(case: &str) {
    let expected_output: String = marked(case, "#> ").map(|(_, _, text)| format!("{text}\n")).collect();
    let expected_panic = marked(case, "#! ").next().map(|(line, _, message)| (line as u32, message.to_owned()));
    assert!(!expected_output.is_empty() || expected_panic.is_some(), "this case expects nothing:\n{case}");

    let original = assemble(case);
    let listing = original.disassemble().to_string();
    let reassembled = assemble(&listing);
    assert_eq!(reassembled.disassemble().to_string(), listing);
    let reloaded = Program::from_bytes("test.apbc", &original.to_bytes()).unwrap();

    let mut panics = Vec::new();
    for (program, collect_at_every_allocation) in [(&original, false), (&reassembled, true), (&reloaded, false)] {
        for options in engines() {
            let options = Options { collect_at_every_allocation, stack_bytes: 1 << 20, ..options };
            let (output, run) = run(program, &options);
            let panic = match run.outcome {
                Ok(()) => None,
                Err(Stop::Panic(panic)) => Some(panic),
                Err(other) => panic!("{other}\n{case}"),
            };
            let place = panic.as_ref().map(|panic| (panic.backtrace[0].line, panic.message.clone()));
            assert_eq!((&output, &place), (&expected_output, &expected_panic), "{options:?}\n{case}");
            assert_eq!(run.functions.iter().find_map(|function| function.compile_error.as_ref()), None, "{case}");
            panics.push(panic);
        }
    }
    assert!(panics.windows(2).all(|pair| pair[0] == pair[1]), "{panics:#?}");
}
