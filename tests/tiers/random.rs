//! Random types and values, which crowd around the places where arithmetic goes wrong. A seed gives the same ones on
//! every target, so nothing here draws a `usize`.

use crate::common::value::{Type, Value, int_type};
use crate::instruction::Role;
use crate::model::exact::{Exact, ONE, TWO, ZERO};
use crate::model::{float, integer};
use apvm::num::{IntType, Overflow, Rounding};
use fastrand::Rng;

/// Both sides of each width at which a value needs another byte, word or limb, or leaves the machine's registers.
pub const WIDTHS: [u32; 18] = [1, 7, 8, 16, 31, 32, 33, 63, 64, 65, 127, 128, 129, 192, 255, 256, 257, 500];

pub trait Random {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T;
    fn one_in(&mut self, count: u32) -> bool;
}

impl Random for Rng {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.u32(..choices.len() as u32) as usize].clone()
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }
}

/// Half of them truncate, which has paths of its own in both tiers.
pub fn with_modes(rng: &mut Rng, ty: IntType) -> IntType {
    let rounding = if rng.bool() { Rounding::TowardZero } else { rng.pick(&Rounding::DETERMINISTIC) };
    ty.with_overflow(rng.pick(&Overflow::ALL)).with_rounding(rounding)
}

pub fn integer_type(rng: &mut Rng) -> IntType {
    let width = match rng.u32(..8) {
        0 => 64,
        1 | 2 => rng.u32(1..=64),
        3 => rng.u32(65..=320),
        _ => rng.pick(&WIDTHS),
    };
    let ty = int_type(width, rng.bool());
    with_modes(rng, ty)
}

/// What an operand will meet. Its values are often made to suit these.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub role: Role,
    pub result: Type,
    /// Another operand of the same instruction.
    pub neighbour: Option<&'a Value>,
}

pub fn value(rng: &mut Rng, ty: Type) -> Value {
    operand(rng, ty, Context { role: Role::Plain, result: ty, neighbour: None })
}

pub fn operand(rng: &mut Rng, ty: Type, context: Context) -> Value {
    match ty {
        Type::Bool => Value::Bool(rng.bool()),
        Type::Int(int) => Value::Int(integer_operand(rng, int, context).wrap(int)),
        Type::F32 if rng.one_in(4) => Value::F32(encoding(rng, 8, 23) as u32),
        Type::F64 if rng.one_in(4) => Value::F64(encoding(rng, 11, 52)),
        Type::F32 => Value::F32((float_operand(rng, context) as f32).to_bits().wrapping_add_signed(nudge(rng))),
        Type::F64 => Value::F64(float_operand(rng, context).to_bits().wrapping_add_signed(nudge(rng).into())),
        Type::String => Value::String(text(rng, context)),
        Type::Number(number) => unreachable!("{number} has its values in `numbers`"),
    }
}

fn nudge(rng: &mut Rng) -> i32 {
    rng.pick(&[-1, 0, 0, 1])
}

/// Up to `width` bits, in limbs of which many are all zeros or all ones, so that carries run far.
fn bits(rng: &mut Rng, width: u32) -> Exact {
    let limbs = (0..width.div_ceil(64)).fold(ZERO, |high, _| {
        let any = rng.u64(..);
        high * Exact::power_of_two(64) + Exact::new(rng.pick(&[0, u64::MAX, 1 << 63, any, any, any, any, any]))
    });
    limbs % Exact::power_of_two(width)
}

fn limit(rng: &mut Rng, ty: IntType) -> Exact {
    rng.pick(&<[Exact; 2]>::from(Exact::limits(ty)))
}

fn integer_operand(rng: &mut Rng, ty: IntType, context: Context) -> Exact {
    let target = if let Type::Int(result) = context.result { result } else { ty };
    let near = match (context.role, context.neighbour) {
        (Role::Radix, _) if !rng.one_in(8) => Exact::new(rng.u32(2..=36)),
        (Role::Shift(most) | Role::Rotation(most) | Role::Position(most), _) if !rng.one_in(4) => {
            let within = rng.u32(..=most);
            let count = Exact::new(rng.pick(&[within, within, within, within, 0, 64, 128, most]));
            // A count whose low word looks harmless.
            if rng.one_in(8) { count + Exact::power_of_two(rng.pick(&[32, 63, 64, 128])) } else { count }
        }
        (Role::Radicand, _) if rng.bool() => {
            let root = bits(rng, ty.width().div_ceil(2));
            (&root + Exact::new(rng.bool())) * root
        }
        (_, Some(Value::Int(neighbour))) if rng.bool() => related(rng, Exact::of(neighbour), target),
        _ => lone(rng, ty, target),
    };
    near + Exact::new(nudge(rng))
}

/// An operand that brings a sum, a product or a shift to the edge of `target`, or a quotient to a tie.
fn related(rng: &mut Rng, neighbour: Exact, target: IntType) -> Exact {
    let (limit, multiple) = (limit(rng, target), &neighbour * Exact::new(rng.i8(-9..=9)));
    match (rng.u32(..9), neighbour.to_u32()) {
        (0, _) => limit - neighbour,
        (1, _) => limit + neighbour,
        (2, _) if neighbour != ZERO => limit / neighbour,
        (3, Some(count)) if count <= target.width() => limit / Exact::power_of_two(count),
        (4 | 5, _) => multiple + neighbour / TWO,
        (6, _) => multiple,
        (7, _) => neighbour * TWO,
        _ => neighbour,
    }
}

fn lone(rng: &mut Rng, ty: IntType, target: IntType) -> Exact {
    let length = rng.u32(..=ty.width());
    let magnitude = match rng.u32(..10) {
        0 | 1 => return limit(rng, ty),
        2 => return limit(rng, target),
        3 => Exact::new(rng.u32(..4)),
        4 => Exact::power_of_two(length),
        5 => Exact::power_of_two(rng.pick(&[31, 32, 63, 64, 127, 128])),
        // One bit more than a float holds, so that a conversion meets a tie.
        6 => {
            let precision = rng.pick(&[f32::MANTISSA_DIGITS, f64::MANTISSA_DIGITS]);
            let significand = Exact::power_of_two(precision) + bits(rng, precision - 1) * TWO + ONE;
            significand * Exact::power_of_two(length.saturating_sub(precision + 1))
        }
        7 => bits(rng, length),
        _ => bits(rng, ty.width()),
    };
    if ty.is_signed() && rng.bool() { -&magnitude } else { magnitude }
}

/// Any float, but most often a zero, a subnormal, the largest, an infinity or a NaN of either kind.
fn encoding(rng: &mut Rng, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let (top_exponent, full_fraction) = ((1 << exponent_bits) - 1, (1 << fraction_bits) - 1);
    let (exponent, fraction) = (rng.u64(..=top_exponent), rng.u64(..=full_fraction));
    let exponent = rng.pick(&[0, 0, 1, top_exponent - 1, top_exponent, top_exponent, exponent, exponent]);
    let fraction = rng.pick(&[0, 0, 0, 1, full_fraction, fraction, fraction]);
    (u64::from(rng.bool()) << exponent_bits | exponent) << fraction_bits | fraction
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent.min(1023) + 1023) as u64) << 52)
}

fn float_operand(rng: &mut Rng, context: Context) -> f64 {
    let width = if let Type::Int(result) = context.result { result.width() as i32 } else { 64 };
    let quarters = f64::from(rng.i8(-6..=6)) / 4.0;
    let neighbour = context.neighbour.filter(|value| matches!(value, Value::F32(_) | Value::F64(_)));
    let magnitude = match (rng.u32(..8), neighbour.map(float::number).filter(|number| !number.is_nan())) {
        (0 | 1, Some(neighbour)) => neighbour,
        (0 | 2, _) => power_of_two(width - rng.i32(0..=1)) + quarters,
        (3, _) => power_of_two(rng.pick(&[-149, -150, -126, -64, -11, 23, 31, 52, 53, 63, 64, 116, 128])),
        (4, _) => (rng.u64(..) >> rng.u32(12..64)) as f64 + 0.5,
        // Halfway between two of the `f32`s.
        (5, _) => f64::from(rng.u32(1 << 24..1 << 25) | 1) * power_of_two(rng.i32(-175..=104)),
        (6, _) => rng.f64() * power_of_two(rng.i32(-12..=width + 60)),
        _ => quarters * 2.0,
    };
    if rng.bool() { -magnitude } else { magnitude }
}

/// Digits for `parse`, in the neighbour's radix, with a fault in some.
fn text(rng: &mut Rng, context: Context) -> String {
    let Role::Digits(ty) = context.role else { return (0..rng.u32(..12)).map(|_| rng.alphanumeric()).collect() };
    let radix = context.neighbour.and_then(|radix| radix.int().to_u64()).map_or(10, |radix| radix.clamp(2, 36));
    let digits = integer::format(&(lone(rng, ty, ty) + Exact::new(nudge(rng))), radix as u32);
    match rng.u32(..12) {
        0 => digits.to_uppercase(),
        1 => format!("{}{digits}", rng.pick(&["+", "-", "00", " "])),
        2 => format!("{digits}{}", rng.pick(&["z", "_", "0", "."])),
        3 => rng.pick(&["", "-", "+", "-0"]).into(),
        _ => digits,
    }
}
