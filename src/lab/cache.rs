//! The folder that keeps builds, packages and counts from one command to the next.
//!
//! An entry is the folder `SHELF/KEY`. Beside it, `KEY.size` holds the entry's size, and its
//! modification time is the entry's last use. `KEY.lock` exists while a process uses the entry.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::key::CacheKey;
use crate::model::Arrange;
use crate::record::{Access, Lock};

/// The prefix of a temporary folder, which holds an entry that is being made or removed.
const UNFINISHED: &str = "unfinished-";
const ABANDONED: Duration = Duration::from_hours(24);

#[derive(Clone, Copy, Debug)]
pub enum Shelf {
    /// Finished interpreters.
    Builds,
    /// Source trees with their object files, in which the next build starts.
    Workshops,
    Packages,
    Bytecode,
    Counts,
}

impl Shelf {
    const ALL: [Self; 5] =
        [Self::Builds, Self::Workshops, Self::Packages, Self::Bytecode, Self::Counts];
}

/// Dropping the cache removes the least recently used entries until the rest fit in `most_bytes`.
pub struct Cache {
    root: PathBuf,
    most_bytes: u64,
    /// Shared locks, which keep other processes from removing the entries that this process uses.
    in_use: Mutex<Vec<(PathBuf, Lock)>>,
}

impl Cache {
    /// Nothing is written until an entry is asked for.
    pub fn new(root: PathBuf, most_bytes: u64) -> Self {
        Self { root, most_bytes, in_use: Mutex::default() }
    }

    /// An entry that never changes. If it is new, `fill` writes it, and it appears whole or not at all.
    pub fn made(
        &self,
        shelf: Shelf,
        key: &CacheKey,
        fill: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let entry = self.hold(shelf, key)?;
        if entry.is_dir() {
            // Writing the size file again records the time of this use.
            let size = fs::read(size_file(&entry)).unwrap_or_default();
            let _ = fs::write(size_file(&entry), size);
        } else {
            let folder = TempDir::with_prefix_in(UNFINISHED, self.shelf(shelf));
            let folder = folder.with_context(|| self.unusable())?;
            fill(folder.path())?;
            // Another process may have finished the same entry meanwhile.
            fs::rename(folder.path(), &entry)
                .or_else(|error| if entry.is_dir() { Ok(()) } else { Err(error) })
                .with_context(|| self.unusable())?;
            self.open(&entry)?;
        }
        Ok(entry)
    }

    /// An entry that several processes may add to at once.
    pub fn growing(&self, shelf: Shelf, key: &CacheKey) -> Result<PathBuf> {
        let entry = self.hold(shelf, key)?;
        self.open(&entry).map(|()| entry)
    }

    /// An entry that no other process can use until the returned lock is dropped.
    pub fn exclusive(
        &self,
        shelf: Shelf,
        key: &CacheKey,
        on_wait: impl FnOnce(&Path),
    ) -> Result<(PathBuf, Lock)> {
        let entry = self.place(shelf, key)?;
        let lock = Lock::beside(&entry, Access::Exclusive, on_wait)?;
        self.open(&entry).map(|()| (entry, lock))
    }

    /// Gives up an entry of [`Cache::growing`], and removes it unless another process uses it.
    pub fn discard(&self, entry: &Path) {
        self.in_use
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .retain(|(held, _)| held != entry);
        remove(entry);
    }

    fn shelf(&self, shelf: Shelf) -> PathBuf {
        self.root.join(format!("{shelf:?}").to_lowercase())
    }

    fn place(&self, shelf: Shelf, key: &CacheKey) -> Result<PathBuf> {
        fs::create_dir_all(self.shelf(shelf)).with_context(|| self.unusable())?;
        Ok(self.shelf(shelf).join(key.name()))
    }

    fn hold(&self, shelf: Shelf, key: &CacheKey) -> Result<PathBuf> {
        let entry = self.place(shelf, key)?;
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        if in_use.iter().all(|(held, _)| *held != entry) {
            in_use.push((entry.clone(), Lock::beside(&entry, Access::Shared, |_| ())?));
        }
        Ok(entry)
    }

    /// Makes the entry's folder, and forgets its size, which is about to change.
    fn open(&self, entry: &Path) -> Result<()> {
        fs::create_dir_all(entry)
            .and_then(|()| fs::write(size_file(entry), ""))
            .with_context(|| self.unusable())
    }

    fn unusable(&self) -> String {
        format!("{}: cannot be used as the cache; name another with --cache", self.root.display())
    }

    /// Lists only folders with names that we would give, since the cache may hold the user's files too.
    /// An unfinished one is listed only once no process can still be filling it.
    fn entries(&self) -> impl Iterator<Item = PathBuf> {
        let is_removable = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            CacheKey::is_name(&name) || (name.starts_with(UNFINISHED) && age() > Some(ABANDONED))
        };
        let shelves = Shelf::ALL.into_iter().flat_map(|shelf| fs::read_dir(self.shelf(shelf)));
        (shelves.flatten().flatten())
            .filter(is_removable)
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        let in_use = std::mem::take(self.in_use.get_mut().unwrap_or_else(PoisonError::into_inner));
        if in_use.is_empty() {
            return;
        }
        drop(in_use);
        let mut entries: Vec<_> =
            self.entries().map(|entry| (last_use_and_size(&entry), entry)).collect();
        entries.arrange();
        let mut total: u64 = entries.iter().map(|((_, size), _)| size).sum();
        for ((_, size), entry) in entries {
            if total > self.most_bytes && remove(&entry) {
                total -= size;
            }
        }
    }
}

fn size_file(entry: &Path) -> PathBuf {
    entry.with_added_extension("size")
}

fn last_use_and_size(entry: &Path) -> (Option<SystemTime>, u64) {
    let file = size_file(entry);
    let noted = fs::read_to_string(&file).ok();
    let size = noted.as_ref().and_then(|size| size.parse().ok()).unwrap_or_else(|| {
        let files = WalkDir::new(entry).into_iter().flatten();
        let size: u64 = files.filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        if noted.is_some() {
            let _ = fs::write(&file, size.to_string());
        }
        size
    });
    let dated = fs::metadata(&file).or_else(|_| fs::metadata(entry));
    (dated.and_then(|dated| dated.modified()).ok(), size)
}

/// Removes an entry unless it is in use, and returns whether it did.
fn remove(entry: &Path) -> bool {
    let Ok(Some(_lock)) = Lock::if_free(entry, Access::Exclusive) else { return false };
    // The entry is renamed before it is deleted, so that half an entry is never taken for a whole one.
    let Some(Ok(bin)) = entry.parent().map(|shelf| TempDir::with_prefix_in(UNFINISHED, shelf))
    else {
        return false;
    };
    let _ = fs::remove_file(size_file(entry));
    fs::rename(entry, bin.path().join("removed")).is_ok()
}
