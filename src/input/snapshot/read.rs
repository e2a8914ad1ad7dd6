//! Reads a snapshot of any released format.

use std::io::Read;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use serde::de::DeserializeOwned;

use crate::input::error::{KeyBudget, Problem};
use crate::input::limits;
use crate::input::lines::for_each_block;
use crate::input::piece::FileKind;
use crate::model::{
    About, Count, Counts, Extremes, Key, KeyId, Keys, Note, NoteKind, Run, Sample, Span, Text,
    Timing, Timings, grouped, parse_count,
};

pub const MAGIC: &str = "@pystats-diff-snapshot";
const NEWEST_FORMAT: u32 = 2;

pub fn recognises(head: &[u8]) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MAGIC));
    FINDER.find(head).is_some_and(|at| {
        let before = head[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, None | Some(b'\n' | b'\r'))
    })
}

pub fn read(content: &mut dyn Read, kinds: &[&dyn FileKind]) -> Result<Run, Problem> {
    let mut parser = Parser { kinds, ..Parser::default() };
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
    parser.finish().map_err(|cause| Problem::at(number, cause))
}

#[derive(Default, PartialEq)]
enum State {
    #[default]
    Before,
    Inside,
    Ended,
}

/// The lists of counters that a sample may have.
#[derive(Clone, Copy, Default)]
enum List {
    #[default]
    Sums,
    Lowest,
    Highest,
}

#[derive(Default)]
struct Parser<'a> {
    kinds: &'a [&'a dyn FileKind],
    state: State,
    about: About,
    timings: Option<Timings>,
    /// Each sample, after the number of its repeat and the name of its benchmark.
    samples: Vec<(usize, Option<String>, Sample)>,
    /// The counters since the last directive, and the list that they belong to.
    pending: Vec<(KeyId, Count)>,
    list: List,
    keys: Keys,
    budget: KeyBudget,
    counts: usize,
}

impl Parser<'_> {
    fn line(&mut self, line: &str) -> Result<(), Problem> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(());
        }
        match self.state {
            State::Before => {
                let Some(version) = line.strip_prefix(MAGIC) else { return Ok(()) };
                if !matches!(version.trim().parse(), Ok(1..=NEWEST_FORMAT)) {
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
        self.store_pending();
        let about = &mut self.about;
        match name {
            "@kind" => about.kind = parse(line, value)?,
            "@label" => about.label = parse(line, value)?,
            "@versions" => about.versions = parse(line, value)?,
            "@provenance" => about.provenance.extend([parse::<(String, String)>(line, value)?]),
            "@skipped-lines" => about.skipped_lines = parse(line, value)?,
            "@note" => {
                let (kind, parts): (NoteKind, Vec<String>) = parse(line, value)?;
                let span = |(at, part): (usize, String)| {
                    if at % 2 == 0 { Span::Plain(part.into()) } else { Span::Code(part) }
                };
                about
                    .notes
                    .push(Note::new(kind, Text(parts.into_iter().enumerate().map(span).collect())));
            }
            "@name" => {
                let (table, name, value): (String, String, String) = parse(line, value)?;
                Arc::make_mut(about.tables.entry(table).or_default()).insert(name, value);
            }
            "@sample" => {
                let (benchmark, repeat, files) = parse(line, value)?;
                if repeat >= limits::REPEATS {
                    return Err(Problem::new(format!(
                        "has over {} repeats, which is the limit",
                        limits::REPEATS
                    )));
                }
                self.samples.push((repeat, benchmark, Sample { files, ..Sample::default() }));
                self.list = List::Sums;
            }
            "@lowest" => self.list = List::Lowest,
            "@highest" => self.list = List::Highest,
            "@timings" => self.timings.get_or_insert_default().machine = parse(line, value)?,
            "@timing" => {
                let (name, mean, error): (String, f64, Option<f64>) = parse(line, value)?;
                if mean <= 0.0 || error.is_some_and(|error| error < 0.0) {
                    return Err(damaged(line));
                }
                self.timings.get_or_insert_default().by_name.insert(name, Timing { mean, error });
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
        let at = match self.keys.id_of(key) {
            Some(at) => at,
            None => {
                Problem::check_key_length(key)?;
                self.budget.spend(key.len())?;
                let mut key = Key::parse(key).ok_or_else(|| damaged(line))?;
                let kind = self.kinds.iter().find(|kind| kind.kind() == self.about.kind);
                key.is_maximum = kind.is_some_and(|kind| kind.is_maximum(&key));
                self.keys.insert(key)
            }
        };
        self.counts += 1;
        if self.counts > limits::SNAPSHOT_COUNTS {
            return Err(Problem::new(format!(
                "has over {} counts, which is the limit",
                limits::SNAPSHOT_COUNTS
            )));
        }
        self.samples.last().ok_or_else(|| damaged(line))?;
        self.pending.push((at, count));
        Ok(())
    }

    fn store_pending(&mut self) {
        let Some((.., sample)) = self.samples.last_mut().filter(|_| !self.pending.is_empty())
        else {
            return;
        };
        let list = match self.list {
            List::Sums => &mut sample.counts,
            List::Lowest => &mut sample.extremes.get_or_insert_with(Extremes::default).lowest,
            List::Highest => &mut sample.extremes.get_or_insert_with(Extremes::default).highest,
        };
        *list = Counts::new(list.iter().chain(self.pending.iter().copied()), &self.keys);
        self.pending.clear();
    }

    fn finish(self) -> Result<Run, &'static str> {
        let named = self.samples.iter().filter(|(_, name, _)| name.is_some()).count();
        if named > 0 && named < self.samples.len() {
            return Err("only some samples name a benchmark; name all of them or none");
        }
        let keys = self.keys.pooled();
        let repeats = grouped(self.samples.into_iter().map(|(repeat, name, sample)| {
            let sums = Run::new(About::default(), keys.clone(), sample);
            (
                repeat,
                match name {
                    Some(name) => sums.named(&name),
                    None => sums,
                },
            )
        }));
        if !repeats.iter().map(|(repeat, _)| *repeat).eq(0..repeats.len())
            || (repeats.is_empty() && self.timings.is_none())
        {
            return Err("the snapshot lacks the `@sample` of a repeat; copy or write it again");
        }
        let repeats = repeats.into_iter().map(|(_, parts)| Run::sum(parts)).collect();
        let mut run = Run::repeated(repeats);
        (run.about, run.timings) = (self.about.into(), self.timings);
        Ok(run)
    }
}

fn damaged(line: &str) -> Problem {
    Problem::new(format!(
        "{} is not a line of a snapshot; mend it or write the snapshot again",
        Problem::quote(line)
    ))
}
