//! A change that may become part of a finding.

use super::floor::{Direction, Floor, relative_change};
use crate::compare::{Comparison, Measure, Row};
use crate::document::Unit;
use crate::model::{Effect, Text};

/// What a signal does in its finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A quantity of its own.
    Amount,
    /// A headline figure, which is named whenever it clears its floor.
    Total,
    /// One way to do its group's work: it can replace the others.
    Variant,
    /// The net result of its group, which alone decides whether that is better or worse.
    Balance,
    /// A reason for a change in a variant. It comes last, and makes no finding alone.
    Cause,
    /// A cause so large that it is a finding if its group has no other.
    LargeCause,
}

/// A change that clears its noise floor. Those of one group make one finding.
#[derive(Clone, Debug)]
pub struct Signal {
    pub group: String,
    /// What moved, as the subject of a sentence.
    pub subject: Text,
    pub measure: Measure,
    pub values: [f64; 2],
    pub floor: Floor,
    pub unit: Unit,
    pub direction: Direction,
    pub role: Role,
    /// What one event is worth in ranking, against the format's other signals.
    pub weight: f64,
    /// The other side's build lacks the thing counted, so no workload explains the change.
    pub is_structural: bool,
    /// The measure that must have moved in a benchmark for this signal to count there.
    pub explains: Option<&'static str>,
    /// The finding in plain words, where figures would not say why. That of a cause ends the sentence.
    pub claim: Option<Text>,
}

impl Signal {
    /// A neutral, unnamed signal, if the measure clears the floor.
    pub fn new(comparison: &Comparison, measure: Measure, floor: Floor) -> Option<Self> {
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
        floor.is_cleared_by(row).then(|| Self::new(comparison, Measure::of([row]), floor))?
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

    /// The size of the change, in the format's common currency.
    pub fn events(&self) -> f64 {
        self.change().abs() * self.weight
    }

    /// Large changes first, but a small part of a huge counter matters less than its size says.
    pub fn score(&self) -> f64 {
        self.events() * relative_change(self.values).powi(2)
    }
}
