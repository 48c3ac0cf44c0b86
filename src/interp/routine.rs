//! Operations that run an instruction's routine: always, or when a shortcut gives up.

use super::lower::Lowering;
use super::threading::{Ip, Next, Operation, Pinned, Step};
use super::value::{Value, with_latest};
use crate::bytecode::Operand;
use crate::runtime::{Frame, Routine, Slot, Status, Task};

#[derive(Clone, Copy)]
struct Run(Pinned<Routine>);

impl Operation for Run {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        match self.0.run(step.task, step.frame) {
            Status::Returned => N::proceed(Step { word: 0, double: 0.0, ..step }),
            Status::Faulted => Ip::FAULTED,
        }
    }
}

/// Makes a word the latest result, if the shortcut finds one.
#[derive(Clone, Copy)]
struct Attempt<V, F> {
    dst: Slot,
    operand: V,
    shortcut: F,
    routine: Pinned<Routine>,
}

impl<V: Value, F: Fn(u64, Frame, &mut Task) -> Option<u64> + Copy + 'static> Operation for Attempt<V, F> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let Some(word) = (self.shortcut)(self.operand.word(&step), step.frame, step.task) else {
            return fall_back(step.next, step.frame, step.task, self.routine, self.dst);
        };
        step.frame.set(self.dst, word);
        N::proceed(Step { word, double: 0.0, ..step })
    }
}

#[cold]
#[inline(never)]
fn fall_back(next: Ip, frame: Frame, task: &mut Task, routine: Pinned<Routine>, dst: Slot) -> Ip {
    match routine.run(task, frame) {
        Status::Returned => next.resume(frame, task, frame.get(dst)),
        Status::Faulted => Ip::FAULTED,
    }
}

impl Lowering<'_> {
    fn pinned_routine(&mut self) -> Pinned<Routine> {
        self.routines.pin(Routine::new(self.site))
    }

    pub fn routine(&mut self) {
        let routine = self.pinned_routine();
        self.code.push(Run(routine));
        self.held.forget();
    }

    /// `shortcut` is given the operand's word, and gives the word for `dst`, which the routine must write too.
    pub fn attempt(
        &mut self,
        dst: Slot,
        operand: Operand,
        shortcut: impl Fn(u64, Frame) -> Option<u64> + Copy + 'static,
    ) {
        let operand = self.slot(operand);
        let shortcut = move |word, frame, _: &mut Task| shortcut(word, frame);
        with_latest!(self, operand, self.push_attempt(dst, operand, shortcut));
    }

    /// Likewise for a shortcut that reads its own operands. It may write the later words of the result itself.
    pub fn attempt_on_task(&mut self, dst: Slot, shortcut: impl Fn(Frame, &mut Task) -> Option<u64> + Copy + 'static) {
        self.push_attempt(dst, (), move |_, frame, task| shortcut(frame, task));
    }

    fn push_attempt(
        &mut self,
        dst: Slot,
        operand: impl Value,
        shortcut: impl Fn(u64, Frame, &mut Task) -> Option<u64> + Copy + 'static,
    ) {
        let routine = self.pinned_routine();
        self.code.push(Attempt { dst, operand, shortcut, routine });
        self.held = Some(dst).into();
    }
}
