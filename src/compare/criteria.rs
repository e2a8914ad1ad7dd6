//! What a format tells the judge about its counters.

use std::borrow::Cow;

use super::{Comparison, Measure, Row, RowId};
use crate::document::{Effect, Unit};
use crate::model::Text;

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

/// How large a change must be not to be noise. It must clear both parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// The change as a fraction of the larger side.
    pub relative: f64,
    pub absolute: f64,
}

impl Floor {
    /// For counters that move freely between reruns.
    pub const NEVER: Self = Self { relative: 1.0, absolute: f64::INFINITY };

    pub fn is_cleared(self, values: [f64; 2]) -> bool {
        let change = (values[1] - values[0]).abs();
        change > 0.0 && change >= self.absolute && relative_change(values) >= self.relative
    }

    pub fn is_cleared_by(self, row: &Row) -> bool {
        row.comparable().is_some_and(|counts| self.is_cleared(counts.map(|count| count as f64)))
    }
}

/// The change as a fraction of the larger side: the same whichever side is the base.
pub(super) fn relative_change([base, head]: [f64; 2]) -> f64 {
    if base == head { 0.0 } else { (head - base).abs() / base.max(head) }
}

/// What views and gates need to know about one counter.
#[derive(Clone, Debug)]
pub struct Meaning {
    /// The title of the section that shows it.
    pub section: Cow<'static, str>,
    pub unit: Unit,
    pub floor: Floor,
    /// It only breaks down other counters, so a comment leaves it out.
    pub is_detail: bool,
}

/// What a signal does in its finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A quantity of its own.
    Amount,
    /// A headline figure, which is named whenever it clears its floor.
    Total,
    /// One way to do its group's work: it can replace the others.
    Variant,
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

/// What to judge in one comparison.
#[derive(Debug, Default)]
pub struct Criteria {
    pub signals: Vec<Signal>,
    /// Named sums that stay put while the workload does. The first is checked in each benchmark.
    pub anchors: Vec<(&'static str, Measure)>,
    /// Named sums that grow in step with the work, for where the first anchor is too small to tell.
    pub volumes: Vec<(&'static str, Measure)>,
    /// How far an anchor may move on the same work, if further than an exact counter does.
    pub anchor_floor: Option<Floor>,
    /// Rows that a branch may have renamed.
    pub renameable: Vec<RowId>,
}
