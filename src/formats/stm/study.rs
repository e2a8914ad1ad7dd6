//! One or two runs of STM logs, aligned and ready to be judged and shown.

use std::borrow::Cow;

use super::catalogue::*;
use super::conflict::{self, Conflict};
use super::{moves, sections, signals};
use crate::compare::{Alignment, Basis, Comparison, Pair, Slice, rekey};
use crate::document::{Block, Figure, counted};
use crate::judge::{Examiner, Extent, FormatRules, Meaning, Meanings, Signal, Subject};
use crate::model::{BASE, Count, HEAD, Key, Map, Note, NoteKind, Run, Text, distinct, text};
use crate::report::{Layout, Section, Tables, Total, Words};

pub struct StmStudy<'a> {
    pair: Pair<'a>,
    crosses_versions: bool,
    /// The base's name for each conflict that moved.
    origins: Map<Conflict, Conflict>,
}

impl<'a> StmStudy<'a> {
    pub fn new(runs: &[&'a Run]) -> Self {
        let crosses_versions =
            runs.iter().any(|run| run.about.versions != runs[BASE].about.versions);
        let mut keys = Pair::original_keys(runs);
        let origins = match runs {
            [_, _] if !crosses_versions => follow_moves(&mut keys),
            _ => Map::default(),
        };
        Self { pair: Pair::new(runs, keys), crosses_versions, origins }
    }
}

impl Alignment for StmStudy<'_> {
    fn pair(&self) -> &Pair<'_> {
        &self.pair
    }

    fn join<'a>(&'a self, slice: Slice<'a>) -> Comparison<'a> {
        let mut comparison = Comparison::join(&self.pair, slice, |_| true);
        for shape in 0..comparison.shapes().len() {
            let ids = comparison.shapes()[shape].clone();
            if Conflict::of(&comparison.row(ids[0]).key).is_none() {
                continue;
            }
            comparison.fill_zeros(shape, |_, _| !self.crosses_versions);
            for id in ids {
                let row = comparison.row_mut(id);
                if self.crosses_versions && row.comparable().is_some() {
                    row.annotate(Basis::Incomparable, "C7 and C8 count this differently");
                }
                if let Some(old) =
                    Conflict::of(&row.key).and_then(|(new, _)| self.origins.get(&new))
                {
                    row.annotate(Basis::Raw, text!("moved from ", old.places()));
                }
            }
        }
        comparison
    }
}

/// Gives the base's conflicts the head's names. Returns the old name for each new one.
fn follow_moves(keys: &mut [Vec<Key>; 2]) -> Map<Conflict, Conflict> {
    let sides = keys
        .each_ref()
        .map(|keys| distinct(keys.iter().filter_map(|key| Some(Conflict::of(key)?.0))));
    let pairs = moves::pair(&sides);
    rekey(&mut keys[BASE], |key| {
        let (mut old, field) = Conflict::of(key)?;
        match pairs.get(&old) {
            Some(new) => Some(new.key(field)),
            // This conflict vanished and another moved to its line, so it needs a name of its own.
            None if sides[HEAD].binary_search(&old).is_ok() => {
                old.markers[0].push_str(" (in the base)");
                Some(old.key(field))
            }
            None => None,
        }
    });
    let moved = pairs.into_iter().filter(|(old, new)| old != new);
    moved.map(|(old, new)| (new.clone(), old.clone())).collect()
}

/// Notes on cut-off logs and partial transactions. They are made from counters, so that a folder of
/// a thousand forks does not get a thousand notes.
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
    let run = comparison.run(side);
    let repeats = run.benchmarks().iter().flat_map(|benchmark| &benchmark.repeats()[1..]);
    let logs: Count =
        repeats.filter_map(|repeat| repeat.counts.get(run.keys().id_of(CUT_RECORDS)?)).sum();
    let cut_repeats = (logs > 0).then(|| {
        (NoteKind::Skipped, format!("the repeats hold {} cut off.", counted(logs, "log")))
    });
    let notes = [cut, cut_repeats, unfinished, begun].into_iter().flatten();
    notes
        .map(|(kind, clause)| Note::new(kind, comparison.about(side, Text::from(clause))))
        .collect()
}

impl FormatRules for StmStudy<'_> {
    fn meanings<'a>(&'a self, comparison: &'a Comparison) -> Meanings<'a> {
        Box::new(|key| {
            let field = Conflict::of(key).map(|(_, field)| field);
            let is_breakdown =
                !key.index().is_empty() || [RECORDS, RUNNING].contains(&key.as_str());
            Meaning {
                unit: unit_of(key),
                floor: signals::floor_of(comparison, key),
                is_rare: false,
                is_detail: field.map_or(is_breakdown, |field| field != conflict::LOST),
            }
        })
    }

    fn examiner(&self, subject: Subject) -> Examiner<'_> {
        Box::new(move |member| signals::evidence(&self.join(vec![subject.scale(*member, 1.0)])))
    }

    fn signals(&self, comparison: &Comparison, _: Extent) -> Vec<Signal> {
        signals::signals(comparison)
    }
}

impl Layout for StmStudy<'_> {
    fn notes(&self, comparison: &Comparison) -> Vec<Note> {
        let versions = "C7 and C8 find conflicts in different ways, so only totals are compared.";
        let versions = self.crosses_versions.then(|| Note::new(NoteKind::Build, versions));
        let loose_ends = (0..comparison.runs().len()).flat_map(|side| loose_ends(comparison, side));
        versions.into_iter().chain(loose_ends).collect()
    }

    fn section_of(&self, key: &Key) -> Cow<'static, str> {
        sections::title_of(key).into()
    }

    fn words(&self) -> Words {
        Words {
            title: "PyPy STM",
            file: "log",
            product: "stmgc",
            notable_change: 0.15,
            disclaimer: "These times were measured with logging on, and vary from run to run. All but the elapsed time are added up over threads.",
        }
    }

    fn totals(&self, comparison: &Comparison) -> Vec<Total> {
        let sum = |keys: &[&str]| Tables::sum(keys.iter().filter_map(|key| comparison.get(key)));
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
        totals.map(|(label, plain_label, values)| Total::new(label, plain_label, values)).into()
    }

    fn highlights(&self, tables: Tables) -> Vec<Block> {
        sections::costliest_conflicts(tables.comparison, tables)
    }

    fn sections(&self, tables: Tables) -> Vec<Section> {
        sections::all(tables.comparison, tables)
    }
}
