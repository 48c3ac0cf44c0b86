//! Operands, operators, and the operations that put a word in a slot.
//!
//! An operation is specialised for where each operand is: in a slot, in the code, or still in the machine register in
//! which the operation before left it. Every result goes to its slot as well, so the frame is always whole.

use super::lower::Lowering;
use super::threading::{Ip, Next, Operation, Step};
use crate::bytecode::{Operand, Reg};
use crate::runtime::{Frame, Location, Slot};
use std::hint::select_unpredictable;

/// A word that an operation can get, with no effect and no fault.
pub trait Value: Copy + 'static {
    fn word(&self, step: &Step) -> u64;

    #[inline(always)]
    fn double(&self, step: &Step) -> f64 {
        f64::from_bits(self.word(step))
    }
}

impl Value for Slot {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        step.frame.get(*self)
    }
}

impl Value for u64 {
    #[inline(always)]
    fn word(&self, _: &Step) -> u64 {
        *self
    }
}

/// A slot or a constant, where it is not worth having a handler for each.
impl Value for Location {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        step.frame.read::<1>(*self)[0]
    }
}

/// The second operand of an operator that has only one.
impl Value for () {
    #[inline(always)]
    fn word(&self, _: &Step) -> u64 {
        0
    }
}

#[derive(Clone, Copy)]
pub struct Latest;

impl Value for Latest {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        step.word
    }

    #[inline(always)]
    fn double(&self, step: &Step) -> f64 {
        step.double
    }
}

/// Expands `$body` twice: with `$slot` as it is, and rebound to [`Latest`] for when that is what the slot holds.
macro_rules! with_latest {
    ($lowering:ident, $slot:ident, $body:expr) => {
        if $lowering.held.is($slot) {
            let $slot = $crate::interp::value::Latest;
            $body
        } else {
            $body
        }
    };
}
pub(super) use with_latest;

pub trait Operator: Copy + 'static {
    const COMMUTES: bool = false;

    fn apply(&self, lhs: u64, rhs: u64) -> u64;
}

impl<F: Fn(u64, u64) -> u64 + Copy + 'static> Operator for F {
    #[inline(always)]
    fn apply(&self, lhs: u64, rhs: u64) -> u64 {
        self(lhs, rhs)
    }
}

/// Declares operators that have names, as those in [`fusion`](super::fusion) must.
macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident, commutes: $commutes:literal, |$lhs:ident, $rhs:ident| $result:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name;

        impl $crate::interp::value::Operator for $name {
            const COMMUTES: bool = $commutes;

            #[inline(always)]
            fn apply(&self, $lhs: u64, $rhs: u64) -> u64 {
                $result
            }
        }
    )*};
}
pub(super) use operators;

#[derive(Clone, Copy)]
pub struct Binary<O, L, R>(pub O, pub L, pub R);

impl<O: Operator, L: Value, R: Value> Value for Binary<O, L, R> {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        self.0.apply(self.1.word(step), self.2.word(step))
    }
}

#[derive(Clone, Copy)]
pub struct Select<Condition>(Condition, [Location; 2]);

impl<Condition: Value> Value for Select<Condition> {
    #[inline(always)]
    fn word(&self, step: &Step) -> u64 {
        select_unpredictable(self.0.word(step) != 0, self.1[0].word(step), self.1[1].word(step))
    }
}

/// Makes a value the latest result.
#[derive(Clone, Copy)]
pub struct Compute<V>(Slot, V);

impl<V: Value> Operation for Compute<V> {
    #[inline(always)]
    fn run<N: Next>(&self, mut step: Step) -> Ip {
        step.word = self.1.word(&step);
        step.frame.set(self.0, step.word);
        N::proceed(step)
    }
}

/// Copies `WORDS` words and leaves the latest result alone. They go one by one, since a wider load would have to wait
/// for the stores that it spans to reach the cache.
#[derive(Clone, Copy)]
pub struct CopyWords<const WORDS: u32>(Slot, Slot);

impl<const WORDS: u32> Operation for CopyWords<WORDS> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let Self(to, from) = *self;
        for index in 0..WORDS {
            step.frame.set(to.word(index), step.frame.get(from.word(index)));
        }
        N::proceed(step)
    }
}

#[derive(Clone, Copy)]
struct OnFrame<F>(F);

impl<F: Fn(Frame) + Copy + 'static> Operation for OnFrame<F> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        self.0(step.frame);
        N::proceed(Step { word: 0, double: 0.0, ..step })
    }
}

/// A one-word operand, while its operation is being chosen.
#[derive(Clone, Copy)]
pub enum Input {
    Slot(Slot),
    Constant(u64),
}

impl Lowering<'_> {
    pub fn input(&self, operand: Operand) -> Input {
        match operand {
            Operand::Register(reg) => Input::Slot(self.site.slot(reg)),
            Operand::Constant(id) => Input::Constant(self.site.image.constant(id)[0]),
        }
    }

    /// The slot that holds an operand's first word. A constant is first put in a temporary, of which there is one.
    pub fn slot(&mut self, operand: Operand) -> Slot {
        self.slot_of(self.input(operand))
    }

    pub fn slot_of(&mut self, input: Input) -> Slot {
        match input {
            Input::Slot(slot) => slot,
            Input::Constant(word) => {
                self.compute(Slot::TEMPORARIES[0], word);
                Slot::TEMPORARIES[0]
            }
        }
    }

    /// The slot of the word that is zero exactly if a reference is nil.
    pub fn identity(&mut self, reference: Operand) -> Slot {
        match reference {
            Operand::Register(reg) => self.site.slot(reg).word(self.site.identity_word(reference)),
            Operand::Constant(_) => self.slot(reference),
        }
    }

    pub fn is_latest(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|reg| self.held.is(self.site.slot(reg)))
    }

    /// Only a first operand is taken from the latest result, and only a second from the code.
    pub fn is_better_swapped(&self, lhs: Operand, rhs: Operand) -> bool {
        lhs.register().is_none() || self.is_latest(rhs)
    }

    pub fn latest_first(&self, commutes: bool, lhs: Operand, rhs: Operand) -> (Operand, Operand) {
        if commutes && self.is_better_swapped(lhs, rhs) { (rhs, lhs) } else { (lhs, rhs) }
    }

    /// An operation that does as it likes with the frame, and leaves no latest result.
    pub fn step(&mut self, run: impl Fn(Frame) + Copy + 'static) {
        self.code.push(OnFrame(run));
        self.held.forget();
    }

    pub fn compute(&mut self, dst: Slot, value: impl Value) {
        self.code.push(Compute(dst, value));
        self.held = Some(dst).into();
    }

    /// With a handler for each place in which the operands may be.
    pub fn binary<O: Operator>(&mut self, op: O, dst: Slot, lhs: Input, rhs: Input) {
        let is_latest = |input| matches!(input, Input::Slot(slot) if self.held.is(slot));
        let swaps =
            O::COMMUTES && matches!(rhs, Input::Slot(_)) && (matches!(lhs, Input::Constant(_)) || is_latest(rhs));
        let (lhs, rhs) = if swaps { (rhs, lhs) } else { (lhs, rhs) };
        let lhs = self.slot_of(lhs);
        match rhs {
            Input::Constant(rhs) => with_latest!(self, lhs, self.compute(dst, Binary(op, lhs, rhs))),
            Input::Slot(rhs) => {
                if const { !O::COMMUTES } && self.held.is(rhs) {
                    return self.compute(dst, Binary(op, lhs, Latest));
                }
                with_latest!(self, lhs, self.compute(dst, Binary(op, lhs, rhs)))
            }
        }
    }

    /// With fewer handlers, for an operator that is rare or slow.
    pub fn combine(&mut self, dst: Reg, lhs: Operand, rhs: Operand, op: impl Fn(u64, u64) -> u64 + Copy + 'static) {
        let (dst, lhs, rhs) = (self.site.slot(dst), self.slot(lhs), self.site.location(rhs));
        with_latest!(self, lhs, self.compute(dst, Binary(op, lhs, rhs)));
    }

    pub fn apply(&mut self, op: impl Operator, dst: Slot, src: Input) {
        let src = self.slot_of(src);
        with_latest!(self, src, self.compute(dst, Binary(op, src, ())));
    }

    pub fn map(&mut self, dst: Reg, src: Operand, op: impl Fn(u64) -> u64 + Copy + 'static) {
        self.apply(move |word, _| op(word), self.site.slot(dst), self.input(src));
    }

    pub fn assign(&mut self, dst: Reg, src: Operand) {
        match self.site.words(dst) {
            1 => self.assign_word(self.site.slot(dst), self.input(src)),
            _ => self.copy(self.site.slot(dst), src),
        }
    }

    pub fn assign_word(&mut self, dst: Slot, src: Input) {
        match src {
            Input::Constant(word) => self.compute(dst, word),
            Input::Slot(src) if src == dst => {}
            Input::Slot(src) if self.held.is(src) => self.compute(dst, Latest),
            Input::Slot(src) => self.copy_words(dst, src, 1),
        }
    }

    pub fn copy(&mut self, to: Slot, from: Operand) {
        match (from, self.site.words(from)) {
            (Operand::Register(reg), words) => self.copy_words(to, self.site.slot(reg), words),
            (Operand::Constant(id), words @ ..=3) => {
                let constant = self.site.image.constant(id);
                (0..words).for_each(|index| self.compute(to.word(index), constant[index as usize]));
            }
            (_, words) => {
                let from = self.site.location(from);
                self.step(move |frame| frame.copy(to, from, words));
            }
        }
    }

    pub fn copy_words(&mut self, to: Slot, from: Slot, words: u32) {
        match words {
            0 => {}
            1 => self.code.push(CopyWords::<1>(to, from)),
            2 => self.code.push(CopyWords::<2>(to, from)),
            3 => self.code.push(CopyWords::<3>(to, from)),
            4 => self.code.push(CopyWords::<4>(to, from)),
            _ => self.step(move |frame| frame.copy(to, from.into(), words)),
        }
        self.held.overwrite(to, words);
    }

    pub fn select(&mut self, dst: Reg, condition: Operand, yes: Operand, no: Operand) {
        let (words, dst, condition) = (self.site.words(dst), self.site.slot(dst), self.slot(condition));
        let (yes, no) = (self.site.location(yes), self.site.location(no));
        if words == 1 {
            with_latest!(self, condition, self.compute(dst, Select(condition, [yes, no])));
        } else {
            self.step(move |frame| frame.copy(dst, if frame.get(condition) != 0 { yes } else { no }, words));
        }
    }
}
