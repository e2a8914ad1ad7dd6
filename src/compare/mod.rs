//! Joins two runs and judges the differences. Nothing here knows what a counter means.

mod criteria;
mod findings;
mod gate;
mod join;
mod measure;
mod renames;
mod select;
mod sentence;
mod suggest;
mod workload;

pub use criteria::{Criteria, Direction, Floor, Meaning, Role, Signal};
pub use findings::Finding;
pub use gate::{GateOutcome, Rule, check_rules};
pub use join::{Basis, Comparison, Row, RowId, ratio};
pub use measure::Measure;
pub use select::select_benchmarks;
pub use sentence::change_phrase;
pub use suggest::{Glob, closest, did_you_mean};
pub use workload::{Drift, Workload};

use crate::document::Effect;
use crate::model::{Map, Note};

/// The one classification that feeds the headline, the tables, the JSON and the exit status.
#[derive(Debug, Default)]
pub struct Analysis {
    /// Whether anchors were there to confirm the workload, and the user let them.
    pub workload_checked: bool,
    pub drift: Option<Drift>,
    /// Most important first.
    pub notes: Vec<Note>,
    /// Heaviest first.
    pub findings: Vec<Finding>,
    /// Echoes of the findings, and those that the list has no room for.
    pub smaller_findings: Vec<Finding>,
    /// Changes that the drift could explain, heaviest first.
    pub unattributed: Vec<Finding>,
    /// A counter that only the base has, and one like it that only the head has.
    pub possible_renames: Vec<[RowId; 2]>,
    /// The effect of each row that a finding names.
    pub effects: Map<RowId, Effect>,
}

impl Analysis {
    /// `notes` are those made before the runs were joined.
    pub fn new(
        comparison: &Comparison,
        criteria: &Criteria,
        workload: Workload,
        notes: Vec<Note>,
    ) -> Self {
        let mut analysis = Self { notes, ..Self::default() };
        analysis.notes.extend(comparison.notes.iter().cloned());
        if comparison.is_pair() {
            if workload == Workload::Check {
                analysis.workload_checked = criteria
                    .anchors
                    .iter()
                    .any(|(_, anchor)| anchor.comparable(comparison).is_some());
                analysis.drift = workload::find_drift(comparison, criteria);
                analysis.notes.extend(analysis.drift.iter().map(Drift::note));
            }
            findings::find(comparison, &criteria.signals, &mut analysis);
            analysis.possible_renames = renames::possible_renames(comparison, &criteria.renameable);
        }
        analysis.notes.sort_by_key(|note| note.kind);
        analysis
    }

    pub fn count(&self, effect: Effect) -> usize {
        self.findings.iter().filter(|finding| finding.effect == effect).count()
    }
}
