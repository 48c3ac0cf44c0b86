//! Calls of functions and methods, and the passing of their arguments.

use super::builtin::BuiltinCall;
use super::expression::{Meaning, Operand};
use super::*;

/// What a call is good for as a statement.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// It only has a value, as a conversion does.
    None,
    Some,
    NeverReturns,
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr<'a>,
        arguments: &'a [ast::Expr<'a>],
        is_spread: bool,
        span: Span,
    ) -> Checked<(Expr<'a>, Effect)> {
        let wants_ok = self.take_wants_ok(span);
        let meaning = match self.meaning(callee)? {
            Meaning::Type(ty) => {
                let ([argument], false) = (arguments, is_spread) else {
                    return refuse(span, format!("a conversion to {} takes one value", self.spell(ty)));
                };
                let operand = self.operand(argument)?;
                return Ok((self.conversion(operand, ty, span)?, Effect::None));
            }
            Meaning::NumberFamily(family) => return Err(number_type::lacks_arguments(family, callee.span).into()),
            Meaning::Builtin(builtin, brackets) => {
                let name = self.workspace.sources.text(callee.span);
                return self.builtin(builtin, BuiltinCall { name, brackets, arguments, is_spread, wants_ok, span });
            }
            meaning @ Meaning::Method(..) => meaning,
            meaning => self.as_operand(meaning, callee.span)?.meaning,
        };
        let operands = if is_spread { self.each(arguments, Self::operand) } else { self.operands(arguments) };
        self.scope.function().call_count += 1;
        Ok((self.call_with(Operand { meaning, span: callee.span }, operands?, is_spread, span)?, Effect::Some))
    }

    pub(super) fn call_with(
        &mut self,
        callee: Operand<'a>,
        mut operands: Vec<Operand<'a>>,
        is_spread: bool,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let name = callee.span;
        let (function, receiver) = match callee.meaning {
            Meaning::Method(receiver, selection) => self.method_callee(receiver, &selection, span)?,
            Meaning::GenericFunction(id, written) => {
                let arguments = self.infer_from_call(id, &written, &mut operands, is_spread, (name, span))?;
                (self.function_value(id, arguments, span)?, None)
            }
            _ => (self.value(callee)?, None),
        };
        let Type::Function(signature) = self.shape(function.ty)? else {
            return refuse(name, format!("{} is not a function", self.describe(&function)));
        };
        let arguments = receiver.into_iter().chain(self.pass(signature, operands, is_spread, (name, span))?);
        let kind = match function.kind {
            Kind::Function(id) if self.program.functions[id].captures.is_none() => Kind::Call(id, arguments.collect()),
            _ => Kind::Invoke([function].into_iter().chain(arguments).collect()),
        };
        Ok(kind.at(self.program.types.tuple(signature.results), span))
    }

    /// The type that each of so many arguments must have. The spans are those of the callee and of the call.
    pub(super) fn parameter_types(
        &mut self,
        signature: Signature<'a>,
        count: usize,
        is_spread: bool,
        (name, span): (Span, Span),
    ) -> Checked<Vec<Ty>> {
        require(signature.is_variadic || !is_spread, span, || format!("{} takes no `...`", self.quote(name)))?;
        let gathers = signature.is_variadic && !is_spread;
        let mut types = signature.parameters.to_vec();
        let rest = types.pop_if(|_| gathers).map(|slice| self.program.types[slice]);
        if count < types.len() || count > types.len() && !gathers {
            let (least, ty) =
                (if gathers { "at least " } else { "" }, self.program.types.add(Type::Function(signature)));
            let message =
                format!("{} takes {least}{}, not {count}", self.quote(name), counted(types.len(), "argument"));
            let help = (!self.program.types.is_open(ty)).then(|| format!("its type is {}", self.spell(ty)));
            return Err(span.problem(message).maybe_help(help).into());
        }
        if let Some(Type::Slice(element)) = rest {
            types.resize(count, element);
        }
        Ok(types)
    }

    fn pass(
        &mut self,
        signature: Signature<'a>,
        operands: Vec<Operand<'a>>,
        is_spread: bool,
        spans: (Span, Span),
    ) -> Checked<Vec<Expr<'a>>> {
        let types = self.parameter_types(signature, operands.len(), is_spread, spans)?;
        let mut arguments =
            self.each(operands.into_iter().zip(types), |this, (operand, ty)| this.operand_as(operand, Some(ty)))?;
        if let Some((&slice, fixed)) = signature.parameters.split_last().filter(|_| signature.is_variadic && !is_spread)
        {
            let rest = arguments.split_off(fixed.len());
            arguments.push(if rest.is_empty() {
                Kind::Zero.at(slice, spans.1)
            } else {
                Expr::list(rest, slice, spans.1)
            });
        }
        Ok(arguments)
    }

    pub(super) fn runtime_call(&mut self, name: &'a str, arguments: Vec<Expr<'a>>, span: Span) -> Checked<Expr<'a>> {
        let entity = self.standard_member("runtime", name)?;
        let callee = Operand { meaning: self.entity_meaning(entity, span)?, span };
        self.call_with(callee, arguments.into_iter().map(Operand::from).collect(), false, span)
    }

    pub(super) fn runtime_function(&mut self, name: &'a str) -> Checked<FunctionId> {
        let Entity::Function(id) = self.standard_member("runtime", name)? else { unreachable!("it is a function") };
        self.instantiate(id, &[], Span::NOWHERE)
    }
}
