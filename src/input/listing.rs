//! Finds the files of inputs, each once however many links lead to it.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::error::Problem;
use super::litter::is_litter;
use super::source::Source;
use crate::model::{Arrange, Map, Set};

pub const SAME_FILE: &str = "is the same file as";

/// The files that some inputs name.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Source>,
    pub folders: Vec<Source>,
    pub problems: Vec<(Source, Problem)>,
}

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|file| (file.dev(), file.ino()))
}

/// The number that its folder lists a file under, unless it is a link or an input itself. Files with
/// different numbers are different, which saves asking the system about each.
#[cfg(unix)]
fn number_of(entry: &DirEntry) -> Option<u64> {
    (entry.depth() > 0 && !entry.path_is_symlink())
        .then(|| walkdir::os::unix::DirEntryExt::ino(entry))
}

#[cfg(not(unix))]
fn number_of(_: &DirEntry) -> Option<u64> {
    None
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<std::path::PathBuf> {
    path.canonicalize()
}

/// How to treat a file that is found under two names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// The inputs are parts of one run, so the file counts once.
    InOneRun,
    /// The inputs hold many runs, which may share the file. A mere link to another run is still not
    /// a new run.
    AmongRuns,
}

/// `roots` are files, folders or `-`.
pub fn list(roots: &[&Path], links: Links) -> Listing {
    let mut listing = Listing::default();
    let (mut all, mut numbers, mut may_repeat) = (Vec::new(), Set::default(), false);
    for (input, &root) in roots.iter().enumerate() {
        let source = |path: &Path| Source::new(input, root, path.into());
        if root == Path::new("-") {
            listing.files.push(source(root));
            continue;
        }
        let entries = WalkDir::new(root).follow_links(true).into_iter();
        for entry in
            entries.filter_entry(|entry| entry.depth() == 0 || !is_litter(entry.file_name()))
        {
            match entry {
                // The input itself may be a pipe.
                Ok(entry)
                    if entry.file_type().is_file() || (entry.depth() == 0 && !root.is_dir()) =>
                {
                    may_repeat |= !number_of(&entry).is_some_and(|number| numbers.insert(number));
                    all.push(source(entry.path()))
                }
                Ok(entry) if entry.file_type().is_dir() => {
                    listing.folders.push(source(entry.path()))
                }
                Ok(_) => {}
                Err(error) => {
                    let source = source(error.path().unwrap_or(root));
                    listing.problems.extend(unlisted(&source, error).map(|why| (source, why)));
                }
            }
        }
    }
    if !may_repeat {
        listing.files.extend(all);
        return listing;
    }
    let identities: Vec<_> =
        all.par_iter().with_min_len(1000).map(|source| identity(source.path())).collect();
    let mut names: Map<_, Vec<Source>> = Map::default();
    for (source, identity) in all.into_iter().zip(identities) {
        match identity {
            Ok(identity) => names.entry(identity).or_default().push(source),
            Err(error) => listing.problems.push((source, error.into())),
        }
    }
    for mut same in names.into_values() {
        if same.len() > 1 {
            // The name with the fewest symbolic links is kept, since it best says which benchmark
            // the file belongs to.
            same.arrange_by_key(|source| (links_in(source.path()), source.input, source.clone()));
        }
        let kept = same.remove(0);
        for source in same {
            let (path, first) = (source.path(), kept.path());
            // An input that the user names twice counts twice.
            let is_meant = path == first && roots[source.input] == roots[kept.input];
            let is_shared = || {
                source.input != kept.input
                    || (path.parent() != first.parent() && links_in(path) == links_in(first))
            };
            if is_meant || (links == Links::AmongRuns && is_shared()) {
                listing.files.push(source);
            } else {
                listing.problems.push((source, Problem::foreign(format!("{SAME_FILE} {kept}"))));
            }
        }
        listing.files.push(kept);
    }
    listing
}

fn links_in(path: &Path) -> usize {
    path.ancestors().filter(|part| part.is_symlink()).count()
}

fn unlisted(source: &Source, error: walkdir::Error) -> Option<Problem> {
    // An editor's lock file is a broken link, which must not be reported as an unreadable file.
    if !source.is_whole_input() && source.path().file_name().is_some_and(is_litter) {
        return None;
    }
    Some(match error.into_io_error() {
        Some(error) => error.into(),
        None => Problem::new("is a link to a folder that holds it; remove the link"),
    })
}

/// Whether `file` is one of the files of `root`, under any name.
pub fn holds(root: &Path, file: &Path) -> bool {
    let wanted = identity(file).ok();
    let files = list(&[root], Links::InOneRun).files;
    wanted.is_some() && files.iter().any(|source| identity(source.path()).ok() == wanted)
}
