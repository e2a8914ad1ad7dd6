//! Two logs side by side.

use super::*;
use crate::support::{assert_contains, assert_golden, counter, json, run, stdout};

/// So many seconds in `paint`, then so many asleep.
fn session(hertz: u64, busy: u64, idle: u64) -> String {
    Log::at(hertz).stay(0xa1, 1, busy * hertz).stay(0xb1, 0, idle * hertz).end()
}

fn findings(report: &Value) -> Vec<String> {
    let line = |finding: &Value| {
        ["effect", "title"].map(|field| finding[field].as_str().unwrap()).join(" ")
    };
    let mut lines: Vec<_> = report["findings"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn two_recordings_have_every_view() {
    for view in ["full", "comment", "release-notes"] {
        assert_golden(&format!("gimp-{view}.md"), &stdout(&[GAUSSIAN, MEDIAN, "--view", view]));
    }
    for format in ["terminal", "html", "csv", "diff"] {
        assert_contains(&stdout(&[GAUSSIAN, KILLED, "--format", format]), "gegl-common.so");
    }
}

#[test]
fn snapshots_compare_as_their_logs_do() {
    let scratch = Scratch::new();
    let [base, head] = [("base", GAUSSIAN), ("head", KILLED)]
        .map(|(name, log)| scratch.write(name, stdout(&["convert", log])));
    assert_eq!(stdout(&[&base, &head]), stdout(&[GAUSSIAN, KILLED]));
}

#[test]
fn addresses_and_thread_ids_decide_nothing() {
    let log = text_of(GAUSSIAN);
    let moved = log.replace("0x7f1", "0x7e2").replace("<thread id=\"", "<thread id=\"9");
    assert_eq!(counts(moved), counts(log));
}

#[test]
fn another_rate_or_length_is_no_finding() {
    let base = session(20, 10, 10);
    for head in [session(100, 10, 10), session(20, 30, 30), session(20, 10, 50), session(5, 40, 40)]
    {
        assert_eq!(findings(&compare(&base, &head)), [""; 0]);
        assert_eq!(findings(&compare(&head, &base)), [""; 0]);
    }
    let report = compare(&base, &session(100, 10, 10));
    let running = counter(&report, "gimp.running");
    assert_eq!([&running["base"], &running["head"]], [200, 1000]);
    assert_eq!(running["corrected"]["ratio"], 1.0);
    assert_eq!(counter(&report, "gimp.running_ns")["ratio"], 1.0);
}

#[test]
fn more_work_is_a_regression_at_any_rate_or_length() {
    for head in [session(20, 15, 5), session(100, 20, 10), session(10, 20, 5)] {
        let report = compare(&session(20, 10, 10), &head);
        assert_eq!(findings(&report), ["worse Running time", "worse libart-2.0.so.0"]);
    }
}

#[test]
fn a_few_samples_are_noise_but_many_are_not() {
    assert_eq!(findings(&compare(&session(2, 2, 8), &session(2, 4, 6))), [""; 0]);
    assert_eq!(
        findings(&compare(&session(50, 4, 6), &session(50, 2, 8)))[0],
        "better Running time"
    );
}

#[test]
fn work_that_only_moved_is_neutral_and_new_symbols_are_no_change() {
    let busy_at = |address| Log::at(20).stay(address, 1, 200).end();
    assert_eq!(findings(&compare(&busy_at(0xa1), &busy_at(0xa2))), ["neutral libart-2.0.so.0"]);
    assert_eq!(findings(&compare(&busy_at(0xa3), &busy_at(0xa1))), [""; 0]);
}

#[test]
fn a_log_without_names_has_no_profile_to_compare() {
    let log = Log::at(20).stay(0xa1, 1, 200);
    let report = compare(&log.unfinished(), &log.end());
    assert_eq!(findings(&report), [""; 0]);
    assert_eq!(counter(&report, "gimp.library[gimp].inclusive")["note"], "one side lacks names");
    assert_contains(&report["notes"].to_string(), "Base: 100% of the running stacks");
}

#[test]
fn a_library_is_paired_across_versions() {
    let base = session(20, 10, 10);
    let report = compare(&base, &base.replace("libart-2.0.so.0", "libart-3.0.so.1"));
    assert_eq!(findings(&report), [""; 0]);
    assert_eq!(counter(&report, "gimp.function[libart-3.0.so.1][paint].exclusive")["base"], 200);
    assert_contains(&report["notes"].to_string(), "`libart-2.0.so.0` as `libart-3.0.so.1`");
}

#[test]
fn peak_memory_and_settings_are_compared() {
    let log = text_of(GAUSSIAN);
    let head = log.replace(">337686528<", ">937686528<").replace("<threads>2<", "<threads>8<");
    let report = compare(&log, &head);
    assert_eq!(findings(&report), ["worse Memory"]);
    assert_contains(&report["notes"].to_string(), "`gegl.threads` (`2` → `8`)");
}

#[test]
fn gates_filters_and_repeats_work() {
    let status = |args: &[&str]| run(args).status;
    assert_eq!(status(&[GAUSSIAN, MEDIAN, "--fail-on", "regression"]), 1);
    assert_eq!(status(&[MEDIAN, GAUSSIAN, "--fail-on", "regression"]), 0);
    assert_eq!(status(&[GAUSSIAN, MEDIAN, "--fail-on", "gimp.running > +40%"]), 1);
    assert_eq!(status(&[GAUSSIAN, MEDIAN, "--fail-on", "gimp.running > +50%"]), 0);
    // Small libraries come and go, but stay under the noise.
    assert_eq!(status(&[GAUSSIAN, MEDIAN, "--fail-on", "gimp.library[lib*].exclusive > +5%"]), 0);

    let filtered = json(&[GAUSSIAN, MEDIAN, "--filter", "gimp.library[gegl-common.so].*"]);
    assert_eq!(findings(&filtered), ["worse gegl-common.so"]);
    assert_eq!(findings(&json(&[GAUSSIAN, MEDIAN, "--base-repeat", MEDIAN])), [""; 0]);
}

#[test]
fn a_recording_that_takes_twice_as_long_or_is_cut_off_does_not_pass() {
    let scratch = Scratch::new();
    let busy = |samples| Log::at(20).stay(0xa1, 1, samples);
    let status = |head: String, rule| {
        let base = scratch.write("base.log", busy(200).end());
        run(&[&base, &scratch.write("head.log", head), "--fail-on", rule]).status
    };
    assert_eq!(status(busy(200).end(), "regression"), 0);
    assert_eq!(status(busy(400).end(), "regression"), 2);
    assert_eq!(status(busy(400).end(), "gimp.running_ns > +25%"), 1);
    for rule in ["regression", "gimp.running_ns > +25%"] {
        assert_eq!(status(busy(195).unfinished(), rule), 2, "{rule}");
    }
}

#[test]
fn a_log_is_not_compared_with_pystats() {
    let scratch = Scratch::new();
    let dump = scratch.write("dump.txt", "Frames pushed: 5\n");
    assert_contains(&support::error(&[GAUSSIAN, &dump]), "only runs of one kind");
}
