//! From the syntax of a type to the type.

use super::expression::{Meaning, unparenthesized};
use super::scope::declared_twice;
use super::*;
use ast::{BinaryOp, ExprKind, UnaryOp};

impl<'a> Checker<'a> {
    /// A type that values can have.
    pub(super) fn ty(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Ty> {
        let ty = self.type_or_constraint(syntax)?;
        self.later_require_value_type(ty, syntax.span).map(|()| ty)
    }

    /// It waits only if the answer would need a declaration that may be under way.
    pub(super) fn later_require_value_type(&mut self, ty: Ty, span: Span) -> Checked {
        match self.program.types.known_underlying(ty) {
            Some(_) => self.require_value_type(ty, span)?,
            None if self.program.types.is_open(ty) => {}
            None => self.validate_later(move |this| this.require_value_type(ty, span)),
        }
        Ok(())
    }

    pub(super) fn require_value_type(&mut self, ty: Ty, span: Span) -> Checked {
        let is_constraint = matches!(self.shape(ty)?, Type::Interface(Interface { unions: [_, ..], .. }));
        require(!is_constraint, span, || {
            format!("{} is a constraint, so no value can have it as a type", self.spell(ty))
        })
    }

    pub(super) fn type_or_constraint(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Ty> {
        match self.meaning(syntax)? {
            Meaning::Type(ty) => Ok(ty),
            Meaning::GenericType(_) => {
                refuse(syntax.span, format!("{} needs its type arguments", self.quote(syntax.span)))
            }
            Meaning::NumberFamily(family) => Err(number_type::lacks_arguments(family, syntax.span).into()),
            _ => refuse(syntax.span, format!("{} is not a type", self.quote(syntax.span))),
        }
    }

    /// Any of the forms that can only be types.
    pub(super) fn type_literal(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Ty> {
        let span = syntax.span;
        let ty = match syntax.kind {
            ExprKind::ArrayType(Some(length), element) => {
                let (count, element) = (self.count(length)?, self.ty(element)?);
                match self.program.types[count] {
                    Type::Count(..0) => return refuse(length.span, "an array's length cannot be negative"),
                    Type::Count(count) => return self.array_type(element, count as u64, span),
                    Type::LargeCount(_) => return refuse(length.span, "no array can have this length"),
                    _ => Type::Pattern(Pattern::Array, self.program.types.list(&[count, element])),
                }
            }
            ExprKind::ArrayType(None, _) => return refuse(span, "only an array literal can leave its length as `...`"),
            ExprKind::SliceType(element) => Type::Slice(self.ty(element)?),
            ExprKind::MapType(key_syntax, value) => {
                let (key, value) = (self.ty(key_syntax)?, self.ty(value)?);
                self.validate_later(move |this| {
                    let is_comparable = this.contents(key, key_syntax.span)?.incomparable.is_none();
                    require(is_comparable, key_syntax.span, || {
                        format!("a map's keys must be comparable, and {} is not", this.spell(key))
                    })
                });
                Type::Map(key, value)
            }
            ExprKind::FunctionType(signature) => Type::Function(self.signature(signature)?),
            ExprKind::StructType(fields) => Type::Struct(self.fields(fields)?),
            ExprKind::InterfaceType(elements) => Type::Interface(self.interface(elements)?),
            ExprKind::ChannelType(..) => return refuse(span, "channels are not supported yet"),
            _ => unreachable!("it is a type literal"),
        };
        let ty = self.program.types.add(ty);
        self.within_depth_limit(ty, span)
    }

    pub(super) fn array_type(&mut self, element: Ty, length: u64, span: Span) -> Checked<Ty> {
        let ty = self.program.types.add(Type::Array(element, length));
        if !self.program.types.is_open(ty) {
            self.validate_later(move |this| this.contents(ty, span).map(drop));
        }
        self.within_depth_limit(ty, span)
    }

    /// A constant integer within a type, as a [`Type::Count`] unless it is open.
    pub(super) fn count(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Ty> {
        if let ExprKind::Name(text) = unparenthesized(syntax).kind
            && let Some(Entity::OpenConstant(parameter)) = self.scope.find(text)
        {
            return Ok(parameter);
        }
        let value = match self.expression(syntax) {
            Err(Refusal::Open) => return Ok(Ty::OPAQUE),
            value => value?,
        };
        let is_integer = value.ty.is_untyped() || self.shape(value.ty)?.is_integer();
        match value.constant().and_then(Constant::as_integer).filter(|_| is_integer) {
            Some(&Exact::Small(count)) => Ok(self.program.types.add(Type::Count(count))),
            Some(Exact::Big(count)) => {
                Ok(self.program.types.add(Type::LargeCount(self.workspace.arena.alloc_str(&count.to_string()))))
            }
            None => refuse(syntax.span, format!("a constant integer is needed here, not {}", self.describe(&value))),
        }
    }

    pub(super) fn signature(&mut self, syntax: &ast::Signature<'a>) -> Checked<Signature<'a>> {
        require_distinct(syntax.parameters.iter().chain(syntax.results).filter_map(|parameter| parameter.name))?;
        let mut types = |list: &[ast::Parameter<'a>]| self.types_of(list.iter().map(|parameter| parameter.ty));
        let (mut parameters, results) = (types(syntax.parameters)?, types(syntax.results)?);
        let types = &mut self.program.types;
        if let Some(last) = parameters.last_mut().filter(|_| syntax.is_variadic) {
            *last = types.add(Type::Slice(*last));
        }
        Ok(Signature {
            parameters: types.list(&parameters),
            is_variadic: syntax.is_variadic,
            results: types.list(&results),
        })
    }

    /// The names of `a, b T` share their type's syntax. Reading it for each would double the work at every level.
    fn types_of(&mut self, list: impl Iterator<Item = &'a ast::Expr<'a>>) -> Checked<Vec<Ty>> {
        let mut previous = (std::ptr::null(), None);
        self.each(list, |this, syntax| {
            if std::ptr::eq(previous.0, syntax) {
                return previous.1.ok_or(Refusal::Reported);
            }
            let ty = this.ty(syntax);
            previous = (syntax, ty.as_ref().ok().copied());
            ty
        })
    }

    fn fields(&mut self, syntax: &'a [ast::Field<'a>]) -> Checked<&'a [Field<'a>]> {
        require_distinct(syntax.iter().map(|field| field.name))?;
        let mut fields = Vec::new();
        for (field, ty) in syntax.iter().zip(self.types_of(syntax.iter().map(|field| field.ty))?) {
            if field.is_embedded {
                self.validate_later(move |this| this.require_embeddable(ty, field.ty.span));
            }
            fields.push(Field {
                name: self.selector(field.name.text),
                ty,
                is_embedded: field.is_embedded,
                tag: field.tag,
            });
        }
        Ok(self.workspace.arena.alloc_slice_copy(&fields))
    }

    fn require_embeddable(&mut self, ty: Ty, span: Span) -> Checked {
        let (base, is_pointer) =
            if let Type::Pointer(base) = self.program.types[ty] { (base, true) } else { (ty, false) };
        match self.shape(base)? {
            Type::Parameter(_) => refuse(span, "a type parameter cannot be embedded"),
            Type::Pointer(_) => refuse(span, format!("{} is a pointer, so it cannot be embedded", self.spell(base))),
            Type::Interface(_) if is_pointer => refuse(span, "a pointer to an interface cannot be embedded"),
            _ => Ok(()),
        }
    }

    fn interface(&mut self, elements: &'a [ast::InterfaceElement<'a>]) -> Checked<Interface<'a>> {
        let (mut methods, mut unions, mut own) = (Vec::new(), Vec::new(), Vec::new());
        for element in elements {
            match element {
                ast::InterfaceElement::Method(name, signature) => {
                    require(name.text != "_", name.span, || "an interface's method needs a name".into())?;
                    let signature = Type::Function(self.signature(signature)?);
                    methods.push((self.selector(name.text), self.program.types.add(signature), name.span));
                    own.push(*name);
                }
                ast::InterfaceElement::Embedded(syntax) => {
                    let embedded = self.constraint(syntax)?;
                    let Type::Interface(embedded) = self.shape(embedded)? else { unreachable!("a constraint is one") };
                    methods.extend(embedded.methods.iter().map(|&(name, signature)| (name, signature, syntax.span)));
                    unions.extend(embedded.unions);
                }
            }
        }
        require_distinct(own.into_iter())?;
        methods.sort_by_key(|&(name, ..)| name);
        methods.dedup_by_key(|&mut (name, signature, _)| (name, signature));
        if let Some([_, (name, _, span)]) = methods.array_windows().find(|[first, second]| first.0 == second.0) {
            return refuse(*span, format!("the interface has two methods `{}`, with different signatures", name.text));
        }
        // An interface that is embedded twice must not double the list.
        let mut seen = FxHashSet::default();
        unions.retain(|&union| seen.insert(union));
        let arena = self.workspace.arena;
        let methods = arena.alloc_slice_fill_iter(methods.into_iter().map(|(name, signature, _)| (name, signature)));
        Ok(Interface { methods, unions: arena.alloc_slice_copy(&unions) })
    }

    /// An interface, or a union that stands for one.
    fn constraint(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Ty> {
        let (mut parts, mut rest) = (Vec::new(), unparenthesized(syntax));
        while let ExprKind::Binary(BinaryOp::Or, left, right) = rest.kind {
            parts.push(right);
            rest = left;
        }
        let mut terms = Vec::new();
        for part in [rest].into_iter().chain(parts.iter().copied().rev()) {
            let term = self.term(part)?;
            if let Term::Exactly(ty) = term
                && let Type::Interface(interface) = self.shape(ty)?
            {
                if parts.is_empty() {
                    return Ok(ty);
                }
                let is_plain = interface.methods.is_empty() && !interface.unions.contains(&&[Term::Comparable][..]);
                require(is_plain, part.span, || format!("{} cannot be part of a union", self.spell(ty)))?;
            }
            terms.push(term);
        }
        for &term in &terms {
            if matches!(term, Term::Exactly(ty) if self.underlying(ty)? == Ty::ANY) {
                return Ok(Ty::ANY);
            }
        }
        let arena = self.workspace.arena;
        let unions = arena.alloc([&*arena.alloc_slice_copy(&terms)]);
        let ty = self.program.types.add(Type::Interface(Interface { methods: &[], unions }));
        Ok(self.program.types.spelled(ty, self.workspace.sources.text(syntax.span)))
    }

    fn term(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Term> {
        let (inner, is_tilde) =
            if let ExprKind::Unary(UnaryOp::Tilde, inner) = syntax.kind { (inner, true) } else { (syntax, false) };
        let ty = self.type_or_constraint(inner)?;
        require(!matches!(self.program.types[ty], Type::Parameter(_)), inner.span, || {
            "a type parameter cannot be a constraint".into()
        })?;
        if is_tilde && matches!(self.program.types[ty], Type::Named(_) | Type::Interface(_)) {
            return refuse(
                syntax.span,
                format!("`~` needs a type that is its own underlying type, and {} is not", self.spell(ty)),
            );
        }
        Ok(if is_tilde { Term::Underlying(ty) } else { Term::Exactly(ty) })
    }

    /// The constraint of each parameter, which must be bound already. A constant has none.
    pub(super) fn constraints(&mut self, parameters: &'a [ast::TypeParameter<'a>]) -> Checked<Vec<Option<Ty>>> {
        parameters.iter().map(|parameter| parameter.constraint.map(|it| self.constraint(it)).transpose()).collect()
    }

    pub(super) fn bind_arguments(&mut self, parameters: &[ast::TypeParameter<'a>], arguments: &[Ty]) {
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            let entity = match (self.program.types[argument], parameter.constraint) {
                (Type::Count(count), _) => Entity::Constant(Constant::int(count), Ty::UNTYPED_INTEGER),
                (Type::LargeCount(digits), _) => {
                    let count = digits.parse::<crate::num::BigRat>().expect("`count` wrote them");
                    Entity::Constant(Constant::Real(count.into()), Ty::UNTYPED_INTEGER)
                }
                (_, None) => Entity::OpenConstant(argument),
                (Type::Parameter(_), _) => Entity::Type(self.program.types.spelled(argument, parameter.name.text)),
                _ => Entity::Type(self.program.types.as_argument(argument)),
            };
            self.declare(parameter.name, entity);
        }
    }

    /// The arguments that are known, with its parameter standing for each of the others.
    pub(super) fn open_arguments(&mut self, known: &[Option<Ty>]) -> &'a [Ty] {
        let types = &mut self.program.types;
        let arguments =
            known.iter().enumerate().map(|(index, ty)| ty.unwrap_or_else(|| types.add(Type::Parameter(index as u32))));
        self.workspace.arena.alloc_slice_fill_iter(arguments)
    }

    /// The arguments for the first of some parameters.
    pub(super) fn type_arguments(
        &mut self,
        parameters: &[ast::TypeParameter],
        syntax: &'a [ast::Expr<'a>],
    ) -> Checked<Vec<Ty>> {
        if let Some(extra) = syntax.get(parameters.len()) {
            return refuse(extra.span, format!("too many type arguments: there is room for {}", parameters.len()));
        }
        let pairs = parameters.iter().zip(syntax);
        pairs
            .map(
                |(parameter, syntax)| if parameter.constraint.is_some() { self.ty(syntax) } else { self.count(syntax) },
            )
            .collect()
    }
}

fn require_distinct<'a>(names: impl Iterator<Item = ast::Name<'a>>) -> Checked {
    let mut seen = FxHashMap::default();
    for name in names.filter(|name| name.text != "_") {
        if let Some(first) = seen.insert(name.text, name.span) {
            return Err(declared_twice(name, first).into());
        }
    }
    Ok(())
}
