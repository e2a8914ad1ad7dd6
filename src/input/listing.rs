//! Finds the files of inputs, each once however many links lead to it.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::error::Problem;
use super::litter::is_litter;
use super::source::Source;
use crate::model::Map;

pub const SAME_FILE: &str = "is the same file as";

/// The files that one input names.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<Source>,
    pub problems: Vec<(Source, Problem)>,
}

#[cfg(unix)]
fn identity(path: &Path) -> io::Result<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// A listing for each of `roots`, which are files, folders or `-`, and are to be added up.
pub fn list(roots: &[&Path]) -> Vec<Listing> {
    let mut listings: Vec<Listing> = roots.iter().map(|_| Listing::default()).collect();
    let mut names: Map<_, Vec<(usize, Source)>> = Map::default();
    for (at, &root) in roots.iter().enumerate() {
        if root == Path::new("-") {
            listings[at].files.push(Source::new(root, root.into()));
            continue;
        }
        let entries = WalkDir::new(root).follow_links(true).into_iter();
        for entry in entries.filter_entry(|own| own.depth() == 0 || !is_litter(own.file_name())) {
            match entry {
                // The input itself may be a pipe.
                Ok(entry)
                    if entry.file_type().is_file() || (entry.depth() == 0 && !root.is_dir()) =>
                {
                    let source = Source::new(root, entry.into_path());
                    match identity(source.path()) {
                        Ok(identity) => names.entry(identity).or_default().push((at, source)),
                        Err(error) => listings[at].problems.push((source, error.into())),
                    }
                }
                Ok(_) => {}
                Err(error) => listings[at].problems.extend(unlisted(root, error)),
            }
        }
    }
    for mut same in names.into_values() {
        if same.len() > 1 {
            // The name that a file has of its own says best which benchmark it belongs to.
            same.sort_by_cached_key(|(at, source)| (links_in(source.path()), *at, source.clone()));
        }
        let kept = same[0].1.clone();
        for (at, source) in same {
            // An input that the user names twice is meant twice.
            if source == kept {
                listings[at].files.push(source);
            } else {
                let problem = Problem::foreign(format!("{SAME_FILE} {kept}"));
                listings[at].problems.push((source, problem));
            }
        }
    }
    listings
}

fn links_in(path: &Path) -> usize {
    path.ancestors().filter(|part| part.is_symlink()).count()
}

fn unlisted(root: &Path, error: walkdir::Error) -> Option<(Source, Problem)> {
    let path: PathBuf = error.path().unwrap_or(root).to_owned();
    // An editor's lock file is a link to nowhere.
    if path != root && path.file_name().is_some_and(is_litter) {
        return None;
    }
    let problem = match error.into_io_error() {
        Some(error) => error.into(),
        None => Problem::new("is a link to a folder that holds it; remove the link"),
    };
    Some((Source::new(root, path), problem))
}

/// Whether `file` is one of the files of `root`, under any name.
pub fn holds(root: &Path, file: &Path) -> bool {
    let wanted = identity(file).ok();
    let files = list(&[root]).remove(0).files;
    wanted.is_some() && files.iter().any(|source| identity(source.path()).ok() == wanted)
}
