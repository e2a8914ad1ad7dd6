//! The dump folder, which others use too.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::lock::{Access, Lock};
use super::progress::Tell;
use super::{platform, private};
use crate::formats::pystats::is_dump_name;

/// Set for a recorded command, to the dump folder that is held for it.
const HELD: &str = "PYSTATS_DIFF_LOCK";

/// How a recording gets along with others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Each command gets a private folder, if the system allows it.
    Private,
    /// The same, but no other recording runs meanwhile.
    PrivateInTurn,
    /// Commands write to the folder that everyone sees, so recordings take turns.
    Shared,
}

/// A dump folder that exists for as long as this does.
pub struct DumpFolder {
    pub path: PathBuf,
    pub is_private: bool,
    lock: Lock,
    is_ours: bool,
}

impl DumpFolder {
    pub fn claim(path: &Path, sharing: Sharing, tell: Tell) -> Result<Self> {
        let context = || format!("{}: cannot be made as the dump folder", path.display());
        let path = std::path::absolute(path).with_context(context)?;
        ensure!(
            env::var_os(HELD).is_none_or(|held| held != path),
            "this command is itself being recorded, and recordings cannot be nested"
        );
        path.parent().map(fs::create_dir_all).transpose().with_context(context)?;
        let is_private = sharing != Sharing::Shared && private::is_possible();
        // A private folder is mounted on the shared one, which nobody may remove meanwhile.
        let access = match sharing {
            Sharing::Private if is_private => Access::Shared,
            _ => Access::Exclusive,
        };
        let lock = Lock::beside(&path, access, |file| {
            tell(&format!("waiting for another recording, which holds {}", file.display()));
        })?;
        let is_ours = !path.is_dir();
        if is_ours {
            lock.mark();
        }
        fs::create_dir_all(&path).with_context(context)?;
        Ok(Self { path, is_private, lock, is_ours })
    }

    /// Prepares a command, and notes what is now in the folder that it will write to.
    pub fn watch(&self, command: &mut Command) -> Result<Watch> {
        command.env(HELD, &self.path);
        let own = self.is_private.then(temporary_folder).transpose()?;
        let folder = own.as_ref().map_or(&*self.path, TempDir::path).to_owned();
        if self.is_private {
            private::mount(command, &std::path::absolute(&folder)?, &self.path)?;
        }
        let watch = || -> io::Result<_> {
            let sample = tempfile::tempfile_in(&folder)?.metadata()?;
            let names = fs::read_dir(&folder)?.map(|entry| Ok(entry?.file_name()));
            Ok(Watch { folder, before: names.collect::<io::Result<_>>()?, sample, _own: own })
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
        if (self.is_ours || self.lock.is_marked()) && self.lock.is_last() {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

pub fn temporary_folder() -> Result<TempDir> {
    TempDir::with_prefix("pystats-diff-").context("cannot make a temporary folder; check TMPDIR")
}

pub struct Watch {
    folder: PathBuf,
    before: BTreeSet<OsString>,
    /// A file made there at the start, for the owner and the time that the file system gives.
    sample: Metadata,
    _own: Option<TempDir>,
}

/// What has appeared in the folder.
#[derive(Default)]
pub struct Arrivals {
    /// Files that a command of ours may have written, by name.
    pub dumps: Vec<PathBuf>,
    /// How many others there are.
    pub foreign: usize,
}

impl Watch {
    pub fn arrivals(&self) -> Result<Arrivals> {
        let context = || format!("{}: cannot be listed after the run", self.folder.display());
        let mut arrivals = Arrivals::default();
        for entry in fs::read_dir(&self.folder).with_context(context)? {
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
