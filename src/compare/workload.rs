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

/// Volumes keep step if their growth differs by at most this fraction.
const IN_STEP: f64 = 0.05;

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
        // What touches most benchmarks, such as counting start-up, touches the others a little too.
        if self.benchmarks.is_empty()
            || self.benchmarks.len() * 2 > comparison.run(BASE).benchmarks().len()
        {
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
    let floor = criteria.anchor_floor.unwrap_or(ANCHOR_FLOOR);
    let [base, head] = [BASE, HEAD].map(|side| comparison.run(side));
    let benchmarks = base.benchmarks();
    if !benchmarks.is_empty() && benchmarks == head.benchmarks() && same_files(base, head) {
        drift_by_benchmark(comparison, criteria, floor)
    } else {
        drift_in_sums(comparison, criteria, floor)
    }
}

/// Work too small for its anchor to tell has drifted if all its volumes change in proportion.
fn is_scaled(anchor: [f64; 2], volumes: &[[f64; 2]], floor: Floor) -> bool {
    let growth = |[base, head]: [f64; 2]| head / base - 1.0;
    let keeps_step = |pair: &[[f64; 2]]| (growth(pair[0]) / growth(pair[1]) - 1.0).abs() <= IN_STEP;
    anchor[BASE].max(anchor[HEAD]) < floor.absolute
        && volumes.len() > 1
        && volumes.iter().all(|&volume| floor.is_cleared(volume))
        && volumes.windows(2).all(keeps_step)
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

fn drift_by_benchmark(comparison: &Comparison, criteria: &Criteria, floor: Floor) -> Option<Drift> {
    let (anchor, measure) = criteria.anchors.first()?;
    measure.comparable(comparison)?;
    let volumes: Vec<_> =
        criteria.volumes.iter().map(|(_, volume)| volume.by_benchmark(comparison)).collect();
    let sign = |(name, values): (_, [f64; 2])| {
        let own: Vec<[f64; 2]> =
            volumes.iter().filter_map(|volume| volume.get(name).copied()).collect();
        let scaled = is_scaled(values, &own, floor).then(|| (name, criteria.volumes[0].0, own[0]));
        floor.is_cleared(values).then_some((name, *anchor, values)).or(scaled)
    };
    let mut moved: Vec<_> = measure.by_benchmark(comparison).into_iter().filter_map(sign).collect();
    let size = |[base, head]: [f64; 2]| (head - base).abs();
    moved.sort_by(|a, b| {
        (b.1 == *anchor).cmp(&(a.1 == *anchor)).then(size(b.2).total_cmp(&size(a.2)))
    });
    let (largest, what, values) = *moved.first()?;
    let benchmarks: Vec<String> = moved.iter().map(|(name, ..)| (*name).to_owned()).collect();
    let [from, to] = values.map(|value| Figure::count(value as i128).rounded());
    let mut evidence =
        text!(format!("{what} differ in "), Text::code(largest), format!(" ({from} → {to})"));
    if benchmarks.len() > 1 {
        evidence.push(text!(
            ", and the work differs in ",
            Text::names(&benchmarks[1..], 4),
            " too"
        ));
    }
    Some(Drift {
        direction: shared_direction(moved.iter().map(|&(.., values)| values)),
        benchmarks,
        evidence,
    })
}

fn drift_in_sums(comparison: &Comparison, criteria: &Criteria, floor: Floor) -> Option<Drift> {
    let [hint, lone] =
        [HINT, LONE_ANCHOR].map(|times| Floor { relative: floor.relative * times, ..floor });
    let [base, head] = [BASE, HEAD].map(|side| comparison.run(side));
    let measured = |measures: &[(&'static str, Measure)]| -> Vec<(&str, [f64; 2])> {
        measures
            .iter()
            .filter_map(|(name, measure)| Some((*name, measure.comparable(comparison)?)))
            .collect()
    };
    let (mut anchors, volumes) = (measured(&criteria.anchors), measured(&criteria.volumes));
    let sizes: Vec<[f64; 2]> = volumes.iter().map(|&(_, values)| values).collect();
    if anchors.first().is_some_and(|&(_, anchor)| is_scaled(anchor, &sizes, floor)) {
        anchors = volumes;
    }
    let files = base.files().zip(head.files()).filter(|(base, head)| base != head);
    let hashes = base
        .fact(Fact::BENCHMARK_HASH)
        .zip(head.fact(Fact::BENCHMARK_HASH))
        .filter(|(base, head)| base != head);

    let values = || anchors.iter().map(|&(_, values)| values);
    let all_move =
        |floor: Floor| !anchors.is_empty() && values().all(|values| floor.is_cleared(values));
    if files.is_none() && hashes.is_none() && !all_move(floor) {
        return None;
    }
    // The direction is known only if every sign agrees on it.
    let by_files = files.map(|(base, head)| [base as f64, head as f64]);
    let signs = values().filter(|&values| hint.is_cleared(values)).chain(by_files);
    let is_one_way =
        all_move(hint) || (hashes.is_none() && !values().any(|values| lone.is_cleared(values)));
    let direction = shared_direction(signs).filter(|_| is_one_way);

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
