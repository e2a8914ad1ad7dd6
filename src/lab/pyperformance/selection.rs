//! Which benchmarks the names after `--pyperformance=` stand for.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::manifest::Benchmark;
use super::table::is_quick;
use crate::compare::did_you_mean;

/// The default set.
const QUICK: &str = "quick";
/// pyperformance's two names for the whole suite.
const EVERYTHING: [&str; 2] = ["all", "default"];

/// `words` are benchmarks and groups, and those after a `-` are taken away.
pub fn select(all: Vec<Benchmark>, words: &[String]) -> Result<Vec<Benchmark>> {
    let words = words.iter().map(|word| word.trim().to_lowercase()).filter(|word| !word.is_empty());
    let (removed, mut added): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
    let removed: Vec<String> = removed.iter().map(|word| word[1..].to_owned()).collect();
    if added.is_empty() {
        added.push(QUICK.to_owned());
    }
    for word in added.iter().chain(&removed) {
        let names = all.iter().flat_map(|own| own.groups.iter().chain([&own.name]));
        let names: BTreeSet<&str> =
            names.map(String::as_str).chain(EVERYTHING).chain([QUICK]).collect();
        ensure!(
            names.contains(word.as_str()),
            "pyperformance has no benchmark or group `{word}`{}",
            did_you_mean(word, names)
        );
    }
    let is_in = |words: &[String], own: &Benchmark| {
        words.iter().any(|word| {
            *word == own.name
                || own.groups.contains(word)
                || EVERYTHING.contains(&word.as_str())
                || word == QUICK && is_quick(&own.name)
        })
    };
    Ok(all.into_iter().filter(|own| is_in(&added, own) && !is_in(&removed, own)).collect())
}
