//! Both tiers against a model of the one rule in exact fractions: every operand of the small types, and seeded samples
//! of the rest.
//!
//! `APVM_EXHAUSTIVE=1` runs all of the first part, best in a release build. `APVM_SEEDS` names other seeds to try.

#[path = "../common/mod.rs"]
mod common;
mod exhaustive;
#[cfg(jit)]
mod loops;
mod operands;
mod operation;
mod samples;
mod types;
