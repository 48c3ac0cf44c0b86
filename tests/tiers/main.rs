//! Seeded property tests of the interpreter and the JIT.
//!
//! Each test tries a few seeds. `APVM_SEEDS=0..10000` tries those instead, and `APVM_SEEDS=17` replays one. Should
//! the process crash, `--nocapture` shows which seeds it had begun.

mod bounds;
#[path = "../common/mod.rs"]
mod common;
mod generator;
mod heap;
#[cfg(jit)]
mod inline;
mod instruction;
mod interpreter;
mod maps;
mod mixed;
mod model;
mod numbers;
mod optimiser;
mod programs;
mod random;
mod single;
