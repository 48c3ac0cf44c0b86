//! Compiles each `ap` block in the manual. The block after it is its whole `output`, or a part of its `error` or
//! `warning`.

use crate::common::manual::{Example, examples};
use crate::common::{ENGINES, execute};
use apvm::{Compiler, LoadError, Options};

#[test]
fn the_readme_is_true() {
    examples(include_str!("../../README.md"), "ap").iter().for_each(check);
}

#[test]
fn the_tour_is_true() {
    examples(include_str!("../../docs/tour.md"), "ap").iter().for_each(check);
}

#[test]
fn the_reference_is_true() {
    examples(include_str!("../../docs/language.md"), "ap").iter().for_each(check);
}

fn check(&Example { source, kind, result }: &Example) {
    // It is the command that puts `error: ` or `warning: ` first.
    let message = result.trim_end().trim_start_matches(&format!("{kind}: "));
    let reports = |text: String| assert!(text.contains(message), "{source}\nreports\n{text}");
    match (kind, Compiler::default().compile("example.ap", source)) {
        ("output", Ok(compilation)) => {
            for &engine in ENGINES {
                let execution = execute(&compilation.program, &Options { engine, ..Options::default() });
                assert!(execution.outcome.is_ok(), "{source}\n{engine:?}: {:?}", execution.outcome);
                assert_eq!(execution.output, result, "{source}\n{engine:?}");
            }
        }
        ("warning", Ok(compilation)) => reports(compilation.warnings.iter().map(|it| format!("{it}\n\n")).collect()),
        ("error", Err(LoadError::Compile(errors))) => reports(errors.to_string()),
        (_, Ok(_)) => panic!("{source}\ncompiles, but the manual shows `{kind}`"),
        (_, Err(error)) => panic!("{source}\n{error}"),
    }
}
