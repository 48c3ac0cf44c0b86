//! The `apvm` command.

mod compare;
mod stats;

use apvm::{Compiler, Console, Dump, Engine, LoadError, Options, Program, Stage, Stop};
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

/// The compiler makes and frees many small objects, and spends a third of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
        /// Name compiled functions for Linux's perf, in /tmp/perf-PID.map
        #[arg(long)]
        perf_map: bool,
    },
    /// Compile a program, and save it as a binary module
    Build {
        #[command(flatten)]
        input: Input,
        /// The .apbc file to write
        #[arg(short, long, value_name = "OUT.apbc", required_unless_present = "emit")]
        output: Option<PathBuf>,
        /// Print the program as one stage of the compiler has it
        #[arg(long, value_enum, value_name = "STAGE", conflicts_with = "output")]
        emit: Option<StageName>,
    },
    /// Compile a program without running it, and show its warnings too
    Check {
        #[command(flatten)]
        input: Input,
        /// Do not stop at 20 errors or warnings
        #[arg(long)]
        all_errors: bool,
    },
    /// Print a program as assembly
    Dis {
        #[command(flatten)]
        input: Input,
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
struct Input {
    /// An .ap, .go, .apasm or .apbc file, or a folder of .ap and .go files
    file: PathBuf,
    /// Replace a package-level constant or type alias, as in -D W=12 or -D T=bf16
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = definition)]
    definitions: Vec<(String, String)>,
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("it needs an `=`, as in `W=12`")
}

#[derive(Args)]
struct Invocation {
    #[command(flatten)]
    input: Input,
    /// The most memory that live objects may take, in MiB
    #[arg(long, value_name = "MIB", default_value_t = (Options::default().heap_bytes >> 20) as u32)]
    max_heap: u32,
    /// The program's own arguments. Put `--` before them if any starts with a dash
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

#[derive(Clone, Copy, ValueEnum)]
enum StageName {
    /// The lexer's tokens
    Tokens,
    /// The parser's syntax tree
    Ast,
    /// The SSA form, optimised
    Ir,
    /// The bytecode, with its registers allocated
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
        match error.downcast_ref() {
            Some(LoadError::Compile(errors)) => report_each("error", &errors.0),
            _ => report(format_args!("error: {error}")),
        }
        BAD_INPUT
    }))
}

fn execute(command: Command) -> Outcome {
    match command {
        Command::Run { invocation, engine, stats, dump, perf_map } => {
            let engine = match engine {
                EngineName::Auto => Engine::Auto,
                EngineName::Interp => Engine::Interpreter,
                EngineName::Jit => Engine::Jit,
            };
            let dump = dump.map(|name| match name {
                DumpName::Clif => Dump::Clif,
                DumpName::Asm => Dump::Asm,
            });
            let program = invocation.input.load()?;
            if engine == Engine::Jit
                && let Some(reason) = Engine::jit_unavailable()
            {
                report(format_args!("apvm: no JIT ({reason}); interpreting"));
            }
            let perf_map = perf_map.then(create_perf_map).transpose()?;
            let run = invocation.run(
                &program,
                Options { engine, dump, perf_map, ..Options::default() },
                Console::standard(),
            )?;
            let status = exit_status(&run.outcome);
            if stats {
                report(stats::table(&run));
            }
            status
        }
        Command::Build { input, output: Some(output), .. } => build(&input, &output),
        Command::Build { input, emit: Some(StageName::Tokens), .. } => input.list(Stage::Tokens),
        Command::Build { input, emit: Some(StageName::Ast), .. } => input.list(Stage::Ast),
        Command::Build { input, emit: Some(StageName::Ir), .. } => input.list(Stage::Ir),
        Command::Build { input, .. } | Command::Dis { input } => print(input.load()?.disassemble()).map(|()| 0),
        Command::Check { input, all_errors } => {
            let compiler = if all_errors { input.compiler().most_errors(usize::MAX) } else { input.compiler() };
            report_each("warning", &compiler.load(&input.file)?.warnings);
            Ok(0)
        }
        Command::Compare { invocation, json } => compare::compare(&invocation, json),
    }
}

impl Input {
    fn compiler(&self) -> Compiler {
        self.definitions.iter().fold(Compiler::default(), |compiler, (name, value)| compiler.define(name, value))
    }

    fn load(&self) -> Result<Program, LoadError> {
        Ok(self.compiler().load(&self.file)?.program)
    }

    fn list(&self, stage: Stage) -> Outcome {
        print(self.compiler().list(&self.file, stage)?).map(|()| 0)
    }
}

impl Invocation {
    fn run(&self, program: &Program, options: Options, console: Console) -> Result<apvm::Run, String> {
        let arguments = self.args.iter().map(|argument| argument.as_encoded_bytes().to_vec()).collect();
        let options = Options { arguments, heap_bytes: u64::from(self.max_heap) << 20, ..options };
        program.run(&options, console).map_err(|error| format!("{}: {error}", self.input.file.display()))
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

/// The name is the one that perf looks for. Making the file anew follows no link that someone else has left there.
fn create_perf_map() -> Result<Arc<File>, String> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let _ = std::fs::remove_file(&path);
    // Under perf, Cranelift appends to it too.
    File::options()
        .append(true)
        .create_new(true)
        .open(&path)
        .map(Arc::new)
        .map_err(|error| format!("cannot write {path}: {error}"))
}

fn build(input: &Input, output: &Path) -> Outcome {
    // Freeing a large program piece by piece would only delay the exit.
    let bytes = std::mem::ManuallyDrop::new(input.load()?).to_bytes();
    let resolve = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let target = resolve(output);
    let is_named = |extension| target.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
    if target == resolve(&input.file) || ["apasm", "ap", "go"].into_iter().any(is_named) {
        return Err(
            format!("refusing to write over {}: the output needs an .apbc file of its own", target.display()).into()
        );
    }
    // Whatever is written must open again.
    if bytes.len() as u64 > Program::MAX_FILE_BYTES {
        return Err(LoadError::TooLarge(output.display().to_string()).into());
    }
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
    let mut file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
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

fn report_each(severity: &str, diagnostics: &[apvm::Diagnostic]) {
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        report(format_args!("{}{severity}: {diagnostic}", if index == 0 { "" } else { "\n" }));
    }
}
