//! Our own file format: one run of any kind, a line at a time. `docs/formats.md` specifies it.

use std::fmt::Write;
use std::io::Read;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Problem, for_each_block, limits};
use crate::model::{Key, Note, NoteKind, Run, Sample, Set, Span, Text, parse_count};

pub const MAGIC: &str = "@pystats-diff-snapshot";
const VERSION: u32 = 1;

pub fn recognises(head: &[u8]) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MAGIC));
    FINDER.find(head).is_some_and(|at| {
        let before = head[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, None | Some(b'\n' | b'\r'))
    })
}

/// Writes a run. The same counts give the same bytes.
pub fn write(mut run: Run) -> String {
    fn directive(out: &mut String, name: &str, value: impl Serialize) {
        let _ = writeln!(out, "@{name} {}", serde_json::json!(value));
    }
    let mut out = format!("{MAGIC} {VERSION}\n");
    directive(&mut out, "kind", &run.kind);
    directive(&mut out, "label", &run.label);
    directive(&mut out, "versions", &run.versions);
    for fact in &run.provenance {
        directive(&mut out, "provenance", fact);
    }
    if run.skipped_lines > 0 {
        directive(&mut out, "skipped-lines", run.skipped_lines);
    }
    for note in &run.notes {
        directive(&mut out, "note", (note.kind, words_and_names(&note.text)));
    }
    for (table, entries) in &run.tables {
        for (name, value) in entries {
            directive(&mut out, "name", (table, name, value));
        }
    }

    run.compact();
    let mut order: Vec<usize> = (0..run.keys.len()).collect();
    order.sort_unstable_by_key(|&at| &run.keys[at]);
    let mut rank = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &at)| rank[at] = position);
    run.samples.sort_by(|a, b| (a.repeat, &a.benchmark).cmp(&(b.repeat, &b.benchmark)));
    for sample in &mut run.samples {
        directive(&mut out, "sample", (&sample.benchmark, sample.repeat, sample.files));
        sample.counts.sort_unstable_by_key(|&(at, _)| rank[at]);
        for &(at, count) in &sample.counts {
            out.extend([run.keys[at].as_str(), ": ", itoa::Buffer::new().format(count), "\n"]);
        }
    }
    out + "@end\n"
}

/// Words at even positions, names at odd ones.
fn words_and_names(text: &Text) -> Vec<String> {
    let mut parts = vec![String::new()];
    for span in &text.0 {
        match (span, parts.last_mut()) {
            (Span::Plain(words) | Span::Strong(words), Some(last)) => last.push_str(words),
            _ => parts.extend([span.as_str().to_owned(), String::new()]),
        }
    }
    parts
}

pub(super) fn read(content: &mut dyn Read) -> Result<Run, Problem> {
    let mut parser = Parser::default();
    let mut number = 0;
    for_each_block(content, &mut Vec::new(), |block| {
        let block = str::from_utf8(block)
            .map_err(|_| Problem::new("is not UTF-8; save the snapshot as UTF-8"))?;
        block.lines().flat_map(|line| line.split('\r')).try_for_each(|line| {
            number += 1;
            if number - parser.counts as u64 > limits::LINES_WITHOUT_A_COUNTER {
                return Err(Problem::too_much_text(number));
            }
            parser.line(line.trim()).map_err(|problem| Problem { line: Some(number), ..problem })
        })
    })?;
    if parser.state != State::Ended {
        return Err(Problem::at(
            number,
            "the snapshot is cut off before its `@end` line; copy or write it again",
        ));
    }
    let Parser { mut run, keys, .. } = parser;
    if (0..run.repeats()).any(|repeat| run.samples.iter().all(|sample| sample.repeat != repeat)) {
        return Err(Problem::at(
            number,
            "the snapshot lacks the `@sample` of a repeat; copy or write it again",
        ));
    }
    if !run.benchmarks().is_empty() && run.samples.iter().any(|sample| sample.benchmark.is_none()) {
        return Err(Problem::at(
            number,
            "only some samples name a benchmark; name all of them or none",
        ));
    }
    run.keys = keys.into_iter().collect();
    Ok(run)
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Before,
    Inside,
    Ended,
}

#[derive(Default)]
struct Parser {
    state: State,
    run: Run,
    keys: Set<Key>,
    budget: limits::KeyBudget,
    counts: usize,
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<(), Problem> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        match self.state {
            State::Before => {
                let Some(version) = line.strip_prefix(MAGIC) else { return Ok(()) };
                if version.trim().parse() != Ok(VERSION) {
                    let version = Problem::quote(version.trim());
                    return Err(Problem::new(format!(
                        "snapshot format {version} is unknown to this release; upgrade pystats-diff"
                    )));
                }
                self.state = State::Inside;
                Ok(())
            }
            State::Inside if line.starts_with('@') => self.directive(line),
            State::Inside => self.counter(line),
            State::Ended => Err(Problem::new(
                "text follows `@end`; to add snapshots up, use `pystats-diff convert`",
            )),
        }
    }

    fn directive(&mut self, line: &str) -> Result<(), Problem> {
        fn parse<T: DeserializeOwned>(line: &str, value: &str) -> Result<T, Problem> {
            serde_json::from_str(value).map_err(|_| damaged(line))
        }
        let (name, value) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let run = &mut self.run;
        match name {
            "@kind" => run.kind = parse(line, value)?,
            "@label" => run.label = parse(line, value)?,
            "@versions" => run.versions = parse(line, value)?,
            "@provenance" => run.provenance.extend([parse::<(String, String)>(line, value)?]),
            "@skipped-lines" => run.skipped_lines = parse(line, value)?,
            "@note" => {
                let (kind, parts): (NoteKind, Vec<String>) = parse(line, value)?;
                let span = |(at, part): (usize, String)| {
                    if at % 2 == 0 { Span::Plain(part.into()) } else { Span::Code(part) }
                };
                run.notes
                    .push(Note::new(kind, Text(parts.into_iter().enumerate().map(span).collect())));
            }
            "@name" => {
                let (table, name, value): (String, String, String) = parse(line, value)?;
                run.tables.entry(table).or_default().insert(name, value);
            }
            "@sample" => {
                let (benchmark, repeat, files) = parse(line, value)?;
                if repeat >= limits::REPEATS {
                    return Err(Problem::new(format!(
                        "has over {} repeats, which is the limit",
                        limits::REPEATS
                    )));
                }
                run.samples.push(Sample { benchmark, repeat, files, counts: Vec::new() });
            }
            "@end" => self.state = State::Ended,
            _ => return Err(damaged(line)),
        }
        Ok(())
    }

    fn counter(&mut self, line: &str) -> Result<(), Problem> {
        let (key, count) = line.rsplit_once(':').ok_or_else(|| damaged(line))?;
        let (key, count) =
            (key.trim_end(), parse_count(count.trim_start()).ok_or_else(|| damaged(line))?);
        let at = match self.keys.get_index_of(key) {
            Some(at) => at,
            None => {
                Problem::check_key_length(key)?;
                self.budget.spend(key.len())?;
                self.keys.insert_full(Key::parse(key).ok_or_else(|| damaged(line))?).0
            }
        };
        self.counts += 1;
        if self.counts > limits::SNAPSHOT_COUNTS {
            return Err(Problem::new(format!(
                "has over {} counts, which is the limit",
                limits::SNAPSHOT_COUNTS
            )));
        }
        self.run.samples.last_mut().ok_or_else(|| damaged(line))?.counts.push((at, count));
        Ok(())
    }
}

fn damaged(line: &str) -> Problem {
    Problem::new(format!(
        "{} is not a line of a snapshot; mend it or write the snapshot again",
        Problem::quote(line)
    ))
}
