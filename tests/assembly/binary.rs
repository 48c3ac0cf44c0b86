//! The binary form, and what damaged input does to the loaders.

use crate::{assemble, engines, run};
use apvm::{Console, Options, Program};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const SOURCE: &str = include_str!("stored/every_instruction.apasm");
const HEADER_BYTES: usize = 12;

fn error(bytes: &[u8]) -> String {
    Program::from_bytes("test.apbc", bytes).unwrap_err().to_string()
}

fn rounds() -> u64 {
    std::env::var("APVM_MUTATIONS").map_or(3000, |rounds| rounds.parse().unwrap())
}

#[test]
fn a_stored_module_of_version_1_opens_whole() {
    let stored = Program::from_bytes("stored", include_bytes!("stored/version_1.apbc")).unwrap();
    let source = Program::assemble("every_instruction.apasm", SOURCE).unwrap();
    assert_eq!(stored.disassemble().to_string(), source.disassemble().to_string());
    for options in engines() {
        assert_eq!(run(&stored, &options).0, include_str!("stored/every_instruction.txt"));
    }
}

#[test]
fn the_header_is_checked() {
    let mut bytes = assemble(SOURCE).to_bytes();
    assert_eq!(error(b"main {}"), "test.apbc: not an apvm module: it does not start with the magic number");
    for length in 6..bytes.len() {
        assert!(error(&bytes[..length]).contains("cut short or damaged"), "{length}");
    }
    *bytes.last_mut().unwrap() ^= 1;
    assert!(error(&bytes).contains("cut short or damaged"));
    bytes[6] = 9;
    assert_eq!(error(&bytes), "test.apbc: the module has format version 9, but this apvm reads version 1");
}

/// Whatever was accepted must list, assemble again to the same listing, and run without harm on every engine.
fn exercise(program: &Program) {
    let listing = program.disassemble().to_string();
    assert_eq!(assemble(&listing).disassemble().to_string(), listing);
    for options in engines() {
        // A damaged program may well loop for ever.
        let (interrupt, (finished, waiting)) = (Arc::new(AtomicBool::new(false)), mpsc::channel::<()>());
        let options =
            Options { interrupt: Some(interrupt.clone()), stack_bytes: 1 << 20, heap_bytes: 1 << 24, ..options };
        let watchdog = std::thread::spawn(move || {
            let _ = waiting.recv_timeout(Duration::from_millis(50));
            interrupt.store(true, Ordering::Relaxed);
        });
        if let Ok(run) = program.run(&options, Console::new(std::io::sink(), std::io::sink())) {
            assert_eq!(run.functions.iter().find_map(|function| function.compile_error.as_ref()), None, "{listing}");
        }
        drop(finished);
        watchdog.join().unwrap();
    }
}

#[test]
fn a_forged_module_is_refused_or_harmless() {
    let (original, mut accepted, mut invalid) = (assemble(SOURCE).to_bytes(), 0, 0);
    for seed in 0..rounds() {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), original.clone());
        for _ in 0..random.u8(2..6) {
            let at = random.usize(HEADER_BYTES..bytes.len());
            bytes[at] = if random.bool() { random.u8(..32) } else { bytes[at] ^ 1 << random.u8(..8) };
        }
        let checksum = crc32fast::hash(&bytes[HEADER_BYTES..]).to_le_bytes();
        bytes[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&checksum);
        match Program::from_bytes("forged", &bytes) {
            Ok(program) => {
                exercise(&program);
                accepted += 1;
            }
            Err(error) => invalid += u32::from(error.to_string().contains("the module is invalid")),
        }
    }
    assert!(accepted > 10 && invalid > 100, "{accepted} accepted, {invalid} refused by the verifier");
}

#[test]
fn scrambled_text_is_refused_or_harmless() {
    let pieces: Vec<_> = SOURCE.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    let mut accepted = 0;
    for seed in 0..rounds() {
        let (mut random, mut scrambled) = (fastrand::Rng::with_seed(seed), pieces.clone());
        for _ in 0..random.u8(2..5) {
            let odd = random
                .choice(["", "é", "\"", "`", "'", "\\", "-", "0x", "r0 ", "nil ", "\u{feff}", "\r", "@", "\t"])
                .unwrap();
            scrambled[random.usize(..pieces.len())] =
                if random.bool() { odd } else { pieces[random.usize(..pieces.len())] };
        }
        match Program::assemble("scrambled", &scrambled.concat()) {
            Ok(program) => {
                exercise(&program);
                accepted += 1;
            }
            Err(error) => assert!(error.to_string().contains("scrambled:"), "{error}"),
        }
    }
    assert!(accepted > 10, "{accepted}");
}
