//! Words a finding as one claim that can be read aloud.

use super::draft::Draft;
use super::signal::{Role, Signal};
use crate::compare::Comparison;
use crate::document::{Figure, Unit, percent_text, ratio_text};
use crate::model::{Arrange, BASE, Effect, HEAD, Text, text};

/// The longest sentence, in characters.
const LONGEST: usize = 220;
/// Another variant is named too if it moved at least this share as far as the leading one.
const COMPANION_SHARE: f64 = 0.25;
/// The sentence says "took over from" if the variants that went the other way moved this share as far.
const EXCHANGE_SHARE: f64 = 0.5;

/// The benchmarks that a finding is about.
#[derive(Default)]
pub struct Place {
    /// The most affected first.
    pub benchmarks: Vec<String>,
    /// The named benchmarks' share of the change, if the finding's figures cover other benchmarks too.
    pub share: Option<f64>,
    /// If the finding was merged from one in each benchmark, the subjects that moved in each.
    pub subjects: Vec<Vec<Text>>,
}

impl Place {
    const ENOUGH: f64 = 0.8;
    const MOST_NAMED: usize = 3;

    /// The few benchmarks of a slice that a change mostly comes from.
    pub fn of(comparison: &Comparison, draft: &Draft) -> Self {
        if !comparison.pair.is_by_benchmark() || comparison.pair.matches().len() < 2 {
            return Self::default();
        }
        let mut changes: Vec<(&str, f64)> =
            comparison.slice().iter().map(|member| (member.name, 0.0)).collect();
        for signal in &draft.leads {
            let [base, head] =
                [BASE, HEAD].map(|side| signal.measure.by_benchmark(comparison, side));
            for ((_, change), (base, head)) in changes.iter_mut().zip(base.into_iter().zip(head)) {
                *change += ((head - base) * signal.change().signum()).max(0.0) * signal.weight;
            }
        }
        changes.retain(|&(_, change)| change > 0.0);
        changes.arrange_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = changes.iter().map(|(_, change)| change).sum();
        let (mut benchmarks, mut share) = (Vec::new(), 0.0);
        for (name, change) in changes.into_iter().take(Self::MOST_NAMED) {
            if share < Self::ENOUGH {
                benchmarks.push(name.to_owned());
                share += change / total;
            }
        }
        Self { benchmarks, share: Some(share), subjects: Vec::new() }
    }

    /// Names the variants, and owns up to others if some benchmark has none of these.
    fn naming(&self, signals: &[&Signal]) -> Text {
        let names = || signals.iter().map(|signal| signal.subject.clone());
        let has_others = self.subjects.iter().any(|own| !names().any(|name| own.contains(&name)));
        Text::list(names().chain(has_others.then(|| "others".into())))
    }

    fn phrase(&self, most_named: usize) -> Text {
        let extent = match self.share {
            _ if self.benchmarks.is_empty() => return Text::default(),
            None | Some(1.0..) => "in ",
            Some(0.5..) => "mostly in ",
            Some(_) => "in many benchmarks, led by ",
        };
        text!(extent, Text::names(&self.benchmarks, most_named), ", ")
    }
}

/// Words the finding so that it shows the reason for its effect, in as much detail as fits in `LONGEST`.
pub fn sentence(draft: &Draft, place: &Place) -> Text {
    let worded = |(benchmarks, signals, has_cause): (usize, usize, bool)| {
        let cause = draft.cause.as_ref().filter(|cause| has_cause && cause.change() > 0.0);
        let cause = cause.and_then(|cause| cause.claim.clone()).map(|cause| text!(", ", cause));
        text!(
            place.phrase(benchmarks),
            claim(draft, place, signals),
            cause.unwrap_or_default(),
            "."
        )
        .capitalized()
    };
    let ways = [(3, 2, true), (1, 2, true), (3, 2, false), (1, 2, false), (1, 1, false)];
    let mut wordings = ways.into_iter().map(worded);
    wordings
        .find(|wording| wording.length() <= LONGEST)
        .unwrap_or_else(|| worded((1, 1, false)).shortened(LONGEST))
}

/// Names at most `most` signals on each side of a change.
fn claim(draft: &Draft, place: &Place, most: usize) -> Text {
    let leads = || draft.leads.iter();
    let is_told = |signal: &&Signal| signal.claim.is_some() && signal.role != Role::LargeCause;
    if let Some(told) = leads().find(is_told) {
        return text!(told.claim.clone().unwrap_or_default(), ": ", moved(told));
    }
    let heaviest = |effect: Effect| {
        leads()
            .filter(|signal| signal.effect() == effect)
            .rev()
            .max_by(|a, b| a.events().total_cmp(&b.events()))
    };
    let first = match (draft.effect, heaviest(Effect::Better), heaviest(Effect::Worse)) {
        (Effect::Mixed, Some(gain), Some(loss)) => {
            return text!(moved(gain), ", but ", moved(loss));
        }
        (Effect::Better, Some(reason), _) | (Effect::Worse, _, Some(reason)) => reason,
        _ => &draft.leads[0],
    };
    if first.role != Role::Variant {
        let second =
            leads().find(|signal| signal.role == Role::Total && signal.subject != first.subject);
        return Text::list([first].into_iter().chain(second).take(most).map(moved));
    }
    let variants = |sign: f64, is_wanted: &dyn Fn(&Signal) -> bool| -> Vec<&Signal> {
        let is_large =
            |signal: &&Signal| signal.change() * sign >= COMPANION_SHARE * first.change().abs();
        leads()
            .filter(|signal| signal.role == Role::Variant && is_wanted(signal))
            .filter(is_large)
            .take(most)
            .collect()
    };
    let sign = first.change().signum();
    let mut same = variants(sign, &|signal| signal.effect() == first.effect());
    if same.iter().all(|signal| signal.subject != first.subject) {
        same = vec![first];
    }
    let opposite = variants(-sign, &|_| true);
    let [same_size, opposite_size] = [&same, &opposite]
        .map(|signals| signals.iter().map(|signal| signal.change().abs()).sum::<f64>());
    match (opposite_size >= same_size * EXCHANGE_SHARE, sign > 0.0) {
        (false, _) => moved(first),
        (true, true) if sum(&same)[BASE] > 0.0 => {
            text!(
                place.naming(&same),
                " took over from ",
                place.naming(&opposite),
                " and ",
                change_phrase(sum(&same), first.unit)
            )
        }
        (true, is_rising) => {
            let [risers, fallers] = if is_rising { [same, opposite] } else { [opposite, same] };
            text!(
                place.naming(&risers),
                " took over from ",
                place.naming(&fallers),
                ", which ",
                change_phrase(sum(&fallers), first.unit)
            )
        }
    }
}

fn sum(signals: &[&Signal]) -> [f64; 2] {
    [BASE, HEAD].map(|side| signals.iter().map(|signal| signal.values[side]).sum())
}

fn moved(signal: &Signal) -> Text {
    text!(signal.subject.clone(), " ", change_phrase(signal.values, signal.unit))
}

/// `rose 37% (1.20M → 1.64M)`, `appeared (121M)` and the like. The past tense fits singular and plural
/// subjects.
pub fn change_phrase(values: [f64; 2], unit: Unit) -> String {
    let [from, to] = figures(values, unit);
    match values {
        [0.0, _] => format!("appeared ({to})"),
        [_, 0.0] => format!("vanished (was {from})"),
        [base, head] if head > base => format!("rose {} ({from} → {to})", size(values)),
        _ => format!("fell {} ({from} → {to})", size(values)),
    }
}

fn figures(values: [f64; 2], unit: Unit) -> [String; 2] {
    values.map(|value| Figure::Whole(value.round() as i128, unit).rounded())
}

fn size([base, head]: [f64; 2]) -> String {
    let percent = (head - base).abs() / base * 100.0;
    match percent {
        99.95.. if head > base => ratio_text(head / base),
        99.95.. => "over 99.9%".to_owned(),
        _ => percent_text(percent),
    }
}
