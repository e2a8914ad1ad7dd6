//! Reduces one log to a run.

use std::collections::BTreeMap;
use std::io::Read;

use super::deduction::{Deduction, Sightings};
use super::profile::{Profile, Symbols};
use super::records::{self, Ending, Record};
use super::replay::{Replay, Stint, Timeline};
use super::stacks::Stacks;
use super::variables::Variables;
use super::{check_distinct, keys, spool_problem};
use crate::input::{Problem, limits};
use crate::model::{About, Count, Fact, Key, Map, Note, NoteKind, Run, Set};

/// Markers with any further text are counted together as "(others)".
const MOST_MARKER_TEXTS: usize = 200;
/// The settings that change how much work GEGL does, or how it shares it out.
const GEGL_SETTINGS: [&str; 6] =
    ["threads", "use-opencl", "quality", "tile-cache-size", "swap-compression", "mipmap-rendering"];

pub fn reduce(content: &mut dyn Read, rule: Deduction) -> Result<Run, Problem> {
    let mut thread_names: Set<String> = Set::default();
    let (mut sightings, mut stacks) = (Sightings::default(), Stacks::new());
    let mut replay = Replay::new(|stint: &Stint| {
        let known = thread_names.get_index_of(&stint.name);
        let thread = known.unwrap_or_else(|| thread_names.insert_full(stint.name.clone()).0);
        check_distinct(thread_names.len(), "thread names")?;
        stacks.add(thread, stint).map_err(spool_problem)?;
        sightings.add(stint)
    });
    let (mut symbols, mut variables) = (Symbols::new(), Variables::default());
    let mut markers = Markers::default();
    let mut provenance = BTreeMap::new();
    provenance.insert(
        keys::DEDUCTION.to_owned(),
        format!("--min-occurrences {} --min-share {}", rule.min_occurrences, rule.min_share),
    );
    let ending = records::read(content, |record| {
        match record {
            Record::Sample(sample) => replay.add(sample).and_then(|()| variables.add(sample))?,
            Record::Address(address, place) => symbols.add(address, place)?,
            Record::Variable { name, kind } => variables.define(name, kind)?,
            Record::Marker(text) => markers.add(text),
            Record::Version(text) => {
                provenance.extend(release(text).map(|release| (Fact::RELEASE.into(), release)));
            }
            Record::GeglSetting { name, value } if GEGL_SETTINGS.contains(&name) => {
                provenance.insert([keys::GEGL_PREFIX, name].concat(), keys::index(value));
            }
            Record::GeglSetting { .. } => {}
        }
        Ok(())
    })?;
    let timeline = replay.finish()?;
    if timeline.length.samples == 0 {
        return Err(Problem::new("the log ends before its first sample; record it again"));
    }

    let verdicts = sightings.verdicts(timeline.form, rule);
    let mut profile = Profile::new(&symbols, &thread_names);
    let profiled = stacks.for_each(timeline.form, |stack| {
        let verdict = stack.frames.first().and_then(|address| verdicts.get(address));
        profile.add(&stack, verdict.copied().unwrap_or(stack.running));
    });
    profiled.map_err(spool_problem)?;

    let timeline_counters = [
        (keys::SAMPLES, timeline.length.samples.into()),
        (keys::DURATION, Count::from(timeline.length.microseconds) * 1000),
        (keys::FAILED_BACKTRACES, timeline.failed_backtraces.into()),
    ];
    let counters = (timeline_counters.map(|(key, count)| (Key::new(key), count)).into_iter())
        .chain(profile.counters())
        .chain(variables.counters())
        .chain(markers.counters());
    let about = About {
        provenance,
        tables: [(keys::VARIABLE_TYPES.into(), variables.types.clone().into())].into(),
        notes: notes(ending, timeline, !thread_names.is_empty()),
        ..About::default()
    };
    let run = Run::of(about, Some(1), counters);
    if run.keys().len() > limits::DISTINCT_KEYS {
        return Err(Problem::too_many_keys());
    }
    Ok(run)
}

/// The version number, which ends the first line in every language.
fn release(text: &str) -> Option<String> {
    let mut words = text.lines().next()?.split_whitespace();
    words.rfind(|word| word.starts_with(|c: char| c.is_ascii_digit())).map(keys::index)
}

fn notes(ending: Ending, timeline: Timeline, has_threads: bool) -> Vec<Note> {
    let notes = [
        (
            ending == Ending::Open,
            NoteKind::Input,
            "a log is unfinished, as after a crash, and was read as far as it goes.",
        ),
        (
            ending == Ending::InsideSample,
            NoteKind::Skipped,
            "a log is unfinished, as after a crash; its last sample is cut off, and was left out.",
        ),
        (
            !has_threads,
            NoteKind::Input,
            "a log has no backtraces, so it gives no running time and no profile.",
        ),
        (
            has_threads && timeline.failed_backtraces > 0,
            NoteKind::Skipped,
            "where GIMP failed to take a backtrace, the sample counts for no thread.",
        ),
        (
            timeline.steps_back > 0,
            NoteKind::Input,
            "a log's clock steps back; each such sample counts as one sampling period.",
        ),
    ];
    notes.into_iter().filter(|note| note.0).map(|(_, kind, text)| Note::new(kind, text)).collect()
}

/// How many markers there were, in all and by text.
#[derive(Default)]
struct Markers {
    all: Count,
    by_text: Map<String, Count>,
}

impl Markers {
    fn add(&mut self, text: &str) {
        self.all += 1;
        let mut text = keys::index(&text.split_whitespace().collect::<Vec<_>>().join(" "));
        if text.is_empty() {
            return;
        }
        if self.by_text.len() >= MOST_MARKER_TEXTS && !self.by_text.contains_key(&text) {
            text = keys::OTHER_MARKERS.to_owned();
        }
        *self.by_text.entry(text).or_default() += 1;
    }

    fn counters(self) -> impl Iterator<Item = (Key, Count)> {
        let keyed = |(text, count): (String, _)| (keys::fill(keys::MARKER, [&text, ""]), count);
        self.by_text.into_iter().map(keyed).chain([(Key::new(keys::MARKERS), self.all)])
    }
}
