//! Turns facts about the build into `cfg` flags, and lists the standard packages for embedding.

use std::path::Path;
use std::{env, fs, io};

const STANDARD_PACKAGES: &str = "src/lang/std";

fn main() -> io::Result<()> {
    set_flags();
    list_standard_files()
}

/// Each entry is a package, a file's name and its text. A package is `NAME.ap`, or the files in the folder `NAME`.
fn list_standard_files() -> io::Result<()> {
    println!("cargo::rerun-if-changed={STANDARD_PACKAGES}");
    let names_in = |folder: &Path| -> io::Result<Vec<String>> {
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    };
    let (root, mut files) = (Path::new(STANDARD_PACKAGES), Vec::new());
    for name in names_in(root)? {
        if root.join(&name).is_dir() {
            files.extend(names_in(&root.join(&name))?.iter().map(|file| format!("{name}/{file}")));
        } else {
            files.push(name);
        }
    }
    files.retain(|file| file.ends_with(".ap"));
    files.sort();
    let entries = files.iter().map(|file| {
        let package = file.split(['/', '.']).next().unwrap_or(file);
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{STANDARD_PACKAGES}/{file}\")");
        format!("({package:?}, \"std/{file}\", include_str!({path})),")
    });
    let output = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("standard_files.rs");
    fs::write(output, format!("&[{}]", entries.collect::<String>()))
}

fn set_flags() {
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
