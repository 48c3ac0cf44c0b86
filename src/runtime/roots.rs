//! Where the collector can run, and which registers it must trace there.

use super::Image;
use crate::bytecode::*;
use std::sync::Arc;

/// Whether the instruction itself can allocate.
pub fn allocates(module: &Module, function: &Function, instruction: &Instruction) -> bool {
    use Instruction::*;
    match *instruction {
        Move { .. } | Select { .. } | Load { .. } | Address { .. } | Slice { .. } => false,
        Closure { .. } | Method { .. } | Unbox { .. } | ClassName { .. } | Lookup { .. } | Next { .. } => false,
        _ if enters_function(module, instruction) => false,
        Wrap { class, .. } => !module.types[module.classes[class].ty].is_pointer(),
        Put { .. } => true,
        // Whatever else writes a reference has made what it refers to.
        _ => {
            let mut writes_reference = false;
            instruction.for_each_def(|reg| writes_reference |= module.types[function.registers[reg].ty].is_reference());
            writes_reference
        }
    }
}

fn enters_function(module: &Module, instruction: &Instruction) -> bool {
    match *instruction {
        Instruction::Call { callee, .. } => !module.functions[callee].is_external(),
        _ => calls_value(instruction),
    }
}

/// Whether it calls a function value, which may do anything.
fn calls_value(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Invoke { .. } | Instruction::Try { .. })
}

/// For each function, whether it or anything that it calls can allocate.
pub fn may_collect(module: &Module) -> Table<FunctionId, bool> {
    let mut callers = module.functions.map(|_| Vec::new());
    let mut pending = Vec::new();
    for (id, function) in module.functions.iter() {
        function.callees().for_each(|callee| callers[callee].push(id));
        if function.code.values().any(|it| calls_value(it) || allocates(module, function, it)) {
            pending.push(id);
        }
    }
    let mut may_collect = module.functions.map(|_| false);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut may_collect[id], true) {
            pending.append(&mut callers[id]);
        }
    }
    may_collect
}

/// The roots at each instruction of one function. Neighbours with the same roots share them.
pub struct Roots(Table<Label, Arc<RegisterSet>>);

impl Roots {
    pub fn new(image: &Image, id: FunctionId) -> Self {
        let (module, function) = (&image.module, &image.module.functions[id]);
        let mut references = RegisterSet::empty(function);
        for (reg, register) in function.registers.iter() {
            if module.layout(register.ty).holds_references {
                references.insert(reg);
            }
        }
        let Some(liveness) = image.liveness(id) else {
            let all = Arc::new(references);
            return Self(function.code.map(|_| all.clone()));
        };
        let mut previous = Arc::new(RegisterSet::empty(function));
        let mut roots = function.code.map(|_| previous.clone());
        liveness.for_each_instruction(function, |label, live_after| {
            let instruction = &function.code[label];
            let mut live = match *instruction {
                Instruction::Call { callee, .. } if image.functions[callee].may_collect => live_after.clone(),
                _ if calls_value(instruction) || allocates(module, function, instruction) => live_after.clone(),
                _ => return,
            };
            if enters_function(module, instruction) {
                // The callee answers for its own arguments.
                instruction.for_each_def(|reg| live.remove(reg));
            } else {
                live.step_back(instruction);
            }
            let here = live.intersection(&references);
            if here != *previous {
                previous = here.into();
            }
            roots[label] = previous.clone();
        });
        Self(roots)
    }

    pub fn at(&self, label: Label) -> &RegisterSet {
        &self.0[label]
    }
}
