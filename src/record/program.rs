//! Records a command of the user's: a warm-up, and then the counted runs.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use tempfile::TempDir;

use super::bytecode::keeping_bytecode_in;
use super::dumps::{Dumps, Fault};
use super::folder::temporary_folder;
use super::probe::Interpreter;
use super::process::Output;
use super::pyperf::{self, Counting};
use super::session::Session;
use super::{imports, interrupt};
use crate::document::counted;
use crate::input;
use crate::model::{Arrange, Fact, Note, NoteKind, Run, Text};

/// A program that spawns workers writes one dump itself, and its resource tracker another.
const DUMPS_WITHOUT_WORKERS: usize = 2;

/// How a command is run.
#[derive(Debug)]
pub struct Manner {
    pub warm_up: bool,
    pub counting: Counting,
    /// The standard input of every run.
    pub input: Option<PathBuf>,
}

/// A command to record.
pub struct Job<'a> {
    /// What messages call it, such as "the base".
    pub name: &'a str,
    pub program: &'a Path,
    pub args: &'a [OsString],
    pub python: Option<&'a Interpreter>,
}

impl<'a> Job<'a> {
    /// The interpreter, if the command runs it directly and not through a script.
    fn direct_python(&self) -> Option<&'a Interpreter> {
        self.python.filter(|python| python.path == self.program)
    }
}

pub struct Recorder<'a> {
    pub session: &'a Session<'a>,
    pub manner: &'a Manner,
}

/// What the executions of one job have given so far.
#[derive(Default)]
struct Executions {
    /// The job's private bytecode cache. Builds of one version give their `.pyc` files the same names, so in
    /// a common cache they would run each other's bytecode, or compile again at every turn.
    bytecode: Option<TempDir>,
    warm_up: Option<Dumps>,
    runs: Vec<(Run, Dumps)>,
}

impl Recorder<'_> {
    /// Returns a run for each job. The jobs take turns, so that any drift in the machine affects all alike.
    pub fn record(&self, jobs: &[Job], runs: usize) -> Result<Vec<Run>> {
        let warm_up = self.manner.warm_up;
        self.session.progress.start(jobs.len() * (runs + usize::from(warm_up)));
        let mut executions: Vec<Executions> = jobs.iter().map(|_| Executions::default()).collect();
        if warm_up {
            for (job, executions) in jobs.iter().zip(&mut executions) {
                self.warm_up(job, executions)?;
            }
        }
        for number in 1..=runs {
            for (job, executions) in jobs.iter().zip(&mut executions) {
                let run = self.run_once(job, executions, &format!("run {number} of {runs}"))?;
                executions.runs.push(run);
            }
        }
        self.session.progress.finish();
        let runs = jobs
            .iter()
            .zip(executions)
            .map(|(job, executions)| self.combine(job, executions))
            .collect();
        interrupt::check().and(runs)
    }

    fn warm_up(&self, job: &Job, executions: &mut Executions) -> Result<()> {
        let bytecode = executions.bytecode.insert(temporary_folder()?).path().to_owned();
        let (_, dumps) = self.run_once(job, executions, "warm-up")?;
        executions.warm_up = Some(dumps);
        if let Some(advice) = pyperf::check(&bytecode, job.args, self.manner.counting)? {
            self.session.progress.tell(&format!("note: {}: {advice}", job.name));
        }
        Ok(())
    }

    fn run_once(&self, job: &Job, executions: &Executions, step: &str) -> Result<(Run, Dumps)> {
        let subject = format!("{} ({step})", job.name);
        self.session.progress.begin_step(&subject);
        let command = self.command(job, executions.bytecode.as_ref().map(TempDir::path))?;
        let (finished, mut dumps) =
            self.session.execute(command, self.session.settings.output, job.python, None)?;
        if dumps.foreign > 0 {
            self.session.progress.tell(&format!(
                "note: not counted: {} that another user, build or program put in {}",
                counted(dumps.foreign, "file"),
                self.session.folder.path.display()
            ));
        }
        if !finished.status.success() {
            if self.session.settings.output == Output::Hidden {
                self.session.progress.quote(&finished.output);
            }
            let follows_warm_up = executions.warm_up.is_some() && executions.runs.is_empty();
            let hint = "; its warm-up worked, so if it can run only once, pass --no-warm-up";
            bail!(
                "{subject} failed with {}{}",
                finished.status,
                if follows_warm_up { hint } else { "" }
            );
        }
        ensure!(
            !finished.left_processes,
            "{subject} left processes running, whose counts would be missing; they were stopped after {}: have it end them, or raise --wait",
            counted(self.session.settings.patience.as_secs(), "second")
        );
        let sum = std::mem::replace(&mut dumps.sum, Ok(None)).map_err(|error| {
            if matches!(error.downcast_ref(), Some(Fault::Mixed)) {
                self.session.set_aside(&mut dumps);
            }
            anyhow!("{subject} {error:#}")
        })?;
        // 3.12 writes a dump of zeros where later versions write none.
        let Some(run) = sum.filter(Run::has_counted) else {
            let folder = self.session.folder.path.display();
            bail!("{subject} wrote no dump with counts to {folder}; {}", self.why_no_dump(job));
        };
        self.session.progress.end_step();
        Ok((run, dumps))
    }

    fn command(&self, job: &Job, bytecode: Option<&Path>) -> Result<Command> {
        let mut command = Command::new(job.program);
        if self.manner.counting == Counting::FromStartUp {
            command.env("PYTHONSTATS", "1");
            if job.direct_python().is_some_and(Interpreter::needs_option_to_count) {
                command.args(["-X", "pystats"]);
            }
        } else {
            command.env_remove("PYTHONSTATS");
        }
        make_repeatable(&mut command, bytecode);
        let input = self.manner.input.as_ref().map(|path| {
            File::open(path).with_context(|| format!("{}: cannot be read", path.display()))
        });
        match bytecode.filter(|_| job.direct_python().is_some()) {
            Some(folder) => command.args(keeping_bytecode_in(folder, job.args)),
            None => command.args(job.args),
        };
        command.stdin(input.transpose()?.map_or_else(Stdio::null, Stdio::from));
        Ok(command)
    }

    fn why_no_dump(&self, job: &Job) -> &'static str {
        match (self.manner.counting, job.python) {
            (Counting::LeftToProgram, _) => {
                "with --no-auto-stats the program must call sys._stats_on(), as pyperf does with `--hook pystats`"
            }
            (Counting::FromStartUp, None) => "does it run a Python built with --enable-pystats?",
            (Counting::FromStartUp, Some(_)) if job.direct_python().is_some() => {
                "after -E or -I, add `-X pystats`; a process that calls os._exit() writes none"
            }
            (Counting::FromStartUp, Some(_)) => {
                "does it run the interpreter of --python, and pass PYTHONSTATS on (for 3.12, `-X pystats`)?"
            }
        }
    }

    /// Joins a job's runs as the repeats of one run, and notes what may be wrong with their counts.
    fn combine(&self, job: &Job, mut executions: Executions) -> Result<Run> {
        // The only sign of an unrelated process of the same build is an extra dump. Reports show
        // the first run, so a run with the fewest dumps goes first.
        executions.runs.arrange_by_key(|(_, dumps)| dumps.count);
        let (runs, mut dumps): (Vec<Run>, Vec<Dumps>) = executions.runs.into_iter().unzip();
        let most = dumps.last().map_or(0, |dumps| dumps.count);
        dumps.extend(executions.warm_up);
        let fewest = dumps.iter().map(|dumps| dumps.count).min().unwrap_or(0);
        for dumps in dumps.iter_mut().filter(|dumps| dumps.count > fewest) {
            self.session.set_aside(dumps);
        }

        let mut runs = runs.into_iter();
        let first = runs.next().context("nothing was run")?;
        let mut run =
            input::add_repeats(first, runs.map(|run| (Path::new("a later run"), run)).collect())?;
        // Only a checksum of the arguments is kept: they may be private, and are only compared for equality.
        if job.direct_python().is_some() {
            let mut checksum = flate2::Crc::new();
            checksum.update(job.args.join("\0".as_ref()).as_encoded_bytes());
            run.about
                .provenance
                .insert(Fact::COMMAND.to_owned(), format!("{:08x}", checksum.sum()));
        }
        if most > fewest {
            let stray = ", or an unrelated interpreter ended meanwhile";
            let text = format!(
                "one run wrote {} and another {most}: the number of processes varies{}.",
                counted(fewest, "dump"),
                if self.session.folder.is_private { "" } else { stray }
            );
            run.about.notes.push(Note::new(NoteKind::Input, text));
        }
        match executions.bytecode.as_ref().map(TempDir::path) {
            Some(bytecode) if imports::has_forked_workers(bytecode) => {
                let text = "the workers of `multiprocessing` were not counted, because forked ones write no dump; use the start method `spawn`.";
                run.about.notes.push(Note::new(NoteKind::Unjudged, Text::marked(text)));
            }
            Some(bytecode) if imports::has_pool(bytecode) => {
                let text = "a `multiprocessing` pool's workers are not counted if `with` or `terminate()` kills them; end it with `close()` and `join()`.";
                let were_killed = fewest <= DUMPS_WITHOUT_WORKERS || most > fewest;
                let kind = if were_killed { NoteKind::Unjudged } else { NoteKind::Input };
                run.about.notes.push(Note::new(kind, Text::marked(text)));
            }
            Some(bytecode)
                if imports::has_spawned_workers(bytecode) && fewest <= DUMPS_WITHOUT_WORKERS =>
            {
                let text = "the workers of `multiprocessing` were not counted; they were killed, or `-E` or `-I` kept them from counting.";
                run.about.notes.push(Note::new(NoteKind::Unjudged, Text::marked(text)));
            }
            _ => {}
        }
        if let Some(python) = job.python {
            python.describe(&mut run);
        }
        Ok(run)
    }
}

/// Makes a Python process do the same work each time, and keep its bytecode in `bytecode`.
pub fn make_repeatable(command: &mut Command, bytecode: Option<&Path>) {
    if env::var_os("PYTHONHASHSEED").is_none_or(|seed| seed.is_empty()) {
        command.env("PYTHONHASHSEED", "0");
    }
    if let Some(bytecode) = bytecode {
        command.env("PYTHONPYCACHEPREFIX", bytecode).env_remove("PYTHONDONTWRITEBYTECODE");
    }
}
