//! Maps. With a word or a string for a key, finding an entry is one plain call, and reading or overwriting it is inline.

use super::native;
use super::registers::Memory;
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{Operand, Reg};
use crate::runtime::Address;
use crate::runtime::map::{EntryLayout, KeyKind, LENGTH_OFFSET};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Value, types};

/// What is read in place of something absent. It bounds the values that are read inline.
static ZEROS: [u64; 16] = [0; _];

impl Translator<'_> {
    pub fn map_length(&mut self, dst: Reg, map: Operand) {
        let map = self.read_word(map);
        let length = self.field_or_zeros(map, LENGTH_OFFSET as u32);
        let length = self.load_at(length, types::I64);
        self.write(dst, &[length]);
    }

    pub fn lookup(&mut self, dst: Reg, found: Reg, map: Operand, key: Operand) -> Inline {
        let layout = EntryLayout::new(self.site, map);
        if layout.value_words as usize > ZEROS.len() {
            return Err(NotInline);
        }
        let entry = self.find_entry(map, key)?;
        let value = self.field_or_zeros(entry, layout.value_offset());
        self.load_from(dst, value);
        let is_found = self.test(IntCC::NotEqual, entry, 0);
        self.write_flag(found, is_found);
        Ok(())
    }

    /// A `put`, which goes to its routine if the key is new.
    pub fn overwrite_entry(&mut self, map: Operand, key: Operand, value: Operand) -> Inline {
        let (layout, entry) = (EntryLayout::new(self.site, map), self.find_entry(map, key)?);
        let is_new = self.test(IntCC::Equal, entry, 0);
        self.fall_back_if(is_new);
        self.put_at(Memory { base: entry, offset: 0 }.plus(layout.value_offset()), value);
        Ok(())
    }

    fn find_entry(&mut self, map: Operand, key: Operand) -> Inline<Value> {
        let find = match KeyKind::of(self.site, key) {
            KeyKind::Word => native::find_word as *const (),
            KeyKind::String => native::find_string as *const (),
            KeyKind::Bytes(_) | KeyKind::Other(..) => return Err(NotInline),
        };
        let mut arguments = vec![self.read_word(map), self.word(EntryLayout::new(self.site, map).size_bytes().into())];
        arguments.extend(self.read(key));
        Ok(self.call_host(find, &arguments, &[types::I64])[0])
    }

    fn field_or_zeros(&mut self, object: Value, offset: u32) -> Memory {
        let (field, zeros) = (self.plus(object, offset.into()), self.word(Address::of(&ZEROS).to_word()));
        Memory { base: self.ins().select(object, field, zeros), offset: 0 }
    }
}
