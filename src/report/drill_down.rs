//! One counter or instruction, by benchmark.

use super::{Order, Report, Tables, key_label, summary};
use crate::document::{Block, Item, Mark};
use crate::model::text;

/// `None` if the term names nothing in these runs.
pub fn drill_down(report: &Report, term: &str) -> Option<Vec<Block>> {
    let (comparison, tables) = (report.comparison(), report.tables());
    let (ids, details) = report.study.drill_down(term, &tables);
    if ids.is_empty() && details.is_empty() {
        return None;
    }
    let mut blocks = vec![Block::Heading(2, summary::title(report))];
    let warnings = report.analysis.notes.iter().filter(|note| summary::is_warning(note.kind));
    let warnings: Vec<Item> =
        warnings.map(|note| Item { mark: Mark::Warning, text: note.text.clone() }).collect();
    blocks.extend((!warnings.is_empty()).then_some(Block::List(warnings)));

    let rows = || ids.iter().map(|&id| comparison.row(id));
    let counters =
        tables.of("Counter", Order::Listed).unit(|row| report.study.meaning(&row.key).unit);
    blocks.extend(counters.build(rows(), key_label));
    for row in rows() {
        let benchmarks = comparison.by_benchmark(row.id);
        let (total, unit) = (Tables::sum(&benchmarks), report.study.meaning(&row.key).unit);
        let table = tables.of("Benchmark", Order::ChangesFirst).unit(|_| unit).share_of(|_| total);
        if !benchmarks.is_empty() {
            blocks.push(Block::Heading(2, text!(key_label(row), " by benchmark")));
            blocks.extend(table.build(&benchmarks, key_label));
        }
    }
    blocks.extend(details);
    Some(blocks)
}
