//! Loops over slices that the JIT may vectorise: the slices may overlap or end too soon, and the loop may leave early.

use super::{assert_one_in, check_subject, pick};
use crate::common::seeds::for_each_seed;
use fastrand::Rng;

const INTEGERS: [&str; 14] =
    ["u1", "i8", "u8", "u12[Sat]", "i16", "u16", "i16[Sat]", "i24[Sat]", "u24", "i32", "u32", "i37", "i64", "u64"];
const FIXED: [&str; 4] =
    ["fixed[16, 14, Sat, NearestEven]", "fixed[24, 23, Sat, HalfUp]", "ufixed[8, 4]", "fixed[32, 16, Trap]"];
const FLOATS: [&str; 6] = ["f32", "f32", "f64", "f64", "f16", "bf16"];

struct Generator<'r> {
    rng: &'r mut Rng,
    is_integer: bool,
    is_float: bool,
}

impl Generator<'_> {
    fn leaf(&mut self) -> String {
        let usual = ["a[i]", "a[i]", "b[i]", "b[i]", "c", "out[i]", "T(other[i])", "T(seed >> 20)"];
        let rare = [
            "a[i+1]",
            "b[i+offset]",
            "b[to-i]",
            "a[offset]",
            "T(i)",
            "*p",
            "a[2*i]",
            "b[2*i+1]",
            "a[4*i]",
            "T(other[i] + U(b[i]))",
        ];
        if self.rng.u32(..4) == 0 { pick(self.rng, &rare) } else { pick(self.rng, &usual) }.into()
    }

    fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let (x, y) = (self.value(depth - 1), self.value(depth / 2));
        match self.rng.u32(..9) {
            0..=2 => format!("({x} {} {y})", pick(self.rng, &["+", "-", "*"])),
            3 => format!("{}({x}, {y})", pick(self.rng, &["min", "max"])),
            4 => format!("{}({x})", pick(self.rng, &["-", "num.Abs"])),
            5 if self.is_float => format!("num.FMA[T]({x}, {y}, c)"),
            6 if self.is_float => format!("(num.Sqrt({x}) / {y})"),
            _ if self.is_float => format!("num.Floor({x})"),
            5 | 6 if self.is_integer => format!("({x} {} {y})", pick(self.rng, &["&", "|", "^", "&^"])),
            7 if self.is_integer && self.rng.bool() => format!("num.RotateLeft({x}, 5)"),
            _ => format!(
                "({x} {} {})",
                pick(self.rng, &["<<", ">>", ">>"]),
                pick(self.rng, &["1", "3", "15", "17", "33", "(offset & 7)"])
            ),
        }
    }

    fn statement(&mut self) -> String {
        let (depth, test) = (self.rng.u32(..3), pick(self.rng, &["<", "<=", "==", "!=", ">"]));
        let (x, y) = (self.value(depth), self.leaf());
        match self.rng.u32(..16) {
            0..=2 => format!("out[i] = {x}"),
            3 => format!("{} = {x}", pick(self.rng, &["out[i+1]", "out[to-i]", "a[i]", "*p", "out[2*i]", "a[2*i+1]"])),
            4 => format!("other[i] = U({x})"),
            5 => format!("{{ v := {x}; if v {test} {y} {{ v = c }}; out[i] = v }}"),
            6 => format!("sum {} S(num.Bits({x}))", pick(self.rng, &["+=", "-=", "^=", "|=", "&="])),
            7 => format!("sum = sum*31 + S(num.Bits({x}))"),
            8 => format!("if {x} {test} {y} {{ count++ }}"),
            9 => format!("best = {}(best, {x})", pick(self.rng, &["min", "max"])),
            10 => format!("if {x} > best {{ best = {x} }}"),
            11 => format!("if a[i] == c {{ {} }}", pick(self.rng, &["break", "panic(i)"])),
            12 => "seed = seed*1664525 + 1013904223; out[i] = T(seed >> 24)".into(),
            13 => format!("out[2*i], out[2*i+1], flags[2*i] = {x}, {y}, {y} {test} c"),
            14 if !self.is_float => format!(
                "{{ v := {y}; for k := range 14 {{ if v < all[k] {{ v += b[i] >> k }} else {{ v -= c }} }}; out[i] = v }}"
            ),
            _ => format!("flags[i] = {x} {test} {y}"),
        }
    }
}

#[test]
fn maps_reductions_and_searches() {
    let outcomes = for_each_seed(160, |_, rng| {
        let family = [&INTEGERS[..], &INTEGERS, &FIXED, &FLOATS][rng.usize(..4)];
        let any = [&INTEGERS[..], &FIXED, &FLOATS].concat();
        let (ty, other, sum) =
            (pick(rng, family), pick(rng, &any), pick(rng, &["u32", "u32", "u8", "i20", "i37", "int"]));
        let generator = &mut Generator { is_integer: family == INTEGERS, is_float: family == FLOATS, rng };
        let body: Vec<_> = (0..generator.rng.u32(1..4)).map(|_| generator.statement()).collect();
        let heading = pick(
            rng,
            &[
                "i := from; i < to; i++",
                "i := from; i < to; i++",
                "i := range out",
                "i := from; i <= to; i++",
                "i := to - 1; i >= from; i--",
                "i := from; i != to; i++",
            ],
        );
        let source = format!(
            "type (T = {ty}; U = {other}; S = {sum})
var seed u32 = 1
var state u64 = 1
func random[V num.Number]() V {{
    state = state*6364136223846793005 + 1442695040888963407
    switch state >> 20 & 15 {{
    case 0: return num.Min[V]()
    case 1, 2, 3, 4: return num.FromBits[V](uint[num.Width[V]()](state >> 7 ^ state << 30))
    }}
    return V(num.Abs(f64(i8(state >> 40))) / {scale})
}}
func subject(out, a, b []T, other []U, flags []bool, p *T, c T, from, to, offset int) (sum S, best T, count int) {{
    sum, best = 5, c
    all := (*[14]T)(b)
    _ = all
    for {heading} {{
        {body}
    }}
    return
}}
var through = subject
func attempt(out, a, b, from, to, offset int) {{
    all, other, flags := make([]T, 160), make([]U, 50), make([]bool, 50)
    for i := range all {{ all[i], other[i%50] = random[T](), random[U]() }}
    defer func() {{
        var digest u64
        for i, x := range all {{
            digest = digest*1000003 + u64(num.Bits(x)) + 7*u64(num.Bits(other[i%50]))
            if flags[i%50] {{ digest++ }}
        }}
        fmt.Println(digest, seed, recover())
    }}()
    sum, best, count := through(all[out:out+45], all[a:a+44], all[b:b+46], other, flags, &all[20*offset], all[30], from, to, offset)
    fmt.Println(sum, num.Bits(best), count)
}}
func main() {{
    for _, it := range [][6]int{{
        {{50, 0, 100, 0, 41, 2}}, {{50, 0, 100, 3, 19, 0}}, {{1, 0, 3, 0, 21, 5}}, {{0, 0, 0, 1, 40, 3}}, {{50, 100, 0, 0, 70, 1}}, {{9, 9, 60, -1, 30, 7}},
        {{{}, 10, {}, 0, 40, 1}}, {{10, {}, 100, 2, 35, 0}},
    }} {{
        attempt(it[0], it[1], it[2], it[3], it[4], it[5])
    }}
}}",
            rng.u32(..20),
            rng.u32(..20),
            rng.u32(..20),
            scale = if family == FIXED || FIXED.contains(&other) { 256 } else { 4 },
            body = body.join("\n        "),
        );
        let listing = check_subject(&source);
        ["16x8", "32x4", "64x2"].iter().any(|it| listing.contains(it))
    });
    assert_one_in(4, &outcomes);
}
