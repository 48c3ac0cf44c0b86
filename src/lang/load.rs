//! Finding and parsing a program's files: the main package, the local packages that it imports, and the standard ones.

use super::limits;
use super::report::{Problem, Problems};
use super::source::{Source, Sources, Span};
use super::syntax::{self, Bodies, ast};
use crate::bytecode::text::decode_text;
use bumpalo::Bump;
use rustc_hash::FxHashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// The package, the name and the text of each file of `std/`.
const STANDARD_FILES: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/standard_files.rs"));

/// The import paths of the standard packages that programs can use. The rest of `std/` serves only these.
const STANDARD_PATHS: [&str; 17] = [
    "bufio",
    "cmp",
    "errors",
    "fmt",
    "io",
    "math",
    "math/bits",
    "num",
    "os",
    "rand",
    "slices",
    "sort",
    "strconv",
    "strings",
    "time",
    "unicode",
    "unicode/utf8",
];

pub fn public_packages() -> impl Iterator<Item = &'static str> {
    STANDARD_PATHS.into_iter().map(last_part)
}

pub fn internal_package(name: &str) -> Option<&'static str> {
    STANDARD_FILES.iter().map(|&(package, ..)| package).find(|&package| package == name)
}

pub fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_source_file(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("ap") || extension.eq_ignore_ascii_case("go"))
}

/// What every stage shares.
pub struct Workspace<'a> {
    pub arena: &'a Bump,
    pub sources: Sources<'a>,
    pub errors: Problems,
    pub warnings: Problems,
}

pub struct Package<'a> {
    pub name: &'a str,
    pub files: Vec<File<'a>>,
    /// Its place in the order of initialisation.
    pub turn: usize,
}

pub struct File<'a> {
    pub source: Source<'a>,
    pub syntax: ast::File<'a>,
    /// One for each import of the syntax.
    pub imports: Vec<Imported>,
}

#[derive(Clone, Copy)]
pub enum Imported {
    Standard(&'static str),
    /// By its position among the program's packages.
    Local(usize),
    /// The reason has been reported.
    Missing,
}

impl<'a> Workspace<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, sources: Sources::default(), errors: Problems::default(), warnings: Problems::default() }
    }

    pub fn add_text(&mut self, name: &str, text: &str) -> io::Result<Source<'a>> {
        if u64::from(self.sources.total_bytes()) + text.len() as u64 > limits::SOURCE_BYTES {
            return Err(io::Error::other(format!("the program is past the limit of {} bytes", limits::SOURCE_BYTES)));
        }
        Ok(self.sources.add(self.arena.alloc_str(name), self.arena.alloc_str(text.trim_start_matches('\u{feff}'))))
    }

    /// The source files of a folder, in the order of their names.
    pub fn read_folder(&mut self, folder: &Path) -> Result<Vec<Source<'a>>, (PathBuf, io::Error)> {
        let paths = source_files(folder).map_err(|error| (folder.into(), error))?;
        let mut read = |path: &Path| {
            let mut bytes = Vec::new();
            std::fs::File::open(path)?.take(limits::SOURCE_BYTES + 1).read_to_end(&mut bytes)?;
            self.add_text(&path.display().to_string(), &decode_text(&bytes))
        };
        let mut sources: Vec<_> =
            paths.into_iter().map(|path| read(&path).map_err(|error| (path, error))).collect::<Result<_, _>>()?;
        sources.retain(|source: &Source| {
            !source.text.lines().take_while(|line| !line.starts_with("package")).any(|line| line == "//go:build ignore")
        });
        Ok(sources)
    }

    pub fn parse(&mut self, source: Source<'a>, bodies: Bodies) -> Option<ast::File<'a>> {
        self.or_report(syntax::parse(self.arena, source, bodies))
    }

    pub fn or_report<T>(&mut self, parsed: Result<T, Vec<syntax::SyntaxError>>) -> Option<T> {
        parsed.map_err(|errors| errors.into_iter().for_each(|error| self.errors.add(error))).ok()
    }

    pub fn standard_package(&mut self, name: &'a str) -> Package<'a> {
        let files = STANDARD_FILES.iter().filter(|&&(package, ..)| package == name).filter_map(|&(_, name, text)| {
            let source = self.sources.add(name, text);
            Some(File { source, syntax: self.parse(source, Bodies::Skip)?, imports: Vec::new() })
        });
        Package { name, files: files.collect(), turn: 0 }
    }

    /// The packages of the program whose main one has these files, each after those that it imports. Without a
    /// `folder` it can import only standard packages.
    pub fn load(&mut self, main: &[Source<'a>], folder: Option<&Path>) -> Option<Vec<Package<'a>>> {
        let mut loader = Loader {
            workspace: self,
            root: folder,
            packages: Vec::new(),
            by_folder: FxHashMap::default(),
            is_whole: true,
        };
        loader.package(main, folder, "main", 0);
        loader.assign_turns();
        loader.is_whole.then_some(loader.packages)
    }
}

/// As Go does, this passes over tests and names that start with `.` or `_`.
fn source_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.retain(|path| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        is_source_file(path) && !stem.starts_with(['.', '_']) && !stem.ends_with("_test") && !path.is_dir()
    });
    paths.sort();
    if paths.is_empty() { Err(io::Error::other("the folder has no .ap or .go file")) } else { Ok(paths) }
}

struct Loader<'w, 'a> {
    workspace: &'w mut Workspace<'a>,
    root: Option<&'w Path>,
    packages: Vec<Package<'a>>,
    /// `None` while the package's own imports are being loaded.
    by_folder: FxHashMap<PathBuf, Option<usize>>,
    /// Whether every file has parsed. Checking the rest without one would only bring false complaints.
    is_whole: bool,
}

impl<'a> Loader<'_, 'a> {
    fn package(&mut self, sources: &[Source<'a>], folder: Option<&Path>, default_name: &'a str, depth: u32) {
        let (mut files, mut clause) = (Vec::new(), None::<ast::Name>);
        for &source in sources {
            let Some(syntax) = self.workspace.parse(source, Bodies::Parse) else {
                self.is_whole = false;
                continue;
            };
            match (clause, syntax.package) {
                (_, Some(name)) if name.text == "_" => {
                    self.workspace.errors.add(name.span.problem("`_` cannot name a package"))
                }
                (Some(first), Some(name)) if first.text != name.text => self.workspace.errors.add(
                    (name
                        .span
                        .problem(format!("the files of one folder make one package, but this is `{}`", name.text)))
                    .note(first.span, format!("another is `{}`", first.text)),
                ),
                _ => clause = clause.or(syntax.package),
            }
            let mut import = |import: &ast::Import<'a>| {
                self.import(import.path, folder, depth).unwrap_or_else(|problem| {
                    self.workspace.errors.add(problem);
                    Imported::Missing
                })
            };
            files.push(File { source, syntax, imports: syntax.imports.iter().map(&mut import).collect() });
        }
        self.packages.push(Package { name: clause.map_or(default_name, |name| name.text), files, turn: 0 });
    }

    fn import(&mut self, path: ast::Name<'a>, from: Option<&Path>, depth: u32) -> Result<Imported, Problem> {
        if let Some(standard) = STANDARD_PATHS.into_iter().find(|&standard| standard == path.text) {
            return Ok(Imported::Standard(last_part(standard)));
        }
        let folder = self.find(path.text, from).ok_or_else(|| no_such_package(path.text, path.span))?;
        let identity = folder.canonicalize().unwrap_or_else(|_| folder.clone());
        match self.by_folder.get(&identity) {
            Some(&Some(index)) => return Ok(Imported::Local(index)),
            Some(None) => {
                return Err(path.span.problem(format!("`{}` imports itself, by way of this line", path.text)));
            }
            None if depth >= limits::NESTING => return Err(path.span.problem("imports nest too deeply")),
            None => {}
        }
        let sources = (self.workspace.read_folder(&folder))
            .map_err(|(file, error)| path.span.problem(format!("cannot read {}: {error}", file.display())))?;
        self.by_folder.insert(identity.clone(), None);
        self.package(&sources, Some(&folder), last_part(path.text), depth + 1);
        let index = self.packages.len() - 1;
        self.by_folder.insert(identity, Some(index));
        match self.packages[index].name {
            "main" => Err(path.span.problem(format!("`{}` is a program, so it cannot be imported", path.text))),
            _ => Ok(Imported::Local(index)),
        }
    }

    /// Go's order: again and again, the first package by path whose imports have all had their turns.
    fn assign_turns(&mut self) {
        let mut by_path: Vec<_> = self.by_folder.iter().filter_map(|(path, &index)| Some((path, index?))).collect();
        by_path.sort();
        let mut waiting: Vec<_> =
            by_path.into_iter().map(|(_, index)| index).chain([self.packages.len() - 1]).collect();
        for turn in 1..=waiting.len() {
            let is_ready = |&index: &usize| {
                let mut imports = self.packages[index].files.iter().flat_map(|file| &file.imports);
                imports.all(|&import| !matches!(import, Imported::Local(other) if self.packages[other].turn == 0))
            };
            let next = waiting.remove(waiting.iter().position(is_ready).expect("imports make no circle"));
            self.packages[next].turn = turn;
        }
    }

    /// The folder of a local package: beside the importer, under the program's Go module, or under the program.
    fn find(&self, path: &str, from: Option<&Path>) -> Option<PathBuf> {
        let folder = if path.starts_with("./") || path.starts_with("../") {
            from?.join(path.trim_start_matches("./"))
        } else {
            self.within_module(path).unwrap_or(self.root?.join(path))
        };
        (!path.is_empty() && Path::new(path).is_relative() && folder.is_dir()).then_some(folder)
    }

    fn within_module(&self, path: &str) -> Option<PathBuf> {
        let root = self.root?.join(".").canonicalize().ok()?;
        let (folder, text) =
            root.ancestors().find_map(|folder| Some((folder, std::fs::read(folder.join("go.mod")).ok()?)))?;
        let text = decode_text(&text);
        let module = text.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
        Some(folder.join(Path::new(path).strip_prefix(module.trim_matches('"')).ok()?))
    }
}

pub fn no_such_package(path: &str, span: Span) -> Problem {
    if path.starts_with('.') {
        return span.problem(format!("there is no folder `{path}` beside this file"));
    }
    let problem = span.problem(format!("apvm has no package `{path}`"));
    problem.help(match path {
        "unsafe" | "reflect" => format!("`{path}` is left out of the language"),
        "C" => "cgo is left out of the language".into(),
        "math/big" | "big" => "`bigint`, `rat` and `bigfloat` are built in, with operators".into(),
        "math/rand" | "math/rand/v2" => "`rand` has random numbers, and needs no import".into(),
        _ => {
            format!("the standard packages are {}; a local one is a folder, as in \"./dsp\"", STANDARD_PATHS.join(", "))
        }
    })
}
