//! Which changes may become findings, and how they are grouped.

use super::floors::Floors;
use super::instructions::{failure_kinds, instructions, misses, uops};
use crate::compare::{Criteria, Direction, Floor, Measure, Role, Row, Signal};
use crate::document::Unit;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::{self, *};
use crate::formats::pystats::keys::spelling::FREE_FORM;
use crate::formats::pystats::sections::totals::{ALLOCATIONS, PYTHON_CALLS};
use crate::formats::pystats::study::PystatsStudy;
use crate::model::{Text, text};
use crate::report::label_from_field;

pub fn criteria(study: &PystatsStudy) -> Criteria {
    let comparison = &study.comparison;
    let mut criteria = Criteria::default();
    if !comparison.is_pair() {
        return criteria;
    }
    criteria.anchors.push(("Python calls", Measure::of_keys(comparison, &PYTHON_CALLS)));
    // Versions allocate differently on the same work.
    if !study.changes.crosses_versions {
        let allocations = ("allocations", Measure::of_keys(comparison, &ALLOCATIONS));
        let work = Measure::of(comparison.shaped(EXECUTIONS).chain(comparison.get(UOPS)));
        criteria.anchors.push(allocations.clone());
        criteria.volumes = vec![("instructions", work), allocations];
    }
    let signals = &mut criteria.signals;
    signals.extend(totals(study));
    // If only one side ran tier 2, nearly every instruction moves, and the totals tell that story.
    if study.both_or_neither_ran_tier2() {
        signals.extend(instructions(study));
        signals.extend(uops(study));
        signals.extend(misses(study));
        signals.extend(failure_kinds(study));
    }
    for ids in comparison.shapes() {
        let rows = ids.iter().map(|&id| comparison.row(id));
        let entry = catalogue::entry(&comparison.row(ids[0]).key);
        match entry {
            Some(entry) => signals.extend(rows.filter_map(|row| catalogued(study, entry, row))),
            None => signals.extend(rows.filter_map(|row| unknown(study, row))),
        }
        if entry.is_none_or(|entry| {
            [EXECUTIONS, UOP_EXECUTIONS].contains(&entry.pattern) || !entry.pattern.contains('*')
        }) {
            criteria.renameable.extend(ids);
        }
    }
    criteria
}

fn totals(study: &PystatsStudy) -> Vec<Signal> {
    let comparison = &study.comparison;
    let keys = |keys: &[&str]| Measure::of_keys(comparison, keys);
    // Fewer tier-1 instructions is no gain if tier 2 took them over.
    let same_vocabulary = study.changes.is_empty();
    let fewer_instructions = if study.tier2 == [Tier2::Off; 2] && same_vocabulary {
        Direction::LowerIsBetter
    } else {
        Direction::Neutral
    };
    let instructions = Measure::of(comparison.shaped(EXECUTIONS));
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
        (
            "Allocations",
            "all allocations",
            keys(&ALLOCATIONS),
            Noise::Events,
            Direction::LowerIsBetter,
        ),
        (
            "Reference counts",
            "mortal increfs",
            keys(&["object.interpreter_increfs", "object.increfs"]),
            Noise::Events,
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
        Measure,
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
            ..Signal::new(comparison, measure, study.floors.of(noise))?.named(group, subject)
        })
    };
    sums.into_iter().filter_map(signal).collect()
}

fn catalogued(study: &PystatsStudy, entry: &Entry, row: &Row) -> Option<Signal> {
    let by_opcode = [UNSUPPORTED, OPTIMIZER_ERRORS].contains(&entry.pattern);
    let is_unmatched =
        entry.pattern.starts_with("optimization.") && !study.both_or_neither_ran_tier2();
    if (entry.finding.is_empty() && !by_opcode) || is_unmatched {
        return None;
    }
    let signal = Signal::of_row(&study.comparison, row, study.floors.of(entry.noise))?;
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
        unit: if entry.noise == Noise::Bytes { Unit::Bytes } else { Unit::Count },
        weight: if entry.noise == Noise::Optimizer {
            Floors::OPTIMIZER_WEIGHT
        } else {
            Floors::CONSEQUENCE_WEIGHT
        },
        ..signal
    })
}

/// Leaves an acronym alone.
fn uncapitalized(label: &str) -> String {
    let (first, rest) = label.split_at(1);
    if rest.starts_with(char::is_uppercase) {
        label.to_owned()
    } else {
        first.to_lowercase() + rest
    }
}

/// Nothing is known of its noise, so the change must be large.
fn unknown(study: &PystatsStudy, row: &Row) -> Option<Signal> {
    let floor = Floor { relative: 0.25, ..study.floors.of(Noise::Events) };
    let signal = Signal {
        weight: Floors::CONSEQUENCE_WEIGHT,
        ..Signal::of_row(&study.comparison, row, floor)?
    };
    Some(match row.key.root() {
        FREE_FORM => signal.named("Free-form counters", Text::code(row.key.index())),
        root => signal.named(label_from_field(root).to_string(), Text::code(row.key.as_str())),
    })
}
