//! Counts one pyperformance benchmark in one process, unless the cache has that count already.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use tempfile::NamedTempFile;

use super::cache::{Cache, Shelf};
use super::key::{CacheKey, PACKAGE_DEPTH};
use super::pyperformance::{Benchmark, DRIVER, Loops};
use super::subject::Subject;
use crate::document::counted;
use crate::library::Library;
use crate::model::Run;
use crate::record::{
    Finished, Interpreter, Output, Session, command_for, make_repeatable, temporary_folder,
    without_file_name,
};

/// How much of a failing benchmark's error line a report quotes.
const QUOTED_CHARACTERS: usize = 160;

/// A benchmark that is ready to run.
pub struct Plan<'a> {
    pub benchmark: &'a Benchmark,
    pub loops: Loops,
    pub packages: Option<PathBuf>,
}

impl Plan<'_> {
    /// A hash of the benchmark's script, options and requirements.
    fn program(&self) -> CacheKey {
        let Benchmark { code, options, requirements, .. } = self.benchmark;
        CacheKey::new().and(code).and_all(options).and_all(requirements)
    }

    /// The loops and the program, as text that is equal in two runs that did the same work.
    pub fn description(&self) -> String {
        format!("loops {} of program {:.8}", self.loops, self.program().name())
    }
}

/// Counts benchmarks on one interpreter, and keeps the counts in the cache.
pub struct Counter<'a> {
    session: &'a Session<'a>,
    library: &'a Library,
    pub subject: &'a Subject,
    driver: PathBuf,
    bytecode: PathBuf,
    pub counts: PathBuf,
}

impl<'a> Counter<'a> {
    pub fn new(
        session: &'a Session<'a>,
        library: &'a Library,
        cache: &Cache,
        subject: &'a Subject,
    ) -> Result<Self> {
        let python = &subject.python;
        ensure!(
            !python.release().starts_with("3.11."),
            "{}: --pyperformance needs Python 3.12 or later, which can switch counting on and off",
            python.path.display()
        );
        let driver = CacheKey::new().and(DRIVER);
        let write = |folder: &Path| Ok(fs::write(folder.join("count.py"), DRIVER)?);
        Ok(Self {
            session,
            library,
            subject,
            driver: cache.made(Shelf::Packages, &driver, write)?.join("count.py"),
            bytecode: bytecode_folder(cache, python)?,
            counts: cache.growing(Shelf::Counts, &subject.identity().and(DRIVER))?,
        })
    }

    fn file(&self, plan: &Plan, repeat: usize) -> PathBuf {
        // The script may import the modules beside it, and read the data there.
        let folder = plan.benchmark.script.parent().unwrap_or(&plan.benchmark.script);
        let key = plan.program().and_state_of(folder, PACKAGE_DEPTH).and(plan.loops.to_string());
        self.counts.join(format!("{}-{repeat}.txt", key.name()))
    }

    /// The cached counts of this repeat, if there are any.
    pub fn recall(&self, plan: &Plan, repeat: usize) -> Option<Run> {
        self.library.load(&self.file(plan, repeat)).ok().map(without_file_name)
    }

    /// Runs the benchmark once. An error's text can follow the benchmark's name, as in "counted nothing".
    pub fn count(&self, plan: &Plan, repeat: usize, timeout: Duration) -> Result<Run> {
        let Plan { benchmark, loops, packages } = plan;
        let python = &self.subject.python;
        let mut command = benchmark_command(&python.path, packages)?;
        make_repeatable(&mut command, Some(&self.bytecode));
        command
            .arg(&self.driver)
            .arg(&benchmark.script)
            .arg(loops.to_string())
            .args(&benchmark.options);
        // A benchmark may leave files behind.
        let scratch = temporary_folder()?;
        let scratch_path = std::path::absolute(scratch.path())?;
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &scratch_path)));

        let output = self.session.settings.output;
        let (finished, dumps) =
            self.session.execute(command, output, Some(python), Some(timeout))?;
        check(&finished, timeout).inspect_err(|cause| {
            if output == Output::Hidden {
                let heading = format!("`{}` failed on {}:", benchmark.name, self.subject.name);
                self.session.progress.quote_once(&heading, cause.to_string(), &finished.output);
            }
        })?;
        let Some(dump) = dumps.only_file() else {
            bail!("wrote {} in place of one", counted(dumps.count, "dump"));
        };
        let run = dumps.sum?.filter(Run::has_counted).context("counted nothing")?;
        let kept = NamedTempFile::new_in(&self.counts)?;
        fs::copy(dump, kept.path())?;
        kept.persist(self.file(plan, repeat))?;
        Ok(run)
    }
}

/// A command for an interpreter that imports from `packages` first, and ignores the user's site-packages.
pub fn benchmark_command<'p>(
    python: &Path,
    packages: impl IntoIterator<Item = &'p PathBuf>,
) -> Result<Command> {
    let mut command = command_for(python);
    let inherited = env::var_os("PYTHONPATH").filter(|inherited| !inherited.is_empty());
    let folders: Vec<PathBuf> =
        packages.into_iter().cloned().chain(inherited.iter().flat_map(env::split_paths)).collect();
    if !folders.is_empty() {
        command.env("PYTHONPATH", env::join_paths(folders)?);
    }
    command.env("PYTHONNOUSERSITE", "1").env_remove("PYTHONSTATS").stdin(Stdio::null());
    Ok(command)
}

pub fn check(finished: &Finished, timeout: Duration) -> Result<()> {
    let seconds = counted(timeout.as_secs(), "second");
    ensure!(!finished.has_timed_out, "took over {seconds}, the limit of --timeout");
    let lines = || finished.output.lines().map(str::trim).filter(|line| !line.is_empty());
    // After a fatal error, Python goes on to print its threads and its modules.
    let fatal = lines().find(|line| line.starts_with("Fatal") || line.contains("Assertion `"));
    let words = fatal.or(lines().next_back()).map(|line| format!(": {line:.QUOTED_CHARACTERS$}"));
    ensure!(
        finished.status.success(),
        "ended with {}{}",
        finished.status,
        words.unwrap_or_default()
    );
    ensure!(!finished.left_processes, "left processes running");
    Ok(())
}

/// Where an interpreter keeps the bytecode of the modules that it imports.
pub fn bytecode_folder(cache: &Cache, python: &Interpreter) -> Result<PathBuf> {
    cache.growing(Shelf::Bytecode, &CacheKey::new().and(python.build()))
}
