//! pyperf's timings, beside counts and by themselves.

use serde_json::{Value, json};

use crate::dumps::*;
use crate::results::{FIRST, SECOND};
use crate::support::*;

/// A pyperf file in which each timing's two processes lie 1% either side of its time.
pub fn pyperf(times: &[(&str, f64)]) -> String {
    let benchmark = |&(name, time): &(&str, f64)| {
        let runs = [0.99, 1.01]
            .map(|factor| json!({"values": [time * factor], "warmups": [[1, time * 9.0]]}));
        json!({"metadata": {"name": name}, "runs": [{"warmups": [[1, 99.0]]}, runs[0], runs[1]]})
    };
    json!({"version": "1.0", "benchmarks": times.iter().map(benchmark).collect::<Vec<_>>()})
        .to_string()
}

fn row<'a>(report: &'a Value, name: &str) -> &'a Value {
    list(&report["timings"], "rows").iter().find(|row| row["name"] == name).unwrap()
}

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() / expected - 1.0).abs() < 1e-9
}

/// The golden reruns, with these times in the head and one second each in the base.
fn timed(scratch: &Scratch, head: &str, times: [f64; 3]) -> Vec<String> {
    let file = |name, times: [f64; 3]| {
        scratch.write(name, pyperf(&BENCHMARKS.into_iter().zip(times).collect::<Vec<_>>()))
    };
    let [base_timings, head_timings] = [file("base.json", [1.0; 3]), file("head.json", times)];
    [V3_13, head, "--base-timings", &base_timings, "--head-timings", &head_timings]
        .map(str::to_owned)
        .into()
}

#[test]
fn a_result_folders_timings_are_matched_with_its_benchmarks() {
    let report = json(&[FIRST, SECOND]);
    assert_eq!(row(&report, "logging_silent")["benchmark"], "logging");
    assert!(row(&report, "pickle")["benchmark"].is_null());
    let significant =
        list(&report["timings"], "rows").iter().filter(|row| row["significant"] == true);
    assert_eq!(significant.map(|row| &row["name"]).collect::<Vec<_>>(), ["regex_compile"]);
    assert!(json(&[V3_13, RERUN])["timings"].is_null());
}

#[test]
fn two_timing_files_compare_without_counts() {
    let scratch = Scratch::new();
    let base = scratch.write("base.json", pyperf(&[("a", 1e-7), ("b", 2.0), ("gone", 1.0)]));
    let head = scratch
        .write("head.json.gz", crate::reading::gzip(pyperf(&[("a", 4e-7), ("b", 2.0)]).as_bytes()));
    let report = json(&[&base, &head]);
    assert!(is_near(&row(&report, "a")["base"], 1e-7) && is_near(&row(&report, "a")["ratio"], 4.0));
    assert!(is_near(&report["timings"]["geometric_mean"], 2.0));
    let summary = stdout(&[&base, &head, "--view", "summary"]);
    assert_contains(&summary, "`a` 4.00× slower");
    assert_contains(&summary, "Only the base has a timing for `gone`");
    assert_eq!(gate_status(&[&base, &head]), 2);
    assert_eq!(run(&[&base, &head, "--fail-on", "slower"]).status, 1);
    assert_eq!(run(&[&head, &base, "--fail-on", "slower"]).status, 0);
}

#[test]
fn a_name_and_a_unit_are_found_at_any_level() {
    let scratch = Scratch::new();
    let alone = json!({"metadata": {"name": "a", "unit": "second"}, "benchmarks": [{"runs": [{"values": [1.0, 3.0]}, {"values": [5.0]}]}]});
    let with_memory = json!({"metadata": {"unit": "byte"}, "benchmarks": [
        {"runs": [{"metadata": {"name": "a", "unit": "second"}, "values": [3.0]}]},
        {"metadata": {"name": "rss"}, "runs": [{"values": [1e6]}]}]});
    let report = json(&[
        &scratch.write("a.json", alone.to_string()),
        &scratch.write("b.json", with_memory.to_string()),
    ]);
    assert_eq!(list(&report["timings"], "rows").len(), 1);
    assert!(is_near(&row(&report, "a")["ratio"], 1.0));
    assert_contains(&notes(&report, "skipped"), "not times: `rss`");
}

#[test]
fn the_report_says_how_counts_and_time_go_together() {
    let scratch = Scratch::new();
    let summary = |head, times| {
        stdout(&[timed(&scratch, head, times), vec!["--view=summary".into()]].concat())
    };
    let moved = summary(REGRESSED, [1.0, 1.3, 1.0]);
    assert_contains(&moved, "| 1.30× slower |");
    assert_contains(&moved, "Counts and time moved together in `nbody`.");
    assert_contains(&moved, "Counts moved and time did not in `raytrace` and `chaos`.");
    assert_contains(
        &summary(RERUN, [1.0, 1.3, 1.0]),
        "the cause is in C or in the machine: `nbody` 1.30× slower",
    );
}

#[test]
fn timings_fail_only_their_own_rule() {
    let scratch = Scratch::new();
    let status = |times, rule: &str| {
        run(&[timed(&scratch, RERUN, times), vec!["--fail-on".into(), rule.into()]].concat()).status
    };
    assert_eq!(status([1.0, 1.3, 1.0], "regression"), 0);
    assert_eq!(status([1.0, 1.3, 1.0], "slower"), 1);
    assert_eq!(status([1.04, 0.7, 1.0], "slower"), 0);
    assert_eq!(run(&[V3_13, RERUN, "--fail-on", "slower"]).status, 2);
}

/// Two suites of benchmarks `b0`, `b1` and so on, with the same counts and these ratios of time.
fn suites(scratch: &Scratch, ratios: &[f64]) -> [String; 2] {
    let names: Vec<String> = (0..ratios.len()).map(|number| format!("b{number}")).collect();
    [("base", &*vec![1.0; ratios.len()]), ("head", ratios)].map(|(side, times)| {
        let times: Vec<_> = names.iter().map(String::as_str).zip(times.iter().copied()).collect();
        scratch.write(&format!("{side}/times.json"), pyperf(&times));
        for name in &names {
            scratch.write(&format!("{side}/{name}/0.txt"), dump(V3_13, "nbody"));
        }
        scratch.path(side)
    })
}

#[test]
fn a_disturbed_machine_does_not_let_a_slower_timing_pass() {
    let outcome = |ratios: &[f64]| {
        let scratch = Scratch::new();
        let [base, head] = suites(&scratch, ratios);
        run(&[&base, &head, "--fail-on", "slower"])
    };
    let on_a_faster_machine = |last: f64| outcome(&[&[0.8; 11][..], &[0.8 * last]].concat());
    assert_eq!(on_a_faster_machine(1.0).status, 0);
    let hidden = on_a_faster_machine(1.25);
    assert_eq!(hidden.status, 2);
    assert_contains(&hidden.stderr, "`b11` may be slower");

    let uneven = outcome(&[1.0, 1.0, 1.0, 1.01, 1.03, 1.05, 1.08, 1.11, 1.14, 1.17]);
    assert_eq!(uneven.status, 2);
    assert_contains(&uneven.stdout, "scatter widely around a median of 1.04×");
}

#[test]
fn a_slow_machine_is_said_once_and_hides_nothing() {
    let scratch = Scratch::new();
    let [base, head] = suites(&scratch, &[&[1.8; 11][..], &[1.8 * 1.5]].concat());
    let sides = [&*base, &*head];
    let report = json(&sides);
    let significant =
        list(&report["timings"], "rows").iter().filter(|row| row["significant"] == true);
    assert_eq!(significant.map(|row| &row["name"]).collect::<Vec<_>>(), ["b11"]);
    assert_eq!(report["verdict"], "unchanged");
    assert_eq!(stdout(&sides).matches("everything is about 1.80× slower alike").count(), 1);
}

#[test]
fn timings_that_cannot_be_matched_or_read_are_named() {
    let scratch = Scratch::new();
    let folder = suite(&scratch, "run", V3_13, &BENCHMARKS);
    for machine in ["linux", "darwin"] {
        scratch.write(&format!("run/{machine}.json"), pyperf(&[("nbody", 1.0)]));
    }
    assert_contains(&notes(&json(&[&folder]), "skipped"), "`darwin.json` and `linux.json`");
    assert_contains(&error(&[V3_13, RERUN, "--base-timings", V3_13]), "holds no timings");
    let text = pyperf(&[("nbody", 1.0)]);
    assert_contains(&error(&[scratch.write("cut.json", &text[..text.len() - 20])]), "cut off");
}

#[test]
fn a_time_is_read_in_each_form_that_json_allows_and_in_no_other() {
    let scratch = Scratch::new();
    let file = |time: &str| {
        let runs = format!(r#"[{{"values": [12.5]}}, {{"values": [12.5, {time}]}}]"#);
        let text =
            format!(r#"{{"benchmarks": [{{"metadata": {{"name": "a"}}, "runs": {runs}}}]}}"#);
        scratch.write("times.json", text)
    };
    for time in ["5", "5.0", "0.5e1", "5E0", "50e-1"] {
        let file = file(time);
        assert!(is_near(&row(&json(&[&file, &file]), "a")["head"], 10.0), "{time}");
    }
    for time in ["05", ".5", "5.", "+5", "inf", ""] {
        assert_contains(&error(&[file(time)]), "mend the file");
    }
}

#[test]
fn every_view_and_format_shows_the_timings() {
    for view in ["summary", "full", "comment", "release-notes"] {
        assert_contains(&stdout(&[FIRST, SECOND, "--view", view]), "1.08× slower");
    }
    for format in ["terminal", "html"] {
        assert_contains(&stdout(&[FIRST, SECOND, "--format", format]), "1.08× slower");
    }
    for format in ["csv", "diff"] {
        assert_contains(&stdout(&[FIRST, SECOND, "--format", format]), "time[regex_compile]");
    }
}

#[test]
fn a_benchmark_that_slowed_with_the_whole_suite_is_not_said_to_be_steady() {
    let scratch = Scratch::new();
    let names = ["chaos", "nbody", "raytrace", "a", "b", "c", "d", "e", "f", "g", "h"];
    let [base, head] = [1.0, 1.2].map(|time| {
        scratch.write(&format!("{time}.json"), pyperf(&names.map(|name| (name, time))))
    });
    let summary = stdout(&[
        V3_13,
        REGRESSED,
        "--base-timings",
        &base,
        "--head-timings",
        &head,
        "--view=summary",
    ]);
    assert_contains(&summary, "| 1.20× slower, like the rest |");
    assert!(
        !summary.contains("time did not") && !summary.contains("counts are the same"),
        "{summary}"
    );
}

#[test]
fn a_rule_on_counters_is_undecided_if_only_loop_counts_changed() {
    let scratch = Scratch::new();
    scratch.write("head/chaos/0.txt", unevenly(&dump(V3_13, "chaos"), 2.0));
    let status = |rule: &str| {
        let more = ["--benchmark", "chaos", "--fail-on", rule].map(str::to_owned);
        run(&[timed(&scratch, &scratch.path("head"), [1.0; 3]), more.into()].concat()).status
    };
    assert_eq!([status("regression"), status("object.allocations > +5%")], [0, 2]);
}
