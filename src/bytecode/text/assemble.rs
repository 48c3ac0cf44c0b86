//! The assembler's view of a file: a list of items, which it reads kind by kind so that their order rarely matters.

use super::diagnostic::{Diagnostic, Result};
use super::lexer::{Cursor, Kind, Token};
use super::literal::Literal;
use super::scope::{Scope, Symbol, define};
use super::{COUNT_NAMES, body, counts, names};
use crate::bytecode::verify::Part;
use crate::bytecode::*;
use std::collections::HashMap;

/// Assembles and verifies `source`. Errors and backtraces call it `file_name`.
pub fn assemble(file_name: &str, source: &str) -> std::result::Result<Verified, Diagnostic> {
    let source = &source.replace("\r\n", "\n").replace('\r', "\n");
    let assembled = Cursor::new(source).and_then(|cursor| Items::sort(cursor)?.assemble(file_name));
    assembled.map_err(|error| error.locate(file_name, source))
}

/// Where each item starts, past any keyword.
#[derive(Default)]
struct Items<'a> {
    counts: Vec<Cursor<'a>>,
    constants: Vec<Cursor<'a>>,
    strings: Vec<Cursor<'a>>,
    types: Vec<Cursor<'a>>,
    globals: Vec<Cursor<'a>>,
    classes: Vec<Cursor<'a>>,
    functions: Vec<FunctionItem<'a>>,
}

struct FunctionItem<'a> {
    cursor: Cursor<'a>,
    is_external: bool,
    /// The `source` line in force.
    source: Option<Cursor<'a>>,
}

impl<'a> Items<'a> {
    fn sort(mut cursor: Cursor<'a>) -> Result<Self> {
        let (mut items, mut source) = (Self::default(), None);
        cursor.skip_blank_lines();
        while cursor.peek().kind != Kind::End {
            let start = cursor;
            let first = cursor.name("a declaration")?;
            let second = cursor.peek();
            let keyword = if first.kind == Kind::Name { first.text } else { "" };
            match keyword {
                _ if second.is('{') || second.is('(') => {
                    items.functions.push(FunctionItem { cursor: start, is_external: false, source })
                }
                "extern" => items.functions.push(FunctionItem { cursor, is_external: true, source }),
                "const" => items.constants.push(cursor),
                "type" => items.types.push(cursor),
                "var" => items.globals.push(cursor),
                "class" => items.classes.push(cursor),
                "source" => source = Some(cursor),
                "text" | "data" if cursor.at_line_end() => {}
                _ if COUNT_NAMES.contains(&keyword) => items.counts.push(start),
                _ if names::numbered('s', keyword).is_some() => items.strings.push(start),
                _ if Instruction::all_mnemonics().iter().any(|mnemonic| mnemonic == keyword) => {
                    return Err(first.span.error("an instruction must be inside a function, such as `main { ... }`"));
                }
                _ => {
                    let keywords = ["text", "data", "const", "type", "var", "class", "extern", "source"]
                        .iter()
                        .chain(&COUNT_NAMES);
                    let message = super::diagnostic::unknown("declaration", first.text, keywords);
                    let hint =
                        if message.ends_with('?') { "" } else { "; a function needs `{` on the line of its name" };
                    return Err(first.span.error(message + hint));
                }
            }
            cursor.skip_item(keyword == "var" && second.is_name())?;
        }
        Ok(items)
    }

    fn assemble(self, file_name: &str) -> Result<Verified> {
        let mut scope = Scope::new();
        self.constants.into_iter().try_for_each(|cursor| constant(&mut scope, cursor))?;
        strings(&mut scope, self.strings)?;
        types(&mut scope, self.types)?;
        globals(&mut scope, self.globals)?;

        let mut bodies = Vec::new();
        let mut files = HashMap::new();
        for mut item in self.functions {
            let id = signature(&mut scope, &mut item.cursor)?;
            if item.is_external {
                item.cursor.end_line()?;
                continue;
            }
            let file = item.source.map_or_else(|| Ok(file_name.to_owned()), |cursor| source_name(&scope, cursor))?;
            scope.module.functions[id].source_file = *files.entry(file).or_insert_with_key(|file| {
                scope.module.source_files.push(file.clone());
                scope.module.source_files.len() as u32 - 1
            });
            bodies.push((id, item));
        }
        self.classes.into_iter().try_for_each(|cursor| class(&mut scope, cursor))?;
        let mut most_registers = 0;
        for (id, item) in bodies {
            most_registers = most_registers.max(body::assemble(&mut scope, id, item.cursor, item.source.is_some())?);
        }
        let actual = counts(&scope.module, most_registers);
        self.counts.into_iter().try_for_each(|cursor| check_count(&scope, cursor, actual))?;

        verify(scope.module)
            .map_err(|error| scope.spans.get(&error.part).copied().unwrap_or_default().error(error.cause))
    }
}

/// `numRegs = 4`
fn check_count<'a>(scope: &Scope<'a>, mut cursor: Cursor<'a>, actual: [u64; 4]) -> Result<()> {
    const MEANINGS: [&str; 4] =
        ["registers besides r0", "symbols defined", "symbols needed from elsewhere", "references to needed symbols"];
    let name = cursor.advance().text;
    let which = COUNT_NAMES.iter().position(|&count| count == name).expect("the item was sorted by its name");
    cursor.expect('=')?;
    let span = cursor.peek().span;
    match scope.parse_count(&mut cursor)? {
        stated if stated == actual[which] => cursor.end_line(),
        stated => {
            Err(span.error(format!("{name} is {stated}, but the number of {} is {}", MEANINGS[which], actual[which])))
        }
    }
}

/// `const P = 0xFFFF_FFFB`
fn constant<'a>(scope: &mut Scope<'a>, mut cursor: Cursor<'a>) -> Result<()> {
    let name = cursor.name("a name")?;
    cursor.expect('=')?;
    let literal = scope.parse_literal(&mut cursor)?.literal;
    define(&mut scope.symbols, name, Symbol::Literal(literal))?;
    cursor.end_line()
}

fn string<'a>(scope: &Scope<'a>, cursor: &mut Cursor<'a>) -> Result<Vec<u8>> {
    let token = cursor.peek();
    match scope.try_literal(cursor)?.as_ref().map(|written| &*written.literal) {
        Some(Literal::String(bytes)) => Ok(bytes.clone()),
        _ => Err(token.unexpected("a string")),
    }
}

fn text<'a>(scope: &Scope<'a>, cursor: &mut Cursor<'a>) -> Result<String> {
    let span = cursor.peek().span;
    String::from_utf8(string(scope, cursor)?).map_err(|_| span.error("a name must be UTF-8"))
}

/// `source "filter.ap"`
fn source_name<'a>(scope: &Scope<'a>, mut cursor: Cursor<'a>) -> Result<String> {
    let name = text(scope, &mut cursor)?;
    cursor.end_line().map(|()| name)
}

/// `s0 = "text"`
fn strings<'a>(scope: &mut Scope<'a>, mut items: Vec<Cursor<'a>>) -> Result<()> {
    items.sort_by_key(|cursor| names::numbered('s', cursor.peek().text));
    for (number, mut cursor) in items.into_iter().enumerate() {
        let name = cursor.advance();
        cursor.expect('=')?;
        let bytes = string(scope, &mut cursor)?;
        cursor.end_line()?;
        define(&mut scope.symbols, name, Symbol::Literal(Literal::String(bytes.clone()).into()))?;
        if names::numbered('s', name.text) != Some(number as u32) {
            return Err(name.span.error(format!("s{number} is missing: strings are numbered from s0 without gaps")));
        }
        scope.module.strings.push(bytes);
    }
    Ok(())
}

/// `type Sample = i24[Sat]` and `type Node = struct { next *Node }`. Struct names come first, then aliases in
/// order, then fields. An alias that is used above its declaration must spell a type that is new there.
fn types<'a>(scope: &mut Scope<'a>, items: Vec<Cursor<'a>>) -> Result<()> {
    let (mut aliases, mut structs) = (Vec::new(), Vec::new());
    for mut cursor in items {
        let name = cursor.name("a name")?;
        if name.kind == Kind::Name && names::is_builtin_type(name.text) {
            return Err(name.span.error(format!("`{}` is a built-in type", name.text)));
        }
        cursor.expect('=')?;
        if cursor.eat_word("struct") {
            let id = scope.module.types.push(Type::Struct { name: name.text.into(), fields: Vec::new() });
            scope.spans.insert(Part::Type(id), name.span);
            define(&mut scope.type_names, name, id)?;
            structs.push((id, name, cursor));
        } else {
            aliases.push((name, cursor));
        }
    }
    scope.later_aliases =
        aliases.iter().map(|(name, _)| name.text).filter(|it| !scope.type_names.contains_key(it)).collect();
    for (name, mut cursor) in aliases {
        scope.define_alias(name, &mut cursor)?;
        cursor.end_line()?;
    }
    for (id, name, mut cursor) in structs {
        cursor.expect('{')?;
        let fields = typed_names(scope, &mut cursor, '}')?;
        scope.field_numbers.extend((0..).zip(&fields).map(|(number, (field, _))| ((id, field.text), number)));
        let fields = fields.into_iter().map(|(name, ty)| StructField { name: name.text.into(), ty }).collect();
        scope.module.types[id] = Type::Struct { name: name.text.into(), fields };
        cursor.end_line()?;
    }
    Ok(())
}

/// `a, b u8, c bool`, up to `close`.
fn typed_names<'a>(scope: &mut Scope<'a>, cursor: &mut Cursor<'a>, close: char) -> Result<Vec<(Token<'a>, TypeId)>> {
    let (mut all, mut seen) = (Vec::new(), HashMap::new());
    cursor.list(close, |cursor| {
        let names = cursor.names("a name")?;
        let ty = scope.parse_type(cursor)?;
        all.extend(names.iter().map(|&name| (name, ty)));
        names.into_iter().try_for_each(|name| define(&mut seen, name, ()))
    })?;
    Ok(all)
}

/// `var seed u32 = 1` and `var taps [3]i16 = {1, 2, 1}`
fn globals<'a>(scope: &mut Scope<'a>, items: Vec<Cursor<'a>>) -> Result<()> {
    let mut initialized = Vec::new();
    for mut cursor in items {
        let names = cursor.names("a name")?;
        let ty = scope.parse_type(&mut cursor)?;
        for &name in &names {
            let id = scope.module.globals.push(Global { name: name.text.into(), ty, initial: Vec::new() });
            scope.spans.insert(Part::Global(id), name.span);
            define(&mut scope.symbols, name, Symbol::Global(id))?;
        }
        if names.len() == 1 && cursor.eat('=') {
            initialized.push((GlobalId::new(scope.module.globals.len() - 1), cursor));
        } else {
            cursor.end_line()?;
        }
    }
    let types = &scope.module.types.clone();
    let layouts = layout::lay_out(types).map_err(|(ty, cause)| scope.spans[&Part::Type(ty)].error(cause))?;
    for (id, mut cursor) in initialized {
        let ty = scope.module.globals[id].ty;
        let mut scalars = layout::scalars(types, &layouts, ty);
        let mut values = Vec::new();
        let mut value = |cursor: &mut Cursor<'a>| {
            let written = scope.parse_literal(cursor)?;
            let too_many = || written.span.error(format!("too many values for {}", types.spell(ty)));
            values.push(scope.constant(&written, scalars.next().ok_or_else(too_many)?.0)?);
            Ok(())
        };
        if types[ty].is_aggregate() {
            cursor.expect('{')?;
            cursor.list('}', value)?;
        } else {
            value(&mut cursor)?;
        }
        cursor.end_line()?;
        scope.module.globals[id].initial = values;
    }
    Ok(())
}

/// `class point "main.Point" Point { "String" = show_point }`
fn class<'a>(scope: &mut Scope<'a>, mut cursor: Cursor<'a>) -> Result<()> {
    let identifier = cursor.name("a name")?;
    let mut class = Class { name: text(scope, &mut cursor)?, ty: scope.parse_type(&mut cursor)?, methods: Vec::new() };
    if cursor.eat('{') {
        cursor.list('}', |cursor| {
            let name = text(scope, cursor)?;
            cursor.expect('=')?;
            class.methods.push(Method { name, function: scope.function(cursor.name("a function's name")?)? });
            Ok(())
        })?;
    }
    let id = scope.module.classes.push(class);
    scope.spans.insert(Part::Class(id), identifier.span);
    define(&mut scope.classes, identifier, id)?;
    cursor.end_line()
}

/// `main`, `square(x u8) u16` or `divide(a, b i64) (i64, i64)`
fn signature<'a>(scope: &mut Scope<'a>, cursor: &mut Cursor<'a>) -> Result<FunctionId> {
    let name = cursor.name("a function's name")?;
    let mut function = Function { name: name.text.into(), ..Function::default() };
    if cursor.eat('(') {
        let parameters = typed_names(scope, cursor, ')')?;
        function.parameter_count = parameters.len() as u32;
        function.registers = parameters.into_iter().map(|(name, ty)| Register { name: name.text.into(), ty }).collect();
        function.results = scope.parse_results(cursor, 0)?;
    }
    let id = scope.module.functions.push(function);
    scope.spans.insert(Part::Function(id), name.span);
    define(&mut scope.symbols, name, Symbol::Function(id))?;
    Ok(id)
}
