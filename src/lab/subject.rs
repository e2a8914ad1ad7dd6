//! An interpreter under test: one that the user named, or one built from a revision.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::build::{Builder, Purpose};
use super::checkout::Revision;
use super::key::CacheKey;
use crate::library::Library;
use crate::model::{Fact, Run};
use crate::record::{Interpreter, Session};

/// Large folders in `sys.path` that no benchmark imports from.
const UNUSED_FOLDERS: [&str; 4] = ["test", "idlelib", "site-packages", "__pycache__"];

pub struct Subject {
    /// What messages call this interpreter, such as "the base".
    pub name: String,
    pub python: Interpreter,
    /// The source tree that supplies the names of its failure kinds.
    pub source: Option<PathBuf>,
    /// The revision and the cache key of its build. `None` for an interpreter that the user named.
    built: Option<(Revision, CacheKey)>,
}

impl Subject {
    pub fn named(session: &Session, name: &str, path: &Path) -> Result<Self> {
        let python = session.probe(path)?;
        python.check_has_stats()?;
        Ok(Self { name: name.to_owned(), python, source: None, built: None })
    }

    pub fn built(builder: &Builder, revision: &Revision) -> Result<Self> {
        let build = builder.build(revision, Purpose::Counting)?;
        let name = format!("`{}`", revision.label);
        let python = builder.session.probe(&build.python);
        let python = python.with_context(|| format!("the build of {name} does not start"))?;
        python.check_has_stats()?;
        let source = Some(build.folder).filter(|tree| Interpreter::has_names(tree));
        Ok(Self { name, python, source, built: Some((revision.clone(), build.key)) })
    }

    /// Takes names from the tree that the user gave with `flag`, or else from the tree that the
    /// interpreter was built in.
    #[must_use]
    pub fn with_source(mut self, session: &Session, given: Option<&Path>, flag: &str) -> Self {
        let explain = |why: &String| {
            session.progress.tell(&format!(
                "note: {}: {why}, so failure kinds get the release's names; {flag} names a tree to use",
                self.python.path.display()
            ));
        };
        let build_tree =
            || self.source.as_deref().or_else(|| self.python.source().inspect_err(explain).ok());
        self.source = given.or_else(build_tree).map(Path::to_owned);
        self
    }

    pub fn revision(&self) -> Option<&Revision> {
        self.built.as_ref().map(|(revision, _)| revision)
    }

    /// A cache key that changes with the interpreter's code and with its environment.
    pub(super) fn identity(&self) -> CacheKey {
        let code = match &self.built {
            Some((_, key)) => key.clone(),
            None => self.state_of_files(),
        };
        code.and(self.python.build()).and(self.python.settings().to_string())
    }

    /// Hashes the size and time of the files on `sys.path` and of the interpreter's path. The
    /// standard library or a wrapper script can be edited without building again.
    fn state_of_files(&self) -> CacheKey {
        let is_used = |file: &DirEntry| {
            file.depth() == 0 || UNUSED_FOLDERS.iter().all(|name| file.file_name() != *name)
        };
        let folders = self.python.module_folders().iter().map(|folder| {
            let is_of_packages = folder.ends_with("site-packages");
            let walk = WalkDir::new(folder).max_depth(if is_of_packages { 1 } else { 6 });
            walk.sort_by_file_name().into_iter().filter_entry(is_used)
        });
        let state = |path: &Path| {
            let file = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
            Some(format!("{path:?} {} {:?}", file.len(), file.modified()))
        };
        let files = folders.flatten().flatten().filter_map(|file| state(file.path()));
        CacheKey::new().and(&self.python.path).and_all(files.chain(state(&self.python.path)))
    }

    /// Names the numbers in a run's keys. If we built the interpreter, the run also gets the
    /// revision's label, commit and date.
    pub fn complete(&self, library: &Library, run: &mut Run) -> Result<()> {
        if let Some(revision) = self.revision() {
            run.about.label.clone_from(&revision.label);
            let facts = [(Fact::COMMIT, &revision.name), (Fact::DATE, &revision.date)];
            let facts = facts.map(|(name, value)| (name.to_owned(), value.clone()));
            run.about.provenance.extend(facts.into_iter().filter(|_| revision.is_committed));
        }
        library.complete(run, self.source.as_deref())
    }
}
