//! `pystats-diff history`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::flags::{JudgeArgs, OutputArgs, OutputFormat};
use super::status::{Outcome, exit};
use super::{load, output, present};
use crate::digest::digest;
use crate::library::Library;
use crate::render;
use crate::series::{History, Sequence};

const EXAMPLES: &str = "\
Examples:
  Say what changed when, with charts:
    pystats-diff history results/ -o history.html
  Fail a nightly job on a new regression:
    pystats-diff history results/ --fail-on regression";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub struct HistoryArgs {
    /// Runs, or a folder or an archive of runs; oldest first, unless all have commit dates
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    judge: JudgeArgs,
}

pub fn run(args: &HistoryArgs) -> Result<Outcome> {
    let paths: Vec<&Path> = args.inputs.iter().map(PathBuf::as_path).collect();
    output::check_outputs(args.output.file(), &paths)?;
    let format = args.output.chosen_format();
    if format == OutputFormat::Diff {
        bail!(
            "the diff format is for two runs; a history can be markdown, terminal text, HTML, JSON or CSV"
        );
    }
    let library = Library::default();
    let history = load::with_progress(&library, || {
        let sequence = Sequence::new(library.load_many(&paths, paths.len() == 1)?);
        History::new(&library, sequence, args.judge.request(&[], None))
    })?;
    let text = match format {
        OutputFormat::Json => render::history::json(&history)?,
        OutputFormat::Csv => render::history::csv(&history)?,
        _ => present::render_view(|view| digest(&history, view), &args.output)?,
    };
    present::write(&text, &args.output)?;
    exit(Outcome::of(&history.gates))
}
