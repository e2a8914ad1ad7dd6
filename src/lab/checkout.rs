//! Reads the user's git checkout, and changes nothing in it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::compare::did_you_mean;
use crate::model::Map;
use crate::record::temporary_folder;

/// Stands for the working tree, with its uncommitted changes.
const WORKING_TREE: &str = ".";
const SHORT_ID: usize = 7;

/// Overrides for user settings that would make git write to the repository, or leave files out.
const OVERRIDES: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

pub struct Checkout {
    root: PathBuf,
    repository: PathBuf,
    objects: PathBuf,
    /// A temporary object store for uncommitted changes, so that git adds nothing to the user's repository.
    scratch: TempDir,
}

/// One state of the source.
#[derive(Clone, Debug)]
pub struct Revision {
    /// What reports call this revision.
    pub label: String,
    /// What names this revision on the command line: a short commit id, or `.`.
    pub name: String,
    /// The id of its git tree.
    pub tree: String,
    /// The full commit id. For uncommitted changes, it is that of the commit that they are based on.
    pub commit: String,
    pub is_committed: bool,
    pub title: String,
    pub date: String,
    pub parents: Vec<String>,
}

impl Checkout {
    pub fn open(folder: &Path) -> Result<Self> {
        ensure!(
            folder.is_dir(),
            "{}: no such folder; --checkout names a clone of CPython",
            folder.display()
        );
        let ask = |question: &[&str]| {
            let answer = output(git().current_dir(folder).arg("rev-parse").args(question));
            answer
                .with_context(|| format!("{}: cannot be read as a git checkout", folder.display()))
        };
        Ok(Self {
            root: ask(&["--show-toplevel"])?.into(),
            repository: ask(&["--absolute-git-dir"])?.into(),
            objects: folder.join(ask(&["--git-path", "objects"])?).canonicalize()?,
            scratch: temporary_folder()?,
        })
    }

    /// `name` is a branch, a tag, a commit, or `.` for the working tree.
    pub fn resolve(&self, name: &str) -> Result<Revision> {
        let revision =
            if name == WORKING_TREE { self.working_tree()? } else { self.committed(name)? };
        ensure!(
            !self.files(&revision, &["configure"])?.is_empty(),
            "`{name}` in {} has no `configure`; --checkout names a clone of CPython",
            self.root.display()
        );
        Ok(revision)
    }

    fn committed(&self, name: &str) -> Result<Revision> {
        let commit = format!("{name}^{{commit}}");
        let Ok(commit) = self.ask(&["rev-parse", "--verify", "--end-of-options", &commit]) else {
            let references = self.ask(&["for-each-ref", "--format=%(refname:short)"])?;
            let remote =
                references.lines().find(|reference| reference.ends_with(&format!("/{name}")));
            let hint = match did_you_mean(name, references.lines()) {
                _ if let Some(remote) = remote => format!("; did you mean `{remote}`?"),
                hint if hint.is_empty() => "; fetch it first".to_owned(),
                hint => hint,
            };
            bail!("{} has no revision `{name}`{hint}", self.root.display());
        };
        let revision = self.list(&["-1", &commit])?.pop().context("git listed no commit")?;
        let is_id = name.len() > SHORT_ID && commit.starts_with(name);
        Ok(if is_id { revision } else { Revision { label: name.to_owned(), ..revision } })
    }

    /// The working tree as a revision. It includes new files, unless they are ignored or lie
    /// outside the top-level folders that git tracks.
    fn working_tree(&self) -> Result<Revision> {
        let head = self.committed("HEAD")?;
        let (user_index, index) =
            (self.repository.join("index"), self.scratch.path().join("index"));
        if user_index.is_file() {
            fs::copy(&user_index, &index)?;
            // The copy keeps the index's time, which git needs in order to notice files that were
            // edited just as the index was written.
            File::options()
                .write(true)
                .open(&index)?
                .set_modified(user_index.metadata()?.modified()?)?;
        }
        let with_index =
            |args: &[&str]| output(self.git().env("GIT_INDEX_FILE", &index).args(args));
        let folders = self.ask(&["ls-tree", "-d", "-z", "--name-only", "HEAD"])?;
        let folders =
            folders.split('\0').filter(|name| !name.is_empty() && self.root.join(name).is_dir());
        let folders: Vec<&str> = folders.collect();
        with_index(&["add", "--update"])?;
        if !folders.is_empty() {
            with_index(&[&["--literal-pathspecs", "add", "--all", "--"], &*folders].concat())?;
        }
        let (label, tree) = ("working tree".to_owned(), with_index(&["write-tree"])?);
        Ok(match tree == head.tree {
            true => Revision { label, ..head },
            false => Revision {
                label,
                name: WORKING_TREE.to_owned(),
                tree,
                is_committed: false,
                title: "Uncommitted changes".to_owned(),
                parents: vec![head.commit.clone()],
                ..head
            },
        })
    }

    /// The revisions from `good` to `bad`, each the parent of the next. At a merge the path follows
    /// the first parent that descends from `good`.
    pub fn path(&self, good: &Revision, bad: &Revision) -> Result<Vec<Revision>> {
        ensure!(good.is_committed, "the working tree can be only the later end of the range");
        let range = format!("{}..{}", good.commit, bad.commit);
        let between = self.list(&["--ancestry-path", &range])?;
        let known: Map<&str, &Revision> = between
            .iter()
            .chain([good])
            .map(|revision| (revision.commit.as_str(), revision))
            .collect();
        let mut path = vec![bad];
        while let Some(&last) =
            path.last().filter(|last| !last.is_committed || last.commit != good.commit)
        {
            let Some(parent) = last.parents.iter().find_map(|id| known.get(id.as_str())) else {
                let fork = self.ask(&["merge-base", &good.commit, &bad.commit]).unwrap_or_default();
                let hint = match fork.get(..SHORT_ID) {
                    _ if fork == bad.commit => "; name the older one first".to_owned(),
                    Some(fork) => format!("; start from `{fork}`, where they part"),
                    None => String::new(),
                };
                bail!("`{}` does not descend from `{}`{hint}", bad.label, good.label);
            };
            path.push(parent);
        }
        ensure!(path.len() > 1, "`{}` and `{}` are the same commit", good.label, bad.label);
        Ok(path.into_iter().rev().cloned().collect())
    }

    /// The `git ls-tree` listing of `paths` in a revision. Paths that the revision lacks are left out.
    pub fn files(&self, revision: &Revision, paths: &[&str]) -> Result<String> {
        self.ask(&[&["ls-tree", &revision.tree, "--"], paths].concat())
    }

    /// Makes `folder` hold a revision. Only files that differ are written, so `make` sees what changed.
    pub fn write_out(&self, revision: &Revision, folder: &Path, index: &Path) -> Result<()> {
        let git = || {
            let mut git = self.git();
            git.current_dir(folder).env("GIT_WORK_TREE", folder).env("GIT_INDEX_FILE", index);
            git
        };
        // A cache that CI restored has the same files under new inodes. Without a refresh, git
        // would write them all again.
        let _ = output(git().args(["update-index", "-q", "--refresh"]));
        output(git().args(["read-tree", "--reset", "-u", &revision.tree])).map(drop)
    }

    fn list(&self, range: &[&str]) -> Result<Vec<Revision>> {
        let format = "--format=%H%x00%h%x00%T%x00%cI%x00%P%x00%s";
        let listing = self.ask(&[&["rev-list", format], range, &["--"]].concat())?;
        let revision = |line: &str| {
            let [commit, short, tree, date, parents, title] =
                line.splitn(6, '\0').map(str::to_owned).collect::<Vec<_>>().try_into().ok()?;
            let parents = parents.split_whitespace().map(str::to_owned).collect();
            let (label, name) = (short.clone(), short);
            Some(Revision { label, name, tree, commit, is_committed: true, title, date, parents })
        };
        Ok(listing.lines().filter_map(revision).collect())
    }

    fn ask(&self, args: &[&str]) -> Result<String> {
        output(self.git().args(args))
    }

    fn git(&self) -> Command {
        let mut git = git();
        git.current_dir(&self.root)
            .env("GIT_DIR", &self.repository)
            .env("GIT_WORK_TREE", &self.root)
            .env("GIT_OBJECT_DIRECTORY", self.scratch.path())
            .env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &self.objects);
        git
    }
}

fn git() -> Command {
    let mut git = Command::new("git");
    // A git hook that calls us has these set for its own repository.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"] {
        git.env_remove(name);
    }
    git.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).stdin(Stdio::null());
    git
}

fn output(git: &mut Command) -> Result<String> {
    let output = git.output().context("git cannot be run; is it installed?")?;
    ensure!(output.status.success(), "git: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}
