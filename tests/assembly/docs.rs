//! Runs each `apasm` block in the manual, and compares what it prints with the `output` block after it.

#[path = "../common/manual.rs"]
mod manual;

use crate::{assemble, run};
use apvm::Options;

#[test]
fn the_examples_print_what_the_manual_shows() {
    for example in manual::examples(include_str!("../../docs/bytecode.md"), "apasm") {
        let (output, run) = run(&assemble(example.source), &Options::default());
        run.outcome.unwrap();
        assert_eq!(("output", output.as_str()), (example.kind, example.result));
    }
}
