//! One counter on both sides, and whether its counts mean the same.

use crate::model::{Count, Key, Text, is_wrapped};

/// A row's position in its comparison.
pub type RowId = usize;

/// One counter on both sides. One run has the same count twice.
#[derive(Clone, Debug)]
pub struct Row {
    pub id: RowId,
    pub key: Key,
    /// The exact sums of the first runs; `None` where the counter was not measured.
    pub raw: [Option<Count>; 2],
    /// The sums with the head scaled to as many processes and loops as the base ran.
    pub counts: [Option<Count>; 2],
    caveat: Option<Box<(Basis, Text)>>,
}

/// Which numbers of a row can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    Raw,
    Corrected([Count; 2]),
    Incomparable,
    /// A count cannot be true.
    Unreliable,
}

impl Basis {
    pub fn is_comparable(self) -> bool {
        matches!(self, Self::Raw | Self::Corrected(_))
    }
}

/// Head over base: infinite for a new counter, and `None` where both are zero.
pub fn ratio([base, head]: [f64; 2]) -> Option<f64> {
    (base != 0.0 || head != 0.0).then(|| head / base)
}

impl Row {
    /// A row worked out from others, for a table.
    pub fn derived(name: &str, counts: [Option<Count>; 2]) -> Self {
        Self { id: RowId::MAX, key: Key::new(name), raw: counts, counts, caveat: None }
    }

    pub(super) fn unmeasured(id: RowId, key: Key) -> Self {
        Self { id, key, raw: [None; 2], counts: [None; 2], caveat: None }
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
        let (stored_basis, stored_note) =
            &mut **self.caveat.get_or_insert_with(|| Box::new((basis, Text::default())));
        if basis != Basis::Raw && stored_basis.is_comparable() {
            *stored_basis = basis;
        }
        if !stored_note.is_empty() {
            stored_note.push("; ");
        }
        stored_note.push(note);
    }

    /// The counts that reports show: corrected, where they have been.
    #[inline]
    pub fn shown(&self) -> [Option<Count>; 2] {
        match self.basis() {
            Basis::Corrected(counts) => counts.map(Some),
            _ => self.counts,
        }
    }

    /// The shown counts without any that wrapped below zero, for use in derived figures.
    #[inline]
    pub fn reliable(&self) -> [Option<Count>; 2] {
        self.shown().map(|count| count.filter(|&count| !is_wrapped(count)))
    }

    /// The shown counts, if both exist and mean the same.
    pub fn comparable(&self) -> Option<[Count; 2]> {
        let [base, head] = self.shown();
        Some([base?, head?]).filter(|_| self.basis().is_comparable())
    }

    /// A counter that one build lacks and the other left at zero has not changed.
    #[inline]
    pub fn is_changed(&self) -> bool {
        let [base, head] = self.shown().map(Option::unwrap_or_default);
        base != head
    }

    /// The size of the change. A side with no reliable count is taken as zero.
    #[inline]
    pub fn change_size(&self) -> Count {
        let [base, head] = self.reliable().map(Option::unwrap_or_default);
        base.abs_diff(head)
    }
}
