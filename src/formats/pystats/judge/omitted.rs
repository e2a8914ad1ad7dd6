//! The counters that CPython leaves out of a dump while they are zero.

use crate::compare::Glob;
use crate::formats::pystats::align::Aligned;
use crate::formats::pystats::keys::catalogue::{
    ENTRIES, FAILURE_KINDS, PAIRS, instruction_index_count,
};
use crate::formats::pystats::keys::spelling::spell;
use crate::formats::pystats::keys::tables::{Table, kind_name};
use crate::formats::pystats::keys::version::{Version, instructions};
use crate::model::{BASE, HEAD, Key, Set, Shape};

/// Whether `keys` names a counter that is omitted while zero, of an instruction that these builds have.
pub fn omits_as_zero(aligned: &Aligned, keys: &Glob) -> bool {
    let runs = [BASE, HEAD].map(|side| aligned.pair.run(side));
    let is_counted =
        |root: &str| runs.iter().all(|run| run.keys().iter().any(|key| key.root() == root));
    if aligned.has_numbered_opcodes() {
        return false;
    }
    let newest = runs.map(|run| Version::range_of(run).end().release()).into_iter().max();
    let newest = newest.unwrap_or(Version::NEWEST).name();
    let listed =
        instructions().filter(|[_, releases]| releases.contains(newest)).map(|[name, _]| name);
    let names: Set<&str> =
        listed.chain(aligned.families.iter().flat_map(|families| families.members())).collect();

    let spelled = spell(&keys.text).key;
    let is_meant = |key: Key| keys.matches(key.as_str()) || key == spelled;
    let kinds = Table::FailureKinds.of(&runs[HEAD].about);
    let by_instruction =
        |pattern: &Key| instruction_index_count(pattern) > 0 && is_counted(pattern.root());
    ENTRIES.iter().filter(|entry| by_instruction(&Key::new(entry.pattern))).any(|entry| {
        let has = |first: &str, second: &str| {
            is_meant(Shape::of(entry.pattern).with_indexes([first, second]))
        };
        names.iter().any(|&name| match entry.pattern {
            PAIRS => names.iter().any(|next| has(name, next)),
            FAILURE_KINDS => {
                aligned.is_family(name)
                    && kinds
                        .keys()
                        .filter_map(|number| kind_name(kinds, name, number))
                        .any(|kind| has(name, kind))
            }
            _ => has(name, ""),
        })
    })
}
