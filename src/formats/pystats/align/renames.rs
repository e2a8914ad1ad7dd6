//! Brings two runs to one vocabulary, the newer side's.

use super::changes::Changes;
use crate::compare::{Basis, Comparison, Pair, rekey, sides};
use crate::formats::pystats::keys::catalogue::*;
use crate::formats::pystats::keys::spelling::without_register_suffix;
use crate::formats::pystats::keys::tables::{Table, is_common_kind};
use crate::formats::pystats::keys::version::is_number;
use crate::model::{Arrange, BASE, HEAD, Key, Map, Run, Set, Shape, Text, text};

/// Where the counts of renamed uops came from, for the notes on their rows.
pub type UopOrigins = Map<String, Vec<String>>;

/// Pairs the runs under common names, and gives the old names of the uops that were renamed. `None` if
/// their names already agree.
pub fn renamed<'a>(runs: &[&'a Run], changes: &Changes) -> Option<(Pair<'a>, UopOrigins)> {
    let mut uops = sides(runs).map(|run| uops_of(run.keys().iter()));
    let has_suffixes =
        uops.each_ref().map(|uops| uops.iter().any(|uop| without_register_suffix(uop) != uop));
    let mut origins = UopOrigins::default();
    if has_suffixes[BASE] == has_suffixes[HEAD] && changes.renames.iter().all(Map::is_empty) {
        return None;
    }
    let mut keys = Pair::original_keys(runs);
    for (side, keys) in keys
        .iter_mut()
        .enumerate()
        .filter(|&(side, _)| has_suffixes[side] && !has_suffixes[1 - side])
    {
        let all: Set<&str> = keys
            .iter()
            .flat_map(|key| key.indexes().into_iter().take(uop_index_count(key)))
            .collect();
        let stripped =
            all.into_iter().map(|uop| (uop.to_owned(), without_register_suffix(uop).to_owned()));
        let renames = stripped.filter(|(from, to)| from != to).collect();
        rename_uops(keys, &renames, &mut origins);
        uops[side] = uops_of(&*keys);
    }
    for (side, keys) in
        keys.iter_mut().enumerate().filter(|&(side, _)| !changes.renames[side].is_empty())
    {
        rename_instructions(runs[side], keys, &changes.renames[side]);
        // When an instruction is renamed, the uop that is named after it is renamed too.
        let renames =
            changes.renames[side].iter().map(|(from, to)| (format!("_{from}"), format!("_{to}")));
        let renames = renames.filter(|(from, to)| {
            uops[side].contains(from)
                && !uops[1 - side].contains(from)
                && uops[1 - side].contains(to)
        });
        rename_uops(keys, &renames.collect(), &mut origins);
    }
    Some((Pair::new(runs, keys), origins))
}

fn uops_of<'k>(keys: impl IntoIterator<Item = &'k Key>) -> Set<String> {
    let uops: Set<&str> = keys
        .into_iter()
        .filter(|key| !key.is_pair() && uop_index_count(key) == 1)
        .map(Key::index)
        .collect();
    uops.into_iter().map(str::to_owned).collect()
}

fn rename_uops(keys: &mut [Key], renames: &Map<String, String>, origins: &mut UopOrigins) {
    rekey(keys, |key| {
        rename_indexes(key, uop_index_count(key), |uop| renames.get(uop).map(String::as_str))
    });
    for (from, to) in renames {
        origins.entry(to.clone()).or_default().push(from.clone());
    }
}

fn rename_instructions(run: &Run, keys: &mut [Key], renames: &Map<String, String>) {
    let kinds = Table::FailureKinds.of(&run.about);
    let kind_shape = Shape::of(FAILURE_KINDS);
    rekey(keys, |key| match key.indexes() {
        // A kind's number means something else in another family, so its key keeps the old family.
        [_, kind] if key.shape() == kind_shape && is_number(kind) => None,
        ["BINARY_SUBSCR", kind] if key.shape() == kind_shape && !is_common_kind(kinds, kind) => {
            Some(key.with_indexes([renames.get("BINARY_SUBSCR")?, &format!("SUBSCR_{kind}")]))
        }
        _ => rename_indexes(key, instruction_index_count(key), |opcode| {
            renames.get(opcode).map(String::as_str)
        }),
    });
}

/// Adds a note to each row that alignment renamed, merged or put in a total.
pub fn note_changes(comparison: &mut Comparison, changes: &Changes, uop_origins: &UopOrigins) {
    let mut annotate = |pattern: &str, opcode: &str, note: Text| {
        if let Some(id) = comparison.get(&key_of(pattern, opcode)).map(|row| row.id) {
            comparison.row_mut(id).annotate(Basis::Raw, note);
        }
    };
    for (side, renames) in changes.renames.iter().enumerate() {
        for new in renames.values().collect::<Set<_>>() {
            let mut old: Vec<&String> =
                renames.iter().filter(|(_, to)| *to == new).map(|(from, _)| from).collect();
            old.arrange();
            let verb = if changes.merged.contains(new) { " includes " } else { " calls it " };
            for pattern in
                [EXECUTIONS, HITS, DEFERRED, MISSES, DEOPTS, SUCCESSES, FAILURES, UNSUPPORTED]
            {
                annotate(pattern, new, text!(["base", "head"][side], verb, Text::names(&old, 4)));
            }
        }
    }
    for (new, old) in uop_origins {
        let mut old = old.clone();
        old.arrange();
        for pattern in [UOP_EXECUTIONS, UOP_MISSES] {
            annotate(pattern, new, text!("one side includes ", Text::names(&old, 2)));
        }
    }
    let totals: Set<&str> = changes.parts.values().flatten().copied().collect();
    for (part, totals) in &changes.parts {
        let distinct: Vec<&str> = totals.iter().copied().collect::<Set<_>>().into_iter().collect();
        annotate(EXECUTIONS, part, text!("judged as part of ", Text::names(&distinct, 2)));
    }
    for total in totals {
        annotate(EXECUTIONS, total, "judged by its total".into());
    }
    for (opcode, version) in &changes.moved {
        annotate(EXECUTIONS, opcode, format!("{version} compiles this differently").into());
    }
}
