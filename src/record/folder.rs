//! The dump folder, which other processes and users write to as well.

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
use crate::model::{Arrange, Set};

/// An environment variable that a recorded command gets, with the dump folder's path. It lets a
/// nested recording refuse to start, where it might otherwise wait for our lock.
const HELD: &str = "PYSTATS_DIFF_LOCK";

/// How a recording shares the dump folder with other recordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Each command gets a private folder, if the system allows it.
    Private,
    /// Like `Private`, but no other recording may run at the same time.
    PrivateInTurn,
    /// Commands write to the folder that everyone sees, so recordings take turns.
    Shared,
}

/// A claim on the dump folder. The folder exists for as long as this value does.
pub struct DumpFolder {
    pub path: PathBuf,
    pub is_private: bool,
    lock: Lock,
    /// Whether this process created the folder.
    was_made_here: bool,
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
        // A private folder is mounted over the shared one, so it needs a shared lock to keep other
        // recordings from removing the mount point.
        let access = match sharing {
            Sharing::Private if is_private => Access::Shared,
            _ => Access::Exclusive,
        };
        let lock = Lock::beside(&path, access, |file| {
            tell(&format!("waiting for another recording, which holds {}", file.display()));
        })?;
        let was_made_here = !path.is_dir();
        if was_made_here {
            lock.mark();
        }
        fs::create_dir_all(&path).with_context(context)?;
        Ok(Self { path, is_private, lock, was_made_here })
    }

    /// Points a command at its dump folder, and notes which files are there before the command runs.
    pub fn watch(&self, command: &mut Command) -> Result<Watch> {
        command.env(HELD, &self.path);
        let private_folder = self.is_private.then(temporary_folder).transpose()?;
        let folder = private_folder.as_ref().map_or(&*self.path, TempDir::path).to_owned();
        if self.is_private {
            private::mount(command, &std::path::absolute(&folder)?, &self.path)?;
        }
        let watch = || -> io::Result<_> {
            let reference_file = tempfile::tempfile_in(&folder)?.metadata()?;
            let names = fs::read_dir(&folder)?.map(|entry| Ok(entry?.file_name()));
            Ok(Watch {
                folder,
                before: names.collect::<io::Result<_>>()?,
                reference_file,
                _private_folder: private_folder,
            })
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
    /// Removes the folder if a recording created it and it is empty, so that CPython goes back to
    /// printing its stats to stderr.
    fn drop(&mut self) {
        if (self.was_made_here || self.lock.is_marked()) && self.lock.is_last() {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

pub fn temporary_folder() -> Result<TempDir> {
    TempDir::with_prefix("pystats-diff-").context("cannot make a temporary folder; check TMPDIR")
}

/// The state of a dump folder before a command ran.
pub struct Watch {
    folder: PathBuf,
    before: Set<OsString>,
    /// The metadata of a file that we made in the folder at the start. It shows which owner and
    /// which time that file system gives our files.
    reference_file: Metadata,
    _private_folder: Option<TempDir>,
}

/// What has appeared in the folder.
#[derive(Default)]
pub struct Arrivals {
    /// The files that our command may have written, sorted by name.
    pub dumps: Vec<PathBuf>,
    /// How many other files have appeared.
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
        arrivals.dumps.arrange();
        Ok(arrivals)
    }

    fn may_be_ours(&self, file: &Metadata) -> bool {
        file.is_file()
            && platform::have_same_owner(file, &self.reference_file)
            && file.modified().ok() >= self.reference_file.modified().ok()
    }
}
