//! Numbers of any types, by the one rule. The arithmetic is all in `num`; this says which of it each instruction means.

use super::number_operand::{Number, NumberResult};
use super::operand::Word;
use super::{Body, Order, body, infallible};
use crate::bytecode::*;
use crate::num::*;
use crate::runtime::{FaultKind, Site, Slot};

type Outcome = Result<(), NumberError>;

/// A routine that fits what `compute` makes of the operands.
fn fitting<const N: usize>(
    site: Site,
    dst: NumberResult,
    operands: [Operand; N],
    compute: impl Fn(NumberMut, [NumberRef; N], &mut Context) -> Outcome + Send + Sync + 'static,
) -> Body {
    let operands = operands.map(|operand| Number::new(site, operand));
    body(move |task, frame| {
        let mut spares = [[0; 2]; N];
        let mut spares = spares.iter_mut();
        let values = operands.map(|operand| operand.get(&frame, spares.next().expect("each operand has one")));
        dst.write(task, frame, &values, |out, context| compute(out, values, context))
    })
}

/// An integer, or the nearest `i64`, which is as far out of every range.
fn saturated(integer: NumberRef) -> i64 {
    let exact = match integer {
        NumberRef::Int(int) => int.to_i64(),
        NumberRef::BigInt(int) => int.to_i64(),
        _ => unreachable!("the verifier requires an integer"),
    };
    exact.unwrap_or(if integer.is_sign_negative() { i64::MIN } else { i64::MAX })
}

/// Runs `shift` once its count, the last operand, is known not to be negative.
fn with_count(site: Site, count: Operand, shift: Body) -> Body {
    let count = Number::new(site, count);
    body(move |task, frame| match count.get(&frame, &mut [0; 2]).is_sign_negative() {
        true => Err(FaultKind::NegativeShift.into()),
        false => shift(task, frame),
    })
}

pub fn convert(site: Site, dst: NumberResult, src: Operand) -> Body {
    fitting(site, dst, [src], |out, [a], context| out.convert(a, context))
}

pub fn arithmetic(site: Site, op: ArithmeticOp, dst: NumberResult, lhs: Operand, rhs: Operand) -> Body {
    macro_rules! routine {
        ($method:ident) => {
            fitting(site, dst, [lhs, rhs], |out, [a, b], context| out.$method(a, b, context))
        };
    }
    let scalb = || fitting(site, dst, [lhs, rhs], |out, [a, count], context| out.scalb(a, saturated(count), context));
    match op {
        ArithmeticOp::Add => routine!(add),
        ArithmeticOp::Sub => routine!(sub),
        ArithmeticOp::Mul => routine!(mul),
        ArithmeticOp::Div => routine!(div),
        ArithmeticOp::Rem => routine!(rem),
        ArithmeticOp::Gcd => routine!(gcd),
        ArithmeticOp::Remainder => routine!(remainder),
        ArithmeticOp::Mod => routine!(modulo),
        ArithmeticOp::Pow => routine!(pow),
        ArithmeticOp::Copysign => routine!(copysign),
        ArithmeticOp::Scalb => scalb(),
        ArithmeticOp::Shl => with_count(site, rhs, scalb()),
    }
}

pub fn unary(site: Site, op: UnaryOp, dst: NumberResult, src: Operand) -> Body {
    let elementary =
        |function| fitting(site, dst, [src], move |out, [a], context| out.elementary(function, a, context));
    match op {
        UnaryOp::Neg => fitting(site, dst, [src], |out, [a], context| out.neg(a, context)),
        UnaryOp::Abs => fitting(site, dst, [src], |out, [a], context| out.abs(a, context)),
        UnaryOp::Sqrt => fitting(site, dst, [src], |out, [a], context| out.sqrt(a, context)),
        UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::Trunc | UnaryOp::Round | UnaryOp::RoundEven => {
            let direction = op.direction().expect("these have one");
            fitting(site, dst, [src], move |out, [a], context| out.round_to_integer(a, direction, context))
        }
        UnaryOp::NextUp => fitting(site, dst, [src], |out, [a], context| out.next_up(a, context)),
        UnaryOp::NextDown => fitting(site, dst, [src], |out, [a], context| out.next_down(a, context)),
        UnaryOp::Exp => elementary(Elementary::Exp),
        UnaryOp::Log => elementary(Elementary::Log),
        UnaryOp::Sin => elementary(Elementary::Sin),
        UnaryOp::Cos => elementary(Elementary::Cos),
        UnaryOp::Tan => elementary(Elementary::Tan),
        UnaryOp::Atan => elementary(Elementary::Atan),
        UnaryOp::Tanh => elementary(Elementary::Tanh),
    }
}

pub fn ternary(site: Site, op: TernaryOp, dst: NumberResult, operands: [Operand; 3]) -> Body {
    match op {
        TernaryOp::Fma => fitting(site, dst, operands, |out, [a, b, c], context| out.fma(a, b, c, context)),
        TernaryOp::MulMod => fitting(site, dst, operands, |out, [a, b, c], context| out.mul_mod(a, b, c, context)),
        TernaryOp::PowMod => fitting(site, dst, operands, |out, [a, b, c], context| out.pow_mod(a, b, c, context)),
    }
}

pub fn extreme(site: Site, op: ExtremeOp, dst: NumberResult, lhs: Operand, rhs: Operand) -> Body {
    fitting(site, dst, [lhs, rhs], move |out, [a, b], context| match op {
        ExtremeOp::Min => out.min(a, b, context),
        ExtremeOp::Max => out.max(a, b, context),
        ExtremeOp::MinNum => out.min_num(a, b, context),
        ExtremeOp::MaxNum => out.max_num(a, b, context),
    })
}

pub fn inverse(site: Site, dst: NumberResult, src: Operand, modulus: Operand) -> Body {
    fitting(site, dst, [src, modulus], |out, [a, modulus], context| out.inv_mod(a, modulus, context))
}

pub fn pi(site: Site, dst: NumberResult) -> Body {
    fitting(site, dst, [], |out, [], context| out.pi(context))
}

/// A routine whose result and operands are all `bigint`s.
fn on_bigints<const N: usize>(
    site: Site,
    dst: NumberResult,
    operands: [Operand; N],
    compute: impl Fn(&mut BigInt, [BigIntRef; N]) + Send + Sync + 'static,
) -> Body {
    fitting(site, dst, operands, move |out, operands, _| {
        let NumberMut::BigInt(out, _) = out else { unreachable!("the verifier requires a bigint") };
        compute(out, operands.map(bigint));
        Ok(())
    })
}

fn bigint(number: NumberRef<'_>) -> BigIntRef<'_> {
    let NumberRef::BigInt(int) = number else { unreachable!("the verifier requires a bigint") };
    int
}

pub fn bitwise(site: Site, op: BitwiseOp, dst: NumberResult, lhs: Operand, rhs: Operand) -> Body {
    on_bigints(site, dst, [lhs, rhs], move |out, [a, b]| match op {
        BitwiseOp::And => out.set_and(a, b),
        BitwiseOp::Or => out.set_or(a, b),
        BitwiseOp::Xor => out.set_xor(a, b),
        BitwiseOp::AndNot => out.set_and_not(a, b),
    })
}

pub fn not(site: Site, dst: NumberResult, src: Operand) -> Body {
    on_bigints(site, dst, [src], |out, [a]| out.set_not(a))
}

/// `shr` rounds down whatever the type's mode.
pub fn shift_right(site: Site, dst: NumberResult, src: Operand, count: Operand) -> Body {
    let shift = fitting(site, dst, [src, count], |out, [a, count], context| {
        let out = match out {
            NumberMut::Int(limbs, ty) => NumberMut::Int(limbs, ty.with_rounding(Rounding::Down)),
            NumberMut::Fixed(limbs, ty) => NumberMut::Fixed(limbs, ty.with_rounding(Rounding::Down)),
            NumberMut::BigInt(int, _) => NumberMut::BigInt(int, Rounding::Down),
            _ => unreachable!("the verifier requires an integer or fixed point"),
        };
        out.scalb(a, -saturated(count), context)
    });
    with_count(site, count, shift)
}

/// A routine that writes one word.
fn query(
    site: Site,
    dst: Slot,
    src: Operand,
    answer: impl Fn(NumberRef, &mut Context) -> Result<i64, &'static str> + Send + Sync + 'static,
) -> Body {
    let src = Number::new(site, src);
    body(move |task, frame| match answer(src.get(&frame, &mut [0; 2]), &mut task.workspace.context) {
        Ok(word) => {
            frame.set(dst, word as u64);
            Ok(())
        }
        Err(message) => Err(task.panic(message.into())),
    })
}

pub fn count(site: Site, op: CountOp, dst: Reg, src: Operand) -> Body {
    query(site, site.slot(dst), src, move |a, context| match (op, a) {
        (CountOp::TrailingZeros, _) => Ok(bigint(a).trailing_zeros() as i64),
        (CountOp::Ones, _) => Ok(bigint(a).count_ones() as i64),
        (_, NumberRef::BigInt(int)) => Ok(int.bit_len() as i64 - i64::from(op == CountOp::Log2)),
        _ => a.log2(context).ok_or("`log2` needs a finite number other than zero"),
    })
}

pub fn classify(site: Site, property: Property, dst: Reg, src: Operand) -> Body {
    query(site, site.slot(dst), src, move |a, context| {
        Ok(i64::from(match property {
            Property::Nan => a.is_nan(),
            Property::Infinite => a.is_infinite(),
            Property::SignBit => a.is_sign_negative(),
            Property::Prime => a.is_probably_prime(context),
        }))
    })
}

pub fn inspect(site: Site, attribute: Attribute, dst: Reg, src: Operand) -> Body {
    if matches!(attribute, Attribute::Numerator | Attribute::Denominator) {
        return fitting(site, NumberResult::new(site, dst), [src], move |out, [a], context| {
            let NumberRef::Rat(ratio) = a else { unreachable!("the verifier requires a rat") };
            let (numerator, denominator) = ratio.parts();
            out.convert(
                NumberRef::BigInt(if attribute == Attribute::Numerator { numerator } else { denominator }),
                context,
            )
        });
    }
    query(site, site.slot(dst), src, move |a, _| {
        let NumberRef::BigFloat(BigFloatRef { precision, rounding, accuracy, .. }) = a else {
            unreachable!("the verifier requires a bigfloat")
        };
        Ok(match attribute {
            Attribute::Precision => precision.into(),
            Attribute::Mode => rounding as i64,
            _ => accuracy as i64,
        })
    })
}

pub fn precision(site: Site, dst: NumberResult, bits: Operand, mode: Operand) -> Body {
    let (bits, mode) = (Word::new(site, bits), Word::new(site, mode));
    body(move |task, frame| {
        let (bits, mode) = (bits.get(frame), mode.get(frame));
        let Some(&rounding) = usize::try_from(mode).ok().and_then(|mode| Rounding::ALL.get(mode)) else {
            return Err(task.panic(format!("there is no rounding mode {mode}")));
        };
        let Ok(bits) = u32::try_from(bits) else {
            return Err(task.panic(format!("a precision of {bits} bits is outside 1 to {}", MAX_PRECISION)));
        };
        dst.write(task, frame, &[], |out, _| match out {
            NumberMut::BigFloat(out) => out.reset(bits, rounding),
            _ => unreachable!("the verifier requires a bigfloat"),
        })
    })
}

pub fn compare(
    site: Site,
    dst: Slot,
    lhs: Operand,
    rhs: Operand,
    answer: impl Fn(Order) -> i64 + Send + Sync + 'static,
) -> Body {
    let (lhs, rhs) = (Number::new(site, lhs), Number::new(site, rhs));
    body(move |task, frame| {
        let (mut left, mut right) = ([0; 2], [0; 2]);
        let (a, b) = (lhs.get(&frame, &mut left), rhs.get(&frame, &mut right));
        let order = a.compare(b, &mut task.workspace.context).ok_or_else(|| b.is_nan().cmp(&a.is_nan()));
        frame.set(dst, answer(order) as u64);
        Ok(())
    })
}

pub fn bitcast(site: Site, dst: Reg, src: Operand) -> Body {
    let holder = Value::holder(site.number_type(dst)).expect("the type has a width").with_overflow(Overflow::Wrap);
    let (words, dst, src) = (site.words(dst), site.slot(dst), site.location(src));
    let top = holder.limb_count() as u32 - 1;
    let top_limb = IntType::new(holder.width() - top * 64, holder.is_signed()).expect("the top limb has bits");
    infallible(move |frame| {
        frame.copy(dst, src, words);
        let mut wrapped = [0];
        top_limb.convert(&mut wrapped, IntRef { limbs: &[frame.get(dst.word(top))], signed: false });
        frame.write(dst.word(top), wrapped);
        // A padding bit may have a limb to itself.
        frame.zero(dst.word(top + 1), words - (top + 1));
    })
}
