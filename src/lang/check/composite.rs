//! Literals of structs, arrays, slices and maps.

use super::*;
use crate::bytecode::text::unknown;
use ast::ExprKind;

type Elements<'a> = &'a [ast::Element<'a>];

impl<'a> Checker<'a> {
    pub(super) fn composite(
        &mut self,
        ty: Option<&'a ast::Expr<'a>>,
        elements: Elements<'a>,
        span: Span,
    ) -> Checked<Expr<'a>> {
        match ty.map(|ty| (ty, ty.kind)) {
            None => refuse(
                span,
                "this literal needs its type, which only an element of an array, a slice or a map can leave out",
            ),
            Some((_, ExprKind::ArrayType(None, element))) => {
                let element = self.ty(element)?;
                let (positions, parts) = self.sequence_parts(element, None, elements)?;
                let ty = self.array_type(element, positions.iter().max().map_or(0, |last| last + 1), span)?;
                Ok(Kind::Aggregate(positions, parts).at(ty, span))
            }
            Some((ty, _)) => {
                let ty = self.ty(ty)?;
                self.literal_of(ty, elements, span)
            }
        }
    }

    fn literal_of(&mut self, ty: Ty, elements: Elements<'a>, span: Span) -> Checked<Expr<'a>> {
        let (positions, parts) = match self.shape(ty)? {
            _ if self.program.types.is_open(ty) => return Err(Refusal::Open),
            Type::Struct(fields) => self.struct_parts(ty, fields, elements, span)?,
            Type::Array(element, length) => self.sequence_parts(element, Some(length), elements)?,
            Type::Slice(element) => self.sequence_parts(element, None, elements)?,
            Type::Map(key, value) => return self.map_literal(ty, (key, value), elements, span),
            // A type parameter for a pointer to a struct stands for `&T`, as an elided type does.
            Type::Pointer(target) if self.program.types.is_argument(ty) => {
                return Ok(self.literal_of(target, elements, span)?.within(Kind::Allocate, ty));
            }
            _ => {
                return refuse(
                    span,
                    format!("{} is not a struct, an array, a slice or a map, so it has no literal", self.spell(ty)),
                );
            }
        };
        Ok(Kind::Aggregate(positions, parts).at(ty, span))
    }

    /// An element or a key, whose literal may leave out its type, and with it the `&` of a pointer.
    fn nested_value(&mut self, syntax: &'a ast::Expr<'a>, ty: Ty) -> Checked<Expr<'a>> {
        let ExprKind::Composite(None, elements) = syntax.kind else { return self.expression_as(syntax, ty) };
        self.nested(syntax.span, |this| match this.shape(ty)? {
            Type::Pointer(target) => Ok(this.literal_of(target, elements, syntax.span)?.within(Kind::Allocate, ty)),
            _ => this.literal_of(ty, elements, syntax.span),
        })
    }

    fn struct_parts(
        &mut self,
        ty: Ty,
        fields: &'a [Field<'a>],
        elements: Elements<'a>,
        span: Span,
    ) -> Checked<(Vec<u64>, Vec<Expr<'a>>)> {
        let has_names = elements.first().is_none_or(|first| first.key.is_some());
        require(has_names || elements.len() == fields.len(), span, || {
            format!(
                "{} has {}, but this gives {}",
                self.spell(ty),
                counted(fields.len(), "field"),
                counted(elements.len(), "value")
            )
        })?;
        let mut is_given = vec![false; fields.len()];
        let parts = self.each(elements.iter().enumerate(), |this, (index, ast::Element { key, value })| {
            require(key.is_some() == has_names, value.span, || {
                "either all of a struct's values name their fields, or none does".into()
            })?;
            let position = key.map_or(Ok(index), |key| match (key.kind, fields.get(index)) {
                (ExprKind::Name(name), Some(field)) if field.name.text == name && name != "_" => Ok(index),
                _ => this.field_position(ty, fields, key),
            })?;
            let (Field { name, ty: field_type, .. }, span) = (fields[position], key.unwrap_or(value).span);
            require(!std::mem::replace(&mut is_given[position], true), span, || {
                format!("`{}` is given twice", name.text)
            })?;
            require(name == this.selector(name.text), span, || {
                format!("{} does not export its field `{}`", this.spell(ty), name.text)
            })?;
            Ok((position as u64, this.expression_as(value, field_type)?))
        });
        Ok(parts?.into_iter().unzip())
    }

    fn field_position(&mut self, ty: Ty, fields: &[Field], key: &ast::Expr) -> Checked<usize> {
        let ExprKind::Name(name) = key.kind else { return refuse(key.span, "a field's name is needed here") };
        let names = || fields.iter().map(|field| field.name.text).filter(|&name| name != "_");
        let unknown = || key.span.problem(format!("in {}: {}", self.spell(ty), unknown("field", name, names())));
        Ok(fields.iter().position(|field| field.name.text == name && name != "_").ok_or_else(unknown)?)
    }

    fn sequence_parts(
        &mut self,
        element: Ty,
        length: Option<u64>,
        elements: Elements<'a>,
    ) -> Checked<(Vec<u64>, Vec<Expr<'a>>)> {
        let (mut next, end) = (0, length.unwrap_or(i64::MAX as u64));
        let mut seen = elements.iter().any(|element| element.key.is_some()).then(FxHashSet::default);
        let parts = self.each(elements, |this, ast::Element { key, value }| {
            if let Some(key) = key {
                let index = this.index(key, length)?.constant().and_then(Constant::as_real).and_then(Exact::as_i64);
                next = index.ok_or_else(|| key.span.problem("an index in a literal must be a constant"))? as u64;
            }
            let position = next;
            next += 1;
            require(position != end, value.span, || format!("there is room for {}", counted(end as usize, "element")))?;
            let is_new = seen.as_mut().is_none_or(|seen| seen.insert(position));
            require(is_new, key.unwrap_or(value).span, || format!("element {position} is given twice"))?;
            Ok((position, this.nested_value(value, element)?))
        });
        Ok(parts?.into_iter().unzip())
    }

    fn map_literal(
        &mut self,
        ty: Ty,
        (key_type, value_type): (Ty, Ty),
        elements: Elements<'a>,
        span: Span,
    ) -> Checked<Expr<'a>> {
        let (mut before, mut seen) = (Vec::new(), switch::Distinct::default());
        let map = self.hold(Expr::int(elements.len() as i64, span).through("make", ty), &mut before);
        before.extend(self.each(elements, |this, element| {
            let key = element.key.ok_or_else(|| element.value.span.problem("an element of a map needs a key"))?;
            let key = this.nested_value(key, key_type)?;
            this.require_new_constant(&mut seen, &key, "key")?;
            let (span, value) = (key.span, this.nested_value(&element.value, value_type)?);
            Ok(Statement::Evaluate(Expr::instruction("put", [map.clone(), key, value], Ty::NOTHING, span)))
        })?);
        Ok(map.after(before))
    }
}
