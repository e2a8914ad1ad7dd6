//! The one figure that a bisection follows.

use anyhow::{Context, Result};

use crate::document::change_text;
use crate::judge::{Gauge, Measured, Nature, Verdict};
use crate::model::{BASE, Benchmark, HEAD, Key, Run, Text, text};

pub struct Lead {
    /// The benchmarks in which the figure is counted. Empty means all of them.
    pub benchmarks: Vec<String>,
    figure: Figure,
    /// The figure's values at the first and the last commit.
    values: [f64; 2],
}

enum Figure {
    Gauge(&'static Gauge),
    /// For a change that is too small to move any benchmark as a whole.
    Counter(Key),
}

impl Lead {
    /// The heaviest measure of the worst benchmark, or else the heaviest counter of the first finding.
    pub fn of(runs: &[Run], verdict: &Verdict) -> Option<Self> {
        let of_benchmarks = verdict.moved().into_iter().find_map(|benchmark| {
            let rank = |measure: &&Measured| {
                let cost = (measure.values[HEAD] - measure.values[BASE]).abs() * measure.gauge.cost;
                (
                    measure.gauge.nature != Nature::Jumpy,
                    measure.effect == benchmark.effect,
                    cost.to_bits(),
                )
            };
            let measure = benchmark.moved_measures().max_by_key(rank)?;
            let benchmarks = vec![benchmark.name.clone()];
            Some(Self { benchmarks, figure: Figure::Gauge(measure.gauge), values: measure.values })
        });
        of_benchmarks.or_else(|| {
            verdict.findings.all().find_map(|finding| {
                let benchmarks = &finding.benchmarks;
                finding.changes.iter().find_map(|change| {
                    // Levels are raw totals, so a counter that alignment renamed or corrected is no use.
                    let key = change.key.clone()?;
                    let values =
                        totals(runs, benchmarks, &key).filter(|&raw| raw == change.values)?;
                    Some(Self {
                        benchmarks: benchmarks.clone(),
                        figure: Figure::Counter(key),
                        values,
                    })
                })
            })
        })
    }

    /// The figure's change between the two runs of `verdict`, as a share of its change between the ends.
    pub fn level(&self, runs: &[Run], verdict: &Verdict) -> Result<f64> {
        let values = match &self.figure {
            Figure::Gauge(_) => self.measure(verdict).map(|measure| measure.values),
            Figure::Counter(key) => totals(runs, &self.benchmarks, key),
        };
        let [base, head] =
            values.with_context(|| format!("there is no count of {}", self.name()))?;
        Ok((head - base) / (self.values[HEAD] - self.values[BASE]))
    }

    pub fn has_moved(&self, verdict: &Verdict) -> bool {
        match &self.figure {
            Figure::Gauge(_) => self.measure(verdict).is_some_and(Measured::has_moved),
            Figure::Counter(key) => {
                verdict.findings.all().any(|finding| finding.keys.contains(key))
            }
        }
    }

    fn measure<'a>(&self, verdict: &'a Verdict) -> Option<&'a Measured> {
        let Figure::Gauge(gauge) = self.figure else { return None };
        let benchmark = verdict.benchmark(self.benchmarks.first()?)?;
        benchmark.measures.iter().find(|measure| measure.gauge == gauge)
    }

    /// Such as "instructions in `nbody`".
    pub fn name(&self) -> Text {
        let figure = match &self.figure {
            Figure::Gauge(gauge) => gauge.label.into(),
            Figure::Counter(key) => Text::code(key.as_str()),
        };
        match self.benchmarks.first() {
            Some(first) if first != Benchmark::ALL => {
                text!(figure, " in ", Text::names(&self.benchmarks, 3))
            }
            _ => figure,
        }
    }

    /// Such as "instructions in `nbody` (+21%)".
    pub fn change(&self) -> Text {
        text!(self.name(), " (", change_text(self.values), ")")
    }
}

/// A counter's raw total on each side, over `benchmarks` or, with none, over all. `None` if one of them failed.
fn totals(runs: &[Run], benchmarks: &[String], key: &Key) -> Option<[f64; 2]> {
    let is_counted =
        |name: &str| benchmarks.is_empty() || benchmarks.iter().any(|wanted| wanted == name);
    let total = |side: usize| runs[side].clone().narrowed(is_counted).total(key.as_str());
    let all_ran = runs.iter().all(|run| run.failures().all(|(name, _)| !is_counted(name)));
    all_ran.then(|| [BASE, HEAD].map(|side| total(side).unwrap_or(0) as f64))
}
