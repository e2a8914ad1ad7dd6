//! Reads the JSON of `summarize_stats.py --json-output`, with what bench_runner adds to it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::formats::pystats::keys::spelling::{Class, spell};
use crate::formats::pystats::keys::tables::Table;
use crate::formats::pystats::keys::version::Markers;
use crate::formats::pystats::naming::families::guess_family;
use crate::input::{Piece, Problem, Scope, Source, limits};
use crate::model::{Count, Fact, Key, NameTable, Run, Sample, parse_count};

/// bench_runner's name for each fact.
pub const METADATA: [(&str, &str); 6] = [
    ("commit_id", Fact::COMMIT),
    ("commit_fork", Fact::FORK),
    ("commit_branch", Fact::BRANCH),
    ("commit_date", Fact::DATE),
    ("commit_merge_base", "merge_base"),
    ("benchmark_hash", Fact::BENCHMARK_HASH),
];

/// Where a JSON object starts, after any comments and one title line.
pub fn start(head: &[u8]) -> Option<usize> {
    let mut at = 0;
    let lines = head.split_inclusive(|&byte| byte == b'\n').map(|line| {
        at += line.len();
        (at - line.len(), line.trim_ascii())
    });
    let mut text = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(b"#")).take(2);
    let opens_object = |at: usize| {
        matches!(
            head[at..].trim_ascii_start().strip_prefix(b"{").map(<[u8]>::trim_ascii_start),
            Some([] | [b'"' | b'}', ..])
        )
    };
    text.find(|&(at, _)| opens_object(at)).map(|(at, _)| at)
}

pub fn read(source: &Source, bytes: &[u8], start: usize) -> Result<Piece, Problem> {
    let lines_before = memchr::memchr_iter(b'\n', &bytes[..start]).count();
    let text = str::from_utf8(&bytes[start..])
        .map_err(|_| Problem::new("is not UTF-8, as JSON must be; save it as UTF-8"))?;
    let file =
        parse(text, Values::Plain).or_else(|_| parse(text, Values::Any)).map_err(|error| {
            let advice = if error.is_eof() {
                "the file is cut off, so copy or write it again"
            } else {
                "mend the file or write it again"
            };
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            Problem::at(
                (lines_before + error.line()) as u64,
                format!("{cause} (column {}); {advice}", error.column()),
            )
        })?;
    file.check()?;

    let name = FileName::of(source);
    let sample = Sample {
        files: file.files,
        counts: file.counts,
        benchmark: name.benchmark.clone(),
        repeat: 0,
    };
    let mut run = Run { keys: file.keys, samples: vec![sample], ..Run::default() };
    run.skipped_lines = file.skipped;
    run.versions = file
        .markers
        .versions(&file.flagged)
        .iter()
        .map(|version| version.name().to_owned())
        .collect();
    let families = file.specialized.into_iter().map(|member| {
        let family = guess_family(&member, |name| file.flagged.contains_key(name))
            .unwrap_or_default()
            .to_owned();
        (member, family)
    });
    Table::Specialized.set(&mut run, families.collect());
    Table::Flagged.set(&mut run, file.flagged);
    Table::FailureKinds.set(&mut run, file.failure_kinds);
    Table::EvalCalls.set(&mut run, file.eval_calls);
    for (field, fact) in METADATA {
        run.provenance.extend(
            file.metadata
                .get(field)
                .and_then(|value| Some((fact.to_owned(), value.as_str()?.to_owned()))),
        );
    }
    name.add_facts(&mut run);
    run.label = label(&run).unwrap_or_default();
    Ok(Piece::new(
        source,
        if name.benchmark.is_some() { Scope::Benchmark } else { Scope::Whole },
        run,
    ))
}

fn parse(text: &str, values: Values) -> serde_json::Result<File> {
    // Real entries take about this many bytes.
    let most = (text.len() / 48).min(limits::DISTINCT_KEYS);
    let mut file = File {
        values,
        keys: Vec::with_capacity(most),
        counts: Vec::with_capacity(most),
        ..File::default()
    };
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.deserialize_map(&mut file)?;
    deserializer.end()?;
    Ok(file)
}

/// How values are read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Values {
    /// As 64-bit numbers, which is quickest and fits nearly every file.
    #[default]
    Plain,
    /// As text, which keeps a larger sum exact and can quote a bad value.
    Any,
}

/// The branch, unless it is only a hash.
fn label(run: &Run) -> Option<String> {
    let is_hash =
        |branch: &str| branch.len() >= 7 && branch.bytes().all(|byte| byte.is_ascii_hexdigit());
    run.fact(Fact::BRANCH)
        .filter(|branch| !is_hash(branch))
        .or(run.fact(Fact::COMMIT))
        .map(str::to_owned)
}

#[derive(Default)]
struct File {
    values: Values,
    budget: limits::KeyBudget,
    keys: Vec<Key>,
    counts: Vec<(usize, Count)>,
    has_known_counter: bool,
    markers: Markers,
    flagged: NameTable,
    files: Option<u64>,
    failure_kinds: NameTable,
    eval_calls: NameTable,
    specialized: Vec<String>,
    metadata: BTreeMap<String, serde_json::Value>,
    skipped: u64,
    is_timings: bool,
}

impl File {
    fn check(&self) -> Result<(), Problem> {
        if self.markers.conflict(&self.flagged) {
            return Err(Problem::new(
                "sums dumps of different Python versions; empty the dump folder and run again",
            ));
        }
        if self.has_known_counter || (self.files.is_some() && !self.keys.is_empty()) {
            return Ok(());
        }
        Err(Problem::foreign(match self.is_timings {
            true => {
                "is a pyperf timing file, with no counters; use the `-pystats.json` file, or `pyperf compare_to` for timings"
            }
            false => {
                "is JSON with no pystats counters; use dumps, a snapshot, or a file written by --json-output"
            }
        }))
    }

    fn add_text(&mut self, key: &str, value: &str) -> Result<(), String> {
        let Some(count) = count(value) else {
            let spelled = spell(key);
            self.skipped += 1;
            self.is_timings |= key == "benchmarks";
            let [key, value] = [key, value].map(Problem::quote);
            return (spelled.class == Class::Unknown).then_some(()).ok_or(format!(
                "{key} has the value {value}, but a count is a whole number, 0 or more"
            ));
        };
        self.add(key, count)
    }

    fn add(&mut self, key: &str, count: Count) -> Result<(), String> {
        let spelled = spell(key);
        Problem::check_key_length(spelled.key.as_str()).map_err(|problem| problem.message)?;
        self.markers.add(spelled.markers);
        self.has_known_counter |= spelled.class == Class::Known;
        if spelled.class == Class::Flag {
            self.flagged.insert(spelled.key.index().to_owned(), String::new());
        } else {
            self.counts.push((self.keys.len(), count));
            self.keys.push(spelled.key);
        }
        self.budget.spend(key.len()).map_err(|problem| problem.message)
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

impl<'de> Visitor<'de> for &mut File {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of counters")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let macros = |defines: BTreeMap<String, Vec<String>>| {
            defines.into_iter().map(|(number, names)| (number, names.join(" "))).collect()
        };
        while let Some(Name(key)) = map.next_key()? {
            match key.trim_ascii() {
                "__nfiles__" => {
                    let files = count(map.next_value::<&RawValue>()?.get())
                        .and_then(|files| files.try_into().ok());
                    self.files =
                        Some(files.ok_or_else(|| A::Error::custom("`__nfiles__` is no count"))?);
                }
                "_defines" => self.failure_kinds = macros(map.next_value()?),
                "_stats_defines" => self.eval_calls = macros(map.next_value()?),
                "_specialized_instructions" => self.specialized = map.next_value()?,
                "metadata" => self.metadata = map.next_value()?,
                "" => return Err(A::Error::custom("a key is empty")),
                key if self.values == Values::Plain => {
                    self.add(key, map.next_value::<u64>()?.into()).map_err(A::Error::custom)?
                }
                key => self
                    .add_text(key, map.next_value::<&RawValue>()?.get())
                    .map_err(A::Error::custom)?,
            }
        }
        // `EVAL_CALL_KINDS` is the size of the array.
        self.eval_calls.retain(|_, name| name != "KINDS");
        Ok(())
    }
}

/// What `bm-DATE-VERSION-HASH[-FLAGS]/bm-…-VERSION-HASH-pystats[-BENCHMARK].json` says.
#[derive(Default)]
struct FileName {
    benchmark: Option<String>,
    release: Option<String>,
    commit: Option<String>,
    flags: Option<String>,
}

impl FileName {
    fn of(source: &Source) -> Self {
        let name = source.name();
        let Some((run, rest)) =
            name.strip_suffix(".json").and_then(|stem| stem.rsplit_once("-pystats"))
        else {
            return Self::default();
        };
        let benchmark = rest.strip_prefix('-').map(str::to_owned);
        let mut fields = run.rsplit('-').filter(|_| run.starts_with("bm-")).map(str::to_owned);
        let (commit, release) = (fields.next(), fields.next());
        let folder = source
            .path()
            .parent()
            .and_then(|folder| folder.file_name())
            .unwrap_or_default()
            .to_string_lossy();
        let flags = commit
            .as_ref()
            .and_then(|commit| Some(folder.split_once(&format!("-{commit}-"))?.1.to_owned()));
        Self { benchmark, release, commit, flags }
    }

    fn add_facts(&self, run: &mut Run) {
        for (fact, value) in [
            (Fact::RELEASE, &self.release),
            (Fact::COMMIT, &self.commit),
            (Fact::BUILD_FLAGS, &self.flags),
        ] {
            if let Some(value) = value {
                run.provenance.entry(fact.to_owned()).or_insert_with(|| value.clone());
            }
        }
    }
}
