//! Reads the plain `"key": count,` entries that a JSON file of counters starts with.
//!
//! These entries are nearly all of the file. The first entry of another form, and all after it, is
//! left to serde.

use super::dictionary::{Dictionary, Word};
use super::json_file::FILES;
use super::predict::{Cursor, LOOKAHEAD, Order, SlotId, Slots, plain_count};
use crate::formats::pystats::keys::spelling::spell;
use crate::input::limits::DISTINCT_KEYS;

#[derive(Default)]
pub struct Entries {
    slots: Slots,
    order: Order,
    /// The meaning of each slot, at index `slot - 1`. It is `None` for [`FILES`], which is not a counter.
    words: Vec<Option<Word>>,
    entries: Vec<(SlotId, u64)>,
}

impl Entries {
    /// Reads the plain entries, and returns the rest of the text, which starts with a key. `None`
    /// means that serde must parse the whole file.
    pub fn read<'a>(&mut self, json: &'a str, dictionary: &mut Dictionary) -> Option<&'a str> {
        let mut rest = json.trim_ascii_start().strip_prefix('{')?.trim_ascii_start().as_bytes();
        let (mut cursor, mut surprises) = (Cursor::default(), 0);
        self.entries.clear();
        loop {
            while let Some(text) = rest.first_chunk::<LOOKAHEAD>()
                && self.entries.len() <= 2 * DISTINCT_KEYS
                && let Some((slot, next)) =
                    self.order.guess(cursor, |slot| self.slots.opens(slot, text))
                && let Some((count, end)) = self.slots.read(slot, text)
                && let Some(after) = after_comma(&rest[end..])
            {
                self.entries.push((slot, count));
                (cursor, rest) = (next, after);
            }
            let Some((slot, count, after)) = self.read_one(rest, dictionary) else { break };
            if self.entries.len() > 2 * DISTINCT_KEYS {
                return None;
            }
            self.entries.push((slot, count));
            cursor.pass(slot);
            (rest, surprises) = (after, surprises + 1);
        }
        self.order.learn(self.entries.iter().map(|&(slot, _)| slot), surprises);
        Some(&json[json.len() - rest.len()..])
            .filter(|rest| rest.starts_with('"') && !self.entries.is_empty())
    }

    /// The entries of the file that was read last.
    pub fn iter(&self) -> impl Iterator<Item = (Option<Word>, u64)> + Clone {
        self.entries.iter().map(|&(slot, count)| (self.words[slot as usize - 1], count))
    }

    fn read_one<'a>(
        &mut self,
        text: &'a [u8],
        dictionary: &mut Dictionary,
    ) -> Option<(SlotId, u64, &'a [u8])> {
        let inside = text.strip_prefix(b"\"")?;
        let (key, after) = inside.split_at(memchr::memchr2(b'"', b'\\', inside)?);
        let value = after.strip_prefix(b"\":")?.trim_ascii_start();
        let (count, digits) = plain_count(value.first_chunk()?)?;
        let (start, after) = (&text[..text.len() - value.len()], after_comma(&value[digits..])?);
        let slot = self.slots.find(start).or_else(|| {
            let key = str::from_utf8(key).ok().filter(|key| {
                (*key == FILES || key.starts_with(|c: char| c.is_ascii_alphabetic()))
                    && !key.contains(char::is_control)
            })?;
            let spelled = spell(key.trim_ascii());
            let word = (key != FILES).then(|| dictionary.word(spelled.clone())).transpose().ok()?;
            let slot = self.slots.add(start.into(), spelled).ok()?;
            self.words.push(word);
            Some(slot)
        })?;
        Some((slot, count, after))
    }
}

#[inline(always)]
fn after_comma(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b',', b'\n', b' ', b' ', b'"', ..] => Some(&text[4..]),
        [b',', rest @ ..] => Some(rest.trim_ascii_start()),
        _ => None,
    }
}
