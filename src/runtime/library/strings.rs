//! Package `strings`: substring search, in linear time.

use memchr::memmem;

use super::{Builtin, builtin};

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "Index" => builtin(|text: &[u8], wanted: &[u8]| index(memmem::find(text, wanted))),
        "LastIndex" => builtin(|text: &[u8], wanted: &[u8]| index(memmem::rfind(text, wanted))),
        _ => return None,
    })
}

fn index(found: Option<usize>) -> i64 {
    found.map_or(-1, |index| index as i64)
}
