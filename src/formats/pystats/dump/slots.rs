//! The starts of lines that have been understood before.
//!
//! Thousands of dumps repeat the same few thousand lines in nearly the same order. So each distinct
//! start of a line is understood once and becomes a slot, which remembers the slots that came next.

use crate::formats::pystats::spelling::{Class, Spelled};
use crate::formats::pystats::version::Markers;
use crate::input::{Problem, limits};
use crate::model::Map;

pub type SlotId = u32;

/// Nearly every start is shorter than this. The few others are found by hashing.
const WIDTH: usize = 80;
/// A start, a count and a line break.
pub const LOOKAHEAD: usize = WIDTH + 24;
/// Slot 0 matches nothing. It stands before a file's first line, and for an unknown successor.
pub const NO_SLOT: SlotId = 0;

/// What reading a predicted line needs, in one place in memory.
struct Guess {
    /// Padded with zeros.
    start: [u8; WIDTH],
    length: u8,
    is_known: bool,
    /// The slots that last followed this one, the latest first.
    next: [SlotId; 3],
}

pub struct Slots {
    by_start: Map<Box<[u8]>, Spelled>,
    guesses: Vec<Guess>,
    /// By slot, apart from the rest so that a whole file's are quick to gather.
    markers: Vec<Markers>,
}

impl Default for Slots {
    fn default() -> Self {
        let mut slots = Self { by_start: Map::default(), guesses: Vec::new(), markers: Vec::new() };
        slots.push(b"\n".as_slice().into(), Spelled::free_form(""));
        slots
    }
}

impl Slots {
    pub fn len(&self) -> usize {
        self.guesses.len()
    }

    pub fn get(&self, slot: SlotId) -> &Spelled {
        &self.by_start[slot as usize]
    }

    pub fn markers_of(&self, slots: impl Iterator<Item = SlotId>) -> Markers {
        let mut markers = Markers::NONE;
        slots.for_each(|slot| markers.add(self.markers[slot as usize]));
        markers
    }

    pub fn find(&self, start: &[u8]) -> Option<SlotId> {
        self.by_start.get_index_of(start).map(|slot| slot as SlotId)
    }

    /// A start that begins with a line break never matches a line.
    pub fn add(&mut self, start: Box<[u8]>, spelled: Spelled) -> Result<SlotId, Problem> {
        if self.is_full() {
            return Err(Problem::too_many_keys());
        }
        Ok(self.find(&start).unwrap_or_else(|| self.push(start, spelled)))
    }

    pub fn is_full(&self) -> bool {
        self.len() > limits::DISTINCT_KEYS
    }

    fn push(&mut self, start: Box<[u8]>, spelled: Spelled) -> SlotId {
        // An empty mask over a byte that is not zero never matches.
        let mut guess = Guess {
            start: [1; WIDTH],
            length: 0,
            is_known: spelled.class == Class::Known,
            next: [NO_SLOT; 3],
        };
        if start.len() <= WIDTH && !start.starts_with(b"\n") {
            guess.start = [0; WIDTH];
            guess.start[..start.len()].copy_from_slice(&start);
            guess.length = start.len() as u8;
        }
        self.guesses.push(guess);
        self.markers.push(spelled.markers);
        self.by_start.insert_full(start, spelled).0 as SlotId
    }

    pub fn record_order(&mut self, previous: SlotId, slot: SlotId) {
        let next = &mut self.guesses[previous as usize].next;
        if !next.contains(&slot) {
            *next = [slot, next[0], next[1]];
        }
    }

    /// Reads a known counter's line, if it followed `previous` lately. Also returns its length.
    #[inline]
    pub fn predict(
        &mut self,
        previous: SlotId,
        text: &[u8; LOOKAHEAD],
    ) -> Option<(SlotId, u64, usize)> {
        let next = self.guesses[previous as usize].next;
        let rank = next.iter().position(|&slot| self.guesses[slot as usize].starts(text))?;
        if rank > 0 {
            self.guesses[previous as usize].next.swap(0, rank);
        }
        let guess = Some(&self.guesses[next[rank] as usize]).filter(|guess| guess.is_known)?;
        let start = usize::from(guess.length);
        let (count, length) = plain_count(text.get(start..)?.first_chunk()?)?;
        Some((next[rank], count, start + length))
    }
}

impl Guess {
    /// Compares a fixed width with no branch, since the lengths of lines cannot be predicted.
    #[inline]
    fn starts(&self, text: &[u8; LOOKAHEAD]) -> bool {
        static MASKS: [[u8; WIDTH]; 2] = [[0xff; WIDTH], [0; WIDTH]];
        let mask = &MASKS.as_flattened()[WIDTH - usize::from(self.length).min(WIDTH)..][..WIDTH];
        let word = |bytes: &[u8], at: usize| {
            u64::from_ne_bytes(std::array::from_fn(|byte| bytes[at * 8 + byte]))
        };
        (0..WIDTH / 8).fold(0, |differences, at| {
            differences | ((word(text, at) & word(mask, at)) ^ word(&self.start, at))
        }) == 0
    }
}

/// Up to 15 digits and a line break, as CPython prints them. Also returns their length.
#[inline]
fn plain_count(text: &[u8; 24]) -> Option<(u64, usize)> {
    let (mut count, mut digits) = leading_digits(*text.first_chunk()?);
    if digits == 8 {
        let (rest, more) = leading_digits(*text[8..].first_chunk()?);
        count = count * 10u64.pow(more as u32) + rest;
        digits += more;
    }
    match text[digits..] {
        _ if digits == 0 => None,
        [b'\n', ..] => Some((count, digits + 1)),
        [b'\r', b'\n', ..] => Some((count, digits + 2)),
        _ => None,
    }
}

/// The value and number of the digits that eight bytes start with, worked out all at once.
#[inline]
fn leading_digits(bytes: [u8; 8]) -> (u64, usize) {
    const ONES: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    let above_nine = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
    let digits = above_nine.trailing_zeros() / 8;
    let values = values.unbounded_shl(64 - 8 * digits);
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, digits as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<(u64, usize)> {
        plain_count(format!("{line:x<24}").as_bytes().first_chunk().unwrap())
    }

    #[test]
    fn counts_of_every_length_agree_with_the_standard_library() {
        for length in 1..=16 {
            for digits in ["9081726354091827", "9999999999999999", "0000000000000001"] {
                let digits = &digits[..length];
                assert_eq!(
                    read(&format!("{digits}\n")),
                    Some((digits.parse().unwrap(), length + 1))
                );
                assert_eq!(
                    read(&format!("{digits}\r\n")),
                    Some((digits.parse().unwrap(), length + 2))
                );
            }
        }
    }

    #[test]
    fn anything_else_is_left_to_the_careful_reader() {
        for line in ["\n", "1,234\n", "12:\n", "/1\n", "-1\n", "12345678901234567\n"] {
            assert_eq!(read(line), None, "{line}");
        }
    }
}
