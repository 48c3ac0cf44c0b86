//! Generated programs with the shapes that the optimiser and the JIT look for. Each must do what it does when it is
//! neither optimised nor compiled.

use super::common::seeds::for_each_seed;
use super::common::{ENGINES, execute};
use apvm::{Compiler, Engine, Options};
use fastrand::Rng;

fn pick<'t>(rng: &mut Rng, choices: &[&'t str]) -> &'t str {
    choices[rng.usize(..choices.len())]
}

fn check(source: &str) {
    let run = |optimises, engine| {
        let compiled = Compiler::default().optimise(optimises).compile("shape.ap", source);
        let program = compiled.unwrap_or_else(|error| panic!("{source}\n{error}")).program;
        let execution = execute(&program, &Options { engine, hot_calls: 3, hot_back_edges: 7, ..Options::default() });
        (execution.output, execution.outcome.map_err(|stop| stop.to_string()))
    };
    let expected = run(false, Engine::Interpreter);
    for &engine in ENGINES.iter().chain(&[Engine::Auto]) {
        assert_eq!(run(true, engine), expected, "on {engine:?}:\n{source}");
    }
}

const PRELUDE: &str = "
var seed u64 = 1
func random[T num.Number]() T {
    seed = seed*6364136223846793005 + 1442695040888963407
    if seed>>20&3 == 0 { return num.Min[T]() }
    return num.FromBits[T](uint[num.Width[T]()](seed >> 7 ^ seed << 30))
}
";

const PLACES: [&str; 16] = [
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
func main() {{
    x, y, p, q := random[T](), random[T](), &h, &S{{}}
    var a [4]T
    var s, t S
    for i := range 20 {{
        {}
        fmt.Println(x, y, i)
    }}
    fmt.Println(g, h, *p, a[0], a[1], a[2], a[3], s.u, s.in.v, s.in.w[1], t.u, t.in.v, q.u, q.in.v, xs[0], xs[1], xs[2])
}}",
            body.join("\n")
        ));
    });
}

#[test]
fn sums_and_sums_of_products() {
    for_each_seed(200, |_, rng| {
        let (scale, width) = (rng.u32(..2) * 3, [5, 8, 12, 16, 24, 32, 40, 64][rng.usize(..8)]);
        let number = |rng: &mut Rng, width: u32, scale: u32| {
            let (sign, mode) = (pick(rng, &["", "", "u"]), pick(rng, &["Wrap", "Wrap", "Wrap", "Wrap", "Wrap", "Sat"]));
            if scale == 0 {
                format!("{sign}int[{width}, {mode}]")
            } else {
                format!("{sign}fixed[{width}, {scale}, {mode}]")
            }
        };
        let (step, factors) = [
            ("sum = num.FMA[Sum](a[k], b[k], sum)", 2),
            ("sum += num.Mul[Sum](a[k], b[k])", 2),
            ("sum += Sum(num.Mul[Part](a[k], b[k]))", 2),
            ("last = a[k]; sum = num.FMA[Sum](last, last, sum)", 2),
            ("sum += Sum(a[k])", 1),
            ("_ = b[k]; sum = num.Add[Sum](Part(a[k]), sum)", 1),
        ][rng.usize(..6)];
        let element = number(rng, width, scale);
        let [sum, part] = [0; 2].map(|_| {
            let width = [7, 16, 32, 33, 56, 64, (2 * width).min(64)][rng.usize(..7)];
            let scale = scale * factors + u32::from(rng.u32(..10) == 0);
            number(rng, width, scale)
        });
        let result = pick(rng, &["a[0]", "a[0]", "a[0]", "last"]);
        check(&format!(
            "{PRELUDE}
type (T = {element}; Sum = {sum}; Part = {part})
func reduce(a, b []T, from, to int, sum Sum) (Sum, T) {{
    var last T
    for k := from; k < to; k++ {{ {step} }}
    return sum, {result}
}}
func main() {{
    a, b := make([]T, 150), make([]T, 140)
    for i := range b {{ a[i], b[i] = random[T](), random[T]() }}
    for _, bounds := range [][2]int{{{{0, 0}}, {{3, 9}}, {{0, 64}}, {{1, 140}}, {{50, 20}}, {{7, 38}}, {{{}}}}} {{
        fmt.Println(reduce(a, b, bounds[0], bounds[1], random[Sum]()))
    }}
}}",
            pick(rng, &["0, 141", "-1, 50", "100, 151", "-1 << 63, 1 << 62", "1 << 62, -1 << 63"])
        ));
    });
}
