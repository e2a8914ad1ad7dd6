//! The parts of each view that are particular to pystats.

use std::borrow::Cow;

use super::{contents, drill_down, notes, opportunities, release, sheet, stories};
use crate::compare::{Comparison, RowId};
use crate::document::Block;
use crate::formats::pystats::align::{Aligned, Joined};
use crate::judge::{Finding, Verdict};
use crate::model::{Key, Note, Set};
use crate::report::{Layout, Opportunity, Section, Story, Tables, Total, Words};

impl Layout for Aligned<'_> {
    fn words(&self) -> Words {
        Words {
            title: "pystats",
            file: "dump",
            product: "Python",
            notable_change: 0.02,
            disclaimer: "These figures count the interpreter's operations on a fixed set of programs. They are not measurements of time.",
        }
    }

    fn notes(&self, comparison: &Comparison) -> Vec<Note> {
        [notes::build_notes(self), notes::naming_notes(comparison)].concat()
    }

    fn section_of(&self, key: &Key) -> Cow<'static, str> {
        sheet::title_of(key)
    }

    fn totals(&self, comparison: &Comparison) -> Vec<Total> {
        Joined { aligned: self, comparison }.headline_totals()
    }

    fn sections(&self, tables: Tables) -> Vec<Section> {
        contents::all(self.joined(tables), tables)
    }

    fn highlights(&self, tables: Tables) -> Vec<Block> {
        if tables.comparison.is_pair() {
            return Vec::new();
        }
        opportunities::overview(self.joined(tables))
    }

    fn drill_down(&self, term: &str, tables: Tables) -> (Vec<RowId>, Vec<Block>) {
        drill_down::drill_down(self.joined(tables), term, tables)
    }

    fn opportunities(&self, comparison: &Comparison) -> Vec<Opportunity> {
        opportunities::ranked(Joined { aligned: self, comparison })
    }

    fn assumed_names(&self, comparison: &Comparison) -> Option<(Set<String>, Note)> {
        notes::assumed_names(comparison)
    }

    fn retell(&self, finding: &Finding) -> Option<Story> {
        stories::retell(self, finding)
    }

    fn release_details(&self, comparison: &Comparison, verdict: &Verdict) -> Vec<Block> {
        release::specializations(Joined { aligned: self, comparison }, !verdict.doubts.is_empty())
    }
}

impl<'a> Aligned<'a> {
    fn joined(&'a self, tables: Tables<'a>) -> Joined<'a> {
        Joined { aligned: self, comparison: tables.comparison }
    }
}
