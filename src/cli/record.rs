//! `pystats-diff record` and `pystats-diff run`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::flags::{FilterArgs, JudgeArgs, OutputArgs, SideArgs};
use super::status::{Outcome, tell};
use super::{output, present};
use crate::formats::pystats;
use crate::input::unpack::{HEAD_BYTES, decoded, read_head};
use crate::input::{limits, snapshot};
use crate::library::{self, Library};
use crate::model::{About, BASE, HEAD, Run};
use crate::pipeline;
use crate::record::{self, Counting, Interpreter, Job, Output, Session, Settings, suite};

const RUN_EXAMPLES: &str = "\
Examples:
  Compare two builds on a script:
    pystats-diff run ../main/python ../branch/python -- bench.py
  Keep the counts, to look at them again:
    pystats-diff run ../main/python ../branch/python --save stats -- -m test test_dict
  On a pyperf benchmark:
    pystats-diff run ../main/python ../branch/python --no-auto-stats -- \\
      bm_nbody.py --hook pystats --loops 4 --warmups 0 --inherit-environ PYTHONHASHSEED";

const RECORD_EXAMPLES: &str = "\
Examples:
  Keep one build's counts:
    pystats-diff record -o main.pystats -- ./python bench.py
  Record every process that a command starts:
    pystats-diff record -o main.pystats --python ./python -- sh benchmarks.sh
  Build a suite:
    pystats-diff record -o main.pystats --name nbody -- ./python nbody.py
    pystats-diff record -o main.pystats --name chaos --append -- ./python chaos.py";

// How a command is run.
#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
struct RunningArgs {
    /// Leave it to the program to switch counting on, as pyperf's `--hook pystats` does
    #[arg(long)]
    no_auto_stats: bool,
    /// Skip the uncounted first run, which compiles the program's imports
    #[arg(long)]
    no_warm_up: bool,
    /// Give every run this file as its standard input [default: none]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Pass the program's output on to stderr [default: its end, if it fails]
    #[arg(long)]
    show_output: bool,
    /// How long to wait for processes that outlive the command
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    wait: u64,
    /// Where the interpreter writes its dumps, if it was patched to use another folder
    #[arg(long, value_name = "DIR", default_value = pystats::DUMP_FOLDER)]
    dump_folder: PathBuf,
}

impl RunningArgs {
    fn settings(&self) -> Result<Settings> {
        if let Some(path) = &self.input {
            ensure!(path.is_file(), "{}: --input needs a file, to read once a run", path.display());
        } else if record::has_waiting_input() {
            tell("note: the program does not get this standard input; pass --input FILE");
        }
        Ok(Settings {
            dump_folder: self.dump_folder.clone(),
            warm_up: !self.no_warm_up,
            counting: if self.no_auto_stats {
                Counting::LeftToProgram
            } else {
                Counting::FromStartUp
            },
            input: self.input.clone(),
            output: if self.show_output { Output::OnStderr } else { Output::Hidden },
            patience: Duration::from_secs(self.wait),
        })
    }

    /// Refuses an output that would replace a file that the command names, or someone's dump.
    fn check_outputs<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Path>,
        interpreters: &[&Path],
        words: &[OsString],
    ) -> Result<()> {
        let mut inputs = interpreters.to_vec();
        inputs.extend(words.iter().map(Path::new).filter(|path| path.is_file()));
        inputs.extend(self.input.as_deref());
        inputs.push(&self.dump_folder);
        output::check_outputs(outputs, &inputs)
    }
}

fn run_count() -> RangedU64ValueParser<usize> {
    (1..=limits::REPEATS as u64).into()
}

#[derive(Debug, Args)]
#[command(after_help = RECORD_EXAMPLES)]
pub struct RecordArgs {
    /// The command to run, and its arguments
    #[arg(value_name = "COMMAND", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    /// The snapshot to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The interpreter to ask for names [default: the command, if it is named like python]
    #[arg(long, value_name = "EXE")]
    python: Option<PathBuf>,
    /// Keep the counts as this benchmark
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Add the benchmark to those in the snapshot
    #[arg(long, requires = "name")]
    append: bool,
    /// How many runs to count; several measure noise [default: 1, or as many as the suite has]
    #[arg(long, value_name = "N", value_parser = run_count())]
    runs: Option<usize>,
    /// What reports call this run [default: the snapshot's name]
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Take names for failure kinds from this source tree [default: the interpreter's own]
    #[arg(long, value_name = "CPYTHON_CHECKOUT")]
    source: Option<PathBuf>,
    #[command(flatten)]
    running: RunningArgs,
}

pub fn record(args: &RecordArgs) -> Result<Outcome> {
    let program = Path::new(&args.command[0]);
    let python =
        args.python.as_deref().or(Some(program).filter(|path| record::is_named_like_python(path)));
    ensure!(!args.append || args.output != Path::new("-"), "--append needs a file, not stdout");
    args.running.check_outputs([args.output.as_path()], python.as_slice(), &args.command)?;
    let library = Library::default();
    check_source(&library, args.source.as_deref())?;

    let load = |path: &Path| library.load(path);
    let mut session = Session::open(args.running.settings()?, &load, tell)?;
    let python = python.map(|python| session.probe(python)).transpose()?;
    let source = source_of(python.as_ref(), args.source.as_deref(), "--source");
    // The session's lock also keeps two recordings from appending at once.
    let suite = match &args.name {
        Some(name) if args.append && args.output.exists() => {
            let context = || format!("{}: cannot be appended to", args.output.display());
            let suite = read_suite(&library, &args.output).with_context(context)?;
            suite::check(&suite, name, args.runs, python.as_ref()).with_context(context)?;
            Some(suite)
        }
        _ => None,
    };

    let job =
        Job { name: "the command", program, args: &args.command[1..], python: python.as_ref() };
    let runs = args.runs.or(suite.as_ref().map(Run::repeats)).unwrap_or(1);
    let mut run = session.record(&[job], runs)?.remove(0);
    if let Some(name) = &args.name {
        run = run.named(name);
    }
    run.about.notes.iter().for_each(|note| tell(&format!("note: {}", note.text)));
    if let Some(suite) = suite {
        run = suite::append(suite, run)?;
    }
    library.complete(&mut run, source)?;
    run.about.label = args.label.clone().unwrap_or(run.about.label);
    output::write_to(Some(&args.output), library.snapshot_of(&run)?.as_bytes())?;
    Ok(Outcome::Done)
}

/// Other inputs would load too, but writing the suite back would destroy them.
fn read_suite(library: &Library, path: &Path) -> Result<Run> {
    ensure!(path.is_file(), "it is not a plain file");
    let head = read_head(&mut decoded(File::open(path)?), HEAD_BYTES)?;
    ensure!(snapshot::recognises(&head), "it is not a snapshot; write to another file");
    library.load(path)
}

#[derive(Debug, Args)]
#[command(after_help = RUN_EXAMPLES)]
pub struct RunArgs {
    /// The interpreter to compare against, built with --enable-pystats
    base_python: PathBuf,
    /// The interpreter with the change
    head_python: PathBuf,
    /// What both run: a script and its arguments, or -m MODULE, or -c CODE
    #[arg(value_name = "ARGS", required = true, last = true)]
    args: Vec<OsString>,
    /// How many runs of each build to count; several measure noise
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = run_count())]
    runs: usize,
    /// Keep both snapshots in this folder, as base.pystats and head.pystats
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    running: RunningArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    shown: FilterArgs,
    #[command(flatten)]
    sides: SideArgs,
}

pub fn run(args: &RunArgs) -> Result<Outcome> {
    let paths = [args.base_python.as_path(), &args.head_python];
    let sources = [&args.sides.base_source, &args.sides.head_source].map(Option::as_deref);
    let library = Library::default();
    if !args.judge.benchmark.is_empty() {
        bail!("--benchmark chooses from a suite, and `run` runs one program; leave it out");
    }
    if let Some(path) = &args.output.splice {
        present::spliced(path, "")?;
    }
    sources.into_iter().try_for_each(|source| check_source(&library, source))?;
    let new_folders = args.save.as_deref().map(NewFolders::make).transpose()?;
    let snapshots: Vec<PathBuf> = (args.save.iter())
        .flat_map(|folder| ["base.pystats", "head.pystats"].map(|name| folder.join(name)))
        .collect();
    let outputs = snapshots.iter().map(PathBuf::as_path).chain(args.output.file());
    args.running.check_outputs(outputs, &paths, &args.args)?;

    let load = |path: &Path| library.load(path);
    let mut session = Session::open(args.running.settings()?, &load, tell)?;
    let pythons = [session.probe(paths[BASE])?, session.probe(paths[HEAD])?];
    let sources = [(BASE, "--base-source"), (HEAD, "--head-source")]
        .map(|(side, flag)| source_of(Some(&pythons[side]), sources[side], flag));
    let jobs = [(BASE, "the base"), (HEAD, "the head")].map(|(side, name)| Job {
        name,
        program: paths[side],
        args: &args.args,
        python: Some(&pythons[side]),
    });
    let mut runs = session.record(&jobs, args.runs)?;
    for (run, source) in runs.iter_mut().zip(sources) {
        library.complete(run, source)?;
    }
    label(&mut runs, &pythons, &args.sides);
    // Saved first, so that a mistyped filter or rule does not cost the runs.
    for (path, run) in snapshots.iter().zip(&runs) {
        output::write_file(path, library.snapshot_of(run)?.as_bytes())?;
    }
    drop((session, new_folders));
    pipeline::with_report(&library, runs, args.judge.request(&args.shown.filter, None), |report| {
        present::write_report(report, &args.output)?;
        Outcome::of(&report.gates)
    })
}

fn check_source(library: &Library, source: Option<&Path>) -> Result<()> {
    library.complete(
        &mut Run::without_counts(
            About { kind: pystats::KIND.to_owned(), ..About::default() },
            None,
        ),
        source,
    )
}

/// The tree that the user named with `flag`, or else the interpreter's own.
fn source_of<'a>(
    python: Option<&'a Interpreter>,
    given: Option<&'a Path>,
    flag: &str,
) -> Option<&'a Path> {
    given.or_else(|| {
        let python = python?;
        let explain = |why: &String| {
            tell(&format!(
                "note: {}: {why}, so failure kinds get the release's names; {flag} names a tree to use",
                python.path.display()
            ));
        };
        python.source().inspect_err(explain).ok()
    })
}

/// By branch, or else by what differs between the two paths.
fn label(runs: &mut [Run], pythons: &[Interpreter; 2], sides: &SideArgs) {
    let paths = pythons.each_ref().map(|python| python.path.as_path());
    let differing = paths[BASE].iter().rev().zip(paths[HEAD].iter().rev()).find(|(a, b)| a != b);
    let is_name = |part| Path::new(part).file_name().is_some();
    let branches = pythons[BASE].branch().zip(pythons[HEAD].branch());
    let labels = match (branches, differing) {
        (Some((base, head)), _) if base != head => [base, head].map(str::to_owned),
        (_, Some((base, head))) if is_name(base) && is_name(head) => {
            [base, head].map(|part| part.display().to_string())
        }
        _ => ["base", "head"].map(str::to_owned),
    };
    runs.iter_mut().zip(labels).for_each(|(run, label)| run.about.label = label);
    library::label(runs, &paths, sides.labels());
}

/// Folders that are removed again unless something is saved in them. Innermost first.
struct NewFolders(Vec<PathBuf>);

impl NewFolders {
    fn make(folder: &Path) -> Result<Self> {
        let missing = folder.ancestors().take_while(|folder| !folder.exists());
        let new = Self(missing.map(Path::to_owned).collect());
        fs::create_dir_all(folder)
            .with_context(|| format!("{}: cannot be made as a folder", folder.display()))?;
        Ok(new)
    }
}

impl Drop for NewFolders {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}
