//! Words a finding as one sentence.

use super::findings::Origin;
use super::{Role, Signal};
use crate::document::{Figure, Unit, counted, ratio_text};
use crate::model::{Text, text};

/// Risers replace fallers when neither side of the exchange is below this share of the other.
const EXCHANGE_SHARE: f64 = 0.5;

pub(super) fn sentence(
    leads: &[&Signal],
    cause: Option<&Signal>,
    unnamed: usize,
    origin: &Origin,
) -> Text {
    let variants = |rising: bool| -> Vec<&Signal> {
        leads
            .iter()
            .copied()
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
        leads
            .iter()
            .filter(|signal| !is_exchange || signal.role != Role::Variant)
            .map(|signal| moved(signal)),
    );
    clauses.extend((!rest.is_empty()).then_some(rest));
    clauses.extend(cause.map(moved));
    clauses.extend((unnamed > 0).then(|| text!(counted(unnamed, "smaller change"), " not listed")));
    if !origin.benchmarks.is_empty() {
        let extent = match origin.share {
            1.0.. => "all in ",
            0.5.. => "mostly in ",
            _ => "in many benchmarks, led by ",
        };
        clauses.push(text!(extent, Text::names(&origin.benchmarks, usize::MAX)));
    }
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
