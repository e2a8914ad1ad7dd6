//! The pull-request comment: the summary, then the counters that cleared the noise, folded.

use super::facts::Report;
use super::table::{Order, key_label};
use super::{summary, times};
use crate::compare::RowSum;
use crate::document::{Block, counted};
use crate::model::{Arrange, grouped, text};

/// The folds share this many rows, which keeps a comment short however much changed.
const ROWS_IN_ALL: usize = 36;
const LEAST_ROWS_IN_A_FOLD: usize = 3;
const MOST_TIMINGS: usize = 10;
const MOST_FOLDS: usize = 12;

pub(super) fn comment(report: &Report) -> Vec<Block> {
    let comparison = &report.comparison;
    let meanings = report.study.meanings(&report.comparison);
    let mut notable = Vec::new();
    for row in comparison
        .rows()
        .filter(|row| report.is_shown(&row.key) && (row.is_changed() || !comparison.is_pair()))
    {
        let meaning = meanings(&row.key);
        let is_notable =
            || meaning.floor.is_cleared_by(row) && RowSum::of([row]).clears_spread(comparison);
        if !meaning.is_detail && (!comparison.is_pair() || is_notable()) {
            notable.push((report.study.section_of(&row.key), row));
        }
    }
    let mut sections = grouped(notable);
    sections.arrange_by_key(|(_, rows)| {
        std::cmp::Reverse(rows.iter().map(|row| (row.change_size(), row.reliable())).max())
    });

    let rows_in_a_fold = (ROWS_IN_ALL / sections.len().max(1)).max(LEAST_ROWS_IN_A_FOLD);
    let table = report
        .tables()
        .of("Counter", Order::ChangesOnly)
        .rounded()
        .limit(rows_in_a_fold)
        .unit(|row| meanings(&row.key).unit);
    let mut blocks = summary::opening(report);
    blocks.extend(times::section(report, MOST_TIMINGS).map(|section| Block::Fold {
        summary: text!(section.title, ": ", section.summary),
        blocks: section.blocks,
    }));
    let more_sections = sections.len().saturating_sub(MOST_FOLDS);
    blocks.extend(sections.into_iter().take(MOST_FOLDS).map(|(title, rows)| {
        let what = if comparison.is_pair() { " moved beyond the noise" } else { "" };
        Block::Fold {
            summary: text!(title.into_owned(), ": ", counted(rows.len(), "counter"), what),
            blocks: table.build(rows, key_label),
        }
    }));
    if more_sections > 0 {
        blocks.push(Block::Paragraph(
            format!("And {} in the full view.", counted(more_sections, "more section")).into(),
        ));
    }
    blocks
}
