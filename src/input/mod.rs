//! From a path to a [`Run`]: folders, archives, compression and snapshots.
//!
//! Nothing here knows what the files mean; a [`Reader`] for each kind of run does.

mod assemble;
mod error;
mod expand;
pub mod limits;
mod lines;
mod litter;
mod merge;
pub mod snapshot;
mod source;
pub mod unpack;
mod walk;

use std::io::Read;
use std::path::Path;
use std::sync::atomic::AtomicU64;

pub use error::{InputError, Problem};
pub use lines::for_each_block;
pub use litter::is_litter;
pub use merge::{add_repeat, merge};
pub use source::Source;

use crate::model::Run;

/// A kind of file that can be recognised and read.
pub trait FileKind: Sync {
    /// The name in [`Run::kind`].
    fn kind(&self) -> &'static str;
    /// Whether a file that starts with these bytes (at most 4 KiB) is of this kind.
    fn recognises(&self, head: &[u8]) -> bool;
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
}

impl Piece {
    pub const NAMED_SOURCES: usize = 20;

    pub fn new(source: &Source, scope: Scope, run: Run) -> Self {
        Self { sources: vec![source.clone()], scope, run }
    }
}

/// What to do about a file that cannot be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadFiles {
    Refuse,
    Skip,
}

/// How to load inputs.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    /// Tried in order.
    pub kinds: &'a [&'a dyn FileKind],
    pub bad_files: BadFiles,
    /// How many inputs are being loaded at once, and so share the cores.
    pub side_by_side: usize,
    /// Counts the files read, for a progress display.
    pub files_read: &'a AtomicU64,
}

impl Loader<'_> {
    /// Loads a file, a folder or, for `-`, standard input.
    pub fn load(&self, path: &Path) -> Result<Run, InputError> {
        assemble::assemble(path, walk::read_all(self, path)?, self.bad_files)
    }
}
