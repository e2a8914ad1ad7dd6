//! One or two runs of STM logs, aligned and ready to be judged and shown.

use std::collections::{BTreeMap, BTreeSet};

use super::catalogue::*;
use super::conflict::{self, Conflict};
use super::{moves, sections, signals};
use crate::compare::{Basis, Comparison, Criteria, Meaning, Row};
use crate::document::{Block, Figure, Unit, counted};
use crate::model::{BASE, Count, HEAD, Key, Note, NoteKind, Run, Text, text};
use crate::report::{Section, Study, Tables, Total, Vocabulary};

pub struct StmStudy {
    pub comparison: Comparison,
}

impl StmStudy {
    pub fn new(mut runs: Vec<Run>) -> Self {
        let crosses_versions = runs.iter().any(|run| run.versions != runs[BASE].versions);
        let origins = match runs.as_mut_slice() {
            [base, head] if !crosses_versions => follow_moves(base, head),
            _ => BTreeMap::new(),
        };
        let mut comparison = Comparison::join(runs);
        for shape in 0..comparison.shapes().len() {
            let ids = comparison.shapes()[shape].clone();
            if Conflict::of(&comparison.row(ids[0]).key).is_none() {
                continue;
            }
            comparison.fill_zeros(shape, |_, _| !crosses_versions);
            for id in ids {
                let row = comparison.row_mut(id);
                if crosses_versions && row.comparable().is_some() {
                    row.annotate(Basis::Incomparable, "C7 and C8 count this differently");
                }
                if let Some(old) = Conflict::of(&row.key).and_then(|(new, _)| origins.get(&new)) {
                    row.annotate(Basis::Raw, text!("moved from ", old.places()));
                }
            }
        }
        if crosses_versions {
            let note = "C7 and C8 find conflicts in different ways, so only totals are compared.";
            comparison.notes.push(Note::new(NoteKind::Build, note));
        }
        let notes: Vec<Note> =
            (0..comparison.runs().len()).flat_map(|side| loose_ends(&comparison, side)).collect();
        comparison.notes.extend(notes);
        Self { comparison }
    }

    /// Each conflict, with the row of the time lost to it.
    pub fn conflicts(&self) -> impl Iterator<Item = (Conflict, &Row)> {
        let rows = self.comparison.rows().filter(|row| row.key.as_str().ends_with(conflict::LOST));
        rows.filter_map(|row| Some((Conflict::of(&row.key)?.0, row)))
    }

    pub fn field(&self, conflict: &Conflict, field: &str) -> [Option<Count>; 2] {
        self.comparison.counts(conflict.key(field).as_str())
    }
}

pub fn unit_of(key: &Key) -> Unit {
    let is_time = key.as_str().ends_with("_ns") || key.as_str().starts_with(PAUSE);
    if is_time { Unit::Nanoseconds } else { Unit::Count }
}

/// Gives the base's conflicts the head's names. Returns the old name for each new one.
fn follow_moves(base: &mut Run, head: &Run) -> BTreeMap<Conflict, Conflict> {
    let sides = [&*base, head].map(|run| {
        let used = run.samples.iter().flat_map(|sample| &sample.counts);
        let keys = used.map(|&(at, _)| &run.keys[at]);
        keys.filter_map(|key| Some(Conflict::of(key)?.0)).collect::<BTreeSet<_>>()
    });
    let pairs = moves::pair(&sides);
    base.rekey(|key| {
        let (mut old, field) = Conflict::of(key)?;
        match pairs.get(&old) {
            Some(new) => Some(new.key(field)),
            // It vanished, and another conflict moved to its place.
            None if sides[HEAD].contains(&old) => {
                old.markers[0].push_str(" (in the base)");
                Some(old.key(field))
            }
            None => None,
        }
    });
    let moved = pairs.into_iter().filter(|(old, new)| old != new);
    moved.map(|(old, new)| (new.clone(), old.clone())).collect()
}

/// Made from counters, so that a folder of a thousand forks does not get a thousand notes.
fn loose_ends(comparison: &Comparison, side: usize) -> Vec<Note> {
    let count = |key| comparison.counts(key)[side].filter(|&count| count > 0);
    let cut = count(CUT_RECORDS).map(|logs| {
        let logs = counted(logs, "log");
        let clause = format!("left out the last record of {logs}, cut off as by a kill.");
        (NoteKind::Skipped, clause)
    });
    let unfinished = count(UNFINISHED).map(|open| {
        let open = counted(open, "transaction");
        (NoteKind::Skipped, format!("left out {open} still open when logging stopped."))
    });
    let begun = count(BEGUN_EARLIER).map(|begun| {
        let begun = counted(begun, "transaction");
        let clause =
            format!("logging started mid-transaction, so the time of {begun} is counted in part.");
        (NoteKind::Input, clause)
    });
    // A repeat that was killed early widens the spread, which can hide a finding.
    let cut_row = comparison.get(CUT_RECORDS).map(|row| row.id);
    let repeats = comparison.run(side).samples.iter().filter(|sample| sample.repeat > 0);
    let counts = repeats.flat_map(|sample| &sample.counts);
    let logs: Count = counts.filter(|(id, _)| Some(*id) == cut_row).map(|(_, logs)| logs).sum();
    let cut_repeats = (logs > 0).then(|| {
        (NoteKind::Skipped, format!("the repeats hold {} cut off.", counted(logs, "log")))
    });
    let notes = [cut, cut_repeats, unfinished, begun].into_iter().flatten();
    notes
        .map(|(kind, clause)| Note::new(kind, comparison.about(side, Text::from(clause))))
        .collect()
}

impl Study for StmStudy {
    fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            title: "PyPy STM",
            file: "log",
            product: "stmgc",
            notable_change: 0.15,
            disclaimer: "These times were measured with logging on, and vary from run to run. All but the elapsed time are added up over threads.",
        }
    }

    fn meaning(&self, key: &Key) -> Meaning {
        let field = Conflict::of(key).map(|(_, field)| field);
        let is_breakdown = !key.index().is_empty() || [RECORDS, RUNNING].contains(&key.as_str());
        Meaning {
            section: sections::title_of(key).into(),
            unit: unit_of(key),
            floor: signals::floor_of(self, key),
            is_detail: field.map_or(is_breakdown, |field| field != conflict::LOST),
        }
    }

    fn criteria(&self) -> Criteria {
        signals::criteria(self)
    }

    fn totals(&self) -> Vec<Total> {
        let sum =
            |keys: &[&str]| Tables::sum(keys.iter().filter_map(|key| self.comparison.get(key)));
        let whole = |keys: &[&str]| {
            let unit = unit_of(&Key::new(keys[0]));
            sum(keys).map(|count| Some(Figure::Whole(count? as i128, unit)))
        };
        let share = |part: &str, whole: &[&str]| {
            Tables::shares(sum(&[part]), sum(whole)).map(|share| share.map(Figure::Fraction))
        };
        let totals = [
            ("Real time", "Elapsed time", whole(&[REAL])),
            ("Time in transactions", "", whole(&[IN_TRANSACTIONS])),
            ("In transactions, of real time", "", share(IN_TRANSACTIONS, &[REAL])),
            ("Running, of real time", "", share(RUNNING, &[REAL])),
            ("Committed time", "", whole(&[COMMITTED])),
            ("Aborted time", "Time spent on discarded work", whole(&[ABORTED])),
            ("Paused time", "Time spent waiting for other threads", whole(&[PAUSED])),
            ("GC time", "", whole(&[MINOR_GC, MAJOR_GC])),
            ("Commits", "Completed transactions", whole(&[COMMITS])),
            ("Aborts", "", whole(&[ABORTS])),
            ("Abort rate", "The share of transactions retried", share(ABORTS, &[COMMITS, ABORTS])),
        ];
        totals.map(|(label, plain_label, values)| Total { label, plain_label, values }).into()
    }

    fn highlights(&self, tables: &Tables) -> Vec<Block> {
        sections::costliest_conflicts(self, *tables)
    }

    fn sections(&self, tables: &Tables) -> Vec<Section> {
        sections::all(self, *tables)
    }
}
