//! Calls, returns and `try`.
//!
//! One argument and the first result travel with the call and the return, as the latest result, if they are single
//! words. The others are copied by operations of their own.

#![allow(unsafe_code)]

use super::driver::calls_ran_out;
use super::lower::{Lowering, raise};
use super::threading::{Branching, Ip, Next, Operation, Pinned, Step};
use super::value::{Value, with_latest};
use super::{Callee, Interpreter};
use crate::bytecode::{FunctionId, Instruction, Label, Operand, Reg};
use crate::runtime::*;
use std::cell::Cell;

/// What [`Slot::CALLER`] holds: how far down the caller's frame is, and its slot for a first result of one word.
pub fn link(caller_size_bytes: u32, result: Slot) -> u64 {
    u64::from(result.offset_bytes()) << 32 | u64::from(caller_size_bytes)
}

/// Delivers the first word of the results, and finds where the caller goes on.
#[inline(always)]
pub fn leave(frame: Frame, first_result: u64) -> (Ip, Frame) {
    let (link, address) = (frame.get(Slot::CALLER), frame.get(Slot::RETURN_ADDRESS));
    // SAFETY: the call wrote both words, and nothing else writes them.
    unsafe {
        let caller = Frame::at(Address(frame.start().0 - link as u32 as usize));
        caller.start().plus(link >> 32).write(first_result);
        (Ip::from_word(address), caller)
    }
}

/// The most instructions that are copied into a caller.
const MAX_COPIED: usize = 24;

/// What a function returns, if it is short, runs straight to its end, calls nothing and gives at most a word.
fn results_if_simple(site: Site<'_>) -> Option<&[Operand]> {
    let code = site.function().code.values().as_slice();
    let (Instruction::Return { values }, body) = code.split_last().filter(|_| code.len() <= MAX_COPIED)? else {
        return None;
    };
    let goes_on = |instruction: &Instruction| {
        let calls =
            matches!(instruction, Instruction::Call { .. } | Instruction::Invoke { .. } | Instruction::Try { .. });
        !calls && instruction.target().is_none() && instruction.falls_through()
    };
    (body.iter().all(goes_on) && values.len() <= 1 && values.iter().all(|&it| site.words(it) == 1)).then_some(values)
}

/// The first parameter of one word.
pub fn carried_parameter(site: Site) -> Option<Slot> {
    (0..site.function().parameter_count).map(Reg).find(|&reg| site.words(reg) == 1).map(|reg| site.slot(reg))
}

/// What stands in for a parameter or a result that does not travel.
const UNUSED: Slot = Slot::TEMPORARIES[0];

/// What does not depend on the callee.
#[derive(Clone, Copy)]
struct CallSite {
    interpreter: Pinned<Interpreter>,
    /// As the frame has it.
    position: u64,
    link: u64,
    parameter: Slot,
}

impl CallSite {
    /// Makes the callee's frame the step's, and its argument the latest result. The stack check may refuse.
    #[inline(always)]
    fn push_frame(&self, step: &mut Step, callee: Pinned<Callee>, argument: u64) -> bool {
        let frame = step.frame.above(self.link as u32);
        if !step.task.has_room(frame, callee.extent_bytes) {
            return false;
        }
        step.frame.set(Slot::POSITION, self.position);
        frame.set(self.parameter, argument);
        (step.frame, step.word) = (frame, argument);
        true
    }

    #[inline(always)]
    fn link_back(&self, frame: Frame, next: Ip) {
        frame.set(Slot::RETURN_ADDRESS, next.to_word());
        frame.set(Slot::CALLER, self.link);
    }

    #[inline(always)]
    fn raise(&self, step: Step, kind: FaultKind) -> Ip {
        raise(Position::from_word(self.position), step.frame, step.task, kind)
    }
}

pub struct Call<Argument> {
    site: CallSite,
    callee: Pinned<Callee>,
    /// A copy of the callee's, once it has one. Everything after a call waits for this, so it must be one load away.
    entry: Cell<Ip>,
    argument: Argument,
}

impl<Argument: Value> Operation for Call<Argument> {
    #[inline(always)]
    fn run<N: Next>(&self, mut step: Step) -> Ip {
        let argument = self.argument.word(&step);
        if !self.site.push_frame(&mut step, self.callee, argument) {
            return self.site.raise(step, FaultKind::StackOverflow);
        }
        self.site.link_back(step.frame, step.next);
        if self.callee.calls.count() {
            return calls_ran_out(self.callee, step.frame, step.task, self.site.interpreter);
        }
        if self.entry.get() == Ip::FAULTED {
            return learn_entry(&self.entry, step.frame, step.task, step.word, self.callee);
        }
        step.jump(self.entry.get())
    }
}

#[cold]
#[inline(never)]
fn learn_entry(entry: &Cell<Ip>, frame: Frame, task: &mut Task, word: u64, callee: Pinned<Callee>) -> Ip {
    entry.set(callee.entry.get());
    entry.get().resume(frame, task, word)
}

#[derive(Clone, Copy)]
pub struct Invoke {
    site: CallSite,
    function: Location,
}

impl Operation for Invoke {
    #[inline(always)]
    fn run<N: Next>(&self, mut step: Step) -> Ip {
        let [environment, word] = step.frame.read(self.function);
        let Some(id) = FunctionId::from_word(word) else { return self.site.raise(step, FaultKind::NilPointer) };
        let callee = self.site.interpreter.pinned_callee(id);
        if !self.site.push_frame(&mut step, callee, environment) {
            return self.site.raise(step, FaultKind::StackOverflow);
        }
        self.site.link_back(step.frame, step.next);
        if callee.calls.count() {
            return calls_ran_out(callee, step.frame, step.task, self.site.interpreter);
        }
        step.jump(callee.entry.get())
    }
}

/// A call to a copy of the callee's code, which follows it. The target is where the callee's own code would return to.
#[derive(Clone, Copy)]
pub struct Enter<Argument> {
    site: CallSite,
    callee: Pinned<Callee>,
    argument: Argument,
}

impl<Argument: Value> Operation for Branching<Enter<Argument>> {
    #[inline(always)]
    fn run<N: Next>(&self, mut step: Step) -> Ip {
        let (site, callee, argument) = (&self.rest.site, self.rest.callee, self.rest.argument.word(&step));
        step.task.outer_frame = step.frame;
        if !site.push_frame(&mut step, callee, argument) {
            return site.raise(step, FaultKind::StackOverflow);
        }
        if callee.calls.count() {
            site.link_back(step.frame, self.target);
            return calls_ran_out(callee, step.frame, step.task, site.interpreter);
        }
        N::proceed(step)
    }
}

/// The return from such a copy. The caller's frame is not worked out from the callee's, as all that follows would wait.
#[derive(Clone, Copy)]
pub struct Leave<V>(Slot, V);

impl<V: Value> Operation for Leave<V> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let (word, frame) = (self.1.word(&step), step.task.outer_frame);
        frame.set(self.0, word);
        N::proceed(Step { frame, word, ..step })
    }
}

#[derive(Clone, Copy)]
pub struct Return<V>(V);

impl<V: Value> Operation for Return<V> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let word = self.0.word(&step);
        let (ip, frame) = leave(step.frame, word);
        Step { frame, word, ..step }.jump(ip)
    }
}

/// Its target is where to go on after a panic.
#[derive(Clone, Copy)]
struct EnterTry {
    interpreter: Pinned<Interpreter>,
    panicked: Slot,
}

impl Operation for Branching<EnterTry> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        self.rest.interpreter.enter_try(step.frame, self.rest.panicked, self.target);
        N::proceed(step)
    }
}

impl Lowering<'_> {
    fn pinned_interpreter(&self) -> Pinned<Interpreter> {
        // SAFETY: the interpreter owns this code, and never moves.
        unsafe { Pinned::new(self.interpreter) }
    }

    pub fn call(&mut self, results: &[Reg], callee: FunctionId, arguments: &[Operand]) {
        let (layout, callee) = (&self.site.image.functions[callee].frame, self.interpreter.pinned_callee(callee));
        let mut carried = None;
        for (&argument, &parameter) in arguments.iter().zip(layout.registers.values()) {
            if Some(parameter) == callee.carried && self.site.words(argument) == 1 {
                carried = Some(argument);
            } else {
                self.copy(self.site.frame().in_callee(parameter), argument);
            }
        }
        let site = self.call_site(results, callee.carried.unwrap_or(UNUSED));
        let argument = carried.map_or(Slot::POSITION, |argument| self.slot(argument));
        if let Some(values) = results_if_simple(Site::entry(self.site.image, callee.id)) {
            // The callee's own code comes back with its result as the latest.
            let (held, delivered) = (self.held, self.delivered(results));
            self.held = delivered.into();
            let after = self.edge(Label(self.site.position.label.0 + 1));
            self.held = held;
            with_latest!(self, argument, self.code.push_branch(after, Enter { site, callee, argument }));
            self.copy_body(&callee, values.first().copied(), delivered.unwrap_or(UNUSED));
        } else {
            with_latest!(
                self,
                argument,
                self.code.push(Call { site, callee, entry: Cell::new(Ip::FAULTED), argument })
            );
        }
        self.take_results(results, layout);
    }

    /// It runs in a frame of its own as ever, so nothing else can tell, but no jump leads into it or out.
    fn copy_body(&mut self, callee: &Callee, result: Option<Operand>, dst: Slot) {
        let caller = self.site;
        (self.site, self.held) = (Site::entry(caller.image, callee.id), callee.carried.into());
        self.zero_registers();
        for label in (0..self.site.function().code.len() as u32 - 1).map(Label) {
            self.site.position.label = label;
            self.instruction();
        }
        let word = result.map_or(Slot::FIRST_RESULT, |value| self.slot(value));
        with_latest!(self, word, self.code.push(Leave(dst, word)));
        self.site = caller;
    }

    pub fn invoke(&mut self, results: &[Reg], function: Operand, arguments: &[Operand]) {
        let layout = FrameLayout::of_function_type(self.site.module(), self.site.type_id(function));
        for (&argument, &parameter) in arguments.iter().zip(layout.registers.values().skip(1)) {
            self.copy(self.site.frame().in_callee(parameter), argument);
        }
        let site = self.call_site(results, layout.registers[Reg(0)]);
        self.code.push(Invoke { site, function: self.site.location(function) });
        self.take_results(results, &layout);
    }

    pub fn try_invoke(&mut self, panicked: Reg, function: Operand) {
        let (interpreter, panicked) = (self.pinned_interpreter(), self.site.slot(panicked));
        self.held.forget();
        let after = self.edge(Label(self.site.position.label.0 + 1));
        self.code.push_branch(after, EnterTry { interpreter, panicked });
        self.invoke(&[], function, &[]);
        self.step(move |frame| {
            interpreter.leave_try();
            frame.set(panicked, 0);
        });
    }

    fn delivered(&self, results: &[Reg]) -> Option<Slot> {
        results.first().filter(|&&reg| self.site.words(reg) == 1).map(|&reg| self.site.slot(reg))
    }

    fn call_site(&self, results: &[Reg], parameter: Slot) -> CallSite {
        let link = link(self.site.frame().size_bytes, self.delivered(results).unwrap_or(UNUSED));
        CallSite { interpreter: self.pinned_interpreter(), position: self.site.position.to_word(), link, parameter }
    }

    fn take_results(&mut self, results: &[Reg], layout: &FrameLayout) {
        let (site, delivered) = (self.site, self.delivered(results));
        self.held = delivered.into();
        for (&reg, &result) in results.iter().zip(&layout.results).skip(delivered.iter().len()) {
            self.copy_words(site.slot(reg), site.frame().in_callee(result), site.words(reg));
        }
    }

    pub fn return_values(&mut self, values: &[Operand]) {
        let delivered = values.first().copied().filter(|&value| self.site.words(value) == 1);
        for (&value, &result) in values.iter().zip(&self.site.frame().results).skip(delivered.iter().len()) {
            self.copy(result, value);
        }
        let word = delivered.map_or(Slot::FIRST_RESULT, |value| self.slot(value));
        with_latest!(self, word, self.code.push(Return(word)));
    }
}

impl Interpreter {
    #[inline(always)]
    fn pinned_callee(&self, id: FunctionId) -> Pinned<Callee> {
        // SAFETY: the interpreter owns all code and its table of callees, and moves neither itself nor them.
        unsafe { Pinned::new(&self.functions[id]) }
    }
}
