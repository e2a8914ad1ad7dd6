//! `pystats-diff deduce`.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::output;
use super::status::{Outcome, tell};
use crate::formats::gimp::{self, DeducedLog, Deduction, Ending};
use crate::input::unpack::{HEAD_BYTES, open_text, read_head};
use crate::input::{Problem, Source};

const EXAMPLES: &str = "\
Examples:
  pystats-diff deduce < gimp-performance.log > deduced.log
  pystats-diff deduce gimp-performance.log --min-share 90% -o deduced.log";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args(|arg| arg.hide(false)))]
pub struct DeduceArgs {
    /// A log as GIMP writes it, or an expanded one [default: standard input]
    #[arg(value_name = "LOG")]
    log: Option<PathBuf>,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    deduction: Deduction,
}

pub fn run(args: &DeduceArgs) -> Result<Outcome> {
    ensure!(
        args.log.is_some() || !io::stdin().is_terminal(),
        "name a GIMP or PIKA performance log, or pipe one in"
    );
    let path = args.log.as_deref().unwrap_or(Path::new("-"));
    output::check_outputs(args.output.as_deref(), &[path])?;
    let log = read(path, args.deduction)
        .map_err(|problem| problem.in_file(Source::new(0, path, path.into())))?;
    if log.ending == Ending::InsideSample {
        tell("note: the log is cut off inside its last sample, which is left as it is");
    }
    match args.output.as_deref().filter(|path| !output::is_stdout(path)) {
        Some(path) => output::replace_file(path, |file| Ok(log.write(file)?))?,
        None => output::write_stdout(|stdout| log.write(stdout))?,
    }
    Ok(Outcome::Done)
}

fn read(path: &Path, rule: Deduction) -> Result<DeducedLog, Problem> {
    let mut content = open_text(path)?;
    let head = read_head(&mut content, HEAD_BYTES)?;
    if !gimp::is_log(&head) {
        let message = "is no GIMP or PIKA performance log; if it is compressed, unpack it first";
        return Err(Problem::new(message));
    }
    DeducedLog::new(&mut head.as_slice().chain(content), rule)
}
