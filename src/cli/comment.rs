//! `pystats-diff comment`.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, value_parser};

use super::flags::{ExtraArgs, FilterArgs, JudgeArgs, ReadArgs, SideArgs};
use super::present::{COMMENT_BYTES, FULL_BYTES, fitted_markdown};
use super::status::{Outcome, tell};
use super::{load, output};
use crate::github::{
    Api, Client, Draft, Found, IfAbsent, Marker, Patience, Posted, Repository, Target, Thread,
    Token,
};
use crate::pipeline;
use crate::report::{Report, View};

const AFTER_HELP: &str = "\
Examples:
  In a workflow, which knows its pull request:
    pystats-diff comment main/ branch/ --fail-on regression
  From your own machine:
    GH_TOKEN=$(gh auth token) pystats-diff comment main/ branch/ --repo OWNER/NAME --pr 123

Environment:
  GITHUB_TOKEN or GH_TOKEN  A token that may write to pull requests
  GITHUB_API_URL            The API of a GitHub Enterprise Server
  GITHUB_STEP_SUMMARY       A file to which the full view is added";

#[derive(Debug, Args)]
#[command(after_help = AFTER_HELP)]
pub struct CommentArgs {
    /// The run without the change
    base: PathBuf,
    /// The run with the change
    head: PathBuf,
    /// The repository of the pull request [default: the workflow's]
    #[arg(long, value_name = "OWNER/NAME")]
    repo: Option<Repository>,
    /// The number of the pull request [default: from the workflow's event]
    #[arg(long, value_name = "N", value_parser = pull_request_number)]
    pr: Option<u64>,
    /// Give this job a separate comment under this name, when several jobs post
    #[arg(long)]
    id: Option<String>,
    /// Create no comment until there is a finding, a breach or a warning; still update an earlier one
    #[arg(long)]
    only_if_notable: bool,
    /// Print the comment and send nothing; needs no token
    #[arg(long)]
    dry_run: bool,
    /// Shorten the comment to this size
    #[arg(long, value_name = "N", default_value_t = COMMENT_BYTES)]
    max_bytes: usize,
    /// Give up on a request after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u64).range(1..=3600))]
    timeout: u64,
    /// Wait at most this long, in all, for rate limits
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    max_wait: u64,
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

fn pull_request_number(text: &str) -> Result<u64, &'static str> {
    let number = text.trim().trim_start_matches('#').parse().ok();
    number.filter(|&number| number > 0).ok_or("give the pull request's number, such as 123")
}

pub fn run(args: &CommentArgs) -> Result<Outcome> {
    // A missing token is reported before the inputs are read, which can take a while.
    let destination = (!args.dry_run).then(|| destination(args)).transpose()?;
    let library = args.read.library();
    let runs = load::sides(&library, &[&args.base, &args.head], &args.sides, &args.extras)?;
    let habits = load::habits(&library, &args.extras, &runs)?;
    pipeline::with_report(
        &library,
        runs,
        args.judge.request(&args.shown.filter, habits.as_ref()),
        |report| {
            // The step summary is written before posting, which fails if the token is read-only.
            if let Some(path) =
                std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
                && let Err(error) = add_step_summary(Path::new(&path), report)
            {
                tell(&format!("warning: {} (GITHUB_STEP_SUMMARY): {error:#}", path.display()));
            }
            let draft = draft(report, args)?;
            let is_silent = args.only_if_notable && report.is_quiet();
            let if_absent = if is_silent { IfAbsent::StaySilent } else { IfAbsent::Create };
            match &destination {
                Some((client, target)) => tell(&post(client, target, &draft, if_absent)?),
                None => {
                    output::write_to(None, draft.body().as_bytes())?;
                    if is_silent {
                        tell("nothing is notable, so this would only update an earlier comment");
                    }
                }
            }
            Outcome::of(&report.gates)
        },
    )
}

fn destination(args: &CommentArgs) -> Result<(Client, Target)> {
    let patience = Patience {
        timeout: Duration::from_secs(args.timeout),
        max_wait: Duration::from_secs(args.max_wait),
    };
    let client = Client::new(Api::from_environment()?, Token::from_environment()?, patience, tell);
    Ok((client, Target::from_environment(args.repo.clone(), args.pr)?))
}

fn draft(report: &Report, args: &CommentArgs) -> Result<Draft> {
    let marker = Marker::new(args.id.as_deref().unwrap_or_default());
    let room = args.max_bytes.saturating_sub(marker.bytes());
    let markdown = fitted_markdown(View::Comment.of(report), room)
        .with_context(|| format!("no room after a marker of {} bytes", marker.bytes()))?;
    Ok(marker.above(&markdown))
}

/// Posts the comment, and returns a line that tells the user what happened.
fn post(client: &Client, target: &Target, draft: &Draft, if_absent: IfAbsent) -> Result<String> {
    let number = match target.find(client)? {
        Found::PullRequest(number) => number,
        Found::Outdated(why) => return Ok(format!("posted nothing: {why}")),
    };
    Ok(match Thread::new(client, target, number).post(draft, if_absent)? {
        Posted::Created(link) => format!("created the comment: {link}"),
        Posted::Updated(link) => format!("updated the comment: {link}"),
        Posted::Unchanged(link) => format!("the comment is unchanged: {link}"),
        Posted::Nothing => "posted nothing: nothing is notable".to_owned(),
    })
}

/// GitHub drops a summary that is too large, so what the step has already written counts too.
fn add_step_summary(path: &Path, report: &Report) -> Result<()> {
    let mut file =
        OpenOptions::new().create(true).append(true).open(path).context("cannot be written")?;
    let used = usize::try_from(file.metadata()?.len())?;
    let gap = if used == 0 { "" } else { "\n\n" };
    let room = FULL_BYTES.saturating_sub(used + gap.len());
    let markdown = fitted_markdown(View::Full.of(report), room)
        .ok()
        .context("the report does not fit in the 1 MiB that GitHub allows a step")?;
    file.write_all([gap, &markdown].concat().as_bytes()).context("cannot be written")
}
