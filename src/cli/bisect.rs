//! `pystats-diff bisect`.

use anyhow::{Context, Result, bail};
use clap::Args;

use super::flags::OutputFormat;
use super::present;
use super::status::{Outcome, tell};
use super::trial::TrialArgs;
use crate::lab::Row;
use crate::library::Library;
use crate::{digest, pipeline, render, series};

const EXAMPLES: &str = "\
Examples:
  Find the commit that changed one benchmark:
    pystats-diff bisect v3.14.0 main --checkout ~/cpython --pyperformance=regex_compile
  Find the commit that changed a script of your own:
    pystats-diff bisect main my-branch --checkout . -- bench.py";

#[derive(Debug, Args)]
#[command(after_help = EXAMPLES, mut_arg("checkout", |checkout| checkout.required(true)))]
pub struct BisectArgs {
    /// A revision from before the change
    good: String,
    /// A later revision that has the change, for better or worse
    bad: String,
    #[command(flatten)]
    trial: TrialArgs,
}

pub fn run(args: &BisectArgs) -> Result<Outcome> {
    let (trial, library) = (&args.trial, Library::default());
    let checkout = trial.lab.open_checkout()?.context("bisect needs --checkout")?;
    let commits = checkout.path(&checkout.resolve(&args.good)?, &checkout.resolve(&args.bad)?)?;
    let new_folders = trial.prepare(&[])?;
    let request = trial.request();

    let (found, runs) = trial.lab.with_experiment(
        &library,
        trial.order(Some(&checkout)),
        |experiment, builder| {
            let builder = builder.context("bisect needs --checkout")?;
            let row = Row::new(experiment, builder, &commits, request.premises);
            let (found, mut runs) = series::bisect(&row, commits.len() - 1)?;
            if let Some(at) = found.commit() {
                tell(&format!("found `{}`: {}", commits[at].name, commits[at].title));
            }
            trial.save(&library, &runs)?;
            if trial.timings {
                let revisions = found.span.map(|at| commits[at].clone());
                experiment.time_what_moved(&mut runs, || builder.plain(&revisions))?;
                trial.save(&library, &runs)?;
            }
            Ok((found, runs))
        },
    )?;
    drop(new_folders);

    pipeline::with_report(&library, runs, request, |report| {
        let text = match trial.output.chosen_format() {
            OutputFormat::Json => render::bisection::json(&found, &commits, report)?,
            OutputFormat::Csv | OutputFormat::Diff => {
                present::render_report(report, &trial.output)?
            }
            _ => present::render_view(
                |view| digest::bisection(&found, &commits, view.of(report)),
                &trial.output,
            )?,
        };
        present::write(&text, &trial.output)?;
        if found.commit().is_none() {
            bail!("no one commit can be named. {}", digest::no_commit(&found));
        }
        Outcome::of(&report.gates)
    })
}
