//! Package `unicode`: general categories, and the case mappings that take one code point to one.

use unicode_general_category::get_general_category;

use super::{Builtin, builtin};

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        "inCategory" => builtin(|code: i64, prefix: &[u8]| category(code).as_bytes().starts_with(prefix)),
        "upper" => mapping(upper),
        "lower" => mapping(lower),
        _ => return None,
    })
}

fn character(code: i64) -> Option<char> {
    char::from_u32(code.try_into().ok()?)
}

/// What is no character counts as unassigned.
fn category(code: i64) -> &'static str {
    character(code).map_or("Cn", |c| get_general_category(c).abbreviation())
}

fn mapping(map: fn(char) -> char) -> Builtin {
    builtin(move |code: i64| character(code).map_or(code, |c| u32::from(map(c)).into()))
}

/// Only İ lowers to two code points, and the second is its dot.
fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn upper(c: char) -> char {
    let mut full = c.to_uppercase();
    if full.len() == 1 {
        return full.next().unwrap_or(c);
    }
    // Of those that expand, only Greek letters with an iota below have a single capital too: 8 or 9 places on.
    let mut nearby = [8, 9].into_iter().filter_map(|distance| char::from_u32(u32::from(c) + distance));
    nearby.find(|&capital| lower(capital) == c).unwrap_or(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_always_one_code_point() {
        assert_eq!(['é', 'ß', 'ᾳ', 'ᾀ', 'ﬁ', 'ǅ'].map(upper), ['É', 'ß', 'ᾼ', 'ᾈ', 'ﬁ', 'Ǆ']);
        assert_eq!(['É', 'İ', 'Σ', '世'].map(lower), ['é', 'i', 'σ', '世']);
    }
}
