//! Two runs of pystats counters, aligned and ready to be judged and shown.

use std::collections::BTreeSet;

use super::align::changes::Changes;
use super::align::tier2::Tier2;
use super::align::{meanings, renames, zeros};
use super::judge::floors::Floors;
use super::keys::catalogue::{self, EXECUTIONS, FAILURE_KINDS};
use super::keys::spelling;
use super::keys::tables::Table;
use super::keys::version::{Version, is_number};
use super::naming::families::{Families, Kind};
use super::sections;
use crate::compare::{Analysis, Comparison, Criteria, Meaning, RowId};
use crate::document::{Block, Unit};
use crate::formats::pystats::keys::catalogue::Noise;
use crate::formats::pystats::keys::tables::is_assumed;
use crate::model::{BASE, HEAD, Key, Note, NoteKind, Run, Text, text};
use crate::report::{Section, Study, Tables, Total, Vocabulary};

pub struct PystatsStudy {
    pub comparison: Comparison,
    /// In the vocabulary of the comparison.
    pub families: [Families; 2],
    pub changes: Changes,
    pub tier2: [Tier2; 2],
    pub floors: Floors,
}

impl PystatsStudy {
    pub fn new(mut runs: Vec<Run>) -> Self {
        let mut families = [&runs[BASE], &runs[runs.len() - 1]].map(Families::of);
        let (mut changes, mut uop_origins) = Default::default();
        if let Ok(pair) = <&mut [Run; 2]>::try_from(runs.as_mut_slice()) {
            changes = Changes::between(&pair[BASE], &pair[HEAD]);
            uop_origins = renames::align(pair, &changes);
        }
        for (families, renames) in
            families.iter_mut().zip(&changes.renames).filter(|(_, renames)| !renames.is_empty())
        {
            families.rename(renames);
        }
        let mut comparison = Comparison::join(runs);
        zeros::fill_zeros(&mut comparison);
        renames::note_changes(&mut comparison, &changes, &uop_origins);
        meanings::mark_new_meanings(&mut comparison);

        let tier2 = [BASE, HEAD].map(|side| Tier2::of(&comparison, side));
        let mut study =
            Self { floors: Floors::new(&comparison), comparison, families, changes, tier2 };
        let notes = study.build_notes().into_iter().chain(study.naming_notes()).collect::<Vec<_>>();
        study.comparison.notes.extend(notes);
        study
    }

    /// The family that an instruction belongs to or heads on either side.
    pub fn family_of<'a>(&'a self, opcode: &'a str) -> Option<&'a str> {
        self.families[HEAD].family_of(opcode).or_else(|| self.families[BASE].family_of(opcode))
    }

    pub fn is_family(&self, opcode: &str) -> bool {
        self.families.iter().any(|families| families.is_family(opcode))
    }

    /// Whether either side specializes this instruction in a way that counts towards the rates.
    pub fn is_generic(&self, opcode: &str) -> bool {
        self.families.iter().any(|families| families.kind(opcode) == Kind::Generic)
    }

    pub fn both_or_neither_ran_tier2(&self) -> bool {
        (self.tier2[BASE] == Tier2::Off) == (self.tier2[HEAD] == Tier2::Off)
    }

    fn build_notes(&self) -> Vec<Note> {
        let tier2 = match self.tier2 {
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
        let versions = self.changes.crosses_versions.then_some("The instruction sets differ. Rows use the newer names and say what was merged; the instruction total includes instructions that were only split or fused.");
        tier2.into_iter().chain(versions).map(|note| Note::new(NoteKind::Build, note)).collect()
    }

    fn naming_notes(&self) -> Vec<Note> {
        let comparison = &self.comparison;
        let mut notes = Vec::new();
        let mut assumed = BTreeSet::new();
        for (side, run) in comparison.runs().iter().enumerate() {
            let counted = |pattern| {
                comparison
                    .shaped(pattern)
                    .filter(move |row| row.counts[side] > Some(0))
                    .map(|row| row.key.indexes())
            };
            let numbered: BTreeSet<&str> = counted(FAILURE_KINDS)
                .filter(|[_, kind]| is_number(kind))
                .map(|[family, _]| family)
                .collect();
            let kept = if counted(EXECUTIONS).any(|[opcode, _]| is_number(opcode)) {
                Some(text!(
                    "opcodes keep their numbers, because no built-in table is sure to fit this build."
                ))
            } else {
                let families = Text::names(&Vec::from_iter(&numbered), 6);
                (!numbered.is_empty()).then(|| {
                    text!(
                        "the failure kinds of ",
                        families,
                        " keep their numbers, because the name table does not cover this build."
                    )
                })
            };
            notes.extend(kept.map(|kept| Note::new(NoteKind::Names, comparison.about(side, kept))));

            let has_names = (is_assumed(run, Table::FailureKinds)
                && counted(FAILURE_KINDS).any(|[_, kind]| !is_number(kind)))
                || (is_assumed(run, Table::Opcodes)
                    && counted(EXECUTIONS).any(|[opcode, _]| !is_number(opcode)));
            if has_names {
                let versions = Version::range_of(run);
                assumed.extend([versions.start(), versions.end()].map(|version| version.release()));
            }
        }
        if !assumed.is_empty() {
            let versions = Text::list(assumed.into_iter().map(|version| version.name().into()));
            let advice = Text::marked(
                " as released; a branch that renumbers them needs `--base-source` or `--head-source`.",
            );
            notes.push(Note::new(
                NoteKind::Names,
                text!("Names for numbers are assumed from CPython ", versions, advice),
            ));
        }
        notes
    }
}

impl Study for PystatsStudy {
    fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            title: "pystats",
            file: "dump",
            product: "Python",
            notable_change: 0.02,
            disclaimer: "These figures count the interpreter's operations on a fixed set of programs. They are not measurements of time.",
        }
    }

    fn meaning(&self, key: &Key) -> Meaning {
        let noise = match catalogue::entry(key) {
            Some(entry)
                if entry.pattern == EXECUTIONS && self.changes.is_vocabulary(key.index()) =>
            {
                Noise::Noisy
            }
            entry => entry.map_or(Noise::Events, |entry| entry.noise),
        };
        let unit = if noise == Noise::Bytes { Unit::Bytes } else { Unit::Count };
        Meaning {
            section: sections::title_of(key),
            unit,
            floor: self.floors.of(noise),
            is_detail: noise == Noise::Detail,
        }
    }

    fn criteria(&self) -> Criteria {
        super::judge::signals::criteria(self)
    }

    fn totals(&self) -> Vec<Total> {
        self.headline_totals()
    }

    fn sections(&self, tables: &Tables) -> Vec<Section> {
        sections::all(self, *tables)
    }

    fn highlights(&self, tables: &Tables) -> Vec<Block> {
        if self.comparison.is_pair() {
            Vec::new()
        } else {
            sections::least_specialized(self, *tables)
        }
    }

    fn spell(&self, text: &str) -> Option<Key> {
        Some(spelling::spell(text).key)
    }

    fn drill_down(&self, term: &str, tables: &Tables) -> (Vec<RowId>, Vec<Block>) {
        super::explain::drill_down(self, term, *tables)
    }

    fn release_details(&self, analysis: &Analysis) -> Vec<Block> {
        sections::release::specializations(self, analysis.drift.is_some())
    }
}
