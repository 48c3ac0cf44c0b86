//! Programs that are very deep or very long. Within a limit they run, and past it they are refused.

use super::common;
use apvm::{Compiler, Engine, Options};

/// What the program prints, or its first error.
fn outcome(source: &str) -> String {
    match Compiler::default().compile("p.ap", source) {
        Ok(compilation) => common::execute_on(&compilation.program, Engine::Interpreter).output,
        Err(apvm::LoadError::Compile(errors)) => errors.0[0].message.clone(),
        Err(other) => other.to_string(),
    }
}

fn chain(count: usize, link: impl Fn(usize) -> String) -> String {
    (1..=count).map(link).collect()
}

#[test]
fn nesting_runs_within_the_limit_and_is_refused_past_it() {
    let shapes: [fn(usize) -> String; 6] = [
        |n| format!("fmt.Print({}x{})", "(".repeat(n), ")".repeat(n)),
        |n| format!("fmt.Print(x{})", "*x".repeat(n)),
        |n| format!("fmt.Print({}x)", "- ".repeat(n)),
        |n| format!("{}fmt.Print(x){}", "{".repeat(n), "}".repeat(n)),
        |n| format!("{}{{ fmt.Print(x) }}", "if x == 0 {} else ".repeat(n)),
        |n| format!("{}fmt.Print(x){}", "func() {".repeat(n / 4), "}()".repeat(n / 4)),
    ];
    for shape in shapes {
        let program = |n| format!("var x = 1\nfunc main() {{ {} }}", shape(n));
        assert_eq!(outcome(&program(4_000)), "1", "{}", shape(4));
        assert!(outcome(&program(100_000)).contains("10000"), "{}", shape(4));
    }
}

#[test]
fn chains_of_declarations_are_bounded() {
    let constants = |n| {
        format!(
            "func main() {{ fmt.Print(c{n}) }}\n{}const c0 = 0",
            chain(n, |i| format!("const c{} = c{} + 1\n", n + 1 - i, n - i))
        )
    };
    assert_eq!(outcome(&constants(4_000)), "4000");
    assert!(outcome(&constants(30_000)).contains("levels deep"));
    let structs = |n| {
        format!(
            "type T0 int\n{}func main() {{ fmt.Print(T{n}{{}} == T{n}{{}}) }}",
            chain(n, |i| format!("type T{i} struct{{ f T{} }}\n", i - 1))
        )
    };
    assert_eq!(outcome(&structs(90)), "true");
    assert!(outcome(&structs(200)).contains("nests more than 100 levels"));
}

#[test]
fn instantiation_without_end_is_refused() {
    let call = |inner: &str| outcome(&format!("func f[T any, N const]() {{ {inner} }}\nfunc main() {{ f[int, 1]() }}"));
    assert!(call("f[[]T, N]()").contains("nests more than 100 levels"));
    assert!(call("f[struct{ a, b *T }, N](); f[*T, N]()").contains("nests more than 100 levels"));
    assert!(call("f[T, N+1]()").contains("levels of instantiation"));
    assert_eq!(call("if N < 500 { f[T, N+1]() } else { fmt.Print(N) }"), "500");
}

#[test]
fn types_that_share_their_parts_cost_no_more_than_their_text() {
    let aliases = chain(60, |i| format!("type F{i} = func(a, b F{})\n", i - 1));
    let literal = format!("{}int{}", "func(a, b ".repeat(60), ")".repeat(60));
    let main = format!("func main() {{ var f F60; var g {literal} = f; fmt.Print(any(g) != nil) }}");
    assert_eq!(outcome(&format!("type F0 = int\n{aliases}{main}")), "true");
}

fn assert_prints(source: &str, options: &Options, expected: &str) {
    let program = Compiler::default().compile("p.ap", source).unwrap().program;
    for &engine in common::ENGINES {
        let execution = common::execute(&program, &Options { engine, ..options.clone() });
        assert_eq!((&execution.output[..], execution.outcome.is_ok()), (expected, true), "on {engine:?}");
    }
}

#[test]
fn a_struct_in_registers_keeps_nothing_alive_once_it_is_dead() {
    let source = "type Buffer struct { bytes []u8; count int }
        var sink int
        func use(b Buffer) { for range b.count { sink += len(b.bytes) } }
        func descend(n int) (depth int) {
            for range min(n, 1) {
                var b Buffer
                b.bytes = make([]u8, 1<<20)
                for i := range n { b.count += i & 1; b.count ^= 1 }
                use(b)
                depth += descend(n-1) + 1
            }
            return depth
        }
        func main() { fmt.Print(descend(100)) }";
    assert_prints(source, &Options { heap_bytes: 32 << 20, ..Options::default() }, "100");
}

#[test]
fn a_recursion_does_not_take_its_objects_onto_the_stack() {
    let source = "func descend(n int) int {
            if n == 0 { return 0 }
            counts := make([]int, 48)
            counts[n%48] = 1
            return counts[n%48] + descend(n-1)
        }
        func main() { fmt.Print(descend(5000)) }";
    assert_prints(source, &Options { stack_bytes: 1 << 20, ..Options::default() }, "5000");
}
