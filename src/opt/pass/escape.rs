//! Escape analysis: a small object from `new` or `make` becomes a cell, if its address goes nowhere but into places.
//! Scalar replacement can then put its parts in registers.

use crate::bytecode::*;
use crate::opt::context::Context;
use crate::opt::objects::{MAX_SCALARS, count_scalars, stays_in_object};
use crate::opt::ssa::{Local, Locals, Ssa};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each value that points into such an object, the value that made it and the steps from there.
type Pointers = FxHashMap<Reg, (Reg, Vec<Step>)>;

/// In a function that calls itself, where a larger frame would be paid for at every depth.
const MAX_SCALARS_IN_RECURSION: u64 = 8;

/// Says whether it moved any.
pub fn move_to_frame(ssa: &mut Ssa, context: &mut Context) -> bool {
    let mut pointers = find_pointers(ssa, context);
    if pointers.is_empty() {
        return false;
    }
    let escaping = find_escaping(ssa, &pointers);
    pointers.retain(|_, (object, _)| !escaping.contains(object));

    let (Ssa { locals, blocks, flow, .. }, mut cells) = (ssa, FxHashMap::default());
    for &id in &flow.order {
        blocks[id].code.retain_mut(|node| {
            match (node.instruction.destination().filter(|dst| pointers.contains_key(dst)), &mut node.instruction) {
                (Some(_), Instruction::Address { .. }) => return false,
                (Some(object), made) => {
                    let ty = object_type(made, locals, context).expect("it was found by its type");
                    let ty = context.intern_type(ty);
                    let dst = locals.push(Local { ty, variable: None, is_cell: true });
                    *made = Instruction::Move { dst, src: context.constant(ty, Value::Zero) };
                    cells.insert(object, dst);
                }
                (None, other) => {
                    if let Some(place) = other.place_mut()
                        && let Some((object, steps)) = from_object(place, &pointers)
                    {
                        let dereference = place.dereference && !place.steps.is_empty();
                        *place = Place { root: Root::Register(cells[&object]), steps: steps.into(), dereference };
                    }
                }
            }
            true
        });
    }
    !cells.is_empty()
}

/// The type of the array or struct that an instruction allocates.
fn object_type(instruction: &Instruction, locals: &Locals, context: &Context) -> Option<Type> {
    let types = &context.module.types;
    let element = |dst: Reg| types[locals[dst].ty].element().filter(|_| !locals[dst].is_cell);
    let ty = match *instruction {
        Instruction::New { dst } => types[element(dst)?].clone(),
        Instruction::Make { dst, length, capacity: None } if matches!(types[locals[dst].ty], Type::Slice(_)) => {
            Type::Array { element: element(dst)?, length: context.integer(length)?.try_into().ok()? }
        }
        _ => return None,
    };
    ty.is_aggregate().then_some(ty)
}

/// The object that a place goes into, and all the steps from its start.
fn from_object(place: &Place, pointers: &Pointers) -> Option<(Reg, Vec<Step>)> {
    let Root::Register(root) = place.root else { return None };
    let (object, steps) = pointers.get(&root).filter(|_| place.dereference || !place.steps.is_empty())?;
    Some((*object, [steps, &place.steps[..]].concat()))
}

fn find_pointers(ssa: &Ssa, context: &Context) -> Pointers {
    let (mut pointers, mut types) = (Pointers::default(), FxHashMap::default());
    let nodes = || ssa.flow.order.iter().flat_map(|&id| &ssa.blocks[id].code);
    let recurses =
        nodes().any(|it| matches!(it.instruction, Instruction::Call { callee, .. } if callee == ssa.function));
    let most = if recurses { MAX_SCALARS_IN_RECURSION } else { MAX_SCALARS };
    for node in nodes() {
        if let Some(ty) = object_type(&node.instruction, &ssa.locals, context)
            && count_scalars(&context.module.types, &ty, most).is_some()
        {
            let object = node.instruction.destination().expect("it makes an object");
            pointers.insert(object, (object, Vec::new()));
            types.insert(object, ty);
        } else if let Instruction::Address { dst, ref place } = node.instruction
            && let Some((object, steps)) = from_object(place, &pointers)
            && !place.dereference
            && !ssa.locals[dst].is_cell
            && stays_in_object(context, &types[&object], &steps)
        {
            pointers.insert(dst, (object, steps));
        }
    }
    pointers
}

fn find_escaping(ssa: &Ssa, pointers: &Pointers) -> FxHashSet<Reg> {
    let mut escaping = FxHashSet::default();
    let mut escape =
        |operand: Operand| escaping.extend(operand.register().and_then(|reg| pointers.get(&reg)).map(|it| it.0));
    for block in ssa.blocks.values() {
        block.arguments().for_each(&mut escape);
        for instruction in block.code.iter().map(|node| &node.instruction) {
            // A register has no address, so one that was not followed keeps its object on the heap.
            let is_followed = !matches!(instruction, Instruction::Address { dst, .. } if !pointers.contains_key(dst));
            let place = instruction.place().filter(|place| is_followed && from_object(place, pointers).is_some());
            let mut root = place.map(|place| place.root);
            instruction.for_each_use(|operand| {
                if root.take_if(|root| operand.register().map(Root::Register) == Some(*root)).is_none() {
                    escape(operand);
                }
            });
        }
    }
    escaping
}
