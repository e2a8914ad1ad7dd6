//! `--pyperformance`, on a fake suite.

use serde_json::{Value, json};

use super::bench::{Bench, finish, golden_dump, has_namespaces, signal};
use crate::dumps::multiplied;
use crate::support::{assert_contains, judged, list};
use crate::timings::pyperf;

const RUN: &str = "run main/python branch/python --pyperformance-dir suite";
/// The same counts on both builds.
const STEADY: &str = "dump main/dump";

fn names(report: &Value) -> Vec<&str> {
    list(report, "by_benchmark").iter().map(|own| own["name"].as_str().unwrap()).collect()
}

#[test]
fn both_sides_run_the_same_loops_and_only_what_moved_is_repeated() {
    let bench = Bench::new();
    let program = |name, dump| format!("echo {name} $loops $PYTHONHASHSEED >>ran; {dump}");
    bench.suite(&[("nbody", &program("nbody", "dump")), ("deltablue", &program("blue", STEADY))]);
    let report =
        bench.report(&format!("{RUN} --pyperformance --fail-on regression --save kept"), 1);
    assert_eq!(judged(&report, "nbody"), ["same", "worse"]);
    assert_eq!(judged(&report, "deltablue"), ["same", "none"]);
    assert_eq!(bench.take_lines("ran"), [vec!["blue 4 0"; 2], vec!["nbody 1 0"; 4]].concat());

    assert_contains(&bench.read("kept/head.pystats"), "loops 4 of program");
    let again =
        crate::support::json(&[&bench.path("kept/base.pystats"), &bench.path("kept/head.pystats")]);
    assert_eq!(again["by_benchmark"], report["by_benchmark"]);
    bench.assert_tidy();
}

#[test]
fn with_pinned_loops_twice_the_work_is_a_regression() {
    let bench = Bench::new();
    bench.0.write("branch/dump", multiplied(&golden_dump("3.13.5"), 2.0, |_| true));
    bench.suite(&[("nbody", "dump")]);
    let report = bench.report(&format!("{RUN} --pyperformance --fail-on regression"), 1);
    assert_eq!(judged(&report, "nbody"), ["same", "worse"]);
    assert_eq!(report["by_benchmark"][0]["measures"]["instructions"]["ratio"], 2.0);
}

#[test]
fn names_groups_and_exclusions_choose_the_benchmarks() {
    let bench = Bench::new();
    let spawns = "# runner.bench_command(...)";
    let steady = ["nbody", "regex_dna", "regex_v8", "mdp"].map(|name| (name, STEADY));
    bench.suite(&[&steady[..], &[("2to3", spawns)]].concat());
    for (flags, expected) in [
        ("--pyperformance", vec!["nbody", "regex_dna", "regex_v8"]),
        ("--pyperformance=regex,MDP", vec!["mdp", "regex_dna", "regex_v8"]),
        ("--pyperformance=all,-regex", vec!["mdp", "nbody"]),
        ("--pyperformance=-nbody,-regex_v8", vec!["regex_dna"]),
        ("--pyperformance --benchmark mdp", vec!["mdp"]),
    ] {
        let report = bench.report(&format!("{RUN} {flags} --fail-on regression"), 0);
        assert_eq!(names(&report), expected, "{flags}");
        assert_eq!(report["notes"].to_string().contains("2to3"), flags.contains("all"));
    }
    assert_contains(&bench.fail(RUN, "--pyperformance=nbdy"), "did you mean `nbody`");
    assert_contains(&bench.fail(RUN, "--pyperformance=2to3"), "other processes");
}

#[test]
fn a_benchmark_that_fails_anywhere_is_named_and_keeps_the_gate_from_passing() {
    let on = |build| format!("if [ $build = {build} ]; then echo Oops >&2; exit 3; fi; {STEADY}");
    for (program, cause) in [
        (on("branch"), "exit status: 3: Oops"),
        (on("main"), "exit status: 3: Oops"),
        (
            "echo 'Fatal Python error: tier 2' >&2; echo more >&2; kill -ABRT $$".into(),
            "Fatal Python error: tier 2",
        ),
        ("true".into(), "wrote 0 dumps"),
        ("dump; dump".into(), "wrote 2 dumps"),
        ("sleep 100".into(), "--timeout"),
    ] {
        let bench = Bench::new();
        bench.suite(&[("nbody", STEADY), ("chaos", &program)]);
        let limit = if cause == "--timeout" { 3 } else { 100 };
        let words = format!("{RUN} --pyperformance --timeout {limit} --fail-on regression");
        let finished = finish(bench.spawn(&words, "--view=summary"));
        assert_eq!(finished.status, 2, "{program}");
        for part in ["`chaos`", cause, "undecided"] {
            assert_contains(&finished.stdout, part);
        }
    }
}

#[test]
fn one_cause_of_many_failures_is_told_once() {
    let bench = Bench::new();
    let crash = "echo traceback; echo Fatal; exit 1";
    bench.suite(&[("nbody", STEADY), ("chaos", crash), ("float", crash), ("go", crash)]);
    let finished = bench.succeed(&format!("{RUN} --pyperformance"), "--view=summary");
    assert_contains(&finished.stdout, "`chaos`, `float` and `go` failed on both sides");
    assert_eq!(
        [finished.stdout.matches("Fatal").count(), finished.stderr.matches("traceback").count()],
        [1, 1]
    );
}

#[test]
fn requirements_are_installed_once_and_a_failure_to_is_the_benchmarks() {
    let bench = Bench::new();
    bench.suite(&[
        ("nbody", STEADY),
        ("mako", &format!("grep Mako $PYTHONPATH/requirements.txt && {STEADY}")),
    ]);
    bench.0.write("suite/bm_mako/requirements.txt", "Mako==1.1\n");
    let words = format!("{RUN} --pyperformance=all --fail-on regression");

    bench.pip("exit 1");
    let report = bench.report(&words, 2);
    assert_eq!(judged(&report, "mako"), ["failed", "unknown"]);
    assert_contains(&report["notes"].to_string(), "could not be set up");

    bench.pip("echo pip >>$BENCH/installs");
    for _ in 0..2 {
        assert_eq!(judged(&bench.report(&words, 0), "mako"), ["same", "none"]);
    }
    assert_eq!(bench.take_lines("installs"), ["pip"]);
}

#[test]
fn a_second_try_after_ctrl_c_runs_only_what_is_left_and_a_third_runs_all() {
    let bench = Bench::new();
    let slow = format!("[ -e go ] || {{ touch ready; sleep 100; }}; echo slow >>ran; {STEADY}");
    bench.suite(&[("chaos", &format!("echo quick >>ran; {STEADY}")), ("nbody", &slow)]);
    let words = format!("{RUN} --pyperformance --jobs 1");
    let first = bench.spawn(&words, "--view=summary");
    bench.wait_for("ready");
    signal("INT", first.id());
    assert_contains(&finish(first).stderr, "interrupted");
    assert_eq!(bench.take_lines("ran"), ["quick"; 2]);

    bench.0.write("go", "");
    assert_eq!(bench.report(&words, 0)["verdict"], "unchanged");
    assert_eq!(bench.take_lines("ran"), ["slow"; 2]);
    bench.report(&words, 0);
    assert_eq!(bench.take_lines("ran"), ["quick", "quick", "slow", "slow"]);
}

#[test]
fn benchmarks_run_side_by_side_and_keep_their_own_dumps() {
    if !has_namespaces() {
        return;
    }
    let bench = Bench::new();
    let meet = "dump; touch at-$build; until [ -e at-main -a -e at-branch ]; do sleep 0.05; done";
    bench.suite(&[("nbody", meet)]);
    let report = bench.report(&format!("{RUN} --pyperformance --jobs 2 --timeout 60"), 0);
    assert_eq!(judged(&report, "nbody"), ["same", "worse"]);
}

#[test]
fn recorded_suites_compare_as_run_does_and_keep_their_failures() {
    let bench = Bench::new();
    bench.suite(&[("nbody", STEADY), ("chaos", "[ $build = main ] && dump")]);
    let record = |build| {
        let words = format!("record -o {build}.pystats --pyperformance-dir suite --pyperformance");
        bench.succeed(&words, &format!("{build}/python")).stderr
    };
    assert!(!record("main").contains("warning"));
    assert_contains(&record("branch"), "warning: the snapshot lacks `chaos`");
    let [base, head] = ["main.pystats", "branch.pystats"].map(|name| bench.path(name));
    assert_eq!(crate::support::gate_status(&[&base, &base]), 0);
    assert_eq!(crate::support::gate_status(&[&base, &head]), 2);
    assert_eq!(crate::support::gate_status(&[&head, &head]), 2);
}

#[test]
fn timings_come_from_plain_builds() {
    let bench = Bench::new();
    bench.suite(&[("nbody", "dump"), ("chaos", STEADY)]);
    bench.pip("true");
    for (name, seconds) in [("old", 1.0), ("new", 1.5)] {
        bench.build(name, "3.13.5", json!({"has_stats": false}));
        bench.0.write(&format!("{name}/timings"), pyperf(&[("nbody", seconds)]));
    }
    let words = format!("{RUN} --pyperformance --timings --base-plain old/python");
    let report = bench.report(&format!("{words} --head-plain new/python"), 0);
    let row = &report["timings"]["rows"][0];
    assert!((row["ratio"].as_f64().unwrap() - 1.5).abs() < 1e-9, "{row}");
    // Two turns each, of the one benchmark that moved.
    let mut plain = bench.take_lines("log");
    plain.retain(|build| ["old", "new"].contains(&&**build));
    assert_eq!(plain, ["new", "new", "old", "old"]);

    assert_contains(&bench.fail(&words, "--head-plain=main/python"), "distorts time");
    assert_contains(&bench.fail(&format!("{RUN} --pyperformance"), "--timings"), "--base-plain");
}

#[test]
fn the_likely_slips_get_their_own_advice() {
    let bench = Bench::new();
    assert_contains(&bench.fail("run trunk mine", "--pyperformance"), "pass --checkout");
    assert_contains(&bench.fail("run main mine --pyperformance", "nbody"), "--pyperformance=NAME");
}
