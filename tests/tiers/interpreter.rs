//! What the interpreter carries from one instruction to the next: the latest result, shared handlers, jump tables and
//! copies of short callees.
//!
//! Each program is dense in chains of simple instructions. Its twin has a routine after every instruction, across which
//! nothing is carried, and so runs each just as the tests of single instructions do.

use crate::common::seeds::for_each_seed;
use crate::common::{Execution, assemble, execute, execute_on};
use crate::programs::first_difference;
use crate::random::Random;
use apvm::{Engine, Options};
use fastrand::Rng;

/// Every sequence has four elements, and `i` and `j` are always within them.
const PRELUDE: &str = r#"
type Pair = struct { low i32, high i32 }
type Node = struct { next *Node, v i64, f f64, w i32, h fixed[16, 8, Sat, NearestEven], pair Pair, items []i64, array [4]i64, shape any }
class node "node" *Node { "get" = get }
var word i64
var state u32
var row [4]i64
var grid [4][4]i32
var table [4][4]i64
get(n *Node, x i64) i64 {
  #branch
  load r1 n.v
  sub r1 r1 x
end:
  ret r1
}
again(depth i64, x i64) i64 {
top:
  ble depth 0 done
  sub depth depth 1
  bgt depth 1 top
  call x = again(depth, x)
  add x x 7
done:
  ret x
}
pick(s []i64, at i64) i64 {
  #branch
  var unset f64
  div unset unset unset
  load r1 s[at]
  add r2 r2 r1
end:
  ret r2
}
grow(n *Node, x i64) {
  #branch
  var fresh *Node
  new fresh
  store fresh.v x
  load x fresh.v
  store n.v x
end:
}
second(s []i64, x i64, y f64) (i64, f64) {
  store s[1] x
  add y y y
  ret x y
}
"#;

const SETUP: &str = "var a, b, c, d, i, j, k, n0, n1, n2 i64
var ua, ub u32
var ia, ib i32
var wa, wb u64
var ba, bb u8
var ha, hb u16
var qa, qb fixed[16, 8, Sat, NearestEven]
var x, y, z f64
var sa, sb f32
var na, nb f16
var p, q bool
var pa, pb Pair
var node, other *Node
var ints, more []i64
var doubles []f64
var bytes []u8
var halves []u16
var signed []i32
var unsigned []u32
var rows [][]i64
var pairs []Pair
var local [4]i64
var shape any
var bound func(i64) i64
make ints 4
make more 4
make doubles 4
make bytes 4
make halves 4
make signed 4
make unsigned 4
make pairs 4
make rows 4
store rows[0] ints
store rows[1] more
store rows[2] more
store rows[3] ints
new node
new other
box shape node other
store node.next other
store other.next node
store node.items ints
store other.items more
store node.shape shape
store other.shape shape";

/// Registers of one type, with the instructions, literals and places that suit it. `?` stands for an index.
struct Family {
    registers: &'static [&'static str],
    operators: &'static [&'static str],
    literals: &'static [&'static str],
    places: &'static [&'static str],
}

const INTEGER: &[&str] = &["add", "add", "add", "sub", "sub", "mul", "and", "or", "xor", "min", "max"];
const REAL: &[&str] = &["add", "add", "sub", "mul", "mul", "div"];
const SMALL: &[&str] = &["1", "2", "3", "7", "100"];
const FRACTIONS: &[&str] = &["0.0", "0.5", "-1.25", "3.0"];

#[rustfmt::skip]
const FAMILIES: [Family; 10] = [
    Family {
        registers: &["a", "b", "c", "d"],
        operators: INTEGER,
        literals: &["0", "1", "-1", "5", "1000003", "0x7fffffffffffffff", "-0x8000000000000000"],
        places: &[
            "ints[?]", "ints[?]", "more[?]", "node.v", "other.next.v", "node.items[?]", "node.array[?]", "local[?]",
            "word", "row[?]", "rows[?][?]", "table[?][?]",
        ],
    },
    Family { registers: &["ua", "ub"], operators: INTEGER, literals: SMALL, places: &["unsigned[?]", "state"] },
    Family {
        registers: &["ia", "ib"],
        operators: INTEGER,
        literals: SMALL,
        places: &["signed[?]", "node.w", "grid[?][?]", "pa.low", "pa.high", "pairs[?].high"],
    },
    Family { registers: &["wa", "wb"], operators: INTEGER, literals: &["0", "9", "0xffffffffffffffff"], places: &[] },
    Family { registers: &["ba", "bb"], operators: INTEGER, literals: SMALL, places: &["bytes[?]"] },
    Family { registers: &["ha", "hb"], operators: INTEGER, literals: SMALL, places: &["halves[?]"] },
    Family { registers: &["qa", "qb"], operators: &["add", "sub", "mul"], literals: FRACTIONS, places: &["node.h"] },
    Family {
        registers: &["x", "y", "z"],
        operators: REAL,
        literals: FRACTIONS,
        places: &["doubles[?]", "node.f", "node.next.f"],
    },
    Family { registers: &["sa", "sb"], operators: REAL, literals: FRACTIONS, places: &[] },
    Family { registers: &["na", "nb"], operators: REAL, literals: FRACTIONS, places: &[] },
];
const CONDITIONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];

#[test]
fn chains_of_instructions_do_what_each_does_alone() {
    let returned = for_each_seed(300, |seed, rng| {
        let lines = Writer::main(rng);
        let (source, twin) = (source(&lines, ""), source(&lines, "seed 0\n"));
        let (program, expected) = (assemble(&source), execute_on(&assemble(&twin), Engine::Interpreter));
        let check = |found: &Execution| {
            if let Some(difference) = first_difference(&expected, found) {
                panic!("{source}\nThe program above differs from its twin\n{difference}");
            }
        };
        let found = execute_on(&program, Engine::Interpreter);
        check(&found);
        let counts = |it: &Execution| it.functions.iter().map(|it| (it.calls, it.back_edges)).collect::<Vec<_>>();
        assert_eq!(counts(&found), counts(&expected), "{source}");
        if seed % 30 == 0 {
            let options =
                Options { engine: Engine::Interpreter, collect_at_every_allocation: true, ..Options::default() };
            check(&execute(&program, &options));
            let hot_back_edges = rng.u32(2..9);
            check(&execute(
                &program,
                &Options { engine: Engine::Auto, hot_calls: 3, hot_back_edges, ..Options::default() },
            ));
        }
        expected.outcome.is_ok()
    });
    assert!(returned.len() < 20 || 2 * returned.iter().filter(|&&it| it).count() > returned.len());
}

#[test]
fn division_by_a_constant_is_exact() {
    for_each_seed(4, |_, rng| {
        let (mut code, mut expected) = (String::new(), String::new());
        for bits in 1..63 {
            for divisor in
                [1 << bits, (1 << bits) + 1, i64::MAX >> (62 - bits), rng.i64(1 << bits..=i64::MAX >> (62 - bits))]
            {
                let multiple = i64::MAX / divisor * divisor;
                for dividend in [i64::MIN, -multiple, 1 - multiple, -1, multiple - 1, multiple, i64::MAX, rng.i64(..)] {
                    code += &format!("mov r1 {dividend}\ndiv r2 r1 {divisor}\nrem r3 r1 {divisor}\niout r2\niout r3\n");
                    expected += &format!("{}\n{}\n", dividend / divisor, dividend % divisor);
                }
            }
        }
        assert!(execute_on(&assemble(&format!("main {{\n{code}}}")), Engine::Interpreter).output == expected);
    });
}

/// Each instruction has a line of its own in backtraces, whatever comes between.
fn source(lines: &[String], between: &str) -> String {
    let line = |(number, line): (u32, &String)| match line.ends_with(':') {
        true => format!("{line}\n"),
        false => format!("{line} @{number}\n{between}"),
    };
    // A branch keeps a function from being copied into its callers.
    let prelude = PRELUDE.replace("#branch", if between.is_empty() { "" } else { "bne 0 0 end" });
    format!("{prelude}main {{\n{SETUP}\n{}}}", (1..).zip(lines).map(line).collect::<String>())
}

struct Writer<'a> {
    rng: &'a mut Rng,
    lines: Vec<String>,
    /// The register that was written last, which the next instruction is likely to read.
    latest: &'static str,
    family: &'static Family,
    labels: u32,
}

impl Writer<'_> {
    fn main(rng: &mut Rng) -> Vec<String> {
        let mut writer = Writer { rng, lines: Vec::new(), latest: "a", family: &FAMILIES[0], labels: 0 };
        for _ in 0..12 {
            for register in FAMILIES.iter().flat_map(|family| family.registers) {
                if writer.rng.bool() {
                    let number = writer.rng.i8(..);
                    writer.add(format!("convert {register} {number}:i8"));
                }
            }
            writer.block(0);
            writer.print_all();
        }
        writer.lines
    }

    fn add(&mut self, lines: impl AsRef<str>) {
        self.lines.extend(lines.as_ref().lines().map(String::from));
    }

    fn label(&mut self) -> String {
        self.labels += 1;
        format!("l{}", self.labels)
    }

    /// Floats go as their bits, so that a NaN which is not the default one shows.
    fn print_all(&mut self) {
        for register in FAMILIES.iter().flat_map(|family| family.registers) {
            self.add(format!("fout {register}"));
        }
        self.add("bitcast k x\niout k\nbitcast k y\niout k");
    }

    fn register(&mut self) -> &'static str {
        let registers = self.family.registers;
        if registers.contains(&self.latest) && self.rng.bool() { self.latest } else { self.rng.pick(registers) }
    }

    fn operands(&mut self) -> String {
        let (lhs, rhs, literal) = (self.register(), self.register(), self.rng.pick(self.family.literals));
        match self.rng.u32(..8) {
            0 => format!("{literal} {rhs}"),
            1..4 => format!("{lhs} {literal}"),
            _ => format!("{lhs} {rhs}"),
        }
    }

    fn destination(&mut self) -> &'static str {
        self.latest = self.register();
        self.latest
    }

    fn place(&mut self) -> String {
        let mut place = self.rng.pick(self.family.places).to_owned();
        while place.contains('?') {
            let index = if self.rng.one_in(400) { "a" } else { self.rng.pick(&["i", "i", "j", "j", "2"]) };
            if matches!(index, "i" | "j") && self.rng.bool() {
                let from = self.rng.pick(FAMILIES[0].registers);
                self.add(format!("and {index} {from} 3"));
            }
            place = place.replacen('?', index, 1);
        }
        place
    }

    fn block(&mut self, depth: u32) {
        for _ in 0..self.rng.u32(1..8) {
            if self.rng.one_in(3) {
                self.family =
                    &FAMILIES[if self.rng.bool() { self.rng.pick(&[0, 0, 7]) } else { self.rng.u8(..10).into() }];
            }
            match self.rng.u32(..if depth < 3 { 20 } else { 16 }) {
                0..6 => self.arithmetic(),
                6..12 if !self.family.places.is_empty() => self.memory(),
                6..14 => self.miscellany(),
                14 | 15 => self.objects(),
                16 | 17 => self.choice(depth),
                18 => self.repetition(depth),
                _ => self.switch(depth),
            }
        }
    }

    fn arithmetic(&mut self) {
        let (operator, operands) = (self.rng.pick(self.family.operators), self.operands());
        let dst = self.destination();
        self.add(format!("{operator} {dst} {operands}"));
    }

    fn memory(&mut self) {
        let place = self.place();
        let line = match self.rng.u32(..8) {
            0 => format!("store {place} {}", self.rng.pick(self.family.literals)),
            1..4 => format!("store {place} {}", self.register()),
            _ => format!("load {} {place}", self.destination()),
        };
        self.add(line);
    }

    fn miscellany(&mut self) {
        let (src, operands, condition) = (self.register(), self.operands(), self.rng.pick(&CONDITIONS));
        let line = match self.rng.u32(..6) {
            0 => format!("mov {} {src}", self.destination()),
            1 => format!("mov {} {}", self.destination(), self.rng.pick(self.family.literals)),
            2 => format!(
                "{condition} p {operands}\nselect {} p {}",
                self.rng.pick(self.family.registers),
                self.operands()
            ),
            3 | 4 if self.family.operators == INTEGER => {
                let operator = self.rng.pick(&["shl", "shr", "div", "rem", "rotl"]);
                format!("{operator} {} {src} {}", self.destination(), self.rng.pick(&SMALL[..4]))
            }
            // A float may be a NaN, which no other kind of number takes.
            _ => {
                let first = if self.family.operators == REAL { 7 } else { 0 };
                self.family = &FAMILIES[usize::from(self.rng.u8(first..10))];
                format!("convert {} {src}", self.destination())
            }
        };
        self.add(line);
    }

    fn objects(&mut self) {
        self.family = &FAMILIES[0];
        let (src, dst) = (self.register(), self.destination());
        let lines = [
            format!("call {dst} = get(node, {src})"),
            format!("and k {src} 3\ncall {dst} = again(k, {src})"),
            format!("call {dst} = pick(more, {})", if self.rng.one_in(30) { src } else { "j" }),
            format!("call grow(node, {src})"),
            format!("call {dst}, x = second(more, {src}, y)"),
            format!("load shape node.shape\nmethod bound shape \"get\"\ninvoke {dst} = bound({src})"),
            format!("load other node.next\nload {dst} other.v"),
            format!("load node node.next\nstore node.v {src}"),
            format!("load more other.items\nlen {dst} more"),
            format!("slice more ints 0 3\nappend more more {src}\nload {dst} more[3]"),
            "load pa pairs[i]\nstore pa.high ia\nstore pairs[j] pa\nload ib pairs[j].high".into(),
            "load pb node.pair\nmov pa pb\nstore pa.high ib\nstore node.pair pa".into(),
            if self.rng.one_in(20) { "mov other nil".into() } else { "mov other node".into() },
        ];
        let lines = self.rng.pick(&lines);
        self.add(lines);
    }

    fn choice(&mut self, depth: u32) {
        let (otherwise, end) = (self.label(), self.label());
        let (condition, operands) = (self.rng.pick(&CONDITIONS), self.operands());
        match self.rng.u32(..4) {
            0 => self.add(format!("{condition} q {operands}\nbf q {otherwise}")),
            _ => self.add(format!("b{condition} {operands} {otherwise}")),
        }
        self.block(depth + 1);
        if self.rng.bool() {
            self.add(format!("jmp {end}\n{otherwise}:"));
            self.block(depth + 1);
            self.add(format!("{end}:"));
        } else {
            self.add(format!("{otherwise}:"));
        }
    }

    /// The header may read the counter, and be reached by edges on which that is not the latest result.
    fn repetition(&mut self, depth: u32) {
        let (header, end, n) = (self.label(), self.label(), format!("n{depth}"));
        self.add(format!("mov {n} 0"));
        match self.rng.u32(..4) {
            0 => self.add(format!("add a a 1\nblt a b {header}\nadd b b 1")),
            1 => self.arithmetic(),
            _ => {}
        }
        self.add(format!("{header}:"));
        if self.rng.bool() {
            self.add(format!("add c {n} c"));
        }
        if self.rng.one_in(4) {
            self.add(format!("add {n} {n} 1\nbge {n} 5 {end}\nadd d d c\nblt d a {header}"));
        }
        let endings = [
            format!("add {n} {n} 1\nblt {n} 4 {header}"),
            format!("add {n} {n} 1\nblt {n} j {header}"),
            format!("add {n} {n} 1\nble {n} i {header}"),
            format!("add {n} {n} 2\nadd {n} {n} -1\nblt {n} j {header}"),
            format!("add {n} {n} 1\nadd {n} {n} i\nblt {n} j {header}"),
            format!("add {n} {n} 1\nbgt {n} 2 {end}\njmp {header}"),
        ];
        self.block(depth + 1);
        let ending = self.rng.pick(&endings);
        self.add(format!("{ending}\n{end}:"));
    }

    /// Cases may repeat, and code may jump in among the tests.
    fn switch(&mut self, depth: u32) {
        let (middle, end, cases) = (self.label(), self.label(), [(); 3].map(|()| self.label()));
        let from = self.rng.pick(FAMILIES[0].registers);
        self.add(format!("rem k {from} 5"));
        if self.rng.one_in(3) {
            self.add(format!("add b b 1\nblt a b {middle}"));
        }
        for test in 0..self.rng.u32(3..8) {
            let (constant, case) = (self.rng.i8(-3..4), self.rng.pick(&cases));
            self.add(format!("beq k {constant} {case}"));
            if test == 1 {
                self.add(format!("{middle}:"));
            }
        }
        for case in cases {
            self.add("add c k c");
            self.block(depth + 2);
            if self.rng.bool() {
                self.add(format!("jmp {end}"));
            }
            self.add(format!("{case}:"));
        }
        self.add(format!("{end}:"));
    }
}
