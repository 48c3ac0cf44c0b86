//! Integers of a few limbs as IR values. Each carries the width that its value is known to fit, so that an operation
//! takes only the limbs it needs and a fit that cannot fail emits nothing.

use super::translate::Translator;
use crate::bytecode::Condition;
use crate::num::IntType;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, InstBuilder, Value, types};

/// A range of values: those of an integer type, without its modes.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub width: u32,
    pub signed: bool,
}

impl Shape {
    pub const I64: Self = Self { width: 64, signed: true };

    pub fn unsigned(width: u32) -> Self {
        Self { width, signed: false }
    }

    pub fn limb_count(self) -> usize {
        self.width.div_ceil(64) as usize
    }

    pub fn fits(self, other: Self) -> bool {
        self.union(other) == other
    }

    /// The narrowest shape that holds both.
    pub fn union(self, other: Self) -> Self {
        let signed = self.signed || other.signed;
        let needed = |shape: Self| shape.width + u32::from(signed && !shape.signed);
        Self { width: needed(self).max(needed(other)), signed }
    }

    pub fn widened(self, bits: u32) -> Self {
        Self { width: self.width + bits, ..self }
    }
}

impl From<IntType> for Shape {
    fn from(ty: IntType) -> Self {
        Self { width: ty.width(), signed: ty.is_signed() }
    }
}

/// The top limb is extended by the signedness, as in the frame. A result that will only be wrapped may have fewer
/// limbs than its shape.
#[derive(Clone)]
pub struct Int {
    pub limbs: Vec<Value>,
    pub shape: Shape,
}

impl Int {
    pub fn word(value: Value, shape: Shape) -> Self {
        Self { limbs: vec![value], shape }
    }
}

impl Translator<'_> {
    pub fn plus(&mut self, value: Value, addend: u64) -> Value {
        let addend = self.word(addend);
        self.ins().iadd(value, addend)
    }

    pub fn masked(&mut self, value: Value, mask: u64) -> Value {
        let mask = self.word(mask);
        self.ins().band(value, mask)
    }

    pub fn test(&mut self, condition: IntCC, value: Value, against: u64) -> Value {
        let against = self.word(against);
        self.ins().icmp(condition, value, against)
    }

    pub fn shifted_left(&mut self, value: Value, count: u32) -> Value {
        let count = self.word(count.into());
        self.ins().ishl(value, count)
    }

    pub fn shifted_right(&mut self, value: Value, count: u32, signed: bool) -> Value {
        let count = self.word(count.into());
        if signed { self.ins().sshr(value, count) } else { self.ins().ushr(value, count) }
    }

    pub fn extend(&mut self, value: Value, signed: bool, to: ir::Type) -> Value {
        if signed { self.ins().sextend(to, value) } else { self.ins().uextend(to, value) }
    }

    pub fn select_each(&mut self, condition: Value, yes: &[Value], no: &[Value]) -> Vec<Value> {
        yes.iter().zip(no).map(|(&yes, &no)| self.ins().select(condition, yes, no)).collect()
    }

    /// One or two limbs as one value.
    pub fn pack(&mut self, limbs: &[Value]) -> Value {
        match *limbs {
            [low, high] => self.ins().iconcat(low, high),
            _ => limbs[0],
        }
    }

    pub fn unpack(&mut self, value: Value) -> Vec<Value> {
        if self.builder.func.dfg.value_type(value) == types::I128 {
            <[_; 2]>::from(self.ins().isplit(value)).into()
        } else {
            vec![value]
        }
    }

    /// What the limbs above the top one would be.
    fn fill(&mut self, int: &Int) -> Value {
        if int.shape.signed { self.shifted_right(int.limbs[int.limbs.len() - 1], 63, true) } else { self.word(0) }
    }

    /// The low `count` limbs of the value.
    pub fn resize(&mut self, int: &Int, count: usize) -> Vec<Value> {
        (0..count).map(|index| int.limbs.get(index).copied().unwrap_or_else(|| self.fill(int))).collect()
    }

    pub fn is_negative(&mut self, int: &Int) -> Value {
        if int.shape.signed {
            self.test(IntCC::SignedLessThan, int.limbs[int.limbs.len() - 1], 0)
        } else {
            self.ins().iconst(types::I8, 0)
        }
    }

    /// The value modulo 2^width.
    pub fn wrap(&mut self, int: &Int, shape: Shape) -> Int {
        let limbs = self.resize(int, shape.limb_count());
        if int.shape.fits(shape) { Int { limbs, shape } } else { self.wrap_limbs(limbs, shape) }
    }

    /// Makes a value of as many limbs as the shape has, whatever lies above its width.
    pub fn wrap_limbs(&mut self, mut limbs: Vec<Value>, shape: Shape) -> Int {
        let top = limbs.last_mut().expect("an integer has a limb");
        *top = match (shape.width % 64, shape.signed) {
            (0, _) => *top,
            (bits @ (8 | 16 | 32), signed) => {
                let narrow = self.ins().ireduce(ir::Type::int(bits as u16).expect("machines have these widths"), *top);
                self.extend(narrow, signed, types::I64)
            }
            (bits, false) => self.masked(*top, (1 << bits) - 1),
            (bits, true) => {
                let raised = self.shifted_left(*top, 64 - bits);
                self.shifted_right(raised, 64 - bits, true)
            }
        };
        Int { limbs, shape }
    }

    /// The bits of the value, read as unsigned.
    pub fn as_unsigned(&mut self, int: &Int) -> Int {
        self.wrap(int, Shape::unsigned(int.shape.width))
    }

    /// The low `count` limbs of the value times 2^`shift`, rounded down.
    pub fn scale(&mut self, int: &Int, shift: i64, count: usize) -> Vec<Value> {
        (0..count as i64).map(|index| self.bits_at(int, index * 64 - shift)).collect()
    }

    fn bits_at(&mut self, int: &Int, low_bit: i64) -> Value {
        let (index, offset, top) = (low_bit.div_euclid(64), low_bit.rem_euclid(64) as u32, int.limbs.len() as i64 - 1);
        match index {
            _ if index > top => self.fill(int),
            _ if index == top => self.shifted_right(int.limbs[index as usize], offset, int.shape.signed),
            0.. if offset == 0 => int.limbs[index as usize],
            0.. => {
                let low = self.shifted_right(int.limbs[index as usize], offset, false);
                let high = self.shifted_left(int.limbs[index as usize + 1], 64 - offset);
                self.ins().bor(low, high)
            }
            -1 if offset > 0 => self.shifted_left(int.limbs[0], 64 - offset),
            _ => self.word(0),
        }
    }

    /// The low `count` limbs of the sum or the difference. Pairs of limbs are what Cranelift turns into carry chains.
    pub fn add(&mut self, a: &Int, b: &Int, subtract: bool, count: usize) -> Vec<Value> {
        let (a, b) = (self.resize(a, count), self.resize(b, count));
        let (mut sum, mut carry) = (Vec::new(), None);
        for (a, b) in a.chunks(2).zip(b.chunks(2)) {
            let is_last = sum.len() + a.len() == count;
            let (mut total, b) = (self.pack(a), self.pack(b));
            let ty = self.builder.func.dfg.value_type(b);
            let carry_in = carry.take().map(|carry| self.ins().uextend(ty, carry));
            for term in [b].into_iter().chain(carry_in) {
                if is_last {
                    total = if subtract { self.ins().isub(total, term) } else { self.ins().iadd(total, term) };
                    continue;
                }
                let overflowed;
                (total, overflowed) = if subtract {
                    self.ins().usub_overflow(total, term)
                } else {
                    self.ins().uadd_overflow(total, term)
                };
                carry = Some(carry.map_or(overflowed, |earlier| self.ins().bor(earlier, overflowed)));
            }
            sum.extend(self.unpack(total));
        }
        sum
    }

    /// The low `count` limbs of the product.
    pub fn multiply(&mut self, a: &Int, b: &Int, count: usize) -> Vec<Value> {
        if count <= 2 {
            let [a, b] = [a, b].map(|int| match (&int.limbs[..], count) {
                (&[only], 2) => self.extend(only, int.shape.signed, types::I128),
                (limbs, _) => self.pack(&limbs[..count]),
            });
            let product = self.ins().imul(a, b);
            return self.unpack(product);
        }
        // The zero limbs above an unsigned factor add nothing.
        let [a, b] =
            [a, b].map(|int| self.resize(int, if int.shape.signed { count } else { count.min(int.limbs.len()) }));
        let mut product: Vec<Option<Value>> = vec![None; count];
        for (row, &a) in a.iter().enumerate() {
            let mut carry = None;
            for (column, &b) in (row..count).zip(&b) {
                // The top column has no use for a high half.
                let widen = |this: &mut Self, limb| {
                    if column + 1 < count { this.ins().uextend(types::I128, limb) } else { limb }
                };
                let (a, b) = (widen(self, a), widen(self, b));
                let mut total = self.ins().imul(a, b);
                for term in product[column].into_iter().chain(carry) {
                    let term = widen(self, term);
                    total = self.ins().iadd(total, term);
                }
                let halves = self.unpack(total);
                (product[column], carry) = (Some(halves[0]), halves.get(1).copied());
            }
            if let Some(next) = product.get_mut(row + b.len()) {
                *next = carry;
            }
        }
        product.into_iter().map(|limb| limb.unwrap_or_else(|| self.word(0))).collect()
    }

    /// The low `count` limbs of the value, negated if `condition` holds.
    pub fn negate_if(&mut self, condition: Value, int: &Int, count: usize) -> Vec<Value> {
        let zero = Int::word(self.word(0), Shape::unsigned(1));
        let (negated, same) = (self.add(&zero, int, true, count), self.resize(int, count));
        self.select_each(condition, &negated, &same)
    }

    pub fn magnitude(&mut self, int: &Int) -> Int {
        if !int.shape.signed {
            return int.clone();
        }
        let is_negative = self.is_negative(int);
        Int { limbs: self.negate_if(is_negative, int, int.limbs.len()), shape: Shape::unsigned(int.shape.width) }
    }

    /// Compares by value.
    pub fn compare(&mut self, condition: Condition, a: &Int, b: &Int) -> Value {
        let common = a.shape.union(b.shape);
        let (a, b) = (self.resize(a, common.limb_count()), self.resize(b, common.limb_count()));
        let signed_code = match condition {
            Condition::Eq => IntCC::Equal,
            Condition::Ne => IntCC::NotEqual,
            Condition::Lt => IntCC::SignedLessThan,
            Condition::Le => IntCC::SignedLessThanOrEqual,
            Condition::Gt => IntCC::SignedGreaterThan,
            Condition::Ge => IntCC::SignedGreaterThanOrEqual,
        };
        if matches!(condition, Condition::Eq | Condition::Ne) && a.len() > 1 {
            let differences: Vec<_> =
                a.iter().zip(&b).filter(|(x, y)| x != y).map(|(&x, &y)| self.ins().bxor(x, y)).collect();
            let any = differences.into_iter().fold(self.word(0), |any, difference| self.ins().bor(any, difference));
            return self.test(signed_code, any, 0);
        }
        // From the lowest limb up: each decides, unless it is a tie.
        let mut holds = None;
        for (index, (&x, &y)) in a.iter().zip(&b).enumerate() {
            let is_signed = common.signed && index + 1 == a.len();
            let here = self.ins().icmp(if is_signed { signed_code } else { signed_code.unsigned() }, x, y);
            holds = Some(holds.map_or(here, |below| {
                let is_tie = self.ins().icmp(IntCC::Equal, x, y);
                self.ins().select(is_tie, below, here)
            }));
        }
        holds.expect("an integer has a limb")
    }
}
