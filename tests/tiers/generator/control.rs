//! Loops, branches, calls and the ways to stop.

use super::function::{Writer, emit};
use super::types::Shape;
use super::{BUDGET, Signature};
use crate::instruction::BRANCHES;
use crate::random::Random;

/// Overflows the stack.
pub const RUNAWAY: &str = "runaway(level i64) i64 {\nadd level level 1\ncall r1 = runaway(level)\nret r1\n}\n";

impl Writer<'_> {
    /// A loop, with its test at the bottom, at the top, or in both places.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self)) {
        let counter = self.temporary(&Shape::I64);
        let [top, middle, bottom, end] = ["top", "middle", "bottom", "end"].map(|prefix| self.name(prefix));
        emit!(self, "mov {counter} {}", self.rng.u32(2..=4));
        // A second way in makes the loop irreducible.
        let is_irreducible = self.rng.one_in(4);
        if is_irreducible {
            self.branch(&middle);
        }
        let tests_at_top = self.rng.bool();
        emit!(self, "{top}:");
        if tests_at_top {
            emit!(self, "ble {counter} 0 {end}");
        }
        self.nested(&[&bottom, &end], |this| {
            this.statements(u32::from(is_irreducible)..=u32::from(is_irreducible));
            emit!(this, "{middle}:");
            body(this);
        });
        emit!(self, "{bottom}:\nsub {counter} {counter} 1");
        match self.rng.u32(..4) {
            0 if is_irreducible => emit!(self, "bgt {counter} 1 {middle}\nbgt {counter} 0 {top}"),
            1 | 2 if tests_at_top => emit!(self, "jmp {top}"),
            _ => emit!(self, "bgt {counter} 0 {top}"),
        }
        emit!(self, "{end}:");
    }

    /// An `if` with an `else`.
    pub fn choose(&mut self) {
        let (otherwise, end) = (self.name("otherwise"), self.skip.clone());
        self.branch(&otherwise);
        self.nested(&[&end], |this| {
            this.statements(1..=3);
            emit!(this, "jmp {end}\n{otherwise}:");
            this.statements(0..=2);
        });
    }

    fn nested(&mut self, exits: &[&String], body: impl FnOnce(&mut Self)) {
        let outer_exits = self.exits.len();
        self.exits.extend(exits.iter().copied().cloned());
        self.nesting += 1;
        body(self);
        self.nesting -= 1;
        self.exits.truncate(outer_exits);
    }

    /// Goes to `target` on some condition.
    fn branch(&mut self, target: &str) {
        match self.any_shape() {
            shape if shape.is_scalar() && shape != Shape::BOOL => {
                let (a, b) = (self.register(&shape), self.operand(&shape));
                emit!(self, "{} {a} {b} {target}", self.rng.pick(&BRANCHES));
            }
            shape @ (Shape::Pointer(_) | Shape::Slice(_)) => {
                emit!(self, "{} {} nil {target}", self.rng.pick(&["beq", "bne"]), self.register(&shape));
            }
            _ => emit!(self, "{} {} {target}", self.rng.pick(&["bt", "bf"]), self.operand(&Shape::BOOL)),
        }
    }

    /// On some condition: a `break` or a `continue` of any depth, an early return, or the end of the program.
    pub fn leave(&mut self) {
        if !self.exits.is_empty() && !self.rng.one_in(4) {
            let exit = self.rng.pick(&self.exits);
            return self.branch(&exit);
        }
        self.branch(&self.skip.clone());
        match self.rng.u32(..4) {
            0 if self.plan.may_panic => emit!(self, "panic {}", self.operand(&Shape::STRING)),
            1 if self.plan.may_panic => emit!(self, "exit {}", self.operand(&Shape::U8)),
            2 if self.plan.may_panic => emit!(self, "call r0 = runaway(0)"),
            _ if self.signature.name != "main" => self.return_values(),
            _ => {}
        }
    }

    pub fn return_values(&mut self) {
        let values: Vec<_> = self.signature.results.iter().map(|shape| self.operand(shape)).collect();
        emit!(self, "ret {}", values.join(", "));
    }

    /// Any function may call any, itself included.
    pub fn call_within_budget(&mut self) {
        let callees: Vec<_> = self.plan.functions.iter().collect();
        let (callee, left, skip) = (self.rng.pick(&callees), self.load_temporary(BUDGET, &Shape::I64), &self.skip);
        emit!(self, "ble {left} 0 {skip}\nble depth 0 {skip}\nsub {left} {left} 1\nstore {BUDGET} {left}");
        emit!(self, "sub {left} depth 1");
        self.call(callee, &left);
    }

    pub fn call(&mut self, callee: &Signature, depth: &str) {
        let arguments: String = callee.parameters.iter().map(|shape| format!(", {}", self.operand(shape))).collect();
        let result = |shape| if self.rng.one_in(8) { "r0".into() } else { self.register(shape) };
        let results: Vec<_> = callee.results.iter().map(result).collect();
        let assignment = if results.is_empty() { String::new() } else { format!("{} = ", results.join(", ")) };
        emit!(self, "call {assignment}{}({depth}{arguments})", callee.name);
    }
}
