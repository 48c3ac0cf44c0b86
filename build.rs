//! Turns facts about the build into `cfg` flags.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(jit, tail_calls)");
    let is_set = |name| env::var_os(name).is_some();
    let is_one_of = |name, values: &[&str]| env::var(name).is_ok_and(|value| values.contains(&value.as_str()));
    let is_main_target = is_one_of("CARGO_CFG_TARGET_ARCH", &["x86_64", "aarch64"])
        && is_one_of("CARGO_CFG_TARGET_POINTER_WIDTH", &["64"])
        && is_one_of("CARGO_CFG_TARGET_ENDIAN", &["little"]);

    if is_main_target && is_set("CARGO_FEATURE_JIT") {
        println!("cargo::rustc-cfg=jit");
    }
    // Rust does not promise to turn a call in tail position into a jump. Only these builds are known to.
    if is_main_target && is_one_of("OPT_LEVEL", &["2", "3"]) && !is_set("CARGO_CFG_DEBUG_ASSERTIONS") {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
