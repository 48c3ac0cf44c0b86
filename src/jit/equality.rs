//! `eq` and `ne` on what is not a number.

use super::copying::pieces;
use super::native;
use super::translate::{Inline, NotInline, Translator};
use crate::bytecode::{Condition, Operand, Type};
use crate::runtime::{Leaf, Part, Piece};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Value, types};

/// Larger arrays and structs go to the routine.
const MAX_INLINE_WORDS: u32 = 8;

impl Translator<'_> {
    pub fn equality(&mut self, op: Condition, lhs: Operand, rhs: Operand) -> Inline<Value> {
        let when_equal = match op {
            Condition::Eq => IntCC::Equal,
            Condition::Ne => IntCC::NotEqual,
            _ => return Err(NotInline),
        };
        let difference = match self.site.ty(lhs) {
            _ if let Some(tested) = self.site.tested_for_nil(lhs, rhs) => self.identity(tested),
            Type::Pointer(_) => {
                let (a, b) = (self.read_word(lhs), self.read_word(rhs));
                return Ok(self.ins().icmp(when_equal, a, b));
            }
            Type::Any => self.class_difference(lhs, rhs),
            Type::String => self.string_difference(lhs, rhs),
            _ => self.bytes_difference(lhs, rhs)?,
        };
        Ok(self.test(when_equal, difference, 0))
    }

    /// The word that is zero exactly if a reference is nil.
    pub fn identity(&mut self, reference: Operand) -> Value {
        self.read(reference)[self.site.identity_word(reference) as usize]
    }

    /// Two values of one class go to the routine.
    fn class_difference(&mut self, lhs: Operand, rhs: Operand) -> Value {
        let (a, b) = (self.identity(lhs), self.identity(rhs));
        let difference = self.ins().bxor(a, b);
        let have_one_class = self.test(IntCC::Equal, difference, 0);
        self.fall_back_if(have_one_class);
        difference
    }

    fn string_difference(&mut self, lhs: Operand, rhs: Operand) -> Value {
        let (a, b) = (self.read(lhs), self.read(rhs));
        let (same_length, done) = (self.builder.create_block(), self.builder.create_block());
        let lengths = self.ins().bxor(a[1], b[1]);
        self.ins().brif(lengths, done, &[BlockArg::Value(lengths)], same_length, &[]);
        self.continue_in(same_length);
        let bytes = self.call_host(native::difference as *const (), &[a[0], b[0], a[1]], &[types::I64])[0];
        self.ins().jump(done, &[BlockArg::Value(bytes)]);
        let difference = self.builder.append_block_param(done, types::I64);
        self.continue_in(done);
        difference
    }

    /// For a small array or struct whose bytes say all.
    fn bytes_difference(&mut self, lhs: Operand, rhs: Operand) -> Inline<Value> {
        let run = |part: &Part| {
            if let Piece::Leaf(Leaf::Bytes(bytes)) = part.piece { Some((part.offset, bytes)) } else { None }
        };
        let runs: Option<Vec<_>> = self.site.image.comparison(self.site.type_id(lhs)).iter().map(run).collect();
        let runs = runs.filter(|_| self.site.words(lhs) <= MAX_INLINE_WORDS).ok_or(NotInline)?;
        let (operands, mut difference) = ([self.memory_of(lhs), self.memory_of(rhs)], self.word(0));
        for (start, bytes) in runs {
            for (offset, ty) in pieces(bytes) {
                let [a, b] = operands.map(|operand| self.load_at(operand.plus(start + offset), ty));
                let bits = self.ins().bxor(a, b);
                let bits = if ty == types::I64 { bits } else { self.extend(bits, false, types::I64) };
                difference = self.ins().bor(difference, bits);
            }
        }
        Ok(difference)
    }
}
