//! Lets one recording at a time use a dump folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};

use super::{Tell, interrupt, platform};

/// Set for a recorded command, to the lock that is held for it.
pub const HELD: &str = "PYSTATS_DIFF_LOCK";

pub struct Lock {
    pub path: PathBuf,
    _file: File,
}

impl Lock {
    /// Waits for its turn.
    pub fn beside(folder: &Path, tell: Tell) -> Result<Self> {
        let path = folder.with_added_extension("lock");
        ensure!(
            std::env::var_os(HELD).is_none_or(|held| held != path),
            "this command is itself being recorded, and would wait for that recording for ever"
        );
        let context = || format!("{}: cannot be used as the dump folder's lock", path.display());
        let mut has_told = false;
        loop {
            interrupt::check()?;
            if let Some(file) = try_lock(&path).with_context(context)? {
                return Ok(Self { path, _file: file });
            }
            if !std::mem::replace(&mut has_told, true) {
                tell(&format!("waiting for another recording, which holds {}", path.display()));
            }
            thread::sleep(interrupt::PAUSE * 5);
        }
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = match File::create_new(path) {
        Ok(file) => platform::let_everyone_read(&file).map(|()| file)?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => match open_existing(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        },
        Err(error) => return Err(error),
    };
    match file.try_lock() {
        // The last holder may have removed this file since it was opened.
        Ok(()) => Ok(platform::is_at(&file, path)?.then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Reading is enough for locking, so the file may be another user's.
fn open_existing(path: &Path) -> io::Result<File> {
    if !fs::symlink_metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file; remove it"));
    }
    File::open(path)
}

impl Drop for Lock {
    fn drop(&mut self) {
        platform::remove_lock_file(&self.path);
    }
}
