//! Reads the plain `"key": count,` entries that a JSON file of counters starts with.
//!
//! These entries are nearly all of the file. The first entry of another form, and all after it, is
//! left to serde.

use super::dictionary::{Dictionary, Word};
use super::digits::plain_count;
use super::json_file::{FILES, File};
use super::starts::{SlotId, Starts};
use crate::formats::pystats::keys::spelling::{leading_pair, spell};
use crate::input::limits;
use crate::model::{Keys, Map};

/// How many of the expected keys a file may lack in a row, and still be followed.
const GAP: usize = 32;

#[derive(Default)]
pub struct Entries {
    starts: Starts,
    /// The meaning of each slot. It is `None` for [`FILES`], which is not a counter.
    words: Vec<Option<Word>>,
    /// The slots of each benchmark's last file. Its next file has nearly the same, in the same order.
    orders: Map<Option<String>, Vec<SlotId>>,
    /// The slots of the file being read.
    slots: Vec<SlotId>,
}

impl Entries {
    /// Adds the plain entries to `file`, and returns the rest of the text, which starts with a key.
    /// `None` means that serde must parse the whole file.
    pub fn read<'a>(
        &mut self,
        json: &'a str,
        benchmark: &Option<String>,
        file: &mut File,
        dictionary: &mut Dictionary,
    ) -> Option<&'a str> {
        let mut rest = first_key(json)?;
        let mut order = self.orders.get_mut(benchmark).map(std::mem::take).unwrap_or_default();
        let mut expected = order.as_slice();
        self.slots.clear();
        while self.slots.len() < limits::DISTINCT_KEYS {
            if !expected.is_empty() {
                let keys = dictionary.keys();
                let visit = |slot: SlotId, count| add(file, self.words[slot as usize], count, keys);
                let followed = self.starts.follow(expected, &mut rest, after_comma, visit);
                self.slots.extend(expected.split_off(..followed)?);
            }
            let Some((slot, (count, after))) = self.read_one(json, rest, dictionary) else { break };
            let skipped = expected.iter().take(GAP).position(|&later| later == slot);
            (expected, rest) = (&expected[skipped.map_or(0, |skipped| skipped + 1)..], after);
            self.slots.push(slot);
            add(file, self.words[slot as usize], count, dictionary.keys());
        }
        // A file of timings has no entries, and must not make the reader forget those of the total.
        if !self.slots.is_empty() {
            order.clone_from(&self.slots);
        }
        self.orders.insert(benchmark.clone(), order);
        tail(json, rest, file)
    }

    #[inline]
    fn read_one<'a>(
        &mut self,
        json: &'a str,
        text: &'a [u8],
        dictionary: &mut Dictionary,
    ) -> Option<(SlotId, (u64, &'a [u8]))> {
        let (key, value) = key_and_value(json, text)?;
        let (start, read) = (&text[..text.len() - value.len()], count_and_rest(value)?);
        let slot = self.starts.find(start).or_else(|| {
            let word = word_of(key, dictionary)?;
            self.starts.add(start).ok().inspect(|_| self.words.push(word))
        })?;
        Some((slot, read))
    }
}

/// Like [`Entries::read`], but remembers nothing. That is quicker for a file that may be the only one.
pub fn read_once<'a>(
    json: &'a str,
    file: &mut File,
    dictionary: &mut Dictionary,
) -> Option<&'a str> {
    let mut rest = first_key(json)?;
    while let Some((word, count, after)) = plain_entry(json, rest, dictionary)
        && !file.is_full()
    {
        add(file, word, count, dictionary.keys());
        rest = after;
    }
    tail(json, rest, file)
}

/// The meaning and the count of the entry that `rest` starts with, and the text from the next key on.
#[inline(always)]
fn plain_entry<'a>(
    json: &'a str,
    rest: &[u8],
    dictionary: &mut Dictionary,
) -> Option<(Option<Word>, u64, &'a [u8])> {
    if let Some((pair, after)) = leading_pair(json[json.len() - rest.len()..].strip_prefix('"')?)
        && let Some(value) = after.as_bytes().strip_prefix(b"\": ")
        && let Some((count, after)) = count_and_rest(value)
    {
        return Some((Some(dictionary.word(pair).ok()?), count, after));
    }
    let (key, value) = key_and_value(json, rest)?;
    let (count, after) = count_and_rest(value)?;
    Some((word_of(key, dictionary)?, count, after))
}

fn first_key(json: &str) -> Option<&[u8]> {
    Some(json.trim_ascii_start().strip_prefix('{')?.trim_ascii_start().as_bytes())
}

fn tail<'a>(json: &'a str, rest: &[u8], file: &File) -> Option<&'a str> {
    let is_sound = rest.starts_with(b"\"") && !file.counts.is_empty() && !file.is_full();
    is_sound.then(|| &json[json.len() - rest.len()..])
}

#[inline(always)]
fn add(file: &mut File, word: Option<Word>, count: u64, keys: &Keys) {
    match word {
        Some(word) => file.add(word, count.into(), keys),
        None => file.files = Some(count),
    }
}

/// The key that `rest`, an end of `json`, starts with, and the text from its value on.
#[inline(always)]
fn key_and_value<'a>(json: &'a str, rest: &[u8]) -> Option<(&'a str, &'a [u8])> {
    let inside = json[json.len() - rest.len()..].strip_prefix('"')?;
    let (key, after) = inside.split_at(memchr::memchr2(b'"', b'\\', inside.as_bytes())?);
    Some((key, after.as_bytes().strip_prefix(b"\":")?.trim_ascii_start()))
}

/// The meaning of a key, which is `Some(None)` for [`FILES`]. `None` if the key is left to serde.
fn word_of(key: &str, dictionary: &mut Dictionary) -> Option<Option<Word>> {
    if !key.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return (key == FILES).then_some(None);
    }
    // JSON forbids control characters.
    let is_counter = key.bytes().min() >= Some(b' ') && !matches!(key, "metadata" | "benchmarks");
    is_counter.then(|| dictionary.word(spell(key.trim_ascii())).ok().map(Some))?
}

/// The count that `value` starts with, and the text from the next key on.
#[inline(always)]
fn count_and_rest(value: &[u8]) -> Option<(u64, &[u8])> {
    let (count, end) = plain_count(value)?;
    Some((count, after_comma(end)?))
}

#[inline(always)]
fn after_comma(text: &[u8]) -> Option<&[u8]> {
    match text {
        _ if text.starts_with(b",\n  \"") => Some(&text[4..]),
        [b',', rest @ ..] => Some(rest.trim_ascii_start()),
        _ => None,
    }
}
