//! Reads the JSON of `summarize_stats.py --json-output`, with what bench_runner adds to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bench_runner::{FileName, RunName};
use super::dictionary::Dictionary;
use super::json_entries::{Entries, read_once};
use super::json_file::File;
use super::json_text::JsonText;
use super::recent::Recent;
use super::{bench_runner, pyperf};
use crate::formats::pystats::keys::KIND;
use crate::formats::pystats::keys::tables::Table;
use crate::formats::pystats::keys::version::Markers;
use crate::formats::pystats::naming::families::guess_family;
use crate::input::{Piece, Problem, Scope, Source, limits};
use crate::model::{
    About, Arrange, CountsBuilder, Key, KeyId, Map, NameTable, Note, NoteKind, Run, Sample, Shared,
    Text, text,
};

pub const NO_COUNTERS: &str =
    "is JSON with no pystats counters; use dumps, a snapshot, or a file written by --json-output";

/// A little under the usual length of a line. Room for all entries is made at once, since growing takes a
/// tenth of a small comparison.
const BYTES_AN_ENTRY: usize = 56;

type Tables = [Option<Rc<str>>; 3];

/// All that a file states of its run, from which the run's [`About`] is made.
#[derive(PartialEq)]
struct Statement {
    name: RunName,
    metadata: Rc<BTreeMap<String, serde_json::Value>>,
    tables: Tables,
    flags: Vec<KeyId>,
    markers: Markers,
    skipped: u64,
}

/// Reads the JSON files that one thread meets. The files of one run repeat the same keys and name
/// tables, so those are parsed once.
#[derive(Default)]
pub struct JsonReader {
    dictionary: Dictionary,
    /// Parsed name tables, keyed by their text and by the file's flags.
    tables: Map<(Tables, Vec<KeyId>), About>,
    entries: Entries,
    /// The parsed form of the text after a file's plain entries, which is the same in most files of a run.
    tails: Recent<String, File>,
    /// Each file's counts, with the benchmark that it is named after.
    files: Vec<(Source, Option<String>, Shared<About>, Sample)>,
    /// What recent files say of their runs.
    abouts: Recent<Statement, Shared<About>>,
    timings: Vec<Piece>,
}

impl JsonReader {
    pub fn read(&mut self, source: &Source, text: JsonText) -> Result<(), Problem> {
        let name = FileName::of(source);
        let file = match self.parse_quickly(text.json, &name.benchmark) {
            Some(file) => file,
            None if self.dictionary.is_full() => return Err(Problem::too_many_keys()),
            None => File::parse(text.json, &mut self.dictionary)
                .map_err(|error| text.problem(&error))?,
        };
        if file.has_timings {
            self.timings.push(pyperf::read(source, text)?);
            return Ok(());
        }
        if !file.has_known_counter && (file.files.is_none() || file.counts.is_empty()) {
            return Err(Problem::foreign(match (file.files, &file.tables[2]) {
                (None, None) => NO_COUNTERS,
                _ => {
                    "was written by --json-output, but from no counters; was counting switched on, and the dump folder in place? Give the JSON or the dumps of a run that counted"
                }
            }));
        }
        if let Some(fault) = &file.malformed {
            return Err(Problem::new(format!("{fault}; mend the file or write it again")));
        }

        let File { metadata, tables, flags, markers, skipped, .. } = file;
        let mut about =
            self.about(Statement { name: name.run, metadata, tables, flags, markers, skipped })?;
        let (keys, counts) = (self.dictionary.keys(), file.counts.into_counts());
        let counted = counts.ids().take_while(|_| self.dictionary.has_maxima).map(|id| &keys[id]);
        let mut maxima: Vec<&str> = counted.filter(|key| key.is_maximum).map(Key::as_str).collect();
        maxima.arrange();
        if file.files > Some(1) && !maxima.is_empty() {
            let cause =
                Text::marked("`summarize_stats.py` adds up maxima, so its JSON overstates ");
            about
                .notes
                .push(Note::new(NoteKind::Input, text!(cause, Text::names(&maxima, 5), ".")));
        }
        let sample = Sample { files: file.files, counts, extremes: None };
        self.files.push((source.clone(), name.benchmark, about, sample));
        Ok(())
    }

    /// The fast path. Returns `None` if the file's form is unusual.
    fn parse_quickly(&mut self, json: &str, benchmark: &Option<String>) -> Option<File> {
        let counts = CountsBuilder::with_room_for(self.dictionary.keys().len());
        let mut file = File { counts, ..File::default() };
        let tail = if self.files.is_empty() {
            let entries = (json.len() / BYTES_AN_ENTRY).min(limits::DISTINCT_KEYS);
            self.dictionary.expect(entries);
            read_once(json, &mut file, &mut self.dictionary)
        } else {
            self.entries.read(json, benchmark, &mut file, &mut self.dictionary)
        }?;
        let parsed = match self.tails.get(tail) {
            Some(parsed) => parsed,
            // A tail is copied twice, which a huge one leaves no memory for.
            None if tail.len() > limits::TABLE_BYTES => return None,
            None => self
                .tails
                .insert(tail.into(), File::parse(&format!("{{{tail}"), &mut self.dictionary).ok()?),
        };
        Some(file.ending_in(parsed, self.dictionary.keys())).filter(|file| !file.has_timings)
    }

    fn about(&mut self, statement: Statement) -> Result<Shared<About>, Problem> {
        if let Some(about) = self.abouts.get(&statement) {
            return Ok(about.clone());
        }
        let mut about = self.tables_of(&statement)?;
        let flagged = Table::Flagged.of(&about);
        if statement.markers.conflict(flagged) {
            return Err(Problem::new(
                "sums dumps of different Python versions; empty the dump folder and run again",
            ));
        }
        about.versions = statement
            .markers
            .versions(flagged)
            .iter()
            .map(|version| version.name().to_owned())
            .collect();
        (about.kind, about.skipped_lines) = (KIND.to_owned(), statement.skipped);
        bench_runner::describe(&mut about, &statement.name, &statement.metadata);
        Ok(self.abouts.insert(statement, about.into()).clone())
    }

    fn tables_of(&mut self, statement: &Statement) -> Result<About, Problem> {
        let key = (statement.tables.clone(), statement.flags.clone());
        if let Some(about) = self.tables.get(&key) {
            return Ok(about.clone());
        }
        let flagged = statement
            .flags
            .iter()
            .map(|&flag| (self.dictionary.flagged(flag).to_owned(), String::new()));
        let about = parse_tables(&key.0, flagged.collect()).map_err(|_| {
            Problem::new("has a damaged `_defines`, `_stats_defines` or `_specialized_instructions`; mend the file or write it again")
        })?;
        self.tables.insert(key, about.clone());
        Ok(about)
    }

    pub fn finish(self) -> impl Iterator<Item = Piece> {
        let keys = self.dictionary.into_keys().pooled();
        let piece = move |(source, benchmark, about, sample): (
            Source,
            Option<String>,
            Shared<About>,
            _,
        )| {
            let sums = Run::new(about, keys.clone(), sample);
            match benchmark {
                Some(name) => Piece::new(&source, Scope::Benchmark, sums.named(&name)),
                None => Piece::new(&source, Scope::Whole, sums),
            }
        };
        self.files.into_iter().map(piece).chain(self.timings)
    }
}

fn parse_tables(texts: &Tables, flagged: NameTable) -> serde_json::Result<About> {
    let [kinds, calls, specialized] =
        texts.each_ref().map(|text| text.as_deref().unwrap_or("null"));
    let macros = |text: &str| -> serde_json::Result<NameTable> {
        let defines: Option<BTreeMap<String, Vec<String>>> = serde_json::from_str(text)?;
        Ok(defines.into_iter().flatten().map(|(number, names)| (number, names.join(" "))).collect())
    };
    let mut calls = macros(calls)?;
    // `EVAL_CALL_KINDS` is the size of the array.
    calls.retain(|_, name| name != "KINDS");
    let members: Option<Vec<String>> = serde_json::from_str(specialized)?;
    let families = members.into_iter().flatten().map(|member| {
        let family =
            guess_family(&member, |name| flagged.contains_key(name)).unwrap_or_default().to_owned();
        (member, family)
    });
    let mut about = About::default();
    Table::Specialized.set(&mut about, families.collect::<NameTable>());
    Table::Flagged.set(&mut about, flagged);
    Table::FailureKinds.set(&mut about, macros(kinds)?);
    Table::EvalCalls.set(&mut about, calls);
    Ok(about)
}
