//! Tokens and trees as text, for people. What several names share is listed once, so a listing is linear in its source.

use std::fmt::{Display, Write};
use std::ptr;

use super::ast::*;
use super::error::SyntaxError;
use super::lexer::Lexer;
use super::token::Kind;
use crate::lang::source::{Source, Span};

/// Deeper lines give their level as a number.
const INDENTED_LEVELS: usize = 40;

/// One token a line, after its line and column.
pub fn list_tokens(source: Source) -> Result<String, Vec<SyntaxError>> {
    let mut lexer = Lexer::new(source);
    let mut listing = String::new();
    let (mut offset, mut line, mut column) = (source.start, 1, 1);
    while let token = lexer.next()
        && token.kind != Kind::End
    {
        for character in lexer.text(Span { start: offset, end: token.span.start }).chars() {
            (line, column) = if character == lexer.line_end { (line + 1, 1) } else { (line, column + 1) };
        }
        offset = token.span.start;
        let class = match token.kind {
            Kind::Name => "name",
            Kind::Number => "number",
            Kind::Rune => "rune",
            Kind::String => "string",
            _ if token.is_line_end() => "line end",
            kind if kind.is_keyword() => "keyword",
            _ => "symbol",
        };
        let text = lexer.text(token.span).replace('\r', "\\r").replace('\n', "\\n");
        listing += format!("{:<8} {class:<8} {text}", format!("{line}:{column}")).trim_end();
        listing.push('\n');
    }
    lexer.errors.finish().map(|()| listing)
}

/// One node a line, with its children indented below it.
pub fn list_tree(file: &File) -> String {
    let mut tree = Tree::default();
    if let Some(package) = file.package {
        tree.leaf(format_args!("package {}", package.text));
    }
    for Import { alias, path } in file.imports {
        tree.leaf(format_args!("{} {:?}", titled("import", *alias), path.text));
    }
    tree.declarations(file.declarations);
    file.functions.iter().for_each(|function| tree.function(function));
    tree.text
}

fn titled<'a>(title: &str, names: impl IntoIterator<Item = Name<'a>>) -> String {
    names.into_iter().fold(title.to_owned(), |title, name| title + " " + name.text)
}

#[derive(Default)]
struct Tree {
    text: String,
    level: usize,
}

impl Tree {
    fn leaf(&mut self, title: impl Display) {
        let indent = 2 * self.level.min(INDENTED_LEVELS);
        _ = match self.level {
            ..=INDENTED_LEVELS => writeln!(self.text, "{:indent$}{title}", ""),
            level => writeln!(self.text, "{:indent$}[{level}] {title}", ""),
        };
    }

    fn node(&mut self, title: impl Display, children: impl FnOnce(&mut Self)) {
        self.leaf(title);
        self.level += 1;
        children(self);
        self.level -= 1;
    }

    fn over<'a>(&mut self, title: impl Display, children: impl IntoIterator<Item = &'a Expr<'a>>) {
        self.node(title, |tree| children.into_iter().for_each(|child| tree.expr(child)));
    }

    /// Lists nothing if there are no children.
    fn part<'a>(&mut self, title: &str, children: impl IntoIterator<Item = &'a Expr<'a>>) {
        let mut children = children.into_iter().peekable();
        if children.peek().is_some() {
            self.over(title, children);
        }
    }

    fn declarations(&mut self, declarations: &[Declaration]) {
        let mut previous_values: &[Expr] = &[];
        for declaration in declarations {
            match *declaration {
                Declaration::Constants { group, iota } => {
                    let title = format!("{} (iota {iota})", titled("const", group.names.iter().copied()));
                    let is_repeated = ptr::eq(previous_values, group.values);
                    previous_values = group.values;
                    if is_repeated {
                        self.leaf(title + " as above");
                    } else {
                        self.value_group(title, group);
                    }
                }
                Declaration::Variables(group) => self.value_group(titled("var", group.names.iter().copied()), group),
                Declaration::Type(TypeDeclaration { name, parameters, is_alias, ty }) => {
                    self.node(titled(if is_alias { "alias" } else { "type" }, [name]), |tree| {
                        tree.type_parameters(parameters);
                        tree.expr(ty);
                    });
                }
            }
        }
    }

    fn value_group(&mut self, title: String, group: ValueGroup) {
        self.node(title, |tree| {
            tree.part("type", group.ty);
            tree.part("values", group.values);
        });
    }

    fn type_parameters(&mut self, parameters: &[TypeParameter]) {
        for group in parameters.chunk_by(|a, b| a.constraint.map(ptr::from_ref) == b.constraint.map(ptr::from_ref)) {
            let constraint = group[0].constraint;
            let title = if constraint.is_some() { "type parameter" } else { "constant parameter" };
            self.over(titled(title, group.iter().map(|parameter| parameter.name)), constraint);
        }
    }

    fn function(&mut self, function: &Function) {
        self.node(titled("func", [function.name]), |tree| {
            tree.parameters("receiver", function.receiver.as_slice());
            tree.type_parameters(function.type_parameters);
            tree.signature(&function.signature);
            match &function.body {
                FunctionBody::Absent => {}
                FunctionBody::Parsed(body) => tree.block("body", &body.block),
                FunctionBody::Skipped(_) => tree.leaf("skipped body"),
            }
        });
    }

    fn signature(&mut self, signature: &Signature) {
        let (fixed, variadic) =
            signature.parameters.split_at(signature.parameters.len() - usize::from(signature.is_variadic));
        self.parameters("parameter", fixed);
        self.parameters("variadic", variadic);
        self.parameters("result", signature.results);
    }

    fn parameters(&mut self, title: &str, parameters: &[Parameter]) {
        for group in parameters.chunk_by(|a, b| ptr::eq(a.ty, b.ty)) {
            self.over(titled(title, group.iter().filter_map(|parameter| parameter.name)), [group[0].ty]);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match expr.kind {
            ExprKind::Name(text) | ExprKind::Number(_, text) => self.leaf(text),
            ExprKind::Rune(code) => self.leaf(format_args!("{:?}", char::from_u32(code).unwrap_or_default())),
            ExprKind::String(bytes) => self.string(bytes),
            ExprKind::Parenthesized(inner) => self.over("parentheses", [inner]),
            ExprKind::Unary(op, operand) => self.over(op.symbol(), [operand]),
            ExprKind::Binary(op, left, right) => self.over(op.symbol(), [left, right]),
            ExprKind::Selector(operand, name) => self.over(format_args!(".{}", name.text), [operand]),
            ExprKind::Index(operand, arguments) => self.over("index", [operand].into_iter().chain(arguments)),
            ExprKind::Slice(operand, bounds) => self.node("slice", |tree| {
                tree.expr(operand);
                ["low", "high", "max"].into_iter().zip(bounds).for_each(|(title, bound)| tree.part(title, bound));
            }),
            ExprKind::Assertion(operand, ty) => self.over("assert", [operand, ty]),
            ExprKind::Call { callee, arguments, is_spread } => {
                self.over(if is_spread { "call ..." } else { "call" }, [callee].into_iter().chain(arguments));
            }
            ExprKind::Composite(ty, elements) => self.node("composite", |tree| {
                tree.part("type", ty);
                for Element { key, value } in elements {
                    match key {
                        Some(key) => tree.over("keyed", [key, value]),
                        None => tree.expr(value),
                    }
                }
            }),
            ExprKind::Function(signature, body) => self.node("func", |tree| {
                tree.signature(signature);
                tree.block("body", &body.block);
            }),
            ExprKind::ArrayType(Some(length), element) => self.over("array of", [length, element]),
            ExprKind::ArrayType(None, element) => self.over("array of ...", [element]),
            ExprKind::SliceType(element) => self.over("slice of", [element]),
            ExprKind::MapType(key, value) => self.over("map", [key, value]),
            ExprKind::ChannelType(Direction::Both, element) => self.over("chan", [element]),
            ExprKind::ChannelType(Direction::Send, element) => self.over("chan<-", [element]),
            ExprKind::ChannelType(Direction::Receive, element) => self.over("<-chan", [element]),
            ExprKind::FunctionType(signature) => self.node("func type", |tree| tree.signature(signature)),
            ExprKind::StructType(fields) => self.node("struct", |tree| tree.fields(fields)),
            ExprKind::InterfaceType(elements) => self.node("interface", |tree| {
                for element in elements {
                    match element {
                        InterfaceElement::Method(name, signature) => {
                            tree.node(titled("method", [*name]), |tree| tree.signature(signature));
                        }
                        InterfaceElement::Embedded(ty) => tree.expr(ty),
                    }
                }
            }),
        }
    }

    fn string(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(text) => self.leaf(format_args!("{text:?}")),
            Err(_) => self.leaf(format_args!("\"{}\"", bytes.escape_ascii())),
        }
    }

    fn fields(&mut self, fields: &[Field]) {
        for group in fields.chunk_by(|a, b| ptr::eq(a.ty, b.ty)) {
            let Field { is_embedded, ty, tag, .. } = group[0];
            let title = if is_embedded { "embedded" } else { "field" };
            self.node(titled(title, group.iter().map(|field| field.name)), |tree| {
                tree.expr(ty);
                if !tag.is_empty() {
                    tree.string(tag);
                }
            });
        }
    }

    fn block(&mut self, title: &str, block: &Block) {
        self.node(title, |tree| block.statements.iter().for_each(|statement| tree.statement(statement)));
    }

    fn clause(&mut self, title: &str, statement: Option<Statement>) {
        if let Some(statement) = statement {
            self.node(title, |tree| tree.statement(&statement));
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement.kind {
            StatementKind::Declarations(declarations) => self.declarations(declarations),
            StatementKind::Expr(expr) => self.expr(expr),
            StatementKind::Define(names, values) => self.over(titled("define", names.iter().copied()), values),
            StatementKind::Assign(targets, values) => self.node("assign", |tree| {
                tree.over("targets", targets);
                tree.over("values", values);
            }),
            StatementKind::Update(op, target, Some(value)) => {
                self.over(format_args!("{}=", op.symbol()), [target, value])
            }
            StatementKind::Update(op, target, None) => self.over(op.symbol().repeat(2), [target]),
            StatementKind::Block(block) => self.block("block", &block),
            StatementKind::If(If { init, condition, then, otherwise }) => self.node("if", |tree| {
                tree.clause("init", *init);
                tree.expr(condition);
                tree.block("then", then);
                tree.clause("else", *otherwise);
            }),
            StatementKind::For(For { init, condition, post, body }) => self.node("for", |tree| {
                tree.clause("init", *init);
                tree.part("condition", condition);
                tree.clause("post", *post);
                tree.block("body", body);
            }),
            StatementKind::Range(Range { targets, defines, subject, body }) => self.node("range", |tree| {
                tree.part(if *defines { "define" } else { "assign" }, *targets);
                tree.expr(subject);
                tree.block("body", body);
            }),
            StatementKind::Switch(switch) => self.node("switch", |tree| tree.switch(switch)),
            StatementKind::Labeled(label, inner) => {
                self.node(titled("label", [label]), |tree| inner.into_iter().for_each(|inner| tree.statement(inner)));
            }
            StatementKind::Break(label) => self.leaf(titled("break", label)),
            StatementKind::Continue(label) => self.leaf(titled("continue", label)),
            StatementKind::Goto(label) => self.leaf(titled("goto", [label])),
            StatementKind::Fallthrough => self.leaf("fallthrough"),
            StatementKind::Return(values) => self.over("return", values),
            StatementKind::Defer(call) => self.over("defer", [call]),
        }
    }

    fn switch(&mut self, switch: &Switch) {
        self.clause("init", switch.init);
        match &switch.subject {
            Subject::True => {}
            Subject::Value(value) => self.expr(value),
            Subject::TypeOf(name, value) => self.over(titled("type of", *name), [value]),
        }
        for Case { values, body } in switch.cases {
            self.part("case", *values);
            self.block(if values.is_empty() { "default" } else { "then" }, body);
        }
    }
}
