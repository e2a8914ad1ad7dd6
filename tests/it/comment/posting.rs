//! One comment, found again by its marker and its author.

use std::fs;

use serde_json::json;

use super::server::{BOT, Reply, Server, TOKEN};
use super::{BASE, MARKER, REGRESSED, RERUN, comment, expect, unaddressed};
use crate::support::{Scratch, assert_contains, stdout};

#[test]
fn a_comment_is_created_then_left_alone_then_updated() {
    for login in [BOT, "some-app[bot]", "some-user"] {
        let server = Server::start();
        server.state().login = login.to_owned();
        let created = expect(&mut comment(&server, REGRESSED), 0, "created the comment: https://");
        assert_eq!(created.stdout, "");
        let view = stdout(&[BASE, REGRESSED, "--view", "comment"]);
        assert_eq!(server.bodies(), [format!("{MARKER}\n{}", view.trim_end())]);

        expect(&mut comment(&server, REGRESSED), 0, "unchanged");
        assert_eq!(server.count("PATCH"), 0);

        expect(&mut comment(&server, RERUN), 0, "updated");
        assert_eq!(server.bodies().len(), 1);
        assert_contains(&server.bodies()[0], "No change clears the noise");
    }
}

#[test]
fn the_line_ends_of_a_browser_are_no_change() {
    let server = Server::start();
    let body = expect(comment(&server, REGRESSED).arg("--dry-run"), 0, "").stdout;
    server.add(BOT, &body.replace('\n', "\r\n"));
    expect(&mut comment(&server, REGRESSED), 0, "unchanged");
}

#[test]
fn only_our_own_comment_is_updated_on_whatever_page() {
    let server = Server::start();
    let marked = format!("{MARKER}\nold");
    server.add("stranger", &marked);
    server.add("other-app[bot]", &marked);
    server.add("github-actions", &marked);
    server.add(BOT, &format!("Another job quotes it:\n{marked}"));
    server.state().comments.push(json!({"id": 1, "user": null, "body": marked}));
    server.state().comments.push(json!({"id": 2, "user": {"login": BOT}}));
    (0..230).for_each(|_| server.add("stranger", "+1"));
    let others = server.bodies();

    expect(&mut comment(&server, RERUN), 0, "created");
    expect(&mut comment(&server, REGRESSED), 0, "updated");
    let mut bodies = server.bodies();
    assert_contains(&bodies.pop().unwrap(), "BINARY_OP_MULTIPLY_FLOAT");
    assert_eq!(bodies, others);
}

#[test]
fn without_graphql_an_app_is_taken_to_be_actions() {
    let server = Server::start();
    server.add("stranger", MARKER);
    server.add(BOT, MARKER);
    server.answer("POST /graphql", Reply::error(404, "Not Found"));
    expect(&mut comment(&server, REGRESSED), 0, "updated");
    assert_eq!(server.bodies()[0], MARKER);
}

#[test]
fn each_id_has_its_own_comment_whatever_a_label_says() {
    let server = Server::start();
    let label = format!("x\n{MARKER}\n<!-- pystats-diff: jit -->");
    let ids = ["jit-2", "jit", "", "linux, 3.14 --> <b>\n"];
    for id in ids {
        expect(comment(&server, RERUN).args(["--id", id, "--head-label", &label]), 0, "created");
    }
    expect(comment(&server, REGRESSED).args(["--id", "jit"]), 0, "updated");
    let bodies = server.bodies();
    let updated: Vec<bool> = bodies.iter().map(|body| body.contains("BINARY_OP")).collect();
    assert_eq!(updated, [false, true, false, false]);
    assert!(bodies[3].starts_with("<!-- pystats-diff: linux%2C%203.14%20--%3E%20%3Cb%3E%0A -->\n"));
}

#[test]
fn silence_lasts_until_there_is_something_to_say() {
    let server = Server::start();
    let post = |head, message| expect(comment(&server, head).arg("--only-if-notable"), 0, message);
    post(RERUN, "posted nothing");
    assert_eq!(server.count("POST"), 0);
    post(REGRESSED, "created");
    post(RERUN, "updated");
    assert_contains(&server.bodies()[0], "No change clears the noise");
}

#[test]
fn a_breach_is_posted_before_it_fails_the_job() {
    let server = Server::start();
    expect(comment(&server, REGRESSED).args(["--fail-on", "regression"]), 1, "failed `regression`");
    assert_contains(&server.bodies()[0], "Gate failed");
}

#[test]
fn a_dry_run_needs_no_token_and_sends_nothing() {
    let server = Server::start();
    let mut command = unaddressed(&server, REGRESSED);
    let body = expect(command.env_remove("GITHUB_TOKEN").arg("--dry-run"), 0, "").stdout;
    assert_eq!(body, format!("{MARKER}\n{}", stdout(&[BASE, REGRESSED, "--view", "comment"])));
    assert_eq!(server.count(""), 0);
}

#[test]
fn the_marker_counts_towards_the_size() {
    let server = Server::start();
    let whole = expect(comment(&server, REGRESSED).arg("--dry-run"), 0, "").stdout.len();
    for limit in [whole - 1, 300] {
        let mut command = comment(&server, REGRESSED);
        let body =
            expect(command.arg("--dry-run").arg(format!("--max-bytes={limit}")), 0, "").stdout;
        assert!(body.len() <= limit && body.starts_with(MARKER), "{body}");
        assert_contains(&body, "regression");
    }
    expect(comment(&server, REGRESSED).arg("--max-bytes=10"), 2, "raise --max-bytes");
    assert_eq!(server.count(""), 0);
}

#[test]
fn the_full_view_is_added_to_the_step_summary_within_its_limit() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let summary_after = |earlier: &str, message| {
        let path = scratch.write("summary.md", earlier);
        expect(comment(&server, REGRESSED).env("GITHUB_STEP_SUMMARY", &path), 0, message);
        fs::read_to_string(path).unwrap()
    };
    let full = stdout(&[BASE, REGRESSED, "--view", "full"]);
    assert_eq!(summary_after("", "created"), full);
    assert_eq!(summary_after("Built.", "unchanged"), format!("Built.\n\n{full}"));

    let crowded = summary_after(&"x".repeat((1 << 20) - 2000), "unchanged");
    assert!(crowded.len() <= 1 << 20 && crowded.contains("regression"));
    assert_eq!(summary_after(&"x".repeat(1 << 20), "does not fit").len(), 1 << 20);
}

#[test]
fn a_token_is_taken_as_people_store_it() {
    let server = Server::start();
    expect(comment(&server, RERUN).env("GITHUB_TOKEN", format!("{TOKEN}\r\n")), 0, "created");
    expect(comment(&server, RERUN).env("GITHUB_TOKEN", "").env("GH_TOKEN", TOKEN), 0, "unchanged");
    expect(comment(&server, RERUN).env("GITHUB_TOKEN", "stale"), 2, "wrong or has expired");

    let sent = server.count("");
    expect(comment(&server, RERUN).env_remove("GITHUB_TOKEN"), 2, "set GITHUB_TOKEN or GH_TOKEN");
    for token in [format!("{TOKEN}\nX: y"), format!("\"{TOKEN}\""), format!("token {TOKEN}")] {
        expect(comment(&server, RERUN).env("GITHUB_TOKEN", token), 2, "the token alone");
    }
    assert_eq!(server.count(""), sent);
}
