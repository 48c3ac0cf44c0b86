//! Runs test vectors through the Rust API, the interpreter and the JIT.
//!
//! The vectors are the sample in `tests/vectors/sample`, or every `*.txt.gz` in the folder that `APVM_VECTORS` names.
//! To check another family, give it a module here and a row in [`FAMILIES`].

#[path = "vectors/apfixed.rs"]
mod apfixed;
#[path = "vectors/apfloat.rs"]
mod apfloat;
#[path = "vectors/apint.rs"]
mod apint;
#[path = "vectors/apsint.rs"]
mod apsint;
#[path = "vectors/bigfloat.rs"]
mod bigfloat;
#[path = "vectors/bigint.rs"]
mod bigint;
#[path = "vectors/bigrat.rs"]
mod bigrat;
mod common;
#[path = "vectors/file.rs"]
mod file;
#[path = "vectors/model.rs"]
mod model;
#[path = "vectors/token.rs"]
mod token;

use apvm::Engine;
use common::probe::{self, Case, Probe, Snippet, Source};
use common::{ENGINES, in_parallel};
use file::{Line, VectorFile};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// How to put a family's lines to apvm. Both functions give `None` for an operation that they do not know.
struct Family {
    name: &'static str,
    /// What the Rust API answers, spelled as in the file.
    answer: fn(&Line) -> Option<String>,
    /// The same question as bytecode, with what the one rule answers.
    translate: fn(&Line) -> Option<(Snippet, Case)>,
}

const FAMILIES: [Family; 7] = [
    Family { name: "apint", answer: apint::answer, translate: apint::translate },
    Family { name: "apsint", answer: apsint::answer, translate: apsint::translate },
    Family { name: "apfloat", answer: apfloat::answer, translate: apfloat::translate },
    Family { name: "apfixed", answer: apfixed::answer, translate: apfixed::translate },
    Family { name: "bigint", answer: bigint::answer, translate: bigint::translate },
    Family { name: "bigrat", answer: bigrat::answer, translate: bigrat::translate },
    Family { name: "bigfloat", answer: bigfloat::answer, translate: bigfloat::translate },
];

/// Enough to make starting a program cheap, and few enough to share the work among cores.
const PROBES_PER_PROGRAM: usize = 100;

#[test]
fn every_vector_passes_on_every_path() {
    let sample = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors/sample");
    common::report(&check_folder(&std::env::var_os("APVM_VECTORS").map_or_else(sample, PathBuf::from)));
}

/// Returns a line of report for each file.
fn check_folder(folder: &Path) -> String {
    let mut report = String::new();
    for file in VectorFile::read_all(folder) {
        let name = file.family();
        let family = FAMILIES.iter().find(|family| family.name == name);
        let family = family.unwrap_or_else(|| panic!("unknown family `{name}`"));
        report += &format!("{name:<9}{}\n", family.check(&file.lines()));
    }
    assert!(!report.is_empty(), "{} has no vectors", folder.display());
    report
}

impl Family {
    /// Returns how many lines each path checked.
    fn check(&self, lines: &[Line]) -> String {
        assert!(!lines.is_empty(), "a file of {} has no vectors", self.name);
        for line in lines {
            assert_eq!(line.ask(self.answer), line.results.join(" "), "wrong answer from the Rust API to `{line}`");
        }
        let modelled = lines.iter().filter(|line| model::check(line, line.ask(self.translate))).count();
        let [in_registers, with_constant] = [false, true].map(|with_constant| {
            let probes = self.probes(lines, with_constant);
            let counts = in_parallel(probes.chunks(PROBES_PER_PROGRAM), |probes| {
                probe::check(probes, ENGINES);
                probes.iter().map(|probe| probe.cases.len()).sum::<usize>()
            });
            counts.into_iter().sum::<usize>()
        });
        let on = |engine| match ENGINES.contains(&engine) {
            true => format!("{in_registers} (and {with_constant} with a constant)"),
            false => "NOT CHECKED: not in this build".into(),
        };
        let (interpreter, jit) = (on(Engine::Interpreter), on(Engine::Jit));
        format!("Rust API {}, interpreter {interpreter}, JIT {jit}, model {modelled}", lines.len())
    }

    /// Lines that need the same code share a probe.
    fn probes(&self, lines: &[Line], with_constant: bool) -> Vec<Probe> {
        let (mut probes, mut indices) = (Vec::new(), HashMap::new());
        for (number, line) in lines.iter().enumerate() {
            let (snippet, case) = line.ask(self.translate);
            let mut sources = vec![Source::Register; case.operands.len()];
            if with_constant {
                let chosen = number % sources.len();
                sources[chosen] = Source::Constant(case.operands[chosen].clone());
            }
            let index = *indices.entry((snippet.clone(), sources.clone())).or_insert_with(|| {
                probes.push(Probe { snippet, sources, cases: Vec::new() });
                probes.len() - 1
            });
            probes[index].cases.push(case);
        }
        probes
    }
}

/// The check must be able to fail.
mod bad_input {
    use super::*;
    use flate2::{Compression, write::GzEncoder};
    use std::io::Write;

    fn check_files(texts: &[&str]) -> String {
        let folder = tempfile::tempdir().unwrap();
        for (number, text) in texts.iter().enumerate() {
            let file = std::fs::File::create(folder.path().join(format!("{number}.txt.gz"))).unwrap();
            GzEncoder::new(file, Compression::fast()).write_all(text.as_bytes()).unwrap();
        }
        check_folder(folder.path())
    }

    #[test]
    #[should_panic = "wrong answer from the Rust API"]
    fn a_wrong_result_fails_the_rust_api() {
        check_files(&["# apint\nadd i8 0x1 0x1 = 0x3"]);
    }

    #[test]
    fn a_wrong_result_fails_each_engine() {
        let probes = FAMILIES[0].probes(&[Line::parse("add i8 0x1 0x1 = 0x3")], false);
        for &engine in ENGINES {
            let failure = std::panic::catch_unwind(|| probe::check(&probes, &[engine])).unwrap_err();
            assert!(failure.downcast_ref::<String>().unwrap().starts_with(&format!("wrong answer from {engine:?}")));
        }
    }

    #[test]
    #[should_panic = "unknown operation"]
    fn an_unknown_operation_fails() {
        check_files(&["# apint\nfrobnicate i8 0x1 0x1 = 0x2"]);
    }

    #[test]
    #[should_panic = "has no vectors"]
    fn an_empty_folder_fails() {
        check_files(&[]);
    }

    #[test]
    #[should_panic = "unknown family `posit`"]
    fn an_unknown_family_fails() {
        check_files(&["# apint\nadd i8 0x1 0x1 = 0x2", "# posit\nadd p8 0x1 0x1 = 0x2"]);
    }
}
