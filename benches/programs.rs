//! The interpreter against the JIT on each example in `programs/`, at the `# bench size:` in its header.
//! One iteration is a whole run on a fresh VM, so the JIT's time includes compiling.

use apvm::{Console, Engine, Options, Program};
use criterion::{Criterion, SamplingMode};
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(3))
        .sample_size(10)
        .nresamples(2000)
        .configure_from_args();
    let mut engines = vec![("interp", Engine::Interpreter)];
    match Engine::jit_unavailable() {
        None => engines.push(("jit", Engine::Jit)),
        Some(reason) => eprintln!("skipping the JIT: {reason}"),
    }

    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "apasm"));
    paths.sort();
    for path in paths {
        by_engine(&mut criterion, &path, &engines);
    }
    criterion.final_summary();
}

fn by_engine(criterion: &mut Criterion, path: &Path, engines: &[(&str, Engine)]) {
    let name = path.file_stem().unwrap().to_string_lossy();
    let source = fs::read_to_string(path).unwrap();
    let size = source.lines().find_map(|line| line.strip_prefix("# bench size: "));
    let size = size.unwrap_or_else(|| panic!("{name} has no `# bench size:`"));
    let program = Program::assemble(&name, &source).unwrap_or_else(|error| panic!("{error}"));

    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for &(label, engine) in engines {
        let options = Options { engine, arguments: vec![size.into()], ..Options::default() };
        group.bench_function(label, |bencher| {
            bencher.iter(|| program.run(&options, Console::new(io::sink(), io::sink())).unwrap().outcome.unwrap());
        });
    }
}
