//! Chooses a handler for each instruction of a function.

use super::Interpreter;
use super::control::Loop;
use super::threading::{Code, CodeBuilder, Ip, Keep, Pinned, Step};
use crate::bytecode::{ArithmeticOp, FunctionId, Instruction, Label, MeasureOp, Operand, Reg, Table, TernaryOp};
use crate::runtime::{Fault, Frame, Position, Routine, Site, Slot, Status, Task};
use rustc_hash::FxHashMap;

/// A function's threaded code, and what it refers to.
pub struct Loaded {
    pub code: Code,
    loops: Keep<Loop>,
    _routines: Keep<Routine>,
}

impl Loaded {
    pub fn back_edges(&self) -> u64 {
        self.loops.iter().map(|it| it.back_edges.total()).sum()
    }
}

pub struct Lowering<'a> {
    pub interpreter: &'a Interpreter,
    pub site: Site<'a>,
    pub code: CodeBuilder<Label>,
    pub loops: Keep<Loop>,
    pub loops_by_header: FxHashMap<Label, Pinned<Loop>>,
    routines: Keep<Routine>,
}

/// Says that an instruction has no handler of its own, and needs its routine.
pub struct NoShortcut;
pub type Shortcut = Result<(), NoShortcut>;

pub fn require(holds: bool) -> Shortcut {
    if holds { Ok(()) } else { Err(NoShortcut) }
}

pub fn lower(interpreter: &Interpreter, function: FunctionId) -> Loaded {
    let site = Site::entry(&interpreter.image, function);
    let (code, loops, routines) = (CodeBuilder::new(), Keep::new(), Keep::new());
    let mut lowering = Lowering { interpreter, site, code, loops, loops_by_header: FxHashMap::default(), routines };
    lowering.zero_registers();
    let offsets: Table<Label, _> = (site.function().code.ids())
        .map(|label| {
            let offset = lowering.code.offset();
            lowering.site.position.label = label;
            if let Err(NoShortcut) = lowering.shortcut() {
                lowering.routine();
            }
            offset
        })
        .collect();
    Loaded { code: lowering.code.finish(|label| offsets[label]), loops: lowering.loops, _routines: lowering.routines }
}

/// A one-word operand: a slot, or an immediate.
pub trait Source: Copy + 'static {
    fn read(self, frame: Frame) -> u64;
}

impl Source for Slot {
    #[inline(always)]
    fn read(self, frame: Frame) -> u64 {
        frame.get(self)
    }
}

impl Source for u64 {
    #[inline(always)]
    fn read(self, _: Frame) -> u64 {
        self
    }
}

/// Expands `$body` twice, with `$operand` rebound to each kind of [`Source`].
macro_rules! with_source {
    ($lowering:ident, $operand:ident, $body:expr) => {
        match $lowering.site.constant_word($operand) {
            Some($operand) => $body,
            None => {
                let $operand = $lowering.slot($operand);
                $body
            }
        }
    };
}
pub(super) use with_source;

impl Lowering<'_> {
    fn shortcut(&mut self) -> Shortcut {
        use Instruction as I;
        let site = self.site;
        require(!site.raises_flags() && !site.draws())?;
        let (is_host_float, is_integer_work) = (site.host_float().is_some(), site.is_integer_work());
        match *site.instruction() {
            I::Move { dst, src } => self.copy(site.slot(dst), src),
            I::Select { dst, condition, yes, no } => self.select(dst, condition, yes, no),
            I::Convert { dst, src } if site.is_copy() => self.copy(site.slot(dst), src),
            I::Convert { dst, .. } if site.ty(dst).as_number().is_none() => return Err(NoShortcut),
            I::Convert { dst, src } if site.ty(src).has_nil() => {
                let identity = self.identity(src);
                self.copy_words(site.slot(dst), identity, 1);
            }
            I::Convert { dst, src } if is_integer_work => self.convert(dst, src)?,
            I::Convert { dst, src } => self.fixed_convert(dst, src).or_else(|_| self.convert_to_float(dst, src))?,
            I::Bitcast { dst, src } => self.bitcast(dst, src)?,

            I::Arithmetic { op, dst, lhs, rhs } if is_host_float => self.float_arithmetic(op, dst, lhs, rhs)?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } if is_host_float => self.float_fma(dst, [a, b, c])?,
            I::Unary { op, dst, src } if is_host_float => self.float_unary(op, dst, src)?,
            I::Extreme { op, dst, lhs, rhs } if is_host_float => self.float_extreme(op, dst, lhs, rhs)?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } => self.fixed_fma(dst, [a, b, c])?,
            I::Arithmetic { op, dst, lhs, rhs } if !is_integer_work => match op {
                _ if site.ty(dst).is_bigint() => self.small_bigint(op, dst, lhs, rhs)?,
                ArithmeticOp::Mul => self.fixed_product(dst, lhs, rhs)?,
                ArithmeticOp::Add | ArithmeticOp::Sub => self.fixed_sum(dst, lhs, rhs, op == ArithmeticOp::Sub)?,
                _ => return Err(NoShortcut),
            },
            I::Checked { .. } | I::Unary { .. } | I::Extreme { .. } | I::Count { .. } if !is_integer_work => {
                return Err(NoShortcut);
            }

            I::Arithmetic { op, dst, lhs, rhs } => self.arithmetic(op, dst, lhs, rhs)?,
            I::Checked { op, dst, overflowed, lhs, rhs } => self.checked(op, dst, overflowed, lhs, rhs)?,
            I::Unary { op, dst, src } => self.unary(op, dst, src)?,
            I::Extreme { op, dst, lhs, rhs } => self.extreme(op, dst, lhs, rhs)?,
            I::Bitwise { op, dst, lhs, rhs } => self.bitwise(op, dst, lhs, rhs)?,
            I::Shift { op, dst, src, count } => self.shift(op, dst, src, count)?,
            I::Permute { op, dst, src } => self.permute(op, dst, src)?,
            I::Count { op, dst, src } => self.count(op, dst, src)?,
            I::Extract { dst, src, low_bit } => self.extract(dst, src, low_bit)?,
            I::Insert { dst, src, field, low_bit } => self.insert(dst, src, field, low_bit)?,
            I::Concat { dst, high, low } => self.concat(dst, high, low)?,
            I::Compare { op, dst, lhs, rhs } => self.compare(op, lhs, rhs, site.slot(dst))?,

            I::Jump { target } => self.branch(target, |_| true),
            I::Branch { op, lhs, rhs, target } => {
                if let Err(NoShortcut) = self.compare(op, lhs, rhs, target) {
                    self.routine();
                    self.branch(target, |frame| frame.get(Slot::TEMPORARIES[0]) != 0);
                }
            }
            I::BranchOn { op, condition, target } => self.branch_on(op, condition, target),
            I::Call { callee, .. } if site.module().functions[callee].is_external() => return Err(NoShortcut),
            I::Call { ref results, callee, ref arguments } => self.call(results, callee, arguments),
            I::Invoke { ref results, function, ref arguments } => self.invoke(results, function, arguments),
            I::Try { panicked, function } => self.try_invoke(panicked, function),
            I::Return { ref values } => self.return_values(values),

            I::Closure { dst, callee, environment } => self.closure(dst, callee, environment),
            I::Wrap { dst, class, src } => self.wrap(dst, class, src)?,
            I::Is { dst, class, src } => self.is(dst, class, src),
            I::Unbox { dst, class, src } => self.unbox(dst, class, src),
            I::Method { dst, src, name } => self.method(dst, src, name),

            I::Load { dst, ref place } => self.load(dst, place),
            I::Store { ref place, src } => self.store(place, src),
            I::Address { dst, ref place } => self.address(dst, place),
            I::Measure { dst, src, .. } if site.is_map(src) => self.map_length(dst, src),
            I::Measure { op, dst, src } => {
                let (dst, src) = (site.slot(dst), site.location(src));
                match op {
                    MeasureOp::Length => self.step(move |frame| frame.set(dst, frame.read::<2>(src)[1])),
                    MeasureOp::Capacity => self.step(move |frame| frame.set(dst, frame.read::<3>(src)[2])),
                }
            }

            I::Order { .. }
            | I::Panic { .. }
            | I::Exit { .. }
            | I::New { .. }
            | I::Make { .. }
            | I::Slice { .. }
            | I::Append { .. }
            | I::Join { .. }
            | I::Copy { .. }
            | I::Format { .. }
            | I::Parse { .. }
            | I::Output { .. }
            | I::Arguments { .. }
            | I::Ternary { .. }
            | I::Inverse { .. }
            | I::Classify { .. }
            | I::Inspect { .. }
            | I::Pi { .. }
            | I::Precision { .. }
            | I::ConvertAs { .. }
            | I::UnaryAs { .. }
            | I::ArithmeticAs { .. }
            | I::FormatReal { .. }
            | I::Flags { .. }
            | I::ClearFlags { .. }
            | I::Seed { .. }
            | I::Caught { .. }
            | I::ClassName { .. }
            | I::Lookup { .. }
            | I::Put { .. }
            | I::Delete { .. }
            | I::Clear { .. }
            | I::Next { .. } => return Err(NoShortcut),
        }
        Ok(())
    }

    fn routine(&mut self) {
        self.step_or_routine(|_| None);
    }

    /// A handler that tries a shortcut, and runs the routine if that gives up.
    pub fn step_or_routine(&mut self, shortcut: impl Fn(Frame) -> Option<()> + Copy + 'static) {
        let routine = self.routines.pin(Routine::new(self.site));
        self.code.push(move |step: Step| {
            match shortcut(step.frame).map_or_else(|| routine.run(step.task, step.frame), |()| Status::Returned) {
                Status::Returned => step.proceed(),
                Status::Faulted => Ip::FAULTED,
            }
        });
    }

    /// A handler that always goes on to the next.
    pub fn step(&mut self, run: impl Fn(Frame) + Copy + 'static) {
        self.code.push(move |step: Step| {
            run(step.frame);
            step.proceed()
        });
    }

    /// A handler that goes on to the next unless it faults.
    pub fn try_step(&mut self, run: impl Fn(Frame, &Task) -> Result<(), Fault> + Copy + 'static) {
        let position = self.site.position;
        self.code.push(move |step: Step| match run(step.frame, step.task) {
            Ok(()) => step.proceed(),
            Err(fault) => raise(step.task, step.frame, position, fault),
        });
    }

    /// The slot that holds an operand's first word. A constant is first put in a temporary, of which there is one.
    pub fn slot(&mut self, operand: Operand) -> Slot {
        match operand {
            Operand::Register(reg) => self.site.slot(reg),
            Operand::Constant(id) => {
                let word = self.site.image.constant(id)[0];
                self.step(move |frame| frame.set(Slot::TEMPORARIES[0], word));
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

    pub fn copy(&mut self, to: Slot, from: Operand) {
        if let Some(word) = self.site.constant_word(from) {
            return self.step(move |frame| frame.set(to, word));
        }
        let (words, location) = (self.site.words(from), self.site.location(from));
        match from {
            Operand::Register(reg) => self.copy_words(to, self.site.slot(reg), words),
            Operand::Constant(_) => self.step(move |frame| frame.copy(to, location, words)),
        }
    }

    pub fn copy_words(&mut self, to: Slot, from: Slot, words: u32) {
        match words {
            0 => {}
            1 => self.step(move |frame| frame.set(to, frame.get(from))),
            2 => self.step(move |frame| frame.write::<2>(to, frame.read(from.into()))),
            3 => self.step(move |frame| frame.write::<3>(to, frame.read(from.into()))),
            4 => self.step(move |frame| frame.write::<4>(to, frame.read(from.into()))),
            _ => self.step(move |frame| frame.copy(to, from.into(), words)),
        }
    }

    fn select(&mut self, dst: Reg, condition: Operand, yes: Operand, no: Operand) {
        let (words, dst, condition) = (self.site.words(dst), self.site.slot(dst), self.slot(condition));
        let (yes, no) = (self.site.location(yes), self.site.location(no));
        if words == 1 {
            self.step(move |frame| {
                let chosen =
                    std::hint::select_unpredictable(frame.get(condition) != 0, frame.read::<1>(yes), frame.read(no));
                frame.write(dst, chosen);
            });
        } else {
            self.step(move |frame| frame.copy(dst, if frame.get(condition) != 0 { yes } else { no }, words));
        }
    }

    fn zero_registers(&mut self) {
        let site = self.site;
        let mut runs: Vec<(Slot, u32)> = Vec::new();
        for reg in site.image.registers_to_zero(site.position.function) {
            match runs.last_mut() {
                Some((start, words)) if start.word(*words) == site.slot(reg) => *words += site.words(reg),
                _ => runs.push((site.slot(reg), site.words(reg))),
            }
        }
        for (start, words) in runs {
            match words {
                1 => self.step(move |frame| frame.set(start, 0)),
                _ => self.step(move |frame| frame.zero(start, words)),
            }
        }
    }
}

#[inline(always)]
pub fn raise(task: &mut Task, frame: Frame, position: Position, fault: impl Into<Fault>) -> Ip {
    std::hint::cold_path();
    frame.set(Slot::POSITION, position.to_word());
    let _ = task.raise(frame, fault);
    Ip::FAULTED
}
