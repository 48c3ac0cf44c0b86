//! Inlines the calls that no backtrace could show: those of tiny functions that cannot fault, and those of glue.
//!
//! It works on bytecode, before the caller goes into SSA and after the callee has come out.

use super::context::Context;
use super::effects::Effects;
use super::objects::stays_in_object;
use super::rewrite::{retarget, rewrite, temporary};
use super::ssa::{Local, Locals};
use crate::bytecode::*;
use rustc_hash::FxHashSet;
use std::mem::{replace, take};

const MAX_INSTRUCTIONS: usize = 12;
/// For a function that takes or returns an array or a struct, or a pointer to one, which can then stay in registers.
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
    candidates: Table<FunctionId, Option<Candidate>>,
}

struct Candidate {
    /// The moves that zero its registers, which would not be so the second time round a loop.
    zeros: Vec<(Reg, Operand)>,
    /// The parameters that it follows. It is inlined only where they cannot be nil.
    pointers: Vec<Reg>,
}

impl Inliner {
    pub fn new(module: &Module) -> Self {
        Self { candidates: module.functions.map(|_| None) }
    }

    /// Decides whether later calls of a finished function are inlined.
    pub fn consider(&mut self, context: &mut Context, id: FunctionId) -> Option<()> {
        let (types, function) = (&context.module.types, &context.module.functions[id]);
        let passed = || function.parameters().map(|(_, it)| it.ty).chain(function.results.iter().copied());
        let has_parts = passed().any(|ty| types[Step::container(types, ty)].is_aggregate());
        let most = if has_parts { MAX_INSTRUCTIONS_WITH_AGGREGATES } else { MAX_INSTRUCTIONS };
        (function.code.len() <= most && function.registers.values().all(|it| is_small(types, it.ty))).then_some(())?;

        let (is_glue, mut pointers) = (function.source_lines.values().all(|&line| line == 0), Vec::new());
        let locals: Locals = function.registers.map(|it| Local { ty: it.ty, variable: None, is_cell: true });
        for (label, instruction) in function.code.iter() {
            instruction.target().is_none_or(|target| target > label).then_some(())?;
            if !is_glue && Effects::of(instruction, &locals, context).has(Effects::FAULTS | Effects::ALLOCATES) {
                pointers.push(followed_parameter(context, function, instruction.place()?)?);
            }
        }
        let liveness = Liveness::of(function)?;
        let unwritten: Vec<_> = liveness.at(Label(0)).iter().filter(|&reg| !function.is_parameter(reg)).collect();
        let zeros = unwritten.into_iter().map(|reg| (reg, context.constant(locals[reg].ty, Value::Zero))).collect();
        self.candidates[id] = Some(Candidate { zeros, pointers });
        Some(())
    }

    pub fn expand_calls(&self, module: &mut Module, id: FunctionId) {
        let candidates = || module.functions[id].callees().filter_map(|callee| self.candidates[callee].as_ref());
        if candidates().next().is_none() {
            return;
        }
        let needs_pointers = candidates().any(|it| !it.pointers.is_empty());
        let mut caller = take(&mut module.functions[id]);
        let never_nil = needs_pointers.then(|| never_nil(&caller)).flatten().unwrap_or_default();
        rewrite(&mut caller, Vec::new(), |caller, instruction| match instruction {
            Instruction::Call { ref results, callee, ref arguments }
                if let Some(Candidate { zeros, pointers }) = &self.candidates[callee]
                    && pointers
                        .iter()
                        .all(|it| arguments[it.index()].register().is_some_and(|reg| never_nil.contains(&reg))) =>
            {
                expand(caller, &module.functions[callee], zeros, results, arguments)
            }
            other => _ = caller.code.push(other),
        });
        module.functions[id] = caller;
    }
}

/// The parameter, never changed, whose being nil is the only fault that a place can have.
fn followed_parameter(context: &Context, function: &Function, place: &Place) -> Option<Reg> {
    let (types, Root::Register(root)) = (&context.module.types, place.root) else { return None };
    let (&Type::Pointer(target), mut is_fixed) = (&types[function.registers[root].ty], function.is_parameter(root))
    else {
        return None;
    };
    function.code.values().for_each(|instruction| instruction.for_each_def(|reg| is_fixed &= reg != root));
    (is_fixed && place.dereference == place.steps.is_empty() && stays_in_object(context, &types[target], &place.steps))
        .then_some(root)
}

/// The registers that are written once, before any use, with a new address or a copy of such a register.
fn never_nil(function: &Function) -> Option<FxHashSet<Reg>> {
    let (liveness, mut writes, mut found) =
        (Liveness::of(function)?, function.registers.map(|_| 0), FxHashSet::default());
    function.code.values().for_each(|instruction| instruction.for_each_def(|reg| writes[reg] += 1));
    for instruction in function.code.values() {
        let dst = match *instruction {
            Instruction::New { dst } | Instruction::Address { dst, .. } => dst,
            Instruction::Move { dst, src: Operand::Register(src) } if found.contains(&src) => dst,
            _ => continue,
        };
        if writes[dst] == 1 && !liveness.at(Label(0)).contains(dst) {
            found.insert(dst);
        }
    }
    Some(found)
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
