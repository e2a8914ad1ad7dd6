//! The figures of one log.

use std::io::Write;

use super::*;
use crate::support::{assert_contains, assert_golden, counter, json, stdout};

#[test]
fn recordings_give_the_figures_of_gimps_own_tools() {
    for path in [GAUSSIAN, MEDIAN, KILLED] {
        let (counts, expected) = (counts(text_of(path)), expected(path));
        let check = |key: &str, value: &Value| assert_eq!(counts[key], *value, "{path}: {key}");
        let profile = &expected["profile_after"];
        check("gimp.samples", &expected["samples"]);
        check("gimp.thread_samples", &expected["thread_samples"]);
        check("gimp.running_as_recorded", &expected["running_before"]);
        check("gimp.running", &expected["running_after"]);
        check("gimp.deduced_running", &expected["flipped_to_running"]);
        check("gimp.deduced_sleeping", &expected["flipped_to_sleeping"]);
        check("gimp.stacks", &profile["stacks"]);
        check("gimp.markers", &expected["markers"].as_array().unwrap().len().into());
        assert_eq!(counts["gimp.duration_ns"] / 1000, expected["last_t_us"]);
        for thread in expected["threads"].as_array().unwrap() {
            let name = thread["name"].as_str().unwrap();
            check(&format!("gimp.thread[{name}].samples"), &thread["samples"]);
            check(&format!("gimp.thread[{name}].running"), &thread["running_after"]);
        }
        for (library, stacks) in profile["exclusive_by_object"].as_object().unwrap() {
            check(&format!("gimp.library[{library}].exclusive"), stacks);
        }
        for function in profile["top_inclusive_named"].as_array().unwrap() {
            let [library, name] = ["object", "name"].map(|field| function[field].as_str().unwrap());
            for kind in ["inclusive", "exclusive"] {
                check(&format!("gimp.function[{library}][{name}].{kind}"), &function[kind]);
            }
        }
        for (name, ending, scale) in [
            ("cpu-usage", "_millionths", 1e6),
            ("memory-used", "", 1.0),
            ("cache-occupied", "", 1.0),
            ("cpu-active-time", "_ns", 1e9),
        ] {
            for statistic in ["min", "mean", "max", "last"] {
                let value = expected["vars"][name][statistic].as_f64().unwrap() * scale;
                let key = format!("gimp.var[{name}].{statistic}{ending}");
                check(&key, &(value.round() as u64).into());
            }
        }
        assert!(counts.keys().all(|key| !key.contains("0x")));
    }
}

#[test]
fn one_log_has_a_full_report() {
    assert_golden("gimp-one.md", &stdout(&[KILLED]));
}

#[test]
fn other_spellings_of_a_log_give_the_same_counts() {
    let log = text_of(GAUSSIAN);
    let utf16 = format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(log.as_bytes()).unwrap();
    let variants: [Vec<u8>; 7] = [
        log.replace("gimp-performance-log", "pika-performance-log").into(),
        log.replace('\n', "\r\n").into(),
        log.replace('\n', "").into(),
        log.replace("&lt;start", "&#60;start").into(),
        log.replace("<samples>", "<samples><!-- a note --><new><thing /></new>").into(),
        utf16,
        gzip.finish().unwrap(),
    ];
    let clean = counts(&log);
    for (at, variant) in variants.iter().enumerate() {
        assert!(counts(variant) == clean, "variant {at}");
    }
}

#[test]
fn reused_frames_keep_their_order_and_recursion_counts_once() {
    let log = Log::at(10)
        .threads(&thread(1, 1, &[0xa1, 0xa2, 0xa1, 0xc1]))
        .threads(
            r#"<thread id="1" running="1" head="1" tail="1"><frame address="0xb1" /></thread>"#,
        )
        .threads(r#"<thread id="1" running="1" tail="2" />"#);
    let counts = counts(log.end());
    for (function, exclusive, inclusive) in [
        ("[libart-2.0.so.0][paint]", 2, 2),
        ("[libart-2.0.so.0][fill]", 0, 1),
        ("[libc.dll][poll]", 1, 2),
        ("[gimp][main]", 0, 3),
    ] {
        assert_eq!(counts[&format!("gimp.function{function}.exclusive")], exclusive);
        assert_eq!(counts[&format!("gimp.function{function}.inclusive")], inclusive);
    }
    assert_eq!(counts["gimp.library[libart-2.0.so.0].inclusive"], 2);
}

#[test]
fn a_thread_without_frames_lives_on_until_it_is_declared_gone() {
    let log = Log::at(10).threads(&thread(1, 1, &[])).unchanged(11);
    let counts = counts(log.threads(r#"<thread id="1" name="t1" />"#).unchanged(3).end());
    assert_eq!(
        [counts["gimp.samples"], counts["gimp.running"], counts["gimp.stacks"]],
        [16, 12, 0]
    );
}

#[test]
fn a_failed_backtrace_ends_every_thread_but_an_empty_one_changes_nothing() {
    let log = Log::at(10).threads(&(thread(1, 1, &[0xa1]) + &thread(2, 1, &[0xa2]))).threads("");
    let counts = counts(log.sample("<backtrace />").unchanged(2).stay(0xa1, 1, 3).end());
    assert_eq!(counts["gimp.failed_backtraces"], 1);
    assert_eq!([counts["gimp.thread[t1].running"], counts["gimp.thread[t2].running"]], [5, 2]);
}

#[test]
fn a_thread_that_an_expanded_log_leaves_out_has_ended() {
    let log = expanded_log();
    assert_eq!(counts(&log)["gimp.thread[t2].running"], 3);
    // One variable left out, even in the last sample, shows that the log is raw.
    let (before, after) = log.rsplit_once("<memory-used>7</memory-used>").unwrap();
    assert_eq!(counts([before, after].concat())["gimp.thread[t2].running"], 12);
}

#[test]
fn a_resolved_log_has_its_names_in_its_frames() {
    let frame = r#"<frame address="0x5"><object>libx.so</object><symbol>f</symbol></frame>"#;
    let log = Log::at(10).threads(&format!(r#"<thread id="1" running="1">{frame}</thread>"#));
    assert_eq!(counts(log.end())["gimp.function[libx.so][f].exclusive"], 1);
}

#[test]
fn a_burst_of_extra_samples_adds_no_time() {
    let mut log = Log::at(10).stay(0xa1, 1, 5);
    log.body += &"<sample id=\"0\" t=\"500000\" />\n".repeat(100);
    let counts = counts(log.stay(0xb1, 0, 5).end());
    assert_eq!([counts["gimp.running"], counts["gimp.running_ns"]], [105, 500_000_000]);
}

#[test]
fn a_variable_counts_only_while_it_is_available() {
    let log = Log::at(10).sample("<vars><memory-used>10</memory-used></vars>").unchanged(2);
    let log = log.sample("<vars><memory-used /></vars>").unchanged(5);
    let counts = counts(log.sample("<vars><memory-used>30</memory-used></vars>").end());
    assert_eq!(counts["gimp.var[memory-used].mean"], 15);
    assert!(!counts.contains_key("gimp.running"), "no backtraces is not no running time");
}

#[test]
fn names_of_any_bytes_and_length_survive_a_snapshot() {
    let log = Log::at(10).stay(0xa1, 1, 2).end().replace("paint", &"é]".repeat(2000));
    let (before, after) = log.split_once("t1").unwrap();
    let log = [before.as_bytes(), b"a]\x1b&amp;\xd0", after.as_bytes()].concat();
    assert_eq!(counts(&log)["gimp.thread[a%5D%1B&?].running"], 2);
    assert_eq!(counts(piped(&["convert", "-"], &log).stdout), counts(&log));
}

#[test]
fn more_distinct_stacks_than_memory_holds_are_all_counted() {
    let sample = |log: Log, at: u64| {
        let frame = format!("<frame address=\"{:#x}\" />", 0x1000 + at);
        log.threads(&format!(r#"<thread id="1" running="1" tail="199">{frame}</thread>"#))
    };
    let first = Log::at(10).threads(&thread(1, 1, &[0xc1; 200]));
    let counts = counts((0..3000).fold(first, sample).end());
    assert_eq!(counts["gimp.function[gimp][main].inclusive"], 3001);
    assert_eq!(counts["gimp.library[(unknown)].exclusive"], 3000);
}

#[test]
fn a_folder_adds_up_its_samples_and_averages_its_peaks() {
    let scratch = Scratch::new();
    for (name, path) in [("a", GAUSSIAN), ("b", KILLED), ("c", KILLED)] {
        scratch.write(&format!("logs/{name}.log"), text_of(path));
    }
    let report = json(&[&scratch.path("logs")]);
    assert_eq!(counter(&report, "gimp.running")["value"], 109 + 2 * 148);
    let peak = |path| expected(path)["vars"]["memory-used"]["max"].as_f64().unwrap();
    let total = report["totals"].as_array().unwrap().last().unwrap();
    assert_eq!(total["value"], ((peak(GAUSSIAN) + 2.0 * peak(KILLED)) / 3.0).round());
    assert_eq!(report["notes"].as_array().unwrap().len(), 1);
    assert_contains(&report["notes"].to_string(), "unfinished");
}
