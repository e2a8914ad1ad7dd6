//! `pystats-diff comment`, against a stand-in for GitHub on the loopback interface.

#[cfg(unix)]
mod action;
mod events;
mod faults;
mod posting;
mod server;

use assert_cmd::Command;

use crate::support::{self, Finished, assert_contains};
use server::{Server, TOKEN};

const BASE: &str = "golden/dumps/3.13.5/nbody";
const REGRESSED: &str = "golden/dumps/3.13.5-no-float-multiply/nbody";
const RERUN: &str = "golden/dumps/3.13.5-rerun-1/nbody";
const MARKER: &str = "<!-- pystats-diff -->";

/// Points a command at the server, and at nothing that the tests' own environment names.
fn isolate(command: &mut Command, server: &Server) {
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("GITHUB_") || upper.starts_with("GH_") || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command.env("GITHUB_API_URL", &server.url).env("GITHUB_TOKEN", TOKEN);
}

/// Names no pull request.
fn unaddressed(server: &Server, head: &str) -> Command {
    let mut command = support::command();
    isolate(&mut command, server);
    command.args(["comment", BASE, head]);
    command
}

fn comment(server: &Server, head: &str) -> Command {
    let mut command = unaddressed(server, head);
    command.args(["--repo", "python/cpython", "--pr", "7"]);
    command
}

/// Checks the status and the message, and that the token was not printed.
#[track_caller]
fn expect(command: &mut Command, status: i32, message: &str) -> Finished {
    let finished = support::finish(command);
    assert_eq!(finished.status, status, "{}{}", finished.stdout, finished.stderr);
    assert_contains(&finished.stderr, message);
    assert!(!finished.stdout.contains(TOKEN) && !finished.stderr.contains(TOKEN));
    finished
}
