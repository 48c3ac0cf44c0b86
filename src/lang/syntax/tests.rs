use bumpalo::Bump;

use super::ast::FunctionBody;
use super::*;
use crate::lang::limits;
use crate::lang::source::Source;

const START: u32 = 100;

fn source(text: &str) -> Source<'_> {
    Source { name: "test.ap", text, start: START }
}

/// The listing on one line, with parentheses in place of indentation.
fn tree(text: &str) -> String {
    let arena = Bump::new();
    let file = parse(&arena, source(text), Bodies::Parse).unwrap_or_else(|errors| panic!("{text}: {errors:?}"));
    let (mut flat, mut level) = (String::new(), 0);
    for line in list_tree(&file).lines() {
        let title = line.trim_start();
        let next = (line.len() - title.len()) / 2;
        if !flat.is_empty() {
            flat += &if next > level { "(".to_owned() } else { ")".repeat(level - next) + ", " };
        }
        flat += title;
        level = next;
    }
    flat + &")".repeat(level)
}

/// Each as `line: message; help`.
fn errors(text: &str) -> Vec<String> {
    let describe = |error: SyntaxError| {
        let line = text[..(error.span.start - START) as usize].matches('\n').count() + 1;
        format!("{line}: {}; {}", error.message, error.help.unwrap_or_default())
    };
    parse(&Bump::new(), source(text), Bodies::Parse).err().into_iter().flatten().map(describe).collect()
}

/// Each line of `table` is a piece of source, ` => ` and what to expect. A `¶` stands for the end of a line.
fn cases(table: &str) -> impl Iterator<Item = (String, &str)> {
    let rows = table.trim().lines().map(|row| row.trim().split_once(" => ").unwrap());
    rows.map(|(text, expected)| (text.replace('¶', "\n"), expected))
}

#[test]
fn declarations() {
    let table = "
        type T[P *C] int => type T(array of(*(P, C), int))
        type T[P *C,] int => type T(type parameter P(*(C)), int)
        type T[P *C | ~int] = P => alias T(type parameter P(|(*(C), ~(int))), P)
        type T[P ([]int)] P => type T(type parameter P(parentheses(slice of(int))), P)
        type T[P []E, E any] P => type T(type parameter P(slice of(E)), type parameter E(any), P)
        type T [N]int => type T(array of(N, int))
        type T[W, S const] fixed[W, -S] => type T(constant parameter W S, index(fixed, W, -(S)))
        func f[N const](x uint[2*N]) => func f(constant parameter N, parameter x(index(uint, *(2, N))))
        func f(a [2][3]int) => func f(parameter a(array of(2, array of(3, int))))
        func f(f16[Sat][Up]) => func f(parameter(index(index(f16, Sat), Up)))
        func f(a, b [2][]T, c ...int) => func f(parameter a b(array of(2, slice of(T))), variadic c(int))
        func (p *T[K]) f() (a, b) => func f(receiver p(*(index(T, K))), result(a), result(b))
        type T struct { L[int] `x`; *p.U } => type T(struct(embedded L(index(L, int), \"x\"), embedded U(*(.U(p)))))
        type T interface { f(); ~int | U } => type T(interface(method f, |(~(int), U)))
        var x float[4, 3, Bias[7]] => var x(type(index(float, 4, 3, index(Bias, 7))))
        const (a u8 = iota¶b) => const a (iota 0)(type(u8), values(iota)), const b (iota 1) as above
        #!/bin/apvm¶package p¶import (. \"a\"; \"b/c\") => package p, import . \"a\", import \"b/c\"";
    for (text, expected) in cases(table) {
        assert_eq!(tree(&text), expected);
    }
}

#[test]
fn statements() {
    let table = r#"
        a - b - c*d == e || !f => ||(==(-(-(a, b), *(c, d)), e), !(f))
        x &^= -y.z[1:][:2:3] => &^=(x, -(slice(slice(.z(y), low(1)), high(2), max(3))))
        f(<-chan <-chan T, <-c) => call(f, <-chan(<-chan(T)), <-(c))
        f([]T{{1}, 2: x}...) => call ...(f, composite(type(slice of(T)), composite(1), keyed(2, x)))
        if x == T {} else if (T{}) {} => if(==(x, T), then, else(if(parentheses(composite(type(T))), then)))
        for i := range [...]int{} {} => range(define(i), composite(type(array of ...(int))), body)
        for ; ; i++ {} => for(post(++(i)), body)
        switch f(); v := x.(type) { case nil: } => switch(init(call(f)), type of v(x), case(nil), then)
        a: b: goto a; c: => label a(label b(goto a)), label c
        spawn := spawn(1) => define spawn(call(spawn, 1))
        x /* ¶ */ y // ¶ z => x, y, z
        f(0x_1p-2, 0x1e+2, 09.5, 09i, .5e+1) => call(f, 0x_1p-2, +(0x1e, 2), 09.5, 09i, .5e+1)
        f('\'', '\377', "\u00e9\x41\n", "\xff", `\n`) => call(f, '\'', 'ÿ', "éA\n", "\xff", "\\n")
        größe, 数 = हिंदी, x१ => assign(targets(größe, 数), values(हिंदी, x१))"#;
    for (text, expected) in cases(table) {
        assert_eq!(tree(&format!("func f() {{ {text} }}")), format!("func f(body({expected}))"));
    }
}

#[test]
fn every_kind_of_line_end_gives_the_same_tree() {
    let text = "func f() {\n\tx := `a\nb` // c\n\treturn\n}\n";
    assert_eq!(tree(&text.replace('\n', "\r\n")), tree(text));
    assert_eq!(tree(&text.replace('\n', "\r")), tree(text));
}

#[test]
fn each_mistake_gets_one_error() {
    let table = "
        x := 08 => `8` is not an octal digit
        x := 1__0 => between two digits
        x := 0x1.8 => needs an exponent
        x := 1e+ => exponent has no digits
        x := 'ab' => exactly one character
        x := \"\\ud800\" => not a Unicode character
        x := \"a => no closing quote
        x := `a => no closing backquote
        x := “a” => use the straight quote
        x :=\u{a0}1 => no-break space U+00A0
        x := \"\0\" => not valid UTF-8
        // \u{feff} => byte-order mark
        f(1,¶2¶) => end this line with a comma
        f(1, g(2) => expected `,` or `)`
        x := []int{¶1¶2,¶} => end this line with a comma
        if x¶{¶f()¶} => move the `{` up
        if x¶f()¶} => expected `{`
        if x {¶}¶else {¶} => on the same line
        if x = 1 {} => use `==`
        if x == T{1} {¶} => goes in parentheses
        if x {¶f() => expected `}` before this function
        while x < 1 {¶f()¶} => every loop is a `for`
        for ; ; i := 1 {} => cannot declare
        for a, b, c := range x {} => at most two
        switch {¶default:¶default:¶} => already has
        switch 1 + x.(type) {} => subject of a switch
        y := x.(type) => subject of a switch
        a.b := 1 => only names
        x[1::3] => only `low`
        f(a..., b) => only the last argument
        defer (f()) => no parentheses
        go f() => `spawn f(x)`
        spawn func() {¶}() => not supported yet
        select {¶case <-c:¶} => not supported yet
        const c int => the constant's value
        var f func(a int, []int) => both a name and a type
        var f func(a, b ...int) => last parameter
        type T[P, Q] int => expected a constraint";
    for (text, expected) in cases(table) {
        let errors = errors(&format!("func f() {{\n\t{}\n\tg()\n}}\n\nfunc g() {{}}\n", text.replace('\n', "\n\t")));
        assert!(matches!(&errors[..], [only] if only.contains(expected)), "{text}: {errors:?}");
    }
}

#[test]
fn several_mistakes_are_found_in_one_run() {
    let text = "func () f() {}\nfunc (T) m[P any]() {\n\tx := (1\n\ty := ]\n}\nvar (\n\ta\n\tb\n)\nimport \"c\"\nf()\n";
    let lines: Vec<_> = errors(text).iter().map(|error| error.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(lines, ["1", "2", "3", "4", "7", "8", "10"]);
    assert_eq!(errors(&"var\t1\n".repeat(100)).len(), limits::ERRORS);
}

#[test]
fn a_skipped_body_parses_to_the_same_tree() {
    let text = "func a() { f(T{}) } // a\n\nfunc b() { // b\n\tif x {\n\t\tdefer f()\n\t}\n}\n\nfunc c() {}";
    let arena = Bump::new();
    let functions = |bodies| parse(&arena, source(text), bodies).unwrap().functions;
    assert_eq!(functions(Bodies::Skip).len(), 3);
    for (skipped, parsed) in functions(Bodies::Skip).iter().zip(functions(Bodies::Parse)) {
        let FunctionBody::Skipped(span) = skipped.body else { panic!("{skipped:?}") };
        let body = FunctionBody::Parsed(parse_body(&arena, source(text), span).unwrap());
        assert_eq!(format!("{body:?}"), format!("{:?}", parsed.body));
    }
}

#[test]
fn nesting_is_limited_in_every_direction() {
    let shapes = [
        ("", "(", "x", ")"),
        ("", "", "x", "+x"),
        ("", "", "x", ".f"),
        ("", "!", "x", ""),
        ("", "{", "", "}"),
        ("", "a: ", "x", ""),
        ("", "if x {} else ", "{}", ""),
        ("x = T", "{", "", "}"),
        ("var x ", "[]", "T", ""),
        ("var x ", "func(a, b ", "T", ")"),
        ("var x ", "", "T", "[Sat]"),
    ];
    let check = move || {
        let limit = limits::NESTING as usize;
        for (head, open, core, close) in shapes {
            let text = |depth| format!("func f() {{ {head}{}{core}{} }}", open.repeat(depth), close.repeat(depth));
            let (deep, arena) = (text(limit - 5), Bump::new());
            assert!(list_tree(&parse(&arena, source(&deep), Bodies::Parse).unwrap()).len() < 1000 * limit);
            assert!(matches!(&errors(&text(limit + 1))[..], [only] if only.contains("levels deep")), "{open}{close}");
        }
        // No chain here is long, but each hangs from the far end of the next.
        let chains = format!("var x = {}x{}", "(".repeat(200), format!("{})", "+x".repeat(200)).repeat(200));
        assert!(errors(&chains)[0].contains("levels deep"));
    };
    std::thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn any_run_of_tokens_gives_a_tree_or_errors() {
    let words = "func f ( ) { } [ ] , ; : . ... = := * <- | ~ 1 0x ' \" ` é “ \\ /* // \n \n \n \r if else for range \
                 switch case default type var const import struct interface map chan defer goto package";
    let words: Vec<_> = words.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut text = random.choice(["", "func f() {", "func f() { switch ", "type T[", "var ("]).unwrap().to_owned();
        for _ in 0..random.usize(..16) {
            text.extend([random.choice(&words).unwrap(), random.choice(["", " "]).unwrap()]);
        }
        errors(&text);
    }
}

#[test]
fn tokens_are_listed_with_their_places() {
    let expected =
        "1:1      keyword  var\n1:5      name     é\n1:7      symbol   =\n2:2      number   1\n2:3      line end\n";
    assert_eq!(list_tokens(source("var é =\n\t1")).unwrap(), expected);
}
