//! Routines: instructions done the general way, on operands that lie in the frame.
//!
//! Either tier hands an instruction to its routine when it has no shortcut for it: wide integers, anything that
//! allocates, text and output. The routines for numbers work on every type, and are what the shortcuts must match.

mod class;
mod integer;
mod map;
mod number;
mod number_operand;
mod operand;
mod panic;
mod sequence;
mod text;

use super::{Fault, FaultKind, Frame, Position, Site, Slot, Status, Stop, Task, library};
use crate::bytecode::{Condition, Instruction, Operand, Type};
use crate::num::Flags;
use number_operand::{NumberResult, Report};
use operand::{Int, Sequence, Word};
pub(super) use sequence::new_string;
use std::cmp::Ordering;

pub(super) type Body = Box<dyn Fn(&mut Task, Frame) -> Result<(), Fault> + Send + Sync>;

/// Lets the compiler infer a closure's argument types.
fn body(run: impl Fn(&mut Task, Frame) -> Result<(), Fault> + Send + Sync + 'static) -> Body {
    Box::new(run)
}

fn on_task(run: impl Fn(&mut Task, Frame) + Send + Sync + 'static) -> Body {
    body(move |task, frame| {
        run(task, frame);
        Ok(())
    })
}

fn infallible(run: impl Fn(Frame) + Send + Sync + 'static) -> Body {
    on_task(move |_, frame| run(frame))
}

pub struct Routine {
    position: Position,
    body: Body,
}

impl Routine {
    /// The routine for an instruction. For a branch it leaves the decision in the first temporary.
    ///
    /// # Panics
    ///
    /// If the instruction is one that every tier does itself: control, moves, places and function values.
    pub fn new(site: Site) -> Self {
        use Instruction as I;
        let (is_integer_work, result) = (site.is_integer_work(), |dst| NumberResult::new(site, dst));
        let arithmetic = |op, dst, overflowed: Option<_>, lhs, rhs| {
            let report = overflowed.map_or(Report::Nothing, |reg| Report::Overflow(site.slot(reg)));
            let plain = is_integer_work.then(|| integer::arithmetic(site, op, dst, overflowed, lhs, rhs)).flatten();
            plain.unwrap_or_else(|| number::arithmetic(site, op, result(dst).reporting(report), lhs, rhs))
        };
        let body = match *site.instruction() {
            I::Convert { dst, src } if site.ty(dst).is_pointer() => sequence::to_array(site, dst, src),
            I::Convert { dst, src } if site.ty(dst).as_number().is_none() => sequence::convert(site, dst, src),
            I::Convert { dst, src } if is_integer_work || *site.ty(src) == Type::Bool => {
                integer::convert(site, dst, src)
            }
            I::Convert { dst, src } => number::convert(site, result(dst), src),
            I::ConvertAs { dst, like, src } => number::convert(site, result(dst).like(site, Some(like)), src),
            I::Bitcast { dst, src } => number::bitcast(site, dst, src),
            I::Arithmetic { op, dst, lhs, rhs } => arithmetic(op, dst, None, lhs, rhs),
            I::Checked { op, dst, overflowed, lhs, rhs } => arithmetic(op, dst, Some(overflowed), lhs, rhs),
            I::ArithmeticAs { op, dst, like, lhs, rhs } => {
                number::arithmetic(site, op, result(dst).like(site, Some(like)), lhs, rhs)
            }
            I::Unary { op, dst, src } => {
                let plain = is_integer_work.then(|| integer::unary(site, op, dst, src)).flatten();
                plain.unwrap_or_else(|| number::unary(site, op, result(dst), src))
            }
            I::UnaryAs { op, dst, like, src } => number::unary(site, op, result(dst).like(site, Some(like)), src),
            I::Ternary { op, dst, a, b, c } => number::ternary(site, op, result(dst), [a, b, c]),
            I::Inverse { dst, ok, src, modulus } => {
                number::inverse(site, result(dst).reporting(Report::HasInverse(site.slot(ok))), src, modulus)
            }
            I::Pi { dst, like } => number::pi(site, result(dst).like(site, like)),
            I::Precision { dst, bits, mode } => number::precision(site, result(dst), bits, mode),
            I::Classify { op, dst, src } => number::classify(site, op, dst, src),
            I::Inspect { op, dst, src } => number::inspect(site, op, dst, src),
            I::Extreme { op, dst, lhs, rhs } if is_integer_work => integer::extreme(site, op, dst, lhs, rhs),
            I::Extreme { op, dst, lhs, rhs } => number::extreme(site, op, result(dst), lhs, rhs),
            I::Bitwise { op, dst, lhs, rhs } if is_integer_work => integer::bitwise(site, op, dst, lhs, rhs),
            I::Bitwise { op, dst, lhs, rhs } => number::bitwise(site, op, result(dst), lhs, rhs),
            I::Shift { op, dst, src, count } if is_integer_work => integer::shift(site, op, dst, src, count),
            I::Shift { dst, src, count, .. } => number::shift_right(site, result(dst), src, count),
            I::Permute { op, dst, src } if is_integer_work => integer::permute(site, op, dst, src),
            I::Permute { dst, src, .. } => number::not(site, result(dst), src),
            I::Count { op, dst, src } if is_integer_work => integer::count(site, op, dst, src),
            I::Count { op, dst, src } => number::count(site, op, dst, src),
            I::Extract { dst, src, low_bit } => integer::extract(site, dst, src, low_bit),
            I::Insert { dst, src, field, low_bit } => integer::insert(site, dst, src, field, low_bit),
            I::Concat { dst, high, low } => integer::concat(site, dst, high, low),
            I::Compare { op, dst, lhs, rhs } => test(site, op, site.slot(dst), lhs, rhs),
            I::Branch { op, lhs, rhs, .. } => test(site, op, Slot::TEMPORARIES[0], lhs, rhs),
            I::Order { dst, lhs, rhs } => {
                compare(site, site.slot(dst), lhs, rhs, |(Ok(order) | Err(order))| order as i64)
            }
            I::Flags { dst } => {
                let dst = site.slot(dst);
                on_task(move |task, frame| frame.set(dst, task.workspace.context.flags.bits().into()))
            }
            I::ClearFlags { kept } => {
                let kept = kept.map(|kept| Word::new(site, kept));
                on_task(move |task, frame| {
                    let flags = &mut task.workspace.context.flags;
                    *flags = *flags & Flags::from_bits(kept.map_or(0, |kept| kept.get(frame) as u8));
                })
            }
            I::Seed { seed } => {
                let seed = Word::new(site, seed);
                on_task(move |task, frame| task.random_state = seed.get(frame) as u64)
            }
            I::Panic { message, trace } => panic::raise(site, message, trace),
            I::Caught { op, dst } => panic::caught(site, op, dst),
            I::Exit { status } => {
                let status = Word::new(site, status);
                body(move |task, frame| match u8::try_from(status.get(frame)) {
                    Ok(status) => Err(task.stop(Stop::Exit(status))),
                    Err(_) => Err(task.panic(format!("exit status {} is not within 0 to 255", status.get(frame)))),
                })
            }
            I::New { dst } => sequence::new(site, dst),
            I::Make { dst, length, .. } if site.is_map(dst) => map::make(site, dst, length),
            I::Make { dst, length, capacity } => sequence::make(site, dst, length, capacity),
            I::Slice { dst, src, low, high, max } => sequence::slice(site, dst, src, low, high, max),
            I::Append { dst, src, element } => sequence::append(site, dst, src, element),
            I::Join { dst, lhs, rhs } => sequence::join(site, dst, lhs, rhs),
            I::Copy { count, to, from } => sequence::copy(site, count, to, from),
            I::Arguments { dst } => sequence::arguments(site, dst),
            I::Format { dst, src, radix } => text::format(site, dst, src, radix),
            I::FormatReal { op, dst, src, digits } => text::format_real(site, op, dst, src, digits),
            I::Parse { dst, ok, text, radix } => text::parse(site, dst, ok, text, radix),
            I::Output { op, src } => text::output(site, op, src),
            I::Wrap { dst, class, src } => class::wrap(site, dst, class, src),
            I::Unbox { dst, class, src } => class::unbox(site, dst, class, src),
            I::ClassName { dst, src } => class::class_name(site, dst, src),
            I::Lookup { dst, found, map, key } => map::lookup(site, dst, found, map, key),
            I::Put { map, key, value } => map::put(site, map, key, value),
            I::Delete { map, key } => map::delete(site, map, key),
            I::Clear { src } if site.is_map(src) => map::clear(site, src),
            I::Clear { src } => sequence::clear(site, src),
            I::Next { more, key, value, after, map, cursor } => map::next(site, [more, key, value, after], map, cursor),
            I::Call { ref results, callee, ref arguments } => {
                let builtin = library::find(&site.module().functions[callee].name);
                builtin.expect("every tier makes other calls itself").routine(site, results, arguments)
            }
            I::Move { .. }
            | I::Select { .. }
            | I::Jump { .. }
            | I::BranchOn { .. }
            | I::Return { .. }
            | I::Closure { .. }
            | I::Invoke { .. }
            | I::Try { .. }
            | I::Is { .. }
            | I::Method { .. }
            | I::Load { .. }
            | I::Store { .. }
            | I::Address { .. }
            | I::Measure { .. } => unreachable!("every tier does `{}` itself", site.instruction().mnemonic()),
        };
        Self { position: site.position, body }
    }

    #[inline(never)]
    pub extern "C" fn run(&self, task: &mut Task, frame: Frame) -> Status {
        frame.set(Slot::POSITION, self.position.to_word());
        // One routine can take as long as a million plain instructions, so the polls on back edges are not enough.
        if task.is_interrupted() {
            return task.raise(frame, FaultKind::Interrupted);
        }
        match (self.body)(task, frame) {
            Ok(()) => Status::Returned,
            Err(fault) => task.raise(frame, fault),
        }
    }
}

/// How two values are ordered. With a NaN they are not, and the error is their order if NaNs come first.
type Order = Result<Ordering, Ordering>;

fn holds(condition: Condition, order: Order) -> i64 {
    order.map_or(condition == Condition::Ne, |order| condition.holds(order)).into()
}

fn test(site: Site, op: Condition, dst: Slot, lhs: Operand, rhs: Operand) -> Body {
    match site.ty(lhs) {
        Type::Array { .. } | Type::Struct { .. } | Type::Any => class::compare(site, op, dst, lhs, rhs),
        _ => compare(site, dst, lhs, rhs, move |order| holds(op, order)),
    }
}

/// Compares two strings or two numbers, and writes what `answer` makes of their order.
fn compare(
    site: Site,
    dst: Slot,
    lhs: Operand,
    rhs: Operand,
    answer: impl Fn(Order) -> i64 + Send + Sync + 'static,
) -> Body {
    if *site.ty(lhs) == Type::String {
        let (lhs, rhs) = (Sequence::new(site, lhs), Sequence::new(site, rhs));
        infallible(move |frame| frame.set(dst, answer(Ok(lhs.bytes(&frame).cmp(rhs.bytes(&frame)))) as u64))
    } else if site.is_integer_work() {
        let (lhs, rhs) = (Int::new(site, lhs), Int::new(site, rhs));
        infallible(move |frame| frame.set(dst, answer(Ok(lhs.get(&frame).compare(rhs.get(&frame)))) as u64))
    } else {
        number::compare(site, dst, lhs, rhs, answer)
    }
}
