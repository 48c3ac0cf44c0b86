//! How an exact result becomes a value of a type: first rounding, then overflow.

use std::cmp::Ordering;

/// Declares an enum of modes, each spelled in source text as its variant is.
macro_rules! modes {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every mode, in the order of the discriminants.
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            /// The mode's spelling in a type, as in `i16[Trap, Down]`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant),)*
                }
            }

            /// The mode that is spelled `name`.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.into_iter().find(|mode| mode.name() == name)
            }
        }
    };
}

modes! {
    /// Which neighbour stands for a result that falls between two values.
    Rounding {
        /// The one nearer zero.
        TowardZero,
        /// The lesser.
        Down,
        /// The greater.
        Up,
        /// The one further from zero.
        AwayFromZero,
        /// The nearer; in a tie, the even one.
        NearestEven,
        /// The nearer; in a tie, the one further from zero.
        NearestAway,
        /// The nearer; in a tie, the greater.
        HalfUp,
        /// The nearer; in a tie, the lesser.
        HalfDown,
        /// The nearer; in a tie, the one nearer zero.
        HalfZero,
        /// The odd one.
        ToOdd,
        /// Either, with a probability that falls with its distance. Where there is no draw, as `NearestEven`.
        Stochastic,
    }
}

modes! {
    /// What becomes of a rounded result that is out of range.
    Overflow {
        /// It is reduced modulo 2^width.
        Wrap,
        /// It becomes the nearest limit.
        Sat,
        /// It is reported.
        Trap,
    }
}

/// What truncation dropped from a magnitude, measured against half a unit in the last place.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Tail {
    /// Nothing: the result is exact.
    Zero = 0,
    /// Something, but less than half.
    BelowHalf = 1,
    /// A tie.
    Half = 2,
    /// More than half.
    AboveHalf = 3,
}

impl Tail {
    /// Every tail, in the order of the discriminants.
    pub const ALL: [Self; 4] = [Self::Zero, Self::BelowHalf, Self::Half, Self::AboveHalf];

    #[inline]
    pub(super) fn new(exact: bool, against_half: Ordering) -> Self {
        match against_half {
            _ if exact => Self::Zero,
            Ordering::Less => Self::BelowHalf,
            Ordering::Equal => Self::Half,
            Ordering::Greater => Self::AboveHalf,
        }
    }
}

impl Rounding {
    /// Every mode but [`Stochastic`](Self::Stochastic).
    pub const DETERMINISTIC: [Self; 10] = *Self::ALL.first_chunk().unwrap();

    /// The only rounding decision in the project: does the truncated *magnitude* grow by one?
    ///
    /// `negative` is the sign of the exact result, and `odd` the last bit of the truncated magnitude.
    #[inline]
    pub const fn increments(self, tail: Tail, negative: bool, odd: bool) -> bool {
        // A directed mode goes `away` from zero whenever it must round, and a nearest mode only in a tie.
        let (nearest, away) = match self {
            Self::TowardZero => (false, false),
            Self::Down => (false, negative),
            Self::Up => (false, !negative),
            Self::AwayFromZero => (false, true),
            Self::ToOdd => (false, !odd),
            Self::NearestEven | Self::Stochastic => (true, odd),
            Self::NearestAway => (true, true),
            Self::HalfUp => (true, !negative),
            Self::HalfDown => (true, negative),
            Self::HalfZero => (true, false),
        };
        match tail {
            Tail::Zero => false,
            Tail::BelowHalf => !nearest && away,
            Tail::Half => away,
            Tail::AboveHalf => nearest || away,
        }
    }

    /// The decision for a two's complement number, as what to add to its `bits` of fraction so that they carry exactly
    /// when it rounds up from its floor.
    pub(crate) fn carrying_bias(self, bits: u32, negative: bool, floor_is_odd: bool) -> u64 {
        // A negative number's magnitude is truncated at the ceiling, so it sees the tail from the other side.
        let rounds_up = |tail, mirrored| match negative {
            false => self.increments(tail, false, floor_is_odd),
            true => !self.increments(mirrored, true, !floor_is_odd),
        };
        let half = 1 << (bits - 1);
        if rounds_up(Tail::BelowHalf, Tail::AboveHalf) {
            half + (half - 1)
        } else if rounds_up(Tail::Half, Tail::Half) {
            half
        } else if rounds_up(Tail::AboveHalf, Tail::BelowHalf) {
            half - 1
        } else {
            0
        }
    }

    /// Every answer of [`increments`](Self::increments), in bit `tail << 2 | negative << 1 | odd`. A look-up needs no
    /// branch, and no predictor can guess the bits that a result drops.
    #[inline]
    pub(crate) fn truth_table(self) -> u16 {
        const TABLES: [u16; Rounding::ALL.len()] = {
            let (mut tables, mut index) = ([0; _], 0);
            while index < 16 * tables.len() {
                let (mode, row) = (index / 16, index % 16);
                let answer = Rounding::ALL[mode].increments(Tail::ALL[row >> 2], row & 2 != 0, row & 1 != 0);
                tables[mode] |= (answer as u16) << row;
                index += 1;
            }
            tables
        };
        TABLES[self as usize]
    }
}

/// What truncation dropped from a magnitude, as a fraction of a unit in the last place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dropped {
    /// The first 64 bits after the point.
    pub fraction: u64,
    /// Whether any bit after those is set.
    pub sticky: bool,
}

impl Dropped {
    #[inline]
    pub fn is_zero(self) -> bool {
        self.fraction == 0 && !self.sticky
    }

    /// The discriminant of the [`Tail`].
    #[inline(always)]
    fn tail(self) -> u32 {
        ((self.fraction >> 63) as u32) << 1 | u32::from((self.fraction << 1 != 0) | self.sticky)
    }
}

/// A rounding mode, with the draw that one operation may use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rounder {
    pub mode: Rounding,
    draw: Option<u64>,
}

impl Rounder {
    #[inline]
    pub fn new(mode: Rounding, draw: Option<u64>) -> Self {
        Self { mode, draw: draw.filter(|_| mode == Rounding::Stochastic) }
    }

    #[inline]
    pub fn is_random(self) -> bool {
        self.draw.is_some()
    }

    /// How many bits after the last place the decision reads. Of the others it asks only whether any is set.
    #[inline]
    pub fn guard_bits(self) -> i64 {
        if self.is_random() { 64 } else { 1 }
    }

    /// As [`Rounding::increments`], unless there is a draw.
    #[inline(always)]
    pub fn increments(self, dropped: Dropped, negative: bool, odd: bool) -> bool {
        match self.draw {
            Some(draw) => draw < dropped.fraction,
            None => {
                self.mode.truth_table() >> (dropped.tail() << 2 | u32::from(negative) << 1 | u32::from(odd)) & 1 == 1
            }
        }
    }
}
