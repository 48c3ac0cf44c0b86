//! The two neighbours of an exact result, and which of them each mode takes.

use super::Outcome;
use super::real::{Magnitude, Real, power_of_two};
use apvm::num::{BigInt, BigRat, Flags, Rounding};
use std::cmp::Ordering;

/// A mode, and for `Stochastic` the draw if the instruction takes one.
#[derive(Clone, Copy)]
pub struct Rounder {
    pub mode: Rounding,
    pub draw: Option<u64>,
}

impl From<Rounding> for Rounder {
    fn from(mode: Rounding) -> Self {
        Self { mode, draw: None }
    }
}

/// Where a number lies between two multiples of a unit.
pub struct Position {
    negative: bool,
    /// How many whole units its magnitude has.
    units: BigInt,
    /// The part of a unit that is left over, and how that compares with a half.
    rest: BigRat,
    against_half: Ordering,
}

impl Position {
    pub fn new(negative: bool, magnitude: &BigRat, place: i64) -> Self {
        let scaled = magnitude * power_of_two(-place);
        let units = scaled.numerator() / scaled.denominator();
        let rest = scaled - BigRat::from(units.clone());
        Self { negative, units, against_half: (rest.numerator() * 2).cmp(rest.denominator()), rest }
    }

    /// Whether the mode takes the neighbour that is further from zero.
    fn goes_outward(&self, Rounder { mode, draw }: Rounder) -> bool {
        use Rounding::*;
        let inner_is_odd = self.units.is_odd();
        match (mode, draw) {
            _ if self.rest.is_zero() => false,
            (Stochastic, Some(draw)) => BigInt::from(draw) < (self.rest.numerator() << 64) / self.rest.denominator(),
            (TowardZero, _) => false,
            (AwayFromZero, _) => true,
            (Up, _) => !self.negative,
            (Down, _) => self.negative,
            (ToOdd, _) => !inner_is_odd,
            _ if self.against_half.is_ne() => self.against_half.is_gt(),
            (NearestEven | Stochastic, _) => inner_is_odd,
            (NearestAway, _) => true,
            (HalfZero, _) => false,
            (HalfUp, _) => !self.negative,
            (HalfDown, _) => self.negative,
        }
    }
}

/// A finite number as a multiple of 2^`place`, with its sign even if that is zero. Any other stays as it is.
pub fn round_at(real: &Real, place: i64, rounder: Rounder) -> Real {
    let Magnitude::Finite(magnitude) = &real.magnitude else { return real.clone() };
    let position = Position::new(real.negative, magnitude, place);
    let units = &position.units + i64::from(position.goes_outward(rounder));
    Real::finite(real.negative, units.into()).scaled(place)
}

/// What a type makes of one neighbour.
pub struct Candidate {
    pub outcome: Outcome,
    /// For a float that overflows, what the modes give that stop at the largest value.
    pub stopped: Option<Outcome>,
}

impl From<Outcome> for Candidate {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, stopped: None }
    }
}

/// Everything that an exact result may become in one type.
pub struct Bracket {
    position: Option<Position>,
    inner: Candidate,
    outer: Option<Candidate>,
    /// For a zero left by opposite terms.
    rounding_down: Option<Candidate>,
}

impl Bracket {
    pub fn only(candidate: Candidate) -> Self {
        Self { position: None, inner: candidate, outer: None, rounding_down: None }
    }

    /// `fit` takes a number of units, and whether that differs from the exact result.
    pub fn around(position: Position, fit: impl Fn(&BigInt, bool) -> Candidate) -> Self {
        let inexact = !position.rest.is_zero();
        let (inner, outer) = (fit(&position.units, inexact), inexact.then(|| fit(&(&position.units + 1), true)));
        Self { position: Some(position), inner, outer, rounding_down: None }
    }

    pub fn or_rounding_down(self, other: Self) -> Self {
        Self { rounding_down: Some(other.inner), ..self }
    }

    pub fn raising(self, raised: Flags) -> Self {
        self.with_flags(|flags| flags | raised)
    }

    pub fn keeping(self, kept: Flags) -> Self {
        self.with_flags(|flags| flags & kept)
    }

    fn with_flags(mut self, change: impl Fn(Flags) -> Flags) -> Self {
        for candidate in [&mut self.inner].into_iter().chain(&mut self.outer).chain(&mut self.rounding_down) {
            for (_, flags) in [&mut candidate.outcome].into_iter().chain(&mut candidate.stopped).flatten() {
                *flags = change(*flags);
            }
        }
        self
    }

    pub fn pick(&self, rounder: Rounder) -> &Outcome {
        let Some(position) = &self.position else { return &self.inner.outcome };
        let candidate = match (&self.rounding_down, &self.outer) {
            (Some(zero), _) if rounder.mode == Rounding::Down => zero,
            (_, Some(outer)) if position.goes_outward(rounder) => outer,
            _ => &self.inner,
        };
        let inward = if position.negative { Rounding::Up } else { Rounding::Down };
        let stops = [Rounding::TowardZero, Rounding::ToOdd, inward].contains(&rounder.mode);
        candidate.stopped.as_ref().filter(|_| stops).unwrap_or(&candidate.outcome)
    }
}
