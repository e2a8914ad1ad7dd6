//! `convert`, and the promise that a stored snapshot keeps opening.

use crate::dumps::*;
use crate::support::*;

fn snapshot(scratch: &Scratch, name: &str, args: &[&str]) -> String {
    scratch.write(name, stdout(&[&["convert"], args].concat()))
}

#[test]
fn a_snapshot_compares_as_its_source_does() {
    let scratch = Scratch::new();
    let awkward = ["stderr-capture.log", "wrapped-counter", "new-counters-base.txt"]
        .map(|name| format!("golden/awkward/{name}"));
    for input in [V3_11, V3_13_TIER2, V3_14].into_iter().chain(awkward.iter().map(String::as_str)) {
        let stored = snapshot(&scratch, "stored.pystats", &[input]);
        for format in ["markdown", "json"] {
            assert!(
                stdout(&[&stored, V3_13, "--format", format])
                    == stdout(&[input, V3_13, "--format", format]),
                "{input} as {format}"
            );
        }
        assert!(
            stdout(&["convert", &stored]) == std::fs::read_to_string(&stored).unwrap(),
            "{input}"
        );
    }
}

#[test]
fn a_snapshot_keeps_its_repeats() {
    let scratch = Scratch::new();
    let stored = snapshot(&scratch, "stored.pystats", &[V3_13, "--repeat", RERUN]);
    assert!(stdout(&[&stored, REGRESSED]) == stdout(&[V3_13, REGRESSED, "--base-repeat", RERUN]));
}

#[test]
fn several_inputs_add_up() {
    let scratch = Scratch::new();
    let inputs = BENCHMARKS.map(|name| format!("{V3_13}/{name}"));
    let stored = snapshot(&scratch, "stored.pystats", &inputs.each_ref().map(String::as_str));
    assert!(json(&[&stored])["counters"] == json(&[V3_13])["counters"]);
    assert_contains(&error(&["convert", V3_13, V3_14]), "was written by version 3.14");
}

/// This file is never regenerated: it stands for those that users have stored.
#[test]
fn a_snapshot_of_format_1_opens_whole() {
    let report = json(&["golden/snapshots/format-1.pystats"]);
    assert!(report["counters"] == json(&[V3_13_TIER2])["counters"]);
    let run = &report["run"];
    assert_eq!(
        (&run["label"], &run["python"], &run["repeats"]),
        (&"stored".into(), &"3.13".into(), &2.into())
    );
    assert_eq!(run["benchmarks"], serde_json::json!(BENCHMARKS));
}

/// Nor is this one. It holds two dumps of `logging`, a repeat and the timings of a result folder.
#[test]
fn a_snapshot_of_format_2_opens_whole() {
    let stored = "golden/snapshots/format-2.pystats";
    let report = json(&[stored, crate::results::FIRST]);
    assert_eq!(
        (&report["base"]["label"], &report["base"]["repeats"]),
        (&"stored".into(), &2.into())
    );
    let frames = |name| {
        lines(&dump(&planted("base"), name)).find(|line| line.0 == "Frames pushed").unwrap().1
    };
    assert_eq!(
        counts(&report, "call.frames_pushed")[0],
        Some(2 * frames("logging") + frames("deltablue"))
    );
    let timings = list(&report["timings"], "rows");
    assert!(timings.len() == 5 && timings.iter().all(|row| row["ratio"] == 1.0));

    // Only the range of its two processes shows that a change this small is real.
    let slight = json(&[stored, &planted("logging-no-level-cache"), "--benchmark", "logging"]);
    assert_eq!(judged(&slight, "logging"), ["same", "worse"]);
}

#[test]
fn an_edited_snapshot_opens_and_a_damaged_one_is_refused() {
    let scratch = Scratch::new();
    let text = stdout(&["convert", V3_13]);
    let edited = format!("\u{feff}Baseline of May\n# kept by the release manager\n{text}\n")
        .replace('\n', "\r\n");
    assert!(json(&[&scratch.write("a.pystats", edited)]) == json(&[V3_13]));
    let damaged = [
        (text.replace("@end\n", ""), "cut off"),
        (text.repeat(2), "follows `@end`"),
        (text.replacen("snapshot 1", "snapshot 3", 1), "upgrade"),
        (
            text.replacen("call.frames_pushed: ", "call.frames_pushed: -", 1),
            "not a line of a snapshot",
        ),
        (text.replacen("\"pystats\"", "\"ruby\"", 1), "`ruby` run"),
    ];
    for (text, cause) in damaged {
        assert_contains(&error(&[scratch.write("a.pystats", text)]), cause);
    }
}
