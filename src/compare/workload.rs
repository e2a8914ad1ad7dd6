//! Did both sides run the same work?

use std::cmp::Ordering;

use super::{Comparison, Criteria, Floor, Measure, ratio};
use crate::document::{Figure, ratio_text};
use crate::model::{BASE, Fact, HEAD, Note, NoteKind, Run, Sample, Text, text};

/// Anchors differ by far less than this between reruns and between versions.
const ANCHOR_FLOOR: Floor = Floor { relative: 0.03, absolute: 1000.0 };
/// Once other evidence shows drift, this much of the floor is enough to show its direction.
const HINT: f64 = 1.0 / 3.0;
/// One anchor that moves this many floors without the others shows gains and losses together.
const LONE_ANCHOR: f64 = 5.0 / 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Check,
    AssumeSame,
}

/// A difference in the work that the sides ran.
#[derive(Clone, Debug)]
pub struct Drift {
    /// `Greater` if the head only did more work, `Less` if only less, and `None` if perhaps both.
    pub direction: Option<Ordering>,
    /// The benchmarks that differ; empty if there are only sums.
    pub benchmarks: Vec<String>,
    pub evidence: Text,
}

impl Drift {
    pub(super) fn note(&self) -> Note {
        Note::new(
            NoteKind::Workload,
            text!("Signs of a different workload: ", self.evidence.clone(), "."),
        )
    }

    /// Lost work can only lower a counter, and added work only raise it.
    pub(super) fn opposes(&self, change: f64) -> bool {
        self.direction
            .is_some_and(|direction| change.partial_cmp(&0.0) == Some(direction.reverse()))
    }

    /// Whether the benchmarks that did not drift change enough by themselves, the same way.
    pub(super) fn shows_elsewhere(
        &self,
        comparison: &Comparison,
        measure: &Measure,
        change: f64,
        is_enough: impl Fn([f64; 2]) -> bool,
    ) -> bool {
        if self.benchmarks.is_empty() {
            return false;
        }
        let steady = measure
            .by_benchmark(comparison)
            .into_iter()
            .filter(|(name, _)| !self.benchmarks.iter().any(|own| own == name));
        let [base, head] = steady.fold([0.0; 2], |sum, (_, values)| {
            [sum[BASE] + values[BASE], sum[HEAD] + values[HEAD]]
        });
        (head - base) * change > 0.0 && is_enough([base, head])
    }
}

pub(super) fn find_drift(comparison: &Comparison, criteria: &Criteria) -> Option<Drift> {
    let (anchors, floor) = (&criteria.anchors, criteria.anchor_floor.unwrap_or(ANCHOR_FLOOR));
    let [base, head] = [BASE, HEAD].map(|side| comparison.run(side));
    let benchmarks = base.benchmarks();
    if !benchmarks.is_empty() && benchmarks == head.benchmarks() && same_files(base, head) {
        drift_by_benchmark(comparison, anchors.first()?, floor)
    } else {
        drift_in_sums(comparison, anchors, floor)
    }
}

fn same_files(base: &Run, head: &Run) -> bool {
    let differs = |own: &Sample| {
        head.first_repeat().any(|other| {
            other.benchmark == own.benchmark
                && other.files.zip(own.files).is_some_and(|(a, b)| a != b)
        })
    };
    !base.first_repeat().any(differs)
}

fn drift_by_benchmark(
    comparison: &Comparison,
    (anchor, measure): &(&str, Measure),
    floor: Floor,
) -> Option<Drift> {
    measure.comparable(comparison)?;
    let mut moved: Vec<_> = measure
        .by_benchmark(comparison)
        .into_iter()
        .filter(|&(_, values)| floor.is_cleared(values))
        .collect();
    moved.sort_by(|a, b| (b.1[HEAD] - b.1[BASE]).abs().total_cmp(&(a.1[HEAD] - a.1[BASE]).abs()));
    let (largest, values) = *moved.first()?;
    let benchmarks: Vec<String> = moved.iter().map(|(name, _)| (*name).to_owned()).collect();
    let [from, to] = values.map(|value| Figure::count(value as i128).rounded());
    let mut evidence = text!(format!("{anchor} differ in "), Text::names(&benchmarks, 5));
    evidence.push(match benchmarks.len() {
        1 => text!(format!(" ({from} → {to})")),
        _ => text!(", most in ", Text::code(largest), format!(" ({from} → {to})")),
    });
    Some(Drift {
        direction: shared_direction(moved.iter().map(|&(_, values)| values)),
        benchmarks,
        evidence,
    })
}

fn drift_in_sums(
    comparison: &Comparison,
    anchors: &[(&str, Measure)],
    floor: Floor,
) -> Option<Drift> {
    let [hint, lone] =
        [HINT, LONE_ANCHOR].map(|times| Floor { relative: floor.relative * times, ..floor });
    let [base, head] = [BASE, HEAD].map(|side| comparison.run(side));
    let anchors: Vec<(&str, [f64; 2])> = anchors
        .iter()
        .filter_map(|(name, measure)| Some((*name, measure.comparable(comparison)?)))
        .collect();
    let files = base.files().zip(head.files()).filter(|(base, head)| base != head);
    let hashes = base
        .fact(Fact::BENCHMARK_HASH)
        .zip(head.fact(Fact::BENCHMARK_HASH))
        .filter(|(base, head)| base != head);

    let values = || anchors.iter().map(|&(_, values)| values);
    let all_move = |floor: Floor| {
        values().all(|values| floor.is_cleared(values)).then(|| shared_direction(values()))?
    };
    let direction = if files.is_none() && hashes.is_none() {
        Some(all_move(floor)?)
    } else {
        let by_files = files.map(|(base, head)| head.cmp(&base));
        match all_move(hint) {
            Some(by_anchors) => Some(by_anchors)
                .filter(|&direction| by_files.is_none_or(|by_files| by_files == direction)),
            None => by_files.filter(|_| values().all(|values| !lone.is_cleared(values))),
        }
    };

    let files = files.map(|(base, head)| {
        text!(format!(
            "the file count went from {} to {}",
            Figure::count(base).exact(),
            Figure::count(head).exact()
        ))
    });
    let hashes = hashes.map(|_| text!(Text::code(Fact::BENCHMARK_HASH), " changed"));
    let moved = anchors.iter().filter(|&&(_, values)| hint.is_cleared(values));
    let moved = moved.map(|&(name, values)| {
        text!(format!("{name} are {}", ratio(values).map_or_else(String::new, ratio_text)))
    });
    Some(Drift {
        direction,
        benchmarks: Vec::new(),
        evidence: Text::list(files.into_iter().chain(hashes).chain(moved)),
    })
}

fn shared_direction(values: impl Iterator<Item = [f64; 2]>) -> Option<Ordering> {
    let mut directions = values.map(|[base, head]| head.total_cmp(&base));
    directions.next().filter(|&first| directions.all(|direction| direction == first))
}
