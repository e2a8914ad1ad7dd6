//! What a reader makes of files, and how the loader calls it.

use std::io::Read;

use super::error::Problem;
use super::source::Source;
use crate::model::{Key, Run};

/// A kind of file that can be recognised and read.
pub trait FileKind: Sync {
    /// The name in a run's `kind`.
    fn kind(&self) -> &'static str;
    /// Whether a file that starts with these bytes (at most 4 KiB) is of this kind.
    fn recognises(&self, head: &[u8]) -> bool;
    /// Whether counts of this key combine as their maximum. It sets [`Key::is_maximum`] when a
    /// snapshot is read.
    fn is_maximum(&self, _key: &Key) -> bool {
        false
    }
    /// A reader for one thread.
    fn reader(&self) -> Box<dyn Reader + '_>;
}

/// Reads the files of one kind that one thread meets.
pub trait Reader {
    /// Reads one file. `head` is a copy of the first bytes of `content`. After an error, none of
    /// the file is counted.
    fn read(&mut self, source: &Source, head: &[u8], content: &mut dyn Read)
    -> Result<(), Problem>;
    fn finish(self: Box<Self>) -> Vec<Piece>;
}

/// The counts of files that lie in one folder and belong together.
#[derive(Debug)]
pub struct Piece {
    /// The first of those files in name order, at most [`Piece::NAMED_SOURCES`] of them.
    pub sources: Vec<Source>,
    pub scope: Scope,
    pub run: Run,
    pub fingerprints: Fingerprints,
}

/// A hash of one process's counts, by which a copy of its dump is recognised.
pub type Fingerprint = [u64; 2];

#[derive(Debug, Default)]
pub struct Fingerprints {
    /// One for each dump that is a file by itself.
    pub of_files: Vec<Fingerprint>,
    /// Each log, with one for each dump in it.
    pub of_logs: Vec<(Source, Vec<Fingerprint>)>,
}

/// How much of a run a [`Piece`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The counts of some processes, to be added to the other such pieces in their folder.
    Processes,
    /// The sums of one benchmark, whose name the run holds.
    Benchmark,
    /// The sums of a whole run, which must not be added to their own parts.
    Whole,
    /// No counts, but how long the benchmarks took.
    Timings,
}

impl Piece {
    pub const NAMED_SOURCES: usize = 20;

    pub fn new(source: &Source, scope: Scope, run: Run) -> Self {
        Self { sources: vec![source.clone()], scope, run, fingerprints: Fingerprints::default() }
    }
}
