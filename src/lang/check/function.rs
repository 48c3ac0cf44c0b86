//! Declared functions and their instances, function literals, and the functions that the compiler makes up.

use super::expression::unparenthesized;
use super::initialization::Reference;
use super::loops::Breakable;
use super::scope::{Local, declared_twice};
use super::*;
use crate::lang::syntax;
use crate::lang::tree::{Function, LabelId};
use ast::{ExprKind, UnaryOp};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Functions<'a> {
    pub declarations: Table<FunctionDeclarationId, FunctionDeclaration<'a>>,
    /// The methods of `bigfloat` and `rat`, by the names of the type and the method.
    pub number_methods: FxHashMap<(&'a str, &'a str), FunctionDeclarationId>,
    /// What each function names, for the order of initialisation.
    pub references: Table<FunctionId, Vec<Reference>>,
    /// Whether `recover` is called anywhere but in a function literal that is deferred on the spot.
    pub recovers_elsewhere: bool,
    /// The function literal that the current `defer` calls.
    pub deferred_literal: Span,
    pub label_count: u32,
    headings: FxHashMap<(FunctionDeclarationId, &'a [Ty]), Option<Heading<'a>>>,
    instances: FxHashMap<(FunctionDeclarationId, &'a [Ty]), FunctionId>,
}

pub struct FunctionDeclaration<'a> {
    pub syntax: &'a ast::Function<'a>,
    pub file: FileId,
    /// A method has those of its receiver's type, under the names that it gives them.
    pub parameters: &'a [ast::TypeParameter<'a>],
    pub has_pointer_receiver: bool,
    /// The type that a method belongs to.
    owner: Option<TypeDeclarationId>,
    is_instantiated: bool,
    /// A body that was skipped, once an instance has needed it.
    parsed_body: Option<ast::Body<'a>>,
}

/// All of a function but its body.
#[derive(Clone, Copy)]
pub struct Heading<'a> {
    pub receiver: Option<Ty>,
    pub signature: Signature<'a>,
    /// Its type as a value, with no receiver.
    pub ty: Ty,
    pub constraints: &'a [Option<Ty>],
}

/// A function whose body is being checked.
#[derive(Default)]
pub struct Activation<'a> {
    pub name: String,
    pub captures: BTreeSet<VariableId>,
    pub results: &'a [Ty],
    /// Where the results are kept, if they have names or deferred calls can see them.
    pub result_variables: Vec<Local>,
    pub has_named_results: bool,
    /// Whether this is the part of a function that its deferred calls follow.
    pub is_protected: bool,
    pub has_labels: bool,
    pub labels: FxHashMap<&'a str, LabelId>,
    pub breakables: Vec<Breakable<'a>>,
    /// Calls so far, since `len` of an array is a constant only if its operand makes none.
    pub call_count: u32,
    /// The panic that was on offer when the function was called.
    offer: Option<(Local, Expr<'a>)>,
    literal_count: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_function(&mut self, syntax: &'a ast::Function<'a>, file: FileId) -> FunctionDeclarationId {
        let parameters = syntax.type_parameters;
        self.functions.declarations.push(FunctionDeclaration {
            syntax,
            file,
            parameters,
            has_pointer_receiver: false,
            owner: None,
            is_instantiated: false,
            parsed_body: None,
        })
    }

    /// Attaches a method to its type, going by syntax alone, since nothing has been resolved yet.
    pub(super) fn declare_method(&mut self, syntax: &'a ast::Function<'a>) -> Checked {
        let written = syntax.receiver.expect("it is a method").ty;
        let not_local =
            || written.span.problem("a receiver must be a type that this package defines, or a pointer to one");
        let (mut base, mut is_pointer, mut names) = (written, false, &[][..]);
        let mut aliases = 0..limits::NESTING;
        let owner = loop {
            base = match unparenthesized(base).kind {
                ExprKind::Unary(UnaryOp::Star, target) if !is_pointer => {
                    is_pointer = true;
                    target
                }
                ExprKind::Index(generic, arguments) if aliases.start == 0 && names.is_empty() => {
                    names = arguments;
                    generic
                }
                ExprKind::Name(name) => match self.type_declaration_named(name) {
                    Some(alias) if self.is_plain_alias(alias) && aliases.next().is_some() => {
                        self.definitions.declarations[alias].syntax.ty
                    }
                    Some(owner) if !self.definitions.declarations[owner].syntax.is_alias => break owner,
                    None if self.is_standard() => {
                        let id = self.declare_function(syntax, self.scope.file);
                        self.functions.number_methods.insert((name, syntax.name.text), id);
                        return Ok(());
                    }
                    _ => return Err(not_local().into()),
                },
                _ => return Err(not_local().into()),
            }
        };
        let declared = self.definitions.declarations[owner].syntax.parameters;
        require(declared.len() == names.len(), written.span, || {
            format!("the receiver's type has {}, and each needs a name here", counted(declared.len(), "parameter"))
        })?;
        let renamed = declared.iter().zip(names).map(|(&parameter, syntax)| match syntax.kind {
            ExprKind::Name(text) => Ok(ast::TypeParameter { name: ast::Name { text, span: syntax.span }, ..parameter }),
            _ => refuse(syntax.span, "a receiver's type parameter must be a name"),
        });
        let parameters = self.workspace.arena.alloc_slice_copy(&renamed.collect::<Checked<Vec<_>>>()?);
        let id = self.declare_function(syntax, self.scope.file);
        let method = &mut self.functions.declarations[id];
        (method.parameters, method.has_pointer_receiver, method.owner) = (parameters, is_pointer, Some(owner));
        match *self.definitions.declarations[owner].methods.entry(syntax.name.text).or_insert(id) {
            first if first != id && syntax.name.text != "_" => {
                Err(declared_twice(syntax.name, self.functions.declarations[first].syntax.name.span).into())
            }
            _ => Ok(()),
        }
    }

    /// Checks every function of the program's own. Of a generic one that is only the heading.
    pub(super) fn demand_all_functions(&mut self) {
        for id in self.functions.declarations.ids() {
            let FunctionDeclaration { syntax, file, parameters, .. } = self.functions.declarations[id];
            if self.is_standard_file(file) {
                continue;
            }
            self.attempt(|this| {
                let arguments = this.open_arguments(&vec![None; parameters.len()]);
                let heading = this.heading(id, arguments, Span::NOWHERE)?;
                this.check_declaration(syntax, file, heading)?;
                if parameters.is_empty() {
                    let function = this.instantiate(id, &[], syntax.name.span)?;
                    if syntax.name.text == "init" && syntax.receiver.is_none() {
                        this.run_at_start(file, function);
                    }
                }
                Ok(())
            });
        }
    }

    fn check_declaration(&mut self, syntax: &ast::Function<'a>, file: FileId, heading: Heading<'a>) -> Checked {
        let ast::Name { text: name, span } = syntax.name;
        require(!matches!(syntax.body, ast::FunctionBody::Absent), span, || format!("`{name}` has no body"))?;
        let Some(receiver) = heading.receiver else {
            let is_called_for_us = name == "init" || name == "main" && self.package_name(file) == "main";
            let is_bare =
                syntax.type_parameters.len() + syntax.signature.parameters.len() + syntax.signature.results.len() == 0;
            return require(is_bare || !is_called_for_us, span, || {
                format!("`{name}` must have no parameters and no results")
            });
        };
        let base = if let Type::Pointer(base) = self.program.types[receiver] { base } else { receiver };
        match self.shape(base)? {
            Type::Pointer(_) | Type::Interface(_) => {
                refuse(span, format!("{} is a pointer or an interface, so it cannot have methods", self.spell(base)))
            }
            Type::Struct(fields) if name != "_" && fields.iter().any(|field| field.name.text == name) => {
                refuse(span, format!("{} has both a field and a method `{name}`", self.spell(base)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn warn_of_unchecked_generics(&mut self) {
        for id in self.functions.declarations.ids() {
            let FunctionDeclaration { syntax, file, is_instantiated, .. } = self.functions.declarations[id];
            if !is_instantiated && !self.is_standard_file(file) {
                self.mark_unchecked_code(file);
                let message = format!("`{}` is never instantiated, so its body is not checked", syntax.name.text);
                self.workspace.warnings.add(syntax.name.span.problem(message));
            }
        }
    }

    /// The heading for some arguments, which may be open.
    pub(super) fn heading(
        &mut self,
        id: FunctionDeclarationId,
        arguments: &'a [Ty],
        span: Span,
    ) -> Checked<Heading<'a>> {
        if let Some(&known) = self.functions.headings.get(&(id, arguments)) {
            return known.ok_or(Refusal::Reported);
        }
        let FunctionDeclaration { syntax, file, parameters, has_pointer_receiver, owner, .. } =
            self.functions.declarations[id];
        let origin = self.new_origin(syntax.name.text, arguments, span)?;
        let heading = self.within(Scope::new(file, origin), |this| {
            this.bind_arguments(parameters, arguments);
            let receiver = match owner {
                Some(owner) => Some(this.instantiate_type(owner, arguments, span)?),
                None => syntax.receiver.map(|receiver| this.ty(receiver.ty)).transpose()?,
            };
            let receiver = receiver.map(|ty| if has_pointer_receiver { this.pointer_to(ty) } else { ty });
            let constraints = this.workspace.arena.alloc_slice_copy(&this.constraints(syntax.type_parameters)?);
            let signature = this.signature(&syntax.signature)?;
            Ok(Heading { receiver, signature, ty: this.program.types.add(Type::Function(signature)), constraints })
        });
        self.functions.headings.insert((id, arguments), heading.as_ref().ok().copied());
        heading
    }

    /// The function for some arguments. Its body is checked later.
    pub(super) fn instantiate(
        &mut self,
        id: FunctionDeclarationId,
        arguments: &'a [Ty],
        span: Span,
    ) -> Checked<FunctionId> {
        let function = match self.functions.instances.get(&(id, arguments)) {
            Some(&function) => function,
            None => self.new_instance(id, arguments, span)?,
        };
        self.scope.references.push(Reference::Function(function));
        Ok(function)
    }

    fn new_instance(&mut self, id: FunctionDeclarationId, arguments: &'a [Ty], span: Span) -> Checked<FunctionId> {
        if arguments.iter().any(|&argument| self.program.types.is_open(argument)) {
            return Err(Refusal::Open);
        }
        let FunctionDeclaration { syntax, file, parameters, .. } = self.functions.declarations[id];
        let heading = self.heading(id, arguments, span)?;
        self.require_satisfied(parameters, arguments, heading.constraints, span)?;
        let origin = self.new_origin(syntax.name.text, arguments, span)?;
        let name = match heading.receiver {
            Some(receiver) => self.method_name(receiver, syntax.name.text),
            None => self.symbol(file, syntax.name.text) + &self.program.types.run_time_arguments(arguments),
        };
        let function = self.new_function();
        self.functions.instances.insert((id, arguments), function);
        self.functions.declarations[id].is_instantiated = true;
        self.bodies.push(Box::new(move |this| {
            this.within(Scope::new(file, origin), |this| {
                let body = this.body_of(id)?;
                let receiver = syntax.receiver.zip(heading.receiver);
                let checked = this.in_new_block(|this| {
                    this.bind_arguments(parameters, arguments);
                    this.function(name, receiver, (&syntax.signature, heading.signature), body.as_ref())
                });
                let package = if this.is_standard() { this.package_name(file) } else { "" };
                let (is_glue, hides_flags) = (package == "runtime", matches!(package, "rand" | "strconv" | "time"));
                this.program.reads_flags |= package == "num" && syntax.name.text == "Flags";
                this.functions.recovers_elsewhere |= checked.recovers;
                this.program.functions[function] =
                    Function { captures: None, is_glue, hides_flags, span: syntax.name.span, ..checked };
                this.functions.references[function] = std::mem::take(&mut this.scope.references);
                Ok(())
            })
        }));
        Ok(function)
    }

    pub(super) fn method_name(&self, receiver: Ty, method: &str) -> String {
        let receiver = self.program.types.run_time_name(receiver).replace("main.", "");
        if receiver.starts_with('*') { format!("({receiver}).{method}") } else { format!("{receiver}.{method}") }
    }

    fn body_of(&mut self, id: FunctionDeclarationId) -> Checked<Option<ast::Body<'a>>> {
        let FunctionDeclaration { syntax, file, parsed_body, .. } = self.functions.declarations[id];
        Ok(match syntax.body {
            ast::FunctionBody::Parsed(body) => Some(body),
            ast::FunctionBody::Skipped(span) if parsed_body.is_none() => {
                let parsed = syntax::parse_body(self.workspace.arena, self.source_of(file), span);
                let body = parsed.map_err(|mut errors| Problem::from(errors.remove(0)))?;
                Some(*self.functions.declarations[id].parsed_body.insert(body))
            }
            ast::FunctionBody::Absent | ast::FunctionBody::Skipped(_) => parsed_body,
        })
    }

    fn new_function(&mut self) -> FunctionId {
        self.functions.references.push(Vec::new());
        self.program.functions.push(Function::default())
    }

    pub(super) fn add_function(&mut self, function: Function<'a>) -> FunctionId {
        let id = self.new_function();
        self.program.functions[id] = function;
        id
    }

    pub(super) fn function_literal(
        &mut self,
        syntax: &'a ast::Signature<'a>,
        body: &'a ast::Body<'a>,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let signature = self.signature(syntax)?;
        let outer = self.scope.function();
        outer.literal_count += 1;
        let name = format!("{}.func{}", if outer.name.is_empty() { "init" } else { &outer.name }, outer.literal_count);
        let is_deferred_on_the_spot = self.functions.deferred_literal == span;
        let function = self.in_new_block(|this| this.function(name, None, (syntax, signature), Some(body)));
        self.functions.recovers_elsewhere |= function.recovers && !is_deferred_on_the_spot;
        let id = self.add_function(Function { span, ..function });
        Ok(Kind::Function(id).at(self.program.types.add(Type::Function(signature)), span))
    }

    /// Checks a body, in a block that the caller has opened.
    fn function(
        &mut self,
        name: String,
        receiver: Option<(ast::Parameter<'a>, Ty)>,
        (syntax, signature): (&ast::Signature<'a>, Signature<'a>),
        body: Option<&ast::Body<'a>>,
    ) -> Function<'a> {
        let has_named_results = syntax.results.iter().any(|result| result.name.is_some());
        let activation = Activation { name, results: signature.results, has_named_results, ..Activation::default() };
        self.scope.activations.push(activation);
        let parameters =
            receiver.into_iter().chain(syntax.parameters.iter().copied().zip(signature.parameters.iter().copied()));
        let parameters = parameters.map(|(parameter, ty)| self.declare_parameter(parameter, ty).id).collect();
        let mut statements = Vec::new();
        if let Some(body) = body {
            for (&result, &ty) in
                syntax.results.iter().zip(signature.results).filter(|_| has_named_results || body.has_defer)
            {
                let variable = self.declare_parameter(result, ty);
                self.program.variables[variable.id].is_reassigned = true;
                self.scope.function().result_variables.push(variable);
                statements.push(Statement::Let(vec![variable.id], Kind::Zero.at(ty, result.ty.span)));
            }
            if body.has_defer {
                self.attempt(|this| this.protected_body(body, &mut statements));
            } else {
                self.body(body, &mut statements);
            }
        }
        let Activation { name, captures, offer, .. } = self.scope.activations.pop().expect("it was pushed");
        let recovers = offer.is_some();
        statements.splice(..0, offer.map(|(variable, claim)| Statement::Let(vec![variable.id], claim)));
        let (captures, results) = (Some(captures.into_iter().collect()), signature.results.into());
        Function {
            name,
            parameters,
            results,
            captures,
            body: body.map(|_| statements),
            recovers,
            ..Function::default()
        }
    }

    fn declare_parameter(&mut self, parameter: ast::Parameter<'a>, ty: Ty) -> Local {
        let name = parameter.name.unwrap_or(ast::Name { text: "_", span: parameter.ty.span });
        let variable = self.declare_variable(name, ty);
        self.scope.mark_used(name.text);
        variable
    }

    fn body(&mut self, body: &ast::Body<'a>, out: &mut Vec<Statement<'a>>) {
        self.scope.function().has_labels = body.has_labels;
        if body.has_labels {
            labels::check(&body.block).into_iter().for_each(|problem| self.report(problem));
        }
        let end = body.block.span.last_byte();
        match (self.statements(body.block.statements, out), self.scope.function().results) {
            (statement::Flow::Ends, _) => {}
            (statement::Flow::GoesOn, []) => out.push(Statement::Return(Vec::new(), end)),
            _ => self.report(end.problem("the function has results, so it needs a `return` before its end")),
        }
    }

    /// A body with `defer` becomes a function literal, which `runtime.protect` runs before the deferred calls.
    fn protected_body(&mut self, body: &ast::Body<'a>, out: &mut Vec<Statement<'a>>) -> Checked {
        let outer = self.scope.function();
        let (name, result_variables) = (outer.name.clone(), outer.result_variables.clone());
        let inner = Activation {
            name: name.clone(),
            results: outer.results,
            result_variables: result_variables.clone(),
            has_named_results: outer.has_named_results,
            is_protected: true,
            ..Activation::default()
        };
        self.scope.activations.push(inner);
        let mut statements = Vec::new();
        self.body(body, &mut statements);
        let captures = self.scope.activations.pop().map(|inner| inner.captures.into_iter().collect());
        let span = body.block.span;
        let protected = self.thunk(Function { name, span, captures, body: Some(statements), ..Function::default() });
        out.push(Statement::Evaluate(self.runtime_call("protect", vec![protected], Span::NOWHERE)?));
        let results = result_variables.into_iter().map(|variable| self.variable(variable, span)).collect();
        out.push(Statement::Return(results, span.last_byte()));
        Ok(())
    }

    /// A function literal with no parameters and no results, as a value.
    pub(super) fn thunk(&mut self, function: Function<'a>) -> Expr<'a> {
        let ty =
            self.program.types.add(Type::Function(Signature { parameters: &[], is_variadic: false, results: &[] }));
        Kind::Function(self.add_function(function)).at(ty, Span::NOWHERE)
    }

    /// The panic that `recover` can stop here: the one that was on offer when this function was called.
    pub(super) fn offered_panic(&mut self, span: Span) -> Checked<Expr<'a>> {
        let claim = self.runtime_call("claim", Vec::new(), Span::NOWHERE)?;
        let depth = self.scope.activations.len() - 1 - usize::from(self.scope.function().is_protected);
        if depth == 0 {
            return Ok(claim);
        }
        let variable = Local { depth, ..self.new_variable("", claim.ty) };
        let variable = self.scope.activations[depth].offer.get_or_insert((variable, claim)).0;
        Ok(self.variable(variable, span))
    }

    /// Makes a function whose whole work is an expression in its parameters.
    pub(super) fn glue(
        &mut self,
        name: String,
        types: &[Ty],
        work: impl FnOnce(&mut Self, Vec<Expr<'a>>) -> Checked<Expr<'a>>,
    ) -> Checked<FunctionId> {
        let parameters: Vec<_> = types.iter().map(|&ty| self.new_variable("", ty).id).collect();
        let arguments =
            parameters.iter().zip(types).map(|(&id, &ty)| Kind::Variable(id).at(ty, Span::NOWHERE)).collect();
        let earlier = self.scope.references.len();
        let (value, mut body) = (work(self, arguments)?, Vec::new());
        let results = self.program.types.values(value.ty);
        let returned = self.hold_all(value, &mut body);
        body.push(Statement::Return(returned, Span::NOWHERE));
        let id = self.add_function(Function {
            name,
            parameters,
            results,
            body: Some(body),
            is_glue: true,
            ..Function::default()
        });
        self.functions.references[id] = self.scope.references.split_off(earlier);
        Ok(id)
    }
}
