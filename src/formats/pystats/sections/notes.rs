//! What a reader must know of the two builds, and of where names came from.

use crate::compare::Comparison;
use crate::formats::pystats::align::Aligned;
use crate::formats::pystats::align::tier2::Tier2;
use crate::formats::pystats::keys::catalogue::{EXECUTIONS, FAILURE_KINDS};
use crate::formats::pystats::keys::tables::{Table, is_assumed};
use crate::formats::pystats::keys::version::{Version, is_number};
use crate::model::{Note, NoteKind, Set, Text, distinct, text};

pub fn build_notes(aligned: &Aligned) -> Vec<Note> {
    let tier2 = match aligned.tier2 {
        [base, head] if base == head => None,
        [Tier2::Off, _] => {
            Some("Only the head ran tier 2, so work moved from tier-1 instructions to uops.")
        }
        [_, Tier2::Off] => {
            Some("Only the base ran tier 2, so work moved from uops to tier-1 instructions.")
        }
        _ => Some(
            "One side ran tier 2 as machine code and the other in the tier-2 interpreter, which count some things differently.",
        ),
    };
    let versions = if aligned.changes.splits_or_fuses_instructions() {
        Some(
            "The instruction sets differ. Rows use the newer names and say what was merged; the instruction total includes instructions that were only split or fused.",
        )
    } else {
        (aligned.changes.renames.iter().any(|renames| !renames.is_empty())).then_some("One side lacks instructions that the other ran. Their rows use the newer names, and say what was merged.")
    };
    let is_3_11 = aligned.pair.runs().iter().map(|run| Version::of(run) == Some(Version::V3_11));
    let start_up = (is_3_11.filter(|&is| is).count() == 1 && aligned.pair.runs().len() == 2)
        .then_some(
            "3.11 always counts the interpreter's start-up, which later versions can leave out.",
        );
    tier2
        .into_iter()
        .chain(versions)
        .chain(start_up)
        .map(|note| Note::new(NoteKind::Build, note))
        .collect()
}

pub fn naming_notes(comparison: &Comparison) -> Vec<Note> {
    let mut notes = Vec::new();
    for side in 0..comparison.runs().len() {
        let counted = |pattern| {
            comparison
                .shaped(pattern)
                .filter(move |row| row.counts()[side] > Some(0))
                .map(|row| row.key.indexes())
        };
        let numbered = distinct(
            counted(FAILURE_KINDS).filter(|[_, kind]| is_number(kind)).map(|[family, _]| family),
        );
        let kept = if counted(EXECUTIONS).any(|[opcode, _]| is_number(opcode)) {
            Some(text!(
                "opcodes keep their numbers, because no built-in table is sure to fit this build."
            ))
        } else {
            let families = Text::names(&numbered, 6);
            (!numbered.is_empty()).then(|| {
                text!(
                    "the failure kinds of ",
                    families,
                    " keep their numbers, because the name table does not cover this build."
                )
            })
        };
        notes.extend(kept.map(|kept| Note::new(NoteKind::Names, comparison.about(side, kept))));
    }
    notes
}

pub fn assumed_names(comparison: &Comparison) -> Option<(Set<String>, Note)> {
    let (mut names, mut versions) = (Set::default(), Vec::new());
    for (side, run) in comparison.runs().iter().enumerate() {
        let tables = [(Table::FailureKinds, FAILURE_KINDS, 1), (Table::Opcodes, EXECUTIONS, 0)];
        for (_, pattern, index) in
            tables.into_iter().filter(|&(table, ..)| is_assumed(&run.about, table))
        {
            let counted = comparison.shaped(pattern).filter(|row| row.counts()[side] > Some(0));
            for name in counted.map(|row| row.key.indexes()[index]).filter(|name| !is_number(name))
            {
                names.insert(name.to_owned());
                let range = Version::range_of(run);
                versions.extend([range.start().release(), range.end().release()]);
            }
        }
    }
    let versions = Text::list(distinct(versions).into_iter().map(|version| version.name().into()));
    let advice =
        Text::marked("; a branch that renumbers them needs `--base-source` or `--head-source`.");
    let text = text!("Names for numbers are assumed from CPython ", versions, advice);
    (!names.is_empty()).then(|| (names, Note::new(NoteKind::Names, text)))
}
