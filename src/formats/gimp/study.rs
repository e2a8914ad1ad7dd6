//! One or two GIMP runs, aligned and ready to be judged and shown.

use std::borrow::Cow;

use super::figures::{raw, statistic, unit};
use super::keys::{self, group};
use super::signals::{self, MEMORY_FLOOR, Noise, PEAKS};
use super::variables::Kind;
use super::{align, sections};
use crate::compare::{Alignment, Comparison, Pair, Row, Slice};
use crate::document::{Block, Figure, Unit};
use crate::judge::{Examiner, Extent, Floor, FormatRules, Meaning, Meanings, Signal, Subject};
use crate::model::{BASE, HEAD, Key, Note, NoteKind, Run, Text, text};
use crate::report::{Layout, Section, Tables, Total, Words};

pub struct GimpStudy<'a> {
    pair: Pair<'a>,
    /// Says which of the base's names were changed to the head's.
    renames: Option<Note>,
}

impl<'a> GimpStudy<'a> {
    pub fn new(runs: &[&'a Run]) -> Self {
        let mut keys = Pair::original_keys(runs);
        let [base, head] = &mut keys;
        let renames = align::match_names(base, head);
        Self { pair: Pair::new(runs, keys), renames }
    }

    fn settings_note(&self) -> Option<Note> {
        let [base, head] = [BASE, HEAD].map(|side| self.pair.run(side));
        let is_setting =
            |name: &&String| name.starts_with(keys::GEGL_PREFIX) || *name == keys::DEDUCTION;
        let changes = base.about.provenance.keys().filter(is_setting).filter_map(|name| {
            let (from, to) =
                base.fact(name).zip(head.fact(name)).filter(|(from, to)| from != to)?;
            Some(text!(Text::code(name), " (", Text::code(from), " → ", Text::code(to), ")"))
        });
        let changes = Text::list(changes);
        (!changes.is_empty())
            .then(|| Note::new(NoteKind::Build, text!("The settings differ: ", changes, ".")))
    }
}

impl Alignment for GimpStudy<'_> {
    fn pair(&self) -> &Pair<'_> {
        &self.pair
    }

    fn join<'a>(&'a self, slice: Slice<'a>) -> Comparison<'a> {
        let mut comparison = Comparison::join(&self.pair, slice, |_| true);
        align::fill_zeros(&mut comparison);
        align::mark_unnamed_profiles(&mut comparison);
        align::equalize_samples(&mut comparison);
        align::average_variables(&mut comparison);
        comparison
    }
}

impl FormatRules for GimpStudy<'_> {
    fn meanings<'a>(&'a self, comparison: &'a Comparison) -> Meanings<'a> {
        let noise = Noise::new(comparison);
        Box::new(move |key| {
            let unit = unit(comparison, key);
            let counts = comparison.get(key.as_str()).and_then(Row::comparable);
            let values = counts.unwrap_or_default().map(|count| count as f64);
            let floor = match unit {
                Unit::Bytes => MEMORY_FLOOR,
                Unit::Nanoseconds if key.as_str() != keys::DURATION => {
                    noise.time_floor(key, values)
                }
                _ if align::counts_samples(key) => noise.count_floor(key, values),
                // A share must move by five percentage points.
                _ if key.as_str().ends_with("_millionths") => {
                    Floor { relative: 0.25, absolute: 5e4 }
                }
                _ => Floor { relative: 0.25, absolute: 3.0 },
            };
            let is_detail = match group(key) {
                "var" => PEAKS.iter().all(|(name, _)| Kind::Size.key(name, "max") != *key),
                "marker" => false,
                _ if unit != Unit::Nanoseconds => true,
                _ => comparison.is_pair() && !noise.holds_per_second(key, values),
            };
            Meaning { unit, floor, is_rare: false, is_detail }
        })
    }

    fn examiner(&self, subject: Subject) -> Examiner<'_> {
        Box::new(move |member| signals::evidence(&self.join(vec![subject.scale(*member, 1.0)])))
    }

    fn signals(&self, comparison: &Comparison, _: Extent) -> Vec<Signal> {
        signals::signals(comparison)
    }
}

impl Layout for GimpStudy<'_> {
    fn notes(&self, _: &Comparison) -> Vec<Note> {
        let notes = [self.renames.clone(), self.settings_note()];
        notes.into_iter().flatten().collect()
    }

    fn section_of(&self, key: &Key) -> Cow<'static, str> {
        sections::title_of(key).into()
    }

    fn words(&self) -> Words {
        Words {
            title: "GIMP log",
            file: "log",
            product: "GIMP",
            notable_change: 0.2,
            disclaimer: "These figures come from sampling the program at intervals. They are estimates, and vary from one recording to the next.",
        }
    }

    fn totals(&self, comparison: &Comparison) -> Vec<Total> {
        let whole =
            |key, unit| raw(comparison, key).map(|count| Some(Figure::Whole(count? as i128, unit)));
        let duration = raw(comparison, keys::DURATION);
        let per_duration = |key, factor: f64| {
            Tables::shares(raw(comparison, key), duration)
                .map(|rate| Some(Figure::Decimal(rate? * factor)))
        };
        let busy = if Noise::new(comparison).lengths_differ() {
            "The average number of busy threads"
        } else {
            ""
        };
        let total = Total::new;
        vec![
            total("Time recorded", "Time recorded", whole(keys::DURATION, Unit::Nanoseconds)),
            total("Samples", "", whole(keys::SAMPLES, Unit::Count)),
            total("Samples a second", "", per_duration(keys::SAMPLES, 1e9)),
            total(
                "Running time",
                "Time spent working",
                whole(keys::RUNNING.time, Unit::Nanoseconds),
            ),
            total("Threads running, on average", busy, per_duration(keys::RUNNING.time, 1.0)),
            total(
                "Peak memory use",
                "Peak memory use",
                statistic(comparison, "memory-used", "max"),
            ),
        ]
    }

    fn highlights(&self, tables: Tables) -> Vec<Block> {
        sections::busiest_libraries(tables.comparison, tables)
    }

    fn sections(&self, tables: Tables) -> Vec<Section> {
        sections::all(tables.comparison, tables)
    }
}
