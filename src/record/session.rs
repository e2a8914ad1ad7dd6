//! One turn at the dump folder: probes, warm-ups and counted runs.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::dumps::{Dumps, Fault, Load, temporary_folder};
use super::folder::DumpFolder;
use super::interrupt::{self, Deferral};
use super::probe::{self, Interpreter};
use super::process::{self, Finished, Output};
use super::progress::Progress;
use super::{Tell, imports, lock, pyperf};
use crate::document::counted;
use crate::input;
use crate::model::{Fact, Note, NoteKind, Run, Text};

/// Who switches counting on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counting {
    FromStartUp,
    LeftToProgram,
}

#[derive(Debug)]
pub struct Settings {
    pub dump_folder: PathBuf,
    pub warm_up: bool,
    pub counting: Counting,
    /// The standard input of every run.
    pub input: Option<PathBuf>,
    pub output: Output,
    /// How long processes may outlive their command.
    pub patience: Duration,
}

/// A command to record.
pub struct Job<'a> {
    /// What messages call it, such as "the base".
    pub name: &'static str,
    pub program: &'a Path,
    pub args: &'a [OsString],
    pub python: Option<&'a Interpreter>,
}

/// Holds the dump folder's lock, and puts off Ctrl-C, until it is dropped.
pub struct Session<'a> {
    settings: Settings,
    load: Load<'a>,
    progress: Progress,
    folder: DumpFolder,
    // Dropped last.
    _deferral: Deferral,
}

/// What the executions of one job have given so far.
#[derive(Default)]
struct Takes {
    /// Builds of one version share the names of their `.pyc` files. In a common cache they would
    /// run each other's bytecode, or compile again at every turn.
    bytecode: Option<TempDir>,
    warm_up: Option<Dumps>,
    runs: Vec<(Run, Dumps)>,
}

impl<'a> Session<'a> {
    pub fn open(settings: Settings, load: Load<'a>, tell: Tell) -> Result<Self> {
        let deferral = Deferral::start()?;
        let folder = DumpFolder::claim(&settings.dump_folder, tell)?;
        let progress = Progress::new(settings.output, tell);
        Ok(Self { settings, load, progress, folder, _deferral: deferral })
    }

    /// Asks an interpreter about itself.
    pub fn probe(&self, python: &Path) -> Result<Interpreter> {
        // A bare name is looked up in PATH, whatever the current folder holds.
        ensure!(
            !python.is_dir() || python.parent() == Some(Path::new("")),
            "{}: is a folder; name the interpreter, such as {}",
            python.display(),
            python.join("python").display()
        );
        let mut command = probe::command(python);
        command.stdin(Stdio::null());
        let (finished, mut dumps) = self.execute(command, Output::Hidden, None)?;
        if dumps.count > 1 {
            self.set_aside(&mut dumps);
        }
        if !finished.status.success() {
            self.progress.quote(&finished.output);
            bail!(
                "{}: does not run as a Python interpreter ({}); if it is a build whose source folder has moved, build it again",
                python.display(),
                finished.status
            );
        }
        let mut interpreter = Interpreter::new(python, &finished.output)?;
        interpreter.sample = dumps.sum.ok().flatten().filter(|_| dumps.count == 1);
        Ok(interpreter)
    }

    /// Gives a run for each job. They take turns, so that whatever drifts meanwhile affects all.
    pub fn record(&mut self, jobs: &[Job], runs: usize) -> Result<Vec<Run>> {
        let warm_up = self.settings.warm_up;
        self.progress.start(jobs.len() * (runs + usize::from(warm_up)));
        let mut takes: Vec<Takes> = jobs.iter().map(|_| Takes::default()).collect();
        if warm_up {
            for (job, takes) in jobs.iter().zip(&mut takes) {
                self.warm_up(job, takes)?;
            }
        }
        for number in 1..=runs {
            for (job, takes) in jobs.iter().zip(&mut takes) {
                let run = self.run_once(job, takes, &format!("run {number} of {runs}"))?;
                takes.runs.push(run);
            }
        }
        self.progress.finish();
        let runs = jobs.iter().zip(takes).map(|(job, takes)| self.combine(job, takes)).collect();
        interrupt::check().and(runs)
    }

    fn warm_up(&self, job: &Job, takes: &mut Takes) -> Result<()> {
        let bytecode = takes.bytecode.insert(temporary_folder()?).path().to_owned();
        let (_, dumps) = self.run_once(job, takes, "warm-up")?;
        takes.warm_up = Some(dumps);
        if let Some(advice) = pyperf::check(&bytecode, job.args, self.settings.counting)? {
            self.progress.tell(&format!("note: {}: {advice}", job.name));
        }
        Ok(())
    }

    fn run_once(&self, job: &Job, takes: &Takes, step: &str) -> Result<(Run, Dumps)> {
        let subject = format!("{} ({step})", job.name);
        self.progress.begin_step(&subject);
        let command = self.command(job, takes.bytecode.as_ref().map(TempDir::path))?;
        let (finished, mut dumps) = self.execute(command, self.settings.output, job.python)?;
        if dumps.foreign > 0 {
            self.progress.tell(&format!(
                "note: left alone, and not counted: {} that another user, build or program put in {}",
                counted(dumps.foreign, "file"),
                self.folder.path.display()
            ));
        }
        if !finished.status.success() {
            if self.settings.output == Output::Hidden {
                self.progress.quote(&finished.output);
            }
            let is_second = takes.warm_up.is_some() && takes.runs.is_empty();
            let hint = "; its warm-up worked, so if it can run only once, pass --no-warm-up";
            bail!("{subject} failed with {}{}", finished.status, if is_second { hint } else { "" });
        }
        ensure!(
            !finished.left_processes,
            "{subject} left processes running, whose counts would be missing; they were stopped after {}: have it end them, or raise --wait",
            counted(self.settings.patience.as_secs(), "second")
        );
        let sum = std::mem::replace(&mut dumps.sum, Ok(None)).map_err(|error| {
            if matches!(error.downcast_ref(), Some(Fault::Mixed)) {
                self.set_aside(&mut dumps);
            }
            anyhow!("{subject} {error:#}")
        })?;
        // 3.12 writes a dump of zeros where later versions write none.
        let Some(run) = sum.filter(|run| run.counters().any(|(_, count)| count > 0)) else {
            let folder = self.folder.path.display();
            bail!("{subject} wrote no dump with counts to {folder}; {}", self.why_no_dump(job));
        };
        self.progress.end_step();
        Ok((run, dumps))
    }

    fn command(&self, job: &Job, bytecode: Option<&Path>) -> Result<Command> {
        let mut command = Command::new(job.program);
        if self.settings.counting == Counting::FromStartUp {
            command.env("PYTHONSTATS", "1");
            if job.python.is_some_and(|own| own.path == job.program && own.needs_option_to_count())
            {
                command.args(["-X", "pystats"]);
            }
        } else {
            command.env_remove("PYTHONSTATS");
        }
        if env::var_os("PYTHONHASHSEED").is_none_or(|seed| seed.is_empty()) {
            command.env("PYTHONHASHSEED", "0");
        }
        if let Some(bytecode) = bytecode {
            command.env("PYTHONPYCACHEPREFIX", bytecode).env_remove("PYTHONDONTWRITEBYTECODE");
        }
        let input = self.settings.input.as_ref().map(|path| {
            File::open(path).with_context(|| format!("{}: cannot be read", path.display()))
        });
        command.args(job.args).stdin(input.transpose()?.map_or_else(Stdio::null, Stdio::from));
        Ok(command)
    }

    /// However the command ends, its dumps leave the dump folder.
    fn execute(
        &self,
        mut command: Command,
        output: Output,
        python: Option<&Interpreter>,
    ) -> Result<(Finished, Dumps)> {
        command.env(lock::HELD, &self.folder.lock.path);
        let watch = self.folder.watch()?;
        let finished = process::run(command, output, self.settings.patience);
        let dumps = Dumps::take(&watch, python, self.load);
        interrupt::check()?;
        Ok((finished?, dumps?))
    }

    fn why_no_dump(&self, job: &Job) -> &'static str {
        match (self.settings.counting, job.python) {
            (Counting::LeftToProgram, _) => {
                "with --no-auto-stats the program must call sys._stats_on(), as pyperf does with `--hook pystats`"
            }
            (Counting::FromStartUp, None) => "does it run a Python built with --enable-pystats?",
            (Counting::FromStartUp, Some(python)) if python.path == job.program => {
                "after -E or -I, add `-X pystats`; a process that calls os._exit() writes none"
            }
            (Counting::FromStartUp, Some(_)) => {
                "does it run the interpreter of --python, and pass PYTHONSTATS on (for 3.12, `-X pystats`)?"
            }
        }
    }

    /// Makes repeats of a job's runs.
    fn combine(&self, job: &Job, mut takes: Takes) -> Result<Run> {
        // An unrelated process of the same build shows only as one dump too many. Reports show the
        // first run, so that is one with the fewest.
        takes.runs.sort_by_key(|(_, dumps)| dumps.count);
        let (runs, mut dumps): (Vec<Run>, Vec<Dumps>) = takes.runs.into_iter().unzip();
        let most = dumps.last().map_or(0, |dumps| dumps.count);
        dumps.extend(takes.warm_up);
        let fewest = dumps.iter().map(|dumps| dumps.count).min().unwrap_or(0);
        for dumps in dumps.iter_mut().filter(|dumps| dumps.count > fewest) {
            self.set_aside(dumps);
        }

        let mut runs = runs.into_iter();
        let first = runs.next().context("nothing was run")?;
        let mut run =
            input::add_repeats(first, runs.map(|run| (Path::new("a later run"), run)).collect())?;
        // The arguments may be private, and only need to be told apart.
        if job.python.is_some_and(|python| python.path == job.program) {
            let mut checksum = flate2::Crc::new();
            checksum.update(job.args.join("\0".as_ref()).as_encoded_bytes());
            run.about
                .provenance
                .insert(Fact::COMMAND.to_owned(), format!("{:08x}", checksum.sum()));
        }
        if most > fewest {
            let text = format!(
                "one run wrote {} and another {most}: the number of processes varies, or an unrelated interpreter ended meanwhile.",
                counted(fewest, "dump")
            );
            run.about.notes.push(Note::new(NoteKind::Input, text));
        }
        match takes.bytecode.as_ref().map(TempDir::path) {
            Some(bytecode) if imports::has_forked_workers(bytecode) => {
                let text = "the workers of `multiprocessing` were not counted, because forked ones write no dump; use the start method `spawn`.";
                run.about.notes.push(Note::new(NoteKind::Unjudged, Text::marked(text)));
            }
            Some(bytecode) if imports::has_pool(bytecode) => {
                let text = "a `multiprocessing` pool's workers are not counted if `with` or `terminate()` kills them; end it with `close()` and `join()`.";
                run.about.notes.push(Note::new(NoteKind::Input, Text::marked(text)));
            }
            _ => {}
        }
        if let Some(python) = job.python {
            python.describe(&mut run);
        }
        Ok(run)
    }

    fn set_aside(&self, dumps: &mut Dumps) {
        self.progress.tell(&format!(
            "note: the {} of one run may include another program's, so they are kept in {}",
            counted(dumps.count, "dump"),
            dumps.keep().display()
        ));
    }
}
