//! Real dumps of 15 and 19 benchmarks, on several versions.

use serde_json::json;

use super::{data, unpacked};
use crate::dumps::notes;
use crate::support::*;

#[test]
#[ignore = "needs ../shared"]
fn the_whole_sample_suite_tells_the_same_stories() {
    let dumps = data("dumps");
    let compare = |head: &str| {
        json(&[dumps.join("3.13.5").to_str().unwrap(), dumps.join(head).to_str().unwrap()])
    };
    let regressed = compare("3.13.5-no-float-multiply");
    assert_eq!(list(&regressed, "findings").len(), 1);
    assert_eq!(
        regressed["findings"][0]["benchmarks"],
        json!(["nbody", "raytrace", "chaos", "float"])
    );
    assert!(
        ["3.13.5-rerun-1", "3.13.5-rerun-2"]
            .iter()
            .all(|rerun| list(&compare(rerun), "findings").is_empty())
    );
    let versions = compare("3.14.7");
    assert_contains(&versions["findings"].to_string(), "BINARY_OP_EXTEND");
    assert_eq!(notes(&versions, "workload"), "");
}

#[test]
#[ignore = "needs ../shared"]
fn no_single_benchmark_of_a_rerun_has_a_finding() {
    let dumps = data("dumps");
    let sets = ["3.13.5", "3.13.5-rerun-1", "3.13.5-rerun-2"];
    for benchmark in
        std::fs::read_dir(dumps.join(sets[0])).unwrap().map(|entry| entry.unwrap().file_name())
    {
        for (base, head) in [(0, 1), (0, 2), (1, 2)] {
            let [base, head] =
                [base, head].map(|at| dumps.join(sets[at]).join(&benchmark).into_os_string());
            assert_contains(
                &stdout(&[base, head, "--view=summary".into()]),
                "No change clears the noise",
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn releases_are_the_same_work_and_main_has_a_regression() {
    let releases = unpacked("releases.tar.xz");
    let compare = |base, head| json(&[&releases.path(base), &releases.path(head)]);
    for (base, head) in [("3.12.14", "3.13.5"), ("3.13.5", "main"), ("3.15.0rc1", "main")] {
        let report = compare(base, head);
        assert_eq!(notes(&report, "workload"), "");
        assert!(
            list(&report, "by_benchmark").iter().all(|own| own["workload"] == "same"),
            "{base}"
        );
    }
    assert_eq!(judged(&compare("3.15.0rc1", "main"), "regex_compile"), ["same", "worse"]);
    assert_eq!(compare("main", "main-rerun")["verdict"], "unchanged");

    // The summary shows a better `CALL` too, so the breach must say where the worse one is.
    let [base, head] = ["3.12.14", "3.15.0rc1"].map(|name| releases.path(name));
    let gated = run(&[&base, &head, "--view", "summary", "--fail-on", "regression"]).stdout;
    assert_contains(&gated, "`CALL` is worse (a smaller change), which breaches");
    assert_contains(&gated, "`FOR_ITER` is worse, which breaches");

    // A loss that a release brought is no spike, and needs no later run to confirm it.
    let three = ["3.12.14", "3.13.5", "3.15.0rc1"].map(|name| releases.path(name));
    let args = ["history", &three[0], &three[1], &three[2], "--benchmark", "json_dumps"];
    assert_eq!(gate_status(&args), 1);
    assert!(list(&json(&args), "steps").iter().all(|step| step["confirmed"] == true));

    // `CALL_ALLOC_AND_ENTER_INIT` never runs in `json_dumps`, which gains most from other new calls.
    let notes = stdout(&[&three[0], &three[1], "--view", "release-notes"]);
    let story = notes.lines().find(|line| line.contains("Creating an instance")).unwrap();
    assert!(story.contains("With this and other changes") && !story.contains("json_dumps"));

    // 3.13 still subtracts floats quickly. `logging` only turned to integers.
    let notes =
        stdout(&[&three[0], &three[1], "--benchmark", "logging", "--view", "release-notes"]);
    assert!(!notes.contains("subtracting floats") && !notes.contains("no longer specialized"));
    // `json_dumps` makes as many calls as before.
    let notes = stdout(&[&three[2], &releases.path("main"), "--view", "release-notes"]);
    assert_contains(
        &notes,
        "instructions fall by 16% across `typing_runtime_protocols` and `json_dumps`",
    );

    // One build, with other loops, processes and benchmarks.
    let sides = [&*releases.path("3.13.5"), "../shared/data/dumps/3.13.5"];
    for report in [json(&sides), json(&[sides[1], sides[0]])] {
        assert!(report["verdict"] == "undecided" && list(&report, "findings").is_empty());
    }
}
