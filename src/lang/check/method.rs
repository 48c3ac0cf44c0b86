//! Finding a field or a method, through embedded fields and pointers, and using a method in each of its three ways.

use super::builtin::Builtin;
use super::expression::{Meaning, Operand, Root};
use super::*;
use crate::bytecode::text::unknown;

#[derive(Clone)]
pub struct Selection<'a> {
    /// The fields on the way, and the field itself if that is the target.
    path: Vec<u32>,
    /// Whether the way passes a pointer, so that the target has an address.
    is_indirect: bool,
    target: Target<'a>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Field,
    /// With the type arguments of its receiver.
    Method(FunctionDeclarationId, &'a [Ty]),
    /// Of an interface.
    Abstract(Selector<'a>, Ty),
}

pub enum Found<'a> {
    Nothing,
    Several,
    One(Selection<'a>),
}

/// A type that the search has reached.
struct Reached {
    ty: Ty,
    path: Vec<u32>,
    is_indirect: bool,
    /// Whether there is another way to it that is as short.
    is_repeated: bool,
}

impl<'a> Checker<'a> {
    /// The field or method with this name that is least deeply embedded.
    pub(super) fn select(&mut self, ty: Ty, name: Selector<'a>) -> Checked<Found<'a>> {
        let is_defined_pointer =
            matches!(self.program.types[ty], Type::Named(_)) && matches!(self.shape(ty)?, Type::Pointer(_));
        let mut found = Found::Nothing;
        self.for_each_level(ty, |this, level| {
            for Reached { ty, path, is_indirect, is_repeated } in level {
                if let Some((target, field)) = this.own_member(*ty, name)? {
                    let selection = Selection {
                        path: path.iter().copied().chain(field).collect(),
                        is_indirect: *is_indirect,
                        target,
                    };
                    found = if *is_repeated || !matches!(found, Found::Nothing) {
                        Found::Several
                    } else {
                        Found::One(selection)
                    };
                }
            }
            Ok(matches!(found, Found::Nothing))
        })?;
        Ok(match found {
            Found::One(Selection { target: Target::Method(..) | Target::Abstract(..), .. }) if is_defined_pointer => {
                Found::Nothing
            }
            found => found,
        })
    }

    /// Shows the type, then what it embeds, then what those embed, for as long as `visit` asks for more.
    fn for_each_level(&mut self, ty: Ty, mut visit: impl FnMut(&mut Self, &[Reached]) -> Checked<bool>) -> Checked {
        let (ty, is_indirect) = if let Type::Pointer(target) = self.shape(ty)? { (target, true) } else { (ty, false) };
        if is_indirect && self.shape(ty)?.is_interface() {
            return Ok(());
        }
        let mut level = vec![Reached { ty, path: Vec::new(), is_indirect, is_repeated: false }];
        let mut seen = FxHashSet::default();
        while !level.is_empty() && visit(self, &level)? {
            seen.extend(level.iter().map(|reached| reached.ty));
            let mut positions = FxHashMap::<Ty, usize>::default();
            for outer in std::mem::take(&mut level) {
                let Type::Struct(fields) = self.shape(outer.ty)? else { continue };
                for (index, field) in (0..).zip(fields).filter(|(_, field)| field.is_embedded) {
                    let (ty, is_pointer) = if let Type::Pointer(target) = self.program.types[field.ty] {
                        (target, true)
                    } else {
                        (field.ty, false)
                    };
                    match positions.get(&ty) {
                        _ if seen.contains(&ty) => {}
                        Some(&position) => level[position].is_repeated = true,
                        None => {
                            positions.insert(ty, level.len());
                            let path = [&outer.path[..], &[index]].concat();
                            level.push(Reached { ty, path, is_indirect: outer.is_indirect || is_pointer, ..outer });
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// What a type has by this name without going into its embedded fields, and its position if it is a field.
    fn own_member(&mut self, ty: Ty, name: Selector<'a>) -> Checked<Option<(Target<'a>, Option<u32>)>> {
        if name.text == "_" {
            return Ok(None);
        }
        if let Some((id, arguments)) = self.declaration_of(ty) {
            let declaration = &self.definitions.declarations[id];
            let is_visible = name.package.is_none_or(|package| package == self.package_of(declaration.file));
            if let Some(&method) = declaration.methods.get(name.text).filter(|_| is_visible) {
                return Ok(Some((Target::Method(method, arguments), None)));
            }
        } else if let Some(number) = self.number_with_methods(ty) {
            return Ok(self
                .functions
                .number_methods
                .get(&(number, name.text))
                .map(|&method| (Target::Method(method, &[]), None)));
        }
        Ok(match self.shape(ty)? {
            Type::Struct(fields) => {
                fields.iter().position(|field| field.name == name).map(|index| (Target::Field, Some(index as u32)))
            }
            Type::Interface(Interface { methods, .. }) => {
                let position = methods.binary_search_by_key(&name, |&(name, _)| name).ok();
                position.map(|index| (Target::Abstract(name, methods[index].1), None))
            }
            _ => None,
        })
    }

    /// The name of a predeclared type to which package `num` gives methods.
    fn number_with_methods(&mut self, ty: Ty) -> Option<&'static str> {
        let name = [(Ty::BIGFLOAT, "bigfloat"), (Ty::RAT, "rat")].into_iter().find(|&(it, _)| it == ty)?.1;
        self.load_standard_package("num");
        Some(name)
    }

    /// The names of all methods that a type might have, and of its fields too if asked.
    pub(super) fn member_names(&mut self, ty: Ty, includes_fields: bool) -> Checked<Vec<&'a str>> {
        let mut names = Vec::new();
        self.for_each_level(ty, |this, level| {
            for &Reached { ty, .. } in level {
                if let Some((id, _)) = this.declaration_of(ty) {
                    names.extend(this.definitions.declarations[id].methods.keys());
                } else if let Some(number) = this.number_with_methods(ty) {
                    names.extend(this.functions.number_methods.keys().filter(|key| key.0 == number).map(|key| key.1));
                }
                match this.shape(ty)? {
                    Type::Struct(fields) if includes_fields => names.extend(fields.iter().map(|field| field.name.text)),
                    Type::Interface(interface) => names.extend(interface.methods.iter().map(|(name, _)| name.text)),
                    _ => {}
                }
            }
            Ok(true)
        })?;
        names.sort_unstable();
        names.dedup();
        Ok(names)
    }

    /// The method's type without its receiver, or `None` for a field.
    pub(super) fn method_type(&mut self, selection: &Selection<'a>) -> Checked<Option<Ty>> {
        Ok(match selection.target {
            Target::Field => None,
            Target::Method(id, arguments) => Some(self.heading(id, arguments, Span::NOWHERE)?.ty),
            Target::Abstract(_, ty) => Some(ty),
        })
    }

    /// Whether the method needs an address that the way to it does not give.
    pub(super) fn needs_address(&self, selection: &Selection) -> bool {
        !selection.is_indirect
            && matches!(selection.target, Target::Method(id, _) if self.functions.declarations[id].has_pointer_receiver)
    }

    pub(super) fn require_member(&mut self, ty: Ty, name: ast::Name<'a>) -> Checked<Selection<'a>> {
        let message = match self.select(ty, self.selector(name.text))? {
            Found::One(selection) => return Ok(selection),
            Found::Several => format!("{} embeds more than one `{}`, so this is ambiguous", self.spell(ty), name.text),
            Found::Nothing => {
                let names = self.member_names(ty, true)?;
                let is_hidden = names.contains(&name.text) && name.text != "_" && !package::is_exported(name.text);
                match self.shape(ty)? {
                    Type::Pointer(target) if self.shape(target)?.is_interface() => {
                        format!("{} is a pointer to an interface, so it has no methods", self.spell(ty))
                    }
                    _ if is_hidden => format!("{} does not export `{}`", self.spell(ty), name.text),
                    _ => {
                        let others = names.into_iter().filter(|&it| it != name.text).take(self.suggestion_budget());
                        format!("in {}: {}", self.spell(ty), unknown("field or method", name.text, others))
                    }
                }
            }
        };
        refuse(name.span, message)
    }

    pub(super) fn field_or_method(&mut self, value: Expr<'a>, name: ast::Name<'a>, span: Span) -> Checked<Meaning<'a>> {
        if value.ty == Ty::BIGFLOAT && intrinsic::ROUNDING_METHODS.contains(&name.text) {
            return Ok(Meaning::Builtin(Builtin::Rounding(name.text, value.into()), &[]));
        }
        let selection = self.require_member(value.ty, name)?;
        if let Target::Field = selection.target {
            return Ok(Meaning::Value(Expr { span, ..self.follow(value, &selection.path)? }));
        }
        if self.needs_address(&selection) && self.root_of(&value) == Root::Nowhere {
            let message =
                format!("`{}` has a pointer receiver, but {} has no address", name.text, self.describe(&value));
            return Err(span.problem(message).help("put it in a variable first").into());
        }
        Ok(Meaning::Method(value, selection))
    }

    fn follow(&mut self, mut value: Expr<'a>, path: &[u32]) -> Checked<Expr<'a>> {
        for &index in path {
            let whole = self.dereferenced(value)?;
            let Type::Struct(fields) = self.shape(whole.ty)? else { unreachable!("the path goes through structs") };
            value = whole.within(|whole| Kind::Field(whole, index), fields[index as usize].ty);
        }
        Ok(value)
    }

    /// The function to call for a method, typed without its receiver, and the receiver unless it is bound already.
    pub(super) fn method_callee(
        &mut self,
        value: Expr<'a>,
        selection: &Selection<'a>,
        span: Span,
    ) -> Checked<(Expr<'a>, Option<Expr<'a>>)> {
        let holder = self.follow(value, &selection.path)?;
        match selection.target {
            Target::Method(id, arguments) => {
                let is_pointer = matches!(self.shape(holder.ty)?, Type::Pointer(_));
                let receiver = match (self.functions.declarations[id].has_pointer_receiver, is_pointer) {
                    (true, false) => self.address_of(holder)?,
                    (false, true) => self.dereferenced(holder)?,
                    _ => holder,
                };
                Ok((self.function_value(id, arguments, span)?, Some(receiver)))
            }
            Target::Abstract(name, ty) => {
                Ok((self.send(Expr { span, ..holder }, interface::Message::Method(name, ty)), None))
            }
            Target::Field => unreachable!("it is a method"),
        }
    }

    /// `x.M`, not called: a function that has `x`, or a copy of it, bound in.
    pub(super) fn method_value(&mut self, value: Expr<'a>, selection: &Selection<'a>, span: Span) -> Checked<Expr<'a>> {
        let (function, receiver) = self.method_callee(value, selection, span)?;
        let (Some(receiver), Target::Method(id, _)) = (receiver, selection.target) else {
            return self.non_nil(function, span);
        };
        let declaration = &self.functions.declarations[id];
        let (name, file) = (declaration.syntax.name.text, declaration.file);
        let pointer = if declaration.has_pointer_receiver {
            receiver
        } else {
            let ty = self.pointer_to(receiver.ty);
            receiver.within(Kind::Allocate, ty)
        };
        let name = Selector { text: name, package: (!package::is_exported(name)).then(|| self.package_of(file)) };
        Ok(Kind::Bind(self.method_function(pointer.ty, name, span)?, pointer.into()).at(function.ty, span))
    }

    /// An interface's method, which panics now if the interface is nil, and not when it is called.
    pub(super) fn non_nil(&mut self, method: Expr<'a>, span: Span) -> Checked<Expr<'a>> {
        let mut before = Vec::new();
        let method = self.hold(method, &mut before);
        let fail = self.runtime_call("dereferenceNil", Vec::new(), span)?;
        before.push(Statement::when(method.clone().against_nil("eq"), Statement::Evaluate(fail)));
        Ok(Expr { span, ..method.after(before) })
    }

    /// `T.M`: a function that takes the receiver first.
    pub(super) fn method_expression(&mut self, ty: Ty, name: ast::Name<'a>, span: Span) -> Checked<Expr<'a>> {
        let selection = self.require_member(ty, name)?;
        let Some(Type::Function(signature)) = self.method_type(&selection)?.map(|ty| self.program.types[ty]) else {
            return refuse(span, format!("`{}` is a field, so it needs a value of {}", name.text, self.spell(ty)));
        };
        require(!self.needs_address(&selection), span, || {
            format!("`{0}` has a pointer receiver, so this must be `(*{1}).{0}`", name.text, self.spell(ty))
        })?;
        let parameters = self.program.types.list(&[&[ty], signature.parameters].concat());
        let function = self.method_function(ty, self.selector(name.text), span)?;
        Ok(Kind::Function(function)
            .at(self.program.types.add(Type::Function(Signature { parameters, ..signature })), span))
    }

    /// A function that takes a `ty`, which has the method, and then the method's arguments.
    pub(super) fn method_function(&mut self, ty: Ty, name: Selector<'a>, span: Span) -> Checked<FunctionId> {
        let Found::One(selection) = self.select(ty, name)? else { unreachable!("the type has the method") };
        if let Target::Method(id, arguments) = selection.target
            && self.heading(id, arguments, span)?.receiver == Some(ty)
        {
            return self.instantiate(id, arguments, span);
        }
        let function = match self.dynamic.forwarders.get(&(ty, name)) {
            Some(&function) => function,
            None => {
                let Some(Type::Function(signature)) = self.method_type(&selection)?.map(|ty| self.program.types[ty])
                else {
                    unreachable!("it is a method")
                };
                let function = self.glue(
                    self.method_name(ty, name.text),
                    &[&[ty], signature.parameters].concat(),
                    |this, mut arguments| {
                        let callee = Operand { meaning: Meaning::Method(arguments.remove(0), selection), span };
                        this.call_with(
                            callee,
                            arguments.into_iter().map(Operand::from).collect(),
                            signature.is_variadic,
                            span,
                        )
                    },
                )?;
                *self.dynamic.forwarders.entry((ty, name)).or_insert(function)
            }
        };
        self.scope.references.push(initialization::Reference::Function(function));
        Ok(function)
    }
}
