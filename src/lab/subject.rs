//! An interpreter under test: one that the user named, or one built from a revision.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::build::{Build, Builder, Purpose};
use super::checkout::Revision;
use super::key::{CacheKey, PACKAGE_DEPTH};
use crate::library::Library;
use crate::model::{Fact, Run};
use crate::record::{Interpreter, Session};

pub struct Subject {
    /// What messages call this interpreter, such as "the base".
    pub name: String,
    pub python: Interpreter,
    /// The source tree that supplies the names of its failure kinds.
    pub source: Option<PathBuf>,
    /// The revision and the cache key of its build. `None` for an interpreter that the user named.
    built: Option<(Revision, Build)>,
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
        let source = Some(build.folder.clone()).filter(|tree| Interpreter::has_names(tree));
        Ok(Self { name, python, source, built: Some((revision.clone(), build)) })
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

    /// A cache key that changes with the interpreter's code and with its environment. A wrapper script, or
    /// a module on `sys.path`, can be edited without building again.
    pub(super) fn identity(&self) -> CacheKey {
        let Self { python, built, .. } = self;
        let key = match built {
            Some((_, build)) => build.key.clone(),
            None => CacheKey::new().and(&python.path).and_state_of(&python.path, 0),
        };
        let is_built = |folder: &Path| {
            built.as_ref().is_some_and(|(_, build)| folder.starts_with(&build.folder))
        };
        let folders = python.module_folders().iter().filter(|folder| !is_built(folder));
        let key = folders.fold(key, |key, folder| {
            key.and_state_of(
                folder,
                if folder.ends_with("site-packages") { 1 } else { PACKAGE_DEPTH },
            )
        });
        key.and(python.build()).and(python.settings().to_string())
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
