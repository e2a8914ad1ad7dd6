//! Reads the JSON of `summarize_stats.py --json-output`, with what bench_runner adds to it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::dictionary::{Dictionary, Word};
use super::json_text::JsonText;
use super::values::is_miswritten_count;
use super::{bench_runner, pyperf};
use crate::formats::pystats::keys::spelling::{Class, spell};
use crate::formats::pystats::keys::tables::Table;
use crate::formats::pystats::keys::version::Markers;
use crate::formats::pystats::naming::families::guess_family;
use crate::input::{Piece, Problem, Scope, Source, limits};
use crate::model::{
    About, Count, Counts, Key, KeyId, Map, NameTable, Note, NoteKind, Run, Sample, Text,
    parse_count, text,
};

pub const NO_COUNTERS: &str =
    "is JSON with no pystats counters; use dumps, a snapshot, or a file written by --json-output";

/// Reads the JSON files that one thread meets. Those of one run repeat its keys and name tables.
#[derive(Default)]
pub struct JsonReader {
    dictionary: Dictionary,
    /// The name tables, by their text and the file's flags.
    tables: Map<([String; 3], Vec<KeyId>), About>,
    /// Each file's counts, with the benchmark that it is named after.
    files: Vec<(Source, Option<String>, About, Sample)>,
    timings: Vec<Piece>,
}

impl JsonReader {
    pub fn read(&mut self, source: &Source, text: JsonText) -> Result<(), Problem> {
        let mut file = File::default();
        let mut parse = |values| {
            file = File::default();
            let mut deserializer = serde_json::Deserializer::from_str(text.json);
            deserializer.deserialize_map(Parser {
                file: &mut file,
                dictionary: &mut self.dictionary,
                values,
            })?;
            deserializer.end()
        };
        let parsed = parse(Values::Plain).or_else(|_| parse(Values::Any));
        self.dictionary.remember_spellings();
        if file.has_timings {
            self.timings.push(pyperf::read(source, text)?);
            return Ok(());
        }
        parsed.map_err(|error| text.problem(&error))?;
        if !file.has_known_counter && (file.files.is_none() || file.counts.is_empty()) {
            return Err(Problem::foreign(match (file.files, file.specialized) {
                (None, None) => NO_COUNTERS,
                _ => {
                    "was written by --json-output, but from no counters; was counting switched on, and the dump folder in place? Give the JSON or the dumps of a run that counted"
                }
            }));
        }
        if let Some(fault) = &file.malformed {
            return Err(Problem::new(format!("{fault}; mend the file or write it again")));
        }

        let mut about = self.tables_of(&file)?;
        let flagged = Table::Flagged.of(&about);
        if file.markers.conflict(flagged) {
            return Err(Problem::new(
                "sums dumps of different Python versions; empty the dump folder and run again",
            ));
        }
        about.versions = file
            .markers
            .versions(flagged)
            .iter()
            .map(|version| version.name().to_owned())
            .collect();
        about.skipped_lines = file.skipped;
        let benchmark = bench_runner::describe(&mut about, source, &file.metadata);
        let keys = self.dictionary.keys();
        let maxima = file.counts.iter().map(|&(id, _)| &keys[id]).filter(|key| key.is_maximum);
        let maxima: Vec<&str> = maxima.map(Key::as_str).collect();
        if file.files > Some(1) && !maxima.is_empty() {
            let cause =
                Text::marked("`summarize_stats.py` adds up maxima, so its JSON overstates ");
            about
                .notes
                .push(Note::new(NoteKind::Input, text!(cause, Text::names(&maxima, 5), ".")));
        }
        let sample =
            Sample { files: file.files, counts: Counts::new(file.counts, keys), extremes: None };
        self.files.push((source.clone(), benchmark, about, sample));
        Ok(())
    }

    fn tables_of(&mut self, file: &File) -> Result<About, Problem> {
        let texts = [file.failure_kinds, file.eval_calls, file.specialized]
            .map(|text| text.unwrap_or("null").to_owned());
        let key = (texts, file.flags.clone());
        if let Some(about) = self.tables.get(&key) {
            return Ok(about.clone());
        }
        let flagged = file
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
        let keys = Arc::new(self.dictionary.into_keys());
        let piece = move |(source, benchmark, about, sample): (Source, Option<String>, _, _)| {
            let sums = Run::new(about, keys.clone(), sample);
            match benchmark {
                Some(name) => Piece::new(&source, Scope::Benchmark, sums.named(&name)),
                None => Piece::new(&source, Scope::Whole, sums),
            }
        };
        self.files.into_iter().map(piece).chain(self.timings)
    }
}

fn parse_tables(
    [kinds, calls, specialized]: &[String; 3],
    flagged: NameTable,
) -> serde_json::Result<About> {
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

/// How values are read.
#[derive(Clone, Copy, PartialEq)]
enum Values {
    /// As 64-bit numbers, which is quickest and fits nearly every file.
    Plain,
    /// As text, which keeps a larger sum exact and can quote a bad value.
    Any,
}

/// What one file holds. Its name tables are still text.
#[derive(Default)]
struct File<'a> {
    counts: Vec<(KeyId, Count)>,
    has_known_counter: bool,
    markers: Markers,
    flags: Vec<KeyId>,
    files: Option<u64>,
    failure_kinds: Option<&'a str>,
    eval_calls: Option<&'a str>,
    specialized: Option<&'a str>,
    metadata: BTreeMap<String, serde_json::Value>,
    skipped: u64,
    /// What is wrong with the value of an unknown key. It matters only beside counters.
    malformed: Option<String>,
    /// It is pyperf's, and was not read to its end.
    has_timings: bool,
}

struct Parser<'a, 'text> {
    file: &'a mut File<'text>,
    dictionary: &'a mut Dictionary,
    values: Values,
}

impl Parser<'_, '_> {
    fn add_text(&mut self, key: &str, value: &str) -> Result<(), String> {
        let Some(count) = count(value) else {
            self.file.skipped += 1;
            let spelled = spell(key);
            let is_miswritten = is_miswritten_count(&spelled.key, value.trim_matches('"'));
            let [key, value] = [key, value].map(Problem::quote);
            let fault =
                format!("{key} has the value {value}, but a count is a whole number, 0 or more");
            if spelled.class != Class::Unknown {
                return Err(fault);
            }
            self.file.malformed = self.file.malformed.take().or(is_miswritten.then_some(fault));
            return Ok(());
        };
        self.add(key, count)
    }

    #[inline]
    fn add(&mut self, key: &str, count: Count) -> Result<(), String> {
        let Word { id, class, markers } =
            self.dictionary.look_up(key).map_err(|problem| problem.message)?;
        if self.file.counts.len() + self.file.flags.len() > 2 * limits::DISTINCT_KEYS {
            return Err(Problem::too_many_keys().message);
        }
        self.file.markers.add(markers);
        self.file.has_known_counter |= class == Class::Known;
        match class {
            Class::Flag => self.file.flags.push(id),
            _ => self.file.counts.push((id, count)),
        }
        Ok(())
    }
}

/// Tools that rewrite JSON may quote a large number, or give it a decimal point.
fn count(value: &str) -> Option<Count> {
    parse_count(value)
        .or_else(|| parse_count(value.strip_suffix(".0").unwrap_or(value.trim_matches('"'))))
}

/// serde borrows a `Cow` only as a field.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'text> Visitor<'text> for Parser<'_, 'text> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of counters")
    }

    fn visit_map<A: MapAccess<'text>>(mut self, mut map: A) -> Result<(), A::Error> {
        let text = |map: &mut A| match map.next_value::<&RawValue>()?.get() {
            text if text.len() > limits::TABLE_BYTES => {
                Err(A::Error::custom("a value is over 1 MiB, which is the limit"))
            }
            text => Ok(text),
        };
        while let Some(Name(key)) = map.next_key()? {
            match key.trim_ascii() {
                "__nfiles__" => {
                    let files = count(text(&mut map)?).and_then(|files| files.try_into().ok());
                    self.file.files =
                        Some(files.ok_or_else(|| A::Error::custom("`__nfiles__` is no count"))?);
                }
                "_defines" => self.file.failure_kinds = Some(text(&mut map)?),
                "_stats_defines" => self.file.eval_calls = Some(text(&mut map)?),
                "_specialized_instructions" => self.file.specialized = Some(text(&mut map)?),
                "metadata" => {
                    self.file.metadata =
                        serde_json::from_str(text(&mut map)?).map_err(A::Error::custom)?
                }
                "benchmarks" if self.file.counts.is_empty() => {
                    self.file.has_timings = true;
                    return Err(A::Error::custom("these are timings"));
                }
                "" => return Err(A::Error::custom("a key is empty")),
                key if self.values == Values::Plain => {
                    self.add(key, map.next_value::<u64>()?.into()).map_err(A::Error::custom)?
                }
                key => self.add_text(key, text(&mut map)?).map_err(A::Error::custom)?,
            }
        }
        Ok(())
    }
}
