//! A change that may become part of a finding.

use super::floor::{Direction, Floor, relative_change};
use crate::compare::{Comparison, Row, RowSum};
use crate::document::Unit;
use crate::model::{Effect, Text};

/// What a signal does in its finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An ordinary count, with no special relation to the other signals of its group.
    Amount,
    /// A headline figure, which is named whenever it clears its floor.
    Total,
    /// One of several ways to do its group's work, such as a specialization. Variants can replace one another.
    Variant,
    /// The net result of its group. It alone decides whether the finding is better or worse.
    Balance,
    /// A reason for a change in a variant, such as a failure kind. It is named last, and is never a
    /// finding by itself.
    Cause,
    /// A cause large enough to be a finding by itself, if its group has no other signal to lead with.
    LargeCause,
}

/// A change that clears its noise floor. The signals of one group make one finding.
#[derive(Clone, Debug)]
pub struct Signal {
    pub group: String,
    /// What moved, as the subject of a sentence.
    pub subject: Text,
    pub measure: RowSum,
    pub values: [f64; 2],
    pub floor: Floor,
    pub unit: Unit,
    pub direction: Direction,
    pub role: Role,
    /// What one event is worth in ranking, against the format's other signals.
    pub weight: f64,
    /// One side's build lacks the thing counted, so no difference in workload explains the change.
    pub is_structural: bool,
    /// The name of the gauge that must have moved in a benchmark for this signal to count there.
    pub explains: Option<&'static str>,
    /// The finding in plain words, where figures alone would not explain it. The claim of a cause is
    /// added to the end of the sentence.
    pub claim: Option<Text>,
}

impl Signal {
    /// A neutral, unnamed signal, if the measure clears the floor.
    pub fn new(comparison: &Comparison, measure: RowSum, floor: Floor) -> Option<Self> {
        let values = measure.comparable(comparison).filter(|&values| floor.is_cleared(values))?;
        Some(Self {
            group: String::new(),
            subject: Text::default(),
            measure,
            values,
            floor,
            unit: Unit::Count,
            direction: Direction::Neutral,
            role: Role::Amount,
            weight: 1.0,
            is_structural: false,
            explains: None,
            claim: None,
        })
    }

    pub fn of_row(comparison: &Comparison, row: &Row, floor: Floor) -> Option<Self> {
        floor.is_cleared_by(row).then(|| Self::new(comparison, RowSum::of([row]), floor))?
    }

    #[must_use]
    pub fn named(self, group: impl Into<String>, subject: impl Into<Text>) -> Self {
        Self { group: group.into(), subject: subject.into(), ..self }
    }

    pub fn change(&self) -> f64 {
        self.values[1] - self.values[0]
    }

    pub fn effect(&self) -> Effect {
        self.direction.effect(self.values)
    }

    /// The size of the change, weighted so that different signals of one format compare.
    pub fn events(&self) -> f64 {
        self.change().abs() * self.weight
    }

    /// Ranks signals by size, with a discount for a change that is only a small part of its counter.
    pub fn score(&self) -> f64 {
        self.events() * relative_change(self.values).powi(2)
    }
}
