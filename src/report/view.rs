//! The views of a report.

use super::facts::Report;
use super::{comment, full, release_notes, summary};
use crate::document::{Block, Cell};
use crate::model::{Set, Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// The verdict, totals and findings
    Summary,
    /// The summary, then every table
    Full,
    /// The summary with folded details, sized for a pull request
    Comment,
    /// The changes that matter most, in plain words
    ReleaseNotes,
}

impl View {
    pub fn of(self, report: &Report) -> Vec<Block> {
        let mut blocks = match self {
            Self::Summary => summary::summary(report),
            Self::Full => full::full(report),
            Self::Comment => comment::comment(report),
            Self::ReleaseNotes => release_notes::release_notes(report),
        };
        if let Some((names, note)) = report.study.assumed_names(&report.comparison)
            && !shows_any(&blocks, &names)
        {
            for block in &mut blocks {
                if let Block::List(items) = block {
                    items.retain(|item| item.text != note.text);
                }
            }
        }
        blocks
    }
}

/// Whether the blocks show one of `names`, either by itself or as an index in a key.
fn shows_any(blocks: &[Block], names: &Set<String>) -> bool {
    let in_text = |text: &Text| {
        let has_name = |span: &Span| match span {
            Span::Code(code) => code.split(['[', ']']).any(|part| names.contains(part)),
            _ => false,
        };
        text.0.iter().any(has_name)
    };
    blocks.iter().any(|block| match block {
        Block::Paragraph(text) => in_text(text),
        Block::List(items) => items.iter().any(|item| in_text(&item.text)),
        Block::Table(table) | Block::Evidence(table) => table
            .rows
            .iter()
            .flatten()
            .any(|cell| matches!(cell, Cell::Text(text) if in_text(text))),
        Block::Fold { blocks, .. } => shows_any(blocks, names),
        _ => false,
    })
}
