//! Hands each file of an input to its reader, on all cores.

use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rayon::prelude::*;

use super::copies::repeating_logs;
use super::error::{InputError, Problem};
use super::listing::{self, Links, Listing, SAME_FILE};
use super::piece::{FileKind, Piece, Reader, Scope};
use super::snapshot;
use super::source::Source;
use super::unpack::{HEAD_BYTES, Sink, read_head, unpack_file};
use crate::model::{Arrange, Map};

/// More threads than this only contend for the file system.
const MOST_THREADS: usize = 8;

/// Everything found in one input, in no fixed order.
#[derive(Default)]
pub struct Found {
    pub pieces: Vec<Piece>,
    pub problems: Vec<(Source, Problem)>,
    /// In a series, a folder with no files may be a run that crashed.
    pub folders: Vec<Source>,
}

impl Found {
    /// Whether the input has no counts of its own, and has links to files that are counted elsewhere.
    pub fn is_only_links(&self) -> bool {
        let is_link = |(_, problem): &(Source, Problem)| problem.message.starts_with(SAME_FILE);
        self.pieces.is_empty() && self.problems.iter().any(is_link)
    }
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
    /// Reads files, folders or, for `-`, standard input.
    pub fn read_all(&self, roots: &[&Path], links: Links) -> Result<Vec<Found>, InputError> {
        let listing = listing::list(roots, links);
        let mut all = self.read(&listing, &[]);
        let copies = repeating_logs(&all.pieces, links);
        if !copies.is_empty() && roots.iter().all(|root| root.is_file() || root.is_dir()) {
            // A sum cannot be taken apart, so everything is read again without those logs.
            all = self.read(&listing, &copies);
        } else if let Some((log, _)) = copies.into_iter().next() {
            let message =
                "repeats dumps that are files too; leave it out, or name a file and not a pipe";
            return Err(Problem::new(message).in_file(log));
        }
        let mut found: Vec<Found> = roots.iter().map(|_| Found::default()).collect();
        all.pieces.into_iter().for_each(|piece| found[piece.sources[0].input].pieces.push(piece));
        all.problems.into_iter().for_each(|problem| found[problem.0.input].problems.push(problem));
        all.folders.into_iter().for_each(|folder| found[folder.input].folders.push(folder));
        Ok(found)
    }

    fn read(&self, listing: &Listing, left_out: &[(Source, Problem)]) -> Found {
        let left_out: Map<&Source, &Problem> = left_out.iter().map(|(a, b)| (a, b)).collect();
        // Files of one folder are alike, and a reader is quicker on like files. So a batch is one
        // folder, unless that would leave too few batches for the threads.
        let folders = listing.files.chunk_by(|a, b| a.path().parent() == b.path().parent());
        let most = listing.files.len().div_ceil(2 * MOST_THREADS);
        let mut batches: Vec<&[Source]> = folders.flat_map(|folder| folder.chunks(most)).collect();
        batches.arrange_by_key(|batch| (batch[0].input, batch[0].path().as_os_str()));
        let are_taken: Vec<AtomicBool> = batches.iter().map(|_| false.into()).collect();
        // Each worker has to learn the keys for itself, so there are no more workers than cores.
        let cores = rayon::current_num_threads().div_ceil(self.side_by_side);
        let workers = cores.min(MOST_THREADS).min(batches.len());
        // Each starts at its own place, since the runs that one worker read are quicker to compare.
        let work = |number: usize| {
            let mut worker = Worker::new(self, &left_out);
            let start = number * batches.len() / workers;
            for at in (start..batches.len()).chain(0..start) {
                if !are_taken[at].swap(true, Ordering::Relaxed) {
                    batches[at].iter().for_each(|source| worker.visit(source));
                }
            }
            worker.finish()
        };
        let (problems, folders) = (listing.problems.clone(), listing.folders.clone());
        let mut found = Found { pieces: Vec::new(), problems, folders };
        for part in (0..workers).into_par_iter().map(work).collect::<Vec<_>>() {
            found.pieces.extend(part.pieces);
            found.problems.extend(part.problems);
            found.folders.extend(part.folders);
        }
        found
    }
}

struct Worker<'a> {
    walker: &'a Walker<'a>,
    left_out: &'a Map<&'a Source, &'a Problem>,
    /// One for each of the walker's kinds, made when it is first needed.
    readers: Vec<Option<Box<dyn Reader + 'a>>>,
    found: Found,
}

impl<'a> Worker<'a> {
    fn new(walker: &'a Walker<'a>, left_out: &'a Map<&'a Source, &'a Problem>) -> Self {
        Self {
            walker,
            left_out,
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

    fn finish(mut self) -> Found {
        for (kind, reader) in self.walker.kinds.iter().zip(self.readers) {
            for mut piece in reader.into_iter().flat_map(Reader::finish) {
                // Writing would make the piece stop sharing what it knows of its run.
                if piece.run.about.kind != kind.kind() {
                    piece.run.about.kind = kind.kind().to_owned();
                }
                self.found.pieces.push(piece);
            }
        }
        self.found
    }
}

impl Sink for Worker<'_> {
    fn file(&mut self, source: &Source, content: &mut dyn Read) -> Result<(), Problem> {
        if let Some(&problem) = self.left_out.get(source) {
            return Err(problem.clone());
        }
        self.walker.files_read.fetch_add(1, Ordering::Relaxed);
        let head = read_head(content, HEAD_BYTES)?;
        let mut content = head.as_slice().chain(content);
        if snapshot::recognises(&head) {
            let run = snapshot::read(&mut content, self.walker.kinds)?;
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

    fn folder(&mut self, source: Source) {
        self.found.folders.push(source);
    }

    fn problem(&mut self, source: &Source, problem: Problem) {
        self.found.problems.push((source.clone(), problem));
    }
}
