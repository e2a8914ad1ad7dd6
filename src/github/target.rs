//! Finds the pull request, from flags or from the event that started a workflow.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde_json::Value;

use super::address::percent_encoded;
use super::failure::Failure;
use super::{Client, variable};

/// `OWNER/NAME`, safe to put in a URL.
#[derive(Clone, Debug)]
pub struct Repository(String);

impl FromStr for Repository {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_name =
            |name: &str| !matches!(name, "" | "." | "..") && percent_encoded(name) == name;
        match text.trim().split_once('/') {
            Some((owner, name)) if is_name(owner) && is_name(name) => {
                Ok(Self(format!("{owner}/{name}")))
            }
            _ => Err("write a repository as OWNER/NAME, such as python/cpython"),
        }
    }
}

impl fmt::Display for Repository {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Where the comment goes.
pub struct Target {
    pub(super) repository: Repository,
    choice: Choice,
    /// The event is one for which GitHub gives a workflow a read-only token.
    is_from_outside: bool,
}

enum Choice {
    Number(u64),
    /// The pull request whose code a finished workflow ran. A fork can rewrite that workflow, so a
    /// pull-request number that came with its results must be checked.
    OfRun {
        head: Head,
        claimed: Option<u64>,
    },
}

/// What a pull request proposes.
struct Head {
    repository: String,
    branch: String,
    commit: String,
}

impl Head {
    fn of_run(run: &Value) -> Option<Self> {
        Self::new(&run["head_repository"], &run["head_branch"], &run["head_sha"])
    }

    fn of_pull(pull: &Value) -> Option<Self> {
        Self::new(&pull["head"]["repo"], &pull["head"]["ref"], &pull["head"]["sha"])
    }

    fn new(repository: &Value, branch: &Value, commit: &Value) -> Option<Self> {
        Some(Self {
            repository: repository["full_name"].as_str()?.to_owned(),
            branch: branch.as_str()?.to_owned(),
            commit: commit.as_str()?.to_owned(),
        })
    }

    /// Compares branches, not commits, because anyone can push someone else's commit.
    fn is_same_branch(&self, other: &Self) -> bool {
        self.repository == other.repository && self.branch == other.branch
    }
}

pub enum Found {
    PullRequest(u64),
    /// The results no longer belong to any pull request, for the reason given.
    Outdated(String),
}

impl Target {
    /// Flags take precedence over the environment. No request is sent yet.
    pub fn from_environment(repository: Option<Repository>, number: Option<u64>) -> Result<Self> {
        let workflow_repository = variable("GITHUB_REPOSITORY");
        let repository = match (repository, &workflow_repository) {
            (Some(repository), _) => repository,
            (None, Some(name)) => name.parse().map_err(Error::msg).context("GITHUB_REPOSITORY")?,
            (None, None) => bail!("no repository: pass --repo OWNER/NAME"),
        };
        // The event's pull-request number belongs to the workflow's repository, so it is of no use
        // in another.
        if workflow_repository.is_some_and(|name| !name.eq_ignore_ascii_case(&repository.0)) {
            let number = number.context("--repo is not this workflow's, so pass --pr N too")?;
            return Ok(Self { repository, choice: Choice::Number(number), is_from_outside: false });
        }
        let event = read_event()?;
        let choice = match &event["workflow_run"] {
            Value::Null => {
                number.or_else(|| number_in(&event)).or_else(number_in_ref).map(Choice::Number)
            }
            run => Some(choice_of_run(run, &event["repository"], number)?),
        };
        let choice = choice.with_context(|| match variable("GITHUB_EVENT_NAME") {
            Some(name) => format!("this `{name}` event belongs to no pull request; pass --pr N"),
            None => "no pull request: pass --pr N".to_owned(),
        })?;
        Ok(Self { repository, choice, is_from_outside: is_from_outside(&event) })
    }

    pub fn find(&self, client: &Client) -> Result<Found> {
        let (head, claimed) = match &self.choice {
            Choice::Number(number) => return Ok(Found::PullRequest(*number)),
            Choice::OfRun { head, claimed } => (head, *claimed),
        };
        let repository = &self.repository;
        let owner = head.repository.split('/').next().unwrap_or_default();
        let branch = format!("{owner}:{}", head.branch);
        let is_from_branch = |pull: &Value| {
            Head::of_pull(pull).is_some_and(|proposed| proposed.is_same_branch(head))
        };
        let pulls = match claimed {
            Some(number) => client
                .get(&format!("repos/{repository}/pulls/{number}"))
                .map(|pull| Some(pull).filter(is_from_branch).into_iter().collect()),
            None => client.list(
                &format!("repos/{repository}/pulls?per_page=100&head={}", percent_encoded(&branch)),
                is_from_branch,
            ),
        }
        .map_err(|failure| {
            anyhow!("cannot find the pull request of `{branch}`: {}", self.explain(&failure))
        })?;
        match (pulls.as_slice(), claimed) {
            ([], Some(number)) => bail!(
                "--pr {number} is refused: the workflow ran on `{branch}`, and {repository}#{number} is not from that branch; leave --pr out"
            ),
            ([], None) => Ok(Found::Outdated(format!("`{branch}` has no open pull request"))),
            ([pull], _) if pull["head"]["sha"] != head.commit => {
                Ok(Found::Outdated(format!("`{branch}` has moved on from the commit that was run")))
            }
            ([pull], _) => {
                pull["number"].as_u64().map(Found::PullRequest).context("GitHub gave no number")
            }
            _ => bail!("`{branch}` has {} open pull requests; choose with --pr N", pulls.len()),
        }
    }

    /// The failure, and what to do about it.
    pub(super) fn explain(&self, failure: &Failure) -> String {
        let Failure::Refused { status, words } = failure else { return failure.to_string() };
        let advice = match status.as_u16() {
            401 => "the token is wrong or has expired",
            403 if words.contains("locked") || words.contains("archived") => {
                return failure.to_string();
            }
            403 if self.is_from_outside => {
                "a pull request from a fork or from Dependabot gets a read-only token, so pass --dry-run here and post from a `workflow_run` workflow, as docs/pull-requests.md shows"
            }
            403 => {
                "the token needs the permission `pull-requests: write` (for a pull request from a fork it is always read-only: see docs/pull-requests.md)"
            }
            404 => "check the repository and the number, and that the token may see them",
            422 if words.contains("too long") => "lower --max-bytes",
            _ => return failure.to_string(),
        };
        format!("{failure}; {advice}")
    }
}

/// The event that started the workflow, or `null` outside a workflow.
fn read_event() -> Result<Value> {
    let Some(path) = variable("GITHUB_EVENT_PATH") else { return Ok(Value::Null) };
    let read = || Ok::<_, Error>(serde_json::from_slice(&std::fs::read(&path)?)?);
    read().with_context(|| format!("{path} (GITHUB_EVENT_PATH): cannot be read"))
}

fn number_in(event: &Value) -> Option<u64> {
    let issue = Some(&event["issue"]).filter(|issue| !issue["pull_request"].is_null());
    issue.unwrap_or(&event["pull_request"])["number"].as_u64()
}

fn number_in_ref() -> Option<u64> {
    variable("GITHUB_REF")?.strip_prefix("refs/pull/")?.split('/').next()?.parse().ok()
}

fn choice_of_run(run: &Value, repository: &Value, claimed: Option<u64>) -> Result<Choice> {
    let is_own_code = run["head_repository"]["full_name"] == repository["full_name"];
    // GitHub lists no pull requests for a fork's branch. For ours, it may list those of other repositories.
    let pulls = run["pull_requests"].as_array().into_iter().flatten();
    let listed: Vec<&Value> =
        pulls.filter(|pull| pull["base"]["repo"]["id"] == repository["id"]).collect();
    let named = match listed.as_slice() {
        [pull] if pull["head"]["sha"] == run["head_sha"] => pull["number"].as_u64(),
        _ => None,
    };
    if let Some(number) = claimed.or(named).filter(|_| is_own_code) {
        return Ok(Choice::Number(number));
    }
    let head = Head::of_run(run).context(
        "the `workflow_run` event does not say which branch was run; its fork may have been deleted",
    )?;
    Ok(Choice::OfRun { head, claimed })
}

fn is_from_outside(event: &Value) -> bool {
    let pull = &event["pull_request"];
    let [base, head] = ["base", "head"].map(|side| &pull[side]["repo"]["full_name"]);
    (base != head || pull["user"]["login"] == "dependabot[bot]")
        && variable("GITHUB_EVENT_NAME").as_deref() != Some("pull_request_target")
}
