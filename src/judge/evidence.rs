//! What is known of one benchmark before it is judged.

use super::floor::Floor;
use super::pattern::Pattern;
use crate::compare::Spread;
use crate::document::change_text;
use crate::model::Text;

#[derive(Debug, Default)]
pub struct Evidence {
    pub readings: Vec<Reading>,
    /// How the fine-grained counts changed. `None` if the input has no such counts.
    pub pattern: Option<Pattern>,
    /// The program itself runs different code, as after a change in a library that it calls.
    pub runs_other_code: bool,
    /// The sides may not have counted the same program, whatever its name.
    pub may_be_other_program: bool,
    /// The number of warm-up events on each side: those that happen once, however many loops follow.
    pub warm_up: [f64; 2],
    /// The sums that tell whether the work was the same, where there is no pattern.
    pub anchors: Anchors,
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Default)]
pub struct Anchors {
    /// Sums that do not move unless the workload changes.
    pub steady: Vec<Anchor>,
    /// The amount of work, and then sums that keep step with it only if the workload changed.
    pub in_step: Vec<Anchor>,
}

#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub name: &'static str,
    pub values: [f64; 2],
    /// How far the sum may move on the same work.
    pub floor: Floor,
}

/// Why a gate cannot pass, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub text: Text,
    /// The doubt affects only the `regression` rule, and not rules that name counters.
    pub is_only_for_regression: bool,
}

impl Doubt {
    pub fn for_any_rule(text: Text) -> Self {
        Self { text, is_only_for_regression: false }
    }

    pub fn for_regression(text: Text) -> Self {
        Self { text, is_only_for_regression: true }
    }
}

/// A sum of counters by which benchmarks are judged. Lower is better.
#[derive(Debug, PartialEq)]
pub struct Gauge {
    /// The gauge's field name in JSON.
    pub name: &'static str,
    pub label: &'static str,
    /// Roughly what one event costs, against the other gauges. It only weighs gains against losses.
    pub cost: f64,
    pub nature: Nature,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    /// How much of the program ran. More loops and more code both raise it.
    Volume,
    /// The same in every run of one program on one build.
    Exact,
    /// The gauge can shift a little between runs, even if the processes within each run agree.
    Wavering,
    /// Like `Wavering`, but the gauge can also stay a few percent off for several runs in a row.
    Settling,
    /// The gauge can jump by chance in any one benchmark.
    Jumpy,
}

impl Gauge {
    /// Such as `Python calls +29%`.
    pub fn change(&self, values: [f64; 2]) -> String {
        format!("{} {}", self.label, change_text(values))
    }
}

impl Nature {
    pub fn wavers(self) -> bool {
        matches!(self, Self::Wavering | Self::Settling)
    }
}

/// One gauge in one benchmark.
#[derive(Clone, Debug)]
pub struct Reading {
    pub gauge: &'static Gauge,
    pub sides: [SideValues; 2],
    /// `None` if the gauge is shown but not judged.
    pub floor: Option<Floor>,
    /// A lower floor for a jumpy gauge, used once the gauge has cleared `floor` in several benchmarks.
    pub floor_if_widespread: Option<Floor>,
}

/// One side's values, per process.
#[derive(Clone, Copy, Debug, Default)]
pub struct SideValues {
    /// The value in the first run.
    pub value: f64,
    /// The range over all runs, if there were several.
    pub repeats: Option<Spread>,
    /// An upper bound on how far the first run's processes differ, if several were read.
    pub process_range: Option<f64>,
}

impl Reading {
    pub fn values(&self) -> [f64; 2] {
        self.sides.map(|side| side.value)
    }

    pub fn clears_floor(&self) -> bool {
        self.floor.is_some_and(|floor| floor.is_cleared(self.values()))
    }
}

impl SideValues {
    pub fn spread(self) -> Spread {
        self.repeats.unwrap_or(Spread::of([self.value]))
    }

    /// How far the side's repeats, or else its processes, differ from one another, where that is known.
    pub fn noise(self) -> Option<f64> {
        self.repeats.map(Spread::width).or(self.process_range)
    }

    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self {
            value: self.value * factor,
            repeats: self
                .repeats
                .map(|spread| Spread::of([spread.lowest * factor, spread.highest * factor])),
            process_range: self.process_range.map(|range| range * factor),
        }
    }
}
