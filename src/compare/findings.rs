//! Groups signals into the few findings that a reviewer should read. `docs/findings.md` has the rule.

use std::collections::BTreeMap;

use super::criteria::relative_change;
use super::{Analysis, Comparison, Direction, Drift, Role, RowId, Signal, sentence};
use crate::document::Effect;
use crate::model::{BASE, HEAD, Text};

const MOST_FINDINGS: usize = 10;
const MOST_KEYS: usize = 6;
/// A signal with less than this share of the leading one's score is not worth its words.
const MINOR_SIGNAL: f64 = 0.002;
/// An opposite effect makes a finding mixed if it has this share of the main one's events.
const MIXED_SHARE: f64 = 0.2;
/// Within a group that really changed, a change of this size is taken to be part of it.
const TOO_LARGE_FOR_DRIFT: f64 = 0.5;

/// One sentence about one group of counters.
#[derive(Clone, Debug)]
pub struct Finding {
    pub title: String,
    pub effect: Effect,
    pub sentence: Text,
    /// The counters that the sentence names.
    pub rows: Vec<RowId>,
    /// Where most of the change comes from.
    pub benchmarks: Vec<String>,
    /// The signals that the sentence names, heaviest first.
    pub signals: Vec<Signal>,
}

pub(super) fn find(comparison: &Comparison, signals: &[Signal], analysis: &mut Analysis) {
    let mut groups: BTreeMap<&str, Vec<&Signal>> = BTreeMap::new();
    for signal in signals.iter().filter(|signal| signal.measure.clears_spread(comparison)) {
        groups.entry(&signal.group).or_default().push(signal);
    }
    let (mut real, mut doubtful) = (Vec::new(), Vec::new());
    for mut group in groups.into_values() {
        group.sort_by(|a, b| {
            b.score().total_cmp(&a.score()).then_with(|| a.subject.cmp(&b.subject))
        });
        let (own, explainable) = attribute(comparison, group, analysis.drift.as_ref());
        real.extend(Draft::new(own));
        doubtful.extend(Draft::new(explainable));
    }
    for drafts in [&mut real, &mut doubtful] {
        drafts.sort_by(|a, b| b.leads[0].score().total_cmp(&a.leads[0].score()));
    }
    // The list is what `--fail-on regression` judges, so a regression never drops off its end.
    if let Some(at) = real
        .iter()
        .position(|draft| draft.effect() == Effect::Worse)
        .filter(|&at| at >= MOST_FINDINGS)
    {
        real.swap(at, MOST_FINDINGS - 1);
    }
    analysis.more_findings = real.len().saturating_sub(MOST_FINDINGS);
    analysis.findings = real
        .iter()
        .take(MOST_FINDINGS)
        .map(|draft| draft.finish(comparison, draft.effect()))
        .collect();
    analysis.unattributed =
        doubtful.iter().map(|draft| draft.finish(comparison, Effect::Neutral)).collect();
    for signal in analysis.findings.iter().flat_map(|finding| &finding.signals) {
        if let ([row], true) =
            (signal.measure.rows[HEAD].as_slice(), signal.direction != Direction::Neutral)
        {
            analysis.effects.insert(*row, signal.direction.effect(signal.values));
        }
    }
}

/// Parts a group into the build's own changes and those that drift could explain.
fn attribute<'a>(
    comparison: &Comparison,
    group: Vec<&'a Signal>,
    drift: Option<&Drift>,
) -> (Vec<&'a Signal>, Vec<&'a Signal>) {
    let Some(drift) = drift else { return (group, Vec::new()) };
    let is_certain = |signal: &Signal| {
        signal.is_structural
            || drift.opposes(signal.change())
            || drift.shows_elsewhere(comparison, &signal.measure, signal.change(), |values| {
                signal.floor.is_cleared(values)
            })
    };
    let variants_changed =
        group.iter().any(|signal| signal.role == Role::Variant && signal.is_structural);
    group.into_iter().partition(|signal| {
        is_certain(signal)
            || (variants_changed
                && signal.role != Role::Amount
                && relative_change(signal.values) >= TOO_LARGE_FOR_DRIFT)
    })
}

/// The signals of one group that its sentence will name.
struct Draft<'a> {
    /// Heaviest first, and never empty.
    leads: Vec<&'a Signal>,
    cause: Option<&'a Signal>,
    unnamed: usize,
}

impl<'a> Draft<'a> {
    fn new(group: Vec<&'a Signal>) -> Option<Self> {
        let (causes, all): (Vec<&Signal>, Vec<&Signal>) =
            group.into_iter().partition(|signal| signal.role == Role::Cause);
        let first = *all.first()?;
        // The variant with a direction gives the finding its effect, so it always gets a place.
        let judged = all.iter().position(|signal| {
            signal.role == Role::Variant && signal.direction != Direction::Neutral
        });
        let explains =
            |cause: &&Signal| judged.is_some_and(|at| cause.change() * all[at].change() > 0.0);
        let cause = causes.into_iter().find(explains);
        let mut room = MOST_KEYS - usize::from(cause.is_some()) - usize::from(judged.is_some());
        let mut leads = Vec::new();
        for (at, &signal) in all.iter().enumerate() {
            if Some(at) == judged {
                leads.push(signal);
            } else if room > 0 && signal.score() >= first.score() * MINOR_SIGNAL {
                leads.push(signal);
                room -= 1;
            }
        }
        Some(Self { unnamed: all.len() - leads.len(), leads, cause })
    }

    fn effect(&self) -> Effect {
        let events = |effect| -> f64 {
            let signals =
                self.leads.iter().filter(|signal| signal.direction.effect(signal.values) == effect);
            signals.map(|signal| signal.change().abs() * signal.weight).sum()
        };
        let (better, worse) = (events(Effect::Better), events(Effect::Worse));
        if better == 0.0 && worse == 0.0 {
            Effect::Neutral
        } else if better.min(worse) >= better.max(worse) * MIXED_SHARE {
            Effect::Mixed
        } else if better > worse {
            Effect::Better
        } else {
            Effect::Worse
        }
    }

    fn finish(&self, comparison: &Comparison, effect: Effect) -> Finding {
        let signals: Vec<Signal> = self.leads.iter().copied().chain(self.cause).cloned().collect();
        let main = self
            .leads
            .iter()
            .find(|signal| signal.direction.effect(signal.values) == effect)
            .unwrap_or(&self.leads[0]);
        let origin = Origin::of(comparison, main);
        Finding {
            title: main.group.clone(),
            effect,
            sentence: sentence::sentence(&self.leads, self.cause, self.unnamed, &origin),
            rows: named_rows(comparison, &signals),
            benchmarks: origin.benchmarks,
            signals,
        }
    }
}

/// Each signal's rows, while they fit. A sum of very many rows names none of them.
fn named_rows(comparison: &Comparison, signals: &[Signal]) -> Vec<RowId> {
    let mut rows = Vec::new();
    for (at, signal) in signals
        .iter()
        .enumerate()
        .filter(|(_, signal)| signal.measure.rows[HEAD].len() <= MOST_KEYS)
    {
        let mut own = signal.measure.rows[HEAD].clone();
        own.retain(|row| !rows.contains(row));
        own.sort_by_key(|&id| {
            (std::cmp::Reverse(comparison.row(id).weight()), &comparison.row(id).key)
        });
        let later = signals.len() - at - 1;
        rows.extend(own.into_iter().take(MOST_KEYS - later - rows.len()));
    }
    rows
}

/// The few benchmarks that a change mostly comes from.
#[derive(Default)]
pub(super) struct Origin {
    pub benchmarks: Vec<String>,
    /// Their share of all change in that direction.
    pub share: f64,
}

impl Origin {
    const ENOUGH: f64 = 0.8;
    const MOST: usize = 3;

    fn of(comparison: &Comparison, signal: &Signal) -> Self {
        let benchmarks = comparison.run(BASE).benchmarks();
        let mut origin = Self::default();
        if benchmarks.is_empty() || benchmarks != comparison.run(HEAD).benchmarks() {
            return origin;
        }
        let along =
            |(name, [base, head]): (_, [f64; 2])| (name, (head - base) * signal.change().signum());
        let mut changes: Vec<(&str, f64)> = signal
            .measure
            .by_benchmark(comparison)
            .into_iter()
            .map(along)
            .filter(|&(_, change)| change > 0.0)
            .collect();
        changes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = changes.iter().map(|(_, change)| change).sum();
        for (name, change) in changes.into_iter().take(Self::MOST) {
            if origin.share < Self::ENOUGH {
                origin.benchmarks.push(name.to_owned());
                origin.share += change / total;
            }
        }
        origin
    }
}
