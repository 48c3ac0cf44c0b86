//! Inference of type arguments, constant ones too, and the check that they satisfy their constraints.
//!
//! Inference only gathers evidence. Where two pieces disagree the first stands, and the call is refused afterward like
//! any other whose argument has the wrong type.

use super::expression::{Meaning, Operand};
use super::method::Found;
use super::*;

struct Inference {
    function: FunctionDeclarationId,
    arguments: Vec<Option<Ty>>,
    /// Those that come only from a `T[Sat]`, and give way to anything better.
    are_guesses: Vec<bool>,
    /// Recursive types would otherwise be followed for ever.
    seen: FxHashSet<(Ty, Ty)>,
    span: Span,
}

impl<'a> Checker<'a> {
    fn start_inference(&mut self, function: FunctionDeclarationId, written: &[Ty], span: Span) -> Inference {
        let count = self.functions.declarations[function].parameters.len();
        let arguments = (0..count).map(|index| written.get(index).copied()).collect();
        Inference { function, arguments, are_guesses: vec![false; count], seen: FxHashSet::default(), span }
    }

    /// The heading, with what is known so far filled in.
    fn heading_so_far(&mut self, inference: &Inference) -> Checked<function::Heading<'a>> {
        let arguments = self.open_arguments(&inference.arguments);
        self.heading(inference.function, arguments, inference.span)
    }

    /// Also turns any operands that are generic functions into instances, where that helps.
    pub(super) fn infer_from_call(
        &mut self,
        function: FunctionDeclarationId,
        written: &[Ty],
        operands: &mut [Operand<'a>],
        is_spread: bool,
        spans: (Span, Span),
    ) -> Checked<&'a [Ty]> {
        let mut inference = self.start_inference(function, written, spans.1);
        let count = operands.len();
        let patterns_so_far = |this: &mut Self, inference: &Inference| {
            let signature = this.heading_so_far(inference)?.signature;
            this.parameter_types(signature, count, is_spread, spans)
        };
        let patterns = patterns_so_far(self, &inference)?;
        let mut untyped = vec![None; inference.arguments.len()];
        for (operand, &pattern) in operands.iter().zip(&patterns) {
            let Meaning::Value(value) = &operand.meaning else { continue };
            match (self.program.types[value.ty], self.program.types[pattern]) {
                (Type::Untyped(Untyped::Nil) | Type::Tuple(_), _) => {}
                (Type::Untyped(kind), Type::Parameter(index)) => {
                    let widest: &mut Option<(Untyped, Ty)> = &mut untyped[index as usize];
                    *widest = widest.filter(|&(known, _)| known >= kind).or(Some((kind, value.ty)));
                }
                (Type::Untyped(_), _) => {}
                _ => self.unify(&mut inference, pattern, value.ty)?,
            }
        }
        for takes_defaults in [false, true] {
            for (argument, widest) in inference.arguments.iter_mut().zip(&untyped).filter(|_| takes_defaults) {
                *argument = argument.or(widest.map(|(_, ty)| ty.or_default()));
            }
            self.infer_from_constraints(&mut inference)?;
            for (index, operand) in operands.iter_mut().enumerate() {
                let Meaning::GenericFunction(inner, written) = &operand.meaning else { continue };
                let wanted = patterns_so_far(self, &inference)?[index];
                if let Ok(arguments) = self.infer_from_target(*inner, written, wanted, operand.span)?.arguments(self) {
                    let instance = self.function_value(*inner, arguments, operand.span)?;
                    self.unify(&mut inference, patterns[index], instance.ty)?;
                    self.infer_from_constraints(&mut inference)?;
                    *operand = instance.into();
                }
            }
        }
        Ok(inference.arguments(self)?)
    }

    /// The instance of a generic function that has the type `ty`, as far as that says.
    pub(super) fn function_as(
        &mut self,
        function: FunctionDeclarationId,
        written: &[Ty],
        ty: Ty,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let arguments = self.infer_from_target(function, written, ty, span)?.arguments(self)?;
        self.function_value(function, arguments, span)
    }

    fn infer_from_target(
        &mut self,
        function: FunctionDeclarationId,
        written: &[Ty],
        ty: Ty,
        span: Span,
    ) -> Checked<Inference> {
        let mut inference = self.start_inference(function, written, span);
        let pattern = self.heading_so_far(&inference)?.ty;
        self.unify(&mut inference, pattern, ty)?;
        self.infer_from_constraints(&mut inference)?;
        Ok(inference)
    }

    /// `S ~[]E` gives `E` from `S`, and `P *T` gives `P` from `T`.
    fn infer_from_constraints(&mut self, inference: &mut Inference) -> Checked {
        let unknown = self.open_arguments(&vec![None; inference.arguments.len()]);
        let constraints = self.heading(inference.function, unknown, inference.span)?.constraints;
        loop {
            let before = inference.arguments.clone();
            for (index, constraint) in constraints.iter().enumerate() {
                let Some(constraint) = *constraint else { continue };
                match (inference.arguments[index], self.only_term(constraint)?) {
                    (Some(argument), term) => {
                        if let Some(Term::Exactly(pattern) | Term::Underlying(pattern)) = term {
                            self.unify(inference, pattern, argument)?;
                        }
                        self.unify(inference, constraint, argument)?;
                    }
                    (None, Some(Term::Exactly(_))) => {
                        let so_far = self.heading_so_far(inference)?.constraints[index].unwrap_or(constraint);
                        if let Some(Term::Exactly(ty)) = self.only_term(so_far)? {
                            self.learn(inference, index, ty, false)?;
                        }
                    }
                    (None, _) => {}
                }
            }
            if inference.arguments == before {
                return Ok(());
            }
        }
    }

    fn only_term(&mut self, constraint: Ty) -> Checked<Option<Term>> {
        let Type::Interface(Interface { unions, .. }) = self.shape(constraint)? else { return Ok(None) };
        Ok(unions.iter().find_map(|union| match **union {
            [term @ (Term::Exactly(_) | Term::Underlying(_))] => Some(term),
            _ => None,
        }))
    }

    /// Learns what it can from `pattern` standing for `ty`.
    fn unify(&mut self, inference: &mut Inference, pattern: Ty, ty: Ty) -> Checked {
        if !self.program.types.is_open(pattern) || !inference.seen.insert((pattern, ty)) {
            return Ok(());
        }
        let pairs = match self.program.types[pattern] {
            Type::Parameter(index) => return self.learn(inference, index as usize, ty, false),
            Type::Pattern(Pattern::Moded, &[parameter]) => match self.program.types[parameter] {
                Type::Parameter(index) => return self.learn(inference, index as usize, ty, true),
                _ => Vec::new(),
            },
            _ => self.corresponding_parts(pattern, ty)?,
        };
        let span = inference.span;
        self.nested(span, |this| pairs.into_iter().try_for_each(|(pattern, ty)| this.unify(inference, pattern, ty)))
    }

    fn learn(&mut self, inference: &mut Inference, index: usize, ty: Ty, is_guess: bool) -> Checked {
        let is_better = match inference.arguments[index] {
            _ if self.program.types.is_open(ty) => false,
            None => true,
            Some(_) if is_guess => false,
            // A defined type stands for its literal too, but not the other way round.
            Some(known) => {
                inference.are_guesses[index] || !self.program.types[known].is_basic() && self.underlying(ty)? == known
            }
        };
        if is_better {
            (inference.arguments[index], inference.are_guesses[index]) = (Some(ty), is_guess);
        }
        Ok(())
    }

    fn corresponding_parts(&mut self, pattern: Ty, ty: Ty) -> Checked<Vec<(Ty, Ty)>> {
        let zip =
            |patterns: &[Ty], types: &[Ty]| patterns.iter().copied().zip(types.iter().copied()).collect::<Vec<_>>();
        if let (Some((generic, patterns)), Some((other, types))) =
            (self.declaration_of(pattern), self.declaration_of(ty))
            && generic == other
        {
            return Ok(zip(patterns, types));
        }
        Ok(match (self.shape(pattern)?, self.shape(ty)?) {
            (Type::Pointer(a), Type::Pointer(b))
            | (Type::Slice(a), Type::Slice(b))
            | (Type::Array(a, _), Type::Array(b, _)) => vec![(a, b)],
            (Type::Map(a, b), Type::Map(c, d)) => vec![(a, c), (b, d)],
            (Type::Struct(a), Type::Struct(b)) => a.iter().zip(b).map(|(a, b)| (a.ty, b.ty)).collect(),
            (Type::Function(a), Type::Function(b)) => {
                [zip(a.parameters, b.parameters), zip(a.results, b.results)].concat()
            }
            (Type::Pattern(Pattern::Array, patterns), Type::Array(element, length)) => {
                zip(patterns, &[self.program.types.add(Type::Count(length as i64)), element])
            }
            (Type::Pattern(Pattern::Number(family), patterns), Type::Number(number, _)) => {
                let counts = number_type::parameters_of(number, family).unwrap_or_default();
                patterns
                    .iter()
                    .zip(counts)
                    .map(|(&pattern, count)| (pattern, self.program.types.add(Type::Count(count))))
                    .collect()
            }
            (Type::Interface(interface), _) if !self.program.types.is_open(ty) => {
                let mut pairs = Vec::new();
                for &(name, pattern) in interface.methods {
                    if let Found::One(selection) = self.select(ty, name)? {
                        pairs.extend(self.method_type(&selection)?.map(|signature| (pattern, signature)));
                    }
                }
                pairs
            }
            _ => Vec::new(),
        })
    }

    pub(super) fn require_satisfied(
        &mut self,
        parameters: &[ast::TypeParameter],
        arguments: &[Ty],
        constraints: &[Option<Ty>],
        span: Span,
    ) -> Checked {
        for ((parameter, &argument), &constraint) in parameters.iter().zip(arguments).zip(constraints) {
            if let (Some(constraint), Some(written)) = (constraint, parameter.constraint)
                && !self.satisfies(argument, constraint)?
            {
                let (argument_name, wanted) = (self.spell(argument), self.quote(written.span));
                let problem = span.problem(format!(
                    "{argument_name} does not satisfy {wanted}, the constraint on `{}`",
                    parameter.name.text
                ));
                return Err(problem.maybe_help(self.why_not_implemented(argument, constraint)?).into());
            }
        }
        Ok(())
    }

    fn satisfies(&mut self, ty: Ty, constraint: Ty) -> Checked<bool> {
        let Type::Interface(Interface { unions, .. }) = self.shape(constraint)? else { return Ok(ty == constraint) };
        if let Some(&known) = self.dynamic.satisfactions.get(&(ty, constraint)) {
            return Ok(known);
        }
        let mut holds = self.missing_method(ty, constraint)?.is_none();
        for &union in unions {
            let mut is_matched = false;
            for &term in union {
                is_matched |= match term {
                    Term::Exactly(term) => self.nested(Span::NOWHERE, |this| this.satisfies(ty, term))?,
                    Term::Underlying(term) => self.underlying(ty)? == term,
                    Term::Comparable => self.contents(ty, Span::NOWHERE)?.incomparable.is_none(),
                    Term::Numbers(class) => self.shape(ty)?.as_number().is_some_and(|number| class.includes(number)),
                };
            }
            holds &= is_matched;
        }
        self.dynamic.satisfactions.insert((ty, constraint), holds);
        Ok(holds)
    }
}

impl Inference {
    fn arguments<'a>(self, checker: &Checker<'a>) -> Result<&'a [Ty], Problem> {
        let Some(unknown) = self.arguments.iter().position(Option::is_none) else {
            return Ok(checker.program.types.list(&self.arguments.into_iter().flatten().collect::<Vec<_>>()));
        };
        let declaration = &checker.functions.declarations[self.function];
        let names: Vec<_> = declaration.parameters.iter().map(|parameter| parameter.name.text).collect();
        let function = declaration.syntax.name.text;
        let problem = self.span.problem(format!("cannot infer `{}` for `{function}`", names[unknown]));
        Err(problem.help(format!("write it out, as in `{function}[{}]`", names.join(", "))))
    }
}
