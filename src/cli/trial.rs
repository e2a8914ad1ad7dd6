//! What `run` and `bisect` share: the workload, the timings, the snapshots and the report.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::flags::{FilterArgs, JudgeArgs, OutputArgs};
use super::running::{LabArgs, Order, run_count};
use super::{output, present};
use crate::lab::{Checkout, Repeats};
use crate::library::Library;
use crate::model::Run;
use crate::pipeline::Request;

#[derive(Debug, Args)]
pub struct TrialArgs {
    /// In place of --pyperformance: a script and its arguments, or -m MODULE, or -c CODE
    #[arg(value_name = "ARGS", last = true, conflicts_with = "pyperformance")]
    args: Vec<OsString>,
    /// How many runs of each build to count [default: 3, or with --pyperformance as many as the verdict needs]
    #[arg(long, value_name = "N", value_parser = run_count())]
    runs: Option<usize>,
    /// Keep both snapshots in this folder, as base.pystats and head.pystats
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Also time the benchmarks that moved, with pyperf, on builds without --enable-pystats
    #[arg(long, requires = "pyperformance")]
    pub timings: bool,
    #[command(flatten)]
    pub lab: LabArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    shown: FilterArgs,
}

impl TrialArgs {
    /// Checks the arguments and the outputs before the slow work starts, and makes the folder for `--save`.
    pub fn prepare(&self, interpreters: &[&Path]) -> Result<NewFolders> {
        ensure!(
            !self.args.is_empty() || self.lab.pyperformance.is_some(),
            "say what to run: --pyperformance, or a script after `--`"
        );
        if let Some(path) = &self.output.splice {
            present::spliced(path, "")?;
        }
        let new_folders = self.save.as_deref().map(NewFolders::make).transpose()?;
        let snapshots = self.snapshots();
        let outputs = snapshots.iter().map(PathBuf::as_path).chain(self.output.file());
        self.lab.running.check_outputs(outputs, interpreters, &self.args)?;
        Ok(new_folders.unwrap_or_default())
    }

    pub fn order<'a>(&'a self, checkout: Option<&'a Checkout>) -> Order<'a> {
        let repeats = self.runs.map_or(Repeats::AsNeeded, Repeats::Exactly);
        Order { checkout, program: &self.args, only: &self.judge.benchmark, repeats }
    }

    /// Only the benchmarks of `--benchmark` were run, so the report need not choose again.
    pub fn request(&self) -> Request<'_> {
        Request { benchmarks: &[], ..self.judge.request(&self.shown.filter, None) }
    }

    pub fn save(&self, library: &Library, runs: &[Run]) -> Result<()> {
        for (path, run) in self.snapshots().iter().zip(runs) {
            output::write_file(path, library.snapshot_of(run)?.as_bytes())?;
        }
        Ok(())
    }

    fn snapshots(&self) -> Vec<PathBuf> {
        let files =
            |folder: &PathBuf| ["base.pystats", "head.pystats"].map(|name| folder.join(name));
        self.save.iter().flat_map(files).collect()
    }
}

/// Folders that were made for `--save`, innermost first. Dropping this removes those that are still empty.
#[derive(Default)]
pub struct NewFolders(Vec<PathBuf>);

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
