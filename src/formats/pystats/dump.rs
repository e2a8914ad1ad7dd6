//! Reads and adds up text dumps.
//!
//! Thousands of dumps repeat the same few thousand lines in nearly the same order. So each distinct
//! start of a line is understood once, becomes a [`Slot`], and remembers the slots that came next.

use std::io::Read;

use super::line::{Line, parse_line, without_timestamp};
use super::names::Table;
use super::spelling::{Class, Spelled};
use super::version::{Markers, Version};
use crate::input::{Piece, Problem, Scope, Source, for_each_block, limits};
use crate::model::{Count, Fact, Key, Map, NameTable, Run};

type SlotId = usize;

/// The start of a line, up to its count.
struct Slot {
    key: Key,
    class: Class,
    markers: Markers,
    /// The two slots that last followed this one, the latest first.
    next: [u32; 2],
}

/// What the file being read has given one slot.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: Count,
    lines: u64,
}

#[derive(Default)]
pub struct DumpReader {
    slots: Map<Box<[u8]>, Slot>,
    /// By slot.
    tallies: Vec<Tally>,
    file: FileState,
    buffer: Vec<u8>,
    /// By the slots of a file's flags, and its markers: few distinct ones occur.
    dialects: Map<(Vec<SlotId>, Markers), Dialect>,
    /// By folders, dialect and the version that a generated printer gave.
    groups: Map<(Vec<String>, usize, Option<String>), Group>,
}

#[derive(Default)]
struct FileState {
    line: u64,
    previous: SlotId,
    /// The slots with a tally.
    touched: Vec<SlotId>,
    /// Unknown counters since the last known one. If a dump starts next, they were a program's output.
    undecided: Vec<(SlotId, Count)>,
    /// The flag with which the file's first dump starts.
    first_flag: Option<SlotId>,
    /// Counters before the first dump; in a sorted dump, these are its own.
    preamble: Vec<(SlotId, Tally)>,
    is_captured_log: bool,
    skipped: u64,
    /// It stands unless a dump starts later.
    early_problem: Option<Problem>,
    release: Option<String>,
    begun: u64,
    ended: u64,
}

struct Dialect {
    versions: Vec<Version>,
    flagged: NameTable,
    has_conflict: bool,
}

/// The sums of files that belong together.
#[derive(Default)]
struct Group {
    /// By slot.
    sums: Vec<Count>,
    is_present: Vec<bool>,
    dumps: u64,
    skipped: u64,
    sources: Vec<Source>,
}

impl DumpReader {
    pub fn read(&mut self, source: &Source, content: &mut dyn Read) -> Result<(), Problem> {
        let mut buffer = std::mem::take(&mut self.buffer);
        let outcome = for_each_block(content, &mut buffer, |block| self.read_block(block))
            .and_then(|()| self.commit(source));
        self.buffer = buffer;
        let mut touched = std::mem::take(&mut self.file).touched;
        touched.drain(..).for_each(|slot| self.tallies[slot] = Tally::default());
        self.file.touched = touched;
        outcome
    }

    fn read_block(&mut self, mut block: &[u8]) -> Result<(), Problem> {
        while !block.is_empty() {
            self.file.line += 1;
            if let Some((slot, count, rest)) = self.predict(block) {
                self.count(slot, count.into());
                block = rest;
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', block).unwrap_or(block.len() - 1);
            let (line, rest) =
                block.split_at(end + if block[end..].starts_with(b"\r\n") { 2 } else { 1 });
            block = rest;
            if end > 0
                && let Err(problem) = self.read_line(without_timestamp(line))
            {
                let problem = Problem { line: Some(self.file.line), ..problem };
                if self.file.first_flag.is_some()
                    || self.file.begun > 0
                    || self.slots.len() > limits::DISTINCT_KEYS
                {
                    return Err(problem);
                }
                self.file.skipped += 1;
                self.file.early_problem.get_or_insert(problem);
            }
        }
        Ok(())
    }

    /// Reads the next line if it is one that followed the previous line before.
    fn predict<'a>(&self, block: &'a [u8]) -> Option<(SlotId, u64, &'a [u8])> {
        let (_, previous) = self.slots.get_index(self.file.previous)?;
        previous.next.into_iter().find_map(|slot| {
            let (start, _) = self.slots.get_index(slot as SlotId)?;
            let (count, rest) = plain_count(block.strip_prefix(&**start)?)?;
            Some((slot as SlotId, count, rest))
        })
    }

    /// `line` has its line break.
    fn read_line(&mut self, line: &[u8]) -> Result<(), Problem> {
        let text = line.trim_ascii_end();
        let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (start, rest) = line.split_at(text.len() - digits);
        let plain = plain_count(rest).map(|(count, _)| Count::from(count));
        let (slot, count) = match plain
            .and_then(|count| Some((self.slots.get_index_of(start)?, count)))
        {
            Some(known) => known,
            None => match parse_line(&String::from_utf8_lossy(text))? {
                // Only a start that ends in its colon means the same before any digits.
                Line::Counter(spelled, count) if plain == Some(count) && is_whole_start(start) => {
                    (self.slot(start.into(), spelled)?, count)
                }
                Line::Counter(spelled, count) => {
                    (self.slot(irregular_start(&spelled), spelled)?, count)
                }
                other => {
                    self.note(other);
                    return Ok(());
                }
            },
        };
        if let Some((_, previous)) = self.slots.get_index_mut(self.file.previous) {
            previous.next = [slot as u32, previous.next[0]];
        }
        self.count(slot, count);
        Ok(())
    }

    fn slot(
        &mut self,
        start: Box<[u8]>,
        Spelled { key, class, markers }: Spelled,
    ) -> Result<SlotId, Problem> {
        let entry = self.slots.entry(start);
        let id = entry.index();
        entry.or_insert(Slot { key, class, markers, next: [u32::MAX; 2] });
        self.tallies.resize(self.slots.len(), Tally::default());
        if self.slots.len() > limits::DISTINCT_KEYS {
            Err(Problem::too_many_keys())
        } else {
            Ok(id)
        }
    }

    fn note(&mut self, line: Line) {
        match line {
            Line::Prose => self.file.skipped += 1,
            Line::Begin(release) => {
                self.file.skipped += self.file.undecided.drain(..).count() as u64;
                if self.file.begun == 0 && self.file.first_flag.is_none() {
                    self.start_first_dump();
                }
                self.file.begun += 1;
                self.file.release = Some(release).filter(|release| !release.is_empty());
            }
            Line::End => {
                self.keep_undecided();
                self.file.ended += 1;
            }
            Line::Nothing | Line::Counter(..) => {}
        }
    }

    #[inline]
    fn count(&mut self, slot: SlotId, count: Count) {
        self.file.previous = slot;
        match self.slots[slot].class {
            Class::Known if self.file.undecided.is_empty() => self.add(slot, count),
            class => self.count_in_context(slot, class, count),
        }
    }

    fn count_in_context(&mut self, slot: SlotId, class: Class, count: Count) {
        match class {
            Class::Unknown if self.file.undecided.len() < limits::DISTINCT_KEYS => {
                return self.file.undecided.push((slot, count));
            }
            Class::Flag if self.file.first_flag.is_none() => {
                self.keep_undecided();
                if self.file.begun == 0 {
                    self.start_first_dump();
                }
                self.file.first_flag = Some(slot);
            }
            Class::Flag
                if self.file.first_flag == Some(slot)
                    && self.file.is_captured_log
                    && self.file.begun == 0 =>
            {
                self.file.skipped += self.file.undecided.drain(..).count() as u64;
            }
            _ => self.keep_undecided(),
        }
        self.add(slot, count);
    }

    #[inline]
    fn add(&mut self, slot: SlotId, count: Count) {
        let tally = &mut self.tallies[slot];
        if tally.lines == 0 {
            self.file.touched.push(slot);
        }
        tally.sum += count;
        tally.lines += 1;
    }

    fn keep_undecided(&mut self) {
        for (slot, count) in std::mem::take(&mut self.file.undecided) {
            self.add(slot, count);
        }
    }

    /// Sets aside what came before.
    fn start_first_dump(&mut self) {
        let file = &mut self.file;
        file.preamble = file
            .touched
            .drain(..)
            .map(|slot| (slot, std::mem::take(&mut self.tallies[slot])))
            .collect();
        file.is_captured_log = file.skipped > 0 || !file.preamble.is_empty();
        // A dump whose lines were sorted has its own counters first, and their problems.
        if !file.preamble.iter().any(|&(slot, _)| self.slots[slot].key.root() == "opcode") {
            file.early_problem = None;
        }
    }

    /// Keeps the known counters from before the first dump that the dump itself lacks.
    fn settle_preamble(&mut self) {
        for (slot, tally) in std::mem::take(&mut self.file.preamble) {
            let Slot { key, class, .. } = &self.slots[slot];
            if *class == Class::Known && self.lines_of(key.as_str()) == 0 {
                self.file.touched.push(slot);
                self.tallies[slot] = tally;
            } else {
                self.file.skipped += tally.lines;
            }
        }
    }

    fn lines_of(&self, key: &str) -> u64 {
        self.file
            .touched
            .iter()
            .filter(|&&slot| self.slots[slot].key.as_str() == key)
            .map(|&slot| self.tallies[slot].lines)
            .sum()
    }

    /// Checks the file, and adds it to its group.
    fn commit(&mut self, source: &Source) -> Result<(), Problem> {
        self.keep_undecided();
        self.settle_preamble();
        if let Some(problem) = self.file.early_problem.take() {
            return Err(problem);
        }
        let dialect = self.dialect();
        let dumps = self.count_whole_dumps(source, &self.dialects[dialect])?;

        let group =
            self.groups.entry((source.folders(), dialect, self.file.release.take())).or_default();
        group.sums.resize(self.slots.len(), 0);
        group.is_present.resize(self.slots.len(), false);
        for &slot in &self.file.touched {
            group.sums[slot] += self.tallies[slot].sum;
            group.is_present[slot] = true;
        }
        group.dumps += dumps;
        group.skipped += self.file.skipped;
        if group.sources.len() < Piece::NAMED_SOURCES || group.sources.last() > Some(source) {
            group
                .sources
                .insert(group.sources.partition_point(|earlier| earlier < source), source.clone());
            group.sources.truncate(Piece::NAMED_SOURCES);
        }
        Ok(())
    }

    fn dialect(&mut self) -> usize {
        let (mut flags, mut markers) = (Vec::new(), Markers::NONE);
        for &id in &self.file.touched {
            let slot = &self.slots[id];
            markers.add(slot.markers);
            if slot.class == Class::Flag {
                flags.push(id);
            }
        }
        let entry = self.dialects.entry((flags, markers));
        let at = entry.index();
        entry.or_insert_with_key(|(flags, markers)| {
            let flagged = flags
                .iter()
                .map(|&slot| (self.slots[slot].key.index().to_owned(), String::new()))
                .collect();
            Dialect {
                versions: markers.versions(&flagged),
                has_conflict: markers.conflict(&flagged),
                flagged,
            }
        });
        at
    }

    fn count_whole_dumps(&self, source: &Source, dialect: &Dialect) -> Result<u64, Problem> {
        let file = &self.file;
        let cut_off = |what: &str| {
            let message = format!(
                "the dump is cut off{what}, as after a kill or on a full disk; run its benchmark again"
            );
            Err(Problem { line: Some(file.line).filter(|&line| line > 0), ..Problem::new(message) })
        };
        if dialect.has_conflict {
            return Err(Problem::new(
                "holds dumps of different Python versions; split it by version",
            ));
        }
        if file.begun > 0 {
            return if file.ended == file.begun {
                Ok(file.begun)
            } else {
                cut_off(&format!(" before `{}`", super::END_MARK))
            };
        }
        // A few flags are printed twice, but the rarest is printed once a dump.
        let flag_lines = file
            .touched
            .iter()
            .filter(|&&slot| self.slots[slot].class == Class::Flag)
            .map(|&slot| self.tallies[slot].lines);
        match flag_lines.min().max(file.first_flag.map(|slot| self.tallies[slot].lines)) {
            Some(dumps) => {
                let last_key = dialect.versions[0].last_key();
                // The last line is nearly always the last slot touched, which spares a search.
                let is_last = |&slot: &SlotId| {
                    self.slots[slot].key.as_str() == last_key && self.tallies[slot].lines >= dumps
                };
                if file.touched.last().is_some_and(is_last) || self.lines_of(last_key) >= dumps {
                    return Ok(dumps);
                }
                cut_off(&format!(" before `{last_key}`"))
            }
            None if file.line == 0 => cut_off(" at zero bytes"),
            None if file.touched.is_empty() && is_named_by_cpython(source) => {
                cut_off(" in its first line")
            }
            None if file.touched.is_empty() => Err(Problem::foreign(
                "has no line of the form `key: count`; was Python built with --enable-pystats, and counting switched on?",
            )),
            None => Ok(1),
        }
    }

    pub fn finish(self) -> impl Iterator<Item = Piece> {
        self.groups.into_iter().map(move |((_, dialect, release), group)| {
            let counters = (0..group.sums.len())
                .filter(|&slot| group.is_present[slot] && self.slots[slot].class != Class::Flag);
            let mut run = Run::of(
                Some(group.dumps),
                counters.map(|slot| (self.slots[slot].key.clone(), group.sums[slot])),
            );
            let Dialect { versions, flagged, .. } = &self.dialects[dialect];
            run.versions = versions.iter().map(|version| version.name().to_owned()).collect();
            Table::Flagged.set(&mut run, flagged.clone());
            run.provenance.extend(release.map(|release| (Fact::RELEASE.to_owned(), release)));
            run.skipped_lines = group.skipped;
            Piece { sources: group.sources, scope: Scope::Processes, run }
        })
    }
}

/// Digits and a line break, as CPython prints them. Returns what follows.
#[inline]
fn plain_count(text: &[u8]) -> Option<(u64, &[u8])> {
    let mut count = 0;
    for (at, &byte) in text.iter().enumerate().take(19) {
        match byte {
            b'0'..=b'9' => count = count * 10 + u64::from(byte - b'0'),
            b'\n' if at > 0 => return Some((count, &text[at + 1..])),
            b'\r' if at > 0 => {
                return Some((
                    count,
                    text[at + 1..].strip_prefix(b"\n").unwrap_or(&text[at + 1..]),
                ));
            }
            _ => break,
        }
    }
    None
}

fn is_whole_start(start: &[u8]) -> bool {
    start.trim_ascii_end().ends_with(b":") && !start.contains(&b'#')
}

/// Stands in for a start that cannot be matched; no line holds a line break.
fn irregular_start(spelled: &Spelled) -> Box<[u8]> {
    format!("\n{:?}{}", spelled.markers, spelled.key).into_bytes().into()
}

fn is_named_by_cpython(source: &Source) -> bool {
    source
        .name()
        .strip_suffix(".txt")
        .is_some_and(|stem| stem.len() == 40 && stem.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
