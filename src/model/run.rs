//! One side of a comparison.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Count, Key, Set, Text};

/// Pairs of names and values whose meaning belongs to the kind of run, such as opcode numbers.
pub type NameTable = BTreeMap<String, String>;

/// The counters of one build on one workload.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Which format understands the keys.
    pub kind: String,
    pub label: String,
    /// The versions whose vocabulary fits the keys, oldest first. Empty if nothing is known.
    pub versions: Vec<String>,
    /// Where the run came from. [`Fact`] lists the names that reports use.
    pub provenance: BTreeMap<String, String>,
    pub tables: BTreeMap<String, NameTable>,
    /// What samples refer to. A key may repeat; its counts then add up.
    pub keys: Vec<Key>,
    pub samples: Vec<Sample>,
    /// Lines that were plainly not counters.
    pub skipped_lines: u64,
    pub notes: Vec<Note>,
}

/// The counts of one benchmark in one repeat.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    /// `None` if the input holds only sums.
    pub benchmark: Option<String>,
    /// 0 for the first run, whose counts reports show.
    pub repeat: usize,
    /// How many dumps or logs were added up, if that is known.
    pub files: Option<u64>,
    /// Positions in [`Run::keys`], with their counts.
    pub counts: Vec<(usize, Count)>,
}

/// Names in [`Run::provenance`].
pub struct Fact;

impl Fact {
    pub const COMMIT: &str = "commit";
    pub const FORK: &str = "fork";
    pub const BRANCH: &str = "branch";
    pub const DATE: &str = "date";
    /// The version that a build or a file name claims. It is a label, and decides nothing.
    pub const RELEASE: &str = "release";
    pub const BUILD_FLAGS: &str = "build_flags";
    /// Equal where the same list of benchmarks ran.
    pub const BENCHMARK_HASH: &str = "benchmark_hash";
    /// The benchmark that a run of sums may be, going by the name of its folder.
    pub const FOLDER: &str = "folder";
}

/// Something a reader of the report must know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub kind: NoteKind,
    pub text: Text,
}

/// What a note is about, most important first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoteKind {
    /// The sides appear not to have run the same work.
    Workload,
    /// A counter holds a value that cannot be true.
    Unreliable,
    /// Part of the input was left out.
    Skipped,
    /// What was compared, or how the input was read.
    Input,
    /// The sides were built or configured differently.
    Build,
    /// Where names for numbers came from.
    Names,
}

impl Note {
    pub fn new(kind: NoteKind, text: impl Into<Text>) -> Self {
        Self { kind, text: text.into() }
    }
}

impl Run {
    /// A run of one sample.
    pub fn of(files: Option<u64>, counters: impl IntoIterator<Item = (Key, Count)>) -> Self {
        let (keys, counts) =
            counters.into_iter().enumerate().map(|(at, (key, count))| (key, (at, count))).unzip();
        Self {
            keys,
            samples: vec![Sample { files, counts, ..Sample::default() }],
            ..Self::default()
        }
    }

    pub fn fact(&self, name: &str) -> Option<&str> {
        self.provenance.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn first_repeat(&self) -> impl Iterator<Item = &Sample> {
        self.samples.iter().filter(|sample| sample.repeat == 0)
    }

    pub fn repeats(&self) -> usize {
        self.samples.iter().map(|sample| sample.repeat + 1).max().unwrap_or(1)
    }

    /// The number of files in the first repeat, if it is known.
    pub fn files(&self) -> Option<u64> {
        self.first_repeat().try_fold(0u64, |sum, sample| Some(sum.saturating_add(sample.files?)))
    }

    pub fn benchmarks(&self) -> BTreeSet<&str> {
        self.first_repeat().filter_map(|sample| sample.benchmark.as_deref()).collect()
    }

    /// The first repeat's counts over all benchmarks. A key may repeat.
    pub fn counters(&self) -> impl Iterator<Item = (&Key, Count)> {
        self.first_repeat()
            .flat_map(|sample| &sample.counts)
            .map(|&(at, count)| (&self.keys[at], count))
    }

    /// Replaces each key for which `rename` has another.
    pub fn rekey(&mut self, mut rename: impl FnMut(&Key) -> Option<Key>) {
        for key in &mut self.keys {
            if let Some(renamed) = rename(key) {
                *key = renamed;
            }
        }
    }

    /// Adds the counts of `other`. A fact on which the two disagree is emptied.
    pub fn absorb(&mut self, other: Self) {
        if self.versions.is_empty() {
            self.versions = other.versions;
        } else if !other.versions.is_empty() {
            self.versions.retain(|version| other.versions.contains(version));
        }
        for (name, value) in other.provenance {
            let own = self.provenance.entry(name).or_insert_with(|| value.clone());
            if *own != value {
                own.clear();
            }
        }
        for (name, table) in other.tables {
            self.tables.entry(name).or_default().extend(table);
        }
        self.skipped_lines = self.skipped_lines.saturating_add(other.skipped_lines);
        self.notes.extend(other.notes);

        let offset = self.keys.len();
        self.keys.extend(other.keys);
        for mut sample in other.samples {
            sample.counts.iter_mut().for_each(|(at, _)| *at += offset);
            let same = |own: &&mut Sample| {
                own.benchmark == sample.benchmark && own.repeat == sample.repeat
            };
            match self.samples.iter_mut().find(same) {
                Some(own) => {
                    own.files = own.files.zip(sample.files).map(|(a, b)| a.saturating_add(b));
                    own.counts.extend(sample.counts);
                }
                None => self.samples.push(sample),
            }
        }
    }

    /// Leaves each key once, and each sample with one count a key, in the order of the keys.
    pub fn compact(&mut self) {
        let mut distinct = Set::default();
        let moved: Vec<usize> =
            self.keys.drain(..).map(|key| distinct.insert_full(key).0).collect();
        self.keys = distinct.into_iter().collect();
        for sample in &mut self.samples {
            sample.counts.iter_mut().for_each(|(at, _)| *at = moved[*at]);
            sample.sort();
        }
    }
}

impl Sample {
    /// Orders the counts by position, and adds up those of one position.
    pub fn sort(&mut self) {
        self.counts.sort_unstable_by_key(|&(at, _)| at);
        self.counts.dedup_by(|later, kept| {
            let same = later.0 == kept.0;
            if same {
                kept.1 += later.1;
            }
            same
        });
    }
}
