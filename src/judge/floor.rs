//! Which way a counter should move, and how far it moves by chance.

use crate::compare::Row;
use crate::model::Effect;

/// Which way a counter should move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    LowerIsBetter,
    HigherIsBetter,
    Neutral,
}

impl Direction {
    pub fn effect(self, [base, head]: [f64; 2]) -> Effect {
        match (self, head > base) {
            (Self::Neutral, _) => Effect::Neutral,
            (Self::LowerIsBetter, false) | (Self::HigherIsBetter, true) => Effect::Better,
            _ => Effect::Worse,
        }
    }
}

/// The least change that is not noise. A change must reach both `relative` and `absolute`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// The change as a fraction of the larger side.
    pub relative: f64,
    pub absolute: f64,
}

impl Floor {
    /// A floor that no change clears, for counters whose changes mean nothing.
    pub const NEVER: Self = Self { relative: 1.0, absolute: f64::INFINITY };

    pub fn is_cleared(self, values: [f64; 2]) -> bool {
        let change = (values[1] - values[0]).abs();
        change > 0.0 && change >= self.absolute && relative_change(values) >= self.relative
    }

    /// Whether a change is so large that repeats of one build could not differ by as much.
    pub fn is_far_exceeded(self, values: [f64; 2]) -> bool {
        Self { relative: (self.relative * 2.0).clamp(0.25, 0.9), ..self }.is_cleared(values)
    }

    pub fn is_cleared_by(self, row: &Row) -> bool {
        row.comparable().is_some_and(|counts| self.is_cleared(counts.map(|count| count as f64)))
    }
}

/// The change as a fraction of the larger side: the same whichever side is the base.
pub fn relative_change([base, head]: [f64; 2]) -> f64 {
    if base == head { 0.0 } else { (head - base).abs() / base.max(head) }
}
