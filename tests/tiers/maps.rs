//! Random work on a map, with an iteration under way, against a list of entries.

use crate::common::seeds::for_each_seed;
use crate::common::{ENGINES, assemble, execute};
use apvm::Options;
use fastrand::Rng;
use std::fmt::Write;

/// Each type of key, with code that makes a fresh `key` for each number `n`.
const KEYS: [(&str, &str); 13] = [
    ("i64", "shl key n 40"),
    ("i9", "sub key n 200"),
    ("u200", "convert key n\nshl key key 130"),
    ("string", "format key n"),
    ("f16", "convert key n"),
    ("f64", "convert key n"),
    ("f80", "convert key n"),
    ("ppcf128", "convert key n"),
    ("bigint", "pow key n 20"),
    ("rat", "div key n 6"),
    ("bigfloat", "add r1 salt 20\nprecision key r1 NearestEven\nconvert.as key key n"),
    (
        "Pair",
        "var text string\nvar low u8\nconvert low n\nshr n n 8\nformat text n\nstore key.text text\nstore key.low low",
    ),
    ("any", "box key number n"),
];

#[derive(Clone, Copy)]
enum Step {
    Put,
    Delete,
    Lookup,
    Next,
    Restart,
    Clear,
}

#[derive(Default)]
struct Model {
    /// The step that added each entry, its key and its value.
    entries: Vec<(usize, u32, usize)>,
    /// The steps whose entries the iteration has yet to give, once it has begun.
    awaited: Option<std::ops::Range<usize>>,
}

impl Model {
    /// Does a step, and returns the value that it finds.
    fn step(&mut self, number: usize, step: Step, key: u32) -> Option<usize> {
        let position = self.entries.iter().position(|entry| entry.1 == key);
        match (step, position) {
            (Step::Put, Some(at)) => self.entries[at].2 = number,
            (Step::Put, None) => self.entries.push((number, key, number)),
            (Step::Delete, _) => self.entries.retain(|entry| entry.1 != key),
            (Step::Lookup, _) => return position.map(|at| self.entries[at].2),
            (Step::Next, _) => {
                let awaited = self.awaited.get_or_insert(0..number);
                let &(added, _, value) = self.entries.iter().find(|entry| awaited.contains(&entry.0))?;
                awaited.start = added + 1;
                return Some(value);
            }
            (Step::Restart, _) => self.awaited = None,
            (Step::Clear, _) => self.entries.clear(),
        }
        None
    }
}

#[test]
fn a_map_matches_a_list_of_its_entries() {
    for_each_seed(2, |_, rng| KEYS.iter().for_each(|(ty, make_key)| check(rng, ty, make_key)));
}

fn check(rng: &mut Rng, ty: &str, make_key: &str) {
    let (mut model, mut script, mut expected) = (Model::default(), String::new(), String::new());
    let (step_count, key_count) = (1500, rng.choice([5, 40, 400]).unwrap());
    for number in 0..step_count {
        let step = match rng.u32(..400) {
            0 => Step::Clear,
            1..8 => Step::Restart,
            8..60 => Step::Next,
            60..120 => Step::Lookup,
            roll if roll < [160, 340][number / 300 % 2] => Step::Delete,
            _ => Step::Put,
        };
        let key = rng.u32(..key_count);
        write!(script, "{}, {key}, ", step as u8).unwrap();
        let value = model.step(number, step, key);
        let text = value.map_or(String::new(), |value| value.to_string());
        writeln!(expected, "{text}{}{}", value.is_some(), model.entries.len()).unwrap();
    }
    let program = assemble(&format!(
        "type Pair = struct {{ low u8, text string }}
        class number \"int\" i64
        var script [{step_count}][2]i64 = {{ {script} }}
        key_for(n, salt i64) {ty} {{ var key {ty}\n {make_key}\n ret key }}
        main {{ var entries map[{ty}]string
            var key {ty}
            var value string
            var found bool
            var cursor u192
            make entries 0
        again: load r2 script[r1][0]
            load r3 script[r1][1]
            call key = key_for(r3, r1)
            mov value \"\"
            mov found false
            beq r2 0 put\n beq r2 1 delete\n beq r2 2 lookup\n beq r2 3 next\n beq r2 4 restart
            clear entries\n jmp show
        put: format value r1\n put entries key value\n mov value \"\"\n jmp show
        delete: delete entries key\n jmp show
        lookup: lookup value found entries key\n jmp show
        next: next found key value cursor entries cursor
            bf found show
            lookup value found entries key\n jmp show
        restart: mov cursor 0
        show: print value\n print found\n len r4 entries\n iout r4
            add r1 r1 1
            blt r1 {step_count} again }}"
    ));
    for &engine in ENGINES {
        let options = Options { engine, collect_at_every_allocation: rng.bool(), ..Options::default() };
        let execution = execute(&program, &options);
        execution.outcome.unwrap();
        let difference = execution.output.lines().zip(expected.lines()).position(|(found, wanted)| found != wanted);
        assert!(execution.output == expected, "keys of {ty} go wrong at step {difference:?} under {options:?}");
    }
}
