//! The list of what to optimize next, in a report on one run.

use super::facts::Report;
use crate::document::{Block, Item, Mark};
use crate::model::{Text, text};

const MOST_LISTED: usize = 8;

pub fn list(report: &Report) -> Vec<Block> {
    let all = report.opportunities();
    if all.is_empty() {
        return Vec::new();
    }
    let weighing = match report.comparison.slice().len() {
        1 => " Each share is of all instructions.",
        _ => {
            " Each share is of a benchmark's instructions, and all benchmarks count alike in the mean."
        }
    };
    let items = all
        .into_iter()
        .take(MOST_LISTED)
        .map(|opportunity| Item { mark: Mark::Plain, text: opportunity.message });
    vec![
        Block::Paragraph(text!(Text::strong("Opportunities."), weighing)),
        Block::List(items.collect()),
    ]
}
