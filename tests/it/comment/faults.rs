//! A server that throttles, fails, or points elsewhere.

use assert_cmd::Command;
use serde_json::json;

use super::server::{BOT, COMMENTS, Fault, Reply, Server, TOKEN};
use super::{MARKER, REGRESSED, comment, expect};

/// The pauses between tries shrink with the timeout.
fn hurried(server: &Server) -> Command {
    let mut command = comment(server, REGRESSED);
    command.arg("--timeout=2");
    command
}

fn bad_gateway() -> Fault {
    Fault::Answer(Reply::error(502, "Server Error"))
}

#[test]
fn a_comment_whose_reply_was_lost_is_not_posted_again() {
    for fault in [Fault::Close, bad_gateway(), Fault::Hang] {
        let server = Server::start();
        server.fail("POST /repos", Fault::After(fault.into()));
        expect(&mut hurried(&server), 0, "created");
        assert_eq!((server.count("POST /repos"), server.bodies().len()), (1, 1));
    }
}

#[test]
fn a_comment_that_is_listed_late_is_not_posted_again() {
    let server = Server::start();
    server.fail("POST /repos", Fault::After(bad_gateway().into()));
    (0..3).for_each(|_| server.answer("GET /repos", Reply::new(200, json!([]))));
    expect(&mut hurried(&server), 0, "created");
    assert_eq!(server.bodies().len(), 1);
}

#[test]
fn a_comment_that_was_not_stored_is_posted_once_more() {
    let server = Server::start();
    server.fail("POST /repos", bad_gateway());
    expect(&mut hurried(&server), 0, "created");
    assert_eq!(server.bodies().len(), 1);

    let server = Server::start();
    (0..3).for_each(|_| server.fail("POST /repos", Fault::Close));
    expect(&mut hurried(&server), 2, "run this again");
    assert_eq!(server.count("POST /repos"), 2);
}

#[test]
fn a_comment_that_may_yet_be_stored_is_not_posted_again() {
    let server = Server::start();
    server.fail("POST /repos", Fault::Hang);
    expect(&mut hurried(&server), 2, "may not have reached python/cpython#7");
    assert_eq!(server.count("POST /repos"), 1);
}

#[test]
fn reads_and_updates_are_retried_but_not_for_ever() {
    let server = Server::start();
    server.add(BOT, MARKER);
    server.fail("GET /repos", bad_gateway());
    server.fail("PATCH", Fault::Close);
    expect(&mut hurried(&server), 0, "updated");

    let server = Server::start();
    (0..9).for_each(|_| server.fail("GET", bad_gateway()));
    expect(&mut hurried(&server), 2, "502 Bad Gateway");
    assert_eq!((server.count("GET"), server.count("POST")), (4, 0));
}

#[test]
fn a_comment_deleted_meanwhile_is_created_anew() {
    let server = Server::start();
    server.add(BOT, MARKER);
    server.answer("PATCH", Reply::error(404, "Not Found"));
    expect(&mut comment(&server, REGRESSED), 0, "created");
}

fn exhausted(reset: u64) -> Reply {
    Reply::error(403, "API rate limit exceeded")
        .header("X-RateLimit-Remaining", "0")
        .header("X-RateLimit-Reset", &reset.to_string())
}

#[test]
fn a_short_rate_limit_is_waited_out() {
    let server = Server::start();
    server.answer("GET", exhausted(1));
    server.answer("POST", Reply::error(429, "Slow down").header("Retry-After", "0"));
    let told = expect(&mut comment(&server, REGRESSED), 0, "created").stderr;
    assert!(told.starts_with("waiting 1 s for GitHub's rate limit\nwaiting 0 s"), "{told}");
    assert_eq!(server.bodies().len(), 1);
}

#[test]
fn a_long_rate_limit_is_refused_at_once() {
    for (reply, message) in [
        (exhausted(1).header("Retry-After", "3600"), "a wait of 3600 s"),
        (exhausted(u64::MAX), "--max-wait 59"),
        (Reply::error(403, "You have exceeded a secondary rate limit"), "a wait of 60 s"),
        (Reply::error(429, ""), "a wait of 60 s"),
    ] {
        let server = Server::start();
        server.answer("POST", reply);
        expect(comment(&server, REGRESSED).arg("--max-wait=59"), 2, message);
        assert_eq!(server.count("POST"), 1);
    }
}

#[test]
fn an_endless_rate_limit_is_given_up() {
    let server = Server::start();
    (0..9).for_each(|_| server.answer("GET", Reply::error(429, "").header("Retry-After", "0")));
    expect(&mut comment(&server, REGRESSED), 2, "rate limit was reached");
    assert_eq!(server.count("GET"), 4);
}

#[test]
fn a_renamed_repository_is_followed_with_the_body() {
    let server = Server::start();
    let moved = format!("{}/repositories/1/issues/7/comments", server.url);
    server.answer("GET", Reply::error(301, "Moved").header("Location", &moved));
    server.answer("POST", Reply::error(307, "Moved").header("Location", &moved));
    expect(&mut comment(&server, REGRESSED), 0, "created");
    assert!(server.bodies()[0].starts_with(MARKER));
}

#[test]
fn nothing_is_sent_to_another_server() {
    let other = Server::start();
    let elsewhere = format!("{}{COMMENTS}?{TOKEN}", other.url);
    for (request, reply) in [
        ("GET", Reply::new(200, json!([])).header("Link", &format!("<{elsewhere}>; rel=\"next\""))),
        ("GET", Reply::error(302, "Moved").header("Location", &elsewhere)),
        ("POST", Reply::error(307, "Moved").header("Location", &elsewhere)),
    ] {
        let server = Server::start();
        server.answer(request, reply);
        expect(&mut comment(&server, REGRESSED), 2, "the token is sent only to");
        assert_eq!(server.bodies().len(), 0);
    }
    expect(comment(&Server::start(), REGRESSED).env("ALL_PROXY", &other.url), 0, "created");
    assert_eq!(other.count(""), 0);
}

#[test]
fn links_that_go_round_are_given_up() {
    let next = format!("<{COMMENTS}>; rel=\"next\"");
    for (reply, message) in [
        (Reply::new(200, json!([])).header("Link", &next), "past 200 pages"),
        (Reply::error(301, "Moved").header("Location", COMMENTS), "more than 5 times"),
    ] {
        let server = Server::start();
        (0..300).for_each(|_| server.answer("GET", reply.clone()));
        expect(&mut comment(&server, REGRESSED), 2, message);
    }
}

#[test]
fn a_servers_words_are_printed_without_the_token_or_control_characters() {
    let echo = format!("Bearer {TOKEN}\n::error::\u{1b}[2J");
    let invalid = json!({"message": "Validation Failed", "errors": [{"message": echo}]});
    let cut_in_the_token = format!("{}{TOKEN}", "x".repeat(290));
    for (request, reply, status, message) in [
        ("POST", Reply::new(422, invalid), 2, "Validation Failed: Bearer ***"),
        ("GET", Reply::error(400, &cut_in_the_token), 2, "x***"),
        ("GET", Reply::new(200, json!([{"id": echo}])), 2, "not from GitHub's API"),
        ("POST", Reply::new(201, json!({"html_url": echo})), 0, "Bearer ***"),
    ] {
        let server = Server::start();
        server.answer(request, reply);
        let told = expect(&mut comment(&server, REGRESSED), status, message).stderr;
        assert!(!told.trim_end().contains(char::is_control), "{told}");
    }
}
