//! Plain work on integers of any width, which needs less than numbers in general do. The arithmetic is all in `num`; this finds the operands and raises the faults.

use super::operand::{Int, IntResult, Word};
use super::{Body, body, infallible};
use crate::bytecode::*;
use crate::num::{IntRef, IntType, Overflow, Scratch};
use crate::runtime::{Fault, FaultKind, Frame, Site};

fn trap_if(overflowed: bool) -> Result<(), Fault> {
    if overflowed { Err(FaultKind::Overflow.into()) } else { Ok(()) }
}

/// A routine that computes `dst` and may fault.
fn fallible(
    dst: IntResult,
    compute: impl Fn(&mut [u64], &Frame, &mut Scratch) -> Result<(), Fault> + Send + Sync + 'static,
) -> Body {
    body(move |task, frame| dst.write(task, frame, |out, scratch| compute(out, &frame, scratch)))
}

/// A routine that computes `dst` and cannot fault.
fn total(dst: IntResult, compute: impl Fn(&mut [u64], &Frame) + Send + Sync + 'static) -> Body {
    fallible(dst, move |out, frame, _| {
        compute(out, frame);
        Ok(())
    })
}

/// Any count past every width is as good as any other.
fn shift_count(count: IntRef) -> Result<u64, Fault> {
    if count.is_negative() { Err(FaultKind::NegativeShift.into()) } else { Ok(count.to_u64().unwrap_or(u64::MAX)) }
}

pub fn arithmetic(
    site: Site,
    op: ArithmeticOp,
    dst: Reg,
    overflowed: Option<Reg>,
    lhs: Operand,
    rhs: Operand,
) -> Option<Body> {
    let (dst, lhs, rhs) = (IntResult::new(site, dst), Int::new(site, lhs), Int::new(site, rhs));
    // One closure for each operator, so that the choice is made now and not on every run.
    macro_rules! routine {
        (|$ty:ident, $out:ident, $a:ident, $b:ident, $scratch:pat_param| $overflows:expr) => {
            match overflowed.map(|reg| site.slot(reg)) {
                None => fallible(dst, move |$out, frame, $scratch| {
                    let ($ty, $a, $b) = (dst.ty, lhs.get(frame), rhs.get(frame));
                    trap_if($overflows)
                }),
                Some(flag) => fallible(dst, move |$out, frame, $scratch| {
                    let ($ty, $a, $b) = (dst.ty.with_overflow(Overflow::Trap), lhs.get(frame), rhs.get(frame));
                    frame.set(flag, u64::from($overflows));
                    Ok(())
                }),
            }
        };
    }
    Some(match op {
        ArithmeticOp::Add => routine!(|ty, out, a, b, scratch| ty.add(out, a, b, scratch)),
        ArithmeticOp::Sub => routine!(|ty, out, a, b, scratch| ty.sub(out, a, b, scratch)),
        ArithmeticOp::Mul => routine!(|ty, out, a, b, scratch| ty.mul(out, a, b, scratch)),
        ArithmeticOp::Div => routine!(|ty, out, a, b, scratch| ty.div(out, a, b, scratch)?),
        ArithmeticOp::Rem => routine!(|ty, out, a, b, scratch| ty.rem(out, a, b, scratch)?),
        ArithmeticOp::Gcd => routine!(|ty, out, a, b, scratch| ty.gcd(out, a, b, scratch)),
        ArithmeticOp::Shl => routine!(|ty, out, a, b, _| ty.shl(out, a.limbs, shift_count(b)?)),
        _ => return None,
    })
}

pub fn unary(site: Site, op: UnaryOp, dst: Reg, src: Operand) -> Option<Body> {
    let (dst, src) = (IntResult::new(site, dst), Int::new(site, src));
    Some(match op {
        UnaryOp::Neg => fallible(dst, move |out, frame, scratch| trap_if(dst.ty.neg(out, src.get(frame), scratch))),
        UnaryOp::Abs => fallible(dst, move |out, frame, scratch| trap_if(dst.ty.abs(out, src.get(frame), scratch))),
        UnaryOp::Sqrt => {
            fallible(dst, move |out, frame, scratch| trap_if(dst.ty.sqrt(out, src.get(frame), scratch)?))
        }
        _ => return None,
    })
}

/// From an integer or a bool.
pub fn convert(site: Site, dst: Reg, src: Operand) -> Body {
    let (dst, src) = (IntResult::new(site, dst), Int::new(site, src));
    fallible(dst, move |out, frame, _| trap_if(dst.ty.convert(out, src.get(frame))))
}

pub fn extreme(site: Site, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Body {
    let (lhs, rhs) = (Int::new(site, lhs), Int::new(site, rhs));
    total(IntResult::new(site, dst), move |out, frame| {
        let (a, b) = (lhs.get(frame), rhs.get(frame));
        out.copy_from_slice(if a.compare(b).is_lt() == op.takes_lesser() { a.limbs } else { b.limbs });
    })
}

pub fn bitwise(site: Site, op: BitwiseOp, dst: Reg, lhs: Operand, rhs: Operand) -> Body {
    fn limbwise(dst: IntResult, lhs: Int, rhs: Int, op: impl Fn(u64, u64) -> u64 + Send + Sync + 'static) -> Body {
        total(dst, move |out, frame| {
            for ((out, &a), &b) in out.iter_mut().zip(lhs.get(frame).limbs).zip(rhs.get(frame).limbs) {
                *out = op(a, b);
            }
        })
    }
    let (dst, lhs, rhs) = (IntResult::new(site, dst), Int::new(site, lhs), Int::new(site, rhs));
    match op {
        BitwiseOp::And => limbwise(dst, lhs, rhs, |a, b| a & b),
        BitwiseOp::Or => limbwise(dst, lhs, rhs, |a, b| a | b),
        BitwiseOp::Xor => limbwise(dst, lhs, rhs, |a, b| a ^ b),
        BitwiseOp::AndNot => limbwise(dst, lhs, rhs, |a, b| a & !b),
    }
}

pub fn shift(site: Site, op: ShiftOp, dst: Reg, src: Operand, count: Operand) -> Body {
    let (dst, src, count) = (IntResult::new(site, dst), Int::new(site, src), Int::new(site, count));
    fallible(dst, move |out, frame, _| {
        let (ty, limbs, count) = (dst.ty, src.get(frame).limbs, count.get(frame));
        match op {
            ShiftOp::Right => ty.shr(out, limbs, shift_count(count)?),
            ShiftOp::RotateLeft => ty.rotate_left(out, limbs, ty.rem_euclid_width(count)),
            ShiftOp::RotateRight => ty.rotate_left(out, limbs, (ty.width() - ty.rem_euclid_width(count)) % ty.width()),
        }
        Ok(())
    })
}

pub fn permute(site: Site, op: PermuteOp, dst: Reg, src: Operand) -> Body {
    let permute = match op {
        PermuteOp::Not => IntType::not,
        PermuteOp::ReverseBits => IntType::reverse_bits,
        PermuteOp::SwapBytes => IntType::swap_bytes,
    };
    let src = Int::new(site, src);
    total(IntResult::new(site, dst), move |out, frame| permute(src.ty, out, src.get(frame).limbs))
}

pub fn count(site: Site, op: CountOp, dst: Reg, src: Operand) -> Body {
    let (dst, src) = (site.slot(dst), Int::new(site, src));
    infallible(move |frame| {
        let value = src.get(&frame);
        let count: i64 = match op {
            CountOp::LeadingZeros => src.ty.leading_zeros(value.limbs).into(),
            CountOp::TrailingZeros => src.ty.trailing_zeros(value.limbs).into(),
            CountOp::Ones => src.ty.count_ones(value.limbs).into(),
            CountOp::Length => value.bit_len().into(),
            CountOp::Log2 => i64::from(value.bit_len()) - 1,
        };
        frame.set(dst, count as u64);
    })
}

fn field_position(low_bit: i128, field: IntType, whole: IntType) -> Result<u32, Fault> {
    let inside = u32::try_from(low_bit).ok().filter(|&low_bit| low_bit <= whole.width() - field.width());
    inside.ok_or(FaultKind::BitField.into())
}

pub fn extract(site: Site, dst: Reg, src: Operand, low_bit: Operand) -> Body {
    let (dst, src, low_bit) = (IntResult::new(site, dst), Int::new(site, src), Word::new(site, low_bit));
    fallible(dst, move |out, frame, _| {
        dst.ty.extract(out, src.get(frame), field_position(low_bit.get(*frame), dst.ty, src.ty)?);
        Ok(())
    })
}

pub fn insert(site: Site, dst: Reg, src: Operand, field: Operand, low_bit: Operand) -> Body {
    let (src, field, low_bit) = (Int::new(site, src), Int::new(site, field), Word::new(site, low_bit));
    fallible(IntResult::new(site, dst), move |out, frame, _| {
        let low_bit = field_position(low_bit.get(*frame), field.ty, src.ty)?;
        out.copy_from_slice(src.get(frame).limbs);
        src.ty.insert(out, field.get(frame), field.ty.width(), low_bit);
        Ok(())
    })
}

pub fn concat(site: Site, dst: Reg, high: Operand, low: Operand) -> Body {
    let (dst, high, low) = (IntResult::new(site, dst), Int::new(site, high), Int::new(site, low));
    total(dst, move |out, frame| {
        out.fill(0);
        dst.ty.insert(out, low.get(frame), low.ty.width(), 0);
        dst.ty.insert(out, high.get(frame), high.ty.width(), low.ty.width());
    })
}
