//! Branches, calls, returns and `try`, and the two points at which the interpreter hands over to compiled code.

#![allow(unsafe_code)]

use super::counter::Counter;
use super::lower::{Lowering, Source, raise, with_source};
use super::threading::{Code, CodeBuilder, Ip, Pinned, Step};
use super::{Callee, Interpreter};
use crate::bytecode::{FunctionId, Label, Operand, Reg, Truth};
use crate::runtime::{Address, FaultKind, Frame, FrameLayout, NativeEntry, Plan, Position, Slot, Status, Task};
use std::hint::cold_path;

pub struct Loop {
    header: Position,
    pub back_edges: Counter,
}

/// Where to go on if the call that a `try` has made panics.
pub struct Try {
    frame: Frame,
    panicked: Slot,
    next: Ip,
}

/// What [`Slot::CALLER`] holds: how far down the caller's frame is, and its slot for a first result of one word.
fn link(caller_size_bytes: u32, result: Slot) -> u64 {
    u64::from(result.offset_bytes()) << 32 | u64::from(caller_size_bytes)
}

/// Delivers the first word of the results, and finds where the caller goes on.
#[inline(always)]
fn leave(frame: Frame, first_result: u64) -> (Ip, Frame) {
    let link = frame.get(Slot::CALLER);
    // SAFETY: the call wrote both words, and nothing else writes them.
    unsafe {
        let caller = Frame::at(Address(frame.start().0 - link as u32 as usize));
        caller.start().plus(link >> 32).write(first_result);
        (Ip::from_word(frame.get(Slot::RETURN_ADDRESS)), caller)
    }
}

impl Lowering<'_> {
    pub fn branch(&mut self, target: Label, is_taken: impl Fn(Frame) -> bool + Copy + 'static) {
        // Marking either way cold keeps this a real branch. A conditional move would stall every later dispatch.
        if target > self.site.position.label {
            return self.code.push_branch(target, move |step: Step<Ip>| {
                if is_taken(step.frame) {
                    cold_path();
                    return step.target.jump(step.frame, step.task);
                }
                step.proceed()
            });
        }
        let header = Position { label: target, ..self.site.position };
        let new_loop = || self.loops.pin(Loop { header, back_edges: Counter::new() });
        let this_loop = *self.loops_by_header.entry(target).or_insert_with(new_loop);
        self.code.push_branch(target, move |step: Step<Ip>| {
            if !is_taken(step.frame) {
                cold_path();
                step.proceed()
            } else if this_loop.back_edges.count() {
                loop_ran_out(step.target, step.frame, step.task, this_loop)
            } else {
                step.target.jump(step.frame, step.task)
            }
        });
    }

    pub fn branch_on(&mut self, truth: Truth, condition: Operand, target: Label) {
        let condition = self.slot(condition);
        match truth {
            Truth::True => self.branch(target, move |frame| frame.get(condition) != 0),
            Truth::False => self.branch(target, move |frame| frame.get(condition) == 0),
        }
    }

    fn pinned_interpreter(&self) -> Pinned<Interpreter> {
        // SAFETY: the interpreter owns this code, and never moves.
        unsafe { Pinned::new(self.interpreter) }
    }

    pub fn call(&mut self, results: &[Reg], callee: FunctionId, arguments: &[Operand]) {
        let (image, target) = (&self.site.image.functions[callee], self.interpreter.pinned_callee(callee));
        let extent_bytes = image.extent_bytes;
        self.call_with(&image.frame, results, 0, arguments, move |_, _, _| Some((target, extent_bytes)));
    }

    pub fn invoke(&mut self, results: &[Reg], function: Operand, arguments: &[Operand]) {
        let layout = FrameLayout::of_function_type(self.site.module(), self.site.type_id(function));
        let (function, environment_slot) = (self.site.location(function), layout.registers[Reg(0)]);
        self.call_with(&layout, results, 1, arguments, move |interpreter, caller, frame| {
            let [environment, word] = caller.read(function);
            let target = interpreter.pinned_callee(FunctionId::from_word(word)?);
            frame.set(environment_slot, environment);
            Some((target, target.extent_bytes))
        });
    }

    pub fn try_invoke(&mut self, panicked: Reg, function: Operand) {
        let (interpreter, panicked) = (self.pinned_interpreter(), self.site.slot(panicked));
        self.code.push_branch(Label(self.site.position.label.0 + 1), move |step: Step<Ip>| {
            interpreter.enter_try(step.frame, panicked, step.target);
            step.proceed()
        });
        self.invoke(&[], function, &[]);
        self.step(move |frame| {
            interpreter.tries.borrow_mut().pop();
            frame.set(panicked, 0);
        });
    }

    /// One argument and the first result travel with the call and the return, if they are single words. The
    /// others are copied by handlers of their own.
    ///
    /// `find` gives the callee and the stack that it needs, or `None` for nil, and passes the first `bound` parameters.
    fn call_with(
        &mut self,
        layout: &FrameLayout,
        results: &[Reg],
        bound: usize,
        arguments: &[Operand],
        find: impl Fn(&Interpreter, Frame, Frame) -> Option<(Pinned<Callee>, u32)> + Copy + 'static,
    ) {
        let site = self.site;
        let in_callee = |slot| site.frame().in_callee(slot);
        let mut carried = None;
        for (&argument, &parameter) in arguments.iter().zip(layout.registers.values().skip(bound)) {
            match argument {
                Operand::Register(reg) if carried.is_none() && site.words(reg) == 1 => {
                    carried = Some((site.slot(reg), parameter))
                }
                _ => self.copy(in_callee(parameter), argument),
            }
        }
        let [unused, _] = Slot::TEMPORARIES;
        let (argument, parameter) = carried.unwrap_or((Slot::POSITION, unused));
        let delivered = results.first().filter(|&&reg| site.words(reg) == 1);
        let (position, size_bytes, interpreter) = (site.position, site.frame().size_bytes, self.pinned_interpreter());
        let link = link(size_bytes, delivered.map_or(unused, |&reg| site.slot(reg)));
        self.code.push(move |Step { frame: caller, task, next, .. }: Step| {
            let frame = caller.above(size_bytes);
            let Some((target, extent_bytes)) = find(&interpreter, caller, frame) else {
                return raise(task, caller, position, FaultKind::NilPointer);
            };
            if !task.has_room(frame, extent_bytes) {
                return raise(task, caller, position, FaultKind::StackOverflow);
            }
            caller.set(Slot::POSITION, position.to_word());
            frame.set(parameter, caller.get(argument));
            frame.set(Slot::RETURN_ADDRESS, next.to_word());
            frame.set(Slot::CALLER, link);
            if target.calls.count() {
                calls_ran_out(target, frame, task, interpreter)
            } else {
                target.entry.get().jump(frame, task)
            }
        });
        for (&reg, &result) in results.iter().zip(&layout.results).skip(delivered.iter().len()) {
            self.copy_words(site.slot(reg), in_callee(result), site.words(reg));
        }
    }

    pub fn return_values(&mut self, values: &[Operand]) {
        let delivered = values.first().copied().filter(|&value| self.site.words(value) == 1);
        for (&value, &result) in values.iter().zip(&self.site.frame().results).skip(delivered.iter().len()) {
            self.copy(result, value);
        }
        match delivered {
            Some(value) => with_source!(self, value, self.return_word(value)),
            None => self.return_word(Slot::FIRST_RESULT),
        }
    }

    fn return_word(&mut self, word: impl Source) {
        self.code.push(move |step: Step| {
            let (ip, caller) = leave(step.frame, word.read(step.frame));
            ip.jump(caller, step.task)
        });
    }
}

impl Interpreter {
    #[inline(always)]
    fn pinned_callee(&self, id: FunctionId) -> Pinned<Callee> {
        // SAFETY: the interpreter owns all code and its table of callees, and moves neither itself nor them.
        unsafe { Pinned::new(&self.functions[id]) }
    }

    /// Apart from its handler, which must not lend a local.
    #[inline(never)]
    fn enter_try(&self, frame: Frame, panicked: Slot, next: Ip) {
        self.tries.borrow_mut().push(Try { frame, panicked, next });
    }
}

pub fn exit_code() -> Code {
    let mut code = CodeBuilder::<()>::new();
    let start = code.offset();
    code.push(|_: Step| Ip::RETURNED);
    code.finish(|()| start)
}

pub fn call_from_outside(interpreter: &Interpreter, callee: &Callee, task: &mut Task, frame: Frame) -> Status {
    // The first result is delivered to this frame itself, where the others are.
    let below = frame.get(Slot::CALLER) as u32;
    frame.set(Slot::RETURN_ADDRESS, interpreter.exit.entry().to_word());
    frame.set(Slot::CALLER, link(below, Slot::FIRST_RESULT.plus_bytes(below)));
    let outer_tries = interpreter.tries.borrow().len();
    let mut ip = if callee.calls.count() {
        plan_call(interpreter, callee, task, frame)
    } else {
        callee.entry.get().resume(frame, task)
    };
    while ip.run(task) == Status::Faulted {
        let mut tries = interpreter.tries.borrow_mut();
        let innermost = if tries.len() > outer_tries { tries.pop() } else { None };
        let Some(Try { frame, panicked, next }) = innermost.filter(|it| task.catch(it.frame) == Status::Returned)
        else {
            tries.truncate(outer_tries);
            return Status::Faulted;
        };
        frame.set(panicked, 1);
        ip = next.resume(frame, task);
    }
    Status::Returned
}

/// Takes its arguments in a handler's order, which saves the handler from moving them.
#[cold]
#[inline(never)]
fn calls_ran_out(callee: Pinned<Callee>, frame: Frame, task: &mut Task, interpreter: Pinned<Interpreter>) -> Ip {
    plan_call(&interpreter, &callee, task, frame)
}

fn plan_call(interpreter: &Interpreter, callee: &Callee, task: &mut Task, frame: Frame) -> Ip {
    let plan = task.tiers.clone().plan_call(task, frame, callee.id, callee.calls.total());
    let entry = Position { function: callee.id, label: Label(0) };
    follow(plan, &callee.calls, entry, task, frame, || interpreter.load(callee))
}

#[cold]
#[inline(never)]
fn loop_ran_out(header: Ip, frame: Frame, task: &mut Task, this_loop: Pinned<Loop>) -> Ip {
    let plan = task.tiers.clone().plan_loop(task, frame, this_loop.header, this_loop.back_edges.total());
    follow(plan, &this_loop.back_edges, this_loop.header, task, frame, || header)
}

fn follow(
    plan: Plan,
    counter: &Counter,
    position: Position,
    task: &mut Task,
    frame: Frame,
    code: impl FnOnce() -> Ip,
) -> Ip {
    let ip = match plan {
        Plan::Interpret(counts) => {
            let ip = code();
            counter.refill(counts);
            ip
        }
        Plan::Enter(entry) => {
            counter.refill(1);
            return finish_natively(entry, task, frame);
        }
    };
    if task.is_interrupted() { raise(task, frame, position, FaultKind::Interrupted) } else { ip.resume(frame, task) }
}

fn finish_natively(entry: NativeEntry, task: &mut Task, frame: Frame) -> Ip {
    match entry(task, frame) {
        Status::Returned => {
            let (ip, caller) = leave(frame, frame.get(Slot::FIRST_RESULT));
            ip.resume(caller, task)
        }
        Status::Faulted => Ip::FAULTED,
    }
}
