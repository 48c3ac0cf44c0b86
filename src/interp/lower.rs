//! Chooses the operations for each instruction of a function.

use super::Interpreter;
use super::driver::Loop;
use super::fusion;
use super::labels::{Held, Labels, Target};
use super::threading::{Code, CodeBuilder, Ip, Keep};
use crate::bytecode::{FunctionId, Instruction, MeasureOp, TernaryOp};
use crate::runtime::{FaultKind, Frame, Position, Routine, Site, Slot, Task};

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
    pub code: CodeBuilder<Target>,
    /// What the latest result is, at the end of the code so far. Whatever adds an operation keeps this true.
    pub held: Held,
    pub labels: Labels,
    pub loops: Keep<Loop>,
    pub routines: Keep<Routine>,
}

/// Says that an instruction has no operations of its own, and needs its routine.
pub struct NoShortcut;
pub type Shortcut<T = ()> = Result<T, NoShortcut>;

pub fn require(holds: bool) -> Shortcut {
    if holds { Ok(()) } else { Err(NoShortcut) }
}

pub fn lower(interpreter: &Interpreter, function: FunctionId) -> Loaded {
    let site = Site::entry(&interpreter.image, function);
    let mut lowering = Lowering {
        interpreter,
        site,
        code: CodeBuilder::new(),
        held: interpreter.functions[function].carried.into(),
        labels: Labels::new(site),
        loops: Keep::new(),
        routines: Keep::new(),
    };
    lowering.zero_registers();
    for label in site.function().code.ids() {
        lowering.begin(label);
        lowering.instruction();
    }
    lowering.add_reloads();
    let Lowering { code, labels, loops, routines, .. } = lowering;
    Loaded { code: code.finish(|target| labels.offset(target), fusion::fuse), loops, _routines: routines }
}

impl Lowering<'_> {
    pub fn instruction(&mut self) {
        if let Err(NoShortcut) = self.shortcut() {
            self.routine();
        }
    }

    /// One that fails must have written no register.
    fn shortcut(&mut self) -> Shortcut {
        use Instruction as I;
        let site = self.site;
        require(!site.raises_flags() && !site.draws())?;
        let (is_host_float, is_integer_work) = (site.host_float().is_some(), site.is_integer_work());
        let destination = site.destination().map(|dst| site.ty(dst));
        let is_to_float = destination.is_some_and(|ty| ty.as_float().is_some());
        let is_to_bigint = destination.is_some_and(|ty| ty.is_bigint());
        match *site.instruction() {
            I::Move { dst, src } => self.assign(dst, src),
            I::Select { dst, condition, yes, no } => self.select(dst, condition, yes, no),
            I::Convert { dst, src } if site.is_copy() => self.assign(dst, src),
            I::Convert { dst, .. } if site.ty(dst).as_number().is_none() => return Err(NoShortcut),
            I::Convert { dst, src } if site.ty(src).has_nil() => {
                let identity = self.identity(src);
                self.copy_words(site.slot(dst), identity, 1);
            }
            I::Bitcast { dst, src } => self.bitcast(dst, src)?,

            I::Arithmetic { op, dst, lhs, rhs } if is_host_float => self.float_arithmetic(op, dst, lhs, rhs)?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } if is_host_float => self.float_fma(dst, [a, b, c])?,
            I::Unary { op, dst, src } if is_host_float => self.float_unary(op, dst, src)?,
            I::Extreme { op, dst, lhs, rhs } if is_host_float => self.float_extreme(op, dst, lhs, rhs)?,

            I::Convert { dst, src } if is_to_float => {
                self.convert_to_host_float(dst, src).or_else(|_| self.narrow_convert(dst, src))?
            }
            I::Arithmetic { op, dst, lhs, rhs } if is_to_float => self.narrow_arithmetic(op, dst, lhs, rhs)?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } if is_to_float => self.narrow_fma(dst, [a, b, c])?,
            I::Unary { op, dst, src } if is_to_float => self.narrow_unary(op, dst, src)?,
            I::Extreme { op, dst, lhs, rhs } if is_to_float => self.narrow_extreme(op, dst, lhs, rhs)?,
            I::Convert { dst, src } if site.ty(src).as_float().is_some() => self.convert_from_float(dst, src)?,

            I::Arithmetic { op, dst, lhs, rhs } if is_to_bigint => self.big_arithmetic(op, dst, lhs, rhs)?,
            I::Bitwise { op, dst, lhs, rhs } if is_to_bigint => self.big_bitwise(op, dst, lhs, rhs)?,
            I::Shift { dst, src, count, .. } if is_to_bigint => self.big_shift_right(dst, src, count)?,

            I::Convert { dst, src } => self.convert(dst, src)?,
            I::Arithmetic { op, dst, lhs, rhs } => self.arithmetic(op, dst, lhs, rhs)?,
            I::Ternary { op: TernaryOp::Fma, dst, a, b, c } => self.fma(dst, [a, b, c])?,
            I::Unary { op, dst, src } => self.unary(op, dst, src)?,
            I::Checked { .. } | I::Extreme { .. } | I::Count { .. } if !is_integer_work => return Err(NoShortcut),
            I::Checked { op, dst, overflowed, lhs, rhs } => self.checked(op, dst, overflowed, lhs, rhs)?,
            I::Extreme { op, dst, lhs, rhs } => self.extreme(op, dst, lhs, rhs)?,
            I::Bitwise { op, dst, lhs, rhs } => self.bitwise(op, dst, lhs, rhs)?,
            I::Shift { op, dst, src, count } => self.shift(op, dst, src, count)?,
            I::Permute { op, dst, src } => self.permute(op, dst, src)?,
            I::Count { op, dst, src } => self.count(op, dst, src)?,
            I::Extract { dst, src, low_bit } => self.extract(dst, src, low_bit)?,
            I::Insert { dst, src, field, low_bit } => self.insert(dst, src, field, low_bit)?,
            I::Concat { dst, high, low } => self.concat(dst, high, low)?,
            I::Compare { op, dst, lhs, rhs } => self.compare(op, lhs, rhs, site.slot(dst))?,

            I::Jump { target } => self.jump(target),
            I::Branch { op, lhs, rhs, target } => self.compare_and_branch(op, lhs, rhs, target),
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
            I::New { dst } => self.allocate(dst),
            I::Slice { dst, src, low, high, max } => self.slice(dst, src, low, high, max)?,
            I::Append { dst, src, element } => self.append(dst, src, element),
            I::Measure { dst, src, .. } if site.is_map(src) => self.map_length(dst, src),
            I::Measure { op, dst, src } => self.measure(dst, src, if op == MeasureOp::Length { 1 } else { 2 }),

            I::Order { .. }
            | I::Panic { .. }
            | I::Exit { .. }
            | I::Make { .. }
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

    pub fn zero_registers(&mut self) {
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
                1 => self.compute(start, 0),
                _ => self.step(move |frame| frame.zero(start, words)),
            }
        }
    }
}

/// Takes its arguments in a handler's order, which saves the handler from moving them.
#[cold]
#[inline(never)]
pub fn raise(position: Position, frame: Frame, task: &mut Task, kind: FaultKind) -> Ip {
    frame.set(Slot::POSITION, position.to_word());
    let _ = task.raise(frame, kind);
    faulted()
}

/// Were a cold function known to return this, a handler would call it and not jump, and need a stack frame on every run.
#[inline(always)]
pub fn faulted() -> Ip {
    std::hint::black_box(Ip::FAULTED)
}
