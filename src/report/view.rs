//! The views of a report.

use super::facts::Report;
use super::{comment, full, release_notes, summary};
use crate::document::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// The verdict, totals and findings
    Summary,
    /// The summary, then every table
    Full,
    /// The summary with folded details, sized for a pull request
    Comment,
    /// A few plain sentences and one small table
    ReleaseNotes,
}

impl View {
    pub fn of(self, report: &Report) -> Vec<Block> {
        match self {
            Self::Summary => summary::summary(report),
            Self::Full => full::full(report),
            Self::Comment => comment::comment(report),
            Self::ReleaseNotes => release_notes::release_notes(report),
        }
    }
}
