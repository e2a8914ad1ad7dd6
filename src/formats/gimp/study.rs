//! One or two GIMP runs, aligned and ready to be judged and shown.

use super::keys::{self, group};
use super::signals::{self, MEMORY_FLOOR, Noise, PEAKS};
use super::variables::{Kind, LOGS};
use super::{align, sections};
use crate::compare::{Comparison, Criteria, Floor, Meaning, Row};
use crate::document::{Block, Figure, Unit};
use crate::model::{BASE, Count, HEAD, Key, Note, NoteKind, Run, Shape, Text, text};
use crate::report::{Section, Study, Tables, Total, Vocabulary};

pub struct GimpStudy {
    pub comparison: Comparison,
    pub noise: Noise,
}

impl GimpStudy {
    pub fn new(mut runs: Vec<Run>) -> Self {
        let renames = match runs.as_mut_slice() {
            [base, head] => align::match_names(base, head),
            _ => None,
        };
        let mut comparison = Comparison::join(runs);
        align::fill_zeros(&mut comparison);
        align::mark_unnamed_profiles(&mut comparison);
        align::equalize_samples(&mut comparison);
        align::average_variables(&mut comparison);

        let mut study = Self { noise: Noise::new(&comparison), comparison };
        let notes = [renames, study.length_note(), study.settings_note()];
        study.comparison.notes.extend(notes.into_iter().flatten());
        study
    }

    fn length_note(&self) -> Option<Note> {
        let text = Text::marked(
            "The recordings differ in length, so a finding must show both in the running time and in the running time per second. To gate one fixed task, use `gimp.running_ns`.",
        );
        self.noise.lengths_differ().then(|| Note::new(NoteKind::Input, text))
    }

    fn settings_note(&self) -> Option<Note> {
        let [base, head] = [BASE, HEAD].map(|side| self.comparison.run(side));
        let is_setting =
            |name: &&String| name.starts_with(keys::GEGL_PREFIX) || *name == keys::DEDUCTION;
        let changes = base.provenance.keys().filter(is_setting).filter_map(|name| {
            let (from, to) =
                base.fact(name).zip(head.fact(name)).filter(|(from, to)| from != to)?;
            Some(text!(Text::code(name), " (", Text::code(from), " → ", Text::code(to), ")"))
        });
        let changes = Text::list(changes);
        (!changes.is_empty())
            .then(|| Note::new(NoteKind::Build, text!("The settings differ: ", changes, ".")))
    }

    /// The type that GIMP gives a variable.
    pub fn type_of(&self, variable: &str) -> Option<&str> {
        let mut runs = self.comparison.runs().iter().rev();
        runs.find_map(|run| Some(run.tables.get(keys::VARIABLE_TYPES)?.get(variable)?.as_str()))
    }

    /// One statistic of a variable, averaged over each side's logs.
    pub fn statistic(&self, variable: &str, statistic: &str) -> [Option<Figure>; 2] {
        let Some(kind) = self.type_of(variable).and_then(Kind::named) else { return [None; 2] };
        let sums = self.raw(kind.key(variable, statistic).as_str());
        let logs = self.raw(keys::fill(LOGS, [variable, ""]).as_str());
        [BASE, HEAD]
            .map(|side| Some(kind.figure(statistic, align::divide(sums[side]?, logs[side]?))))
    }

    /// The counts as recorded, before any scaling.
    pub fn raw(&self, key: &str) -> [Option<Count>; 2] {
        self.comparison.get(key).map_or([None; 2], |row| row.counts)
    }

    fn unit(&self, key: &Key) -> Unit {
        let is_size = || self.type_of(key.index()).and_then(Kind::named) == Some(Kind::Size);
        match group(key) {
            _ if key.as_str().ends_with("_ns") => Unit::Nanoseconds,
            "var" if key.shape() != Shape::of(LOGS) && is_size() => Unit::Bytes,
            _ => Unit::Count,
        }
    }
}

impl Study for GimpStudy {
    fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            title: "GIMP log",
            file: "log",
            product: "GIMP",
            notable_change: 0.2,
            disclaimer: "These figures come from sampling the program at intervals. They are estimates, and vary from one recording to the next.",
        }
    }

    fn meaning(&self, key: &Key) -> Meaning {
        let unit = self.unit(key);
        let counts = self.comparison.get(key.as_str()).and_then(Row::comparable);
        let values = counts.unwrap_or_default().map(|count| count as f64);
        let floor = match unit {
            Unit::Bytes => MEMORY_FLOOR,
            Unit::Nanoseconds if key.as_str() != keys::DURATION => {
                self.noise.time_floor(key, values)
            }
            _ if align::counts_samples(key) => self.noise.count_floor(key, values),
            // Five points, for a share.
            _ if key.as_str().ends_with("_millionths") => Floor { relative: 0.25, absolute: 5e4 },
            _ => Floor { relative: 0.25, absolute: 3.0 },
        };
        let is_detail = match group(key) {
            "var" => PEAKS.iter().all(|(name, _)| Kind::Size.key(name, "max") != *key),
            "marker" => false,
            _ if unit != Unit::Nanoseconds => true,
            _ => self.comparison.is_pair() && !self.noise.outlasts_length(key, values),
        };
        Meaning { section: sections::title_of(key).into(), unit, floor, is_detail }
    }

    fn criteria(&self) -> Criteria {
        // A log has no anchors: nothing in it stays put while the work does.
        Criteria { signals: signals::signals(self), ..Criteria::default() }
    }

    fn totals(&self) -> Vec<Total> {
        let whole =
            |key, unit| self.raw(key).map(|count| Some(Figure::Whole(count? as i128, unit)));
        let duration = self.raw(keys::DURATION);
        let per_duration = |key, factor: f64| {
            Tables::shares(self.raw(key), duration)
                .map(|rate| Some(Figure::Decimal(rate? * factor)))
        };
        let busy =
            if self.noise.lengths_differ() { "The average number of busy threads" } else { "" };
        let total = |label, plain_label, values| Total { label, plain_label, values };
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
            total("Peak memory use", "Peak memory use", self.statistic("memory-used", "max")),
        ]
    }

    fn highlights(&self, tables: &Tables) -> Vec<Block> {
        sections::busiest_libraries(self, *tables)
    }

    fn sections(&self, tables: &Tables) -> Vec<Section> {
        sections::all(self, *tables)
    }
}
