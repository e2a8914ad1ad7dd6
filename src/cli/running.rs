//! The flags of the commands that run Python: `run`, `record` and `bisect`.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::output;
use super::status::tell;
use crate::formats::pystats;
use crate::input::limits;
use crate::lab::{Builder, Cache, Checkout, Experiment, Repeats, Rounds, Suite, Work};
use crate::library::Library;
use crate::record::{self, Counting, Manner, Output, Session, Settings, Sharing};

const GIBIBYTE: f64 = (1u64 << 30) as f64;

// What is run, and where builds and packages are kept.
#[derive(Debug, Args)]
#[command(next_help_heading = "Benchmarks and builds")]
pub struct LabArgs {
    /// Run these benchmarks or groups of pyperformance, such as =nbody,regex or =all,-dask [default: a quick set]
    #[arg(long, value_name = "NAME", num_args = 0.., require_equals = true, value_delimiter = ',')]
    #[arg(conflicts_with_all = ["no_auto_stats", "no_warm_up", "input"])]
    pub pyperformance: Option<Vec<String>>,
    /// Use this copy of pyperformance: its clone, or the folder that it is installed in
    #[arg(long, value_name = "DIR", requires = "pyperformance")]
    pyperformance_dir: Option<PathBuf>,
    /// Build revisions of this CPython clone; `.` is its working tree, with uncommitted changes
    #[arg(long, value_name = "DIR")]
    pub checkout: Option<PathBuf>,
    /// An argument for CPython's configure (repeatable)
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, requires = "checkout")]
    configure: Vec<OsString>,
    /// How many benchmarks or compilers run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Fail a benchmark that runs for longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    timeout: u64,
    /// Where builds, packages and counts are kept [default: ~/.cache/pystats-diff]
    #[arg(long, value_name = "DIR", env = "PYSTATS_DIFF_CACHE")]
    cache: Option<PathBuf>,
    /// Keep the cache within this size, by removing what was used longest ago
    #[arg(long, value_name = "GIB", env = "PYSTATS_DIFF_CACHE_SIZE", default_value_t = 4.0)]
    cache_size: f64,
    #[command(flatten)]
    pub running: RunningArgs,
}

/// What a command asks the lab to build and run.
pub struct Order<'a> {
    pub checkout: Option<&'a Checkout>,
    /// The interpreter's arguments, which are used when there is no `--pyperformance`.
    pub program: &'a [OsString],
    /// The benchmarks that `--benchmark` named.
    pub only: &'a [String],
    pub repeats: Repeats,
}

impl LabArgs {
    pub fn open_checkout(&self) -> Result<Option<Checkout>> {
        self.checkout.as_deref().map(Checkout::open).transpose()
    }

    /// Sets up an experiment and calls `conduct` with it, and with a builder if there is a checkout.
    pub fn with_experiment<T>(
        &self,
        library: &Library,
        order: Order,
        conduct: impl FnOnce(&Experiment, Option<&Builder>) -> Result<T>,
    ) -> Result<T> {
        ensure!(
            self.pyperformance.is_some() || order.only.is_empty(),
            "--benchmark chooses from a suite, and this runs one program; leave it out, or pass --pyperformance"
        );
        let manner = self.pyperformance.is_none().then(|| self.running.manner()).transpose()?;
        let load = |path: &Path| library.load(path);
        let session = &Session::open(self.running.settings(Sharing::Private), &load, tell)?;
        let cache = &self.cache()?;
        let work = match manner {
            Some(manner) => Work::Program(order.program, manner),
            None => {
                let words = self.pyperformance.as_deref().unwrap_or_default();
                let copy = self.pyperformance_dir.as_deref();
                Work::Suite(Suite::choose(session, cache, copy, words, order.only)?)
            }
        };
        let jobs =
            self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
        let rounds =
            Rounds { session, library, cache, jobs, timeout: Duration::from_secs(self.timeout) };
        let configure = &self.configure;
        let builder =
            order.checkout.map(|checkout| Builder { session, cache, checkout, configure, jobs });
        conduct(&Experiment { rounds, work, repeats: order.repeats }, builder.as_ref())
    }

    fn cache(&self) -> Result<Cache> {
        ensure!(self.cache_size >= 0.0, "--cache-size must be a number of gibibytes");
        let user_cache =
            env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let user_cache = user_cache.or_else(|| Some(env::home_dir()?.join(".cache")));
        let root = self.cache.clone().or(user_cache.map(|folder| folder.join("pystats-diff")));
        let root = root.context("there is no home folder for the cache; name one with --cache")?;
        Ok(Cache::new(std::path::absolute(root)?, (self.cache_size * GIBIBYTE) as u64))
    }
}

// How a command is run.
#[derive(Debug, Args)]
#[command(next_help_heading = "Running")]
pub struct RunningArgs {
    /// Leave it to the program to switch counting on, as pyperf's `--hook pystats` does
    #[arg(long)]
    no_auto_stats: bool,
    /// Skip the uncounted first run, which compiles the program's imports
    #[arg(long)]
    no_warm_up: bool,
    /// Give every run this file as its standard input [default: none]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Show the program's output on stderr [default: only its last lines, if it fails]
    #[arg(long)]
    show_output: bool,
    /// How long to wait for processes that outlive the command
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    wait: u64,
    /// Where the interpreter writes its dumps, if it was patched to use another folder
    #[arg(long, value_name = "DIR", default_value = pystats::DUMP_FOLDER)]
    dump_folder: PathBuf,
    /// Give processes no private dump folder, for a command that needs sudo or has a service run Python
    #[arg(long)]
    shared_dump_folder: bool,
}

impl RunningArgs {
    pub fn settings(&self, sharing: Sharing) -> Settings {
        Settings {
            dump_folder: self.dump_folder.clone(),
            sharing: if self.shared_dump_folder { Sharing::Shared } else { sharing },
            output: if self.show_output { Output::OnStderr } else { Output::Hidden },
            patience: Duration::from_secs(self.wait),
        }
    }

    pub fn manner(&self) -> Result<Manner> {
        if let Some(path) = &self.input {
            ensure!(path.is_file(), "{}: --input needs a file, to read once a run", path.display());
        } else if record::has_waiting_input() {
            tell("note: the program does not get this standard input; pass --input FILE");
        }
        let counting =
            if self.no_auto_stats { Counting::LeftToProgram } else { Counting::FromStartUp };
        Ok(Manner { warm_up: !self.no_warm_up, counting, input: self.input.clone() })
    }

    /// Refuses an output that would replace a file that the command names, or someone's dump.
    pub fn check_outputs<'a>(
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

pub fn run_count() -> RangedU64ValueParser<usize> {
    (1..=limits::REPEATS as u64).into()
}
