//! One benchmark over a series, in the terms of its first run.

use rayon::prelude::*;

use super::links::Link;
use crate::judge::{BenchmarkVerdict, Gauge, Habits, Measured, Workload};
use crate::model::{BASE, HEAD, grouped};

/// A jump is a spike if the next run keeps less than this share of it.
const LASTING_SHARE: f64 = 0.5;
const LEAST_SHARE_OF_WORK: f64 = 0.001;

pub struct Track {
    pub name: String,
    /// The indexes in the series of the runs that have the benchmark.
    pub runs: Vec<usize>,
    /// One for each run but the first.
    pub hops: Vec<Hop>,
    pub lines: Vec<Line>,
}

/// The comparison of one of a benchmark's runs with its next.
pub struct Hop {
    pub verdict: BenchmarkVerdict,
    pub crosses_versions: bool,
}

/// One gauge in each run of a track.
pub struct Line {
    pub gauge: &'static Gauge,
    /// The value per process in each run, adjusted so that a change of loop count does not move it.
    pub levels: Vec<f64>,
    /// The levels with spikes removed.
    pub lasting: Vec<f64>,
}

/// The track of each benchmark, sorted by name.
pub fn tracks(links: &[Link], habits: &Habits) -> Vec<Track> {
    let verdicts: Vec<_> = links.par_iter().map(|link| link.judge(habits)).collect();
    let by_name = grouped(links.iter().zip(verdicts).flat_map(|(link, verdicts)| {
        verdicts.into_iter().map(move |verdict| (verdict.name.clone(), (link, verdict)))
    }));
    let track = |(name, verdicts): (String, Vec<(&Link, _)>)| {
        let mut runs = vec![verdicts[0].0.runs[BASE]];
        runs.extend(verdicts.iter().map(|(link, _)| link.runs[HEAD]));
        let hops = (verdicts.into_iter())
            .map(|(link, verdict)| Hop { verdict, crosses_versions: link.crosses_versions });
        Track { name, runs, hops: hops.collect(), lines: Vec::new() }.with_lines()
    };
    by_name.into_par_iter().map(track).collect()
}

impl Hop {
    pub fn measure(&self, gauge: &Gauge) -> Option<&Measured> {
        self.verdict.measures.iter().find(|measure| measure.gauge.name == gauge.name)
    }

    /// Whether a change between these values would have cleared the gauge's floor on this hop.
    pub fn would_count(&self, gauge: &Gauge, values: [f64; 2]) -> bool {
        self.measure(gauge)
            .and_then(|measure| measure.floor)
            .is_some_and(|floor| floor.is_cleared(values))
    }

    /// Whether the two runs did the same work, or were scaled to the same work.
    pub fn is_comparable(&self) -> bool {
        let workload = &self.verdict.workload;
        workload.loops().is_some() || matches!(workload, Workload::Erratic | Workload::Unstable)
    }
}

impl Track {
    fn with_lines(mut self) -> Self {
        for measure in self.hops.iter().flat_map(|hop| &hop.verdict.measures) {
            if self.lines.iter().all(|line| line.gauge.name != measure.gauge.name) {
                let levels = self.levels(measure.gauge, measure.values[BASE]);
                let lasting = self.without_spikes(measure.gauge, &levels);
                self.lines.push(Line { gauge: measure.gauge, levels, lasting });
            }
        }
        self
    }

    /// Whether this many events are enough to matter beside the benchmark's work.
    pub fn is_notable(&self, events: f64) -> bool {
        events >= LEAST_SHARE_OF_WORK * self.lines[0].levels[0]
    }

    pub fn line(&self, gauge: &Gauge) -> Option<&Line> {
        self.lines.iter().find(|line| line.gauge.name == gauge.name)
    }

    fn levels(&self, gauge: &Gauge, first: f64) -> Vec<f64> {
        let mut levels = vec![first];
        // The value as it was measured in the run before this hop's base.
        let mut earlier: Option<f64> = None;
        for (at, hop) in self.hops.iter().enumerate() {
            let Some(&Measured { values: [base, head], .. }) = hop.measure(gauge) else {
                levels.push(levels[at]);
                earlier = None;
                continue;
            };
            let measured = head * hop.verdict.workload.loops().unwrap_or(1.0);
            let carried = |level: f64, from: f64, to: f64| {
                if level * from > 0.0 { level / from * to } else { to }
            };
            levels.push(match earlier.replace(base) {
                // The value is back where it was two runs ago, but only one of the two hops was
                // comparable. Applying that hop alone would leave a false step, so continue from the
                // earlier level.
                Some(earlier)
                    if hop.is_comparable() != self.hops[at - 1].is_comparable()
                        && (measured - earlier).abs() < 0.1 * (base - earlier).abs() =>
                {
                    carried(levels[at - 1], earlier, measured)
                }
                _ if hop.is_comparable() => carried(levels[at], base, head),
                _ => levels[at],
            });
        }
        levels
    }

    fn without_spikes(&self, gauge: &Gauge, levels: &[f64]) -> Vec<f64> {
        let mut lasting = levels.to_vec();
        for at in 1..levels.len() - 1 {
            // A change that came with one release is not a spike, even if the next release undoes it.
            let is_release = self.hops[at - 1].crosses_versions && self.hops[at].crosses_versions;
            let [jump, kept] = [levels[at], levels[at + 1]].map(|level| level - lasting[at - 1]);
            // Nor is one of which enough stays to count as a change by itself.
            let is_partly_kept = kept / jump > 0.0
                && self.hops[at - 1..=at]
                    .iter()
                    .all(|hop| hop.would_count(gauge, [lasting[at - 1], levels[at + 1]]));
            if kept / jump < LASTING_SHARE && !is_release && !is_partly_kept {
                lasting[at] = lasting[at - 1];
            }
        }
        lasting
    }
}
