//! The sample dumps, and a reading of them that shares no code with the product.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::support::{Scratch, counter, json, repository};

pub const V3_11: &str = "golden/dumps/3.11.2";
pub const V3_13: &str = "golden/dumps/3.13.5";
pub const RERUN: &str = "golden/dumps/3.13.5-rerun-1";
pub const REGRESSED: &str = "golden/dumps/3.13.5-no-float-multiply";
pub const V3_14: &str = "golden/dumps/3.14.7";
pub const V3_13_TIER2: &str = "golden/dumps/3.13.5-tier2";
pub const V3_14_TIER2: &str = "golden/dumps/3.14.7-tier2";
pub const V3_12: &str = "golden/dumps/3.12.14";
pub const FREE_THREADED: &str = "golden/dumps/3.14.7-free-threaded";
pub const MAIN: &str = "golden/dumps/main";
pub const ALL: [&str; 10] =
    [V3_11, V3_12, FREE_THREADED, MAIN, V3_13, RERUN, REGRESSED, V3_14, V3_13_TIER2, V3_14_TIER2];
pub const BENCHMARKS: [&str; 3] = ["chaos", "nbody", "raytrace"];

pub fn dump_path(set: &str, benchmark: &str) -> PathBuf {
    fs::read_dir(repository().join(set).join(benchmark)).unwrap().next().unwrap().unwrap().path()
}

pub fn dump(set: &str, benchmark: &str) -> String {
    fs::read_to_string(dump_path(set, benchmark)).unwrap()
}

pub fn lines(text: &str) -> impl Iterator<Item = (&str, u64)> {
    text.lines()
        .map(|line| line.split_once(':').unwrap())
        .map(|(key, count)| (key.trim(), count.trim().parse().unwrap()))
}

/// A set's sums, by the text that CPython printed.
pub fn printed_sums(set: &str) -> BTreeMap<String, u64> {
    let mut sums = BTreeMap::new();
    for benchmark in BENCHMARKS {
        for (key, count) in lines(&dump(set, benchmark)) {
            *sums.entry(key.to_owned()).or_default() += count;
        }
    }
    sums
}

/// Copies some benchmarks of a set into one folder, with no sub-folders.
pub fn flat(scratch: &Scratch, name: &str, set: &str, benchmarks: &[&str]) -> String {
    for (at, benchmark) in benchmarks.iter().enumerate() {
        scratch.write(&format!("{name}/{at}.txt"), dump(set, benchmark));
    }
    scratch.path(name)
}

/// Copies some benchmarks of a set, each into its sub-folder.
pub fn suite(scratch: &Scratch, name: &str, set: &str, benchmarks: &[&str]) -> String {
    for (at, benchmark) in benchmarks.iter().enumerate() {
        scratch.write(&format!("{name}/{benchmark}/{at}.txt"), dump(set, benchmark));
    }
    scratch.path(name)
}

/// The JSON report of two texts.
#[track_caller]
pub fn compare_texts(base: &str, head: &str) -> Value {
    let scratch = Scratch::new();
    json(&[&scratch.write("base.txt", base), &scratch.write("head.txt", head)])
}

/// A counter's base and head.
#[track_caller]
pub fn counts(report: &Value, key: &str) -> [Option<u64>; 2] {
    ["base", "head"].map(|side| counter(report, key)[side].as_u64())
}

pub fn has_key(report: &Value, part: &str) -> bool {
    report["counters"]
        .as_array()
        .unwrap()
        .iter()
        .any(|counter| counter["key"].as_str().unwrap().contains(part))
}

/// The messages of one kind of note, joined.
pub fn notes(report: &Value, kind: &str) -> String {
    let notes = report["notes"].as_array().unwrap().iter().filter(|note| note["kind"] == kind);
    notes.map(|note| note["message"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn total(report: &Value, name: &str) -> [Option<f64>; 2] {
    let total =
        report["totals"].as_array().unwrap().iter().find(|total| total["name"] == name).unwrap();
    ["base", "head"].map(|side| total[side].as_f64())
}

/// A dump in which the chosen counters are multiplied.
pub fn multiplied(text: &str, factor: f64, is_chosen: impl Fn(&str) -> bool) -> String {
    let line = |(key, count)| {
        format!(
            "{key}: {}\n",
            if is_chosen(key) && !key.ends_with("specializable") {
                (count as f64 * factor).round() as u64
            } else {
                count
            }
        )
    };
    lines(text).map(line).collect()
}

pub fn planted(set: &str) -> String {
    format!("golden/planted/{set}")
}

/// A dump with `factor` times the work, in which half of the pairs grew far more than the others.
pub fn unevenly(text: &str, factor: f64) -> String {
    let line = |(key, count): (&str, u64)| {
        let share = match key {
            _ if key.ends_with("specializable") => 0.0,
            _ if key.contains("pair_count") => [0.6, 1.4][key.len() % 2],
            _ => 1.0,
        };
        format!("{key}: {:.0}\n", count as f64 * (1.0 + (factor - 1.0) * share))
    };
    lines(text).map(line).collect()
}

/// 3.13's `chaos` without `COMPARE_OP_FLOAT`, which runs too seldom there to move any measure.
pub fn with_a_small_loss() -> String {
    merged(&dump(V3_13, "chaos").replace("[COMPARE_OP_FLOAT]", "[COMPARE_OP]"))
}

/// A dump in which the lines of one key are added up.
pub fn merged(text: &str) -> String {
    let mut sums = indexmap::IndexMap::<&str, u64>::new();
    lines(text).for_each(|(key, count)| *sums.entry(key).or_default() += count);
    sums.iter().map(|(key, count)| format!("{key}: {count}\n")).collect()
}
