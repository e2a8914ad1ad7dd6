//! Predicts the next line from earlier dumps.
//!
//! Dumps of one benchmark list nearly the same keys in the same order. So the reader follows along
//! in an earlier dump, and looks for a better place to follow from whenever a guess is wrong. A
//! wrong guess costs only time.

use super::slots::SlotId;

/// Enough for several dumps of each of a few hundred benchmarks.
const MOST_LINES: usize = 2 << 20;
/// How many consecutive lines of the history the search may skip, for a dump that lacks them.
const GAP: usize = 2;

/// A batch of lines is added to the history if more than one in this many was not predicted.
const LINES_PER_SURPRISE: usize = 128;

pub struct Order {
    /// The slots of earlier dumps, end to end. A slot above 65,535 is truncated, and so is never guessed.
    history: Vec<u16>,
    /// Where to go on in `history` after a wrong guess. The two tables are indexed by the two parts
    /// of [`Cursor::recent`].
    resume: [Vec<u32>; 2],
}

/// A place in the history, and the lines just read.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    place: usize,
    /// A hash of the last four slots, and the last slot.
    recent: [u16; 2],
}

impl Cursor {
    /// Records that a line of this slot was read, without moving the place in the history.
    #[inline(always)]
    pub fn pass(&mut self, slot: SlotId) {
        self.recent = [(self.recent[0] << 4) ^ (slot as u16).wrapping_mul(0x9e37), slot as u16];
    }
}

impl Default for Order {
    fn default() -> Self {
        Self { history: Vec::new(), resume: [(); 2].map(|()| vec![0; 1 << u16::BITS]) }
    }
}

impl Order {
    /// A likely slot that `fits` the next line, and the cursor after it.
    #[inline(always)]
    pub fn guess(
        &self,
        mut cursor: Cursor,
        fits: impl Fn(SlotId) -> bool + Copy,
    ) -> Option<(SlotId, Cursor)> {
        if !fits(self.slot_at(cursor.place)) {
            cursor.place = self.search(cursor, fits)?;
        }
        let slot = self.slot_at(cursor.place);
        cursor.place += 1;
        cursor.pass(slot);
        Some((slot, cursor))
    }

    #[inline(always)]
    fn slot_at(&self, place: usize) -> SlotId {
        self.history.get(place).copied().unwrap_or_default().into()
    }

    #[inline(never)]
    fn search(&self, cursor: Cursor, fits: impl Fn(SlotId) -> bool) -> Option<usize> {
        let resumed = self
            .resume
            .iter()
            .zip(cursor.recent)
            .map(|(places, recent)| places[usize::from(recent)] as usize);
        (cursor.place + 1..=cursor.place + GAP)
            .chain(resumed)
            .find(|&place| fits(self.slot_at(place)))
    }

    /// Adds these lines to the history, if enough of them were not predicted. `surprises` is how
    /// many were not.
    pub fn learn(&mut self, slots: impl ExactSizeIterator<Item = SlotId>, surprises: usize) {
        if surprises <= slots.len() / LINES_PER_SURPRISE {
            return;
        }
        if self.history.len() > MOST_LINES {
            self.history.clear();
        }
        let mut cursor = Cursor::default();
        for slot in slots {
            for (places, recent) in self.resume.iter_mut().zip(cursor.recent) {
                places[usize::from(recent)] = self.history.len() as u32;
            }
            self.history.push(slot as u16);
            cursor.pass(slot);
        }
    }
}
