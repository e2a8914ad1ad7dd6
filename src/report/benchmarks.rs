//! Tables with a row for each benchmark.

use super::facts::Report;
use super::table::Section;
use super::{findings, times};
use crate::document::{Block, Cell, Column, Table, counted};
use crate::judge::{BenchmarkVerdict, Gauge, Measured, Workload};
use crate::model::{Arrange, Effect, Text, text};

/// The first screen has room for this many benchmarks.
const MOST_MOVED: usize = 12;

const MOST_FINDINGS_EACH: usize = 5;

/// The benchmarks that moved, with what moved in each.
pub fn moved(report: &Report) -> Option<Block> {
    let by_benchmark = report.comparison.pair.is_by_benchmark();
    // For sums, the row is left out if a finding has the same effect, since it would only repeat the finding.
    let is_told = |benchmark: &&BenchmarkVerdict| {
        report.verdict.findings.main.iter().any(|finding| Some(finding.effect) == benchmark.effect)
    };
    let mut moved = report.verdict.moved();
    moved.retain(|benchmark| {
        benchmark.moved_measures().next().is_some() && (by_benchmark || !is_told(benchmark))
    });
    let timings = report.verdict.timings.as_ref().filter(|timings| {
        moved.iter().any(|benchmark| timings.of(&benchmark.name).next().is_some())
    });
    let row = |benchmark: &&BenchmarkVerdict| {
        let time = timings.map(|timings| times::of_benchmark(timings, &benchmark.name));
        [Cell::Text(name(benchmark)), Cell::Text(what_moved(benchmark))]
            .into_iter()
            .chain(time)
            .collect()
    };
    let mut columns = vec![Column::left("Benchmark"), Column::left("What moved")];
    columns.extend(timings.map(|_| Column::left("Time")));
    let mut table = Table { columns, rows: moved.iter().map(row).collect(), ..Table::default() };
    table.truncate(MOST_MOVED);
    (!moved.is_empty()).then_some(Block::Table(table))
}

fn name(benchmark: &BenchmarkVerdict) -> Text {
    match benchmark.effect.filter(|&effect| effect != Effect::Neutral) {
        Some(effect) => Text::marked_as(effect, Text::code(&benchmark.name)),
        None => Text::code(&benchmark.name),
    }
}

/// `instructions +21%, Python calls +29%`.
pub fn what_moved(benchmark: &BenchmarkVerdict) -> Text {
    let phrases: Vec<String> =
        benchmark.moved_measures().map(|measure| measure.gauge.change(measure.values)).collect();
    let is_per_loop = matches!(benchmark.workload, Workload::Scaled(_));
    text!(phrases.join(", ") + if is_per_loop { " (per loop)" } else { "" })
}

/// A table with a row for each benchmark and a column for each measure.
pub fn section(report: &Report) -> Option<Section> {
    let verdict = &report.verdict;
    let mut gauges: Vec<&Gauge> = Vec::new();
    for measure in verdict.benchmarks.iter().flat_map(|benchmark| &benchmark.measures) {
        if !gauges.contains(&measure.gauge) {
            gauges.push(measure.gauge);
        }
    }
    let row = |benchmark: &BenchmarkVerdict| {
        let measure_of =
            |gauge: &Gauge| benchmark.measures.iter().find(|measure| measure.gauge == gauge);
        let cell = |gauge: &&Gauge| match measure_of(gauge) {
            Some(Measured { values: [0.0, 0.0], .. }) => Cell::Empty,
            Some(measure) => Cell::Ratio(
                measure.values[1] / measure.values[0],
                measure.effect.filter(|_| measure.has_moved()),
            ),
            None => Cell::Missing,
        };
        let labels = [name(benchmark), benchmark.workload.name().into()].map(Cell::Text);
        labels.into_iter().chain(gauges.iter().map(cell)).collect()
    };
    let moved = verdict.moved();
    let summary = format!(
        "{} of {} moved; each measure is head over base, per process",
        moved.len(),
        counted(verdict.benchmarks.len(), "benchmark")
    );
    let mut others: Vec<_> =
        verdict.benchmarks.iter().filter(|benchmark| !benchmark.has_moved()).collect();
    others.arrange_by_key(|benchmark| benchmark.effect.is_some());
    let title = |gauge: &&Gauge| Column::right(Text::from(gauge.label).capitalized().to_string());
    let all: Vec<&BenchmarkVerdict> = moved.into_iter().chain(others).collect();
    let details = |benchmark: &BenchmarkVerdict| {
        let found = verdict.findings.by_benchmark.get(&benchmark.name).into_iter().flatten();
        findings::with_evidence(&found.take(MOST_FINDINGS_EACH).collect::<Vec<_>>())
    };
    let table = Table {
        columns: [Column::left("Benchmark"), Column::left("Workload")]
            .into_iter()
            .chain(gauges.iter().map(title))
            .collect(),
        rows: all.iter().copied().map(row).collect(),
        details: all.iter().copied().map(details).collect(),
        ..Table::default()
    };
    (report.comparison.pair.is_by_benchmark() && !table.rows.is_empty()).then(|| Section {
        title: "Benchmarks".into(),
        summary: summary.into(),
        blocks: vec![Block::Table(table)],
    })
}
