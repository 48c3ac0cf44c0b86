//! Replacing each instruction of a function's bytecode with any number of others.

use crate::bytecode::*;
use std::mem::take;

/// `replace` appends to the function's code what stands for one instruction, which all takes its line. A branch must
/// stand last in what replaces it, with its target as it was. `prologue` comes before all that any branch can reach.
pub fn rewrite(
    function: &mut Function,
    prologue: Vec<Instruction>,
    mut replace: impl FnMut(&mut Function, Instruction),
) {
    let (code, lines) = (take(&mut function.code), take(&mut function.source_lines));
    function.source_lines = prologue.iter().map(|_| lines[Label(0)]).collect();
    function.code = prologue.into_iter().collect();
    let (mut moved_to, mut branches) = (Table::<Label, Label>::default(), Vec::new());
    for (instruction, line) in code.into_iter().zip(lines) {
        moved_to.push(Label::new(function.code.len()));
        let is_branch = instruction.target().is_some();
        replace(function, instruction);
        branches.extend(is_branch.then(|| Label::new(function.code.len() - 1)));
        while function.source_lines.len() < function.code.len() {
            function.source_lines.push(line);
        }
    }
    retarget(function, branches, &moved_to);
}

pub fn retarget(function: &mut Function, branches: Vec<Label>, moved_to: &Table<Label, Label>) {
    for branch in branches {
        let target = function.code[branch].target_mut().expect("it is a branch");
        *target = moved_to[*target];
    }
}

pub fn temporary(function: &mut Function, ty: TypeId) -> Reg {
    function.registers.push(Register { name: String::new(), ty })
}
