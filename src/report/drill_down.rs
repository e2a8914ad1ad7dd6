//! One counter or instruction, by benchmark.

use super::facts::Report;
use super::headline;
use super::table::{Order, Tables, key_label};
use crate::document::{Block, Item, Mark};
use crate::model::text;

/// `None` if the term names nothing in these runs.
pub fn drill_down(report: &Report, term: &str) -> Option<Vec<Block>> {
    let (comparison, tables) = (&report.comparison, report.tables());
    let (ids, details) = report.study.drill_down(term, tables);
    if ids.is_empty() && details.is_empty() {
        return None;
    }
    let mut blocks = vec![Block::Heading(2, headline::title(report))];
    let warnings = report.notes.iter().filter(|note| note.kind.is_warning());
    let warnings: Vec<Item> =
        warnings.map(|note| Item { mark: Mark::Warning, text: note.text.clone() }).collect();
    blocks.extend((!warnings.is_empty()).then_some(Block::List(warnings)));

    let meaning = report.study.meanings(&report.comparison);
    let rows = || ids.iter().map(|&id| comparison.row(id));
    let counters = tables.of("Counter", Order::Listed).unit(|row| meaning(&row.key).unit);
    blocks.extend(counters.build(rows(), key_label));
    for row in rows() {
        let benchmarks = comparison.by_benchmark(row.id);
        let (total, unit) = (Tables::sum(&benchmarks), meaning(&row.key).unit);
        let table = tables.of("Benchmark", Order::ChangesFirst).unit(|_| unit).share_of(|_| total);
        if !benchmarks.is_empty() {
            blocks.push(Block::Heading(2, text!(key_label(row), " by benchmark")));
            blocks.extend(table.build(&benchmarks, key_label));
        }
    }
    blocks.extend(details);
    Some(blocks)
}
