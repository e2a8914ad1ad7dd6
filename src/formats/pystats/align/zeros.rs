//! Tells a count of zero from one that was not measured.

use super::tier2::Tier2;
use crate::compare::{Basis, Comparison, Row, RowId};
use crate::formats::pystats::keys::catalogue::{self, *};
use crate::formats::pystats::keys::spelling::without_register_suffix;
use crate::formats::pystats::keys::version::{Version, is_number};
use crate::model::{BASE, HEAD, Key, Run, Set, text};

fn has_any(comparison: &Comparison, ids: &[RowId]) -> [bool; 2] {
    [BASE, HEAD].map(|side| ids.iter().any(|&id| comparison.row(id).counts()[side].is_some()))
}

/// Fills in the zeros that CPython does not print. It omits them only in tables indexed by opcode or uop.
pub fn fill_zeros(comparison: &mut Comparison, tier2: [Tier2; 2]) {
    let executions: Vec<&Row> = comparison.shaped(EXECUTIONS).collect();
    // For each side, whether it has numbered opcodes; then, for each side, whether it has named ones.
    let opcodes = [true, false].map(|numeric| {
        [BASE, HEAD].map(|side| {
            executions
                .iter()
                .any(|row| row.counts()[side].is_some() && is_number(row.key.index()) == numeric)
        })
    });
    let can_name = |opcode: &str, side: usize| {
        let [has_numbers, has_names] = opcodes.map(|sides| sides[side]);
        if is_number(opcode) { has_numbers || !has_names } else { has_names || !has_numbers }
    };
    let numbered_kinds = [true, false].map(|numeric| {
        [BASE, HEAD].map(|side| -> Set<String> {
            let kinds = comparison.shaped(FAILURE_KINDS).filter(|row| {
                row.counts()[side].is_some() && is_number(row.key.indexes()[1]) == numeric
            });
            kinds.map(|row| row.key.index().to_owned()).collect()
        })
    });
    let can_name_kind = |[family, kind]: [&str; 2], side: usize| {
        let [has_numbers, has_names] =
            numbered_kinds.each_ref().map(|sides| sides[side].contains(family));
        if is_number(kind) { has_numbers || !has_names } else { !has_numbers }
    };
    let tier2_shapes = comparison
        .shapes()
        .iter()
        .filter(|ids| comparison.row(ids[0]).key.root() == "optimization");
    let has_tier2 = tier2_shapes.fold([false; 2], |any, ids| {
        [BASE, HEAD].map(|side| any[side] || has_any(comparison, ids)[side])
    });
    let ran_tier2 = tier2.map(|tier2| tier2 != Tier2::Off);

    for shape in 0..comparison.shapes().len() {
        let ids = &comparison.shapes()[shape];
        let key = comparison.row(ids[0]).key.clone();
        let has_shape = has_any(comparison, ids);
        match catalogue::entry(&key).map(|entry| entry.pattern) {
            Some(FAILURE_KINDS) => comparison.fill_zeros(shape, |key, side| {
                can_name(key.index(), side) && can_name_kind(key.indexes(), side)
            }),
            Some(_) if key.root() == "opcode" => {
                comparison.fill_zeros(shape, |key, side| can_name(key.index(), side))
            }
            // The JIT records no uop pairs, and early builds recorded no uop executions, so a side
            // that ran tier 2 gets zeros only if it has some row of this shape.
            Some(UOP_PAIRS | UOP_EXECUTIONS) => comparison.fill_zeros(shape, |_, side| {
                has_tier2[side] && (has_shape[side] || !ran_tier2[side])
            }),
            Some(UOP_MISSES | UNSUPPORTED | OPTIMIZER_ERRORS) => {
                comparison.fill_zeros(shape, |_, side| has_tier2[side])
            }
            Some(_) => {}
            None => comparison
                .fill_zeros(shape, |key, side| has_shape[side] && is_indexed_by_instruction(key)),
        }
    }
}

/// Marks as not measured the counters that a version prints but no longer increments. A counter
/// that is not zero is kept, since a branch may increment it again.
pub fn clear_idle_counters(comparison: &mut Comparison) {
    for entry in ENTRIES.iter() {
        let Some(version) = entry.idle_from else { continue };
        let ids: Vec<RowId> = comparison.shaped(entry.pattern).map(|row| row.id).collect();
        let is_idle = [BASE, HEAD].map(|side| {
            *Version::range_of(comparison.run(side)).start() >= version
                && ids.iter().all(|&id| comparison.row(id).counts()[side] <= Some(0))
        });
        for id in ids.into_iter().filter(|_| is_idle.contains(&true)) {
            let row = comparison.row_mut(id);
            for side in [BASE, HEAD].into_iter().filter(|&side| is_idle[side]) {
                row.clear(side);
            }
            row.annotate(Basis::Raw, text!("not counted from ", version.name(), " on"));
        }
    }
}

const GC_VISITS: &str = "gc[*].object_visits";

/// A free-threaded build collects, but counts no visits.
pub fn counts_gc_visits(run: &Run) -> bool {
    let has_any = |pattern| {
        (0..3).any(|generation| run.total(&key_of(pattern, &generation.to_string())) > Some(0))
    };
    has_any(GC_VISITS) || !has_any("gc[*].collections")
}

pub fn clear_gc_visits(comparison: &mut Comparison, are_counted: [bool; 2]) {
    for side in [BASE, HEAD].into_iter().filter(|&side| !are_counted[side]) {
        for id in comparison.shaped(GC_VISITS).map(|row| row.id).collect::<Vec<_>>() {
            let row = comparison.row_mut(id);
            row.clear(side);
            if row.note().is_none() {
                row.annotate(Basis::Raw, "a free-threaded build does not count this");
            }
        }
    }
}

/// Guesses from the capitals in the index, for a counter that the catalogue lacks.
fn is_indexed_by_instruction(key: &Key) -> bool {
    let index = key.index();
    key.root() != FREE_FORM
        && index.contains(|c: char| c.is_ascii_uppercase())
        && !without_register_suffix(index).contains(|c: char| c.is_lowercase())
}
