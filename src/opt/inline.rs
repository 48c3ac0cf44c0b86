//! Inlines the calls that no backtrace could show: those of tiny functions that cannot fault, and those of glue.
//!
//! It works on bytecode, before the caller goes into SSA and after the callee has come out.

use super::context::Context;
use super::effects::Effects;
use super::rewrite::{retarget, rewrite, temporary};
use super::ssa::{Local, Locals};
use crate::bytecode::*;
use std::mem::{replace, take};

const MAX_INSTRUCTIONS: usize = 12;
/// For a function that takes or returns an array or a struct, which can then stay in registers.
const MAX_INSTRUCTIONS_WITH_AGGREGATES: usize = 64;
/// In a struct or array that is inlined as a register. Larger ones would grow the caller's frame too much.
const MAX_PARTS: u64 = 8;

/// The functions that have code, each after its callees unless they are recursive.
pub fn callees_first(module: &Module) -> Vec<FunctionId> {
    let (mut order, mut is_seen) = (Vec::new(), module.functions.map(Function::is_external));
    let mut pending: Vec<_> = module.functions.ids().rev().map(|id| (id, false)).collect();
    while let Some((id, callees_done)) = pending.pop() {
        if callees_done {
            order.push(id);
        } else if !replace(&mut is_seen[id], true) {
            pending.push((id, true));
            pending.extend(module.functions[id].callees().map(|callee| (callee, false)));
        }
    }
    order
}

pub struct Inliner {
    /// For each that is inlined, the moves that zero its registers, which would not be so the second time round a loop.
    prologues: Table<FunctionId, Option<Vec<(Reg, Operand)>>>,
}

impl Inliner {
    pub fn new(module: &Module) -> Self {
        Self { prologues: module.functions.map(|_| None) }
    }

    /// Decides whether later calls of a finished function are inlined.
    pub fn consider(&mut self, context: &mut Context, id: FunctionId) {
        let (types, function) = (&context.module.types, &context.module.functions[id]);
        let passed = || function.parameters().map(|(_, it)| it.ty).chain(function.results.iter().copied());
        let most = if passed().any(|ty| types[ty].is_aggregate()) {
            MAX_INSTRUCTIONS_WITH_AGGREGATES
        } else {
            MAX_INSTRUCTIONS
        };
        if function.code.len() > most || !function.registers.values().all(|it| is_small(types, it.ty)) {
            return;
        }
        let is_glue = function.source_lines.values().all(|&line| line == 0);
        let locals: Locals = function.registers.map(|it| Local { ty: it.ty, variable: None, is_cell: true });
        let can_move = |(label, instruction): (Label, &Instruction)| {
            instruction.target().is_none_or(|target| target > label)
                && (is_glue || !Effects::of(instruction, &locals, context).has(Effects::FAULTS | Effects::ALLOCATES))
        };
        let Some(liveness) = function.code.iter().all(can_move).then(|| Liveness::of(function)).flatten() else {
            return;
        };
        let unwritten: Vec<_> = liveness.at(Label(0)).iter().filter(|&reg| !function.is_parameter(reg)).collect();
        let zero = |reg: Reg| (reg, context.constant(locals[reg].ty, Value::Zero));
        self.prologues[id] = Some(unwritten.into_iter().map(zero).collect());
    }

    pub fn expand_calls(&self, module: &mut Module, id: FunctionId) {
        if !module.functions[id].callees().any(|callee| self.prologues[callee].is_some()) {
            return;
        }
        let mut caller = take(&mut module.functions[id]);
        rewrite(&mut caller, Vec::new(), |caller, instruction| match instruction {
            Instruction::Call { ref results, callee, ref arguments } if let Some(zeros) = &self.prologues[callee] => {
                expand(caller, &module.functions[callee], zeros, results, arguments)
            }
            other => _ = caller.code.push(other),
        });
        module.functions[id] = caller;
    }
}

fn is_small(types: &Types, ty: TypeId) -> bool {
    let is_scalar = |ty: TypeId| !types[ty].is_aggregate();
    match &types[ty] {
        Type::Struct { fields, .. } => fields.len() as u64 <= MAX_PARTS && fields.iter().all(|it| is_scalar(it.ty)),
        &Type::Array { element, length } => length <= MAX_PARTS && is_scalar(element),
        _ => true,
    }
}

/// Appends a copy of `callee` to the code of `caller`.
fn expand(caller: &mut Function, callee: &Function, zeros: &[(Reg, Operand)], results: &[Reg], arguments: &[Operand]) {
    let renamed = callee.registers.map(|it| temporary(caller, it.ty));
    for (reg, src) in callee.registers.ids().zip(arguments.iter().copied()).chain(zeros.iter().copied()) {
        caller.code.push(Instruction::Move { dst: renamed[reg], src });
    }
    let (mut moved_to, mut branches) = (Table::<Label, Label>::default(), Vec::new());
    for (label, instruction) in callee.code.iter() {
        moved_to.push(Label::new(caller.code.len()));
        let mut instruction = instruction.clone();
        instruction.for_each_def_mut(|reg| *reg = renamed[*reg]);
        instruction.map_uses(|operand| operand.register().map_or(operand, |reg| renamed[reg].into()));
        if let Instruction::Return { values } = &instruction {
            for (&dst, &src) in results.iter().zip(values) {
                caller.code.push(Instruction::Move { dst, src });
            }
            if label.index() + 1 == callee.code.len() {
                break;
            }
            instruction = Instruction::Jump { target: Label::new(callee.code.len()) };
        }
        let is_branch = instruction.target().is_some();
        branches.extend(Some(caller.code.push(instruction)).filter(|_| is_branch));
    }
    moved_to.push(Label::new(caller.code.len()));
    retarget(caller, branches, &moved_to);
}
