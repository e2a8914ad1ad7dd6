//! Which changes may become findings, and how large they must be.

use super::catalogue::*;
use super::conflict::{self, Conflict};
use crate::compare::{Comparison, RowSum};
use crate::document::Unit;
use crate::judge::{Anchor, Anchors, Direction, Doubt, Evidence, Floor, Signal};
use crate::model::{Count, Key, text};

/// The scheduler can hold up any thread for this long.
const LEAST_NANOSECONDS: f64 = 1e6;
const REAL_TIME_CHANGE: f64 = 0.15;
const CHANGE: f64 = 0.3;
/// A conflict that is rarer than this can owe all its time to one long transaction.
const FEW_OCCURRENCES: f64 = 5.0;
/// Timing decides where transactions are cut, so the same work gives only roughly the same number of commits.
const COMMITS_FLOOR: Floor = Floor { relative: 0.2, absolute: 50.0 };
/// A conflict says where to look, so it ranks above the totals that it moves.
const CONFLICT_WEIGHT: f64 = 4.0;

fn larger(counts: [Option<Count>; 2]) -> f64 {
    counts.into_iter().flatten().max().unwrap_or(0) as f64
}

pub fn floor_of(comparison: &Comparison, key: &Key) -> Floor {
    match (key.as_str(), unit_of(key)) {
        (REAL, _) => Floor { relative: REAL_TIME_CHANGE, absolute: LEAST_NANOSECONDS },
        (COMMITS, _) => COMMITS_FLOOR,
        (_, Unit::Nanoseconds) => {
            let is_rare = Conflict::of(key).is_some_and(|(conflict, _)| {
                larger(comparison.counts(conflict.key(conflict::COUNT).as_str())) < FEW_OCCURRENCES
            });
            let share = if is_rare { 0.05 } else { 0.01 };
            let absolute = share * larger(comparison.counts(IN_TRANSACTIONS));
            Floor { relative: CHANGE, absolute: absolute.max(LEAST_NANOSECONDS) }
        }
        (key, _) => {
            // Three standard deviations of the difference between two Poisson counts.
            let both: Count = comparison.counts(key).into_iter().flatten().sum();
            Floor { relative: CHANGE, absolute: (3.0 * (both as f64).sqrt()).max(10.0) }
        }
    }
}

/// Whether the work was the same, going by the commits and by how the logs end.
pub fn evidence(comparison: &Comparison) -> Evidence {
    let commits = RowSum::of_keys(comparison, &[COMMITS]).comparable(comparison);
    let steady = Vec::from_iter(commits.map(|values| Anchor {
        name: "commits",
        values,
        floor: COMMITS_FLOOR,
    }));
    let is_cut_off = larger(comparison.counts(CUT_RECORDS)) > 0.0;
    let doubt = || {
        Doubt::for_any_rule(
            "A log is cut off, so part of its work is missing. Record it again.".into(),
        )
    };
    Evidence {
        anchors: Anchors { steady, in_step: Vec::new() },
        doubts: Vec::from_iter(is_cut_off.then(doubt)),
        ..Evidence::default()
    }
}

pub fn signals(comparison: &Comparison) -> Vec<Signal> {
    let lower_is_better = |keys: &[&str]| {
        let key = Key::new(keys[0]);
        let signal =
            Signal::new(comparison, RowSum::of_keys(comparison, keys), floor_of(comparison, &key))?;
        Some(Signal { unit: unit_of(&key), direction: Direction::LowerIsBetter, ..signal })
    };
    let times: [(_, _, &[&str]); 4] = [
        ("Real time", "real time", &[REAL]),
        ("Aborts", "aborted time", &[ABORTED]),
        ("Pauses", "paused time", &[PAUSED]),
        ("Garbage collection", "GC time", &[MINOR_GC, MAJOR_GC]),
    ];
    let mut signals: Vec<Signal> = times
        .into_iter()
        .filter_map(|(group, subject, keys)| Some(lower_is_better(keys)?.named(group, subject)))
        .collect();

    // In ranking, an abort weighs as much as the average time lost to one.
    let weight = larger(comparison.counts(ABORTED)) / larger(comparison.counts(ABORTS)).max(1.0);
    let aborts = lower_is_better(&[ABORTS]).map(|signal| signal.named("Aborts", "aborts"));
    signals.extend(aborts.map(|signal| Signal { weight: weight.max(1.0), ..signal }));

    signals.extend(conflict::all(comparison).filter_map(|(conflict, row)| {
        let signal = lower_is_better(&[row.key.as_str()])?;
        let title = conflict.describe().capitalized().to_string().replace('`', "");
        let subject = text!("time lost to the ", conflict.describe());
        Some(Signal { weight: CONFLICT_WEIGHT, ..signal.named(title, subject) })
    }));
    signals
}
