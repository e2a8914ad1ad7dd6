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
    /// What [`Key::is_maximum`] is for a key of this kind.
    fn is_maximum(&self, _key: &Key) -> bool {
        false
    }
    /// A reader for one thread.
    fn reader(&self) -> Box<dyn Reader + '_>;
}

/// Reads the files of one kind that one thread meets.
pub trait Reader {
    /// Reads one file, of which `head` previews the start. After a problem, none of it is counted.
    fn read(&mut self, source: &Source, head: &[u8], content: &mut dyn Read)
    -> Result<(), Problem>;
    fn finish(self: Box<Self>) -> Vec<Piece>;
}

/// The counts of files that lie in one folder and belong together.
#[derive(Debug)]
pub struct Piece {
    /// The first of those files by name, at most [`Piece::NAMED_SOURCES`].
    pub sources: Vec<Source>,
    pub scope: Scope,
    pub run: Run,
    pub fingerprints: Fingerprints,
}

/// Tells the counts of one process from those of any other.
pub type Fingerprint = [u64; 2];

#[derive(Debug, Default)]
pub struct Fingerprints {
    /// Of the processes that have a file to themselves.
    pub of_files: Vec<Fingerprint>,
    pub of_logs: Vec<(Source, Vec<Fingerprint>)>,
}

/// How much of a run a [`Piece`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Some processes, to be added to those beside them.
    Processes,
    /// Sums of the benchmark that its sample names.
    Benchmark,
    /// Sums of everything, which must not be added to their own parts.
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
