//! Predicts the next line from earlier dumps.
//!
//! Dumps of one benchmark list nearly the same keys in the same order. So the reader follows along
//! in an earlier dump, and looks for a better place in one whenever it is wrong. A wrong guess
//! costs only time.

use super::slots::SlotId;

/// Enough for several dumps of each of a few hundred benchmarks.
const MOST_LINES: usize = 2 << 20;
/// How many lines of the earlier dump this one may lack in a row.
const GAP: usize = 2;

/// Lines are worth learning if more than one in this many was not predicted.
const LINES_A_SURPRISE: usize = 128;

pub struct Order {
    /// The slots of earlier dumps, end to end. Those past 65,535 are guessed wrongly.
    history: Vec<u16>,
    /// Where in `history` to go on after some lines, by a hash of the last four, and by the last.
    resume: [Vec<u32>; 2],
}

/// A place in the history, and the lines just read.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    place: usize,
    recent: [u16; 2],
}

impl Cursor {
    /// After a line that was not predicted.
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

    /// Adds some lines, if so many of them were `surprises` that they are worth it.
    pub fn learn(&mut self, slots: impl ExactSizeIterator<Item = SlotId>, surprises: usize) {
        if surprises <= slots.len() / LINES_A_SURPRISE {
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
