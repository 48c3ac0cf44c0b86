//! `-D NAME=VALUE`. A constant keeps its kind, so that a sweep over 0.5, 1 and 1.5 does not divide integers at 1.

use super::*;
use crate::lang::syntax;

#[derive(Clone, Copy)]
pub struct Replacement<'a> {
    pub name: ast::Name<'a>,
    /// As it was given.
    text: ast::Name<'a>,
    /// `None` if the text is not an expression, which a type is too.
    value: Option<&'a ast::Expr<'a>>,
}

impl<'a> Replacement<'a> {
    pub fn new(workspace: &mut Workspace<'a>, name: &str, value: &str) -> std::io::Result<Self> {
        let source = workspace.add_text("-D", &format!("{name}={value}"))?;
        let part = |start: usize, end: usize| ast::Name {
            text: &source.text[start..end],
            span: Span { start: source.start + start as u32, end: source.start + end as u32 },
        };
        let equals = source.text.len() - value.len() - 1;
        let (name, text) = (part(0, equals), part(equals + 1, source.text.len()));
        let value = syntax::parse_expression(
            workspace.arena,
            crate::lang::source::Source { text: text.text, start: text.span.start, ..source },
        );
        Ok(Self { name, text, value })
    }

    pub(super) fn expression(self) -> Checked<&'a ast::Expr<'a>> {
        self.value.map_or_else(|| refuse(self.text.span, "this is neither one value nor one type"), Ok)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn replaced_constant(
        &mut self,
        declared: Entity<'a>,
        replacement: Replacement<'a>,
    ) -> Checked<Entity<'a>> {
        let Entity::Constant(_, old) = declared else { return Ok(declared) };
        let shape = self.shape(old)?;
        // A shell takes the quotes off, so a string need have none.
        if shape.is_string() && !matches!(replacement.value, Some(ast::Expr { kind: ast::ExprKind::String(_), .. })) {
            return Ok(Entity::Constant(Constant::String(replacement.text.text.as_bytes().into()), old));
        }
        let value = self.expression(replacement.expression()?)?;
        require(value.constant().is_some(), value.span, || format!("{} is not a constant", self.describe(&value)))?;
        let is_whole = value.constant().and_then(Constant::as_integer).is_some();
        let ty = match (self.program.types[old], self.program.types[value.ty]) {
            (Type::Untyped(was), Type::Untyped(is)) if shape.is_numeric() && is > was && !is_whole => value.ty,
            (Type::Untyped(_), _)
                if !value.ty.is_untyped() && shape.is_numeric() && self.shape(value.ty)?.is_numeric() =>
            {
                value.ty
            }
            _ => old,
        };
        let value = self.assign(value, ty)?;
        Ok(value.constant().map_or(Entity::Invalid, |constant| Entity::Constant(constant.clone(), ty)))
    }
}
