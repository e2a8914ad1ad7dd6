//! Which changes may become findings, and how they are grouped.

use std::cmp::Reverse;

use super::floors::Floors;
use super::instructions::{failure_kinds, instructions, misses, uops};
use super::{balance, gauges, links};
use crate::compare::{Row, RowSum};
use crate::document::Unit;
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::{self, *};
use crate::judge::{Direction, Extent, Floor, Role, Signal};
use crate::model::{Arrange, Text, text};
use crate::report::label_from_field;

/// Unknown counters are neither better nor worse, and no report has room for more than this many.
const MOST_UNKNOWN: usize = 1000;

pub fn signals(joined: Joined, floors: Floors) -> Vec<Signal> {
    let comparison = joined.comparison;
    let mut signals = Vec::new();
    // If only one side ran tier 2, nearly every instruction moves, and the totals tell that story.
    if joined.aligned.both_or_neither_ran_tier2() {
        signals.extend(instructions(joined, floors));
        signals.extend(uops(joined, floors));
        signals.extend(misses(joined, floors));
        balance::add_balances(joined, floors, &mut signals);
        // Attempts to specialize do not grow with the loops.
        if floors.extent != Extent::Rescaled {
            signals.extend(failure_kinds(joined, floors));
        }
        if !joined.aligned.changes.splits_or_fuses_instructions() {
            links::join_replacements(&mut signals);
        }
    }
    if let Extent::OtherCode { .. } | Extent::Unsteady = floors.extent {
        // Other code or other loops move every counter, so reporting each of them would add nothing.
        balance::keep_exchanges(joined, &mut signals);
        if let Extent::OtherCode { is_new } = floors.extent {
            signals.extend(python_code(joined, is_new));
        }
        return signals;
    }
    signals.extend(totals(joined, floors));
    signals.extend(gc_visits(joined, floors));
    links::gather_coverage(joined, &mut signals);
    let mut unknown_rows: Vec<&Row> = Vec::new();
    for ids in comparison.shapes() {
        let rows = ids.iter().map(|&id| comparison.row(id));
        match catalogue::entry(&comparison.row(ids[0]).key) {
            Some(entry) if floors.extent == Extent::Rescaled && entry.noise != Noise::Events => {}
            Some(entry) => {
                signals.extend(rows.filter_map(|row| catalogued(joined, floors, entry, row)))
            }
            None => {
                unknown_rows.extend(rows.filter(|row| unknown_floor(floors).is_cleared_by(row)))
            }
        }
    }
    unknown_rows.arrange_by_key(|row| (Reverse(row.change_size()), &row.key));
    let heaviest = unknown_rows.into_iter().take(MOST_UNKNOWN);
    signals.extend(heaviest.filter_map(|row| unknown(joined, floors, row)));
    signals
}

fn python_code(joined: Joined, is_new: bool) -> Vec<Signal> {
    let Joined { aligned, comparison } = joined;
    let executions =
        comparison.shaped(EXECUTIONS).filter(|row| aligned.kind_of(row.key.index()).is_some());
    let instructions = match aligned.changes.splits_or_fuses_instructions() {
        true => "instructions that both versions use alike",
        false => "instructions",
    };
    let instructions = (instructions, RowSum::of(executions.chain(comparison.get(UOPS))));
    let calls = ("Python calls", RowSum::of_keys(comparison, &PYTHON_CALLS));
    let signal = |(subject, measure)| {
        let signal = Signal::new(comparison, measure, Floor { relative: 0.01, absolute: 0.0 })?;
        let signal = signal.named("Python code", subject);
        Some(Signal {
            direction: Direction::LowerIsBetter,
            role: Role::Total,
            weight: Floors::TOTAL_WEIGHT,
            ..signal
        })
    };
    // Calls mean the same in every version and in both tiers, which instructions do not.
    let is_plain =
        !aligned.changes.splits_or_fuses_instructions() && aligned.tier2 == [Tier2::Off; 2];
    let order = if is_plain { [instructions, calls] } else { [calls, instructions] };
    let mut signals: Vec<Signal> = order.into_iter().filter_map(signal).collect();
    let is_more = signals.first().is_some_and(|first| first.change() > 0.0);
    signals.retain(|signal| (signal.change() > 0.0) == is_more);
    if let Some(first) = signals.first_mut() {
        let claim = match (is_more, is_new) {
            (true, true) => "Python code runs that did not run before",
            (true, false) => "more Python code runs than before",
            (false, _) => "less Python code runs than before",
        };
        first.claim = Some(claim.into());
    }
    signals
}

/// The two hit counters, then the two miss counters. Chance turns hits into misses, but leaves
/// their sum alone.
const TYPE_LOOKUPS: [&str; 4] = [
    "object.type_cache_hits",
    "object.type_cache_dunder_hits",
    "object.type_cache_misses",
    "object.type_cache_dunder_misses",
];

fn totals(joined: Joined, floors: Floors) -> Vec<Signal> {
    let comparison = joined.comparison;
    let keys = |keys: &[&str]| RowSum::of_keys(comparison, keys);
    // Fewer tier-1 instructions is no gain if tier 2 took them over.
    let same_vocabulary = !joined.aligned.changes.splits_or_fuses_instructions();
    let fewer_instructions = if joined.aligned.tier2 == [Tier2::Off; 2] && same_vocabulary {
        Direction::LowerIsBetter
    } else {
        Direction::Neutral
    };
    let instructions = RowSum::of(comparison.shaped(EXECUTIONS));
    let instructions = Some(instructions)
        .filter(|sum| {
            same_vocabulary
                || sum
                    .comparable(comparison)
                    .is_some_and(|sum| Floors::BEYOND_VOCABULARY.is_cleared(sum))
        })
        .unwrap_or_default();
    let sums = [
        ("Totals", "tier-1 instructions", instructions, Noise::Total, fewer_instructions),
        ("Totals", "uops executed", keys(&[UOPS]), Noise::Total, Direction::Neutral),
        ("Totals", "traces executed", keys(&[TRACES]), Noise::Total, Direction::Neutral),
        ("Calls", "Python calls", keys(&PYTHON_CALLS), Noise::Events, Direction::Neutral),
        ("Allocations", "all allocations", keys(&ALLOCATIONS), Noise::Events, Direction::Neutral),
        (
            "Reference counts",
            "mortal increfs",
            keys(&MORTAL_INCREFS),
            Noise::Events,
            Direction::LowerIsBetter,
        ),
        (
            "Method cache",
            "lookups on types",
            keys(&TYPE_LOOKUPS),
            Noise::Events,
            Direction::Neutral,
        ),
        (
            "Method cache",
            "method-cache misses",
            keys(&TYPE_LOOKUPS[2..]),
            Noise::Noisy,
            Direction::LowerIsBetter,
        ),
        (
            "Reference counts",
            "mortal decrefs",
            keys(&["object.interpreter_decrefs", "object.decrefs"]),
            Noise::Events,
            Direction::LowerIsBetter,
        ),
    ];
    let signal = |(group, subject, measure, noise, direction): (
        &str,
        &'static str,
        RowSum,
        Noise,
        Direction,
    )| {
        let (role, weight) = match noise {
            Noise::Total => (Role::Total, Floors::TOTAL_WEIGHT),
            _ => (Role::Amount, Floors::CONSEQUENCE_WEIGHT),
        };
        Some(Signal {
            direction,
            role,
            weight,
            explains: (noise == Noise::Noisy).then_some(gauges::CACHE_MISSES.name),
            ..Signal::new(comparison, measure, floors.of(noise))?.named(group, subject)
        })
    };
    sums.into_iter().filter_map(signal).collect()
}

/// One generation alone can overstate the change, or hide that work only moved to another.
fn gc_visits(joined: Joined, floors: Floors) -> Option<Signal> {
    let visits = RowSum::of(joined.comparison.shaped("gc[*].object_visits"));
    Some(Signal {
        direction: Direction::LowerIsBetter,
        role: Role::Total,
        weight: Floors::CONSEQUENCE_WEIGHT,
        explains: (floors.extent != Extent::Sums).then_some(gauges::GC_VISITS.name),
        ..Signal::new(joined.comparison, visits, floors.of(Noise::Events))?
            .named("Garbage collection", "object visits in all generations")
    })
}

fn catalogued(joined: Joined, floors: Floors, entry: &Entry, row: &Row) -> Option<Signal> {
    let by_opcode = [UNSUPPORTED, OPTIMIZER_ERRORS].contains(&entry.pattern);
    let is_unmatched =
        entry.pattern.starts_with("optimization.") && !joined.aligned.both_or_neither_ran_tier2();
    if (entry.finding.is_empty() && !by_opcode) || is_unmatched {
        return None;
    }
    let signal = Signal::of_row(joined.comparison, row, floors.of(entry.noise))?;
    let label = uncapitalized(entry.label);
    let signal = match entry.pattern {
        UNSUPPORTED => signal
            .named("Optimizer", text!("traces ended by unsupported ", Text::code(row.key.index()))),
        OPTIMIZER_ERRORS => {
            signal.named("Optimizer", text!("optimizer errors at ", Text::code(row.key.index())))
        }
        _ if row.key.root() == "gc" => signal.named(
            entry.finding,
            text!(label, " in ", Text::code(format!("gc[{}]", row.key.index()))),
        ),
        _ => signal.named(entry.finding, label),
    };
    Some(Signal {
        direction: entry.direction,
        // One collection more or less moves GC counters far, and only the GC-visits measure allows for that.
        explains: (row.key.root() == "gc" && floors.extent != Extent::Sums)
            .then_some(gauges::GC_VISITS.name),
        unit: if entry.noise == Noise::Bytes { Unit::Bytes } else { Unit::Count },
        weight: if entry.noise == Noise::Optimizer {
            Floors::OPTIMIZER_WEIGHT
        } else {
            Floors::CONSEQUENCE_WEIGHT
        },
        ..signal
    })
}

/// Puts the first letter in lower case, unless the label starts with an acronym.
fn uncapitalized(label: &str) -> String {
    let (first, rest) = label.split_at(1);
    if rest.starts_with(char::is_uppercase) {
        label.to_owned()
    } else {
        first.to_lowercase() + rest
    }
}

/// Nothing is known of an unknown counter's noise, so its change must be large.
fn unknown_floor(floors: Floors) -> Floor {
    Floor { relative: 0.25, ..floors.of(Noise::Events) }
}

fn unknown(joined: Joined, floors: Floors, row: &Row) -> Option<Signal> {
    let signal = Signal {
        weight: Floors::CONSEQUENCE_WEIGHT,
        ..Signal::of_row(joined.comparison, row, unknown_floor(floors))?
    };
    Some(match row.key.root() {
        FREE_FORM => signal.named("Free-form counters", Text::code(row.key.index())),
        root => signal.named(label_from_field(root).to_string(), Text::code(row.key.as_str())),
    })
}
