//! `apvm compare`: one program on both engines.

use super::{Invocation, Outcome, exit_status, print, report};
use apvm::{Capture, Console, Engine, Options, Program, Run};
use serde::Serialize;
use std::time::Instant;

/// The status when the engines disagree, which is a fault in apvm and not in the program.
const DISAGREED: u8 = 3;

#[derive(Serialize)]
struct Comparison {
    interp_seconds: f64,
    /// Compilation included.
    jit_seconds: f64,
    compile_seconds: f64,
    speedup: f64,
    same_output: bool,
    jit_available: bool,
}

struct Trial {
    run: Run,
    seconds: f64,
    output: Vec<u8>,
    errors: Vec<u8>,
}

impl Trial {
    fn new(invocation: &Invocation, program: &Program, engine: Engine) -> Result<Self, String> {
        let (output, errors) = (Capture::default(), Capture::default());
        let start = Instant::now();
        let run = invocation.run(
            program,
            Options { engine, ..Options::default() },
            Console::new(output.clone(), errors.clone()),
        )?;
        Ok(Self { run, seconds: start.elapsed().as_secs_f64(), output: output.take(), errors: errors.take() })
    }

    fn ending(&self) -> String {
        self.run.outcome.as_ref().map_or_else(ToString::to_string, |()| "returned".into())
    }
}

pub fn compare(invocation: &Invocation, json: bool) -> Outcome {
    let program = invocation.input.load()?;
    let interp = Trial::new(invocation, &program, Engine::Interpreter)?;
    let jit = Trial::new(invocation, &program, Engine::Jit)?;
    let difference = (first_difference("standard output", &interp.output, &jit.output))
        .or_else(|| first_difference("standard error", &interp.errors, &jit.errors))
        .or_else(|| first_difference("the ending", interp.ending().as_bytes(), jit.ending().as_bytes()));
    let comparison = Comparison {
        interp_seconds: interp.seconds,
        jit_seconds: jit.seconds,
        compile_seconds: jit.run.functions.iter().map(|function| function.compile_time.as_secs_f64()).sum(),
        speedup: interp.seconds / jit.seconds,
        same_output: difference.is_none(),
        jit_available: jit.run.jit_unavailable.is_none(),
    };
    if let Some(reason) = &jit.run.jit_unavailable {
        report(format_args!("apvm: no JIT ({reason}); both runs were interpreted"));
    }
    print(if json { serde_json::to_string(&comparison)? + "\n" } else { comparison.table() })?;
    match difference {
        Some(difference) => {
            report(difference);
            Ok(DISAGREED)
        }
        None => exit_status(&jit.run.outcome),
    }
}

impl Comparison {
    fn table(&self) -> String {
        let [interp, jit, compile] =
            [self.interp_seconds, self.jit_seconds, self.compile_seconds].map(|seconds| seconds * 1e3);
        format!(
            "interpreter {interp:>10.1} ms\njit         {jit:>10.1} ms, of which {compile:.1} compiling\n\
             speed-up    {:>10.2}x\noutput      {:>10}\n",
            self.speedup,
            if self.same_output { "same" } else { "DIFFERENT" },
        )
    }
}

fn first_difference(what: &str, interp: &[u8], jit: &[u8]) -> Option<String> {
    let same_bytes = interp.iter().zip(jit).take_while(|(a, b)| a == b).count();
    let line_index = interp[..same_bytes].iter().filter(|&&byte| byte == b'\n').count();
    let line =
        |text: &[u8]| text.split(|&byte| byte == b'\n').nth(line_index).unwrap_or(b"").escape_ascii().to_string();
    (interp != jit).then(|| {
        format!(
            "{what} differs at line {}:\n  interpreter: {}\n  jit:         {}",
            line_index + 1,
            line(interp),
            line(jit)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::first_difference;

    #[test]
    fn a_difference_is_shown_with_its_line() {
        assert_eq!(first_difference("output", b"1\n2\n", b"1\n2\n"), None);
        let message = first_difference("output", b"1\n25\n3\n", b"1\n26\n3\n").unwrap();
        assert_eq!(message, "output differs at line 2:\n  interpreter: 25\n  jit:         26");
        assert!(first_difference("output", b"1\n", b"1\n2\n").unwrap().contains("line 2"));
    }
}
