//! The compiler for `.ap` programs.
//!
//! ```text
//! text ──syntax──▶ tokens, syntax tree ──check──▶ typed tree ──lower──▶ plain bytecode ──opt──▶ SSA ──▶ bytecode
//! ```

mod check;
mod constant;
mod limits;
mod load;
mod lower;
mod report;
mod source;
mod syntax;
mod tree;
mod types;

pub use limits::ERRORS;
pub use load::is_source_file;

use crate::bytecode::text::Diagnostic;
use crate::bytecode::{Verified, verify};
use crate::stack::with_stack;
use check::Replacement;
use load::Workspace;
use source::{Source, Span};
use std::io;
use std::path::{Path, PathBuf};
use syntax::Bodies;

/// The main package.
#[derive(Clone, Copy)]
pub enum Input<'i> {
    Folder(&'i Path),
    /// Its local packages are looked for in the folder, if it has one.
    File {
        name: &'i str,
        text: &'i str,
        folder: Option<&'i Path>,
    },
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// The name and the text of each replaced constant or type alias.
    pub definitions: Vec<(String, String)>,
    pub optimises: bool,
    pub most_errors: usize,
}

/// A form that a program takes on its way to bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The tokens of the main package.
    Tokens,
    /// Its syntax tree.
    Ast,
    /// The whole program in SSA form, optimised.
    Ir,
}

pub enum Failure {
    Read(PathBuf, io::Error),
    Errors(Vec<Diagnostic>),
}

/// Returns the warnings too.
pub fn compile(input: Input, settings: &Settings) -> Result<(Verified, Vec<Diagnostic>), Failure> {
    in_workspace(input, settings, |workspace, sources| build(workspace, sources, input, settings, None))
}

pub fn list(input: Input, settings: &Settings, stage: Stage) -> Result<String, Failure> {
    let listed = in_workspace(input, settings, |mut workspace, sources| {
        let mut listing = String::new();
        if stage == Stage::Ir {
            let (workspace, module) = build(workspace, sources, input, settings, Some(&mut listing));
            return (workspace, module.map(|_| listing));
        }
        for &source in sources {
            if sources.len() > 1 {
                listing += &format!("# {}\n", source.name);
            }
            listing.extend(match stage {
                Stage::Tokens => workspace.or_report(syntax::list_tokens(source)),
                _ => workspace.parse(source, Bodies::Parse).map(|file| syntax::list_tree(&file)),
            });
        }
        (workspace, Some(listing))
    });
    listed.map(|(listing, _)| listing)
}

/// Reads the main package and does some work on it, on a stack that is deep enough for the limits.
fn in_workspace<T>(
    input: Input,
    settings: &Settings,
    work: impl for<'a> FnOnce(Workspace<'a>, &[Source<'a>]) -> (Workspace<'a>, Option<T>),
) -> Result<(T, Vec<Diagnostic>), Failure> {
    let path = match input {
        Input::Folder(folder) => folder,
        Input::File { name, .. } => Path::new(name),
    };
    let run = || {
        let arena = bumpalo::Bump::new();
        let mut workspace = Workspace::new(&arena);
        let sources = match input {
            Input::Folder(folder) => {
                workspace.read_folder(folder).map_err(|(path, error)| Failure::Read(path, error))?
            }
            Input::File { name, text, .. } => {
                vec![workspace.add_text(name, text).map_err(|error| Failure::Read(path.into(), error))?]
            }
        };
        let (Workspace { sources, errors, warnings, .. }, result) = work(workspace, &sources);
        match result.filter(|_| errors.count() == 0) {
            Some(result) => Ok((result, warnings.locate(&sources, settings.most_errors))),
            None => Err(Failure::Errors(errors.locate(&sources, settings.most_errors))),
        }
    };
    with_stack(limits::STACK_BYTES, run)
        .unwrap_or_else(|| Err(Failure::Read(path.into(), io::ErrorKind::OutOfMemory.into())))
}

fn build<'a>(
    mut workspace: Workspace<'a>,
    sources: &[Source<'a>],
    input: Input,
    settings: &Settings,
    listing: Option<&mut String>,
) -> (Workspace<'a>, Option<Verified>) {
    let folder = match input {
        Input::Folder(folder) => Some(folder),
        Input::File { folder, .. } => folder,
    };
    let replacements: Vec<_> = settings
        .definitions
        .iter()
        .filter_map(|(name, value)| {
            let replacement = Replacement::new(&mut workspace, name, value);
            replacement.map_err(|error| workspace.errors.add(Span::NOWHERE.problem(error.to_string()))).ok()
        })
        .collect();
    let Some(packages) = workspace.load(sources, folder) else { return (workspace, None) };
    let (mut workspace, program) = check::check(workspace, packages, &replacements);
    let Some(program) = program else { return (workspace, None) };
    let (mut module, spans) = lower::lower(program, &workspace.sources);
    if settings.optimises {
        crate::opt::optimise(&mut module, listing);
    } else {
        crate::opt::tidy(&mut module);
    }
    // The checker leaves some of the bytecode's limits to the verifier, such as the size of a frame.
    let verified = verify(module).map_err(|error| {
        let span = error.function().filter(|&id| spans.contains(id)).map_or(Span::NOWHERE, |id| spans[id]);
        workspace.errors.add(span.problem(error.to_string()));
    });
    (workspace, verified.ok())
}
