//! What is known of a run apart from its counts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::note::Note;

/// Pairs of names and values whose meaning belongs to the kind of run, such as opcode numbers.
pub type NameTable = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct About {
    /// Which format understands the keys.
    pub kind: String,
    pub label: String,
    /// The versions whose vocabulary fits the keys, oldest first. Empty if nothing is known.
    pub versions: Vec<String>,
    /// Where the run came from. [`Fact`] lists the names that reports use.
    pub provenance: BTreeMap<String, String>,
    /// Shared, because every file of a run repeats them.
    pub tables: BTreeMap<String, Arc<NameTable>>,
    /// Lines that were plainly not counters.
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
    /// The version that a build or a file name claims. It is a label, and decides nothing.
    pub const RELEASE: &str = "release";
    pub const BUILD_FLAGS: &str = "build_flags";
    /// Equal where the same list of benchmarks ran.
    pub const BENCHMARK_HASH: &str = "benchmark_hash";
    /// Equal where the same command was recorded.
    pub const COMMAND: &str = "command_checksum";
    /// The benchmark that a run of sums may be, going by the name of its folder.
    pub const FOLDER: &str = "folder";
    const FAILED: &str = "failed.";

    /// The loops and the program that a benchmark was made to run.
    pub fn pinned(benchmark: &str) -> String {
        format!("pinned.{benchmark}")
    }

    /// Why a benchmark has no counts, in words that follow "it".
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

    /// Whether both name a commit, and not the same one.
    pub fn is_other_commit(&self, other: &Self) -> bool {
        let commits = self.fact(Fact::COMMIT).zip(other.fact(Fact::COMMIT));
        commits.is_some_and(|(ours, theirs)| !ours.starts_with(theirs) && !theirs.starts_with(ours))
    }

    /// Takes in what is known of another part of the run. A fact on which they disagree is emptied.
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
                Some(own) if name == Fact::COMMIT && is_same_commit => {
                    own.truncate(own.floor_char_boundary(value.len()));
                }
                Some(own) if own != value => own.clear(),
                Some(_) => {}
            }
        }
        for (name, table) in &other.tables {
            let own = self.tables.entry(name.clone()).or_insert_with(|| table.clone());
            if own != table {
                Arc::make_mut(own).extend(NameTable::clone(table));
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
