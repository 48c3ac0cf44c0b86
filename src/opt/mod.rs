//! The optimiser: bytecode goes into one SSA form, through its passes, and back to bytecode.
//!
//! The input is well typed, but its registers may have any names or none. The output passes the verifier, and prints,
//! draws, raises flags and panics as the input does, at the same lines. Every stage takes nearly linear time, and none
//! recurses on its input.

mod allocate;
mod build;
mod context;
mod effects;
mod evaluate;
mod flow;
mod globals;
mod inline;
mod jumps;
mod listing;
mod lists;
mod names;
mod objects;
mod pass;
mod rewrite;
mod scalars;
mod ssa;

use crate::bytecode::Module;
use context::Context;
use globals::Globals;
use inline::Inliner;
use names::Namer;

/// Unrolling can give an array constant indices, and an object can leave the heap. Splitting those then brings more to do.
const MAX_ROUNDS: usize = 2;

/// Optimises every function that has code, and appends its final SSA form to `listing`. No id changes its meaning.
pub fn optimise(module: &mut Module, mut listing: Option<&mut String>) {
    let (namer, mut inliner) = (Namer::new(module), Inliner::new(module));
    let mut globals = Globals::new(module);
    let order = inline::callees_first(module);
    let mut context = Context::new(module);
    let mut texts = context.module.functions.map(|_| String::new());
    for id in order {
        inliner.expand_calls(context.module, id);
        globals.hold(context.module, id);
        scalars::split_aggregates(&mut context, id);
        for round in 1..=MAX_ROUNDS {
            let mut ssa = build::build(&mut context, id);
            let has_more_to_split = pass::run_all(&mut ssa, &mut context);
            if listing.is_some() {
                texts[id] = listing::text(&ssa, context.module);
            }
            allocate::allocate(ssa, context.module);
            if round == MAX_ROUNDS || !has_more_to_split || !scalars::split_aggregates(&mut context, id) {
                break;
            }
        }
        globals.note_finished(context.module, id);
        namer.name_registers(&mut context.module.functions[id]);
        inliner.consider(&mut context, id);
    }
    if let Some(listing) = &mut listing {
        listing.extend(texts);
    }
    module.functions.values_mut().filter(|it| it.is_external()).for_each(|function| namer.name_registers(function));
}

/// Does only what the module needs to pass the verifier.
pub fn tidy(module: &mut Module) {
    let namer = Namer::new(module);
    module.functions.values_mut().for_each(|function| namer.name_registers(function));
}
