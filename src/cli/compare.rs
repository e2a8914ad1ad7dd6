//! `pystats-diff [BASE [HEAD]]`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use super::args::{JudgeArgs, OutputArgs, ReadArgs, RepeatArgs, SideArgs};
use super::load::{Library, too_many_inputs};
use super::{Outcome, analyse, output, present};
use crate::formats::pystats;

#[derive(Debug, Args)]
pub struct CompareArgs {
    /// A base and a head to compare, or one run to summarise [default: CPython's dump folder]
    ///
    /// Each is a folder of dumps, a folder with a sub-folder or JSON file for each benchmark, one
    /// dump, a captured stderr log, the JSON of summarize_stats.py, a snapshot, an archive of any
    /// of these, or - for stdin.
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    /// Also write one input's sums as summarize_stats.py would
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    json_output: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeArgs,
    #[command(flatten)]
    sides: SideArgs,
    #[command(flatten)]
    repeats: RepeatArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &CompareArgs) -> Result<Outcome> {
    let mut paths: Vec<&Path> = args.inputs.iter().map(PathBuf::as_path).collect();
    if paths.len() > 2 {
        return Err(too_many_inputs(paths[0]));
    }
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
    let inputs: Vec<&Path> = paths.iter().copied().chain(args.repeats.paths()).collect();
    output::check_outputs(
        args.output.file().into_iter().chain(args.json_output.as_deref()),
        &inputs,
    )?;

    let library = Library::new(&args.read);
    let mut runs = library.load_sides(&paths, &args.sides, &args.repeats)?;
    let mut sums = None;
    if let Some(path) = &args.json_output {
        ensure!(
            runs[0].kind == pystats::KIND,
            "--json-output is for pystats counters; use --format json or `pystats-diff convert`"
        );
        analyse::select(&mut runs, &args.judge)?;
        sums = Some((path, pystats::peer_json(&runs[0])?));
    }
    analyse::with_report(&library, runs, &args.judge, |report| {
        let text = present::render_report(report, &args.output)?;
        if let Some((path, json)) = sums {
            output::write_to(Some(path), json.as_bytes())?;
        }
        present::write(&text, &args.output)
    })
}
