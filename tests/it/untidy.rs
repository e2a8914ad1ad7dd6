//! Folders as people really leave them.

use std::fs;

use crate::dumps::*;
use crate::support::*;

const FRAMES: &str = "call.frames_pushed";

fn frames(args: &[&str]) -> u64 {
    counter(&json(args), FRAMES)["value"].as_u64().unwrap()
}

fn frames_in(benchmark: &str) -> u64 {
    lines(&dump(V3_13, benchmark)).find(|(key, _)| *key == "Frames pushed").unwrap().1
}

fn sums(frames: u32, files: u32) -> String {
    format!(r#"{{"Frames pushed": {frames}, "__nfiles__": {files}}}"#)
}

fn result_folder(scratch: &Scratch) -> Vec<String> {
    let files = [("", 111, 6), ("-a", 1, 2), ("-b", 10, 2), ("-c", 100, 2)];
    let write = |(name, frames, files)| {
        scratch.write(&format!("r/x-pystats{name}.json"), sums(frames, files))
    };
    files.map(write).into()
}

#[test]
fn a_stale_run_in_a_result_folder_is_refused_by_name() {
    for stale in ["old/pystats.json", "x-pystats-old.json", "y-pystats.json"] {
        for has_parts in [true, false] {
            let scratch = Scratch::new();
            for part in result_folder(&scratch)[1..].iter().filter(|_| !has_parts) {
                fs::remove_file(part).unwrap();
            }
            assert_eq!(frames(&[&scratch.path("r")]), 111);
            scratch.write(&format!("r/{stale}"), sums(99, 6));
            let message = error(&[scratch.path("r")]);
            assert_contains(&message, stale);
            assert_contains(&message, "x-pystats.json");
        }
    }
}

#[test]
fn converting_every_file_of_a_result_folder_counts_each_once() {
    let scratch = Scratch::new();
    let mut args = result_folder(&scratch);
    args.push(scratch.write("r/README.md", "# Results\n\nNothing to count.\n"));
    args.push(scratch.write(
        "r/x.json",
        r#"{"benchmarks":[{"metadata":{"name":"a"},"runs":[{"values":[1.5]}]}]}"#,
    ));
    args.insert(0, "convert".to_owned());
    let text = stdout(&args);
    assert_contains(&text, r#"@timing ["a",1.5,null]"#);
    let snapshot = scratch.write("all.pystats", text);
    assert_eq!(frames(&[&snapshot]), 111);
    assert_eq!(json(&[&snapshot])["run"]["benchmarks"], serde_json::json!(["a", "b", "c"]));
}

#[cfg(unix)]
#[test]
fn a_linked_dump_is_counted_once_under_its_own_name() {
    use std::os::unix::fs::symlink;

    let scratch = Scratch::new();
    let run = suite(&scratch, "run", V3_13, &["nbody", "raytrace"]);
    let file = scratch.path("run/raytrace/1.txt");
    symlink(&file, scratch.path("run/nbody/latest.txt")).unwrap();
    fs::hard_link(&file, scratch.path("run/raytrace/kept.txt")).unwrap();
    symlink("raytrace", scratch.path("run/latest")).unwrap();
    let report = json(&[&run]);
    assert_eq!(report["run"]["benchmarks"], serde_json::json!(["nbody", "raytrace"]));
    assert_eq!(frames(&[&run]), frames_in("nbody") + frames_in("raytrace"));
    assert_contains(&notes(&report, "skipped"), "nbody/latest.txt");

    let both = stdout(&["convert", &file, &scratch.path("run/latest")]);
    assert_contains(&both, &format!("{FRAMES}: {}\n", frames_in("raytrace")));
}

#[cfg(unix)]
#[test]
fn an_input_behind_a_linked_folder_is_not_overwritten() {
    let scratch = Scratch::new();
    let file = scratch.write("elsewhere/0.txt", dump(V3_13, "nbody"));
    fs::create_dir(scratch.path("run")).unwrap();
    std::os::unix::fs::symlink("../elsewhere", scratch.path("run/nbody")).unwrap();
    assert_contains(&error(&[&scratch.path("run"), "-o", &file]), "is part of the input");
    assert_eq!(fs::read_to_string(file).unwrap(), dump(V3_13, "nbody"));
}

#[test]
fn a_log_of_dumps_that_are_files_too_is_not_counted_again() {
    let scratch = Scratch::new();
    let run = flat(&scratch, "run", V3_13, &["chaos", "raytrace"]);
    let logged = |name| format!("running {name}\nelapsed: 1.5\n{}", dump(V3_13, name));
    let both = frames_in("chaos") + frames_in("raytrace");
    scratch.write("run/run.log", logged("chaos") + &logged("raytrace"));
    assert_eq!(frames(&[&run]), both);
    scratch.write("run/run.log", logged("nbody"));
    assert_eq!(frames(&[&run]), both + frames_in("nbody"));
    scratch.write("run/run.log", logged("nbody") + &logged("chaos"));
    assert_contains(&error(&[&run]), "run.log: repeats dumps that are files too, and holds others");
}

#[test]
fn a_snapshot_and_dumps_add_up_to_what_the_dumps_alone_do() {
    let scratch = Scratch::new();
    // An unknown kind keeps the numbers of its whole family.
    let odd = dump(V3_13, "raytrace") + "opcode[BINARY_OP].specialization.failure_kinds[77] : 1\n";
    for (first, second) in
        [(dump(V3_13, "chaos"), odd), (dump(V3_12, "chaos"), dump(V3_12, "nbody"))]
    {
        let [first, second] = [scratch.write("a.txt", first), scratch.write("b.txt", second)];
        let snapshot = scratch.write("a.pystats", stdout(&["convert", &first]));
        assert!(stdout(&["convert", &snapshot, &second]) == stdout(&["convert", &first, &second]));
    }
}

#[test]
fn a_snapshot_that_could_not_be_opened_is_not_written() {
    let scratch = Scratch::new();
    let (input, output) = (scratch.write("a.txt", "Frames pushed: 1\n"), scratch.path("out"));
    let mut args = vec!["convert", &input, "-o", &output];
    args.extend(["--repeat", &input].repeat(1000));
    assert_contains(&error(&args), "over 1000 repeats");
    assert!(!fs::exists(&output).unwrap());
    stdout(&args[..args.len() - 2]);
    assert_eq!(json(&[&output])["run"]["repeats"], 1000);
}

#[test]
fn a_new_counter_with_a_damaged_value_is_refused() {
    let scratch = Scratch::new();
    for line in
        ["cache.hits: 12x", "cache.hits: -5", "cache.hits: oops", "cache.hits:", "Cache hits: 1.5"]
    {
        for text in [dump(V3_13, "nbody") + line, format!("Frames pushed: 1\n{line}\n")] {
            assert_contains(
                &error(&[scratch.write("a.txt", text)]),
                "but a count is a whole number",
            );
        }
    }
    let damaged = scratch.write("a.json", r#"{"Frames pushed": 1, "Cache hits": -5}"#);
    assert_contains(&error(&[damaged]), "`Cache hits` has the value `-5`");
    let titled = "Date: 2026-01-02\nPython: 3.13.5\nbench.py: all done\nFrames pushed: 1\n";
    assert_eq!(frames(&[&scratch.write("a.txt", titled)]), 1);
}

#[test]
fn a_file_that_is_no_run_is_named_for_what_it_is() {
    let scratch = Scratch::new();
    let own = |format: &str| stdout(&[V3_13, RERUN, "--format", format]);
    let cases = [
        (
            "a.md",
            "## Execution counts\n\n<details>\n<summary> x </summary>\n\nNumber of data files: 3\n"
                .into(),
            "report of summarize_stats.py",
        ),
        ("a.json", r#"{"__nfiles__": 0, "_defines": {}}"#.into(), "from no counters"),
        ("a.json", "{}".into(), "JSON with no pystats counters"),
        ("a.json", "[1, 2]".into(), "JSON with no pystats counters"),
        ("a.md", own("markdown"), "report that pystats-diff wrote"),
        ("a.json", own("json"), "report that pystats-diff wrote"),
        ("a.csv", own("csv"), "report that pystats-diff wrote"),
    ];
    for (name, text, cause) in cases {
        assert_contains(&error(&[scratch.write(name, text)]), cause);
    }
}

#[test]
fn snapshots_of_one_name_get_different_labels() {
    let scratch = Scratch::new();
    let text = "@pystats-diff-snapshot 1\n@kind \"pystats\"\n@label \"stats\"\n@provenance [\"commit\",\"abc1234\"]\n@sample [null,0,1]\na.b: 1\n@end\n";
    for (names, labels) in
        [(["x/s", "y/s"], ["x/stats", "y/stats"]), (["one", "two"], ["one", "two"])]
    {
        let report =
            json(&names.map(|name| scratch.write(name, text)).each_ref().map(String::as_str));
        assert_eq!([&report["base"]["label"], &report["head"]["label"]], labels);
    }
}

#[test]
fn no_output_holds_a_workflow_command_or_math() {
    let scratch = Scratch::new();
    for (side, count) in [("base", 1), ("head", 900_000)] {
        let text = dump(V3_13, "nbody") + &format!("x[##[error]$a$].y: {count}\n");
        scratch.write(
            &format!("{side}/::error::b/1.txt"),
            multiplied(&text, count as f64, |key| key == "Object allocations"),
        );
        scratch.write(&format!("{side}/c/1.txt"), &text);
    }
    let sides = [scratch.path("base"), scratch.path("head")];
    for format in ["terminal", "markdown", "json", "csv", "diff"] {
        let args = [
            &sides[0],
            &sides[1],
            "--view",
            "full",
            "--head-label",
            "::warning::$x$",
            "--format",
            format,
        ];
        let text = finish(command().args(args).env("COLUMNS", "32")).stdout;
        assert_contains(&text, "$a$");
        assert!(!text.contains("##["), "{format}");
        assert!(!text.lines().any(|line| line.trim_start().starts_with("::")), "{format}");
    }
    assert!(has_key(&json(&[&sides[0]]), "x[##[error]$a$].y"));
}
