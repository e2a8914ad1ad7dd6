//! Gives a run's numeric indexes their names, where those are certain enough.

use super::families::unlisted_family;
use crate::formats::pystats::keys::catalogue::{
    EVAL_CALLS, FAILURE_KINDS, MISSES, counted_opcodes, instruction_index_count, rename_indexes,
};
use crate::formats::pystats::keys::tables::{
    ASSUMED, Table, is_assumed, kind_name, kind_number, name_in, number_in,
};
use crate::formats::pystats::keys::version::{Version, is_number};
use crate::model::{Count, Key, Map, NameTable, Run, Set, Shape, distinct, is_wrapped};

const NAMING_TABLES: [Table; 4] =
    [Table::Opcodes, Table::FailureKinds, Table::EvalCalls, Table::Specialized];

/// Replaces numbers with names. Each table comes from the run, or else from the source tree, or
/// else is built in.
pub fn name_numbers(run: &mut Run, from_source: Option<Run>) {
    if let Some(source) = from_source {
        // The source tree's tables replace any built-in tables that a snapshot assumed.
        if run.about.provenance.contains_key(ASSUMED) {
            restore_numbers(run);
            let assumed: Vec<Table> =
                NAMING_TABLES.into_iter().filter(|&table| is_assumed(&run.about, table)).collect();
            assumed.into_iter().for_each(|table| table.set(&mut run.about, NameTable::new()));
            run.about.provenance.remove(ASSUMED);
        }
        for (name, table) in source.about.tables.clone() {
            run.about.tables.entry(name).or_insert(table);
        }
    }
    assume_missing_tables(run);
    name_opcodes(run);
    name_kinds(run);
}

/// A key that was typed with numbers, as the runs name it. It stays as it is unless they agree.
pub fn as_named(runs: &[&Run], key: Key) -> Key {
    let named = |run: &&Run| {
        let opcode = |number| name_in(Table::Opcodes.of(&run.about), number);
        let key = rename_indexes(&key, instruction_index_count(&key), opcode)
            .unwrap_or_else(|| key.clone());
        let [first, second] = key.indexes();
        let indexes = match key.shape() {
            shape if shape == Shape::of(FAILURE_KINDS) => [
                first,
                kind_name(Table::FailureKinds.of(&run.about), first, second).unwrap_or(second),
            ],
            shape if shape == Shape::of(EVAL_CALLS) => {
                [name_in(Table::EvalCalls.of(&run.about), first).unwrap_or(first), second]
            }
            _ => [first, second],
        };
        Some(key.with_indexes(indexes)).filter(|named| run.keys().contains(named.as_str()))
    };
    match distinct(runs.iter().filter_map(named)).as_slice() {
        [only] => only.clone(),
        _ => key,
    }
}

fn assume_missing_tables(run: &mut Run) {
    let versions = Version::range_of(run);
    let candidates = || Version::all().filter(|version| versions.contains(version));
    let mut assumed: Vec<&str> = NAMING_TABLES
        .into_iter()
        .filter(|&table| is_assumed(&run.about, table))
        .map(Table::name)
        .collect();
    for table in NAMING_TABLES {
        let needs_none = table == Table::Opcodes && !versions.end().has_numeric_opcodes();
        if needs_none || !table.of(&run.about).is_empty() {
            continue;
        }
        // The call kinds have never changed, so pre-releases can borrow them.
        let sources: Vec<Version> =
            if table == Table::EvalCalls { vec![Version::NEWEST] } else { candidates().collect() };
        let built_in = union_of(table, &sources);
        if !built_in.is_empty() {
            assumed.push(table.name());
            table.set(&mut run.about, built_in);
        }
    }
    if !assumed.is_empty() {
        run.about.provenance.insert(ASSUMED.to_owned(), assumed.join(" "));
    }
}

/// Merges the versions' tables. Where they disagree an entry gets all their values, so its number
/// stays unnamed.
fn union_of(table: Table, versions: &[Version]) -> NameTable {
    let mut union = NameTable::new();
    for (entry, values) in versions.iter().flat_map(|version| version.built_in_names(table)) {
        let merged = union.entry(entry.to_owned()).or_insert_with(|| values.to_owned());
        if merged != values {
            let new: Vec<&str> = values
                .split(' ')
                .filter(|value| !merged.split(' ').any(|name| name == *value))
                .collect();
            merged.extend(new.into_iter().flat_map(|value| [" ", value]));
        }
    }
    union
}

fn name_opcodes(run: &mut Run) {
    let opcodes = Table::Opcodes.of(&run.about).clone();
    if opcodes.is_empty() || (is_assumed(&run.about, Table::Opcodes) && !opcodes_fit(run, &opcodes))
    {
        return;
    }
    rename_opcodes(run, &opcodes);
}

fn rename_opcodes(run: &mut Run, renames: &NameTable) {
    run.rekey(|key| {
        rename_indexes(key, instruction_index_count(key), |index| name_in(renames, index))
    });
    let flagged = Table::Flagged
        .of(&run.about)
        .keys()
        .map(|opcode| (name_in(renames, opcode).unwrap_or(opcode).to_owned(), String::new()));
    let flagged: NameTable = flagged.collect();
    Table::Flagged.set(&mut run.about, flagged);
}

/// Whether the table fits the run, whose branch may have renumbered its opcodes. The signs of that
/// are an unknown number, or a family whose misses are not the sum of its members' misses.
fn opcodes_fit(run: &Run, opcodes: &NameTable) -> bool {
    let flagged = Table::Flagged.of(&run.about);
    if flagged.is_empty() {
        return true;
    }
    let members = Table::Specialized.of(&run.about);
    let mut misses: Map<&str, [Count; 2]> = Map::default();
    let miss_shape = Shape::of(MISSES);
    for (key, count) in
        run.counters().filter(|(key, _)| key.root() == "opcode" && is_number(key.index()))
    {
        let Some(name) = name_in(opcodes, key.index()) else { return false };
        if key.shape() == miss_shape {
            let family = members.get(name);
            misses.entry(family.map_or(name, String::as_str)).or_default()
                [usize::from(family.is_some())] += count;
        }
    }
    // Threads can lose an increment, so the two sums need only agree to 1%.
    misses.values().all(|&[family, members]| {
        is_wrapped(family.max(members)) || family.abs_diff(members) * 100 <= family
    })
}

fn name_kinds(run: &mut Run) {
    let (kind_shape, call_shape) = (Shape::of(FAILURE_KINDS), Shape::of(EVAL_CALLS));
    let (kinds, calls) = (Table::FailureKinds.of(&run.about), Table::EvalCalls.of(&run.about));
    let is_numbered = |key: &Key| {
        !key.is_pair()
            && matches!(key.as_str().as_bytes(), [.., b'0'..=b'9', b']'])
            && key.indexes().into_iter().any(is_number)
    };
    let numbered: Vec<&Key> = run.keys().iter().filter(|key| is_numbered(key)).collect();

    // If the table cannot name all of a family's kinds, a branch may have renumbered them, so none is named.
    let is_unnamed = |key: &Key| {
        is_number(key.indexes()[1])
            && (is_number(key.index()) || kind_name(kinds, key.index(), key.indexes()[1]).is_none())
    };
    let mut doubtful: Set<&str> = numbered
        .iter()
        .filter(|key| key.shape() == kind_shape && is_unnamed(key))
        .map(|key| key.index())
        .collect();
    if is_assumed(&run.about, Table::FailureKinds) {
        doubtful.extend(
            counted_opcodes(run).into_iter().filter_map(|opcode| unlisted_family(run, opcode)),
        );
    }
    let calls_fit = numbered
        .iter()
        .all(|key| key.shape() != call_shape || name_in(calls, key.index()).is_some());

    let name = |key: &Key| match key.indexes() {
        [family, number] if key.shape() == kind_shape && !doubtful.contains(family) => {
            Some(key.with_indexes([family, kind_name(kinds, family, number)?]))
        }
        [number, _] if key.shape() == call_shape && calls_fit => {
            Some(key.with_indexes([name_in(calls, number)?, ""]))
        }
        _ => None,
    };
    let named: Map<Key, Key> =
        numbered.iter().filter_map(|&key| Some((key.clone(), name(key)?))).collect();
    run.rekey(|key| is_numbered(key).then(|| named.get(key).cloned())?);
}

/// Undoes [`name_numbers`], so that keys have the indexes that CPython printed.
pub fn restore_numbers(run: &mut Run) {
    let (kinds, calls) =
        (Table::FailureKinds.of(&run.about).clone(), Table::EvalCalls.of(&run.about).clone());
    let (kind_shape, call_shape) = (Shape::of(FAILURE_KINDS), Shape::of(EVAL_CALLS));
    run.rekey(|key| match key.indexes() {
        [family, name] if key.shape() == kind_shape => {
            Some(key.with_indexes([family, kind_number(&kinds, family, name)?]))
        }
        [name, _] if key.shape() == call_shape => {
            Some(key.with_indexes([number_in(&calls, name)?, ""]))
        }
        _ => None,
    });
    if Version::range_of(run).end().has_numeric_opcodes() {
        let numbers = Table::Opcodes
            .of(&run.about)
            .iter()
            .map(|(number, name)| (name.clone(), number.clone()))
            .collect();
        rename_opcodes(run, &numbers);
    }
}
