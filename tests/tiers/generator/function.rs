//! The state of the function being written: its registers, its labels, and the choice of its next statement.

use super::types::Shape;
use super::{BUDGET, Plan, Signature, show};
use crate::random::Random;
use fastrand::Rng;

/// Adds lines to the function's code.
macro_rules! emit {
    ($writer:expr, $($format:tt)*) => {{
        let lines = format!($($format)*);
        $writer.code += &lines;
        $writer.code.push('\n');
    }};
}
pub(super) use emit;

pub struct Writer<'a> {
    pub plan: &'a Plan,
    pub signature: &'a Signature,
    pub rng: &'a mut Rng,
    /// Declares the registers, and gives most of them a first value.
    prologue: String,
    pub code: String,
    /// The registers that any statement may read or write.
    pub registers: Vec<(String, Shape)>,
    name_count: u32,
    /// The label after the current statement.
    pub skip: String,
    /// Labels that lie ahead, at the ends of the enclosing statements and loop bodies.
    pub exits: Vec<String>,
    pub nesting: u32,
}

impl<'a> Writer<'a> {
    pub fn new(plan: &'a Plan, rng: &'a mut Rng, signature: &'a Signature) -> Self {
        let parameter = |(number, shape): (usize, &Shape)| (format!("parameter{number}"), shape.clone());
        let registers = signature.parameters.iter().enumerate().map(parameter).collect();
        let (prologue, code, skip, exits) = Default::default();
        Self { plan, signature, rng, prologue, code, registers, name_count: 0, skip, exits, nesting: 0 }
    }

    pub fn function(mut self) -> String {
        let parameters: String = self.registers.iter().map(|(name, shape)| format!(", {name} {shape}")).collect();
        let results: Vec<_> = self.signature.results.iter().map(Shape::to_string).collect();
        let results = if results.is_empty() { String::new() } else { format!("({}) ", results.join(", ")) };
        self.code += self.plan.on_entry;
        self.statements(4..=9);
        self.show_some_registers();
        self.return_values();
        format!("{}(depth i64{parameters}) {results}{{\n{}{}}}\n", self.signature.name, self.prologue, self.code)
    }

    /// Calls every function, and ends by printing the globals.
    pub fn main(mut self) -> String {
        for callee in &self.plan.functions {
            emit!(self, "store {BUDGET} 24");
            self.statements(1..=3);
            self.repeat(|this| this.call(callee, "depth"));
        }
        self.show_some_registers();
        for (name, shape) in &self.plan.globals {
            let copy = self.load_temporary(name, shape);
            self.show(&copy, shape);
        }
        format!("main {{\nvar depth i64 = 3\n{}{}}}\n", self.prologue, self.code)
    }

    pub fn statements(&mut self, counts: std::ops::RangeInclusive<u32>) {
        for _ in 0..self.rng.u32(counts) {
            let skip = self.name("skip");
            let outer_skip = std::mem::replace(&mut self.skip, skip);
            self.statement();
            let skip = std::mem::replace(&mut self.skip, outer_skip);
            // A label that nothing names leaves no trace, so statements without a test share a block.
            emit!(self, "{skip}:");
        }
    }

    fn statement(&mut self) {
        let (may_nest, allocates) = (self.nesting < 3, self.signature.allocates);
        match self.rng.u32(..46) {
            0..4 if may_nest => self.repeat(|this| this.statements(1..=4)),
            4..6 if may_nest => self.choose(),
            6 => self.leave(),
            7..10 => self.call_within_budget(),
            10..14 if allocates => self.allocate(),
            14..17 if allocates => self.grow(),
            17 if allocates => self.make_text(),
            18..22 => self.load(),
            22..26 => self.store(),
            26..28 => self.take_address(),
            28..30 => self.use_sequence(),
            30 => self.copy_or_compare(),
            31 => self.print(),
            32..38 => (0..self.rng.u32(1..=2)).for_each(|_| self.compute_on_numbers()),
            _ => (0..self.rng.u32(1..=3)).for_each(|_| self.compute()),
        }
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    /// A register that only its maker uses.
    pub fn temporary(&mut self, shape: &Shape) -> String {
        let name = self.name("temporary");
        self.prologue += &format!("var {name} {shape}\n");
        name
    }

    pub fn load_temporary(&mut self, place: &str, shape: &Shape) -> String {
        let temporary = self.temporary(shape);
        emit!(self, "load {temporary} {place}");
        temporary
    }

    /// Usually one that is already in use, and most often the latest, so that results feed one another.
    pub fn register(&mut self, shape: &Shape) -> String {
        let known: Vec<_> = self.registers.iter().filter(|(_, other)| other == shape).map(|(name, _)| name).collect();
        match known.last() {
            Some(&latest) if self.rng.one_in(3) => return latest.clone(),
            Some(_) if !self.rng.one_in(4) => return self.rng.pick(&known).clone(),
            _ => {}
        }
        let name = self.name("local");
        self.prologue += &format!("var {name} {shape}\n");
        self.prologue += &match shape {
            _ if self.rng.one_in(8) => String::new(),
            _ if shape.is_scalar() => format!("mov {name} {}\n", shape.literal(self.rng)),
            Shape::Pointer(_) if self.signature.allocates => format!("new {name}\n"),
            Shape::Slice(_) if self.signature.allocates => format!("make {name} 3 4\n"),
            _ => String::new(),
        };
        self.registers.push((name.clone(), shape.clone()));
        name
    }

    /// A register, or now and then a literal.
    pub fn operand(&mut self, shape: &Shape) -> String {
        match shape {
            _ if shape.is_scalar() && self.rng.one_in(4) => format!("{}:{shape}", shape.literal(self.rng)),
            _ if self.rng.one_in(24) => format!("r0:{shape}"),
            _ => self.register(shape),
        }
    }

    pub fn any_shape(&mut self) -> Shape {
        self.plan.types.any(self.rng)
    }

    /// The type of a register or of the program that `accept` accepts, if there is one.
    pub fn shape_where(&mut self, accept: fn(&Shape) -> bool) -> Option<Shape> {
        let shapes = self.registers.iter().map(|(_, shape)| shape).chain(&self.plan.types.composites);
        let accepted: Vec<_> = shapes.filter(|shape| accept(shape)).collect();
        (!accepted.is_empty()).then(|| self.rng.pick(&accepted).clone())
    }

    /// Whether to leave out a precaution, and so perhaps panic.
    pub fn is_careless(&mut self) -> bool {
        self.plan.may_panic && self.rng.one_in(8)
    }

    /// Skips the rest of the statement on a branch that foresees a panic, such as `beq divisor 0`.
    pub fn guard(&mut self, branch: &str) {
        if !self.is_careless() {
            emit!(self, "{branch} {}", self.skip);
        }
    }

    pub fn show(&mut self, register: &str, shape: &Shape) {
        let spare = self.name("bits");
        emit!(self, "{}", show::instructions(&self.plan.types, shape, register, "2", &spare));
    }

    /// Not all, so that some registers die early.
    fn show_some_registers(&mut self) {
        for (register, shape) in self.registers.clone() {
            if !self.rng.one_in(3) {
                self.show(&register, &shape);
            }
        }
    }
}
