//! `pystats-diff [BASE [HEAD]]`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::flags::{ExtraArgs, FilterArgs, JudgeArgs, OutputArgs, ReadArgs, SideArgs};
use super::status::{Outcome, exit};
use super::{load, output, present};
use crate::formats::pystats;
use crate::pipeline;

#[derive(Debug, Args)]
pub struct CompareArgs {
    /// A base and a head to compare, or one run to summarise [default: CPython's dump folder]
    ///
    /// Each is a folder of dumps, a folder with a sub-folder or JSON file for each benchmark, one
    /// dump, a captured stderr log, the JSON of summarize_stats.py, a snapshot, an archive of any
    /// of these, or - for stdin.
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Also write one input's sums as summarize_stats.py would
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    json_output: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    shown: FilterArgs,
    #[command(flatten)]
    sides: SideArgs,
    #[command(flatten)]
    extras: ExtraArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &CompareArgs) -> Result<Outcome> {
    let mut paths: Vec<&Path> = args.inputs.iter().map(PathBuf::as_path).collect();
    ensure!(
        paths.len() <= 2,
        "give at most two inputs, a base and a head; to add files up, name their folder or use `pystats-diff convert`"
    );
    if paths.is_empty() {
        let folder = Path::new(pystats::DUMP_FOLDER);
        ensure!(
            folder.is_dir(),
            "no input was named, and CPython's dump folder {} does not exist; see `pystats-diff --help`",
            folder.display()
        );
        paths.push(folder);
    }
    ensure!(
        args.json_output.is_none() || paths.len() == 1,
        "--json-output takes one input; for a comparison as JSON, use --format json"
    );
    let inputs: Vec<&Path> = paths.iter().copied().chain(args.extras.paths()).collect();
    output::check_outputs(
        args.output.file().into_iter().chain(args.json_output.as_deref()),
        &inputs,
    )?;

    let library = args.read.library();
    let mut runs = load::sides(&library, &paths, &args.sides, &args.extras)?;
    let mut sums = None;
    if let Some(path) = &args.json_output {
        ensure!(
            runs[0].about.kind == pystats::KIND,
            "--json-output is for pystats counters; use --format json or `pystats-diff convert`"
        );
        runs = pipeline::select(runs, &args.judge.benchmark)?;
        sums = Some((path, pystats::peer_json(&runs[0])?));
    }
    let habits = load::habits(&library, &args.extras, &runs)?;
    pipeline::with_report(
        &library,
        runs,
        args.judge.request(&args.shown.filter, habits.as_ref()),
        |report| {
            let text = present::render_report(report, &args.output)?;
            if let Some((path, json)) = sums {
                output::write_to(Some(path), json.as_bytes())?;
            }
            present::write(&text, &args.output)?;
            exit(Outcome::of(&report.gates))
        },
    )
}
