//! Jumps and branches. One that goes backward counts.

use super::compare::Outcome;
use super::driver::{Loop, loop_ran_out};
use super::labels::Target;
use super::lower::{Lowering, NoShortcut};
use super::threading::{Branching, Ip, Next, Operation, Pinned, Step};
use super::value::{Value, with_latest};
use crate::bytecode::{Condition, Instruction, Label, Operand, Truth};
use crate::runtime::Site;
use std::hint::cold_path;

/// Fewer tests than this are as quick as a table.
const LEAST_CASES: usize = 4;
const MOST_ENTRIES_PER_CASE: u64 = 16;

#[derive(Clone, Copy)]
pub struct Always;

impl Value for Always {
    #[inline(always)]
    fn word(&self, _: &Step) -> u64 {
        1
    }
}

#[derive(Clone, Copy)]
pub struct Forward<Test>(Test);

impl<Test: Value> Operation for Branching<Forward<Test>> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        if self.rest.0.word(&step) != 0 {
            // Marking either way cold keeps this a real branch. A conditional move would stall every later dispatch.
            cold_path();
            return step.jump(self.target);
        }
        N::proceed(step)
    }
}

#[derive(Clone, Copy)]
pub struct Backward<Test>(Test, Pinned<Loop>);

impl<Test: Value> Operation for Branching<Backward<Test>> {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let Backward(ref test, this_loop) = self.rest;
        if test.word(&step) == 0 {
            cold_path();
            N::proceed(step)
        } else if this_loop.back_edges.count() {
            loop_ran_out(self.target, step.frame, step.task, step.word, this_loop)
        } else {
            step.jump_back(self.target)
        }
    }
}

/// The constant and the target, if the instruction goes forward when `tested` is equal to that word.
fn case(site: Site, label: Label, tested: Operand) -> Option<(u64, Label)> {
    let code = &site.function().code;
    match *code.contains(label).then(|| &code[label])? {
        Instruction::Branch { op: Condition::Eq, lhs, rhs, target }
            if lhs == tested && target > label && site.type_id(lhs) == site.type_id(rhs) =>
        {
            Some((site.constant_word(rhs)?, target))
        }
        _ => None,
    }
}

impl Lowering<'_> {
    pub fn branch(&mut self, label: Label, test: impl Value) {
        let target = self.edge(label);
        if label > self.site.position.label {
            self.code.push_branch(target, Forward(test));
        } else {
            let this_loop = self.loop_at(label);
            self.code.push_branch(target, Backward(test, this_loop));
        }
    }

    pub fn jump(&mut self, label: Label) {
        self.branch(label, Always);
    }

    pub fn jump_uncounted(&mut self, target: Target) {
        self.code.push_branch(target, Forward(Always));
    }

    pub fn branch_on(&mut self, truth: Truth, condition: Operand, label: Label) {
        let condition = self.slot(condition);
        self.test_for_zero(condition, truth == Truth::False, label);
    }

    pub fn compare_and_branch(&mut self, op: Condition, lhs: Operand, rhs: Operand, label: Label) {
        self.switch(lhs);
        if let Err(NoShortcut) = self.compare(op, lhs, rhs, label) {
            self.routine();
            label.follow_routine(self);
        }
    }

    /// Puts a table before a run of tests of one integer against constants. They stay, since code may jump among them.
    fn switch(&mut self, tested: Operand) {
        let (site, here) = (self.site, self.site.position.label.0);
        if site.ty(tested).as_int().is_none() || here > 0 && case(site, Label(here - 1), tested).is_some() {
            return;
        }
        let cases: Vec<_> = (here..).map_while(|label| case(site, Label(label), tested)).collect();
        let words = cases.iter().map(|&(word, _)| word as i64);
        let (Some(least), Some(greatest)) = (words.clone().min(), words.max()) else { return };
        if cases.len() < LEAST_CASES || greatest.abs_diff(least) >= cases.len() as u64 * MOST_ENTRIES_PER_CASE {
            return;
        }
        let (tested, first) = (self.slot(tested), least as u64);
        let default = self.edge(Label(here + cases.len() as u32));
        let mut targets = vec![default; greatest.abs_diff(least) as usize + 1];
        for &(word, label) in cases.iter().rev() {
            targets[word.wrapping_sub(first) as usize] = self.edge(label);
        }
        with_latest!(
            self,
            tested,
            self.code.push_switch(targets, default, move |step| Value::word(&tested, step).wrapping_sub(first))
        );
    }
}
