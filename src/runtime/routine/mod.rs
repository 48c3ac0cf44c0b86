//! Routines: instructions done the general way, on operands that lie in the frame.
//!
//! Either tier hands an instruction to its routine when it has no shortcut for it: wide integers, anything that
//! allocates, text and output. The routines for integers work at every width, and are what the shortcuts must match.

mod integer;
mod operand;
mod sequence;
mod text;

use super::{Fault, FaultKind, Frame, Position, Site, Slot, Status, Stop, Task};
use crate::bytecode::{Instruction, Operand, Type};
use operand::{Int, Sequence, Word};
use std::cmp::Ordering;

/// The rest of a longer panic message is dropped.
const MAX_MESSAGE_BYTES: usize = 1 << 20;

type Body = Box<dyn Fn(&mut Task, Frame) -> Result<(), Fault> + Send + Sync>;

/// Lets the compiler infer a closure's argument types.
fn body(run: impl Fn(&mut Task, Frame) -> Result<(), Fault> + Send + Sync + 'static) -> Body {
    Box::new(run)
}

fn infallible(run: impl Fn(Frame) + Send + Sync + 'static) -> Body {
    body(move |_, frame| {
        run(frame);
        Ok(())
    })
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
    /// If the instruction is one that every tier does itself: control, moves, places, and arithmetic on floats.
    pub fn new(site: Site) -> Self {
        use Instruction as I;
        let body = match *site.instruction() {
            I::Convert { dst, src } if site.ty(dst).is_reference() => sequence::convert(site, dst, src),
            I::Convert { dst, src } | I::Bitcast { dst, src } => integer::convert(site, dst, src),
            I::Arithmetic { op, dst, lhs, rhs } => integer::arithmetic(site, op, dst, None, lhs, rhs),
            I::Checked { op, dst, overflowed, lhs, rhs } => {
                integer::arithmetic(site, op, dst, Some(overflowed), lhs, rhs)
            }
            I::Unary { op, dst, src } => integer::unary(site, op, dst, src),
            I::Extreme { op, dst, lhs, rhs } => integer::extreme(site, op, dst, lhs, rhs),
            I::Bitwise { op, dst, lhs, rhs } => integer::bitwise(site, op, dst, lhs, rhs),
            I::Shift { op, dst, src, count } => integer::shift(site, op, dst, src, count),
            I::Permute { op, dst, src } => integer::permute(site, op, dst, src),
            I::Count { op, dst, src } => integer::count(site, op, dst, src),
            I::Extract { dst, src, low_bit } => integer::extract(site, dst, src, low_bit),
            I::Insert { dst, src, field, low_bit } => integer::insert(site, dst, src, field, low_bit),
            I::Concat { dst, high, low } => integer::concat(site, dst, high, low),
            I::Compare { op, dst, lhs, rhs } => {
                compare(site, site.slot(dst), lhs, rhs, move |order| op.holds(order).into())
            }
            I::Branch { op, lhs, rhs, .. } => {
                compare(site, Slot::TEMPORARIES[0], lhs, rhs, move |order| op.holds(order).into())
            }
            I::Order { dst, lhs, rhs } => compare(site, site.slot(dst), lhs, rhs, |order| order as i64),
            I::Panic { message } => {
                let message = Sequence::new(site, message);
                body(move |task, frame| {
                    let bytes = message.bytes(&frame);
                    Err(task.panic(String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_MESSAGE_BYTES)]).into_owned()))
                })
            }
            I::Exit { status } => {
                let status = Word::new(site, status);
                body(move |task, frame| match u8::try_from(status.get(frame)) {
                    Ok(status) => Err(task.stop(Stop::Exit(status))),
                    Err(_) => Err(task.panic(format!("exit status {} is not within 0 to 255", status.get(frame)))),
                })
            }
            I::New { dst } => sequence::new(site, dst),
            I::Make { dst, length, capacity } => sequence::make(site, dst, length, capacity),
            I::Slice { dst, src, low, high, max } => sequence::slice(site, dst, src, low, high, max),
            I::Append { dst, src, element } => sequence::append(site, dst, src, element),
            I::Join { dst, lhs, rhs } => sequence::join(site, dst, lhs, rhs),
            I::Copy { count, to, from } => sequence::copy(site, count, to, from),
            I::Arguments { dst } => sequence::arguments(site, dst),
            I::Format { dst, src, radix } => text::format(site, dst, src, radix),
            I::Parse { dst, ok, text, radix } => text::parse(site, dst, ok, text, radix),
            I::Output { op, src } => text::output(site, op, src),
            I::Move { .. }
            | I::Select { .. }
            | I::Jump { .. }
            | I::BranchOn { .. }
            | I::Call { .. }
            | I::Return { .. }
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

/// Compares two strings or two integers, and writes what `answer` makes of their order.
fn compare(
    site: Site,
    dst: Slot,
    lhs: Operand,
    rhs: Operand,
    answer: impl Fn(Ordering) -> i64 + Send + Sync + 'static,
) -> Body {
    if *site.ty(lhs) == Type::String {
        let (lhs, rhs) = (Sequence::new(site, lhs), Sequence::new(site, rhs));
        return infallible(move |frame| frame.set(dst, answer(lhs.bytes(&frame).cmp(rhs.bytes(&frame))) as u64));
    }
    let (lhs, rhs) = (Int::new(site, lhs), Int::new(site, rhs));
    infallible(move |frame| frame.set(dst, answer(lhs.get(&frame).compare(rhs.get(&frame))) as u64))
}
