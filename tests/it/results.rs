//! Result folders as bench_runner publishes them.

use serde_json::json;

use crate::dumps::*;
use crate::support::*;

pub const FIRST: &str = "golden/results/bm-20260501-3.13.5-1a2b3c4";
pub const SECOND: &str = "golden/results/bm-20260502-3.13.5-9f8e7d6";

#[test]
fn a_result_folder_is_its_benchmarks_without_their_total() {
    let report = json(&[FIRST]);
    let names = ["deltablue", "logging", "regex_compile"];
    let frames = names.map(|name| {
        lines(&dump(&planted("base"), name)).find(|line| line.0 == "Frames pushed").unwrap().1
    });
    assert_eq!(counter(&report, "call.frames_pushed")["value"], frames.iter().sum::<u64>());
    assert_eq!(report["run"]["benchmarks"], json!(names));
    assert_eq!([&report["run"]["label"], &report["run"]["provenance"]["commit"]], ["1a2b3c4"; 2]);
    assert_eq!(notes(&report, "skipped"), "");
}

#[test]
fn two_result_folders_lead_with_the_benchmarks_that_moved() {
    assert_golden("results-comment.md", &stdout(&[FIRST, SECOND, "--view", "comment"]));
    assert_eq!(gate_status(&[FIRST, SECOND]), 1);
    assert_eq!(gate_status(&[SECOND, FIRST]), 0);
}

#[test]
fn an_archive_and_a_snapshot_of_a_result_folder_compare_as_it_does() {
    let scratch = Scratch::new();
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all(FIRST, repository().join(FIRST)).unwrap();
    let packed = scratch.write("night.tar", archive.into_inner().unwrap());
    let stored = scratch.write("night.pystats", stdout(&["convert", FIRST]));
    for input in [packed, stored] {
        assert!(json(&[&input, SECOND]) == json(&[FIRST, SECOND]), "{input}");
    }
}

#[test]
fn files_of_two_commits_are_not_one_run() {
    let scratch = Scratch::new();
    for (name, commit) in [("a", "1a2b3c4d5"), ("b", "1a2b3c4ff")] {
        let sums = json!({"Frames pushed": 5, "metadata": {"commit_id": commit}});
        scratch.write(&format!("run-pystats-{name}.json"), sums.to_string());
    }
    assert_contains(&error(&[scratch.path("")]), "is from another commit");
}
