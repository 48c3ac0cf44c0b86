//! Interface values: which types implement what, assertions, and the methods that each dynamic type must carry.
//!
//! The whole program is at hand, so a type gets a method in its class only if it is put in an interface somewhere
//! and that method is called through one somewhere. Either can bring in code that does more of both. Likewise it gets
//! the visitors, by which `fmt` prints it, only if it is in an interface whose values may go on to one of them.

use super::method::Found;
use super::*;
use crate::bytecode::ClassId;
use crate::lang::tree::Class;

#[derive(Default)]
pub struct Dynamic<'a> {
    pub satisfactions: FxHashMap<(Ty, Ty), bool>,
    /// Functions that pass a call on to the method of an embedded field, or of what a pointer points to.
    pub forwarders: FxHashMap<(Ty, Selector<'a>), FunctionId>,
    classes: FxHashMap<Ty, ClassId>,
    wrapped: FxHashSet<ClassId>,
    /// The wrapped classes that have yet to be matched with messages.
    new_classes: Vec<ClassId>,
    /// By an interface's form, the classes that have been put in it, or `None` once its values can leave for another.
    confined: FxHashMap<Ty, Option<Vec<ClassId>>>,
    visitable: FxHashSet<ClassId>,
    /// The name that each message has in the module.
    names: FxHashMap<Message<'a>, &'a str>,
    /// By a method's name. The visitors are under the empty one.
    meetings: FxHashMap<&'a str, Meeting<'a>>,
    unanswered: Vec<(ClassId, Message<'a>)>,
}

/// Something that is asked of an interface's dynamic type, with the type of the function that answers it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Message<'a> {
    Method(Selector<'a>, Ty),
    /// A generic function, to be called with the dynamic value.
    Visitor(FunctionDeclarationId, Ty),
}

#[derive(Default)]
struct Meeting<'a> {
    classes: Vec<ClassId>,
    messages: Vec<Message<'a>>,
}

impl<'a> Dynamic<'a> {
    fn meet(&mut self, name: &'a str, class: ClassId) {
        let meeting = self.meetings.entry(name).or_default();
        meeting.classes.push(class);
        self.unanswered.extend(meeting.messages.iter().map(|&message| (class, message)));
    }

    fn let_visit(&mut self, class: ClassId) {
        if self.visitable.insert(class) {
            self.meet("", class);
        }
    }
}

pub enum Lack {
    Absent,
    NeedsPointer,
    Signature(Ty),
}

impl<'a> Checker<'a> {
    fn lack(&mut self, ty: Ty, name: Selector<'a>, signature: Ty) -> Checked<Option<Lack>> {
        let Found::One(selection) = self.select(ty, name)? else { return Ok(Some(Lack::Absent)) };
        Ok(match self.method_type(&selection)? {
            None => Some(Lack::Absent),
            Some(found) if found != signature => Some(Lack::Signature(found)),
            Some(_) => self.needs_address(&selection).then_some(Lack::NeedsPointer),
        })
    }

    /// The first of an interface's methods that a type lacks.
    pub(super) fn missing_method(&mut self, ty: Ty, interface: Ty) -> Checked<Option<(&'a str, Ty, Lack)>> {
        let Type::Interface(Interface { methods, .. }) = self.shape(interface)? else { return Ok(None) };
        for &(name, signature) in methods {
            if let Some(lack) = self.lack(ty, name, signature)? {
                return Ok(Some((name.text, signature, lack)));
            }
        }
        Ok(None)
    }

    pub(super) fn why_not_implemented(&mut self, ty: Ty, interface: Ty) -> Checked<Option<String>> {
        let spelled = self.spell(ty);
        Ok(self.missing_method(ty, interface)?.map(|(name, wanted, lack)| match lack {
            Lack::Absent => format!("{spelled} has no method `{name}`"),
            Lack::NeedsPointer => format!("`{name}` has a pointer receiver, so only *{spelled} has it"),
            Lack::Signature(found) => {
                format!("the method `{name}` of {spelled} is a {}, not a {}", self.spell(found), self.spell(wanted))
            }
        }))
    }

    fn class(&mut self, ty: Ty) -> ClassId {
        *self.dynamic.classes.entry(ty).or_insert_with(|| self.program.classes.push(Class { ty, methods: Vec::new() }))
    }

    /// Puts a value in an interface that its type implements.
    pub(super) fn wrap(&mut self, value: Expr<'a>, interface: Ty) -> Checked<Expr<'a>> {
        let (class, form) = (self.class(value.ty), self.form_of(interface)?);
        if self.dynamic.wrapped.insert(class) {
            self.dynamic.new_classes.push(class);
        }
        match self.dynamic.confined.entry(form).or_insert(Some(Vec::new())) {
            Some(classes) => classes.push(class),
            None => self.dynamic.let_visit(class),
        }
        Ok(value.within(|value| Kind::Wrap(class, value), interface))
    }

    /// Notes that an interface's values go to a visitor, or to another interface, from which they might.
    pub(super) fn release(&mut self, interface: Ty) -> Checked {
        let form = self.form_of(interface)?;
        let classes = self.dynamic.confined.insert(form, None).flatten().unwrap_or_default();
        classes.into_iter().for_each(|class| self.dynamic.let_visit(class));
        Ok(())
    }

    /// The function that answers a message, bound to an interface's value. It is nil if there is none.
    pub(super) fn send(&mut self, value: Expr<'a>, message: Message<'a>) -> Expr<'a> {
        let (key, word, ty) = match message {
            Message::Method(name, ty) => (name.text, name.text, ty),
            Message::Visitor(id, ty) => ("", self.functions.declarations[id].syntax.name.text, ty),
        };
        let Dynamic { names, meetings, unanswered, .. } = &mut self.dynamic;
        let name = *names.entry(message).or_insert_with(|| {
            let meeting = meetings.entry(key).or_default();
            unanswered.extend(meeting.classes.iter().map(|&class| (class, message)));
            meeting.messages.push(message);
            match (key, meeting.messages.len()) {
                ("", number) => self.workspace.arena.alloc_str(&format!("{word}.{number}")),
                (_, 1) => word,
                (_, number) => self.workspace.arena.alloc_str(&format!("{word}#{number}")),
            }
        });
        let span = value.span;
        Expr::instruction("method", [value, Expr::string(name, span)], ty, span)
    }

    /// Does one more step toward giving every class its methods, and says whether there was one to do.
    pub(super) fn complete_next_class(&mut self) -> Checked<bool> {
        if let Some(class) = self.dynamic.new_classes.pop() {
            self.member_names(self.program.classes[class].ty, false)?
                .into_iter()
                .for_each(|name| self.dynamic.meet(name, class));
            return Ok(true);
        }
        let Some((class, message)) = self.dynamic.unanswered.pop() else { return Ok(false) };
        let ty = self.program.classes[class].ty;
        // An interface holds a pointer as it is, and anything else by its address.
        let receiver = if let Type::Pointer(_) = self.shape(ty)? { ty } else { self.pointer_to(ty) };
        let function = match message {
            Message::Method(name, signature) if self.lack(ty, name, signature)?.is_some() => return Ok(true),
            Message::Method(name, _) => self.method_function(receiver, name, Span::NOWHERE)?,
            Message::Visitor(visitor, signature) => self.visit(visitor, signature, ty, receiver)?,
        };
        self.program.classes[class].methods.push((self.dynamic.names[&message].into(), function));
        Ok(true)
    }

    pub(super) fn require_interface(&mut self, value: &Expr) -> Checked {
        let is_interface = self.shape(value.ty)?.is_interface();
        require(is_interface, value.span, || {
            format!("{} is not an interface, so it has no type to assert", self.describe(value))
        })
    }

    /// Whether an interface's value, which must be repeatable, has a type or implements it.
    pub(super) fn has_type(&mut self, value: &Expr<'a>, ty: Ty, span: Span) -> Checked<Expr<'a>> {
        if let Type::Interface(Interface { methods, .. }) = self.shape(ty)? {
            let mut tests = vec![value.clone().against_nil("ne")];
            for &(name, signature) in methods {
                if self.lack(value.ty, name, signature)?.is_some() {
                    tests.push(self.send(value.clone(), Message::Method(name, signature)).against_nil("ne"));
                }
            }
            return Ok(Kind::All(tests).at(Ty::UNTYPED_BOOL, span));
        }
        if let Some(reason) = self.why_not_implemented(ty, value.ty)?.filter(|_| !self.is_generic()) {
            let problem =
                span.problem(format!("a value of {} can never have the type {}", self.spell(value.ty), self.spell(ty)));
            return Err(problem.help(reason).into());
        }
        Ok(Kind::Is(self.class(ty), value.clone().into()).at(Ty::UNTYPED_BOOL, span))
    }

    /// An interface's value as a type that it is known to have.
    pub(super) fn unwrapped(&mut self, value: Expr<'a>, ty: Ty) -> Checked<Expr<'a>> {
        if self.shape(ty)?.is_interface() {
            self.release(value.ty)?;
            return Ok(value.plain(ty));
        }
        let class = self.class(ty);
        Ok(value.within(|value| Kind::Unwrap(class, value), ty))
    }

    pub(super) fn assertion(
        &mut self,
        value: &'a ast::Expr<'a>,
        ty: &'a ast::Expr<'a>,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let (wants_ok, mut before) = (self.take_wants_ok(span), Vec::new());
        let value = self.expression(value)?;
        self.require_interface(&value)?;
        let (value, ty) = (self.hold(value, &mut before), self.ty(ty)?);
        let (holds, unwrapped) = (self.has_type(&value, ty, span)?, self.unwrapped(value.clone(), ty)?);
        if wants_ok {
            let (result, ok) = (self.hold(Kind::Zero.at(ty, span), &mut before), self.hold(holds, &mut before));
            before.push(Statement::when(ok.clone(), Statement::assign(result.clone(), unwrapped)));
            return Ok(Expr { span, ..self.tuple(vec![result, ok]).after(before) });
        }
        let mut failure = Vec::new();
        let [from, to] = [value.ty, ty].map(|ty| Expr::string(&self.program.types.run_time_name(ty), span));
        let any = Expr { ty: Ty::ANY, ..value.clone() };
        if let Type::Interface(Interface { methods, .. }) = self.shape(ty)? {
            for &(name, signature) in methods {
                if self.lack(value.ty, name, signature)?.is_some() {
                    let fail = self.runtime_call(
                        "lacksMethod",
                        vec![any.clone(), to.clone(), Expr::string(name.text, span)],
                        span,
                    )?;
                    let is_missing = self.send(value.clone(), Message::Method(name, signature)).against_nil("eq");
                    failure.push(Statement::when(is_missing, Statement::Evaluate(fail)));
                }
            }
        }
        failure.push(Statement::Evaluate(self.runtime_call("hasOtherType", vec![any, from, to], span)?));
        before.push(Statement::If(holds, Vec::new(), failure));
        Ok(Expr { span, ..unwrapped.after(before) })
    }
}
