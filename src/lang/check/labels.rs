//! The rules for labels, which need no types: each is defined once and used, and a `goto` neither enters a block nor
//! passes the declaration of a variable.

use super::scope::declared_twice;
use super::*;
use crate::bytecode::text::unknown;
use ast::StatementKind;

#[derive(Default)]
struct Walk<'a> {
    labels: FxHashMap<&'a str, Definition>,
    jumps: Vec<Jump<'a>>,
    used: FxHashSet<&'a str>,
    /// For each block, the time at which it ended, and when and where it declared variables.
    blocks: Vec<(u32, Vec<(u32, Span)>)>,
    /// Counts statements in the order of the text.
    time: u32,
    problems: Vec<Problem>,
}

struct Definition {
    span: Span,
    time: u32,
    block: usize,
    block_start: u32,
}

struct Jump<'a> {
    name: ast::Name<'a>,
    time: u32,
}

pub fn check(body: &ast::Block) -> Vec<Problem> {
    let mut walk = Walk::default();
    walk.block(body.statements);
    let Walk { labels, jumps, used, blocks, mut problems, .. } = walk;
    for Jump { name, time } in jumps {
        let Some(label) = labels.get(name.text) else {
            problems.push(name.span.problem(unknown("label", name.text, labels.keys().take(1_000))));
            continue;
        };
        let (block_end, declarations) = &blocks[label.block];
        let next_declaration = declarations.get(declarations.partition_point(|&(declared, _)| declared <= time));
        if !(label.block_start..=*block_end).contains(&time) {
            problems.push(
                name.span
                    .problem(format!("`goto {}` would jump into a block", name.text))
                    .note(label.span, "the label is here"),
            );
        } else if let Some(&(_, span)) = next_declaration.filter(|&&(declared, _)| declared < label.time) {
            let problem =
                name.span.problem(format!("`goto {}` would jump past the declaration of a variable", name.text));
            problems.push(problem.note(span, "it is declared here"));
        }
    }
    let unused = labels.iter().filter(|(name, _)| !used.contains(*name));
    problems.extend(unused.map(|(name, label)| label.span.problem(format!("the label `{name}` is never used"))));
    problems
}

impl<'a> Walk<'a> {
    fn block(&mut self, statements: &[ast::Statement<'a>]) {
        let (block, start) = (self.blocks.len(), self.time + 1);
        self.blocks.push(Default::default());
        statements.iter().for_each(|statement| self.statement(statement, block, start));
        self.blocks[block].0 = self.time;
    }

    fn statement(&mut self, statement: &ast::Statement<'a>, block: usize, block_start: u32) {
        self.time += 1;
        let time = self.time;
        match statement.kind {
            StatementKind::Labeled(name, inner) => {
                if name.text != "_"
                    && let Some(first) =
                        self.labels.insert(name.text, Definition { span: name.span, time, block, block_start })
                {
                    self.problems.push(declared_twice(name, first.span));
                }
                inner.into_iter().for_each(|inner| self.statement(inner, block, block_start));
            }
            StatementKind::Goto(name) => {
                self.used.insert(name.text);
                self.jumps.push(Jump { name, time });
            }
            StatementKind::Break(Some(name)) | StatementKind::Continue(Some(name)) => _ = self.used.insert(name.text),
            StatementKind::Define(..) | StatementKind::Declarations([ast::Declaration::Variables(_), ..]) => {
                self.blocks[block].1.push((time, statement.span));
            }
            StatementKind::Block(inner)
            | StatementKind::For(&ast::For { body: inner, .. })
            | StatementKind::Range(&ast::Range { body: inner, .. }) => {
                self.block(inner.statements);
            }
            StatementKind::If(syntax) => {
                [syntax.then.statements, syntax.otherwise.as_slice()].into_iter().for_each(|it| self.block(it))
            }
            StatementKind::Switch(syntax) => syntax.cases.iter().for_each(|case| self.block(case.body.statements)),
            _ => {}
        }
    }
}
