//! Reads the lines of one file, and tells a dump's from those of a program around it.

use super::line::{Line, parse_line, without_timestamp};
use crate::formats::pystats::keys::catalogue::{FREE_FORM, PAIRS};
use crate::formats::pystats::keys::spelling::{Class, Spelled};
use crate::formats::pystats::read::predict::{Cursor, Order};
use crate::formats::pystats::read::predict::{LOOKAHEAD, SlotId, Slots};
use crate::input::{Fingerprint, Problem, limits};
use crate::model::{Count, Set, Shape};

/// A log of many dumps has its entries added up whenever it has gathered this many more.
const ENTRIES_BETWEEN_MERGES: usize = 1 << 20;

/// Flags and a block's last lines are never predicted, and rare lines come and go.
const UNPREDICTABLE: usize = 24;

/// One line, or several of one slot.
#[derive(Clone, Copy)]
pub struct Entry {
    pub sum: Count,
    pub slot: SlotId,
    pub lines: u64,
}

/// What one file has given so far.
#[derive(Default)]
pub struct File {
    pub line: u64,
    pub entries: Vec<Entry>,
    /// The `specializable` lines, one entry a slot, in the order met.
    pub flags: Vec<Entry>,
    /// Lines that are no counters.
    pub skipped: u64,
    /// The version in a generated printer's first line.
    pub release: Option<String>,
    /// A generated printer's first lines, and its last lines.
    pub begun: u64,
    pub ended: u64,
    /// The first line that may be a new counter with a damaged value.
    pub malformed: Option<Problem>,
    /// One for each dump.
    pub fingerprints: Vec<Fingerprint>,
    /// That of the dump being read, as far as the first `fingerprinted` entries.
    fingerprint: Fingerprint,
    fingerprinted: usize,
    /// A program wrote to this file before the first dump.
    follows_output: bool,
    counter_lines: u64,
    cursor: Cursor,
    /// How many entries can no longer be taken back, having been merged or closed by an end mark.
    settled: usize,
    /// Counters before the first dump. In a sorted dump, these are its own.
    preamble: Vec<Entry>,
    /// The unknown ones among them, which a program printed.
    printed_before: Set<SlotId>,
    /// Pairs come before the first flag, as in a dump that was sorted or has lost its start.
    pub starts_among_opcodes: bool,
    /// It stands unless a dump starts later.
    early_problem: Option<Problem>,
}

impl File {
    /// An empty file that keeps this one's memory.
    pub fn reset(&mut self) {
        self.entries.clear();
        *self = Self { entries: std::mem::take(&mut self.entries), ..Self::default() };
    }

    pub fn read_block(
        &mut self,
        slots: &mut Slots,
        order: &mut Order,
        mut block: &[u8],
    ) -> Result<(), Problem> {
        let (first, mut surprises) = (self.entries.len(), 0);
        loop {
            block = self.read_predicted(slots, order, block);
            let Some(end) = memchr::memchr2(b'\n', b'\r', block) else { break };
            let line = &block[..end];
            block = &block[end + if block[end..].starts_with(b"\r\n") { 2 } else { 1 }..];
            self.line += 1;
            surprises += 1;
            if self.line - self.counter_lines > limits::LINES_WITHOUT_A_COUNTER {
                return Err(Problem::too_much_text(self.line));
            }
            if end > 0
                && let Err(problem) =
                    self.read_line(slots, without_timestamp(line).trim_ascii_end())
            {
                let problem = Problem { line: Some(self.line), ..problem };
                if self.has_started() || slots.is_full() {
                    return Err(problem);
                }
                self.skipped += 1;
                self.early_problem.get_or_insert(problem);
            }
        }
        let entries = self.entries.get(first..).unwrap_or_default();
        order.learn(
            entries.iter().map(|entry| entry.slot),
            surprises - surprises.min(UNPREDICTABLE + entries.len() / 40),
        );
        if self.entries.len() > self.settled + ENTRIES_BETWEEN_MERGES {
            self.merge_entries(slots);
        }
        Ok(())
    }

    /// Reads lines while they come in a known order. Returns the rest.
    #[inline(never)]
    fn read_predicted<'a>(
        &mut self,
        slots: &Slots,
        order: &Order,
        mut block: &'a [u8],
    ) -> &'a [u8] {
        let (before, mut cursor) = (self.entries.len(), self.cursor);
        while let Some(text) = block.first_chunk::<LOOKAHEAD>()
            && let Some((slot, next)) = order.guess(cursor, |slot| slots.opens(slot, text))
            && let Some((count, end)) = slots.read(slot, text)
            && let Some(length) = match text[end..] {
                [b'\n', ..] => Some(end + 1),
                [b'\r', b'\n', ..] => Some(end + 2),
                _ => None,
            }
        {
            self.entries.push(Entry { sum: count.into(), slot, lines: 1 });
            (cursor, block) = (next, &block[length..]);
        }
        self.cursor = cursor;
        let lines = (self.entries.len() - before) as u64;
        self.line += lines;
        self.counter_lines += lines;
        block
    }

    fn read_line(&mut self, slots: &mut Slots, line: &[u8]) -> Result<(), Problem> {
        let (start, digits) = line.split_at(
            line.len() - line.iter().rev().take_while(|byte| byte.is_ascii_digit()).count(),
        );
        let plain = (1..19).contains(&digits.len()).then(|| {
            Count::from(digits.iter().fold(0, |count, digit| count * 10 + u64::from(digit - b'0')))
        });
        let (slot, sum) = match plain.and_then(|count| Some((slots.find(start)?, count))) {
            Some(known) => known,
            None => match parse_line(&String::from_utf8_lossy(line))? {
                Line::Counter(spelled, count) if plain == Some(count) && is_whole_start(start) => {
                    (slots.add(start.into(), spelled)?, count)
                }
                Line::Counter(spelled, count) => {
                    (slots.add(irregular_start(&spelled), spelled)?, count)
                }
                other => {
                    self.note(slots, other);
                    return Ok(());
                }
            },
        };
        self.counter_lines += 1;
        match slots.get(slot).class {
            Class::Flag => self.flag(slots, slot),
            _ => {
                self.entries.push(Entry { sum, slot, lines: 1 });
                self.cursor.pass(slot);
            }
        }
        Ok(())
    }

    fn has_started(&self) -> bool {
        self.begun > 0 || !self.flags.is_empty()
    }

    fn flag(&mut self, slots: &Slots, slot: SlotId) {
        if self.begun == 0 && self.flags.first().is_none_or(|first| first.slot == slot) {
            self.start_dump(slots);
        }
        // No build flags more than its 256 opcodes.
        match self.flags.iter_mut().take(256).find(|flag| flag.slot == slot) {
            Some(flag) => flag.lines += 1,
            None => self.flags.push(Entry { sum: 0, slot, lines: 1 }),
        }
    }

    fn note(&mut self, slots: &Slots, line: Line) {
        match line {
            Line::Prose => self.skipped += 1,
            Line::Malformed(key, problem) => {
                self.skipped += 1;
                if !self.follows_output || key.root() != FREE_FORM {
                    self.malformed.get_or_insert(Problem { line: Some(self.line), ..problem });
                }
            }
            Line::Begin(release) => {
                self.start_dump(slots);
                self.begun += 1;
                self.release = Some(release).filter(|release| !release.is_empty());
            }
            Line::End => {
                self.ended += 1;
                self.settled = self.entries.len();
            }
            Line::Nothing | Line::Counter(..) => {}
        }
    }

    fn start_dump(&mut self, slots: &Slots) {
        if !self.has_started() {
            self.preamble = self.entries.drain(..).collect();
            self.settled = 0;
            let keys = || self.preamble.iter().map(|entry| (entry.slot, slots.get(entry.slot)));
            self.printed_before = keys()
                .filter(|(_, spelled)| spelled.class == Class::Unknown)
                .map(|(slot, _)| slot)
                .collect();
            self.starts_among_opcodes =
                keys().any(|(_, spelled)| spelled.key.shape() == Shape::of(PAIRS));
            // A dump whose lines were sorted has its own counters first, and their problems.
            if !self.starts_among_opcodes {
                (self.early_problem, self.malformed) = (None, None);
                self.follows_output = self.skipped > 0 || !self.preamble.is_empty();
            }
            (self.fingerprint, self.fingerprinted) = Default::default();
        } else {
            // What the program printed before its first dump, it prints before the next.
            let unknown = self.entries[self.settled..]
                .iter()
                .rev()
                .take_while(|entry| self.printed_before.contains(&entry.slot))
                .count();
            self.entries.truncate(self.entries.len() - unknown);
            self.end_fingerprint();
            self.skipped += unknown as u64;
        }
    }

    fn extend_fingerprint(&mut self) {
        let [sum, mixed] = &mut self.fingerprint;
        for entry in &self.entries[self.fingerprinted.min(self.entries.len())..] {
            let count = entry.sum as u64;
            *sum = sum.wrapping_add(count);
            *mixed = mixed.wrapping_add(count.wrapping_mul(count));
        }
        self.fingerprinted = self.entries.len();
    }

    fn end_fingerprint(&mut self) {
        self.extend_fingerprint();
        let fingerprint = std::mem::take(&mut self.fingerprint);
        self.fingerprints.extend(self.has_started().then_some(fingerprint));
    }

    fn merge_entries(&mut self, slots: &Slots) {
        self.extend_fingerprint();
        self.entries.sort_unstable_by_key(|entry| entry.slot);
        self.entries.dedup_by(|later, kept| {
            let same = later.slot == kept.slot;
            if same {
                kept.sum = slots.combine(kept.slot, kept.sum, later.sum);
                kept.lines += later.lines;
            }
            same
        });
        (self.settled, self.fingerprinted) = (self.entries.len(), self.entries.len());
    }

    /// Keeps those known counters from before the first dump that the dump itself lacks.
    pub fn finish(&mut self, slots: &Slots) -> Result<(), Problem> {
        self.end_fingerprint();
        if !self.preamble.is_empty() {
            let keys: Set<_> =
                self.entries.iter().map(|entry| &slots.get(entry.slot).key).collect();
            for entry in self.preamble.drain(..) {
                let Spelled { key, class, .. } = slots.get(entry.slot);
                if *class == Class::Known && !keys.contains(key) {
                    self.entries.push(entry);
                } else {
                    self.skipped += entry.lines;
                }
            }
        }
        self.early_problem.take().map_or(Ok(()), Err)
    }
}

/// Only a start that ends in its colon means the same before any digits.
fn is_whole_start(start: &[u8]) -> bool {
    start.trim_ascii_end().ends_with(b":") && !start.contains(&b'#')
}

/// Stands in for a start that cannot be matched.
fn irregular_start(spelled: &Spelled) -> Box<[u8]> {
    format!("\n{:?}{}", spelled.markers, spelled.key).into_bytes().into()
}
