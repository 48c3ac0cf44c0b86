//! Loops whose checks can nearly be proved needless, and whose loads can nearly be kept.

use super::{check, pick};
use crate::common::seeds::for_each_seed;
use fastrand::Rng;

fn number(rng: &mut Rng) -> String {
    let base = pick(
        rng,
        &["i", "i", "j", "j", "n", "len(a)", "len(a)", "len(rows[i&3])", "0", "8", "int(u8(i))", "int(i8(n))"],
    );
    let change =
        pick(rng, &["", "", "", "+1", "-1", "+2", ">>1", "&7", "%8", "/2", "-i", "%len(a)", "+1<<62", "*3", "&n"]);
    format!("({base}{change})")
}

fn test(rng: &mut Rng) -> String {
    let (a, b, comparison) = (number(rng), number(rng), pick(rng, &["<", "<", "<=", ">", ">=", "!=", "=="]));
    if rng.u32(..6) == 0 {
        format!("uint({a}+zero) {comparison} uint({b}+zero)")
    } else {
        format!("{a} {comparison} {b}")
    }
}

fn statement(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..if depth == 0 { 6 } else { 10 }) {
        0 | 1 => format!("sum += a[{}]", number(rng)),
        2 => format!(
            "sum = sum*3 + {}[{}+zero]",
            pick(rng, &["rows[n&3]", "rows[i&3]", "table", "node.next.items"]),
            number(rng)
        ),
        3 => format!("sum ^= {}({}, {})", pick(rng, &["min", "max"]), number(rng), number(rng)),
        4 => format!("{}[j&1] = sum", pick(rng, &["a", "rows[n&3]", "table", "node.items"])),
        5 => pick(
            rng,
            &[
                "rows[i&3] = a[:j&3]",
                "node.next = node",
                "node.next = node.next.next",
                "a = a[1:]",
                "j++",
                "node.items = a",
            ],
        )
        .into(),
        6 => format!("if {} {{ {} }}", test(rng), pick(rng, &["break", "continue"])),
        7 | 8 => format!("if {} {{\n{}\n}} else {{\n{}\n}}", test(rng), statement(rng, depth - 1), statement(rng, 0)),
        _ => counted_loop(rng, "j", depth - 1),
    }
}

fn counted_loop(rng: &mut Rng, counter: &str, depth: u32) -> String {
    let (from, to) = (number(rng), number(rng));
    let heading = match rng.u32(..6) {
        0 => format!("{counter} := range a"),
        1 => format!("{counter} := 0; {counter} < {to}; {counter}++"),
        2 => format!("{counter} := len(a) - 1; {counter} >= {from}; {counter}--"),
        3 => format!("{counter} := {from}; {counter} <= {to}; {counter} += 2"),
        4 => format!("{counter} := {from}; {counter} != {to}; {counter}++"),
        _ => format!("{counter} := {from}; {counter} < len(a); {counter}++"),
    };
    let body: Vec<_> = (0..rng.u32(1..4)).map(|_| statement(rng, depth)).collect();
    format!("for {heading} {{\nif fuel--; fuel < 0 {{ return }}\n_ = {counter}\n{}\n}}", body.join("\n"))
}

#[test]
fn checks_fail_where_they_should() {
    for_each_seed(150, |_, rng| {
        check(&format!(
            "type Node struct {{ next *Node; items []int }}
var table [8]int
var zero int
func subject(a []int, rows [][]int, node *Node, n, i, j int) (sum int) {{
    fuel := 60
    {}
    return
}}
func attempt(length, n int) {{
    defer func() {{ fmt.Println(recover()) }}()
    a := make([]int, length)
    for i := range a {{ a[i] = i*i + 1 }}
    fmt.Println(subject(a, [][]int{{a, table[:], a[:length/2], a}}, &Node{{&Node{{items: a}}, table[:]}}, n, n&1, 1))
}}
func main() {{
    for _, n := range []int{{0, 1, 7, 8, 9, -1, 300, 1<<63 - 1, -1 << 63}} {{
        attempt(8, n)
        attempt(n&1*299, n)
    }}
}}",
            counted_loop(rng, "i", 2)
                .replace("[(0-1)]", "[0]")
                .replace("[(0+1<<62)]", "[0]")
                .replace("[(8+1<<62)]", "[0]")
        ));
    });
}

#[test]
#[cfg(jit)]
fn usual_loops_have_no_checks_left() {
    for heading in
        ["i := range a", "i := len(a) - 1; i >= 0; i--", "i := 1; i < len(a)-1; i++", "i := 0; i < len(a); i += 2"]
    {
        let listing = super::check_subject(&format!(
            "func subject(a []f64) (product f64) {{\nfor {heading} {{ product = product*a[i] + 1 }}\nreturn\n}}
            var through = subject\nfunc main() {{ fmt.Println(through([]f64{{1, 2, 3}})) }}"
        ));
        assert!(listing.contains("fmul") && !listing.contains("cold"), "{heading}\n{listing}");
    }
}

#[test]
#[cfg(jit)]
fn a_look_up_that_may_be_hoisted_keeps_its_mask() {
    let listing = super::check_subject(
        "var cell float[4, 4]
        var other = func() {}
        func subject(x int, flags []bool) (sum f64) {
            for _, flag := range flags {
                if flag && x >= 0 && x < 500 {
                    cell = num.FromBits[float[4, 4]](u9(x))
                    if x > 1000 { other() }
                    sum += f64(cell)
                }
            }
            return sum
        }
        var through = subject
        func main() { fmt.Println(through(65535, make([]bool, 20)), through(77, []bool{true})) }",
    );
    assert!(listing.contains("readonly can_move") && listing.contains(" 511"), "{listing}");
}
