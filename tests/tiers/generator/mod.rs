//! Writes random programs that are well typed, that end, and that print what they compute.
//!
//! Every loop has a counter that nothing else writes, and every call spends from a global budget. Whatever could
//! panic is behind a test that skips it, but a few programs leave some of those tests out, and a few have a fuse.

mod compute;
mod control;
mod function;
mod memory;
mod numbers;
mod show;
mod types;

use crate::random::Random;
use fastrand::Rng;
use function::Writer;
use types::{Shape, Types};

/// The global that counts down the calls which a program may still make.
const BUDGET: &str = "budget";

/// Panics once it has run as often as the global `fuse` says: late, and under calls that have been compiled by then.
const BURN_FUSE: &str = "load r9 fuse\nsub r9 r9 1\nstore fuse r9\ndiv r0 1 r9\n";

/// What the functions of one program share.
struct Plan {
    types: Types,
    globals: Vec<(String, Shape)>,
    functions: Vec<Signature>,
    may_panic: bool,
    /// What every function starts with.
    on_entry: &'static str,
}

/// Besides its parameters, a function first takes `depth`: how many more levels of calls it may make.
struct Signature {
    name: String,
    parameters: Vec<Shape>,
    results: Vec<Shape>,
    /// A call saves no roots if neither the function nor anything under it allocates.
    allocates: bool,
}

pub fn program(rng: &mut Rng) -> String {
    let plan = Plan::new(rng);
    let mut source = format!("{}var {BUDGET} i64\nvar fuse i64 = {}\n", plan.types.declarations(), rng.u32(5..60));
    for (name, shape) in &plan.globals {
        source += &format!("var {name} {shape}{}\n", plan.types.initializer(rng, shape));
    }
    for signature in &plan.functions {
        source += &Writer::new(&plan, rng, signature).function();
    }
    let main = Signature { name: "main".into(), parameters: Vec::new(), results: Vec::new(), allocates: true };
    source += &Writer::new(&plan, rng, &main).main();
    source
        + &show::functions(&plan.types, plan.on_entry)
        + control::RUNAWAY
        + "s0 = \"zero\"\ns1 = \"\\xff\\u00e9\\t\\\"one\\\"\"\n"
}

impl Plan {
    fn new(rng: &mut Rng) -> Self {
        let may_panic = rng.one_in(4);
        let types = Types::new(rng, may_panic);
        let globals = (0..rng.u32(2..=5)).map(|number| (format!("global{number}"), types.any(rng))).collect();
        let count = rng.u32(1..=3);
        let signature = |number| {
            // The longer lists overflow the machine registers that carry parameters and results.
            let [parameters, results] = [[0, 1, 2, 3, 9], [0, 1, 1, 2, 6]].map(|lengths| {
                let length = rng.pick(&lengths);
                (0..length).map(|_| types.any(rng)).collect()
            });
            Signature { name: format!("function{number}"), parameters, results, allocates: !rng.one_in(3) }
        };
        let functions = (0..count).map(signature).collect();
        Self { types, globals, functions, may_panic, on_entry: if rng.one_in(8) { BURN_FUSE } else { "" } }
    }
}
