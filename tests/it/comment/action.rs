//! The posting step of `action.yml`, run as a runner would run it.

use std::path::Path;

use assert_cmd::Command;

use super::server::{Server, TOKEN};
use super::{BASE, REGRESSED, RERUN, isolate};
use crate::support::{Finished, Scratch, assert_contains, finish, repository};

const ACTION: &str = include_str!("../../../action.yml");

fn step(server: &Server, inputs: &[(&str, &str)]) -> Finished {
    let (_, step) = ACTION.split_once("      env:\n").unwrap();
    let (environment, script) = step.split_once("      run: |\n").unwrap();
    assert!(!script.contains("${{"), "an input must reach the shell through the environment");
    let usual = [
        ("base", BASE),
        ("head", REGRESSED),
        ("pr", "7"),
        ("token", TOKEN),
        ("executable", env!("CARGO_BIN_EXE_pystats-diff")),
    ];
    let mut command = Command::new("bash");
    isolate(&mut command, server);
    for line in environment.lines() {
        let (variable, input) = line.trim().split_once(": ${{ inputs.").unwrap();
        let input = input.trim_end_matches(" }}");
        assert_contains(ACTION, &format!("\n  {input}:\n"));
        let given = inputs.iter().chain(&usual).find(|(name, _)| *name == input);
        command.env(variable, given.map_or("", |(_, value)| value));
    }
    command.current_dir(repository()).env("GITHUB_REPOSITORY", "python/cpython");
    finish(command.args(["--noprofile", "--norc", "-eo", "pipefail", "-c", script]))
}

#[test]
fn inputs_stay_text() {
    let (server, scratch) = (Server::start(), Scratch::new());
    let witness = scratch.path("witness");
    let label = format!("--x \"; touch {witness}; $(touch {witness}) *");
    let finished = step(&server, &[("head-label", &label), ("base-label", "a b"), ("id", "jit")]);
    assert_eq!(finished.status, 0, "{}", finished.stdout);
    assert_contains(&server.bodies()[0], "<!-- pystats-diff: jit -->");
    assert_contains(&server.bodies()[0], &format!("`a b` → `{label}`"));
    assert!(!Path::new(&witness).exists());
}

#[test]
fn each_line_is_a_rule_or_an_argument_and_a_breach_fails_the_step() {
    let server = Server::start();
    let rules = "regression\r\n\n  opcode[*].execution_count > +10%  \n";
    let finished = step(&server, &[("fail-on", rules), ("args", "--base-label\nthe base\n")]);
    assert_eq!(finished.status, 1, "{}", finished.stdout);
    for part in ["`regression`", "`opcode[*].execution_count > +10%`", "`the base`"] {
        assert_contains(&server.bodies()[0], part);
    }
    let log: Vec<&str> = finished.stdout.lines().collect();
    let resume = log[0].strip_prefix("::stop-commands::").unwrap();
    assert_eq!(log[log.len() - 1], format!("::{resume}::"));
}

#[test]
fn switches_are_true_or_false() {
    let server = Server::start();
    assert_eq!(step(&server, &[("dry-run", "true")]).status, 0);
    assert_eq!(step(&server, &[("only-if-notable", "true"), ("head", RERUN)]).status, 0);
    assert_contains(&step(&server, &[("dry-run", "yes")]).stdout, "must be true or false");
    assert_contains(&step(&server, &[("base", "")]).stdout, "are required");
    assert_eq!(server.count("POST"), 0);
    assert_eq!(step(&server, &[("dry-run", "false")]).status, 0);
    assert_eq!(server.count("POST"), 1);
}
