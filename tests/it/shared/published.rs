//! Whole pyperformance runs, published by the Faster CPython team.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::data;
use crate::dumps::*;
use crate::support::*;

fn files(published: &Path) -> Vec<String> {
    let entries =
        walkdir::WalkDir::new(published).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .map(|entry| entry.path().to_str().unwrap().to_owned())
        .filter(|path| path.ends_with(".json"))
        .collect()
}

/// A whole instruction name, or the words of a key or a sentence.
fn names(changes: &Value, name: &str) -> bool {
    let text = changes.to_string();
    text.contains(&format!("[{name}]"))
        || text.contains(&format!("\"title\":\"{name}\""))
        || (name != name.to_uppercase() && text.to_lowercase().contains(&name.to_lowercase()))
}

#[test]
#[ignore = "needs ../shared"]
fn labelled_pairs_get_their_stories() {
    let published = data("published");
    let mut score: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    let pairs = std::fs::read_to_string(published.join("pairs.tsv")).unwrap();
    for line in pairs.lines().skip(1) {
        let [kind, base, head, must_name, why] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let report =
            json(&[published.join(base).to_str().unwrap(), published.join(head).to_str().unwrap()]);
        let findings = report["findings"].as_array().unwrap().len();
        let is_right = match kind {
            "real" => must_name.split('|').all(|name| {
                names(&report["findings"], name) || names(&report["unattributed"], name)
            }),
            "quiet" => findings == 0,
            _ => !notes(&report, "workload").is_empty(),
        };
        assert!(is_right && findings <= 4, "{why}: {}", report["findings"]);
        let (pairs, most) = score.entry(kind).or_default();
        (*pairs, *most) = (*pairs + 1, findings.max(*most));
    }
    println!("(pairs right, most findings): {score:?}");
    assert_eq!(score.len(), 3);
}

#[test]
#[ignore = "needs ../shared"]
fn every_file_compares_with_every_version() {
    let published = data("published");
    let files = files(&published);
    let version = |path: &str| {
        json(&[path, "--filter", "call.frames_pushed"])["run"]["python"].to_string()
            + &path.contains("2023").to_string()
            + &path.contains("a7+").to_string()
    };
    let one_of_each: BTreeMap<String, &str> =
        files.iter().map(|path| (version(path), path.as_str())).collect();
    assert_eq!(one_of_each.len(), 4);
    for file in &files {
        for other in one_of_each.values().copied().chain([V3_11, V3_14_TIER2]) {
            assert_contains(&stdout(&[other, file]), "#### Execution counts");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn only_a_released_3_12_gets_names_for_its_opcodes() {
    let published = data("published");
    for file in files(&published).iter().filter(|path| path.contains("2023")) {
        assert_eq!(
            has_key(&json(&[file]), "opcode[LOAD_ATTR]"),
            file.contains("3.12.0b3"),
            "{file}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn json_output_gives_back_every_counter_of_every_file() {
    let published = data("published");
    let scratch = Scratch::new();
    let counters = |path: &str| -> BTreeMap<String, u64> {
        let all: BTreeMap<String, Value> =
            serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
        all.into_iter()
            .filter(|(key, _)| !key.ends_with("specializable"))
            .filter_map(|(key, value)| Some((key, value.as_u64()?)))
            .collect()
    };
    for file in files(&published) {
        stdout(&[&file, "--view", "summary", "--json-output", &scratch.path("sums.json")]);
        assert!(counters(&scratch.path("sums.json")) == counters(&file), "{file}");
    }
}
