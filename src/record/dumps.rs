//! Takes a command's dumps out of the dump folder, and adds them up.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::folder::{Watch, temporary_folder};
use super::probe::Interpreter;
use crate::input;
use crate::model::{Fact, Run};

/// Reads one dump.
pub type Load<'a> = &'a (dyn Fn(&Path) -> Result<Run> + Sync);

/// The dumps of one execution of a command.
pub struct Dumps {
    pub count: usize,
    /// How many new files were not the command's, and so stayed in the dump folder.
    pub foreign: usize,
    /// The dumps added up, or `None` if there was no dump.
    pub sum: Result<Option<Run>>,
    /// The temporary folder that the dumps were moved to. Dropping it deletes them.
    store: TempDir,
}

impl Dumps {
    /// Moves the command's dumps out of the dump folder. It goes on after an unreadable dump, so
    /// that none is left behind.
    pub fn take(watch: &Watch, python: Option<&Interpreter>, load: Load) -> Result<Self> {
        let arrivals = watch.arrivals()?;
        let store = match temporary_folder() {
            Ok(store) => store,
            Err(error) => {
                arrivals.dumps.iter().for_each(|path| drop(fs::remove_file(path)));
                return Err(error);
            }
        };
        let mut dumps = Self { count: 0, foreign: arrivals.foreign, sum: Ok(None), store };
        for path in arrivals.dumps {
            let dump = load(&path);
            if dump
                .as_ref()
                .is_ok_and(|dump| python.is_some_and(|python| !python.may_have_written(dump)))
            {
                dumps.foreign += 1;
                continue;
            }
            let copied =
                fs::copy(&path, dumps.store.path().join(path.file_name().unwrap_or_default()));
            let moved = copied.and(fs::remove_file(&path));
            dumps.count += 1;
            dumps.sum = dumps.sum.and_then(|sum| {
                moved.with_context(|| format!("{}: cannot be moved", path.display()))?;
                add(sum, &path, dump).map(Some)
            });
        }
        Ok(dumps)
    }

    /// The path of the dump, if there is exactly one.
    pub fn only_file(&self) -> Option<PathBuf> {
        let first = fs::read_dir(self.store.path()).ok()?.next()?.ok()?;
        (self.count == 1).then(|| first.path())
    }

    /// Keeps the dumps from being deleted, and returns their folder.
    pub fn keep(&mut self) -> PathBuf {
        self.store.disable_cleanup(true);
        self.store.path().to_owned()
    }
}

/// What is wrong with the dumps of one execution.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(
        "wrote a dump that cannot be read; was a process killed as it ended, or is the disk full?"
    )]
    Unreadable,
    #[error(
        "was followed by dumps of different Python versions; pass --python to say whose are wanted"
    )]
    Mixed,
}

fn add(sum: Option<Run>, path: &Path, dump: Result<Run>) -> Result<Run> {
    // The reader's error is replaced, because it advises mending a file that is about to be deleted.
    let dump = without_file_name(dump.map_err(|_| Fault::Unreadable)?);
    let Some(sum) = sum else { return Ok(dump) };
    Ok(input::merge(sum, vec![(path, dump)]).map_err(|_| Fault::Mixed)?)
}

/// Removes the label and the folder that a dump's random file name gave it.
pub fn without_file_name(mut dump: Run) -> Run {
    dump.about.label.clear();
    dump.about.provenance.remove(Fact::FOLDER);
    dump
}
