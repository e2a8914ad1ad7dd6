//! Words a finding as one sentence.

use super::draft::Draft;
use super::signal::{Role, Signal};
use crate::compare::Comparison;
use crate::document::{Figure, Unit, counted, ratio_text};
use crate::model::{Text, text};

/// Risers replace fallers when neither side of the exchange is below this share of the other.
const EXCHANGE_SHARE: f64 = 0.5;

/// The benchmarks that a finding is about.
#[derive(Default)]
pub struct Place {
    /// The most affected first.
    pub benchmarks: Vec<String>,
    /// Their share of the change, if its figures are those of more benchmarks than these.
    pub share: Option<f64>,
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
            comparison.slice().iter().map(|own| (own.name, 0.0)).collect();
        for signal in &draft.leads {
            for ((_, change), [base, head]) in
                changes.iter_mut().zip(signal.measure.by_benchmark(comparison))
            {
                *change += ((head - base) * signal.change().signum()).max(0.0) * signal.weight;
            }
        }
        changes.retain(|&(_, change)| change > 0.0);
        changes.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = changes.iter().map(|(_, change)| change).sum();
        let (mut benchmarks, mut share) = (Vec::new(), 0.0);
        for (name, change) in changes.into_iter().take(Self::MOST_NAMED) {
            if share < Self::ENOUGH {
                benchmarks.push(name.to_owned());
                share += change / total;
            }
        }
        Self { benchmarks, share: Some(share) }
    }

    fn phrase(&self) -> Option<Text> {
        let extent = match self.share {
            _ if self.benchmarks.is_empty() => return None,
            None | Some(1.0..) => "in ",
            Some(0.5..) => "mostly in ",
            Some(_) => "in many benchmarks, led by ",
        };
        Some(text!(extent, Text::names(&self.benchmarks, Self::MOST_NAMED)))
    }
}

pub fn sentence(draft: &Draft, place: &Place) -> Text {
    let Draft { leads, cause, unnamed, .. } = draft;
    if let Some(claim) = leads.iter().find_map(|signal| signal.claim.clone()) {
        let place = place.phrase().map(|place| text!(place, ", ")).unwrap_or_default();
        return text!(place, claim, ".").capitalized();
    }
    let variants = |rising: bool| -> Vec<&Signal> {
        leads
            .iter()
            .filter(|signal| signal.role == Role::Variant && (signal.change() > 0.0) == rising)
            .collect()
    };
    let (risers, fallers) = (variants(true), variants(false));
    let [gained, lost] = [&risers, &fallers]
        .map(|signals| signals.iter().map(|signal| signal.change().abs()).sum::<f64>());
    let is_exchange = gained > 0.0 && gained.min(lost) >= gained.max(lost) * EXCHANGE_SHARE;

    let mut clauses = Vec::new();
    if is_exchange {
        let named = |signals: &[&Signal]| {
            Text::list(signals.iter().map(|signal| text!(signal.subject.clone(), aside(signal))))
        };
        clauses.push(text!(named(&risers), " took over from ", named(&fallers)));
    }
    let moved = |signal: &Signal| {
        text!(signal.subject.clone(), " ", change_phrase(signal.values, signal.unit))
    };
    let rest = Text::list(
        leads.iter().filter(|signal| !is_exchange || signal.role != Role::Variant).map(moved),
    );
    clauses.extend((!rest.is_empty()).then_some(rest));
    clauses.extend(cause.iter().map(moved));
    clauses
        .extend((*unnamed > 0).then(|| text!(counted(*unnamed, "smaller change"), " not listed")));
    clauses.extend(place.phrase());
    let joined = clauses.into_iter().reduce(|sentence, clause| text!(sentence, "; ", clause));
    joined.unwrap_or_default().then(".").capitalized()
}

/// `rose 37% (1.20M → 1.64M)`, `is new (121M)` and the like, in a tense that fits any subject.
pub fn change_phrase(values: [f64; 2], unit: Unit) -> String {
    let [from, to] = figures(values, unit);
    match values {
        [0.0, _] => format!("appeared ({to})"),
        [_, 0.0] => format!("vanished (was {from})"),
        [base, head] if head > base => format!("rose {} ({from} → {to})", size(values)),
        _ => format!("fell {} ({from} → {to})", size(values)),
    }
}

fn aside(signal: &Signal) -> String {
    let [from, to] = figures(signal.values, signal.unit);
    match signal.values {
        [0.0, _] => format!(" (new, {to})"),
        [_, 0.0] => format!(" (gone, was {from})"),
        [base, head] if head > base => format!(" ({from} → {to}, up {})", size(signal.values)),
        _ => format!(" ({from} → {to}, down {})", size(signal.values)),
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
        99.0.. | ..9.95 => format!("{percent:.1}%"),
        _ => format!("{percent:.0}%"),
    }
}
