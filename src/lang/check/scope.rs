//! What names stand for inside one declaration, and the variables of the functions that are open in it.

use super::builtin::Builtin;
use super::function::Activation;
use super::initialization::Reference;
use super::*;
use crate::lang::tree::Variable;

#[derive(Clone)]
pub enum Entity<'a> {
    Constant(Constant, Ty),
    /// A constant parameter that has no argument yet.
    OpenConstant(Ty),
    Type(Ty),
    GenericType(TypeDeclarationId),
    /// `fixed`, `ufixed` or `float`.
    NumberFamily(&'a str),
    Variable(Local),
    Global(GlobalId),
    Function(FunctionDeclarationId),
    Builtin(Builtin<'a>),
    Package(PackageId),
    Nil,
    Iota,
    /// Its declaration has a mistake.
    Invalid,
}

/// A variable, and how many function literals deep it was declared.
#[derive(Clone, Copy)]
pub struct Local {
    pub id: VariableId,
    pub depth: usize,
}

pub struct Scope<'a> {
    pub file: FileId,
    pub origin: Option<OriginId>,
    pub iota: Option<u32>,
    /// The outermost stands for the declaration itself.
    pub activations: Vec<Activation<'a>>,
    /// The package variables and functions that have been named.
    pub references: Vec<Reference>,
    /// Whether code was passed over, so that nothing can be called unused.
    pub is_incomplete: bool,
    bindings: Vec<Binding<'a>>,
    visible: FxHashMap<&'a str, usize>,
    block_start: usize,
}

struct Binding<'a> {
    name: ast::Name<'a>,
    entity: Entity<'a>,
    shadowed: Option<usize>,
    is_used: bool,
}

impl<'a> Scope<'a> {
    pub fn new(file: FileId, origin: Option<OriginId>) -> Self {
        let (references, bindings, visible) = Default::default();
        let activations = vec![Activation::default()];
        Self {
            file,
            origin,
            iota: None,
            activations,
            references,
            is_incomplete: false,
            bindings,
            visible,
            block_start: 0,
        }
    }

    pub fn function(&mut self) -> &mut Activation<'a> {
        self.activations.last_mut().expect("the outermost stays")
    }

    /// Binds a name, even if the block has it already.
    pub fn bind(&mut self, name: ast::Name<'a>, entity: Entity<'a>) {
        if name.text != "_" {
            let shadowed = self.visible.insert(name.text, self.bindings.len());
            self.bindings.push(Binding { name, entity, shadowed, is_used: false });
        }
    }

    /// What the innermost block declares by this name.
    pub fn in_block(&self, name: &str) -> Option<(&Entity<'a>, Span)> {
        let binding = &self.bindings[*self.visible.get(name).filter(|&&index| index >= self.block_start)?];
        Some((&binding.entity, binding.name.span))
    }

    pub fn find(&self, name: &str) -> Option<Entity<'a>> {
        self.visible.get(name).map(|&index| self.bindings[index].entity.clone())
    }

    /// Marks a name as used, and says whether it was before.
    pub fn mark_used(&mut self, name: &str) -> bool {
        self.visible.get(name).is_some_and(|&index| std::mem::replace(&mut self.bindings[index].is_used, true))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.visible.keys().copied()
    }

    /// What a local generic type needs to see when it is instantiated later.
    pub fn snapshot(&self) -> Vec<(ast::Name<'a>, Entity<'a>)> {
        let lasting = self.bindings.iter().filter(|binding| !matches!(binding.entity, Entity::Variable(_)));
        lasting.map(|binding| (binding.name, binding.entity.clone())).collect()
    }
}

impl<'a> Checker<'a> {
    /// Checks part of another declaration, and reports its problem there.
    pub(super) fn within<T>(&mut self, scope: Scope<'a>, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::replace(&mut self.scope, scope);
        let checked = self.attempt(check);
        self.scope = outer;
        checked.ok_or(Refusal::Reported)
    }

    pub(super) fn in_new_block<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.scope.bindings.len();
        let (outer_start, errors) =
            (std::mem::replace(&mut self.scope.block_start, start), self.workspace.errors.count());
        let checked = check(self);
        self.scope.is_incomplete |= self.workspace.errors.count() > errors;
        while self.scope.bindings.len() > start {
            let Binding { name, entity, shadowed, is_used } = self.scope.bindings.pop().expect("it is not empty");
            match shadowed {
                Some(index) => self.scope.visible.insert(name.text, index),
                None => self.scope.visible.remove(name.text),
            };
            if matches!(entity, Entity::Variable(_)) && !is_used {
                self.warn_of_unused_variable(name);
            }
        }
        self.scope.block_start = outer_start;
        checked
    }

    pub(super) fn warn_of_unused_variable(&mut self, name: ast::Name) {
        if !self.scope.is_incomplete {
            self.warn(name.span.problem(format!("the variable `{}` is never used", name.text)));
        }
    }

    pub(super) fn declare(&mut self, name: ast::Name<'a>, entity: Entity<'a>) {
        match self.scope.in_block(name.text) {
            Some((_, first)) => self.report(declared_twice(name, first)),
            None => self.scope.bind(name, entity),
        }
    }

    pub(super) fn new_variable(&mut self, name: &'a str, ty: Ty) -> Local {
        let variable = Variable { name, ty, is_captured: false, is_reassigned: false, is_addressed: false };
        Local { id: self.program.variables.push(variable), depth: self.scope.activations.len() - 1 }
    }

    pub(super) fn declare_variable(&mut self, name: ast::Name<'a>, ty: Ty) -> Local {
        let local = self.new_variable(name.text, ty);
        self.declare(name, Entity::Variable(local));
        local
    }

    /// A use of a variable, which every function literal in between then captures.
    pub(super) fn variable(&mut self, Local { id, depth }: Local, span: Span) -> Expr<'a> {
        let variable = &mut self.program.variables[id];
        for activation in self.scope.activations[depth + 1..].iter_mut().rev() {
            variable.is_captured = true;
            if !activation.captures.insert(id) {
                break;
            }
        }
        Kind::Variable(id).at(variable.ty, span)
    }

    /// Puts each of an expression's values in a new temporary.
    pub(super) fn hold_all(&mut self, value: Expr<'a>, out: &mut Vec<Statement<'a>>) -> Vec<Expr<'a>> {
        let types = self.program.types.values(value.ty);
        let variables: Vec<_> = types.iter().map(|&ty| self.new_variable("", ty).id).collect();
        let held = variables.iter().zip(types).map(|(&id, ty)| Kind::Variable(id).at(ty, value.span)).collect();
        out.push(Statement::Let(variables, value));
        held
    }

    pub(super) fn hold(&mut self, value: Expr<'a>, out: &mut Vec<Statement<'a>>) -> Expr<'a> {
        self.hold_all(value, out).remove(0)
    }

    /// An expression that can be repeated, for one that must be evaluated once.
    pub(super) fn share(&mut self, value: Expr<'a>, out: &mut Vec<Statement<'a>>) -> Expr<'a> {
        if value.constant().is_some() { value } else { self.hold(value, out) }
    }
}

pub fn declared_twice(name: ast::Name, first: Span) -> Problem {
    name.span.problem(format!("`{}` is declared twice", name.text)).note(first, "first declared here")
}
