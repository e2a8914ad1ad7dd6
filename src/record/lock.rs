//! Locks a folder against other processes, through a file beside it.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result};

use super::{interrupt, platform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Shared,
    Exclusive,
}

/// A held lock. Its last holder removes the lock file.
pub struct Lock {
    path: PathBuf,
    file: File,
}

impl Lock {
    /// Waits until `folder` can be locked. If it is not free at once, `on_wait` is called with the
    /// lock file's path.
    pub fn beside(folder: &Path, access: Access, on_wait: impl FnOnce(&Path)) -> Result<Self> {
        let mut on_wait = Some(on_wait);
        loop {
            interrupt::check()?;
            if let Some(lock) = Self::if_free(folder, access)? {
                return Ok(lock);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait(&file_of(folder));
            }
            thread::sleep(interrupt::PAUSE * 5);
        }
    }

    pub fn if_free(folder: &Path, access: Access) -> Result<Option<Self>> {
        let path = file_of(folder);
        let file = try_lock(&path, access)
            .with_context(|| format!("{}: cannot be used as a lock", path.display()))?;
        Ok(file.map(|file| Self { path, file }))
    }

    /// Whether no other process holds the lock. This tries to make the lock exclusive, and a failed
    /// try may release it, so call this only when done with the folder.
    pub fn is_last(&self) -> bool {
        self.file.try_lock().is_ok() && platform::is_at(&self.file, &self.path).unwrap_or(false)
    }

    /// Sets a flag in the lock file, which the last holder can read with [`Lock::is_marked`].
    pub fn mark(&self) {
        // This fails unless we made the file, since it is otherwise open only for reading.
        let _ = self.file.set_len(1);
    }

    pub fn is_marked(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.len() > 0)
    }
}

fn file_of(folder: &Path) -> PathBuf {
    folder.with_added_extension("lock")
}

fn try_lock(path: &Path, access: Access) -> io::Result<Option<File>> {
    let file = match File::create_new(path) {
        Ok(file) => platform::let_everyone_read(&file).map(|()| file)?,
        Err(error) if error.kind() == ErrorKind::AlreadyExists => match open_existing(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        },
        Err(error) => return Err(error),
    };
    let locked = match access {
        Access::Shared => file.try_lock_shared(),
        Access::Exclusive => file.try_lock(),
    };
    match locked {
        // The last holder may have removed this file since it was opened.
        Ok(()) => Ok(platform::is_at(&file, path)?.then_some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Opens the file read-only. That is enough for locking, and works on another user's file too.
fn open_existing(path: &Path) -> io::Result<File> {
    if !fs::symlink_metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a plain file; remove it"));
    }
    File::open(path)
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_last() {
            platform::remove_lock_file(&self.path);
        }
    }
}
