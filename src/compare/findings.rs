//! Groups signals into the few findings that a reviewer should read. `docs/findings.md` has the rule.

use std::collections::BTreeMap;

use super::criteria::relative_change;
use super::{Analysis, Comparison, Direction, Drift, Role, RowId, Signal, sentence};
use crate::document::Effect;
use crate::model::{BASE, HEAD, Text};

const MOST_FINDINGS: usize = 10;
const MOST_KEYS: usize = 6;
const ALWAYS_LISTED: usize = 3;
/// A later finding with less than this share of the first one's score is taken as its echo.
const ECHO: f64 = 0.02;
/// A signal below this share of its group's largest, in score and in events, is not worth its words.
const MINOR_SIGNAL: f64 = 0.1;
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
        drafts.sort_by(|a, b| b.score().total_cmp(&a.score()));
    }
    let smaller = keep_the_story(&mut real);
    analysis.smaller_findings =
        smaller.iter().map(|draft| draft.finish(comparison, draft.effect)).collect();
    analysis.findings = real.iter().map(|draft| draft.finish(comparison, draft.effect)).collect();
    analysis.unattributed =
        doubtful.iter().map(|draft| draft.finish(comparison, Effect::Neutral)).collect();
    for signal in analysis.findings.iter().flat_map(|finding| &finding.signals) {
        if let ([row], true) =
            (signal.measure.rows[HEAD].as_slice(), signal.direction != Direction::Neutral)
        {
            analysis.effects.insert(*row, signal.effect());
        }
    }
}

/// A large change moves many counters a little. Takes those echoes out, and returns them.
fn keep_the_story<'a>(drafts: &mut Vec<Draft<'a>>) -> Vec<Draft<'a>> {
    let top_score = drafts.first().map_or(0.0, Draft::score);
    let is_echo = |draft: &mut Draft| {
        draft.score() < top_score * ECHO
            && draft.effect != Effect::Worse
            && draft.leads.iter().all(|signal| signal.role != Role::Total)
    };
    let echoes: Vec<Draft> =
        drafts.extract_if(ALWAYS_LISTED.min(drafts.len()).., is_echo).collect();
    // The list is what `--fail-on regression` judges, so it never loses its only regression.
    let first_worse = drafts.iter().position(|draft| draft.effect == Effect::Worse);
    if let Some(at) = first_worse.filter(|&at| at >= MOST_FINDINGS) {
        drafts[MOST_FINDINGS - 1..=at].rotate_right(1);
    }
    drafts.drain(MOST_FINDINGS.min(drafts.len())..).chain(echoes).collect()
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
    let (certain, doubtful): (Vec<&Signal>, Vec<&Signal>) =
        group.iter().partition(|signal| is_certain(signal));
    let is_large = |signal: &Signal| relative_change(signal.values) >= TOO_LARGE_FOR_DRIFT;
    let variants_changed =
        certain.iter().any(|signal| signal.role == Role::Variant && signal.is_structural);
    // Half of an exchange, such as a renamed guard's misses, would be called better or worse alone.
    let is_other_half = |signal: &Signal| {
        let is_like =
            |other: &Signal| (other.role, other.direction) == (signal.role, signal.direction);
        let events = |signals: &[&Signal], sign: f64| -> f64 {
            signals
                .iter()
                .filter(|other| {
                    is_like(other)
                        && is_large(other)
                        && other.change() * signal.change() * sign > 0.0
                })
                .map(|other| other.events())
                .sum()
        };
        let opposite = events(&certain, -1.0);
        opposite > 0.0 && events(&doubtful, 1.0) >= opposite / 2.0
    };
    group.into_iter().partition(|&signal| {
        let is_part_of_it = || {
            (variants_changed && !matches!(signal.role, Role::Amount | Role::Total))
                || (signal.direction != Direction::Neutral && is_other_half(signal))
        };
        is_certain(signal) || (is_large(signal) && is_part_of_it())
    })
}

/// The signals of one group that its sentence will name.
struct Draft<'a> {
    effect: Effect,
    /// Heaviest first, and never empty.
    leads: Vec<&'a Signal>,
    cause: Option<&'a Signal>,
    /// Leads that the sentence has no room for.
    unnamed: usize,
}

impl<'a> Draft<'a> {
    fn new(group: Vec<&'a Signal>) -> Option<Self> {
        let (causes, mut leads): (Vec<&Signal>, Vec<&Signal>) = group
            .into_iter()
            .partition(|signal| matches!(signal.role, Role::Cause | Role::LargeCause));
        if leads.is_empty() {
            leads.extend(causes.iter().filter(|cause| cause.role == Role::LargeCause));
        }
        let top_score = leads.first()?.score();
        let most_events = leads.iter().map(|signal| signal.events()).fold(0.0, f64::max);
        let effect = effect_of(&leads);

        // The sentence must show why the finding is better, worse or both.
        let shown = |part: Effect| {
            let signals = leads.iter().copied().filter(|signal| signal.effect() == part);
            signals
                .rev()
                .max_by(|a, b| a.events().total_cmp(&b.events()))
                .filter(|_| effect == part || effect == Effect::Mixed)
        };
        let reasons = [shown(Effect::Better), shown(Effect::Worse)];
        let is_needed = |signal: &Signal| {
            signal.role == Role::Total
                || is_judged_variant(signal)
                || reasons.iter().flatten().any(|reason| std::ptr::eq(*reason, signal))
        };
        leads.retain(|signal| {
            is_needed(signal)
                || signal.score() >= top_score * MINOR_SIGNAL
                || signal.events() >= most_events * MINOR_SIGNAL
        });

        let explained = leads.iter().find(|signal| is_judged_variant(signal));
        let cause = causes
            .into_iter()
            .find(|cause| explained.is_some_and(|signal| cause.change() * signal.change() > 0.0));
        let wanted = leads.len();
        let needed = leads.iter().filter(|signal| is_needed(signal)).count();
        let mut room = MOST_KEYS.saturating_sub(needed + usize::from(cause.is_some()));
        leads.retain(|signal| {
            is_needed(signal) || room.checked_sub(1).map(|left| room = left).is_some()
        });
        Some(Self { effect, unnamed: wanted - leads.len(), leads, cause })
    }

    fn score(&self) -> f64 {
        self.leads[0].score()
    }

    fn finish(&self, comparison: &Comparison, effect: Effect) -> Finding {
        let signals: Vec<Signal> = self.leads.iter().copied().chain(self.cause).cloned().collect();
        let origin = Origin::of(comparison, &self.leads);
        Finding {
            title: self.leads[0].group.clone(),
            effect,
            sentence: sentence::sentence(&self.leads, self.cause, self.unnamed, &origin),
            rows: named_rows(comparison, &signals),
            benchmarks: origin.benchmarks,
            signals,
        }
    }
}

/// The way of doing a group's work that one wants more or less of.
fn is_judged_variant(signal: &Signal) -> bool {
    signal.role == Role::Variant && signal.direction != Direction::Neutral
}

fn effect_of(signals: &[&Signal]) -> Effect {
    let events = |effect| -> f64 {
        signals
            .iter()
            .filter(|signal| signal.effect() == effect)
            .map(|signal| signal.events())
            .sum()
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
        rows.extend(own.into_iter().take(MOST_KEYS.saturating_sub(later + rows.len())));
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

    fn of(comparison: &Comparison, signals: &[&Signal]) -> Self {
        let benchmarks = comparison.run(BASE).benchmarks();
        let mut origin = Self::default();
        if benchmarks.len() < 2 || benchmarks != comparison.run(HEAD).benchmarks() {
            return origin;
        }
        let mut changes: BTreeMap<&str, f64> = BTreeMap::new();
        for signal in signals {
            for (name, [base, head]) in signal.measure.by_benchmark(comparison) {
                *changes.entry(name).or_default() +=
                    ((head - base) * signal.change().signum()).max(0.0) * signal.weight;
            }
        }
        let mut changes: Vec<(&str, f64)> =
            changes.into_iter().filter(|&(_, change)| change > 0.0).collect();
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
