//! Generated programs with the shapes that the optimiser and the JIT look for. Each must do what it does when it is
//! neither optimised nor compiled.

mod feedback;
mod indices;
mod statements;
mod sums;
mod vectors;

use super::common::{ENGINES, execute};
use apvm::{Compiler, Dump, Engine, Options};
use fastrand::Rng;

fn pick<'t>(rng: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[rng.usize(..choices.len())]
}

fn check(source: &str) {
    check_and_list(source, None);
}

/// Also returns Cranelift's IR for the function `subject`, which must be called through a variable so that it is not inlined
/// into another. That is empty without a JIT.
fn check_subject(source: &str) -> String {
    let listing = check_and_list(source, Some(Dump::Clif));
    listing.split("\n; ").filter(|function| function.starts_with("subject")).collect()
}

/// The generator must keep making what is optimised. A few seeds cannot show that.
fn assert_one_in(share: usize, were_optimised: &[bool]) {
    let (count, all) = (were_optimised.iter().filter(|&&it| it).count(), were_optimised.len());
    assert!(!cfg!(jit) || all < 50 || count * share >= all, "only {count} of {all} were optimised");
}

fn check_and_list(source: &str, dump: Option<Dump>) -> String {
    let [plain, optimised] = [false, true].map(|optimises| {
        let compiled = Compiler::default().optimise(optimises).compile("shape.ap", source);
        compiled.unwrap_or_else(|error| panic!("{source}\n{error}")).program
    });
    let run = |program, engine, avx512: bool| {
        let dump = dump.filter(|_| engine == Engine::Jit && !avx512);
        let execution = execute(
            program,
            &Options { engine, dump, avx512, hot_calls: 300, hot_back_edges: 11, ..Options::default() },
        );
        ((execution.output, execution.outcome.map_err(|stop| stop.to_string())), execution.errors)
    };
    let (expected, _) = run(&plain, Engine::Interpreter, false);
    let listings =
        ENGINES.iter().map(|&engine| (engine, false)).chain([(Engine::Jit, true), (Engine::Auto, true)]).map(
            |(engine, avx512)| {
                let (found, listing) = run(&optimised, engine, avx512);
                assert_eq!(found, expected, "on {engine:?}, with avx512 {avx512}:\n{source}");
                listing
            },
        );
    listings.collect()
}

const PRELUDE: &str = "
var seed u64 = 1
func random[T num.Number]() T {
    seed = seed*6364136223846793005 + 1442695040888963407
    if seed>>20&3 == 0 { return num.Min[T]() }
    return num.FromBits[T](uint[num.Width[T]()](seed >> 7 ^ seed << 30))
}
";
