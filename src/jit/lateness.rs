//! A guess at which operand of an instruction arrives last. It only ever chooses between ways to get the same result.

use crate::bytecode::{Index, Instruction, Operand, Reg};
use crate::runtime::Site;
use rustc_hash::FxHashMap;

/// The longest loop that is looked into.
const MAX_INSTRUCTIONS: usize = 128;

/// The length of the longest chain of instructions to the operand from a float that the innermost loop carries. It is
/// zero if there is none, since the processor works out everything else ahead of time.
pub fn lateness(site: Site, operands: &[Operand]) -> Vec<u32> {
    let (code, here) = (site.function().code.values().as_slice(), site.position.label.index());
    let back_edge = |(end, instruction): (usize, &Instruction)| {
        Some((instruction.target()?.index(), end)).filter(|&(header, _)| header <= here)
    };
    let around = code.iter().enumerate().skip(here).take(MAX_INSTRUCTIONS).find_map(back_edge);
    let (header, end) = around.filter(|(header, end)| end - header < MAX_INSTRUCTIONS).unwrap_or((here, here));

    let is_float = |reg: &Reg| site.ty(*reg).as_float().is_some();
    let written = code[header..end].iter().filter_map(Instruction::destination);
    let mut chains: FxHashMap<Operand, u32> = written.filter(is_float).map(|reg| (reg.into(), 1)).collect();
    for instruction in &code[header..here] {
        let mut longest = 0;
        instruction.for_each_use(|operand| longest = chains.get(&operand).map_or(longest, |&it| longest.max(it)));
        instruction.for_each_def(|reg| _ = chains.insert(reg.into(), longest + u32::from(longest > 0)));
    }
    operands.iter().map(|operand| chains.get(operand).copied().unwrap_or(0)).collect()
}
