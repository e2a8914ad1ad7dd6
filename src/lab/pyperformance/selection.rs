//! Which benchmarks the names after `--pyperformance=` stand for.

use anyhow::{Result, ensure};

use super::manifest::Benchmark;
use super::table::is_quick;
use crate::compare::did_you_mean;
use crate::model::Set;

/// The default set.
const QUICK: &str = "quick";
/// pyperformance's two names for the whole suite.
const EVERYTHING: [&str; 2] = ["all", "default"];

/// `words` name benchmarks and groups. A word that starts with `-` removes its benchmarks from the choice.
pub fn select(all: Vec<Benchmark>, words: &[String]) -> Result<Vec<Benchmark>> {
    let words = words.iter().map(|word| word.trim().to_lowercase()).filter(|word| !word.is_empty());
    let (removed, mut added): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
    let removed: Vec<String> = removed.iter().map(|word| word[1..].to_owned()).collect();
    if added.is_empty() {
        added.push(QUICK.to_owned());
    }
    for word in added.iter().chain(&removed) {
        let names =
            all.iter().flat_map(|benchmark| benchmark.groups.iter().chain([&benchmark.name]));
        let names: Set<&str> = names.map(String::as_str).chain(EVERYTHING).chain([QUICK]).collect();
        ensure!(
            names.contains(word.as_str()),
            "pyperformance has no benchmark or group `{word}`{}",
            did_you_mean(word, names)
        );
    }
    let is_in = |words: &[String], benchmark: &Benchmark| {
        words.iter().any(|word| {
            *word == benchmark.name
                || benchmark.groups.contains(word)
                || EVERYTHING.contains(&word.as_str())
                || word == QUICK && is_quick(&benchmark.name)
        })
    };
    Ok(all
        .into_iter()
        .filter(|benchmark| is_in(&added, benchmark) && !is_in(&removed, benchmark))
        .collect())
}
