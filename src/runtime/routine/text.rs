//! Values to text and back, and printing.

use super::operand::{Int, IntResult, Sequence, SequenceResult, Word};
use super::{Body, body, infallible, sequence};
use crate::bytecode::{FloatType, Operand, OutputOp, Reg, Type};
use crate::runtime::task::Workspace;
use crate::runtime::{Console, Fault, Frame, Location, Site, Stop, Stream, Task};
use std::io::Write;

#[derive(Clone, Copy)]
enum Printable {
    Bool(Location),
    Int(Int),
    Float(FloatType, Location),
}

impl Printable {
    fn new(site: Site, operand: Operand) -> Self {
        match *site.ty(operand) {
            Type::Bool => Self::Bool(site.location(operand)),
            Type::Int(_) => Self::Int(Int::new(site, operand)),
            Type::Float(float) => Self::Float(float, site.location(operand)),
            _ => unreachable!("a string is its own text"),
        }
    }

    /// Makes the value's text the workspace's.
    fn write(self, workspace: &mut Workspace, frame: Frame, radix: u32) {
        let Workspace { text, scratch, .. } = workspace;
        text.clear();
        match self {
            Self::Bool(location) => text.extend(if frame.read(location) == [0] { &b"false"[..] } else { b"true" }),
            Self::Int(int) => int.get(&frame).write_text(radix, text, scratch),
            Self::Float(float, location) => write_float(text, float, frame.read::<1>(location)[0]),
        }
    }
}

/// The fewest digits that identify the value, with an exponent below 1e-4 and from 1e21 up.
fn write_float(text: &mut Vec<u8>, float: FloatType, bits: u64) {
    let value = float.decode(bits);
    if !value.is_finite() {
        return text.extend(if value.is_nan() {
            &b"NaN"[..]
        } else if value > 0.0 {
            b"+Inf"
        } else {
            b"-Inf"
        });
    }
    let (scientific, plain): (_, &dyn std::fmt::Display) = match float {
        FloatType::F32 => (format!("{:e}", value as f32), &(value as f32)),
        FloatType::F64 => (format!("{value:e}"), &value),
    };
    let (digits, exponent) = scientific.split_once('e').expect("scientific notation has an exponent");
    let written = match exponent.parse::<i32>().expect("an exponent is a number") {
        -4..21 => write!(text, "{plain}"),
        exponent => write!(text, "{digits}e{exponent:+03}"),
    };
    written.expect("a vector accepts all bytes");
}

fn radix(task: &mut Task, frame: Frame, radix: Option<Word>) -> Result<u32, Fault> {
    match radix.map_or(10, |radix| radix.get(frame)) {
        radix @ 2..=36 => Ok(radix as u32),
        radix => Err(task.panic(format!("radix {radix} is not within 2 to 36"))),
    }
}

pub fn format(site: Site, dst: Reg, src: Operand, base: Option<Operand>) -> Body {
    if *site.ty(src) == Type::String {
        let (dst, src) = (SequenceResult::new(site, dst), Sequence::new(site, src));
        return infallible(move |frame| dst.set(frame, src.get(frame)));
    }
    let (dst, src, base) =
        (SequenceResult::new(site, dst), Printable::new(site, src), base.map(|it| Word::new(site, it)));
    body(move |task, frame| {
        let radix = radix(task, frame, base)?;
        src.write(&mut task.workspace, frame, radix);
        let text = std::mem::take(&mut task.workspace.text);
        let string = sequence::new_string(task, frame, &text);
        task.workspace.text = text;
        string.map(|string| dst.set(frame, string))
    })
}

pub fn parse(site: Site, dst: Reg, ok: Reg, text: Operand, base: Option<Operand>) -> Body {
    let (dst, ok) = (IntResult::new(site, dst), site.slot(ok));
    let (text, base) = (Sequence::new(site, text), base.map(|it| Word::new(site, it)));
    body(move |task, frame| {
        let radix = radix(task, frame, base)?;
        dst.write(task, frame, |out, scratch| {
            let is_number = dst.ty.parse(out, text.bytes(&frame), radix, scratch).is_ok();
            if !is_number {
                out.fill(0);
            }
            frame.set(ok, is_number.into());
            Ok(())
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
            value.write(&mut task.workspace, frame, 10);
            print(&mut task.console, &task.workspace.text).map_err(|error| task.stop(Stop::Output(error)))
        })
    }
}
