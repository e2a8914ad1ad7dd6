//! Finding the pull request from a workflow's event.

use serde_json::{Value, json};

use super::server::{Reply, Server};
use super::{REGRESSED, expect, unaddressed};
use crate::support::{Scratch, assert_contains};

const OWN: &str = "python/cpython";
const FORK: &str = "contributor/cpython";

/// Runs in a workflow of `python/cpython`, and returns the step summary.
#[track_caller]
fn on(
    server: &Server,
    (name, mut event): (&str, Value),
    args: &[&str],
    status: i32,
    message: &str,
) -> String {
    let scratch = Scratch::new();
    event["repository"] = json!({"id": 1, "full_name": OWN});
    let summary = scratch.write("summary.md", "");
    let mut command = unaddressed(server, REGRESSED);
    command
        .args(args)
        .env("GITHUB_REPOSITORY", OWN)
        .env("GITHUB_EVENT_NAME", name)
        .env("GITHUB_EVENT_PATH", scratch.write("event.json", event.to_string()))
        .env("GITHUB_STEP_SUMMARY", &summary);
    expect(&mut command, status, message);
    std::fs::read_to_string(summary).unwrap()
}

fn pull(number: u64, repository: &str, branch: &str, commit: &str) -> Value {
    json!({
        "number": number,
        "base": {"repo": {"id": 1, "full_name": OWN}},
        "head": {"repo": {"full_name": repository}, "ref": branch, "sha": commit},
    })
}

fn pull_request(repository: &str) -> (&'static str, Value) {
    ("pull_request", json!({"pull_request": pull(7, repository, "faster", "c0ffee")}))
}

fn workflow_run(repository: &str, listed: &[Value]) -> (&'static str, Value) {
    let run = json!({
        "event": "pull_request",
        "head_repository": {"full_name": repository},
        "head_branch": "fix/a&b#1",
        "head_sha": "c0ffee",
        "pull_requests": listed,
    });
    ("workflow_run", json!({"workflow_run": run}))
}

#[test]
fn an_event_on_a_pull_request_names_it() {
    let server = Server::start();
    on(&server, pull_request(OWN), &[], 0, "created");
    let issue = json!({"issue": {"number": 7, "pull_request": {}}});
    on(&server, ("issue_comment", issue), &[], 0, "unchanged");

    let mut command = unaddressed(&server, REGRESSED);
    command.env("GITHUB_REPOSITORY", OWN).env("GITHUB_REF", "refs/pull/7/merge");
    expect(&mut command, 0, "unchanged");
}

#[test]
fn other_events_need_the_number() {
    let server = Server::start();
    on(&server, ("push", json!({})), &[], 2, "this `push` event belongs to no pull request");
    on(&server, ("issue_comment", json!({"issue": {"number": 7}})), &[], 2, "pass --pr N");
    on(&server, pull_request(OWN), &["--repo", "other/repository"], 2, "pass --pr N");
    assert_eq!(server.count(""), 0);
    on(&server, ("push", json!({})), &["--pr", "#7"], 0, "created");
}

#[test]
fn flags_come_before_the_event() {
    on(&Server::start(), pull_request(OWN), &["--pr", "8"], 2, "python/cpython#8");
}

#[test]
fn a_malformed_target_is_refused_before_anything_is_sent() {
    let server = Server::start();
    expect(unaddressed(&server, REGRESSED).arg("--pr=7"), 2, "pass --repo OWNER/NAME");
    for repository in ["cpython", "a/b/c", "../user", "a/b?x", "a/"] {
        on(&server, pull_request(OWN), &["--repo", repository], 2, "OWNER/NAME");
    }
    for number in ["0", "7/../8", "7 8", ""] {
        on(&server, pull_request(OWN), &["--pr", number], 2, "such as 123");
    }
    assert_eq!(server.count(""), 0);
}

#[test]
fn a_read_only_token_is_explained_and_still_gives_a_summary() {
    for (repository, advice) in [(FORK, "`workflow_run`"), (OWN, "`pull-requests: write`")] {
        let server = Server::start();
        server.answer("POST", Reply::error(403, "Resource not accessible by integration"));
        let summary = on(&server, pull_request(repository), &[], 2, advice);
        assert_contains(&summary, "BINARY_OP_MULTIPLY_FLOAT");
        assert_eq!(server.count("POST"), 1);
    }
}

fn server_with_pulls() -> Server {
    let server = Server::start();
    server.state().pulls = vec![
        pull(5, "someone-else/cpython", "fix/a&b#1", "c0ffee"),
        pull(6, FORK, "another-branch", "c0ffee"),
        pull(7, FORK, "fix/a&b#1", "c0ffee"),
    ];
    server
}

#[test]
fn a_forks_run_is_traced_to_the_pull_request_of_its_branch() {
    let server = server_with_pulls();
    on(&server, workflow_run(FORK, &[]), &[], 0, "created");
    let lookup = "GET /repos/python/cpython/pulls?per_page=100&head=contributor%3Afix%2Fa%26b%231";
    assert_eq!(server.count(lookup), 1);
}

#[test]
fn a_forks_run_cannot_choose_someone_elses_pull_request() {
    let server = server_with_pulls();
    for number in ["5", "6"] {
        on(&server, workflow_run(FORK, &[]), &["--pr", number], 2, "is not from that branch");
    }
    assert_eq!(server.count("POST"), 0);
    on(&server, workflow_run(FORK, &[]), &["--pr", "7\n"], 0, "created");
}

#[test]
fn a_run_that_is_out_of_date_posts_nothing() {
    let server = Server::start();
    on(&server, workflow_run(FORK, &[]), &[], 0, "has no open pull request");
    server.state().pulls = vec![pull(7, FORK, "fix/a&b#1", "decade")];
    on(&server, workflow_run(FORK, &[]), &[], 0, "has moved on");
    assert_eq!(server.count("POST"), 0);
}

#[test]
fn a_branch_with_two_pull_requests_needs_the_number() {
    let server = server_with_pulls();
    server.state().pulls.push(pull(8, FORK, "fix/a&b#1", "c0ffee"));
    on(&server, workflow_run(FORK, &[]), &[], 2, "has 2 open pull requests");
}

#[test]
fn a_run_of_our_own_branch_takes_the_number_that_github_lists() {
    let mut into_a_fork = pull(3, OWN, "fix/a&b#1", "c0ffee");
    into_a_fork["base"]["repo"] = json!({"id": 2});
    let listed = [into_a_fork, pull(7, OWN, "fix/a&b#1", "c0ffee")];
    on(&Server::start(), workflow_run(OWN, &listed), &[], 0, "created");
}
