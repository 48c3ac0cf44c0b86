//! Short branches and loops over variables, globals, small aggregates and memory that may be shared.

use super::{PRELUDE, check, pick};
use crate::common::seeds::for_each_seed;
use fastrand::Rng;

const PLACES: [&str; 21] = [
    "x",
    "y",
    "g",
    "h",
    "*p",
    "a[0]",
    "a[i&3]",
    "a[3]",
    "s.u",
    "s.in.v",
    "s.in.w[1]",
    "t.u",
    "q.u",
    "q.in.v",
    "xs[1]",
    "xs[i&3]",
    "o.u",
    "o.in.w[i&1]",
    "own.in.v",
    "list[1].u",
    "list[i&1].in.v",
];

fn value(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 3 } else { 6 }) {
        0 | 1 => format!("({})", pick(rng, &PLACES)),
        2 => pick(rng, &["T(i)", "T(1)", "T(3)", "random[T]()"]).into(),
        3 => format!("({} {} {})", value(rng, depth - 1), pick(rng, &["<<", ">>"]), rng.u32(..4)),
        _ => format!("({} {} {})", pick(rng, &PLACES), pick(rng, &["+", "-", "*", "^", "&"]), value(rng, depth - 1)),
    }
}

/// Branches that can be selects, short counted loops, small aggregates, globals, and stores that may alias.
fn statement(rng: &mut Rng, depth: u32) -> String {
    let block = |rng: &mut Rng| (0..rng.u32(1..4)).map(|_| statement(rng, depth - 1)).collect::<Vec<_>>().join("\n");
    let test =
        |rng: &mut Rng| format!("{} {} {}", pick(rng, &PLACES[..3]), pick(rng, &["<", "==", ">="]), value(rng, 0));
    match rng.u32(..if depth == 0 { 5 } else { 11 }) {
        0..=2 => format!("{} {} {}", pick(rng, &PLACES), pick(rng, &["=", "+=", "^="]), value(rng, 1)),
        3 => format!("{0}, {1} = {1}, {0}", pick(rng, &PLACES), pick(rng, &PLACES)),
        4 => pick(
            rng,
            &[
                "s, t = t, s",
                "t = S{}",
                "*q = s",
                "s = *q",
                "t.in = s.in",
                "bump()",
                "s = twice(s)",
                "a = [4]T{x, y}",
                "p = &q.u",
                "p = &xs[1]",
                "xs = xs[1:]",
                "x = o.step(y)",
                "y = own.step(x)",
                "x = list[0].step(x)",
                "y += q.step(x)",
                "own, *o = *o, own",
                "for k := range list { x = list[k].step(x) }",
                "{ fresh := &S{u: x}; y = fresh.step(y) + fresh.in.v }",
                "p = &list[0].u",
                "q = o",
                "q = nil",
            ],
        )
        .into(),
        5 => format!("if {} {{ x = y ^ x<<1 }} else {{ y = x + y }}", test(rng)),
        6 => format!("if {} {{ x, y = y, x }}", test(rng)),
        7 => format!("if {} {{\n{}\n}} else {{\n{}\n}}", test(rng), block(rng), block(rng)),
        8 => format!("for i := range {} {{\n_ = i\n{}\n}}", rng.u32(..6), block(rng)),
        9 => format!("for i := {}; i {} 0; i-- {{\n{}\n}}", rng.u32(..6), pick(rng, &[">", ">=", "!="]), block(rng)),
        _ => format!("for k := {}(5); k > 1 && k != 0; k++ {{ x += a[k&3] }}", pick(rng, &["u3", "i4", "u4"])),
    }
}

#[test]
fn branches_loops_aggregates_and_globals() {
    for_each_seed(150, |_, rng| {
        let ty = pick(rng, &["int", "u24", "i37", "u8", "i16[Sat]", "u64", "i100", "i20[Stochastic]", "i62[Trap]"]);
        let body: Vec<_> = (0..rng.u32(2..9)).map(|_| statement(rng, 2)).collect();
        check(&format!(
            "{PRELUDE}
type T = {ty}
type S struct {{ u T; in struct {{ v T; w [2]T }} }}
var g, h T
var xs = make([]T, 200)
func bump() {{ g++ }}
func twice(s S) S {{ s.u += s.in.v; return s }}
func (s *S) step(x T) T {{ s.u, s.in.v, s.in.w[0] = x, s.u, s.in.v+s.in.w[0]; return s.in.w[0] ^ x }}
func main() {{
    x, y, p, q := random[T](), random[T](), &h, &S{{}}
    var a [4]T
    var s, t, own S
    o, list := &S{{u: x}}, []S{{{{u: y}}, {{}}}}
    for i := range 20 {{
        {}
        fmt.Println(x, y, i)
    }}
    fmt.Println(g, h, *p, a[0], a[1], a[2], a[3], s.u, s.in.v, s.in.w[1], t.u, t.in.v, q.u, q.in.v, xs[0], xs[1], xs[2])
    fmt.Println(o.u, o.in.v, o.in.w[1], own.u, own.in.w[0], list[0].u, list[0].in.w[0], list[1].u, list[1].in.v)
}}",
            body.join("\n")
        ));
    });
}
