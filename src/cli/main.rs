//! The `apvm` command.

mod compare;
mod stats;

use apvm::{Console, Dump, Engine, Options, Program, Stop};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The status for a bad file or a bad command line.
const BAD_INPUT: u8 = 1;
/// The status for a program that panics.
const PANICKED: u8 = 2;

/// A JIT-compiling virtual machine for bit-exact arithmetic
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program
    Run {
        #[command(flatten)]
        invocation: Invocation,
        /// Which tiers run it
        #[arg(long, value_enum, default_value_t = EngineName::Auto)]
        engine: EngineName,
        /// Show each function's counts, tier and compile time on stderr
        #[arg(long)]
        stats: bool,
        /// List each compilation on stderr
        #[arg(long, value_enum)]
        dump: Option<DumpName>,
    },
    /// Assemble and verify a program, and save it as a binary module
    Build {
        /// An .apasm or .apbc file
        file: PathBuf,
        /// The .apbc file to write
        #[arg(short, long, value_name = "OUT.apbc")]
        output: PathBuf,
    },
    /// Print a program as assembly
    Dis {
        /// An .apasm or .apbc file
        file: PathBuf,
    },
    /// Time the interpreter against the JIT, and check that they print the same
    Compare {
        #[command(flatten)]
        invocation: Invocation,
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
struct Invocation {
    /// An .apasm or .apbc file
    file: PathBuf,
    /// The most memory that live objects may take, in MiB
    #[arg(long, value_name = "MIB", default_value_t = (Options::default().heap_bytes >> 20) as u32)]
    max_heap: u32,
    /// The program's own arguments
    #[arg(last = true)]
    args: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// Interpret, and compile what turns hot
    Auto,
    /// Only interpret
    Interp,
    /// Compile each function before its first call
    Jit,
}

#[derive(Clone, Copy, ValueEnum)]
enum DumpName {
    /// Cranelift IR, after optimisation
    Clif,
    /// Machine instructions
    Asm,
}

/// A command's exit status, or the error that it ends with.
type Outcome = Result<u8, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    let outcome = match Cli::try_parse() {
        Ok(cli) => execute(cli.command),
        // clap's own status for a bad command line is the one that means a panic here.
        Err(error) => {
            let _ = error.print();
            Ok(if error.use_stderr() { BAD_INPUT } else { 0 })
        }
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        report(format_args!("error: {error}"));
        BAD_INPUT
    }))
}

fn execute(command: Command) -> Outcome {
    match command {
        Command::Run { invocation, engine, stats, dump } => {
            let engine = match engine {
                EngineName::Auto => Engine::Auto,
                EngineName::Interp => Engine::Interpreter,
                EngineName::Jit => Engine::Jit,
            };
            let dump = dump.map(|name| match name {
                DumpName::Clif => Dump::Clif,
                DumpName::Asm => Dump::Asm,
            });
            let program = Program::load(&invocation.file)?;
            if engine == Engine::Jit
                && let Some(reason) = Engine::jit_unavailable()
            {
                report(format_args!("apvm: no JIT ({reason}); interpreting"));
            }
            let run = invocation.run(&program, Options { engine, dump, ..Options::default() }, Console::standard())?;
            let status = exit_status(&run.outcome);
            if stats {
                report(stats::table(&run));
            }
            status
        }
        Command::Build { file, output } => build(&file, &output),
        Command::Dis { file } => print(Program::load(file)?.disassemble()).map(|()| 0),
        Command::Compare { invocation, json } => compare::compare(&invocation, json),
    }
}

impl Invocation {
    fn run(&self, program: &Program, options: Options, console: Console) -> Result<apvm::Run, String> {
        let arguments = self.args.iter().map(|argument| argument.as_encoded_bytes().to_vec()).collect();
        let options = Options { arguments, heap_bytes: u64::from(self.max_heap) << 20, ..options };
        program.run(&options, console).map_err(|error| format!("{}: {error}", self.file.display()))
    }
}

/// Reports how a program ended, if that is news.
fn exit_status(outcome: &Result<(), Stop>) -> Outcome {
    match outcome {
        Ok(()) => Ok(0),
        Err(Stop::Exit(status)) => Ok(*status),
        Err(Stop::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => Ok(0),
        Err(Stop::Panic(panic)) => {
            report(panic);
            Ok(PANICKED)
        }
        Err(stop @ (Stop::Output(_) | Stop::Interrupted)) => Err(stop.to_string().into()),
    }
}

fn build(file: &Path, output: &Path) -> Outcome {
    let bytes = Program::load(file)?.to_bytes();
    let resolve = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let target = resolve(output);
    if target == resolve(file) || target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("apasm")) {
        return Err(
            format!("refusing to write over {}: the output needs an .apbc file of its own", target.display()).into()
        );
    }
    // Whatever is written must open again.
    Program::from_bytes(&output.display().to_string(), &bytes)?;
    replace_file(output, &bytes).map_err(|error| format!("cannot write {}: {error}", output.display()))?;
    Ok(0)
}

/// A failed write leaves the old file whole.
fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A device or a pipe must be written to, not replaced; and a link stays a link.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let mut file =
        tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| std::fs::File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Prints to standard output. A reader that has gone away is no error.
fn print(text: impl std::fmt::Display) -> Result<(), Box<dyn std::error::Error>> {
    let mut output = BufWriter::new(io::stdout().lock());
    match write!(output, "{text}").and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Prints a line to standard error, where a failure has nowhere to be reported.
fn report(text: impl std::fmt::Display) {
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
