//! One row for each counter in a slice of a pair.

use std::num::NonZero;

use super::pair::Pair;
use super::row::{Basis, Row, RowId, scaled};
use super::slice::{Member, Slice};
use crate::model::{
    Arrange, BASE, Count, Counts, HEAD, Key, KeyId, Map, Note, NoteKind, Run, Shape, Text,
    is_wrapped, text,
};

/// Adding benchmarks up first takes a pass over all keys, which so few do not repay.
const FEW_BENCHMARKS: usize = 4;

/// A format's knowledge of how its runs line up.
pub trait Alignment: Sync {
    fn pair(&self) -> &Pair<'_>;
    /// Joins a slice, fills in its zeros and marks the rows that cannot be compared.
    fn join<'a>(&'a self, slice: Slice<'a>) -> Comparison<'a>;
}

#[derive(Debug)]
pub struct Comparison<'a> {
    pub pair: &'a Pair<'a>,
    slice: Slice<'a>,
    /// In no fixed order: sort what is shown.
    rows: Vec<Row>,
    key_ids: Vec<KeyId>,
    /// For each key of the pair that has a row, one more than the row's id.
    rows_by_key: Vec<Option<NonZero<u32>>>,
    by_shape: Vec<Vec<RowId>>,
    pub notes: Vec<Note>,
}

impl<'a> Comparison<'a> {
    /// Adds up the first runs of the slice's benchmarks, for the keys of the pair that are wanted.
    pub fn join(pair: &'a Pair<'a>, slice: Slice<'a>, is_wanted: impl Fn(KeyId) -> bool) -> Self {
        let most_rows = (0..pair.keys().len()).filter(|&key| is_wanted(key)).count();
        let mut joined = Self {
            pair,
            slice: Vec::new(),
            rows: Vec::with_capacity(most_rows),
            key_ids: Vec::with_capacity(most_rows),
            rows_by_key: vec![None; pair.keys().len()],
            by_shape: Vec::new(),
            notes: Vec::new(),
        };
        for side in [BASE, HEAD] {
            let keys = pair.key_ids(side);
            let are_wanted: Vec<bool> = keys.iter().map(|&key| is_wanted(key)).collect();
            let mut parts: Vec<(&Counts, f64)> = (slice.iter())
                .map(|member| (&member.sides[side].first().counts, member.scale(side)))
                .collect();
            // Adding to a row is slow, so the benchmarks that need no scaling are added up first.
            let sum;
            if parts.len() > FEW_BENCHMARKS {
                let unscaled = parts.extract_if(.., |&mut (_, scale)| scale == 1.0);
                let unscaled: Vec<&Counts> = unscaled.map(|(counts, _)| counts).collect();
                sum = Counts::sum(&unscaled, pair.run(side).keys());
                parts.push((&sum, 1.0));
            }
            for (counts, scale) in parts {
                let wanted = counts.iter_where(|id| are_wanted[id]);
                wanted.for_each(|(id, count)| joined.row_of(keys[id]).add(side, count, scale));
            }
        }
        joined.slice = slice;
        joined.by_shape = group_by_shape(&joined.rows);
        joined.mark_wrapped_counters();
        joined
    }

    #[inline]
    fn row_of(&mut self, key: KeyId) -> &mut Row {
        let id = self.id_of(key).unwrap_or_else(|| {
            self.rows.push(Row::unmeasured(self.rows.len(), self.pair.keys()[key].clone()));
            self.key_ids.push(key);
            self.rows_by_key[key] = NonZero::new(self.rows.len() as u32);
            self.rows.len() - 1
        });
        &mut self.rows[id]
    }

    #[inline]
    fn id_of(&self, key: KeyId) -> Option<RowId> {
        self.rows_by_key[key].map(|number| number.get() as RowId - 1)
    }

    fn mark_wrapped_counters(&mut self) {
        let ids =
            self.ids_where(|row| row.counts().iter().any(|count| count.is_some_and(is_wrapped)));
        self.mark_unreliable(&ids, "wrapped below zero");
    }

    /// Keeps rows whose counts cannot be true out of findings, and adds a note that names them.
    pub fn mark_unreliable(&mut self, ids: &[RowId], fault: &'static str) {
        for &id in ids {
            self.row_mut(id).annotate(Basis::Unreliable, text!("unreliable: ", fault));
        }
        let mut keys: Vec<&str> = ids.iter().map(|&id| self.rows[id].key.as_str()).collect();
        if !keys.is_empty() {
            keys.arrange();
            let names = Text::names(&keys, 5);
            let note = text!("Unreliable, and in no finding: ", names, " ", fault, ".");
            self.notes.push(Note::new(NoteKind::Unreliable, note));
        }
    }

    /// Turns a clause about one side into a sentence, which names the side if there are two.
    pub fn about(&self, side: usize, clause: Text) -> Text {
        if self.is_pair() {
            text!(["Base: ", "Head: "][side], clause)
        } else {
            clause.capitalized()
        }
    }

    pub fn is_pair(&self) -> bool {
        self.runs().len() == 2
    }

    /// One run, or the base and the head.
    pub fn runs(&self) -> &[&'a Run] {
        self.pair.runs()
    }

    /// The run of one side. A single run serves as both sides.
    pub fn run(&self, side: usize) -> &'a Run {
        self.pair.run(side)
    }

    pub fn slice(&self) -> &[Member<'a>] {
        &self.slice
    }

    /// The names of the benchmarks whose counts a side's rows hold.
    pub fn benchmarks(&self, side: usize) -> Vec<&'a str> {
        match self.pair.is_by_benchmark() {
            true => self.slice.iter().map(|member| member.name).collect(),
            false => self.run(side).names(),
        }
    }

    /// The number of files behind a side's rows, if it is known.
    pub fn files(&self, side: usize) -> Option<u64> {
        let files = self.slice.iter().map(|member| member.sides[side].first().files);
        files.reduce(|a, b| Some(a?.saturating_add(b?)))?
    }

    /// How often a side's most repeated benchmark ran.
    pub fn repeats(&self, side: usize) -> usize {
        self.slice.iter().map(|member| member.sides[side].repeats().len()).max().unwrap_or(1)
    }

    pub fn row(&self, id: RowId) -> &Row {
        &self.rows[id]
    }

    pub fn row_mut(&mut self, id: RowId) -> &mut Row {
        &mut self.rows[id]
    }

    pub(super) fn key_id(&self, id: RowId) -> KeyId {
        self.key_ids[id]
    }

    /// In no fixed order.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter()
    }

    pub fn get(&self, key: &str) -> Option<&Row> {
        self.id_of(self.pair.keys().id_of(key)?).map(|id| &self.rows[id])
    }

    /// The reliable counts of one key.
    pub fn counts(&self, key: &str) -> [Option<Count>; 2] {
        self.get(key).map_or([None; 2], Row::reliable)
    }

    /// One row's uncorrected counts in each benchmark, as rows whose keys are the benchmarks' names.
    pub fn by_benchmark(&self, id: RowId) -> Vec<Row> {
        let mut counts: Map<&str, [Option<Count>; 2]> = Map::default();
        for side in [BASE, HEAD].into_iter().filter(|&side| self.rows[id].counts()[side].is_some())
        {
            let named = self.run(side).benchmarks().iter().filter(|_| !self.run(side).is_sums());
            let benchmarks: Vec<_> = match self.pair.is_by_benchmark() {
                true => self
                    .slice
                    .iter()
                    .map(|member| (member.sides[side], member.scale(side)))
                    .collect(),
                false => named.map(|benchmark| (benchmark, 1.0)).collect(),
            };
            for (benchmark, scale) in benchmarks {
                let ids = self.pair.ids_in_run(side, self.key_ids[id]);
                let count = ids.filter_map(|id| benchmark.first().counts.get(id)).sum();
                counts.entry(&benchmark.name).or_default()[side] =
                    Some(scaled(&self.rows[id].key, count, scale));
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

    /// The ids of the wanted rows. Ids borrow nothing, so the caller can go on to change those rows.
    pub fn ids_where(&self, is_wanted: impl Fn(&Row) -> bool) -> Vec<RowId> {
        self.rows().filter(|row| is_wanted(row)).map(|row| row.id).collect()
    }

    /// The rows of a pattern such as `opcode[*].pair_count[*]`, in no fixed order.
    pub fn shaped<'s>(&'s self, pattern: &str) -> impl Iterator<Item = &'s Row> + Clone + use<'s> {
        let shape = Shape::of(pattern);
        let ids = self.by_shape.iter().find(|ids| self.rows[ids[0]].key.has_shape(shape));
        let rows = &self.rows;
        ids.map_or(&[][..], Vec::as_slice).iter().map(|&id| &rows[id])
    }

    /// The rows, grouped by the shape of their keys. No group is empty.
    pub fn shapes(&self) -> &[Vec<RowId>] {
        &self.by_shape
    }

    /// Turns a missing count into zero where `is_zero(key, side)` says that the counter was measured.
    /// `shape` is an index into [`Self::shapes`].
    pub fn fill_zeros(&mut self, shape: usize, is_zero: impl Fn(&Key, usize) -> bool) {
        for &id in &self.by_shape[shape] {
            let row = &mut self.rows[id];
            for side in [BASE, HEAD] {
                if row.counts()[side].is_none() && is_zero(&row.key, side) {
                    row.add(side, 0, 1.0);
                }
            }
        }
    }
}

fn group_by_shape(rows: &[Row]) -> Vec<Vec<RowId>> {
    let mut groups: Map<Shape, Vec<RowId>> = Map::default();
    for alike in rows.chunk_by(|a, b| a.key.has_shape_of(&b.key)) {
        groups.entry(alike[0].key.shape()).or_default().extend(alike.iter().map(|row| row.id));
    }
    groups.into_values().collect()
}
