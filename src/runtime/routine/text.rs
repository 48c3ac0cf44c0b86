//! Values to text and back, and printing.

use super::operand::{Int, IntResult, Sequence, SequenceResult, Word};
use super::{Body, body, sequence};
use crate::bytecode::{FloatType, Operand, OutputOp, Reg, Type};
use crate::runtime::task::Workspace;
use crate::runtime::{Fault, Frame, Location, Site, Stop, Stream, Task};
use std::io::Write;

#[derive(Clone, Copy)]
enum Printable {
    Bool(Location),
    Int(Int),
    Float(FloatType, Location),
    String(Sequence),
}

impl Printable {
    fn new(site: Site, operand: Operand) -> Self {
        match *site.ty(operand) {
            Type::Bool => Self::Bool(site.location(operand)),
            Type::Int(_) => Self::Int(Int::new(site, operand)),
            Type::Float(float) => Self::Float(float, site.location(operand)),
            _ => Self::String(Sequence::new(site, operand)),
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
            Self::String(string) => text.extend(string.bytes(&frame)),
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
    let ends_line = !matches!(op, OutputOp::Print | OutputOp::PrintError);
    let data_string = (op == OutputOp::String && *site.ty(src) != Type::String).then(|| Word::new(site, src));
    let src = Printable::new(site, src);
    body(move |task, frame| {
        match data_string.map(|number| number.get(frame)) {
            Some(number) => choose_data_string(task, number)?,
            None => src.write(&mut task.workspace, frame, 10),
        }
        task.workspace.text.extend(ends_line.then_some(b'\n'));
        task.console.print(stream, &task.workspace.text).map_err(|error| task.stop(Stop::Output(error)))
    })
}

/// Makes the data string with this number the workspace's text.
fn choose_data_string(task: &mut Task, number: i128) -> Result<(), Fault> {
    let strings = &task.image.module.strings;
    let Some(string) = usize::try_from(number).ok().and_then(|number| strings.get(number)) else {
        return Err(task.panic(format!("data string {number} is out of range for {} strings", strings.len())));
    };
    task.workspace.text.clone_from(string);
    Ok(())
}
