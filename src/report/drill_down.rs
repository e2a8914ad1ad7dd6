//! What `explain` shows when it is given runs: one counter by benchmark, or one benchmark.

use super::facts::Report;
use super::table::{Order, Tables, key_label};
use super::view::View;
use super::{benchmarks, headline, times};
use crate::document::{Block, Item, Mark};
use crate::model::{NoteKind, text};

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
    let counters =
        tables.of("Counter", Order::Listed).with_zeros().unit(|row| meaning(&row.key).unit);
    blocks.extend(counters.build(rows(), key_label));
    for row in rows() {
        let benchmarks = comparison.by_benchmark(row.id);
        let (total, unit) = (Tables::sum(&benchmarks), meaning(&row.key).unit);
        let table = tables.of("Benchmark", Order::ChangesFirst).unit(|_| unit);
        // Maxima add up to nothing that one of them could be a share of.
        let table = if row.key.is_maximum { table } else { table.share_of(|_| total) };
        if !benchmarks.is_empty() {
            blocks.push(Block::Heading(2, text!(key_label(row), " by benchmark")));
            blocks.extend(table.build(&benchmarks, key_label));
        }
    }
    blocks.extend(details);
    // These say how the counts were scaled, and what was left out of them.
    let remarks =
        report.notes.iter().filter(|note| matches!(note.kind, NoteKind::Input | NoteKind::Skipped));
    let remarks: Vec<Item> =
        remarks.map(|note| Item { mark: Mark::Plain, text: note.text.clone() }).collect();
    blocks.extend((!remarks.is_empty()).then_some(Block::List(remarks)));
    Some(blocks)
}

/// All that is known of the one benchmark that a report was narrowed to.
pub fn of_benchmark(report: &Report) -> Vec<Block> {
    let mut blocks = View::Summary.of(report);
    let measures =
        benchmarks::section(report).into_iter().chain(times::section(report, usize::MAX));
    for section in measures {
        blocks.push(Block::Heading(2, section.title));
        blocks.extend(section.blocks);
    }
    blocks
}
