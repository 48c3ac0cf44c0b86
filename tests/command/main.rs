//! The `apvm` command, as a user runs it.

mod source;

use std::fs::{self, File};
use std::io::Read;
use std::process::{Command, Stdio};
use tempfile::TempDir;

const SIMPLEST: &str = r#"numRegs = 4
numDefs = 1
numUndefs = 0
numRelocs = 0

text
main {
  add  r1 r0 20   # r0 always reads 0
  mul  r2 r1 r1
  sub  r3 r2 1
  iout r3         # prints 399 and a newline
  add  r4 r0 1
  sout r4         # prints the string s1 and a newline
}

data
s0 = "unused"
s1 = "done"
"#;

const ENGINES: [&str; 3] = ["auto", "interp", "jit"];

/// A scratch folder that holds `p.apasm`.
struct Folder(TempDir);

impl Folder {
    fn with(source: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("p.apasm", source);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// A binary for another target needs the emulator that `APVM_TEST_RUNNER` names.
    fn command(&self, arguments: &str) -> Command {
        let runner = std::env::var("APVM_TEST_RUNNER").unwrap_or_default();
        let mut words =
            runner.split_whitespace().chain([env!("CARGO_BIN_EXE_apvm")]).chain(arguments.split_whitespace());
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.0.path());
        command
    }

    /// The status, standard output, and standard error less any notice that there is no JIT.
    fn apvm(&self, arguments: &str) -> (i32, String, String) {
        let output = self.command(arguments).output().unwrap();
        let errors = without_notice(String::from_utf8(output.stderr).unwrap());
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap(), errors)
    }

    fn succeeds(&self, arguments: &str) -> String {
        let (status, output, errors) = self.apvm(arguments);
        assert_eq!((status, errors.as_str()), (0, ""), "{arguments}");
        output
    }

    fn refuses(&self, arguments: &str, cause: &str) {
        let (status, output, errors) = self.apvm(arguments);
        assert!(status == 1 && output.is_empty() && errors.contains(cause), "{arguments}: {status} {output}{errors}");
    }
}

fn without_notice(text: String) -> String {
    text.split_inclusive('\n').filter(|line| cfg!(jit) || !line.starts_with("apvm: no JIT")).collect()
}

#[test]
fn the_simplest_form_runs_builds_and_lists() {
    let folder = Folder::with(SIMPLEST);
    folder.succeeds("build p.apasm -o p.apbc");
    let listing = folder.succeeds("dis p.apbc");
    assert!(listing.starts_with("numRegs = 4\nnumDefs = 1\nnumUndefs = 0\nnumRelocs = 0\n"), "{listing}");
    folder.write("listed.apasm", &listing);
    assert_eq!(folder.succeeds("dis listed.apasm"), listing);
    for file in ["p.apasm", "p.apbc", "listed.apasm"] {
        for engine in ENGINES {
            assert_eq!(folder.succeeds(&format!("run {file} --engine {engine}")), "399\ndone\n");
        }
    }
}

#[test]
fn files_as_editors_save_them_run_alike() {
    let windows = format!("\u{feff}{}", SIMPLEST.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1_comment = [b"# caf\xe9\n", SIMPLEST.trim_end().as_bytes()].concat();
    for bytes in
        [windows.into_bytes(), utf16, latin1_comment, SIMPLEST.replace("  ", "\t").replace('\n', "\r").into_bytes()]
    {
        assert_eq!(Folder::with(bytes).succeeds("run p.apasm"), "399\ndone\n");
    }
    Folder::with(b"main { sout \"caf\xe9\" }").refuses("run p.apasm", "save the file as UTF-8");
}

#[test]
fn bad_input_has_status_1_and_says_why() {
    let folder = Folder::with("main {\n  var x u7\n  add x x 200\n}\n");
    for command in ["run p.apasm", "dis p.apasm", "compare p.apasm", "build p.apasm -o p.apbc"] {
        folder.refuses(command, "error: 200 does not fit u7, which holds 0 to 127\n --> p.apasm:3:11");
    }
    folder.refuses("run missing.apasm", "cannot read missing.apasm");
    folder.refuses("run .", "cannot read .");
    folder.refuses("run p.apasm --engine fast", "invalid value 'fast'");
    folder.write("p.apbc", "");
    folder.refuses("run p.apbc", "p.apbc: not an apvm module");
    Folder::with("").refuses("run p.apasm", "p.apasm: there is no function `main`");
    Folder::with("main(x i64) {}").refuses("run p.apasm", "`main` must have no parameters");
    let needy = Folder::with("numUndefs = 1\nnumRelocs = 2\nextern f\nmain { call f\ncall f }");
    needy.succeeds("build p.apasm -o p.apbc");
    needy.refuses("run p.apbc", "the module needs the function `f`");
}

#[test]
fn build_destroys_nothing() {
    let folder = Folder::with(SIMPLEST);
    folder.refuses("build p.apasm -o ./p.apasm", "refusing to write over");
    folder.refuses("build p.apasm -o missing/p.apbc", "cannot write missing/p.apbc");
    assert_eq!(folder.read("p.apasm"), SIMPLEST.as_bytes());
    #[cfg(unix)]
    {
        folder.write("other.apasm", "main {}");
        std::os::unix::fs::symlink("other.apasm", folder.0.path().join("link.apbc")).unwrap();
        folder.refuses("build p.apasm -o link.apbc", "refusing to write over");
    }
    folder.write("old.apbc", "old");
    folder.write("bad.apasm", "main {");
    folder.refuses("build bad.apasm -o old.apbc", "never closed");
    assert_eq!(folder.read("old.apbc"), b"old");
}

#[test]
fn a_panic_has_status_2_and_comes_after_all_the_output() {
    let folder = Folder::with("f(x i64) {\n div x 1 x\n}\nmain {\n iout 1\n eprint \"2\\n\"\n iout 3\n call f(0)\n}");
    folder.succeeds("build p.apasm -o p.apbc");
    for engine in ENGINES {
        let log = File::create(folder.0.path().join("log")).unwrap();
        let mut command = folder.command(&format!("run p.apbc --engine {engine}"));
        assert_eq!(command.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap().code(), Some(2));
        let expected =
            "1\n2\n3\npanic: runtime error: integer divide by zero\n  in f at p.apasm:2\n  in main at p.apasm:8\n";
        assert_eq!(without_notice(String::from_utf8(folder.read("log")).unwrap()), expected);
    }
}

#[test]
fn runaway_recursion_is_the_same_panic_on_every_engine() {
    let folder = Folder::with("f {\n call g(1)\n}\ng(x u256) {\n call f\n}\nmain {\n call f\n}");
    let [auto, interp, jit] = ENGINES.map(|engine| folder.apvm(&format!("run p.apasm --engine {engine}")));
    assert!(auto.0 == 2 && auto.2.starts_with("panic: stack overflow") && auto.2.lines().count() < 40, "{auto:?}");
    assert_eq!([&interp, &jit], [&auto; 2]);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with("main { again: iout r1\n jmp again }");
    for engine in ENGINES {
        let mut command = folder.command(&format!("run p.apasm --engine {engine}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), without_notice(String::from_utf8(output.stderr).unwrap())),
            (Some(0), String::new())
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let folder = Folder::with(SIMPLEST);
    for arguments in ["run p.apasm", "dis p.apasm"] {
        let output = folder.command(arguments).stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write"));
    }
}

#[test]
fn a_program_gets_its_arguments_and_chooses_its_status() {
    let folder = Folder::with(
        "main { var all []string\n var s string\n args all\n load s all[2]\n sout s\n len r1 all\n exit r1 }",
    );
    assert_eq!(folder.apvm("run p.apasm -- first --stats é"), (4, "--stats\n".into(), String::new()));
}

#[test]
fn stats_and_listings_go_to_standard_error() {
    let folder = Folder::with("main { again: add r1 r1 1\n blt r1 100000 again\n iout r1 }");
    let errors = |arguments| {
        let (status, output, errors) = folder.apvm(arguments);
        assert_eq!((status, output.as_str()), (0, "100000\n"));
        errors.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert!(errors("run p.apasm --stats --engine interp").ends_with("main 1 99999 interp - -"));
    if cfg!(jit) {
        assert!(errors("run p.apasm --stats").contains("main 1 5000 jit (loop) "));
        assert!(errors("run p.apasm --dump clif").starts_with("; main, from the loop at line 1 function"));
        assert!(errors("run p.apasm --dump asm --engine jit").contains(if cfg!(target_arch = "x86_64") {
            "%rax"
        } else {
            " x0"
        }));
    }
}

#[test]
fn asking_for_a_jit_that_is_not_there_gets_one_line() {
    let output = Folder::with(SIMPLEST).command("run p.apasm --engine jit").output().unwrap();
    assert_eq!(output.stdout, b"399\ndone\n");
    assert_eq!(String::from_utf8(output.stderr).unwrap().lines().count(), usize::from(!cfg!(jit)));
}

/// An emulator needs executable memory itself, so this runs natively only.
#[cfg(all(jit, target_os = "linux", target_arch = "x86_64"))]
#[test]
#[allow(unsafe_code)]
fn a_system_that_refuses_executable_memory_gets_the_interpreter() {
    use std::os::unix::process::CommandExt;
    let folder = Folder::with("main { again: add r1 r1 1\n blt r1 100000 again\n iout r1 }");
    for (engine, notices) in [("auto", 0), ("jit", 1)] {
        let mut command = folder.command(&format!("run p.apasm --engine {engine}"));
        // SAFETY: `prctl` is a plain system call, which is safe between fork and exec.
        unsafe {
            command.pre_exec(|| {
                match libc::prctl(libc::PR_SET_MDWE, u64::from(libc::PR_MDWE_REFUSE_EXEC_GAIN), 0u64, 0u64, 0u64) {
                    0 => Ok(()),
                    _ => Err(std::io::Error::last_os_error()),
                }
            })
        };
        let output = match command.output() {
            Err(error) if error.kind() == std::io::ErrorKind::InvalidInput => {
                return eprintln!("not checked: this needs Linux 6.3");
            }
            output => output.unwrap(),
        };
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"100000\n"[..]));
        assert_eq!(
            (errors.lines().count(), errors.matches("no executable memory").count()),
            (notices, notices),
            "{errors}"
        );
    }
}

#[test]
fn compare_reports_both_times() {
    let folder = Folder::with(SIMPLEST);
    assert!(folder.succeeds("compare p.apasm").contains("speed-up"));
    let report: serde_json::Value = serde_json::from_str(&folder.succeeds("compare p.apasm --json")).unwrap();
    let [interp, jit, speedup] = ["interp_seconds", "jit_seconds", "speedup"].map(|key| report[key].as_f64().unwrap());
    assert!((speedup * jit / interp - 1.0).abs() < 1e-9);
    assert_eq!((&report["same_output"], &report["jit_available"]), (&true.into(), &cfg!(jit).into()));
    assert_eq!(Folder::with("main { panic \"no\" }").apvm("compare p.apasm").0, 2);
}
