//! Reading a program in any of its forms, and compiling it if that is source code.

use super::program::check_size;
use super::{LoadError, Program};
use crate::bytecode::text::{Diagnostic, decode_text};
use crate::bytecode::{binary, limits};
use crate::lang::{self, Failure, Input, Settings, Stage};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The settings for compiling source code.
///
/// ```
/// let source = "const W = 8\nfunc main() { fmt.Println(num.Max[uint[W]]()) }";
/// let compilation = apvm::Compiler::default().define("W", "12").compile("widths.ap", source)?;
/// assert!(compilation.warnings.is_empty());
/// # Ok::<(), apvm::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Compiler(Settings);

/// A program that has no errors.
#[derive(Debug)]
pub struct Compilation {
    /// The program.
    pub program: Program,
    /// What is allowed but looks like a mistake, in the order of the source.
    pub warnings: Vec<Diagnostic>,
}

/// The mistakes in a program's source code, in its order.
#[derive(Debug)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Default for Compiler {
    fn default() -> Self {
        Self(Settings { definitions: Vec::new(), optimises: true, most_errors: lang::ERRORS })
    }
}

impl Compiler {
    /// Replaces a constant or a type alias of the main package with the expression `value`.
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.0.definitions.push((name.into(), value.into()));
        self
    }

    /// Whether to optimise, as is the default. The program does the same either way.
    pub fn optimise(self, optimises: bool) -> Self {
        Self(Settings { optimises, ..self.0 })
    }

    /// How many errors, or warnings, to report at most. The default is 20.
    pub fn most_errors(self, most_errors: usize) -> Self {
        Self(Settings { most_errors, ..self.0 })
    }

    /// Compiles one file's text, which can import only standard packages. Errors and backtraces call it `name`.
    pub fn compile(&self, name: &str, source: &str) -> Result<Compilation, LoadError> {
        self.compile_input(name, Input::File { name, text: source, folder: None })
    }

    /// Reads a folder of source files, a source file, assembly or a binary module.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Compilation, LoadError> {
        let name = &path.as_ref().display().to_string();
        let contents = Contents::read(path.as_ref(), name)?;
        let program = match (contents.as_source(path.as_ref(), name), &contents) {
            (Some(input), _) => return self.compile_input(name, input),
            _ if !self.0.definitions.is_empty() => return Err(LoadError::NotSource(name.into())),
            (_, Contents::Binary(bytes)) => Program::from_bytes(name, bytes)?,
            (_, Contents::Assembly(text) | Contents::Source(text)) => Program::assemble(name, text)?,
            (_, Contents::Folder) => unreachable!("a folder is source code"),
        };
        Ok(Compilation { program, warnings: Vec::new() })
    }

    /// Shows a source file, or a folder of them, as one stage of the compiler has it.
    pub fn list(&self, path: impl AsRef<Path>, stage: Stage) -> Result<String, LoadError> {
        let name = &path.as_ref().display().to_string();
        let contents = Contents::read(path.as_ref(), name)?;
        let input = contents.as_source(path.as_ref(), name).ok_or_else(|| LoadError::NotSource(name.into()))?;
        Ok(lang::list(input, &self.0, stage)?)
    }

    fn compile_input(&self, name: &str, input: Input) -> Result<Compilation, LoadError> {
        let (module, warnings) = lang::compile(input, &self.0)?;
        Ok(Compilation { program: Program { name: name.into(), module: module.into() }, warnings })
    }
}

enum Contents {
    Folder,
    Source(String),
    Assembly(String),
    Binary(Vec<u8>),
}

impl Contents {
    /// A file whose name does not say what it is, such as a script or a pipe, is source code if a line declares a `func`.
    fn read(path: &Path, name: &str) -> Result<Self, LoadError> {
        if path.is_dir() {
            return Ok(Self::Folder);
        }
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| LoadError::Read(name.into(), error))?;
        check_size(name, &bytes)?;
        let is_named = |extension: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        if binary::has_magic(&bytes) || is_named("apbc") {
            return Ok(Self::Binary(bytes));
        }
        let text = decode_text(&bytes).into_owned();
        let declares_function = || text.lines().any(|line| line.trim_start().starts_with("func "));
        Ok(if lang::is_source_file(path) || !is_named("apasm") && declares_function() {
            Self::Source(text)
        } else {
            Self::Assembly(text)
        })
    }

    fn as_source<'i>(&'i self, path: &'i Path, name: &'i str) -> Option<Input<'i>> {
        match self {
            Self::Folder => Some(Input::Folder(path)),
            Self::Source(text) => Some(Input::File { name, text, folder: path.parent() }),
            Self::Assembly(_) | Self::Binary(_) => None,
        }
    }
}

impl From<Failure> for LoadError {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Read(path, error) => Self::Read(path.display().to_string(), error),
            Failure::Errors(errors) => Self::Compile(Diagnostics(errors)),
        }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

impl std::error::Error for Diagnostics {}
