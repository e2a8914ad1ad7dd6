//! The dump folder, which others use too.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::lock::Lock;
use super::{Tell, platform};
use crate::formats::pystats::is_dump_name;

/// A dump folder that exists, and that no other recording uses.
pub struct DumpFolder {
    pub path: PathBuf,
    pub lock: Lock,
    is_ours: bool,
}

impl DumpFolder {
    pub fn claim(path: &Path, tell: Tell) -> Result<Self> {
        let context = || format!("{}: cannot be made as the dump folder", path.display());
        let path = std::path::absolute(path).with_context(context)?;
        path.parent().map(fs::create_dir_all).transpose().with_context(context)?;
        let lock = Lock::beside(&path, tell)?;
        let is_ours = !path.is_dir();
        fs::create_dir_all(&path).with_context(context)?;
        Ok(Self { path, lock, is_ours })
    }

    /// Notes what is there now.
    pub fn watch(&self) -> Result<Watch<'_>> {
        let watch = || -> io::Result<_> {
            let sample = tempfile::tempfile_in(&self.path)?.metadata()?;
            let names = fs::read_dir(&self.path)?.map(|entry| Ok(entry?.file_name()));
            Ok(Watch { folder: &self.path, before: names.collect::<io::Result<_>>()?, sample })
        };
        watch().map_err(|error| io::Error::from(error.kind())).with_context(|| {
            format!(
                "{}: you must be able to list this folder and write to it; its owner can share it with `chmod 1777`",
                self.path.display()
            )
        })
    }
}

impl Drop for DumpFolder {
    /// Without the folder CPython prints to stderr, as it did before. One that holds files stays.
    fn drop(&mut self) {
        if self.is_ours {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

pub struct Watch<'a> {
    folder: &'a Path,
    before: BTreeSet<OsString>,
    /// A file made there at the start, for the owner and the time that the file system gives.
    sample: Metadata,
}

/// What has appeared in the folder.
#[derive(Default)]
pub struct Arrivals {
    /// Files that a command of ours may have written, by name.
    pub dumps: Vec<PathBuf>,
    /// How many others there are.
    pub foreign: usize,
}

impl Watch<'_> {
    pub fn arrivals(&self) -> Result<Arrivals> {
        let context = || format!("{}: cannot be listed after the run", self.folder.display());
        let mut arrivals = Arrivals::default();
        for entry in fs::read_dir(self.folder).with_context(context)? {
            let entry = entry.with_context(context)?;
            let name = entry.file_name();
            if self.before.contains(&name) {
                continue;
            }
            if name.to_str().is_some_and(is_dump_name)
                && entry.metadata().is_ok_and(|file| self.may_be_ours(&file))
            {
                arrivals.dumps.push(entry.path());
            } else {
                arrivals.foreign += 1;
            }
        }
        arrivals.dumps.sort();
        Ok(arrivals)
    }

    fn may_be_ours(&self, file: &Metadata) -> bool {
        file.is_file()
            && platform::have_same_owner(file, &self.sample)
            && file.modified().ok() >= self.sample.modified().ok()
    }
}
