//! Whatever goes wrong gets a message, and leaves nothing behind.

use std::process::Command;

use serde_json::json;

use super::bench::{Bench, finish, signal, succeeded};
use crate::support::assert_contains;

#[test]
fn a_failing_command_is_quoted_and_the_old_snapshot_stays() {
    let bench = Bench::new();
    bench.0.write("a", "earlier");
    let message = bench.fail("record -o a -- main/python", "dump; printf 'oh\\033[2Jno'; exit 3");
    assert_contains(&message, "| oh\u{fffd}[2Jno");
    assert_contains(&message, "the command (warm-up) failed with exit status: 3");
    assert_eq!(bench.read("a"), "earlier");

    let message = bench.fail("run main/python branch/python --save x/y --", "dump; [ $turn != 3 ]");
    assert_contains(&message, "failed with exit status: 1");
    assert!(!bench.has("x"));
}

#[test]
fn a_command_that_can_run_only_once_gets_advice() {
    let message = Bench::new().fail("record -o a -- main/python", "dump; mkdir result");
    assert_contains(&message, "--no-warm-up");
}

#[test]
fn missing_and_broken_dumps_are_refused() {
    let bench = Bench::new();
    bench.0.write("cut", &bench.read("main/dump")[..2000]);
    bench.0.write("zeros", "Calls to PyEval_EvalDefault: 0\n");
    for (words, program, advice) in [
        ("record -o a -- main/python", "true", "-X pystats"),
        ("record -o a --no-auto-stats -- main/python", "true", "sys._stats_on()"),
        ("record -o a -- sh -c", "true", "--enable-pystats"),
        ("record -o a -- sh -c", "main/python 'dump zeros'", "no dump with counts"),
        ("record -o a -- main/python", "dump; dump cut; dump", "a dump that cannot be read"),
    ] {
        assert_contains(&bench.fail(words, program), advice);
        assert!(!bench.has("a"));
    }
}

#[test]
fn mistakes_are_refused_before_anything_runs() {
    let bench = Bench::new();
    bench.build("plain", "3.13.5", json!({"has_stats": false}));
    bench.0.write("script.py", "pass");
    for (words, cause) in [
        ("run main/python plain/python --", "plain/python: was built without --enable-pystats"),
        ("run main/python mian/python --", "mian/python: cannot be run"),
        ("run ./main ./branch --", "such as ./main/python"),
        ("run main/python true --", "does not answer like a Python"),
        ("run main/python false --", "does not run as a Python"),
        ("run main/python branch/python -o no/out.md --", "cannot be written"),
        ("run main/python branch/python --save script.py --", "cannot be made as a folder"),
        ("run main/python branch/python --splice script.py --", "script.py"),
        ("run main/python branch/python --head-source tmp --", "has no Python/specialize.c"),
        ("run main/python branch/python --benchmark nbody --", "leave it out"),
        ("run main/python branch/python --runs 0 --", "--runs"),
        ("record -o script.py -- main/python script.py", "would be lost"),
        ("record -o a --input nothing -- main/python", "needs a file"),
        ("record -o a --append -- main/python", "--name"),
    ] {
        assert_contains(&bench.fail(words, "dump"), cause);
        assert!(!bench.has("log"), "{words}");
    }
}

#[test]
fn a_benchmark_that_does_not_fit_its_suite_is_refused_before_it_runs() {
    let bench = Bench::new();
    bench.succeed("record -o suite --name one -- main/python", "dump");
    bench.succeed("record -o sums -- main/python", "dump");
    let files = || ["suite", "sums", "main/dump", "log"].map(|name| bench.read(name));
    let before = files();
    for (words, cause) in [
        ("-o suite --name one -- main/python", "already has a benchmark `one`"),
        ("-o suite --name two -- branch/python", "another build"),
        ("-o suite --name two -- sh -c", "pass --python"),
        ("-o suite --name two --runs 2 -- main/python", "pass --runs 1"),
        ("-o sums --name two -- main/python", "belong to no benchmark"),
        ("-o main/dump --name two -- main/python", "not a snapshot"),
    ] {
        assert_contains(&bench.fail(&format!("record --append {words}"), "dump"), cause);
        assert_eq!(files(), before);
    }
}

#[test]
fn a_process_that_never_ends_is_stopped() {
    let bench = Bench::new();
    let message =
        bench.fail("record -o a --wait 0 -- main/python", "dump; sleep 300 & echo $! >pid");
    assert_contains(&message, "left processes running");
    assert!(!signal("0", bench.read("pid")));
}

#[test]
fn a_signal_stops_every_process_and_cleans_up() {
    let stubborn = "trap '' INT TERM; dump; sleep 300 & echo $! >pid; touch ready; wait";
    let dumps_at_exit = "trap 'dump; exit' INT TERM; sleep 300 & echo $! >pid; touch ready; wait";
    for (name, program) in [("INT", dumps_at_exit), ("TERM", stubborn)] {
        let bench = Bench::new();
        let recording = bench.spawn("record -o a -- main/python", program);
        bench.wait_for("ready");
        assert!(signal(name, recording.id()));
        let finished = finish(recording);
        assert_eq!(finished.status, 2);
        assert_eq!(finished.stderr, "error: interrupted; no report or snapshot was written\n");
        assert!(!signal("0", bench.read("pid")) && !bench.has("a"));
        bench.assert_tidy();
    }
}

#[test]
fn a_recording_under_nohup_survives_a_hang_up() {
    let bench = Bench::new();
    let inner = bench.command("record -o a -- main/python", "kill -HUP $PPID; dump");
    let mut command = Command::new("nohup");
    command.arg(inner.get_program()).args(inner.get_args()).current_dir(bench.path(""));
    succeeded(command.stdout(std::process::Stdio::null()).spawn().unwrap());
    assert_eq!(bench.dumps_in("a"), 1);
}
