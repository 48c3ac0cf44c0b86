//! Values to text and back, and printing.

use super::number_operand::{Number, NumberResult, Report};
use super::operand::{Sequence, SequenceResult, Word};
use super::{Body, body, infallible, sequence};
use crate::bytecode::{Notation, Operand, OutputOp, Reg, Type};
use crate::num::{BigInt, NumberError, NumberMut, Style};
use crate::runtime::task::Workspace;
use crate::runtime::{Console, Fault, Frame, Location, Site, Stop, Stream, Task};

#[derive(Clone, Copy)]
enum Printable {
    Bool(Location),
    Number(Number),
}

impl Printable {
    fn new(site: Site, operand: Operand) -> Self {
        if *site.ty(operand) == Type::Bool {
            Self::Bool(site.location(operand))
        } else {
            Self::Number(Number::new(site, operand))
        }
    }

    /// Makes the value's text the workspace's.
    fn write(self, task: &mut Task, frame: Frame, style: Style) -> Result<(), Fault> {
        let Workspace { text, context, .. } = &mut task.workspace;
        text.clear();
        match self {
            Self::Bool(location) => text.extend(if frame.read(location) == [0] { &b"false"[..] } else { b"true" }),
            Self::Number(number) => {
                let written = number.get(&frame, &mut [0; 2]).write_text(style, text, context);
                written.map_err(|error| task.number_fault(error))?;
            }
        }
        Ok(())
    }
}

fn radix(task: &mut Task, frame: Frame, radix: Word) -> Result<u32, Fault> {
    match radix.get(frame) {
        radix @ 2..=36 => Ok(radix as u32),
        radix => Err(task.panic(format!("radix {radix} is not within 2 to 36"))),
    }
}

pub fn format(site: Site, dst: Reg, src: Operand, base: Option<Operand>) -> Body {
    if *site.ty(src) == Type::String {
        let (dst, src) = (SequenceResult::new(site, dst), Sequence::new(site, src));
        return infallible(move |frame| dst.set(frame, src.get(frame)));
    }
    let base = base.map(|base| Word::new(site, base));
    formatting(site, dst, src, move |task, frame| {
        base.map_or(Ok(Style::General), |base| radix(task, frame, base).map(Style::Radix))
    })
}

pub fn format_real(site: Site, notation: Notation, dst: Reg, src: Operand, digits: Operand) -> Body {
    const MAX: i128 = Style::MAX_DIGITS as i128;
    let digits = Word::new(site, digits);
    formatting(site, dst, src, move |task, frame| match (notation, digits.get(frame)) {
        (Notation::Scientific, digits @ 0..=MAX) => Ok(Style::Scientific(digits as u32)),
        (Notation::Plain, digits @ 0..=MAX) => Ok(Style::Plain(digits as u32)),
        (Notation::Significant, digits @ 0..=MAX) => Ok(Style::Significant(digits as u32)),
        (Notation::Significant, -1) => Ok(Style::Shortest),
        (_, digits) => Err(task.panic(format!("a count of {digits} digits is not within 0 to {MAX}"))),
    })
}

fn formatting(
    site: Site,
    dst: Reg,
    src: Operand,
    style: impl Fn(&mut Task, Frame) -> Result<Style, Fault> + Send + Sync + 'static,
) -> Body {
    let (dst, src) = (SequenceResult::new(site, dst), Printable::new(site, src));
    body(move |task, frame| {
        let style = style(task, frame)?;
        src.write(task, frame, style)?;
        let text = std::mem::take(&mut task.workspace.text);
        let string = sequence::new_string(task, frame, &text);
        task.workspace.text = text;
        string.map(|string| dst.set(frame, string))
    })
}

pub fn parse(site: Site, dst: Reg, ok: Reg, text: Operand, base: Option<Operand>) -> Body {
    let dst = NumberResult::new(site, dst).reporting(Report::Success(site.slot(ok)));
    let (text, base) = (Sequence::new(site, text), base.map(|base| Word::new(site, base)));
    body(move |task, frame| {
        let (text, radix) = (text.bytes(&frame), base.map(|base| radix(task, frame, base)).transpose()?);
        dst.write(task, frame, &[], |out, context| match (out, radix) {
            (NumberMut::Int(limbs, ty), Some(radix)) => {
                ty.parse(limbs, text, radix, &mut context.scratch).map_err(NumberError::from)
            }
            (NumberMut::BigInt(int, _), Some(radix)) => {
                BigInt::from_str_radix(&String::from_utf8_lossy(text), radix).map(|read| *int = read)
            }
            (out, _) => out.parse(text, context),
        })
    })
}

pub fn output(site: Site, op: OutputOp, src: Operand) -> Body {
    let stream = if op == OutputOp::PrintError { Stream::Error } else { Stream::Output };
    let ending: &[u8] = if matches!(op, OutputOp::Print | OutputOp::PrintError) { b"" } else { b"\n" };
    let print = move |console: &mut Console, text: &[u8]| {
        console.print(stream, text).and_then(|()| console.print(stream, ending))
    };
    if *site.ty(src) == Type::String {
        let string = Sequence::new(site, src);
        body(move |task, frame| {
            print(&mut task.console, string.bytes(&frame)).map_err(|error| task.stop(Stop::Output(error)))
        })
    } else if op == OutputOp::String {
        let number = Word::new(site, src);
        body(move |task, frame| {
            let (number, strings) = (number.get(frame), &task.image.module.strings);
            let Some(string) = usize::try_from(number).ok().and_then(|number| strings.get(number)) else {
                return Err(task.panic(format!("data string {number} is out of range for {} strings", strings.len())));
            };
            print(&mut task.console, string).map_err(|error| task.stop(Stop::Output(error)))
        })
    } else {
        let value = Printable::new(site, src);
        body(move |task, frame| {
            value.write(task, frame, Style::General)?;
            print(&mut task.console, &task.workspace.text).map_err(|error| task.stop(Stop::Output(error)))
        })
    }
}
