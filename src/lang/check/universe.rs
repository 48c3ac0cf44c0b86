//! The predeclared names, and the search for a name from the innermost block out to them.

use super::builtin::{self, Builtin};
use super::*;
use crate::bytecode::text::unknown;
use crate::num::{FloatFormat, NumberType, Overflow, Rounding};

const TYPES: [(&str, Ty); 10] = [
    ("bool", Ty::BOOL),
    ("string", Ty::STRING),
    ("int", Ty::INT),
    ("uint", Ty::UINT),
    ("uintptr", Ty::UINTPTR),
    ("byte", Ty::BYTE),
    ("rune", Ty::RUNE),
    ("complex64", Ty::COMPLEX64),
    ("complex128", Ty::COMPLEX128),
    ("any", Ty::ANY),
];

/// The rest of the names that are worth suggesting.
const OTHER_NAMES: &str = "true false nil iota error comparable fixed ufixed float bigint rat bigfloat float32 float64 \
                           int8 int16 int32 int64 uint8 uint16 uint32 uint64";

/// Packages of Go that a program may well try without an import.
const ABSENT_PACKAGES: &str = "unsafe reflect big sync atomic runtime bytes maps log regexp flag mx";

pub fn is_mode(name: &str) -> bool {
    Rounding::from_name(name).is_some() || Overflow::from_name(name).is_some()
}

impl<'a> Checker<'a> {
    /// Finds a name, without counting that as a use of a variable.
    pub(super) fn lookup(&mut self, name: ast::Name<'a>) -> Checked<Entity<'a>> {
        match self.try_lookup(name)? {
            Some(entity) => Ok(entity),
            None => Err(self.unknown_name(name).into()),
        }
    }

    pub(super) fn try_lookup(&mut self, name: ast::Name<'a>) -> Checked<Option<Entity<'a>>> {
        if let Some(entity) = self.scope.find(name.text) {
            return Ok(Some(entity));
        }
        if let Some(entity) = self.find_in_file(name)? {
            return Ok(Some(entity));
        }
        if let Some(entity) = self.universe.get(name.text) {
            return Ok(Some(entity.clone()));
        }
        if let Some(package) = self.implicit_import(name.text) {
            return Ok(Some(Entity::Package(package)));
        }
        let entity = self.predeclared(name)?;
        self.universe.extend(entity.clone().map(|entity| (name.text, entity)));
        Ok(entity)
    }

    fn predeclared(&mut self, name: ast::Name<'a>) -> Checked<Option<Entity<'a>>> {
        let short = Types::short_name(name.text).unwrap_or(name.text);
        let ty = match name.text {
            "true" | "false" => {
                return Ok(Some(Entity::Constant(Constant::Bool(name.text == "true"), Ty::UNTYPED_BOOL)));
            }
            "nil" => return Ok(Some(Entity::Nil)),
            "iota" => return Ok(Some(Entity::Iota)),
            "fixed" | "ufixed" | "float" => return Ok(Some(Entity::NumberFamily(name.text))),
            text if builtin::NAMES.contains(&text) => return Ok(Some(Entity::Builtin(Builtin::Go(text)))),
            text if is_mode(text) => return self.standard_member("num", text).map(Some),
            "error" => self.error_type(),
            "comparable" => {
                self.program.types.add(Type::Interface(Interface { methods: &[], unions: &[&[Term::Comparable]] }))
            }
            text => match TYPES.iter().find(|&&(it, _)| it == text) {
                Some(&(_, ty)) => ty,
                None if NumberType::is_type_name(short) => self.parse_number_type(short, name.span)?,
                None => return Ok(None),
            },
        };
        Ok(Some(Entity::Type(self.program.types.spelled(ty, name.text))))
    }

    fn error_type(&mut self) -> Ty {
        let signature = Signature { parameters: &[], is_variadic: false, results: &[Ty::STRING] };
        let method = (Selector { text: "Error", package: None }, self.program.types.add(Type::Function(signature)));
        let interface = Interface { methods: self.workspace.arena.alloc([method]), unions: &[] };
        let underlying = Some(self.program.types.add(Type::Interface(interface)));
        self.add_named(Named { name: "error", package: None, arguments: &[], underlying }, None, None)
    }

    fn unknown_name(&self, name: ast::Name) -> Problem {
        if name.text == "_" {
            return name.span.problem("`_` has no value: it can only be assigned to");
        } else if ABSENT_PACKAGES.split(' ').any(|package| package == name.text) {
            let problem = load::no_such_package(name.text, name.span);
            return Problem {
                message: format!("unknown name `{0}`, and apvm has no package `{0}`", name.text),
                ..problem
            };
        }
        let spelled_out = [("int", "i"), ("uint", "u"), ("float", "f"), ("bfloat", "bf")].into_iter();
        let mut short =
            spelled_out.filter_map(|(long, short)| Some(format!("{short}{}", name.text.strip_prefix(long)?)));
        if let Some(short) = short.find(|short| short.parse::<NumberType>().is_ok()) {
            return name.span.problem(format!("unknown name `{}`; did you mean `{short}`?", name.text));
        }
        let predeclared = (TYPES.iter().map(|&(name, _)| name).chain(OTHER_NAMES.split(' ')).chain(builtin::NAMES))
            .chain(FloatFormat::NAMED.map(|(name, _)| name))
            .chain(Rounding::ALL.map(Rounding::name))
            .chain(load::public_packages());
        let candidates = self.scope.names().chain(self.names_in_file()).chain(predeclared.map(|name| -> &str { name }));
        name.span.problem(unknown("name", name.text, candidates.take(self.suggestion_budget())))
    }

    /// How many names are worth comparing with a slip. A program that is all mistakes gets no more suggestions.
    pub(super) fn suggestion_budget(&self) -> usize {
        if self.workspace.errors.count() < 10 * limits::ERRORS { usize::MAX } else { 0 }
    }
}
