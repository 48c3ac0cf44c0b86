//! What happens between runs of handlers: entering from outside, catching a panic, and the two points at which the
//! interpreter hands over to compiled code.

use super::call::{leave, link};
use super::counter::Counter;
use super::lower::raise;
use super::threading::{Code, CodeBuilder, Ip, Next, Operation, Pinned, Step};
use super::{Callee, Interpreter};
use crate::bytecode::Label;
use crate::runtime::{FaultKind, Frame, NativeEntry, Plan, Position, Slot, Status, Task};

pub struct Loop {
    pub header: Position,
    pub back_edges: Counter,
}

/// Where to go on if the call that a `try` has made panics.
pub struct Try {
    frame: Frame,
    panicked: Slot,
    next: Ip,
}

impl Callee {
    fn carried_word(&self, frame: Frame) -> u64 {
        self.carried.map_or(0, |slot| frame.get(slot))
    }
}

impl Interpreter {
    /// Apart from its handler, which must not lend a local.
    #[inline(never)]
    pub(super) fn enter_try(&self, frame: Frame, panicked: Slot, next: Ip) {
        self.tries.borrow_mut().push(Try { frame, panicked, next });
    }

    #[inline(never)]
    pub(super) fn leave_try(&self) {
        self.tries.borrow_mut().pop();
    }
}

#[derive(Clone, Copy)]
struct Exit;

impl Operation for Exit {
    fn run<N: Next>(&self, _: Step) -> Ip {
        Ip::RETURNED
    }
}

pub fn exit_code() -> Code {
    let mut code = CodeBuilder::<()>::new();
    let start = code.offset();
    code.push(Exit);
    code.finish(|()| start, |_| Vec::new())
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
        callee.entry.get().resume(frame, task, callee.carried_word(frame))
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
        ip = next.resume(frame, task, 0);
    }
    Status::Returned
}

/// Takes its arguments in a handler's order, which saves the handler from moving them.
#[cold]
#[inline(never)]
pub fn calls_ran_out(callee: Pinned<Callee>, frame: Frame, task: &mut Task, interpreter: Pinned<Interpreter>) -> Ip {
    plan_call(&interpreter, &callee, task, frame)
}

fn plan_call(interpreter: &Interpreter, callee: &Callee, task: &mut Task, frame: Frame) -> Ip {
    let plan = task.tiers.clone().plan_call(task, frame, callee.id, callee.calls.total());
    let entry = Position { function: callee.id, label: Label(0) };
    follow(plan, &callee.calls, entry, task, frame, || (interpreter.load(callee), callee.carried_word(frame)))
}

#[cold]
#[inline(never)]
pub fn loop_ran_out(header: Ip, frame: Frame, task: &mut Task, word: u64, this_loop: Pinned<Loop>) -> Ip {
    let plan = task.tiers.clone().plan_loop(task, frame, this_loop.header, this_loop.back_edges.total());
    follow(plan, &this_loop.back_edges, this_loop.header, task, frame, || (header, word))
}

/// `code` gives where to interpret from, and the latest result there.
fn follow(
    plan: Plan,
    counter: &Counter,
    position: Position,
    task: &mut Task,
    frame: Frame,
    code: impl FnOnce() -> (Ip, u64),
) -> Ip {
    let (ip, word) = match plan {
        Plan::Interpret(counts) => {
            counter.refill(counts);
            code()
        }
        Plan::Enter(entry) => {
            counter.refill(1);
            return finish_natively(entry, task, frame);
        }
    };
    if task.is_interrupted() {
        raise(position, frame, task, FaultKind::Interrupted)
    } else {
        ip.resume(frame, task, word)
    }
}

fn finish_natively(entry: NativeEntry, task: &mut Task, frame: Frame) -> Ip {
    match entry(task, frame) {
        Status::Returned => {
            let result = frame.get(Slot::FIRST_RESULT);
            let (ip, caller) = leave(frame, result);
            ip.resume(caller, task, result)
        }
        Status::Faulted => Ip::FAULTED,
    }
}
