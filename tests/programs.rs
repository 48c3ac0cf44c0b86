//! Runs every example in `programs/`, and compares what it prints with what its comments say: those after
//! `// Output:` in the language, and the `# test output:` lines in assembly, which runs at its `# test size:`.

use apvm::{Capture, Compiler, Console, Engine, Options, Program, Run, Stop, Tier};
use std::fs;
use std::path::Path;

#[test]
fn every_engine_prints_the_expected_output() {
    for example in examples() {
        for engine in [Engine::Interpreter, Engine::Jit, Engine::Auto] {
            let run = example.check(&example.program, engine);
            for function in &run.functions {
                assert_eq!(function.compile_error, None, "{}: {}, {engine:?}", example.name, function.name);
            }
            // Under `Auto`, a benchmark must turn hot by itself, even at its small size. The others need not.
            if engine == Engine::Auto && example.size.is_none() {
                continue;
            }
            let compiled = run.functions.iter().any(|function| function.tier != Tier::Interpreted);
            assert_eq!(compiled, cfg!(jit) && engine != Engine::Interpreter, "{}, {engine:?}", example.name);
        }
    }
}

#[test]
fn the_binary_form_round_trips() {
    for example in examples() {
        let bytes = example.program.to_bytes();
        let decoded = Program::from_bytes(&example.name, &bytes).unwrap_or_else(|error| panic!("{error}"));
        assert!(decoded.to_bytes() == bytes, "{} encodes differently the second time", example.name);
        example.check(&decoded, Engine::Auto);
    }
}

#[test]
fn the_text_form_round_trips() {
    for example in examples() {
        let listing = example.program.disassemble().to_string();
        let reassembled = Program::assemble(&example.name, &listing).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(reassembled.disassemble().to_string(), listing, "{}", example.name);
        example.check(&reassembled, Engine::Auto);
    }
}

#[test]
fn a_bad_size_is_refused() {
    for example in examples().iter().filter(|example| example.size.is_some()) {
        for size in ["0", "-1", "many"] {
            let (run, _) = run(&example.program, Some(size), Engine::Auto);
            let Err(Stop::Panic(panic)) = run.outcome else { panic!("{} accepts the size {size}", example.name) };
            assert!(panic.to_string().contains("the size must be a positive integer"), "{}: {panic}", example.name);
        }
    }
}

struct Example {
    name: String,
    program: Program,
    /// The argument of a benchmark.
    size: Option<String>,
    expected: String,
}

impl Example {
    fn read(path: &Path) -> Option<Self> {
        let read = match path.extension()?.to_str()? {
            "ap" => Self::compile,
            "apasm" => Self::assemble,
            _ => return None,
        };
        Some(read(path.file_name()?.to_string_lossy().into_owned(), &fs::read_to_string(path).unwrap()))
    }

    fn compile(name: String, source: &str) -> Self {
        let (_, output) = source.split_once("\n// Output:\n").unwrap_or_else(|| panic!("{name} has no `// Output:`"));
        let expected = output.lines().flat_map(|line| [line.trim_start_matches("// "), "\n"]).collect();
        let compilation = Compiler::default().compile(&name, source).unwrap_or_else(|error| panic!("{error}"));
        assert!(compilation.warnings.is_empty(), "{}", compilation.warnings[0]);
        Self { name, program: compilation.program, size: None, expected }
    }

    fn assemble(name: String, source: &str) -> Self {
        let values = |key| source.lines().filter_map(move |line| line.strip_prefix(key));
        let size = values("# test size: ").next().unwrap_or_else(|| panic!("{name} has no `# test size:`")).into();
        let expected: String = values("# test output: ").flat_map(|line| [line, "\n"]).collect();
        assert!(!expected.is_empty(), "{name} has no `# test output:`");
        let program = Program::assemble(&name, source).unwrap_or_else(|error| panic!("{error}"));
        Self { name, program, size: Some(size), expected }
    }

    /// Runs `program`, which is some form of this example.
    fn check(&self, program: &Program, engine: Engine) -> Run {
        let (run, printed) = run(program, self.size.as_deref(), engine);
        assert!(run.outcome.is_ok(), "{}, {engine:?}: {:?}", self.name, run.outcome);
        assert_eq!(printed, self.expected, "{}, {engine:?}", self.name);
        run
    }
}

fn examples() -> Vec<Example> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let examples: Vec<_> = paths.iter().filter_map(|path| Example::read(path)).collect();
    assert!(!examples.is_empty(), "there are no programs");
    examples
}

/// The report on a run, and what it printed to either stream.
fn run(program: &Program, size: Option<&str>, engine: Engine) -> (Run, String) {
    let printed = Capture::default();
    let options = Options { engine, arguments: size.into_iter().map(Into::into).collect(), ..Options::default() };
    let run = program.run(&options, Console::new(printed.clone(), printed.clone())).unwrap();
    (run, String::from_utf8(printed.take()).unwrap())
}
