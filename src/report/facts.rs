//! Everything that a view or a data format is made from.

use super::layout::{Opportunity, Study, Total};
use super::table::Tables;
use crate::compare::{Comparison, Glob, Row, RowId};
use crate::document::counted;
use crate::judge::{Finding, GateOutcome, Outcome, Verdict, possible_renames};
use crate::model::{Arrange, BASE, Effect, HEAD, Key, Map, Note, NoteKind, Text, distinct, text};

pub struct Report<'a> {
    pub study: &'a dyn Study,
    /// Every benchmark that both sides have.
    pub comparison: Comparison<'a>,
    pub verdict: Verdict,
    pub gates: GateOutcome,
    /// Most important first.
    pub notes: Vec<Note>,
    /// The patterns of the counters to show. If there are none, every counter is shown.
    pub filters: &'a [Glob],
    /// The effect of each row that a main finding names. A finding may cover only some benchmarks, so a
    /// row is marked only if its total moved the same way.
    marks: Map<RowId, Effect>,
}

impl<'a> Report<'a> {
    pub fn new(
        study: &'a dyn Study,
        comparison: Comparison<'a>,
        verdict: Verdict,
        gates: GateOutcome,
        filters: &'a [Glob],
    ) -> Self {
        let mut notes = [
            verdict.notes(),
            notes_on_input(&comparison),
            comparison.notes.clone(),
            study.notes(&comparison),
            study.assumed_names(&comparison).map(|(_, note)| note).into_iter().collect(),
        ]
        .concat();
        notes.arrange_by_key(|note| note.kind);
        let changes = verdict
            .findings
            .main
            .iter()
            .filter(|finding| finding.effect != Effect::Neutral)
            .flat_map(|finding| &finding.changes);
        let marks =
            changes.filter(|change| change.effect != Effect::Neutral).filter_map(|change| {
                let row = comparison.get(change.key.as_ref()?.as_str())?;
                let [base, head] = row.comparable()?;
                (head.cmp(&base) == change.values[1].total_cmp(&change.values[0]))
                    .then_some((row.id, change.effect))
            });
        let marks = marks.collect();
        Self { study, comparison, verdict, gates, notes, filters, marks }
    }

    /// Whether a reviewer has nothing to read.
    pub fn is_quiet(&self) -> bool {
        let mut times = self.verdict.timings.iter().flat_map(|timings| &timings.rows);
        self.verdict.outcome() == Outcome::Unchanged
            && self.verdict.findings.main.is_empty()
            && self.gates.breaches.is_empty()
            && self.gates.undecided.is_empty()
            && !times.any(|time| time.is_significant)
            && !self.notes.iter().any(|note| note.kind.is_warning())
    }

    pub fn is_shown(&self, key: &Key) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| filter.matches(key.as_str()))
    }

    /// The rows that pass the filters, sorted by key.
    pub fn sorted_rows(&self) -> Vec<&Row> {
        let mut rows: Vec<&Row> =
            self.comparison.rows().filter(|row| self.is_shown(&row.key)).collect();
        rows.arrange_by_key(|row| &row.key);
        rows
    }

    /// Each timing that passes the filters under the key `time[NAME]`, with each side's seconds.
    pub fn times(&self) -> Vec<(Key, [Option<f64>; 2])> {
        let sides = [BASE, HEAD]
            .map(|side| self.comparison.run(side).timings.as_ref().map(|timings| &timings.by_name));
        let names = distinct(sides.iter().flatten().flat_map(|timings| timings.keys()));
        let time = |name: &String| {
            (Key::indexed("time", name, ""), sides.map(|timings| Some(timings?.get(name)?.mean)))
        };
        names.into_iter().map(time).filter(|(key, _)| self.is_shown(key)).collect()
    }

    /// The findings that name a counter that passes the filters.
    pub fn shown<'f>(&self, findings: &'f [Finding]) -> Vec<&'f Finding> {
        let is_shown = |finding: &&Finding| {
            self.filters.is_empty() || finding.keys.iter().any(|key| self.is_shown(key))
        };
        findings.iter().filter(is_shown).collect()
    }

    /// The opportunities that name a counter that passes the filters. Only a report on one run has any.
    pub fn opportunities(&self) -> Vec<Opportunity> {
        let all = (!self.comparison.is_pair()).then(|| self.study.opportunities(&self.comparison));
        all.into_iter()
            .flatten()
            .filter(|opportunity| opportunity.keys.iter().any(|key| self.is_shown(key)))
            .collect()
    }

    pub fn totals(&self) -> Vec<Total> {
        self.study.totals(&self.comparison)
    }

    pub fn possible_renames(&self) -> Vec<[&Row; 2]> {
        let pairs = possible_renames(&self.comparison, &self.study.renameable(&self.comparison));
        pairs.into_iter().map(|pair| pair.map(|id| self.comparison.row(id))).collect()
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables::new(&self.comparison, &self.marks)
    }
}

fn notes_on_input(comparison: &Comparison) -> Vec<Note> {
    let mut notes = Vec::new();
    let mut add = |kind, text: String| notes.push(Note::new(kind, text));
    if let Some(side) = comparison.runs().iter().position(|run| run.is_sums())
        && comparison.runs().iter().any(|run| !run.names().is_empty())
    {
        let side = ["base", "head"][side];
        add(
            NoteKind::Input,
            format!("Compared the sums, because the {side} has no counts by benchmark."),
        );
    }
    let scaled = comparison.slice().iter().filter(|member| member.head_scale != 1.0).count();
    if scaled > 0 {
        let benchmarks = counted(scaled, "benchmark");
        add(
            NoteKind::Input,
            format!(
                "In {benchmarks}, the head's counts are scaled to the base's processes and loops."
            ),
        );
    }
    for (side, run) in comparison.runs().iter().enumerate() {
        let skipped = (run.about.skipped_lines > 0).then(|| {
            let lines = counted(run.about.skipped_lines, "line");
            Note::new(NoteKind::Skipped, format!("skipped {lines} of text with no counter."))
        });
        // With two runs, the verdict already names the benchmarks that failed.
        let failures = run.failures().filter(|_| !comparison.is_pair()).map(|(name, why)| {
            Note::new(
                NoteKind::Unjudged,
                text!(Text::code(name), " failed: ", Text::code(why), "."),
            )
        });
        let of_run = run.about.notes.iter().cloned().chain(skipped).chain(failures);
        notes.extend(of_run.map(|note| Note::new(note.kind, comparison.about(side, note.text))));
    }
    notes
}
