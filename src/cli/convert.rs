//! `pystats-diff convert`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::args::ReadArgs;
use super::load::{Library, check_stdin_is_read_once};
use super::{Outcome, output};
use crate::input::{self, snapshot};

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  pystats-diff convert run-1/ --repeat run-2/ --label main -o main.pystats"
)]
pub struct ConvertArgs {
    /// Anything that can be compared; several are added up
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Another run of the same work, kept apart to measure noise (repeatable)
    #[arg(long, value_name = "INPUT")]
    repeat: Vec<PathBuf>,
    /// What reports call this run
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// Take names for opcodes and failure kinds from this source tree
    #[arg(long, value_name = "CPYTHON_CHECKOUT")]
    source: Option<PathBuf>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &ConvertArgs) -> Result<Outcome> {
    let inputs: Vec<&Path> = args.inputs.iter().chain(&args.repeat).map(PathBuf::as_path).collect();
    check_stdin_is_read_once(inputs.iter().copied())?;
    output::check_outputs(args.output.as_deref(), &inputs)?;

    let library = Library::new(&args.read);
    let mut run = library.with_progress(|| -> Result<_> {
        let mut run = library.load(&args.inputs[0])?;
        let more = args.inputs[1..]
            .iter()
            .map(|path| Ok((path.as_path(), library.load(path)?)))
            .collect::<Result<_>>()?;
        input::merge(&mut run, more)?;
        library.add_repeats(&mut run, &args.repeat)?;
        Ok(run)
    })?;
    library.complete(&mut run, args.source.as_deref())?;
    run.label = args.label.clone().unwrap_or(run.label);
    for note in &run.notes {
        super::tell(&format!("note: {}", note.text));
    }
    output::write_to(args.output.as_deref(), snapshot::write(run).as_bytes())?;
    Ok(Outcome::Done)
}
