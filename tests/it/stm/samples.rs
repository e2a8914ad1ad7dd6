//! Logs that stmgc wrote, against the figures of PyPy's `print_stm_log.py`.

use std::io::Write;

use serde_json::Value;

use super::*;
use crate::support::{assert_contains, assert_golden, error, stdout};

#[track_caller]
fn assert_seconds(report: &Value, key: &str, expected: &Value) {
    // The script's floating-point sums drift by far less than a nanosecond.
    assert_eq!(value(report, key), (expected.as_f64().unwrap() * 1e9).round() as u64, "{key}");
}

#[test]
fn every_expected_figure_is_matched_to_the_nanosecond() {
    for name in SAMPLES {
        let path = repository().join(format!("golden/logs/stm/expected-{name}.json"));
        let expected: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let report = json(&[&sample(name)]);

        assert_eq!(value(&report, "stm.records"), expected["records"]);
        assert_eq!(value(&report, "stm.commits"), expected["events"]["STM_TRANSACTION_COMMIT"]);
        assert_eq!(value(&report, "stm.aborts"), expected["events"]["STM_TRANSACTION_ABORT"]);
        let threads = expected["threads"].as_array().unwrap();
        assert_eq!(value(&report, "stm.threads"), threads.len() as u64);
        for (event, count) in expected["events"].as_object().unwrap() {
            assert_eq!(value(&report, &format!("stm.event[{}]", &event[4..])), *count);
        }
        let times: &[_] = match &name[..2] {
            "c7" => &[("real", "total_time"), ("running", "total_cpu_time")],
            _ => &[
                ("real", "total_time"),
                ("committed", "total_cpu_time_committed"),
                ("aborted", "total_cpu_time_aborted"),
                ("paused", "total_cpu_time_paused"),
                ("minor_gc", "total_cpu_time_gc_minor"),
                ("major_gc", "total_cpu_time_gc_major"),
            ],
        };
        for (ours, theirs) in times {
            assert_seconds(&report, &format!("stm.time.{ours}_ns"), &expected[theirs]);
        }

        let conflicts = expected["conflicts"].as_array().unwrap();
        for conflict in conflicts {
            let event = conflict["event"].as_str().unwrap();
            let mut key = format!("stm.conflict.{}", event[4..].replace("CONTENTION_", ""));
            key.make_ascii_lowercase();
            for marker in conflict["markers"].as_array().unwrap().iter().filter(|own| *own != "") {
                key += &format!("[{}]", marker.as_str().unwrap());
            }
            assert_eq!(value(&report, &format!("{key}.count")), conflict["count"]);
            assert_seconds(&report, &format!("{key}.aborted_ns"), &conflict["aborted_time"]);
            assert_seconds(&report, &format!("{key}.paused_ns"), &conflict["paused_time"]);
        }
        assert_eq!(report["counters"].to_string().matches("].lost_ns").count(), conflicts.len());
    }
}

#[test]
fn reports_match_the_golden_files() {
    let [calmer, contended] = ["c8-calmer", "c8-contended"].map(sample);
    assert_golden("stm-c7-full.md", &stdout(&[sample("c7-calmer")]));
    assert_golden("stm-c8-compared.md", &stdout(&[&calmer, &contended]));
    for view in ["comment", "release-notes"] {
        assert_golden(
            &format!("stm-c8-{view}.md"),
            &stdout(&[&calmer, &contended, "--view", view]),
        );
    }
}

#[test]
fn a_snapshot_and_a_compressed_log_compare_as_the_log_does() {
    let scratch = Scratch::new();
    let whole = sample_bytes("c8-calmer");
    let cut = &whole[..whole.len() - 3];
    let (log, snapshot) = (scratch.write("run.log", cut), scratch.path("run.pystats"));
    stdout(&["convert", &log, "-o", &snapshot]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(cut).unwrap();
    let packed = scratch.write("run.log.gz", packed.finish().unwrap());

    let report = |base: &str| stdout(&[base, &sample("c8-contended")]);
    assert_contains(&report(&log), "cut off");
    assert_eq!(report(&snapshot), report(&log));
    assert_eq!(report(&packed), report(&log));
}

#[test]
fn a_folder_adds_up_a_process_and_its_forks() {
    let scratch = Scratch::new();
    scratch.write("run/log", sample_bytes("c8-calmer"));
    scratch.write("run/log.fork17", sample_bytes("c8-contended"));
    scratch.write("run/log.fork18", c8_log(&[]));
    let report = json(&[&scratch.path("run")]);
    assert_eq!((value(&report, "stm.commits"), value(&report, "stm.aborts")), (584, 71));
    let count = "stm.conflict.write_read[File \"bank.py\", line 10, in add_total (#0)].count";
    assert_eq!(value(&report, count), 63);
    assert_contains(&report["notes"].to_string(), "log.fork18");

    scratch.write("run/old", sample_bytes("c7-calmer"));
    assert_contains(&error(&[scratch.path("run")]), "version C7, but the rest by C8");
}

#[test]
fn a_log_is_not_compared_with_pystats() {
    let message = error(&[&sample("c8-calmer"), "golden/dumps/3.13.5"]);
    assert_contains(&message, "only runs of one kind");
}
