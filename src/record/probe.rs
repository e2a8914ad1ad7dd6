//! What an interpreter says about itself.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::formats::pystats::Table;
use crate::model::{Fact, NameTable, Run};

const SCRIPT: &str = include_str!("probe.py");
const ANSWER_MARK: &str = "pystats-diff probe: ";
/// The file that defines the failure kinds.
const SPECIALIZER: &str = "Python/specialize.c";

/// In a run's provenance: a checksum that changes when the interpreter is built again.
pub const BUILD: &str = "build";

#[derive(Debug, Deserialize)]
struct Answer {
    has_stats: bool,
    /// `sys.version`, which includes the time of the build.
    version: String,
    /// As `git describe --all --dirty` gives it.
    branch: String,
    commit: String,
    configure: String,
    executable: PathBuf,
    /// Folders that may be its source tree, the likelier first.
    sources: Vec<PathBuf>,
    /// `sys.path`.
    path: Vec<PathBuf>,
    /// A checksum of the environment and options that Python saw, which a wrapper script may have changed.
    settings: u32,
    opcodes: NameTable,
    specialized: NameTable,
}

/// A build of CPython.
#[derive(Debug)]
pub struct Interpreter {
    pub path: PathBuf,
    answer: Answer,
    checksum: u32,
    /// The dump that the probe wrote, which shows what this build's dumps look like.
    pub(super) sample: Option<Run>,
}

/// A command for `python` without the environment variables that differ from one shell or CI job to the next.
/// They would change [`Interpreter::settings`], and so keep cached counts from being reused.
pub fn command_for(python: &Path) -> Command {
    const NAMES: [&str; 7] = ["_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID"];
    const STARTS: [&str; 11] = [
        "TERM",
        "TMUX",
        "SSH_",
        "XDG_SESSION",
        "PYSTATS_DIFF_",
        "GITHUB_",
        "RUNNER_",
        "ACTIONS_",
        "INVOCATION_ID",
        "JOURNAL_STREAM",
        "SYSTEMD_",
    ];
    let mut command = Command::new(python);
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if NAMES.contains(&&*name) || STARTS.iter().any(|start| name.starts_with(start)) {
            command.env_remove(name);
        }
    }
    command
}

pub(super) fn command(python: &Path) -> Command {
    let mut command = command_for(python);
    command.args(["-B", "-X", "pystats", "-c", SCRIPT]);
    command
}

/// Whether the file's name is like `python`, `python3.13t` or `python_d.exe`.
pub fn is_named_like_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let rest = name.trim_end_matches(".exe").strip_prefix("python");
    rest.is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || "._dt".contains(c)))
}

impl Interpreter {
    /// Parses the output of [`command`].
    pub(super) fn new(path: &Path, output: &str) -> Result<Self> {
        let answer = output.lines().find_map(|line| line.strip_prefix(ANSWER_MARK));
        let answer: Answer =
            answer.and_then(|json| serde_json::from_str(json).ok()).with_context(|| {
                format!("{}: does not answer like a Python interpreter", path.display())
            })?;
        let mut checksum = flate2::Crc::new();
        checksum.update(answer.version.as_bytes());
        checksum.update(&fs::read(&answer.executable).unwrap_or_default());
        Ok(Self { path: path.to_owned(), answer, checksum: checksum.sum(), sample: None })
    }

    pub fn has_stats(&self) -> bool {
        self.answer.has_stats
    }

    pub fn check_has_stats(&self) -> Result<()> {
        ensure!(
            self.has_stats(),
            "{}: was built without --enable-pystats; build it with `./configure --enable-pystats && make`, or name a build that was",
            self.path.display()
        );
        Ok(())
    }

    /// The interpreter's `sys.path`.
    pub fn module_folders(&self) -> &[PathBuf] {
        &self.answer.path
    }

    /// A checksum of the environment variables and options that the interpreter runs with.
    pub fn settings(&self) -> u32 {
        self.answer.settings
    }

    pub fn release(&self) -> &str {
        self.answer.version.split_whitespace().next().unwrap_or_default()
    }

    pub fn branch(&self) -> Option<&str> {
        let described = self.answer.branch.as_str();
        let name =
            ["heads/", "tags/", "remotes/"].iter().find_map(|kind| described.strip_prefix(kind));
        Some(name.unwrap_or(described)).filter(|name| !name.is_empty())
    }

    /// Whether counting needs `-X pystats`. Only 3.12 does: 3.11 always counts, and later versions
    /// read `PYTHONSTATS`.
    pub(super) fn needs_option_to_count(&self) -> bool {
        self.release().starts_with("3.12.")
    }

    /// A checksum of the executable and its version string, which changes when it is built again.
    pub fn build(&self) -> String {
        format!("{:08x}", self.checksum)
    }

    /// Whether a folder has the source that names failure kinds.
    pub fn has_names(tree: &Path) -> bool {
        tree.join(SPECIALIZER).is_file()
    }

    /// The source tree that the interpreter was built from, or the reason why no tree can be trusted.
    pub fn source(&self) -> Result<&Path, String> {
        let is_its_tree = |tree: &&PathBuf| {
            let version = fs::read_to_string(tree.join("Include/patchlevel.h"));
            tree.is_absolute()
                && Self::has_names(tree)
                && version.is_ok_and(|header| header.contains(&format!("\"{}\"", self.release())))
        };
        let tree = self.answer.sources.iter().find(is_its_tree);
        let tree = tree.ok_or("its source folder was not found")?;
        let specializer = tree.join(SPECIALIZER);
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        if modified(&specializer) > modified(&self.answer.executable) {
            return Err(format!("{} has changed since it was built", specializer.display()));
        }
        Ok(tree)
    }

    /// Whether `dump` could be from this build. Every dump of one build flags the same instructions
    /// as specializable, whatever program ran.
    pub(super) fn may_have_written(&self, dump: &Run) -> bool {
        self.sample
            .as_ref()
            .is_none_or(|sample| Table::Flagged.of(&sample.about) == Table::Flagged.of(&dump.about))
    }

    /// Gives a run this build's tables and provenance.
    pub fn describe(&self, run: &mut Run) {
        Table::Opcodes.set(&mut run.about, self.answer.opcodes.clone());
        Table::Specialized.set(&mut run.about, self.answer.specialized.clone());
        let is_feature = |flag: &&str| {
            ["--enable-", "--disable-", "--with"].iter().any(|start| flag.starts_with(start))
                && !["--enable-pystats", "--disable-test-modules"].contains(flag)
        };
        let flags: Vec<&str> = self.answer.configure.split('\'').filter(is_feature).collect();
        let facts = [
            (Fact::RELEASE, self.release()),
            (Fact::COMMIT, &self.answer.commit),
            (Fact::BRANCH, self.branch().unwrap_or_default()),
            (Fact::BUILD_FLAGS, &flags.join(" ")),
            (BUILD, &self.build()),
        ];
        for (name, value) in facts.into_iter().filter(|(_, value)| !value.is_empty()) {
            run.about.provenance.insert(name.to_owned(), value.to_owned());
        }
    }
}
