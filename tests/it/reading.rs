//! Every form of input gives the counts of the clean one.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::dumps::*;
use crate::support::*;

fn counters(path: &str) -> Value {
    json(&[path])["counters"].take()
}

fn clean() -> Value {
    counters(dump_path(V3_13, "nbody").to_str().unwrap())
}

fn tar(set: &str) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_dir_all("./artifact/stats", repository().join(set)).unwrap();
    archive.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zip(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_folder_is_the_sum_of_its_dumps() {
    let (report, sums) = (json(&[V3_13_TIER2]), printed_sums(V3_13_TIER2));
    let ours: u64 = report["counters"]
        .as_array()
        .unwrap()
        .iter()
        .map(|counter| counter["value"].as_u64().unwrap())
        .sum();
    let printed: u64 =
        sums.iter().filter(|(key, _)| !key.ends_with("specializable")).map(|(_, sum)| sum).sum();
    assert_eq!(ours, printed);
    assert_eq!(counter(&report, "call.frames_pushed")["value"], sums["Frames pushed"]);
    assert_eq!(report["run"]["files"], 3);
    assert_eq!(report["run"]["benchmarks"], json!(BENCHMARKS));
}

#[test]
fn the_way_a_dump_was_saved_changes_nothing() {
    let text = dump(V3_13, "nbody");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let each_line = |edit: &dyn Fn(&str, u64) -> String| {
        lines(&text).map(|(key, count)| edit(key, count)).collect::<String>().into_bytes()
    };
    let grouped = |count: u64, mark: &str| match count {
        ..1000 => count.to_string(),
        1000..1_000_000 => format!("{}{mark}{:03}", count / 1000, count % 1000),
        _ => format!(
            "{}{mark}{:03}{mark}{:03}",
            count / 1_000_000,
            count / 1000 % 1000,
            count % 1000
        ),
    };
    let mut sorted: Vec<&str> = text.lines().collect();
    sorted.sort();
    let forms: [(&str, Vec<u8>); 16] = [
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-8 mark", format!("\u{feff}{text}").into()),
        ("UTF-16LE", utf16(u16::to_le_bytes)),
        ("UTF-16BE", utf16(u16::to_be_bytes)),
        ("no last line break", text.trim_end().into()),
        ("title", format!("Specialization stats:\nRun of 2 May\n{text}").into()),
        ("sorted", sorted.join("\n").into()),
        ("blank lines and tabs", each_line(&|key, count| format!("\t{key}\t:\t{count} \n\n"))),
        ("comments", each_line(&|key, count| format!("# was: 5\n{key}: {count} # see: 7\n"))),
        ("commas", each_line(&|key, count| format!("{key}: {}\n", grouped(count, ",")))),
        ("underscores", each_line(&|key, count| format!("{key}: {}\n", grouped(count, "_")))),
        ("colours", each_line(&|key, count| format!("\u{1b}[31m{key}: {count}\u{1b}[0m\n"))),
        ("capitals", text.to_uppercase().into()),
        ("small letters", text.to_lowercase().into()),
        (
            "CI log",
            each_line(&|key, count| format!("2026-05-02T10:00:00.1234567Z {key}: {count}\n")),
        ),
    ];
    let (scratch, clean) = (Scratch::new(), clean());
    for (name, bytes) in forms {
        assert!(counters(&scratch.write("dump.txt", bytes)) == clean, "{name}");
    }
}

#[test]
fn a_programs_own_output_is_skipped_and_counted() {
    let text = dump(V3_13, "nbody");
    let scratch = Scratch::new();
    let report = json(&[&scratch
        .write("a.log", format!("{{\"ok\": 1}}\niterations: 1000\nFrames pushed: many\n{text}"))]);
    assert!(report["counters"] == clean());
    assert_contains(&notes(&report, "skipped"), "3 lines");

    let twice = json(&[&scratch.write("b.log", format!("iterations: 1000\n{text}").repeat(2))]);
    assert_eq!(twice["run"]["files"], 2);
    assert!(!has_key(&twice, "iterations"));
}

#[test]
fn a_branchs_own_lines_after_the_dump_are_counters() {
    let scratch = Scratch::new();
    let report = json(&[&scratch
        .write("a.txt", format!("Title\n{}Lists resized: 4\n", dump(V3_13, "nbody")).repeat(2))]);
    assert_eq!(counter(&report, "other[Lists resized]")["value"], 8);
}

#[test]
fn standard_input_is_an_input() {
    let finished = finish(
        command()
            .args(["-", "--format", "json"])
            .write_stdin(gzip(dump(V3_13, "nbody").as_bytes())),
    );
    assert!(serde_json::from_str::<Value>(&finished.stdout).unwrap()["counters"] == clean());
    assert_contains(&error(&["-", "-"]), "only one of the inputs");
}

#[test]
fn archives_keep_their_benchmarks() {
    let tar = tar(V3_13);
    let mut bzip2 = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    bzip2.write_all(&tar).unwrap();
    let from_windows =
        BENCHMARKS.map(|name| (format!("stats\\{name}\\a.txt"), dump(V3_13, name).into_bytes()));
    let archives = [
        ("a.tar", tar.clone()),
        ("a.tar.gz", gzip(&tar)),
        ("a.tar.zst", zstd::encode_all(&tar[..], 1).unwrap()),
        ("a.tar.xz", liblzma::encode_all(&tar[..], 0).unwrap()),
        ("a.tar.bz2", bzip2.finish().unwrap()),
        (
            "a.zip",
            zip(from_windows.into_iter().chain([("__MACOSX/._a.txt".to_owned(), vec![0; 9])])),
        ),
        ("artifact", zip([("stats.tar.gz".to_owned(), gzip(&tar))])),
    ];
    let (scratch, expected) = (Scratch::new(), counters(V3_13));
    for (name, bytes) in archives {
        let report = json(&[&scratch.write(name, &bytes)]);
        assert!(report["counters"] == expected, "{name}");
        assert_eq!(report["run"]["benchmarks"], json!(BENCHMARKS), "{name}");
        assert_contains(&error(&[&scratch.write(name, &bytes[..bytes.len() / 2])]), name);
    }
}

#[test]
fn a_tar_file_cut_between_two_dumps_is_refused() {
    let tar = tar(V3_13);
    let scratch = Scratch::new();
    assert_contains(&error(&[scratch.write("a.tar", &tar[..tar.len() - 1024])]), "cut off");
}

#[test]
fn litter_changes_nothing() {
    let scratch = Scratch::new();
    let folder = suite(&scratch, "stats", V3_13, &BENCHMARKS);
    let before = stdout(&[&folder]);
    scratch.write("stats/.DS_Store", [0, 0, 0, 1]);
    scratch.write("stats/README.md", "runs: 3\n");
    scratch.write("stats/nbody/0.txt~", dump(V3_13, "nbody"));
    scratch.write("stats/.git/HEAD", "ref: 1\n");
    assert!(stdout(&[&folder]) == before);
}

#[test]
fn bench_runner_files_are_benchmarks_and_their_total_is_not_added() {
    let scratch = Scratch::new();
    let stem = "bm-20260502-3.14.0a0-abc1234-JIT/bm-20260502-azure-x86_64-me-faster_calls-3.14.0a0-abc1234";
    for (suffix, input) in BENCHMARKS
        .map(|name| (format!("-{name}"), format!("{V3_13}/{name}")))
        .into_iter()
        .chain([(String::new(), V3_13.into())])
    {
        let path = scratch.write(&format!("{stem}-pystats{suffix}.json"), "");
        stdout(&[&input, "--json-output", &path]);
        let mut sums: Value =
            serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        sums["metadata"] =
            json!({"commit_id": "abc1234", "commit_branch": "faster_calls", "publish": true});
        std::fs::write(path, serde_json::to_string_pretty(&sums).unwrap()).unwrap();
    }
    scratch
        .write(&format!("{stem}.json"), r#"{"benchmarks": [], "metadata": {}, "version": "1.0"}"#);

    let report = json(&[&scratch.path("")]);
    assert!(report["counters"] == counters(V3_13));
    let run = &report["run"];
    assert_eq!(
        [
            &run["label"],
            &run["python"],
            &run["provenance"]["release"],
            &run["provenance"]["build_flags"]
        ],
        ["faster_calls", "3.13", "3.14.0a0", "JIT"]
    );
    assert_eq!(run["benchmarks"], json!(BENCHMARKS));
}

#[test]
fn sums_beside_their_own_dumps_are_not_added_twice() {
    let scratch = Scratch::new();
    let by_benchmark = suite(&scratch, "suite", V3_13, &BENCHMARKS);
    stdout(&[&by_benchmark, "--json-output", &scratch.path("suite/total.json")]);
    assert!(counters(&by_benchmark) == counters(V3_13));

    let folder = flat(&scratch, "flat", V3_13, &BENCHMARKS);
    stdout(&[&folder, "--json-output", &scratch.path("flat/total.json")]);
    assert_contains(&error(&[&folder]), "may hold the same counts");
}

#[test]
fn tier_2_and_plain_builds_of_one_version_mix() {
    let scratch = Scratch::new();
    let is_tier2 =
        |line: &&str| ["Optimi", "Trace", "Executors"].iter().any(|start| line.starts_with(start));
    scratch.write(
        "a.txt",
        dump(V3_13, "nbody")
            .split_inclusive('\n')
            .filter(|line| !is_tier2(line))
            .collect::<String>(),
    );
    scratch.write("b.txt", dump(V3_13_TIER2, "nbody"));
    assert_eq!(json(&[&scratch.path("")])["run"]["files"], 2);
}

#[test]
fn equal_labels_are_told_apart_by_their_folders() {
    let scratch = Scratch::new();
    let report = json(&[
        &flat(&scratch, "main/stats", V3_13, &["nbody"]),
        &flat(&scratch, "mine/stats", RERUN, &["nbody"]),
    ]);
    assert_eq!([&report["base"]["label"], &report["head"]["label"]], ["main/stats", "mine/stats"]);
}

#[test]
fn stray_files_and_packed_copies_are_named_and_not_added() {
    let scratch = Scratch::new();
    let text = dump(V3_13, "nbody");
    scratch.write("a.txt", &text);
    scratch.write("a.txt.gz", gzip(text.as_bytes()));
    scratch.write("meta.yaml", "commit: 1234567\n");
    let report = json(&[&scratch.path("")]);
    assert!(report["counters"] == clean());
    assert_contains(&notes(&report, "skipped"), "`a.txt.gz` and `meta.yaml`");
}

#[test]
fn sums_are_not_dropped_for_an_old_run_in_a_sub_folder() {
    let scratch = Scratch::new();
    flat(&scratch, "old", V3_13, &["nbody"]);
    stdout(&[V3_13, "--json-output", &scratch.path("main.json")]);
    assert_contains(&error(&[scratch.path("")]), "old/0.txt: and main.json hold different runs");
}
