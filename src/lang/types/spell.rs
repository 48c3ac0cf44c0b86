//! The two spellings of a type: as the user wrote it, for messages, and as Go's `%T` has it, for the running program.

use super::*;
use crate::bytecode::text::spell_string;
use std::fmt::Write;

/// A type can share its parts, so its full spelling may be longer than any memory.
const MAX_BYTES: usize = 2_000;

/// Go's names for the number types that it has.
const GO_NAMES: [(&str, &str); 10] = [
    ("i8", "int8"),
    ("i16", "int16"),
    ("i32", "int32"),
    ("i64", "int64"),
    ("u8", "uint8"),
    ("u16", "uint16"),
    ("u32", "uint32"),
    ("u64", "uint64"),
    ("f32", "float32"),
    ("f64", "float64"),
];

impl Types<'_> {
    pub fn spell(&self, ty: Ty) -> String {
        Speller { types: self, is_for_user: true, text: String::new() }.finish(ty)
    }

    pub fn run_time_name(&self, ty: Ty) -> String {
        Speller { types: self, is_for_user: false, text: String::new() }.finish(ty)
    }

    /// `[int,string]`, or nothing if there are none.
    pub fn run_time_arguments(&self, arguments: &[Ty]) -> String {
        let names: Vec<_> = arguments.iter().map(|&ty| self.run_time_name(ty).replace("main.", "")).collect();
        if names.is_empty() { String::new() } else { format!("[{}]", names.join(",")) }
    }

    /// The short name of a number type that Go has, from Go's name for it.
    pub fn short_name(go_name: &str) -> Option<&'static str> {
        GO_NAMES.iter().find(|&&(_, name)| name == go_name).map(|&(short, _)| short)
    }
}

struct Speller<'t, 'a> {
    types: &'t Types<'a>,
    is_for_user: bool,
    text: String,
}

impl Speller<'_, '_> {
    fn finish(mut self, ty: Ty) -> String {
        self.ty(ty);
        if self.text.len() > MAX_BYTES {
            self.text.truncate(self.text.floor_char_boundary(MAX_BYTES));
            self.text += "...";
        }
        self.text
    }

    fn put(&mut self, text: impl std::fmt::Display) -> &mut Self {
        let _ = write!(self.text, "{text}");
        self
    }

    fn list<T: Copy>(&mut self, items: &[T], separator: &str, mut item: impl FnMut(&mut Self, T)) -> &mut Self {
        for (index, &each) in items.iter().enumerate() {
            item(self.put(if index == 0 { "" } else { separator }), each);
        }
        self
    }

    fn types(&mut self, types: &[Ty], separator: &str) -> &mut Self {
        self.list(types, separator, |this, ty| _ = this.ty(ty))
    }

    fn ty(&mut self, ty: Ty) -> &mut Self {
        let node = &self.types.nodes[ty.node as usize];
        if self.text.len() > MAX_BYTES {
            return self;
        } else if let Some(spelling) = node.spelling.filter(|_| self.is_for_user) {
            return self.put(spelling);
        }
        match node.ty {
            Type::Untyped(Untyped::Nil) => self.put("nil"),
            Type::Untyped(kind) => {
                self.put("untyped ").put(["", "bool", "string", "integer", "rune", "float", "complex"][kind as usize])
            }
            Type::Bool => self.put("bool"),
            Type::String => self.put("string"),
            Type::Number(number, flavour) => self.number(number, flavour),
            Type::Complex(part) => self.put(if part == Ty::FLOAT32 { "complex64" } else { "complex128" }),
            Type::Pointer(target) => self.put("*").ty(target),
            Type::Slice(element) => self.put("[]").ty(element),
            Type::Array(element, length) => self.put(format_args!("[{length}]")).ty(element),
            Type::Map(key, value) => self.put("map[").ty(key).put("]").ty(value),
            Type::Struct(fields) => self.braces("struct", fields.is_empty(), |this| _ = this.fields(fields)),
            Type::Function(signature) => self.put("func").signature(signature),
            Type::Interface(_) if ty == Ty::ANY && self.is_for_user => self.put("any"),
            Type::Interface(interface) => self.braces("interface", ty == Ty::ANY, |this| this.interface(interface)),
            Type::Named(id) => self.named(&self.types.named[id]),
            Type::Tuple(parts) => self.put("(").types(parts, ", ").put(")"),
            Type::Count(count) => self.put(count),
            Type::LargeCount(digits) => self.put(digits),
            Type::Pattern(Pattern::Array, &[length, element]) => self.put("[").ty(length).put("]").ty(element),
            Type::Parameter(_) | Type::Pattern(..) => self.put("_"),
        }
    }

    fn number(&mut self, number: NumberType, flavour: Flavour) -> &mut Self {
        let short = number.to_string();
        match flavour {
            Flavour::Sized => self.put(GO_NAMES.iter().find(|&&(name, _)| name == short).map_or(&*short, |it| it.1)),
            Flavour::Word => self.put(short.replace("i64", "int").replace("u64", "uint")),
            Flavour::Address => self.put(short.replace("u64", "uintptr")),
        }
    }

    fn named(&mut self, named: &Named) -> &mut Self {
        if let Some(package) = named.package.filter(|&package| !self.is_for_user || package != "main") {
            self.put(package).put(".");
        }
        self.put(named.name);
        if !named.arguments.is_empty() {
            let separator = if self.is_for_user { ", " } else { "," };
            self.put("[").types(named.arguments, separator).put("]");
        }
        self
    }

    fn braces(&mut self, keyword: &str, is_empty: bool, inside: impl FnOnce(&mut Self)) -> &mut Self {
        let (before, within) =
            (if self.is_for_user { "" } else { " " }, if self.is_for_user || is_empty { "" } else { " " });
        inside(self.put(keyword).put(before).put("{").put(within));
        self.put(within).put("}")
    }

    fn fields(&mut self, fields: &[Field]) -> &mut Self {
        self.list(fields, "; ", |this, field| {
            if !field.is_embedded {
                this.put(field.name.text).put(" ");
            }
            this.ty(field.ty);
            if !field.tag.is_empty() {
                this.put(" ").put(spell_string(field.tag));
            }
        })
    }

    fn signature(&mut self, signature: Signature) -> &mut Self {
        let (fixed, rest) =
            signature.parameters.split_at(signature.parameters.len() - usize::from(signature.is_variadic));
        self.put("(").types(fixed, ", ");
        if let Some(Type::Slice(element)) = rest.first().map(|&slice| self.types[slice]) {
            self.put(if fixed.is_empty() { "..." } else { ", ..." }).ty(element);
        }
        match *signature.results {
            [] => self.put(")"),
            [result] => self.put(") ").ty(result),
            _ => self.put(") (").types(signature.results, ", ").put(")"),
        }
    }

    fn interface(&mut self, interface: Interface) {
        self.list(interface.methods, "; ", |this, (name, signature)| {
            if let (Some(_), false) = (name.package, this.is_for_user) {
                this.put("main.");
            }
            if let Type::Function(signature) = this.types[signature] {
                this.put(name.text).signature(signature);
            }
        });
        self.put(if interface.methods.is_empty() || interface.unions.is_empty() { "" } else { "; " });
        self.list(interface.unions, "; ", |this, union| {
            this.list(union, " | ", |this, term| {
                match term {
                    Term::Exactly(ty) => this.ty(ty),
                    Term::Underlying(ty) => this.put("~").ty(ty),
                    Term::Comparable => this.put("comparable"),
                    Term::Numbers(class) => {
                        this.put("num.").put(["Number", "Integer", "Float", "Fixed"][class as usize])
                    }
                };
            });
        });
    }
}
