//! The starts of lines that have been understood before.
//!
//! Thousands of dumps repeat the same few thousand lines in nearly the same order. So each distinct
//! start of a line is understood once and becomes a slot, which remembers the slots that came next.

use wide::u8x16;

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
const NO_SLOT: SlotId = 0;

/// What reading a predicted line needs, in one place in memory.
#[repr(align(64))]
struct Guess {
    /// Padded with zeros.
    start: [u8; WIDTH],
    length: u8,
    is_known: bool,
    /// The slots that last followed this one, the latest first.
    next: [SlotId; 7],
}

pub struct Slots {
    by_start: Map<Box<[u8]>, Spelled>,
    guesses: Vec<Guess>,
    /// The slot that last followed each [`Context::recent`]. A wrong one only costs time.
    by_context: Box<[u16; 1 << u16::BITS]>,
    /// By slot, apart from the rest so that a whole file's are quick to gather.
    markers: Vec<Markers>,
}

impl Default for Slots {
    fn default() -> Self {
        let mut slots = Self {
            by_start: Map::default(),
            guesses: Vec::new(),
            markers: Vec::new(),
            by_context: Box::new([0; _]),
        };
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
            next: [NO_SLOT; _],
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

    /// Remembers that `slot` came after `context`, and moves on.
    #[inline]
    pub fn record_order(&mut self, context: &mut Context, slot: SlotId) {
        let next = &mut self.guesses[context.previous as usize].next;
        if !next.contains(&slot) {
            next.rotate_right(1);
            next[0] = slot;
        }
        self.by_context[usize::from(context.recent)] = slot as u16;
        *context = context.then(slot);
    }

    /// Reads a known counter's line, if it followed the same lines before. Also returns its length.
    #[inline]
    pub fn predict(
        &mut self,
        context: &mut Context,
        text: &[u8; LOOKAHEAD],
    ) -> Option<(SlotId, u64, usize)> {
        let likeliest = self.by_context[usize::from(context.recent)].into();
        let slot = if self.guesses[likeliest as usize].starts(text) {
            likeliest
        } else {
            self.guess_again(*context, text)?
        };
        let guess = Some(&self.guesses[slot as usize]).filter(|guess| guess.is_known)?;
        let start = usize::from(guess.length).min(WIDTH);
        let (count, length) = plain_count(text[start..].first_chunk()?)?;
        *context = context.then(slot);
        Some((slot, count, start + length))
    }

    #[inline(never)]
    fn guess_again(&mut self, context: Context, text: &[u8; LOOKAHEAD]) -> Option<SlotId> {
        let mut next = self.guesses[context.previous as usize].next.into_iter();
        let slot = next.find(|&slot| self.guesses[slot as usize].starts(text))?;
        self.by_context[usize::from(context.recent)] = slot as u16;
        Some(slot)
    }
}

/// The lines just read.
#[derive(Clone, Copy, Default)]
pub struct Context {
    previous: SlotId,
    /// A hash of the last four slots.
    recent: u16,
}

impl Context {
    fn then(self, slot: SlotId) -> Self {
        Self { previous: slot, recent: (self.recent << 4) ^ (slot as u16).wrapping_mul(0x9e37) }
    }
}

impl Guess {
    /// Compares a fixed width with no branch, since the lengths of lines cannot be predicted.
    #[inline(always)]
    fn starts(&self, text: &[u8; LOOKAHEAD]) -> bool {
        static MASKS: [[u8; WIDTH]; 2] = [[0xff; WIDTH], [0; WIDTH]];
        let mask = &MASKS.as_flattened()[WIDTH - usize::from(self.length).min(WIDTH)..][..WIDTH];
        let vector = |bytes: &[u8], at: usize| u8x16::from_array(bytes.as_chunks().0[at]);
        let differences = |at| (vector(text, at) & vector(mask, at)) ^ vector(&self.start, at);
        (differences(0) | differences(1) | differences(2) | differences(3) | differences(4))
            == u8x16::ZERO
    }
}

/// Up to 16 digits and a line break, as CPython prints them. Also returns their length.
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
