//! Arithmetic on integers and fixed point of one word. An instruction becomes plain operations on words that give its
//! exact result, and then only those that are needed to fit that: a shift, a wrap, a clamp or a check.

use super::bits::{And, ShiftLeft, ShiftRight};
use super::extent::{Extent, Reading, value};
use super::lower::{Lowering, NoShortcut, Shortcut, raise, require};
use super::rounding::{MAX_DROPPED_BITS, Rounder};
use super::threading::{Ip, Next, Operation, Step};
use super::value::{Input, Operator, operators};
use crate::bytecode::{ArithmeticOp, ExtremeOp, Operand, Reg, UnaryOp};
use crate::num::{IntType, Overflow, Rounding};
use crate::runtime::{FaultKind, Position, Slot};

operators! {
    Add, commutes: true, |a, b| a.wrapping_add(b);
    Sub, commutes: false, |a, b| a.wrapping_sub(b);
    Mul, commutes: true, |a, b| a.wrapping_mul(b);
    Min, commutes: true, |a, b| (a as i64).min(b as i64) as u64;
    Max, commutes: true, |a, b| (a as i64).max(b as i64) as u64;
}

/// Keeps the bits that a type has, and extends its sign.
#[derive(Clone, Copy)]
pub struct Wrap {
    pub mask: u64,
    sign: u64,
}

impl Wrap {
    pub fn to(ty: IntType) -> Self {
        Self { mask: u64::MAX >> (64 - ty.width()), sign: u64::from(ty.is_signed()) << (ty.width() - 1) }
    }

    #[inline(always)]
    pub fn on(self, word: u64) -> u64 {
        (word & self.mask ^ self.sign).wrapping_sub(self.sign)
    }
}

impl Operator for Wrap {
    #[inline(always)]
    fn apply(&self, word: u64, _: u64) -> u64 {
        self.on(word)
    }
}

/// An operator and the wrap after it, which are too often together to be two operations.
#[derive(Clone, Copy)]
pub struct Wrapping<O>(O, Wrap);

impl<O: Operator> Operator for Wrapping<O> {
    const COMMUTES: bool = O::COMMUTES;

    #[inline(always)]
    fn apply(&self, lhs: u64, rhs: u64) -> u64 {
        self.1.on(self.0.apply(lhs, rhs))
    }
}

#[derive(Clone, Copy)]
pub struct Clamp(i64, i64);

impl Operator for Clamp {
    #[inline(always)]
    fn apply(&self, word: u64, _: u64) -> u64 {
        (word as i64).max(self.0).min(self.1) as u64
    }
}

#[derive(Clone, Copy)]
pub struct Round(Rounder, u32);

impl Operator for Round {
    #[inline(always)]
    fn apply(&self, word: u64, _: u64) -> u64 {
        self.0.shift(word as i64, self.1) as u64
    }
}

/// Faults unless the word in a slot is within the limits.
#[derive(Clone, Copy)]
struct Trap(Slot, Clamp, Position);

impl Operation for Trap {
    #[inline(always)]
    fn run<N: Next>(&self, step: Step) -> Ip {
        let (value, Clamp(least, greatest)) = (step.frame.get(self.0) as i64, self.1);
        if value < least || value > greatest {
            return raise(self.2, step.frame, step.task, FaultKind::Overflow);
        }
        N::proceed(step)
    }
}

/// What it takes to fit an exact result, of which only the low word is known, to a register.
#[derive(Clone, Copy)]
struct Fit {
    dst: Slot,
    ty: IntType,
    left_bits: u32,
    right: Option<(Rounder, u32)>,
    may_overflow: bool,
}

/// Where a product waits to be added. A constant may need the other temporary.
const PARTIAL: Slot = Slot::TEMPORARIES[1];

impl Lowering<'_> {
    fn plan_fit(&self, dst: Reg, exact: Extent) -> Shortcut<Fit> {
        let (ty, goal) = (self.word_type(dst)?, self.extent(dst)?);
        let (scaled, left_bits, right) = if goal.scale >= exact.scale {
            exact.refined(goal.scale).map(|(scaled, bits)| (scaled, bits, None))?
        } else {
            let bits = goal.scale.abs_diff(exact.scale);
            require(bits <= MAX_DROPPED_BITS)?;
            let greatest = exact.greatest.saturating_add((1 << bits) - 1);
            require(Extent { greatest, ..exact }.fits_i64())?;
            let scaled = Extent { least: exact.least >> bits, greatest: greatest >> bits, ..goal };
            (scaled, 0, Some((Rounder::new(ty.rounding())?, bits)))
        };
        let may_overflow = !scaled.is_within(goal);
        require(!may_overflow || ty.overflow() == Overflow::Wrap || scaled.fits_i64())?;
        Ok(Fit { dst: self.site.slot(dst), ty, left_bits, right, may_overflow })
    }

    fn fit(&mut self, Fit { dst, ty, left_bits, right, may_overflow }: Fit, exact: Input) {
        let mut word = self.shifted(exact, left_bits, dst);
        if let Some((rounder, bits)) = right {
            match ty.rounding() {
                Rounding::Down => self.binary(ShiftRight, dst, word, Input::Constant(bits.into())),
                _ => self.apply(Round(rounder, bits), dst, word),
            }
            word = Input::Slot(dst);
        }
        let limits = Extent::of(ty, 0);
        let limits = Clamp(limits.least as i64, limits.greatest.min(i64::MAX.into()) as i64);
        match ty.overflow() {
            _ if !may_overflow => self.assign_word(dst, word),
            Overflow::Wrap => self.wrap_word(ty, dst, word),
            Overflow::Sat => self.apply(limits, dst, word),
            Overflow::Trap => {
                self.assign_word(dst, word);
                self.code.push(Trap(dst, limits, self.site.position));
            }
        }
    }

    pub fn wrap_word(&mut self, ty: IntType, dst: Slot, word: Input) {
        match (ty.width(), ty.is_signed()) {
            (64, _) => self.assign_word(dst, word),
            (_, true) => self.apply(Wrap::to(ty), dst, word),
            (_, false) => self.binary(And, dst, word, Input::Constant(Wrap::to(ty).mask)),
        }
    }

    fn shifted(&mut self, word: Input, bits: u32, room: Slot) -> Input {
        match word {
            _ if bits == 0 => word,
            Input::Constant(constant) => Input::Constant(constant << bits),
            Input::Slot(_) => {
                self.binary(ShiftLeft, room, word, Input::Constant(bits.into()));
                Input::Slot(room)
            }
        }
    }

    /// Fits what an operator gives.
    fn fit_result(&mut self, fit: Fit, op: impl Operator, lhs: Input, rhs: Input) {
        let only_wraps = fit.left_bits == 0 && fit.right.is_none() && fit.ty.overflow() == Overflow::Wrap;
        if only_wraps && fit.may_overflow && fit.ty.width() < 64 {
            return self.binary(Wrapping(op, Wrap::to(fit.ty)), fit.dst, lhs, rhs);
        }
        self.binary(op, fit.dst, lhs, rhs);
        self.fit(fit, Input::Slot(fit.dst));
    }

    /// `emit` leaves the low word of the exact result in the slot that it is given.
    pub fn exactly(&mut self, dst: Reg, exact: Extent, emit: impl FnOnce(&mut Self, Slot)) -> Shortcut {
        let (fit, dst) = (self.plan_fit(dst, exact)?, self.site.slot(dst));
        emit(self, dst);
        self.fit(fit, Input::Slot(dst));
        Ok(())
    }

    pub fn convert(&mut self, dst: Reg, src: Operand) -> Shortcut {
        self.scale_up(dst, src, 0)
    }

    fn scale_up(&mut self, dst: Reg, src: Operand, bits: i32) -> Shortcut {
        let extent = self.extent(src)?;
        let fit = self.plan_fit(dst, Extent { scale: extent.scale - bits, ..extent })?;
        match (fit.left_bits, self.input(src)) {
            (bits @ 1.., word @ Input::Slot(_)) => {
                self.fit_result(Fit { left_bits: 0, ..fit }, ShiftLeft, word, Input::Constant(bits.into()))
            }
            (_, word) => self.fit(fit, word),
        }
        Ok(())
    }

    pub fn arithmetic(&mut self, op: ArithmeticOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        match op {
            ArithmeticOp::Add | ArithmeticOp::Sub => self.sum(dst, lhs, rhs, op == ArithmeticOp::Sub),
            ArithmeticOp::Mul => self.product(dst, lhs, rhs),
            ArithmeticOp::Div | ArithmeticOp::Rem => self.division(dst, lhs, rhs, op == ArithmeticOp::Rem),
            ArithmeticOp::Shl => match self.site.constant_word(rhs) {
                Some(bits @ ..64) => self.scale_up(dst, lhs, bits as i32),
                _ => self.shift_left(dst, lhs, rhs),
            },
            _ => Err(NoShortcut),
        }
    }

    fn sum(&mut self, dst: Reg, lhs: Operand, rhs: Operand, subtracts: bool) -> Shortcut {
        let (a, b) = (self.extent(lhs)?, self.extent(rhs)?);
        let (exact, bits) = a.sum(if subtracts { b.negated() } else { b })?;
        let Ok(fit) = self.plan_fit(dst, exact) else {
            require(bits == [0, 0])?;
            let op = move |a: i64, b| if subtracts { a.checked_sub(b) } else { a.checked_add(b) };
            return self.while_it_fits(dst, exact.scale, [lhs, rhs], op);
        };
        let (a, b) = (self.input(lhs), self.input(rhs));
        match (self.shifted(a, bits[0], PARTIAL), self.shifted(b, bits[1], PARTIAL)) {
            (a, b) if !subtracts => self.fit_result(fit, Add, a, b),
            (a, Input::Constant(b)) => self.fit_result(fit, Add, a, Input::Constant(b.wrapping_neg())),
            (a, b) => self.fit_result(fit, Sub, a, b),
        }
        Ok(())
    }

    fn product(&mut self, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let exact = self.extent(lhs)?.product(self.extent(rhs)?);
        let plain = self.plan_fit(dst, exact).map(|fit| self.fit_result(fit, Mul, self.input(lhs), self.input(rhs)));
        plain.or_else(|_| {
            let goal = self.extent(dst)?;
            let bits = u32::try_from(exact.scale - goal.scale).or(Err(NoShortcut))?;
            require(bits <= MAX_DROPPED_BITS)?;
            let rounder = Rounder::new(self.word_type(dst)?.rounding())?;
            self.while_it_fits(dst, goal.scale, [lhs, rhs], move |a, b| {
                let exact = i128::from(a) * i128::from(b);
                let bias = rounder.bias(bits, exact < 0, exact as i64 >> bits);
                ((exact + i128::from(bias)) >> (bits % 64)).try_into().ok()
            })
        })
    }

    /// For a result of the destination's scale that an `i64` may not hold. The routine takes over when it does not.
    fn while_it_fits(
        &mut self,
        dst: Reg,
        scale: i32,
        [lhs, rhs]: [Operand; 2],
        op: impl Fn(i64, i64) -> Option<i64> + Copy + 'static,
    ) -> Shortcut {
        let (goal, other) = (self.extent(dst)?, self.site.location(rhs));
        require(goal.scale == scale && goal.fits_i64() && self.common_reading(&[lhs, rhs])? == Reading::Signed)?;
        self.exactly(dst, Extent::of(IntType::I64, scale), |this, dst| {
            this.attempt(dst, lhs, move |a, frame| op(a as i64, frame.read::<1>(other)[0] as i64).map(|it| it as u64))
        })
    }

    pub fn fma(&mut self, dst: Reg, [lhs, rhs, addend]: [Operand; 3]) -> Shortcut {
        let (exact, bits) = self.extent(lhs)?.product(self.extent(rhs)?).sum(self.extent(addend)?)?;
        let fit = self.plan_fit(dst, exact)?;
        self.binary(Mul, PARTIAL, self.input(lhs), self.input(rhs));
        let product = self.shifted(Input::Slot(PARTIAL), bits[0], PARTIAL);
        let addend = self.shifted(self.input(addend), bits[1], Slot::TEMPORARIES[0]);
        self.fit_result(fit, Add, product, addend);
        Ok(())
    }

    fn shift_left(&mut self, dst: Reg, src: Operand, count: Operand) -> Shortcut {
        let (ty, dst_slot) = (self.word_type(dst)?, self.site.slot(dst));
        require(ty.overflow() == Overflow::Wrap && self.extent(dst)?.scale == self.extent(src)?.scale)?;
        self.shift_by_variable(ShiftLeft, dst_slot, src, count)?;
        self.wrap_word(ty, dst_slot, Input::Slot(dst_slot));
        Ok(())
    }

    pub fn unary(&mut self, op: UnaryOp, dst: Reg, src: Operand) -> Shortcut {
        let (extent, word) = (self.extent(src)?, self.input(src));
        match op {
            UnaryOp::Neg => self
                .plan_fit(dst, extent.negated())
                .map(|fit| self.fit_result(fit, Mul, word, Input::Constant(u64::MAX))),
            UnaryOp::Abs if extent.least >= 0 => self.convert(dst, src),
            UnaryOp::Abs => self.exactly(dst, Extent { least: 0, ..extent.either_sign() }, |this, dst| {
                this.apply(|word, _| (word as i64).unsigned_abs(), dst, word);
            }),
            _ => Err(NoShortcut),
        }
    }

    pub fn extreme(&mut self, op: ExtremeOp, dst: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (reading, slot) = (self.common_reading(&[lhs, rhs])?, self.site.slot(dst));
        match (op.takes_lesser(), reading) {
            (true, Reading::Signed) => self.binary(Min, slot, self.input(lhs), self.input(rhs)),
            (false, Reading::Signed) => self.binary(Max, slot, self.input(lhs), self.input(rhs)),
            (true, Reading::Unsigned) => self.combine(dst, lhs, rhs, u64::min),
            (false, Reading::Unsigned) => self.combine(dst, lhs, rhs, u64::max),
        }
        Ok(())
    }

    /// An `i128` holds the exact result, but for the product of two `u64`s.
    pub fn checked(&mut self, op: ArithmeticOp, dst: Reg, overflowed: Reg, lhs: Operand, rhs: Operand) -> Shortcut {
        let (ty, signed) = (self.word_type(dst)?, [self.word_type(lhs)?.is_signed(), self.word_type(rhs)?.is_signed()]);
        let count = self.site.constant_word(rhs).filter(|&count| count < 64);
        require(matches!(
            (op, count),
            (ArithmeticOp::Add | ArithmeticOp::Sub | ArithmeticOp::Mul, _) | (ArithmeticOp::Shl, Some(_))
        ))?;
        let (dst, overflowed) = (self.site.slot(dst), self.site.slot(overflowed));
        let (lhs, rhs, wrap, is_signed) =
            (self.site.location(lhs), self.site.location(rhs), Wrap::to(ty), ty.is_signed());
        self.step(move |frame| {
            let (a, b) = (value(frame.read::<1>(lhs)[0], signed[0]), value(frame.read::<1>(rhs)[0], signed[1]));
            let (exact, is_huge) = match op {
                ArithmeticOp::Add => (a + b, false),
                ArithmeticOp::Sub => (a - b, false),
                ArithmeticOp::Mul => a.overflowing_mul(b),
                _ => (a << b, false),
            };
            let wrapped = wrap.on(exact as u64);
            frame.set(dst, wrapped);
            frame.set(overflowed, (is_huge || value(wrapped, is_signed) != exact).into());
        });
        Ok(())
    }
}
