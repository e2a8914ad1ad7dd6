//! The line starts that have been parsed before. A start is the text before a line's count.
//!
//! Thousands of dumps repeat the same few thousand starts, so each distinct start is parsed once
//! and gets a number, its slot.

use super::digits::plain_count;
use crate::formats::pystats::keys::catalogue::is_pair;
use crate::formats::pystats::keys::spelling::{Class, Spelled};
use crate::formats::pystats::keys::version::Markers;
use crate::input::{KeyBudget, Problem};
use crate::model::{Count, Map};

/// Slot 0 matches no line.
pub type SlotId = u32;

/// Nearly every start fits in this many bytes. Longer starts are never predicted, and are found by hashing.
const WIDTH: usize = 96;
/// How many bytes the fast path needs to see: enough for a start, a count and a line break.
pub const LOOKAHEAD: usize = WIDTH + 24;

/// A counter's start, ready to be compared with a line.
struct Start {
    bytes: [u8; WIDTH],
    /// 0 for a start that must never be predicted.
    length: u8,
}

/// Each list is indexed by slot. The lists are separate so that a hot loop keeps only what it needs
/// in the processor's cache.
pub struct Slots {
    by_start: Map<Box<[u8]>, Spelled>,
    starts: Vec<Start>,
    markers: Vec<Markers>,
    are_pairs: Vec<bool>,
    has_maxima: bool,
    budget: KeyBudget,
}

impl Default for Slots {
    fn default() -> Self {
        let mut slots = Self {
            by_start: Map::default(),
            starts: Vec::new(),
            markers: Vec::new(),
            are_pairs: Vec::new(),
            has_maxima: false,
            budget: KeyBudget::default(),
        };
        slots.push(b"\n".as_slice().into(), Spelled::free_form(""));
        slots
    }
}

impl Slots {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn get(&self, slot: SlotId) -> &Spelled {
        &self.by_start[slot as usize]
    }

    pub fn markers_of(&self, slots: impl Iterator<Item = SlotId>) -> Markers {
        let mut markers = Markers::NONE;
        slots.for_each(|slot| markers.add(self.markers[slot as usize]));
        markers
    }

    pub fn is_pair(&self, slot: SlotId) -> bool {
        self.are_pairs[slot as usize]
    }

    /// Combines two counts of a slot. The key is looked up only if some counter is a maximum, which is rare.
    #[inline]
    pub fn combine(&self, slot: SlotId, a: Count, b: Count) -> Count {
        if self.has_maxima { self.get(slot).key.combine(a, b) } else { a + b }
    }

    pub fn find(&self, start: &[u8]) -> Option<SlotId> {
        self.by_start.get_index_of(start).map(|slot| slot as SlotId)
    }

    /// Returns the slot of `start`, adding one if it is new. A start that begins with a line break
    /// never matches a line.
    pub fn add(&mut self, start: Box<[u8]>, spelled: Spelled) -> Result<SlotId, Problem> {
        if let Some(slot) = self.find(&start) {
            return Ok(slot);
        }
        self.budget.spend(start.len())?;
        Ok(self.push(start, spelled))
    }

    pub fn is_full(&self) -> bool {
        self.budget.is_spent()
    }

    fn push(&mut self, text: Box<[u8]>, spelled: Spelled) -> SlotId {
        // A dump's flag lines are never predicted, because they mark where a dump starts and so
        // need the slow path. Flags in JSON, which start with a quote, may be.
        let mut start = Start { bytes: [0; WIDTH], length: 0 };
        if text.len() <= WIDTH
            && !text.starts_with(b"\n")
            && (spelled.class != Class::Flag || text.starts_with(b"\""))
        {
            start.length = text.len() as u8;
            start.bytes[..text.len()].copy_from_slice(&text);
        }
        self.starts.push(start);
        self.markers.push(spelled.markers);
        self.has_maxima |= spelled.key.is_maximum;
        self.are_pairs.push(is_pair(&spelled.key));
        self.by_start.insert_full(text, spelled).0 as SlotId
    }

    /// Whether `text` begins with this slot's start.
    #[inline(always)]
    pub fn opens(&self, slot: SlotId, text: &[u8; LOOKAHEAD]) -> bool {
        let Start { bytes, length } = &self.starts[slot as usize];
        let length = usize::from(*length).min(WIDTH);
        length > 0 && text[..length] == bytes[..length]
    }

    /// The count after this slot's start in `text`, and the offset at which it ends, if it is plain digits.
    #[inline(always)]
    pub fn read(&self, slot: SlotId, text: &[u8; LOOKAHEAD]) -> Option<(u64, usize)> {
        let start = usize::from(self.starts[slot as usize].length).min(WIDTH);
        let (count, length) = plain_count(text[start..].first_chunk()?)?;
        Some((count, start + length))
    }
}
