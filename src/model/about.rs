//! What is known of a run apart from its counts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::note::Note;

/// Pairs of names and values whose meaning belongs to the kind of run, such as opcode numbers.
pub type NameTable = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct About {
    /// The name of the format that understands the run's keys.
    pub kind: String,
    pub label: String,
    /// The versions that could have written these keys, oldest first. Empty if nothing is known.
    pub versions: Vec<String>,
    /// Where the run came from. [`Fact`] lists the names that reports use.
    pub provenance: BTreeMap<String, String>,
    /// Name tables, by their names. They are in an `Arc` because every file of a run has the same tables.
    pub tables: BTreeMap<String, Arc<NameTable>>,
    /// How many lines of the input were plainly not counters.
    pub skipped_lines: u64,
    pub notes: Vec<Note>,
}

/// Names in [`About::provenance`].
pub struct Fact;

impl Fact {
    pub const COMMIT: &str = "commit";
    pub const FORK: &str = "fork";
    pub const BRANCH: &str = "branch";
    pub const DATE: &str = "date";
    /// The version that a build or a file name claims. It is only shown, and never used to decide anything.
    pub const RELEASE: &str = "release";
    pub const BUILD_FLAGS: &str = "build_flags";
    /// A hash that is equal in two runs of the same list of benchmarks.
    pub const BENCHMARK_HASH: &str = "benchmark_hash";
    /// A checksum that is equal in two recordings of the same command.
    pub const COMMAND: &str = "command_checksum";
    /// For a run of sums, the name of its folder, which may be the name of the benchmark that ran.
    pub const FOLDER: &str = "folder";
    const FAILED: &str = "failed.";

    /// The name of the fact that says which loop counts and which program a benchmark was made to run.
    pub fn pinned(benchmark: &str) -> String {
        format!("pinned.{benchmark}")
    }

    /// The name of the fact that says why a benchmark has no counts. Its value is a phrase that can
    /// follow the benchmark's name, such as "counted nothing".
    pub fn failed(benchmark: &str) -> String {
        format!("{}{benchmark}", Self::FAILED)
    }

    /// The reverse of [`Fact::failed`].
    pub(super) fn failed_benchmark(fact: &str) -> Option<&str> {
        fact.strip_prefix(Self::FAILED)
    }
}

impl About {
    pub fn fact(&self, name: &str) -> Option<&str> {
        self.provenance.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// Whether both runs name a commit, and the commits differ.
    pub fn is_other_commit(&self, other: &Self) -> bool {
        let commits = self.fact(Fact::COMMIT).zip(other.fact(Fact::COMMIT));
        commits.is_some_and(|(ours, theirs)| !ours.starts_with(theirs) && !theirs.starts_with(ours))
    }

    /// Merges in what is known of another part of the run. A fact on which the parts disagree becomes empty.
    pub fn absorb(&mut self, other: &Self) {
        if self.versions.is_empty() {
            self.versions.clone_from(&other.versions);
        } else if !other.versions.is_empty() {
            self.versions.retain(|version| other.versions.contains(version));
        }
        let is_same_commit = !self.is_other_commit(other);
        for (name, value) in &other.provenance {
            match self.provenance.get_mut(name) {
                None => drop(self.provenance.insert(name.clone(), value.clone())),
                // The files of one run abbreviate its commit to different lengths.
                Some(known) if name == Fact::COMMIT && is_same_commit => {
                    known.truncate(known.floor_char_boundary(value.len()));
                }
                Some(known) if known != value => known.clear(),
                Some(_) => {}
            }
        }
        for (name, table) in &other.tables {
            let merged = self.tables.entry(name.clone()).or_insert_with(|| table.clone());
            if merged != table {
                Arc::make_mut(merged).extend(NameTable::clone(table));
            }
        }
        self.skipped_lines = self.skipped_lines.saturating_add(other.skipped_lines);
        for note in &other.notes {
            if !self.notes.contains(note) {
                self.notes.push(note.clone());
            }
        }
    }
}
