//! From bytecode to SSA, with parameters at the iterated dominance frontiers of Cytron and others.
//!
//! SSA can be quadratically larger than its source. So placing parameters has a budget, and a variable that it does not
//! cover stays a cell: slower, and as correct.

use super::context::Context;
use super::jumps;
use super::lists::Lists;
use super::names::is_named;
use super::ssa::*;
use crate::bytecode::*;
use std::mem::{replace, take};

const STEPS_PER_INSTRUCTION: usize = 32;
const FREE_STEPS: usize = 1 << 14;

/// Takes the function's code. Its registers stay in the module, for their names.
pub fn build(context: &mut Context, id: FunctionId) -> Ssa {
    let (types, function) = (&context.module.types, &mut context.module.functions[id]);
    let budget = FREE_STEPS + STEPS_PER_INSTRUCTION * function.code.len();
    let local = |(reg, register): (Reg, &Register)| Local {
        ty: register.ty,
        variable: is_named(register).then_some(reg),
        is_cell: types[register.ty].is_aggregate(),
    };
    let locals = function.registers.iter().map(local).collect();
    let mut ssa = Ssa { function: id, locals, blocks: split_into_blocks(function), flow: Default::default() };
    ssa.analyse_flow();
    place_parameters(&mut ssa, budget);
    rename(&mut ssa, context);
    ssa
}

fn split_into_blocks(function: &mut Function) -> Table<BlockId, Block> {
    let (mut code, lines) = (take(&mut function.code), take(&mut function.source_lines));
    jumps::thread(&mut code);
    let mut starts = vec![false; code.len() + 1];
    starts[0] = true;
    for (label, instruction) in code.iter() {
        instruction.target().into_iter().for_each(|target| starts[target.index()] = true);
        starts[label.index() + 1] |= instruction.target().is_some() || !instruction.falls_through();
    }
    let starts: Vec<_> = (0..starts.len()).filter(|&at| starts[at]).collect();
    let mut block_at = code.map(|_| ENTRY);
    starts[..starts.len() - 1].iter().zip(1..).for_each(|(&start, id)| block_at[Label::new(start)] = Label(id));

    let edge = |target| Edge { target, arguments: Vec::new() };
    let entry = Block {
        parameters: function.parameters().map(|(reg, _)| reg).collect(),
        code: vec![Node { instruction: JUMP, line: lines[Label(0)] }],
        edges: vec![edge(Label(1))],
    };
    let mut nodes = code.into_iter().zip(lines).map(|(instruction, line)| Node { instruction, line });
    let blocks = starts.windows(2).zip(2..).map(|(bounds, next)| {
        let length = bounds[1] - bounds[0];
        let mut block = Block { code: Vec::with_capacity(length + 1), ..Block::default() };
        block.code.extend(nodes.by_ref().take(length));
        let Node { ref instruction, line } = *block.exit();
        let (taken, falls_through) = (instruction.target().map(|target| block_at[target]), instruction.falls_through());
        block.edges = taken.into_iter().chain(falls_through.then_some(Label(next))).map(edge).collect();
        if falls_through && taken.is_none() {
            block.code.push(Node { instruction: JUMP, line });
        }
        block
    });
    std::iter::once(entry).chain(blocks).collect()
}

/// Where a variable is read and written.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// A block that writes it first, and dominates all that mention it. It is dead on entry to any other outside them.
    home: Option<BlockId>,
    last_written_in: Option<BlockId>,
    crosses_blocks: bool,
}

impl Extent {
    fn mention(&mut self, ssa: &Ssa, block: BlockId, writes: bool) {
        let home = self.home.unwrap_or(if writes { block } else { ENTRY });
        self.home = Some(if ssa.flow.dominates(home, block) { home } else { ENTRY });
        self.crosses_blocks |= !writes && self.last_written_in != Some(block);
    }
}

/// Gives each block, as parameters, the variables that may reach it with more than one value.
fn place_parameters(ssa: &mut Ssa, mut budget: usize) {
    let (mut extents, mut writes) = (ssa.locals.map(|_| Extent::default()), Vec::new());
    let mut stored = Vec::new();
    ssa.blocks[ENTRY].parameters.iter().for_each(|&reg| extents[reg].home = Some(ENTRY));
    for &id in &ssa.flow.order {
        for Node { instruction, .. } in &ssa.blocks[id].code {
            instruction.for_each_use(|operand| {
                operand.register().into_iter().for_each(|reg| extents[reg].mention(ssa, id, false));
            });
            instruction.for_each_def(|reg| {
                extents[reg].mention(ssa, id, true);
                if extents[reg].last_written_in.replace(id) != Some(id) {
                    writes.push((reg, id));
                }
            });
            if let Instruction::Store { place: Place { root: Root::Register(reg), steps, dereference: false }, .. } =
                instruction
                && steps.is_empty()
            {
                stored.push(*reg);
            }
        }
    }
    stored.into_iter().for_each(|reg| ssa.locals[reg].is_cell = true);
    writes.retain(|&(reg, _)| extents[reg].crosses_blocks);
    let (writes, frontiers) = (Lists::group(ssa.locals.len(), &writes), ssa.flow.frontiers(budget));

    let (mut joins, mut pending, mut last_joined) = (Vec::new(), Vec::new(), ssa.blocks.map(|_| None));
    for (reg, extent) in extents.iter().filter(|&(reg, _)| !writes[reg].is_empty()) {
        let home = extent.home.expect("the variable is written");
        let mut find_joins = || {
            joins.clear();
            writes[reg].clone_into(&mut pending);
            while let Some(block) = pending.pop() {
                let frontier = &frontiers.as_ref()?[block];
                budget = budget.checked_sub(frontier.len())?;
                for &join in frontier.iter().filter(|&&join| join != home && ssa.flow.dominates(home, join)) {
                    if last_joined[join].replace(reg) != Some(reg) {
                        budget = budget.checked_sub(ssa.flow.predecessors[join].len())?;
                        joins.push(join);
                        pending.push(join);
                    }
                }
            }
            Some(())
        };
        if ssa.locals[reg].is_cell || find_joins().is_none() {
            ssa.locals[reg].is_cell = true;
        } else {
            joins.iter().for_each(|&join| ssa.blocks[join].parameters.push(reg));
        }
    }
}

/// What each variable holds, at a point in a walk of the dominator tree.
struct Bindings {
    /// `None` until the first write.
    current: Table<Reg, Option<Operand>>,
    /// What the writes above this point replaced.
    undo: Vec<(Reg, Option<Operand>)>,
    /// The first value of a variable takes its number.
    is_number_taken: Table<Reg, bool>,
}

impl Bindings {
    fn bind(&mut self, variable: Reg, operand: Operand) {
        self.undo.push((variable, self.current[variable].replace(operand)));
    }

    fn define(&mut self, locals: &mut Locals, originals: &Locals, reg: &mut Reg) {
        let variable = *reg;
        if !originals[variable].is_cell {
            if replace(&mut self.is_number_taken[variable], true) {
                *reg = locals.push(originals[variable]);
            }
            self.bind(variable, (*reg).into());
        }
    }
}

/// Gives each write a value of its own. A `mov` needs none: its destination only stands for its source from there on.
fn rename(ssa: &mut Ssa, context: &mut Context) {
    let Ssa { locals, blocks, flow, .. } = ssa;
    let originals = locals.clone();
    let current = locals.iter().map(|(reg, local)| local.is_cell.then_some(reg.into())).collect();
    let mut bindings = Bindings { current, undo: Vec::new(), is_number_taken: locals.map(|_| false) };
    let mut read = |bindings: &Bindings, variable: Reg| {
        bindings.current[variable].unwrap_or_else(|| context.constant(originals[variable].ty, Value::Zero))
    };
    let variables = blocks.map(|block| block.parameters.clone());
    let (mut open, mut before) = (Vec::<(BlockId, usize)>::new(), Vec::new());
    for &id in &flow.order {
        while let Some((_, mark)) = open.pop_if(|(above, _)| !flow.dominates(*above, id)) {
            bindings.undo.drain(mark..).rev().for_each(|(variable, old)| bindings.current[variable] = old);
        }
        open.push((id, bindings.undo.len()));
        let block = &mut blocks[id];
        block.parameters.iter_mut().for_each(|parameter| bindings.define(locals, &originals, parameter));
        block.code.retain_mut(|node| {
            locals.substitute(node, &mut before, |variable| read(&bindings, variable));
            match node.instruction {
                Instruction::Move { dst, src } if !originals[dst].is_cell && !locals.is_cell(src) => {
                    src.register().into_iter().for_each(|src| locals.suggest_name(src, originals[dst].variable));
                    bindings.bind(dst, src);
                    return false;
                }
                _ => node.instruction.for_each_def_mut(|reg| bindings.define(locals, &originals, reg)),
            }
            true
        });
        block.prepend(&mut before);
        for edge in &mut block.edges {
            edge.arguments = variables[edge.target].iter().map(|&variable| read(&bindings, variable)).collect();
        }
    }
}
