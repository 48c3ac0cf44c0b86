//! A function's frame, its statements and its jumps.

use super::Lowering;
use super::place::{Destination, Pinning, Storage};
use crate::bytecode::*;
use crate::lang::constant::Constant;
use crate::lang::source::{Lines, Span};
use crate::lang::tree::{Expr, Kind, LabelId, Statement};
use crate::lang::types::Ty;
use rustc_hash::FxHashMap;

pub struct Body<'l, 'p, 'a> {
    pub lowering: &'l mut Lowering<'p, 'a>,
    function: Function,
    /// Glue has none, and all its lines are 0.
    file: Option<&'p Lines<'a>>,
    line: u32,
    /// Until the end, an instruction's target is an index into this.
    marks: Vec<Label>,
    marks_by_label: FxHashMap<LabelId, Mark>,
    /// The target of the `+=` or the like that is being lowered.
    pub updated: Option<Destination>,
}

/// A place in the code that may not have been reached yet.
#[derive(Clone, Copy)]
pub struct Mark(Label);

pub fn lower(lowering: &mut Lowering, id: FunctionId) {
    let source = &lowering.functions[id];
    let file = lowering.sources.file_of(source.span).filter(|_| !source.is_glue);
    let mut body = Body::new(lowering, file);
    body.at(source.span);
    let environment = source.captures.as_ref().map(|captures| {
        let ty = body.environment_type(captures);
        (captures, body.register("", ty))
    });
    let declare = |&id| {
        let variable = &body.lowering.variables[id];
        let ty = body.erase(variable.ty);
        body.register(variable.name, ty)
    };
    let parameters: Vec<_> = source.parameters.iter().map(declare).collect();
    body.end_heading(&source.results);
    if let Some(statements) = &source.body {
        environment.into_iter().for_each(|(captures, environment)| body.open_environment(captures, environment));
        source.parameters.iter().zip(parameters).for_each(|(&id, reg)| body.adopt(id, reg));
        body.statements(statements);
        // The checker has seen that control never gets here, but the verifier goes by simpler rules.
        let message = body.lowering.zero(TypeId::STRING);
        body.emit(Instruction::Panic { message: Operand::Constant(message), trace: None });
    }
    let function = body.finish();
    let slot = &mut lowering.module.functions[id];
    *slot = Function { name: std::mem::take(&mut slot.name), ..function };
}

/// A function that a function value can call, for one that takes no environment.
pub fn adapter(lowering: &mut Lowering, callee: FunctionId) -> FunctionId {
    if let Some(&known) = lowering.adapters.get(&callee) {
        return known;
    }
    let (source, variables) = (&lowering.functions[callee], lowering.variables);
    let mut body = Body::new(lowering, None);
    let environment = body.environment_type(&[]);
    body.register("", environment);
    let arguments = source.parameters.iter().map(|&id| body.temporary(variables[id].ty).into()).collect();
    body.end_heading(&source.results);
    let results: Box<[_]> = source.results.iter().map(|&ty| body.temporary(ty)).collect();
    let values = results.iter().map(|&reg| reg.into()).collect();
    body.call(results, callee, arguments);
    body.emit(Instruction::Return { values });
    let function = body.finish();
    let id = lowering
        .module
        .functions
        .push(Function { name: lowering.symbols.unique(&format!("{}.value", source.name)), ..function });
    lowering.adapters.insert(callee, id);
    id
}

impl<'l, 'p, 'a> Body<'l, 'p, 'a> {
    fn new(lowering: &'l mut Lowering<'p, 'a>, file: Option<&'p Lines<'a>>) -> Self {
        let source_file = lowering.file_number(file.map_or("<glue>", |file| file.source.name));
        let (marks, marks_by_label) = Default::default();
        Self {
            lowering,
            function: Function { source_file, ..Function::default() },
            file,
            line: 0,
            marks,
            marks_by_label,
            updated: None,
        }
    }

    fn end_heading(&mut self, results: &[Ty]) {
        self.function.parameter_count = self.function.registers.len() as u32;
        self.function.results = self.lowering.erasure.erase_all(results);
    }

    fn finish(mut self) -> Function {
        for target in self.function.code.values_mut().filter_map(Instruction::target_mut) {
            *target = self.marks[target.index()];
        }
        self.function
    }

    pub fn is_glue(&self) -> bool {
        self.file.is_none()
    }

    /// Gives the instructions that follow the line of `span`.
    pub fn at(&mut self, span: Span) {
        match self.file {
            Some(file) if file.contains(span) => self.line = file.number(span),
            _ if span == Span::NOWHERE => self.line = 0,
            _ => {}
        }
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.function.code.push(instruction);
        self.function.source_lines.push(self.line);
    }

    pub fn call(&mut self, results: Box<[Reg]>, callee: FunctionId, arguments: Box<[Operand]>) {
        let hides_flags = self.lowering.reads_flags && self.lowering.functions[callee].hides_flags;
        let before = hides_flags.then(|| self.register("", TypeId::I64));
        before.into_iter().for_each(|dst| self.emit(Instruction::Flags { dst }));
        self.emit(Instruction::Call { results, callee, arguments });
        before.into_iter().for_each(|kept| self.emit(Instruction::ClearFlags { kept: Some(kept.into()) }));
    }

    pub fn erase(&mut self, ty: Ty) -> TypeId {
        self.lowering.erasure.erase(ty)
    }

    pub fn register(&mut self, name: &str, ty: TypeId) -> Reg {
        self.function.registers.push(Register { name: name.into(), ty })
    }

    pub fn temporary(&mut self, ty: Ty) -> Reg {
        let ty = self.erase(ty);
        self.register("", ty)
    }

    pub fn type_of(&self, operand: Operand) -> TypeId {
        self.lowering.module.type_of(&self.function, operand)
    }

    /// A register of its own with the operand's present value.
    pub fn copy(&mut self, src: Operand) -> Reg {
        let dst = self.register("", self.type_of(src));
        self.emit(Instruction::Move { dst, src });
        dst
    }

    pub fn new_mark(&mut self) -> Mark {
        self.marks.push(Label(0));
        Mark(Label::new(self.marks.len() - 1))
    }

    pub fn place_mark(&mut self, Mark(index): Mark) {
        self.marks[index.index()] = Label::new(self.function.code.len());
    }

    fn mark_of(&mut self, label: LabelId) -> Mark {
        self.marks_by_label.get(&label).copied().unwrap_or_else(|| {
            let mark = self.new_mark();
            self.marks_by_label.insert(label, mark);
            mark
        })
    }

    fn jump(&mut self, Mark(target): Mark) {
        self.emit(Instruction::Jump { target });
    }

    /// Goes to `target` if the condition's truth is `when`.
    pub fn branch(&mut self, condition: &Expr<'a>, when: bool, target: Mark) {
        match &condition.kind {
            &Kind::Constant(Constant::Bool(truth)) if truth == when => self.jump(target),
            Kind::Constant(_) => {}
            Kind::Instruction("not", operands) => self.branch(&operands[0], !when, target),
            Kind::All(operands) | Kind::Any(operands) => {
                // One operand with this truth settles the whole.
                let (deciding, done) = (matches!(condition.kind, Kind::Any(_)), self.new_mark());
                let (last, others) = operands.split_last().expect("there is an operand");
                others
                    .iter()
                    .for_each(|other| self.branch(other, deciding, if deciding == when { target } else { done }));
                self.branch(last, when, target);
                self.place_mark(done);
            }
            _ => {
                let (condition, op) = (self.value(condition), if when { Truth::True } else { Truth::False });
                self.emit(Instruction::BranchOn { op, condition, target: target.0 });
            }
        }
    }

    pub fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::Let(variables, value) => self.declare(variables, value),
            Statement::Assign(targets, values) => self.assign(targets, values),
            Statement::Update(target, value) => {
                let destination = self.destination(target, Pinning::Loose);
                self.updated = Some(destination.clone());
                self.evaluate_into(destination, value, target.span);
            }
            Statement::Evaluate(value) => {
                let types = self.lowering.erasure.source.values(value.ty);
                let discarded: Vec<_> = types.into_iter().map(|ty| self.temporary(ty)).collect();
                self.compute(value, &discarded);
            }
            Statement::If(condition, then, otherwise) => self.if_statement(condition, then, otherwise),
            // The test is repeated at the bottom, so that an iteration takes one jump.
            Statement::While(condition, body) => {
                let (top, end) = (self.new_mark(), self.new_mark());
                self.branch(condition, false, end);
                self.place_mark(top);
                self.statements(body);
                self.at(condition.span);
                self.branch(condition, true, top);
                self.place_mark(end);
            }
            &Statement::Renew(variable) => {
                if let Storage::Cell(cell) = self.lowering.storage[variable] {
                    let value =
                        self.value(&Kind::Variable(variable).at(self.lowering.variables[variable].ty, Span::NOWHERE));
                    self.new_cell(cell, value);
                }
            }
            &Statement::Label(label) => {
                let mark = self.mark_of(label);
                self.place_mark(mark);
            }
            &Statement::Goto(label, span) => {
                let mark = self.mark_of(label);
                self.at(span);
                self.jump(mark);
            }
            Statement::Return(values, span) => {
                let values = self.operands(values).into();
                self.at(*span);
                self.emit(Instruction::Return { values });
            }
        }
    }

    fn if_statement(&mut self, condition: &Expr<'a>, then: &[Statement<'a>], otherwise: &[Statement<'a>]) {
        if let ([Statement::Goto(label, _)], []) = (then, otherwise) {
            let target = self.mark_of(*label);
            return self.branch(condition, true, target);
        }
        let (skip, end) = (self.new_mark(), self.new_mark());
        self.branch(condition, false, skip);
        self.statements(then);
        if !otherwise.is_empty() {
            self.jump(end);
        }
        self.place_mark(skip);
        self.statements(otherwise);
        self.place_mark(end);
    }

    /// With several targets, all that is to be read is read before anything is written.
    fn assign(&mut self, targets: &[Option<Expr<'a>>], values: &[Expr<'a>]) {
        if let ([Some(target)], [value]) = (targets, values) {
            return match self.destination(target, Pinning::Loose) {
                Destination::Place(place) if self.is_bulk(target) && self.is_bulk(value) => {
                    self.assign_bulk(&place, value)
                }
                Destination::Place(place) if self.is_bulk(target) && matches!(value.kind, Kind::Aggregate(..)) => {
                    self.assign_built(&place, value)
                }
                destination => self.evaluate_into(destination, value, target.span),
            };
        }
        let destinations: Vec<_> =
            targets.iter().map(|it| it.as_ref().map(|it| (self.destination(it, Pinning::Pinned), it.span))).collect();
        let values: Vec<_> = self.operands(values).into_iter().map(|value| self.pin(value, Pinning::Pinned)).collect();
        for (destination, value) in destinations.into_iter().zip(values) {
            if let Some((destination, span)) = destination {
                self.at(span);
                self.write(destination, value);
            }
        }
    }

    fn evaluate_into(&mut self, destination: Destination, value: &Expr<'a>, span: Span) {
        // These read all their operands before they write, so they can have the variable itself as their result.
        if let (Some(reg), Kind::Instruction(..) | Kind::Call(..) | Kind::Invoke(_)) =
            (destination.as_register(), &value.kind)
        {
            return self.compute(value, &[reg]);
        }
        let value = self.value(value);
        self.at(span);
        self.write(destination, value);
    }
}
