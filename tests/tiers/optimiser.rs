//! Optimised programs, which must do what the originals do.

use crate::common::seeds::for_each_seed;
use crate::common::{ENGINES, Execution, assemble, execute};
use crate::generator;
use crate::programs::first_difference;
use apvm::{Engine, Options, Program, Stop};
use fastrand::Rng;
use std::fmt::Write;
use std::fs;

fn options(engine: Engine, arguments: &[&str]) -> Options {
    let arguments = arguments.iter().map(|&argument| argument.into()).collect();
    Options { engine, arguments, stack_bytes: 1 << 20, ..Options::default() }
}

fn overflows_stack(execution: &Execution) -> bool {
    matches!(&execution.outcome, Err(Stop::Panic(panic)) if panic.message.starts_with("stack overflow"))
}

fn check(source: &str, program: &Program, options: &Options) {
    let optimised = program.optimised();
    let expected = execute(program, &Options { engine: Engine::Interpreter, ..options.clone() });
    let found = execute(&optimised, options);
    // Smaller frames overflow the stack at a greater depth.
    if overflows_stack(&expected) && overflows_stack(&found) {
        return;
    }
    if let Some(difference) = first_difference(&expected, &found) {
        panic!("{source}\nThe program above differs when optimised to\n{}\n{difference}", optimised.disassemble());
    }
}

fn sources_in(folder: &str) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "apasm")).map(|path| fs::read_to_string(path).unwrap())
}

#[test]
fn generated_programs_do_the_same() {
    for_each_seed(150, |seed, rng| {
        let source = generator::program(rng);
        let engine = if seed % 25 == 0 { Engine::Jit } else { Engine::Interpreter };
        let options = Options { collect_at_every_allocation: seed % 2 == 0, ..options(engine, &["12345", "-7"]) };
        check(&source, &assemble(&source), &options);
    });
}

#[test]
fn the_examples_do_the_same() {
    for source in sources_in("programs") {
        let size = source.lines().find_map(|line| line.strip_prefix("# test size: ")).unwrap();
        check(&source, &assemble(&source), &options(Engine::Auto, &[size]));
    }
}

#[test]
fn the_assembly_cases_do_the_same() {
    for file in sources_in("tests/assembly/cases") {
        for case in file.replace("#---", "\0#").split('\0').filter(|case| !case.contains("#^ ")) {
            ENGINES.iter().for_each(|&engine| check(case, &assemble(case), &options(engine, &[])));
        }
    }
}

/// Copies and jumps at random, so that loops are irreducible and their variables trade places.
fn tangle(rng: &mut Rng) -> String {
    let (blocks, variables) = (rng.u32(1..12), rng.u32(1..6));
    let mut source = "type P = struct { a, b i64 }\nmain {\nvar fuel i64\nvar c bool\nvar x, y f64\n".to_owned();
    source += "var p1, p2, p3 P\ndiv y 0.0 0.0\n";
    for block in 0..blocks {
        writeln!(source, "L{block}:").unwrap();
        let is_counted = rng.bool();
        if is_counted {
            source += "add fuel fuel 1\nbgt fuel 60 end\n";
        }
        for _ in 0..rng.u32(0..5) {
            let ([a, b, d], [p, q]) = ([0; 3].map(|_| rng.u32(1..=variables)), [0; 2].map(|_| rng.u32(1..4)));
            source += &match rng.u32(0..13) {
                0..3 => format!("mov r{d} r{a}\n"),
                3 => format!("mov r{d} {a}\n"),
                4 => format!("add r{d} r{a} r{b}\n"),
                5 => format!("add r{d} r{a} 1\n"),
                6 => format!("iout r{a}\n"),
                7 => format!("mov p{p} p{q}\n"),
                8 => format!("store p{p}.a r{a}\n"),
                9 => format!("load r{d} p{p}.a\n"),
                10 => format!("mov c {}\n", rng.bool()),
                11 => format!("convert x r{a}\n"),
                _ => "not c c\n".into(),
            };
        }
        // Every way back spends fuel.
        let target = rng.u32(if is_counted { 0 } else { block + 1 }..=blocks);
        let [a, b] = [0; 2].map(|_| rng.u32(1..=variables));
        source += &match rng.u32(0..7) {
            0 => format!("jmp L{target}\n"),
            1 => format!("blt r{a} r{b} L{target}\n"),
            2 => format!("le c r{a} r{b}\nbf c L{target}\n"),
            3 => format!("lt c x {}\nbf c L{target}\n", if rng.bool() { "y" } else { "2.0" }),
            4 | 5 => format!("bt c L{target}\n"),
            _ => String::new(),
        };
    }
    source + &format!("L{blocks}:\niout r1\nend:\niout r2\n}}\n")
}

#[test]
fn tangled_control_flow_does_the_same() {
    for_each_seed(3000, |_, rng| {
        let source = tangle(rng);
        check(&source, &assemble(&source), &options(Engine::Interpreter, &[]));
    });
}

/// Each of these has quadratically many block parameters, frontiers or live ranges, and so runs a budget out.
#[test]
fn huge_functions_do_the_same() {
    const COUNT: u32 = 10_000;
    let each = |line: &dyn Fn(u32) -> String| (2..COUNT).map(line).collect::<String>();
    let (start, print) = ("var words []string\nargs words\nlen r1 words\n", each(&|n| format!("iout r{n}\n")));
    let all_live = each(&|n| format!("add r{n} r1 {n}\nbeq r1 {n} L{n}\nadd r{n} r{n} r{}\nL{n}:\n", n - 1));
    let switch = each(&|n| format!("bne r1 {n} L{n}\nadd r{n} r{n} r1\njmp next\nL{n}:\n"));
    let nest = each(&|n| format!("L{n}:\nadd r{n} r{n} r1\n")) + &each(&|n| format!("blt r{n} 0 L{}\n", COUNT + 1 - n));
    for body in [all_live, format!("again:\n{switch}next:\nadd r1 r1 1\nblt r1 50 again\n"), nest] {
        let program = assemble(&format!("main {{\n{start}{body}{print}}}"));
        check("a huge function", &program, &options(Engine::Interpreter, &[]));
    }
}

/// In each case the `#=` lines are the instructions that the function `f` must become.
#[test]
fn each_pass_does_its_work() {
    for case in include_str!("optimiser.apasm").replace("#---", "\0#").split('\0') {
        let listing = assemble(&format!("{case}\nmain {{\n}}")).optimised().disassemble().to_string();
        let body = listing.lines().skip_while(|line| !line.starts_with("f(")).skip(1).take_while(|&line| line != "}");
        let words =
            |line: &str| line.split_whitespace().filter(|it| !it.starts_with('@')).collect::<Vec<_>>().join(" ");
        let found: Vec<_> = body.map(words).filter(|line| !line.starts_with("var ")).collect();
        let expected: Vec<_> = case.lines().filter_map(|line| line.strip_prefix("#= ")).collect();
        assert!(found == expected, "{case}\nbecame\n{}", found.join("\n"));
    }
}
