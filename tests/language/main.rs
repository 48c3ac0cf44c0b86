//! Runs the small programs in the folders here. Their comments say what must happen:
//!
//! - `// want: text` is the next line of output, apart from blanks at its end;
//! - `// panic: text` ends the run, with a message that contains the text;
//! - `// error: text` and `// warning: text` are reported on this line, and nothing else is;
//! - `// define: NAME=VALUE` is given to the compiler as `-D` would be.
//!
//! `APVM_ONLY=text` takes only the programs with that text in their path.

#[path = "../common/mod.rs"]
mod common;
mod docs;
mod limits;
mod shapes;

use apvm::{Capture, Compiler, Console, Diagnostic, Engine, LoadError, Options, Program, Stop};
use std::path::{Path, PathBuf};
use std::{env, fs, panic};

const MARKERS: [&str; 5] = ["// want:", "// panic:", "// error:", "// warning:", "// define:"];

#[test]
fn every_program_does_what_its_comments_say() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language");
    let filter = env::var("APVM_ONLY").unwrap_or_default();
    let cases = programs_under(&root).into_iter().map(|path| Case::read(&root, &path));
    let outcomes = common::in_parallel(cases.filter(|case| case.name.contains(&filter)), |case| {
        let outcome = panic::catch_unwind(|| case.check()).unwrap_or_else(|_| Err("apvm crashed".to_owned()));
        outcome.map_err(|failure| format!("{}: {failure}", case.name))
    });
    let count = outcomes.len();
    let mut failures: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
    failures.sort();
    assert!(count > 0, "there are no programs");
    assert!(failures.is_empty(), "{}\n\n{} of {count} programs failed", failures.join("\n\n"), failures.len());
}

fn programs_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| programs_under(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&extension| extension == "ap").map(|_| path.into()).into_iter().collect(),
    }
}

struct Case {
    name: String,
    source: String,
}

impl Case {
    fn read(root: &Path, path: &Path) -> Self {
        Self { name: path.strip_prefix(root).unwrap().display().to_string(), source: fs::read_to_string(path).unwrap() }
    }

    /// The line number and text of each comment with this marker. A line may have several.
    fn marked(&self, marker: &str) -> Vec<(usize, &str)> {
        let mut comments = Vec::new();
        for (number, line) in (1..).zip(self.source.lines()) {
            for rest in line.split(marker).skip(1) {
                let end = MARKERS.iter().filter_map(|next| rest.find(next)).min().unwrap_or(rest.len());
                let text = rest[..end].trim_end();
                comments.push((number, text.strip_prefix(' ').unwrap_or(text)));
            }
        }
        comments
    }

    fn check(&self) -> Result<(), String> {
        if MARKERS[..4].iter().all(|marker| self.marked(marker).is_empty()) {
            return Err("it expects nothing".to_owned());
        }
        let Some(program) = self.compile(true)? else { return Ok(()) };
        let unoptimised = self.compile(false)?.ok_or("it is refused only when unoptimised")?;
        let listing = program.disassemble().to_string();
        let reassembled = Program::assemble("listing.apasm", &listing).map_err(|error| error.to_string())?;
        if reassembled.disassemble().to_string() != listing {
            return Err("its listing changes when it is assembled".to_owned());
        }
        let reloaded = Program::from_bytes("saved.apbc", &program.to_bytes()).map_err(|error| error.to_string())?;

        let runs = [
            ("optimised", &program, Engine::Interpreter, false),
            ("optimised", &program, Engine::Jit, false),
            ("optimised", &program, Engine::Auto, false),
            ("unoptimised", &unoptimised, Engine::Interpreter, false),
            ("unoptimised", &unoptimised, Engine::Auto, true),
            ("reassembled", &reassembled, Engine::Interpreter, true),
            ("reloaded", &reloaded, Engine::Jit, true),
        ];
        for (form, program, engine, collect_at_every_allocation) in runs {
            let eager = Options { hot_calls: 2, hot_back_edges: 2, stack_bytes: 4 << 20, ..Options::default() };
            let collecting = if collect_at_every_allocation { ", collecting at every allocation" } else { "" };
            self.run(program, &Options { engine, collect_at_every_allocation, ..eager })
                .map_err(|failure| format!("{form}, {engine:?}{collecting}: {failure}"))?;
        }
        Ok(())
    }

    /// None if it is refused, as it should be.
    fn compile(&self, optimise: bool) -> Result<Option<Program>, String> {
        let mut compiler = Compiler::default().optimise(optimise);
        for (_, definition) in self.marked("// define:") {
            let (name, value) = definition.split_once('=').ok_or("a definition is NAME=VALUE")?;
            compiler = compiler.define(name, value);
        }
        match compiler.compile(&self.name, &self.source) {
            Ok(compilation) => {
                self.compare_diagnostics("// error:", &[])?;
                self.compare_diagnostics("// warning:", &compilation.warnings)?;
                Ok(Some(compilation.program))
            }
            Err(LoadError::Compile(errors)) => self.compare_diagnostics("// error:", &errors.0).map(|()| None),
            Err(other) => Err(other.to_string()),
        }
    }

    fn compare_diagnostics(&self, marker: &str, reported: &[Diagnostic]) -> Result<(), String> {
        let mut expected = self.marked(marker);
        let mut complaints = Vec::new();
        for diagnostic in reported {
            let matches = |&(line, text): &(usize, &str)| line == diagnostic.line && diagnostic.message.contains(text);
            match expected.iter().position(matches) {
                Some(index) => _ = expected.remove(index),
                None => complaints.push(format!("unexpected {diagnostic}")),
            }
        }
        complaints.extend(expected.iter().map(|(line, text)| format!("line {line} lacks {marker} {text}")));
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
    }

    fn run(&self, program: &Program, options: &Options) -> Result<(), String> {
        let output = Capture::default();
        let run = program.run(options, Console::new(output.clone(), std::io::sink())).map_err(|e| e.to_string())?;
        // The interpreter would answer in place of a JIT that gave up.
        if let Some(error) = run.functions.iter().find_map(|function| function.compile_error.as_ref()) {
            return Err(format!("the JIT failed: {error}"));
        }
        match (run.outcome, self.marked("// panic:").first()) {
            (Ok(()), None) => {}
            (Ok(()), Some((line, _))) => return Err(format!("line {line} did not panic")),
            (Err(Stop::Panic(panic)), Some((_, text))) if panic.message.contains(text) => {}
            (Err(stop), _) => return Err(stop.to_string()),
        }
        self.compare_output(&String::from_utf8_lossy(&output.take()))
    }

    fn compare_output(&self, output: &str) -> Result<(), String> {
        let mut printed = output.lines().map(str::trim_end);
        let mut complaints = Vec::new();
        for (line, wanted) in self.marked("// want:") {
            match printed.next() {
                Some(found) if found == wanted => {}
                found => {
                    complaints.push(format!("\nline {line} wants {wanted}\n  and got {}", found.unwrap_or("nothing")))
                }
            }
        }
        complaints.extend(printed.next().map(|extra| format!("\nit goes on to print {extra}")));
        if complaints.is_empty() { Ok(()) } else { Err(complaints.concat()) }
    }
}
