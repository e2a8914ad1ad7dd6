//! One row for each counter of either side.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};

use indexmap::set::MutableValues;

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

    #[inline]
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
    #[inline]
    pub fn shown(&self) -> [Option<Count>; 2] {
        match self.basis() {
            Basis::Corrected(counts) => counts.map(Some),
            _ => self.counts,
        }
    }

    /// The shown counts that derived figures may use.
    #[inline]
    pub fn reliable(&self) -> [Option<Count>; 2] {
        self.shown().map(|count| count.filter(|&count| !is_wrapped(count)))
    }

    /// The shown counts, if both exist and mean the same.
    pub fn comparable(&self) -> Option<[Count; 2]> {
        let [base, head] = self.shown();
        Some([base?, head?]).filter(|_| self.basis() != Basis::Incomparable)
    }

    /// A counter that one build lacks and the other left at zero has not changed.
    #[inline]
    pub fn is_changed(&self) -> bool {
        let [base, head] = self.shown().map(Option::unwrap_or_default);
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
    rows: Set<Row>,
    by_shape: Vec<Vec<RowId>>,
    pub notes: Vec<Note>,
}

impl Comparison {
    /// Joins one run, or a base and a head, by key.
    pub fn join(mut runs: Vec<Run>) -> Self {
        let expected = runs.iter().map(|run| run.keys.len()).max().unwrap_or(0) * 5 / 4;
        let mut rows = Set::with_capacity_and_hasher(expected, Default::default());
        let is_pair = runs.len() == 2;
        for (side, run) in runs.iter_mut().enumerate() {
            let ids = add_rows(&mut rows, std::mem::take(&mut run.keys));
            let has_several_samples = run.samples.len() > 1;
            for sample in &mut run.samples {
                for (at, count) in &mut sample.counts {
                    *at = ids[*at];
                    if let Some(row) = rows.get_index_mut2(*at).filter(|_| sample.repeat == 0) {
                        let sum = Some(row.counts[side].unwrap_or(0) + *count);
                        row.counts[side..if is_pair { side + 1 } else { 2 }].fill(sum);
                    }
                }
                if has_several_samples {
                    sample.sort();
                }
            }
        }
        let by_shape = group_by_shape(&rows);
        let mut comparison = Self { runs, rows, by_shape, notes: Vec::new() };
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
        let ids =
            self.ids_where(|row| row.counts.iter().any(|count| count.is_some_and(is_wrapped)));
        for &id in &ids {
            self.row_mut(id).annotate(Basis::Incomparable, "unreliable: wrapped below zero");
        }
        let mut wrapped: Vec<&str> = ids.iter().map(|&id| self.rows[id].key.as_str()).collect();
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
        self.rows.get_index_mut2(id).expect("the id is from this comparison")
    }

    /// Every counter of the first repeats, in no fixed order.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.by_shape.iter().flatten().map(|&id| &self.rows[id])
    }

    pub fn get(&self, key: &str) -> Option<&Row> {
        self.rows.get(key).filter(|row| row.counts != [None; 2])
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

    /// Borrows nothing, so the caller can change each row.
    pub fn ids_where(&self, is_wanted: impl Fn(&Row) -> bool) -> Vec<RowId> {
        self.rows().filter(|row| is_wanted(row)).map(|row| row.id).collect()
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
        for at in 0..self.by_shape[shape].len() {
            let Row { key, counts, .. } = self.row_mut(self.by_shape[shape][at]);
            for (side, count) in counts.iter_mut().enumerate() {
                if count.is_none() && is_zero(key, side) {
                    *count = Some(0);
                }
            }
        }
    }
}

/// The row of each key, new or not.
fn add_rows(rows: &mut Set<Row>, keys: Vec<Key>) -> Vec<RowId> {
    let is_first_side = rows.is_empty();
    let row_of = |key: Key| {
        if !is_first_side && let Some(id) = rows.get_index_of(key.as_str()) {
            // Freeing what another core allocated is slow, and the process ends soon.
            std::mem::forget(key);
            return id;
        }
        rows.insert_full(Row { id: rows.len(), key, counts: [None; 2], caveat: None }).0
    };
    keys.into_iter().map(row_of).collect()
}

/// Rows that have no count, because their benchmark was left out, are in no group.
fn group_by_shape(rows: &Set<Row>) -> Vec<Vec<RowId>> {
    let mut groups: Map<Shape, Vec<RowId>> = Map::default();
    let mut previous = 0;
    for row in rows.iter().filter(|row| row.counts != [None; 2]) {
        let shape = row.key.shape();
        // Neighbours mostly share a shape, and comparing takes less time than hashing.
        if groups.get_index(previous).is_none_or(|(same, _)| *same != shape) {
            let group = groups.entry(shape);
            previous = group.index();
            group.or_default();
        }
        groups[previous].push(row.id);
    }
    groups.into_values().collect()
}

// A row is identified by its key.

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Row {}

impl Hash for Row {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl Borrow<str> for Row {
    fn borrow(&self) -> &str {
        self.key.as_str()
    }
}
