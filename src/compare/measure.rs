//! Sums of counters, in total, by benchmark and by repeat.

use std::collections::BTreeMap;

use super::{Comparison, Row, RowId};
use crate::model::{BASE, Count, HEAD, Sample};

/// A sum of rows. The sides may add up different rows, where their vocabularies differ.
#[derive(Clone, Debug, Default)]
pub struct Measure {
    pub rows: [Vec<RowId>; 2],
}

impl Measure {
    /// The same rows on both sides.
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let ids: Vec<RowId> = rows.into_iter().map(|row| row.id).collect();
        Self { rows: [ids.clone(), ids] }
    }

    /// Those of `keys` that exist.
    pub fn of_keys(comparison: &Comparison, keys: &[&str]) -> Self {
        Self::of(keys.iter().filter_map(|key| comparison.get(key)))
    }

    /// The sum on each side that measured any of its rows.
    pub fn counts(&self, comparison: &Comparison) -> [Option<Count>; 2] {
        [BASE, HEAD].map(|side| {
            self.rows[side]
                .iter()
                .filter_map(|&id| comparison.row(id).reliable()[side])
                .reduce(|a, b| a + b)
        })
    }

    /// Both sums, if both sides measured them and every part can be compared.
    pub fn comparable(&self, comparison: &Comparison) -> Option<[f64; 2]> {
        let mut rows = self.rows.iter().flatten().map(|&id| comparison.row(id));
        let [base, head] = self.counts(comparison);
        Some([base? as f64, head? as f64])
            .filter(|_| rows.all(|row| row.basis() != super::Basis::Incomparable))
    }

    /// The first repeat's value in each benchmark.
    pub fn by_benchmark<'a>(&self, comparison: &'a Comparison) -> BTreeMap<&'a str, [f64; 2]> {
        let mut values: BTreeMap<&str, [f64; 2]> = BTreeMap::new();
        for side in [BASE, HEAD] {
            for (sample, value) in
                self.by_sample(comparison, side).filter(|(sample, _)| sample.repeat == 0)
            {
                if let Some(name) = &sample.benchmark {
                    values.entry(name).or_default()[side] += value;
                }
            }
        }
        values
    }

    /// Whether the sides' repeats lie further apart than those of either side do.
    pub fn clears_spread(&self, comparison: &Comparison) -> bool {
        if comparison.runs().iter().all(|run| run.repeats() == 1) {
            return true;
        }
        let [base, head] = [BASE, HEAD].map(|side| {
            let mut repeats: BTreeMap<usize, f64> = BTreeMap::new();
            for (sample, value) in self.by_sample(comparison, side) {
                *repeats.entry(sample.repeat).or_default() += value;
            }
            repeats.values().fold((f64::INFINITY, 0.0f64), |(low, high), &value| {
                (low.min(value), high.max(value))
            })
        });
        let gap = (head.0 - base.1).max(base.0 - head.1);
        gap > (base.1 - base.0).max(head.1 - head.0)
    }

    /// Samples hold raw counts, so a correction of the sum is spread over them in proportion.
    fn by_sample<'a>(
        &self,
        comparison: &'a Comparison,
        side: usize,
    ) -> impl Iterator<Item = (&'a Sample, f64)> {
        let samples = &comparison.run(side).samples;
        let rows = &self.rows[side];
        let raw: Count = rows.iter().filter_map(|&id| comparison.row(id).counts[side]).sum();
        let shown: Count = rows.iter().filter_map(|&id| comparison.row(id).shown()[side]).sum();
        let scale = if raw == 0 { 1.0 } else { shown as f64 / raw as f64 };
        samples.iter().map(move |sample| {
            let count = |id: &RowId| {
                Some(sample.counts[sample.counts.binary_search_by_key(id, |entry| entry.0).ok()?].1)
            };
            let sum: Count =
                if samples.len() == 1 { raw } else { rows.iter().filter_map(count).sum() };
            (sample, sum as f64 * scale)
        })
    }
}
