//! The views: what to say about a comparison, and in which order.

mod comment;
mod drill_down;
mod fit;
mod full;
mod release_notes;
mod summary;
mod table;
mod unknown;

pub use drill_down::drill_down;
pub use fit::fit;
pub use table::{Order, Section, Tables};
pub use unknown::{bucket_range, label_from_field};

use crate::compare::{Analysis, Comparison, Criteria, GateOutcome, Glob, Meaning, Row, RowId};
use crate::document::{Block, Figure};
use crate::model::{Key, Text};

/// A comparison, with what its format knows about the counters in it.
pub trait Study {
    fn comparison(&self) -> &Comparison;
    fn vocabulary(&self) -> Vocabulary;
    fn meaning(&self, key: &Key) -> Meaning;
    fn criteria(&self) -> Criteria;
    /// The figures that people quote.
    fn totals(&self) -> Vec<Total>;
    /// The body of the full view. Every counter has a place in it.
    fn sections(&self, tables: &Tables) -> Vec<Section>;

    /// The few rows that the first screen shows below the totals.
    fn highlights(&self, _tables: &Tables) -> Vec<Block> {
        Vec::new()
    }

    /// The key that a user means by another spelling.
    fn spell(&self, _text: &str) -> Option<Key> {
        None
    }

    /// The rows that `explain` shows by benchmark for a term, and what it shows after them.
    fn drill_down(&self, term: &str, _tables: &Tables) -> (Vec<RowId>, Vec<Block>) {
        (self.comparison().get(term).map(|row| row.id).into_iter().collect(), Vec::new())
    }

    /// What release notes say below their table.
    fn release_details(&self, _analysis: &Analysis) -> Vec<Block> {
        Vec::new()
    }
}

/// The words that reports use for one kind of run.
#[derive(Clone, Copy, Debug)]
pub struct Vocabulary {
    /// Opens the report's title.
    pub title: &'static str,
    /// What one input file is called.
    pub file: &'static str,
    /// What [`Run::versions`](crate::model::Run::versions) are versions of. In lower case it is a JSON field.
    pub product: &'static str,
    /// Release notes call a total that moves by less than this fraction about the same.
    pub notable_change: f64,
    /// Closes the release notes: what these figures are, and are not.
    pub disclaimer: &'static str,
}

/// One headline figure.
#[derive(Clone, Debug)]
pub struct Total {
    pub label: &'static str,
    /// The label for readers outside the field; empty to stay out of release notes.
    pub plain_label: &'static str,
    pub values: [Option<Figure>; 2],
}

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

/// Everything that a view or a data format is made from.
pub struct Report<'a> {
    pub study: &'a dyn Study,
    pub analysis: Analysis,
    pub gates: GateOutcome,
    /// Empty for every counter.
    pub filters: &'a [Glob],
}

impl Report<'_> {
    pub fn comparison(&self) -> &Comparison {
        self.study.comparison()
    }

    pub fn view(&self, view: View) -> Vec<Block> {
        match view {
            View::Summary => summary::summary(self),
            View::Full => full::full(self),
            View::Comment => comment::comment(self),
            View::ReleaseNotes => release_notes::release_notes(self),
        }
    }

    /// Whether a reviewer has anything to read.
    pub fn is_quiet(&self) -> bool {
        let warns = |note: &crate::model::Note| summary::is_warning(note.kind);
        self.analysis.findings.is_empty()
            && self.gates.breaches.is_empty()
            && !self.analysis.notes.iter().any(warns)
    }

    pub fn is_shown(&self, key: &Key) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| filter.matches(key.as_str()))
    }

    /// The rows that pass the filters, by key.
    pub fn sorted_rows(&self) -> Vec<&Row> {
        let mut rows: Vec<&Row> =
            self.comparison().rows().filter(|row| self.is_shown(&row.key)).collect();
        rows.sort_unstable_by_key(|row| &row.key);
        rows
    }

    /// Drops the findings that name no counter that passes the filters.
    pub fn filter_findings(&mut self) {
        if self.filters.is_empty() {
            return;
        }
        let mut analysis = std::mem::take(&mut self.analysis);
        for findings in
            [&mut analysis.findings, &mut analysis.smaller_findings, &mut analysis.unattributed]
        {
            findings.retain(|finding| {
                finding.rows.iter().any(|&id| self.is_shown(&self.comparison().row(id).key))
            });
        }
        self.analysis = analysis;
    }

    fn tables(&self) -> Tables<'_> {
        Tables::new(self.comparison(), &self.analysis)
    }
}

/// Labels a row with its key.
pub fn key_label(row: &Row) -> Text {
    Text::code(row.key.as_str())
}

/// Labels a row with the first index of its key.
pub fn index_label(row: &Row) -> Text {
    Text::code(row.key.index())
}
