//! Declared types and their instances. Naming one costs nothing: its underlying type is worked out when needed, which
//! is what lets types refer to each other in any order.

use super::package::refers_to_itself;
use super::*;
use crate::bytecode::limits::{TYPE_DEPTH, VALUE_BYTES};

#[derive(Default)]
pub struct Definitions<'a> {
    pub declarations: Table<TypeDeclarationId, TypeDeclaration<'a>>,
    named: Table<NamedId, Definition>,
    instances: FxHashMap<(TypeDeclarationId, &'a [Ty]), Progress<Ty>>,
    contents: FxHashMap<Ty, Progress<Contents>>,
}

pub struct TypeDeclaration<'a> {
    pub syntax: ast::TypeDeclaration<'a>,
    pub methods: FxHashMap<&'a str, FunctionDeclarationId>,
    pub file: FileId,
    /// The local names around a generic type that is declared in a function.
    surroundings: Vec<(ast::Name<'a>, Entity<'a>)>,
}

struct Definition {
    declaration: Option<TypeDeclarationId>,
    origin: Option<OriginId>,
    underlying: Progress<()>,
}

/// What is known from all that a value holds directly.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    /// Leaving out padding, and taking each number for a byte or its width.
    least_bytes: u64,
    depth: u32,
    /// A part that `==` cannot compare.
    pub incomparable: Option<Ty>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_type(&mut self, syntax: ast::TypeDeclaration<'a>, file: FileId) -> TypeDeclarationId {
        let (methods, surroundings) = Default::default();
        self.definitions.declarations.push(TypeDeclaration { syntax, methods, file, surroundings })
    }

    pub(super) fn is_plain_alias(&self, declaration: TypeDeclarationId) -> bool {
        let syntax = self.definitions.declarations[declaration].syntax;
        syntax.is_alias && syntax.parameters.is_empty()
    }

    pub(super) fn declaration_of(&self, ty: Ty) -> Option<(TypeDeclarationId, &'a [Ty])> {
        let Type::Named(id) = self.program.types[ty] else { return None };
        Some((self.definitions.named[id].declaration?, self.program.types.named[id].arguments))
    }

    pub(super) fn add_named(
        &mut self,
        named: Named<'a>,
        declaration: Option<TypeDeclarationId>,
        origin: Option<OriginId>,
    ) -> Ty {
        self.definitions.named.push(Definition { declaration, origin, underlying: Progress::Waiting });
        let id = self.program.types.named.push(named);
        self.program.types.add(Type::Named(id))
    }

    /// What a declaration's name stands for. The scope must be the one around it.
    pub(super) fn type_entity(&mut self, declaration: TypeDeclarationId) -> Checked<Entity<'a>> {
        let syntax = self.definitions.declarations[declaration].syntax;
        if !syntax.parameters.is_empty() {
            Ok(Entity::GenericType(declaration))
        } else if syntax.is_alias {
            let ty = self.type_or_constraint(syntax.ty)?;
            Ok(Entity::Type(self.program.types.spelled(ty, syntax.name.text)))
        } else {
            self.instantiate_type(declaration, &[], syntax.name.span).map(Entity::Type)
        }
    }

    pub(super) fn local_type(&mut self, syntax: ast::TypeDeclaration<'a>) {
        let declaration = self.declare_type(syntax, self.scope.file);
        let entity = self.attempt(|this| this.type_entity(declaration)).unwrap_or(Entity::Invalid);
        self.declare(syntax.name, entity.clone());
        match entity {
            Entity::GenericType(_) => {
                self.definitions.declarations[declaration].surroundings = self.scope.snapshot();
                self.check_type_declaration(declaration);
            }
            Entity::Type(ty) if !syntax.is_alias => {
                let define = |this: &mut Self| this.attempt(|this| this.definition(syntax)).ok_or(Refusal::Reported);
                let _ = self.resolve_underlying(ty, define);
            }
            _ => {}
        }
    }

    /// Checks as much of a generic declaration as can be with no arguments.
    pub(super) fn check_type_declaration(&mut self, declaration: TypeDeclarationId) {
        let syntax = self.definitions.declarations[declaration].syntax;
        if syntax.parameters.is_empty() {
            return;
        }
        let parameters = self.open_arguments(&vec![None; syntax.parameters.len()]);
        let _ = self.in_type_declaration(declaration, parameters, None, |this| {
            this.constraints(syntax.parameters)?;
            let ty = this.instantiate_type(declaration, parameters, syntax.name.span)?;
            this.contents(ty, syntax.name.span)
        });
    }

    fn in_type_declaration<T>(
        &mut self,
        declaration: TypeDeclarationId,
        arguments: &[Ty],
        origin: Option<OriginId>,
        check: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let TypeDeclaration { syntax, file, ref surroundings, .. } = self.definitions.declarations[declaration];
        let mut scope = Scope::new(file, origin);
        surroundings.iter().for_each(|(name, entity)| scope.bind(*name, entity.clone()));
        self.within(scope, |this| {
            this.in_new_block(|this| {
                this.bind_arguments(syntax.parameters, arguments);
                this.nested(syntax.name.span, check)
            })
        })
    }

    pub(super) fn instantiate_type(
        &mut self,
        declaration: TypeDeclarationId,
        arguments: &'a [Ty],
        span: Span,
    ) -> Checked<Ty> {
        let TypeDeclaration { syntax, file, .. } = self.definitions.declarations[declaration];
        match self.definitions.instances.entry((declaration, arguments)).or_default() {
            Progress::Done(ty) => return Ok(*ty),
            Progress::Failed => return Err(Refusal::Reported),
            Progress::UnderWay => return Err(refers_to_itself(syntax.name, span).into()),
            waiting => *waiting = Progress::UnderWay,
        }
        let origin = self.new_origin(syntax.name.text, arguments, span)?;
        let ty = if syntax.is_alias {
            self.in_type_declaration(declaration, arguments, origin, |this| this.type_or_constraint(syntax.ty))
        } else {
            let named =
                Named { name: syntax.name.text, package: Some(self.package_name(file)), arguments, underlying: None };
            let ty = self.add_named(named, Some(declaration), origin);
            self.within_depth_limit(ty, span)
        };
        self.definitions
            .instances
            .insert((declaration, arguments), ty.as_ref().map_or(Progress::Failed, |&ty| Progress::Done(ty)));
        let ty = ty?;
        if !arguments.iter().any(|&argument| self.program.types.is_open(argument)) {
            self.validate_later(move |this| {
                if !arguments.is_empty() {
                    let constraints = this.in_type_declaration(declaration, arguments, origin, |this| {
                        this.constraints(syntax.parameters)
                    })?;
                    this.require_satisfied(syntax.parameters, arguments, &constraints, span)?;
                }
                this.contents(ty, syntax.name.span).map(drop)
            });
        }
        Ok(ty)
    }

    pub(super) fn within_depth_limit(&mut self, ty: Ty, span: Span) -> Checked<Ty> {
        if self.program.types.depth(ty) <= TYPE_DEPTH { Ok(ty) } else { self.too_deep(span) }
    }

    fn too_deep<T>(&mut self, span: Span) -> Checked<T> {
        let problem = span.problem(format!("a type nests more than {TYPE_DEPTH} levels deep"));
        let help = self.is_generic().then(|| "a generic that instantiates itself with a larger type never ends".into());
        self.abandon(problem.maybe_help(help))
    }

    #[inline]
    pub(super) fn underlying(&mut self, ty: Ty) -> Checked<Ty> {
        self.program.types.known_underlying(ty).map_or_else(|| self.define_on_demand(ty), Ok)
    }

    fn define_on_demand(&mut self, ty: Ty) -> Checked<Ty> {
        let (Type::Named(id), Some((declaration, arguments))) = (self.program.types[ty], self.declaration_of(ty))
        else {
            unreachable!("only a declared type lacks an underlying type")
        };
        let (syntax, origin) = (self.definitions.declarations[declaration].syntax, self.definitions.named[id].origin);
        self.resolve_underlying(ty, |this| {
            this.in_type_declaration(declaration, arguments, origin, |this| this.definition(syntax))
        })
    }

    fn resolve_underlying(&mut self, ty: Ty, define: impl FnOnce(&mut Self) -> Checked<Ty>) -> Checked<Ty> {
        let (Type::Named(id), Some((declaration, _))) = (self.program.types[ty], self.declaration_of(ty)) else {
            unreachable!("the type was declared")
        };
        let name = self.definitions.declarations[declaration].syntax.name;
        match std::mem::replace(&mut self.definitions.named[id].underlying, Progress::Failed) {
            Progress::Waiting => self.definitions.named[id].underlying = Progress::UnderWay,
            Progress::UnderWay => return refuse(name.span, format!("`{}` is defined in terms of itself", name.text)),
            Progress::Failed | Progress::Done(()) => return Err(Refusal::Reported),
        }
        let underlying = define(self);
        self.program.types.named[id].underlying = underlying.as_ref().ok().copied();
        self.definitions.named[id].underlying = if underlying.is_ok() { Progress::Done(()) } else { Progress::Failed };
        underlying
    }

    fn definition(&mut self, syntax: ast::TypeDeclaration<'a>) -> Checked<Ty> {
        let ty = self.type_or_constraint(syntax.ty)?;
        require(!matches!(self.program.types[ty], Type::Parameter(_)), syntax.ty.span, || {
            "a type cannot be defined as a type parameter".into()
        })?;
        self.underlying(ty)
    }

    /// Fails, pointing at `span`, for a type that contains itself or is too large.
    pub(super) fn contents(&mut self, ty: Ty, span: Span) -> Checked<Contents> {
        let shape = self.shape(ty)?;
        if !matches!(shape, Type::Array(..) | Type::Struct(_) | Type::Pattern(Pattern::Array, _)) {
            let width = shape.as_number().and_then(crate::bytecode::Value::holder).map_or(64, |holder| holder.width());
            let incomparable = matches!(shape, Type::Slice(_) | Type::Map(..) | Type::Function(_)).then_some(ty);
            return Ok(Contents {
                least_bytes: if shape == Type::Bool { 1 } else { width.div_ceil(8).into() },
                depth: 0,
                incomparable,
            });
        }
        match self.definitions.contents.entry(ty).or_default() {
            Progress::Done(contents) => return Ok(*contents),
            Progress::Failed => return Err(Refusal::Reported),
            Progress::UnderWay => {
                let problem = span.problem(format!("{} contains itself", self.spell(ty)));
                return Err(problem.help("use a pointer or a slice").into());
            }
            waiting => *waiting = Progress::UnderWay,
        }
        let contents = self.nested(span, |this| this.measure(ty, shape, span));
        self.definitions.contents.insert(ty, contents.as_ref().map_or(Progress::Failed, |&it| Progress::Done(it)));
        contents
    }

    fn measure(&mut self, ty: Ty, shape: Type<'a>, span: Span) -> Checked<Contents> {
        let parts = match shape {
            Type::Array(element, length) => vec![(element, length)],
            Type::Pattern(_, &[_, element]) => vec![(element, 1)],
            Type::Struct(fields) => fields.iter().map(|field| (field.ty, 1)).collect(),
            _ => Vec::new(),
        };
        let mut whole = Contents::default();
        for (part, count) in parts {
            let part = self.contents(part, span)?;
            whole.least_bytes = whole.least_bytes.saturating_add(part.least_bytes.saturating_mul(count));
            whole.depth = whole.depth.max(part.depth + 1);
            whole.incomparable = whole.incomparable.or(part.incomparable);
            require(whole.least_bytes.max(count) <= VALUE_BYTES, span, || {
                format!("{} takes more than the limit of {VALUE_BYTES} bytes", self.spell(ty))
            })?;
        }
        if whole.depth <= TYPE_DEPTH { Ok(whole) } else { self.too_deep(span) }
    }
}
