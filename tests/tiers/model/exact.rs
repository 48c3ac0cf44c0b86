//! The mathematical integers. Small ones are an `i128`, so that their arithmetic owes nothing to apvm. The rest are
//! an [`ApsInt`] so wide that nothing here overflows it.

use apvm::num::{ApsInt, IntType, Overflow, Rounding};
use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

const WIDE_BITS: u32 = 2560;

/// A value that an `i128` holds is always `Small`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exact {
    Small(i128),
    Wide(ApsInt),
}

pub const ZERO: Exact = Exact::Small(0);
pub const ONE: Exact = Exact::Small(1);
pub const TWO: Exact = Exact::Small(2);

impl Exact {
    pub fn new(small: impl Into<i128>) -> Self {
        Self::Small(small.into())
    }

    pub fn of(int: &ApsInt) -> Self {
        let low = int.cast(128, true).unwrap();
        if low == *int {
            let limbs = low.value().limbs;
            Self::Small(i128::from(limbs[1]) << 64 | i128::from(limbs[0]))
        } else {
            Self::Wide(int.cast(WIDE_BITS, true).unwrap())
        }
    }

    pub fn power_of_two(exponent: u32) -> Self {
        assert!(exponent < WIDE_BITS - 1);
        if exponent < 127 { Self::Small(1 << exponent) } else { Self::Wide(ONE.widened() << u64::from(exponent)) }
    }

    /// The least and the greatest value of a type.
    pub fn limits(ty: IntType) -> (Self, Self) {
        let above = Self::power_of_two(ty.width() - u32::from(ty.is_signed()));
        (if ty.is_signed() { -&above } else { ZERO }, above - ONE)
    }

    fn widened(&self) -> ApsInt {
        match self {
            Self::Small(small) => ApsInt::from(*small).cast(WIDE_BITS, true).unwrap(),
            Self::Wide(wide) => wide.clone(),
        }
    }

    pub fn to_u32(&self) -> Option<u32> {
        if let Self::Small(small) = *self { small.try_into().ok() } else { None }
    }

    pub fn abs(&self) -> Self {
        if *self < ZERO { -self } else { self.clone() }
    }

    /// The remainder from 0 up, for a positive modulus.
    pub fn modulo(&self, modulus: &Self) -> Self {
        let remainder = self % modulus;
        if remainder < ZERO { remainder + modulus } else { remainder }
    }

    /// The one rule's last step. It gives `None` for a trap.
    pub fn fit(&self, ty: IntType) -> Option<ApsInt> {
        let (min, max) = Self::limits(ty);
        let fitted = match ty.overflow() {
            Overflow::Wrap => (self - &min).modulo(&Self::power_of_two(ty.width())) + &min,
            Overflow::Sat => self.clone().clamp(min, max),
            Overflow::Trap => (min..=max).contains(self).then(|| self.clone())?,
        };
        let fitted = if let Self::Small(small) = fitted { small.into() } else { fitted.widened() };
        Some(fitted.cast(ty.width(), ty.is_signed()).unwrap())
    }

    /// Whatever the type's overflow mode.
    pub fn wrap(&self, ty: IntType) -> ApsInt {
        self.fit(ty.with_overflow(Overflow::Wrap)).expect("wrapping never traps")
    }

    pub fn divide(&self, divisor: &Self, rounding: Rounding) -> Self {
        if *divisor < ZERO {
            return (-self).divide(&-divisor, rounding);
        }
        let left = self.modulo(divisor);
        let floor = (self - &left) / divisor;
        if left == ZERO { floor } else { round(floor, (left * TWO).cmp(divisor), rounding) }
    }

    /// Of a value that is not negative, by Newton's method.
    pub fn square_root(&self, rounding: Rounding) -> Self {
        let mut floor = Self::power_of_two(self.bit_length().div_ceil(2));
        while &floor * &floor > *self {
            floor = (self / &floor + &floor) / TWO;
        }
        if &floor * &floor == *self {
            return floor;
        }
        let twice_midpoint = &floor * TWO + ONE;
        round(floor, (self * Self::new(4)).cmp(&(&twice_midpoint * &twice_midpoint)), rounding)
    }

    /// Of the magnitude.
    pub fn bit_length(&self) -> u32 {
        match self {
            Self::Small(small) => 128 - small.unsigned_abs().leading_zeros(),
            Self::Wide(wide) => format!("{:b}", wide.abs()).len() as u32,
        }
    }
}

/// Rounds a number that lies strictly between `floor` and the next integer, given how it compares with their midpoint.
/// The library decides on magnitudes, and this on signed values, so the two are unlikely to share a mistake.
fn round(floor: Exact, against_midpoint: Ordering, rounding: Rounding) -> Exact {
    let (is_positive, floor_is_even) = (floor >= ZERO, &floor % TWO == ZERO);
    let nearest = |tie_goes_up| if against_midpoint.is_eq() { tie_goes_up } else { against_midpoint.is_gt() };
    let goes_up = match rounding {
        Rounding::Down => false,
        Rounding::Up => true,
        Rounding::TowardZero => !is_positive,
        Rounding::AwayFromZero => is_positive,
        Rounding::ToOdd => floor_is_even,
        Rounding::HalfDown => nearest(false),
        Rounding::HalfUp => nearest(true),
        Rounding::HalfZero => nearest(!is_positive),
        Rounding::NearestAway => nearest(is_positive),
        Rounding::NearestEven | Rounding::Stochastic => nearest(!floor_is_even),
    };
    floor + Exact::new(goes_up)
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Small(a), Self::Small(b)) => a.cmp(b),
            _ => self.widened().cmp(&other.widened()),
        }
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Neg for &Exact {
    type Output = Exact;

    fn neg(self) -> Exact {
        ZERO - self
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident by $checked:ident),*) => {$(
        impl<Right: Borrow<Exact>> $operator<Right> for &Exact {
            type Output = Exact;

            fn $method(self, right: Right) -> Exact {
                if let (Exact::Small(a), Exact::Small(b)) = (self, right.borrow())
                    && let Some(small) = a.$checked(*b)
                {
                    return Exact::Small(small);
                }
                Exact::of(&self.widened().$method(right.borrow().widened()))
            }
        }

        impl<Right: Borrow<Exact>> $operator<Right> for Exact {
            type Output = Exact;

            fn $method(self, right: Right) -> Exact {
                (&self).$method(right)
            }
        }
    )*};
}

operators! {
    Add::add by checked_add, Sub::sub by checked_sub, Mul::mul by checked_mul, Div::div by checked_div,
    Rem::rem by checked_rem
}
