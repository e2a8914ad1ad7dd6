//! One statement about one group of counters.

use super::draft::{Draft, MOST_KEYS};
use super::rules::{FormatRules, Rate};
use super::sentence::{Place, sentence};
use super::signal::{Role, Signal};
use crate::compare::{Comparison, RowId};
use crate::document::Unit;
use crate::model::{Arrange, Effect, HEAD, Key, Text};

#[derive(Clone, Debug)]
pub struct Finding {
    pub title: String,
    pub effect: Effect,
    pub sentence: Text,
    /// The counters that the finding rests on.
    pub keys: Vec<Key>,
    /// The benchmarks in which it was found, the most affected first.
    pub benchmarks: Vec<String>,
    /// What moved, heaviest first.
    pub changes: Vec<Change>,
    /// The net result of its group, if it has one.
    pub balance: Option<Change>,
    pub rates: Vec<Rate>,
    /// Whether the finding is about a headline figure.
    pub is_total: bool,
    /// Ranks the findings of one verdict: a higher score matters more.
    pub score: f64,
}

/// One figure behind a finding.
#[derive(Clone, Debug)]
pub struct Change {
    pub subject: Text,
    /// The counter's key, or `None` if the figure is a sum of several counters.
    pub key: Option<Key>,
    pub values: [f64; 2],
    pub unit: Unit,
    pub effect: Effect,
    /// It moved in each of the finding's benchmarks, and not only in their sum.
    pub is_in_each: bool,
}

impl Finding {
    /// `draft` must be made from the signals of `comparison`, since it refers to rows by id.
    pub fn new(
        rules: &dyn FormatRules,
        draft: &Draft,
        comparison: &Comparison,
        place: Place,
    ) -> Self {
        let signals: Vec<&Signal> = draft.leads.iter().chain(&draft.cause).collect();
        let key = |id| comparison.row(id).key.clone();
        let change = |signal: &&Signal| Change {
            subject: signal.subject.clone(),
            key: <[RowId; 1]>::try_from(signal.measure.rows[HEAD].as_slice())
                .ok()
                .map(|[id]| key(id)),
            values: signal.values,
            unit: signal.unit,
            effect: signal.effect(),
            is_in_each: place.subjects.iter().all(|own| own.contains(&signal.subject)),
        };
        Self {
            title: draft.title().to_owned(),
            effect: draft.effect,
            sentence: sentence(draft, &place),
            keys: named_rows(comparison, &signals).into_iter().map(key).collect(),
            benchmarks: place.benchmarks.clone(),
            changes: signals.iter().map(change).collect(),
            balance: draft.balance.as_ref().as_ref().map(change),
            rates: rules.rates(comparison, draft.title()),
            is_total: draft.leads.iter().any(|signal| signal.role == Role::Total),
            score: draft.score(),
        }
    }
}

/// The rows that a finding names: at most `MOST_KEYS`, with room kept for one of each later signal. A
/// signal that sums more rows than that names none.
fn named_rows(comparison: &Comparison, signals: &[&Signal]) -> Vec<RowId> {
    let mut rows = Vec::new();
    for (at, signal) in signals
        .iter()
        .enumerate()
        .filter(|(_, signal)| signal.measure.rows[HEAD].len() <= MOST_KEYS)
    {
        let mut candidates = signal.measure.rows[HEAD].clone();
        candidates.retain(|row| !rows.contains(row));
        candidates.arrange_by_key(|&id| {
            (std::cmp::Reverse(comparison.row(id).change_size()), &comparison.row(id).key)
        });
        let later = signals.len() - at - 1;
        rows.extend(candidates.into_iter().take(MOST_KEYS.saturating_sub(later + rows.len())));
    }
    rows
}
