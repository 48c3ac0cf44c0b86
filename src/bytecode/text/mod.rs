//! The `.apasm` text form: the assembler, and the disassembler whose output assembles to the same program.

mod aliases;
mod assemble;
mod body;
mod diagnostic;
mod disassemble;
mod lexer;
mod literal;
mod names;
mod number;
mod scope;

pub use assemble::assemble;
pub use diagnostic::{Diagnostic, Excerpt, Remark, unknown};
pub use disassemble::{disassemble, spell_instruction};
pub use literal::spell_string;
pub use names::spell_name;

use super::{Function, Module};

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark. Bytes that are not text are harmless in a comment,
/// and become NULs, which are refused anywhere else.
pub fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => text,
        (text, _, true) => text.replace(char::REPLACEMENT_CHARACTER, "\0").into(),
    }
}

/// The counts that may open a file, in the order of [`counts`].
const COUNT_NAMES: [&str; 4] = ["numRegs", "numDefs", "numUndefs", "numRelocs"];

/// Registers in the function that has most, symbols defined, symbols needed, and references to those.
fn counts(module: &Module, most_registers: u64) -> [u64; 4] {
    let needed = module.functions.values().filter(|function| function.is_external()).count();
    let defined = module.functions.len() - needed + module.globals.len();
    let callees = module.functions.values().flat_map(Function::callees);
    let references = callees.filter(|&callee| module.functions[callee].is_external()).count();
    [most_registers, defined as u64, needed as u64, references as u64]
}

/// A function has `r1` up to the highest number that it uses, and its named registers.
fn count_registers<'a>(names: impl Iterator<Item = &'a str>) -> u64 {
    let (mut highest, mut named) = (0, 0);
    for name in names {
        match names::numbered('r', name) {
            Some(number) => highest = highest.max(number),
            None => named += 1,
        }
    }
    u64::from(highest) + named
}
