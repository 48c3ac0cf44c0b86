//! The status flags of IEEE 754.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of status flags. `|`, `&` and `-` are union, intersection and difference.
///
/// ```
/// use apvm::num::Flags;
///
/// let flags = Flags::OVERFLOW | Flags::INEXACT;
/// assert!(flags.contains(Flags::INEXACT));
/// assert_eq!(format!("{flags:?}"), "{INEXACT, OVERFLOW}");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Flags(u8);

impl Flags {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// The result differs from the exact one.
    pub const INEXACT: Self = Self(1);
    /// The rounded result was out of range.
    pub const OVERFLOW: Self = Self(2);
    /// A float is inexact, and subnormal or zero as delivered.
    pub const UNDERFLOW: Self = Self(4);
    /// Finite operands gave an exact infinity.
    pub const DIV_BY_ZERO: Self = Self(8);
    /// There is no meaningful result, or an operand was a signalling NaN.
    pub const INVALID: Self = Self(16);

    /// One bit for each flag, from `INEXACT` in the lowest to `INVALID`.
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// The reverse of [`bits`](Self::bits). Bits that stand for no flag are ignored.
    #[inline]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits & (2 * Self::INVALID.0 - 1))
    }

    /// Whether no flag is raised.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether all of `other` is raised.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// These flags if the condition holds, and otherwise none.
    #[inline]
    pub(super) const fn when(self, condition: bool) -> Self {
        Self(self.0 * condition as u8)
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Flags {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = ["INEXACT", "OVERFLOW", "UNDERFLOW", "DIV_BY_ZERO", "INVALID"];
        let raised = (0..).zip(names).filter(|(bit, _)| self.0 >> bit & 1 == 1);
        f.debug_set().entries(raised.map(|(_, name)| fmt::from_fn(move |f| f.write_str(name)))).finish()
    }
}
