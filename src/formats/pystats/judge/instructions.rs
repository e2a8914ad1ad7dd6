//! The signals of instructions and uops, grouped by family.

use super::floors::Floors;
use super::gauges::generic_of;
use crate::compare::{Row, RowSum};
use crate::formats::pystats::align::Joined;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::*;
use crate::formats::pystats::keys::spelling::without_register_suffix;
use crate::formats::pystats::keys::version::is_number;
use crate::formats::pystats::naming::families::prefixes;
use crate::judge::{Direction, Floor, Role, Signal};
use crate::model::{BASE, HEAD, Map, Text, grouped, text};
use crate::report::Tables;

pub const OTHER_INSTRUCTIONS: &str = "Other instructions";
pub const OTHER_UOPS: &str = "Other uops";

/// The rows of executions that are judged together when the instruction sets differ, by the name of
/// their total.
pub fn instruction_totals(joined: Joined<'_>) -> Vec<(&str, Vec<&Row>)> {
    let mut totals = Vec::new();
    for row in joined
        .comparison
        .shaped(EXECUTIONS)
        .filter(|row| joined.aligned.changes.is_in_total(row.key.index()))
    {
        let itself = [row.key.index()];
        for total in joined.aligned.changes.parts.get(itself[0]).map_or(&itself[..], Vec::as_slice)
        {
            totals.push((*total, row));
        }
    }
    grouped(totals)
}

pub fn instructions(joined: Joined, floors: Floors) -> Vec<Signal> {
    let comparison = joined.comparison;
    let alone = comparison
        .shaped(EXECUTIONS)
        .filter(|row| !joined.aligned.changes.is_in_total(row.key.index()));
    let judged = alone.map(|row| (row.key.index(), vec![row])).chain(instruction_totals(joined));
    let signal = |(opcode, mut rows): (&str, Vec<&Row>)| {
        let is_total = rows.iter().any(|row| row.key.index() != opcode);
        let has_direction = joined.aligned.has_comparable_slow_path(opcode);
        // A generic instruction is counted with its uops, since unspecialized work is no better in
        // the other tier.
        let is_generic = has_direction || joined.aligned.is_generic(opcode);
        let uops = if is_generic { generic_uops(joined, opcode) } else { Vec::new() };
        rows.extend(&uops);
        let floor =
            if has_direction { floors.in_an_exchange() } else { execution_floor(floors, &rows) };
        let signal = Signal::new(comparison, RowSum::of(rows), floor)
            .filter(|_| !joined.aligned.changes.moved.contains_key(opcode))?;
        let subject = match (is_generic, uops.first()) {
            _ if is_number(opcode) => text!("opcode ", Text::code(opcode)),
            (true, Some(_)) => text!("unspecialized ", Text::code(opcode), " in both tiers"),
            (true, None) => text!("unspecialized ", Text::code(opcode)),
            _ if is_total => text!(Text::code(opcode), " with its variants"),
            _ => Text::code(opcode),
        };
        let family = joined.aligned.family_of(opcode).filter(|family| {
            joined.aligned.families.iter().any(|families| families.has_members(family))
        });
        Some(Signal {
            direction: if has_direction { Direction::LowerIsBetter } else { Direction::Neutral },
            role: if family.is_some() { Role::Variant } else { Role::Amount },
            // A total can be named after a new instruction and still include an old one.
            is_structural: !is_total && is_new_or_removed(joined, opcode),
            ..signal.named(family.unwrap_or(OTHER_INSTRUCTIONS), subject)
        })
    };
    let signals: Vec<Signal> = judged.filter_map(signal).collect();
    // A generic instruction runs so often that losing work to a member is a small relative change,
    // so a change that a member offsets is kept even below the usual floor.
    let is_offset = |generic: &Signal| {
        let offsets =
            |member: &Signal| (0.8..=1.25).contains(&(-member.change() / generic.change()));
        // With tier 2, members also move between the tiers, and could offset the change by chance.
        joined.aligned.tier2 == [Tier2::Off; 2]
            && signals.iter().any(|member| member.group == generic.group && offsets(member))
    };
    let is_kept = |signal: &&Signal| {
        signal.direction == Direction::Neutral
            || floors.of(Noise::Events).is_cleared(signal.values)
            || is_offset(signal)
    };
    signals.iter().filter(is_kept).cloned().collect()
}

/// The uops that do a generic instruction's work in tier 2.
pub fn generic_uops<'a>(joined: Joined<'a>, opcode: &str) -> Vec<&'a Row> {
    let uops = joined.comparison.shaped(UOP_EXECUTIONS);
    uops.filter(|row| generic_of(row.key.index()) == Some(opcode) && row.comparable().is_some())
        .collect()
}

/// Whether only one build has this specialization. A uop stands for the specialization that it is
/// named after.
fn is_new_or_removed(joined: Joined, name: &str) -> bool {
    let name = name.trim_start_matches('_');
    joined.aligned.families[BASE].has_member(name) != joined.aligned.families[HEAD].has_member(name)
}

fn execution_floor(floors: Floors, rows: &[&Row]) -> Floor {
    let is_one_sided = Tables::sum(rows.iter().copied()).contains(&Some(0));
    if is_one_sided { floors.one_sided() } else { floors.of(Noise::Events) }
}

/// The family of the instruction that a uop is named after.
fn family_of_uop<'a>(joined: Joined<'a>, uop: &'a str) -> Option<&'a str> {
    let family =
        prefixes(uop.trim_start_matches('_')).find_map(|name| joined.aligned.family_of(name));
    family.filter(|family| joined.aligned.is_generic(family))
}

pub fn uops(joined: Joined, floors: Floors) -> Vec<Signal> {
    let mut by_name: Map<&str, Vec<&Row>> = Map::default();
    for row in joined.comparison.shaped(UOP_EXECUTIONS) {
        let name = without_register_suffix(row.key.index());
        // Versions differ in which uops get a copy for each small oparg, so between versions copies
        // are added up.
        let stem =
            name.strip_suffix(|c: char| c.is_ascii_digit()).and_then(|name| name.strip_suffix('_'));
        let is_copy = joined.aligned.changes.crosses_versions
            && joined.aligned.family_of(name.trim_start_matches('_')).is_none();
        by_name.entry(stem.filter(|_| is_copy).unwrap_or(name)).or_default().push(row);
    }
    let signal = |(uop, rows): (&str, Vec<&Row>)| {
        let floor = execution_floor(floors, &rows);
        let signal = Signal::new(joined.comparison, RowSum::of(rows), floor)?;
        let family = family_of_uop(joined, uop);
        // Versions split instructions into different uops, so only uops with a family can be compared.
        if joined.aligned.changes.crosses_versions && family.is_none() {
            return None;
        }
        // The uop that is named after a generic instruction is judged together with that instruction.
        if family.is_some_and(|family| {
            generic_of(uop) == Some(family)
                && joined.comparison.get(&key_of(EXECUTIONS, family)).is_some()
        }) {
            return None;
        }
        Some(Signal {
            is_structural: is_new_or_removed(joined, uop),
            role: if family.is_some() { Role::Variant } else { Role::Amount },
            ..signal.named(family.unwrap_or(OTHER_UOPS), text!("uop ", Text::code(uop)))
        })
    };
    by_name.into_iter().filter_map(signal).collect()
}

pub fn misses(joined: Joined, floors: Floors) -> Vec<Signal> {
    let comparison = joined.comparison;
    let floor = floors.of(Noise::Events);
    let signal = |row: &Row, group: &str| {
        // A side that has no specializations in a family cannot miss there, so the change is neutral.
        let [base, head] =
            joined.aligned.families.each_ref().map(|families| families.has_members(group));
        let is_new_family = base != head;
        Some(Signal {
            direction: if is_new_family { Direction::Neutral } else { Direction::LowerIsBetter },
            is_structural: is_new_or_removed(joined, row.key.index()),
            ..Signal::of_row(comparison, row, floor)?
                .named(group, text!("misses of ", Text::code(row.key.index())))
        })
    };
    let members =
        comparison.shaped(MISSES).filter(|row| !joined.aligned.is_family(row.key.index()));
    let of_members = members.filter_map(|row| {
        signal(row, joined.aligned.family_of(row.key.index()).unwrap_or(OTHER_INSTRUCTIONS))
    });
    let uops = comparison
        .shaped(UOP_MISSES)
        .filter(|row| floor.is_cleared_by(row) && !joined.aligned.changes.crosses_versions);
    let of_uops = uops.filter_map(|row| {
        signal(row, family_of_uop(joined, row.key.index()).unwrap_or(OTHER_UOPS))
    });
    // Text typed by hand, or a run with unnamed opcodes, may give a family's misses but none for its members.
    let has_members = |family: &str| {
        comparison.shaped(MISSES).any(|row| {
            row.key.index() != family && joined.aligned.family_of(row.key.index()) == Some(family)
        })
    };
    let families = comparison.shaped(MISSES).filter(|row| {
        joined.aligned.is_family(row.key.index())
            && !is_number(row.key.index())
            && floor.is_cleared_by(row)
            && !has_members(row.key.index())
    });
    of_members
        .chain(of_uops)
        .chain(families.filter_map(|row| signal(row, row.key.index())))
        .collect()
}

pub fn failure_kinds(joined: Joined, floors: Floors) -> Vec<Signal> {
    let comparison = joined.comparison;
    let mut by_family: Map<&str, Vec<&Row>> = Map::default();
    for row in comparison.shaped(FAILURE_KINDS) {
        by_family.entry(row.key.index()).or_default().push(row);
    }
    let mut signals = Vec::new();
    for (family, rows) in by_family {
        let failures = Tables::sum(rows.iter().copied()).into_iter().flatten().max().unwrap_or(0);
        let floor = Floors::cause(rows.iter().map(|row| row.change_size()).sum());
        let large = floors.large_cause(failures);
        signals.extend(rows.into_iter().filter_map(|row| {
            let kind =
                text!(Text::code(family), " failures of kind ", Text::code(row.key.indexes()[1]));
            let role = if large.is_cleared_by(row) { Role::LargeCause } else { Role::Cause };
            // Failures count attempts, whose number a new back-off changes harmlessly, so they stay neutral.
            let claim = Some(text!("failing with ", Text::code(row.key.indexes()[1])));
            Some(Signal {
                role,
                claim,
                ..Signal::of_row(comparison, row, floor)?.named(family, kind)
            })
        }));
    }
    signals
}
