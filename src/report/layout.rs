//! What a format adds to the views.

use std::borrow::Cow;

use super::table::{Section, Tables};
use crate::compare::{Comparison, RowId};
use crate::document::{Block, Figure};
use crate::judge::{Finding, FormatRules, Gauge, Verdict};
use crate::model::{Key, Note, Set, Text};

/// Aligned runs that can be judged and shown.
pub trait Study: FormatRules + Layout {}

impl<T: FormatRules + Layout> Study for T {}

pub trait Layout {
    fn words(&self) -> Words;
    /// What a reader must know of these runs.
    fn notes(&self, comparison: &Comparison) -> Vec<Note>;
    /// The headline figures, for the table of totals.
    fn totals(&self, comparison: &Comparison) -> Vec<Total>;
    /// The body of the full view. Every counter has a place in it.
    fn sections(&self, tables: Tables) -> Vec<Section>;
    /// The title of the section that shows a counter.
    fn section_of(&self, key: &Key) -> Cow<'static, str>;

    /// The few rows that the first screen shows below the totals.
    fn highlights(&self, _tables: Tables) -> Vec<Block> {
        Vec::new()
    }

    /// The rows that `explain` shows by benchmark for a term, and what it shows after them.
    fn drill_down(&self, term: &str, tables: Tables) -> (Vec<RowId>, Vec<Block>) {
        (tables.comparison.get(term).map(|row| row.id).into_iter().collect(), Vec::new())
    }

    /// For one run: what to optimize next, best first.
    fn opportunities(&self, _comparison: &Comparison) -> Vec<Opportunity> {
        Vec::new()
    }

    /// The names that were assumed and not read from the input, and a note for any view that shows one of them.
    fn assumed_names(&self, _comparison: &Comparison) -> Option<(Set<String>, Note)> {
        None
    }

    /// A finding in words for readers outside the field.
    fn retell(&self, _finding: &Finding) -> Option<Story> {
        None
    }

    /// What release notes say below their table.
    fn release_details(&self, _comparison: &Comparison, _verdict: &Verdict) -> Vec<Block> {
        Vec::new()
    }
}

/// The words that reports use for one kind of run.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    /// Opens the report's title.
    pub title: &'static str,
    /// What one input file is called.
    pub file: &'static str,
    /// The product that a run's `versions` refer to. In lower case it is the name of a JSON field.
    pub product: &'static str,
    /// A total that moves by less than this fraction is "about the same" in release notes.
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
    /// The gauge that measures the same thing in each benchmark, if there is one.
    pub gauge: Option<&'static Gauge>,
}

impl Total {
    pub fn new(
        label: &'static str,
        plain_label: &'static str,
        values: [Option<Figure>; 2],
    ) -> Self {
        Self { label, plain_label, values, gauge: None }
    }

    #[must_use]
    pub fn measured_by(self, gauge: &'static Gauge) -> Self {
        Self { gauge: Some(gauge), ..self }
    }

    /// Whether either side has a value other than zero.
    pub fn is_counted(&self) -> bool {
        self.values.iter().flatten().any(|value| value.as_f64() != 0.0)
    }
}

#[derive(Clone, Debug)]
pub struct Opportunity {
    pub title: String,
    pub keys: Vec<Key>,
    /// The benchmarks that it affects most, the most affected first.
    pub benchmarks: Vec<String>,
    /// Its share of a benchmark's instructions, as a mean in which all benchmarks count alike.
    pub share: f64,
    pub message: Text,
}

/// One item of release notes.
#[derive(Clone, Debug)]
pub struct Story {
    pub headline: String,
    /// How large the change is, as a clause that "in PROGRAMS" can follow.
    pub size: String,
    /// What the change saves or costs, roughly, in instructions.
    pub cost: f64,
    /// The subject of the change that the headline is about, unless that is a whole family.
    pub credited: Option<Text>,
}
