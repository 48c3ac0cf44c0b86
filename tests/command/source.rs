//! The commands on source code: files, folders, local packages and `-D`.

use super::{ENGINES, Folder};

const WIDTHS: &str = "const W = 8
type T = f16

func main() {
	größe := num.Max[uint[W]]()
	fmt.Println(größe, T(0.1), `a
b`)
}
";
const PRINTED: &str = "255 0.0999755859375 a\nb\n";

fn folder_of(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with("");
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

fn prints(text: &str) -> (i32, String, String) {
    (0, text.into(), String::new())
}

#[test]
fn source_runs_builds_and_lists() {
    let script = format!("#!/usr/bin/env -S apvm run\n{WIDTHS}");
    let folder = folder_of(&[("p.ap", WIDTHS), ("p.go", WIDTHS), ("script", &script), ("whole/p.ap", WIDTHS)]);
    for (file, engine) in ["p.ap", "p.go", "script", "whole"].into_iter().zip(ENGINES.into_iter().cycle()) {
        assert_eq!(folder.apvm(&format!("run {file} --engine {engine}")), prints(PRINTED));
    }
    assert_eq!(folder.apvm("build p.ap -o p.apbc"), prints(""));
    assert_eq!(folder.apvm("run p.apbc"), prints(PRINTED));
    let listing = folder.apvm("dis p.ap").1;
    assert_eq!(folder.apvm("build p.ap --emit asm"), prints(&listing));
    folder.write("listed.apasm", listing);
    assert_eq!(folder.apvm("run listed.apasm"), prints(PRINTED));
    assert_eq!(folder.apvm("compare p.ap -D W=9").0, 0);
    for (stage, part) in [("tokens", "größe"), ("ast", "Println"), ("ir", "main.main")] {
        let (status, listing, _) = folder.apvm(&format!("build p.ap --emit {stage}"));
        assert!(status == 0 && listing.contains(part), "{stage}: {listing}");
    }
    folder.refuses("build p.apbc --emit ast", "p.apbc is not source code");
    folder.refuses("build p.ap -o p.go", "refusing to write over");
}

#[test]
fn source_as_editors_save_it_runs_and_fails_alike() {
    let broken = WIDTHS.replace("T(0.1)", "U(0.1)");
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().into(),
        |text| [text.as_bytes(), b"// caf\xe9"].concat(),
        |text| "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
    ];
    let folder = Folder::with("");
    for form in forms {
        folder.write("p.ap", form(WIDTHS));
        assert_eq!(folder.apvm("run p.ap"), prints(PRINTED));
        folder.write("p.ap", form(&broken));
        folder.refuses("run p.ap", "unknown name `U`\n --> p.ap:6:21");
    }
}

#[test]
fn a_definition_replaces_a_constant_or_an_alias() {
    let folder = folder_of(&[("p.ap", WIDTHS)]);
    assert_eq!(folder.apvm("run p.ap -D W=3*4 -D T=fixed[8,W-8,Up]"), prints("4095 0.125 a\nb\n"));
    assert_eq!(folder.apvm("build p.ap -DW=1 -DW=2 -o p.apbc"), prints(""));
    assert!(folder.apvm("run p.apbc").1.starts_with("3 "));
    folder.refuses("check p.ap -D w=1", "unknown constant or type alias `w`; did you mean `W`?");
    folder.refuses("check p.ap -D main=1", "`main` is not a constant or a type alias");
    folder.refuses("check p.ap -D T=12", "`12` is not a type");
    folder.refuses("check p.ap -D W=1;const(X=2)", "neither one value nor one type");
    folder.refuses("check p.ap -D W", "needs an `=`");
    folder.refuses("run p.apbc -D W=1", "p.apbc is not source code");
}

#[test]
fn a_folder_is_a_package_and_can_import_others() {
    let folder = folder_of(&[
        ("go.mod", "module example.com/radio\n"),
        (
            "app/main.go",
            "package main\nimport (\"../dsp\"; . \"example.com/radio/units\")\nfunc main() { fmt.Println(dsp.Gain(level), Hertz(5), dsp.Taps) }",
        ),
        ("app/level.ap", "var level = say(\"main\")\nfunc say(s string) int { fmt.Println(s); return 3 }"),
        ("app/main_test.go", "not source code"),
        (
            "dsp/gain.ap",
            "import \"../units\"\nvar Taps = units.Base * 2\nfunc init() { fmt.Println(\"dsp\") }\nfunc Gain[T num.Number](x T) T { return x * x }\nfunc hidden() {}",
        ),
        (
            "units/units.ap",
            "var Base int\nfunc init() { Base = 4 }\ntype Hertz int\nfunc (h Hertz) String() string { return fmt.Sprint(int(h), \" Hz\") }",
        ),
        ("peek.ap", "import \"./dsp\"\nfunc main() { dsp.hidden() }"),
        ("ring.ap", "import _ \"./ring\"\nfunc main() {}"),
        ("ring/a.ap", "import _ \"../ring\""),
        ("empty/notes.txt", ""),
        ("order.ap", "import (_ \"./z\"; _ \"./a\"; _ \"./dsp\")\nfunc main() {}"),
        ("z/z.ap", "func init() { fmt.Println(\"z\") }"),
        ("a/a.ap", "func init() { fmt.Println(\"a\") }"),
        ("a/tool.go", "//go:build ignore\npackage main"),
    ]);
    assert_eq!(folder.apvm("run app"), prints("dsp\nmain\n9 5 Hz 8\n"));
    assert_eq!(folder.apvm("run order.ap"), prints("a\ndsp\nz\n"));
    assert_eq!(folder.apvm("check dsp").0, 0);
    folder.refuses("run dsp", "no function `main`");
    folder.refuses("run peek.ap", "package dsp does not export `hidden`");
    folder.refuses("run ring.ap", "imports itself");
    folder.refuses("run empty", "no .ap or .go file");
}

#[test]
fn only_check_shows_warnings() {
    let folder = folder_of(&[("p.ap", "func main() {\n\tspare := 1\n\tfmt.Println(os.Args[1:])\n}")]);
    assert_eq!(folder.apvm("run p.ap one -- -two"), prints("[one -two]\n"));
    let (status, output, error) = folder.apvm("check p.ap");
    assert!(status == 0 && output.is_empty() && error.starts_with("warning: the variable `spare`"), "{error}");
}

#[test]
fn errors_mark_their_place_and_say_what_to_do() {
    let source = "type Sample = fixed[16, 15]
func scale[T any](x T, gain f16) T {
	return x * gain
}
func main() {
	scale(Sample(0.5), 2)
	fmt.Pritnln()
}";
    let expected = "\
error: the operands of `*` have mismatched types Sample and f16
 --> p.ap:3:9
  |
3 |     return x * gain
  |            ^^^^^^^^
  |
  = help: convert one of them, or write `num.Mul[R](a, b)`, which rounds the exact result once into a type R
note: in `scale[Sample]`, instantiated here
 --> p.ap:6:2
  |
6 |     scale(Sample(0.5), 2)
  |     ^^^^^^^^^^^^^^^^^^^^^

error: in package fmt: unknown name `Pritnln`; did you mean `Println`?
 --> p.ap:7:6
  |
7 |     fmt.Pritnln()
  |         ^^^^^^^
";
    assert_eq!(folder_of(&[("p.ap", source)]).apvm("run p.ap"), (1, String::new(), expected.into()));
}

#[test]
fn a_backtrace_has_the_programs_own_calls_and_lines() {
    let source = "func fail(xs []int) {
	defer fmt.Println(\"deferred\")
	xs[3]++
}
func main() {
	call := fail
	call(nil)
}";
    let folder = folder_of(&[("p.ap", source)]);
    let panic =
        "panic: runtime error: index out of range [3] with length 0\n  in fail at p.ap:3\n  in main.main at p.ap:7\n";
    for engine in ENGINES {
        assert_eq!(folder.apvm(&format!("run p.ap --engine {engine}")), (2, "deferred\n".into(), panic.into()));
    }
}
