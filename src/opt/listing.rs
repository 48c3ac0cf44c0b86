//! The SSA form as text, for people to read. Instructions are spelled as in assembly.

use super::ssa::Ssa;
use crate::bytecode::text::{spell_instruction, spell_name};
use crate::bytecode::*;

pub fn text(ssa: &Ssa, module: &Module) -> String {
    let source = &module.functions[ssa.function];
    let registers = ssa.locals.iter().map(|(reg, local)| {
        let variable = local.variable.map_or("v".into(), |variable| format!("{}_", source.registers[variable].name));
        Register { name: format!("{variable}{}", reg.0), ty: local.ty }
    });
    let function = Function { registers: registers.collect(), results: source.results.clone(), ..Function::default() };
    let name = |reg: Reg| spell_name(&function.registers[reg].name);
    let declaration = |reg: Reg| format!("{} {}", name(reg), module.types.spell(ssa.locals[reg].ty));
    let list = |items: Vec<String>| if items.is_empty() { String::new() } else { format!("({})", items.join(", ")) };

    let results = list(source.results.iter().map(|&ty| module.types.spell(ty)).collect());
    let mut text = format!("func {} {results}", spell_name(&source.name)).trim_end().to_owned() + " {\n";
    let uses = ssa.count_uses();
    for (reg, _) in ssa.locals.iter().filter(|&(reg, it)| it.is_cell && uses[reg] > 0 && !source.is_parameter(reg)) {
        text += &format!("  cell {}\n", declaration(reg));
    }
    for (id, block) in ssa.blocks.iter() {
        text += &format!("L{}{}:\n", id.0, list(block.parameters.iter().map(|&reg| declaration(reg)).collect()));
        for node in &block.code {
            let mut line = spell_instruction(module, &function, &node.instruction);
            if node.instruction.target().is_some() {
                line.truncate(line.rfind(' ').expect("a label ends the instruction"));
                for (edge, separator) in block.edges.iter().zip([" ", " else "]) {
                    let parameters = &ssa.blocks[edge.target].parameters;
                    let arguments = parameters.iter().zip(&edge.arguments).map(|(&dst, &src)| {
                        let copy = spell_instruction(module, &function, &Instruction::Move { dst, src });
                        copy["mov".len()..].trim_start()[name(dst).len()..].trim_start().to_owned()
                    });
                    line += &format!("{separator}L{}{}", edge.target.0, list(arguments.collect()));
                }
            }
            let mut types = Vec::new();
            node.instruction.for_each_def(|reg| types.push(module.types.spell(ssa.locals[reg].ty)));
            text += &format!("  {line:<48} {:<12} @{}\n", types.join(", "), node.line);
        }
    }
    text + "}\n\n"
}
