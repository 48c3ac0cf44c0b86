//! The assembly language, the binary form and the runtime, tested through the library.

mod binary;
mod cases;
mod docs;
mod resources;

use apvm::{Capture, Console, Engine, Options, Program, Run};

/// Runs a program and returns what it printed.
fn run(program: &Program, options: &Options) -> (String, Run) {
    let output = Capture::default();
    let run = program.run(options, Console::new(output.clone(), std::io::sink())).unwrap();
    (String::from_utf8(output.take()).unwrap(), run)
}

fn assemble(source: &str) -> Program {
    Program::assemble("test.apasm", source).unwrap_or_else(|error| panic!("{error}"))
}

/// Each engine, with `auto` made to switch tiers almost at once.
fn engines() -> [Options; 3] {
    [Engine::Interpreter, Engine::Jit, Engine::Auto].map(|engine| Options {
        engine,
        hot_calls: 2,
        hot_back_edges: 2,
        ..Options::default()
    })
}
