//! Generated loops over slices of narrow floats, on which compiled code must agree with the interpreter. Most can run on
//! vectors. The rest come close: their slices overlap or are too short, or they carry a value.

use crate::common::seeds::for_each_seed;
use crate::common::{execute, report};
use crate::types::pick;
use apvm::num::NumberType;
use apvm::{Compiler, Dump, Engine, Options};
use fastrand::Rng;

const ON_VECTORS: [&str; 8] = ["f16", "f16", "bf16", "f32", "f8e4m3fn", "f8e4m3fn[Sat]", "f8e5m2fnuz", "f16[Sat]"];
const OTHERS: [&str; 4] = ["f16[Up]", "bf16[Stochastic]", "tf32", "f8e5m2[FlushToZero]"];
const LOOPS_PER_PROGRAM: usize = 6;

#[test]
fn loops_over_slices() {
    let counts = for_each_seed(12, |_, rng| {
        let source = program(rng);
        let program =
            Compiler::default().compile("loops.ap", &source).unwrap_or_else(|error| panic!("{error}")).program;
        let expected = execute(&program, &Options { engine: Engine::Interpreter, ..Options::default() });
        assert!(expected.outcome.is_ok(), "{:?} from\n{source}", expected.outcome);
        // This enters the loops in mid-run.
        let switching =
            Options { hot_calls: u32::MAX, hot_back_edges: 3, dump: Some(Dump::Clif), ..Options::default() };
        let compiled = Options { engine: Engine::Jit, ..switching.clone() };
        let listings = [switching, compiled].map(|options| {
            let found = execute(&program, &options);
            let difference = expected.output.lines().zip(found.output.lines()).find(|(a, b)| a != b);
            assert!(expected.output == found.output, "{source}\n{:?} gives {difference:#?}", options.engine);
            found.errors
        });
        // A plan is given its addresses in a slot of the machine's stack.
        listings[1].matches("explicit_slot").count()
    });
    let plans = counts.iter().sum::<usize>();
    report(&format!("loops over slices: {plans} copies of loops have vector code"));
    assert!(counts.len() < 12 || plans >= counts.len());
}

fn program(rng: &mut Rng) -> String {
    let [lead, other] = [(); 2].map(|()| if rng.u8(..6) == 0 { pick(rng, &OTHERS) } else { pick(rng, &ON_VECTORS) });
    let [lead_bits, other_bits] = [lead, other].map(|name| match name.parse() {
        Ok(NumberType::Float(ty)) => ty.format().width(),
        _ => panic!("{name} is no float"),
    });
    let (mut functions, mut calls) = (String::new(), String::new());
    for number in 0..LOOPS_PER_PROGRAM {
        functions += &format!(
            "func loop{number}(out, a []T, b []U, grid *[2][400]T, k T, from, to int) T {{
                last := k
                for i := from; i < to; i++ {{\n{}}}
                return last
            }}\n",
            (0..rng.u8(1..=2)).map(|_| statement(rng)).collect::<String>()
        );
        for _ in 0..4 {
            let out = pick(rng, &["c", "c", "c", "a", "a[1:]", "a[17:]", "a[200:]", "c[:40]", "grid[1][:]"]);
            let (grid, from) = (pick(rng, &["grid", "grid", "grid", "grid", "nil"]), pick(rng, &[0, 1, 1, 1, 5]));
            let to = from + pick(rng, &[-3, 15, 16, 32, 50, 64, 300, 399]);
            calls += &format!(
                "fill(a, b, grid)\ntry(func() T {{ return loop{number}({out}, a, b, {grid}, a[9], {from}, {to}) }})
                show(a, c, grid[1][:])\n"
            );
        }
    }
    format!(
        "type T = {lead}\ntype U = {other}\nvar state uint64 = {}\nvar table = make([]T, 400)
        func next() uint64 {{
            state = state*6364136223846793005 + 1442695040888963407
            return state >> 32
        }}
        func fill(a []T, b []U, grid *[2][400]T) {{
            for i := range 400 {{
                a[i], b[i] = num.FromBits[T](u{lead_bits}(next())), num.FromBits[U](u{other_bits}(next()))
                grid[0][i], grid[1][i], table[i] = T(int8(next())), a[i/2], T(1/f32(int8(next())))
            }}
        }}
        func try(run func() T) {{
            defer func() {{ fmt.Println(recover()) }}()
            fmt.Println(num.Bits(run()))
        }}
        func show(slices ...[]T) {{
            for _, slice := range slices {{
                var sum uint64
                for _, x := range slice {{
                    sum = sum*1000003 + uint64(num.Bits(x))
                }}
                fmt.Println(sum)
            }}
        }}
        {functions}
        func main() {{
            a, b, c, grid := make([]T, 400), make([]U, 400), make([]T, 400), new([2][400]T)
            {calls}
        }}",
        rng.u64(..)
    )
}

fn statement(rng: &mut Rng) -> String {
    let (value, other) = (operation(rng, 2), expression(rng, 1));
    match rng.u8(..12) {
        0 => format!("last += {value}\nout[i] = last * {other}\n"),
        1 => format!("last = {value}\nout[i] = last\n"),
        2 => format!("out[i] += {value}\n"),
        3 => format!("grid[1][i] = {value}\n"),
        4 => format!("{{\nx := {value}\nout[i] = x\ngrid[1][i] = x - {other}\n}}\n"),
        _ => format!("out[i] = {value}\n"),
    }
}

fn expression(rng: &mut Rng, depth: u32) -> String {
    let leaves =
        ["a[i]", "a[i]", "a[i-1]", "a[i+1]", "a[20]", "T(b[i])", "k", "grid[0][i]", "grid[from&1][i]", "table[i]"];
    if depth == 0 || rng.bool() { pick(rng, &leaves).into() } else { operation(rng, depth - 1) }
}

fn operation(rng: &mut Rng, depth: u32) -> String {
    let (a, b, operator) = (expression(rng, depth), expression(rng, depth), pick(rng, &["+", "-", "*", "/"]));
    match rng.u8(..16) {
        0 => format!("{}({a}, {b})", pick(rng, &["min", "max"])),
        1 => format!("{}({a})", pick(rng, &["-", "num.Abs", "num.Sqrt", "num.Tanh"])),
        2 => format!("T(f32({a}) {operator} f32({b}))"),
        3 => format!("T(U({a}) {operator} b[i])"),
        4 => format!("num.{}[T]({a}, b[i])", pick(rng, &["Add", "Mul"])),
        5 | 6 => format!("({a} {operator} {})", pick(rng, &["2", "0.25", "1.5", "-3"])),
        _ => format!("({a} {operator} {b})"),
    }
}
