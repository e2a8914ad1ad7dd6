//! `pystats-diff explain`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use super::flags::{ExtraArgs, OutputArgs, ReadArgs, SideArgs};
use super::status::Outcome;
use super::{load, output, present};
use crate::compare::did_you_mean;
use crate::document::Block;
use crate::formats::pystats;
use crate::judge::Premises;
use crate::model::HEAD;
use crate::pipeline::{self, Request};
use crate::report::{drill_down, of_benchmark};

const EXAMPLES: &str = "\
Examples:
  pystats-diff explain 'Object mortal increfs'
  pystats-diff explain BINARY_OP main/ branch/";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_arg("view", |view| view.hide(true)))]
pub struct ExplainArgs {
    /// A key, a phrase that CPython prints, or the name of an instruction, a uop, a failure kind or a benchmark
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    key: String,
    /// One run, or a base and a head, whose counts of KEY are shown by benchmark
    #[arg(value_name = "INPUT", num_args = 0..=2)]
    inputs: Vec<PathBuf>,
    /// Look only at this benchmark (repeatable)
    #[arg(long, value_name = "NAME")]
    benchmark: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    sides: SideArgs,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn run(args: &ExplainArgs) -> Result<Outcome> {
    let term = &pystats::without_c_name(args.key.trim());
    let paths: Vec<&Path> = args.inputs.iter().map(PathBuf::as_path).collect();
    output::check_outputs(args.output.file(), &paths)?;
    let write = |blocks: Vec<Block>| {
        present::write(
            &present::render_blocks(blocks, &args.output, present::FULL_BYTES)?,
            &args.output,
        )?;
        Ok(Outcome::Done)
    };
    if paths.is_empty() {
        let Some(blocks) = pystats::explain(term, &[]) else {
            bail!(
                "`{term}` is no counter or instruction of a known CPython; name the runs that have it{}",
                did_you_mean(term, pystats::known_terms())
            );
        };
        return write(blocks);
    }

    let library = args.read.library();
    let runs = load::sides(&library, &paths, &args.sides, &ExtraArgs::default())?;
    if runs.iter().any(|run| run.names().contains(&term.as_str())) {
        let premises = Premises { is_narrowed: true, ..Premises::default() };
        let request =
            Request { benchmarks: std::slice::from_ref(term), premises, ..Request::default() };
        return pipeline::with_report(&library, runs, request, |report| {
            write(of_benchmark(report))
        });
    }
    let explanation = pystats::explain(term, &runs);
    let request = Request { benchmarks: &args.benchmark, ..Request::default() };
    pipeline::with_report(&library, runs, request, |report| {
        match (explanation, drill_down(report, term)) {
            (None, None) => {
                let keys =
                    report.comparison.rows().flat_map(|row| [row.key.as_str(), row.key.index()]);
                bail!(
                    "`{term}` is no counter, instruction or benchmark in the input{}",
                    did_you_mean(term, keys.chain(report.comparison.benchmarks(HEAD)))
                );
            }
            (explanation, details) => {
                let details = details.unwrap_or_else(|| {
                    vec![Block::Paragraph("The input has no counter of this name.".into())]
                });
                write(explanation.into_iter().flatten().chain(details).collect())
            }
        }
    })
}
