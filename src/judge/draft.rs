//! Groups the signals of one slice, and chooses those of each group that are worth naming.

use super::drift::Drift;
use super::floor::{Direction, relative_change};
use super::signal::{Role, Signal};
use crate::model::{Arrange, Effect, grouped};

pub const MOST_KEYS: usize = 6;
/// A signal goes unnamed if it is below this share of its group's largest, both in score and in events.
const MINOR_SIGNAL: f64 = 0.1;
/// A finding is mixed if the lesser of its gains and losses has this share of the greater's events.
const MIXED_SHARE: f64 = 0.2;
/// Under drift, a relative change of this size may be attributed to the build, if another signal of its
/// group certainly is.
const TOO_LARGE_FOR_DRIFT: f64 = 0.5;

/// Each group's signals, heaviest first.
pub fn groups(signals: Vec<Signal>) -> impl Iterator<Item = Vec<Signal>> {
    let groups = grouped(signals.into_iter().map(|signal| (signal.group.clone(), signal)));
    groups.into_iter().map(|(_, mut group)| {
        group.arrange_by(|a, b| {
            b.score().total_cmp(&a.score()).then_with(|| a.subject.cmp(&b.subject))
        });
        group
    })
}

/// Splits a group into the changes that the build caused and those that another workload could explain.
pub fn attribute(group: &[Signal], drift: Option<&Drift>) -> [Vec<Signal>; 2] {
    let is_certain = |signal: &Signal| {
        signal.is_structural || drift.is_some_and(|drift| drift.opposes(signal.change()))
    };
    let (certain, doubtful): (Vec<&Signal>, Vec<&Signal>) =
        group.iter().partition(|signal| is_certain(signal));
    let is_large = |signal: &Signal| relative_change(signal.values) >= TOO_LARGE_FOR_DRIFT;
    let variants_changed =
        certain.iter().any(|signal| signal.role == Role::Variant && signal.is_structural);
    // Keeps both halves of an exchange together, such as the misses of a guard under its old and its new
    // name. Either half alone would be called better or worse.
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
    let (of_build, explainable) = group.iter().cloned().partition(|signal| {
        let goes_with_certain = || {
            (variants_changed && !matches!(signal.role, Role::Amount | Role::Total))
                || (signal.direction != Direction::Neutral && is_other_half(signal))
        };
        is_certain(signal) || (is_large(signal) && goes_with_certain())
    });
    [of_build, explainable]
}

/// The signals of one group that its finding will name.
#[derive(Clone)]
pub struct Draft {
    pub effect: Effect,
    /// The group's net result, if it has one.
    pub balance: Option<Signal>,
    /// Heaviest first, and never empty.
    pub leads: Vec<Signal>,
    pub cause: Option<Signal>,
}

impl Draft {
    pub fn new(group: &[Signal]) -> Option<Self> {
        let balance = group.iter().find(|signal| signal.role == Role::Balance);
        let (causes, mut leads): (Vec<&Signal>, Vec<&Signal>) = (group.iter())
            .filter(|signal| signal.role != Role::Balance)
            .partition(|signal| matches!(signal.role, Role::Cause | Role::LargeCause));
        if leads.is_empty() {
            leads.extend(causes.iter().filter(|cause| cause.role == Role::LargeCause));
        }
        let top_score = leads.first()?.score();
        let most_events = leads.iter().map(|signal| signal.events()).fold(0.0, f64::max);
        let effect = balance.map_or_else(|| effect_of(&leads), Signal::effect);

        // The sentence must show why the finding is better, worse or both.
        let reason_for = |part: Effect| {
            let signals = leads.iter().copied().filter(|signal| signal.effect() == part);
            signals
                .rev()
                .max_by(|a, b| a.events().total_cmp(&b.events()))
                .filter(|_| effect == part || effect == Effect::Mixed)
        };
        let reasons = [reason_for(Effect::Better), reason_for(Effect::Worse)];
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
        let needed = leads.iter().filter(|signal| is_needed(signal)).count();
        let mut room = MOST_KEYS.saturating_sub(needed + usize::from(cause.is_some()));
        leads.retain(|signal| {
            is_needed(signal) || room.checked_sub(1).map(|left| room = left).is_some()
        });
        Some(Self {
            effect,
            balance: balance.cloned(),
            leads: leads.into_iter().cloned().collect(),
            cause: cause.cloned(),
        })
    }

    pub fn title(&self) -> &str {
        &self.leads[0].group
    }

    pub fn score(&self) -> f64 {
        self.leads[0].score()
    }
}

/// Whether the signal is a variant whose rise or fall counts as better or worse.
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
