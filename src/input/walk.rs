//! Hands each file of an input to its reader, on all cores.

use std::io::Read;
use std::num::NonZero;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use walkdir::WalkDir;

use super::error::{InputError, Problem};
use super::litter::is_litter;
use super::piece::{FileKind, Piece, Reader, Scope};
use super::snapshot;
use super::source::Source;
use super::unpack::{HEAD_BYTES, Sink, read_head, unpack_file};
use crate::threads::both;

/// More threads than this only contend for the file system.
const MOST_THREADS: usize = 8;

/// Everything found in one input, in no fixed order.
#[derive(Default)]
pub struct Found {
    pub pieces: Vec<Piece>,
    pub problems: Vec<(Source, Problem)>,
}

/// How the files of inputs are read.
#[derive(Clone, Copy)]
pub struct Walker<'a> {
    /// Tried in order.
    pub kinds: &'a [&'a dyn FileKind],
    /// How many inputs are being loaded at once, and so share the cores.
    pub side_by_side: usize,
    /// Counts the files read, for a progress display.
    pub files_read: &'a AtomicU64,
}

impl Walker<'_> {
    /// Reads a file, a folder or, for `-`, standard input.
    pub fn read_all(&self, root: &Path) -> Result<Found, InputError> {
        if root == Path::new("-")
            || !root
                .metadata()
                .map_err(|error| Problem::from(error).in_file(root.display()))?
                .is_dir()
        {
            let mut worker = Worker::new(self);
            worker.visit(&Source::new(root, root.into()));
            return Ok(worker.finish());
        }
        // The listing is streamed, so memory does not grow with the number of files.
        let listing = WalkDir::new(root).follow_links(true).min_depth(1).into_iter();
        let listing = Mutex::new(listing.filter_entry(|entry| !is_litter(entry.file_name())));
        let work = || {
            let mut worker = Worker::new(self);
            let next = || listing.lock().unwrap_or_else(PoisonError::into_inner).next();
            while let Some(entry) = next() {
                match entry {
                    Ok(entry) if entry.file_type().is_file() => {
                        worker.visit(&Source::new(root, entry.into_path()))
                    }
                    Ok(_) => {}
                    Err(error) => worker.unlisted(root, error),
                }
            }
            worker.finish()
        };
        let threads = thread::available_parallelism()
            .map_or(1, NonZero::get)
            .div_ceil(self.side_by_side)
            .min(MOST_THREADS);
        Ok(on_threads(threads, &work))
    }
}

fn on_threads(threads: usize, work: &(impl Fn() -> Found + Sync)) -> Found {
    if threads <= 1 {
        return work();
    }
    let (mut found, more) = both(work, || on_threads(threads - 1, work));
    found.pieces.extend(more.pieces);
    found.problems.extend(more.problems);
    found
}

struct Worker<'a> {
    walker: &'a Walker<'a>,
    /// One for each of the walker's kinds, made when it is first needed.
    readers: Vec<Option<Box<dyn Reader + 'a>>>,
    found: Found,
}

impl<'a> Worker<'a> {
    fn new(walker: &'a Walker<'a>) -> Self {
        Self {
            walker,
            readers: walker.kinds.iter().map(|_| None).collect(),
            found: Found::default(),
        }
    }

    fn visit(&mut self, source: &Source) {
        if source.is_packed_copy() && !source.is_whole_input() {
            self.problem(source, Problem::foreign("is a packed copy of what lies beside it"));
        } else if let Err(problem) = unpack_file(source, self) {
            self.problem(source, problem);
        }
    }

    fn unlisted(&mut self, root: &Path, error: walkdir::Error) {
        let path = error.path().unwrap_or(root).to_owned();
        // An editor's lock file is a link to nowhere.
        if path != root && path.file_name().is_some_and(is_litter) {
            return;
        }
        let problem = match error.into_io_error() {
            Some(error) => error.into(),
            None => Problem::new("is a link to a folder that holds it; remove the link"),
        };
        self.problem(&Source::new(root, path), problem);
    }

    fn finish(mut self) -> Found {
        for (kind, reader) in self.walker.kinds.iter().zip(self.readers) {
            for mut piece in reader.into_iter().flat_map(Reader::finish) {
                piece.run.about.kind = kind.kind().to_owned();
                self.found.pieces.push(piece);
            }
        }
        self.found
    }
}

impl Sink for Worker<'_> {
    fn file(&mut self, source: &Source, content: &mut dyn Read) -> Result<(), Problem> {
        self.walker.files_read.fetch_add(1, Ordering::Relaxed);
        let head = read_head(content, HEAD_BYTES)?;
        let mut content = head.as_slice().chain(content);
        if snapshot::recognises(&head) {
            let run = snapshot::read(&mut content)?;
            self.found.pieces.push(Piece::new(source, Scope::Whole, run));
            return Ok(());
        }
        let Some(at) = self.walker.kinds.iter().position(|kind| kind.recognises(&head)) else {
            let problem = Problem::foreign(
                "is neither text nor a log that this tool reads; if it is text, save it as UTF-8",
            );
            return Err(Problem { foreign: !source.name().ends_with(".txt"), ..problem });
        };
        self.readers[at].get_or_insert_with(|| self.walker.kinds[at].reader()).read(
            source,
            &head,
            &mut content,
        )
    }

    fn problem(&mut self, source: &Source, problem: Problem) {
        self.found.problems.push((source.clone(), problem));
    }
}
