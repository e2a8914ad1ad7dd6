//! Deduction, and the `deduce` command.

use super::*;
use crate::support::{assert_contains, error, stdout};

#[track_caller]
fn deduce(log: &str, flags: &[&str]) -> String {
    let finished = piped(&[&["deduce"], flags].concat(), log);
    assert_eq!(finished.status, 0, "{}", finished.stderr);
    finished.stdout
}

/// A thread at one address, first running and then sleeping.
fn split(running: u64, sleeping: u64) -> String {
    Log::at(10).stay(0xa1, 1, running).stay(0xa1, 0, sleeping).end()
}

#[test]
fn only_the_states_that_gimps_script_changes_are_changed() {
    for path in [GAUSSIAN, MEDIAN, KILLED] {
        let log = text_of(path);
        let mut wanted = log.clone();
        for flip in expected(path)["flips"].as_array().unwrap() {
            let tags = [
                format!("<sample id=\"{}\"", flip["sample"]),
                format!("<thread id=\"{}\"", flip["thread"]),
                "running=\"".to_owned(),
            ];
            let at = tags.iter().fold(0, |at, tag| at + log[at..].find(tag).unwrap() + tag.len());
            wanted.replace_range(at..=at, &flip["after"].to_string());
        }
        assert!(stdout(&["deduce", path]) == wanted, "{path}");
        assert!(deduce(&wanted, &[]) == wanted, "{path}, run twice");
    }
}

#[test]
fn the_thresholds_are_inclusive_and_count_samples_that_repeat_nothing() {
    for (running, sleeping, after) in
        [(9, 1, 10), (8, 1, 8), (9, 3, 12), (3, 9, 0), (74, 26, 74), (26, 74, 26)]
    {
        let log = split(running, sleeping);
        assert_eq!(counts(&log)["gimp.running"], after, "{running} to {sleeping}");
        assert_eq!(counts(deduce(&log, &[]))["gimp.running_as_recorded"], after);
    }
}

#[test]
fn the_thresholds_can_be_set() {
    let all_running = |log: &str| log.replace("running=\"0\"", "running=\"1\"");
    let log = split(4, 1);
    for share in ["0.8", "80%", "80"] {
        let flags = ["--min-occurrences", "5", "--min-share", share];
        assert_eq!(deduce(&log, &flags), all_running(&log));
    }
    assert_eq!(deduce(&log, &["--min-occurrences", "5", "--min-share", "0.81"]), log);
    let tie = split(5, 5);
    assert!(!deduce(&tie, &["--min-share", "0.5"]).contains("running=\"1\""));
    assert_contains(&stdout(&["convert", GAUSSIAN, "--min-share", "1"]), "gimp.running: 112\n");
    assert_contains(&error(&["deduce", GAUSSIAN, "--min-share", "7.5"]), "from 0.5 to 1");
}

#[test]
fn a_reused_innermost_frame_decides_and_a_thread_without_frames_is_left_alone() {
    let log = Log::at(10)
        .stay(0xa1, 1, 20)
        .threads(r#"<thread id="1" running="0" head="2" />"#)
        .threads(&thread(1, 0, &[]))
        .end();
    assert_eq!(deduce(&log, &[]), log.replace("\"0\" head", "\"1\" head"));
}

#[test]
fn an_expanded_log_stays_expanded() {
    let log = expanded_log();
    let wanted = log.replace("\"t1\" running=\"1\"", "\"t1\" running=\"0\"");
    assert_ne!(log, wanted);
    assert_eq!(deduce(&log, &[]), wanted);
    // Thread 2 would outvote this sighting only if it were taken to live on.
    let few = wanted.replacen("\"t2\" running=\"1\"", "\"t2\" running=\"0\"", 1);
    assert_eq!(deduce(&few, &[]), few);
}

#[test]
fn a_log_too_large_for_memory_is_corrected_in_the_right_places() {
    let log = split(30, 1).replacen(
        "<samples>",
        &format!("<samples>{}", "<!-- é -->".repeat(250_000)),
        1,
    );
    assert!(deduce(&log, &[]) == log.replace("running=\"0\"", "running=\"1\""));
}

#[test]
fn a_cut_off_sample_is_passed_on_as_it_is() {
    let log = Log::at(10).stay(0xa1, 1, 20).stay(0xa1, 0, 1).unfinished();
    let cut = log.strip_suffix("ample>\n").unwrap();
    let finished = piped(&["deduce"], cut);
    assert_eq!((finished.status, finished.stdout.as_str()), (0, cut));
    assert_contains(&finished.stderr, "cut off");
}

#[test]
fn a_failure_leaves_files_as_they_were() {
    let scratch = Scratch::new();
    let (log, out) = (scratch.write("in.log", split(9, 1)), scratch.write("out.log", "kept"));
    let bad = scratch.write("bad.log", split(9, 1).replace("</samples>", "</simples>"));
    assert_contains(&error(&["deduce", &bad, "-o", &out]), "bad.log, line ");
    assert_contains(&error(&["deduce", "Cargo.toml", "-o", &out]), "no GIMP or PIKA");
    assert_contains(&error(&["deduce", &log, "-o", &log]), "would be lost");
    assert_eq!([text_of(&out), text_of(&log)], ["kept".to_owned(), split(9, 1)]);
    assert_eq!(stdout(&["deduce", &log, "-o", &out]), "");
    assert_eq!(counts(text_of(&out))["gimp.running_as_recorded"], 10);
}
