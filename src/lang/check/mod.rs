//! The type checker: from syntax to the [typed tree](super::tree).
//!
//! It works on demand. Every declaration of the program's own packages is asked for, and each asks for what it names,
//! so a standard package costs only what is used of it. A generic body is checked once for each instance, with its
//! parameters bound to real types.
//!
//! A mistake abandons its statement or declaration. Whatever depends on that then fails without a word.

mod assignability;
mod builtin;
mod call;
mod composite;
mod conversion;
mod declaration;
mod defined;
mod expression;
mod function;
mod infer;
mod initialization;
mod interface;
mod intrinsic;
mod labels;
mod loops;
mod meta;
mod method;
mod number_type;
mod operator;
mod package;
mod replacement;
mod scope;
mod statement;
mod switch;
mod type_expression;
mod universe;

use super::constant::{Constant, Exact};
use super::limits;
use super::load::{self, Workspace};
use super::report::Problem;
use super::source::Span;
use super::syntax::ast;
use super::tree::{Expr, Kind, Program, Statement, VariableId};
use super::types::*;
use crate::bytecode::{FunctionId, GlobalId, Index, Table, indices};
use rustc_hash::{FxHashMap, FxHashSet};
use scope::{Entity, Scope};
use std::collections::VecDeque;

pub use replacement::Replacement;

indices! {
    FileId,
    MemberId,
    InitializerId,
    TypeDeclarationId,
    FunctionDeclarationId,
    OriginId,
}

/// Why something has no meaning.
enum Refusal {
    Problem(Box<Problem>),
    /// The cause has been reported already.
    Reported,
    /// It depends on a type parameter that has no argument yet.
    Open,
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem.into())
    }
}

type Checked<T = ()> = Result<T, Refusal>;

fn refuse<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(span.problem(message).into())
}

fn require(holds: bool, span: Span, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { refuse(span, message()) }
}

/// "1 value", "2 values".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How far something that is worked out on demand has come.
#[derive(Clone, Default)]
enum Progress<T> {
    #[default]
    Waiting,
    UnderWay,
    Done(T),
    Failed,
}

/// Why an instance of something generic exists.
struct Origin<'a> {
    name: &'a str,
    arguments: &'a [Ty],
    span: Span,
    parent: Option<OriginId>,
    depth: u32,
}

type Task<'a> = Box<dyn FnOnce(&mut Checker<'a>) -> Checked + 'a>;

struct Checker<'a> {
    workspace: Workspace<'a>,
    program: Program<'a>,
    scope: Scope<'a>,
    packages: package::Packages<'a>,
    definitions: defined::Definitions<'a>,
    functions: function::Functions<'a>,
    dynamic: interface::Dynamic<'a>,
    initialization: initialization::Initialization<'a>,
    universe: FxHashMap<&'a str, Entity<'a>>,
    origins: Table<OriginId, Origin<'a>>,
    /// Checks on types, which must wait until those are complete, and come before any more bodies.
    validations: VecDeque<(Option<OriginId>, Task<'a>)>,
    /// The newest goes first, so that instantiation without end meets its limit on depth soon.
    bodies: Vec<Task<'a>>,
    /// Divisions of integer constants that left a remainder.
    truncations: FxHashSet<Span>,
    /// The expression whose optional second value is wanted, as in `v, ok := m[k]`.
    wants_ok: Span,
    nesting: u32,
    is_abandoned: bool,
}

/// Checks the packages, of which the last is the main one. There is a program only if there are no errors.
pub fn check<'a>(
    workspace: Workspace<'a>,
    packages: Vec<load::Package<'a>>,
    replacements: &[Replacement<'a>],
) -> (Workspace<'a>, Option<Program<'a>>) {
    let (variables, globals, functions, classes) = Default::default();
    let types = Types::new(workspace.arena);
    let mut checker = Checker {
        workspace,
        program: Program { types, variables, globals, functions, classes, offered_panic: None, reads_flags: false },
        scope: Scope::new(FileId(0), None),
        packages: Default::default(),
        definitions: Default::default(),
        functions: Default::default(),
        dynamic: Default::default(),
        initialization: Default::default(),
        universe: Default::default(),
        origins: Default::default(),
        validations: Default::default(),
        bodies: Default::default(),
        truncations: Default::default(),
        wants_ok: Span::NOWHERE,
        nesting: 0,
        is_abandoned: false,
    };
    checker.attempt(|checker| checker.whole_program(packages, replacements));
    let is_sound = checker.workspace.errors.count() == 0;
    (checker.workspace, is_sound.then_some(checker.program))
}

impl<'a> Checker<'a> {
    fn whole_program(&mut self, packages: Vec<load::Package<'a>>, replacements: &[Replacement<'a>]) -> Checked {
        let main = self.declare_packages(packages, replacements);
        self.demand_all_members();
        self.finish_tasks();
        let main = self.find_main(main)?;
        self.entry_point(main)?;
        self.warn_of_unchecked_generics();
        self.warn_of_unused_imports();
        Ok(())
    }

    /// Checks all that has been put off, and all that this brings in.
    fn finish_tasks(&mut self) {
        while !self.is_abandoned {
            if let Some((origin, validation)) = self.validations.pop_front() {
                self.scope.origin = origin;
                self.attempt(validation);
                self.scope.origin = None;
            } else if let Some(body) = self.bodies.pop() {
                self.attempt(body);
            } else if self.attempt(Self::complete_next_class) == Some(false) {
                return;
            }
        }
    }

    fn validate_later(&mut self, validation: impl FnOnce(&mut Self) -> Checked + 'a) {
        self.validations.push_back((self.scope.origin, Box::new(validation)));
    }

    /// Runs a check, and reports its problem if it has one.
    fn attempt<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Option<T> {
        match check(self) {
            Ok(value) => return Some(value),
            Err(Refusal::Problem(problem)) => self.report(*problem),
            Err(Refusal::Open) => {
                self.report(Span::NOWHERE.problem("a type depends on a type parameter that has no argument"))
            }
            Err(Refusal::Reported) => {}
        }
        None
    }

    /// Checks every item, even after one has failed, so that all their problems are reported.
    fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut check: impl FnMut(&mut Self, I) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let (mut checked, mut failure) = (Vec::new(), None);
        for item in items {
            match check(self, item) {
                Ok(value) => checked.push(value),
                Err(Refusal::Problem(problem)) => {
                    self.report(*problem);
                    failure = Some(Refusal::Reported);
                }
                Err(refusal) => failure = failure.or(Some(refusal)),
            }
        }
        failure.map_or(Ok(checked), Err)
    }

    fn report(&mut self, problem: Problem) {
        if !self.is_abandoned {
            let problem = self.with_origins(problem);
            self.workspace.errors.add(problem);
        }
    }

    fn warn(&mut self, problem: Problem) {
        if !self.is_standard() {
            let problem = self.with_origins(problem);
            self.workspace.warnings.add(problem);
        }
    }

    /// Adds the instantiations that led here: the nearest, and the first.
    fn with_origins(&self, mut problem: Problem) -> Problem {
        let chain: Vec<_> = std::iter::successors(self.scope.origin, |&origin| self.origins[origin].parent).collect();
        for &origin in chain.iter().take(2).chain(chain.iter().skip(2).last()) {
            let Origin { name, arguments, span, .. } = self.origins[origin];
            if span != Span::NOWHERE && !arguments.iter().any(|&ty| self.program.types.is_open(ty)) {
                let arguments: Vec<_> = arguments.iter().map(|&ty| self.spell(ty)).collect();
                problem = problem.note(span, format!("in `{name}[{}]`, instantiated here", arguments.join(", ")));
            }
        }
        problem
    }

    /// Ends the whole check, for a limit that the rest of the program would only meet again.
    fn abandon<T>(&mut self, problem: Problem) -> Checked<T> {
        self.report(problem);
        self.is_abandoned = true;
        Err(Refusal::Reported)
    }

    /// Every recursion of the checker passes through here.
    fn nested<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.nesting > 2 * limits::NESTING || self.is_abandoned {
            let message = format!("declarations depend on each other more than {} levels deep", limits::NESTING);
            return self.abandon(span.problem(message));
        }
        self.nesting += 1;
        let checked = check(self);
        self.nesting -= 1;
        checked
    }

    /// Records that `span` asks for a new instance. What is not generic has no origin.
    fn new_origin(&mut self, name: &'a str, arguments: &'a [Ty], span: Span) -> Checked<Option<OriginId>> {
        if arguments.is_empty() {
            return Ok(None);
        }
        let parent = self.scope.origin;
        let depth = parent.map_or(1, |parent| self.origins[parent].depth + 1);
        let (limit, what) = match self.origins.len() {
            limits::INSTANTIATIONS.. => (limits::INSTANTIATIONS, "instances of generics"),
            _ if depth > limits::INSTANTIATION_DEPTH => {
                (limits::INSTANTIATION_DEPTH as usize, "levels of instantiation")
            }
            _ => return Ok(Some(self.origins.push(Origin { name, arguments, span, parent, depth }))),
        };
        let problem = span.problem(format!("`{name}` takes the program past the limit of {limit} {what}"));
        self.abandon(problem.help("only an `if` on a constant can end a generic's recursion"))
    }

    fn is_generic(&self) -> bool {
        self.scope.origin.is_some()
    }

    fn spell(&self, ty: Ty) -> String {
        self.program.types.spell(ty)
    }

    /// The source text, in backquotes, cut short if it is long.
    fn quote(&self, span: Span) -> String {
        let text = self.workspace.sources.text(span);
        let line = text.lines().next().unwrap_or("");
        let shown = &line[..line.floor_char_boundary(50)];
        format!("`{shown}{}`", if shown.len() < text.len() { "..." } else { "" })
    }

    /// "`x` (int)".
    fn describe(&self, value: &Expr) -> String {
        if value.ty == Ty::NIL {
            "nil".into()
        } else {
            format!("{} ({})", self.quote(value.span), self.spell(value.ty))
        }
    }

    /// What a type is made of: its underlying type, looked up.
    fn shape(&mut self, ty: Ty) -> Checked<Type<'a>> {
        self.underlying(ty).map(|underlying| self.program.types[underlying])
    }

    fn pointer_to(&mut self, ty: Ty) -> Ty {
        self.program.types.add(Type::Pointer(ty))
    }
}
