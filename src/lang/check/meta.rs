//! Package `meta`, which only the standard packages can name. It gives them single instructions, and does for them
//! while compiling what reflection would do while running, so that a program carries no description of its types.
//!
//! | | |
//! |---|---|
//! | `Op[R...]("mnemonic", operands...)` | One instruction, with destinations of the types in brackets |
//! | `Kind[T]()`, `Name[T]()`, `Implements[T, I]()`, `Same[T, U]()` | Constants. `Same` compares underlying types |
//! | `EachField(visit, x, rest...)` | Calls `visit(x.field, index, name, isExported, rest...)` for each field |
//! | `Dispatch(visit, x, rest...)` | Calls the generic `visit(value, rest...)` with the dynamic value of `x` |

use super::builtin::{Builtin, BuiltinCall};
use super::expression::{Meaning, Operand};
use super::interface::Message;
use super::*;
use crate::num::NumberType;

/// The bool and the real numbers come first, so that one comparison finds them.
const KINDS: [&str; 16] = [
    "Bool",
    "Integer",
    "BigInt",
    "Float",
    "Fixed",
    "Rat",
    "BigFloat",
    "Complex",
    "String",
    "Pointer",
    "Slice",
    "Array",
    "Struct",
    "Map",
    "Func",
    "Interface",
];

pub fn member(name: &str) -> Entity<'_> {
    match KINDS.iter().position(|&kind| kind == name) {
        Some(number) => Entity::Constant(Constant::int(number as i64), Ty::UNTYPED_INTEGER),
        None => Entity::Builtin(Builtin::Meta(name)),
    }
}

fn kind_of(shape: Type) -> &'static str {
    match shape {
        Type::Bool => "Bool",
        Type::Number(NumberType::Int(_), _) => "Integer",
        Type::Number(NumberType::BigInt(_), _) => "BigInt",
        Type::Number(NumberType::Float(_), _) => "Float",
        Type::Number(NumberType::Fixed(_), _) => "Fixed",
        Type::Number(NumberType::Rat, _) => "Rat",
        Type::Number(NumberType::BigFloat, _) => "BigFloat",
        Type::Complex(_) => "Complex",
        Type::String => "String",
        Type::Pointer(_) => "Pointer",
        Type::Slice(_) => "Slice",
        Type::Array(..) => "Array",
        Type::Struct(_) => "Struct",
        Type::Map(..) => "Map",
        Type::Function(_) => "Func",
        _ => "Interface",
    }
}

impl<'a> Checker<'a> {
    pub(super) fn meta(&mut self, name: &'a str, call: BuiltinCall<'a>) -> Checked<Expr<'a>> {
        let (types, span) = (call.brackets.iter().map(|ty| self.ty(ty)).collect::<Checked<Vec<_>>>()?, call.span);
        match (name, &types[..], call.arguments) {
            ("Kind", &[ty], []) => {
                let kind = member(kind_of(self.shape(ty)?));
                let meaning = self.entity_meaning(kind, span)?;
                self.value(Operand { meaning, span })
            }
            ("Name", &[ty], []) => Ok(Expr::string(&self.program.types.run_time_name(ty), span)),
            ("Implements", &[ty, interface], []) => Ok(Expr::bool(self.missing_method(ty, interface)?.is_none(), span)),
            ("Same", &[a, b], []) => Ok(Expr::bool(self.underlying(a)? == self.underlying(b)?, span)),
            ("Op", _, [ast::Expr { kind: ast::ExprKind::String(mnemonic), .. }, operands @ ..]) => {
                let operands =
                    operands.iter().map(|operand| self.expression_as(operand, None)).collect::<Checked<Vec<_>>>()?;
                let mnemonic = str::from_utf8(mnemonic).unwrap_or_default();
                Ok(Expr::instruction(mnemonic, operands, self.program.types.tuple(&types), span))
            }
            ("EachField", [], [visitor, whole, rest @ ..]) => self.each_field(visitor, whole, rest, span),
            ("Dispatch", [], [visitor, value, rest @ ..]) => self.dispatch(visitor, value, rest, span),
            _ => refuse(span, format!("`{}` does not exist in this form", call.name)),
        }
    }

    fn each_field(
        &mut self,
        visitor: &'a ast::Expr<'a>,
        whole: &'a ast::Expr<'a>,
        rest: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Checked<Expr<'a>> {
        let (whole, mut steps) = (self.expression(whole)?, Vec::new());
        let Type::Struct(fields) = self.shape(whole.ty)? else { return refuse(span, "only a struct has fields") };
        let whole = self.hold(whole, &mut steps);
        for (index, field) in (0..).zip(fields) {
            let (value, name) = (whole.clone().within(|whole| Kind::Field(whole, index), field.ty), field.name);
            let facts = [
                value,
                Expr::int(index.into(), span),
                Expr::string(name.text, span),
                Expr::bool(name.package.is_none(), span),
            ];
            let mut operands: Vec<_> = facts.map(Operand::from).into();
            for syntax in rest {
                operands.push(self.operand(syntax)?);
            }
            let callee = self.operand(visitor)?;
            steps.push(Statement::Evaluate(self.call_with(callee, operands, false, span)?));
        }
        Ok(Kind::Tuple(Vec::new()).at(Ty::NOTHING, span).after(steps))
    }

    fn dispatch(
        &mut self,
        visitor: &'a ast::Expr<'a>,
        value: &'a ast::Expr<'a>,
        rest: &'a [ast::Expr<'a>],
        span: Span,
    ) -> Checked<Expr<'a>> {
        let Meaning::GenericFunction(visitor, _) = self.meaning(visitor)? else {
            return refuse(span, "a visitor must be generic");
        };
        let open = self.open_arguments(&vec![None; self.functions.declarations[visitor].parameters.len()]);
        let (results, value) = (self.heading(visitor, open, span)?.signature.results, self.expression(value)?);
        let arguments = rest.iter().map(|argument| self.expression_as(argument, None)).collect::<Checked<Vec<_>>>()?;
        let parameters = self.program.types.list(&arguments.iter().map(|argument| argument.ty).collect::<Vec<_>>());
        let ty = self.program.types.add(Type::Function(Signature { parameters, is_variadic: false, results }));
        self.release(value.ty)?;
        let callee = self.send(value, Message::Visitor(visitor, ty));
        self.call_with(callee.into(), arguments.into_iter().map(Operand::from).collect(), false, span)
    }

    /// The method by which a class of type `ty` answers a visitor.
    pub(super) fn visit(
        &mut self,
        visitor: FunctionDeclarationId,
        signature: Ty,
        ty: Ty,
        receiver: Ty,
    ) -> Checked<FunctionId> {
        let Type::Function(signature) = self.program.types[signature] else {
            unreachable!("a message has a signature")
        };
        let name = self.method_name(ty, self.functions.declarations[visitor].syntax.name.text);
        self.glue(name, &[&[receiver], signature.parameters].concat(), |this, mut arguments| {
            if receiver != ty {
                arguments[0] = this.dereferenced(arguments[0].clone())?;
            }
            let callee = Operand { meaning: Meaning::GenericFunction(visitor, vec![ty]), span: Span::NOWHERE };
            this.call_with(callee, arguments.into_iter().map(Operand::from).collect(), false, Span::NOWHERE)
        })
    }
}
