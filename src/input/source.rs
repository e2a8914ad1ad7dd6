//! Where a file lies within an input.

use std::fmt;
use std::path::{Path, PathBuf};

const PACKED_ENDINGS: [&str; 11] =
    ["gz", "tgz", "zst", "tzst", "xz", "txz", "bz2", "tbz2", "tbz", "tar", "zip"];

/// A file on disk or in an archive.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Source {
    /// The path as the user knows it. An archive counts as a folder.
    path: PathBuf,
    /// How many components of `path` are the input itself.
    root_length: usize,
    /// The index of the file's input, among the inputs that are read together.
    pub input: usize,
}

impl Source {
    /// A file that is, or lies under, the input `root`.
    pub fn new(input: usize, root: &Path, path: PathBuf) -> Self {
        Self { path, root_length: root.components().count(), input }
    }

    /// An entry of this archive.
    pub fn entry(&self, name: &Path) -> Self {
        let inner =
            name.components().filter(|part| matches!(part, std::path::Component::Normal(_)));
        Self { path: self.path.components().chain(inner).collect(), ..*self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the user named this very file.
    pub fn is_whole_input(&self) -> bool {
        self.path.components().count() == self.root_length
    }

    /// Whether this is an archive or a compressed file that lies beside what it unpacks to.
    pub fn is_packed_copy(&self) -> bool {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let unpacked = unpacked_name(&name);
        unpacked != name && !unpacked.is_empty() && self.path.with_file_name(unpacked).exists()
    }

    /// The path below the input, or the file's name if it is the input.
    pub fn relative(&self) -> String {
        let below =
            self.path.iter().skip(self.root_length.min(self.path.iter().count().saturating_sub(1)));
        below.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// The file's name, without endings such as `.gz`.
    pub fn name(&self) -> String {
        unpacked_name(&self.path.file_name().unwrap_or_default().to_string_lossy()).to_owned()
    }

    /// The first name below the input, and whether it is that of a folder or an archive.
    pub fn first_step(&self) -> (String, bool) {
        let mut below = self.path.iter().skip(self.root_length);
        (below.next().unwrap_or_default().to_string_lossy().into_owned(), below.next().is_some())
    }

    /// Treats the first folder below the input as the input from now on.
    pub fn descend(&mut self) {
        self.root_length += 1;
    }

    /// The folders between the input and the file.
    pub fn folders(&self) -> Vec<String> {
        let parent = self.path.parent().unwrap_or(&self.path);
        parent
            .iter()
            .skip(self.root_length)
            .map(|part| unpacked_name(&part.to_string_lossy()).to_owned())
            .collect()
    }
}

/// A name without endings such as `.tar.gz`.
pub fn unpacked_name(mut name: &str) -> &str {
    while let Some((stem, ending)) = name.rsplit_once('.')
        && PACKED_ENDINGS.iter().any(|packed| packed.eq_ignore_ascii_case(ending))
    {
        name = stem;
    }
    name
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.path == Path::new("-") {
            f.write_str("standard input")
        } else {
            self.path.display().fmt(f)
        }
    }
}
