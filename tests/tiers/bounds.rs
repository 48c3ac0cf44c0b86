//! Indices and slice bounds of every word type, on both sides of each limit. Random programs seldom land on one.

use crate::common::ENGINES;
use crate::common::probe::{self, Case, Probe, Snippet, Source};
use crate::common::seeds::for_each_seed;
use crate::common::value::{Type, Value, int_type};
use crate::model::exact::{Exact, ZERO};
use crate::random::Random;
use apvm::num::IntType;
use fastrand::Rng;

/// Each makes `whole`, whose length is 3 and whose last element is 7. The number is its capacity, if it can be sliced.
const SEQUENCES: [(&str, Option<i32>); 4] = [
    ("var whole [3]u8\nstore whole[2] 7", None),
    ("var whole *[3]u8\nnew whole\nstore whole[2] 7", Some(3)),
    ("var whole []u8\nmake whole 3 5\nstore whole[2] 7", Some(5)),
    ("var whole string = \"\\x00\\x00\\x07\"", Some(3)),
];

#[test]
fn indices_and_slices_are_checked() {
    for_each_seed(3, |_, rng| {
        let mut probes = Vec::new();
        for (setup, capacity) in SEQUENCES {
            let ty = int_type(rng.pick(&[4, 8, 32, 33, 63, 64, 64, 64]), rng.bool());
            probes.extend(indexing(rng, setup, ty));
            probes.extend(capacity.map(|capacity| slicing(rng, setup, ty, capacity)));
        }
        probe::check(&probes, ENGINES);
    });
}

/// The first valid one, the last and the one past it, and those that a narrower or a signed check would let through.
fn around(last: i32, ty: IntType) -> Vec<Value> {
    let (min, max) = Exact::limits(ty);
    let numbers = [ZERO, Exact::new(last), Exact::new(last + 1), Exact::new(-1), Exact::power_of_two(32), min, max];
    numbers.iter().map(|number| Value::Int(number.wrap(ty))).collect()
}

fn indexing(rng: &mut Rng, setup: &str, ty: IntType) -> Vec<Probe> {
    let code = format!("{setup}\nload $x whole[$a]");
    let snippet = Snippet { code, operands: vec![Type::Int(ty)], results: vec![Type::Int(IntType::U8)] };
    let probe = |index: Value| {
        let expected = match index.int().to_u64() {
            Some(inside @ ..3) => Ok(vec![Value::Int([0u8, 0, 7][inside as usize].into())]),
            None => Err(format!("index out of range [{index}]")),
            _ => Err(format!("index out of range [{index}] with length 3")),
        };
        let source = if rng.one_in(3) { Source::Constant(index.clone()) } else { Source::Register };
        Probe { snippet: snippet.clone(), sources: vec![source], cases: vec![Case { operands: vec![index], expected }] }
    };
    around(2, ty).into_iter().map(probe).collect()
}

fn slicing(rng: &mut Rng, setup: &str, ty: IntType, capacity: i32) -> Probe {
    let part = if setup.contains("string") { "string" } else { "[]u8" };
    let measure = if setup.contains("make") { "capacity" } else { "length" };
    let code = format!("{setup}\nvar part {part}\nslice part whole $a $b\nlen $x part");
    let snippet = Snippet { code, operands: vec![Type::Int(ty); 2], results: vec![Type::I64] };
    let bounds = around(capacity, ty);
    let case = |(low, high): (&Value, &Value)| {
        let expected = match (low.int().to_u64(), high.int().to_u64()) {
            (Some(low), Some(high)) if low <= high && high <= capacity as u64 => {
                Ok(vec![Value::Int(((high - low) as i64).into())])
            }
            (_, None) => Err(format!("[:{high}]")),
            (_, Some(high)) if high > capacity as u64 => Err(format!("[:{high}] with {measure} {capacity}")),
            (None, _) => Err(format!("[{low}:]")),
            _ => Err(format!("[{low}:{high}]")),
        };
        let expected = expected.map_err(|bounds| format!("slice bounds out of range {bounds}"));
        Case { operands: vec![low.clone(), high.clone()], expected }
    };
    let lows = [&bounds[0], &bounds[1], rng.pick(&bounds[2..].iter().collect::<Vec<_>>())];
    let pairs = lows.into_iter().flat_map(|low| bounds[..4].iter().map(move |high| (low, high)));
    Probe { snippet, sources: vec![Source::Register; 2], cases: pairs.map(case).collect() }
}
