//! One row for each counter of either side.

use crate::document::counted;
use crate::model::{
    BASE, Count, HEAD, Key, Map, Note, NoteKind, Run, Set, Shape, Text, is_wrapped, text,
};

/// A position in [`Comparison::rows`].
pub type RowId = usize;

/// One counter on both sides. One run has the same count twice.
#[derive(Clone, Debug)]
pub struct Row {
    pub id: RowId,
    pub key: Key,
    /// Raw sums of the first repeat; `None` where the counter was not measured.
    pub counts: [Option<Count>; 2],
    caveat: Option<Box<(Basis, Text)>>,
}

/// Which numbers of a row can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Raw,
    Corrected([Count; 2]),
    Incomparable,
}

/// Head over base: infinite for a new counter, and `None` where both are zero.
pub fn ratio([base, head]: [f64; 2]) -> Option<f64> {
    (base != 0.0 || head != 0.0).then(|| head / base)
}

impl Row {
    /// A row worked out from others, for a table.
    pub fn derived(name: &str, counts: [Option<Count>; 2]) -> Self {
        Self { id: RowId::MAX, key: Key::new(name), counts, caveat: None }
    }

    pub fn basis(&self) -> Basis {
        self.caveat.as_ref().map_or(Basis::Raw, |caveat| caveat.0)
    }

    /// What was done to this row, or why it has no ratio.
    pub fn note(&self) -> Option<&Text> {
        self.caveat.as_ref().map(|caveat| &caveat.1)
    }

    /// Adds to the row's note. A row that cannot be compared stays so.
    pub fn annotate(&mut self, basis: Basis, note: impl Into<Text>) {
        let (own_basis, own_note) =
            &mut **self.caveat.get_or_insert_with(|| Box::new((basis, Text::default())));
        if basis != Basis::Raw && *own_basis != Basis::Incomparable {
            *own_basis = basis;
        }
        if !own_note.is_empty() {
            own_note.push("; ");
        }
        own_note.push(note);
    }

    /// The counts that reports show: corrected, where they have been.
    pub fn shown(&self) -> [Option<Count>; 2] {
        match self.basis() {
            Basis::Corrected(counts) => counts.map(Some),
            _ => self.counts,
        }
    }

    /// The shown counts that derived figures may use.
    pub fn reliable(&self) -> [Option<Count>; 2] {
        self.shown().map(|count| count.filter(|&count| !is_wrapped(count)))
    }

    /// The shown counts, if both exist and mean the same.
    pub fn comparable(&self) -> Option<[Count; 2]> {
        let [base, head] = self.shown();
        Some([base?, head?]).filter(|_| self.basis() != Basis::Incomparable)
    }

    pub fn is_changed(&self) -> bool {
        let [base, head] = self.shown();
        base != head
    }

    /// The size of the change. A counter on one side only weighs its size.
    pub fn weight(&self) -> Count {
        let [base, head] = self.reliable().map(Option::unwrap_or_default);
        base.abs_diff(head)
    }
}

/// One run, or two in the same vocabulary.
#[derive(Debug)]
pub struct Comparison {
    /// Their samples refer to rows; their own keys are gone.
    runs: Vec<Run>,
    /// In no fixed order: sort what is shown.
    rows: Vec<Row>,
    ids: Set<Key>,
    by_shape: Vec<Vec<RowId>>,
    pub notes: Vec<Note>,
}

impl Comparison {
    /// Joins one run, or a base and a head, by key.
    pub fn join(mut runs: Vec<Run>) -> Self {
        let expected = runs.iter().map(|run| run.keys.len()).max().unwrap_or(0) * 5 / 4;
        let mut ids = Set::with_capacity_and_hasher(expected, Default::default());
        let mut rows: Vec<Row> = Vec::with_capacity(expected);
        for (side, run) in runs.iter_mut().enumerate() {
            let keys = std::mem::take(&mut run.keys);
            let mut moved = vec![RowId::MAX; keys.len()];
            for sample in &mut run.samples {
                for (at, count) in &mut sample.counts {
                    if moved[*at] == RowId::MAX {
                        let (id, is_new) = ids.insert_full(keys[*at].clone());
                        if is_new {
                            rows.push(Row {
                                id,
                                key: keys[*at].clone(),
                                counts: [None; 2],
                                caveat: None,
                            });
                        }
                        moved[*at] = id;
                    }
                    *at = moved[*at];
                    if sample.repeat == 0 {
                        *rows[*at].counts[side].get_or_insert(0) += *count;
                    }
                }
            }
            if run.samples.len() > 1 {
                run.samples.iter_mut().for_each(|sample| sample.sort());
            }
        }
        if runs.len() == 1 {
            rows.iter_mut().for_each(|row| row.counts[HEAD] = row.counts[BASE]);
        }
        let mut by_shape: Map<Shape, Vec<RowId>> = Map::default();
        for row in rows.iter().filter(|row| row.counts != [None; 2]) {
            by_shape.entry(row.key.shape()).or_default().push(row.id);
        }
        let by_shape = by_shape.into_values().collect();
        let mut comparison = Self { runs, rows, ids, by_shape, notes: Vec::new() };
        comparison.note_what_was_read();
        comparison.mark_wrapped_counters();
        comparison
    }

    fn note_what_was_read(&mut self) {
        for (side, run) in self.runs.iter().enumerate() {
            let skipped = (run.skipped_lines > 0).then(|| {
                let lines = counted(run.skipped_lines, "line");
                Note::new(NoteKind::Skipped, format!("skipped {lines} of text with no counter."))
            });
            for note in run.notes.iter().cloned().chain(skipped) {
                self.notes.push(Note::new(note.kind, self.about(side, note.text)));
            }
        }
    }

    fn mark_wrapped_counters(&mut self) {
        let mut wrapped = Vec::new();
        for row in
            self.rows.iter_mut().filter(|row| row.counts.into_iter().flatten().any(is_wrapped))
        {
            row.annotate(Basis::Incomparable, "unreliable: wrapped below zero");
            wrapped.push(row.key.as_str());
        }
        if !wrapped.is_empty() {
            wrapped.sort_unstable();
            let note = text!(
                "Unreliable, and in no finding or derived figure: ",
                Text::names(&wrapped, 5),
                " wrapped below zero."
            );
            self.notes.push(Note::new(NoteKind::Unreliable, note));
        }
    }

    /// Makes a sentence of a clause about one side.
    pub fn about(&self, side: usize, clause: Text) -> Text {
        if self.is_pair() {
            text!(["Base: ", "Head: "][side], clause)
        } else {
            clause.capitalized()
        }
    }

    pub fn is_pair(&self) -> bool {
        self.runs.len() == 2
    }

    /// One run, or the base and the head.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// One run is both sides.
    pub fn run(&self, side: usize) -> &Run {
        &self.runs[side.min(self.runs.len() - 1)]
    }

    pub fn row(&self, id: RowId) -> &Row {
        &self.rows[id]
    }

    pub fn row_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.rows[id]
    }

    /// Every counter of the first repeats, in no fixed order.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.by_shape.iter().flatten().map(|&id| &self.rows[id])
    }

    pub fn get(&self, key: &str) -> Option<&Row> {
        self.ids.get_index_of(key).map(|id| &self.rows[id]).filter(|row| row.counts != [None; 2])
    }

    /// The reliable counts of one key.
    pub fn counts(&self, key: &str) -> [Option<Count>; 2] {
        self.get(key).map_or([None; 2], Row::reliable)
    }

    /// One row's raw counts in each benchmark, as rows whose keys are the benchmarks' names.
    pub fn by_benchmark(&self, id: RowId) -> Vec<Row> {
        let mut counts: Map<&str, [Option<Count>; 2]> = Map::default();
        for side in [BASE, HEAD].into_iter().filter(|&side| self.rows[id].counts[side].is_some()) {
            for sample in self.run(side).first_repeat() {
                let count =
                    sample.counts.iter().filter(|entry| entry.0 == id).map(|entry| entry.1).sum();
                if let Some(name) = &sample.benchmark {
                    counts.entry(name).or_default()[side] = Some(count);
                }
            }
        }
        let row = |(name, counts)| {
            let mut row = Row::derived(name, counts);
            if self.rows[id].basis() != Basis::Raw {
                row.annotate(Basis::Incomparable, "raw counts");
            }
            row
        };
        counts
            .into_iter()
            .filter(|(_, counts)| counts.iter().any(|&count| count > Some(0)))
            .map(row)
            .collect()
    }

    /// The rows of a pattern such as `opcode[*].pair_count[*]`, in no fixed order.
    pub fn shaped<'a>(&'a self, pattern: &str) -> impl Iterator<Item = &'a Row> + Clone + use<'a> {
        let shape = Shape::of(pattern);
        let ids = self.by_shape.iter().find(|ids| self.rows[ids[0]].key.shape() == shape);
        ids.into_iter().flatten().map(|&id| &self.rows[id])
    }

    /// The rows, grouped by the shape of their keys. No group is empty.
    pub fn shapes(&self) -> &[Vec<RowId>] {
        &self.by_shape
    }

    /// Counts a missing line as zero where `is_zero(key, side)` says that it was measured.
    pub fn fill_zeros(&mut self, shape: usize, is_zero: impl Fn(&Key, usize) -> bool) {
        for &id in &self.by_shape[shape] {
            let Row { key, counts, .. } = &mut self.rows[id];
            for (side, count) in counts.iter_mut().enumerate() {
                if count.is_none() && is_zero(key, side) {
                    *count = Some(0);
                }
            }
        }
    }
}
