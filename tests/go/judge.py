#!/usr/bin/env python3
"""Judges apvm by the test programs that come with Go 1.26, read where they are installed.

Each `// run` program that keeps to apvm's language must print what Go prints, on both
tiers. Each `// errorcheck` program must be refused, unless apvm relaxes its only fault.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

FOLDERS = [".", "ken", "typeparam"]
ENGINES = ["interp", "jit"]
PACKAGES = {
    *("bufio", "cmp", "errors", "fmt", "io", "math", "math/bits", "os"),
    *("slices", "sort", "strconv", "strings", "time", "unicode", "unicode/utf8"),
}
# The platform whose results apvm gives on every host.
BUILD_TAGS = {"amd64", "gc", "linux", "unix", *(f"go1.{n}" for n in range(1, 27))}

# `// errorcheck` programs that apvm need not refuse, and all that is wrong with each.
EXCUSED = {
    "directive.go": "misplaces gc's directives, which are comments here",
    "directive2.go": "misplaces gc's directives, which are comments here",
    "embedfunc.go": "misuses gc's directive `go:embed`",
    "embedvers.go": "needs gc's flag `-lang`",
    "linkname3.go": "misuses gc's directive `go:linkname`",
    "nowritebarrier.go": "breaks gc's directive `go:nowritebarrier`",
    "typeswitch2b.go": "has an unused variable, which is a warning here",
    "uintptrkeepalive.go": "misuses gc's directive `go:uintptrkeepalive`",
}

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`""", re.DOTALL
)


class Verdict(Enum):
    PASSED = "passed"
    FAILED = "failed"
    COMPILER_CRASHED = "crashed the compiler"
    LEFT_OUT = "left out"
    EXCUSED = "excused"

    def counts(self) -> bool:
        return self not in (Verdict.LEFT_OUT, Verdict.EXCUSED)


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    reason: str = ""
    details: str = ""


@dataclass(frozen=True)
class Program:
    name: str
    path: Path
    text: str
    action: str
    arguments: list[str]

    @staticmethod
    def read(path: Path, name: str) -> "Program | None":
        """None unless its first comment, build constraints apart, is one of our actions."""
        text = path.read_text(encoding="utf-8", errors="replace")
        lines = (line for line in text.split("\n") if line.strip())
        heading = next((x for x in lines if not x.startswith("//go:build")), "")
        match = re.fullmatch(r"// ?(run|errorcheck)( .*)?", heading.rstrip())
        if match is None:
            return None
        arguments = shlex.split(match[2] or "")
        # With `-0` a program is valid, and the test is of gc's optimisation reports.
        if "-0" in arguments:
            return None
        return Program(name, path, text, match[1], arguments)

    def is_for_our_platform(self) -> bool:
        header = self.text.partition("\npackage ")[0]
        constraint = re.search(r"^//go:build (.*)", header, re.MULTILINE)
        return constraint is None or holds(constraint[1])

    def foreign_feature(self) -> str | None:
        """Something that it uses and apvm leaves out."""
        literals: list[str] = []

        def blank(match: re.Match[str]) -> str:
            if match[0].startswith("/"):
                return " "
            literals.append(match[0][1:-1])
            return f'"{len(literals) - 1}"'

        code = COMMENT_OR_LITERAL.sub(blank, self.text)
        for imports in re.findall(r'\bimport\s*(\([^)]*\)|[^"]*"\d+")', code):
            for index in re.findall(r'"(\d+)"', imports):
                if (package := literals[int(index)]) not in PACKAGES:
                    return f"imports {package!r}"
        word = re.search(r"\b(?:chan|go|select)\b|<-", code)
        return f"uses `{word[0]}`" if word else None


def holds(constraint: str) -> bool:
    """Evaluates a `//go:build` line from the inside out."""
    text = re.sub(r"[\w.]+", lambda tag: "01"[tag[0] in BUILD_TAGS], constraint)
    text = "(" + text.replace(" ", "") + ")"

    def group(match: re.Match[str]) -> str:
        terms = match[1].replace("!0", "1").replace("!1", "0").split("||")
        return "01"[any("0" not in term for term in terms)]

    count = 1
    while count:
        text, count = re.subn(r"\(([^()]*)\)", group, text)
    return text == "1"


@dataclass(frozen=True)
class Exit:
    status: int | None
    """None if it ran out of time."""
    output: bytes

    def __str__(self) -> str:
        return "ran out of time" if self.status is None else f"status {self.status}"

    def text(self) -> str:
        return self.output.decode(errors="replace")

    def opening(self) -> str:
        return "\n".join(line[:200] for line in self.text().splitlines()[:12])


@dataclass(frozen=True)
class Judge:
    apvm: Path
    seconds: float
    compares_lines: bool

    def call(self, *arguments: str | Path) -> Exit:
        try:
            done = subprocess.run(
                [self.apvm, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=self.seconds,
                check=False,
            )
        except subprocess.TimeoutExpired as expired:
            return Exit(None, expired.stdout or b"")
        return Exit(done.returncode, done.stdout)

    def rule(self, program: Program) -> Ruling:
        if not program.is_for_our_platform():
            return Ruling(Verdict.LEFT_OUT, "is for another platform")
        if program.action == "errorcheck":
            return self.rule_on_errors(program)
        if feature := program.foreign_feature():
            return Ruling(Verdict.LEFT_OUT, feature)
        if any("-d=" in argument for argument in program.arguments):
            return Ruling(Verdict.LEFT_OUT, "needs a debugging flag of gc")

        words = [word for word in program.arguments if not word.startswith("-")]
        companions = [word for word in words if word.endswith(".go")]
        if not companions:
            return self.rule_on_run(program, program.path, words)
        with tempfile.TemporaryDirectory() as folder:
            for name in [program.path.name, *companions]:
                shutil.copy(program.path.with_name(name), folder)
            return self.rule_on_run(program, Path(folder), words[len(companions) :])

    def rule_on_run(self, program: Program, path: Path, words: list[str]) -> Ruling:
        check = self.call("check", path)
        if check.status not in (0, 1):
            return Ruling(Verdict.COMPILER_CRASHED, str(check), check.opening())
        if check.status == 1:
            if re.search(r"^error.*range over a function", check.text(), re.MULTILINE):
                return Ruling(Verdict.LEFT_OUT, "ranges over a function")
            return Ruling(Verdict.FAILED, "was refused", first_error(check.text()))

        record = program.path.with_suffix(".out")
        expected = record.read_bytes() if record.exists() else b""
        for engine in ENGINES:
            run = self.call("run", "--engine", engine, path, "--", *words)
            if run.status != 0:
                return Ruling(Verdict.FAILED, f"{engine}: {run}", run.opening())
            if run.output != expected:
                difference = first_difference(expected, run.output)
                return Ruling(Verdict.FAILED, f"{engine}: wrong output", difference)
        return Ruling(Verdict.PASSED)

    def rule_on_errors(self, program: Program) -> Ruling:
        options = ["--all-errors"] if self.compares_lines else []
        check = self.call("check", *options, program.path)
        if check.status not in (0, 1):
            return Ruling(Verdict.COMPILER_CRASHED, str(check), check.opening())
        if program.name in EXCUSED:
            return Ruling(Verdict.EXCUSED, EXCUSED[program.name])
        if check.status == 0:
            return Ruling(Verdict.FAILED, "was accepted")
        feature = program.foreign_feature()
        reason = f"{feature}, which alone would have it refused" if feature else ""
        details = compare_lines(program, check.text()) if self.compares_lines else ""
        return Ruling(Verdict.PASSED, reason, details)


def first_error(report: str) -> str:
    return "\n".join(report[max(report.find("error: "), 0) :].splitlines()[:6])


def first_difference(expected: bytes, found: bytes) -> str:
    sides = [[*text.splitlines(keepends=True), b""] for text in (expected, found)]
    number, (wanted, got) = next(
        (number, pair)
        for number, pair in enumerate(zip(*sides, strict=False), 1)
        if pair[0] != pair[1]
    )
    return f"line {number}: expected {wanted[:200]!r}, found {got[:200]!r}"


def compare_lines(program: Program, report: str) -> str:
    """Lists the lines that only Go, or only apvm, finds fault with. Warnings count."""
    pattern = r"^(error|warning)[^:\n]*: (.*)\n *--> .*:(\d+):\d+$"
    found = re.findall(pattern, report, re.MULTILINE)
    reported = {int(line) for _, _, line in found}
    errors = {int(line): text for level, text, line in found if level == "error"}
    notes = []
    for number, line in enumerate(program.text.split("\n"), 1):
        is_marked = re.search(r"// (GC_)?ERROR ", line) and "////" not in line
        code = " ".join(line.split())[:140]
        if is_marked and number not in reported:
            notes.append(f"{number}: missed: {code}")
        elif not is_marked and number in errors:
            notes.append(f"{number}: unmarked: {code}  <- {errors[number]}")
    return "\n".join(notes)


def find_programs(tests: Path, filters: list[str]) -> list[Program]:
    paths = (
        path for folder in FOLDERS for path in sorted((tests / folder).glob("*.go"))
    )
    named = ((path, path.relative_to(tests).as_posix()) for path in paths)
    return [
        program
        for path, name in named
        if not filters or any(part in name for part in filters)
        if (program := Program.read(path, name))
    ]


def summary(action: str, tally: Counter[Verdict]) -> str:
    judged = sum(count for verdict, count in tally.items() if verdict.counts())
    passed = tally[Verdict.PASSED]
    share = f" ({passed / judged:.1%})" if judged else ""
    rest = ", ".join(f"{tally[v]} {v.value}" for v in Verdict if v != Verdict.PASSED)
    return f"{action}: {passed} of {judged} passed{share}; {rest}"


def go_root() -> Path:
    if not shutil.which("go"):
        sys.exit("error: `go` is not on the path, so give its root with --go-root")
    return Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("apvm", type=Path, help="the binary to judge")
    add("filters", nargs="*", help="take only programs with one of these in their name")
    add("--go-root", type=Path, help="by default, `go env GOROOT`")
    add("--only", choices=["run", "errorcheck"])
    add("--lines", action="store_true", help="compare errors with the `ERROR` marks")
    add("--verbose", action="store_true", help="list every program")
    add("--seconds", type=float, default=60, help="the time limit of each command")
    add("--jobs", type=int, default=2)
    options = parser.parse_intermixed_args()

    if not options.apvm.is_file():
        parser.error(f"{options.apvm} is not a file")
    tests = (options.go_root or go_root()) / "test"
    programs = find_programs(tests, options.filters)
    programs = [p for p in programs if options.only in (None, p.action)]
    if not programs:
        parser.error(f"no program in {tests} matches")

    judge = Judge(options.apvm.resolve(), options.seconds, options.lines)
    tallies: dict[str, Counter[Verdict]] = {}
    has_failure = False
    with ThreadPoolExecutor(options.jobs) as pool:
        for program, ruling in zip(
            programs, pool.map(judge.rule, programs), strict=True
        ):
            tallies.setdefault(program.action, Counter())[ruling.verdict] += 1
            is_failure = ruling.verdict in (Verdict.FAILED, Verdict.COMPILER_CRASHED)
            has_failure |= is_failure
            if is_failure or ruling.details or options.verbose:
                reason = f": {ruling.reason}" if ruling.reason else ""
                print(f"{program.name}: {ruling.verdict.value}{reason}")
                for line in ruling.details.splitlines():
                    print(f"    {line}")
                sys.stdout.flush()
    for action, tally in sorted(tallies.items(), reverse=True):
        print(summary(action, tally))
    return int(has_failure)


if __name__ == "__main__":
    sys.exit(main())
