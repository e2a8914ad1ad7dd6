//! The signals of instructions and uops, grouped by family.

use std::collections::BTreeMap;

use super::floors::Floors;
use crate::compare::{Direction, Floor, Measure, Role, Row, Signal};
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::*;
use crate::formats::pystats::keys::spelling::without_register_suffix;
use crate::formats::pystats::keys::version::is_number;
use crate::formats::pystats::naming::families::prefixes;
use crate::formats::pystats::study::PystatsStudy;
use crate::model::{BASE, HEAD, Map, Text, text};
use crate::report::Tables;

const OTHER_INSTRUCTIONS: &str = "Other instructions";
const OTHER_UOPS: &str = "Other uops";

/// The executions that are judged together when the instruction sets differ, by their total's name.
pub fn instruction_totals(study: &PystatsStudy) -> BTreeMap<&str, Vec<&Row>> {
    let mut totals: BTreeMap<&str, Vec<&Row>> = BTreeMap::new();
    for row in
        study.comparison.shaped(EXECUTIONS).filter(|row| study.changes.is_in_total(row.key.index()))
    {
        let own = [row.key.index()];
        for total in study.changes.parts.get(own[0]).map_or(&own[..], Vec::as_slice) {
            totals.entry(total).or_default().push(row);
        }
    }
    totals
}

pub fn instructions(study: &PystatsStudy) -> Vec<Signal> {
    let comparison = &study.comparison;
    let alone =
        comparison.shaped(EXECUTIONS).filter(|row| !study.changes.is_in_total(row.key.index()));
    let judged = alone.map(|row| (row.key.index(), vec![row])).chain(instruction_totals(study));
    let signal = |(opcode, mut rows): (&str, Vec<&Row>)| {
        let is_total = rows.iter().any(|row| row.key.index() != opcode);
        let has_direction = study.is_generic(opcode) && is_on_both_sides(study, opcode);
        // Unspecialized work is no better for moving from one tier to the other.
        let uop = study.is_generic(opcode).then(|| generic_uop(study, opcode)).flatten();
        rows.extend(uop);
        let floor = if has_direction {
            study.floors.in_an_exchange()
        } else {
            execution_floor(study, &rows)
        };
        let signal = Signal::new(comparison, Measure::of(rows), floor)
            .filter(|_| !study.changes.moved.contains_key(opcode))?;
        let subject = match (study.is_generic(opcode), uop) {
            _ if is_number(opcode) => text!("opcode ", Text::code(opcode)),
            (true, Some(_)) => text!("unspecialized ", Text::code(opcode), " in both tiers"),
            (true, None) => text!("unspecialized ", Text::code(opcode)),
            _ if is_total => text!(Text::code(opcode), " with its variants"),
            _ => Text::code(opcode),
        };
        let family = study
            .family_of(opcode)
            .filter(|family| study.families.iter().any(|families| families.has_members(family)));
        Some(Signal {
            direction: if has_direction { Direction::LowerIsBetter } else { Direction::Neutral },
            role: if family.is_some() { Role::Variant } else { Role::Amount },
            // A total may have the name of a new instruction and hold an old one.
            is_structural: !is_total && is_new_or_removed(study, opcode),
            ..signal.named(family.unwrap_or(OTHER_INSTRUCTIONS), subject)
        })
    };
    let signals: Vec<Signal> = judged.filter_map(signal).collect();
    // A generic instruction is so common that what a member takes from it is a small part of it.
    let is_offset = |generic: &Signal| {
        let offsets =
            |member: &Signal| (0.8..=1.25).contains(&(-member.change() / generic.change()));
        // With tier 2, members also move between tiers, and would offset it by chance.
        study.tier2 == [Tier2::Off; 2]
            && signals.iter().any(|member| member.group == generic.group && offsets(member))
    };
    let counts = |signal: &&Signal| {
        signal.direction == Direction::Neutral
            || study.floors.of(Noise::Events).is_cleared(signal.values)
            || is_offset(signal)
    };
    signals.iter().filter(counts).cloned().collect()
}

/// The uop that does a generic instruction's work in tier 2.
fn generic_uop<'a>(study: &'a PystatsStudy, opcode: &str) -> Option<&'a Row> {
    let uops = [format!("_{opcode}"), format!("_{opcode}_TIER_TWO")];
    let row = uops.iter().find_map(|uop| study.comparison.get(&key_of(UOP_EXECUTIONS, uop)))?;
    row.comparable().and(study.comparison.get(&key_of(EXECUTIONS, opcode))).map(|_| row)
}

/// A family that a version added is not thereby running unspecialized more often.
fn is_on_both_sides(study: &PystatsStudy, family: &str) -> bool {
    let executions = study.comparison.counts(&key_of(EXECUTIONS, family));
    [BASE, HEAD]
        .into_iter()
        .all(|side| study.families[side].is_family(family) || executions[side] > Some(0))
}

/// Whether only one build has this specialization, or the one that this uop is named after.
fn is_new_or_removed(study: &PystatsStudy, name: &str) -> bool {
    let name = name.trim_start_matches('_');
    study.families[BASE].has_member(name) != study.families[HEAD].has_member(name)
}

fn execution_floor(study: &PystatsStudy, rows: &[&Row]) -> Floor {
    let is_one_sided = Tables::sum(rows.iter().copied()).contains(&Some(0));
    if is_one_sided { study.floors.one_sided() } else { study.floors.of(Noise::Events) }
}

/// The family of the instruction that a uop is named after.
fn family_of_uop<'a>(study: &'a PystatsStudy, uop: &'a str) -> Option<&'a str> {
    let family = prefixes(uop.trim_start_matches('_')).find_map(|name| study.family_of(name));
    family.filter(|family| study.is_generic(family))
}

pub fn uops(study: &PystatsStudy) -> Vec<Signal> {
    let mut by_name: Map<&str, Vec<&Row>> = Map::default();
    for row in study.comparison.shaped(UOP_EXECUTIONS) {
        let name = without_register_suffix(row.key.index());
        // Versions differ in which uops get a copy for each small oparg.
        let stem =
            name.strip_suffix(|c: char| c.is_ascii_digit()).and_then(|name| name.strip_suffix('_'));
        let is_copy = study.changes.crosses_versions
            && study.family_of(name.trim_start_matches('_')).is_none();
        by_name.entry(stem.filter(|_| is_copy).unwrap_or(name)).or_default().push(row);
    }
    let signal = |(uop, rows): (&str, Vec<&Row>)| {
        let floor = execution_floor(study, &rows);
        let signal = Signal::new(&study.comparison, Measure::of(rows), floor)?;
        let family = family_of_uop(study, uop);
        // Each version cuts instructions into other uops.
        if study.changes.crosses_versions && family.is_none() {
            return None;
        }
        // A generic instruction's own uop is judged with it.
        if family
            .and_then(|family| generic_uop(study, family))
            .is_some_and(|row| row.key.index() == uop)
        {
            return None;
        }
        Some(Signal {
            is_structural: is_new_or_removed(study, uop),
            role: if family.is_some() { Role::Variant } else { Role::Amount },
            ..signal.named(family.unwrap_or(OTHER_UOPS), text!("uop ", Text::code(uop)))
        })
    };
    by_name.into_iter().filter_map(signal).collect()
}

pub fn misses(study: &PystatsStudy) -> Vec<Signal> {
    let comparison = &study.comparison;
    let floor = study.floors.of(Noise::Events);
    let signal = |row: &Row, group: &str| {
        // Where a side has no specializations in a family, it cannot miss.
        let [base, head] = study.families.each_ref().map(|families| families.has_members(group));
        let is_new_family = base != head;
        Some(Signal {
            direction: if is_new_family { Direction::Neutral } else { Direction::LowerIsBetter },
            is_structural: is_new_or_removed(study, row.key.index()),
            ..Signal::of_row(comparison, row, floor)?
                .named(group, text!("misses of ", Text::code(row.key.index())))
        })
    };
    let members = comparison.shaped(MISSES).filter(|row| !study.is_family(row.key.index()));
    let of_members = members.filter_map(|row| {
        signal(row, study.family_of(row.key.index()).unwrap_or(OTHER_INSTRUCTIONS))
    });
    let uops = comparison
        .shaped(UOP_MISSES)
        .filter(|row| floor.is_cleared_by(row) && !study.changes.crosses_versions);
    let of_uops = uops
        .filter_map(|row| signal(row, family_of_uop(study, row.key.index()).unwrap_or(OTHER_UOPS)));
    // Text typed by hand, or a run with unnamed opcodes, may have a family's misses and no member's.
    let has_members = |family: &str| {
        comparison.shaped(MISSES).any(|row| {
            row.key.index() != family && study.family_of(row.key.index()) == Some(family)
        })
    };
    let families = comparison.shaped(MISSES).filter(|row| {
        study.is_family(row.key.index())
            && !is_number(row.key.index())
            && floor.is_cleared_by(row)
            && !has_members(row.key.index())
    });
    of_members
        .chain(of_uops)
        .chain(families.filter_map(|row| signal(row, row.key.index())))
        .collect()
}

pub fn failure_kinds(study: &PystatsStudy) -> Vec<Signal> {
    let comparison = &study.comparison;
    let mut by_family: Map<&str, Vec<&Row>> = Map::default();
    for row in comparison.shaped(FAILURE_KINDS) {
        by_family.entry(row.key.index()).or_default().push(row);
    }
    let mut signals = Vec::new();
    for (family, rows) in by_family {
        let failures = Tables::sum(rows.iter().copied()).into_iter().flatten().max().unwrap_or(0);
        let floor = Floors::cause(rows.iter().map(|row| row.weight()).sum());
        let large = study.floors.large_cause(failures);
        signals.extend(rows.into_iter().filter_map(|row| {
            let kind =
                text!(Text::code(family), " failures of kind ", Text::code(row.key.indexes()[1]));
            let role = if large.is_cleared_by(row) { Role::LargeCause } else { Role::Cause };
            // Failures count attempts, which a change of back-off moves without any harm.
            Some(Signal { role, ..Signal::of_row(comparison, row, floor)?.named(family, kind) })
        }));
    }
    signals
}
