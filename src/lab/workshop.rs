//! A source tree with its object files, in which one build after another is made.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::checkout::{Checkout, Revision};

/// Folders and files that are not copied to a finished build, since the interpreter runs without them.
const LEFT_BEHIND: [&str; 5] = ["Doc", "Misc", "PC", "PCbuild", "InternalDocs"];
const LEFT_BEHIND_EXTENSIONS: [&str; 3] = ["o", "a", "d"];

/// Runs one step of a build, and fails if the step does.
pub type Step<'a> = &'a dyn Fn(&str, Command) -> Result<()>;

pub struct Workshop {
    folder: PathBuf,
    tree: PathBuf,
}

impl Workshop {
    pub fn new(folder: PathBuf) -> Self {
        Self { tree: folder.join("cpython"), folder }
    }

    pub fn is_configured(&self) -> bool {
        self.folder.join("configured").exists()
    }

    pub fn build(
        &self,
        checkout: &Checkout,
        revision: &Revision,
        options: &[OsString],
        jobs: usize,
        step: Step,
    ) -> Result<()> {
        // This file exists during a build. If it is already there, an earlier build crashed, and
        // may have left half-written files that look up to date.
        let busy = self.folder.join("busy");
        if busy.exists() || !self.is_configured() {
            fs::remove_dir_all(&self.folder)?;
        }
        fs::create_dir_all(&self.tree)?;
        fs::write(&busy, "")?;
        checkout.write_out(revision, &self.tree, &self.folder.join("index"))?;
        let built = self.configure(options, step).and_then(|()| self.make(jobs, step));
        fs::remove_file(busy)?;
        built
    }

    fn configure(&self, options: &[OsString], step: Step) -> Result<()> {
        if !self.is_configured() {
            let mut configure = Command::new("sh");
            configure.current_dir(&self.tree).arg("./configure").args(options);
            step("configure", configure)?;
            fs::write(self.folder.join("configured"), "")?;
        }
        Ok(())
    }

    /// CPython's Makefile misses its dependencies on some headers, and rebuilds everything when most others
    /// change. So `make` is given the compiler's lists of what each file included instead.
    fn make(&self, jobs: usize, step: Step) -> Result<()> {
        let mut lists = Vec::new();
        for file in WalkDir::new(&self.tree) {
            let path = file?.into_path();
            if path.extension() == Some("d".as_ref()) && path.with_extension("o").exists() {
                lists.extend(fs::read(path)?);
            }
        }
        fs::write(self.folder.join("includes.mk"), lists)?;
        let mut make = Command::new("make");
        make.current_dir(&self.tree).env_remove("MAKEFLAGS").arg(format!("-j{jobs}"));
        make.args([
            "-f",
            "Makefile",
            "-f",
            "../includes.mk",
            "EXTRA_CFLAGS=-MMD -MP",
            "PYTHON_HEADERS=",
        ]);
        step("make", make)
    }

    /// Copies the built tree to `target`. The copy works because an interpreter finds its library
    /// relative to itself.
    pub fn copy_to(&self, target: &Path) -> Result<()> {
        let is_needed = |file: &DirEntry| {
            let is_any =
                |names: &[&str], name| names.iter().any(|listed| Some(listed.as_ref()) == name);
            !(file.depth() == 1 && is_any(&LEFT_BEHIND, Some(file.file_name()))
                || is_any(&LEFT_BEHIND_EXTENSIONS, file.path().extension()))
        };
        // Links are followed because extension modules are symbolic links into the workshop's tree.
        let files = WalkDir::new(&self.tree).follow_links(true).into_iter().filter_entry(is_needed);
        for file in files.flatten() {
            let copy = target.join(file.path().strip_prefix(&self.tree)?);
            let write = || -> Result<()> {
                if file.file_type().is_dir() {
                    return Ok(fs::create_dir_all(&copy)?);
                }
                fs::copy(file.path(), &copy)?;
                // The copy keeps its time, because a `.pyc` file is valid only while its source has
                // the same time.
                Ok(File::open(&copy)?.set_modified(file.metadata()?.modified()?)?)
            };
            write().with_context(|| format!("{}: cannot be written", copy.display()))?;
        }
        Ok(())
    }
}
