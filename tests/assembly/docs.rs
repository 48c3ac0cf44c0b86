//! Runs each `apasm` block in the manual, and compares what it prints with the `output` block after it.

use crate::{assemble, run};
use apvm::Options;

#[test]
fn the_examples_print_what_the_manual_shows() {
    for page in [include_str!("../../README.md"), include_str!("../../docs/bytecode.md")] {
        let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
        let examples: Vec<_> =
            blocks.iter().enumerate().filter_map(|(at, block)| Some((at, block.strip_prefix("apasm")?))).collect();
        assert!(!examples.is_empty());
        for (at, source) in examples {
            let (output, run) = run(&assemble(source), &Options::default());
            run.outcome.unwrap();
            assert_eq!(Some(output.as_str()), blocks[at + 1].strip_prefix("output\n"));
        }
    }
}
